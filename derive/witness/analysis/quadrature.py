"""The integral over one stretch, by the trapezoidal rule after a substitution that flattens both ends."""

from __future__ import annotations

import operator
from functools import lru_cache
from math import asinh, ceil, floor

from flint import arb

from derive.terms import Term
from derive.witness.analysis.batch import NOUGHT, Batch, Column, is_costly, magnitude, total, widened
from derive.witness.analysis.stretches import FAR, NEAR, Stretch, lasting_sign
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Value, entries
from derive.witness.evaluate.scalars import precision
from derive.witness.finding import DivergentError, NoValueError

UNSETTLED = "a numerical integral did not settle"
_OUTWARDS = (*NEAR, *FAR)
_FIRST_LOOK = 5  # steps outwards, where each point is costly
_ZOOMS = 60
_BROAD = 40  # a peak is resolved once its neighbours are lower by no more than this factor
_LEVELS = 8
_POLE = 10**40  # a value at a rounded end that is no mere peak
_POINTS_PER_WORK = 2


class Integrand:
    """`term` is what is said to diverge, if the integral of `body` does."""

    def __init__(self, env: Environment, body: Term, variable: Term, term: Term) -> None:
        self.env, self.body, self.variable, self.term = env, body, variable, term
        self.is_costly = is_costly(body, variable)

    def at(self, points: Column) -> Column:
        self.env.instance.spend(4 + len(points) // _POINTS_PER_WORK)
        batch = Batch(self.env, {self.variable: points})
        values = batch.column(self.body)
        if len(batch.divergences) > 2:  # an inner integral, and not only at one point
            raise batch.divergences[0]
        return values

    def weighted(self, points: Column, weights: Column) -> Column:
        return list(map(operator.mul, self.at(points), weights))


class Profile:
    """The integrand in u, at points that go out by ever longer steps. It tells where the mass lies."""

    def __init__(self, integrand: Integrand, stretch: Stretch) -> None:
        self.integrand, self.stretch = integrand, stretch
        self.tolerance = arb(10) ** -integrand.env.instance.digits
        self.values: dict[float, Value] = {}
        self.sizes: dict[float, arb] = {}
        self._peak: float = 0
        reach = _FIRST_LOOK if integrand.is_costly else len(_OUTWARDS)
        self._look([0, *(side * u for side in (-1, 1) for u in _OUTWARDS[:reach])])
        for side in (-1, 1):
            for before, u in zip(_OUTWARDS[reach - 1 :], _OUTWARDS[reach:], strict=False):
                if (
                    self._mass(side * before) < self._negligible()
                    or not self.sizes[side * before].is_finite()
                ):
                    break
                self._look([side * u])

    def _look(self, us: list[float]) -> None:
        for u, value in zip(us, self.integrand.weighted(*self.stretch.points(us)), strict=True):
            self.values[u], self.sizes[u] = value, magnitude(value)
        self._peak = max((self._peak, *us), key=lambda u: self.sizes[u].abs_lower())

    def _mass(self, u: float) -> arb:
        """Roughly the integral from here to the next point."""
        return self.sizes[u] * (1 + abs(u))

    def _negligible(self) -> arb:
        return self.sizes[self._peak].abs_lower() * self.tolerance / 1000

    def divergence(self, side: int) -> int:
        """The sign of the infinity that the integral tends to at this end, or 0 if that is not evident."""
        us = [u for u in _OUTWARDS if side * u in self.values]
        columns = zip(*(entries(self.values[side * u]) for u in us), strict=True)
        return next(filter(None, (lasting_sign(column, lambda u: 1 / arb(u)) for column in columns)), 0)

    def reach(self, side: int) -> tuple[float, arb]:
        """How far to go on this side of the peak, and a bound for what is left out."""
        peak, negligible = self._peak, self._negligible()
        line = sorted((u for u in self.sizes if side * u >= side * peak), reverse=side < 0)
        # Where cancellation has taken all its digits, a value says nothing.
        sharp = [u for u in line if self.sizes[u].rad() * (1 + abs(u)) <= negligible + self.sizes[u] / 1000]
        last = next((k for k in reversed(range(len(sharp))) if not self._mass(sharp[k]) <= negligible), 0)
        if last + 1 < len(sharp):
            return sharp[last + 1], self._mass(sharp[last + 1])
        if last and self._mass(sharp[last]) * 10 < self._mass(sharp[last - 1]):
            before, end = sharp[last - 1 : last + 1]
            # If it falls only as a low power of u, the tail is many times the last step.
            order = (self._mass(before) / self._mass(end)).log() / (
                arb(1 + abs(end)) / (1 + abs(before))
            ).log()
            return end, self._mass(end) * (1 + 1 / abs(order))
        raise NoValueError(UNSETTLED)

    def centre(self) -> tuple[float, float]:
        """The peak, and how far from it the integrand has not yet fallen much."""
        for _ in range(_ZOOMS):
            peak, line = self._peak, sorted(self.sizes)
            k = line.index(peak)
            if not 0 < k < len(line) - 1:
                break
            steep = [u for u in (line[k - 1], line[k + 1]) if self.sizes[u] * _BROAD < self.sizes[peak]]
            if not steep:
                return peak, min(peak - line[k - 1], line[k + 1] - peak, 1)
            self._look([peak + (u - peak) * share for u in steep for share in (0.25, 0.5)])
        raise NoValueError(UNSETTLED)


@lru_cache(maxsize=8192)
def _sinh_cosh(t: float) -> tuple[arb, arb]:
    with precision():
        return arb(t).sinh_cosh()


def over_stretch(profile: Profile) -> Value:
    """The step is halved until the sum stays the same, and with care until it has done so twice."""
    integrand, stretch = profile.integrand, profile.stretch
    if (
        all(size.is_zero() or not size.is_finite() for size in profile.sizes.values())
        and profile.sizes[0] == 0
    ):
        return profile.values[0]
    centre, width = profile.centre()
    (low, below), (high, above) = profile.reach(-1), profile.reach(1)
    left_out = below + above
    start, stop = asinh((low - centre) / width), asinh((high - centre) / width)
    is_nested = integrand.is_costly or any(variable.op == "symbol" for variable in integrand.env.bound)
    step, needed = 0.5, 2 if integrand.env.instance.is_careful and not is_nested else 1
    middle, unit = arb(centre), arb(width)
    whole, mass, agreed = None, NOUGHT, 0
    for level in range(_LEVELS):
        ks = range(ceil(start / step), floor(stop / step) + 1)
        ts = [_sinh_cosh(k * step) for k in ks if k % 2 or not level]
        points, rates = stretch.at_distances([(middle + unit * sinh).exp() for sinh, _ in ts])
        values = integrand.weighted(points, [rate * cosh for rate, (_, cosh) in zip(rates, ts, strict=True)])
        weight = unit * step
        before, part = whole, total(values) * weight
        whole = part if before is None else before * 0.5 + part
        mass = mass / 2 + total(map(magnitude, values)) * weight
        if not mass.is_finite():
            break
        if before is not None:
            change = magnitude((whole - before).mid())
            agreed = (
                agreed + 1 if change <= (profile.tolerance * mass + mass.rad() + left_out).abs_upper() else 0
            )
            if agreed >= needed:
                return widened(whole, 2 * change + 4 * left_out + profile.tolerance * mass / 10)
        step /= 2
    raise NoValueError(UNSETTLED)


def check_ends(profile: Profile, sides: list[int]) -> None:
    """Raises `DivergentError` if the integral is evidently infinite at one of these ends."""
    integrand, stretch = profile.integrand, profile.stretch
    signs = {profile.divergence(side) for side in sides if not _is_bounded(integrand, stretch, side)} - {0}
    if signs:
        raise DivergentError(integrand.term, sum(signs))


def _is_bounded(integrand: Integrand, stretch: Stretch, side: int) -> bool:
    """The distance to an end other than 0 has only so many digits, so a high peak may pass for a pole."""
    end = stretch.start if side < 0 else stretch.stop
    if end is None or end == 0 or integrand.body.contains("cases", "indicator", "pdf"):
        return False
    return bool(
        magnitude(Batch(integrand.env, {integrand.variable: [end]}).exactly(integrand.body, 0)) < _POLE
    )
