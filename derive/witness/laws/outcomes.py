"""Values that the letters with laws can take together, at which a relation between them is tested."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from flint import fmpq

from derive.terms import Term, build, probability, subject
from derive.witness.evaluate import matrices, scalars
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Value, matrix
from derive.witness.evaluate.scalars import ZERO, Real
from derive.witness.finding import BeyondError, NoValueError
from derive.witness.laws import rows
from derive.witness.laws.averages import require_in_range
from derive.witness.laws.joint_laws import entry_at, places
from derive.witness.laws.network import at_outcome
from derive.witness.patterns import hidden

OUTCOME = hidden("outcome")
_OF_A_CLAIM, _OF_A_HYPOTHESIS = 3, 6
_MOST_COINS = 5  # with no more, every joint value of them is tried
_SHARES = tuple(map(fmpq, ("1/2", "1/4", "3/4", "1/5", "2/3", "9/10", "2/5", "1/10")))
_NEAR, _FAR = fmpq(1, 12), fmpq(1, 10**6)  # the shares of a support that are left beyond a point
_MOST_DEPTH = 40


def every_outcome(env: Environment, terms: Sequence[Term], is_claim: bool) -> Iterator[Environment]:
    """A hypothesis is also taken near the ends of each support, and so is a claim on some instances."""
    instance = env.instance
    letters = [s for term in terms for s in at_outcome(term) if s in instance.plan.network.laws]
    if not letters:
        yield env
        return
    coins = instance.plan.system.laws.coins
    are_all_needed = not is_claim or any(letter in coins for letter in letters)
    count = max(_OF_A_CLAIM if is_claim else _OF_A_HYPOTHESIS, are_all_needed << min(len(coins), _MOST_COINS))
    # Far out, an exponential may be too near to its limit to tell them apart.
    reach = _NEAR if any(term.contains("function", "constant") for term in terms) else _FAR
    for number in range(count):
        instance.spend(1)
        is_extreme = (
            not is_claim or instance.sampler.flavour.twist == "scaled"
        ) and number < _OF_A_HYPOTHESIS - 2
        yield Realisation(env, number, reach if is_extreme else ZERO).holding(letters)


def _holder(env: Environment | None) -> Environment | None:
    """The innermost environment that holds an outcome."""
    while env is not None and OUTCOME not in env.bound:
        env = env.parent
    return env


def nearby(env: Environment) -> Environment:
    """The outcome with its continuous values moved a little, and so off any set of probability 0."""
    if (holder := _holder(env)) is None:
        return env
    outcome: Realisation = holder.values[OUTCOME]
    moved = Realisation(env, outcome.number, outcome.edge, fmpq(1_234, 10**9 + 7))
    return moved.holding([letter for letter in env.instance.plan.network.laws if letter in holder.bound])


def read(env: Environment, term: Term) -> Value:
    """The value of a member of a family on the outcome that is held."""
    if not term.args or (holder := _holder(env)) is None:
        raise BeyondError("a random value outside a moment")
    indices = (build.number(scalars.integer(env.value(index))) for index in term.args[1:])
    outcome: Realisation = holder.values[OUTCOME]
    return outcome.value(build.apply(term.args[0], *indices))


class Realisation:
    """Each cell gets its value when it is first asked for."""

    def __init__(self, env: Environment, number: int, edge: Real = ZERO, shift: Real = ZERO) -> None:
        self.env, self.network = env, env.instance.plan.network
        self.number, self.edge, self.shift = number, edge, shift
        self._values: dict[Term, Value] = {}
        self._depth = 0

    def holding(self, letters: Sequence[Term]) -> Environment:
        """An environment in which the letters have their values. Those of a family are `read` one by one."""
        families = self.env.instance.plan.system.laws.families
        env = self.env.bind({OUTCOME: self, **{x: self._held(x) for x in letters if x not in families}})
        env.bound |= frozenset(letters)
        return env

    def _held(self, letter: Term) -> Value:
        instance = self.env.instance
        if letter.is_scalar or not self.network.is_by_entries(letter):
            return self.value(letter)
        size = instance.dimensions(letter.shape)
        return matrix(*size, [self.value(entry_at(letter, place)) for place in places(*size)])

    def value(self, cell: Term) -> Value:
        cell = self.network.original(cell)
        if cell not in self._values:
            self._depth += 1
            if self._depth > _MOST_DEPTH:
                raise BeyondError(f"the law of {subject(cell).name} goes back without end")
            law = self.network.law_of(self.env, cell, self._values)
            env = self.holding([s for s in at_outcome(law) if s in self.network.laws])
            self._values[cell] = self._chooser(cell).point(env, law)
            self._depth -= 1
        return self._values[cell]

    def _chooser(self, cell: Term) -> Chooser:
        instance = self.env.instance
        coins = instance.plan.system.laws.coins
        rng = Random(f"{instance.sampler.seed} {self.number} {cell.key}")
        if cell in coins[:_MOST_COINS]:
            return Chooser(
                rng, _FAR if (self.number + instance.sampler.seed) >> coins.index(cell) & 1 else -_FAR
            )
        side = (-1, 1)[self.number] if self.number < 2 else rng.choice((-1, 1))
        return Chooser(rng, side * self.edge, self.shift)


class Chooser:
    """Chooses points at which a law has mass or density: anywhere, or near one end.

    `side` is then the share of the support beyond the point, and negative for the lower end.
    """

    def __init__(self, rng: Random, side: Real = ZERO, shift: Real = ZERO) -> None:
        self.rng, self.side, self.shift = rng, side, shift

    def _share(self) -> Real:
        return (
            (-self.side if self.side < 0 else 1 - self.side)
            if self.side
            else self.rng.choice(_SHARES) + self.shift
        )

    def _between(self, lower: Real | None, upper: Real | None) -> Real:
        share = self._share()
        if lower is None:
            return (1 / (1 - share) - 1 / share) / 2 if upper is None else upper - (1 - share) / share
        return lower + (share / (1 - share) if upper is None else (upper - lower) * share)

    def _positives(self, count: int) -> list[Real]:
        each = (Chooser(self.rng, self.side * self.rng.choice((-1, 1)), self.shift) for _ in range(count))
        return [chooser._between(ZERO, None) for chooser in each]

    def point(self, env: Environment, law: Term) -> Value:
        env.instance.spend(5)
        law = self.rng.choice(rows.components(env, law))[1]
        require_in_range(env, law)
        order = env.instance.dimensions(probability.value_shape(law))[0]
        match rows.support(law).kind:
            case "integers":
                return self._integer(env, law)
            case "counts":
                possible = [k for k, p in enumerate(matrices.entries(env.value(law.args[1]))) if p > 0]
                trials = scalars.integer(env.value(law.args[0]))
                env.instance.spend(trials)
                drawn = self.rng.choices(possible, k=trials)
                return _column(law, [fmpq(drawn.count(k)) for k in range(order)])
            case "simplex":
                weights = self._positives(order)
                return _column(law, [weight / sum(weights) for weight in weights])
            case "definite":
                column = matrix(order, 1, [self._between(None, None) for _ in range(order)])
                square = matrices.diagonal_matrix(self._positives(order)) + column * column.transpose()
                return square[0, 0] if law.args[0].is_scalar else square
        if rows.family(law) in ("normal", "shifted t"):
            centre, spread = map(env.value, law.args[-2:])
            steps = _column(law, [self._between(None, None) for _ in range(order)])
            return centre + (spread if matrices.is_matrix(spread) else env.instance.sign(spread)) * steps
        if law.op == "with_density" and not law.args[1].is_scalar:
            point = _column(law, [self._between(None, None) for _ in range(order)])
            if not env.bind({law.args[1]: point}).value(law.args[0]) > 0:
                raise NoValueError("no point was found at which a density is positive")
            return point
        spans = rows.stretches_with_mass(env, law)
        return self._between(*(spans[0 if self.side < 0 else -1] if self.side else self.rng.choice(spans)))

    def _integer(self, env: Environment, law: Term) -> Real:
        lower, upper = rows.ends(env, law)
        first = scalars.integer(lower)
        last = (
            first + (min(int(1 / abs(self.side)), 500) if self.side else 4)
            if upper is None
            else scalars.integer(upper)
        )
        values = list(dict.fromkeys([*range(first, min(first + 12, last)), last]))
        if not self.side:
            self.rng.shuffle(values)
        index = build.index("value")
        mass = probability.pdf(law, index)
        for k in values[:: -1 if self.side > 0 else 1]:
            if env.bind({index: fmpq(k)}).value(mass) > 0:
                return fmpq(k)
        raise NoValueError("no value of a discrete law was found")


def _column(law: Term, cells: list[Real]) -> Value:
    return cells[0] if probability.value_shape(law) == build.ONE.shape else matrix(len(cells), 1, cells)
