"""SymPy objects as LaTeX and as text, in the order written."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy

from derive import typeset
from derive.notation.bridge import Bridge, sympified
from derive.notation.recording import Operation, evaluated
from derive.terms import Fact, Hypothesis, ShapeError, Term, UnsupportedError


def latex(item: Any) -> str:
    r"""An expression, a relation or a result as LaTeX; a chain or an exercise as a fragment for a handout.

    It needs only amsmath and amssymb, and writes `I_n`, `\mathbf{1}` and `U_m` as people do.
    """
    if hasattr(item, "_fragment_"):
        fragment: str = item._fragment_()
        return fragment
    if isinstance(item, list | tuple):
        return r", \quad ".join(map(latex, item))
    if isinstance(item, Hypothesis | Fact | Term):
        return typeset.latex(item.fact if isinstance(item, Hypothesis) else item, brief=True)
    if isinstance(item, str):
        raise TypeError(
            "latex takes an expression, a relation, a result, a chain or an exercise, not a string"
        )
    expression = sympified(item)
    try:
        bridge = Bridge(expression, lenient=True)
        if isinstance(expression, sympy.Expr):
            return latex(bridge.term(expression))
        return latex(bridge.claims(expression)) or str(sympy.latex(expression))
    except (ShapeError, UnsupportedError):
        return _in_parts(expression)


def _in_parts(expression: Any) -> str:
    """What terms cannot express, SymPy prints. An operation that it does not know is shown as a call."""
    if isinstance(expression, Operation):
        with suppress(TypeError, ValueError, sympy.ShapeError):  # SymPy refuses operands that do not fit
            expression = evaluated(expression)
    if isinstance(expression, Operation):
        name = expression.head.removeprefix("function:").partition(":")[0]
        return rf"\operatorname{{{name}}}({', '.join(map(latex, expression.operands))})"
    return str(sympy.latex(expression))


def text(item: Any) -> str:
    return typeset.plain(latex(item))
