"""Moments and gradients. They stay as written, unless hypotheses are given to work them out with."""

from __future__ import annotations

from typing import Any

import sympy

from derive.symbolic.convert.bridge import Bridge
from derive.symbolic.objects.calculus import indicator
from derive.symbolic.objects.constructors import Expression
from derive.symbolic.objects.operands import listed
from derive.symbolic.objects.recording import record
from derive.symbolic.simplify_solve import simplify
from derive.terms import ShapeError, UnsupportedError, exposed


def _is_event(given: Any) -> bool:
    """Whether it may fail to happen, as x > 0 may for a random x. Var(x) = 1 and y = x + e are no events."""
    is_model = isinstance(given, sympy.Eq) and not any(side.is_number for side in given.args)
    if is_model or not isinstance(given, sympy.Rel | sympy.And | sympy.Or | sympy.Not | sympy.Contains):
        return False
    try:
        bridge = Bridge(test := indicator(given))
        letters = exposed(bridge.term(test))
        return not bridge.context.random.isdisjoint(letters)
    except (ShapeError, UnsupportedError):
        return False


def _given_event(head: str, operands: tuple[Expression, ...], event: Any) -> Expression:
    def mean(expression: Expression) -> Expression:
        return record("expect_on", expression, indicator(event))

    left, right = operands[0], operands[-1]
    if head == "expect":
        return mean(left)
    right = record("transpose", right) if getattr(right, "is_Matrix", False) else right
    return mean(record("mul", left, right)) - mean(left) * mean(right)


def _operation(head: str, operands: tuple[Expression, ...], given: Any) -> Expression:
    if head != "derivative" and _is_event(given):
        return _given_event(head, operands, given)
    conditions = [item for item in listed(given) if isinstance(item, sympy.Expr)]
    hypotheses = [item for item in listed(given) if not isinstance(item, sympy.Expr)]
    if conditions and head == "derivative":
        raise TypeError("the `given` of a gradient takes hypotheses, not expressions")
    expression = record(head, *operands, *conditions)
    if given is None or (conditions and not hypotheses):
        return expression
    return simplify(expression, given=hypotheses)


def E(expression: Expression, given: Any = None) -> Expression:
    """The expectation. `given` has an event or expressions to condition on, or hypotheses to work it out."""
    return _operation("expect", (expression,), given)


def Var(expression: Expression, given: Any = None) -> Expression:
    """The variance, or the covariance matrix of a vector. `given` is as for `E`."""
    return _operation("var", (expression,), given)


def Cov(left: Expression, right: Expression = None, given: Any = None) -> Expression:
    """E[(left - E left)(right - E right)ᵀ]; with one argument, `Var`. `given` is as for `E`."""
    return Var(left, given) if right is None else _operation("cov", (left, right), given)


def grad(
    expression: Expression, variable: Expression, at: Expression = None, given: Any = None
) -> Expression:
    """The gradient, shaped like `variable`, or a Jacobian. With hypotheses `given`, it is worked out."""
    return _operation("derivative", (expression, variable, variable if at is None else at), given)
