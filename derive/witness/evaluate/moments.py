"""Expectations as exact finite sums: over the outcomes of finite sources, and the nodes of a normal rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import inf, prod
from random import Random
from typing import TYPE_CHECKING, cast

from flint import fmpq

from derive.terms import Term, bare, build, split_moment
from derive.witness.evaluate import matrices
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Value, entries, is_zero, matrix
from derive.witness.evaluate.quadrature import MAX_OUTCOMES, TOO_MANY, Point, normal_rule
from derive.witness.evaluate.scalars import ONE, ZERO, Real, is_exact, sign
from derive.witness.finding import BeyondError, LimitError
from derive.witness.patterns import symbols_in

if TYPE_CHECKING:
    from derive.witness.random.layout import NoiseSource

Outcomes = list[tuple[Real, Environment]]
_NORMAL_DRAWS = 3
_DEPENDED_ON = "a condition on a normal variable that others depend on"


def moment(env: Environment, term: Term) -> Value:
    operands, given = split_moment(term)
    outcomes = _outcomes(env, operands * 2 if term.op == "var" else operands, given)
    env.instance.spend(2 * len(outcomes))
    weights = matrix(1, len(outcomes), [weight for weight, _ in outcomes])
    rows, cols = env.instance.dimensions(term.shape)
    tables = [[entries(inner.value(operand)) for _, inner in outcomes] for operand in operands]
    left, right = (matrices.from_rows(tables[k], len(tables[k][0])) for k in (0, -1))
    if term.op == "expect":
        result = matrix(rows, cols, entries(weights * left))
    else:
        weighted = [[weight * x for x in row] for (weight, _), row in zip(outcomes, tables[0], strict=True)]
        second = matrices.from_rows(weighted, rows).transpose() * right
        result = second - (weights * left).transpose() * (weights * right)
    return result[0, 0] if term.is_scalar else result


def _outcomes(env: Environment, operands: Sequence[Term], given: Sequence[Term]) -> Outcomes:
    layout = env.instance.layout
    given = [term for term in given if layout.sources_in([term])]
    folded = [term for term in given if layout.own.get(bare(term)) in layout.folds]
    if any(layout.tilted or not sign(matrices.as_matrix(env.value(build.var(x))).det()) for x in folded):
        raise BeyondError(_DEPENDED_ON)
    # With a regular variance, the value of a folded symbol tells the outcome of each of its sources.
    told = layout.sources_in(folded)
    sources = tuple(source for source in layout.sources_in([*operands, *given]) if source not in told)
    if not sources:
        return [(ONE, env)]
    normal = [source for source in sources if source.is_normal]
    degree = sum(layout.normal_degree(operand, given) for operand in operands) if normal else 0
    if degree == inf:
        raise BeyondError("a moment of a normal variable that is not a polynomial in it")
    key = (sources, degree if layout.folds else degree // 2, *given)
    if key not in env.inner:
        outcomes = finite_outcomes(env, [source for source in sources if not source.is_normal])
        given = [term for term in given if term not in folded]
        mixed = [term for term in given if any(source.is_normal for source in layout.sources_in([term]))]
        if len(mixed) < len(given):
            outcomes = _matching(env, outcomes, [term for term in given if term not in mixed])
        if mixed and any(source.is_part for source in (*normal, *told)):
            raise BeyondError(_DEPENDED_ON)
        for magnitude in (source for source in normal if source.is_part):
            outcomes = _with_magnitude(outcomes, magnitude, int(degree))
        if whole := [source for source in normal if not source.is_part]:
            nodes = _nodes(env, outcomes, whole, int(degree), mixed)
            if len(outcomes) * len(nodes) > MAX_OUTCOMES:
                raise LimitError(TOO_MANY)
            outcomes = [(p * w, inner.on_outcome(dict(node))) for p, inner in outcomes for w, node in nodes]
        env.inner[key] = outcomes
    return cast(Outcomes, env.inner[key])


def _with_magnitude(outcomes: Outcomes, magnitude: NoiseSource, degree: int) -> Outcomes:
    if len(outcomes) * (degree + 1) > MAX_OUTCOMES:
        raise LimitError(TOO_MANY)
    return [
        (p * weight, inner.on_outcome({magnitude.name: Point(ONE, [node])}))
        for p, inner in outcomes
        for weight, node in inner.instance.joint.band(inner, magnitude).rule(degree)
    ]


def finite_outcomes(env: Environment, sources: Sequence[NoiseSource]) -> Outcomes:
    """The joint outcomes, nested by source, so that what depends on few sources is computed seldom."""
    key = tuple(sources)
    if not sources:
        return [(ONE, env)]
    if key not in env.inner:
        points = [env.instance.joint.points(source) for source in sources]
        if prod(map(len, points)) > MAX_OUTCOMES:
            raise LimitError(TOO_MANY)
        outer = product(finite_outcomes(env, sources[:-1]), points[-1])
        found = [
            (p * point.weight, inner.on_outcome({sources[-1].name: point})) for (p, inner), point in outer
        ]
        tilted = env.instance.layout.tilted
        if sources[-1] in tilted and all(source in sources for source in tilted):
            found = [(p * env.instance.joint.tilt(inner), inner) for p, inner in found]
        env.inner[key] = found
    return cast(Outcomes, env.inner[key])


def _matching(env: Environment, outcomes: Outcomes, given: Sequence[Term]) -> Outcomes:
    """The outcomes on which `given` has the value that it has now."""
    instance = env.instance
    instance.spend(len(outcomes))
    for term in given:
        now, sources = env.value(term), instance.layout.sources_in([term])
        outcomes = [(weight, inner) for weight, inner in outcomes if is_zero(inner.value(term) - now)]
        if not all(map(is_exact, entries(now))) and not _agree(env, outcomes, sources):
            instance.guessed = True
        if len(symbols_in([term])) > 1:
            # Drawn values seldom collide, so x + y tells as much here as x and y together.
            instance.special.add("a condition made of several symbols may tell less at other values of them")
    total = sum((weight for weight, _ in outcomes), ZERO)
    return [(weight / total, inner) for weight, inner in outcomes]


def _agree(env: Environment, outcomes: Outcomes, sources: Sequence[NoiseSource]) -> bool:
    return all(inner.value(s.name) is env.value(s.name) for _, inner in outcomes for s in sources)


def normal_points(
    env: Environment, sources: Sequence[NoiseSource], noise: Sequence[Real]
) -> dict[Term, Point]:
    joint, points, start = env.instance.joint, {}, 0
    for source in sources:
        own = noise[start : start + joint.dimension(source)]
        start += len(own)
        if source.is_part:
            own = [joint.band(env, source).inside(own[0])]
        points[source.name] = Point(ONE, own)
    return points


def _nodes(
    env: Environment, outcomes: Outcomes, sources: Sequence[NoiseSource], degree: int, given: Sequence[Term]
) -> list[tuple[Real, dict[Term, Point]]]:
    """Given A z, a standard normal z keeps its part in the rows of A, and the rest is drawn afresh."""
    layout = env.instance.layout
    dimension = sum(map(env.instance.joint.dimension, sources))
    rule = normal_rule(dimension, degree)
    if not given:
        return [(weight, normal_points(env, sources, node)) for weight, node in rule]
    functions = layout.randomness.functions
    given = [term for term in given if term not in functions or not set(functions[term]) <= set(given)]
    held = layout.sources_in(given)
    finite = [source for source in held if not source.is_normal]
    if any(layout.normal_degree(term) > 1 for term in given) or not _agree(env, outcomes, finite):
        raise BeyondError("a condition that is not linear in normal variables")
    now: list[Real] = []
    for s in sources:
        now += env.value(s.name).noise if s in held else [ZERO] * env.instance.joint.dimension(s)

    def observed(noise: Sequence[Real]) -> list[Real]:
        inner = env.bind(normal_points(env, sources, noise))
        return [x for term in given for x in entries(inner.value(term))]

    origin = observed([ZERO] * dimension)
    units = matrices.identity(dimension).tolist()
    slopes = [[x - y for x, y in zip(observed(unit), origin, strict=True)] for unit in units]
    unseen = matrices.null_space(matrices.from_rows(slopes, len(origin)).transpose())
    free = matrices.projector(unseen, dimension)
    start = matrix(dimension, 1, now)
    return [
        (w, normal_points(env, sources, entries(start + free * (matrix(dimension, 1, node) - start))))
        for w, node in rule
    ]


def every_outcome(env: Environment, terms: Sequence[Term], seed: int | None) -> Iterator[Environment]:
    """The outcomes on which a relation between random terms must hold; of a normal source, a few.

    Those are round numbers if `seed` is None, and otherwise in general position.
    """
    instance = env.instance
    if not instance.layout.sources:
        yield env
        return
    sources = instance.layout.sources_in(terms)
    normal = [source for source in sources if source.is_normal]
    dimension = sum(map(instance.joint.dimension, normal))
    for _, inner in finite_outcomes(env, [source for source in sources if not source.is_normal]):
        instance.spend(1)
        if not normal:
            yield inner
            continue
        for draw in range(_NORMAL_DRAWS):
            drawn = inner.on_outcome(normal_points(inner, normal, instance.normal_draw(draw, dimension)))
            yield drawn if seed is None else nearby(drawn, _NORMAL_DRAWS * seed + draw)


def nearby(outcome: Environment, seed: int) -> Environment:
    """The outcome with its normal draws moved a little, and so off any set of probability 0."""
    sources = outcome.instance.layout.sources
    normal = [name for name, source in sources.items() if source.is_normal and name in outcome.bound]
    if not normal or outcome.parent is None:
        return outcome
    rng = Random(seed)
    moved = {
        name: Point(ONE, [x + fmpq(rng.randrange(1, 10**6), 10**9 + 7) for x in outcome.values[name].noise])
        for name in normal
    }
    return outcome.parent.on_outcome(moved)
