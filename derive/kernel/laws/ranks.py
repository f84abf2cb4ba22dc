"""Ranks."""

from __future__ import annotations

from derive.kernel.algebra.invariants import det, rank, square
from derive.kernel.algebra.kronecker import kron
from derive.kernel.algebra.matrices import inverse
from derive.kernel.algebra.poly import Poly
from derive.kernel.laws.order import SIGNED
from derive.kernel.replay import Conclusion, law, need
from derive.kernel.scope import Scope
from derive.kernel.statements import Statement


@law("rank Aᵀ = rank A")
def rank_transpose(scope: Scope, matrix: Poly) -> Conclusion:
    return "zero", rank(matrix) - rank(matrix.T)


@law("multiplying cannot raise the rank")
def rank_of_product(scope: Scope, left: Poly, matrix: Poly, right: Poly) -> Conclusion:
    need(left.is_scalar or left.shape.cols == matrix.shape.rows, "a left factor that fits")
    need(right.is_scalar or right.shape.rows == matrix.shape.cols, "a right factor that fits")
    return "semidefinite", rank(matrix) - rank(left * matrix * right)


@law("Frobenius' inequality for ranks")
def rank_frobenius(scope: Scope, a: Poly, b: Poly, c: Poly) -> Conclusion:
    """With B = I it is Sylvester's inequality."""
    need((a.shape.cols, c.shape.rows) == b.shape, "factors that fit")
    return "semidefinite", rank(a * b * c) + rank(b) - rank(a * b) - rank(b * c)


@law("rank(A + B) ≤ rank A + rank B")
def rank_of_sum(scope: Scope, left: Poly, right: Poly) -> Conclusion:
    return "semidefinite", rank(left) + rank(right) - rank(left + right)


@law("ranks add when both the rows and the columns are orthogonal")
def rank_of_direct_sum(scope: Scope, a: Poly, b: Poly, columns: Statement, rows: Statement) -> Conclusion:
    need(columns.of("zero") == a.T * b and rows.of("zero") == a * b.T, "AᵀB = 0 and ABᵀ = 0")
    return "zero", rank(a + b) - rank(a) - rank(b)


@law("XᵀX and X have one null space")
def rank_of_gram(scope: Scope, middle: Statement, outer: Poly, rest: Poly) -> Conclusion:
    """rank(XᵀAXB) = rank(AXB) for a semidefinite A."""
    a = middle.of(*SIGNED)
    need((a.shape.cols, rest.shape.rows) == outer.shape, "factors that fit")
    return "zero", rank(outer.T * (a * outer * rest)) - rank(a * outer * rest)


@law("the rank of a projection is its trace")
def rank_of_projection(scope: Scope, matrix: Poly, premise: Statement) -> Conclusion:
    need(premise.of("zero") == square(matrix) * matrix - matrix, "P² = P")
    return "zero", rank(matrix) - scope.ring.trace(matrix)


@law("elimination with an invertible pivot")
def rank_by_pivot(scope: Scope, left: Poly, matrix: Poly, right: Poly, pivot: Statement) -> Conclusion:
    """Wedderburn's reduction: taking M R (L M R)⁻¹ L M from M lowers the rank by the size of L M R."""
    need((left.shape.cols, right.shape.rows) == matrix.shape, "factors that fit")
    need(pivot.of("invertible", "definite") == left * matrix * right, "an invertible pivot")
    rest = matrix - (matrix * right) * inverse(pivot.poly) * (left * matrix)
    return "zero", rank(matrix) - rank(rest) - scope.ring.size(pivot.poly.shape.rows)


@law("rank(A ⊗ B) = rank A rank B")
def rank_kron(scope: Scope, left: Poly, right: Poly) -> Conclusion:
    return "zero", rank(kron(left, right)) - rank(left) * rank(right)


@law("a determinant is 0 just when the rank falls short")
def rank_of_singular(scope: Scope, matrix: Poly, premise: Statement) -> Conclusion:
    need(premise.of("zero") == det(matrix), "the determinant to be 0")
    return "semidefinite", scope.ring.size(matrix.shape.rows) - 1 - rank(matrix)


@law("a determinant is 0 just when the rank falls short")
def singular_by_rank(scope: Scope, matrix: Poly, premise: Statement) -> Conclusion:
    need(premise.of("definite") == scope.ring.size(matrix.shape.rows) - rank(matrix), "a rank below the size")
    return "zero", det(matrix)


@law("a square matrix of full rank is invertible")
def invertible_by_rank(scope: Scope, matrix: Poly, premise: Statement) -> Conclusion:
    need(premise.of("zero") == rank(matrix) - scope.ring.size(square(matrix).shape.rows), "full rank")
    return "invertible", matrix


@law("only 0 has rank 0")
def zero_by_rank(scope: Scope, matrix: Poly, premise: Statement) -> Conclusion:
    need(premise.of("zero") == rank(matrix), "rank 0")
    return "zero", matrix
