"""Builds the term of an expression, once its sizes are known."""

from __future__ import annotations

from functools import reduce
from typing import cast

from derive.elaborate.expressions.builders import BUILDERS
from derive.elaborate.expressions.expr import Expr, Letter, NotationError
from derive.elaborate.expressions.shapes import Shapes
from derive.elaborate.expressions.unifier import is_open
from derive.terms import (
    SCALAR,
    UNIT,
    Op,
    Origin,
    Shape,
    ShapeError,
    Size,
    Term,
    UnsupportedError,
    build,
    calculus,
    fresh,
    substitute,
    subterms,
)
from derive.terms.operators import ANALYTIC
from derive.terms.spectra import of_all_members, over_all_eigenvalues

# What takes all the eigenvalues together is real, even where they are not.
_OF_EIGENVALUES = {
    **dict.fromkeys(("sum", "product", "extreme"), over_all_eigenvalues),
    **dict.fromkeys(("add", "mul"), of_all_members),
}
_IN_SPACE = Shape(Size.of(3), UNIT)
_WHAT = {"identity": "I", "ones": "the vector of ones", "size": "a sum without limits", "table": "a matrix"}


class Lowering:
    """`sign` is what ± stands for."""

    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        self.sign = 1

    def size(self, size: Size, what: str) -> Size:
        size = self.shapes.find(size)
        if is_open(size):
            raise NotationError(f"nothing tells the size of {what}")
        return size

    def shape(self, expr: Expr) -> Shape:
        if expr.op == "zeros":  # one that fits anything is the number
            return Shape(*(UNIT if is_open(side) else side for side in self.shapes.shape(expr.shape)))
        return Shape(*(self.size(side, _WHAT[expr.op]) for side in expr.shape))

    def letter(self, letter: Letter) -> Term:
        if letter.term is None:
            if letter.tag == calculus.DUMMY_TAG and self.shapes.is_wide(letter.shape.rows):
                raise NotationError(f"nothing tells the size of {letter.name}")
            sides = (UNIT if is_open(side) else side for side in self.shapes.shape(letter.shape))
            letter.term = build.symbol(letter.name, Shape(*sides), letter.tag, letter.origin)
        return letter.term

    def __call__(self, expr: Expr) -> Term:
        match expr.op:
            case "term":
                term: Term = expr.data
                return term
            case "letter":
                return self.letter(expr.data)
            case "size":
                return build.size_term(self.size(expr.data, _WHAT["size"]))
            case "identity":
                order = self.shape(expr).rows
                return build.ONE if order == UNIT else build.identity(order)
            case "ones":
                return build.ONE if (shape := self.shape(expr)) == SCALAR else build.ones(shape)
            case "zeros":
                return build.zeros(self.shape(expr))
            case "select":
                return self._select(self(expr.args[0]), expr.args[1:])
            case "span":
                raise NotationError("a range stands where a value should")
            case "gradient entry" if not (body := self(expr.data)).is_scalar:
                return calculus.partial(body, self._select(self(expr.args[0].args[1]), expr.args[1:]))
            case "gradient entry":
                return self._select(self(expr.args[0]), expr.args[1:])
        args = [self(arg) for arg in expr.args]
        if (expr.op, expr.data) == ("transpose", "′") and all(part.is_scalar for part in subterms(*args)):
            raise UnsupportedError("a prime that may be a derivative")
        term = self._operation(expr, args)
        if _may_be_entrywise(term) and any(letter.origin is Origin.INFERRED for letter in term.free):
            raise UnsupportedError("a norm or a function of a matrix that may be taken entry by entry")
        return (
            _OF_EIGENVALUES[term.op](term)
            if term.op in _OF_EIGENVALUES and term.contains("spectrum")
            else term
        )

    def _operation(self, expr: Expr, args: list[Term]) -> Term:
        first = args[0]
        match expr.op:
            case "mul":
                return _product(args, expr.data or ())
            case "pm":
                return first if expr.data == self.sign else build.neg(first)
            case "hadamard":
                return reduce(build.hadamard, args)
            case "bars" if first.is_scalar:
                return build.function("abs", first)
            case "bars":
                return build.norm(first) if UNIT in first.shape else build.det(first)
            case "norm":
                is_vector = expr.data == "spectral" and UNIT in first.shape
                return build.norm(first, "euclidean" if is_vector else expr.data)
            case "diag":
                vector = first if UNIT in first.shape else build.diagonal(first)
                return build.diag(vector) if vector is first or expr.data == "square" else vector
            case "table":
                return self._table(expr, first)
            case "sum" | "product":
                return build.operation(expr.op, [first, self.letter(expr.data), *args[1:]])
            case "function" if expr.data == "sqrt" and UNIT not in first.shape:
                return build.power(first, build.HALF)
            case "function" if expr.data == "exp" and UNIT not in first.shape and first.shape.is_square:
                return build.operation("exponential", args)
            case "function" if expr.data in ANALYTIC and UNIT not in first.shape and first.shape.is_square:
                return build.operation("analytic", args, expr.data)
            case "limit" if _counts_factors(*args):
                count = fresh(build.size(args[1].name), first.free)
                return build.limit(substitute(first, {args[1]: count}), count, args[2])
            case "pseudoinverse" if first.is_scalar:
                raise UnsupportedError("the pseudo-inverse of a number")
            case "member":
                return self.member(expr, args)
            case "row gradient":
                return build.transpose(first) if args[1].is_scalar else first
            case "derivative":
                return self._derivative(expr, args)
            case "transpose":  # its data is only the mark that was written
                return build.transpose(first)
            case "max" | "min":
                return calculus.extreme(expr.op, first, self.letter(expr.data), args[1], args[2])
            case op if op in BUILDERS:
                return BUILDERS[op](args, expr.data)
        return build.operation(cast(Op, expr.op), args, expr.data)

    def member(self, expr: Expr, args: list[Term]) -> Term:
        family, style, _ = expr.data
        for at, parameter in enumerate(family.parameters[: len(args)]):
            expected = self.letter(parameter)
            args[at] = build.fit_zero(args[at], expected.shape)
            if args[at].shape != expected.shape:
                raise ShapeError("cannot put {} in the place of {}", args[at], expected)
        return build.apply(self.letter(family), *args, style=style)

    def _derivative(self, expr: Expr, args: list[Term]) -> Term:
        term = build.derivative(args[0], args[1], args[2])
        wanted = self.shapes.shape(expr.shape)
        is_turned = expr.data == "either layout" and wanted == term.shape.transposed != term.shape
        return build.transpose(term) if is_turned else term

    def _select(self, base: Term, indices: tuple[Expr, ...]) -> Term:
        rows, columns = (*indices, None)[:2]
        if len(indices) > 2:
            raise UnsupportedError("three indices on a matrix")
        if columns is None and base.shape.rows == UNIT:
            return self._part(base, (build.ONE, build.ONE), self._span(rows, base.shape.cols))
        if columns is None and base.shape.cols == UNIT:
            return self._part(base, self._span(rows, base.shape.rows), (build.ONE, build.ONE))
        return self._part(base, self._span(rows, base.shape.rows), self._span(columns, base.shape.cols))

    @staticmethod
    def _part(base: Term, rows: tuple[Term, Term], columns: tuple[Term, Term]) -> Term:
        if rows[0] is rows[1] and columns[0] is columns[1]:
            return build.entry(base, rows[0], columns[0])
        return build.submatrix(base, rows, columns)

    def _span(self, index: Expr | None, whole: Size) -> tuple[Term, Term]:
        if index is None:
            return build.ONE, build.size_term(whole)
        if index.op != "span":
            return (term := self(index)), term
        first, last = index.data
        return build.size_term(first), build.size_term(whole if last is None else last)

    def _table(self, expr: Expr, cell: Term) -> Term:
        """Without a row index the cells are columns, and without a column index they are rows."""
        shape = self.shape(expr)
        given = [None if letter is None else self.letter(letter) for letter in expr.data]
        row = given[0] or fresh(build.index("i"), {*cell.free, *filter(None, given)})
        column = given[1] or fresh(build.index("j"), {*cell.free, row})
        if not cell.is_scalar:
            if cell.shape != (UNIT if given[0] else shape.rows, UNIT if given[1] else shape.cols):
                raise UnsupportedError("dots between blocks")
            cell = build.entry(cell, build.ONE if given[0] else row, build.ONE if given[1] else column)
        return build.table(cell, row, column, shape)


def _counts_factors(body: Term, variable: Term, target: Term) -> bool:
    """Whether the k of lim Aᵏ is whole, though nothing declares it."""
    if (
        variable.op != "symbol"
        or variable.name not in ("j", "k", "m", "n", "N")
        or target is not build.INFINITY
    ):
        return False
    return any(
        part.op == "power" and not part.is_scalar and variable in part.args[1].free for part in subterms(body)
    )


def _may_be_entrywise(term: Term) -> bool:
    return term.op in ("exponential", "analytic") or (
        term.op == "norm" and term.data in ("1", "inf") and UNIT not in term.args[0].shape
    )


def _cross(left: Term, right: Term) -> Term:
    a, b = ([build.entry(side, build.number(at)) for at in (1, 2, 3)] for side in (left, right))
    pairs = ((1, 2), (2, 0), (0, 1))
    return build.block([[build.sub(build.mul(a[i], b[j]), build.mul(a[j], b[i]))] for i, j in pairs])


def _product(factors: list[Term], signs: tuple[tuple[int, str], ...]) -> Term:
    """`signs` has the position and the name of each explicit multiplication sign."""
    try:
        return build.mul(*factors)
    except ShapeError:
        for at, sign in signs:
            left, right = build.mul(*factors[:at]), build.mul(*factors[at:])
            if left.shape == right.shape == _IN_SPACE and sign == "times":
                return _cross(left, right)
            if left.shape == right.shape and sign != "cdot":
                raise UnsupportedError("a cross product, a convolution or the like") from None
            if left.shape == right.shape and left.shape.cols == UNIT:
                return build.mul(build.transpose(left), right)
            if SCALAR in (left.shape, right.shape):
                return build.mul(left, right)
        raise
