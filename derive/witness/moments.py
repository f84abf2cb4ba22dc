"""Expectations as exact finite sums: over the outcomes of finite sources, and the nodes of a normal rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import inf, prod
from typing import TYPE_CHECKING, cast

from derive.terms import Term
from derive.witness import matrices
from derive.witness.finding import BeyondError, LimitError
from derive.witness.matrices import Value, entries, is_zero, matrix
from derive.witness.noise import MAX_OUTCOMES, TOO_MANY, Point, half_normal_rule, normal_rule
from derive.witness.patterns import split_moment
from derive.witness.scalars import ONE, ZERO, Real, is_exact
from derive.witness.scope import Scope

if TYPE_CHECKING:
    from derive.witness.layout import Source

Outcomes = list[tuple[Real, Scope]]
_NORMAL_DRAWS = 3


def moment(scope: Scope, term: Term) -> Value:
    operands, given = split_moment(term)
    outcomes = _outcomes(scope, operands * 2 if term.op == "var" else operands, given)
    scope.instance.spend(2 * len(outcomes))
    weights = matrix(1, len(outcomes), [weight for weight, _ in outcomes])
    rows, cols = scope.instance.dimensions(term.shape)
    tables = [[entries(inner.value(operand)) for _, inner in outcomes] for operand in operands]
    left, right = (matrices.from_rows(tables[k], len(tables[k][0])) for k in (0, -1))
    if term.op == "expect":
        result = matrix(rows, cols, entries(weights * left))
    else:
        weighted = [[weight * x for x in row] for (weight, _), row in zip(outcomes, tables[0], strict=True)]
        second = matrices.from_rows(weighted, rows).transpose() * right
        result = second - (weights * left).transpose() * (weights * right)
    return result[0, 0] if term.is_scalar else result


def _outcomes(scope: Scope, operands: Sequence[Term], given: Sequence[Term]) -> Outcomes:
    layout = scope.instance.layout
    given = [term for term in given if layout.sources_in([term])]
    sources = layout.sources_in([*operands, *given])
    if not sources:
        return [(ONE, scope)]
    normal = [source for source in sources if source.is_normal]
    degree = sum(layout.normal_degree(operand, given) for operand in operands) if normal else 0
    if degree == inf:
        raise BeyondError("a moment of a normal variable that is not a polynomial in it")
    key = (sources, degree if layout.folds else degree // 2, *given)
    if key not in scope.inner:
        outcomes = finite_outcomes(scope, [source for source in sources if not source.is_normal])
        mixed = [term for term in given if any(source.is_normal for source in layout.sources_in([term]))]
        if len(mixed) < len(given):
            outcomes = _matching(scope, outcomes, [term for term in given if term not in mixed])
        if normal:
            nodes = _nodes(scope, outcomes, normal, int(degree), mixed)
            if len(outcomes) * len(nodes) > MAX_OUTCOMES:
                raise LimitError(TOO_MANY)
            outcomes = [(p * w, inner.on_outcome(dict(node))) for p, inner in outcomes for w, node in nodes]
        scope.inner[key] = outcomes
    return cast(Outcomes, scope.inner[key])


def finite_outcomes(scope: Scope, sources: Sequence[Source]) -> Outcomes:
    """One scope inside another for each source, so that what depends on few of them is computed seldom."""
    key = tuple(sources)
    if not sources:
        return [(ONE, scope)]
    if key not in scope.inner:
        points = [scope.instance.chance.points(source) for source in sources]
        if prod(map(len, points)) > MAX_OUTCOMES:
            raise LimitError(TOO_MANY)
        outer = product(finite_outcomes(scope, sources[:-1]), points[-1])
        scope.inner[key] = [
            (p * point.weight, inner.on_outcome({sources[-1].name: point})) for (p, inner), point in outer
        ]
    return cast(Outcomes, scope.inner[key])


def _matching(scope: Scope, outcomes: Outcomes, given: Sequence[Term]) -> Outcomes:
    """The outcomes on which `given` has the value that it has now."""
    instance = scope.instance
    instance.spend(len(outcomes))
    for term in given:
        now, sources = scope.value(term), instance.layout.sources_in([term])
        outcomes = [(weight, inner) for weight, inner in outcomes if is_zero(inner.value(term) - now)]
        if not all(map(is_exact, entries(now))) and not _agree(scope, outcomes, sources):
            instance.guessed = True
    total = sum((weight for weight, _ in outcomes), ZERO)
    return [(weight / total, inner) for weight, inner in outcomes]


def _agree(scope: Scope, outcomes: Outcomes, sources: Sequence[Source]) -> bool:
    return all(inner.value(s.name) is scope.value(s.name) for _, inner in outcomes for s in sources)


def normal_points(scope: Scope, sources: Sequence[Source], noise: Sequence[Real]) -> dict[Term, Point]:
    points, start = {}, 0
    for source in sources:
        end = start + scope.instance.chance.width(source)
        points[source.name], start = (
            Point(ONE, [abs(noise[start])] if source.is_part else noise[start:end]),
            end,
        )
    return points


def _nodes(
    scope: Scope, outcomes: Outcomes, sources: Sequence[Source], degree: int, given: Sequence[Term]
) -> list[tuple[Real, dict[Term, Point]]]:
    """Given A z, a standard normal z keeps its part in the rows of A, and the rest is drawn afresh."""
    layout = scope.instance.layout
    if half := next((source for source in sources if source.is_part), None):
        if given:
            raise BeyondError("a condition on a normal variable that others depend on")
        rest = _nodes(scope, outcomes, [source for source in sources if source is not half], degree, ())
        return [
            (v * w, {**points, half.name: Point(ONE, node)})
            for v, node in half_normal_rule(degree)
            for w, points in rest
        ]
    dimension = sum(map(scope.instance.chance.width, sources))
    rule = normal_rule(dimension, degree)
    if not given:
        return [(weight, normal_points(scope, sources, node)) for weight, node in rule]
    functions = layout.randomness.functions
    given = [term for term in given if term not in functions or not set(functions[term]) <= set(given)]
    held = layout.sources_in(given)
    if any(layout.normal_degree(term) > 1 for term in given) or not _agree(
        scope, outcomes, [s for s in held if not s.is_normal]
    ):
        raise BeyondError("a condition that is not linear in normal variables")
    now = [
        x
        for s in sources
        for x in (scope.value(s.name).noise if s in held else [ZERO] * scope.instance.chance.width(s))
    ]

    def observed(noise: Sequence[Real]) -> list[Real]:
        inner = scope.bind(normal_points(scope, sources, noise))
        return [x for term in given for x in entries(inner.value(term))]

    origin = observed([ZERO] * dimension)
    slopes = [
        [x - y for x, y in zip(observed(unit), origin, strict=True)]
        for unit in matrices.identity(dimension).tolist()
    ]
    free = matrices.projector(
        matrices.null_space(matrices.from_rows(slopes, len(origin)).transpose()), dimension
    )
    start = matrix(dimension, 1, now)
    return [
        (w, normal_points(scope, sources, entries(start + free * (matrix(dimension, 1, node) - start))))
        for w, node in rule
    ]


def every_outcome(scope: Scope, terms: Sequence[Term]) -> Iterator[Scope]:
    """The outcomes on which a relation between random terms must hold; of a normal source, a few."""
    instance = scope.instance
    if not instance.layout.sources:
        yield scope
        return
    sources = instance.layout.sources_in(terms)
    normal = [source for source in sources if source.is_normal]
    dimension = sum(map(instance.chance.width, normal))
    for _, inner in finite_outcomes(scope, [source for source in sources if not source.is_normal]):
        instance.spend(1)
        if not normal:
            yield inner
        for draw in range(_NORMAL_DRAWS if normal else 0):
            yield inner.on_outcome(normal_points(scope, normal, instance.normal_draw(draw, dimension)))
