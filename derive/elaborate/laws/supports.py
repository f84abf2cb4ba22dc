"""What goes without saying where a density is written: its point lies where the law has its values."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence

from derive.terms import (
    DISTRIBUTIONS,
    Distributed,
    Fact,
    Property,
    Relation,
    Term,
    build,
    calculus,
    is_equation,
    qualify,
    relate,
    subject,
    subterms,
    terms_of,
)

_OF_POSITIVE_REALS = ("gamma", "beta", "digamma")
# The arguments of each family of laws that are covariances, counted from the end.
_SPREADS = {"normal": 1, r"\mathcal{M}\mathcal{N}": 2, r"\mathcal{MN}": 2, r"\mathrm{MN}": 2}

FactsOn = Callable[[Term], Sequence[Fact]]


def taken_for_granted(
    sides: Sequence[Term], facts_on: FactsOn, bounded: Container[str], random: Container[str]
) -> Iterator[Relation | Property]:
    """That each letter at which a density or a distribution function is taken is a value of its law.

    If the text has `bounded` the letter, or the step has cases, only that it is no end of the support.
    """
    free = {variable for side in sides for variable in side.free}
    yield from _within_domain(sides[0])
    yield from _beyond_zero(sides, free)
    yield from _below_rates(sides, facts_on, bounded)
    has_cases = any(map(_has_cases, sides))
    for law, point in _points(sides, facts_on, random):
        if law.op != "distribution" or not _is_free_letter(point, free) or subject(point) in law.free:
            continue
        kind, lower, upper = DISTRIBUTIONS[law.data].support(*law.args)
        if kind == "integers" and subject(point).op == "symbol":
            yield Property(point, "integer")
        is_bounded = has_cases or subject(point).name in bounded
        for smaller, larger in ((lower, point), (point, upper)):
            if calculus.is_infinite(smaller) or calculus.is_infinite(larger):
                continue
            if not is_bounded:
                yield relate(smaller, "≤" if kind == "integers" else "<", larger)
            elif kind == "reals":
                yield relate(smaller, "≠", larger)


def _within_domain(side: Term) -> Iterator[Property]:
    """That the letters of a side which is just Γ(a), B(a, b) or ψ(a) are positive."""
    if side.op == "function" and side.data in _OF_POSITIVE_REALS:
        yield from (Property(letter, "positive") for letter in side.args if letter.op == "symbol")


def _beyond_zero(sides: Sequence[Term], free: Container[Term]) -> Iterator[Relation]:
    """That an integral of a real power of its variable, such as ∫₀ˣ tᵃ dt, runs from 0 upwards."""
    for body, variable, lower, upper in (part.args for part in subterms(*sides) if part.op == "integral"):
        exponents = (
            part.args[1] for part in subterms(body) if part.op == "power" and part.args[0] is variable
        )
        is_real = any(letter.op == "symbol" for exponent in exponents for letter in exponent.free)
        if is_real and build.is_zero(lower) and upper.free and all(letter in free for letter in upper.free):
            yield relate(upper, ">", lower)


def _below_rates(sides: Sequence[Term], facts_on: FactsOn, bounded: Container[str]) -> Iterator[Relation]:
    """That the generating function of a gamma law is taken where it exists."""
    for side in sides:
        power = side.args[0] if side.op == "expect" and len(side.args) == 1 else side
        if power is side or (power.op, power.data) != ("function", "exp") or power.args[0].op != "mul":
            continue
        point, drawn = power.args[0].args[0], power.args[0].args[-1]
        if len(power.args[0].args) == 2 and point.op == "symbol" and point.name not in bounded:
            laws = (law for law in _laws_of(drawn, facts_on) if law.data in ("exponential", "gamma"))
            yield from (relate(point, "<", law.args[-1]) for law in laws if point not in law.free)


def convergences(claim: Fact) -> list[Relation]:
    """That the improper integrals or series converge, if an equation only turns one into another."""
    sides = terms_of(claim) if is_equation(claim) else ()
    parts = [calculus.improper_parts(side) for side in sides]
    if not all(parts):
        return []
    improper = (
        p for own in parts for p in own if p.op == "series" or any(map(calculus.is_infinite, p.args[2:]))
    )
    return [
        calculus.convergence(part) for part in improper if part.free and not calculus.has_unknown_body(part)
    ]


def _laws_of(drawn: Term, facts_on: FactsOn) -> Iterator[Term]:
    said = (fact for fact in facts_on(subject(drawn)) if isinstance(fact, Distributed))
    return (fact.law for fact in said if fact.term is drawn and not fact.given)


def _has_cases(term: Term) -> bool:
    """An indicator under a mean is only how a probability is written."""
    if term.op in ("cases", "indicator") or (term.op == "function" and term.data in ("max", "min", "abs")):
        return True
    return term.op != "expect" and any(map(_has_cases, term.args))


def _is_free_letter(point: Term, free: Container[Term]) -> bool:
    is_member = point.op == "apply" and point.style != "call" and all(i.op == "index" for i in point.args[1:])
    letter = point.args[0] if is_member else point
    return point.is_scalar and letter.op in ("symbol", "size", "index") and letter in free


def _points(sides: Sequence[Term], facts_on: FactsOn, random: Container[str]) -> Iterator[tuple[Term, Term]]:
    """Each law with a point: that of a density or of P(X ≤ x), or an end of a density's integral or sum."""
    chances = [part for part in subterms(*sides) if _is_chance(part)]
    for part in subterms(*sides):
        if part not in chances or (part in sides and len(chances) == 1):  # as a distribution function
            yield from _at(part, facts_on, random)
        if part.op in ("integral", "sum"):
            inside = (pair for inner in subterms(part.args[0]) for pair in _at(inner, facts_on, random))
            laws = (law for law, point in inside if point is part.args[1])
            yield from ((law, end) for law in laws for end in part.args[2:])


def _is_chance(part: Term) -> bool:
    return part.op == "expect" and len(part.args) == 1 and part.args[0].op == "indicator"


def _at(part: Term, facts_on: FactsOn, random: Container[str]) -> Iterator[tuple[Term, Term]]:
    if part.op == "pdf":
        yield part.args[0], part.args[1]
        return
    is_chance = _is_chance(part)
    if is_chance or (part.op == "density" and len(part.args) == 2):
        drawn, point = part.args[0].args if is_chance else part.args
        if any(letter.op == "symbol" and letter.name in random for letter in point.free):
            return
        yield from ((law, point) for law in _laws_of(drawn, facts_on))


def positive_letters(family: str, arguments: Sequence[Term | None]) -> Iterator[Fact]:
    """That the letters of a scale or a covariance are positive, or positive definite."""
    return (fact for term in _positive(family, arguments) for fact in _definite(term))


def _positive(family: str, arguments: Sequence[Term | None]) -> list[Term]:
    """The arguments of a law that must be positive, or positive definite."""
    row, count = DISTRIBUTIONS.get(family), _SPREADS.get(family, 0)
    if row is None or count:
        return list(filter(None, arguments[len(arguments) - count :]))
    parameters = list(filter(None, arguments[-len(row.parameters) :]))
    if len(parameters) != len(row.parameters) or not all(term.is_scalar for term in parameters):
        return []
    ranges = (fact for fact in row.ranges(*parameters) if isinstance(fact, Relation))
    return [fact.lhs for fact in ranges if fact.sign == ">" and fact.rhs is build.ZERO]


def _definite(term: Term) -> Iterator[Fact]:
    if term.op == "symbol" and term.shape.is_square:
        yield qualify(term, "positive" if term.is_scalar else "positive definite")
    elif term.op == "inverse" or (term.op == "power" and term.is_scalar):
        yield from _definite(term.args[0])
    elif term.op == "mul" and sum(not factor.is_scalar for factor in term.args) <= 1:
        for factor in term.args:
            yield from _definite(factor)
