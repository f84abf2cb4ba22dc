"""A cursor over the text of a LaTeX file. What each token does is left to a handler."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from derive.syntax import limits
from derive.syntax.formats.tex.inputs import Inputs
from derive.syntax.formats.tex.project import Project
from derive.syntax.items import Boundary, Edge
from derive.syntax.macros.arguments import Groups, Span
from derive.syntax.macros.conditionals import Conditionals
from derive.syntax.macros.definitions import DEFINED_NAME
from derive.syntax.macros.overlays import OVERLAY, slides
from derive.syntax.source import Piece, Source, Spliced

_NEXT = re.compile(
    r"%[^\n]*|\n[ \t]*(?=\n)|\$\$?|\\(begin|end)\s*\{([^{}\n]{1,60})\}|\\[a-zA-Z@]+|\\.|[{}~]", re.DOTALL
)
_MAY_BE_LOCAL = "it is defined inside the argument of a command that derive does not follow"


class TexScanner:
    """Reads one file, or what one call of a macro in `file` stands for. A package has `options`."""

    def __init__(
        self, project: Project, source: Source, read_token: Handler, file: TexScanner | None = None
    ) -> None:
        self.project, self.collector, self.source, self.text = project, project.collector, source, source.text
        self.read_token, self.scopes = read_token, self.collector.scopes
        self.file = file or self
        self.groups = Groups(self.text)
        self.conditionals = Conditionals(self.groups)
        self.inputs = Inputs(project, source, self.groups, partial(read_file, project, read_token))
        self.options: list[str] | None = None
        self.declared_options: dict[str, Span] = {}
        self.at, self.end = 0, len(self.text)
        self.argument_at = -1  # where the last unknown command, or its last argument, ended
        self.braces: list[bool] = []  # whether each open one is such an argument
        self.first_doubt = self.collector.doubt
        self.may_have_ended = ""  # the doubt under which the file has had an \endinput
        self.is_subdocument = False  # it has a \begin{document} of its own, inside another file's

    def scan(self, start: int, stop: int) -> None:
        text, self.at = self.text, start
        is_top = self.file is self and (start, stop) == (0, len(text)) and not self.may_have_ended
        while not self.project.has_ended and (match := _NEXT.search(text, self.at, min(stop, self.end))):
            if is_top and self.may_have_ended:
                return
            self.words(text[self.at : match.start()], self.at)
            self.at = match.end()
            self.read_token(self, match)
        if not self.project.has_ended:
            self.words(text[self.at : min(stop, self.end)], self.at)
            self.at = max(self.at, stop)

    def words(self, text: str, offset: int) -> None:
        if not self.project.in_preamble:
            self.collector.words(text, self.source, offset)

    def boundary(self, kind: Edge, name: str, match: re.Match[str], level: int = 0, title: str = "") -> None:
        if not self.project.in_preamble and not self.project.in_environment_code:
            self.collector.add(Boundary(kind, name, self.source.place(match.start()), level, title))
            if title or level:
                self.collector.aside(self.source, match.end(), self.at)

    def argument(self) -> str:
        self.at = self.groups.past_star(self.at)
        self.overlay()
        for _ in range(2):
            self.at = self.groups.option(self.at)[1]
        argument, self.at = self.groups.argument(self.at)
        return argument.strip()

    def overlay(self) -> bool:
        """Passes over an overlay, if there is one. Returns whether any slide shows what follows."""
        found = OVERLAY.match(self.text, self.at)
        if not found:
            return True
        self.at = found.end()
        return bool(slides(found[1])) or "handout" in self.project.class_options

    def brace(self, match: re.Match[str]) -> None:
        if match[0] == "{":
            after = self.groups.option(self.argument_at)[1] if self.argument_at >= 0 else 0
            is_near = self.argument_at >= 0 and 0 <= match.start() - after < 20
            self.braces.append(is_near and not self.text[after : match.start()].strip("* \n%"))
            self.scopes.open("brace")
            self.argument_at = -1
        else:
            is_argument = bool(self.braces) and self.braces.pop()
            self.scopes.close("brace", _MAY_BE_LOCAL if is_argument else "")
            self.argument_at = self.at if is_argument else -1

    def end_file(self, at: int) -> None:
        if self.collector.doubt != self.file.first_doubt:
            self.file.may_have_ended = self.collector.doubt
        else:
            self.file.end = at if self.file is self else self.file.at

    def choose(self, branches: list[Span], doubt: str) -> None:
        """Reads the one branch, or else each of them in doubt."""
        if self.project.depth > limits.NESTING:
            cause = f"this is past the limit of {limits.NESTING} conditionals and macros inside one another"
            self.collector.miss(f"{cause}, so it is not read", self.source.place(self.at))
            return
        self.project.depth += 1
        if len(branches) == 1:
            self.scan(*branches[0])
        elif branches:
            with self.collector.doubting(doubt):
                self.scopes.either([partial(self.scan, *branch) for branch in branches], doubt)
        self.project.depth -= 1

    def expand(self, call: re.Match[str], pieces: list[Piece]) -> None:
        project, source = self.project, Spliced(self.source.file, pieces)
        project.budget -= len(source.text) + limits.CALL_CHARACTERS
        if project.calls.count(call[0]) >= limits.RECURSION:
            project.endless.add(call[0])
        if project.budget < 0 or (call[0] in project.endless and call[0] in project.calls):
            if not project.in_preamble and call[0] not in project.runaways:
                project.runaways.add(call[0])
                cause = f"{call[0]} expands past the limit, so some of what it holds is not read"
                self.collector.miss(cause, self.source.place(call.start()))
        elif pieces:
            project.calls.append(call[0])
            TexScanner(project, source, self.read_token, self.file).choose([(0, len(source.text))], "")
            project.calls.pop()


Handler = Callable[[TexScanner, re.Match[str]], None]


def read_file(
    project: Project, read_token: Handler, source: Source, options: list[str] | None = None
) -> None:
    project.collector.settle_greek(source.text)
    project.budget += limits.EXPANSION_PER_TOKEN * len(source.text)
    project.has_body = project.has_body or (options is None and r"\begin{document}" in source.text)
    project.own_names.update(DEFINED_NAME.findall(source.text))
    if source.file == project.collector.path and project.collector.root != source.file:
        project.in_preamble, project.has_ended, project.has_begun = False, False, True
    scanner = TexScanner(project, source, read_token)
    scanner.options = options
    scanner.scan(0, len(source.text))
    if scanner.may_have_ended:
        scanner.choose([(scanner.at, scanner.end), (scanner.at, scanner.at)], scanner.may_have_ended)
