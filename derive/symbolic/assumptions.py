"""What SymPy says of a number and terms cannot: that it may be 0, is even, or is a rounded float."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from typing import Any

import sympy

from derive import typeset
from derive.answers import is_impossible
from derive.symbolic.convert.arithmetic import counted
from derive.symbolic.convert.bridge import Bridge
from derive.terms import (
    Claim,
    Context,
    Fact,
    Property,
    Relation,
    Size,
    Term,
    build,
    conditions,
    index_ranges,
    map_fact,
    rebuild,
    relate,
    subject,
    substitute,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import Cause, Outcome, Verdict, unknown, verify
from derive.verify.vetoes import vetted
from derive.witness import FailingInstance, Matrix, Number

MAX_CASES = 81  # four integers of any sign
_PASSED = (Verdict.PROVED, Verdict.TESTED)
Case = dict[Term, Term]  # for each size k that is not positive in this case: 0, or -k


def within_assumptions(outcome: Outcome, bridge: Bridge, context: Context) -> Outcome:
    """The outcome for all the values that the symbols' assumptions allow, and for no others."""
    outcome = _in_every_case(outcome, bridge, context)
    if bridge.integers and (vouched := vetted(outcome, context, bridge.integers)) is not outcome:
        return vouched
    if outcome.verdict is Verdict.TESTED:
        outcome = _from_zero(outcome, bridge, context)
    if outcome.counterexample and (doubt := next(_objections(outcome, bridge, context), None)):
        return unknown(Cause.DOMAIN, doubt, outcome.claim)
    return outcome


def extends_to_all_values(claim: Claim, bridge: Bridge, context: Context) -> bool:
    """Whether a claim that is proved for positive sizes and real symbols is so for the values meant."""
    return (
        within_assumptions(Outcome(Verdict.PROVED, Cause.PROOF, "", claim), bridge, context).verdict
        is Verdict.PROVED
    )


def denies_assumption(variable: Term, value: Any, bridge: Bridge) -> str | None:
    """The assumption of the variable's symbol, such as `even=True`, that this SymPy number does not meet."""
    assumptions = bridge.variables.narrowed().get(bridge.variables.symbols.get(variable), {})
    for word, wanted in assumptions.items():
        if bool(getattr(value, f"is_{word}")) is not wanted:
            return f"{word}={wanted}"
    return None


def _in_every_case(outcome: Outcome, bridge: Bridge, context: Context) -> Outcome:
    """The worst outcome over the signs of the ends of sums: terms take them as positive, SymPy does not."""
    claim = outcome.claim
    if claim is None or outcome.verdict is Verdict.ILL_FORMED:
        return outcome
    choices = _values_of_sizes(claim, bridge, context)
    is_refuted = outcome.verdict is Verdict.REFUTED
    if all(values == [size] or (is_refuted and size in values) for size, values in choices.items()):
        return outcome
    combinations = list(islice(product(*choices.values()), MAX_CASES + 1))
    if len(combinations) > MAX_CASES:
        names = ", ".join(typeset.text(size) for size, values in choices.items() if values != [size])
        return unknown(
            Cause.DOMAIN, f"{names} may be 0 or less, in too many cases: declare them positive", claim
        )
    decided: list[Outcome] = []
    left_out: list[Case] = []
    for values in combinations:
        case = {size: value for size, value in zip(choices, values, strict=True) if value is not size}
        if not _is_allowed(case, context):
            continue
        there = _in_case(claim, case, context) if case else outcome
        if there is None:
            left_out.append(case)
        elif there.verdict in _PASSED:
            decided.append(there)
        else:
            return there
    if not decided:
        return unknown(
            Cause.NO_INSTANCE, "the hypotheses leave only sums that run backwards, or no value", claim
        )
    weakest = next((there for there in decided if there.verdict is Verdict.TESTED), decided[0])
    uses = dict.fromkeys(used for there in decided for used in there.uses)
    needs = dict.fromkeys((*weakest.conditions, *_bounds(left_out)))
    return replace(weakest, uses=tuple(uses), conditions=tuple(needs))


def _values_of_sizes(claim: Claim, bridge: Bridge, context: Context) -> dict[Term, list[Term]]:
    """For each size k that nobody has declared, those of k, 0 and -k that its symbol and the shapes allow."""
    undeclared = bridge.variables.undeclared_sizes()
    if not undeclared:
        return {}
    facts = (claim, *context.facts)
    parts = list(subterms(*(term for fact in facts for term in terms_of(fact))))
    sides = {side for part in parts for side in part.shape}
    growing = {part.args[1] for part in parts if part.op == "limit"}
    bounded = {variable for limit in context.restrictions for variable in variables_of(limit)}
    choices = {}
    for size, known in undeclared.items():
        if size in growing or not any(size in variables_of(fact) for fact in facts):
            continue
        # A symbol that is an integer only because it ends a sum is a count.
        has_sign = known.get("integer") or known.get("nonpositive") or size in bounded
        allowed = {
            size: known.get("positive", True),
            build.ZERO: known.get("zero", True),
            build.neg(size): has_sign and known.get("negative", True),
        }
        choices[size] = [
            value
            for value, is_allowed in allowed.items()
            if is_allowed and not any(_is_at_most(_resized(side, {size: value}), 0) for side in sides)
        ]
    return choices


def _resized(side: Size, case: Case) -> Size:
    return side.substitute({size.name: build.as_size(value) or Size.of(0) for size, value in case.items()})


def _is_at_most(polynomial: Size, bound: int) -> bool:
    """Whether it is so for all positive sizes. If no term of it grows, it is greatest where they are 1."""
    falls = all(coefficient < 0 for names, coefficient in polynomial.parts if names)
    return falls and sum(coefficient for _, coefficient in polynomial.parts) <= bound


def _at(fact: Fact, case: Case) -> Fact:
    return map_fact(fact, lambda term: substitute(term, case))


def _is_allowed(case: Case, context: Context) -> bool:
    """False if a hypothesis is proved to fail in this case, or to have no meaning."""
    varied = set(case) or {v for limit in context.restrictions for v in variables_of(limit)}
    known = [fact for fact in context.facts if varied.isdisjoint(variables_of(fact))]
    # One at a time, as nothing is proved from hypotheses that contradict each other.
    for fact in [fact for fact in context.facts if fact not in known]:
        stated = (fact,) if isinstance(fact, Relation | Property) else ()
        if _fails((*conditions(fact), *stated), case, Context(known)):
            return False
        known.append(_at(fact, case))
    return True


def _fails(needs: Sequence[Relation | Property], case: Case, context: Context) -> bool:
    moved = (_at(need, case) for need in needs if not need.where)
    return any(isinstance(need, Relation) and is_impossible(need, context) for need in moved)


def _in_case(claim: Claim, case: Case, context: Context) -> Outcome | None:
    """The outcome in this case; None if a part of the claim does not exist there, or a sum runs backwards."""
    originals = {replace(h, fact=_at(h.fact, case)): h for h in context.hypotheses}
    there, unfolded = Context(originals), context.unfold_fact(claim)
    if _fails((*conditions(unfolded), *index_ranges(unfolded)), case, there):
        return None
    moved = _at(unfolded, case)
    assert isinstance(moved, type(claim))
    outcome = verify(moved, there)
    if outcome.verdict in _PASSED:
        uses = tuple(originals[used] for used in outcome.uses if used in originals)
        needs = tuple(need for need in conditions(unfolded) if variables_of(need))
        return replace(outcome, claim=claim, uses=uses, conditions=needs)
    turned = map_fact(moved, _forwards)
    assert isinstance(turned, type(claim))
    if turned != moved:
        if verify(turned, Context(map_fact(fact, _forwards) for fact in there.facts)).verdict in _PASSED:
            return None
    elif outcome.counterexample:
        found = _restored(outcome.counterexample, case, (claim, *context.facts))
        return Outcome(Verdict.REFUTED, Cause.COUNTEREXAMPLE, "", claim, counterexample=found)
    signs = (relate(size, "=" if value is build.ZERO else "<", build.ZERO) for size, value in case.items())
    where = " and ".join(map(typeset.text, signs))
    return unknown(Cause.DOMAIN, f"it is not shown for {where}, which nothing rules out", claim)


def _forwards(term: Term) -> Term:
    """Sums and products that run backwards, as SymPy takes them: the sum from 1 to -2 is -(v₋₁ + v₀)."""
    term = rebuild(term, [_forwards(arg) for arg in term.args])
    if term.op not in ("sum", "product"):
        return term
    body, index, first, last = term.args
    steps = build.as_size(build.sub(last, first))
    if steps is None or steps.constant == -1 or not _is_at_most(steps, -1):
        return term
    turned = rebuild(term, [body, index, counted(last, 1), counted(first, -1)])
    return build.neg(turned) if term.op == "sum" else build.inverse(turned)


def _restored(found: FailingInstance, case: Case, facts: Sequence[Fact]) -> FailingInstance:
    """A counterexample in one case, as one of the claim itself."""
    originals = {substitute(v, case): v for fact in facts for v in variables_of(fact) if v.op == "symbol"}
    values, unrelated = (
        {originals.get(term, term): value for term, value in given.items() if term not in case}
        for given in (found.values, found.unrelated)
    )
    for size, value in case.items():
        magnitude = {**found.unrelated, **found.values}.get(size, ((Fraction(1),),))[0][0]
        values[size] = ((Fraction(0) if value is build.ZERO else -magnitude,),)
    return replace(found, values=values, unrelated=unrelated)


def _bounds(left_out: Sequence[Case]) -> Iterator[Relation]:
    """The conditions that tell the reader which cases were left out."""
    alone = [pair for case in left_out if len(case) == 1 for pair in case.items()]
    for case in left_out:
        if len(case) == 1 or not any(pair in alone for pair in case.items()):
            for size, value in case.items():
                yield relate(size, "≠" if value is build.ZERO else "≥", build.ZERO)


def _from_zero(outcome: Outcome, bridge: Bridge, context: Context) -> Outcome:
    """The outcome, or a refutation with a free integer at 0 or -1, where instances do not put it."""
    claim, variables = outcome.claim, bridge.variables
    assert claim is not None
    for index, value in product(variables_of(claim), (build.ZERO, build.neg(build.ONE))):
        symbol = variables.symbols.get(index)
        if index.op == "index" and symbol is not None and not variables.offset(symbol):
            there = verify(replace(claim, where=(*claim.where, relate(index, "=", value))), context)
            if there.verdict is Verdict.REFUTED:
                return replace(there, claim=claim)
    return outcome


def _objections(outcome: Outcome, bridge: Bridge, context: Context) -> Iterator[str]:
    """Why the counterexample may not be one to what was meant."""
    variables, found = bridge.variables, outcome.counterexample
    assert found is not None and outcome.claim is not None
    claim = context.unfold_fact(outcome.claim)
    parts = list(subterms(*terms_of(claim)))
    if variables_of(claim) and any(map(_is_rounded, parts)) and _are_close(found.sides):
        yield "the sides differ only by the rounding of a float; write it as a Rational"
    sizes = {term.name: int(value[0][0]) for term, value in found.values.items() if term.op == "size"}
    for part in parts:
        if part.op in ("sum", "product") and not bridge.is_written:
            steps = build.as_size(build.sub(part.args[3], part.args[2]))
            if steps is not None and sizes.keys() >= set(steps.names) and steps.value(sizes) < -1:
                yield f"it fails where {typeset.text(part)} runs backwards: say which limit is greater"
    for symbol in variables.narrowed():
        for value in _values_of(variables.terms[symbol], found):
            value -= variables.offset(symbol)
            number = sympy.Rational(value) if isinstance(value, Fraction | int) else sympy.Float(value)
            if denied := denies_assumption(variables.terms[symbol], number, bridge):
                yield f"derive cannot use the assumption {denied} on {symbol}"
    constrained = {v for h in bridge.stated if isinstance(h.fact, Relation) for v in variables_of(h.fact)}
    for variable in (part.args[1] for part in parts if part.op in ("optimum", "optimiser")):
        if variable in constrained and variable not in variables_of(claim):
            yield f"a hypothesis on {typeset.text(variable)} does not bound its optimum: use `subject_to`"
    for symbol in variables.roles.fixed_subscripts():
        yield f"{symbol} ends a sum, so a hypothesis with that subscript is taken at one {symbol} only"


def _is_rounded(term: Term) -> bool:
    """Whether this is a decimal with as many digits as a float holds."""
    return term.op == "number" and len(term.style.replace(".", "").strip("0")) >= sys.float_info.dig + 1


def _are_close(sides: Sequence[Matrix]) -> bool:
    entries = [[entry for row in side for entry in row] for side in sides]
    return len(sides) == 2 and all(abs(a - b) <= (1 + abs(a)) / 10**12 for a, b in zip(*entries, strict=True))


def _values_of(variable: Term, found: FailingInstance) -> Iterator[Number]:
    """The values of a scalar, or of the members of a family."""
    for values in (found.values, *(values for _, values in found.outcomes)):
        yield from (value[0][0] for term, value in values.items() if subject(term) is variable)
