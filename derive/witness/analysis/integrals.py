"""The values of integrals and series. Except for polynomials and Gaussians, the radius is an estimate."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from flint import arb, fmpq, fmpq_mat

from derive.terms import Term, build, calculus, fresh, substitute
from derive.witness.analysis import gaussians
from derive.witness.analysis.batch import NOUGHT, Batch, Column, is_costly, magnitude, require_untied, total
from derive.witness.analysis.landmarks import landmarks, telling
from derive.witness.analysis.quadrature import UNSETTLED, Integrand, Profile, check_ends, over_stretch
from derive.witness.analysis.stretches import FAR, End, Stretch, stretches
from derive.witness.analysis.summation import MOST_TERMS, Sequence, summed
from derive.witness.evaluate import scalars
from derive.witness.evaluate.calculus import infinity
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Value, entries, matrix, scale
from derive.witness.evaluate.scalars import TOLERANCE
from derive.witness.finding import BeyondError, DivergentError, LimitError, NoValueError
from derive.witness.patterns import degree_in, hidden

_MOST_DEGREE = 24
_MOST_NESTED = 2
_TOO_NESTED = f"an integral that is not Gaussian passes the limit of {_MOST_NESTED} dimensions"
_MANY_TURNS = 300  # a phase past which the trapezoidal rule would take too many points
_CELL = 1.5  # of phase; no small multiple of it is near a whole turn
_CELL_POINTS = 10


def integral(env: Environment, term: Term) -> Value:
    body, variable, *ends = term.args
    require_untied(env, term)
    if list(map(infinity, ends)) == [-1, 1] and (value := gaussians.integral(env, term)) is not None:
        return value
    if not variable.is_scalar:
        return _over_space(env, term)
    lower, upper = (None if infinity(end) else env.value(end) for end in ends)
    if lower is not None and upper is not None and (degree := degree_in(body, variable)) <= _MOST_DEGREE:
        rule = _newton_cotes(int(degree))
        at = (env.bind({variable: lower + (upper - lower) * node}) for node, _ in rule)
        return total(scale(x.value(body), w * (upper - lower)) for x, (_, w) in zip(at, rule, strict=True))
    env.instance.tolerate(TOLERANCE)
    rise = infinity(ends[1]) - infinity(ends[0])
    direction = scalars.sign(rise if lower is None or upper is None else upper - lower)
    if not direction:
        return env.value(build.zeros(term.shape))
    integrand = Integrand(env, body, variable, term)
    if env.instance.quadratures == _MOST_NESTED:  # one more takes many times the work that an instance has
        raise LimitError(_TOO_NESTED)
    env.instance.quadratures += 1
    try:
        return _between(integrand, lower, upper) if direction > 0 else -_between(integrand, upper, lower)
    except DivergentError as error:
        raise DivergentError(term, error.side * direction if error.term is term else 0) from None
    finally:
        env.instance.quadratures -= 1


@lru_cache(maxsize=_MOST_DEGREE + 1)
def _newton_cotes(degree: int) -> list[tuple[fmpq, fmpq]]:
    """Nodes in (0, 1), and the weights that give the exact integral of a polynomial."""
    nodes = [fmpq(k + 1, degree + 2) for k in range(degree + 1)]
    powers = fmpq_mat([[node**k for node in nodes] for k in range(degree + 1)])
    weights = powers.solve(fmpq_mat([[fmpq(1, k + 1)] for k in range(degree + 1)]))
    return list(zip(nodes, entries(weights), strict=True))


def _between(integrand: Integrand, lower: End, upper: End) -> Value:
    """Each stretch must converge by itself, so no principal value is taken."""
    cuts = landmarks(integrand.env, integrand.body, integrand.variable, lower, upper)
    values, sides, problem = [], set(), None
    for stretch in stretches([lower, *cuts, upper]):
        try:
            values.append(_over(integrand, stretch))
        except DivergentError as error:
            sides.add(error.side if error.term is integrand.term else 0)
        except BeyondError:
            raise
        except NoValueError as error:
            # An integrand that has no value raises here, and says why.
            integrand.env.bind({integrand.variable: stretch.points([0.1])[0][0]}).value(integrand.body)
            problem = error
    if sides:
        raise DivergentError(integrand.term, sides.pop() if len(sides) == 1 and not problem else 0)
    if problem:
        raise problem
    return total(values)


def _over(integrand: Integrand, stretch: Stretch) -> Value:
    profile = Profile(integrand, stretch)
    phase = _phase(integrand, stretch)
    wavy = [side for side in (-1, 1) if phase(side * FAR[0]) > _MANY_TURNS + phase(0)] if phase else []
    check_ends(profile, [side for side in (-1, 1) if side not in wavy])
    if phase and 1 in wavy and stretch.stop is None:
        with suppress(NoValueError):
            if phase(profile.reach(1)[0]) < _MANY_TURNS + phase(0):
                return over_stretch(profile)
        return _by_cells(integrand, stretch, phase)
    return over_stretch(profile)


def _phase(integrand: Integrand, stretch: Stretch) -> Callable[[float], arb] | None:
    """The largest argument of a sine or a cosine at each u, if there is one."""
    variable = integrand.variable
    phases = [
        (env, term) for kind, term, env in telling(integrand.env, integrand.body, variable) if kind == "phase"
    ]

    def largest(u: float) -> arb:
        at = {variable: stretch.points([u])[0]}
        found = [Batch(env, at).column(term)[0] for env, term in phases]
        return max(abs(x).mid() if x.is_finite() else arb("inf") for x in found)

    return largest if phases else None


def _by_cells(integrand: Integrand, stretch: Stretch, phase: Callable[[float], arb]) -> Value:
    """An oscillating tail, as the series of the integrals over equal steps of its phase."""
    order = (phase(FAR[1]) / phase(FAR[0])).log() / (FAR[1] - FAR[0])
    if not 0.2 < order < 8:
        raise NoValueError(UNSETTLED)
    order = arb(fmpq(round(float(order) * 60), 60))
    speed = (phase(FAR[0]) / (order * FAR[0]).exp()).mid()
    instance, skipped = integrand.env.instance, 4
    origin = arb(stretch.start)

    def point(place: arb) -> arb:
        return origin + stretch.direction * ((place + skipped) * _CELL / speed) ** (1 / order)

    def cells(places: Column) -> Column:
        rule = _legendre(_CELL_POINTS + instance.digits // 3)
        nodes = [place + node for place in places for node, _ in rule]
        points = [point(node) for node in nodes]
        rates = [abs(x - origin) / (order * (node + skipped)) for x, node in zip(points, nodes, strict=True)]
        values = integrand.weighted(points, [r * rule[k % len(rule)][1] for k, r in enumerate(rates)])
        return [total(values[k : k + len(rule)]) for k in range(0, len(values), len(rule))]

    if not _are_cells_smooth(cells, integrand, point):
        raise NoValueError(UNSETTLED)
    tail = summed(Sequence(cells, integrand.term, instance.digits, instance.is_careful, is_periodic=True))
    return tail + _between(integrand, *sorted((stretch.start, point(NOUGHT)), key=lambda x: arb(x).mid()))


def _are_cells_smooth(
    cells: Callable[[Column], Column], integrand: Integrand, point: Callable[[arb], arb]
) -> bool:
    """Whether the fixed rule agrees with the adaptive one on the first cells, which span a whole turn."""
    count = 5
    fixed = cells([arb(k) for k in range(count)])
    adaptive = _between(integrand, *sorted((point(NOUGHT), point(arb(count))), key=arb.mid))
    allowed = total(map(magnitude, fixed)) * arb(10) ** -integrand.env.instance.digits
    return bool(magnitude(total(fixed) - adaptive).abs_lower() <= allowed)


@lru_cache(maxsize=16)
def _legendre(count: int) -> list[tuple[arb, arb]]:
    """Gauss's nodes and weights on (0, 1)."""
    with scalars.precision():
        pairs = [arb.legendre_p_root(count, k, weight=True) for k in range(count)]
        return [((node + 1) / 2, weight / 2) for node, weight in pairs]


def _over_space(env: Environment, term: Term) -> Value:
    body, variable = term.args[:2]
    rows, cols = env.instance.dimensions(variable.shape)
    if rows * cols > _MOST_NESTED:
        raise LimitError(_TOO_NESTED)
    nested, units = _nested(body, variable, rows * cols)
    basis = {
        unit: matrix(rows, cols, [fmpq(j == k) for j in range(rows * cols)]) for k, unit in enumerate(units)
    }
    try:
        return env.bind(basis).value(nested)
    except DivergentError as error:
        raise DivergentError(term, error.side if error.term is nested else 0) from None


@lru_cache(maxsize=256)
def _nested(body: Term, variable: Term, count: int) -> tuple[Term, list[Term]]:
    """The integral in each coordinate in turn, and the symbols that stand for the unit vectors."""
    units = [fresh(hidden(f"unit {k}", variable.shape), body.free) for k in range(count)]
    coordinates = [fresh(hidden(f"coordinate {k}"), body.free) for k in range(count)]
    body = substitute(body, {variable: build.add(*map(build.mul, coordinates, units))})
    for coordinate in coordinates:
        body = calculus.integral(body, coordinate)
    return body, units


def series(env: Environment, term: Term) -> Value:
    body, index, start = term.args
    require_untied(env, term)
    env.instance.tolerate(TOLERANCE)
    instance, first = env.instance, scalars.integer(env.value(start))
    integrand = Integrand(env, body, index, term)

    def terms(places: Column) -> Column:
        batch = Batch(env, {index: [place + first for place in places]})
        instance.spend(4 + len(places) // 2)
        values = list(batch.column(body))
        for k, place in enumerate(places):
            if place < MOST_TERMS and not magnitude(values[k]).is_finite():
                values[k] = batch.exactly(body, k)
        if batch.divergences:
            raise DivergentError(term)
        return values

    def integral_from(place: int) -> Value:
        return _over(integrand, Stretch(fmpq(first + place), None, 1))

    marks = landmarks(env, body, index, fmpq(first), None)
    is_periodic = any(kind == "phase" for kind, _, _ in telling(env, body, index))
    last = max((min(scalars.to_float(mark) - first + 1, MOST_TERMS) for mark in marks), default=0)
    return summed(
        Sequence(
            terms,
            term,
            instance.digits,
            instance.is_careful,
            is_costly(body, index),
            is_periodic,
            int(last),
            None if is_periodic else integral_from,
        )
    )
