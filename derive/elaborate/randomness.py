"""Which parts of a term vary with the outcome."""

from __future__ import annotations

from derive.elaborate.expressions.expr import NotationError
from derive.terms import Claim, Context, exposed, is_conditional, is_equation, subterms


class RandomnessError(NotationError):
    """A hypothesis equates a constant with a random expression."""


def check_randomness(claim: Claim, context: Context) -> None:
    """Raises `RandomnessError` for a hypothesis that equates a constant with a random expression."""
    if not is_equation(claim) or not context.random:
        return
    sides = [context.unfold(side) for side in (claim.lhs, claim.rhs)]
    if any(map(is_conditional, subterms(*sides))):
        return
    left, right = (list(dict.fromkeys(exposed(side))) for side in sides)
    for one, other in ((left, right), (right, left)):
        if one and context.random.isdisjoint(one) and not context.random.isdisjoint(other):
            names = ", ".join(symbol.name for symbol in one)
            varying = next(symbol.name for symbol in other if symbol in context.random)
            verb = "is a constant" if len(one) == 1 else "are constants"
            raise RandomnessError(
                f"{names} {verb}, but the other side is random, since {varying} is: "
                "declare it `random`, or define it with `let`"
            )
