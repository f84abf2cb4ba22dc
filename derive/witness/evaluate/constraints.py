"""The constraint of an optimum, taken apart for a numerical search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.terms import Term, bare, build
from derive.witness.evaluate.truth import ASCENDING


class Constraint(NamedTuple):
    """`term` is "=", "≥" or ">" 0 in each entry. Of the kind "met", it is a condition with no degrees."""

    kind: str
    term: Term


@lru_cache(maxsize=256)
def constraints(condition: Term) -> tuple[Constraint, ...]:
    return tuple(_constraints(bare(condition)))


def _constraints(condition: Term) -> Iterator[Constraint]:
    match condition.op, condition.data:
        case "logic", "and":
            yield from (found for arg in condition.args for found in constraints(arg))
        case "indicator", "=" | "<" | "≤" | ">" | "≥" as sign:
            smaller, larger = condition.args if sign in ASCENDING else condition.args[::-1]
            yield Constraint({"<": ">", "≤": "≥"}.get(sign, sign), build.sub(larger, smaller))
        case "has", "positive" | "nonnegative" as quality:
            yield Constraint(">" if quality == "positive" else "≥", condition.args[0])
        case "has", "orthogonal":
            frame = condition.args[0]
            gram = build.mul(build.transpose(frame), frame)
            yield Constraint("=", build.sub(gram, build.identity(frame.shape.rows)))
        case _ if condition is not build.ONE:
            yield Constraint("met", condition)


def qualities(limits: Sequence[Constraint], variable: Term) -> Iterator[str]:
    """The properties that they demand of the variable itself."""
    for kind, term in limits:
        if kind == "met" and term.op in ("has", "indicator") and variable in term.args:
            if term.op == "has":
                yield term.data
            elif term.data in "≺⪯≻⪰":
                yield "symmetric"
