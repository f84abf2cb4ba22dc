"""Forward differentiation: the term for the rate of change of a term along one direction."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce

from derive.terms import (
    MOMENTS,
    UNIT,
    Term,
    Trait,
    build,
    calculus,
    constant_value,
    fresh,
    operators_with,
    rebuild,
    split_moment,
    substitute,
)
from derive.terms.build import HALF, ONE, TWO, add, div, function, inverse, mul, neg, power, sub, transpose
from derive.witness.evaluate.expansions import EXPANDED, expansion, sinusoid
from derive.witness.finding import BeyondError
from derive.witness.patterns import hidden, squared_norm

_LINEAR_IN_ALL = operators_with(Trait.LINEAR)
_LINEAR_IN_FIRST = operators_with(Trait.LINEAR_IN_FIRST)
_LINEAR_IN_EACH = (*operators_with(Trait.MULTILINEAR), "cov")


def _digamma(x: Term) -> Term:
    return function("digamma", x)


def _arc(x: Term) -> Term:
    return inverse(function("sqrt", sub(ONE, mul(x, x))))


# The slope of each function, from its argument x and its value y. At a kink, it divides by zero.
_SLOPES: dict[str, Callable[[Term, Term], Term]] = {
    "exp": lambda x, y: y,
    "log": lambda x, y: inverse(x),
    "sqrt": lambda x, y: div(HALF, y),
    "abs": lambda x, y: div(x, y),
    "sign": lambda x, y: div(build.ZERO, x),
    "sin": lambda x, y: function("cos", x),
    "cos": lambda x, y: neg(function("sin", x)),
    "tan": lambda x, y: add(ONE, mul(y, y)),
    "sinh": lambda x, y: function("cosh", x),
    "cosh": lambda x, y: function("sinh", x),
    "tanh": lambda x, y: sub(ONE, mul(y, y)),
    "arcsin": lambda x, y: _arc(x),
    "arccos": lambda x, y: neg(_arc(x)),
    "arctan": lambda x, y: inverse(add(ONE, mul(x, x))),
    "gamma": lambda x, y: mul(y, _digamma(x)),
    "digamma": lambda x, y: function("trigamma", x),
    "erf": lambda x, y: div(mul(TWO, function("exp", neg(mul(x, x)))), function("sqrt", build.PI)),
    "normal_cdf": lambda x, y: function("normal_pdf", x),
    "normal_pdf": lambda x, y: neg(mul(x, y)),
    "factorial": lambda x, y: mul(y, _digamma(add(x, ONE))),
}


@lru_cache(maxsize=8192)
def tangent(term: Term, variable: Term, direction: Term) -> Term:
    """d/dt of `term`, with `variable + t direction` for `variable`, at t = 0."""
    if term is variable:
        return direction
    if variable not in term.free:
        return build.zeros(term.shape)

    def rate(part: Term) -> Term:
        return tangent(part, variable, direction)

    def varied(position: int) -> Term:
        return rebuild(term, [rate(arg) if k == position else arg for k, arg in enumerate(term.args)])

    if term.op in EXPANDED:
        return rate(expansion(term))
    moving = [k for k, arg in enumerate(term.args) if variable in arg.free]
    if term.op in MOMENTS and moving[-1] >= len(split_moment(term)[0]):
        raise BeyondError("the derivative of a moment in its condition")
    if term.op in _LINEAR_IN_ALL:
        return rebuild(term, [rate(arg) for arg in term.args])
    if term.op in _LINEAR_IN_FIRST and moving == [0]:
        return varied(0)
    if term.op in _LINEAR_IN_EACH:
        return add(*map(varied, moving))
    if term.op == "derivative":
        body, inner, point = term.args
        renamed = fresh(hidden("at", inner.shape), {*body.free, *direction.free, *point.free, variable})
        body = substitute(body, {inner: renamed})
        return build.derivative(add(rate(body), tangent(body, renamed, rate(point))), renamed, point)
    return _nonlinear(term, rate, moving)


def _nonlinear(term: Term, rate: Callable[[Term], Term], moving: list[int]) -> Term:
    first = term.args[0]
    match term.op:
        case "div":
            return div(sub(rate(first), mul(rate(term.args[1]), term)), term.args[1])
        case "inverse":
            return neg(mul(term, rate(first), term))
        case "det":
            return mul(term, build.trace(mul(inverse(first), rate(first))))
        case "of_spectrum" if term.data != "radius":
            return rate(build.trace(first) if term.data == "sum" else build.det(first))
        case "exponential":
            return _of_exponential(first, rate(first))
        case "analytic" if term.data != "log":
            return rate(sinusoid(term))
        case "pseudoinverse":
            return _of_pseudoinverse(term, rate(first))
        case "adjugate":
            ratio = mul(inverse(first), rate(first))
            return sub(mul(build.trace(ratio), term), mul(ratio, term))
        case "var":
            return rate(build.cov(first, first, term.args[1:]))
        case "power":
            return _of_power(term, rate, moving)
        case "norm" if term.data == "euclidean" or (term.data == "spectral" and UNIT in first.shape):
            return div(_inner(first, rate(first)), term)
        case "norm" if term.data == "1" and UNIT in first.shape:
            return _inner(build.ones(first.shape), rate(function("abs", first)))
        case "norm" if term.data == "nuclear":
            return rate(build.trace(power(mul(transpose(first), first), HALF)))
        case "product" if moving == [0]:
            return mul(term, build.summation(div(rate(first), first), *term.args[1:]))
        case "indicator" if first.is_scalar:
            return div(build.ZERO, sub(*term.args))
        case "has" if term.data in ("positive", "nonnegative"):
            return _inner(build.ones(first.shape), rate(function("sign", first)))
        case "logic":
            return add(*map(rate, term.args))
        case "cases":
            return _of_cases(term, rate)
        case "extreme" if moving == [0]:
            return _of_extreme(term, rate)
        case "function" if term.data == "beta":
            gammas = [function("gamma", x) for x in (*term.args, add(*term.args))]
            return rate(div(mul(*gammas[:2]), gammas[2]))
        case "function" if term.data == "binomial":
            factorials = [function("factorial", x) for x in (*term.args, sub(*term.args))]
            return rate(div(factorials[0], mul(*factorials[1:])))
        case "function" if term.data in ("max", "min"):
            side = neg if term.data == "min" else build.group
            by_abs = reduce(lambda a, b: mul(HALF, add(a, b, side(function("abs", sub(a, b))))), term.args)
            return rate(by_abs)
        case "function" if term.data in _SLOPES and term.is_scalar:
            return mul(_SLOPES[term.data](first, term), rate(first))
        case "function" if term.data in _SLOPES:
            row, column = (fresh(build.index(name), term.free) for name in ("row", "column"))
            entry = function(term.data, build.entry(first, row, column))
            return rate(build.table(entry, row, column, term.shape))
    raise BeyondError(f"the witness cannot differentiate {term.data if term.op == 'function' else term.op}")


def _of_cases(term: Term, rate: Callable[[Term], Term]) -> Term:
    """The rate of a condition is 0, and has no value on its edge."""
    *branches, (otherwise, _) = calculus.branches_of(term)
    found = rate(otherwise)
    for value, condition in reversed(branches):
        found = calculus.cases([(rate(value), add(condition, rate(condition)))], found)
    return found


def _of_extreme(term: Term, rate: Callable[[Term], Term]) -> Term:
    """The rate of the member that attains it. Where several do, this divides by zero."""
    body, index, first, last = term.args
    value = fresh(hidden("extreme"), {*body.free, *rate(body).free})
    attains = calculus.indicator(body, "=", value)
    is_alone = calculus.indicator(build.summation(attains, index, first, last), "=", ONE)
    chosen = build.summation(mul(attains, rate(body)), index, first, last)
    return substitute(div(chosen, is_alone), {value: term})


def _of_exponential(matrix: Term, rate: Term) -> Term:
    """A corner of the exponential of a block triangular matrix."""
    order, zero = matrix.shape.rows, build.zeros(matrix.shape)
    whole = build.operation("exponential", [build.block([[matrix, rate], [zero, matrix]])])
    return mul(
        build.block([[build.identity(order), zero]]), whole, build.block([[zero], [build.identity(order)]])
    )


def _of_root(root: Term, rate: Term) -> Term:
    """The X with RX + XR = `rate`, for the symmetric root R."""
    order = root.shape.rows
    unit = build.identity(order)
    stacked = mul(
        inverse(add(build.kron(unit, root), build.kron(root, unit))), build.operation("vec", [rate])
    )
    row, column = (fresh(build.index(name), stacked.free) for name in ("row", "column"))
    place = add(mul(sub(column, ONE), build.size_term(order)), row)
    return build.table(build.entry(stacked, place), row, column, root.shape)


def _of_pseudoinverse(term: Term, rate: Term) -> Term:
    """It divides by zero unless the rank is full, and so stays the same nearby."""
    matrix = term.args[0]
    left = sub(build.identity(matrix.shape.rows), mul(matrix, term))
    right = sub(build.identity(matrix.shape.cols), mul(term, matrix))
    across = add(
        mul(term, transpose(term), transpose(rate), left), mul(right, transpose(rate), transpose(term), term)
    )
    return div(sub(across, mul(term, rate, term)), calculus.has_quality(matrix, "full rank"))


def _inner(left: Term, right: Term) -> Term:
    return build.trace(mul(transpose(left), right))


def _of_power(term: Term, rate: Callable[[Term], Term], moving: list[int]) -> Term:
    base, exponent = term.args
    value = constant_value(exponent)
    if (square := squared_norm(term)) is not None:
        return rate(power(_inner(square[0], square[0]), build.number(square[1])))
    if value == 0:
        return build.zeros(term.shape)
    lowered = sub(exponent, ONE) if value is None else build.number(value - 1)
    if term.is_scalar:
        through_base = mul(exponent, power(base, lowered), rate(base))
        if 1 not in moving:
            return through_base
        return add(through_base, mul(term, function("log", base), rate(exponent)))
    if value is not None and value < 0:
        return rate(power(inverse(base), build.number(-value)))
    if value is not None and value.denominator == 2:
        root = power(base, HALF)
        return _of_root(root, rate(base)) if value < 1 else rate(mul(base, power(base, lowered)))
    if exponent is TWO:
        return rate(mul(base, base))
    if build.as_size(lowered) is None or (value is None and exponent.op not in ("size", "index")):
        raise BeyondError("the witness cannot differentiate this power of a matrix")
    k = fresh(build.index("k"), {*term.free, *rate(base).free})
    summand = mul(power(base, k), rate(base), power(base, sub(lowered, k)))
    return build.summation(summand, k, build.ZERO, lowered)
