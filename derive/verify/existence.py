"""Doubts about what a proof takes to exist under a stated law: moments, and what is written under them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from derive import typeset
from derive.prove import QUICK, prove
from derive.terms import (
    BINDERS,
    DISTRIBUTIONS,
    MOMENTS,
    Condition,
    Context,
    Definition,
    Distributed,
    Fact,
    Gaussian,
    Origin,
    Relation,
    Term,
    UnsupportedError,
    build,
    calculus,
    conditions,
    constant_value,
    fresh,
    is_equation,
    probability,
    split_moment,
    subject,
    substitute,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify.integrability import Means, kind_of
from derive.verify.review import Review

_FLAT = ("indicator", "has", "cases", "pdf", "abs", "sign", "max", "min")  # they may vanish on a whole range


def missing_moments(review: Review) -> Iterator[str]:
    """Each moment that is not shown to exist under a law other than the normal, and each such `average`."""
    context = review.context
    parts = dict.fromkeys(part for parts in review.parts.values() for part in parts)
    for part in (part for part in parts if part.op == "average"):
        yield from _doubts_on_average(part, context)
    if not any(_may_lack_moments(fact, context) for fact in context.facts):
        return
    facts = context.unfolded_facts
    laws = [fact for fact in facts if isinstance(fact, Gaussian | Distributed)]
    context = context.extended(*_lower_limits(list(parts), review))
    others = {v for law in laws if _may_lack_moments(law, context) or law.given for v in law.term.free}
    for moment in (part for part in parts if part.op in MOMENTS):
        operands, given = (
            [in_letters_with_laws(x, facts, laws) for x in some] for some in split_moment(moment)
        )
        if all(others.isdisjoint(operand.free) for operand in operands):
            continue
        if _is_generating_function(moment, list(parts), review, Means(context)):
            continue
        if not all_exist(operands, moment.op != "expect", Means(context, given)):
            yield f"{typeset.text(moment)} is not shown to exist under the stated law"


def _may_lack_moments(fact: Fact, context: Context) -> bool:
    """Whether this is a law other than the normal, or a normal law of a quotient such as 1/x."""
    parts = subterms(fact.term) if isinstance(fact, Gaussian) else ()
    divisors = (part.args[-1] for part in parts if part.op in ("div", "inverse"))
    return isinstance(fact, Distributed) or any(not context.random.isdisjoint(d.free) for d in divisors)


def _is_generating_function(moment: Term, parts: Sequence[Term], review: Review, means: Means) -> bool:
    """Whether this is E[exp(t x)] in derivatives at t = 0, under a law for which it exists near 0."""
    exponent = moment.args[0].args[0] if kind_of(moment.args[0]) == "exp" and len(moment.args) == 1 else None
    while exponent is not None and exponent.op in ("group", "add") and len(exponent.args) == 1:
        exponent = exponent.args[0]
    if exponent is None or exponent.op != "mul" or len(exponent.args) != 2:
        return False
    step, letter = sorted(exponent.args, key=means.is_random)
    binders = [part for part in parts if part.op in BINDERS and part.args[1] is step]
    is_at_zero = all(
        p.op == "derivative" and (p.args[2] is step or build.is_zero(p.args[2])) for p in binders
    )
    is_free = any(step in variables_of(review.context.unfold_fact(fact)) for fact in review.parts)
    return bool(binders) and is_at_zero and not is_free and means.has_exponential_tails(letter)


def _lower_limits(parts: Sequence[Term], review: Review) -> list[Relation]:
    """k ≥ 0, for each index that only sums from 0 or more bind."""
    starts: dict[Term, bool] = {}
    for part in (part for part in parts if part.op in ("sum", "series", "product")):
        first = constant_value(part.args[2])
        starts[part.args[1]] = starts.get(part.args[1], True) and first is not None and first >= 0
    free = {variable for fact in review.parts for variable in variables_of(fact)}
    return [
        Relation(index, "≥", build.ZERO) for index, is_late in starts.items() if is_late and index not in free
    ]


def all_exist(operands: Sequence[Term], is_second: bool, means: Means) -> bool:
    """Whether each operand has a mean, and for a second moment their product too."""
    if not is_second:
        return means.exists(operands[0])
    sizes = [operand if operand.is_scalar else build.norm(operand) for operand in operands]
    if all(means.exists(build.power(size, build.TWO)) for size in sizes):
        return True
    return len(sizes) == 2 and all(map(means.exists, (*sizes, build.mul(*sizes))))


def _doubts_on_average(average: Term, context: Context) -> Iterator[str]:
    """The body must exist throughout the support, and have a mean. An unknown density is granted both."""
    body, variable, law = average.args
    if _is_unknown(law):
        return
    value = fresh(build.symbol(variable.name, variable.shape, origin=Origin.STAND_IN), average.free)
    ranges = conditions(Relation(law, "=", law))
    drawn = context.extended(probability.distributed(value, law), *ranges)
    body = substitute(body, {variable: value})
    needs = conditions(Relation(body, "=", body))
    drawn = drawn.extended(*(need for need in needs if value not in variables_of(need)))
    yield from _uncertain(needs, drawn)
    held = [letter for letter in average.free if letter in context.random]
    if not _is_unknown(body) and not Means(drawn, held).exists(body):
        yield f"{typeset.text(average)} is not shown to be finite"


def partial_operands(review: Review) -> Iterator[str]:
    """Each condition under a moment, or in what is said to have a law, that the stated laws may break."""
    context, claim = review.context, review.unfolded
    if not any(isinstance(fact, Distributed) for fact in context.facts):
        return
    operands = [arg for part in review.parts[review.claim] if part.op in MOMENTS for arg in part.args]
    if isinstance(claim, Gaussian | Distributed):
        operands.append(claim.term)
    inside = {
        replace(need, where=())
        for operand in operands
        for need in conditions(Relation(operand, "=", operand))
    }
    needs = conditions(claim)
    fixed = (need for need in needs if context.random.isdisjoint(variables_of(need)))
    yield from _uncertain(
        [need for need in needs if replace(need, where=()) in inside], context.extended(*fixed)
    )


def _uncertain(needs: Sequence[Condition], context: Context) -> Iterator[str]:
    """The conditions on letters with laws that are not shown to hold almost surely."""
    laws = [fact for fact in context.unfolded_facts if isinstance(fact, Gaussian | Distributed)]
    own = [probability.pdf(fact.law, fact.term) for fact in laws]
    for need in needs:
        letters = context.random.intersection(variables_of(need))
        stated = [fact for fact in laws if not letters.isdisjoint(fact.term.free)]
        if not letters or not letters <= {letter for fact in stated for letter in fact.term.free}:
            continue
        if any(_is_unknown(term) or term in own for term in terms_of(need)):
            continue
        is_exceptional = need.sign == "≠" if isinstance(need, Relation) else need.quality == "invertible"
        is_smooth = not any(kind_of(part) in _FLAT for part in subterms(*terms_of(need)))
        if is_exceptional and is_smooth and not any(_is_discrete(fact.law) for fact in stated):
            continue  # the zeros of an analytic function have no weight
        if not _is_certain(need, context):
            yield f"it needs {typeset.text(need)}, which is not shown for every value that the law allows"


def _is_unknown(term: Term) -> bool:
    """Whether it has p(·), or a function that is not defined."""
    return any(part.op == "density" or (part.op, part.style) == ("apply", "call") for part in subterms(term))


def _is_discrete(law: Term) -> bool:
    supports = (
        DISTRIBUTIONS[part.data].support(*part.args) for part in subterms(law) if part.op == "distribution"
    )
    return any(support.kind in ("integers", "counts") for support in supports)


def _is_certain(need: Condition, context: Context) -> bool:
    claims = [need]
    if isinstance(need, Relation):
        chance = probability.probability(calculus.indicator(need.lhs, need.sign, need.rhs))
        claims.append(Relation(chance, "=", build.ONE, need.where))
    return any(prove(claim, context, QUICK).theorem for claim in claims)


def in_letters_with_laws(term: Term, facts: Sequence[Fact], laws: Sequence[Gaussian | Distributed]) -> Term:
    """The term with each letter that has no law replaced by what a hypothesis says it equals."""
    drawn = {subject(law.term) for law in laws}
    rules = {
        subject(name): Definition(subject(name), value, name.args[1:])
        for fact in facts
        if is_equation(fact)
        for name, value in ((fact.lhs, fact.rhs), (fact.rhs, fact.lhs))
        if name.op == "symbol" or (name.op == "apply" and all(arg.op == "index" for arg in name.args[1:]))
        if subject(name) not in (*drawn, *value.free)
    }
    while letter := next((variable for variable in term.free if variable in rules), None):
        with suppress(UnsupportedError):
            term = Context([rules.pop(letter)]).unfold(term)
    return term
