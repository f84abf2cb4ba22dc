"""Which edits of a step are worth an evaluation. Nearly all of the others would fail, or be doubted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.document.slips.doubts import ARITHMETICAL
from derive.repair.edits import Kind, Occurrence
from derive.repair.search import Screen
from derive.terms import (
    NATURES,
    Definition,
    Property,
    ShapeError,
    Term,
    UnsupportedError,
    build,
    relate,
    substitute,
    symbols_of,
    terms_of,
)

if TYPE_CHECKING:
    from derive.document.slips.evidence import SlipEvidence


class EditFilter:
    def __init__(self, evidence: SlipEvidence, holds: Screen | None) -> None:
        sides = terms_of(evidence.claim)
        self._is_goal = evidence.setting.is_goal
        self._explained = {*symbols_of(evidence.claim)} - evidence.unexplained - evidence.setting.opaque
        left, right = ({*side.args} if side.op == "add" else set() for side in sides)
        self._copied = left & right
        self._varies_alone = [holds is not None and _varies_alone(side, evidence, holds) for side in sides]

    def __call__(self, kind: Kind, at: Occurrence, new: Term) -> bool:
        if kind is Kind.FACTOR and not self._is_goal:
            factors = (part for part in new.args if part is not at.term and part not in at.term.args)
            if any(v.op == "symbol" and v not in self._explained for part in factors for v in part.free):
                return False
        brings_a_letter = kind is Kind.LETTER or (kind is Kind.FACTOR and self._is_goal)
        if self._varies_alone[1 - at.side] and not brings_a_letter:
            return False
        while at.parent and at.parent.parent:
            at = at.parent
        return kind in ARITHMETICAL or at.term not in self._copied


def _varies_alone(side: Term, evidence: SlipEvidence, holds: Screen) -> bool:
    """Whether the side changes with a letter that the other side lacks, and that no fact ties to it."""
    if evidence.premises:
        return False
    facts = (
        fact
        for fact in evidence.context.facts
        if not isinstance(fact, Definition) and not (isinstance(fact, Property) and fact.quality in NATURES)
    )
    unfolded, lone = evidence.context.unfold(side), evidence.unexplained.difference(symbols_of(*facts))
    try:
        doubled = (substitute(unfolded, {v: build.mul(build.TWO, v)}) for v in unfolded.free if v in lone)
        return not all(holds(relate(unfolded, "=", other)) for other in doubled)
    except (ShapeError, UnsupportedError):
        return False
