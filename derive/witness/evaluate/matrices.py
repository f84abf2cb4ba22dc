"""Linear algebra on exact (`fmpq_mat`) and interval (`arb_mat`) matrices alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpz

from derive.witness.evaluate.scalars import ONE, ZERO, Real, bounded, sign, sqrt, to_float
from derive.witness.finding import LimitError, NoValueError, UndefinedError

Mat = Any  # fmpq_mat | arb_mat
Value = Any  # Real where the term is a scalar, and otherwise Mat, even if that is 1×1 at these sizes
_MAX_EXACT_EXPONENT_BITS = 100  # past this, as under a limit, a power is an interval
_MAX_SPECTRAL_BITS = 2_000


def is_matrix(value: Value) -> bool:
    return type(value) is fmpq_mat or type(value) is arb_mat


def matrix(rows: int, cols: int, cells: Sequence[Real]) -> Mat:
    """From its entries, row by row."""
    return (arb_mat if arb in map(type, cells) else fmpq_mat)(rows, cols, cells)


def from_rows(rows: Sequence[Sequence[Real]], cols: int) -> Mat:
    return matrix(len(rows), cols, [x for row in rows for x in row])


def as_matrix(value: Value) -> Mat:
    return value if is_matrix(value) else matrix(1, 1, [value])


def entries(value: Value) -> list[Real]:
    return value.entries() if is_matrix(value) else [value]


def entrywise(function: Callable[[Real], Real], value: Value) -> Value:
    if is_matrix(value):
        return matrix(value.nrows(), value.ncols(), [function(x) for x in value.entries()])
    return function(value)


def scale(value: Value, factor: Real) -> Value:
    return (arb_mat(value) if type(factor) is arb and type(value) is fmpq_mat else value) * factor


def diagonal_matrix(cells: Sequence[Real]) -> Mat:
    order = len(cells)
    flat = [ZERO] * order**2
    flat[:: order + 1] = cells
    return matrix(order, order, flat)


def identity(order: int) -> Mat:
    return diagonal_matrix([ONE] * order)


def diagonal(m: Mat) -> list[Real]:
    return entries(m)[:: m.ncols() + 1]


def dot(left: Sequence[Real], right: Sequence[Real]) -> Real:
    return sum((a * b for a, b in zip(left, right, strict=False)), ZERO)


def is_zero(value: Value) -> bool:
    if type(value) is fmpq_mat:
        return not value
    return not any(map(sign, entries(value)))


def is_symmetric(m: Mat) -> bool:
    return is_zero(m - m.transpose())


def is_diagonal(m: Mat) -> bool:
    return is_zero(m - diagonal_matrix(diagonal(m)))


def is_upper_triangular(m: Mat) -> bool:
    return not any(sign(x) for k, row in enumerate(m.tolist()) for x in row[:k])


def is_trivial(m: Mat) -> bool:
    """Zero, or a multiple of an identity matrix that is no scalar."""
    return is_zero(m - scale(identity(m.nrows()), m[0, 0]) if m.nrows() == m.ncols() > 1 else m)


def within_limit(m: Mat) -> Mat:
    if type(m) is fmpq_mat and (cells := m.entries()):
        bounded(max(cells, key=fmpq.height_bits))
    return m


def inverse(m: Mat) -> Mat:
    try:
        return within_limit(m.inv())
    except ZeroDivisionError:
        raise UndefinedError("a matrix that is inverted is singular") from None


def integer_power(m: Mat, exponent: int) -> Mat:
    if exponent < 0:
        m, exponent = inverse(m), -exponent
    if exponent.bit_length() > _MAX_EXACT_EXPONENT_BITS:
        m = arb_mat(m)
    result = m if exponent else identity(m.nrows())
    for bit in bin(exponent)[3:]:
        result = within_limit(result * result * m if bit == "1" else result * result)
    return result


def echelon(m: Mat) -> tuple[list[list[Real]], list[int]]:
    """The nonzero rows of the reduced echelon form, and the column of each pivot."""
    if type(m) is fmpq_mat:
        reduced, count = m.rref()
        rows = reduced.tolist()[:count]
        return rows, [row.index(ONE) for row in rows]
    rows, pivots = m.tolist(), list[int]()
    for column in range(m.ncols()):
        top = len(pivots)
        usable = [k for k in range(top, len(rows)) if sign(rows[k][column])]
        if usable:
            best = max(usable, key=lambda k: abs(float(rows[k][column])))
            lead = [x / rows[best][column] for x in rows[best]]
            rows[best] = rows[top]
            rows = [[x - row[column] * y for x, y in zip(row, lead, strict=True)] for row in rows]
            rows[top] = lead
            pivots.append(column)
    return rows[: len(pivots)], pivots


def rank(m: Mat) -> int:
    return m.rank() if type(m) is fmpq_mat else len(echelon(m)[1])


def null_space(m: Mat) -> list[list[Real]]:
    rows, pivots = echelon(m)
    basis = []
    for free in range(m.ncols()):
        if free not in pivots:
            vector = [ZERO] * m.ncols()
            vector[free] = ONE
            for row, pivot in zip(rows, pivots, strict=True):
                vector[pivot] = -row[free]
            basis.append(vector)
    return basis


def projector(basis: Sequence[Sequence[Real]], length: int) -> Mat:
    """The orthogonal projector onto the span of independent vectors."""
    rows = from_rows(basis, length)
    return rows.transpose() * inverse(rows * rows.transpose()) * rows


def decompose(m: Mat) -> list[tuple[Real, list[Real]]] | None:
    """Pairs (d, l) with d > 0 and m = Σ d l lᵀ, or None unless m is positive semidefinite."""
    if not is_symmetric(m):
        return None
    rows, parts = m.tolist(), []
    for k in range(len(rows)):
        lead = rows[k]
        side = sign(lead[k])
        if side < 0 or (side == 0 and any(map(sign, lead[k + 1 :]))):
            return None
        if side:
            column = [ZERO] * k + [x / lead[k] for x in lead[k:]]
            parts.append((lead[k], column))
            for j in range(k + 1, len(rows)):
                rows[j] = [x - column[j] * y for x, y in zip(rows[j], lead, strict=True)]
    return parts


def gram_root(m: Mat) -> Mat:
    """A matrix R of full row rank with RᵀR = m."""
    parts = decompose(m)
    if parts is None:
        raise UndefinedError("a Gram matrix is not positive semidefinite")
    return from_rows([[sqrt(d) * x for x in column] for d, column in parts], m.ncols())


def real_eigenvalues(m: Mat) -> list[Real]:
    """Each once, from the largest down. An interval matrix must be symmetric."""
    found: list[Real] = []
    if type(m) is fmpq_mat:
        if any(x.height_bits() > _MAX_SPECTRAL_BITS for x in m.entries()):
            raise LimitError(f"eigenvalues of entries that pass the limit of {_MAX_SPECTRAL_BITS:,} bits")
        for factor, _ in m.charpoly().factor()[1]:
            if factor.degree() == 1:
                found.append(-factor[0] / factor[1])
            else:
                roots: Any = factor.complex_roots()
                found += [root.real for root, _ in roots if root.imag == 0]
    else:
        try:
            found = [root.real for root in m.eig(multiple=True)]
        except ValueError:
            raise NoValueError("the eigenvalues could not be told apart") from None
    found.sort(key=to_float, reverse=True)
    return found if type(m) is fmpq_mat else [next(same) for _, same in groupby(found, to_float)]


def eigenvectors(m: Mat, value: Real) -> list[list[Real]]:
    return null_space(m - scale(identity(m.nrows()), value))


def eigensystem(m: Mat) -> list[tuple[Real, list[Real]]]:
    """The eigenvalues of a symmetric matrix, from the largest down, with orthonormal eigenvectors."""
    if not isinstance(m, fmpq_mat):
        return _eigensystem(m)
    whole, denominator = m.numer_denom()  # integers hash far faster than fractions do
    pairs = _exact_eigensystem(m.nrows(), ctx.prec, denominator, *whole.entries())
    return [(value, list(vector)) for value, vector in pairs]


@lru_cache(maxsize=512)
def _exact_eigensystem(
    order: int, precision: int, denominator: fmpz, *numerators: fmpz
) -> list[tuple[Real, list[Real]]]:
    """Steps under the same hypotheses draw the same matrices."""
    return _eigensystem(fmpq_mat(order, order, list(numerators)) / denominator)


def _eigensystem(m: Mat) -> list[tuple[Real, list[Real]]]:
    if not is_symmetric(m):
        raise UndefinedError("a matrix whose eigenvalues are needed is not symmetric")
    if is_diagonal(m):
        return sorted(zip(diagonal(m), identity(m.nrows()).tolist(), strict=True), key=_descending)
    pairs = []
    for value in real_eigenvalues(m):
        done: list[list[Real]] = []
        for vector in eigenvectors(m, value):
            for other in done:
                share = dot(vector, other) / dot(other, other)
                vector = [x - share * y for x, y in zip(vector, other, strict=True)]
            done.append(vector)
            length = sqrt(dot(vector, vector))
            pairs.append((value, [x / length for x in vector]))
    if len(pairs) != m.nrows():
        raise NoValueError("the eigenvalues could not be told apart")
    return pairs


def _descending(pair: tuple[Real, list[Real]]) -> float:
    return -to_float(pair[0])


def spectral_map(function: Callable[[Real], Real], m: Mat) -> Mat:
    pairs = eigensystem(m)
    rows = from_rows([vector for _, vector in pairs], m.ncols())
    return rows.transpose() * diagonal_matrix([function(value) for value, _ in pairs]) * rows
