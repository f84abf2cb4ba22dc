"""SymPy as an untrusted helper, for scalars and explicit matrices."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import sympy
from sympy.functions.elementary.trigonometric import TrigonometricFunction
from sympy.matrices.exceptions import MatrixError

from derive.answers.algebra import is_algebraic, is_explicit
from derive.symbolic.convert.bridge import Bridge
from derive.symbolic.convert.from_terms import SymPyWriter
from derive.symbolic.convert.roles import Roles
from derive.symbolic.convert.to_terms import SymPyReader
from derive.symbolic.convert.variables import Variables
from derive.terms import Property, Term, UnsupportedError, subterms

MAX_NODES = 400
MAX_SUMMAND = 8
MAX_FACTORED = 16  # symbols; SymPy factors densely, in a time that grows steeply with their number
_ARITHMETIC = ("add", "neg", "mul", "div", "power", "group")


class _Problem:
    """Terms in SymPy, where each scalar that is not algebraic, such as tr A or E[x], is a symbol."""

    def __init__(self, positive: set[Term]) -> None:
        self._variables = Variables(Roles())
        self._positive = positive

    def expression(self, term: Term) -> Any:
        self._name_atoms(term)
        expression = SymPyWriter(self._variables, plain=True)(term).doit()
        return expression.as_explicit() if isinstance(expression, sympy.MatrixExpr) else expression

    def _name_atoms(self, term: Term) -> None:
        if is_algebraic(term):
            for arg in term.args:
                self._name_atoms(arg)
        elif term not in self._variables.symbols:
            sign = {"positive": True} if term in self._positive or term.op == "size" else {}
            sign |= {"integer": True} if term.op in ("size", "index") else {}
            symbol = sympy.Symbol(f"{term.key} {len(self._variables.symbols)}", real=True, **sign)
            self._variables.terms[symbol], self._variables.symbols[term] = term, symbol

    def term(self, expression: Any) -> Term:
        return SymPyReader(self._variables)(expression)


class SymPyAlgebra:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        properties = (fact for fact in bridge.context.facts if isinstance(fact, Property))
        self._positive = {fact.term for fact in properties if fact.quality == "positive"}

    def forms(self, term: Term) -> Iterator[Term]:
        if not term.args or not is_explicit(term) or len(list(subterms(term))) > MAX_NODES:
            return
        problem = _Problem(self._positive)
        try:
            expression = problem.expression(term)
            if expression.has(TrigonometricFunction):
                expression = _entrywise(sympy.trigsimp, expression)
            factor = sympy.factor if len(expression.free_symbols) <= MAX_FACTORED else sympy.factor_terms
            forms = [expression, *(_entrywise(tidy, expression) for tidy in (factor, sympy.expand))]
            if expression.has(sympy.exp):
                forms += [_entrywise(_with_powers_joined, form) for form in forms]
            yield from [problem.term(form) for form in forms]
        except (UnsupportedError, MatrixError, sympy.PolynomialError):
            return

    def closed_forms(self, term: Term) -> Iterator[Term]:
        if term.op not in ("sum", "product") or not term.is_scalar:
            return
        body, index, first, last = term.args
        varying = [part for part in subterms(body) if index in part.free and part is not index]
        if len(varying) > MAX_SUMMAND or not all(part.op in _ARITHMETIC for part in varying):
            return
        problem = _Problem(self._positive)
        try:
            summand, *limits = map(problem.expression, (body, index, first, last))
            value = (sympy.summation if term.op == "sum" else sympy.product)(summand, limits)
            if isinstance(value, sympy.Piecewise):
                value = value.args[-1].expr  # the general case; the hypotheses may rule out the others
            if not value.has(sympy.Sum, sympy.Product):
                yield problem.term(value)
        except (ValueError, TypeError, NotImplementedError, sympy.PolynomialError):
            return

    def roots(self, zeros: Sequence[Term], unknowns: Sequence[Term]) -> Iterator[dict[Term, Term]]:
        if not all(map(is_explicit, zeros)):
            return
        problem = _Problem(self._positive)
        try:
            expressions = [problem.expression(zero) for zero in zeros]
            entries = [entry for zero in expressions for entry in (zero if zero.is_Matrix else [zero])]
            symbols = {problem.expression(unknown): unknown for unknown in unknowns}
            found = sympy.solve(entries, list(symbols), dict=True, simplify=False, check=False)
        except (NotImplementedError, MatrixError, sympy.PolynomialError):
            return
        for root in found:
            is_wrong = any(
                value.is_real is False or (symbol.is_positive and value.is_nonpositive)
                for symbol, value in root.items()
            )
            if not is_wrong:
                try:
                    yield {symbols[symbol]: problem.term(value) for symbol, value in root.items()}
                except UnsupportedError:
                    warnings.warn("a solution that derive cannot express was left out", stacklevel=2)

    def returned(self, term: Term) -> Term:
        """The term after a round trip through SymPy, which rewrites what it builds, not always rightly."""
        return self._bridge.term(self._bridge.expression(term))


def _entrywise(tidy: Any, expression: Any) -> Any:
    return expression.applyfunc(tidy) if expression.is_Matrix else tidy(expression)


def _with_powers_joined(expression: Any) -> Any:
    """One exponential for a product of them, and 2ⁿ for exp(n log 2)."""
    return sympy.powsimp(
        expression.replace(sympy.exp, lambda power: sympy.powdenest(sympy.exp(power))), combine="exp"
    )
