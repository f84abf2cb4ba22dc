"""The few values, which no draw would hit, at which a claim may fail or have no meaning."""

from __future__ import annotations

from collections.abc import Iterator

from derive.terms import (
    Condition,
    Fact,
    Relation,
    Sign,
    Term,
    build,
    constant_value,
    relate,
    subterms,
    terms_of,
    variables_of,
)

_OPPOSITE: dict[Sign, Sign] = {"=": "≠", "≠": "=", "<": "≥", ">": "≤", "≥": "<", "≤": ">"}
_SIGNS: dict[str, Sign] = {"positive": ">", "nonnegative": "≥", "nonzero": "≠"}


def edges(claim: Fact) -> Iterator[Relation]:
    """Where the sides of a strict relation meet, and where a sign or a rank jumps."""
    if isinstance(claim, Relation) and claim.sign in ("<", ">", "≠"):
        is_sign = build.is_zero(claim.rhs)
        yield relate(
            vanishing(claim.lhs) if is_sign else claim.lhs, "=", build.ZERO if is_sign else claim.rhs
        )
    free = set(variables_of(claim))
    for part in subterms(*terms_of(claim)):
        jumps = part.op == "rank" or (part.op, part.data) == ("function", "sign")
        if jumps and part.free and free.issuperset(part.free):
            yield relate(vanishing(part.args[0]), "=", build.ZERO)
            if part.op == "rank" and part.args[0].shape.is_square:
                yield relate(build.det(part.args[0]), "=", build.ZERO)


def denial(condition: Condition) -> Relation | None:
    """The relation that holds where the condition fails."""
    if condition.where:
        return None
    if isinstance(condition, Relation):
        sign = _OPPOSITE.get(condition.sign)
        return None if sign is None else Relation(condition.lhs, sign, condition.rhs)
    if condition.term.is_scalar and condition.quality in _SIGNS:
        return Relation(condition.term, _OPPOSITE[_SIGNS[condition.quality]], build.ZERO)
    return Relation(build.det(condition.term), "=", build.ZERO) if condition.quality == "invertible" else None


def vanishing(term: Term) -> Term:
    """What is 0 just where the term is, but with simple roots."""
    is_power = term.op == "power" and term.is_scalar and (constant_value(term.args[1]) or 0) > 0
    if is_power or term.op in ("group", "neg", "norm") or term.data in ("abs", "sqrt"):
        return vanishing(term.args[0])
    return term
