"""The table of distributions."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

from derive.terms import build
from derive.terms.build import HALF, INFINITY, ONE, PI, TWO, ZERO, add, div, mul, neg, power, sub
from derive.terms.calculus import MINUS_INFINITY
from derive.terms.facts import Property, Relation
from derive.terms.sizes import SCALAR, Shape
from derive.terms.term import Term
from derive.terms.traverse import fresh


class Support(NamedTuple):
    """Where a law lives: between two ends, which are open for reals and closed for integers.

    "counts" and "simplex" are vectors of integers and of positive reals that add up to `upper`.
    """

    kind: Literal["reals", "integers", "counts", "simplex", "definite"]
    lower: Term = MINUS_INFINITY
    upper: Term = INFINITY


class DistributionRow(NamedTuple):
    """Each function takes the parameters; `density` takes a point of the support first."""

    spellings: tuple[str, ...]  # names, in any upright or calligraphic font; the first is printed
    parameters: tuple[str, ...]
    ranges: Callable[..., tuple[Relation | Property, ...]]
    support: Callable[..., Support]
    density: Callable[..., Term]
    shape: Callable[..., Shape] = lambda *_: SCALAR  # of a value
    scripts: int = 0  # how many of the parameters are written as a subscript


def _exp(term: Term) -> Term:
    return build.function("exp", term)


def _gamma(term: Term) -> Term:
    return build.function("gamma", term)


def _factorial(term: Term) -> Term:
    return build.function("factorial", term)


def _half(term: Term) -> Term:
    return div(term, TWO)


def _dimension(term: Term) -> Term:
    return build.size_term(term.shape.rows)


def _over_entries(fold: Callable[..., Term], body: Callable[..., Term], *vectors: Term) -> Term:
    """The sum or the product of `body` of the entries of these vectors."""
    k = fresh(build.index("k"), {variable for vector in vectors for variable in vector.free})
    return fold(body(*(build.entry(vector, k) for vector in vectors)), k, ONE, _dimension(vectors[0]))


def total(vector: Term) -> Term:
    """The sum of the entries."""
    return _over_entries(build.summation, lambda entry: entry, vector)


def _positive(*terms: Term) -> tuple[Relation | Property, ...]:
    return tuple(Relation(t, ">", ZERO) if t.is_scalar else Property(t, "positive") for t in terms)


def _definite(term: Term) -> tuple[Relation | Property, ...]:
    return _positive(term) if term.is_scalar else (Property(term, "positive definite"),)


def _probability(p: Term) -> tuple[Relation | Property, ...]:
    return Relation(p, "≥", ZERO), Relation(p, "≤", ONE)


def _probabilities(p: Term) -> tuple[Relation | Property, ...]:
    return Property(p, "nonnegative"), Relation(total(p), "=", ONE)


def _count(n: Term) -> tuple[Relation | Property, ...]:
    return () if n.op == "size" else (Property(n, "integer"), Relation(n, "≥", ZERO))


def _distance(x: Term, centre: Term, spread: Term) -> Term:
    """The squared Mahalanobis distance."""
    gap = sub(x, centre)
    return (
        div(power(gap, TWO), spread) if x.is_scalar else mul(build.transpose(gap), build.inverse(spread), gap)
    )


def _volume(factor: Term, spread: Term) -> Term:
    """√det(factor · spread)."""
    if spread.is_scalar:
        return build.function("sqrt", mul(factor, spread))
    return mul(power(factor, _half(_dimension(spread))), build.function("sqrt", build.det(spread)))


def _normal(x: Term, mean: Term, variance: Term) -> Term:
    return div(_exp(neg(_half(_distance(x, mean, variance)))), _volume(mul(TWO, PI), variance))


def _gamma_density(x: Term, shape: Term, rate: Term) -> Term:
    return mul(div(power(rate, shape), _gamma(shape)), power(x, sub(shape, ONE)), _exp(neg(mul(rate, x))))


def _inverse_gamma(x: Term, shape: Term, rate: Term) -> Term:
    return mul(
        div(power(rate, shape), _gamma(shape)), power(x, sub(neg(shape), ONE)), _exp(neg(div(rate, x)))
    )


def _beta(x: Term, a: Term, b: Term) -> Term:
    return div(mul(power(x, sub(a, ONE)), power(sub(ONE, x), sub(b, ONE))), build.function("beta", a, b))


def _successes(k: Term, n: Term, p: Term) -> Term:
    return mul(power(p, k), power(sub(ONE, p), sub(n, k)))


def _student(x: Term, degrees: Term, centre: Term, spread: Term) -> Term:
    exponent = _half(add(degrees, _dimension(x)))
    normaliser = div(_gamma(exponent), mul(_gamma(_half(degrees)), _volume(mul(degrees, PI), spread)))
    return mul(normaliser, power(add(ONE, div(_distance(x, centre, spread), degrees)), neg(exponent)))


def _fisher(x: Term, m: Term, n: Term) -> Term:
    tail = power(add(ONE, div(mul(m, x), n)), neg(_half(add(m, n))))
    top = mul(power(div(m, n), _half(m)), power(x, sub(_half(m), ONE)), tail)
    return div(top, build.function("beta", _half(m), _half(n)))


def _multinomial(x: Term, n: Term, p: Term) -> Term:
    return mul(
        _factorial(n), _over_entries(build.product, lambda c, q: div(power(q, c), _factorial(c)), x, p)
    )


def _dirichlet(x: Term, weights: Term) -> Term:
    parts = _over_entries(build.product, lambda t, a: div(power(t, sub(a, ONE)), _gamma(a)), x, weights)
    return mul(_gamma(total(weights)), parts)


def _wishart_normaliser(scale: Term, degrees: Term) -> Term:
    d, j = _dimension(scale), fresh(build.index("j"), degrees.free)
    gammas = build.product(_gamma(_half(add(degrees, ONE, neg(j)))), j, ONE, d)
    return mul(
        power(TWO, _half(mul(degrees, d))), power(PI, div(mul(d, sub(d, ONE)), build.number(4))), gammas
    )


def _wishart(x: Term, scale: Term, degrees: Term) -> Term:
    top = power(build.det(x), _half(add(degrees, neg(_dimension(x)), neg(ONE))))
    bottom = mul(_wishart_normaliser(scale, degrees), power(build.det(scale), _half(degrees)))
    return mul(div(top, bottom), _exp(neg(_half(build.trace(mul(build.inverse(scale), x))))))


def _inverse_wishart(x: Term, scale: Term, degrees: Term) -> Term:
    top = power(build.det(scale), _half(degrees))
    bottom = mul(
        _wishart_normaliser(scale, degrees), power(build.det(x), _half(add(degrees, _dimension(x), ONE)))
    )
    return mul(div(top, bottom), _exp(neg(_half(build.trace(mul(scale, build.inverse(x)))))))


def _wishart_ranges(scale: Term, degrees: Term) -> tuple[Relation | Property, ...]:
    return *_definite(scale), Relation(degrees, ">", sub(_dimension(scale), ONE))


def _everywhere(*_: Term) -> Support:
    return Support("reals")


def _above_zero(*_: Term) -> Support:
    return Support("reals", ZERO)


def _like_first(first: Term, *_: Term) -> Shape:
    return first.shape


DISTRIBUTIONS: dict[str, DistributionRow] = {
    "normal": DistributionRow(
        ("N", "Normal", "Norm", "Gaussian", "MVN"),
        ("mean", "variance"),
        lambda _, variance: _definite(variance),
        _everywhere,
        _normal,
        _like_first,
    ),
    "log-normal": DistributionRow(
        ("LogNormal", "Lognormal", "LogN"),
        ("mean", "variance"),
        lambda _, variance: _positive(variance),
        _above_zero,
        lambda x, mean, variance: div(_normal(build.function("log", x), mean, variance), x),
    ),
    "Bernoulli": DistributionRow(
        ("Bernoulli", "Bern", "Ber"),
        ("probability",),
        _probability,
        lambda _: Support("integers", ZERO, ONE),
        lambda k, p: _successes(k, ONE, p),
    ),
    "binomial": DistributionRow(
        ("Binomial", "Bin", "Binom"),
        ("trials", "probability"),
        lambda n, p: (*_count(n), *_probability(p)),
        lambda n, _: Support("integers", ZERO, n),
        lambda k, n, p: mul(build.function("binomial", n, k), _successes(k, n, p)),
    ),
    "Poisson": DistributionRow(
        ("Poisson", "Pois", "Poiss", "Poi", "Po"),
        ("rate",),
        _positive,
        lambda _: Support("integers", ZERO),
        lambda k, rate: div(mul(power(rate, k), _exp(neg(rate))), _factorial(k)),
    ),
    "geometric": DistributionRow(
        ("Geometric", "Geom", "Geo"),
        ("probability",),
        lambda p: (*_positive(p), Relation(p, "≤", ONE)),
        lambda _: Support("integers", ONE),
        lambda k, p: mul(p, power(sub(ONE, p), sub(k, ONE))),
    ),
    "categorical": DistributionRow(
        ("Categorical", "Cat"),
        ("probabilities",),
        _probabilities,
        lambda p: Support("integers", ONE, _dimension(p)),
        lambda k, p: build.entry(p, k),
    ),
    "multinomial": DistributionRow(
        ("Multinomial", "Mult", "Multi"),
        ("trials", "probabilities"),
        lambda n, p: (*_count(n), *_probabilities(p)),
        lambda n, _: Support("counts", ZERO, n),
        _multinomial,
        lambda _, p: p.shape,
    ),
    "uniform": DistributionRow(
        ("Uniform", "Unif", "U"),
        ("lower", "upper"),
        lambda a, b: (Relation(a, "<", b),),
        lambda a, b: Support("reals", a, b),
        lambda _, a, b: div(ONE, sub(b, a)),
    ),
    "beta": DistributionRow(
        ("Beta", "Bet", "Be"), ("a", "b"), _positive, lambda *_: Support("reals", ZERO, ONE), _beta
    ),
    "Dirichlet": DistributionRow(
        ("Dirichlet", "Dir"),
        ("weights",),
        _positive,
        lambda _: Support("simplex", ZERO, ONE),
        _dirichlet,
        _like_first,
    ),
    "Laplace": DistributionRow(
        ("Laplace", "Lap"),
        ("centre", "scale"),
        lambda _, scale: _positive(scale),
        _everywhere,
        lambda x, centre, b: div(_exp(neg(div(build.function("abs", sub(x, centre)), b))), mul(TWO, b)),
    ),
    "Cauchy": DistributionRow(
        ("Cauchy",),
        ("centre", "scale"),
        lambda _, scale: _positive(scale),
        _everywhere,
        lambda x, centre, s: div(s, mul(PI, add(power(sub(x, centre), TWO), power(s, TWO)))),
    ),
    "exponential": DistributionRow(
        ("Exponential", "Exp", "Expo"),
        ("rate",),
        _positive,
        _above_zero,
        lambda x, rate: mul(rate, _exp(neg(mul(rate, x)))),
    ),
    "gamma": DistributionRow(
        ("Gamma", "Gam", "Ga"), ("shape", "rate"), _positive, _above_zero, _gamma_density
    ),
    "inverse gamma": DistributionRow(
        ("InverseGamma", "InvGamma", "Inv-Gamma", "IG"),
        ("shape", "rate"),
        _positive,
        _above_zero,
        _inverse_gamma,
    ),
    "chi-squared": DistributionRow(
        (r"\chi^2",),
        ("degrees",),
        _positive,
        _above_zero,
        lambda x, k: _gamma_density(x, _half(k), HALF),
        scripts=1,
    ),
    "t": DistributionRow(
        ("t",),
        ("degrees",),
        _positive,
        _everywhere,
        lambda x, degrees: _student(x, degrees, ZERO, ONE),
        scripts=1,
    ),
    "shifted t": DistributionRow(
        ("t",),
        ("degrees", "centre", "spread"),
        lambda degrees, _, spread: (*_positive(degrees), *_definite(spread)),
        _everywhere,
        _student,
        lambda _, centre, __: centre.shape,
        scripts=1,
    ),
    "F": DistributionRow(("F",), ("numerator", "denominator"), _positive, _above_zero, _fisher, scripts=2),
    "Wishart": DistributionRow(
        ("Wishart", "W"),
        ("scale", "degrees"),
        _wishart_ranges,
        lambda *_: Support("definite"),
        _wishart,
        _like_first,
    ),
    "inverse Wishart": DistributionRow(
        ("InverseWishart", "InvWishart", "Inv-Wishart", "IW"),
        ("scale", "degrees"),
        _wishart_ranges,
        lambda *_: Support("definite"),
        _inverse_wishart,
        _like_first,
    ),
}
RATED = ("exponential", "gamma", "inverse gamma")  # their last parameter is a rate, or for others a scale
_SPELLED = re.compile(r"\\(math[a-z]+|boldsymbol)|\\(?=Gamma)|[-{} ]")


def _plain(spelling: str) -> str:
    word = _SPELLED.sub("", spelling)
    return word.lower() if len(word) > 2 else word


@lru_cache(maxsize=1024)
def distribution_named(spelling: str, count: int | None = None) -> str | None:
    """The distribution that is spelled so in any font; of several, the one with `count` parameters."""
    word = _plain(spelling)
    found = [name for name, row in DISTRIBUTIONS.items() if word in map(_plain, row.spellings)]
    fitting = [name for name in found if len(DISTRIBUTIONS[name].parameters) == count]
    return next(iter(fitting or found), None)
