"""What each operation says of the sizes that a formula leaves open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import cast

from derive.elaborate.expressions.expr import Expr, Letter, is_zero
from derive.elaborate.expressions.unifier import (
    AS_MATRICES,
    BY_DEFAULT,
    CERTAIN,
    LAST,
    Unifier,
    is_open,
    open_name,
)
from derive.terms import SCALAR, UNIT, Op, Shape, Size, build, shape_rule


class Shapes(Unifier):
    def equate(self, exprs: Sequence[Expr]) -> Shape:
        """The one shape of these expressions. A plain 0 fits any."""
        shapes = [self.visit(expr) for expr in exprs if not is_zero(expr)]
        for shape in shapes[1:]:
            self.same(shapes[0], shape)
        return shapes[0] if shapes else SCALAR

    def visit(self, expr: Expr) -> Shape:
        """Records what the expression says of its sizes."""
        if expr.is_visited:
            return expr.shape
        expr.is_visited = True
        if expr.op in ("add", "hadamard"):
            expr.shape = self.equate(expr.args)
        elif expr.op == "block":
            expr.shape = self._block(expr)
        else:
            expr.shape = self._operation(expr, [self.visit(arg) for arg in expr.args])
        return expr.shape

    def _scalars(self, shapes: Sequence[Shape]) -> Shape:
        for shape in shapes:
            self.same(shape, SCALAR)
        return SCALAR

    def _square(self, shape: Shape) -> Shape:
        self.unify(shape.rows, shape.cols)
        return shape

    def _later(self, rule: Callable[[Shape, int], bool]) -> Shape:
        result = Shape(self.fresh(), self.fresh())
        if not rule(result, CERTAIN):
            self._pending.append(lambda level: rule(result, level))
        return result

    def _operation(self, expr: Expr, shapes: list[Shape]) -> Shape:
        first = shapes[0]
        match expr.op:
            case "pm":
                return first
            case "span" | "gradient entry" | "logic" | "max" | "min":
                return SCALAR
            case "indicator" | "inner product" | "divergence" | "pdf":
                self.equate([arg for arg in expr.args if arg.op != "term"])  # a bound may be for each entry
                return SCALAR
            case "cases":
                return self.equate(expr.args[::2])
            case "density":
                for pair in zip(expr.args[::2], expr.args[1::2], strict=True):
                    self.equate(pair)
                return SCALAR
            case "distribution":
                return self._distribution(expr)
            case "with_density":
                return shapes[1]
            case "average":
                self.same(shapes[1], shapes[2])
                return first
            case "optimiser":
                return Shape(reduce(Size.plus, (shape.rows for shape in shapes[1:])), shapes[1].cols)
            case "mul":
                if all(shape is SCALAR for shape in shapes):
                    return SCALAR
                return self._later(lambda result, level: self._product(expr, result, level))
            case "power" if expr.args[0].data is build.EULER and self._is_matrix(self.shape(shapes[1])):
                return shapes[1]
            case "bars":
                self._pending.append(lambda level: self._bars(first, level))
                return SCALAR
            case "diag" if expr.data == "square" and self._is_matrix(self.shape(first)):
                return self._square(first)
            case "diag":
                if expr.data == "list" and UNIT not in self.shape(first) and not self.is_wide(first.rows):
                    self.unify(first.rows, UNIT)  # its items are numbers, and no columns
                return self._later(lambda result, level: self._diag(first, result, level))
            case "var" | "cov":
                return Shape(self._length(first), self._length(shapes[1] if expr.op == "cov" else first))
            case "function" if len(shapes) == 1 and self._is_matrix(self.shape(first)):
                return first
            case "function":
                return self._scalars(shapes)
            case "row gradient":
                return first.transposed if self.shape(shapes[1]) == SCALAR else first
            case "select":
                return self._select(expr)
            case "table":
                return self._table(expr)
            case "member":
                return self._member(expr)
            case "derivative":
                self.same(shapes[1], shapes[2])
                return self._later(lambda result, level: self._derivative(expr, result, level))
        rule = shape_rule(cast(Op, expr.op))
        for _, side, wanted in rule.demands(shapes):
            self.unify(side, wanted)
        return rule.shape(shapes)

    def _distribution(self, expr: Expr) -> Shape:
        """The shape of its values."""
        if expr.data in ("normal", "shifted t"):
            centre, spread = expr.args[-2:]
            value = Shape(self._square(spread.shape).rows, UNIT)
            if not is_zero(centre):
                self.same(centre.shape, value)
            return value
        if expr.data.endswith("Wishart"):
            return self._square(expr.args[0].shape)
        return expr.args[-1].shape if expr.data in ("multinomial", "Dirichlet") else SCALAR

    def _length(self, shape: Shape) -> Size:
        if self.find(shape.rows) == UNIT:
            return shape.cols
        self.unify(shape.cols, UNIT)
        return shape.rows

    def _bars(self, shape: Shape, level: int) -> bool:
        if level >= AS_MATRICES and UNIT not in self.shape(shape):
            self._square(shape)
        return level >= AS_MATRICES

    def _diag(self, argument: Shape, result: Shape, level: int) -> bool:
        argument = self.shape(argument)
        if UNIT in argument:
            order = argument.rows.times(argument.cols)
            self.same(result, Shape(order, order))
        elif level < BY_DEFAULT and is_open(argument.cols):
            return False
        else:
            self.same(result, Shape(self._square(argument).rows, UNIT))
        return True

    def _block(self, expr: Expr) -> Shape:
        width = expr.data
        heights = [self.fresh() for _ in range(len(expr.args) // width)]
        widths = [self.fresh() for _ in range(width)]
        for at, cell in enumerate(expr.args):
            self.same(Shape(heights[at // width], widths[at % width]), self.visit(cell))
        if all(self.shape(cell.shape) == SCALAR for cell in expr.args if cell.data != "plain"):
            self._scalars([cell.shape for cell in expr.args])  # among numbers, 0 is one too
        return Shape(reduce(Size.plus, heights), reduce(Size.plus, widths))

    def _runs_over(self, index: Expr, size: Size) -> None:
        if index.op == "letter" and index.data.extent is not None:
            self.prefer(index.data.extent, size)

    def _select(self, expr: Expr) -> Shape:
        base, *indices = expr.args
        shape = base.shape
        if len(indices) == 1 and self.find(shape.rows) == UNIT:
            self._runs_over(indices[0], shape.cols)
            return Shape(UNIT, _extent(indices[0], shape.cols))
        for index, size in zip(indices, shape, strict=False):
            self._runs_over(index, size)
        columns = _extent(indices[1], shape.cols) if len(indices) > 1 else shape.cols
        return Shape(_extent(indices[0], shape.rows), columns)

    def _table(self, expr: Expr) -> Shape:
        cell = expr.args[0].shape
        sides = []
        for index, side in zip(expr.data, cell, strict=True):
            if index is not None:
                self.unify(side, UNIT)
            sides.append(side if index is None else index.extent)
        return Shape(*sides)

    def _member(self, expr: Expr) -> Shape:
        family: Letter = expr.data[0]
        for argument, parameter in zip(expr.args, family.parameters, strict=False):
            if not parameter.is_index:
                self.same(argument.shape, parameter.shape)
            elif parameter.extent is not None:
                self._runs_over(argument, parameter.extent)
        if (base := expr.data[2]) is not None:
            self._pending.append(lambda level: level == LAST and self._entries(expr.args, family, base))
        return family.shape

    def _entries(self, indices: Sequence[Expr], family: Letter, base: Letter) -> bool:
        """If the letter alone has turned out to be a vector or a matrix, its members are its entries."""
        whole = self.shape(base.shape)
        sides = [side for side in whole if self._is_proper(side) or self.is_wide(side)]
        if len(sides) == len(indices) and not self._is_matrix(self.shape(family.shape)):
            self.same(family.shape, SCALAR)
            for index, side in zip(indices, sides, strict=True):
                if index.op == "letter" and index.data.extent is not None:
                    self.unify(index.data.extent, side)
        return True

    def _derivative(self, expr: Expr, result: Shape, level: int) -> bool:
        body, variable = (self.shape(arg.shape) for arg in expr.args[:2])
        if expr.data == "either layout" and level < BY_DEFAULT and variable != SCALAR:
            return False
        if SCALAR in (body, variable):
            natural = variable if body == SCALAR else body
        elif level < BY_DEFAULT:
            return False
        elif not self._is_matrix(variable) and not self.is_wide(variable.rows):
            natural = body
            self.same(variable, SCALAR)
        elif not self._is_matrix(body):
            natural = variable
            self.same(body, SCALAR)
        else:
            natural = Shape(body.rows, variable.rows)
        if expr.data != "either layout" or self.shape(result) != natural.transposed:
            self.same(result, natural)
        return True

    def _product(self, expr: Expr, result: Shape, level: int) -> bool:
        factors = [(arg, shape) for arg in expr.args if (shape := self.shape(arg.shape)) != SCALAR]
        if len(factors) > 1 and not all(self._is_matrix(shape) for _, shape in factors):
            if level == CERTAIN or not self._decide_slim(factors, level):
                return False
            if level < AS_MATRICES and not all(
                self._is_matrix(shape) or shape == SCALAR for shape in (self.shape(s) for _, s in factors)
            ):
                return False
        self.same(result, self._of_two_columns(expr) or self._chain([shape for _, shape in factors]))
        return True

    def _of_two_columns(self, expr: Expr) -> Shape | None:
        """The shape of u · v or u × v, if the product is one."""
        shapes = [self.shape(arg.shape) for arg in expr.args]
        for at, sign in expr.data or ():
            before = [shape for shape in shapes[:at] if shape != SCALAR]
            after = [shape for shape in shapes[at:] if shape != SCALAR]
            if not before or not after or not (before[-1].cols == after[-1].cols == UNIT):
                continue
            if self._is_proper(before[0].rows) and self._is_proper(after[0].rows) and sign != "ast":
                self.same(column := self._chain(before), self._chain(after))
                return SCALAR if sign == "cdot" else column
        return None

    def _is_slim(self, shape: Shape) -> bool:
        """Whether this could be a scalar or a column, and nothing says which."""
        return bool(open_name(shape.rows)) and not (self.is_wide(shape.rows) or self._is_matrix(shape))

    def _decide_slim(self, factors: list[tuple[Expr, Shape]], level: int) -> bool:
        """A scalar is written in front of what it scales, and a column behind a matrix or before a row."""
        decided = True
        for at, (_, shape) in enumerate(factors):
            if not self._is_slim(self.shape(shape)) or shape.cols != UNIT:
                continue
            before = self.shape(factors[at - 1][1]) if at and factors[at - 1][0].op != "identity" else SCALAR
            after = self.shape(factors[at + 1][1]) if at + 1 < len(factors) else None
            if after is not None and self._is_proper(after.rows):
                self.unify(shape.rows, UNIT)
            elif self._is_matrix(before):
                self.unify(before.cols, shape.rows)
                self.mark(shape.rows)
            elif level < BY_DEFAULT:
                decided = False
            elif after is not None and after.rows == UNIT and at + 2 == len(factors):
                self.mark(shape.rows)
            elif after is not None or (at and factors[at - 1][0].op == "identity"):
                self.unify(shape.rows, UNIT)
        return decided

    def _chain(self, shapes: list[Shape]) -> Shape:
        """Multiplies from left to right, where a run such as xᵀy may stand as a scalar."""
        waiting: list[Shape] = []
        total = SCALAR
        for shape in map(self.shape, shapes):
            if shape == SCALAR:
                continue
            if total == SCALAR:
                total = shape
            elif shape.rows == UNIT and self._is_proper(total.cols):
                waiting.append(total)
                total = shape
            else:
                self.unify(total.cols, shape.rows)
                total = self.shape(Shape(total.rows, shape.cols))
            if total == SCALAR and waiting:
                total = waiting.pop()
        return waiting[0] if waiting else total


def _extent(index: Expr, whole: Size) -> Size:
    if index.op != "span":
        return UNIT
    first, last = index.data
    return (whole if last is None else last).minus(first).plus(1)
