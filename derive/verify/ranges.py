"""Entries, slices and sums that leave their matrix."""

from __future__ import annotations

from derive.kernel import OutOfBudget, Refusal, Scope
from derive.terms import Claim, Context, Definition, Relation, index_ranges, variables_of

BUDGET = 20_000


def overrun(claim: Claim, context: Context) -> Relation | None:
    """A bound that an index of the claim must meet, and breaks always or when distinct sizes differ."""
    limits = index_ranges(context.unfold_fact(claim))
    if not limits:
        return None
    # A slice in any definition tells how two sizes compare, even if this claim does not use it.
    slices = (
        limit
        for fact in context.facts
        if isinstance(fact, Definition) and not fact.parameters
        for limit in index_ranges(fact)
    )
    try:
        scope = Scope(claim, context.extended(*slices), BUDGET)
        return next((limit for limit in limits if _is_broken(scope, limit)), None)
    except (Refusal, OutOfBudget):
        return None


def _is_broken(scope: Scope, limit: Relation) -> bool:
    if scope.always_used or any(variable.op == "symbol" for variable in variables_of(limit)):
        return False
    gap = scope.translate(limit.rhs) - scope.translate(limit.lhs)
    if not limit.where:
        return scope.ring.evident(-gap - 1)
    bound = {guard.rhs for guard in limit.where[::2]}
    if any(variable.op == "index" and variable not in bound for variable in variables_of(limit)):
        return False
    guards = [scope.translate(guard.rhs) - scope.translate(guard.lhs) for guard in limit.where]
    return scope.follows(gap, guards) is None
