"""The integrals and series of a proved step converge: that is proved too, or listed as a condition."""

from __future__ import annotations

from dataclasses import replace

from derive import typeset, witness
from derive.prove import QUICK, prove
from derive.terms import (
    Claim,
    Context,
    Fact,
    Relation,
    Term,
    build,
    calculus,
    conditions,
    fresh,
    is_equation,
    substitute,
    terms_of,
    variables_of,
)
from derive.verify.result import Cause, Outcome, unknown


def with_convergence(outcome: Outcome, context: Context) -> Outcome:
    """The outcome with those conditions, or `unknown` if a known body is not seen to meet its own."""
    assert outcome.claim is not None
    claim, needs = context.unfold_fact(outcome.claim), []
    for part in calculus.improper_parts(*terms_of(claim), bound_too=True):
        known, need = context.extended(*outcome.conditions), calculus.convergence(part)
        is_explicit = not calculus.has_unknown_body(part)
        is_seen = outcome.instances and part in calculus.improper_parts(*terms_of(claim))
        if is_explicit and not is_seen and not is_defined_throughout(part, known):
            message = f"{typeset.text(part.args[0])} is not known to exist throughout its range"
            return unknown(Cause.DOMAIN, message, outcome.claim)
        if _gives_its_value(claim, part) or _holds(need, known):
            continue
        if is_explicit and not _has_values(part, known):
            return unknown(Cause.DOMAIN, f"{typeset.text(part)} is not known to converge", outcome.claim)
        if part.free:
            needs.append(need)
    return replace(outcome, conditions=(*outcome.conditions, *needs)) if needs else outcome


def _has_values(part: Term, context: Context) -> bool:
    """Whether the witness finds it a value, and no instance at which it diverges."""
    found = witness.thorough_check(Relation(part, "=", part), context)
    return found.held > 0 and found.impossible is None


def _gives_its_value(claim: Fact, part: Term) -> bool:
    """Whether the claim is itself the proof that it converges."""
    if calculus.said_to_converge(claim) is part:
        return True
    if not is_equation(claim) or part not in (claim.lhs, claim.rhs):
        return False
    other = claim.rhs if part is claim.lhs else claim.lhs
    return not calculus.has_unknown_body(part) and not other.contains(
        "integral", "series", "evaluated", "limit"
    )


def _holds(claim: Claim, context: Context) -> bool:
    return prove(claim, context, QUICK).theorem is not None


def is_defined_throughout(part: Term, context: Context) -> bool:
    """Whether each root and logarithm has a value in the whole range, and each term of a series has one.

    The normal form gives them a value anyway, such as that of the absolute value.
    """
    taken = {*part.args[0].free, *(v for fact in context.facts for v in variables_of(fact))}
    point = fresh(part.args[1], taken)
    body = substitute(part.args[0], {part.args[1]: point})
    needs = [need for need in conditions(Relation(body, "=", body)) if point in variables_of(need)]
    if part.op == "integral":  # single points do not count
        signs = (need for need in needs if not isinstance(need, Relation) or need.sign != "≠")
        needs = [replace(n, sign="≥") if isinstance(n, Relation) and n.sign == ">" else n for n in signs]
    inner = calculus.improper_parts(body, bound_too=True)
    if not needs and not inner:
        return True
    return all(
        all(_holds(need, inside) for need in needs) and all(is_defined_throughout(p, inside) for p in inner)
        for inside in _ranges(part, point, context)
    )


def _ranges(part: Term, point: Term, context: Context) -> list[Context]:
    """The context with the point in the range, for each order in which the ends may be."""
    if part.op == "series":
        return [context.extended(Relation(part.args[2], "≤", point))]
    orders = [part.args[2:], part.args[:1:-1]]
    ordered = [
        (low, high)
        for low, high in orders
        if low is calculus.MINUS_INFINITY
        or high is build.INFINITY
        or _holds(Relation(low, "≤", high), context)
    ]
    pairs = (((low, point), (point, high)) for low, high in ordered[:1] or orders)
    return [
        context.extended(
            *(Relation(a, "<", b) for a, b in bounds if not any(map(calculus.is_infinite, (a, b))))
        )
        for bounds in pairs
    ]
