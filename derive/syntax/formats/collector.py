"""What the readers of all formats share: the items so far, the macros in force, and the files being read."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import accumulate, groupby

from derive.syntax import limits
from derive.syntax.formats.access import check_access
from derive.syntax.formats.scopes import Scopes
from derive.syntax.formula import Formula
from derive.syntax.items import Boundary, Directive, DisplayMath, Document, Item, Problem, Prose
from derive.syntax.macros.arguments import COMMAND
from derive.syntax.macros.conditionals import settled
from derive.syntax.macros.definitions import DEFINITION, find_definitions, without_definitions
from derive.syntax.macros.overlays import versions
from derive.syntax.macros.table import Macro, Macros
from derive.syntax.macros.tokens import TWO_FORMS
from derive.syntax.source import Location, ReadError, Source, load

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
_DIRECTIVE = re.compile(r"[%\s\ufffd]*+derive[\s\ufffd]*:[\s\ufffd]*")
_HTML_DIRECTIVE = re.compile(r"<!--( ?derive:.{0,500}?)-->")
_WITHOUT_COLON = re.compile(r"[%\s]*+(?:derive\s+|Derive:\s*|DERIVE:\s*)(let|assume)\s")
_COMMENT = re.compile(r"(?<!\\)%.*")
_INLINE = re.compile(r"(?<!\\)\$([^$]{1,5000}+)\$|\\\((.{1,5000}?)\\\)", re.DOTALL)
_COMMAND = re.compile(rf"{COMMAND}|[{{}}]")
_BRACED = reduce(lambda inner, _: rf"\{{(?:[^{{}}]|{inner}){{0,500}}+\}}", range(3), r"\{[^{}]{0,500}+\}")
_REMARK = re.compile(rf"\\(?:(?:short)?intertext|footnote)\s*\{{(?:[^{{}}]|{_BRACED}){{0,5000}}+")


class ChapterDoneError(Exception):
    """The root file has come to the chapter, and that has been read."""


class Collector:
    def __init__(self, source: Source, root: str | None = None) -> None:
        """A `root` is read first, only for its macros and directives, until it inputs `source`."""
        self.path = source.file
        self.root = root or source.file
        self.home = self.folder  # the project, where there is no git repository
        self.chapter = source if root else None  # until it is reached
        self.items: list[Item] = []
        self.context: list[Directive | DisplayMath] = []
        self.preamble_context = 0  # how much of the context stands before the root's body
        self.asides: list[Formula] = []
        self.scopes = Scopes()
        self.formulas_are_groups = False  # as in TeX. In a browser, a definition outlasts its formula
        self.files = {self.path: None}
        self.is_hidden = False  # what is being read is not printed, but its definitions count
        self.is_header = False  # all that it reads is read only for its macros
        self.has_settings = False  # those of the project have been read
        self.doubt = ""  # why it may not be printed
        self._reading = [os.path.realpath(self.path)]
        self._warned: set[Problem] = set()
        self._inputs = self._characters = 0
        self._parts: list[str | Formula] = []
        self._paragraph: tuple[Source, int] | None = None

    @property
    def macros(self) -> Macros:
        return self.scopes.macros

    @property
    def folder(self) -> str:
        return os.path.dirname(self.root)

    @property
    def quiet(self) -> bool:
        return self.is_hidden or self.chapter is not None

    def document(self) -> Document:
        self.end_paragraph()
        items, files = tuple(self.items), tuple(self.files)
        return Document(self.path, items, files, tuple(self.context), tuple(self.asides))

    @contextmanager
    def doubting(self, doubt: str) -> Iterator[None]:
        before, self.doubt = self.doubt, self.doubt or doubt
        yield
        self.doubt = before

    def perhaps(self, run: Callable[[], None], doubt: str) -> None:
        """Runs something that, if there is a `doubt`, the document may also leave out."""
        with self.doubting(doubt):
            self.scopes.either([run, lambda: None] if doubt else [run], doubt)

    def settle_greek(self, text: str) -> None:
        r"""A typed ε is the `\epsilon` or the `\varepsilon` of the text, if that has only one of them."""
        for letter, (usual, other) in TWO_FORMS.items():
            if letter in text and other in text and usual not in text:
                self.scopes.define(letter, Macro(other))

    def add(self, item: Item) -> None:
        self.end_paragraph()
        if not self.quiet:
            self.items.append(item)
        elif self.chapter and (
            isinstance(item, Directive) or (self.context and isinstance(item, DisplayMath))
        ):
            self.context.append(item)

    def miss(self, cause: str, place: Location) -> None:
        """Records that something which may be printed is not read."""
        self.add(Problem("missing", cause, place))

    def warn(self, message: str, place: Location) -> None:
        self.add(Problem("warning", message, place))

    def warn_of_macros(self, message: str, place: Location) -> None:
        """A warning that is given once, and even when `quiet`, since what is printed may need the macros."""
        problem = Problem("warning", message, place)
        if problem not in self._warned:
            self._warned.add(problem)
            self.items.append(problem)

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
        for is_text, run in groupby(self._parts, lambda part: isinstance(part, str)):
            pieces = list(run)
            parts += ["".join(map(str, pieces))] if is_text else pieces
        place = self._paragraph[0].place(self._paragraph[1])
        self._parts, self._paragraph = [], None
        if isinstance(parts[0], str) and (heading := _RUN_IN.match(parts[0])):
            self.items.append(Boundary("begin", PARTS[heading[1].lower()], place, 1, heading[2] or ""))
        self.items.append(Prose(tuple(parts), place))

    def _formula(self, source: Source, start: int, text: str, fault: str = "") -> Formula | None:
        if self.doubt and not fault:
            fault = f"derive cannot tell whether this is printed, since {self.doubt}"
        if "{{<" in text:
            fault = "the formula has a shortcode, which derive does not expand"
        if not DEFINITION.search(text):
            return Formula(source, start, text, self.macros, fault) if text.strip() else None
        if self.formulas_are_groups:
            self.scopes.open("formula")
        rest = without_definitions(text)
        fault = self.take_definitions(text, rest) or fault
        formula = Formula(source, start, text, self.macros, fault)
        self.scopes.close("formula")
        return formula if rest.strip() else None

    def take_definitions(self, text: str, rest: str = "") -> str:
        """Defines the macros of a formula. Returns a fault if the `rest` of it may use one in two senses."""
        text, doubt = settled(text, self.macros)
        first_use = {word[0]: word.start() for word in reversed(list(re.finditer(COMMAND, rest)))}
        braces = [brace.start() for brace in re.finditer("[{}]", rest)]
        depths = [0, *accumulate(1 if rest[at] == "{" else -1 for at in braces)]
        has_cells = self.formulas_are_groups and ("&" in rest or "\\\\" in rest)
        fault = ""
        for start, definition in find_definitions(text, lambda: self.macros):
            is_inner = has_cells or depths[bisect_right(braces, start)] > 0
            for name, macro in definition.macros.items():
                if name in first_use and (is_inner or first_use[name] < start):
                    fault = f"{name} is defined for only a part of this formula"
                if macro and doubt:
                    macro = macro._replace(doubt=doubt)
                self.scopes.define(name, macro, definition.is_global)
        return fault

    def inline(self, source: Source, start: int, end: int) -> None:
        if (formula := self._formula(source, start, source.text[start:end])) and not self.quiet:
            self._paragraph = self._paragraph or (source, start)
            self._parts.append(formula)

    def aside(self, source: Source, start: int, end: int) -> None:
        """Counts the inline formulas of a stretch that is printed and is no prose, such as a heading."""
        if not self.quiet:
            for found in _INLINE.finditer(source.text, start, end):
                inside = found.lastindex or 1
                self.asides.append(Formula(source, found.start(inside), found[inside], self.macros))

    def display(self, source: Source, start: int, text: str, labels: tuple[str, ...] = ()) -> None:
        if "derive" in text:
            for comment in _COMMENT.finditer(text):
                self.comment(source, start + comment.start(), start + comment.end())
            for comment in _HTML_DIRECTIVE.finditer(text):
                self.comment(source, start + comment.start(1), start + comment.end(1))
            text = _HTML_DIRECTIVE.sub(lambda comment: " " * len(comment[0]), text)
        for remark in _REMARK.finditer(text):
            self.aside(source, start + remark.start(), start + remark.end())
        for version in versions(text):
            if formula := self._formula(source, start, version):
                self.add(DisplayMath(formula, labels, tuple(self._remarks(formula))))

    def _remarks(self, display: Formula) -> Iterator[tuple[int, Prose]]:
        for remark in _REMARK.finditer(display.text):
            if "footnote" in remark[0].partition("{")[0]:
                continue
            at = display.text.index("{", remark.start()) + 1
            parts: list[str | Formula] = []
            for found in _INLINE.finditer(display.text, at, remark.end()):
                parts += display.text[at : found.start()], display.part(*found.span(found.lastindex or 1))
                at = found.end()
            parts.append(display.text[at : remark.end()])
            words = (_COMMAND.sub(" ", part) if isinstance(part, str) else part for part in parts)
            yield remark.start(), Prose(tuple(words), display.place(remark.start()))

    def unclosed(self, source: Source, opening: re.Match[str], end: int) -> None:
        cause = f"this `{opening[0].strip()}` is never closed"
        self.warn(cause, source.place(opening.start()))
        cause = cause.replace("this", "the display's")
        if formula := self._formula(source, opening.end(), source.text[opening.end() : end], cause):
            self.add(DisplayMath(formula))

    def comment(self, source: Source, start: int, end: int) -> None:
        if directive := _DIRECTIVE.match(source.text, start, end):
            self.directive(source, directive.end(), end)
        elif near := _WITHOUT_COLON.match(source.text, start, end):
            self.warn(f"this comment is ignored: a directive starts `derive: {near[1]}`", source.place(start))

    def directive(self, source: Source, start: int, end: int) -> None:
        text = _COMMENT.sub(lambda comment: " " * len(comment[0]), source.text[start:end]).rstrip()
        self.add(Directive(Formula(source, start, text, self.macros), bool(self.doubt)))

    def include(
        self, candidates: list[str], place: Location, read: Callable[[Source], None], has_macros: bool = False
    ) -> None:
        """Reads the first of these files that exists. One that `has_macros` is missed even when `quiet`."""
        path = next((path for path in candidates if os.path.lexists(path)), None)
        self.files.update(dict.fromkeys([path] if path else candidates))
        if path and self.is_chapter(path):
            self.read_chapter(read)
            raise ChapterDoneError
        try:
            if path is None:
                raise ReadError(f"{candidates[0]} was not found")
            source = self._open(path)
        except ReadError as error:
            if has_macros or self.is_header or not self.quiet:
                self.end_paragraph()
                message = f"{error}, so what it holds is not read"
                self.items.append(Problem("warning" if self.quiet else "missing", message, place))
            return
        self.end_paragraph()
        self._reading.append(os.path.realpath(path))
        read(source)
        self._reading.pop()
        self.end_paragraph()

    def is_chapter(self, path: str) -> bool:
        return self.chapter is not None and os.path.realpath(path) == self._reading[0]

    def read_chapter(self, read: Callable[[Source], None]) -> None:
        """It was asked for by name, so it counts as printed."""
        assert self.chapter is not None
        source, self.chapter, self.doubt, self.is_hidden = self.chapter, None, "", False
        read(source)

    def _open(self, path: str) -> Source:
        if os.path.isfile(path):
            check_access(path, self.home)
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
