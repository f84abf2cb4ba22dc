"""The values of derivatives and limits."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from math import inf

from flint import arb, fmpq

from derive.terms import MOMENTS, Op, Term, bare, build, fresh, rebuild, subterms
from derive.terms.calculus import series
from derive.witness.evaluate import differences, matrices, scalars
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.expansions import expansion
from derive.witness.evaluate.matrices import Value, entries, matrix
from derive.witness.evaluate.scalars import HALF, ONE, ZERO, Real
from derive.witness.evaluate.tangents import tangent
from derive.witness.finding import BeyondError, LimitError, NoValueError, UndefinedError
from derive.witness.patterns import has_op, hidden

MAX_ORDER = 6
CONVENTIONS = ("independent entries", "symmetrised", "tied entries")
_JUMPS = (
    "sign", "rank", "delta", "limit", "derivative", "binomial", "apply", "partial", "indicator", "has", "pdf",
    "evaluated", "integral", "series", "optimum", "optimiser", "average", "density", "pseudoinverse",
)  # fmt: skip
ESTIMATED: tuple[Op, ...] = ("integral", "evaluated", "series", "optimum", "optimiser", "average")
_RATIONAL = frozenset(
    ("add", "neg", "mul", "div", "inverse", "transpose", "group", "trace", "det", "block", "entry", "symbol")
)


@lru_cache(maxsize=4096)
def derivative_order(term: Term) -> int:
    return (term.op in ("derivative", "partial")) + max(map(derivative_order, term.args), default=0)


@lru_cache(maxsize=4096)
def is_estimated(term: Term, variable: Term) -> bool:
    """Whether the variable moves an integral or the like. No rule of differentiation is trusted there."""
    if variable not in term.free or not term.contains(*ESTIMATED):
        return False
    return term.op in ESTIMATED or any(is_estimated(arg, variable) for arg in term.args)


@lru_cache(maxsize=1024)
def slope_along(term: Term) -> tuple[Term, Term]:
    """The rate of the body of a derivative, and the symbol for its direction."""
    body, variable, _ = term.args
    if derivative_order(term) > MAX_ORDER:
        raise LimitError(f"a derivative passes the limit of order {MAX_ORDER}")
    direction = fresh(hidden("direction", variable.shape), {*body.free, variable})
    return tangent(body, variable, direction), direction


def derivative(env: Environment, term: Term) -> Value:
    body, variable, point = term.args
    instance = env.instance
    if instance.layout.is_tied(variable, body):
        raise BeyondError(f"a derivative in {variable.name}, on which a distribution or a function depends")
    at = env.bind({variable: env.value(point)})

    def slope(unit: Value) -> Value:
        if is_estimated(body, variable):
            return differences.slope(env, body, variable, env.value(point), unit)
        at.value(body)  # the slope of log x has a value where log x has none
        rate, direction = slope_along(term)
        return at.bind({direction: unit}).value(rate)

    if variable.is_scalar:
        return slope(ONE)
    rows, cols = instance.dimensions(variable.shape)
    instance.spend(rows * cols)
    units = matrices.identity(rows * cols).tolist()
    slopes = [entries(slope(matrix(rows, cols, unit))) for unit in units]
    if not body.is_scalar:
        return matrices.from_rows(slopes, instance.dimensions(body.shape)[0]).transpose()
    gradient = matrix(rows, cols, [slope[0] for slope in slopes])
    if instance.convention == CONVENTIONS[0] or variable not in instance.plan.system.symmetric_variables:
        return gradient
    both, diagonal = gradient + gradient.transpose(), matrices.diagonal_matrix(matrices.diagonal(gradient))
    if instance.convention == CONVENTIONS[1]:
        return both * HALF
    return diagonal if "diagonal" in instance.traits(variable) else both - diagonal


def partial(env: Environment, term: Term) -> Value:
    body, part = term.args
    instance, symbol = env.instance, part.args[0]
    env.value(part)
    if instance.layout.is_tied(symbol, body):
        raise BeyondError(f"a derivative in {symbol.name}, on which a distribution or a function depends")
    if part.op != "entry" or symbol not in instance.plan.system.symmetric_variables:
        return env.value(expansion(term))
    row, column = part.args[1:]
    own = env.value(expansion(term))
    mirrored = env.value(expansion(rebuild(term, [body, build.entry(symbol, column, row)])))
    if instance.convention == CONVENTIONS[0] or env.value(row) == env.value(column):
        return own
    if instance.convention == CONVENTIONS[1]:
        return (own + mirrored) * HALF
    return own * ZERO if "diagonal" in instance.traits(symbol) else own + mirrored


def infinity(term: Term) -> int:
    """1 for ∞, -1 for -∞, and 0 for any other term."""
    term = bare(term)
    return -infinity(term.args[0]) if term.op == "neg" else int(term is build.INFINITY)


def limit(env: Environment, term: Term) -> Value:
    value = extended_limit(env, term)
    if isinstance(value, float):
        raise UndefinedError("a limit is infinite")
    return value


def extended_limit(env: Environment, term: Term) -> Value:
    """From values very near the target; a float if it is infinite. Sure only for a rational function."""
    body, variable, target = term.args
    if infinity(target) > 0 and (whole := _as_series(bare(body), variable)):
        return env.value(whole)
    moving = [part for part in subterms(body) if variable in part.free]
    if variable.op == "size" and any(variable.name in side.names for part in moving for side in part.shape):
        raise BeyondError("a limit in the size of a matrix")
    if not variable.is_scalar or (has_op([body], *MOMENTS) and env.instance.layout.is_tied(variable, body)):
        raise BeyondError("a limit in a matrix, or in the parameter of a distribution")
    if not infinity(target) and not any(part.op in _JUMPS or part.data in _JUMPS for part in moving):
        with suppress(UndefinedError):
            return env.bind({variable: env.value(target)}).value(body)
    sides = [infinity(target)] if infinity(target) else {"+": [1], "-": [-1], "": [1, -1]}[term.data]
    found, problem = [], NoValueError("a limit has no value")
    is_rational = all(part.op in _RATIONAL or part is variable or _is_integer_power(part) for part in moving)
    for side in sides:
        try:
            found.append(_approach(env, term, side, is_rational))
        except UndefinedError as error:
            problem = error
    if not found:
        raise problem
    first, last = found[0], found[-1]
    if first != last if float in (type(first), type(last)) else not matrices.is_zero(first - last):
        raise UndefinedError("the limits from the two sides differ")
    return first


def _as_series(partial_sum: Term, last: Term) -> Term | None:
    if partial_sum.op != "sum" or partial_sum.args[3] is not last:
        return None
    whole = series(*partial_sum.args[:3])
    return None if last in whole.free else whole


def _is_integer_power(term: Term) -> bool:
    return term.op == "power" and not term.args[1].free and build.as_size(term.args[1]) is not None


def _approach(env: Environment, term: Term, side: int, is_rational: bool) -> Value:
    body, variable, target = term.args
    centre = None if infinity(target) else env.value(target)

    def near(step: Real, is_odd: bool = False) -> list[Real]:
        point = side / step + int(is_odd) if centre is None else centre + side * step
        return entries(env.bind({variable: point}).value(body))

    probe: list[Real] = near(fmpq(7, 1009)) if is_rational else [arb(0)]
    is_sure = all(type(x) is fmpq for x in probe)
    # A rational function has settled once the step is far below the size of its coefficients.
    bits = 200 + 4 * max((x.height_bits() for x in probe), default=0) if is_sure else 200
    env.instance.guessed |= not is_sure
    env.instance.spend(200)
    with scalars.precision(8 * scalars.PRECISION):
        scales = {k: fmpq(5 + k, 7 + k) if variable.op == "symbol" else fmpq(1, 3) for k in (0, 50, 100)}
        samples = [near(HALF ** (bits + k) * scale, is_odd=k == 50) for k, scale in scales.items()]
    cells = [_settled(*values) for values in zip(*samples, strict=True)]
    if term.is_scalar:
        return cells[0]
    if float in map(type, cells):
        raise UndefinedError("a limit is infinite")
    return matrix(*env.instance.dimensions(term.shape), cells)


def _settled(first: Real, second: Real, third: Real) -> Real:
    earlier, later = abs(arb(second - first)), abs(arb(third - second))
    if earlier < HALF**80 and later < HALF**80:
        return arb(third) + arb(0, (earlier + later + HALF**200).abs_upper())
    is_growing = ZERO < first < second < third or ZERO > first > second > third
    if is_growing and later > 1 and later > earlier * HALF:
        return inf if third > 0 else -inf
    raise NoValueError("a limit does not settle within reach")
