"""Which parts of a term vary with the outcome."""

from __future__ import annotations

from collections.abc import Iterator

from derive.document.expr import NotationError
from derive.terms import Claim, Context, Relation, Term, subterms

MOMENTS = ("expect", "var", "cov")


def is_conditional(term: Term) -> bool:
    return term.op in MOMENTS and len(term.args) > 1 + (term.op == "cov")


def exposed(term: Term) -> Iterator[Term]:
    """The symbols that stand outside every moment."""
    seen: set[Term] = set()
    pending = [term]
    while pending:
        part = pending.pop()
        if part.op == "symbol":
            yield part
        elif part.op not in MOMENTS and part not in seen:
            seen.add(part)
            pending.extend(reversed(part.args))


def check_randomness(claim: Claim, context: Context) -> None:
    """Raises `NotationError` for a hypothesis that equates a constant with a random expression."""
    if not isinstance(claim, Relation) or claim.sign != "=" or not context.random:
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
            raise NotationError(
                f"{names} {verb}, but the other side is random, since {varying} is: "
                "declare it `random`, or define it with `let`"
            )
