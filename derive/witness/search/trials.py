"""One trial: builds an instance of a problem, and evaluates its claim there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product
from math import factorial, prod
from random import Random
from typing import NamedTuple

from derive.terms import Claim, Condition, Distributed, Gaussian, Relation, Term, build, constant_value
from derive.witness.construct.instance import MAX_WORK, Instance
from derive.witness.construct.problem import SearchProblem
from derive.witness.evaluate import moments, truth
from derive.witness.evaluate.calculus import CONVENTIONS
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.ranges import Sizes
from derive.witness.finding import (
    TOO_LARGE,
    DivergentError,
    DoubtError,
    LimitError,
    NoValueError,
    OutOfRangeError,
    UndefinedError,
)
from derive.witness.laws import conclusions, outcomes
from derive.witness.patterns import hidden
from derive.witness.random import draws
from derive.witness.random.draws import Flavour, Sampler
from derive.witness.random.hypotheses import moments_of
from derive.witness.random.layout import Style

_OTHER_ORDER = "it may depend on how the eigenvalues are numbered"
_MOST_ORDERS = 216
_WIDENINGS = 8
_PATTERNS = 600
_LARGEST_PATTERN = 16
_SMALL_FLAVOURS = (draws.PLAIN, draws.GENERIC, draws.UNIT_INTERVAL)
_FLAT = (draws.NEARLY_TIED, draws.PATTERN, draws.UNIT_INTERVAL)  # on these, one norm outgrows another
_OPENING = (
    ((2, 3, 2, 1), draws.PLAIN), ((3, 2, 4), draws.GENERIC), ((4, 3, 2), draws.GENERIC),
    ((1,), draws.GENERIC), ((2,), draws.SIMPLE), ((3,), draws.ALIGNED), ((2,), draws.POSITIVE),
    ((3, 2), draws.SINGULAR), ((2,), draws.TIED), ((2, 3), draws.UNIT_INTERVAL), ((2,), draws.NEGATIVE),
    ((1, 2), draws.SPARSE), ((2,), draws.SINGULAR), ((3, 1), draws.SCALED), ((5, 3, 2), draws.FRACTIONAL),
    ((4, 3), draws.TRIANGULAR), ((3,), draws.TRIANGULAR),
)  # fmt: skip
_FLAVOURS = (
    draws.GENERIC, draws.SIMPLE, draws.SPARSE, draws.SINGULAR, draws.SCALED, draws.UNEVEN, draws.ALIGNED,
    draws.FRACTIONAL, draws.TIED, draws.POSITIVE, draws.SMALL, draws.SINGULAR, draws.NEARLY_TIED,
    draws.UNIT_INTERVAL, draws.NEGATIVE, draws.SCALED, draws.SPARSE, draws.TRIANGULAR, draws.GENERIC,
)  # fmt: skip


class TrialSetup(NamedTuple):
    number: int
    sizes: Sizes
    flavour: Flavour
    is_joint: bool = False
    budget: int = MAX_WORK
    is_tabled: bool = False
    style: Style | None = None  # by default, each of the usual ones in turn


@dataclass
class TrialResult:
    instance: Instance
    is_built: bool = False  # the hypotheses hold
    error: NoValueError | None = None
    failure: tuple[Environment, Condition] | None = None
    is_sure: bool = False  # of the failure


def schedule(problem: SearchProblem, count: int, fixed: Sizes | None = None) -> Iterator[TrialSetup]:
    """General instances first, then each degenerate kind at many sizes."""
    sizing = problem.system.sizing
    random = (*problem.system.randomness.symbols, *problem.system.laws.reads)
    largest = 7 if not random else 3 if all(problem.system.families.get(s, 0) < 2 for s in random) else 2
    if any(term.contains("optimum", "optimiser") for term in problem.system.terms):
        largest = 2  # a search costs far more in higher dimensions
    rng = None
    pattern: tuple[int, ...]
    for number in range(count):
        if number < len(_OPENING):
            pattern, flavour = _OPENING[number]
        else:
            rng = rng or Random(0)
            pool = (1, 2, 2, 2, 3, 3, 4) if number % 7 else (2, 4, 5, 6, 7)
            pattern = tuple(rng.choices(pool, k=len(sizing.names) or 1))
            flavour = _FLAVOURS[number % len(_FLAVOURS)]
        sizes = sizing.near([min(size, largest + (number % 7 == 6)) for size in pattern], fixed)
        if sizes is None:
            return
        if number >= len(_OPENING) and number % 5 == 0 and not random:
            sizes = sizing.stretched(sizes, number // 5, fixed)
            flavour = draws.NEARLY_TIED if number % 15 == 0 else flavour
        elif flavour is draws.SCALED and number % 3 == 2 and not problem.has_equations:
            flavour = draws.EXTREME
        yield TrialSetup(number, sizes, flavour)


def tabled(problem: SearchProblem) -> Iterator[TrialSetup]:
    """Random symbols as arbitrary functions of each other, and not only affine ones."""
    style: Style | None = "folded" if "folded" in problem.styles else None
    return (trial._replace(is_tabled=True, style=style) for trial in _small(problem))


def pairwise(problem: SearchProblem) -> Iterator[TrialSetup]:
    """Random symbols that are independent two at a time, and not three."""
    return (trial._replace(style="pairwise") for trial in _small(problem))


def _small(problem: SearchProblem) -> Iterator[TrialSetup]:
    for number, (size, flavour) in enumerate(product((1, 2, 3), _SMALL_FLAVOURS)):
        if (sizes := problem.system.sizing.near((size,))) is not None:
            yield TrialSetup(4 * number + number % 3, sizes, flavour)


def smallest(problem: SearchProblem) -> Iterator[TrialSetup]:
    """Every flavour at the least sizes, where an estimate is cheap."""
    if (sizes := problem.system.sizing.near((1,))) is not None and sizes:
        yield from (TrialSetup(number, sizes, flavour) for number, flavour in enumerate(_FLAVOURS))


def patterns(problem: SearchProblem) -> Iterator[TrialSetup]:
    """Matrices with few entries, whose products vanish in ways that size 2 has no room for."""
    sizing, rng = problem.system.sizing, Random(0)
    orders = (3, 3, 4, 4, 5, *(k for k in sizing.past_numbers if k <= _LARGEST_PATTERN))
    for number in range(_PATTERNS):
        if (sizes := sizing.near((rng.choice(orders),))) is not None:
            yield TrialSetup(4 * number, sizes, draws.PATTERN)


def outgrows_patterns(problem: SearchProblem) -> bool:
    """Whether a matrix is raised to a power that tells nilpotent ones apart only past the largest pattern."""
    powers = (part for part in problem.system.parts if part.op == "power" and not part.is_scalar)
    return any((constant_value(power.args[1]) or 0) >= _LARGEST_PATTERN for power in powers)


def large(problem: SearchProblem, lengths: Sequence[int]) -> Iterator[TrialSetup]:
    """Sizes that are large beside the numbers in the claim: all at once, and then each alone."""
    sizing = problem.system.sizing
    groups = dict.fromkeys((sizing.names, *((name,) for name in sizing.names)))
    for number, (size, names, flavour) in enumerate(product(lengths, groups, _FLAT)):
        if (sizes := sizing.near((2,), dict.fromkeys(names, size))) is not None:
            yield TrialSetup(4 * number, sizes, flavour)


def run(problem: SearchProblem, trial: TrialSetup) -> TrialResult:
    """A family gets more members, and the trial begins again, when one beyond them is needed."""
    system = problem.system
    window, work = (1, max((2, *trial.sizes.values())) if system.families else 3), 0
    window = 1, max(window[1], min(system.largest_bound + 2, 12) if system.largest_bound > 1 else 0)
    for _ in range(_WIDENINGS):
        landmarks = system.landmarks if trial.number > len(_OPENING) and trial.number % 3 == 0 else ()
        plan = problem.plan(trial.number, trial.is_joint, trial.is_tabled, trial.style)
        instance = Instance(plan, trial.sizes, Sampler(trial.number, trial.flavour, landmarks), window)
        instance.work, instance.budget = work, trial.budget
        instance.is_approximate = problem.is_loose
        result = TrialResult(instance)
        try:
            instance.plan.build(instance)
            result.is_built, instance.wanted = True, window
            for claim in problem.claims:
                judge(claim, result)
        except NoValueError as error:
            result.error = error
        except OverflowError:
            result.error = LimitError(TOO_LARGE)
        if not isinstance(result.error, OutOfRangeError) or instance.wanted == window:
            break
        window, work = instance.wanted, instance.work
    return result


def judge(claim: Claim, result: TrialResult) -> None:
    """A gradient in a symmetric matrix is wrong only if it is so in every convention."""
    instance = result.instance
    _judge_with_care(claim, result)
    if result.failure and (lists := [part for part in instance.plan.system.parts if part.op == "spectrum"]):
        _try_other_orders(claim, result, lists)
    if result.failure and instance.plan.system.symmetric_variables:
        for instance.convention in CONVENTIONS[1:]:
            instance.refresh()
            other = TrialResult(instance)
            _judge(claim, other)
            result.is_sure &= other.is_sure
            if other.failure is None:
                result.failure = None
                break
        instance.convention = CONVENTIONS[0]


def _try_other_orders(claim: Claim, result: TrialResult, lists: list[Term]) -> None:
    """Authors number eigenvalues in many ways, so a claim fails only if it does in every one."""
    instance = result.instance
    lengths = [instance.dimensions(part.shape)[0] for part in lists]
    try:
        if prod(map(factorial, lengths)) > _MOST_ORDERS:
            raise DoubtError(_OTHER_ORDER)
        for orders in product(*(permutations(range(length)) for length in lengths)):
            instance.orders = dict(zip(lists, orders, strict=True))
            instance.refresh()
            other = TrialResult(instance)
            _judge(claim, other)
            if other.failure is None:
                raise DoubtError(_OTHER_ORDER)
    finally:
        instance.orders = {}
        instance.refresh()


def _judge_with_care(claim: Claim, result: TrialResult) -> None:
    """A failure or a divergence that rests on an estimate counts only if a more careful one agrees."""
    instance = result.instance
    try:
        _judge(claim, result)
        if not (result.failure and instance.tolerance) or instance.is_careful:
            return
    except DivergentError:
        if instance.is_careful:
            raise
    result.failure = None
    instance.take_care()
    _judge(claim, result)


def _judge(claim: Claim, result: TrialResult) -> None:
    instance = result.instance
    is_random = bool(instance.layout.sources or instance.plan.network.laws)
    for fact in _conditions(claim, instance):
        problem: NoValueError | None = UndefinedError("no value of the indices is in range")
        for env in truth.cases(instance, fact, is_claim=True):
            try:
                # A failure counts only if it has a positive probability.
                is_true = truth.holds(env, fact) or _holds_nearby(env, fact)
            except UndefinedError as error:
                # A random value that fails to exist on one outcome does not exist.
                is_on_outcome = is_random and not isinstance(error, OutOfRangeError)
                if is_on_outcome or not truth.has_free_index(fact):
                    result.failure = None
                    raise
                problem = error if problem else None
                continue
            problem = None
            if not is_true and result.failure is None:
                result.failure = env, fact
                result.is_sure = not (instance.guessed or instance.is_approximate)
                if not is_random:
                    return
        if problem is not None:
            raise problem
        if result.failure:
            return


def _conditions(claim: Claim, instance: Instance) -> Iterable[Condition]:
    """What is evaluated in the place of the claim. It fails if one of these does."""
    if isinstance(claim, Distributed) or (isinstance(claim, Gaussian) and instance.plan.network.laws):
        return conclusions.tests(claim, instance)
    return _consequences(claim, instance) if isinstance(claim, Gaussian) else (claim,)


def _holds_nearby(env: Environment, fact: Condition) -> bool:
    moved = moments.nearby(outcomes.nearby(env), 0)
    return moved is not env and truth.holds(moved, fact)


def _consequences(distribution: Gaussian, instance: Instance) -> Iterator[Relation]:
    """The first two moments; and of a term that is not normal by construction, the next four as well."""
    yield from moments_of(distribution)
    if not instance.layout.is_normal(distribution):
        direction = hidden("projection", distribution.term.shape.transposed)
        deviation, spread = build.sub(distribution.term, distribution.mean), distribution.variance
        if not distribution.term.is_scalar:
            deviation = build.mul(direction, deviation)
            spread = build.mul(direction, spread, build.transpose(direction))
        for order, factor in ((3, 0), (4, 3), (5, 0), (6, 15)):
            moment = build.expect(build.power(deviation, build.number(order)), distribution.given)
            normal = build.mul(build.number(factor), build.power(spread, build.number(order // 2)))
            yield Relation(moment, "=", normal, distribution.where)
