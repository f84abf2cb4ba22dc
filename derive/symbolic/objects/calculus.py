"""Integrals, conditions, cases and optima that stay as they are written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy
from sympy.core.relational import Relational

from derive.symbolic.objects.constructors import Expression, limits
from derive.symbolic.objects.operands import listed, operand
from derive.symbolic.objects.operations import CONNECTIVES, NARROWING, RELATIONS, WITH_ZERO
from derive.symbolic.objects.recording import record
from derive.terms import NATURES, UnsupportedError

_SIGNS = {relation.rel_op: sign for sign, relation in RELATIONS.items()}
_CONNECTIVES = {connective: word for word, connective in CONNECTIVES.items()}


def integral(
    body: Expression, variable: Expression, lower: Expression = -sympy.oo, upper: Expression = sympy.oo
) -> Expression:
    """The definite integral. Without ends it is over the whole line, or the whole space of a vector."""
    return record("integral", body, variable, lower, upper)


def bracket(body: Expression, variable: Expression, lower: Expression, upper: Expression) -> Expression:
    """[F(x)] from `lower` to `upper`, with a limit at an end where it has no value."""
    return record("evaluated", body, variable, lower, upper)


def indicator(condition: Any) -> Expression:
    """1 where a relation, a combination by `&`, `|` and `~`, or a binary symbol holds, and 0 elsewhere."""
    condition = operand(condition)
    if condition in (sympy.true, sympy.false):
        return sympy.Integer(bool(condition))
    if isinstance(condition, Relational):
        if condition.lhs.is_infinite or condition.rhs.is_infinite:
            return indicator(condition.func(*(side if side.is_infinite else 0 for side in condition.args)))
        return record(f"indicator:{_SIGNS[condition.rel_op]}", *condition.args)
    if type(condition) in _CONNECTIVES:
        return record(f"logic:{_CONNECTIVES[type(condition)]}", *map(indicator, condition.args))
    if isinstance(condition, sympy.Contains):
        return _is_in(*condition.args)
    if _is_condition(condition):
        return condition
    raise UnsupportedError(f"derive does not support {condition} as a condition")


def _is_condition(expression: Any) -> bool:
    op = getattr(expression, "head", "").partition(":")[0]
    return op in ("indicator", "logic", "has") or bool(expression.assumptions0.get("binary"))


def _is_in(value: Expression, region: Any) -> Expression:
    if region is sympy.S.Integers:
        return record("has:integer", value)
    if not isinstance(region, sympy.Interval):
        raise UnsupportedError(f"derive does not support the set {region}")
    ends = ((region.start, ">" if region.left_open else "≥"), (region.end, "<" if region.right_open else "≤"))
    return _all_of([record(f"indicator:{sign}", value, end) for end, sign in ends if not end.is_infinite])


def _all_of(conditions: list[Expression]) -> Expression:
    if len(conditions) < 2:
        return conditions[0] if conditions else sympy.S.One
    return record("logic:and", *conditions)


def cases(*branches: tuple[Expression, Any], otherwise: Expression) -> Expression:
    """The value of the first (value, condition) whose condition holds."""
    if not branches:
        raise TypeError("cases needs a pair of a value and a condition, as in cases((x, x > 0), otherwise=0)")
    return record(
        "cases", *(part for value, test in branches for part in (value, indicator(test))), otherwise
    )


def _optimum(head: str, objective: Expression, variable: Expression, subject_to: Any) -> Expression:
    # The variable is bound, so what its symbol says of it has to be said again.
    constraints = [*_range_of(variable), *map(indicator, listed(subject_to))]
    return record(head, record("constrained", objective, _all_of(constraints)), variable)


def _range_of(symbol: Expression) -> Iterator[Expression]:
    """The conditions that the symbol's own assumptions put on it."""
    if symbol.is_Matrix:
        words = (word for word in getattr(symbol, "properties", ()) if word not in NATURES)
        yield from (record(f"has:{word}", symbol) for word in words)
        return
    known = symbol.assumptions0
    implied = ("integer", "rational") if known.get("integer") else ()
    if lost := [word for word in NARROWING if known.get(word) and word not in implied]:
        raise UnsupportedError(f"derive does not support an optimum over the {lost[-1]} numbers")
    yield from (record(f"has:{word}", symbol) for word in ("integer", "binary") if known.get(word))
    if sign := next((sign for word, sign in WITH_ZERO.items() if known.get(word)), None):
        yield record(f"indicator:{sign}", symbol, 0)


def _extreme(
    goal: str, body: Expression, variable: Expression, ends: tuple[Any, ...], subject_to: Any
) -> Any:
    if not ends:
        return _optimum(f"optimum:{goal}", body, variable, subject_to)
    if listed(subject_to) or len(ends) > 2:
        raise TypeError(
            f"{goal}_over takes either the limits of an index, as summation does, or `subject_to`"
        )
    return record(f"extreme:{goal}", body, variable, *limits(*ends))


def max_over(
    objective: Expression, variable: Expression, *ends: Expression, subject_to: Any = ()
) -> Expression:
    """The greatest value under the constraints; with limits as for `summation`, that over an index."""
    return _extreme("max", objective, variable, ends, subject_to)


def min_over(
    objective: Expression, variable: Expression, *ends: Expression, subject_to: Any = ()
) -> Expression:
    """The least value. The arguments are those of `max_over`."""
    return _extreme("min", objective, variable, ends, subject_to)


def argmax(objective: Expression, variable: Expression, subject_to: Any = ()) -> Expression:
    """The one point at which the objective is greatest under the constraints."""
    return _optimum("optimiser:max", objective, variable, subject_to)


def argmin(objective: Expression, variable: Expression, subject_to: Any = ()) -> Expression:
    """The one point at which the objective is least under the constraints."""
    return _optimum("optimiser:min", objective, variable, subject_to)
