"""One step in, one outcome out: refute, prove, spot-check."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from derive import typeset, witness
from derive.kernel import Theorem
from derive.prove import QUICK, THOROUGH, ProofAttempt, prove
from derive.terms import (
    NATURES,
    Claim,
    Context,
    Definition,
    Fact,
    FunctionOf,
    Hypothesis,
    Property,
    Relation,
    ShapeError,
    Size,
    Term,
    TiedError,
    UnsupportedError,
    build,
    conditions,
    index_ranges,
    is_restriction,
    resolved,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify.conventions import readings
from derive.verify.convergence import with_convergence
from derive.verify.edge_cases import denial, edges
from derive.verify.meanings import equal_sizes
from derive.verify.ranges import overrun
from derive.verify.result import HELD, Cause, InternalError, Outcome, Reason, Verdict, unknown
from derive.verify.vetoes import vetted
from derive.verify.zero_sizes import from_zero
from derive.witness import Finding

_HASTY_WORK = 8_000
_NO_INSTANCE = "no instance of the hypotheses was found, and contradictory hypotheses prove nothing"
_MOST_EDGES = 4


class _Crash(ProofAttempt):
    """A search for a proof that a fault in derive has ended."""


def verify(claim: Claim, context: Context, *, cited: Sequence[Hypothesis] | None = None) -> Outcome:
    """Decides a claim. A proof may use only `cited`, when given; a counterexample meets the whole context."""
    try:
        seen = resolved([claim], context)
        if cited is not None:
            cited = [
                new for old, new in zip(context.hypotheses, seen.hypotheses, strict=True) if old in cited
            ]
        outcome = _decide(claim, seen, seen if cited is None else _allowed(seen, cited))
        return _reviewed(outcome, context, seen, lambda other: _decide(claim, other, other).verdict in HELD)
    except ShapeError as error:
        return ill_formed(error, context.hypotheses)
    except TiedError as tie:
        return unknown(Cause.AMBIGUOUS, tie.describe(typeset.text), claim)
    except UnsupportedError as error:
        return unknown(Cause.OUT_OF_SCOPE, f"out of scope: {error}", claim)


def establish(claim: Claim, context: Context, budget: int = QUICK, *, hasty: bool = False) -> Outcome | None:
    """The outcome if the claim is proved. It gives up sooner than `verify`, so it suits trying candidates.

    `hasty` is for a claim that has been tried on one instance already. It gets its spot-check, a short one,
    only once it has a proof.
    """
    is_nested = any(
        term.contains("density") and term.contains("integral", "average") for term in terms_of(claim)
    )
    work = _HASTY_WORK * (4 if is_nested else 1)  # a marginal under an integral is a double integral
    spot_check = partial(witness.spot_check, budget=work) if hasty else witness.spot_check

    def attempt(context: Context) -> Outcome | None:
        if overrun(claim, context) or not (hasty or _may_hold(found := spot_check(claim, context))):
            return None
        tried, conventions = _prove(claim, context, budget)
        if tried.theorem is None or (hasty and not _may_hold(found := spot_check(claim, context))):
            return None
        return _accepted(claim, tried.theorem, conventions, context, found, spot_check)

    try:
        seen = resolved([claim], context)
        outcome = attempt(seen)
        if outcome is not None:
            outcome = _reviewed(outcome, context, seen, lambda other: _is_proved(attempt(other)))
    except (ShapeError, UnsupportedError):
        return None
    return outcome if _is_proved(outcome) else None


def _may_hold(found: Finding) -> bool:
    return not (found.counterexample or found.doubtful or found.impossible)


def _is_proved(outcome: Outcome | None) -> bool:
    return outcome is not None and outcome.verdict is Verdict.PROVED


def _reviewed(
    outcome: Outcome, written: Context, seen: Context, holds_in: Callable[[Context], bool]
) -> Outcome:
    """The outcome after every veto, with the hypotheses as they were written. `seen` has them resolved."""
    outcome = vetted(outcome, written, holds_in=holds_in)
    if outcome.verdict in HELD:
        outcome = from_zero(outcome, seen, verify)
    if outcome.verdict is Verdict.PROVED:
        outcome = with_convergence(outcome, seen)
    if seen is written:
        return outcome
    original = dict(zip(seen.hypotheses, written.hypotheses, strict=True))
    return replace(outcome, uses=tuple(original.get(used, used) for used in outcome.uses))


def ill_formed(error: ShapeError, hypotheses: Iterable[Hypothesis] = ()) -> Outcome:
    if doubt := equal_sizes(error, Context(hypotheses)):
        return unknown(Cause.AMBIGUOUS, doubt)
    return Outcome(Verdict.ILL_FORMED, Cause.SHAPE_CLASH, typeset.shape_error(error), operands=error.operands)


def _allowed(context: Context, cited: Sequence[Hypothesis]) -> Context:
    """What is cited, with what gives the symbols their meaning."""
    kept = Context(h for h in context.hypotheses if h in cited or _is_declaration(h))
    # A symbol whose law is left out is no less random for that.
    lost = sorted(context.random - kept.random, key=lambda symbol: symbol.key)
    return kept.extended(*(Property(symbol, "random") for symbol in lost)) if lost else kept


def _is_declaration(hypothesis: Hypothesis) -> bool:
    fact = hypothesis.fact
    return isinstance(fact, Definition | FunctionOf) or (
        isinstance(fact, Property) and fact.quality in NATURES
    )


def _decide(claim: Claim, context: Context, allowed: Context) -> Outcome:
    if limit := overrun(claim, context):
        needed = typeset.text(Relation(limit.lhs, "≤", limit.rhs))
        subject = "a sum runs past a dimension" if limit.where else "an index is out of range"
        message = f"{subject}: it needs {needed}"
        return Outcome(
            Verdict.ILL_FORMED, Cause.OUT_OF_RANGE, message, claim, operands=(limit.lhs, limit.rhs)
        )
    found = witness.spot_check(claim, context)
    if failure := _failure(claim, context, found):
        return failure
    # A short search first; then many instances, which still cost less than a long search that fails.
    attempt, conventions = _prove(claim, allowed, QUICK)
    if attempt.theorem is None:
        if not found.is_exhausted:  # else it would end where the spot-check did
            found = witness.thorough_check(claim, context)
        if failure := _failure(claim, context, found):
            return failure
        if attempt.work >= QUICK:
            attempt, conventions = _prove(claim, allowed, THOROUGH)
    if attempt.theorem is not None:
        return _accepted(claim, attempt.theorem, conventions, context, found, witness.spot_check)
    if found.held:
        for edge in islice(edges(context.unfold_fact(claim)), _MOST_EDGES):
            there = witness.spot_check(claim, context.extended(edge))
            if there.counterexample or there.doubtful:
                return _failure(claim, context, there) or _unproved(claim, context, there, attempt)
    return _unproved(claim, context, found, attempt)


def _failure(claim: Claim, context: Context, found: Finding) -> Outcome | None:
    if found.counterexample:
        letters = {v for v in variables_of(context.unfold_fact(claim)) if v.op == "symbol"}
        met = tuple(
            h
            for h in context.hypotheses
            if not _is_declaration(h) and letters.intersection(variables_of(h.fact))
        )
        return Outcome(
            Verdict.REFUTED, Cause.COUNTEREXAMPLE, "", claim, met, counterexample=found.counterexample
        )
    if found.impossible and found.diverges_at is not None:
        message = _divergence(found.impossible, found.diverges_at)
        return Outcome(Verdict.ILL_FORMED, Cause.DIVERGENT, message, claim, operands=(found.impossible,))
    if found.impossible:
        message = f"{typeset.text(found.impossible)} does not exist"
        return Outcome(Verdict.ILL_FORMED, Cause.UNDEFINED, message, claim, operands=(found.impossible,))
    return None


def _divergence(part: Term, values: dict[Term, witness.Matrix]) -> str:
    what = "diverges" if part.op in ("integral", "series", "evaluated") else "does not exist"
    numbers = [
        f"{typeset.text(letter)} = {rows[0][0]}" for letter, rows in values.items() if letter.is_scalar
    ]
    where = f" at {', '.join(numbers)}" if numbers else ""
    if len(numbers) < len(values):
        where = " for some values that the hypotheses allow"
    return f"{typeset.text(part)} {what}{where}, on numerical evidence"


def _prove(claim: Claim, context: Context, budget: int) -> tuple[ProofAttempt, tuple[str, ...]]:
    """A proof under the first convention that has one, or else a failure; and all such conventions."""
    attempts: dict[str, ProofAttempt] = {}
    for reading, convention in readings(claim, context):
        assert isinstance(reading, type(claim))
        try:
            attempts[convention] = prove(reading, context, budget)
        except Exception as fault:  # the search is not trusted, so its faults cost a proof and no more
            attempts[convention] = lost_proof(fault)
    proved = [convention for convention, attempt in attempts.items() if attempt.theorem]
    return attempts[next(iter(proved or attempts))], tuple(filter(None, proved))


def lost_proof(fault: Exception) -> ProofAttempt:
    """What stands for a search that crashed. The tests replace this function with one that fails them."""
    return _Crash(obstacle=f"a fault in derive stopped the search: {fault!r}")


def _accepted(
    claim: Claim,
    theorem: Theorem,
    conventions: tuple[str, ...],
    context: Context,
    found: Finding,
    spot_check: Callable[[Claim, Context], Finding],
) -> Outcome:
    if found.doubtful:
        found = witness.thorough_check(claim, context)
    if not (found.counterexample or found.held or found.doubtful):
        if outcome := _ruled_out(claim, theorem, context):
            return outcome
        if denied := _contradicted(theorem, context):
            return unknown(
                Cause.NO_INSTANCE, f"the other hypotheses contradict {typeset.text(denied)}", claim
            )
        # Hypotheses that the proof left alone may be what the witness could not meet.
        found = spot_check(claim, _allowed(context, theorem.uses).extended(*theorem.conditions))
    if found.counterexample:
        raise InternalError(f"the kernel accepted {typeset.text(claim)}, which has a counterexample")
    if found.doubtful:
        return unknown(Cause.ROUNDING, "a proof was found, but the numerical spot-check did not agree", claim)
    if not found.held and not (found.satisfiable and _can_be_met(theorem, context)):
        return unknown(Cause.NO_INSTANCE, _with_detail(_NO_INSTANCE, found.reason), claim)
    proof = tuple(_reason(why) for why in theorem.reasons) or (Reason("both sides expand to the same form"),)
    implied = (*theorem.conditions, *_size_conditions(claim, context))
    named = conventions[0] if conventions else ""
    outcome = Outcome(
        Verdict.PROVED, Cause.PROOF, named, claim, theorem.uses, implied, proof, found.held, found.sizes
    )
    return replace(outcome, conventions=conventions)


def _ruled_out(claim: Claim, theorem: Theorem, context: Context) -> Outcome | None:
    """`ill-formed`, if the hypotheses deny a condition of the proof, as det A = 0 does for A⁻¹."""
    for condition in theorem.conditions:
        denied = denial(condition)
        if denied and _prove(denied, context, QUICK)[0].theorem and witness.spot_check(denied, context).held:
            message = f"it needs {typeset.text(condition)}, which the hypotheses rule out"
            if _differentiates_cases(context.unfold_fact(claim)):
                return unknown(
                    Cause.DOMAIN, f"the proof keeps off the boundary between cases: {message}", claim
                )
            return Outcome(
                Verdict.ILL_FORMED, Cause.UNDEFINED, message, claim, operands=terms_of(condition)[:1]
            )
    return None


def _differentiates_cases(claim: Fact) -> bool:
    """Such a derivative may exist on a boundary too, though its conditions leave the boundary out."""
    bodies = (part.args[0] for part in subterms(*terms_of(claim)) if part.op in ("derivative", "partial"))
    return any(part.op in ("indicator", "pdf") or part.data in ("max", "min") for part in subterms(*bodies))


def _contradicted(theorem: Theorem, context: Context) -> Fact | None:
    """A hypothesis that the proof uses, and the others deny."""
    for used in theorem.uses:
        denied = denial(used.fact) if isinstance(used.fact, Relation | Property) else None
        if denied and _prove(denied, Context(h for h in context.hypotheses if h != used), QUICK)[0].theorem:
            return used.fact
    return None


def _can_be_met(theorem: Theorem, context: Context) -> bool:
    """Whether the proof's conditions have an instance, even if the claim itself cannot be evaluated."""
    if not theorem.conditions:
        return True
    needed = _allowed(context, theorem.uses).extended(*theorem.conditions)
    return witness.spot_check(theorem.conditions[0], needed).held > 0


def _size_conditions(claim: Claim, context: Context) -> list[Relation]:
    """The bounds, such as m ≤ p, that a slice needs and no hypothesis says."""
    limits = index_ranges(context.unfold_fact(claim))
    plain = (r for r in limits if not r.where and all(variable.op == "size" for variable in variables_of(r)))
    said = {_gap(r) for r in context.restrictions if r.sign == "≤"}
    return [r for r in plain if is_restriction(r) and r.lhs.op != "number" and _gap(r) not in said]


def _gap(relation: Relation) -> Size | None:
    return build.as_size(build.sub(relation.rhs, relation.lhs))


def _reason(why: str | Hypothesis) -> Reason:
    if isinstance(why, str):
        return Reason(why)
    return Reason("by definition" if isinstance(why.fact, Definition) else "by hypothesis", why.fact)


def _unproved(claim: Claim, context: Context, found: Finding, attempt: ProofAttempt) -> Outcome:
    if found.doubtful:
        message = "it fails in floating point, on an instance that could not be confirmed exactly"
        return unknown(Cause.ROUNDING, message, claim)
    cause = Cause.INTERNAL_ERROR if isinstance(attempt, _Crash) else Cause.NO_PROOF
    why = _with_detail("no proof was found", attempt.obstacle)
    if not found.held:
        return unknown(cause, f"{why}, and it could not be tested: {found.reason}", claim)
    if found.special:
        return unknown(cause, f"{why}; it held on every instance tried, but {found.special}", claim)
    implied = tuple(c for c in conditions(context.unfold_fact(claim), context.integers) if variables_of(c))
    return Outcome(Verdict.TESTED, cause, why, claim, (), implied, instances=found.held, sizes=found.sizes)


def _with_detail(message: str, detail: str) -> str:
    return f"{message} ({detail})" if detail else message
