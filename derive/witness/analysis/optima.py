"""The values of optima and of their arguments.

A search may miss the best point, so a value is given only if descents from many starts agree on it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import product
from math import sinh
from random import Random
from typing import NamedTuple

from flint import arb, arb_mat, fmpq

from derive.terms import Relation, Term, bare, build, is_length, subterms
from derive.witness.analysis import quadratics
from derive.witness.analysis.batch import as_ball, magnitude, require_untied, widened
from derive.witness.analysis.descent import descend
from derive.witness.analysis.landmarks import landmarks, telling
from derive.witness.analysis.landscape import Landscape
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Value
from derive.witness.evaluate.scalars import TOLERANCE, ZERO
from derive.witness.finding import (
    BeyondError,
    DivergentError,
    DoubtError,
    LimitError,
    NoValueError,
)

_UNSETTLED = "the search for an optimum did not settle"
_NOT_ATTAINED = "an optimum is not attained"
_MOST_COORDINATES = 12
_MOST_BINARY = 8
_SCAN = sorted({side * 2.0 ** (2 * sinh(k / 9)) for k in range(-27, 28) for side in (-1, 1)})
_INTEGERS = 200
_PROBE = arb(10) ** -10
_SAME_POINT = arb(10) ** -7
_BOTTOMLESS = 10**12
_JUMPS = ("indicator", "has", "sign", "rank", "delta")


class LocalOptimum(NamedTuple):
    cost: arb
    at: Value


def optimum(env: Environment, term: Term) -> Value:
    """The best value, or for an "optimiser" the one point that has it."""
    require_untied(env, term)
    landscape = Landscape(env, term)
    rising = _without_root(landscape.objective)
    exact = quadratics.minimum(landscape, rising if landscape.side > 0 else build.neg(rising), term)
    if exact is not None and (term.op == "optimum" or exact.is_unique):
        return (
            exact.at
            if term.op == "optimiser"
            else env.bind({term.args[1]: exact.at}).value(landscape.objective)
        )
    claimed = _claimed(env, term)
    if exact is not None:
        return _the_point(landscape, [LocalOptimum(landscape.exact_cost(exact.at), exact.at)], claimed, False)
    env.instance.tolerate(TOLERANCE)
    is_discrete = not landscape.qualities.isdisjoint(("integer", "binary"))
    found = sorted((_listed if is_discrete else _searched)(landscape, term), key=lambda each: each.cost.mid())
    if not found:
        raise NoValueError(_UNSETTLED)
    best = [each for each in found if each.cost.overlaps(found[0].cost)]
    is_wavy = any(kind == "phase" for kind, _, _ in telling(env, *term.args))
    if env.instance.is_careful and (len(landscape.places) > 1 or is_wavy) and not is_discrete:
        # Where there are several local optima, one more may have been missed.
        is_beaten = claimed is not None and best[0].cost < _cost_of(landscape, term, claimed)
        if not (is_beaten or len(best) == len(found) > 2):
            raise NoValueError(_UNSETTLED)
    if term.op == "optimum":
        cost = reduce(arb.union, (each.cost for each in best))
        return widened(cost, _PROBE * abs(cost)) * landscape.side
    return _the_point(landscape, best, claimed, True)


def _without_root(objective: Term) -> Term:
    """The square of a length, which is least where the length is."""
    objective = bare(objective)
    return build.power(objective, build.TWO) if is_length(objective) else objective


def _claimed(env: Environment, term: Term) -> Value | None:
    """What a claim sets beside this term. It is one more place to look, and never the answer."""
    for claim in env.instance.plan.system.claims:
        sides = [bare(claim.lhs), bare(claim.rhs)] if isinstance(claim, Relation) else []
        others = [side for side in sides if not side.contains("optimum", "optimiser")]
        if term in sides and others:
            with suppress(NoValueError):
                return env.value(others[0])
    return None


def _cost_of(landscape: Landscape, term: Term, claimed: Value) -> arb:
    return arb(claimed) * landscape.side if term.op == "optimum" else landscape.exact_cost(claimed)


def _the_point(
    landscape: Landscape, best: list[LocalOptimum], claimed: Value | None, may_be_unique: bool
) -> Value:
    """Of several best points, one is given only if the claim names none of them."""
    point = as_ball(best[0].at)
    reach = _SAME_POINT * (1 + magnitude(point))
    points = [each.at for each in best]
    if claimed is not None:
        cost = landscape.exact_cost(claimed)
        if cost < best[0].cost:
            raise NoValueError(_UNSETTLED)
        if not cost.is_finite() or cost > best[0].cost:
            return widened(point, reach) if may_be_unique else best[0].at
        points.append(claimed)
    if not may_be_unique or any(magnitude(as_ball(other) - point) > reach for other in points):
        raise DoubtError("an optimum is attained at more than one point")
    return widened(point, reach)


def _listed(landscape: Landscape, term: Term) -> list[LocalOptimum]:
    """Every binary vector, or the integers as far as the cost keeps falling."""
    count = len(landscape.places)
    if "binary" in landscape.qualities and count <= _MOST_BINARY:
        points, far = list(product((0, 1), repeat=count)), []
    elif count == 1:
        points = [(k,) for k in range(-_INTEGERS, _INTEGERS + 1)]
        far = [(side * (_INTEGERS + 2**k),) for k in range(40) for side in (-1, 1)]
    else:
        raise BeyondError("the witness cannot search the vectors of integers")
    costs, violations = landscape.survey([list(map(arb, point)) for point in (*points, *far)])
    usable = [k for k, cost in enumerate(costs) if cost.is_finite() and not violations[k] > 0]
    usable = [k for k in usable if landscape.is_inside([list(map(arb, (*points, *far)[k]))])]
    least = min((costs[k].upper() for k in usable), default=0)
    if any(k >= len(points) and not costs[k] > least for k in usable):
        raise NoValueError(_UNSETTLED)
    return [
        LocalOptimum(costs[k], landscape.value_at(list(map(fmpq, points[k]))))
        for k in usable
        if k < len(points)
    ]


def _searched(landscape: Landscape, term: Term) -> list[LocalOptimum]:
    """The local optima. Raises unless the best of them is attained."""
    variable, count = landscape.variable, len(landscape.places)
    moving = [part for part in subterms(landscape.objective) if variable in part.free]
    if count > _MOST_COORDINATES:
        raise LimitError(
            f"an optimum that is not quadratic passes the limit of {_MOST_COORDINATES} dimensions"
        )
    if not variable.is_scalar and any(part.op in _JUMPS or part.data in _JUMPS for part in moving):
        raise BeyondError("the witness cannot optimise a function of a vector that may jump")
    marks = landmarks(landscape.env, term.args[0], variable, None, None) if variable.is_scalar else []
    found, approached = [], []
    for start in _on_line(landscape, marks) if count == 1 else _scattered(landscape):
        if (stop := descend(landscape, start)) is None:
            continue
        if (
            stop.is_far
            and stop.violation.is_zero()
            and not landscape.equations
            and stop.cost < -_BOTTOMLESS * magnitude(stop.point) / 10**20
        ):
            raise DivergentError(term, -landscape.side)
        cells = stop.point.entries()
        reach = _PROBE * (1 + magnitude(stop.point))
        around = [
            [*cells[:k], x + side * reach, *cells[k + 1 :]] for k, x in enumerate(cells) for side in (-1, 1)
        ]
        change = sum((abs(cost - stop.cost) for cost in landscape.survey(around)[0]), arb(0))
        if (
            stop.is_far
            or not change.is_finite()
            or not landscape.is_inside(around)
            or _is_left_out(landscape, cells, marks)
        ):
            approached.append(stop.cost)
        else:
            found.append(LocalOptimum(widened(stop.cost, 10 * change + reach**2), landscape.value_at(cells)))
    found += [each for x in marks if (each := LocalOptimum(landscape.exact_cost(x), x)).cost.is_finite()]
    if any(all(cost < each.cost for each in found) for cost in approached):
        raise DoubtError(_NOT_ATTAINED)
    return found


def _is_left_out(landscape: Landscape, point: list[arb], marks: list[Value]) -> bool:
    """Whether a descent has only come very near to a single point that has no cost, as x ≠ 0 leaves."""
    places = [[x] for x in marks] if marks else [[ZERO] * len(point)]
    near = (at for at in places if sum(abs(x - y) for x, y in zip(at, point, strict=True)) < _PROBE)
    return any(not landscape.exact_cost(landscape.value_at(at)).is_finite() for at in near)


def _on_line(landscape: Landscape, marks: list[Value]) -> Iterator[arb_mat]:
    """The lowest dips in a scan at every scale, and with care also in a scan around the best point."""
    beside = [arb(x) + side * (1 + abs(x)) / 4096 for x in marks for side in (-1, 1)]
    starts = _dips(landscape, [*map(arb, _SCAN), *beside])
    yield from starts
    if starts and landscape.env.instance.is_careful and (stop := descend(landscape, starts[0])):
        yield from _dips(landscape, [stop.point[0, 0] + x for x in _SCAN])


def _dips(landscape: Landscape, points: list[arb]) -> list[arb_mat]:
    """Each with its neighbour, so that a level stretch gives two different optima."""
    line = sorted(x.mid() for x in points)
    pairs = enumerate(zip(*landscape.survey([[x] for x in line]), strict=True))
    heights = {
        k: (violation.mid(), cost.mid()) for k, (cost, violation) in pairs if (cost + violation).is_finite()
    }
    dips = [
        k for k, height in heights.items() if all(height <= heights.get(j, height) for j in (k - 1, k + 1))
    ]
    lowest = sorted(dips, key=heights.__getitem__)[: 8 if landscape.env.instance.is_careful else 2]
    return [arb_mat([[line[j]]]) for k in lowest for j in (k, k + 1) if j in heights]


def _scattered(landscape: Landscape) -> list[arb_mat]:
    """Opposite pairs of points that have a cost, with care also near each axis and further out."""
    rng, places, is_careful = Random(0), landscape.places, landscape.env.instance.is_careful
    kinds = [[rng.gauss(0, 0.7) for _ in places]]
    if is_careful:
        kinds += [[rng.gauss(place == axis, 0.05) for place in places] for axis in places[:4]]
        kinds.append([rng.gauss(0, 4) for _ in places])
    points = [[side * x for x in point] for point in kinds for side in (1, -1)]
    wanted = len(points)
    for _ in range(3):  # for an objective that exists only on a simplex, or for definite matrices
        points.append([rng.uniform(0.3, 1) / len(places) for _ in places])
        points.append([rng.uniform(1, 2) if i == j else rng.uniform(0.02, 0.2) for i, j in places])
    columns = [list(map(arb, point)) for point in points]
    usable = [
        point for point, cost in zip(columns, landscape.survey(columns)[0], strict=True) if cost.is_finite()
    ]
    return [arb_mat([[x] for x in point]) for point in usable[:wanted]]
