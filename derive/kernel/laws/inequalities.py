"""Signs of the elementary functions, and the ways to pass from one scalar inequality to another."""

from __future__ import annotations

from derive.kernel.algebra.functions import absolute, exp, function, gamma, pi, root, sin
from derive.kernel.algebra.poly import Poly
from derive.kernel.intervals import enclosure
from derive.kernel.laws.elementary import NONZERO, scalar, whole_power
from derive.kernel.laws.order import SIGNED, strict_if
from derive.kernel.replay import Conclusion, law, need
from derive.kernel.scope import Scope
from derive.kernel.statements import Statement


@law("the sign of a number, by interval arithmetic")
def positive_value(scope: Scope, poly: Poly) -> Conclusion:
    need(enclosure(poly) > 0, "a number that is certainly positive")
    return "definite", poly


@law()
def signed_radical(scope: Scope, base: Poly, degree: int, *nonzero: Statement) -> Conclusion:
    need(all(premise.of(*NONZERO) == base for premise in nonzero), "the base not to be 0")
    return strict_if(bool(nonzero)), root(scalar(base), degree)


@law("x ≤ |x|")
def below_absolute(scope: Scope, value: Poly) -> Conclusion:
    return "semidefinite", absolute(scalar(value)) - value


@law("|x| ≤ a when -a ≤ x ≤ a")
def above_absolute(scope: Scope, first: Statement, second: Statement) -> Conclusion:
    """The smaller of two nonnegative numbers."""
    least = function("min", first.of(*SIGNED), second.of(*SIGNED))
    return strict_if(first.kind == second.kind == "definite"), least


@law()
def positive_exponential(scope: Scope, value: Poly) -> Conclusion:
    return "definite", exp(scalar(value))


@law()
def positive_gamma(scope: Scope, premise: Statement) -> Conclusion:
    return "definite", gamma(scalar(premise.of("definite")))


@law("the sine is positive between 0 and π")
def signed_sine(scope: Scope, above: Statement, below: Statement) -> Conclusion:
    need(above.of(*SIGNED) + below.of(*SIGNED) == pi(scope.ring), "an angle between 0 and π")
    return strict_if(above.kind == below.kind == "definite"), sin(above.poly)


@law("1 + x ≤ exp x, and log x ≤ x - 1")
def exp_above_tangent(scope: Scope, value: Poly, *nonzero: Statement) -> Conclusion:
    need(all(premise.of(*NONZERO) == value for premise in nonzero), "the exponent not to be 0")
    return strict_if(bool(nonzero)), exp(scalar(value)) - value - 1


@law("Bernoulli's inequality")
def bernoulli(scope: Scope, premise: Statement, count: Poly) -> Conclusion:
    base = premise.of(*SIGNED)
    scope.require(count)
    return "semidefinite", whole_power(base, count) - count * (base - 1) - 1


@law("exp and log are increasing")
def exp_increasing(scope: Scope, premise: Statement, high: Poly, low: Poly) -> Conclusion:
    """What holds of one of a - b and exp a - exp b holds of the other."""
    pair = [scalar(high) - low, exp(high) - exp(low)]
    need(premise.of("zero", "invertible", *SIGNED) in pair, "one of the two differences")
    return premise.kind, pair[premise.poly == pair[0]]


@law("nonnegative numbers compare as their powers do")
def compare_powers(scope: Scope, premise: Statement, high: Statement, low: Poly, exponent: int) -> Conclusion:
    gap = scalar(high.of(*SIGNED)) ** exponent - low**exponent
    need(exponent > 0 and premise.of(*SIGNED) == gap, "the difference of the powers")
    return premise.kind, high.poly - low


@law("a positive factor cancels")
def positive_factor_cancels(scope: Scope, factor: Statement, rest: Poly, product: Statement) -> Conclusion:
    need(product.of(*SIGNED) == scalar(factor.of("definite")) * scalar(rest), "the product of the two")
    return product.kind, rest
