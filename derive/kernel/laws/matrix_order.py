"""The Loewner order beyond sums of squares."""

from __future__ import annotations

from derive.kernel.algebra.invariants import square
from derive.kernel.algebra.matrices import entrywise, inverse, selectors
from derive.kernel.algebra.poly import Poly
from derive.kernel.laws.order import SIGNED, strict_if
from derive.kernel.replay import Conclusion, law, need
from derive.kernel.scope import Scope
from derive.kernel.statements import Statement


@law("what is at least 0 and at most 0 is 0")
def antisymmetry(scope: Scope, above: Statement, below: Statement) -> Conclusion:
    need(above.of(*SIGNED) == -below.of(*SIGNED), "a polynomial and its negative")
    return "zero", above.poly


def _pair(left: Statement, right: Statement) -> tuple[Poly, Poly]:
    need(left.poly.shape == right.poly.shape, "matrices of one size")
    return left.of(*SIGNED), right.of(*SIGNED)


@law("tr(AB) ≥ 0 for semidefinite A and B")
def trace_of_product(scope: Scope, left: Statement, right: Statement) -> Conclusion:
    ring, (a, b) = scope.ring, _pair(left, right)
    strict = left.kind == right.kind == "definite" and ring.evident(ring.size(a.shape.rows) - 1)
    return strict_if(strict), ring.trace(a * b)


@law("xᵀAx = 0 gives Ax = 0 for a semidefinite A")
def null_direction(scope: Scope, weight: Statement, x: Poly, premise: Statement) -> Conclusion:
    need(x.shape.rows == weight.of(*SIGNED).shape.cols, "an operand that fits the weight")
    need(premise.of("zero") == scope.ring.trace(x.T * weight.poly * x), "tr(XᵀAX) = 0")
    return "zero", weight.poly * x


@law("the Cauchy–Schwarz inequality")
def cauchy_schwarz(scope: Scope, weight: Statement, x: Poly, y: Poly) -> Conclusion:
    """For the inner product tr(XᵀWY)."""
    trace, w = scope.ring.trace, weight.of(*SIGNED)
    need(x.shape == y.shape and x.shape.rows == w.shape.cols, "operands that fit the weight")
    return "semidefinite", trace(x.T * w * x) * trace(y.T * w * y) - trace(x.T * w * y) ** 2


@law("no eigenvalue of a semidefinite matrix exceeds its trace")
def trace_dominates(scope: Scope, outer: Statement, inner: Statement) -> Conclusion:
    """MWM ⪯ tr(MW) M. With W = xxᵀ it is the Cauchy–Schwarz inequality."""
    m, w = _pair(outer, inner)
    return "semidefinite", scope.ring.trace(m * w) * m - m * w * m


@law("a symmetric matrix with (P - aI)(P - bI) = 0 has no eigenvalues but a and b")
def two_eigenvalues(scope: Scope, matrix: Poly, *premises: Statement) -> Conclusion:
    a, b, symmetric, equation = premises
    need(a.of(*SIGNED).is_scalar and b.of(*SIGNED).is_scalar, "scalars")
    need(symmetric.of("zero") == square(matrix).T - matrix, "a symmetric matrix")
    unit = scope.ring.identity(matrix.shape.rows)
    need(equation.of("zero") == (matrix - a.poly * unit) * (matrix - b.poly * unit), "its quadratic equation")
    return strict_if(a.kind == b.kind == "definite"), matrix


@law("semidefinite matrices that commute have a semidefinite product")
def commuting_product(scope: Scope, left: Statement, right: Statement, equation: Statement) -> Conclusion:
    a, b = _pair(left, right)
    need(equation.of("zero") == a * b - b * a, "AB = BA")
    return strict_if(left.kind == right.kind == "definite"), a * b


@law("the two Schur complements of a matrix have one sign")
def other_complement(scope: Scope, c: Statement, b: Poly, s: Statement, premise: Statement) -> Conclusion:
    """C - BᵀS⁻¹B has the sign of S - BC⁻¹Bᵀ, for definite C and S."""
    need(b.shape == (s.of("definite").shape.rows, c.of("definite").shape.rows), "blocks that fit")
    need(premise.of(*SIGNED) == s.poly - b * inverse(c.poly) * b.T, "the sign of the other complement")
    return premise.kind, c.poly - b.T * inverse(s.poly) * b


@law("the Schur product theorem")
def schur_product(scope: Scope, left: Statement, right: Statement) -> Conclusion:
    return strict_if(left.kind == right.kind == "definite"), entrywise(Poly.__mul__, *_pair(left, right))


@law("a block matrix has the sign of a diagonal block and its Schur complement")
def schur_complement(
    scope: Scope, matrix: Poly, own: Poly, other: Poly, ratios: Poly, *premises: Statement
) -> Conclusion:
    """With the blocks A, B and D, and AZ = B: the sign of A and of D - BᵀZ."""
    symmetric, solved, first, second = premises
    lengths = own.shape.cols, other.shape.cols
    for length in lengths:
        scope.require(scope.ring.size(length))
    whole = scope.ring.size(square(matrix).shape.rows)
    need([own, other] in (selectors(whole, lengths), selectors(whole, lengths[::-1])[::-1]), "two blocks")
    pivot, corner = own.T * matrix * own, own.T * matrix * other
    need(symmetric.of("zero") == matrix.T - matrix, "a symmetric matrix")
    need(ratios.shape == corner.shape and solved.of("zero") == pivot * ratios - corner, "AZ = B")
    need(first.of(*SIGNED) == pivot, "the sign of A")
    need(second.of(*SIGNED) == other.T * matrix * other - corner.T * ratios, "the sign of the complement")
    return strict_if(first.kind == second.kind == "definite"), matrix
