"""The integrals that no antiderivative gives: Euler's, and Gauss's in any dimension."""

from __future__ import annotations

from collections.abc import Callable

from derive.kernel.algebra.degrees import blurred, is_polynomial
from derive.kernel.algebra.differential import derivative
from derive.kernel.algebra.functions import (
    HALF,
    absolute,
    beta,
    erf,
    exp,
    gamma,
    is_function,
    log,
    pi,
    power,
    root,
)
from derive.kernel.algebra.invariants import det
from derive.kernel.algebra.matrices import inverse
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.algebra.rebuild import Substitution
from derive.kernel.calculus.atoms import infinity, integral, new_variable
from derive.kernel.calculus.facts import Facts
from derive.kernel.calculus.integrals import slope
from derive.kernel.laws.elementary import scalar
from derive.kernel.replay import Conclusion, law, need
from derive.kernel.scope import Scope
from derive.kernel.statements import Statement
from derive.terms import UNIT

# Of y = xᵖ, r = s/p and t: the factor beside xˢ⁻¹, the upper end, |p| times the integral from 0, and what
# must be positive besides r.
Row = tuple[Poly, Poly, Poly, list[Poly]]


def _gamma_row(y: Poly, r: Poly, t: Poly, p: Poly, b: Poly) -> Row:
    return exp(-b * y), infinity(y.ring), gamma(r) * exp(-r * log(b)), [b]


def _beta_row(y: Poly, r: Poly, t: Poly, p: Poly, b: Poly) -> Row:
    return exp((t - 1) * log(-y + 1)), y.ring.one, beta(r, t), [t, p]


def _beta_prime_row(y: Poly, r: Poly, t: Poly, p: Poly, b: Poly) -> Row:
    return exp(-t * log(y + b)), infinity(y.ring), beta(r, t - r) * exp((r - t) * log(b)), [t - r, b]


EULER_ROWS: dict[str, Callable[[Poly, Poly, Poly, Poly, Poly], Row]] = {
    "gamma": _gamma_row,
    "beta": _beta_row,
    "beta prime": _beta_prime_row,
}


def euler_form(name: str, logs: tuple[int, int], x: Poly, s: Poly, t: Poly, p: Poly, b: Poly) -> Row:
    """The whole integrand, the upper end, the integral and what must be positive.

    `logs` counts the derivatives in s and in t, each of which brings down a logarithm.
    """
    parameters = [scalar(part) for part in (x, s, t, p, b)]
    first = new_variable(*parameters)
    second = new_variable(*parameters, first.poly)
    ratio = first.poly * inverse(p)
    y = x if p.constant == 1 else exp(p * log(x))
    factor, upper, value, positive = EULER_ROWS[name](y, ratio, second.poly, p, b)
    body, value = exp((first.poly - 1) * log(x)) * factor, value * inverse(absolute(p))
    for variable in [first] * logs[0] + [second] * logs[1]:
        body, value = slope(body, variable.poly), slope(value, variable.poly)
    put = Substitution({first.id: s, second.id: t})
    return put(body), upper, put(value), [put(part) for part in (ratio, *positive)]


@law("Euler's gamma and beta integrals")
def euler_integral(
    scope: Scope,
    name: str,
    logs: tuple[int, int],
    x: Poly,
    s: Poly,
    t: Poly,
    p: Poly,
    b: Poly,
    *known: Statement,
) -> Conclusion:
    facts = Facts(scope, x, known)
    need(name in EULER_ROWS and not facts.varies(s, t, p, b), "a row and constant parameters")
    body, upper, value, positive = euler_form(name, logs, x, s, t, p, b)
    facts.require(*(("definite", part) for part in positive))
    return "zero", integral(body, facts.variable, scope.ring.zero, upper) - value


def _exponent_and_weight(monomial: Poly) -> tuple[Poly, Poly]:
    """u and w, where the monomial is w exp u."""
    ring, ((word, scalars),) = monomial.ring, monomial.terms
    exponent, others = ring.zero, []
    for atom in (ring.atoms[number] for number in scalars):
        inner, side = (atom.args[0].atom, -1) if atom.kind == "inverse" else (atom, 1)
        if inner is not None and is_function(inner, "exp"):
            exponent += inner.args[0] * side
        else:
            others.append(atom.id)
    return exponent, Poly(ring, monomial.shape, {(word, tuple(others)): monomial.terms[word, scalars]})


def _smoothed(wave: Atom, variable: Atom, covariance: Poly) -> Poly:
    """The same mean, of the sine, the cosine or the erf of something linear."""
    angle = wave.args[0]
    gradient = derivative(angle, variable)
    need(is_polynomial(angle, variable) and variable.id not in gradient.free, "a linear argument")
    variance = gradient.T * (covariance * gradient)
    if wave.data == "erf":
        return erf(angle * inverse(root(variance * 2 + 1, 2)))
    return wave.poly * exp(-variance * HALF)


@law("the Gaussian integral")
def gaussian_integral(scope: Scope, body: Poly, x: Poly, *known: Statement) -> Conclusion:
    """Over the whole space, of the exponential of a quadratic times a polynomial, or one sin, cos or erf."""
    facts, ring = Facts(scope, x, known), scope.ring
    variable, (exponent, weight) = facts.variable, _exponent_and_weight(body)
    wave = weight.atom if is_function(weight.atom, "sin", "cos", "erf") else None
    need(variable.kind == "symbol" and x.shape.cols == UNIT, "a scalar or a column")
    need(is_polynomial(exponent, variable) and (wave or is_polynomial(weight, variable)), "polynomials")
    gradient = derivative(exponent, variable)
    precision = -derivative(gradient, variable)
    need(not facts.varies(precision), "a quadratic exponent")
    facts.require(("definite", precision))
    origin, covariance = ring.zeros(x.shape), inverse(precision)
    pull = facts.at(origin, gradient)
    peak = exp(facts.at(origin, exponent) + pull.T * (covariance * pull) * HALF)
    volume = power(root(pi(ring) * 2, 2), ring.size(x.shape.rows), True) * inverse(root(det(precision), 2))
    if wave:
        spread = _smoothed(wave, variable, covariance)
    else:
        spread = blurred(weight, variable, covariance.__mul__, covariance.free)
    mean = facts.at(covariance * pull, spread)
    return "zero", integral(body, variable, -infinity(ring), infinity(ring)) - peak * volume * mean
