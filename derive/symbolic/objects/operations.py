"""For each recorded operation: its shape in SymPy's sizes, and SymPy's own way of saying it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, cast

import sympy
from sympy import Add, Basic, MatAdd, MatMul, MatPow, MatrixBase, Mul, Pow, S
from sympy.matrices.expressions.diagonal import DiagonalOf
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.terms import Op, Sign, shape_rule

Dimensions = tuple[Any, Any]

FUNCTIONS: dict[str, Any] = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sqrt", "sign", "gamma")},
    **{name: getattr(sympy, name) for name in ("factorial", "binomial", "beta")},
    **{name: getattr(sympy, name) for name in ("erf", "digamma", "trigamma")},
    **{name: getattr(sympy, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "arcsin": sympy.asin, "arccos": sympy.acos, "arctan": sympy.atan,
    "abs": sympy.Abs, "max": sympy.Max, "min": sympy.Min,
    "normal_cdf": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    "normal_pdf": lambda x: sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi),
}  # fmt: skip
RELATIONS: dict[str, Any] = {
    "=": sympy.Eq, "≠": sympy.Ne, "<": sympy.Lt, "≤": sympy.Le, ">": sympy.Gt, "≥": sympy.Ge,
}  # fmt: skip
CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}
# The sign against 0 that each of SymPy's words stands for, the strongest first.
WITH_ZERO: dict[str, Sign] = {
    "zero": "=", "positive": ">", "negative": "<", "nonnegative": "≥", "nonpositive": "≤", "nonzero": "≠",
}  # fmt: skip
# The assumptions that confine a number to some of the reals, and not by its sign.
NARROWING = ("integer", "noninteger", "rational", "irrational", "even", "odd", "prime", "composite")
_SCALAR = (S.One, S.One)


def shape_of(expression: Any) -> Dimensions:
    """SymPy does not count a Sum of matrices, or a multiple of one, as a matrix."""
    if expression.is_Matrix:
        return tuple(expression.shape)
    if isinstance(expression, sympy.Sum):
        return shape_of(expression.function)
    if isinstance(expression, Add | Mul) and not expression.is_commutative:
        return shape("add" if expression.is_Add else "mul", expression.args)
    return _SCALAR


def shape(head: str, args: Sequence[Any]) -> Dimensions:
    """The shape that the result has if the operands fit. Terms check that they do."""
    op, _, detail = head.partition(":")
    shapes = [shape_of(arg) for arg in args]
    match op:
        case "add":
            return next((found for found in shapes if found != _SCALAR), _SCALAR)
        case "mul":
            return _product_shape(shapes)
        case "identity" | "ones" | "zeros":
            return args[0].doit(), args[-1].doit()
        case "table":
            return args[3].doit(), args[4].doit()
        case "slice":
            return _length(*args[1:3]), _length(*args[3:])
        case "block":
            return _block_shape(args, int(detail))
        case "derivative":
            body, variable = shapes[:2]
            if _SCALAR in (body, variable):
                return variable if body == _SCALAR else body
            return body[0], variable[0]
    rows, columns = shape_rule(cast(Op, op)).factors(shapes)
    return Mul(*rows), Mul(*columns)


def _length(start: Any, stop: Any) -> Any:
    return Add(stop.doit(), Mul(-1, start.doit()))


def _product_shape(shapes: Sequence[Dimensions]) -> Dimensions:
    runs: list[Dimensions] = []
    for rows, columns in shapes:
        if (rows, columns) != _SCALAR and runs and runs[-1][1] == rows:
            rows = runs.pop()[0]
        if (rows, columns) != _SCALAR:
            runs.append((rows, columns))
    return (runs[0][0], runs[-1][1]) if runs else _SCALAR


def _block_shape(cells: Sequence[Any], width: int) -> Dimensions:
    def extent(line: Sequence[Any], axis: int) -> Any:
        return next((shape_of(cell)[axis] for cell in line if cell.is_Matrix), S.One)

    heights = [extent(cells[start : start + width], 0) for start in range(0, len(cells), width)]
    return Add(*heights), Add(*(extent(cells[start::width], 1) for start in range(width)))


def plain(head: str, args: Sequence[Any]) -> Any:
    """SymPy's object for an operation on plain operands, or None where it has none that can be trusted."""
    op, _, detail = head.partition(":")
    matrices = [arg for arg in args if arg.is_Matrix or shape_of(arg) != _SCALAR]
    if not matrices and op in _ON_SCALARS:
        return _ON_SCALARS[op](*args)
    if matrices and not all(arg.is_Matrix or arg.is_commutative for arg in args):
        is_scaled = op in ("neg", "mul", "div") and len(matrices) == 1 and not matrices[0].is_Matrix
        return _ON_SCALARS[op](*args) if is_scaled else None
    if op == "function":
        return FUNCTIONS[detail](*map(scalar, args)) if shape_of(args[0]) == _SCALAR else None
    if op == "block":
        return _block(args, int(detail))
    if op in ("indicator", "logic", "cases", "integral"):
        return None if matrices else _of_calculus(op, detail, args)
    if op == "limit" and not args[0].is_Matrix:
        return sympy.Limit(*args, dir=detail or ("+-" if args[2].is_finite else "+"))
    if head == "norm:euclidean":
        matrix = _matrix(args[0])
        return sympy.sqrt(_trace(_multiply(_transpose(matrix), matrix)))
    return _ON_MATRICES[op](*args) if op in _ON_MATRICES else None


def _of_calculus(op: str, detail: str, args: Sequence[Any]) -> Any:
    if op == "integral":
        return sympy.Integral(args[0], args[1:])
    if op == "cases":
        return sympy.Piecewise(*zip(args[::2], (*map(_holds, args[1::2]), True), strict=True))
    test = RELATIONS[detail](*args) if op == "indicator" else CONNECTIVES[detail](*map(_holds, args))
    return sympy.Piecewise((1, test), (0, True))


def _holds(condition: Any) -> Any:
    """The Boolean for a condition that is 1 or 0."""
    is_indicator = isinstance(condition, sympy.Piecewise) and [case.expr for case in condition.args] == [1, 0]
    return condition.args[0].cond if is_indicator else sympy.Eq(condition, 1)


def scalar(value: Any) -> Any:
    """A 1×1 matrix as a SymPy scalar."""
    if isinstance(value, MatrixBase):
        return value[0, 0]
    if isinstance(value, MatMul):
        coefficient, product = value.as_coeff_mmul()
        return Mul(coefficient, MatrixElement(product, 0, 0))
    return MatrixElement(value, 0, 0) if value.is_Matrix else value


def _matrix(value: Any) -> Any:
    return value if value.is_Matrix else sympy.ImmutableMatrix([[value]])


def _explicit(*values: Any) -> bool:
    return all(isinstance(value, MatrixBase) or not value.is_Matrix for value in values)


def _trace(matrix: Any) -> Any:
    return matrix.trace() if _explicit(matrix) else sympy.Trace(matrix)


def _transpose(matrix: Any) -> Any:
    return matrix.T if _explicit(matrix) else sympy.Transpose(matrix).doit(deep=False)


def _add(*terms: Any) -> Any:
    if all(shape_of(term) == _SCALAR for term in terms) and not all(term.is_Matrix for term in terms):
        return Add(*map(scalar, terms))
    terms = tuple(term for term in terms if term is not S.Zero)
    if _explicit(*terms):
        return reduce(lambda a, b: a + b, terms)
    # In collecting terms, SymPy would write a coefficient such as uᵀAu out as a double sum.
    forms = {f for term in terms for f in term.atoms(MatrixElement) if isinstance(f.parent, MatMul)}
    names = {form: sympy.Dummy() for form in sorted(forms, key=sympy.default_sort_key)}
    total = MatAdd(*(term.xreplace(names) for term in terms)).doit(deep=False)
    return total.xreplace({name: form for form, name in names.items()})


def _multiply(*factors: Any) -> Any:
    def times(left: Any, right: Any) -> Any:
        if left.is_Matrix and right.is_Matrix and left.shape[1] != right.shape[0]:
            left, right = (scalar(side) if side.shape == _SCALAR else side for side in (left, right))
        if not (left.is_Matrix or right.is_Matrix):
            return Mul(left, right)
        if isinstance(left, MatrixBase) and _explicit(right):
            return left.multiply(right)
        if isinstance(right, MatrixBase) and not left.is_Matrix:
            return right.rmultiply(left)
        return MatMul(left, right).doit(deep=False)

    return reduce(times, factors)


def _power(base: Any, exponent: Any) -> Any:
    exponent = scalar(exponent)
    if not base.is_Matrix:
        return Pow(base, exponent)
    return sympy.Inverse(base) if exponent is S.NegativeOne else MatPow(base, exponent)


def _block(cells: Sequence[Any], width: int) -> Any:
    rows = [cells[start : start + width] for start in range(0, len(cells), width)]
    if all(shape_of(cell) == _SCALAR for cell in cells):
        return sympy.ImmutableMatrix([[scalar(cell) for cell in row] for row in rows])
    return (
        None
        if any(cell is S.Zero for cell in cells)
        else sympy.BlockMatrix([list(map(_matrix, r)) for r in rows])
    )


def _same(value: Any) -> Any:
    return value


_ON_SCALARS: dict[str, Callable[..., Basic]] = {
    "add": Add, "mul": Mul, "power": Pow, "transpose": _same, "trace": _same, "det": _same,
    "neg": lambda value: Mul(S.NegativeOne, value),
    "div": lambda top, bottom: Mul(top, Pow(bottom, S.NegativeOne)),
    "inverse": lambda value: Pow(value, S.NegativeOne),
    "entry": lambda value, row, column: value,
}  # fmt: skip
_ON_MATRICES: dict[str, Callable[..., Basic | None]] = {
    "add": _add,
    "mul": _multiply,
    "neg": lambda matrix: _multiply(S.NegativeOne, matrix),
    "div": lambda top, bottom: _multiply(Pow(scalar(bottom), S.NegativeOne), top),
    "power": _power,
    "inverse": lambda matrix: _power(matrix, S.NegativeOne),
    "transpose": _transpose,
    "group": _same,
    "trace": _trace,
    "det": lambda matrix: matrix.det() if _explicit(matrix) else sympy.Determinant(matrix),
    "adjugate": lambda matrix: _matrix(matrix).adjugate() if _explicit(matrix) else None,
    "pseudoinverse": lambda matrix: _matrix(matrix).pinv() if _explicit(matrix) else None,
    "diag": sympy.DiagMatrix,
    "diagonal": DiagonalOf,
    "kron": lambda left, right: sympy.KroneckerProduct(_matrix(left), _matrix(right)),
    "hadamard": lambda left, right: sympy.HadamardProduct(_matrix(left), _matrix(right)),
    "identity": sympy.Identity,
    "ones": sympy.OneMatrix,
    "zeros": sympy.ZeroMatrix,
    "entry": MatrixElement,
    "slice": lambda matrix, a, b, c, d: sympy.MatrixSlice(matrix, (a, b), (c, d)),
    "table": lambda body, i, j, rows, cols: sympy.FunctionMatrix(
        rows, cols, sympy.Lambda((i, j), scalar(body))
    ),
    "delta": sympy.KroneckerDelta,
    "sum": lambda body, *limits: sympy.Sum(body, limits),
    "product": lambda body, *limits: sympy.Product(scalar(body), limits),
}
