"""Signs of scalars and definiteness of matrices, which are one notion here."""

from __future__ import annotations

from derive.kernel.algebra.matrices import inverse
from derive.kernel.algebra.poly import Poly
from derive.kernel.arithmetic import is_integer
from derive.kernel.replay import Conclusion, law, need
from derive.kernel.scope import Scope
from derive.kernel.statements import Kind, Statement

SIGNED: tuple[Kind, ...] = ("semidefinite", "definite")


def strict_if(condition: bool) -> Kind:
    return "definite" if condition else "semidefinite"


@law()
def signed_number(scope: Scope, poly: Poly) -> Conclusion:
    value = poly.constant
    need(value is not None and value >= 0 and poly.shape.is_square, "a multiple of I that is at least 0")
    return strict_if(bool(value)), poly


@law("sizes are positive integers")
def signed_size(scope: Scope, poly: Poly, strict: bool) -> Conclusion:
    need(is_integer(poly), "an integer polynomial")
    scope.require(poly - int(strict))
    return strict_if(strict), poly


@law()
def weaken(scope: Scope, premise: Statement, kind: Kind) -> Conclusion:
    need(kind in ("semidefinite", "invertible"), "something that definiteness implies")
    return kind, premise.of("definite")


@law()
def sharpen(scope: Scope, signed: Statement, nonsingular: Statement) -> Conclusion:
    need(signed.of("semidefinite") == nonsingular.of("invertible"), "one polynomial")
    return "definite", signed.poly


@law("a definite matrix is symmetric")
def signed_is_symmetric(scope: Scope, premise: Statement) -> Conclusion:
    return "zero", premise.poly.T - premise.of(*SIGNED)


@law("a sum of nonnegative terms is nonnegative")
def signed_sum(scope: Scope, first: Statement, *others: Statement) -> Conclusion:
    premises = (first, *others)
    total = scope.ring.total(first.poly.shape, (premise.of(*SIGNED) for premise in premises))
    return strict_if(any(premise.kind == "definite" for premise in premises)), total


@law()
def signed_multiple(scope: Scope, scalar: Statement, premise: Statement) -> Conclusion:
    need(scalar.poly.is_scalar, "a scalar factor")
    return strict_if(scalar.kind == premise.kind == "definite"), scalar.of(*SIGNED) * premise.of(*SIGNED)


@law()
def signed_inverse(scope: Scope, premise: Statement) -> Conclusion:
    return premise.kind, inverse(premise.of(*SIGNED))


@law("MᵀAM is nonnegative when A is")
def signed_congruence(scope: Scope, premise: Statement, outer: Poly) -> Conclusion:
    """With A = I this says that squares and Gram matrices are nonnegative."""
    return "semidefinite", outer.T * (premise.of(*SIGNED) * outer)


@law("MᵀAM is positive when A is and M has full column rank")
def definite_congruence(scope: Scope, premise: Statement, outer: Poly, gram: Statement) -> Conclusion:
    need(gram.of("invertible", "definite") == outer.T * outer, "MᵀM to be invertible")
    return "definite", outer.T * (premise.of("definite") * outer)


@law()
def signed_trace(scope: Scope, premise: Statement) -> Conclusion:
    poly = premise.of(*SIGNED)
    nonempty = scope.ring.evident(scope.ring.size(poly.shape.rows) - 1)
    return strict_if(premise.kind == "definite" and nonempty), scope.ring.trace(poly)


@law("a sum of squares is 0 only when each is")
def vanishing_norm(scope: Scope, poly: Poly, premise: Statement) -> Conclusion:
    need(premise.of("zero") == scope.ring.trace(poly.T * poly), "the squared norm to be 0")
    return "zero", poly
