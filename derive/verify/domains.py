"""Doubts about where an expression exists: infinities, and domains that derive draws too narrowly."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from types import UnionType
from typing import Any

from derive import typeset, witness
from derive.kernel.optima.existence import TAKEN_TO_EXIST
from derive.prove import QUICK, prove
from derive.terms import (
    BINDERS,
    MOMENTS,
    Condition,
    Context,
    Distributed,
    Fact,
    Gaussian,
    Relation,
    Sign,
    Term,
    bare,
    build,
    conditions,
    constant_value,
    own_conditions,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify.convergence import is_defined_throughout
from derive.verify.edge_cases import denial
from derive.verify.ranges import unproved_limit
from derive.verify.result import FALSE
from derive.verify.review import Review

_STRICT: dict[Sign, Sign] = {"≤": "<", "<": "<", "≥": ">", ">": ">"}
_INEXACT = ("function", "constant", "integral", "series", "expect", "optimum")
_COUNTING = ("factorial", "binomial", "abs", "max", "min")

_LOG_OF_ZERO = build.function("log", build.ZERO)


def infinities(review: Review) -> Iterator[str]:
    """Arithmetic with ∞, or with a limit that was never seen to be finite."""
    is_evaluated = review.outcome.verdict in FALSE or review.outcome.instances > 0
    operands = [
        bare(operand, "neg")
        for part in chain(*review.parts.values())
        if part.op not in ("neg", "group")
        for operand in (part.args[:2] if part.op in ("limit", "integral", "evaluated") else part.args)
    ]
    if build.INFINITY in operands:
        yield "arithmetic with ∞ is out of scope"
    if not is_evaluated and any(operand.op == "limit" for operand in operands):
        yield "a limit that is computed with is not known to be finite"


def unseen_optima(review: Review) -> Iterator[str]:
    """A proof may take a written optimum to exist. An instance must show one of a known objective.

    Writing sup or inf does not say that it is attained.
    """
    if all(reason.why != TAKEN_TO_EXIST for reason in review.outcome.proof):
        return
    for part in chain(*review.parts.values()):
        if part.op == "optimum" and part.style:
            yield f"{typeset.text(part)} is not known to be attained"
        elif part.op in ("optimum", "optimiser") and not review.outcome.instances:
            calls = (inner for inner in subterms(part) if inner.op == "apply" and inner.style == "call")
            if not any(part.args[1] in call.free for call in calls):
                yield f"{typeset.text(part)} is not known to exist"


def unproved_ranges(review: Review) -> Iterator[str]:
    if limit := unproved_limit(review.claim, review.context):
        yield f"a sum needs {typeset.text(replace(limit, where=()))} to stay in range, which is not known"


def hidden_gaps(review: Review) -> Iterator[str]:
    """A gap too small for the witness, as that of ∫₀²⁰ e⁻ˣ dx from 1, which the prover finds."""
    claim = review.unfolded
    is_inexact = any(part.op in _INEXACT for part in review.parts[review.claim])
    denied = denial(claim) if is_inexact and isinstance(claim, Relation) else None
    if denied and not _has_room(claim, review.context) and prove(denied, review.context, QUICK).theorem:
        yield f"it holds to all the digits that were computed, but {typeset.text(denied)} has a proof"


def _has_room(claim: Fact, context: Context) -> bool:
    """Whether an inequality holds by a clear margin on an instance, so that its denial can have no proof."""
    if not isinstance(claim, Relation) or claim.sign not in _STRICT:
        return False
    return bool(witness.check_once(replace(claim, sign=_STRICT[claim.sign]), context))


def _is_whole(term: Term, integers: Collection[Term]) -> bool:
    if build.as_size(term) is not None or term.op in ("rank", "delta") or subject(term) in integers:
        return True
    is_closed = term.op in ("add", "neg", "mul", "group", "power") or term.data in _COUNTING
    return is_closed and all(_is_whole(arg, integers) for arg in term.args)


def _is_wider(term: Term, integers: Collection[Term]) -> bool:
    """Whether this exists beyond its condition: an odd root, a whole power, an eigenvalue, a root of AB."""
    if term.op != "power" or build.as_size(term.args[1]) is not None:
        is_logarithm = (term.op, term.data) == ("analytic", "log")
        return (is_logarithm or term.op in ("eigenvalue", "spectrum")) and not term.args[0].is_scalar
    exponent = term.args[1]
    value = constant_value(exponent)
    if (
        not term.is_scalar
        and bare(term.args[0], "neg").op == "mul"
        and (value is None or value.denominator > 1)
    ):
        return True  # (AB)^½ does not say that A and B commute
    if value is None:
        return _is_whole(exponent, integers)
    return value.denominator > 1 and value.denominator % 2 == 1 and bare(exponent, "neg").op == "div"


def wider_domains(review: Review) -> Iterator[str]:
    """Each operation that is blamed for an ill-formed step, and exists beyond the condition put on it."""
    operands = review.outcome.operands
    if any(
        part.op == "mul" and {build.ZERO, _LOG_OF_ZERO} <= {*part.args} for part in review.parts[review.claim]
    ):
        yield "0 log 0 may be 0 by convention"
    users = [
        part
        for part in review.parts[review.claim]
        if part.args and any(terms_of(need)[0] in operands for need in own_conditions(part))
    ]
    if all(_is_wider(user, review.integers) for user in users):
        operands += tuple(users)
    for part in operands:
        if _is_wider(part, review.integers):
            yield f"{typeset.text(part)} is outside the domain that derive gives to this operation"


def narrowed_domains(review: Review) -> Iterator[str]:
    """Each condition that derive puts on an operation, if the notation does not imply it nor is it proved."""
    for fact, parts in review.parts.items():
        yield from _unproved_conditions(fact, parts, review.context, review.integers)


def _unproved_conditions(
    written: Fact, parts: Sequence[Term], context: Context, integers: Collection[Term]
) -> Iterator[str]:
    limits = [part for part in parts if part.op == "limit"]
    wider = [part for part in parts if _is_wider(part, integers)]
    if not limits and not wider:
        return
    if any(part.op == "integral" for part in parts):
        open_parts = set(_unranged(terms_of(context.unfold_fact(written)), frozenset(), context))
        ranged = set(subterms(*terms_of(context.unfold_fact(written)))) - open_parts
        wider = [part for part in wider if part not in ranged]
    needs = {need: part for part in wider for need in own_conditions(part)}
    implied = [c for c in conditions(context.unfold_fact(written)) if replace(c, where=()) not in needs]
    known = Context([*(fact for fact in context.facts if fact != written), *implied])
    moving = {limit.args[1] for limit in limits}
    for need, part in needs.items():
        if moving.isdisjoint(variables_of(need)) and prove(need, known, QUICK).theorem is None:
            yield f"{typeset.text(part)} is within reach only where {typeset.text(need)}, which is not known"
    for limit in limits:
        body, variable, _ = limit.args
        for need in conditions(Relation(body, "=", body)):
            if variable in variables_of(need) and not _holds_on_the_way(need, limit, known):
                yield f"the limit needs {typeset.text(need)} near its target, which is not known"


def _unranged(terms: Sequence[Term], ranged: frozenset[Term], context: Context) -> Iterator[Term]:
    """The parts, without those in the variable of an integral whose body exists throughout its range."""
    for term in terms:
        if ranged.isdisjoint(term.free):
            yield term
        if term.op == "integral" and is_defined_throughout(term, context):
            yield from _unranged(term.args[:1], ranged | {term.args[1]}, context)
            yield from _unranged(term.args[2:], ranged, context)
        else:
            inner = ranged - {term.args[1]} if term.op in BINDERS else ranged
            yield from _unranged(term.args, inner, context)


def _holds_on_the_way(need: Condition, limit: Term, context: Context) -> bool:
    """Whether the argument of a root or a logarithm ends up inside its domain, on one side at least."""
    if not isinstance(need, Relation) or need.sign == "≠":
        return True
    if prove(need, context, QUICK).theorem is not None:
        return True
    gap = build.sub(need.rhs, need.lhs) if need.sign == "≤" else build.sub(need.lhs, need.rhs)
    _, variable, target = limit.args
    sides: list[Any] = [limit.data] if limit.data or bare(target, "neg") is build.INFINITY else ["+", "-"]
    signs = (build.limit(build.function("sign", gap), variable, target, side) for side in sides)
    return any(prove(Relation(sign, "=", build.ONE), context, QUICK).theorem for sign in signs)


def _is_on_values(fact: Fact, context: Context, kind: type | UnionType) -> bool:
    """Whether this speaks of the values of a symbol with such a law, and not of its moments."""
    drawn = {subject(terms_of(law)[0]) for law in context.facts if isinstance(law, kind)}
    return not drawn.isdisjoint(variables_of(fact)) and not any(t.contains(*MOMENTS) for t in terms_of(fact))


def signs_of_normals(review: Review) -> Iterator[str]:
    """Each sign that the notation takes for granted and a normal variable lacks, as √x does of x."""
    context = review.context
    for need in review.outcome.conditions:
        if not isinstance(need, Relation) or need.sign not in (">", "≥"):
            continue
        if (
            _is_on_values(need, context, Gaussian)
            and witness.spot_check(replace(need, sign="≥"), context).counterexample
        ):
            yield f"it needs {typeset.text(need)}, which the normal law does not grant"


def truncated_laws(review: Review) -> Iterator[str]:
    """Each premise that bounds a variable with a law in a step on moments, which are over all its values."""
    context, law = review.context, Gaussian | Distributed
    if not any(part.op in MOMENTS for part in review.parts[review.claim]):
        return
    for premise in map(context.unfold_fact, review.premises):
        if isinstance(premise, Relation) and premise.sign in "<≤>≥" and _is_on_values(premise, context, law):
            granted = Context(
                fact
                for fact in context.unfolded_facts
                if not isinstance(fact, Relation) or context.random.isdisjoint(variables_of(fact))
            )
            if prove(premise, granted, QUICK).theorem is None:
                yield f"it takes {typeset.text(premise)} for certain, which the stated law does not grant"
