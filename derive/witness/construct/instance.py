"""One instance of a system: sizes, and a value for each symbol, drawn when it is first read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq

from derive.terms import Shape, Term
from derive.witness.analysis import ESTIMATES
from derive.witness.evaluate import scalars
from derive.witness.evaluate.calculus import CONVENTIONS
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Value, entries
from derive.witness.evaluate.operations import OPERATIONS
from derive.witness.evaluate.ranges import Sizes
from derive.witness.evaluate.scalars import Real
from derive.witness.evaluate.truth import has_quality
from derive.witness.finding import BeyondError, LimitError, NoValueError, OutOfRangeError, UndefinedError
from derive.witness.laws import outcomes
from derive.witness.laws.operations import OF_LAWS, with_laws
from derive.witness.random.distributions import MAX_MEMBERS, TOO_MANY_MEMBERS, JointDistribution, Member
from derive.witness.random.draws import EXTREME, Sampler, may_clash

if TYPE_CHECKING:
    from derive.witness.construct.plan import InstancePlan

Key = tuple[Member, Any]  # which member of a family, and at which outcome

MAX_WORK = 40_000
MAX_ENTRIES = 4_096
_REDRAWS = 10
_DIGITS, _CAREFUL_DIGITS = 7, 11
_CAREFUL_WORK = 150_000
_RARE = ("binary", "permutation", "full rank")  # a draw must be checked for these, or others clash with them
_NO_TRAITS = frozenset[str]()
_PLAIN_OPERATIONS = OPERATIONS | ESTIMATES | OF_LAWS
_WITH_LAWS = with_laws(_PLAIN_OPERATIONS)


class Instance:
    def __init__(self, plan: InstancePlan, sizes: Sizes, sampler: Sampler, window: tuple[int, int]) -> None:
        self.plan, self.layout, self.sampler = plan, plan.layout, sampler
        self.operations = _WITH_LAWS if plan.network.laws else _PLAIN_OPERATIONS
        self.sizes: Sizes = sizes
        self.window = window  # the indices of the families that hypotheses speak of as a whole
        self.wanted = window  # and those that were asked for
        self.store: dict[Term, dict[Key, Value]] = {}
        self.work, self.budget = 0, MAX_WORK
        self.quadratures = 0  # the numerical integrals that are under way, one inside the other
        self.convention = CONVENTIONS[0]
        self.orders: dict[
            Term, Sequence[int]
        ] = {}  # of lists of eigenvalues, where not from the largest down
        self.guessed = False  # a decision rested on taking a narrow interval for 0
        self.is_approximate = False  # the hypotheses are met, but not beyond doubt
        self.tolerance = 0.0  # if a value was estimated: how wide a difference may be, and count as 0
        self.is_careful = False  # a failure is being checked, so estimates take more pains
        self.digits = _DIGITS  # that an estimate aims at
        # A difference may be too small for the precision.
        self.is_extreme = sampler.flavour is EXTREME or any(size > MAX_ENTRIES for size in sizes.values())
        self.is_degenerate = False  # a hypothesis was met by making a symbol vanish
        self.special: set[str] = set()  # the choices made that the hypotheses do not force
        self._dimensions: dict[Shape, tuple[int, int]] = {}
        self._normal_draws: dict[tuple[int, int], list[Real]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Forgets all that was computed from the stored values."""
        self.root = Environment(self, None, {})
        self.memo: dict[Any, Any] = {}

    @cached_property
    def joint(self) -> JointDistribution:
        return JointDistribution(self)

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.budget:
            raise LimitError(f"one instance passes the limit of {self.budget:,} operations")

    def tolerate(self, tolerance: float) -> None:
        """Notes that a value is an estimate, whose interval rests on an error that is not proved."""
        if self.sampler.flavour is EXTREME:
            raise NoValueError("the numbers are too extreme for an estimate")
        self.tolerance = max(self.tolerance, tolerance)

    def take_care(self) -> None:
        """Estimates are made again, to more digits and with a search for narrow peaks."""
        self.is_careful, self.digits = True, _CAREFUL_DIGITS
        self.budget = self.work + _CAREFUL_WORK
        self.refresh()

    def sign(self, x: Real) -> int:
        side = scalars.sign(x)
        if not side and not scalars.is_exact(x):
            if self.is_extreme:
                raise NoValueError("a difference is too small to decide")
            self.guessed = True
        return side

    def dimensions(self, shape: Shape) -> tuple[int, int]:
        found = self._dimensions.get(shape)
        if found is None:
            found = shape.rows.value(self.sizes), shape.cols.value(self.sizes)
            if min(found) < 0:
                raise UndefinedError("a dimension is negative")
            if max(found[0] * found[1], *found) > MAX_ENTRIES:
                raise LimitError(f"a matrix passes the limit of {MAX_ENTRIES:,} entries")
            self._dimensions[shape] = found
        return found

    def longest(self) -> int:
        sides = (side.value(self.sizes) for side in self.plan.system.sizing.sides)
        return max((*sides, *self.sizes.values(), self.plan.system.largest_bound))

    def read(self, env: Environment, term: Term) -> Value:
        symbol = term.args[0] if term.args else term
        if symbol in self.layout.distributions:
            return self.joint.value(env, symbol, self.member(env, term))
        if symbol in self.plan.network.laws:
            return outcomes.read(env, term)
        if symbol in self.layout.sources:
            raise BeyondError("a random value outside a moment")
        return self.stored(symbol, self.key(env, term))

    def outcomes(self, env: Environment, terms: Sequence[Term], is_claim: bool) -> Iterable[Environment]:
        """Some values of the letters with laws that the terms need."""
        return outcomes.every_outcome(env, terms, is_claim) if self.plan.network.laws else (env,)

    def stored(self, symbol: Term, key: Key) -> Value:
        values = self.store.setdefault(symbol, {})
        value = values.get(key)
        if value is None:
            value = values[key] = self.draw(symbol)
        return value

    def traits(self, symbol: Term) -> frozenset[str]:
        """The properties that every value of the symbol must have."""
        return self.plan.system.traits.get(symbol, _NO_TRAITS)

    def is_allowed(self, symbol: Term, value: Value) -> bool:
        return all(has_quality(self, value, trait) for trait in sorted(self.traits(symbol)))

    def draw(self, symbol: Term) -> Value:
        traits = self.traits(symbol)
        if symbol.is_scalar and traits.isdisjoint(_RARE):
            return self.sampler.scalar(traits)
        rows, cols = self.dimensions(symbol.shape)
        for _ in range(_REDRAWS):
            self.spend(4 + rows * cols // 4)
            value = (
                self.sampler.scalar(traits) if symbol.is_scalar else self.sampler.matrix(rows, cols, traits)
            )
            if (not may_clash(traits) and traits.isdisjoint(_RARE)) or self.is_allowed(symbol, value):
                return value
        raise UndefinedError(f"no value of {symbol.name} was found with all its properties")

    def put(self, env: Environment, term: Term, value: Value) -> None:
        self.store.setdefault(term.args[0] if term.args else term, {})[self.key(env, term)] = value

    def key(self, env: Environment, term: Term) -> Key:
        symbol = term.args[0] if term.args else term
        member = self.member(env, term) if term.args else ()
        sources = self.layout.sources_of.get(symbol)
        if not sources:
            return member, ()
        arguments = self.layout.randomness.functions.get(symbol)
        if arguments is not None:
            return member, tuple(_fingerprint(env.value(argument)) for argument in arguments)
        return member, tuple(env.value(source.name).number for source in sources)

    def member(self, env: Environment, term: Term) -> Member:
        member = tuple([_fingerprint(env.value(arg)) for arg in term.args[1:]])
        if member and term.args[0] in self.plan.system.families:
            indices = [k for k in member if isinstance(k, int)]
            if any(not self.window[0] <= k <= self.window[1] for k in indices):
                if max(*indices, self.window[1]) - min(*indices, self.window[0]) > MAX_MEMBERS:
                    raise LimitError(TOO_MANY_MEMBERS)
                self.wanted = min(self.wanted[0], *indices), max(self.wanted[1], *indices)
                raise OutOfRangeError("a member lies outside its family")
        return member

    def normal_draw(self, number: int, dimension: int) -> list[Real]:
        if (number, dimension) not in self._normal_draws:
            numbers = self.sampler.numbers(dimension)
            self._normal_draws[number, dimension] = [x * (1 + number) for x in numbers]
        return self._normal_draws[number, dimension]


def _fingerprint(value: Value) -> Any:
    """The same for equal arguments, even when they are intervals that were computed in different ways."""
    if type(value) is fmpq and value.q == 1:
        return int(value.p)
    cells = [round(scalars.to_float(x), 9) for x in entries(value)]
    return tuple(cells) if len(cells) != 1 else int(cells[0]) if cells[0].is_integer() else cells[0]
