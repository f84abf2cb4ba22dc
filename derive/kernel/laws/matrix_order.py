"""The Loewner order beyond sums of squares, symmetric roots, and Kronecker products."""

from __future__ import annotations

from derive.kernel.algebra import functions
from derive.kernel.algebra.invariants import square
from derive.kernel.algebra.kronecker import kron
from derive.kernel.algebra.matrices import entrywise, inverse
from derive.kernel.algebra.ring import Poly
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


@law("a symmetric matrix with P² = cP has the eigenvalues 0 and c")
def scaled_projection(
    scope: Scope, matrix: Poly, scale: Statement, symmetric: Statement, equation: Statement
) -> Conclusion:
    need(scale.of(*SIGNED).is_scalar and symmetric.of("zero") == square(matrix).T - matrix, "a symmetric P")
    need(equation.of("zero") == matrix * matrix - scale.poly * matrix, "P² = cP")
    return "semidefinite", matrix


@law("the Schur product theorem")
def schur_product(scope: Scope, left: Statement, right: Statement) -> Conclusion:
    return strict_if(left.kind == right.kind == "definite"), entrywise(Poly.__mul__, *_pair(left, right))


@law("the eigenvalues of A ⊗ B are the products of those of A and B")
def kron_keeps(scope: Scope, left: Statement, right: Statement) -> Conclusion:
    kinds = {left.kind, right.kind}
    need(kinds <= set(SIGNED) or kinds <= {"invertible", "definite"}, "two signed or two invertible factors")
    return (right.kind if left.kind == "definite" else left.kind), kron(left.poly, right.poly)


@law("(A ⊗ B)⁻¹ = A⁻¹ ⊗ B⁻¹")
def kron_inverse(scope: Scope, left: Poly, right: Poly) -> Conclusion:
    return "zero", inverse(kron(left, right)) - kron(inverse(left), inverse(right))


@law("tr(A ⊗ B) = tr A tr B")
def kron_trace(scope: Scope, left: Poly, right: Poly) -> Conclusion:
    trace = scope.ring.trace
    return "zero", trace(kron(left, right)) - trace(left) * trace(right)


def _root(premise: Statement, degree: int) -> Poly:
    need(type(degree) is int and degree > 1 and not premise.poly.is_scalar, "a root of a matrix")
    return functions.root(premise.of(*SIGNED), degree)


@law("the symmetric root is semidefinite")
def matrix_root_sign(scope: Scope, premise: Statement, degree: int) -> Conclusion:
    return premise.kind, _root(premise, degree)


@law("the definition of the symmetric root")
def matrix_root_power(scope: Scope, premise: Statement, degree: int) -> Conclusion:
    return "zero", _root(premise, degree) ** degree - premise.poly


@law("the symmetric root is a polynomial in its matrix")
def matrix_root_intertwines(
    scope: Scope, left: Statement, right: Statement, degree: int, other: Poly, equation: Statement
) -> Conclusion:
    """Aᵏ X = X Bᵏ gives A X = X B, for semidefinite A and B. With X = I, the root is unique."""
    a, b = left.of(*SIGNED), right.of(*SIGNED)
    need(degree > 0 and (a.shape.cols, b.shape.rows) == other.shape, "a factor that fits")
    need(equation.of("zero") == a**degree * other - other * b**degree, "the equation of the powers")
    return "zero", a * other - other * b
