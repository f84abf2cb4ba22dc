"""What a page is made of, once it is laid out. Its texts hold only strings, formulas, numbers and styles."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive.sheet.content.blocks import Figure, Paragraph
from derive.sheet.content.chains import SheetStep
from derive.sheet.content.prose import Text
from derive.sheet.verify.trials import Trial
from derive.verify import Outcome

if TYPE_CHECKING:
    from derive.sheet.sheet import Exercise


@dataclass(frozen=True)
class Directives:
    """What `derive check` is told, and a reader does not see."""

    lines: list[str]


@dataclass(frozen=True)
class Row:
    step: SheetStep
    reason: Text
    mark: Text  # what the page must say of a step that is not proved, or that is in the errata
    is_correction: bool
    outcome: Outcome | None
    boxed: bool
    number: str


@dataclass(frozen=True)
class ChainDisplay:
    """Consecutive chains, and for a mistake the evidence against it."""

    chains: list[list[Row]]
    mode: str
    evidence: Text = ()
    stop: str = ""  # the punctuation after it

    @property
    def boxes_relations(self) -> bool:
        """Whether it is all answers of one step, which are framed with their left sides."""
        return all(len(rows) == 1 and rows[0].boxed for rows in self.chains)


@dataclass(frozen=True)
class Question:
    """A question, with what is given in it."""

    label: str
    points: Text
    items: list[Item]
    value: float | None = None  # of the points


@dataclass(frozen=True)
class Supposition:
    """A scope with an assumption of its own, which the page sets off."""

    items: list[Item]


@dataclass(frozen=True)
class Picture:
    figure: Figure
    label: Text
    caption: Text


Item = Paragraph | Directives | ChainDisplay | Question | Supposition | Picture | Trial


@dataclass(frozen=True)
class ExerciseSection:
    exercise: Exercise
    label: str  # "4" for an exercise, "A" for an appendix
    heading: Text
    title: Text
    points: Text
    items: list[Item]
