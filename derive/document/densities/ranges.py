"""A formula that was given or proved for some values of a letter, or one law, is of no use for others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.elaborate.expressions.nodes import stem
from derive.infer.background import has_moment
from derive.infer.equations import Equation
from derive.infer.knowledge import Knowledge
from derive.infer.reading import Line
from derive.infer.roles import Law
from derive.prove import QUICK
from derive.terms import (
    VARYING,
    Claim,
    Fact,
    Hypothesis,
    Property,
    Relation,
    Term,
    build,
    calculus,
    relate,
    subject,
    substitute,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import Memory

_AT_A_POINT = re.compile(
    r"(?i)\b(solve|(cross|intersect) whe(n|re)|at (a|the) (fixed point|mode|optimum|minimum|maximum))\b"
)


def is_outdated(equation: Equation, known: Knowledge) -> bool:
    """Whether a letter has been given a law since, and the equation is about the one that it had before."""
    if any(isinstance(h.fact, Law) and _has_another_law(h.fact, known) for h in equation.basis):
        return True
    place, sides = equation.hypothesis.place, terms_of(equation.relation)
    if not equation.unchecked or place is None or not has_moment(*sides):
        return False
    said = (hypothesis for letter in _letters(equation.relation) for hypothesis in known.about(letter))
    return any(isinstance(each.fact, Law) and each.place and each.place > place for each in said)


def _has_another_law(law: Law, known: Knowledge) -> bool:
    now = [h.fact for h in known.about(subject(law.term)) if isinstance(h.fact, Law)]
    return law not in now and any(other.term is law.term and other.given == law.given for other in now)


def overstretched(
    claim: Claim, line: Line, used: Sequence[Equation], uses: Sequence[Hypothesis], memory: Memory
) -> Equation | None:
    """An equation that the step uses at a point which may lie beyond the bounds that it came with."""
    parts = list(subterms(*terms_of(claim), *(equation.relation.rhs for equation in used)))
    for equation in used:
        if _is_of_one_point(equation, parts) or _leaves_its_place(equation, parts):
            return equation
        bounds = _bounds(equation)
        side = terms_of(equation.hypothesis.fact)[0]
        own = set(side.args[1:] if side.op == "apply" else ()).difference(variables_of(claim))
        kept = [b for b in bounds if line.bounded.isdisjoint(v.name for v in _letters(b))]
        facts = (
            *line.bounds,
            *line.extra,
            *kept,
            *(h.fact for h in (*uses, *equation.basis) if h.fact not in bounds),
        )
        given = [Hypothesis(fact) for fact in dict.fromkeys(facts) if _is_a_sign(fact)]
        for bound in bounds:
            is_met = bound in kept or bound in line.bounds or not own.isdisjoint(variables_of(bound))
            needs = [] if is_met else [bound]
            needs += _at_points(bound, side, parts)
            if any(_may_fail(need, given, memory) for need in needs):
                return equation
    return None


def _is_of_one_point(equation: Equation, parts: Sequence[Term]) -> bool:
    """Whether an f(x) = … that picks out an x is used elsewhere, or the density p(x) for that of a y."""
    side = terms_of(equation.hypothesis.fact)[0]
    if side.style != "call" or len(side.args) != 2 or side.args[1].op != "symbol" or not equation.source:
        return False
    (head, letter), words = side.args, equation.source[0].site.lead_in
    points = {p.args[1] for p in parts if p.style == "call" and p.args[0] is head}
    if not equation.is_proved and _AT_A_POINT.search(words) and not equation.source[0].passage.is_inline:
        return points != {letter} or any(p.op in VARYING and head in p.free for p in parts)
    others = (
        point
        for point in points
        if point.op == "symbol" and stem(point.name.rstrip("'")) != stem(letter.name)
    )
    return head.name == "p" and "polynomial" not in words and any(others)


def _leaves_its_place(equation: Equation, parts: Sequence[Term]) -> bool:
    """Whether a formula whose range only words give is used at another point, or under an integral."""
    side = terms_of(equation.hypothesis.fact)[0]
    if equation.is_proved or not equation.source or not equation.source[0].is_confined or not side.args:
        return False
    is_integrated = any(part.op == "integral" and side.args[0] in part.free for part in parts)
    return is_integrated or any(use is not side for use in _uses(side, parts))


def _uses(side: Term, parts: Sequence[Term]) -> Iterator[Term]:
    """Each value of the side's function, or each numbered member of its family."""
    for part in parts if side.op == "apply" else ():
        is_alike = part.op == "apply" and part.args[0] is side.args[0] and len(part.args) == len(side.args)
        if is_alike and (side.style == "call" or not any(index.free for index in part.args[1:])):
            yield part


def _is_a_sign(fact: Fact) -> bool:
    is_order = isinstance(fact, Relation) and fact.sign in "<≤>≥" and not fact.where
    return is_order or (isinstance(fact, Property) and fact.quality in ("positive", "nonnegative"))


def _letters(relation: Relation) -> set[Term]:
    return {v for side in terms_of(relation) for v in side.free if v.op == "symbol"}


def _bounds(equation: Equation) -> list[Relation]:
    """Those that its proof needs, or else all that the text puts on it."""
    said = () if equation.is_proved or not equation.source else equation.source[0].range
    facts = dict.fromkeys((*said, *(hypothesis.fact for hypothesis in equation.basis)))
    return [f for f in facts if isinstance(f, Relation) and _is_a_sign(f)]


def _at_points(bound: Relation, side: Term, parts: Sequence[Term]) -> Iterator[Relation]:
    """The bound on the x of f(x) = …, at each other point where f is taken, and at each end of its range."""
    for call in _uses(side, parts):
        for letter, point in zip(side.args[1:], call.args[1:], strict=True):
            is_a_draw = (
                call.args[0].name == "p" and point.style == "subscript" and point.args[0].name == letter.name
            )
            if letter not in variables_of(bound) or point.shape != letter.shape or is_a_draw:
                continue
            around = [p for p in parts if p.op in ("integral", "sum") and call in subterms(p.args[0])]
            ends = [end for p in around if p.args[1] is point for end in p.args[2:]]
            for at in (at for at in ends or [point] if at is not letter):
                smaller, larger = terms_of(bound)[:: 1 if bound.sign in "<≤" else -1]
                need = relate(substitute(smaller, {letter: at}), "≤", substitute(larger, {letter: at}))
                if side.style == "call" or not variables_of(need):  # an x₂ is taken to exist, whatever n is
                    yield need


def _may_fail(need: Relation, given: Sequence[Hypothesis], memory: Memory) -> bool:
    if any(map(calculus.is_infinite, terms_of(need))):
        return need.lhs is not calculus.MINUS_INFINITY and need.rhs is not build.INFINITY
    return memory.glance(need, given) is False or not memory.establish(need, given, QUICK, hasty=True)
