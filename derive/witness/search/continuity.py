"""Whether a limit may have come out right only because the witness makes unknown functions smooth."""

from __future__ import annotations

from collections.abc import Sequence

from derive.terms import Fact, Term, bare, subterms, terms_of
from derive.witness.patterns import equations_in, parts_of

SMOOTH = "an unknown function under a limit was taken to be smooth"
WELL_BEHAVED = "an unknown function was taken to be smooth, and to vanish at an infinite end"


def needs_smoothness(claim: Fact, hypotheses: Sequence[Fact]) -> bool:
    """Whether a limit moves the argument of an unknown function of whose continuity nothing is written."""
    parts = parts_of(claim, *hypotheses)
    for limit in (part for part in parts if part.op == "limit"):
        body, variable, _ = limit.args
        for call in subterms(body):
            if call.op == "apply" and variable in call.free:
                uses = [part for part in parts if call.args[0] in part.free]
                if not _is_differentiated(uses, limit) and not _converges(call, limit, uses, hypotheses):
                    return True
    return False


def _is_differentiated(uses: Sequence[Term], limit: Term) -> bool:
    """Whether the function has a derivative, and none under the limit: that need not be continuous."""
    derivatives = {part for part in uses if part.op == "derivative"}
    moving = (part for part in subterms(limit.args[0]) if limit.args[1] in part.free)
    return bool(derivatives) and derivatives.isdisjoint(moving)


def _converges(call: Term, limit: Term, uses: Sequence[Term], hypotheses: Sequence[Fact]) -> bool:
    """Whether the limit of the call itself is written, and nothing else of the function is used."""
    limits = [part for part in uses if part.op == "limit"]
    if any((other.args[1:], other.data) != (limit.args[1:], limit.data) for other in limits):
        return False
    own = {other for other in limits if bare(other.args[0]) is call}
    known = {call}
    for equation in equations_in(hypotheses):
        if own.intersection(terms_of(equation)):
            known.update(terms_of(equation))  # as lim f(x) = f(0) gives f(0)
    calls = {part for part in uses if part.op == "apply" and part.args[0] is call.args[0]}
    return bool(own) and calls <= known
