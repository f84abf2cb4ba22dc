"""When holding on every instance tried says too little for a step to be called tested."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from derive.terms import (
    Claim,
    Context,
    Fact,
    Gaussian,
    Independent,
    Relation,
    Term,
    subterms,
    terms_of,
    variables_of,
)

_MOMENTS = ("expect", "var", "cov")
_SMALL = 2  # the largest number in an inequality that small sizes are sure to reach past


def too_weak(claim: Claim, context: Context) -> str | None:
    """Why the instances may all have missed where the claim fails."""
    stated = context.unfold_fact(claim)
    letters = set(variables_of(stated))
    facts = [fact for fact in context.facts if letters.intersection(variables_of(fact))]
    if isinstance(stated, Relation) and stated.sign not in "=≈":
        if _outgrows_sizes(stated):
            return "the sizes tried are small beside the numbers in it"
        if any(map(_bounds_a_moment, facts)):
            return "the instances may stay far from the bound that is assumed on a moment"
    if any(count > 1 for count in Counter(_curved(facts)).values()):
        return "several nonlinear equations on one symbol were met only in special ways"
    if isinstance(stated, Gaussian) and _lacks_joint_law(facts):
        return "normal parts need not be jointly normal, and only such instances were tried"
    if any(map(_has_compound_condition, subterms(*terms_of(stated)))):
        return "a condition made of several symbols may tell less at some values of them"
    return None


def _outgrows_sizes(claim: Relation) -> bool:
    parts = list(subterms(claim.lhs, claim.rhs))
    exponents = {part.args[1] for part in parts if part.op == "power"}
    has_size = any(variable.op == "size" for variable in variables_of(claim))
    return has_size and any(p.op == "number" and p.data > _SMALL and p not in exponents for p in parts)


def _bounds_a_moment(fact: Fact) -> bool:
    is_bound = isinstance(fact, Relation) and fact.sign not in "=≠"
    return is_bound and any(part.op in _MOMENTS for part in subterms(*terms_of(fact)))


def _curved(facts: list[Fact]) -> Iterator[Term]:
    """The symbol of each equation that has only one, and multiplies it by itself."""
    for fact in facts:
        symbols = [variable for variable in variables_of(fact) if variable.op == "symbol"]
        if isinstance(fact, Relation) and fact.sign == "=" and len(symbols) == 1 and not fact.where:
            products = (part for part in subterms(fact.lhs, fact.rhs) if part.op in ("mul", "power"))
            if any(p.op == "power" or sum(symbols[0] in arg.free for arg in p.args) > 1 for p in products):
                yield symbols[0]


def _lacks_joint_law(facts: list[Fact]) -> bool:
    laws = [fact for fact in facts if isinstance(fact, Gaussian)]
    has_parts = len(laws) > 1 or any(law.term.op != "symbol" for law in laws)
    return has_parts and not any(isinstance(fact, Independent) for fact in facts)


def _has_compound_condition(term: Term) -> bool:
    given = term.args[1 + (term.op == "cov") :] if term.op in _MOMENTS else ()
    return any(sum(variable.op == "symbol" for variable in condition.free) > 1 for condition in given)
