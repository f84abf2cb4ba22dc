"""Looks for a failure of an inequality near the instances on which it barely held."""

from __future__ import annotations

from math import inf

from flint import fmpq

from derive.terms import Relation, bare
from derive.witness.construct.instance import Instance
from derive.witness.evaluate import truth
from derive.witness.evaluate.matrices import Value, entries, entrywise
from derive.witness.evaluate.scalars import Real, to_float
from derive.witness.finding import NoValueError
from derive.witness.search import trials
from derive.witness.search.trials import TrialResult

_STEPS = 120


def margin(instance: Instance, claim: Relation) -> float:
    """How far the inequality is from failing, relative to the size of what is added up in it."""
    sides = [bare(claim.lhs), bare(claim.rhs)]
    summands = [part for side in sides for part in (side.args if side.op == "add" else (side,))]
    least = inf
    for env in truth.cases(instance, claim, is_claim=True):
        try:
            magnitude = sum(abs(to_float(env.value(part))) for part in summands)
            gap = to_float(truth.gap(env, claim))
        except NoValueError:
            continue
        # Where the sides are equal, as they often are at size 1, there is no slope to follow.
        if 0 < gap < inf:
            least = min(least, gap / magnitude if gap < magnitude else 1 + gap)
    return least


def climb(start: TrialResult, claim: Relation) -> TrialResult | None:
    """Changes one stored value at a time, keeps what narrows the margin, and returns any failure."""
    instance = start.instance
    instance.work, best, stride = 0, margin(instance, claim), 1.0
    rng = instance.sampler.rng
    places = [(symbol, key) for symbol, values in instance.store.items() for key in values]
    if not places:
        return None
    for _ in range(_STEPS):
        before = {symbol: dict(values) for symbol, values in instance.store.items()}
        symbol, key = rng.choice(places)
        result = TrialResult(instance)
        try:
            instance.spend(10)
            old = instance.stored(symbol, key)
            new = _moved(instance, old, instance.draw(symbol), stride * rng.choice((-1, 1)))
            instance.store[symbol][key] = new if instance.is_allowed(symbol, new) else instance.draw(symbol)
            instance.refresh()
            instance.plan.build(instance)
            trials.judge(claim, result)
            if result.failure:
                return result
            now = margin(instance, claim)
        except NoValueError:
            now = inf
        if now < best:
            best, stride = now, min(stride * 2, 1)
        else:
            instance.store, stride = before, stride * 0.8 if stride > 0.002 else 1
    return None


def _moved(instance: Instance, old: Value, direction: Value, stride: float) -> Value:
    """A step along the direction, in proportion to the old value, on a decimal grid."""
    size, length = (max((abs(to_float(x)) for x in entries(value)), default=0) for value in (old, direction))
    if not (0 < size < 1e9 and 0 < length < inf):
        return direction
    unit = fmpq(10) ** (len(str(int(size * abs(stride) * 1e12))) - 14)

    def rounded(x: Real) -> Real:
        return unit * round(to_float(x / unit))

    factor = fmpq(round(stride * size / length * instance.sampler.rng.random() * 2**40), 2**40)
    return entrywise(rounded, old + direction * factor)
