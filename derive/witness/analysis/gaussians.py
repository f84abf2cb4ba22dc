"""The integral over a vector space of a polynomial times the exponential of a quadratic."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import inf

from flint import arb

from derive.terms import Term, bare, build, rebuild
from derive.witness.analysis.batch import Batch, as_ball, total
from derive.witness.analysis.quadratics import coefficients
from derive.witness.evaluate import matrices
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.expansions import EXPANDED, expansion
from derive.witness.evaluate.matrices import Value, matrix
from derive.witness.evaluate.quadrature import normal_rule
from derive.witness.finding import DivergentError
from derive.witness.patterns import degree, degree_in

_MOST_DEGREE = 12


def integral(env: Environment, term: Term) -> Value | None:
    """The value, as exact as the arithmetic; None for any other integrand."""
    body, variable = term.args[:2]
    parts = _parts(body, variable)
    if parts is None:
        return None
    values = []
    for part, exponent, order in parts:
        if (value := _of_part(env, part, exponent, order, variable)) is None:
            is_evident = len(parts) == 1 and not order and term.is_scalar and not part.contains("apply")
            origin = env.bind({variable: env.value(build.zeros(variable.shape))})
            if is_evident and (side := env.instance.sign(origin.value(part))):
                raise DivergentError(term, side)
            return None
        values.append(value)
    return total(values)


def _of_part(env: Environment, part: Term, exponent: Term, order: int, variable: Term) -> Value | None:
    """None if the exponent does not fall in every direction."""
    rows, cols = env.instance.dimensions(variable.shape)
    count = rows * cols
    slope, hessian = coefficients(env, exponent, variable)
    factors = matrices.decompose(-hessian)
    if factors is None or len(factors) < count:
        return None
    root = matrices.inverse(matrices.gram_root(-hessian))  # the covariance is root rootᵀ
    mean, root = as_ball(matrices.inverse(-hessian) * slope), as_ball(root)
    rule = normal_rule(count, order)
    places = [(mean + root * matrix(count, 1, z)).entries() for _, z in rule]
    points = [cells[0] if variable.is_scalar else matrix(rows, cols, cells) for cells in places]
    values = Batch(env, {variable: points}).column(part)
    weights = [weight * (arb(matrices.dot(z, z)) / 2).exp() for weight, z in rule]
    volume = abs(root.det()) * (2 * arb.pi()).sqrt() ** count
    return total(value * weight for value, weight in zip(values, weights, strict=True)) * volume


@lru_cache(maxsize=256)
def _parts(body: Term, variable: Term) -> list[tuple[Term, Term, int]] | None:
    """Each summand, with its quadratic exponent and the degree of the polynomial beside that."""
    found = []
    for part in _summands(_written_out(body, variable), variable):
        exponent, order = _split(part, variable)
        if order > _MOST_DEGREE or degree_in(exponent, variable) > 2:
            return None
        found.append((part, exponent, int(order)))
    return found


def _written_out(term: Term, variable: Term) -> Term:
    if variable not in term.free or not term.contains(*EXPANDED):
        return term
    if term.op in EXPANDED:
        return _written_out(expansion(term), variable)
    return rebuild(term, [_written_out(arg, variable) for arg in term.args])


def _summands(term: Term, variable: Term) -> Iterator[Term]:
    """With the sums of exponentials among its factors multiplied out."""
    term = bare(term)
    if term.op == "add":
        yield from (part for arg in term.args for part in _summands(arg, variable))
        return
    for k, arg in enumerate(
        term.args if term.op in ("mul", "neg") else term.args[:1] if term.op == "div" else ()
    ):
        if _split(arg, variable)[1] == inf and len(parts := list(_summands(arg, variable))) > 1:
            for part in parts:
                yield from _summands(rebuild(term, [*term.args[:k], part, *term.args[k + 1 :]]), variable)
            return
    yield term


def _split(term: Term, variable: Term) -> tuple[Term, float]:
    """(e, d) where the term is exp(e) times a polynomial of degree d at most, which may be infinite."""
    term = bare(term)
    if variable not in term.free:
        return build.ZERO, 0
    if (term.op, term.data) == ("function", "exp") or (term.op == "power" and term.args[0] is build.EULER):
        return (term.args[-1], 0) if term.is_scalar else (build.ZERO, inf)
    if term.op in ("mul", "neg", "div"):
        exponents, orders = zip(*(_split(arg, variable) for arg in term.args), strict=True)
        if term.op == "div":
            return build.sub(*exponents), inf if orders[1] else orders[0]
        return build.add(*exponents), sum(orders)
    if term.op == "power" and variable not in term.args[1].free:
        exponent, order = _split(term.args[0], variable)
        if not order:
            return build.mul(term.args[1], exponent), 0
    if term.op == "product" and not _split(term.args[0], variable)[1]:
        return build.summation(_split(term.args[0], variable)[0], *term.args[1:]), 0

    def known(part: Term) -> float | None:
        if (part.op, part.data) == ("function", "log") and variable in part.free:
            exponent, order = _split(part.args[0], variable)
            return inf if order else degree_in(exponent, variable)
        return 1 if part is variable else None if variable in part.free else 0

    return build.ZERO, degree(term, known)
