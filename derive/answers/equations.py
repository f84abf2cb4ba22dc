"""Solves equations, and proves each solution."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.answers.factoring import cost
from derive.answers.forms import Algebra, needs, ranked, replaced
from derive.answers.linear import isolate, mentions
from derive.answers.masking import masked
from derive.answers.reducing import reduced
from derive.terms import (
    Condition,
    Context,
    Definition,
    Property,
    Relation,
    Term,
    build,
    map_fact,
    map_relation,
    relate,
    substitute,
    terms_of,
)
from derive.verify import Outcome, Verdict, establish, verify

Values = dict[Term, Term]


class UnsolvedError(ValueError):
    """No solution was both found and proved. There may still be one."""


class Solved(NamedTuple):
    values: Values
    conditions: tuple[Condition, ...] = ()
    outcomes: tuple[Outcome, ...] = ()  # one for each equation

    @property
    def is_proved(self) -> bool:
        return all(outcome.verdict is Verdict.PROVED for outcome in self.outcomes)


def solve(
    equations: Sequence[Relation], unknowns: Sequence[Term], context: Context, algebra: Algebra
) -> list[Solved]:
    """Each candidate that was not shown to be wrong. Only those that are proved are answers."""
    for unknown in unknowns:
        if unknown in context.definitions:
            raise UnsolvedError(f"{unknown.name} has a definition, so it is not an unknown")
    zeros = [context.unfold(build.sub(equation.lhs, equation.rhs)) for equation in equations]
    found: list[Solved] = []
    for values in _candidates(zeros, list(unknowns), context, algebra):
        tidy = {unknown: _tidied(value, context, algebra) for unknown, value in values.items()}
        solved = _judged(equations, tidy, context, algebra)
        if tidy != values and not (solved and solved.is_proved):
            solved = _judged(equations, values, context, algebra)
        if solved and all(solved.values != other.values for other in found):
            found.append(solved)
    return found


def _put(term: Term, values: Values) -> Term:
    symbols = {unknown: value for unknown, value in values.items() if unknown.op == "symbol"}
    return substitute(replaced(term, {u: v for u, v in values.items() if u not in symbols}), symbols)


def _candidates(
    zeros: list[Term], unknowns: list[Term], context: Context, algebra: Algebra
) -> Iterator[Values]:
    """Takes one unknown at a time while some equation is linear in it, and leaves the rest to `algebra`."""
    if not unknowns or not zeros:
        yield {}
        return
    normal = [reduced(zero, context, unknowns) for zero in zeros]
    if all(map(build.is_zero, normal)):
        yield {}
        return
    # Dividing by another unknown would lose the solutions at which it vanishes.
    steps = (
        (at, unknown, value)
        for at in range(len(zeros))
        for unknown in (*unknowns[at:], *unknowns[:at])
        if (value := _isolated(zeros[at], normal[at], unknown, context)) is not None
        and not (unknown.is_scalar and not zeros[at].is_scalar and len(unknowns) > 1)
        and not (unknown.is_scalar and _divides_by(value, unknowns, context))
    )
    for at, unknown, value in steps:
        rest = [_put(zero, {unknown: value}) for zero in zeros[:at] + zeros[at + 1 :]]
        for values in _candidates(
            rest, [other for other in unknowns if other is not unknown], context, algebra
        ):
            yield {unknown: _put(value, values), **values}
        return
    if all(unknown.is_scalar for unknown in unknowns):
        yield from list(algebra.roots(zeros, unknowns)) or algebra.roots(normal, unknowns)


def _divides_by(value: Term, unknowns: Sequence[Term], context: Context) -> bool:
    return any(mentions(terms_of(need)[0], unknown) for need in needs(value, context) for unknown in unknowns)


def _isolated(zero: Term, normal: Term, unknown: Term, context: Context) -> Term | None:
    value = isolate(normal, unknown)
    if value is not None and (hidden := masked(zero, context, unknown.free)):
        kept = isolate(reduced(hidden.term, hidden.context, [unknown]), unknown)
        if kept is not None and cost(kept) <= cost(value):
            return hidden.restore(kept)
    return value


def _tidied(value: Term, context: Context, algebra: Algebra) -> Term:
    """The form in which a value was found has meaning, so it gives way only to one that is much simpler."""
    best = next(iter(ranked(value, context, algebra)), value)
    return best if value.is_scalar or cost(best) < 0.6 * cost(value) or best.op == "block" else value


def _judged(
    equations: Sequence[Relation], values: Values, context: Context, algebra: Algebra
) -> Solved | None:
    """What the hypotheses ask of the unknowns has to hold of their values: else it becomes a condition."""
    returned = {unknown: algebra.returned(value) for unknown, value in values.items()}
    symbols = {unknown: value for unknown, value in returned.items() if unknown.op == "symbol"}

    def put(term: Term) -> Term:
        return substitute(context.unfold(term), symbols)

    asked: list[Condition] = [relate(u, "=", put(v)) for u, v in returned.items() if u not in symbols]
    needed: list[Condition] = []
    for fact in context.facts:
        if not isinstance(fact, Definition) and (moved := map_fact(fact, put)) != context.unfold_fact(fact):
            if not isinstance(moved, Relation | Property):
                raise UnsolvedError("an unknown may have properties and relations, but no law")
            outcome = verify(moved, context)
            is_fixed = not any(term.free for term in terms_of(moved))
            if outcome.verdict is Verdict.ILL_FORMED or (is_fixed and outcome.verdict is Verdict.REFUTED):
                return None
            needed += outcome.conditions if outcome.verdict is Verdict.PROVED else [moved]
    within = context.extended(*asked, *needed)
    outcomes = tuple(verify(map_relation(equation, put), within) for equation in equations)
    if any(outcome.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED) for outcome in outcomes):
        return None
    needed += [need for value in returned.values() for need in needs(value, context)]
    needed += [condition for outcome in outcomes for condition in outcome.conditions]
    kept: list[Condition] = []
    for condition in dict.fromkeys(needed):
        if not _follows(condition, context.extended(*kept)):
            kept.append(condition)
    return Solved(values, tuple(kept), outcomes)


def _follows(condition: Condition, context: Context) -> bool:
    outcome = establish(condition, context)
    return outcome is not None and all(need in context.facts for need in outcome.conditions)


def is_only_solution(solved: Solved, equations: Sequence[Relation], context: Context) -> bool:
    """Whether it is proved that, under its conditions, the equations force this solution."""
    within = context.extended(*equations, *solved.conditions)
    return all(establish(relate(unknown, "=", value), within) for unknown, value in solved.values.items())
