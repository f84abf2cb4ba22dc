"""Moves the value of one symbol into the region that inequalities leave it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import arb, fmpq

from derive.terms import Condition, Relation, Term, bare, build
from derive.witness.construct.plan_step import Coordinates, PlanStep, gaps, gaps_like
from derive.witness.evaluate import matrices, scalars, truth
from derive.witness.evaluate.scalars import ONE, ZERO, Real, sign
from derive.witness.finding import OutOfRangeError, UndefinedError
from derive.witness.patterns import head
from derive.witness.random.draws import DEFINITE

if TYPE_CHECKING:
    from derive.witness.construct.instance import Instance

_LOEWNER = frozenset("≺⪯≻⪰")
_SHARES = tuple(map(fmpq, ("1/2", "1/2", "1/4", "3/4", "1/3", "2/3")))
_EXTREME_SHARES = tuple(map(fmpq, ("1/1000", "999/1000", "1/20", "19/20")))
# How far inside an edge these flavours often put a value, since a claim may fail only there
_AT_EDGES = {"tied": ZERO, "scaled": fmpq(1, 5_000)}
_FACTORS = tuple(map(fmpq, ("-1", "1/2", "2", "1/4", "4", "1/10", "10", "1/100", "100", "1/10000", "10000")))


def meet(instance: Instance, step: PlanStep, attempt: int) -> None:
    symbol = step.unknowns[0]
    scalar = [r for fact in step.facts if (r := _as_scalar_bound(fact))]
    if _is_met(instance, step) and not (scalar and instance.sampler.flavour.twist in _AT_EDGES):
        return
    if "orthogonal" in instance.traits(symbol):
        return
    if attempt % 2 == 0 and _add_slack(instance, step, attempt):
        return
    coordinates = Coordinates(instance, symbol)
    start, is_whole = coordinates.get(), instance.plan.system.is_whole(symbol)
    for vector in _candidates(instance, coordinates, start, scalar, attempt):
        coordinates.put([fmpq(_exact(x).round()) for x in vector] if is_whole else vector)
        values = instance.store[symbol].values()
        if all(instance.is_allowed(symbol, value) for value in values) and _is_met(instance, step):
            return


def _is_met(instance: Instance, step: PlanStep) -> bool:
    return all(truth.always_holds(instance, fact) for fact in step.facts)


def _as_scalar_bound(fact: Condition) -> Relation | None:
    if isinstance(fact, Relation):
        return fact if fact.sign in "<≤>≥" or (fact.sign in _LOEWNER and fact.lhs.is_scalar) else None
    if fact.quality in ("positive", "nonnegative"):
        return Relation(fact.term, ">", build.zeros(fact.term.shape), fact.where)
    return None


def _candidates(
    instance: Instance, coordinates: Coordinates, start: list[Real], scalar: list[Relation], attempt: int
) -> Iterator[list[Real]]:
    if not start:
        return
    symbol = coordinates.slots[0].symbol
    traits, (rows, cols) = instance.traits(symbol), instance.dimensions(symbol.shape)
    is_list = "diagonal" in traits or 1 in (rows, cols)
    if is_list and len(start) > 1:
        yield sorted(start, key=scalars.to_float, reverse=True)
        yield sorted(start, key=scalars.to_float)
    if scalar and (is_list or attempt % 2) and len(start) <= 40:
        is_signed = not traits.isdisjoint(("positive", "nonnegative", *(DEFINITE if is_list else ())))
        vector = start
        try:
            for _ in range(2):
                for slot in range(len(vector)):
                    vector = _moved_inside(instance, coordinates, vector, slot, scalar, is_signed)
                    if not is_list:
                        yield vector
                yield vector
        except OutOfRangeError:
            raise
        except UndefinedError:
            pass
    for factor in _FACTORS:
        yield [x * factor for x in start]
        if rows == cols > 1 and abs(factor) >= 1:
            for shift in (factor, -factor):
                yield [x + shift * (i == j) for x, (_, _, i, j) in zip(start, coordinates.slots, strict=True)]


def _moved_inside(
    instance: Instance,
    coordinates: Coordinates,
    vector: list[Real],
    slot: int,
    bounds: list[Relation],
    is_signed: bool,
) -> list[Real]:
    """With one number moved to where the bounds hold, if they are affine in it."""

    def moved(x: Real) -> list[Real]:
        return [*vector[:slot], x, *vector[slot + 1 :]]

    x = vector[slot]
    coordinates.put(vector)
    here = gaps(instance, bounds)
    coordinates.put(moved(x + 1))
    slopes = [b - a for a, b in zip(here, gaps_like(here, instance, bounds), strict=True)]
    edges = [
        (sign(slope), _exact(x - gap / slope)) for gap, slope in zip(here, slopes, strict=True) if sign(slope)
    ]
    lows = [edge for side, edge in edges if side > 0]
    low = max([*lows, ZERO] if is_signed else lows, default=None)
    high = min((edge for side, edge in edges if side < 0), default=None)
    sampler = instance.sampler
    if sampler.flavour.twist in _AT_EDGES and edges and sampler.rng.random() < 0.5:
        inset = _AT_EDGES[sampler.flavour.twist] * (
            ONE if low is None or high is None else min(high - low, ONE)
        )
        ends = [edge + side * inset for edge, side in ((low, 1), (high, -1)) if edge is not None]
        return moved(sampler.rng.choice(ends))
    if (low is None or x > low) and (high is None or x < high):
        return vector
    if low is not None and high is not None and low <= high:
        shares = _EXTREME_SHARES if sampler.flavour.twist == "scaled" else _SHARES
        return moved(low + (high - low) * sampler.rng.choice(shares))
    slack = abs(sampler.scalar()) or ONE
    edge: Real = low if high is None else high
    return moved(edge + slack if high is None else edge - slack)


def _exact(x: Real) -> Real:
    return fmpq(round(scalars.to_float(x) * 1000), 1000) if type(x) is arb and abs(x) < 10**300 else x


def _add_slack(instance: Instance, step: PlanStep, attempt: int) -> bool:
    """Meets A ⪰ B by A = B + S, for a semidefinite S that is often singular."""
    symbol = step.unknowns[0]
    for fact in step.facts:
        if isinstance(fact, Relation) and fact.sign in _LOEWNER and not fact.lhs.is_scalar:
            larger, smaller = _sides(fact)
            downwards = -((ONE / 4) ** attempt)
            for side, other, direction in ((larger, smaller, ONE), (smaller, larger, downwards)):
                if head(side) is symbol and symbol not in other.free:
                    traits = {"positive definite" if fact.sign in "≺≻" else "positive semidefinite"}
                    traits |= instance.traits(symbol) & {"diagonal"}
                    for env in truth.cases(instance, fact):
                        slack = instance.sampler.matrix(*instance.dimensions(side.shape), frozenset(traits))
                        instance.put(env, side, env.value(other) + matrices.scale(slack, direction))
                    instance.refresh()
                    return True
    return False


def _sides(relation: Relation) -> tuple[Term, Term]:
    larger, smaller = bare(relation.lhs), bare(relation.rhs)
    if relation.sign in truth.ASCENDING:
        larger, smaller = smaller, larger
    if build.is_zero(smaller) and larger.op == "add" and len(larger.args) == 2 and larger.args[1].op == "neg":
        return bare(larger.args[0]), bare(larger.args[1].args[0])
    return larger, smaller
