"""What checking a document gives: a step for each relation sign in a display. All of it can be pickled."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from derive.document.settings import FailOn
from derive.elaborate.places import Extent, Mark, Notice, Replacement
from derive.elaborate.sites import Site, extent
from derive.syntax import Formula, Location
from derive.terms import Place
from derive.verify import Outcome, Verdict
from derive.verify.result import Edit


@dataclass(frozen=True)
class Step:
    """One relation. `line` and `column` point at its sign."""

    file: str
    line: int
    column: int
    source: str  # both sides and the sign, as the author typed them
    outcome: Outcome
    sign: Extent | None = None
    left: Extent | None = None
    right: Extent | None = None
    left_source: str = ""
    right_source: str = ""
    display: int = 0  # its position in `Report.displays`
    cell: int | None = None  # in a notebook, counting from 1
    mark: Mark = ""
    edit: Replacement | None = None  # the repair, where it is an edit of the source
    ignore: Place | None = None  # the `ignore` at the end of its row
    silenced: Literal["", "ignore", "baseline"] = ""  # why it neither shows nor fails, if it is a finding

    @property
    def verdict(self) -> Verdict:
        return self.outcome.verdict


@dataclass(frozen=True)
class Display:
    """A displayed formula. `latex` has the author's macros written out, so that it renders alone."""

    file: str
    extent: Extent
    source: str
    latex: str
    cell: int | None = None
    undefined: tuple[tuple[str, Place], ...] = ()  # each use of a command that has no definition


class LazyNotices(Sequence[Notice]):
    """A tuple of notices that is worked out when it is first looked at, or pickled."""

    def __init__(self, make: Callable[[], Sequence[Notice]]) -> None:
        self._make = make

    @cached_property
    def _notices(self) -> tuple[Notice, ...]:
        return tuple(self._make())

    def __getitem__(self, at: Any) -> Any:
        return self._notices[at]

    def __len__(self) -> int:
        return len(self._notices)

    def __eq__(self, other: object) -> bool:
        return self._notices == other

    def __hash__(self) -> int:
        return hash(self._notices)

    def __repr__(self) -> str:
        return repr(self._notices)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._notices,)


@dataclass(frozen=True)
class Report:
    file: str
    steps: tuple[Step, ...] = ()
    displays: tuple[Display, ...] = ()
    warnings: tuple[Notice, ...] = ()
    errors: tuple[Notice, ...] = ()  # an unreadable file or a bad directive
    inline: tuple[tuple[str, int], ...] = ()  # each file, with its number of relations in running text
    inferred: Sequence[Notice] = ()  # directives without their comment marks, each to go above its place
    files: tuple[str, ...] = ()  # every file that was read or looked for
    draft: Sequence[Notice] = ()  # `inferred` before it is tried in the document, which takes several checks
    ignores: tuple[Place, ...] = ()  # each `ignore`
    fail_on: FailOn = "refuted"  # as its project says
    unsaved: Mapping[str, str] = field(default_factory=dict, hash=False)  # the texts not read from disk

    @staticmethod
    def failed(file: str, message: str) -> Report:
        """The report on a file that could not be checked at all."""
        return Report(file, errors=(Notice(message, Place(file, 0)),), files=(file,))

    @staticmethod
    def crashed(file: str, fault: Exception) -> Report:
        if isinstance(fault, MemoryError):
            return Report.failed(file, "ran out of memory")
        return Report.failed(file, f"internal error in derive: {type(fault).__name__}: {fault}")

    def missing_macros(self, step: Step) -> list[str]:
        """The commands without a definition in the step's display, if one keeps the step from being read."""
        if step.verdict is not Verdict.UNKNOWN or step.mark == "skip":
            return []
        # A side that could not be read starts where its fault is, and so does a step without a sign.
        starts = [(step.line, step.column), *(side[:2] for side in (step.left, step.right) if side)]
        near = self.displays[max(step.display - 1, 0) : step.display + 1]  # its left side may be in the last
        blocking = [d for d in near if any(place[1:] in starts for _, place in d.undefined)]
        return list(dict.fromkeys(name for display in blocking for name, _ in display.undefined))

    @property
    def has_inference(self) -> bool:
        """Whether the directives left any step to be decided in an inferred context."""
        return isinstance(self.inferred, LazyNotices)

    @property
    def gaps(self) -> list[Notice]:
        """The places at which a part of the document was not read."""
        return [notice for notice in self.warnings if notice.is_gap]

    @property
    def inline_relations(self) -> int:
        """The number of relations in running text, which are never checked."""
        return sum(count for _, count in self.inline)

    def without(self, is_left_out: Callable[[str], bool]) -> Report:
        """The report without the steps, the warnings and the inline relations of some files."""
        return replace(
            self,
            steps=tuple(step for step in self.steps if not is_left_out(step.file)),
            warnings=tuple(notice for notice in self.warnings if not is_left_out(notice.place.file)),
            inline=tuple(each for each in self.inline if not is_left_out(each[0])),
        )

    @property
    def unchecked(self) -> int:
        """The number of relations that were not checked, inline ones included."""
        return self.inline_relations + sum(step.verdict is Verdict.UNKNOWN for step in self.steps)


def step_of(site: Site, ignore: Place | None) -> Step:
    assert site.outcome is not None
    formula, sign, left, right = site.formula, site.sign, site.left, site.right
    place, repair = formula.place(sign.start), site.outcome.repair
    source = " ".join((left.source, formula.text[sign.start : sign.end], right.source)).strip()
    is_here = left.formula.source is formula.source
    return Step(
        place.file, place.line, place.column, source, site.outcome,
        extent(formula, sign.start, sign.end),
        extent(left.formula, left.node.start, left.node.end) if is_here and left.source else None,
        extent(formula, right.node.start, right.node.end) if right.source else None,
        left.source, right.source, site.display, place.cell, site.mark,
        _in_file(formula, repair.edit) if repair and repair.edit else None,
        ignore, "ignore" if ignore else "",
    )  # fmt: skip


def _in_file(formula: Formula, edit: Edit) -> Replacement | None:
    """The edit of the user's file, unless the file does not have its stretch in one piece, as in a macro."""
    places = [formula.place(offset) for offset in range(edit.start, edit.end + 1)]
    if not all(_is_next(*pair) for pair in pairwise(places)):
        return None
    text = edit.text if places[0].cell is None else json.dumps(edit.text, ensure_ascii=False)[1:-1]
    return Replacement(places[0].file, extent(formula, edit.start, edit.end), text)


def _is_next(first: Location, second: Location) -> bool:
    """Whether these are the places of two neighbouring characters. In a notebook one may be an escape."""
    if first.cell is not None:
        return first.line == second.line and first.column < second.column
    neighbours = (first.line, first.column + 1), (first.line + 1, 1)
    return first.file == second.file and (second.line, second.column) in neighbours
