"""What the readers of all formats share: the items so far, the macros in force, and the files being read."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from derive.read import limits
from derive.read.formula import Formula
from derive.read.formulas.definitions import DEFINITION, take_definitions
from derive.read.formulas.macros import Macro, Macros
from derive.read.formulas.tokens import TWO_FORMS
from derive.read.items import Boundary, Directive, Display, Document, Item, Problem, Prose
from derive.read.source import Place, ReadError, Source, load

PARTS = {
    spelling: name
    for name, spellings in {
        "theorem": "theorem thm theo claim fact result",
        "lemma": "lemma lem",
        "proposition": "proposition prop prp",
        "corollary": "corollary cor coro",
        "definition": "definition def defn dfn defi",
        "proof": "proof pf",
        "exercise": "exercise exr ex exo exer problem question task",
        "solution": "solution sol soln answer",
        "example": "example exm",
        "remark": "remark rem rmk",
        "frame": "frame vbframe slide",
    }.items()
    for spelling in spellings.split()
}
_RUN_IN = re.compile(
    r"\s*(Theorem|Lemma|Proposition|Corollary|Claim|Definition|Proof|Exercise|Ex|Problem|Question|Solution"
    r"|Answer|Example|Remark)\b\.?(?: ?\d[\d.]*+)?(?: \(([^()]{0,200})\))?(?:(?<=\.)| ?[:.]| *(?:\n|$))"
)
_DIRECTIVE = re.compile(r"[%\s]*+derive\s*:\s*")
_WITHOUT_COLON = re.compile(r"[%\s]*+(?:derive\s+|Derive:\s*|DERIVE:\s*)(let|assume)\s")
_COMMENT = re.compile(r"(?<!\\)%.*")


class Collector:
    def __init__(self, path: str) -> None:
        self.path = path
        self.items: list[Item] = []
        self.macros = Macros()
        self.files = {path: None}
        self.quiet = False  # only macros are wanted from what is being read
        self._reading = [os.path.realpath(path)]
        self._inputs = self._characters = 0
        self._parts: list[str | Formula] = []
        self._paragraph: tuple[Source, int] | None = None

    def document(self) -> Document:
        self.end_paragraph()
        return Document(self.path, tuple(self.items), tuple(self.files))

    def define(self, name: str, macro: Macro | None) -> None:
        self.macros = self.macros.define(name, macro)

    def settle_greek(self, text: str) -> None:
        r"""A typed ε is the `\epsilon` or the `\varepsilon` of the text, if that has only one of them."""
        for letter, (usual, other) in TWO_FORMS.items():
            if letter in text and other in text and usual not in text:
                self.define(letter, Macro(other))

    def add(self, item: Item) -> None:
        self.end_paragraph()
        if not self.quiet:
            self.items.append(item)

    def warn(self, message: str, place: Place) -> None:
        self.add(Problem("warning", message, place))

    def words(self, text: str, source: Source, offset: int) -> None:
        if self.quiet or not text or (not self._parts and text.isspace()):
            return
        if not self._parts:
            self._paragraph = source, offset + len(text) - len(text.lstrip())
            text = text.lstrip()
        self._parts.append(text)

    def end_paragraph(self) -> None:
        if self._paragraph is None:
            return
        parts: list[str | Formula] = []
        run: list[str] = []
        for part in self._parts:
            if isinstance(part, str):
                run.append(part)
            else:
                parts += ["".join(run), part] if run else [part]
                run = []
        parts += ["".join(run)] if run else []
        place = self._paragraph[0].place(self._paragraph[1])
        self._parts, self._paragraph = [], None
        if isinstance(parts[0], str) and (heading := _RUN_IN.match(parts[0])):
            self.items.append(Boundary("begin", PARTS[heading[1].lower()], place, 1, heading[2] or ""))
        self.items.append(Prose(tuple(parts), place))

    def _formula(self, source: Source, start: int, text: str, fault: str = "") -> Formula | None:
        rest = text
        if "\\" in text and DEFINITION.search(text):
            rest, self.macros = take_definitions(text, self.macros)
        return Formula(source, start, text, self.macros, fault) if rest.strip() and not self.quiet else None

    def inline(self, source: Source, start: int, end: int) -> None:
        if formula := self._formula(source, start, source.text[start:end]):
            self._paragraph = self._paragraph or (source, start)
            self._parts.append(formula)

    def display(self, source: Source, start: int, text: str, labels: tuple[str, ...] = ()) -> None:
        if "derive" in text:
            for comment in _COMMENT.finditer(text):
                self.comment(source, start + comment.start(), start + comment.end())
        if formula := self._formula(source, start, text):
            self.add(Display(formula, labels))

    def unclosed(self, source: Source, opening: re.Match[str], end: int) -> None:
        cause = f"this `{opening[0].strip()}` is never closed"
        self.warn(cause, source.place(opening.start()))
        cause = cause.replace("this", "the display's")
        if formula := self._formula(source, opening.end(), source.text[opening.end() : end], cause):
            self.add(Display(formula))

    def comment(self, source: Source, start: int, end: int) -> None:
        if directive := _DIRECTIVE.match(source.text, start, end):
            self.directive(source, directive.end(), end)
        elif near := _WITHOUT_COLON.match(source.text, start, end):
            self.warn(f"this comment is ignored: a directive starts `derive: {near[1]}`", source.place(start))

    def directive(self, source: Source, start: int, end: int) -> None:
        text = _COMMENT.sub(lambda comment: " " * len(comment[0]), source.text[start:end]).rstrip()
        self.add(Directive(Formula(source, start, text, self.macros)))

    def include(
        self, candidates: list[str], place: Place, read: Callable[[Source], None], has_macros: bool = False
    ) -> None:
        """Reads the first of these files that exists. One that `has_macros` is missed even when `quiet`."""
        path = next((path for path in candidates if os.path.lexists(path)), None)
        self.files.update(dict.fromkeys([path] if path else candidates))
        try:
            if path is None:
                raise ReadError(f"{candidates[0]} was not found")
            source = self._open(path)
        except ReadError as error:
            if has_macros or not self.quiet:
                self.end_paragraph()
                message = f"{error}, so what it holds is not read"
                self.items.append(Problem("warning" if self.quiet else "missing", message, place))
            return
        self.end_paragraph()
        self._reading.append(os.path.realpath(path))
        try:
            read(source)
        finally:
            self._reading.pop()
        self.end_paragraph()

    def _open(self, path: str) -> Source:
        self._inputs += 1
        if self._inputs > limits.INPUTS:
            raise ReadError(f"{path} is past the limit of {limits.INPUTS:,} inputs for one document")
        if os.path.realpath(path) in self._reading:
            raise ReadError(f"{path} inputs itself in a cycle")
        if len(self._reading) > limits.INPUT_DEPTH:
            raise ReadError(f"{path} is past the limit of {limits.INPUT_DEPTH} inputs inside one another")
        if self._characters > limits.FILE_BYTES:
            raise ReadError(f"{path} is past the limit of {limits.FILE_BYTES // 10**6} MB of inputs")
        text = load(path, limits.FILE_BYTES)
        self._characters += len(text)
        return Source(path, text)


def beside(folder: str, name: str) -> str:
    """The path of `name` from `folder`, without `..` where a symbolic link does not need it."""
    path = os.path.join(folder, name)
    short = os.path.normpath(path)
    return short if ".." not in path or os.path.realpath(short) == os.path.realpath(path) else path
