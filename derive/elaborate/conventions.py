"""Notation with several usual meanings gets one of them for a whole document."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from derive import typeset
from derive.elaborate.expressions.products import SQUARED_MEAN
from derive.elaborate.expressions.resolver import ROW_GRADIENT, TRANSPOSED_JACOBIAN
from derive.elaborate.laws.parameters import Parameters
from derive.elaborate.statements import Reading
from derive.terms import MOMENTS, Claim, Fact, Hypothesis, subterms, terms_of
from derive.verify import Cause, Outcome, Verdict, ill_formed, together, unknown

Said = TypeVar("Said", bound=Fact)

_LAYOUTS = {ROW_GRADIENT: "numerator layout", TRANSPOSED_JACOBIAN: "denominator layout"}
_PASSED = (Verdict.PROVED, Verdict.TESTED)
_BEST_FIRST = (*_PASSED, Verdict.UNKNOWN, Verdict.REFUTED, Verdict.ILL_FORMED)


class Conventions:
    """A step that holds in one reading only commits the rest of the document to that reading."""

    def __init__(self) -> None:
        self._chosen: dict[str, tuple[bool, str]] = {}  # for each doubt, whether it is turned, and by what
        self._by_shape: dict[str, tuple[bool, str]] = {}  # what only the shapes of the last step chose
        self._symmetric: tuple[set[str], str] | None = None  # the conventions that are left, and by what
        self.parameters = Parameters()

    def _conflict(self, reading: Reading[Said]) -> str | None:
        """What has committed the document to another reading."""
        for doubt in reading.doubts:
            is_turned, origin = self._chosen.get(doubt) or self._by_shape.get(doubt) or (None, "")
            if is_turned is not None and is_turned != (doubt in reading.turned):
                return origin
        return None

    def _commit(self, doubt: str, reading: Reading[Said], origin: str) -> None:
        self._chosen.setdefault(doubt, (doubt in reading.turned, origin))
        if doubt in _LAYOUTS and doubt in reading.turned:  # each layout turns one of the two
            for other in _LAYOUTS:
                self._chosen.setdefault(other, (False, origin))

    def premise(self, readings: Iterable[Reading[Said]], origin: str) -> list[Reading[Said]]:
        """The readings that a definition or a hypothesis may have; it gets the first. Raises its clash."""
        self._by_shape = {}
        found = _distinct(readings)
        fitting = [reading for reading in found if reading.clash is None]
        if not fitting:
            assert found[0].clash is not None
            raise found[0].clash
        allowed = [reading for reading in fitting if not self._conflict(reading)] or fitting
        for doubt in allowed[0].doubts:
            if (doubt in _LAYOUTS) != bool(_rivals(allowed[0], doubt, fitting)):
                self._commit(doubt, allowed[0], origin)
        return allowed

    def decide(
        self,
        readings: Iterable[Reading[Claim]],
        decide: Callable[[Claim], Outcome],
        hypotheses: Iterable[Hypothesis],
        origin: str,
        *,
        continues: bool,
    ) -> tuple[Reading[Claim], Outcome]:
        """A step holds if an allowed reading does, and is false only if all its readings are.

        `origin` names the step for later messages, and `continues` says that it shares a side with the last.
        """
        if not continues:
            self._by_shape = {}
        outcomes: dict[Reading[Claim], Outcome] = {}

        def outcome_of(reading: Reading[Claim]) -> Outcome:
            if reading not in outcomes:
                clash, claims = reading.clash, reading.claims
                outcomes[reading] = (
                    ill_formed(clash, hypotheses) if clash else together([*map(decide, claims)])
                )
            return outcomes[reading]

        found = [reading for reading in readings if not reading.turned >= _LAYOUTS.keys()]
        allowed = [reading for reading in found if not self._conflict(reading)]
        if all(reading.clash for reading in allowed):  # the shapes leave no choice
            allowed += (reading for reading in found if not self._is_barred(reading))
        allowed = _distinct(allowed or found[:1])
        best = next((r for r in allowed if outcome_of(r).verdict is Verdict.PROVED), None)
        best = best or min(allowed, key=lambda reading: _BEST_FIRST.index(outcome_of(reading).verdict))
        outcome = outcome_of(best)
        if outcome.verdict in _PASSED and SQUARED_MEAN not in self._chosen and _may_square_the_mean(best):
            said = typeset.text(best.claims[0])
            return best, unknown(Cause.AMBIGUOUS, f"it holds as {said}, but not with the mean of the square")
        if outcome.verdict in _PASSED and not self._is_barred(best):
            self._by_shape = {}
            for doubt in best.doubts:
                rivals = _rivals(best, doubt, found)
                if not rivals and doubt not in _LAYOUTS:
                    self._by_shape[doubt] = doubt in best.turned, origin
                elif not any(outcome_of(rival).verdict in _PASSED for rival in rivals):
                    self._commit(doubt, best, origin)
            return best, self._with_one_gradient(_named(best, outcome), origin)
        others = () if outcome.verdict is Verdict.UNKNOWN else found
        for other in others:
            if (earlier := self._conflict(other)) and outcome_of(other).verdict in (
                *_PASSED,
                Verdict.UNKNOWN,
            ):
                if _LAYOUTS.keys() >= other.turned ^ best.turned and outcome.verdict not in _PASSED:
                    note = f"the other layout of derivatives may suit it, but {earlier} has fixed this one"
                    return best, replace(outcome, message="; ".join(filter(None, (outcome.message, note))))
                said = typeset.text(other.claims[0])
                return best, unknown(
                    Cause.AMBIGUOUS, f"it may hold as {said}, but {earlier} reads such notation otherwise"
                )
        return best, outcome

    def choose(
        self,
        readings: Sequence[Reading[Claim]],
        holds: Callable[[Claim], bool],
        origin: str,
        *,
        continues: bool,
    ) -> tuple[Reading[Claim], Outcome | None]:
        """The reading to take where claims are only tried, and why not, if the document rules it out."""
        held, failed = Outcome(Verdict.PROVED, Cause.PROOF, ""), Outcome(Verdict.REFUTED, Cause.NO_PROOF, "")
        best, outcome = self.decide(
            readings, lambda claim: held if holds(claim) else failed, (), origin, continues=continues
        )
        if outcome.verdict is Verdict.REFUTED and any(all(map(holds, other.claims)) for other in readings):
            return best, unknown(Cause.AMBIGUOUS, outcome.message)  # it has the other layout
        return best, outcome if outcome.cause is Cause.AMBIGUOUS else None

    def _is_barred(self, reading: Reading[Claim]) -> bool:
        """Whether the reading goes against the layout, or against the step that it continues."""
        binding = {
            **{doubt: self._chosen[doubt] for doubt in _LAYOUTS if doubt in self._chosen},
            **self._by_shape,
        }
        return any(
            doubt in binding and binding[doubt][0] != (doubt in reading.turned) for doubt in reading.doubts
        )

    def _with_one_gradient(self, outcome: Outcome, origin: str) -> Outcome:
        if not outcome.conventions:
            return outcome
        left, earlier = self._symmetric or (set(outcome.conventions), origin)
        if left.isdisjoint(outcome.conventions):
            return unknown(
                Cause.AMBIGUOUS, f"it holds if {outcome.conventions[0]}, but {earlier} has another convention"
            )
        self._symmetric = (
            left.intersection(outcome.conventions),
            earlier if left <= {*outcome.conventions} else origin,
        )
        return outcome


def _may_square_the_mean(reading: Reading[Claim]) -> bool:
    """Whether it takes E(x + y)² for the square of a mean, as a common slip does, beside no second moment."""
    parts = subterms(*(side for claim in reading.claims for side in terms_of(claim)))
    moments = (part for part in parts if part.op in MOMENTS)
    return SQUARED_MEAN in reading.turned and all(
        m.op == "expect" and not m.contains("power") for m in moments
    )


def _distinct(readings: Iterable[Reading[Said]]) -> list[Reading[Said]]:
    found: dict[tuple[Said, ...], Reading[Said]] = {}
    for reading in readings:
        found.setdefault(reading.claims, reading)
    return list(found.values())


def _rivals(reading: Reading[Said], doubt: str, readings: Sequence[Reading[Said]]) -> list[Reading[Said]]:
    """The readings that settle this doubt the other way, and whose shapes fit."""
    return [r for r in readings if r.clash is None and (doubt in r.turned) != (doubt in reading.turned)]


def _named(reading: Reading[Claim], outcome: Outcome) -> Outcome:
    """The outcome, with the reading in its message unless that is the usual one."""
    if not reading.turned:
        return outcome
    layout = next((name for doubt, name in _LAYOUTS.items() if doubt in reading.turned), None)
    return replace(
        outcome, message=f"in {layout}" if layout else f"read as {typeset.text(reading.claims[0])}"
    )
