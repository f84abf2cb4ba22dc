"""Builds terms from inferred letters, whose shapes the text may have left open."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, count

from derive.elaborate.expressions.expr import Expr, Letter
from derive.elaborate.expressions.lowering import Lowering
from derive.elaborate.expressions.resolver import TRANSPOSED_JACOBIAN
from derive.elaborate.expressions.shapes import Shapes
from derive.elaborate.expressions.unifier import is_open
from derive.infer.atoms import EXPONENTIAL
from derive.terms import UNIT, Shape, Size, Term, build

_SIZE_NAMES = "nmpqrsdkl"


class Settling(Lowering):
    """Gives the sizes that are still open a name each, and makes scalars of what shows no sign of more."""

    def __init__(self, shapes: Shapes, taken: Sequence[str] | set[str]) -> None:
        super().__init__(shapes)
        scripts = chain([""], (f"_{{{n}}}" if n > 9 else f"_{n}" for n in count(1)))
        names = (letter + script for script in scripts for letter in _SIZE_NAMES)
        self.layouts: dict[str, bool] = {}  # for each kind of derivative that was met, whether it is turned
        self.turns_squares = False  # a Jacobian whose shape does not tell its layout
        self._names = (name for name in names if name not in taken)

    def size(self, size: Size, what: str = "") -> Size:
        while is_open(size := self.shapes.find(size)):
            unknown = Size.of(next(name for name in size.names if is_open(Size.of(name))))
            is_more = what or self.shapes.is_wide(unknown)
            self.shapes.unify(unknown, Size.of(next(self._names)) if is_more else UNIT)
        return size

    def letter(self, letter: Letter) -> Term:
        if letter.term is None:
            letter.shape = Shape(*map(self.size, letter.shape))
            letter.term = build.symbol(letter.name, letter.shape, letter.tag, letter.origin, letter.pattern)
        return letter.term

    def shape(self, expr: Expr) -> Shape:
        return Shape(
            *(self.size(side, "" if expr.op in ("zeros", "ones") else expr.op) for side in expr.shape)
        )

    def _derivative(self, expr: Expr, args: list[Term]) -> Term:
        term = super()._derivative(expr, args)
        is_jacobian = not args[0].is_scalar and not args[1].is_scalar
        if expr.data == "either layout" and is_jacobian and args[0].op not in ("derivative", "transpose"):
            if term.shape.is_square and self.turns_squares:
                term = build.transpose(term)
            self.layouts[TRANSPOSED_JACOBIAN] = term.op == "transpose"
        return term

    def member(self, expr: Expr, args: list[Term]) -> Term:
        family, style, base = expr.data
        if family.name == EXPONENTIAL and args[0].is_scalar:
            return build.power(build.EULER, args[0])
        if base is not None and self.letter(family).is_scalar:
            whole = self.letter(base)
            if len(args) == sum(side != UNIT for side in whole.shape):
                return build.entry(whole, *([build.ONE, *args] if whole.shape.rows == UNIT else args))
        return (
            super().member(expr, args)
            if style == "call"
            else build.apply(self.letter(family), *args, style=style)
        )
