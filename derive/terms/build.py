"""Constructors of terms. They check shapes and never simplify. Indices count from 1."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, Literal

from derive.terms.operators import OPERATORS, Op, shape_rule
from derive.terms.sizes import SCALAR, UNIT, Shape, Size
from derive.terms.term import Origin, ShapeError, SymbolData, Term, UnsupportedError

# The number of arguments of each elementary function; None is any number.
FUNCTIONS: dict[str, int | None] = {
    **dict.fromkeys(("exp", "log", "sqrt", "abs", "sign", "gamma", "factorial"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan"), 1),
    **dict.fromkeys(("erf", "digamma", "trigamma", "normal_cdf", "normal_pdf"), 1),
    "binomial": 2,
    "beta": 2,
    "max": None,
    "min": None,
}
Norm = Literal["euclidean", "spectral", "1", "inf", "max", "nuclear"]
_INDEX_MARK = "#"


def number(value: Fraction | int, digits: str = "") -> Term:
    """`data` is a Fraction. `digits` is the decimal that was written, if one was."""
    places = -int(Decimal(digits).as_tuple().exponent) if digits else 0
    return Term("number", data=Fraction(value), style=digits, places=places)


ZERO, ONE, TWO, HALF = number(0), number(1), number(2), number(Fraction(1, 2))
PI, EULER = Term("constant", data="pi"), Term("constant", data="e")
INFINITY = Term("constant", data="inf")  # only as an end of a range, or the value of a limit


def symbol(
    name: str, shape: Shape = SCALAR, tag: int = 0, origin: Origin = Origin.DECLARED, pattern: str = ""
) -> Term:
    """A real scalar or matrix."""
    return Term("symbol", data=SymbolData(name, tag, origin, pattern), shape=shape)


def size(name: str) -> Term:
    """A positive integer that is the same throughout a step and its hypotheses."""
    return Term("size", data=name)


def index(name: str) -> Term:
    """An integer that a sum binds. Where it is free, it means "for every value in range"."""
    return Term("index", data=name)


def identity(order: Size) -> Term:
    return Term("identity", shape=Shape(order, order))


def zeros(shape: Shape) -> Term:
    return ZERO if shape == SCALAR else Term("zeros", shape=shape)


def ones(shape: Shape) -> Term:
    return Term("ones", shape=shape)


@lru_cache(maxsize=4096)
def as_size(term: Term) -> Size | None:
    """An integer polynomial in sizes and indices as a `Size`; `size_term` is the way back."""
    match term.op:
        case "number":
            return Size.of(int(term.data)) if term.data.denominator == 1 else None
        case "size":
            return Size.of(term.name)
        case "index":
            return Size.of(_INDEX_MARK + term.name)
        case "add" | "mul" | "neg" | "group":
            parts = [part for arg in term.args if (part := as_size(arg)) is not None]
            if len(parts) == len(term.args):
                total = reduce(Size.times if term.op == "mul" else Size.plus, parts)
                return total.times(-1) if term.op == "neg" else total
        case "power" if term.args[1].op == "number" and term.args[1].data in (2, 3):
            if term.free and (base := as_size(term.args[0])) is not None:
                return reduce(Size.times, [base] * int(term.args[1].data))
    return None


def size_term(value: Size) -> Term:
    summands = []
    for monomial, c in sorted(value.parts, key=lambda part: (part[1] < 0, not part[0])):
        factors = [index(name[1:]) if name[0] == _INDEX_MARK else size(name) for name in monomial]
        product = mul(*factors) if abs(c) == 1 else mul(number(abs(c)), *factors)
        summands.append(neg(product) if c < 0 else product)
    return add(*summands)


def is_zero(term: Term) -> bool:
    return term.op == "zeros" or (term.op == "number" and not term.data)


def fit_zero(term: Term, shape: Shape) -> Term:
    """The number 0 takes its size from context."""
    return zeros(shape) if term.op == "number" and not term.data else term


def operation(op: Op, args: Sequence[Term], data: Any = None) -> Term:
    """The term with this operator, operands and `data`, for any operator but a leaf or a table."""
    match op:
        case "block":
            return block([args[start : start + data] for start in range(0, len(args), data)])
        case "function":
            return function(data, *args)
        case "norm":
            return norm(args[0], data)
        case "slice":
            return submatrix(args[0], (args[1], args[2]), (args[3], args[4]))
        case "var":
            return var(args[0], args[1:])
        case "cov":
            return cov(args[0], args[1], args[2:])
        case _ if op in _OWN_CHECKS:
            return _OWN_CHECKS[op](*args)
    return _by_rule(op, *args, data=data)


def _by_rule(op: Op, *args: Term, data: Any = None, style: str = "") -> Term:
    """The term, with the shape that the table of operators gives it."""
    shape = _shape_or_misfit(op, *[arg.shape for arg in args])
    if isinstance(shape, int):
        raise ShapeError(OPERATORS[op].misfit, args[shape])
    return Term(op, args, data, shape, style)


@lru_cache(maxsize=4096)
def _shape_or_misfit(op: Op, *shapes: Shape) -> Shape | int:
    """The shape of the result, or the position of an operand that does not fit."""
    rule = shape_rule(op)
    for position, side, wanted in rule.demands(shapes):
        if side != wanted:
            return position
    return rule.shape(shapes)


def add(*terms: Term) -> Term:
    """A difference is the sum with a `neg`."""
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    first = next((term for term in terms if not term.is_scalar), None)
    if first is None:
        return Term("add", terms)
    terms = tuple(fit_zero(term, first.shape) for term in terms)
    for position, term in enumerate(terms):
        if term.shape != first.shape:
            pair = (first, term) if terms.index(first) < position else (term, first)
            raise ShapeError("cannot add {} and {}", *pair)
    return Term("add", terms, shape=first.shape)


def neg(term: Term) -> Term:
    return _by_rule("neg", term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(fit_zero(right, left.shape)))


def mul(*factors: Term) -> Term:
    """Multiplies from left to right; where the product so far or the next factor is 1×1, it scales.

    A run that fits only as a scalar, like the end of `A xᵀ y`, is nested to keep that rule.
    """
    if len(factors) < 2:
        return factors[0] if factors else ONE
    shape, position = SCALAR, 0
    done: list[Term] = []
    while position < len(factors):
        factor = factors[position]
        position += 1
        if factor.is_scalar:
            pass
        elif shape == SCALAR:
            shape = factor.shape
        elif shape.cols == factor.shape.rows:
            shape = Shape(shape.rows, factor.shape.cols)
        else:
            end = _end_of_scalar_run(factors, position - 1)
            if end is None:
                previous = next(term for term in reversed(done) if not term.is_scalar)
                raise ShapeError("cannot multiply {} by {}", previous, factor)
            factor, position = mul(*factors[position - 1 : end]), end
        done.append(factor)
    return Term("mul", tuple(done), shape=shape)


def _end_of_scalar_run(factors: Sequence[Term], start: int) -> int | None:
    width = UNIT
    for position in range(start, len(factors)):
        if not factors[position].is_scalar:
            if factors[position].shape.rows != width:
                return None
            width = factors[position].shape.cols
            if width == UNIT:
                return position + 1
    return None


def div(top: Term, bottom: Term) -> Term:
    if not bottom.is_scalar:
        raise ShapeError("cannot divide {} by {}", top, bottom)
    return _by_rule("div", top, bottom)


def power(base: Term, exponent: Term) -> Term:
    """A fractional power of a matrix is the symmetric one, of a positive semidefinite matrix."""
    if base is EULER and not exponent.is_scalar and exponent.shape.is_square:
        return _by_rule("exponential", exponent)
    if not exponent.is_scalar:
        raise UnsupportedError("a matrix as an exponent")
    return _by_rule("power", base, exponent)


def inverse(term: Term) -> Term:
    return _by_rule("inverse", term)


def transpose(term: Term) -> Term:
    return _by_rule("transpose", term)


def group(term: Term) -> Term:
    """Brackets that the author wrote where precedence does not need them."""
    return _by_rule("group", term)


def trace(term: Term) -> Term:
    return _by_rule("trace", term)


def det(term: Term) -> Term:
    return _by_rule("det", term)


def rank(term: Term) -> Term:
    return _by_rule("rank", term)


def cond(term: Term) -> Term:
    """√(λ_max / λ_min) of MᵀM, which must be invertible."""
    return _by_rule("cond", term)


def eigenvalue(term: Term, which: Literal["max", "min"]) -> Term:
    """The largest or the smallest eigenvalue of a matrix, which must be symmetric."""
    return _by_rule("eigenvalue", term, data=which)


def norm(term: Term, kind: Norm = "euclidean") -> Term:
    """On a matrix, "euclidean" is the Frobenius norm, and "1" and "inf" are the induced norms."""
    return _by_rule("norm", term, data=kind)


def diag(term: Term) -> Term:
    """The diagonal matrix of a row or a column."""
    if UNIT not in term.shape:
        raise ShapeError("diag needs a vector, not {}", term)
    return _by_rule("diag", term)


def diagonal(term: Term) -> Term:
    """The diagonal of a square matrix, as a column."""
    return _by_rule("diagonal", term)


def vec(term: Term) -> Term:
    return _by_rule("vec", term)


def kron(left: Term, right: Term) -> Term:
    return _by_rule("kron", left, right)


def hadamard(left: Term, right: Term) -> Term:
    if left.shape != right.shape:
        raise ShapeError("cannot multiply {} and {} entry by entry", left, right)
    return _by_rule("hadamard", left, right)


def block(rows: Sequence[Sequence[Term]]) -> Term:
    """An explicit or a block matrix. `args` run row by row, and `data` is the number of columns."""
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise UnsupportedError("a matrix whose rows differ in length")
    heights = [_common(row, 0, "cannot set {} beside {}") for row in rows]
    widths = [_common(column, 1, "cannot set {} above {}") for column in zip(*rows, strict=True)]
    cells = tuple(
        fit_zero(cell, Shape(height, width))
        for row, height in zip(rows, heights, strict=True)
        for cell, width in zip(row, widths, strict=True)
    )
    return Term("block", cells, len(widths), Shape(reduce(Size.plus, heights), reduce(Size.plus, widths)))


def _common(cells: Sequence[Term], axis: int, problem: str) -> Size:
    sized = [cell for cell in cells if cell.op != "number" or cell.data]
    for cell in sized:
        if cell.shape[axis] != sized[0].shape[axis]:
            raise ShapeError(problem, sized[0], cell)
    return sized[0].shape[axis] if sized else UNIT


def block_rows(term: Term) -> list[tuple[Term, ...]]:
    return [term.args[start : start + term.data] for start in range(0, len(term.args), term.data)]


def table(body: Term, row: Term, column: Term, shape: Shape) -> Term:
    """The matrix whose entry at the indices (row, column) is `body`: a matrix written with dots."""
    if not body.is_scalar:
        raise ShapeError("an entry must be a scalar, not {}", body)
    return Term("table", (body, row, column), shape=shape)


def entry(matrix: Term, row: Term, column: Term = ONE) -> Term:
    return _by_rule("entry", matrix, row, column)


def submatrix(matrix: Term, rows: tuple[Term, Term] | None, columns: tuple[Term, Term] | None) -> Term:
    """A "slice", with inclusive bounds; None takes all. `args` are the matrix and the four bounds."""
    bounds, extents = [], []
    for span, full in zip((rows, columns), matrix.shape, strict=True):
        first, last = span or (ONE, size_term(full))
        bounds += [first, last]
        extent = UNIT if first is last else as_size(add(last, neg(first), ONE))
        if extent is None or any(name[0] == _INDEX_MARK for name in extent.names):
            raise UnsupportedError("a slice whose length is not made of sizes")
        extents.append(extent)
    return Term("slice", (matrix, *bounds), shape=Shape(*extents))


def delta(first: Term, second: Term) -> Term:
    return _by_rule("delta", first, second)


def summation(body: Term, variable: Term, first: Term, last: Term) -> Term:
    """A "sum" over an index. It is empty when `last` is below `first`."""
    return _by_rule("sum", body, variable, first, last)


def product(body: Term, variable: Term, first: Term, last: Term) -> Term:
    if not body.is_scalar:
        raise UnsupportedError("an indexed product of matrices")
    return _by_rule("product", body, variable, first, last)


def limit(body: Term, variable: Term, target: Term, side: Literal["", "+", "-"] = "") -> Term:
    return _by_rule("limit", body, variable, target, data=side)


def function(name: str, *args: Term) -> Term:
    """One of `FUNCTIONS`; `data` is its name. With one argument, it acts on a vector entry by entry."""
    if name not in FUNCTIONS or FUNCTIONS[name] not in (None, len(args)) or not args:
        raise UnsupportedError(f"the function {name} with {len(args)} arguments")
    is_entrywise = FUNCTIONS[name] == 1 and UNIT in args[0].shape
    if not is_entrywise and not all(arg.is_scalar for arg in args):
        raise UnsupportedError(f"{name} of a matrix")
    return _by_rule("function", *args, data=name)


def apply(head: Term, *args: Term, style: Literal["call", "subscript", "superscript"] = "call") -> Term:
    """`J(b)` or `x_i`: a defined or an unknown function, or a member of a family.

    The symbol `head` has the shape of the value, and its properties hold for every value.
    """
    return _by_rule("apply", head, *args, style=style)


def expect(term: Term, given: Sequence[Term] = ()) -> Term:
    return _by_rule("expect", term, *given)


def var(term: Term, given: Sequence[Term] = ()) -> Term:
    return _by_rule("var", _vector(term), *given)


def cov(left: Term, right: Term, given: Sequence[Term] = ()) -> Term:
    return _by_rule("cov", _vector(left), _vector(right), *given)


def _vector(term: Term) -> Term:
    """The operand of a covariance. A row has the moments of its transpose."""
    if UNIT not in term.shape:
        raise UnsupportedError("the covariance of a matrix")
    return term


def derivative(body: Term, variable: Term, point: Term | None = None) -> Term:
    """The derivative in the symbol `variable`, at `point`, which is the variable unless given.

    A gradient has the shape of its variable, a Jacobian has a row for each output, and a Hessian
    is the derivative of a gradient. The variable is also bound in the definitions that `body` uses.
    """
    if variable.op != "symbol":
        raise UnsupportedError("a derivative in something other than a symbol")
    point = variable if point is None else fit_zero(point, variable.shape)
    if point.shape != variable.shape:
        raise ShapeError("cannot put {} in the place of {}", point, variable)
    if body.is_scalar or variable.is_scalar:
        shape = variable.shape if body.is_scalar else body.shape
    elif body.shape.cols == variable.shape.cols == UNIT:
        shape = Shape(body.shape.rows, variable.shape.rows)
    else:
        raise UnsupportedError("the derivative of a matrix in a vector or a matrix")
    return Term("derivative", (body, variable, point), shape=shape)


# Builders that take the operands as they stand, and check more than a shape rule can say.
_OWN_CHECKS: dict[Op, Callable[..., Term]] = {
    "add": add, "mul": mul, "div": div, "power": power, "diag": diag, "hadamard": hadamard,
    "product": product, "apply": apply, "derivative": derivative,
}  # fmt: skip
