"""The mean of a term under a law: exactly for a polynomial or a finite law, and otherwise by an integral.

A probability over several variables is estimated from draws.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from math import ceil, inf
from typing import TYPE_CHECKING

from derive.terms import DISTRIBUTIONS, Property, Term, bare, build, calculus, fresh, probability, substitute
from derive.witness.analysis.batch import total
from derive.witness.evaluate import matrices, scalars
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Value, as_matrix, entries, matrix, scale
from derive.witness.evaluate.quadrature import MAX_OUTCOMES, TOO_MANY, normal_rule
from derive.witness.evaluate.scalars import ONE, Real
from derive.witness.finding import DivergentError, LimitError, NoValueError, UndefinedError
from derive.witness.laws import rows
from derive.witness.laws.joint_laws import in_simpler_laws, peeled
from derive.witness.laws.separation import separated
from derive.witness.patterns import degree, hidden

if TYPE_CHECKING:
    from derive.witness.construct.instance import Instance

Rule = list[tuple[Real, Value]]  # weights and points
_MOST_DEGREE = 24
_MOST_NESTED = 2
_NESTED_DIGITS = 6  # more would take too long
_RULE_DIGITS = 14  # the weights of a rule lose some
_CONDITIONS = ("indicator", "has", "logic")
_JOINT = ("multinomial", "Dirichlet", "Wishart", "inverse Wishart")


def average(env: Environment, term: Term) -> Value:
    body, variable, law = term.args
    if variable not in body.free:
        return env.value(body)
    if law.op not in probability.LAWS:
        parts = [(w, probability.average(body, variable, part)) for w, part in rows.components(env, law)]
        return total(scale(_in_place_of(term, env, part), weight) for weight, part in parts)
    require_in_range(env, law)
    if _count_of_integrals(term) > 1 and (apart := separated(term)) is not None:
        with suppress(UndefinedError):
            return env.value(apart)
    if _is_simulated(term):
        from derive.witness.laws import sampling  # it loads NumPy

        return sampling.chance(env, *peeled(term))
    _require_within_reach(term)
    if law.data in _JOINT or (law.data == "shifted t" and not variable.is_scalar):
        root = fresh(hidden("root", law.args[0].shape), term.free)
        simpler = in_simpler_laws(term, env.instance.dimensions(variable.shape)[0], root)
        inner = env.bind({root: _root(env.value(law.args[0]))}) if "Wishart" in law.data else env
        return _in_place_of(term, inner, simpler)
    if (rule := _rule(env, term)) is not None:
        return _by_rule(env, term, rule)
    if rows.is_finite(law):
        return _by_counting(env, term)
    with _aiming_at(env.instance, _NESTED_DIGITS if _count_of_integrals(term) > 1 else env.instance.digits):
        value = _in_place_of(term, env, _as_integral(term))
    if body.op == "average" and degree_of(body, variable) <= _MOST_DEGREE:
        raise NoValueError("a mean of means is finite, but the whole mean may not exist")
    return value


@contextmanager
def _aiming_at(instance: Instance, digits: int) -> Iterator[None]:
    before, instance.digits = instance.digits, digits
    try:
        yield
    finally:
        instance.digits = before


def _in_place_of(term: Term, env: Environment, other: Term) -> Value:
    """The value of another term with the same meaning, or of a part without which `term` has none."""
    try:
        return env.value(other)
    except DivergentError as error:
        raise DivergentError(term, error.side if error.term is other else 0) from None


def _by_rule(env: Environment, term: Term, rule: Rule) -> Value:
    body, variable, law = term.args
    values = []
    for weight, point in rule:
        inner = env.bind({variable: point})
        try:
            values.append(scale(inner.value(body), weight))
        except DivergentError:
            if not inner.value(probability.pdf(law, variable)) > 0:
                raise NoValueError("a mean does not exist at a value that is never taken") from None
            raise DivergentError(term) from None
    return total(values)


def _by_counting(env: Environment, term: Term) -> Value:
    index, mass, body = _on_integers(term)
    lower, upper = map(scalars.integer, rows.ends(env, term.args[2]))
    if upper - lower > MAX_OUTCOMES:
        raise LimitError(TOO_MANY)
    taken = [
        at for k in range(lower, upper + 1) if not rows.is_nought((at := env.at_index(index, k)).value(mass))
    ]
    return total(scale(_in_place_of(term, at, body), at.value(mass)) for at in taken)


@lru_cache(maxsize=4096)
def _is_in_range(law: Term) -> Term:
    return calculus.all_of(
        *(
            calculus.has_quality(fact.term, fact.quality)
            if isinstance(fact, Property)
            else calculus.indicator(fact.lhs, fact.sign, fact.rhs)
            for fact in rows.ranges(law)
        )
    )


def require_in_range(env: Environment, law: Term) -> None:
    if env.value(_is_in_range(law)) != 1:
        raise UndefinedError(f"a parameter of the {law.data} law is out of range")


def _root(square: Value) -> Value:
    return matrices.gram_root(square).transpose() if matrices.is_matrix(square) else scalars.sqrt(square)


def is_condition(term: Term) -> bool:
    term = bare(term)
    return term.op in _CONDITIONS or (term.op == "mul" and all(map(is_condition, term.args)))


@lru_cache(maxsize=4096)
def _is_simulated(term: Term) -> bool:
    body, draws = peeled(term)
    count = sum(1 if x.is_scalar else 2 for x, law in draws if not rows.is_finite(law))
    is_plain = not body.contains("average", "integral", "series", "expect", "var", "cov", "optimum", "limit")
    return count > 1 and is_condition(body) and is_plain


@lru_cache(maxsize=4096)
def _effort(term: Term) -> tuple[int, float]:
    """How many integrals are nested in the means that it begins with, and how many nodes the others take."""
    if term.op != "average":
        return 0, 1
    body, variable, law = term.args
    depth, count = _effort(body)
    if (order := degree_of(body, variable)) <= _MOST_DEGREE:
        return depth, count * (2 if law.data == "Bernoulli" else order + 1)
    return (depth, 2 * count) if rows.is_finite(law) or law.data == "normal" else (depth + 1, count)


@lru_cache(maxsize=4096)
def _count_of_integrals(term: Term) -> int:
    """Among the means that it begins with. Those under a normal law may turn out to have a closed form."""
    if term.op != "average":
        return 0
    body, variable, law = term.args
    return _count_of_integrals(body) + (degree_of(body, variable) == inf and not rows.is_finite(law))


def _require_within_reach(term: Term) -> None:
    depth, count = _effort(term)
    if depth > _MOST_NESTED:
        raise LimitError(f"a mean passes the limit of {_MOST_NESTED} nested integrals")
    if count > MAX_OUTCOMES:
        raise LimitError(TOO_MANY)


@lru_cache(maxsize=8192)
def degree_of(term: Term, variable: Term) -> float:
    """A bound on the degree in the variable, which may stand in the laws of inner means; or infinity."""

    def known(part: Term) -> float | None:
        if variable not in part.free:
            return 0
        return 1 if part is variable else _degree_of_mean(part, variable) if part.op == "average" else None

    return degree(term, known)


def _degree_of_mean(mean: Term, variable: Term) -> float:
    body, inner, law = mean.args
    own = 0 if inner is variable else degree_of(body, variable)
    if variable not in law.free:
        return own
    orders = [degree_of(parameter, variable) for parameter in law.args]
    polynomial = rows.POLYNOMIAL_IN.get(rows.family(law), ())
    if any(order == inf or (order and k not in polynomial) for k, order in enumerate(orders)):
        return inf
    power = 1 if law.data in ("Bernoulli", "categorical") else degree_of(body, inner)
    if power == inf:
        return inf
    if law.data == "normal":
        return own + ceil(power * max(orders[0], orders[1] / 2))
    return own + power * sum(orders)


def _rule(env: Environment, term: Term) -> Rule | None:
    """One that is exact for the body, if that is a polynomial and the law has the moments."""
    body, variable, law = term.args
    order = degree_of(body, variable)
    if order > _MOST_DEGREE:
        return None
    if law.data == "normal" and not variable.is_scalar:
        mean, root = env.value(law.args[0]), _root(env.value(law.args[1]))
        rule = normal_rule(root.ncols(), int(order))
        return [(weight, mean + root * matrix(len(z), 1, z)) for weight, z in rule]
    if not variable.is_scalar or (rows.family(law) and law.data not in rows.MOMENTS):
        return None
    # The weights are kept where the parameters are, since inner means ask for them again and again.
    home = env
    while home.parent is not None and home.bound.isdisjoint(env.instance.layout.needs(law)[0]):
        home = home.parent
    if (law, order) not in home.inner:
        home.inner[law, order] = _interpolating(home, law, int(order))
    found: Rule | None = home.inner[law, order]
    return found


def _interpolating(env: Environment, law: Term, order: int) -> Rule | None:
    lower, upper = rows.stretches_with_mass(env, law)[0]
    if rows.is_finite(law) and upper <= lower + order:  # type: ignore[operator]
        return None
    moments = [ONE, *(_moment(env, law, k) for k in range(1, order + 1))]
    if any(moment is None for moment in moments):
        return None
    env.instance.spend(order * order)
    points = rows.nodes(lower, upper, order + 1, rows.is_discrete(law))
    powers = matrices.from_rows(
        [[scalars.integer_power(x, k) for x in points] for k in range(order + 1)], order + 1
    )
    weights = entries(matrices.inverse(powers) * as_matrix(matrix(order + 1, 1, moments)))
    return list(zip(weights, points, strict=True))


def _moment(env: Environment, law: Term, order: int) -> Real | None:
    if rows.family(law):
        return rows.MOMENTS[law.data](order, *map(env.value, law.args))
    power = build.power(law.args[1], build.number(order))
    with suppress(DivergentError), _aiming_at(env.instance, _RULE_DIGITS):
        return env.value(calculus.integral(_times_density(power, law.args[0]), law.args[1]))
    return None


@lru_cache(maxsize=4096)
def _on_integers(term: Term) -> tuple[Term, Term, Term]:
    """An index for the variable, so that it may stand as an exponent; and the mass and the body there."""
    body, variable, law = term.args
    index = fresh(build.index(variable.key), term.free)
    return index, DISTRIBUTIONS[law.data].density(index, *law.args), substitute(body, {variable: index})


@lru_cache(maxsize=4096)
def _as_integral(term: Term) -> Term:
    """The mean as an integral or a series. So are the inner ones that need it, so that their edges show."""
    body, variable, law = term.args
    if variable in law.free:
        renamed = fresh(variable, {*body.free, *law.free})
        body, variable = substitute(body, {variable: renamed}), renamed
    if body.op == "average" and _needs_integral(body):
        body = _as_integral(body)
    _, lower, upper = rows.support(law)
    if rows.is_discrete(law):
        index, mass, inside = _on_integers(probability.average(body, variable, law))
        return calculus.series(build.mul(mass, inside), index, lower)
    if law.op == "with_density":
        return calculus.integral(_times_density(body, probability.density_formula(law, variable)), variable)
    formula = DISTRIBUTIONS[law.data].density(variable, *law.args)
    return calculus.integral(build.mul(formula, body), variable, lower, upper)


def _needs_integral(mean: Term) -> bool:
    body, variable, law = mean.args
    is_plain = law.op in probability.LAWS and (variable.is_scalar or law.data == "normal")
    return (
        is_plain and law.data not in _JOINT and not rows.is_finite(law) and degree_of(body, variable) == inf
    )


def _times_density(body: Term, density: Term) -> Term:
    """The product, in which the body has to exist only where the density is not plainly 0."""
    density, zero = bare(density), build.zeros(body.shape)
    if build.is_zero(density):
        return zero
    if density.op == "pdf":
        return _times_density(body, probability.density_formula(*density.args))
    if density.op == "cases":
        *branches, last = [(_times_density(body, f), met) for f, met in calculus.branches_of(density)]
        return calculus.cases(branches, last[0])
    factors = density.args if density.op == "mul" else (density,)
    if conditions := [factor for factor in factors if is_condition(factor)]:
        rest = build.mul(*(factor for factor in factors if factor not in conditions))
        return calculus.cases([(_times_density(body, rest), calculus.all_of(*conditions))], zero)
    return build.mul(density, body)
