"""Doubts about a step that holds: it may do so only because derive took more for granted than was said."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from typing import cast

from derive import typeset, witness
from derive.prove import QUICK, prove
from derive.terms import (
    MOMENTS,
    OF_ENTRIES,
    UNIT,
    Claim,
    Context,
    Distributed,
    Fact,
    Gaussian,
    Property,
    Relation,
    Term,
    build,
    calculus,
    conditions,
    exposed,
    implying,
    is_conditional,
    is_equation,
    is_length,
    is_plain_range,
    is_restriction,
    map_fact,
    own_conditions,
    rebuild,
    relate,
    subject,
    substitute,
    subterms,
    symbols_of,
    terms_of,
    variables_of,
)
from derive.verify.edge_cases import vanishing
from derive.verify.result import Cause, Outcome, unknown
from derive.verify.review import Review
from derive.witness import check_once


def holds_for_constants(review: Review) -> Iterator[str]:
    """The letters that nothing calls random or constant, if the step does not hold once they are random."""
    assert review.holds_in is not None
    parts = list(chain(*review.parts.values()))
    averaged = {letter for part in parts if part.op in MOMENTS for letter in part.free}
    if averaged:  # a hypothesis Var y = s suggests that y varies, though a proof that it does not ignores it
        sides = (side for fact in review.context.facts for side in terms_of(fact) if side.contains(*MOMENTS))
        unfolded = map(review.context.unfold, sides)
        parts += (part for part in subterms(*unfolded) if not averaged.isdisjoint(part.free))
    letters = _never_random(parts, review.context)
    declared = [Property(letter, "random") for letter in letters]
    if letters and not review.holds_in(review.context.extended(*declared)):
        yield _only_because("holds", letters)


def fails_for_constants(review: Review) -> Iterator[str]:
    """Why an ill-formed step may exist after all, as a correlation does once its letters are random."""
    if letters := _never_random(review.parts[review.claim], review.context):
        yield _only_because("may fail", letters)


def _only_because(verb: str, letters: Sequence[Term]) -> str:
    names = ", ".join(map(typeset.text, letters))
    return f"it {verb} only because nothing says that {names} can vary; declare `random` or `constant`"


def _never_random(parts: Iterable[Term], context: Context) -> list[Term]:
    """The letters under a moment that has nothing random, unless they are said to be constant."""
    operands = [operand for part in parts if part.op in MOMENTS for operand in part.args]
    idle = [operand for operand in operands if context.random.isdisjoint(operand.free)]
    if not idle:
        return []
    constant = set(_constants(context))
    letters = dict.fromkeys(v for operand in idle for v in operand.free if v.op == "symbol")
    equations = (context.unfold_fact(fact) for fact in context.facts if _is_plain_equation(fact))
    equated = [symbols_of(fact) for fact in equations]
    for _ in equated:  # q = x + y cannot vary unless x or y does
        for own in equated:
            if context.random.isdisjoint(own) and not letters.keys().isdisjoint(own):
                letters.update(dict.fromkeys(own))
    return [letter for letter in letters if letter not in constant]


def _is_plain_equation(fact: Fact) -> bool:
    has_moment = any(side.contains(*MOMENTS) for side in terms_of(fact))
    return is_equation(fact) and not has_moment


def _constants(context: Context) -> Iterator[Term]:
    """The letters that are said to be constant: in so many words, or as the parameters of a law."""
    for fact in context.facts:
        if isinstance(fact, Property) and fact.quality == "constant":
            yield from context.unfold(fact.term).free
        elif isinstance(fact, Gaussian | Distributed) and not fact.given:
            yield from context.unfold(fact.law).free
        elif is_equation(fact):
            sides = [context.unfold(side) for side in terms_of(fact)]
            moments = [part for part in subterms(*sides) if part.op in MOMENTS]
            is_of_a_law = any(not context.random.isdisjoint(moment.free) for moment in moments)
            if is_of_a_law and not any(map(is_conditional, moments)):
                yield from (letter for side in sides for letter in exposed(side))


def forced_zeros(review: Review) -> Iterator[str]:
    """The letters of the claim, and the variances of its random ones, that the premises force to be 0."""
    claim, context = review.unfolded, review.context
    premises = [context.unfold_fact(fact) for fact in review.premises]
    relations = [fact for fact in premises if isinstance(fact, Relation) and not is_restriction(fact)]
    if all(relation.sign in "≠<>" for relation in relations):
        return
    own, said = list(_quantities(claim, context)), _said_to_be_zero(relations)
    spreads = [q for fact in (claim, *relations) for q in _quantities(fact, context) if q.op == "var"]
    if any(map(build.is_zero, terms_of(claim))):  # a conclusion that something vanishes is no surprise
        if any(side in own or side.op == "symbol" for side in terms_of(claim)):
            return
        own = []
    quantities = [q for q in dict.fromkeys((*own, *spreads)) if q not in said]
    random = [letter for letter in symbols_of(claim, *premises) if letter in context.random]
    known = Context([*premises, *(Property(letter, "random") for letter in random)])
    sizes = [q if q.is_scalar else build.trace(build.mul(build.transpose(q), q)) for q in quantities]
    if not sizes or check_once(Relation(build.mul(*sizes), "≠", build.ZERO), known):
        return
    # To force one of these to 0 the premises must contradict each other, and then they have no instance.
    excluding = (*implying("invertible"), *implying("nonzero"))
    nonzero = {fact.term for fact in premises if isinstance(fact, Property) and fact.quality in excluding}
    for quantity in (quantity for quantity in quantities if quantity not in nonzero):
        vanishes = Relation(quantity, "=", build.zeros(quantity.shape))
        if check_once(vanishes, known) is not False and prove(vanishes, known, QUICK).theorem:
            yield f"the hypotheses that it uses force {typeset.text(quantity)} to be 0; one may be too broad"


def _quantities(fact: Fact, context: Context) -> Iterator[Term]:
    parts = list(subterms(*terms_of(fact)))
    free, heads = symbols_of(fact), [part.args[0] for part in parts if part.op == "apply"]
    has_spread = any(part.op in MOMENTS for part in parts)
    for part in parts:
        is_member = part.op == "apply" and part.style != "call"
        if is_member or (part in free and part not in heads):
            if has_spread and subject(part) in context.random and UNIT in part.shape:
                yield build.var(part)
            else:
                yield part


def _said_to_be_zero(relations: Sequence[Relation]) -> set[Term]:
    """The sides that a chain of equations links to a written 0."""
    equations = [terms_of(relation) for relation in relations if relation.sign == "="]
    found = {side for sides in equations for side in sides if build.is_zero(side)}
    for _ in equations:
        found.update(side for sides in equations if not found.isdisjoint(sides) for side in sides)
    return found


def forced_equal(review: Review) -> Iterator[str]:
    """Each premise such as xₖ ≥ xᵢ, which was hardly meant for every k and i."""
    for fact in filter(_makes_all_equal, review.premises):
        yield f"for all indices, {typeset.text(fact)} is an equation; say which of them is fixed"


def _makes_all_equal(fact: Fact) -> bool:
    """Whether this is like xₖ ≥ xᵢ, which is an equation if it holds for every k and i."""
    if not isinstance(fact, Relation) or fact.sign not in "≤≥⪯⪰":
        return False
    indices = [variable for variable in variables_of(fact) if variable.op == "index"]
    if len(indices) != 2 or not all(guard.sign == "≠" or is_plain_range(guard) for guard in fact.where):
        return False
    return substitute(fact.lhs, dict(zip(indices, reversed(indices), strict=True))) is fact.rhs


def cut_ranges(review: Review) -> Iterator[str]:
    """Each condition of one side that fails in the stated range, as in log x² = 2 log x for x ≠ 0."""
    outcome, claim, context = review.outcome, review.unfolded, review.context
    needs = [c for c in outcome.conditions if isinstance(c, Relation) and c.sign != "≠" and not c.where]
    if not needs or not isinstance(claim, Relation):
        return
    ranges = [set(symbols_of(fact)) for fact in context.facts if _is_range(fact)]
    left, right = (conditions(Relation(side, "=", side)) for side in (claim.lhs, claim.rhs))
    for need in needs:
        letters = symbols_of(need)
        is_ranged = all(any(letter in ranged for ranged in ranges) for letter in letters)
        if letters and is_ranged and (need in left) != (need in right):
            other_side_exists = context.extended(*(right if need in left else left))
            closed = replace(need, sign="≥") if need.sign == ">" else need
            if witness.spot_check(closed, other_side_exists).counterexample:
                yield _beyond(need)


def zero_bases(review: Review) -> Iterator[str]:
    """Each power such as |x|ᵖ whose base is taken to be positive, if the claim fails where it is 0ᵖ = 0."""
    claim, context = review.unfolded, review.context
    is_strict = not isinstance(claim, Relation) or claim.sign in "≠<>"
    if not is_strict and not any(side.contains("limit") for side in terms_of(claim)):
        return  # by continuity
    for base in (part.args[0] for part in review.parts[review.claim] if _is_real_power(part)):
        may_vanish = is_length(base) or any(_is_range(f) and base in terms_of(f) for f in context.facts)
        if may_vanish:
            at_zero = context.extended(relate(vanishing(base), "=", build.ZERO))
            found = witness.spot_check(cast(Claim, map_fact(claim, _from_zero)), at_zero)
            if found.counterexample or found.doubtful:
                yield f"it may fail where {typeset.text(base)} is 0, since 0 to a positive power is 0"


def _is_real_power(term: Term) -> bool:
    is_scalar_power = term.op == "power" and term.is_scalar and bool(term.args[0].free)
    return is_scalar_power and Relation(term.args[0], ">", build.ZERO) in own_conditions(term)


def _from_zero(term: Term) -> Term:
    """The term with a value for each real power of 0 whose exponent is positive."""
    term = rebuild(term, [_from_zero(arg) for arg in term.args])
    if not _is_real_power(term):
        return term
    base, exponent = term.args
    tests = calculus.indicator(base, "=", build.ZERO), calculus.indicator(exponent, ">", build.ZERO)
    return calculus.cases([(build.ZERO, calculus.all_of(*tests))], term)


def forced_squares(review: Review) -> Iterator[str]:
    """Two sizes that must be equal for the step to exist, as where both XᵀX and XXᵀ are inverted."""
    outcome, context = review.outcome, review.context
    inverted = [need for need in outcome.conditions if isinstance(need, Property)]
    sizes = [size for size in variables_of(review.unfolded) if size.op == "size" and inverted]
    for first, second in combinations(sizes, 2):
        if any(tried.get(first.name) != tried.get(second.name) for tried in outcome.sizes):
            continue
        equal = Relation(first, "=", second)
        where_it_exists = witness.thorough_check(equal, context.extended(*inverted))
        is_forced = where_it_exists.held and not where_it_exists.counterexample
        if is_forced and witness.spot_check(equal, context).counterexample:
            yield f"it exists only if {typeset.text(equal)}, which nothing says"


def _is_range(fact: Fact) -> bool:
    if isinstance(fact, Property):
        return fact.quality in OF_ENTRIES
    return isinstance(fact, Relation) and fact.sign in "≠<≤>≥"


def within_range(outcome: Outcome, context: Context, quantified: Collection[Term]) -> Outcome:
    """The outcome, unless the step is claimed for all values of some letters and may not exist at each."""
    if not quantified or outcome.claim is None:
        return outcome
    for need in outcome.conditions:
        letters, known = variables_of(need), context.extended(*outcome.claim.where)
        is_claimed = letters and all(letter in quantified for letter in letters)
        if is_claimed and prove(need, known, QUICK).theorem is None and not _always_holds(need, known):
            return unknown(Cause.DOMAIN, _beyond(need), outcome.claim)
    return outcome


def _always_holds(need: Claim, context: Context) -> bool:
    is_exceptional = isinstance(need, Property) or (isinstance(need, Relation) and need.sign == "≠")
    return not is_exceptional and witness.thorough_check(need, context).is_passed


def _beyond(need: Fact) -> str:
    return f"it needs {typeset.text(need)}, which is not so throughout the range that is stated"
