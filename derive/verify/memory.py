"""Answers kept between runs, so that only what an edit touched is checked again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from derive.prove import QUICK
from derive.terms import Claim, Context, Hypothesis
from derive.verify.result import Outcome
from derive.verify.step import establish, verify
from derive.witness import check_once

Answer = TypeVar("Answer")


class Memory:
    def __init__(self, jobs: int | None = 1) -> None:
        self.jobs = jobs  # how many processes may fill it; None is one for each core
        self._files: dict[str, dict[object, Any]] = {}
        self._earlier: dict[object, Any] = {}
        self._current: dict[object, Any] = {}

    def start(self, file: str) -> None:
        """Begins a run on this file, and forgets what its last run did not ask for."""
        self._earlier = self._files.get(file, {})
        self._current = self._files[file] = {}

    def abandon(self) -> None:
        """Ends a run that was stopped half-way, and keeps what the one before it knew."""
        self._current.update(self._earlier)

    def resume(self, file: str) -> None:
        """Goes on with the last run on this file."""
        self._earlier, self._current = {}, self._files.setdefault(file, {})

    def forget(self, file: str) -> None:
        self._files.pop(file, None)

    def count(self) -> int:
        """How many answers this run has."""
        return len(self._current)

    def since(self, count: int) -> dict[object, Any]:
        """The answers that came after the first `count`."""
        return dict(islice(reversed(self._current.items()), len(self._current) - count))

    def learn(self, answers: dict[object, Any]) -> None:
        self._earlier.update(answers)

    def recall(self, key: object, compute: Callable[[], Answer]) -> Answer:
        if key not in self._current:
            self._current[key] = self._earlier[key] if key in self._earlier else compute()
        answer: Answer = self._current[key]
        return answer

    def verify(self, claim: Claim, hypotheses: Sequence[Hypothesis]) -> Outcome:
        facts = tuple(hypothesis.fact for hypothesis in hypotheses)
        return _placed(
            self.recall(("verify", claim, facts), lambda: verify(claim, Context(facts))), hypotheses
        )

    def establish(
        self, claim: Claim, hypotheses: Sequence[Hypothesis], budget: int = QUICK, *, hasty: bool = False
    ) -> Outcome | None:
        facts = tuple(Hypothesis(h.fact, derived=True) if h.derived else h.fact for h in hypotheses)
        outcome = self.recall(
            ("establish", claim, facts, budget, hasty),
            lambda: establish(claim, Context(facts), budget, hasty=hasty),
        )
        return None if outcome is None else _placed(outcome, hypotheses)

    def glance(self, claim: Claim, hypotheses: Sequence[Hypothesis]) -> bool | None:
        facts = tuple(hypothesis.fact for hypothesis in hypotheses)
        return self.recall(("glance", claim, facts), lambda: check_once(claim, Context(facts)))


def _placed(outcome: Outcome, hypotheses: Sequence[Hypothesis]) -> Outcome:
    """The outcome with the places of its hypotheses, which are not kept since an edit moves them."""
    if not outcome.uses:
        return outcome
    by_fact = {hypothesis.fact: hypothesis for hypothesis in hypotheses}
    return replace(outcome, uses=tuple(by_fact.get(used.fact, used) for used in outcome.uses))
