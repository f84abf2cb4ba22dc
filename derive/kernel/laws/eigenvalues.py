"""The largest and the smallest eigenvalue."""

from __future__ import annotations

from derive.kernel.algebra import functions
from derive.kernel.algebra.functions import HALF
from derive.kernel.algebra.invariants import cells, det, eigenvalue
from derive.kernel.algebra.matrices import inverse
from derive.kernel.algebra.poly import Poly
from derive.kernel.laws.order import SIGNED
from derive.kernel.replay import Conclusion, law, need
from derive.kernel.scope import Scope
from derive.kernel.statements import Statement

OPPOSITE = {"max": "min", "min": "max"}


def margin(matrix: Poly, which: str, bound: Poly) -> Poly:
    """cI - M for the largest eigenvalue, and M - cI for the smallest."""
    need(bound.is_scalar, "a scalar bound")
    gap = bound * matrix.ring.identity(matrix.shape.rows) - matrix
    return gap if which == "max" else -gap


def _not_empty(scope: Scope, matrix: Poly) -> None:
    scope.require(scope.ring.size(matrix.shape.rows) - 1)


@law("the Rayleigh quotient lies between the extreme eigenvalues")
def rayleigh(scope: Scope, matrix: Poly, which: str) -> Conclusion:
    return "semidefinite", margin((matrix + matrix.T) * HALF, which, eigenvalue(matrix, which))


@law("the Rayleigh quotient attains the extreme eigenvalues")
def eigenvalue_bound(scope: Scope, matrix: Poly, which: str, bound: Poly, premise: Statement) -> Conclusion:
    need(premise.of(*SIGNED) == margin(matrix, which, bound), "a bound in the Loewner order")
    _not_empty(scope, matrix)
    return premise.kind, margin(eigenvalue(matrix, which), which, bound)


@law("the eigenvalues of cA + bI are cλ + b")
def eigenvalue_affine(
    scope: Scope, matrix: Poly, which: str, size: Statement, negated: bool, offset: Poly
) -> Conclusion:
    c = size.of(*SIGNED) * (-1 if negated else 1)
    need(c.is_scalar and offset.is_scalar, "scalars")
    _not_empty(scope, matrix)
    whole = eigenvalue(c * matrix + offset * scope.ring.identity(matrix.shape.rows), which)
    return "zero", whole - c * eigenvalue(matrix, OPPOSITE[which] if negated else which) - offset


@law("AB and BA have the same nonzero eigenvalues")
def eigenvalue_swap(scope: Scope, a: Poly, b: Poly, which: str, ab: Statement, ba: Statement) -> Conclusion:
    """Where the sizes differ, so do the eigenvalues 0; they are not the largest if AB is semidefinite."""
    need(a.shape == b.shape.transposed, "factors that fit both ways")
    need(ba.of("zero") == (b * a).T - b * a, "BA to be symmetric")
    if a.shape.is_square:
        need(ab.of("zero") == (a * b).T - a * b, "AB to be symmetric")
    else:
        need(which == "max" and ab.of(*SIGNED) == a * b, "the largest eigenvalue of a semidefinite AB")
    return "zero", eigenvalue(a * b, which) - eigenvalue(b * a, which)


@law("the eigenvalues of a power are the powers of the eigenvalues")
def eigenvalue_of_power(scope: Scope, premise: Statement, which: str, exponent: int) -> Conclusion:
    if exponent == -1:
        matrix = premise.of("definite")
        return "zero", eigenvalue(inverse(matrix), which) - inverse(eigenvalue(matrix, OPPOSITE[which]))
    need(exponent > 0, "a positive exponent, or -1")
    return "zero", eigenvalue(premise.of(*SIGNED) ** exponent, which) - eigenvalue(
        premise.poly, which
    ) ** exponent


@law("the roots of the characteristic polynomial")
def eigenvalue_of_two(scope: Scope, matrix: Poly, which: str) -> Conclusion:
    (a, b), (c, d) = cells(matrix)
    radius = functions.root(((a - d) * HALF) ** 2 + ((b + c) * HALF) ** 2, 2)
    return "zero", eigenvalue(matrix, which) - (a + d) * HALF - (radius if which == "max" else -radius)


@law("the roots of the characteristic polynomial")
def eigenvalue_attained(
    scope: Scope, matrix: Poly, which: str, bound: Poly, premise: Statement, singular: Statement
) -> Conclusion:
    """A bound that is itself an eigenvalue is the extreme one."""
    gap = margin(matrix, which, bound)
    need(premise.of(*SIGNED) == gap and singular.of("zero") == det(gap), "a bound that is an eigenvalue")
    return "zero", eigenvalue(matrix, which) - bound
