"""Sizes count from 1, so a step whose author lets one be 0 is checked there too."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from derive import typeset
from derive.terms import (
    MIRRORED,
    Claim,
    Context,
    Fact,
    Property,
    Relation,
    Term,
    build,
    constant_value,
    map_fact,
    substitute,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify.result import Cause, Outcome, Verdict, unknown


def from_zero(outcome: Outcome, context: Context, verify: Callable[[Claim, Context], Outcome]) -> Outcome:
    """The outcome of a passed step, unless it is worse at a size of 0 that a stated bound allows."""
    assert outcome.claim is not None
    bounds = [*outcome.claim.where, *(fact for fact in context.facts if isinstance(fact, Relation))]
    nonnegative = (
        fact for fact in context.facts if isinstance(fact, Property) and fact.quality == "nonnegative"
    )
    bounds += (Relation(fact.term, "≥", build.ZERO) for fact in nonnegative)
    for size, lowest in _lowest_values(bounds).items():
        claim = context.unfold_fact(outcome.claim)
        if lowest > 0 or not _counts(size, claim) or _is_a_dimension(size, claim):
            continue
        name = typeset.text(size)
        if lowest < 0:
            return unknown(Cause.DOMAIN, f"{name} counts terms, so it cannot be negative", outcome.claim)
        change = partial(map_fact, change=partial(substitute, values={size: build.ZERO}))
        at_zero = change(replace(claim, where=tuple(r for r in claim.where if variables_of(r) != (size,))))
        facts = context.unfolded_facts
        kept = (fact for fact in facts if variables_of(fact) != (size,) and not _is_a_dimension(size, fact))
        there = verify(at_zero, Context(map(change, kept)))  # type: ignore[arg-type]
        if there.counterexample is not None:
            values = {size: ((Fraction(0),),), **there.counterexample.values}
            counterexample = replace(there.counterexample, values=values)
            return replace(there, claim=outcome.claim, uses=(), counterexample=counterexample)
        if there.verdict not in (Verdict.PROVED, outcome.verdict):
            return unknown(Cause.DOMAIN, f"it holds from {name} = 1 on, but not surely at 0", outcome.claim)
    return outcome


def _lowest_values(bounds: Sequence[Relation]) -> dict[Term, Fraction]:
    found: dict[Term, Fraction] = {}
    for size, lowest in _lower_bounds(bounds):
        found[size] = max(lowest, found.get(size, lowest))
    return found


def _lower_bounds(bounds: Sequence[Relation]) -> Iterator[tuple[Term, Fraction]]:
    for bound in bounds:
        for size, sign, other in (
            (bound.lhs, bound.sign, bound.rhs),
            (bound.rhs, MIRRORED[bound.sign], bound.lhs),
        ):
            if size.op in ("size", "symbol") and (value := constant_value(other)) is not None:
                if sign in "≥>=":
                    yield size, value + 1 if sign == ">" else value
                elif sign == "≠" and value == 0:
                    yield size, Fraction(1)


def _counts(variable: Term, fact: Fact) -> bool:
    """Whether the fact takes this for a size: a symbol is one if it is the last index of a sum."""
    if variable.op == "size":
        return variable in variables_of(fact)
    return any(
        part.op in ("sum", "product") and part.args[3] is variable for part in subterms(*terms_of(fact))
    )


def _is_a_dimension(size: Term, fact: Fact) -> bool:
    return any(size.name in side.names for part in subterms(*terms_of(fact)) for side in part.shape)
