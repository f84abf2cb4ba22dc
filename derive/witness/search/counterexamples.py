"""Runs trials until the claim fails for certain, or has held often enough."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from operator import itemgetter

from derive.terms import MOMENTS, UNIT, Claim, Context, Relation, is_equation, terms_of
from derive.witness.construct import unknown_functions
from derive.witness.construct.plan_step import NONLINEAR
from derive.witness.construct.problem import partition
from derive.witness.evaluate import truth
from derive.witness.evaluate.matrices import is_zero
from derive.witness.evaluate.ranges import Sizes
from derive.witness.finding import (
    BeyondError,
    DivergentError,
    DoubtError,
    FailingInstance,
    Finding,
    NoValueError,
    UndefinedError,
)
from derive.witness.patterns import equations_in, has_op, parts_of, symbols_in
from derive.witness.random import draws
from derive.witness.random.dependence import PAIRWISE
from derive.witness.search import background, divergence, existence, hill_climbing, presentation, trials
from derive.witness.search.continuity import SMOOTH, WELL_BEHAVED, needs_smoothness
from derive.witness.search.growth import Growth
from derive.witness.search.trials import TrialResult, TrialSetup

MAX_SEARCH_WORK = 60_000
UNCONFIRMED = "it seemed to fail on another, which could not be confirmed"
_FEW_COMPUTED = "few instances could be computed"
_SPOT_INSTANCES = 3
_SPOT_TRIALS = 40
_SPOT_WORK = 1_500  # past this, one instance fewer will do
_EQUATION_TRIALS = 80
_INEQUALITY_TRIALS = 400
_SHRINK_SIZES = 6
_SHRINK_WORK = 2_500
_PATIENCE = 6  # trials that are beyond the witness, before it gives up
_MOST_DOUBTS = 12  # trials on which the claim may fail, before the search for a sure failure ends
_TRIAL_WORK = 20
_STUCK = 6  # trials without an informative instance, before equations are solved numerically
_CLIMBS = 4
_WORK_WITH_CLIMBS = 90_000  # no climb starts past it but the first, which finds nearly all that climbs find
_FEW = 12
_UNMET_SIZES = 3
_FURTHER_WORK = 40_000  # for each further kind of instance


class CounterexampleSearch:
    def __init__(
        self, claim: Claim, context: Context, is_thorough: bool, budget: int = MAX_SEARCH_WORK
    ) -> None:
        self.partition = partition(context)
        self.problem, self.others = self.partition.split([claim])
        self.is_thorough, self.budget = is_thorough, budget
        self.held: list[Sizes] = []
        self.unmet: list[Sizes] = []  # where the unrelated hypotheses had no instance
        self.closest: list[tuple[float, Relation, TrialResult]] = []
        self.is_supported = self.is_past_simple = self.is_doubtful = self.is_satisfiable = False
        self.special: set[str] | None = None  # how every informative instance so far was special
        self.caveat = ""  # why no instance makes up for the others
        self.growth: Growth | None = None
        self.divergent: Finding | None = None
        self.reason = "the restrictions and the shapes leave no sizes"
        self.work = self.beyond = self.doubts = self.undecided = 0
        self.is_estimated = False

    def run(self) -> Finding:
        found = self._try_all() or self._try_further() or self._climb()
        if self.divergent:
            return self.divergent
        return Finding(len(self.held), counterexample=found, satisfiable=True) if found else self._finding()

    def _try_all(self) -> FailingInstance | None:
        joint_work = 0
        for trial in trials.schedule(self.problem, self._trial_count()):
            is_general = self.is_supported and NONLINEAR not in (self.special or ())
            is_stuck = not is_general and trial.number > _STUCK and self.problem.has_equations
            is_joint = is_stuck and trial.number % 4 == 1 and joint_work < MAX_SEARCH_WORK // 2
            budget = min(trial.budget, self.budget)
            result = trials.run(self.problem, trial._replace(is_joint=is_joint, budget=budget))
            joint_work += result.instance.work * is_joint
            if found := self._record(result):
                return found
            if self._is_done():
                break
        return None

    def _try_further(self) -> FailingInstance | None:
        if self.divergent or not (self.is_thorough and self.held):
            return None
        for kind in self._further_kinds():
            limit = self.work + _FURTHER_WORK
            for trial in kind:
                result = trials.run(self.problem, trial._replace(budget=limit - self.work))
                if result.failure and not result.is_sure:
                    self.caveat = UNCONFIRMED  # too faint a sign to set against a proof
                    break
                if found := self._record(result):
                    return found
                if self.work >= limit or len(self.unmet) >= _UNMET_SIZES:
                    break
        return None

    def _further_kinds(self) -> Iterator[Iterator[TrialSetup]]:
        """The kinds of instance that only some claims call for."""
        system = self.problem.system
        if system.randomness.specs and self.special:
            yield trials.tabled(self.problem)
        if self.is_estimated and len(self.held) < self._enough():
            self.caveat = _FEW_COMPUTED
            yield trials.smallest(self.problem)
        if PAIRWISE in (self.special or ()):
            yield trials.pairwise(self.problem)
        has_matrix = any(UNIT not in symbol.shape for symbol in system.symbols)
        if has_matrix and (self.problem.has_equations or has_op(system.terms, "rank")):
            if trials.outgrows_patterns(self.problem):
                self.caveat = "a power of a matrix may vanish only at sizes that were not tried"
            yield trials.patterns(self.problem)
        if self.growth:
            yield trials.large(self.problem, self.growth.sizes)

    def _record(self, result: TrialResult) -> FailingInstance | None:
        """Records what a trial showed, and returns the counterexample if it gave one."""
        instance = result.instance
        self.work += instance.work + _TRIAL_WORK
        self.is_satisfiable |= result.is_built
        self.is_estimated |= bool(instance.tolerance)
        if result.error is not None:
            self._record_error(result)
            return None
        if result.failure is not None:
            return self._confirm(result)
        self.held.append(instance.sizes)
        self._keep_closest(result)
        if not self.is_thorough:
            self.is_supported = True
        elif (self.special != set() or not self.is_past_simple) and self._is_informative(result):
            self.is_supported = True
            self.is_past_simple |= not instance.sampler.flavour.is_simple
            self.growth = self.growth or Growth(instance)
            special = instance.special | instance.plan.special
            if self.special is None:
                self.special = special
            elif not instance.sampler.flavour.is_simple:  # zeros and ties can undo what a plan allows for
                self.special &= special
        return None

    def _keep_closest(self, result: TrialResult) -> None:
        """Keeps the instances on which an inequality came closest to failing."""
        claim = self.problem.claims[0]
        if self.is_thorough and isinstance(claim, Relation) and claim.sign in "<≤>≥":
            with suppress(NoValueError):
                self.closest.append((hill_climbing.margin(result.instance, claim), claim, result))
                self.closest = sorted(self.closest, key=itemgetter(0))[:_CLIMBS]

    def _climb(self) -> FailingInstance | None:
        if self.divergent or self.problem.system.has_limits:
            return None
        for _, claim, start in self.closest:
            failure = hill_climbing.climb(start, claim)
            if failure is not None and failure.is_sure and (found := self._confirm(failure)):
                return found
            self.work += start.instance.work
            if self.work > _WORK_WITH_CLIMBS:
                break
        return None

    def _trial_count(self) -> int:
        claim, system = self.problem.claims[0], self.problem.system
        if not system.symbols and not system.sizing.names:
            return 1
        if not self.is_thorough:
            return _SPOT_TRIALS
        is_smooth = bool(equations_in([claim])) and not has_op(
            terms_of(claim), "function", "rank", "indicator"
        )
        return _EQUATION_TRIALS if is_smooth and not system.constraints else _INEQUALITY_TRIALS

    def _is_done(self) -> bool:
        if self.work > self.budget or (self.beyond >= _PATIENCE and not self.held):
            return True
        if self.divergent or self.doubts >= _MOST_DOUBTS or len(self.unmet) >= _UNMET_SIZES:
            return True
        if self.is_thorough:
            return False
        needed = _SPOT_INSTANCES - 1 if self.work > _SPOT_WORK else _SPOT_INSTANCES
        return len(self.held) >= (1 if self.work > 10 * _SPOT_WORK else needed)

    def _record_error(self, result: TrialResult) -> None:
        if isinstance(result.error, DivergentError) and divergence.is_evident(self.problem, result):
            with suppress(NoValueError):
                rest = background.complete(self.partition, self.others, result.instance.sizes)
                if rest is not None and rest.is_sure:
                    at = divergence.letters(self.problem, result)
                    self.divergent = Finding(impossible=result.error.term, diverges_at=at)
        elif divergence.holds_at_infinity(self.problem, result):
            self.caveat = "on others, a side is infinite"
        if isinstance(result.error, DoubtError) and result.is_built:
            self.caveat = f"on others, {result.error}"
            self.doubts += 1
        self.undecided += result.is_built and type(result.error) is NoValueError
        is_unsettled = result.instance.tolerance and not isinstance(result.error, UndefinedError)
        if isinstance(result.error, BeyondError) or is_unsettled:
            self.beyond += 1
            self.reason = str(result.error)
        elif not self.beyond and (result.is_built or not self.is_satisfiable):
            self.reason = f"on every instance, {result.error}" if result.is_built else str(result.error)

    def _is_informative(self, result: TrialResult) -> bool:
        """Whether a false claim would probably have failed here."""
        instance, sizing = result.instance, self.problem.system.sizing
        if instance.is_degenerate:
            return False
        if any(instance.sizes[name] == 1 and sizing.can_exceed(name, 1) for name in sizing.dimensions):
            return False
        free = [s for s in symbols_in(terms_of(self.problem.claims[0])) if s not in instance.plan.assigned]
        if any(all(map(is_zero, instance.store[s].values())) for s in free if instance.store.get(s)):
            return False
        return not self._only_vanishes(result)

    def _only_vanishes(self, result: TrialResult) -> bool:
        """The easy way to meet an equation among moments is to make them 0, and then any multiple agrees."""
        claim = self.problem.claims[0]
        if not (self.problem.has_equations and is_equation(claim)):
            return False
        if not all(has_op([side], *MOMENTS) for side in terms_of(claim)):
            return False
        with suppress(NoValueError):
            cases = truth.cases(result.instance, claim, is_claim=True)
            return all(is_zero(env.value(claim.lhs)) for env in cases)
        return False

    def _confirm(self, result: TrialResult) -> FailingInstance | None:
        """The simplest failure near this one that is certain, and that the other hypotheses allow."""
        for candidate in self._shrunk(result):
            try:
                rest = background.complete(self.partition, self.others, candidate.instance.sizes)
            except NoValueError as error:
                self.is_doubtful, self.reason = True, str(error)
                if candidate.instance.sizes not in self.unmet:
                    self.unmet.append(candidate.instance.sizes)
                continue
            if rest is not None and rest.is_sure:
                return replace(presentation.counterexample(self.problem, candidate), unrelated=rest.values)
            self.is_doubtful |= rest is not None
        if not result.is_sure:
            self.is_doubtful, self.reason = True, "it failed on an instance that could not be confirmed"
        return None

    def _shrunk(self, result: TrialResult) -> list[TrialResult]:
        found, work = [result] if result.is_sure else [], 0
        if self.is_doubtful or not (self.problem.system.symbols or result.instance.sizes):
            return found
        if found and result.instance.tolerance:  # each further failure would have to be checked with care
            return found
        sizes = result.instance.sizes
        ladder = list(islice(self.problem.system.sizing.smaller(sizes), _SHRINK_SIZES))
        for smaller in ladder if sizes in ladder else [*ladder, sizes]:
            before = len(found)
            count = 3 if smaller == sizes or len(ladder) < 3 else 2
            for number, flavour in enumerate((draws.SIMPLE, draws.PLAIN, draws.SIMPLE)[:count]):
                trial = TrialSetup(number + 4 * sum(smaller.values()), smaller, flavour, budget=_SHRINK_WORK)
                other = trials.run(self.problem, trial)
                work += other.instance.work + _TRIAL_WORK
                if other.error is None and other.failure and other.is_sure:
                    found.append(other)
            if len(found) > before or work > _SHRINK_WORK:
                break
        self.work += work
        return sorted(found, key=presentation.difficulty)

    def _finding(self) -> Finding:
        may_have_value = bool(self.held or self.is_doubtful or self.beyond)
        if not may_have_value and (part := existence.never_defined(self.problem)):
            return Finding(impossible=part)
        if self.is_satisfiable and (self.others or self.partition.restrictions):
            sizes = self.held[0] if self.held else {}
            rest = None
            for fixed in (sizes, {}):
                try:
                    rest = rest or background.complete(self.partition, self.others, fixed)
                except NoValueError as error:
                    self.reason = str(error)
            if rest is None:
                return Finding(reason=self.reason)
        if self.held and not self.is_supported:
            reason = "the only instances found are too special to test the claim"
            return Finding(doubtful=self.is_doubtful, reason=reason, satisfiable=True)
        distinct = tuple({tuple(sizes.items()): sizes for sizes in self.held}.values())
        reason = self.reason if self.is_doubtful or not self.held else ""
        exists = self.is_satisfiable and may_have_value
        return Finding(
            len(self.held), distinct, None, self.is_doubtful, None, reason, self._why_special(), exists
        )

    def _enough(self) -> int:
        """How many instances support a claim that is costly to evaluate, or often could not be."""
        return min(2 * self.beyond + _FEW, self._trial_count())

    def _why_special(self) -> str:
        if self.special or self.caveat:
            return self.caveat or min(self.special or ())
        claim, *hypotheses = self.problem.written
        if self.problem.system.has_limits and needs_smoothness(claim, hypotheses):
            return SMOOTH
        if unknown_functions.ranged_over(parts_of(claim)):
            return WELL_BEHAVED
        if self.is_thorough and self.undecided > len(self.held):
            return _FEW_COMPUTED
        if self.beyond and self.is_thorough and not self.is_past_simple:
            return "only the simplest instances could be computed"
        return self.growth.special if self.growth else ""
