"""The way back of a ⇔, once the way forward is proved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive import typeset
from derive.document.judge import Judge
from derive.elaborate.premises import antecedents
from derive.elaborate.sites import Site
from derive.terms import Claim, Hypothesis
from derive.verify import Cause, Outcome, Verdict, together, unknown


def with_converse(site: Site, outcome: Outcome, remarked: Sequence[Hypothesis], judge: Judge) -> Outcome:
    """After ⇔, at the end of its statement: each of the two statements must give the other alone."""
    left, right = antecedents(site), site.statement
    if (
        right[0].chain.link != "iff"
        or site is not right[-1]
        or any(other.is_flagged for other in (*left, *right))
    ):
        return outcome
    if any(
        other.outcome
        and other.outcome.verdict is Verdict.STATED
        and not other.rests_on
        and not other.supplies
        for other in left
    ):
        return unknown(
            Cause.AMBIGUOUS,
            "this follows, but what stands before ⇔ is assumed throughout; write ⇒",
            outcome.claim,
        )
    if not site.rests_on or not all(other.claims for other in (*left, *right)):
        return outcome
    shared = [*remarked, *(h for h in site.rests_on if h.place == site.place)]
    stands_alone = not antecedents(left[0]) or left[0].statement[0].chain.link == "iff"
    directions = [(right, left)] if stands_alone else [(right, left), (left, right)]
    for premises, claims in directions:
        assumed = [
            *shared,
            *(Hypothesis(c, place=other.place) for other in premises for c in other.claims),
        ]
        back = together([judge.decide(claim, assumed) for other in claims for claim in other.claims])
        if back.verdict is Verdict.REFUTED and len(directions) == 1:
            return replace(
                back, message="this follows from the equation before it, but the converse is false"
            )
        if back.verdict is not Verdict.PROVED:
            return unknown(
                Cause.NO_PROOF,
                "this follows, but the two sides of ⇔ are not shown to be equivalent",
                outcome.claim,
            )
    for one, other in ((left, right), (right, left)):
        if need := judge.lost_case(_claims(one), _claims(other), shared):
            why = f"one side of ⇔ needs {typeset.text(need)}, and the other can hold without that"
            return unknown(Cause.DOMAIN, why, outcome.claim)
    return outcome


def _claims(sites: Sequence[Site]) -> list[Claim]:
    return [claim for site in sites for claim in site.claims]
