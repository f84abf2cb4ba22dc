"""Determinants, ranks, eigenvalues, Kronecker products and vec."""

from __future__ import annotations

from derive.kernel.algebra.ring import Poly
from derive.terms import UNIT, Shape


def det(matrix: Poly) -> Poly:
    return matrix if matrix.is_scalar else matrix.ring.atom("det", args=(matrix,)).poly


def adjugate(matrix: Poly) -> Poly:
    return matrix.ring.atom("adjugate", None, (matrix,), matrix.shape, lambda: (matrix.T,)).poly


def rank(matrix: Poly) -> Poly:
    return matrix.ring.atom("rank", args=(matrix,)).poly


def eigenvalue(matrix: Poly, which: str) -> Poly:
    """The largest ("max") or the smallest ("min") eigenvalue of a symmetric matrix."""
    return matrix if matrix.is_scalar else matrix.ring.atom("eigenvalue", which, (matrix,)).poly


def kron(left: Poly, right: Poly) -> Poly:
    shape = Shape(left.shape.rows.times(right.shape.rows), left.shape.cols.times(right.shape.cols))
    return left.ring.atom("kron", None, (left, right), shape, lambda: (left.T, right.T)).poly


def vec(matrix: Poly) -> Poly:
    shape = Shape(matrix.shape.rows.times(matrix.shape.cols), UNIT)
    return matrix.ring.atom("vec", None, (matrix,), shape).poly
