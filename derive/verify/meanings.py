"""Doubts about meaning: terms may give the notation a narrower one than its author does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import cast

from derive import typeset, witness
from derive.terms import (
    MOMENTS,
    VARYING,
    Claim,
    Context,
    Definition,
    Distributed,
    Fact,
    FunctionOf,
    Gaussian,
    Independent,
    Property,
    Relation,
    ShapeError,
    Term,
    TiedError,
    bare,
    build,
    constant_value,
    fresh,
    general_symbols,
    has_index,
    is_equation,
    map_fact,
    rebuild,
    resolved,
    stationary_side,
    subject,
    substitute,
    subterms,
    symbols_of,
    terms_of,
)
from derive.verify.review import Review

_ANY_ORDER = 100


def false_constants(review: Review) -> Iterator[str]:
    """Each letter that is differentiated as a constant, though dy/dx suggests that y depends on x."""
    for fact, part in ((fact, part) for fact, parts in review.parts.items() for part in parts):
        if part.op != "derivative" or part.args[1] in part.args[0].free:
            continue
        body, variable, point = part.args
        is_alone = (
            subject(body).op == "symbol" and stationary_side(review.context.unfold_fact(fact)) is not part
        )
        for symbol in (name for name in body.free if name.op == "symbol"):
            if is_alone or symbol in point.free:
                name, of = typeset.text(symbol), typeset.text(variable).rstrip("'′")
                yield f"nothing tells how {name} depends on {of}; define it with `let`"


def hidden_indices(review: Review) -> Iterator[str]:
    """Each letter that a sum holds fixed, though it depends on a declared letter with the index's name."""
    context = review.context
    for part in review.parts[review.claim]:
        if part.op not in ("sum", "product", "series", "extreme"):
            continue
        body, name = part.args[0], part.args[1].name
        ties = (f for f in context.facts if isinstance(f, Gaussian | Distributed | FunctionOf | Relation))
        linked = (f for f in ties if not isinstance(f, Relation) or f.sign == "=")
        sources = [f for f in linked if not set(body.free).isdisjoint(symbols_of(f))]
        for each in subterms(body, *(context.unfold(term) for f in sources for term in terms_of(f))):
            if each.op in ("symbol", "size") and each.name == name and each not in context.random:
                shown = typeset.text(each)
                yield f"a term of the sum depends on the declared {shown}; define it as a function of {shown}"


def subscripts_held_fixed(review: Review) -> Iterator[str]:
    """Each name such as aₙ that stays fixed while its subscript moves. The x of σₓ is only a label."""
    for part in (part for part in review.parts[review.claim] if part.op in VARYING):
        name = part.args[1].name
        if part.op == "limit" or name == "t" or name.startswith("\\"):
            for letter in (v for v in part.args[0].free if v.op == "symbol" and name in _subscripts(v)):
                shown, moving = typeset.text(letter), typeset.text(part.args[1])
                yield f"{shown} is one name, and does not vary with {moving}; write a function of {moving}"


def _subscripts(letter: Term) -> list[str]:
    """Those of its name, unless they spell a word."""
    return re.findall(r"\\?[A-Za-z]+", letter.name.partition("_")[2])


def loose_signs(review: Review) -> Iterator[str]:
    claim, context = review.unfolded, review.context
    if isinstance(claim, Relation) and claim.sign == "≠":
        left, right = ({v for v in side.free if v.op == "symbol"} for side in terms_of(claim))
        if left and left == right and witness.spot_check(replace(claim, sign="="), context).counterexample:
            yield "the sides differ in general, though they are equal at some values"
    if isinstance(claim, Relation) and claim.sign == "≈" and _is_loose(claim, context):
        yield "nothing tells how closely ≈ is meant to hold"


def entry_by_entry(review: Review) -> Iterator[str]:
    """The sine, the cosine or the logarithm of a matrix, if the step may hold with that of each entry."""
    claim, facts = review.unfolded, review.context.facts
    sides = [side for fact in (claim, *facts) for side in terms_of(fact) if side.contains("analytic")]
    if function := next((part for part in subterms(*sides) if part.op == "analytic"), None):
        context = Context(map_fact(fact, _of_entries) for fact in facts)
        entrywise = cast(Claim, map_fact(claim, _of_entries))
        if witness.spot_check(entrywise, context).counterexample is None:
            yield f"it may hold if {typeset.text(function)} is taken entry by entry"


def _of_entries(term: Term) -> Term:
    if not term.contains("analytic"):
        return term
    args = [_of_entries(arg) for arg in term.args]
    if term.op != "analytic":
        return rebuild(term, args)
    row, column = (fresh(build.index(name), term.free) for name in ("row", "column"))
    return build.table(build.function(term.data, build.entry(args[0], row, column)), row, column, term.shape)


def letters_held_fixed(review: Review) -> Iterator[str]:
    """Each equation that a derivative may be meant to ignore, as y = Xβ + ε where the data y are fixed."""
    claim, written, context = review.claim, review.written, review.context
    variables = dict.fromkeys(part.args[1] for part in review.parts[claim] if part.op == "derivative")
    if (slope := stationary_side(claim)) is not None:
        try:
            resolved([Relation(slope, "=", slope)], written)
        except TiedError as tie:
            yield tie.describe(typeset.text)
    used = context.definitions_used(claim) if variables else ()
    for original, definition in zip(written.facts, context.facts, strict=True):
        if not isinstance(definition, Definition) or definition not in used:
            continue
        value = context.unfold(definition.body)
        is_turned = isinstance(original, Relation) and original.lhs is definition.body
        if (is_turned or not context.random.isdisjoint(value.free)) and variables.keys() & value.free:
            copies = {
                variable: fresh(variable, (*value.free, *context.definitions)) for variable in variables
            }
            held = replace(definition, body=substitute(value, copies))
            unfolded = Context(held if fact is definition else fact for fact in context.facts).unfold_fact(
                claim
            )
            fixed = map_fact(unfolded, partial(substitute, values={c: v for v, c in copies.items()}))
            if witness.spot_check(fixed, context).counterexample is None:  # type: ignore[arg-type]
                name = typeset.text(definition.term)
                yield f"it may hold if {name} is held fixed, but not if it varies as its equation says"


def rules_for_functions(review: Review) -> Iterator[str]:
    """Each hypothesis at one point, as f′(t) = f(t), whose function the claim takes at another."""
    parts, context = review.parts[review.claim], review.context
    calls = [part for part in parts if part.op == "apply" and part.style == "call"]
    varied = list(subterms(*(part.args[0] for part in parts if part.op in ("derivative", "limit"))))
    if not calls:
        return
    for fact in context.facts:
        is_local = isinstance(fact, Relation) and not general_symbols(fact)
        sides = [context.unfold(side) for side in terms_of(fact)] if is_local else []
        for call in (part for part in subterms(*sides) if part.op == "apply" and part.style == "call"):
            arguments = [v for arg in call.args[1:] for v in arg.free if v.op == "symbol"]
            own = [other for other in calls if other.args[0] is call.args[0]]
            # f(a) = 0 picks out a point, if the claim is about that a.
            is_point = call in sides and all(
                argument in parts and sum(argument in side.free for side in sides) == 1
                for argument in arguments
            )
            if arguments and any(other in varied or (other is not call and not is_point) for other in own):
                yield f"{typeset.text(fact)} is taken at one point only; define a function with `let`"


def unlike_distributions(review: Review) -> Iterator[str]:
    """What the members of an identical law have in common, but instances let differ."""
    claim, context = review.unfolded, review.context
    for fact in context.facts:
        if isinstance(fact, Independent) and fact.is_identical:
            letters = {subject(member) for member in fact.members}
            needed = max(_degree(side, letters) for side in terms_of(claim))
            if isinstance(claim, Gaussian | Distributed) and not letters.isdisjoint(claim.term.free):
                needed = _ANY_ORDER
            for member in fact.members:
                stated = _stated_orders(member, letters, context)
                if stated is not None and not stated.issuperset(range(1, needed + 1)):
                    yield f"an identical law is of no use here; assume the moments of {typeset.text(member)}"
            for single in (other for other in context.facts if _singles_out(other, letters, review)):
                yield f"an identical law is of no use here; assume {typeset.text(single)} of each member"


def _singles_out(fact: Fact, letters: set[Term], review: Review) -> bool:
    """Whether the fact is said of one member of a sample, and not of another that the claim may need."""
    own = [letter for letter in symbols_of(fact) if letter in letters]
    is_nature = isinstance(fact, Independent) or (isinstance(fact, Property) and fact.quality == "random")
    if len(own) != 1 or is_nature:
        return False
    members = (part for part in subterms(*terms_of(fact)) if part.args and subject(part) is own[0])
    if any(part.op in ("apply", "entry") and not has_index(part) for part in members):
        return True
    others = (v for v in symbols_of(review.unfolded) if v in letters and v.shape == own[0].shape)
    twins = (map_fact(fact, partial(substitute, values={own[0]: other})) for other in others)
    return any(twin not in review.context.facts for twin in twins)


def _stated_orders(member: Term, letters: set[Term], context: Context) -> set[int] | None:
    """The orders of the moments that are given alike for every member, or None if the whole law is."""
    found = set()
    for fact in context.facts:
        if isinstance(fact, Gaussian | Distributed) and subject(fact.term) is subject(member):
            return None
        if is_equation(fact) and not fact.where:
            for moment, value in ((fact.lhs, fact.rhs), (fact.rhs, fact.lhs)):
                is_general = member.op == "symbol" or has_index(moment)
                is_own = moment.op in MOMENTS and subject(member) in moment.free
                if is_own and is_general and not has_index(value):
                    found.add(_degree(moment, letters))
    return found


def _degree(term: Term, letters: set[Term], *, is_averaged: bool = False) -> int:
    """The highest order of a moment of these letters that the term may need; a large one if any may be."""
    if letters.isdisjoint(term.free):
        return 0
    if subject(term) in letters:
        return int(is_averaged)
    if term.op == "density":
        return _ANY_ORDER
    degrees = [_degree(arg, letters, is_averaged=is_averaged or term.op in MOMENTS) for arg in term.args]
    if term.op in MOMENTS:
        return degrees[0] + (0 if term.op == "expect" else degrees[term.op == "cov"])
    if not is_averaged or term.op in ("add", "neg", "group", "transpose", "sum", "trace", "entry"):
        return max(degrees)
    if term.op == "mul" or (term.op == "div" and not degrees[1]):
        return sum(degrees)
    exponent = constant_value(term.args[1]) if term.op == "power" else None
    return degrees[0] * int(exponent) if exponent in range(_ANY_ORDER) and exponent else _ANY_ORDER


def _is_loose(rounding: Relation, context: Context) -> bool:
    """Whether the digits do not give the precision, as in n/(n - 1) ≈ 1, 1024 ≈ 10³ and 1234 ≈ 1200."""
    value, decimal = rounding.lhs, bare(rounding.rhs, "neg")
    if any(part.op == "power" and constant_value(part.args[0]) == 10 for part in subterms(value)):
        return not any(variable.op == "symbol" for variable in value.free)
    if decimal.op != "number" or decimal.places:
        return False
    digits = str(decimal.data)
    margin = build.number(Fraction(10 ** (len(digits) - len(digits.rstrip("0"))), 2))
    near = Relation(build.function("abs", build.sub(value, rounding.rhs)), "≤", margin)
    return bool(value.free) or witness.spot_check(near, context).counterexample is None


def equal_sizes(clash: ShapeError, context: Context) -> str | None:
    """Why a clash of shapes means nothing, if a hypothesis makes the two sizes equal."""
    sides = dict.fromkeys(side for operand in clash.operands for side in operand.shape)
    for equation in (fact for fact in context.restrictions if fact.sign == "="):
        gap = build.as_size(build.sub(equation.lhs, equation.rhs))
        if gap is not None and any(gap in (a.minus(b), b.minus(a)) for a, b in combinations(sides, 2)):
            return f"the shapes fit only because {typeset.text(equation)}; write one size for both"
    return None
