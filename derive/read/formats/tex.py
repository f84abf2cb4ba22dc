"""LaTeX files to items."""

from __future__ import annotations

import os
import re
from typing import Literal

from derive.read.formats.branches import Branches
from derive.read.formats.collector import PARTS, Collector, beside
from derive.read.formats.delimiters import DISPLAY_NAME, find_end, read_display
from derive.read.formulas.definitions import DEFINITION, Groups, read_definition
from derive.read.formulas.macros import Macro
from derive.read.items import Boundary
from derive.read.source import Source

_NEXT = re.compile(
    r"%[^\n]*|\n[ \t]*(?=\n)|\$\$?|\\(begin|end)\s*\{([^{}\n]{1,60})\}|\\[a-zA-Z@]+|\\.|[{}~]", re.DOTALL
)
_INLINE = re.compile(
    r"(?:[^$\\%\n{]|\\[^()]|%[^\n]*|\n(?![ \t]*\n)|\{[^{}$]*\$[^{}$]*\$[^{}$]*\}|\{){1,5000}+(?=\$|\\\))"
)
_DISPLAY = re.compile(DISPLAY_NAME)
_OPENS_DISPLAY = re.compile(rf"\s*(?:\\begin\s*\{{({DISPLAY_NAME})\}}|(\\\[|\$\$))")
_CLOSES_DISPLAY = re.compile(rf"(?:\\end\s*\{{{DISPLAY_NAME}\}}|\\\]|\$\$)\s*$")
_VERBATIM = re.compile(
    r"(?:[vV]erbatim|lstlisting|minted|comment|alltt|filecontents|Highlighting|\w*picture|pycode|S(?:in|out)put)\*?"
)
_VERB = re.compile(r"\*?(?:\[[^\]\n]{0,200}\])?(?:\{[^}\n]{0,500}\}|([^a-zA-Z\s])[^\n]{0,500}?\1)")
_FILE_NAME = re.compile(r"\s*([\w./-]+)")
_HEADINGS = {
    name: level for level, name in enumerate(("part", "chapter", "section", "subsection", "subsubsection"))
}
_HEADING_IN_BODY = re.compile(rf"\\({'|'.join(_HEADINGS)}|exercise|problem|question)(?![a-zA-Z])")
_INPUTS = ("input", "include", "subfile", "import", "subimport", "InputIfFileExists")
_PACKAGES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls", "LoadClass": ".cls"}
_SILENT = re.compile(r"label|\w*ref|cite\w*|index|includegraphics|[vh]space|(?:text)?color")
_LAYOUT = re.compile(
    r"(document|center|flush\w+|figure|table|tabular\w*|minipage|columns?|tiny|\w+size|small|[lL]arge"
    r"|subequations|quot\w+|\w*block|multicols|spacing)\*?"
)
_PHYSICS = {
    r"\norm": Macro(r"\left\| #1 \right\|", ("",), starred=True),
    r"\abs": Macro(r"\left| #1 \right|", ("",), starred=True),
    r"\vb": Macro(r"\mathbf{#1}", ("",), starred=True),
    r"\qty": Macro(""),
    r"\dd": Macro(r"\mathrm{d}"),
    **{f"\\{name}": Macro(rf"\operatorname{{{name}}}") for name in ("tr", "Tr", "rank")},
}


class ReachedError(Exception):
    """The root file has come to the chapter whose macros were wanted."""


class Project:
    """What the files of one LaTeX document share."""

    def __init__(self, collector: Collector, folder: str) -> None:
        self.collector = collector
        self.folder = folder  # of the root file, from which TeX looks for inputs
        self.chapter: str | None = None  # stop on reaching this file
        self.in_preamble = False
        self.theorems: dict[str, str] = {}
        self.flags: dict[str, bool] = {}
        self.closers: dict[str, None] = {}  # macros that end a display
        self.packages: set[str] = set()

    def read(self, source: Source) -> None:
        self.collector.settle_greek(source.text)
        _Scanner(self, source).run()


class _Scanner:
    def __init__(self, project: Project, source: Source) -> None:
        self.project, self.collector, self.source, self.text = project, project.collector, source, source.text
        self.groups = Groups(self.text)
        self.at = 0
        # For each open group, what the macros that it redefined meant before. None for an argument.
        self.scopes: list[dict[str, Macro] | None] = []
        self.branches = Branches()
        self.has_body = r"\begin{document}" in self.text

    def run(self) -> None:
        text = self.text
        while match := _NEXT.search(text, self.at):
            self.words(text[self.at : match.start()], self.at)
            self.at = match.end()
            token = match[0]
            if token[0] == "%":
                self.collector.comment(self.source, *match.span())
            elif token[0] == "\n":
                self.collector.end_paragraph()
            elif token == "{":
                is_argument = text[max(match.start() - 1, 0)] in "}]" or text[match.start() - 1].isalpha()
                self.scopes.append(None if is_argument else {})
            elif token == "}":
                self.close_scope()
            elif token in ("$", r"\(", "$$", r"\["):
                self.mathematics(match)
            elif match[1]:
                self.environment(match)
            elif token[1:2].isalpha():
                self.command(match)
            else:
                self.words(token[1] if token[1:] in tuple("%&$#_") else " ", match.start())
        self.words(text[self.at :], self.at)

    def words(self, text: str, offset: int) -> None:
        if not self.project.in_preamble:
            self.collector.words(text, self.source, offset)

    def boundary(
        self,
        kind: Literal["heading", "begin", "end"],
        name: str,
        match: re.Match[str],
        level: int = 0,
        title: str = "",
    ) -> None:
        if not self.project.in_preamble:
            self.collector.add(Boundary(kind, name, self.source.place(match.start()), level, title))

    def close_scope(self) -> None:
        for name, macro in ((self.scopes.pop() if self.scopes else None) or {}).items():
            self.collector.define(name, macro)

    def argument(self) -> str:
        self.at += self.text.startswith("*", self.at)
        for _ in range(2):
            self.at = self.groups.option(self.at)[1]
        argument, self.at = self.groups.argument(self.at)
        return argument.strip()

    def mathematics(self, match: re.Match[str]) -> None:
        if self.project.in_preamble:
            return
        if match[0] in ("$$", r"\["):
            self.at = read_display(self.collector, self.source, match)
        elif inline := _INLINE.match(self.text, self.at):
            self.collector.inline(self.source, *inline.span())
            self.at = inline.end() + (1 if self.text[inline.end()] == "$" else 2)

    def environment(self, match: re.Match[str]) -> None:
        name, begins = match[2].strip(), match[1] == "begin"
        own = self.collector.macros.get(f"begin {name}")
        if name == "document":
            self.project.in_preamble = False
            self.at = self.at if begins else len(self.text)
        elif begins and _VERBATIM.fullmatch(name):
            end = self.text.find(rf"\end{{{name}}}", self.at)
            self.at = len(self.text) if end < 0 else end + len(name) + 6
        elif begins and _DISPLAY.fullmatch(name):
            self.at = read_display(self.collector, self.source, match)
        elif begins and (name == "math" or (own and _OPENS_DISPLAY.match(own.body))):
            self.own_display(match, name, own)
        else:
            if begins:
                self.scopes.append({})
            else:
                self.close_scope()
            title, self.at = self.groups.option(self.at) if begins else (None, self.at)
            plain = name.rstrip("*").lower()
            if _LAYOUT.fullmatch(name):
                self.words(" ", match.start())
            else:
                part = self.project.theorems.get(plain) or PARTS.get(plain, plain)
                self.boundary("begin" if begins else "end", part, match, title=title or "")

    def own_display(self, match: re.Match[str], name: str, macro: Macro | None) -> None:
        if macro:
            self.skip_arguments(macro)
        found = find_end(self.text, self.at, rf"\begin{{{name}}}", (rf"\end{{{name}}}",), True)
        if isinstance(found, int):
            self.collector.unclosed(self.source, match, found)
        elif macro:
            self.collector.display(self.source, self.at, self.text[self.at : found[0]])
        else:
            self.collector.inline(self.source, self.at, found[0])
        self.at = found if isinstance(found, int) else found[1]

    def command(self, match: re.Match[str]) -> None:
        name = match[0][1:]
        if definition := DEFINITION.fullmatch(match[0]) and DEFINITION.match(self.text, match.start()):
            self.define(definition)
        elif name in _INPUTS:
            self.input(match)
        elif name in _PACKAGES:
            self.package(match)
        elif name in _HEADINGS:
            self.boundary("heading", "section", match, _HEADINGS[name], self.argument())
        elif name in ("item", "exercise", "problem", "question"):
            self.boundary("begin", PARTS.get(name, name), match, 1)
            self.at = self.groups.option(self.at)[1]
        elif name in ("verb", "lstinline", "mintinline", "Verb", "url", "href"):
            for _ in range(2 if name == "mintinline" else 1):
                self.at = verb.end() if (verb := _VERB.match(self.text, self.at)) else self.at
        elif _SILENT.fullmatch(name):
            self.argument()
        elif macro := self.collector.macros.get(match[0]):
            self.call(match, macro)
        elif name in ("else", "fi") or (name.startswith("if") and not self.text.startswith("{", self.at)):
            self.conditional(name)
        else:
            self.other(match, name)

    def other(self, match: re.Match[str], name: str) -> None:
        project = self.project
        if name == "newtheorem":
            short, title = self.argument().lower(), self.argument().lower()
            project.theorems[short] = PARTS.get(title, title)
        elif name == "newif":
            project.flags[self.argument()[3:]] = False
        elif (
            flag := name.removesuffix("true").removesuffix("false")
        ) in project.flags and self.branches.taken:
            project.flags[flag] = name.endswith("true")
        elif name == "IfFileExists":
            if not any(map(os.path.exists, self.candidates(self.argument(), ".tex"))):
                self.argument()
        elif name == "endinput" and not self.branches.any_open:
            self.at = len(self.text)
        elif name in ("par", "paragraph"):
            self.collector.end_paragraph()
        elif name == "begingroup":
            self.scopes.append({})
        elif name == "endgroup":
            self.close_scope()

    def define(self, command: re.Match[str]) -> None:
        self.at, defined = read_definition(self.groups, command, self.collector.macros)
        is_global = command[1] in ("gdef", "xdef") or self.text.endswith(r"\global", 0, command.start())
        scope = next((scope for scope in self.scopes[:-20:-1] if scope is not None), None)
        for name, macro in defined.items() if self.branches.taken else ():
            if scope is not None and not is_global and (earlier := self.collector.macros.get(name)):
                scope.setdefault(name, earlier)
            if (
                macro
                and _CLOSES_DISPLAY.search(macro.body[-60:])
                and name[0] == "\\"
                and len(self.project.closers) < 20
            ):
                self.project.closers[name] = None
            self.collector.define(name, macro)

    def call(self, match: re.Match[str], macro: Macro) -> None:
        """A macro in the text may stand for a display, the start of one, a heading or a formula."""
        if self.project.in_preamble:
            return
        opening = _OPENS_DISPLAY.match(macro.body)
        is_inline = macro.body.lstrip().startswith((r"\ensuremath", "$")) and not opening
        if is_inline or (opening and _CLOSES_DISPLAY.search(macro.body[opening.end() :][-60:])):
            self.skip_arguments(macro)
            if is_inline:
                self.collector.inline(self.source, match.start(), self.at)
            else:
                self.collector.display(self.source, match.start(), self.text[match.start() : self.at])
        elif opening:
            literal = opening[2] or rf"\end{{{opening[1]}}}"
            closers = (
                *(name for name in self.project.closers if name != match[0]),
                literal.replace("[", "]"),
            )
            self.at = read_display(self.collector, self.source, match, closers)
        elif heading := _HEADING_IN_BODY.search(macro.body, 0, 300):
            title = self.argument() if macro.parameters else ""
            if heading[1] in _HEADINGS:
                self.boundary("heading", "section", match, _HEADINGS[heading[1]], title)
            else:
                self.boundary("begin", "exercise", match, 1, title)
        elif "#" not in macro.body and not any(macro.parameters):  # it prints none of its arguments
            self.skip_arguments(macro)

    def skip_arguments(self, macro: Macro) -> None:
        if macro.default is not None:
            self.at = self.groups.option(self.at)[1]
        for _ in macro.parameters[macro.default is not None :]:
            self.at = self.groups.argument(self.at)[1]

    def conditional(self, name: str) -> None:
        holds = self.project.flags.get(name[2:])
        if name == "ifdefined" and self.collector.macros.get(self.argument()):
            holds = True
        at = self.branches.step(name, holds, self.text, self.at) if name != "iff" else self.at
        if at is None:
            self.collector.warn(
                r"this conditional has no \fi, so the rest is not read", self.source.place(self.at)
            )
        self.at = len(self.text) if at is None else at

    def candidates(self, name: str, suffix: str) -> list[str]:
        name = name.strip('"')
        names = [name] if name.lower().endswith(suffix) else [name + suffix]
        if suffix == ".tex" and not name.lower().endswith(suffix):
            names += [name + ".TEX"] if os.path.isfile(beside(self.project.folder, name + ".TEX")) else []
            names += [name]
        folders = (self.project.folder, os.path.dirname(self.source.file))
        return list(dict.fromkeys(beside(folder, name) for folder in folders for name in names))

    def input(self, match: re.Match[str]) -> None:
        if bare := _FILE_NAME.match(self.text, self.at):
            name, self.at = bare[1], bare.end()
        else:
            name = self.argument()
        if match[0].endswith("import"):
            name = os.path.join(name, self.argument())
        name = re.sub(r"(\\[a-zA-Z]+) *", self._plain_macro, name[:1000])
        candidates = self.candidates(name, ".tex")
        existing = next(filter(os.path.exists, candidates), None)
        if existing and os.path.realpath(existing) == self.project.chapter:
            raise ReachedError
        if existing or not (match[0].endswith("Exists") or name in ("glyphtounicode", "xy", "epsf")):
            place = self.source.place(match.start())
            self.collector.include(candidates, place, self.project.read, self.project.in_preamble)

    def _plain_macro(self, call: re.Match[str]) -> str:
        macro = self.collector.macros.get(call[1])
        return macro.body[:200] if macro and not macro.parameters else call[0]

    def package(self, match: re.Match[str]) -> None:
        suffix = _PACKAGES[match[0][1:]]
        if match[0] == r"\documentclass":
            self.project.in_preamble = self.has_body
        for name in re.sub("%.*", "", self.argument()).split(",")[:100]:
            name = name.strip()[:1000]
            if name == "physics":
                for command, macro in _PHYSICS.items():
                    self.collector.define(command, macro)
            local = next(filter(os.path.isfile, self.candidates(name, suffix)), None)
            if local and local not in self.project.packages:
                self.project.packages.add(local)
                self.collector.include([local], self.source.place(match.start()), self._read_package)

    def _read_package(self, source: Source) -> None:
        before, self.project.in_preamble = self.project.in_preamble, True
        self.project.read(source)
        self.project.in_preamble = before
