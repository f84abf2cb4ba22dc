"""TeX's ways to read another file: inputs, imports, packages and classes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial

from derive.syntax.formats.access import beside
from derive.syntax.formats.tex.project import PACKAGES, PHYSICS, Project
from derive.syntax.macros.arguments import Groups, Span, without_comments
from derive.syntax.macros.conditionals import Choice
from derive.syntax.macros.table import Macro
from derive.syntax.source import Piece, Source

_IMPORTS = tuple(sub + name for sub in ("", "sub") for name in ("import", "inputfrom", "includefrom"))
_SUBDOCUMENTS = ("subfile", "subfileinclude", "includestandalone")
INPUTS = ("input", "include", "InputIfFileExists", *_IMPORTS, *_SUBDOCUMENTS)
_CLASS_LOADERS = ("documentclass", "LoadClass")
PACKAGE_LOADERS = ("usepackage", "RequirePackage", *_CLASS_LOADERS)

_BARE_NAME = re.compile(r'\s*([\w./-]+|"[^"\n]+")')
_INPUT = re.compile(r"%[^\n]*|(\\input)(?![a-zA-Z])|\\.")
_OF_THE_DISTRIBUTION = re.compile(
    r"(glyphtounicode|xy|xypic|epsf|amssym|pdfcolor|pstricks)(\.tex|\.def|\.sty)?"
)


class Inputs:
    """The inputs of one text. `read_file` takes a source and, for a package, its options."""

    def __init__(
        self, project: Project, source: Source, groups: Groups, read_file: Callable[..., None]
    ) -> None:
        self.project, self.collector = project, project.collector
        self.source, self.text, self.groups, self.read_file = source, source.text, groups, read_file

    def names(self, written: str) -> list[str]:
        """The items of a list with commas."""
        return [self.project.file_name(name) for name in without_comments(written).split(",")[:100]]

    def _name(self, at: int) -> tuple[str, int]:
        at = self.groups.option(self.groups.past_star(at))[1]
        bare = _BARE_NAME.match(self.text, at)
        written, at = (bare[1], bare.end()) if bare else self.groups.argument(at)
        return self.project.file_name(without_comments(written)), at

    def _candidates(self, name: str, suffix: str = ".tex") -> list[str]:
        return self.project.candidates(name, suffix, self.source.file)

    def read(self, command: re.Match[str], word: str) -> int:
        r"""Reads the file of an `\input` or its like, and returns where the command ends."""
        project = self.project
        name, end = self._name(command.end())
        place, outer = self.source.place(command.start()), project.imported
        if name.startswith("|"):
            self.collector.miss("this inputs the output of a program, which derive does not run", place)
            return end
        if word in _IMPORTS:
            folder, (name, end) = name, self._name(end)
            project.imported = beside(outer if outer and "sub" in word else self.collector.folder, folder)
        candidates = self._candidates(name)
        found = next(filter(os.path.exists, candidates), None)
        is_left_out = word in ("include", "subfileinclude") and not project.includes(name)
        is_optional = word == "InputIfFileExists" or _OF_THE_DISTRIBUTION.fullmatch(name)
        if (found and self.collector.is_chapter(found)) or not (is_left_out or (is_optional and not found)):
            if word in _SUBDOCUMENTS:
                project.imported = os.path.dirname(found or "") or outer
                self.collector.scopes.open(word)
            self.collector.include(candidates, place, self.read_file, project.in_preamble)
            self.collector.scopes.close(word)
        project.imported = outer
        return end

    def splice(self, start: int, stop: int) -> list[Piece]:
        """A display with the files that it inputs in their places. Empty if it inputs none."""
        pieces: list[Piece] = []

        def take(file: Source) -> None:
            pieces.extend([file.piece(0, len(file.text)), file.insertion("\n", len(file.text.rstrip()))])

        if self.collector.quiet or r"\input" not in self.text[start:stop]:
            return []
        at = start
        for command in _INPUT.finditer(self.text, start, stop):
            if command[1]:
                pieces.append(self.source.piece(at, command.start()))
                name, at = self._name(command.end())
                count = len(pieces)
                self.collector.include(self._candidates(name), self.source.place(command.start()), take)
                if len(pieces) == count:
                    pieces.append(self.source.insertion(r"\missingfile ", command.start()))
        return [*pieces, self.source.piece(at, stop)] if pieces else []

    def if_exists(self, at: int) -> Choice:
        r"""The choice of an `\IfFileExists`. A package may be in the distribution."""
        name, at = self._name(at)
        yes, at = self.groups.span(at)
        no, at = self.groups.span(at)
        if any(map(os.path.isfile, self._candidates(name))):
            return Choice([yes], at)
        return Choice([yes, no] if name.endswith((".sty", ".cls")) else [no], at)

    def names_chapter(self, span: Span) -> bool:
        """Whether this text seems to input the chapter that is being checked alone."""
        if self.collector.chapter is None:
            return False
        stem = re.escape(os.path.splitext(os.path.basename(self.collector.path))[0])
        pattern = re.compile(rf"\\(?:{'|'.join(INPUTS)})\b[^\n]{{0,200}}?\b{stem}(?:\.tex)?\}}")
        return bool(pattern.search(self.text, *span))

    def load_packages(self, command: re.Match[str], word: str) -> int:
        """Reads the packages or the class that are the document's own, and returns where the command ends."""
        project, collector = self.project, self.collector
        written, at = self.groups.option(command.end())
        names, end = self.groups.argument(at)
        options = self.names(written or "")
        if word == "documentclass":
            body = self.text.find(r"\begin{document}", end)
            if project.has_begun and body >= 0 and self.source.file != collector.path:
                return body  # the preamble of a subfile is passed over
            project.in_preamble = body >= 0 or (project.has_body and not project.has_begun)
        suffix = ".cls" if word in _CLASS_LOADERS else ".sty"
        if suffix == ".cls":
            project.class_options += options
        for name in self.names(names):
            if collector.macros.get(f"package {name}"):
                continue
            collector.scopes.define(f"package {name}", Macro(r"\iftrue"), is_global=True)
            candidates = self._candidates(name, suffix)
            collector.files.update(dict.fromkeys(candidates))  # one that appears later changes the document
            local = next(filter(os.path.isfile, candidates), None)
            read = partial(self._read_package, options)
            if local:
                collector.include([local], self.source.place(command.start()), read)
            elif name in PACKAGES:
                read(Source(self.source.file, PACKAGES[name]))
            if name == "optional":
                project.chosen_texts = options
            if name == "physics":
                for defined, macro in PHYSICS.items():
                    collector.scopes.define(defined, macro)
        return end

    def _read_package(self, options: list[str], source: Source) -> None:
        before, self.project.in_preamble = self.project.in_preamble, True
        self.read_file(source, options)
        self.project.in_preamble = before
