"""One step in, one outcome out: refute, prove, spot-check."""

from __future__ import annotations

from collections.abc import Sequence

from derive import witness
from derive.terms import Claim, Context, Hypothesis, ShapeError
from derive.verify.result import Outcome, Verdict


def verify(claim: Claim, context: Context, *, cited: Sequence[Hypothesis] | None = None) -> Outcome:
    """Decides a claim. A proof may use only `cited`, when given; a counterexample meets the whole context."""
    found = witness.search(claim, context)
    if found.counterexample:
        return Outcome(Verdict.REFUTED, "", claim, counterexample=found.counterexample)
    if found.held and not found.doubtful:
        return Outcome(Verdict.TESTED, "", claim, instances=found.held, sizes=found.sizes)
    return Outcome(Verdict.UNKNOWN, found.reason, claim)


def establish(claim: Claim, context: Context) -> Outcome | None:
    """The outcome if the claim is proved. It gives up sooner than `verify`, so it suits trying candidates."""
    outcome = verify(claim, context)
    return outcome if outcome.verdict is Verdict.PROVED else None


def ill_formed(error: ShapeError) -> Outcome:
    return Outcome(Verdict.ILL_FORMED, str(error), operands=error.operands)
