"""Entries, slices and sums that leave their matrix."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive import witness
from derive.kernel import OutOfBudget, Refusal, Scope
from derive.kernel.algebra.poly import Poly
from derive.kernel.algebra.rebuild import Substitution
from derive.prove import QUICK, prove
from derive.terms import (
    Claim,
    Context,
    Definition,
    Relation,
    conditions,
    index_ranges,
    map_relation,
    substitute,
    variables_of,
)

_BUDGET = 20_000
_MOST_CORNERS = 16


def overrun(claim: Claim, context: Context) -> Relation | None:
    """A bound that an index of the claim must meet, and breaks always or on an instance of the hypotheses."""
    for limit, known in _open_limits(claim, context):
        if not limit.where:
            return limit
        if any(witness.thorough_check(corner, known).counterexample for corner in _corners(limit)):
            return limit
    return None


def _corners(limit: Relation) -> list[Relation]:
    """The bound with each index of a sum at its first or its last value, where the ranges are not empty."""
    corners = [limit]
    for lower, upper in _ranges(limit):
        ends = (partial(substitute, values={lower.rhs: end}) for end in (upper.rhs, lower.lhs))
        corners = [map_relation(corner, at_end) for at_end in ends for corner in corners][:_MOST_CORNERS]
    return corners


def _ranges(limit: Relation) -> list[tuple[Relation, Relation]]:
    """The lower and the upper guard of each index, innermost first."""
    return list(zip(limit.where[::2], limit.where[1::2], strict=True))[::-1]


def unproved_limit(claim: Claim, context: Context) -> Relation | None:
    """A bound that the index of a sum must meet, and is not proved to."""
    limits = _open_limits(claim, context)
    return next((limit for limit, known in limits if prove(limit, known, QUICK).theorem is None), None)


def _open_limits(claim: Claim, context: Context) -> Iterator[tuple[Relation, Context]]:
    """The bounds that linear reasoning leaves open, each with all that may be assumed in deciding it."""
    unfolded = context.unfold_fact(claim)
    limits = index_ranges(unfolded)
    if all(Relation(limit.lhs, "≤", limit.rhs) in limit.where for limit in limits):
        return  # as nearly always, each sum runs over just the whole side
    # A slice in any definition tells how two sizes compare, even if this claim does not use it.
    slices = [
        limit
        for fact in context.facts
        if isinstance(fact, Definition) and not fact.parameters
        for limit in index_ranges(fact)
    ]
    try:
        scope = Scope(claim, context.extended(*slices), _BUDGET)
    except (Refusal, OutOfBudget):
        return
    for limit in limits:
        if _is_open(scope, limit):
            implied = (*slices, *limits, *claim.where, *conditions(unfolded))
            yield limit, context.extended(*filter(_has_no_index, implied))


def _has_no_index(fact: Claim) -> bool:
    return all(variable.op != "index" for variable in variables_of(fact))


def _is_open(scope: Scope, limit: Relation) -> bool:
    """Whether the bound may fail. One on a free index or a symbol is the range that the claim is about."""
    bound = {guard.rhs for guard in limit.where[::2]}
    if any(variable.op == "symbol" for variable in variables_of(limit)):
        return False
    if limit.where and any(v.op == "index" and v not in bound for v in variables_of(limit)):
        return False
    try:
        gap = scope.translate(limit.rhs) - scope.translate(limit.lhs)
        if not limit.where:
            return scope.ring.evident(-gap - 1)
        guards = [scope.translate(guard.rhs) - scope.translate(guard.lhs) for guard in limit.where]
        return scope.follows(gap, guards) is None and scope.follows(_least(scope, gap, limit), guards) is None
    except (Refusal, OutOfBudget):
        return bool(limit.where)


def _least(scope: Scope, gap: Poly, limit: Relation) -> Poly:
    """A lower bound of the gap: each index in which it is monotone, as nm - im is, goes to its worst end."""
    for lower, upper in _ranges(limit):
        index = scope.translate.variable(lower.rhs)
        slope = Substitution({index.id: index.poly + 1})(gap) - gap
        if scope.ring.evident(slope) or scope.ring.evident(-slope):
            end = lower.lhs if scope.ring.evident(slope) else upper.rhs
            gap = Substitution({index.id: scope.translate(end)})(gap)
    return gap
