"""Tries a step in the contexts that the document offers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive import typeset
from derive.document.densities.proportions import at_second_point, drops_a_variable
from derive.document.densities.ranges import is_outdated, overstretched
from derive.infer.background import has_moment
from derive.infer.equations import Equation
from derive.infer.knowledge import Knowledge
from derive.infer.reading import Line
from derive.prove import QUICK
from derive.terms import Claim, Hypothesis, Relation, terms_of
from derive.verify import Cause, Memory, Outcome, Verdict, together

_MOST_MISSES = 2  # contexts in which a step held, but no proof was found
# A step that could not be evaluated is most often false in its context. The few proofs of such steps are
# short, and come in the first contexts.
_WORK_IF_UNTESTED = (9_000, 1_500, 1_500)

Origins = Mapping[Hypothesis, Equation]


@dataclass
class Tried:
    """`outcome` is there if all the claims were proved."""

    outcome: Outcome | None = None
    used: list[Equation] = field(default_factory=list)
    has_held: bool = False  # on an instance of some context
    rests_on: str = ""  # the unchecked claim or the special case without which there is no proof


@dataclass
class Prover:
    """For one line. `above` is the equation that it may follow from."""

    line: Line
    above: Equation | None
    known: Knowledge
    memory: Memory

    def __call__(self, claims: Sequence[Claim], *, after_slip: bool = False) -> Tried:
        trial, outcomes = Tried(), []
        for claim in claims:
            outcome = self._prove(claim, trial, after_slip)
            if outcome is None:
                return trial
            outcomes.append(outcome)
        if outcomes:
            resting = [outcome for outcome in outcomes if outcome.cause is Cause.UNCHECKED_PREMISE]
            first, whole = (resting or outcomes)[0], together(outcomes)
            trial.outcome = replace(
                whole,
                verdict=Verdict.FOLLOWS,
                cause=first.cause,
                message=first.message,
                inferred_letters=self.known.letters_of(claims, self.line),
            )
        return trial

    @property
    def is_row(self) -> bool:
        site = self.line.site
        return site.is_implied or site.chain.link == "row"

    @property
    def _concludes(self) -> bool:
        passage = self.line.passage
        return passage.is_goal or (self.is_row and self.above is not None) or passage.cue == "consequence"

    def _echo(self, claim: Claim, used: Sequence[Equation]) -> Line | None:
        """The unproved line of a proof that its theorem only repeats, or the other way round."""
        here = self.line
        for equation in used if self._concludes else ():
            if equation.source and not equation.is_proved and _repeats(claim, equation):
                other = equation.source[1]
                if other.site.outcome and other.site.outcome.verdict is not Verdict.STATED:
                    continue  # its chain has worked it out
                if not here.passage.is_goal and other.passage.is_in_statement:
                    return other
                if other.site.place > here.site.place and other.passage.cue != "definition":
                    return other
        return None

    def _prove(self, claim: Claim, trial: Tried, after_slip: bool) -> Outcome | None:
        misses, trial.has_held = 0, False
        if drops_a_variable(claim, self.line.site.lead_in, self.known):
            return None
        untested = iter(_WORK_IF_UNTESTED)
        for attempt in at_second_point(claim, self.known).attempts(
            claim, self.line, self.above, after_slip=after_slip
        ):
            plain = attempt.plan.plain
            if plain and not self.is_row and has_moment(*terms_of(attempt.claim)):
                continue  # the witness would have to solve for the outcomes of a law
            holds = self.memory.glance(attempt.claim, attempt.hypotheses)
            if holds is False or (holds is None and plain and not (self.is_row and plain == (self.above,))):
                continue
            # An instance of plain equations may be too special to tell anything.
            trial.has_held |= bool(holds) and not plain
            if not (work := QUICK if holds else next(untested, 0)):
                break
            if outcome := self.memory.establish(attempt.claim, attempt.hypotheses, work, hasty=True):
                outcome = replace(outcome, uses=tuple(h for h in outcome.uses if h not in attempt.stand_ins))
                outcome = self.accounted(claim, attempt.origins, outcome, trial, after_slip=after_slip)
                if outcome or not self._concludes:  # a conclusion may have a proof of its own
                    return outcome
            elif holds and (misses := misses + 1) == _MOST_MISSES:
                break
        return None

    def accounted(
        self, claim: Claim, origins: Origins, outcome: Outcome, trial: Tried, *, after_slip: bool = False
    ) -> Outcome | None:
        """The outcome in the document's terms. A goal, or a mere repetition, takes nothing on trust."""
        used = [origins[hypothesis] for hypothesis in outcome.uses if hypothesis in origins]
        trusted = next((e for e in (*used, *trial.used) if e.unchecked and not after_slip), None)
        repeated = (e for e in (*used, *trial.used) if e.unchecked and not e.is_proved and _repeats(claim, e))
        if trusted and (self.line.passage.is_goal or any(repeated)):
            trial.rests_on = f"line {trusted.unchecked}, which is not checked"
            return None
        if self.line.passage.is_goal and (case := self.known.later_case(self.line, used)):
            trial.rests_on = f"line {case.line}, which may hold in one case only"
            return None
        if echo := self._echo(claim, used):
            trial.rests_on = f"line {echo.site.place.line}, which only states the same"
            return None
        if old := next((equation for equation in used if is_outdated(equation, self.known)), None):
            trial.rests_on = f"{typeset.text(old.hypothesis.fact)}, which was said of an earlier law"
            return None
        if narrow := overstretched(claim, self.line, used, outcome.uses, self.memory):
            trial.rests_on = (
                f"{typeset.text(narrow.hypothesis.fact)}, at a point for which that was not given"
            )
            return None
        trial.used += used
        uses = [hypothesis for hypothesis in outcome.uses if hypothesis not in origins]
        uses += (equation.hypothesis for equation in used)
        uses += (hypothesis for equation in used for hypothesis in equation.basis)
        implied = (*outcome.conditions, *(c for equation in used for c in equation.conditions))
        return replace(
            outcome,
            claim=claim,
            cause=Cause.UNCHECKED_PREMISE if trusted else outcome.cause,
            message=f"given line {trusted.unchecked}, which is not checked" if trusted else outcome.message,
            uses=tuple(dict.fromkeys(uses)),
            conditions=tuple(dict.fromkeys(implied)),
        )


def _repeats(claim: Claim, equation: Equation) -> bool:
    sides = {equation.relation.lhs, equation.relation.rhs}
    return isinstance(claim, Relation) and {claim.lhs, claim.rhs} == sides
