"""Kronecker products and vec. Their atoms hold single words, and neighbours multiply out where they fit.

A product of two columns is a vec: x ⊗ y = vec(y xᵀ).
"""

from __future__ import annotations

from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.algebra.rebuild import CONSTRUCTORS
from derive.kernel.algebra.ring import PRODUCTS
from derive.terms import UNIT, Shape


def _words(poly: Poly) -> list[tuple[Poly, Poly]]:
    """Each term, as a scalar and a word."""
    ring = poly.ring
    return [(ring.scalars(s) * c, ring.word(word, poly.shape.rows)) for (word, s), c in poly.terms.items()]


def kron(left: Poly, right: Poly) -> Poly:
    if left.is_scalar or right.is_scalar:
        return left * right
    shape = Shape(left.shape.rows.times(right.shape.rows), left.shape.cols.times(right.shape.cols))
    parts = (c * d * _kron(a, b, shape) for c, a in _words(left) for d, b in _words(right))
    return left.ring.total(shape, parts)


def _kron(left: Poly, right: Poly, shape: Shape) -> Poly:
    ring = left.ring
    if left.constant == right.constant == 1:
        return ring.identity(shape.rows)
    if left.shape.cols == right.shape.rows == UNIT:
        return left * right
    if left.shape.rows == right.shape.cols == UNIT:
        return right * left
    if shape.cols == UNIT:
        return vec(right * left.T)
    if shape.rows == UNIT:
        return vec(right.T * left).T
    if (inner := left.atom) and inner.kind == "kron":
        return kron(inner.args[0], kron(inner.args[1], right))
    if (first := _outer(left)) and (second := _outer(right)):
        return kron(first[0], second[0]) * kron(first[1], second[1])
    return ring.atom("kron", None, (left, right), shape, lambda: (left.T, right.T)).poly


def _outer(matrix: Poly) -> tuple[Poly, Poly] | None:
    """The column and the row, where a word is such a product."""
    ring, ((word, _),) = matrix.ring, matrix.terms
    if UNIT in matrix.shape:
        return (matrix, ring.one) if matrix.shape.cols == UNIT else (ring.one, matrix)
    cut = ring.column_end(word)
    return None if cut is None else (ring.word(word[:cut]), ring.word(word[cut:]))


def vec(matrix: Poly) -> Poly:
    if UNIT in matrix.shape:
        return matrix if matrix.shape.cols == UNIT else matrix.T
    shape = Shape(matrix.shape.rows.times(matrix.shape.cols), UNIT)
    return matrix.ring.total(shape, (c * _vec(word, shape) for c, word in _words(matrix)))


def _vec(matrix: Poly, shape: Shape) -> Poly:
    if parts := _outer(matrix):
        column, row = parts[0].atom, parts[1].T.atom
        if column and row and column.kind == row.kind == "ones":
            return matrix.ring.ones(shape.rows)
        if row and row.kind == "vec" and (inner := _outer(row.args[0])):
            return kron(inner[1].T, kron(inner[0], parts[0]))
    return matrix.ring.atom("vec", None, (matrix,), shape).poly


def _unstacked(column: Atom, shape: Shape) -> Poly | None:
    """The matrix of this shape whose vec the letter is."""
    ring = column.poly.ring
    if column.kind == "ones":
        return ring.ones(shape.rows) * ring.ones(shape.cols).T
    return column.args[0] if column.kind == "vec" and column.args[0].shape == shape else None


def _times(left: Atom, right: Atom) -> Poly | None:
    """A Kronecker product, or the transpose of a vec, times the next letter."""
    if left.kind != "kron":
        source = left.poly.ring.atoms[left.mirror]
        other = _unstacked(right, source.args[0].shape) if source.kind == "vec" else None
        return None if other is None else left.poly.ring.trace(source.args[0].T * other)
    a, b = left.args
    if right.kind == "kron" and (a.shape.cols, b.shape.cols) == tuple(arg.shape.rows for arg in right.args):
        return kron(a * right.args[0], b * right.args[1])
    if (matrix := _unstacked(right, Shape(b.shape.cols, a.shape.cols))) is not None:
        return vec(b * matrix * a.T)
    if a.shape.cols == UNIT:
        return kron(a, b * right.poly)
    return kron(a * right.poly, b) if b.shape.cols == UNIT else None


def _product(left: Atom, right: Atom) -> Poly | None:
    if left.shape.cols == UNIT:
        return None
    if (result := _times(left, right)) is not None:
        return result
    atoms = left.poly.ring.atoms
    result = _times(atoms[right.mirror], atoms[left.mirror])
    return None if result is None else result.T


PRODUCTS["kron"] = PRODUCTS["vec"] = _product
CONSTRUCTORS["kron"] = lambda _, args: kron(*args)
CONSTRUCTORS["vec"] = lambda _, args: vec(args[0])
