"""Where terms give the notation a narrower meaning than its author may, no verdict rests on that."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from derive import typeset, witness
from derive.prove import QUICK, prove
from derive.terms import (
    Claim,
    Condition,
    Context,
    Definition,
    Fact,
    Gaussian,
    Relation,
    ShapeError,
    Sign,
    Term,
    build,
    conditions,
    constant_value,
    is_restriction,
    own_conditions,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify.result import Outcome, Verdict

_COUNTING = ("factorial", "binomial", "abs", "max", "min")
_WEAKER: dict[Sign, Sign | None] = {"<": "≤", ">": "≥", "≺": "⪯", "≻": "⪰", "≠": None}


def vetted(outcome: Outcome, context: Context, integers: Collection[Term] = ()) -> Outcome:
    """The outcome, or `unknown` with the doubt. `integers` are symbols that stand for whole numbers."""
    if outcome.claim is None or outcome.verdict is Verdict.UNKNOWN:
        return outcome
    doubt = next(_doubts(outcome, outcome.claim, context, integers), None)
    return outcome if doubt is None else Outcome(Verdict.UNKNOWN, doubt, outcome.claim)


def _doubts(outcome: Outcome, claim: Claim, context: Context, integers: Collection[Term]) -> Iterator[str]:
    holds = outcome.verdict in (Verdict.PROVED, Verdict.TESTED)
    relied_on = context.hypotheses if outcome.verdict is Verdict.TESTED else outcome.uses if holds else ()
    for written in (claim, *(h.fact for h in relied_on if not isinstance(h.fact, Definition))):
        fact = context.unfold_fact(written)
        parts = list(subterms(*terms_of(fact)))
        yield from _infinities(parts, is_evaluated=not holds or outcome.instances > 0)
        yield from _false_constants(fact, parts, context)
        if holds:
            yield from _narrowed_domains(written, parts, context, integers)
    if holds and context.random:
        yield from _signs_of_normals(outcome.conditions, context)
    if outcome.verdict is Verdict.REFUTED:
        yield from _other_meanings(claim, context)
    for part in outcome.operands:
        if outcome.verdict is Verdict.ILL_FORMED and _is_wider(part, integers):
            yield f"{typeset.text(part)} is outside the domain that derive gives to this operation"


def _infinities(parts: Sequence[Term], *, is_evaluated: bool) -> Iterator[str]:
    """∞ is no number, and nor is a limit that was never seen to be finite."""
    if is_evaluated and build.INFINITY not in parts:
        return
    operands = [
        _unsigned(operand)
        for part in parts
        if part.op not in ("neg", "group")
        for operand in (part.args[:2] if part.op == "limit" else part.args)
    ]
    if build.INFINITY in operands:
        yield "arithmetic with ∞ is out of scope"
    if not is_evaluated and any(operand.op == "limit" for operand in operands):
        yield "a limit that is computed with is not known to be finite"


def _unsigned(term: Term) -> Term:
    return _unsigned(term.args[0]) if term.op in ("neg", "group") else term


def _equations(context: Context) -> Iterator[Relation]:
    return (fact for fact in context.facts if isinstance(fact, Relation) and fact.sign == "=")


def _false_constants(fact: Fact, parts: Sequence[Term], context: Context) -> Iterator[str]:
    """Whoever writes dy/dx thinks of y as a function of x, though only a definition makes it one."""
    for part in parts:
        if part.op not in ("derivative", "limit") or part.args[1] in part.args[0].free:
            continue
        body, variable, point = part.args
        tied = set(point.free) if part.op == "derivative" else set()
        for equation in _equations(context):
            if variable in (names := variables_of(context.unfold_fact(equation))):
                tied.update(names)
        is_alone = part.op == "derivative" and subject(body).op == "symbol"
        says_constant = part in terms_of(fact) and any(map(build.is_zero, terms_of(fact)))
        for symbol in (name for name in body.free if name.op == "symbol"):
            if symbol in tied or (is_alone and not says_constant):
                name, of = typeset.text(symbol), typeset.text(variable).rstrip("'′")
                yield f"nothing tells how {name} depends on {of}; define it with `let`"


def _is_whole(term: Term, integers: Collection[Term]) -> bool:
    if build.as_size(term) is not None or term.op in ("rank", "delta") or subject(term) in integers:
        return True
    is_closed = term.op in ("add", "neg", "mul", "group", "power") or term.data in _COUNTING
    return is_closed and all(_is_whole(arg, integers) for arg in term.args)


def _is_wider(term: Term, integers: Collection[Term]) -> bool:
    """Whether this exists beyond its condition: an odd root, a whole power, an eigenvalue, a root of AB."""
    if term.op != "power" or build.as_size(term.args[1]) is not None:
        return term.op == "eigenvalue" and not term.args[0].is_scalar
    exponent = term.args[1]
    value = constant_value(exponent)
    if (
        not term.is_scalar
        and _unsigned(term.args[0]).op == "mul"
        and (value is None or value.denominator > 1)
    ):
        return True  # (AB)^½ does not say that A and B commute
    if value is None:
        return _is_whole(exponent, integers)
    return value.denominator > 1 and value.denominator % 2 == 1 and _unsigned(exponent).op == "div"


def _narrowed_domains(
    written: Fact, parts: Sequence[Term], context: Context, integers: Collection[Term]
) -> Iterator[str]:
    """A condition that the notation does not imply has to be proved."""
    limits = [part for part in parts if part.op == "limit"]
    wider = [part for part in parts if _is_wider(part, integers)]
    if not limits and not wider:
        return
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


def _holds_on_the_way(need: Condition, limit: Term, context: Context) -> bool:
    """Whether the argument of a root or a logarithm ends up inside its domain, on one side at least."""
    if not isinstance(need, Relation) or need.sign == "≠":
        return True
    if prove(need, context, QUICK).theorem is not None:
        return True
    gap = build.sub(need.rhs, need.lhs) if need.sign == "≤" else build.sub(need.lhs, need.rhs)
    _, variable, target = limit.args
    sides: list[Any] = [limit.data] if limit.data or _unsigned(target) is build.INFINITY else ["+", "-"]
    signs = (build.limit(build.function("sign", gap), variable, target, side) for side in sides)
    return any(prove(Relation(sign, "=", build.ONE), context, QUICK).theorem for sign in signs)


def _other_meanings(claim: Claim, context: Context) -> Iterator[str]:
    """Readings that the counterexample does not touch."""
    unfolded = context.unfold_fact(claim)
    if isinstance(unfolded, Relation) and unfolded.sign == "≠":
        left, right = ({v for v in side.free if v.op == "symbol"} for side in terms_of(unfolded))
        if left and left == right and witness.spot_check(replace(unfolded, sign="="), context).counterexample:
            yield "the sides differ in general, though they are equal at some values"
    if isinstance(unfolded, Relation) and unfolded.sign == "≈" and _is_loose(unfolded, context):
        yield "nothing tells how closely ≈ is meant to hold"
    if isinstance(unfolded, Relation) and _fails_on_a_null_set(unfolded, context):
        yield "the sides are equal at some values, but these may have probability 0"
    parts = list(subterms(*terms_of(unfolded)))
    yield from _rules_for_functions(parts, context)
    varied = {part.args[1] for part in parts if part.op in ("derivative", "limit")}
    for equation in _equations(context):
        for name, value in ((equation.lhs, equation.rhs), (equation.rhs, equation.lhs)):
            head, *arguments = name.args if name.op == "apply" and name.style == "call" else (name,)
            is_rule = all(argument.op == "symbol" and argument in value.free for argument in arguments)
            if head.op != "symbol" or head not in parts or head in (*varied, *context.definitions):
                continue
            if not is_rule or head in context.unfold(value).free:
                continue
            if arguments or not varied.isdisjoint(context.unfold(value).free):
                others = [fact for fact in context.facts if fact is not equation]
                defined = Context([*others, Definition(head, value, tuple(arguments))])
                if witness.spot_check(claim, defined).counterexample is None:
                    yield f"this may hold if {typeset.text(equation)} is a definition; write that with `let`"


def _is_of_normals(fact: Fact, context: Context) -> bool:
    """Whether this speaks of the values of a symbol with a normal law, and not of its moments."""
    normal = {subject(law.term) for law in context.facts if isinstance(law, Gaussian)}
    moments = (part for part in subterms(*terms_of(fact)) if part.op in ("expect", "var", "cov"))
    return not normal.isdisjoint(variables_of(fact)) and next(moments, None) is None


def _signs_of_normals(needs: Sequence[Condition], context: Context) -> Iterator[str]:
    """√x cannot be taken to exist for a normal x."""
    for need in needs:
        if not isinstance(need, Relation) or need.sign not in (">", "≥") or not _is_of_normals(need, context):
            continue
        if witness.spot_check(replace(need, sign="≥"), context).counterexample:
            yield f"it needs {typeset.text(need)}, which the normal law does not grant"


def _fails_on_a_null_set(claim: Relation, context: Context) -> bool:
    """As x² > 0 does for a normal x."""
    if claim.sign not in _WEAKER or not _is_of_normals(claim, context):
        return False
    weaker = _WEAKER[claim.sign]
    if weaker and witness.spot_check(replace(claim, sign=weaker), context).counterexample:
        return False
    return witness.spot_check(replace(claim, sign="="), context).counterexample is not None


def _rules_for_functions(parts: Sequence[Term], context: Context) -> Iterator[str]:
    """f(t) ≥ 0 speaks of one t, but is meant for all if the claim has no t."""
    for fact in context.facts:
        for call in subterms(*terms_of(fact)) if isinstance(fact, Relation) else ():
            is_used = call.op == "apply" and call.style == "call" and call.args[0] in parts
            if is_used and any(
                argument.op == "symbol" and argument not in parts for argument in call.args[1:]
            ):
                yield f"{typeset.text(fact)} is taken at one point only; define a function with `let`"


def _is_loose(rounding: Relation, context: Context) -> bool:
    """As in n/(n - 1) ≈ 1, 1024 ≈ 10³ and 1234 ≈ 1200, where the digits do not give the precision."""
    value, decimal = rounding.lhs, _unsigned(rounding.rhs)
    if any(part.op == "power" and constant_value(part.args[0]) == 10 for part in subterms(value)):
        return not any(variable.op == "symbol" for variable in value.free)
    if decimal.op != "number" or "." in decimal.style:
        return False
    digits = str(decimal.data)
    margin = build.number(Fraction(10 ** (len(digits) - len(digits.rstrip("0"))), 2))
    near = Relation(build.function("abs", build.sub(value, rounding.rhs)), "≤", margin)
    return bool(value.free) or witness.spot_check(near, context).counterexample is None


def equal_sizes(clash: ShapeError, context: Context) -> str | None:
    """Shapes are compared as they are written, so a clash means nothing if a hypothesis makes them equal."""
    sides = dict.fromkeys(side for operand in clash.operands for side in operand.shape)
    for equation in filter(is_restriction, _equations(context)):
        gap = build.as_size(build.sub(equation.lhs, equation.rhs))
        if gap is not None and any(gap in (a.minus(b), b.minus(a)) for a, b in combinations(sides, 2)):
            return f"the shapes fit only because {typeset.text(equation)}; write one size for both"
    return None
