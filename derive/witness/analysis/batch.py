"""A term at many values of some variables at once, in interval arithmetic."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce

from flint import arb, arb_mat, fmpq

from derive.terms import UNIT, Term, build, calculus
from derive.witness.evaluate import scalars
from derive.witness.evaluate.calculus import is_estimated, slope_along
from derive.witness.evaluate.conditions import SIDES_ALLOWED
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.expansions import EXPANDED, expansion
from derive.witness.evaluate.matrices import Value, entries, is_matrix
from derive.witness.evaluate.truth import ASCENDING
from derive.witness.finding import BeyondError, DivergentError, NoValueError
from derive.witness.patterns import squared_norm

Column = list[Value]
NAN, NOUGHT, UNITY = arb("nan"), arb(0), arb(1)
_POINTS_PER_WORK = 12
_LARGEST_INDEX = 2**256
_WORD = 2**31  # the largest exponent that FLINT takes for a matrix everywhere
_FOLDS = {"sum": operator.add, "product": operator.mul, "max": arb.max, "min": arb.min}
_FUNCTIONS: dict[str, Callable[..., arb]] = {
    **{
        name: getattr(arb, name)
        for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    **{name: getattr(arb, name) for name in ("gamma", "digamma", "erf")},
    "abs": abs,
    "sign": arb.sgn,
    "arcsin": arb.asin,
    "arccos": arb.acos,
    "arctan": arb.atan,
    "trigamma": scalars.trigamma,
    "normal_cdf": scalars.normal_cdf,
    "normal_pdf": scalars.normal_pdf,
    "factorial": lambda x: (x + 1).gamma(),
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "binomial": lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    "max": lambda *xs: reduce(arb.max, xs),
    "min": lambda *xs: reduce(arb.min, xs),
}


def as_ball(value: Value) -> Value:
    return arb_mat(value) if is_matrix(value) else arb(value)


def magnitude(value: Value) -> arb:
    return abs(value) if type(value) is arb else sum(map(abs, value.entries()), NOUGHT)


def widened(value: Value, error: arb) -> Value:
    """The value, with this much added to the radius of each entry."""
    slack = arb(0, error.abs_upper())
    if type(value) is arb:
        return value + slack
    return arb_mat(value.nrows(), value.ncols(), [x + slack for x in value.entries()])


def total(values: Iterable[Value]) -> Value:
    return reduce(operator.add, values)


@lru_cache(maxsize=1024)
def is_costly(term: Term, variable: Term) -> bool:
    """Whether each value of the variable takes a computation of its own, as with an inner integral."""
    if variable not in term.free:
        return False
    if term.op in ("sum", "product", "extreme") and any(variable in end.free for end in term.args[2:]):
        return True
    is_inner = term.op in ("integral", "series", "optimum", "optimiser", "limit", "average", "density")
    return is_inner or term.op in ("expect", "var", "cov") or any(is_costly(x, variable) for x in term.args)


def require_untied(env: Environment, binder: Term) -> None:
    body, variable = binder.args[:2]
    if env.instance.layout.is_tied(variable, body):
        raise BeyondError(f"{variable.name} is varied, and a distribution or a function depends on it")


class Batch:
    """Where a term has no value, or the precision does not tell, its column has one that is not finite."""

    def __init__(self, env: Environment, points: dict[Term, Column], outer: Batch | None = None) -> None:
        self.env, self.points = env, points
        self.length = len(next(iter(points.values())))
        self.divergences: list[DivergentError] = outer.divergences if outer else []
        self._columns = dict(points)

    def varies(self, term: Term) -> bool:
        return not self.points.keys().isdisjoint(term.free)

    def column(self, term: Term) -> Column:
        found = self._columns.get(term)
        if found is None:
            if self.varies(term):
                self.env.instance.spend(1 + self.length // _POINTS_PER_WORK)
                found = self._quickly(term) or [self.exactly(term, k) for k in range(self.length)]
            else:
                found = [as_ball(self.env.value(term))] * self.length
            self._columns[term] = found
        return found

    def exactly(self, term: Term, position: int) -> Value:
        """The value at one of the points, by the evaluator that knows every operator."""
        instance = self.env.instance
        flags = instance.guessed, instance.is_extreme  # a far point says nothing about the instance
        at = {variable: _exact(column[position]) for variable, column in self.points.items()}
        try:
            return as_ball(self.env.bind(at).value(term))
        except BeyondError:
            raise
        except (NoValueError, OverflowError) as error:
            if isinstance(error, DivergentError):
                self.divergences.append(error)
            return self._missing(term)
        finally:
            instance.guessed, instance.is_extreme = flags

    def _missing(self, term: Term) -> Value:
        rows, cols = self.env.instance.dimensions(term.shape)
        return NAN if term.is_scalar else arb_mat(rows, cols, [NAN] * (rows * cols))

    def _quickly(self, term: Term) -> Column | None:
        first = term.args[0]
        match term.op:
            case "group":
                return self.column(first)
            case "neg":
                return list(map(operator.neg, self.column(first)))
            case "add":
                return _combined(operator.add, map(self.column, term.args))
            case "mul":
                return self._product(term)
            case "div" if not self.varies(term.args[1]):
                share = 1 / self.column(term.args[1])[0]
                return [x * share for x in self.column(first)]
            case "div":
                return [x * (UNITY / y) for x, y in zip(*map(self.column, term.args), strict=True)]
            case "inverse" if term.is_scalar:
                return [UNITY / x for x in self.column(first)]
            case "power" if term.is_scalar:
                return self._power(term)
            case "power" if build.as_size(term.args[1]) is not None:
                self.env.instance.spend(self.length)
                return list(map(_matrix_power, *map(self.column, term.args)))
            case "function" if term.is_scalar:
                return list(map(_FUNCTIONS[term.data], *map(self.column, term.args)))
            case "transpose":
                return self.column(first) if term.is_scalar else [m.transpose() for m in self.column(first)]
            case "trace" if not first.is_scalar:
                return [m.trace() for m in self.column(first)]
            case "entry" if not first.is_scalar and not any(map(self.varies, term.args[1:])):
                row, col = (scalars.integer(self.env.value(index)) - 1 for index in term.args[1:])
                rows, cols = self.env.instance.dimensions(first.shape)
                return (
                    [m[row, col] for m in self.column(first)] if 0 <= row < rows and 0 <= col < cols else None
                )
            case "norm" if term.data == "euclidean" or UNIT in first.shape:
                return [_norm(entries(m), term.data) for m in self.column(first)]
            case "sum" | "product" | "extreme" if not any(map(self.varies, term.args[2:])):
                return self._fold(term)
            case "derivative" if term.args[1].is_scalar and not is_estimated(first, term.args[1]):
                return self._slope(term)
            case "apply":
                raise BeyondError(f"the witness has no formula for {first.name}")
        return self.column(expansion(term)) if term.op in EXPANDED else self._condition(term)

    def _condition(self, term: Term) -> Column | None:
        match term.op:
            case "indicator" if term.args[0].is_scalar and term.data in SIDES_ALLOWED:
                smaller, larger = term.args if term.data in ASCENDING else term.args[::-1]
                gaps = map(operator.sub, self.column(larger), self.column(smaller))
                return [_is_among(gap, SIDES_ALLOWED[term.data]) for gap in gaps]
            case "has" if term.data == "integer" and self.env.instance.plan.system.is_whole(term.args[0]):
                return [UNITY] * self.length  # also between the integers, where a series is continued
            case "logic" if term.data == "not":
                return [1 - x for x in self.column(term.args[0])]
            case "logic":
                head, *rest = term.args
                if term.data == "and":
                    return self._cases([(calculus.all_of(*rest), head), (build.ZERO, build.ONE)])
                return self._cases([(build.ONE, head), (calculus.any_of(*rest), build.ONE)])
            case "cases":
                return self._cases(calculus.branches_of(term))
        return None

    def _product(self, term: Term) -> Column:
        factors, chain, is_row = list[Column](), None, False
        for arg in term.args:
            column = self.column(arg)
            if arg.is_scalar:
                factors.append(column)
            elif chain is None:
                chain, is_row = column, arg.shape.rows == UNIT
            else:
                self.env.instance.spend(self.length // 3)
                chain = list(map(operator.mul, chain, column))
                if is_row and arg.shape.cols == UNIT:
                    factors.append([m[0, 0] for m in chain])
                    chain = None
        return _combined(operator.mul, factors if chain is None else [chain, *factors])

    def _power(self, term: Term) -> Column:
        base, exponent = term.args
        if base is build.EULER:
            return list(map(arb.exp, self.column(exponent)))
        if (square := squared_norm(term)) is not None and square[1] == 1:
            return [sum([x * x for x in entries(m)], NOUGHT) for m in self.column(square[0])]
        if exponent is build.TWO:
            return [x * x for x in self.column(base)]
        return list(map(operator.pow, self.column(base), self.column(exponent)))

    def _fold(self, term: Term) -> Column | None:
        body, index = term.args[:2]
        first, last = (scalars.integer(self.env.value(end)) for end in term.args[2:])
        if last < first:
            return None
        self.env.instance.spend(last - first)
        points = {variable: column for variable, column in self.points.items() if variable is not index}
        inner = (Batch(self.env.at_index(index, k), points, self) for k in range(first, last + 1))
        return _combined(_FOLDS[term.data or term.op], (batch.column(body) for batch in inner))

    def _slope(self, term: Term) -> Column:
        body, variable, point = term.args
        if self.env.instance.layout.is_tied(variable, body):
            raise BeyondError(
                f"a derivative in {variable.name}, on which a distribution or a function depends"
            )
        rate, direction = slope_along(term)
        inner = Batch(
            self.env.bind({direction: scalars.ONE}), {**self.points, variable: self.column(point)}, self
        )
        pairs = zip(inner.column(rate), inner.column(body), strict=True)
        return [slope if magnitude(value).is_finite() else self._missing(term) for slope, value in pairs]

    def _cases(self, branches: Sequence[tuple[Term, Term]]) -> Column:
        (value, condition), *rest = branches
        if not rest:
            return self.column(value)
        met, found = self.column(condition), [self._missing(value)] * self.length
        for answer, chosen in ((1, [(value, build.ONE)]), (0, rest)):
            positions = [k for k, x in enumerate(met) if x == answer]
            if len(positions) == self.length:
                return self._cases(chosen)
            if positions:
                points = {
                    variable: [column[k] for k in positions] for variable, column in self.points.items()
                }
                for k, x in zip(positions, Batch(self.env, points, self)._cases(chosen), strict=True):
                    found[k] = x
        return found


def _combined(combine: Callable[[Value, Value], Value], columns: Iterable[Column]) -> Column:
    return reduce(lambda left, right: list(map(combine, left, right)), columns)


def _matrix_power(base: arb_mat, exponent: arb) -> arb_mat:
    count = exponent.unique_fmpz() if exponent.is_integer() and 0 <= exponent < _LARGEST_INDEX else None
    if count is None:
        return base * NAN
    high, low = divmod(int(count), _WORD)
    return _matrix_power(base**_WORD, arb(high)) * base**low if high else base**low


def _is_among(gap: arb, sides: tuple[int, ...]) -> arb:
    side = 1 if gap > 0 else -1 if gap < 0 else 0 if gap.is_zero() else None
    return NAN if side is None else UNITY if side in sides else NOUGHT


def _norm(cells: list[arb], kind: str) -> arb:
    if kind in ("euclidean", "spectral", "nuclear"):
        return sum([x * x for x in cells], NOUGHT).nonnegative_part().sqrt()
    return sum(map(abs, cells), NOUGHT) if kind == "1" else reduce(arb.max, map(abs, cells), NOUGHT)


def _exact(value: Value) -> Value:
    is_index = type(value) is arb and value.is_integer() and abs(value) < _LARGEST_INDEX
    return fmpq(value.unique_fmpz()) if is_index else value
