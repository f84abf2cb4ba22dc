"""SymPy's relations, predicates and laws as facts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy
from sympy.core.relational import Relational

from derive.symbolic.convert.arithmetic import counted
from derive.symbolic.convert.calculus import antiderivative
from derive.symbolic.convert.probability import distribution_of, law_term
from derive.symbolic.convert.to_terms import SymPyReader, unsupported
from derive.symbolic.objects.operations import WITH_ZERO
from derive.symbolic.objects.probability import HasLaw, Proportional
from derive.terms import (
    PROPERTY_KEYWORDS,
    Claim,
    Distributed,
    Gaussian,
    Quality,
    Relation,
    ShapeError,
    Sign,
    Term,
    UnsupportedError,
    build,
    qualify,
    relate,
)
from derive.terms.build import ZERO
from derive.terms.probability import distributed

SIGNS: dict[str, Sign] = {
    **{sign: sign for sign in ("=", "≠", "<", "≤", ">", "≥", "≺", "⪯", "≻", "⪰", "≈")},
    "==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "≼": "⪯", "≽": "⪰",
}  # fmt: skip
_BETWEEN: dict[str, Sign] = {"eq": "=", "ne": "≠", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"}
_QUALITIES: dict[str, Quality] = {**PROPERTY_KEYWORDS, "hermitian": "symmetric", "unitary": "orthogonal"}
_OPPOSITES = {"singular": "invertible", "invertible": "singular", "zero": "nonzero", "nonzero": "zero"}
_ALWAYS = ("real", "real_elements", "finite", "commutative")


def relation(read: SymPyReader, lhs: Any, sign: Sign, rhs: Any) -> Relation:
    if sign == "=" and (differentiated := antiderivative(read, lhs, rhs)):
        return differentiated
    left, right = read.side(lhs), read.side(rhs)
    is_counting = all(build.as_size(side) is not None for side in (left, right))
    if is_counting and read.has_offsets and any(_has_offset(side) for side in (left, right)):
        # i < p, counting from 0, is i ≤ p counting from 1.
        if sign == "<" and not _has_offset(right):
            return relate(counted(left, 1), "≤", right)
        left, right = counted(left, 1), counted(right, 1)
    try:
        return relate(left, sign, right)
    except ShapeError:
        if not read.lenient:
            raise
        return Relation(left, sign, right)


def _has_offset(side: Term) -> bool:
    return side.op == "add" and any(variable.op == "index" for variable in side.free)


def facts(read: SymPyReader, statement: Any) -> Iterator[Claim]:
    """What a SymPy relation or predicate says. One that SymPy has decided as true says nothing."""
    if statement is sympy.false:
        raise UnsupportedError(
            "SymPy has already turned a relation into False, as it does with Eq(matrix, 0) and with == "
            "between expressions; write Eq(lhs, rhs, evaluate=False)"
        )
    if isinstance(statement, Relational):
        yield relation(read, statement.lhs, SIGNS[statement.rel_op], statement.rhs)
    elif isinstance(statement, HasLaw):
        value, named, *given = statement.args
        yield distributed(read(value), law_term(read, named), [read(condition) for condition in given])
    elif isinstance(statement, Proportional):
        raise UnsupportedError("derive does not support ∝ as a hypothesis, or as a part of a claim")
    elif isinstance(statement, sympy.And):
        for part in statement.args:
            yield from facts(read, part)
    elif isinstance(statement, sympy.AppliedPredicate):
        yield from _predicate(read, str(statement.function.name), statement)
    elif isinstance(statement, sympy.Not) and isinstance(statement.args[0], sympy.AppliedPredicate):
        inner = statement.args[0]
        if str(inner.function.name) not in _OPPOSITES:
            raise unsupported(statement)
        yield from _predicate(read, _OPPOSITES[str(inner.function.name)], inner)
    elif isinstance(statement, sympy.Contains) and isinstance(statement.args[1], sympy.Interval):
        value, interval = statement.args
        if interval.start.is_finite is not False:
            yield relation(read, value, ">" if interval.left_open else "≥", interval.start)
        if interval.end.is_finite is not False:
            yield relation(read, value, "<" if interval.right_open else "≤", interval.end)
    elif isinstance(statement, sympy.Expr):
        raise UnsupportedError(f"{statement} is an expression, where a relation or a predicate is needed")
    elif statement is not sympy.true:
        raise unsupported(statement)


def claims(read: SymPyReader, statement: Any) -> Iterator[Claim]:
    """As `facts`, but a predicate that a hypothesis passes over, such as Q.real, cannot be claimed."""
    for part in statement.args if isinstance(statement, sympy.And) else (statement,):
        said = list(facts(read, part))
        if not said and part is not sympy.true:
            raise UnsupportedError(f"derive does not support {part} as a claim")
        yield from said


def _predicate(read: SymPyReader, name: str, statement: Any) -> Iterator[Claim]:
    subject = statement.arguments[0]
    if name == "is_true":
        yield from facts(read, subject)
        return
    if name in _BETWEEN:
        yield relation(read, subject, _BETWEEN[name], statement.arguments[1])
        return
    term = read(subject)
    if name in WITH_ZERO and (term.is_scalar or name == "zero"):
        yield relation(read, subject, WITH_ZERO[name], sympy.S.Zero)
    elif name in _QUALITIES:
        yield qualify(term, _QUALITIES[name])
    elif name == "fullrank" and term.shape.is_square:
        yield qualify(term, "invertible")
    elif name == "fullrank":
        yield relate(build.rank(term), "=", build.function("min", *map(build.size_term, term.shape)))
    elif name == "singular":
        yield relate(build.det(term), "=", ZERO)
    elif name == "normal":
        yield relate(build.mul(term, build.transpose(term)), "=", build.mul(build.transpose(term), term))
    elif name in ("upper_triangular", "lower_triangular"):
        with read.binding(sympy.Dummy(), 0) as i, read.binding(sympy.Dummy(), 0) as j:
            yield relate(build.entry(term, i, j), "=", ZERO, (relate(i, ">" if name[0] == "u" else "<", j),))
    elif not (
        name in _ALWAYS
        or (name == "square" and term.shape.is_square)
        or (name == "integer" and subject.is_Symbol)
    ):
        raise UnsupportedError(f"derive does not support the predicate Q.{name}, in {statement}")


def law_conditions(read: SymPyReader, symbol: Any) -> Iterator[Claim]:
    """What sympy.stats asks of the parameters of a law, where the symbols do not say it themselves."""
    deviation = getattr(distribution_of(symbol), "std", None)
    if deviation is not None and not deviation.is_positive:
        yield relate(read(deviation), ">", ZERO)


def law(read: SymPyReader, symbol: Any) -> Gaussian | Distributed | None:
    """The law of a random symbol from sympy.stats, if it has one."""
    return None if distribution_of(symbol) is None else distributed(read(symbol), law_term(read, symbol))
