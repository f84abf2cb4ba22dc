"""Which of SymPy's symbols are sizes and which are indices, judged by where they stand."""

from __future__ import annotations

from typing import Any, Literal

import sympy
from sympy import MatrixSlice, MatrixSymbol, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.notation.recording import Operation, evaluated

Role = Literal["size", "index", "symbol"]

_SIZED = (MatrixSymbol, sympy.Identity, sympy.ZeroMatrix, sympy.OneMatrix, sympy.FunctionMatrix)


def is_random_symbol(expression: Any) -> bool:
    """Known by its fields, so that sympy.stats need not be imported."""
    return hasattr(type(expression), "pspace") and expression.is_symbol


class Roles:
    """Call `scan` on every expression and hypothesis, and only then `of`."""

    def __init__(self) -> None:
        self.symbols: dict[Any, None] = {}
        self.bound: set[Any] = set()
        self.positions: set[Any] = set()  # those that count from 0
        self.integers: set[Any] = set()
        self._dimensions: set[Any] = set()
        self._subscripts: set[Any] = set()
        self._limits: set[Any] = set()
        self._tied: set[Any] = set()
        self._seen: set[Any] = set()

    def scan_hypothesis(self, hypothesis: Any) -> None:
        self.scan(hypothesis)
        if isinstance(hypothesis, sympy.core.relational.Relational):
            free = hypothesis.free_symbols
            if not all(symbol.is_integer for symbol in free):
                self._tied |= free

    def scan(self, expression: Any) -> None:
        if isinstance(expression, Symbol):
            self.symbols[expression] = None
        elif expression.args and expression not in self._seen:
            self._seen.add(expression)
            args = self._note(expression)
            for arg in args:
                self.scan(arg)

    def _note(self, node: Any) -> Any:
        """Notes the roles that this node gives, and returns what else there is to scan."""
        if isinstance(node, Operation):
            self._note_operation(node.head, node.operands)
            return node.operands
        if is_random_symbol(node):
            self.symbols[node] = None
            self._mark(self._dimensions, *(node.shape if node.is_Matrix else ()))
            law = getattr(node.pspace, "distribution", None)
            return (*(node.shape if node.is_Matrix else ()), *(law.args if law is not None else ()))
        if isinstance(node, _SIZED):
            self._mark(self._dimensions, *node.shape)
            if isinstance(node, MatrixSymbol):
                self.symbols[node] = None
        elif isinstance(node, MatrixElement):
            self._note_operation("entry", node.args)
        elif isinstance(node, MatrixSlice):
            self._note_operation("slice", (node.parent, *node.rowslice[:2], *node.colslice[:2]))
        elif isinstance(node, ExprWithLimits):
            for limits in node.limits:
                self._note_operation("sum", (node.function, *limits))
        elif isinstance(node, sympy.Lambda):
            self.bound.update(node.variables)
        elif isinstance(node, sympy.Indexed | sympy.KroneckerDelta):
            self._mark(self._subscripts, *node.args[isinstance(node, sympy.Indexed) :])
        elif isinstance(node, sympy.AppliedPredicate) and node.function == sympy.Q.integer:
            self.integers.add(node.arguments[0])
        return node.args

    def _note_operation(self, head: str, args: Any) -> None:
        if head in ("entry", "apply:subscript", "delta"):
            self._note_positions(*args[head != "delta" :])
        elif head == "slice":
            for start, stop in (args[1:3], args[3:5]):
                moving = start.free_symbols & stop.free_symbols
                self._note_positions(start if moving else sympy.S.Zero)
                self._dimensions.update(
                    symbol
                    for symbol in (start.free_symbols | stop.free_symbols) - moving
                    if symbol in (start, stop) or not _may_be_zero(symbol)
                )
        elif head in ("sum", "product"):
            self.bound.add(args[1])
            self._mark(self._limits, *args[2:])
        elif head == "table":
            self.bound.update(args[1:3])
            self._mark(self._dimensions, *args[3:])
        elif head in ("identity", "ones", "zeros"):
            self._mark(self._dimensions, *args)

    def _note_positions(self, *positions: Any) -> None:
        self._mark(self._subscripts, *positions)
        # Someone who writes x[i - 1] is counting from 1 already.
        self._mark(
            self.positions, *(at for at in positions if not evaluated(at).as_coeff_Add()[0].is_negative)
        )

    @staticmethod
    def _mark(role: set[Any], *expressions: Any) -> None:
        for expression in expressions:
            if isinstance(expression, Symbol):
                role.add(expression)
            elif expression.args:
                role.update(expression.free_symbols)

    def of(self, symbol: Any) -> Role:
        known = symbol.assumptions0
        if known.get("index"):
            return "index"
        if known.get("size") or symbol in self._dimensions:
            return "size"
        if symbol in self._subscripts:
            return "index"
        is_integer = known.get("integer") or symbol in self.integers
        if (is_integer and known.get("positive")) or (symbol in self._limits and not _may_be_zero(symbol)):
            return "size"
        # A hypothesis holds for every value of a free index, which is not what a = 2 k means.
        return "index" if is_integer and _may_be_zero(symbol) and symbol not in self._tied else "symbol"


def _may_be_zero(symbol: Any) -> bool:
    return bool(symbol.is_nonnegative and not symbol.is_positive)
