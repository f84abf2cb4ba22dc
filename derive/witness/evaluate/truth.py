"""Whether a relation or a property holds on an instance. A failure is certain unless `guessed` is set."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING

from flint import arb, fmpq_mat

from derive.terms import Condition, Property, Relation, Term, bare, has_index, subterms, terms_of
from derive.witness.evaluate import calculus, matrices, moments
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Value, as_matrix, entries, is_zero
from derive.witness.evaluate.ranges import index_values
from derive.witness.evaluate.scalars import HALF, ONE, TOLERANCE, ZERO, Real, is_exact, rational, sign
from derive.witness.finding import BeyondError, DivergentError, DoubtError, NoValueError, OutOfRangeError

if TYPE_CHECKING:
    from derive.witness.construct.instance import Instance

ASCENDING = frozenset("<≤≺⪯")
_MARGIN = 30  # estimated sides differ only if they do so by this many times the error
_GAP_IS = {
    "<": "positive", "≤": "nonnegative", "≺": "positive definite", "⪯": "positive semidefinite",
    ">": "positive", "≥": "nonnegative", "≻": "positive definite", "⪰": "positive semidefinite",
    "≠": "nonzero",
}  # fmt: skip


def cases(
    instance: Instance, fact: Condition, *, is_claim: bool = False, seed: int = 0
) -> Iterator[Environment]:
    """An environment for each value of the free indices, and each outcome, that the fact speaks of."""
    outers = index_cases(instance.root, fact, is_claim=is_claim)
    if not instance.layout.sources and not instance.plan.network.laws:
        return outers
    sides = terms_of(fact)
    envs = (env for outer in outers for env in instance.outcomes(outer, sides, is_claim))
    return (each for env in envs for each in moments.every_outcome(env, sides, None if is_claim else seed))


def index_cases(outer: Environment, fact: Condition, *, is_claim: bool = False) -> Iterator[Environment]:
    assignments, guards = index_values(outer.instance, fact, is_claim)
    for assignment in assignments:
        outer.instance.spend(1)
        env = outer.bind(dict(assignment)) if assignment else outer
        if all(holds(env, guard) for guard in guards):
            yield env


def always_holds(instance: Instance, fact: Condition) -> bool:
    """Normal variables take other values here than those at which the fact was solved."""
    for env in cases(instance, fact, seed=1):
        try:
            if not holds(env, fact):
                return False
        except OutOfRangeError:
            if not has_free_index(fact):
                raise
    return True


def has_free_index(fact: Condition) -> bool:
    return any(map(has_index, terms_of(fact)))


def gap(env: Environment, relation: Relation) -> Value:
    """The side that is said to be larger, less the other."""
    left, right = env.value(relation.lhs), env.value(relation.rhs)
    return right - left if relation.sign in ASCENDING else left - right


def holds(env: Environment, fact: Condition) -> bool:
    if isinstance(fact, Property):
        return has_quality(env.instance, env.value(fact.term), fact.quality)
    if fact.sign == "≈":
        return sign(rational(rounding(fact.rhs)) - abs(gap(env, fact))) >= 0
    difference = _unbounded_gap(env, fact) if env.instance.plan.system.has_limits else gap(env, fact)
    if env.instance.tolerance and fact.sign in "=≤≥" and _is_within_error(env, fact, difference):
        return True
    if env.instance.tolerance and fact.sign in "<>" and type(difference) is arb and difference.contains(0):
        raise DoubtError("the estimates of the two sides cannot be told apart")
    if fact.sign == "=":
        return _are_equal(env, fact, difference)
    return has_quality(env.instance, difference, _GAP_IS[fact.sign])


def _is_within_error(env: Environment, relation: Relation, difference: Value) -> bool:
    """Whether estimated sides agree, and closely enough for that to mean something."""
    cells = [arb(x) for x in entries(difference)]
    margin = _MARGIN if env.instance.tolerance <= TOLERANCE else 1.1  # the radius from draws is a bound
    if any(abs(x.mid()) > margin * x.rad() for x in cells) or all(map(is_exact, cells)):
        return False
    largest = max(arb(x).abs_lower() for x in entries(env.value(relation.lhs)))
    if not all(x.contains(0) and x.rad() <= env.instance.tolerance * (1 + largest) for x in cells):
        raise NoValueError("an estimate is too rough to decide")
    return True


def _are_equal(env: Environment, equation: Relation, difference: Value) -> bool:
    if any(x > 0 or x < 0 for x in entries(difference)):
        return False
    try:
        return is_zero(difference)
    except NoValueError:
        # Between huge numbers, an interval is wide however well they agree.
        largest = max(arb(x).abs_lower() for x in entries(env.value(equation.lhs)))
        env.instance.guessed = True
        return is_zero(matrices.scale(difference, 1 / (1 + largest)))


def _unbounded_gap(env: Environment, relation: Relation) -> Value:
    left, right = extended_sides(env, relation)
    if isinstance(left, float) or isinstance(right, float):
        if not relation.lhs.is_scalar:
            raise BeyondError("an infinite matrix")
        left, right = (ONE * ((x > 0) - (x < 0)) if isinstance(x, float) else ZERO for x in (left, right))
    return right - left if relation.sign in ASCENDING else left - right


def extended_sides(env: Environment, fact: Condition) -> list[Value]:
    """A whole side may be infinite, and is then a float. One that diverges is so only beside ∞."""
    sides = [bare(side) for side in terms_of(fact)]
    return [_extended_value(env, side, any(map(calculus.infinity, sides))) for side in sides]


def _extended_value(env: Environment, term: Term, may_diverge: bool) -> Value:
    if side := calculus.infinity(term):
        return side * inf
    if term.op == "limit" and not calculus.is_estimated(*term.args[:2]):
        return calculus.extended_limit(env, term)
    try:
        return env.value(term)
    except DivergentError as error:
        if may_diverge and error.side and error.term is term:
            return error.side * inf
        raise


def rounding(decimal: Term) -> Fraction:
    """Half a unit in the last place that was written."""
    numbers = [term for term in subterms(decimal) if term.op == "number"]
    if len(numbers) == 1 and bare(decimal).op in ("number", "neg"):
        unit = Fraction(10) ** -numbers[0].places
        if numbers[0].data % unit == 0:
            return unit / 2
    raise BeyondError("≈ is checked only before a decimal")


def _is_integer(instance: Instance, x: Real) -> bool:
    return not instance.sign(x - (x.mid() + HALF).floor()) if type(x) is arb else bool(x.q == 1)


def has_quality(instance: Instance, value: Value, quality: str) -> bool:
    match quality:
        case "positive":
            return all(instance.sign(x) > 0 for x in entries(value))
        case "nonnegative":
            return all((instance.sign if instance.is_extreme else sign)(x) >= 0 for x in entries(value))
        case "nonzero":
            return not is_zero(value) or any(map(instance.sign, entries(value)))
        case "integer":
            return all(_is_integer(instance, x) for x in entries(value))
        case "chances":
            return all(0 <= x <= 1 for x in entries(value))
        case "binary":
            return not any(instance.sign(x * (x - 1)) for x in entries(value))
    m = as_matrix(value)
    match quality:
        case "symmetric":
            return matrices.is_symmetric(m)
        case "diagonal":
            return matrices.is_diagonal(m)
        case "orthogonal":
            return is_zero(m.transpose() * m - matrices.identity(m.nrows()))
        case "idempotent":
            return is_zero(m * m - m)
        case "skew-symmetric":
            return is_zero(m + m.transpose())
        case "upper triangular" | "lower triangular":
            return matrices.is_upper_triangular(m if quality == "upper triangular" else m.transpose())
        case "permutation":
            return has_quality(instance, m, "orthogonal") and has_quality(instance, m, "nonnegative")
        case "full rank":
            tall = m if m.nrows() > m.ncols() else m.transpose()
            return has_quality(instance, tall.transpose() * tall, "invertible")
        case "invertible":
            return instance.sign(m.det()) != 0
        case "positive definite" | "positive semidefinite":
            instance.spend(m.nrows() ** 3 // 4)
            parts = matrices.decompose(m)
            if parts is None or quality == "positive semidefinite" or len(parts) == m.nrows():
                return parts is not None
            instance.guessed |= type(m) is not fmpq_mat
            return False
    raise BeyondError(f"being {quality} is not a property of values")
