"""Every doubt that turns a verdict into `unknown`, in the order in which they are raised."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from derive.terms import Context, Term
from derive.verify import content, domains, existence, guesses, meanings, moments
from derive.verify.result import FALSE, HELD, Cause, Outcome, Verdict, unknown
from derive.verify.review import Review

# The verdicts that a veto applies to, the cause that it gives, and the function that yields its doubts
VETOES: list[tuple[tuple[Verdict, ...], Cause, Callable[[Review], Iterator[str]]]] = [
    (HELD + FALSE, Cause.MISSING_CONTEXT, meanings.false_constants),
    (HELD + FALSE, Cause.AMBIGUOUS, meanings.hidden_indices),
    (HELD + FALSE, Cause.AMBIGUOUS, meanings.subscripts_held_fixed),
    (HELD + FALSE, Cause.DOMAIN, domains.infinities),
    (HELD, Cause.DOMAIN, domains.narrowed_domains),
    (HELD, Cause.DOMAIN, moments.infinite_moments),
    ((Verdict.PROVED,), Cause.DOMAIN, existence.missing_moments),
    ((Verdict.PROVED,), Cause.DOMAIN, existence.partial_operands),
    ((Verdict.TESTED,), Cause.NO_PROOF, moments.untestable_moments),
    ((Verdict.TESTED,), Cause.ROUNDING, domains.hidden_gaps),
    ((Verdict.PROVED,), Cause.DOMAIN, domains.unproved_ranges),
    ((Verdict.PROVED,), Cause.DOMAIN, domains.unseen_optima),
    (HELD, Cause.DOMAIN, domains.signs_of_normals),
    (HELD, Cause.DOMAIN, domains.truncated_laws),
    ((Verdict.ILL_FORMED,), Cause.OUT_OF_SCOPE, domains.wider_domains),
    ((Verdict.REFUTED,), Cause.AMBIGUOUS, meanings.loose_signs),
    ((Verdict.REFUTED,), Cause.AMBIGUOUS, meanings.entry_by_entry),
    ((Verdict.REFUTED,), Cause.AMBIGUOUS, meanings.letters_held_fixed),
    ((Verdict.REFUTED,), Cause.AMBIGUOUS, meanings.rules_for_functions),
    ((Verdict.REFUTED,), Cause.MISSING_CONTEXT, meanings.unlike_distributions),
    (HELD + FALSE, Cause.AMBIGUOUS, guesses.growing_samples),
    (HELD, Cause.AMBIGUOUS, guesses.operators_as_numbers),
    (HELD, Cause.NO_CONTENT, guesses.fixed_estimates),
    (HELD, Cause.NO_CONTENT, content.holds_for_constants),
    (HELD, Cause.NO_CONTENT, content.forced_zeros),
    (HELD, Cause.AMBIGUOUS, content.forced_equal),
    (HELD, Cause.DOMAIN, content.cut_ranges),
    (HELD, Cause.DOMAIN, content.zero_bases),
    (HELD, Cause.DOMAIN, content.forced_squares),
    ((Verdict.ILL_FORMED,), Cause.MISSING_CONTEXT, content.fails_for_constants),
]


def vetted(
    outcome: Outcome,
    context: Context,
    integers: Collection[Term] = (),
    holds_in: Callable[[Context], bool] | None = None,
) -> Outcome:
    """The outcome, or `unknown` with the first doubt. `integers` are symbols that stand for whole numbers.

    `holds_in` decides the claim in another context. Without it, the content of a pass is not questioned.
    """
    if outcome.claim is None or outcome.verdict is Verdict.UNKNOWN:
        return outcome
    review = Review(outcome, outcome.claim, context, integers, holds_in)
    for verdicts, cause, doubts in VETOES:
        applies = outcome.verdict in verdicts and (holds_in is not None or cause is not Cause.NO_CONTENT)
        if applies and (doubt := next(doubts(review), None)):
            return unknown(cause, doubt, outcome.claim)
    return outcome
