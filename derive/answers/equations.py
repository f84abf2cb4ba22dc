"""Solves equations, and proves each solution."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

from derive.answers.algebra import Algebra, is_explicit
from derive.answers.factoring import cost, ordered, polished, unshadowed
from derive.answers.guesses import completed_square
from derive.answers.linear import isolate, mentions
from derive.answers.masking import masked, replaced
from derive.answers.normal_forms import reduced
from derive.answers.simplest import needs, ranked
from derive.answers.zeros import zeros_of
from derive.terms import (
    Claim,
    Condition,
    Context,
    Definition,
    Property,
    Relation,
    Sign,
    Term,
    build,
    conditions,
    is_equation,
    map_fact,
    relate,
    resolved,
    substitute,
    subterms,
    terms_of,
)
from derive.terms.dependence import as_definition
from derive.terms.proportion import variable_of_proportion
from derive.verify import Cause, Outcome, Verdict, establish, verify

Values = dict[Term, Term]
Said = TypeVar("Said", bound=Claim)

_SIGNS: dict[str, Sign] = {"positive": ">", "nonnegative": "≥", "nonzero": "≠"}
_NEGATIONS: dict[Sign, Sign] = {">": "≤", "≥": "<", "<": "≥", "≤": ">", "≠": "=", "=": "≠"}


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
    equations: Sequence[Claim], unknowns: Sequence[Term], context: Context, algebra: Algebra
) -> list[Solved]:
    """Each candidate that was not shown to be wrong. Only those that are proved are answers."""
    context = resolved(equations, _with_definitions(context, unknowns))
    for unknown in unknowns:
        if unknown in context.definitions:
            raise UnsolvedError(f"{unknown.name} has a definition, so it is not an unknown")
    zeros = [zero for equation in equations for zero in zeros_of(equation, unknowns, context)]
    found: list[Solved] = []
    for values in _candidates(zeros, list(unknowns), context, algebra):
        values = {unknown: _without_singular_inverses(value, context) for unknown, value in values.items()}
        tidy = {unknown: unshadowed(_tidied(value, context, algebra)) for unknown, value in values.items()}
        solved = _judged(equations, tidy, context, algebra)
        if tidy != values and not (solved and solved.is_proved):
            solved = _judged(equations, values, context, algebra)
        if solved and all(solved.values != other.values for other in found):
            found.append(solved)
    return found


def _without_singular_inverses(value: Term, context: Context) -> Term:
    """The value with a pseudo-inverse for each inverse that the hypotheses rule out."""
    inverses = (part for part in subterms(value) if part.op == "inverse" and not part.is_scalar)
    singular = {
        part: build.operation("pseudoinverse", part.args)
        for part in inverses
        if establish(relate(build.det(part.args[0]), "=", build.ZERO), context, hasty=True)
    }
    return reduced(replaced(value, singular), context) if singular else value


def _with_definitions(context: Context, unknowns: Sequence[Term]) -> Context:
    """The context with a definition for each equation in the unknowns like r = y - Xw: r is no constant."""
    for at, hypothesis in enumerate(context.hypotheses):
        fact = hypothesis.fact
        if not is_equation(fact) or fact.where:
            continue
        for name, value in ((fact.lhs, fact.rhs), (fact.rhs, fact.lhs)):
            definition = as_definition(name, value, context)
            if definition and name not in unknowns and any(u in context.unfold(value).free for u in unknowns):
                hypotheses = list(context.hypotheses)
                hypotheses[at] = replace(hypothesis, fact=definition)
                return _with_definitions(Context(hypotheses), unknowns)
    return context


def _put(term: Term, values: Values) -> Term:
    symbols = {unknown: value for unknown, value in values.items() if unknown.op == "symbol"}
    return substitute(replaced(term, {u: v for u, v in values.items() if u not in symbols}), symbols)


def _candidates(
    zeros: list[Term], unknowns: list[Term], context: Context, algebra: Algebra, known: Values | None = None
) -> Iterator[Values]:
    """Unproved solutions: one unknown at a time while an equation is linear in it, the rest by `algebra`.

    `known` has the normal forms of the equations that the last substitution may have left alone.
    """
    known = known or {}
    normal = [known.get(zero) or reduced(zero, context, unknowns) for zero in zeros] if unknowns else []
    if all(map(build.is_zero, normal)):
        yield {}
        return
    for at, unknown, value in _steps(zeros, normal, unknowns, context):
        rest = [_put(zero, {unknown: value}) for zero in zeros[:at] + zeros[at + 1 :]]
        others = [other for other in unknowns if other is not unknown]
        kept = {zero: form for zero, form in zip(zeros, normal, strict=True) if not mentions(form, unknown)}
        found = list(_candidates(rest, others, context, algebra, kept))
        yield from ({unknown: _put(value, values), **values} for values in found)
        if found or unknown.is_scalar:
            return
    if all(unknown.is_scalar for unknown in unknowns):
        yield from list(algebra.roots(zeros, unknowns)) or algebra.roots(normal, unknowns)


def _steps(
    zeros: list[Term], normal: list[Term], unknowns: list[Term], context: Context
) -> Iterator[tuple[int, Term, Term]]:
    """An equation, an unknown that it gives, and the value. Values free of other unknowns come first."""
    later = []
    for at, zero in enumerate(zeros):
        for unknown in (each for each in unknowns if mentions(normal[at], each)):
            if unknown.is_scalar and not zero.is_scalar and (len(unknowns) > 1 or is_explicit(zero)):
                continue  # this is one equation for each entry
            value = _isolated(zero, normal[at], unknown, context)
            if value is None:
                continue
            if not any(mentions(value, other) for other in unknowns):
                yield at, unknown, value
            # Dividing by another unknown would lose the solutions at which it vanishes.
            elif not (unknown.is_scalar and _divides_by(value, unknowns, context)):
                later.append((at, unknown, value))
    yield from later


def _divides_by(value: Term, unknowns: Sequence[Term], context: Context) -> bool:
    return any(mentions(terms_of(need)[0], unknown) for need in needs(value, context) for unknown in unknowns)


def _isolated(zero: Term, normal: Term, unknown: Term, context: Context) -> Term | None:
    value = isolate(normal, unknown)
    if value is not None and not value.is_scalar:
        shorter = reduced(value, context)
        if len(shorter.free) < len(value.free):
            return polished(shorter)
    if mentions(normal, unknown) and (hidden := masked(zero, context, unknown.free)):
        kept = isolate(reduced(hidden.term, hidden.context, [unknown]), unknown)
        if kept is not None and (value is None or cost(kept) <= cost(value)):
            return hidden.restore(kept)
    return value


def _tidied(value: Term, context: Context, algebra: Algebra) -> Term:
    """The value in the form in which it was found, which has meaning, unless another is much simpler."""
    value = ordered(value)
    is_written_out = not value.is_scalar and all(part.op != "sum" for part in subterms(value))
    if is_written_out and (square := completed_square(reduced(value, context), context)):
        value = min(value, square, key=cost)
    best = next(iter(ranked(value, context, algebra)), value)
    return best if value.is_scalar or cost(best) < 0.6 * cost(value) or best.op == "block" else value


def _judged(equations: Sequence[Claim], values: Values, context: Context, algebra: Algebra) -> Solved | None:
    """The values with their outcomes and conditions; None if an equation or a hypothesis fails at them."""
    returned = {unknown: algebra.returned(value) for unknown, value in values.items()}
    symbols = {unknown: value for unknown, value in returned.items() if unknown.op == "symbol"}

    def put(term: Term) -> Term:
        return substitute(context.unfold(term), symbols)

    needed: list[Condition] = []
    for fact in context.facts:
        if not isinstance(fact, Definition) and (moved := map_fact(fact, put)) != context.unfold_fact(fact):
            if not isinstance(moved, Relation | Property):
                raise UnsolvedError("an unknown may have properties and relations, but no law")
            if is_impossible(moved := _as_relation(moved), context):
                return None
            needed.append(moved)
    moments = [relate(u, "=", put(value)) for u, value in returned.items() if u not in symbols]
    own = [need for equation in equations for need in conditions(context.unfold_fact(equation))]
    # A root counts only where the equations exist.
    domain = [moved for need in map(_unguarded, own) if (moved := _claim_at(need, put)) != need]
    if any(is_impossible(_as_relation(need), context) for need in domain):
        return None
    within = context.extended(*moments, *needed)
    outcomes = tuple(verify(_claim_at(equation, put), within) for equation in equations)
    if any(outcome.cause is Cause.DOMAIN for outcome in outcomes):
        needed += domain
        outcomes = tuple(verify(_claim_at(each, put), within.extended(*domain)) for each in equations)
    if any(outcome.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED) for outcome in outcomes):
        return None
    # Such as det Σ > 0, for a positive definite Σ: this is easier to see before Σ is replaced.
    granted = {map_fact(need, put) for need in own if establish(_unguarded(need), context)}
    implied = [need for value in returned.values() for need in needs(value, context)]
    later = [need for outcome in outcomes for need in outcome.conditions]
    unmet = (need for need in (*implied, *needed, *later) if need in needed or need not in granted)
    proportions = [each for each in equations if isinstance(each, Relation) and variable_of_proportion(each)]
    second_points = {v for each in proportions for v in each.rhs.free if v not in each.lhs.free}
    kept: list[Condition] = []
    for need in dict.fromkeys(map(_unguarded, unmet)):
        is_repeated = any(not second_points.isdisjoint(term.free) for term in terms_of(need))
        if not is_repeated and not establish(need, context.extended(*kept)):
            kept.append(need)
    return Solved(values, tuple(kept), outcomes)


def _claim_at(claim: Said, put: Callable[[Term], Term]) -> Said:
    return cast(Said, map_fact(claim, put))


def _as_relation(condition: Condition) -> Condition:
    if isinstance(condition, Property) and condition.term.is_scalar and condition.quality in _SIGNS:
        return Relation(condition.term, _SIGNS[condition.quality], build.ZERO, condition.where)
    return condition


def is_impossible(condition: Condition, context: Context) -> bool:
    """Whether the condition is shown to fail at every value that the hypotheses allow."""
    if not any(term.free for term in terms_of(condition)):
        return verify(condition, Context()).verdict in (Verdict.REFUTED, Verdict.ILL_FORMED)
    if isinstance(condition, Relation) and condition.sign in _NEGATIONS:
        return establish(replace(condition, sign=_NEGATIONS[condition.sign]), context) is not None
    return False


def _unguarded(condition: Condition) -> Condition:
    """The condition without the range of a sum around it, if it has no index."""
    has_index = any(variable.op == "index" for term in terms_of(condition) for variable in term.free)
    return condition if has_index else replace(condition, where=())


def is_only_solution(solved: Solved, equations: Sequence[Claim], context: Context) -> bool:
    """Whether it is proved that, under its conditions, the equations force this solution."""
    within = context.extended(*equations, *solved.conditions)
    return all(establish(relate(unknown, "=", value), within) for unknown, value in solved.values.items())
