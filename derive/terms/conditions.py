"""What the notation takes for granted: writing an inverse, a root or an entry assumes that it exists."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations

from derive.terms import build, calculus, probability
from derive.terms.build import ONE, ZERO, size_term
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.facts import Fact, Property, Relation, terms_of, variables_of
from derive.terms.operators import BINDERS, MOMENTS, VARYING
from derive.terms.term import Term, UnsupportedError
from derive.terms.traverse import fresh, substitute, subterms

Condition = Relation | Property


def conditions(fact: Fact, integers: Collection[Term] = ()) -> tuple[Condition, ...]:
    """The conditions of existence of an unfolded fact, inner ones first.

    One under a sum is about every index in its range. One on the variable of a limit, or of a
    derivative taken elsewhere, says nothing about that variable outside, and is left out or moved.
    A power whose exponent is made of the `integers` needs no sign of its base.
    """
    memo: dict[Term, tuple[Condition, ...]] = {}
    for part in reversed(list(subterms(*terms_of(fact)))) if integers else ():
        if part.op == "power" and _is_made_of(integers, part.args[1]) and build.as_size(part.args[1]) is None:
            memo[part] = _conditions(part.args[0], memo)
    found = (condition for term in terms_of(fact) for condition in _conditions(term, memo))
    return tuple(dict.fromkeys(found))


def _is_made_of(integers: Collection[Term], term: Term) -> bool:
    if term.op in ("add", "neg", "mul", "group"):
        return all(_is_made_of(integers, arg) for arg in term.args)
    return (term.args[0] if term.op == "apply" else term) in integers or build.as_size(term) is not None


def _conditions(term: Term, memo: dict[Term, tuple[Condition, ...]]) -> tuple[Condition, ...]:
    if not term.args:
        return ()
    if term not in memo:
        outside = term.args[1:] if term.op in BINDERS else term.args
        if term.op == "cases":  # a value has to exist only where its condition holds
            outside = term.args[1:2]
        found = [c for arg in outside for c in _conditions(arg, memo)]
        if term.op in BINDERS:
            found.extend(_under_binder(term, memo))
        if term.op == "partial":
            found.extend(
                c for kink in _kinks(term.args[0], _moving_symbol(term)) for c in _conditions(kink, memo)
            )
        found.extend(
            c for c in own_conditions(term) if terms_of(c)[0].free or not _is_plain_number(terms_of(c)[0])
        )
        memo[term] = tuple(dict.fromkeys(found))
    return memo[term]


def _is_plain_number(term: Term) -> bool:
    return term.op == "constant" or (term.op == "number" and term.data > 0)


def _under_binder(term: Term, memo: dict[Term, tuple[Condition, ...]]) -> Iterator[Condition]:
    body, variable = term.args[:2]
    if term.op == "derivative":
        yield from _conditions(substitute(body, {variable: term.args[2]}), memo)
        for kink in _kinks(body, variable):
            yield from _conditions(substitute(kink, {variable: term.args[2]}), memo)
    elif term.op in VARYING or term.op == "series":
        yield from (c for c in _conditions(body, memo) if variable not in variables_of(c))
    else:
        guards = bound_ranges(term)
        for condition in _conditions(body, memo):
            needed = condition.where
            for lower, upper in reversed(list(zip(guards[::2], guards[1::2], strict=True))):
                if lower.rhs in variables_of(replace(condition, where=needed)) or _may_be_empty(lower, upper):
                    needed = (lower, upper, *needed)
            yield replace(condition, where=needed)


def constraints_of(optimum: Term) -> list[Term]:
    """The conditions on the variable of an optimum: those that are written, and that all of it exists."""
    problem, variable = optimum.args
    for part in subterms(problem):
        in_branches = (c for arg in part.args if part.op == "cases" for c in _conditions(arg, {}))
        if any(variable in variables_of(condition) for condition in in_branches):
            raise UnsupportedError("an optimum of cases that do not exist everywhere")
    found = _conjuncts(problem.args[1])
    for condition in _conditions(problem, {}):
        if variable not in variables_of(condition):
            continue
        if isinstance(condition, Property):
            test = calculus.has_quality(condition.term, condition.quality)
        else:
            test = calculus.indicator(condition.lhs, condition.sign, condition.rhs)
        for lower, upper in reversed(list(zip(condition.where[::2], condition.where[1::2], strict=True))):
            test = build.product(test, lower.rhs, lower.lhs, upper.rhs)
        found.append(test)
    return found


def _conjuncts(condition: Term) -> list[Term]:
    if (condition.op, condition.data) == ("logic", "and"):
        return [part for arg in condition.args for part in _conjuncts(arg)]
    return [] if condition is ONE else [condition]


def _may_be_empty(lower: Relation, upper: Relation) -> bool:
    first, last = constant_value(lower.lhs), constant_value(upper.rhs)
    least = 1 if upper.rhs.op in ("size", "symbol", "apply") else last
    return first is None or least is None or least < first


def is_length(term: Term) -> bool:
    """Whether this is a Euclidean norm or the absolute value of a scalar."""
    return term.is_scalar and (term.op, term.data) in (("norm", "euclidean"), ("function", "abs"))


def _kinks(term: Term, variable: Term) -> Iterator[Term]:
    """Terms that exist just where the roots, norms and absolute values in `term` have a derivative."""
    if variable not in term.free:
        return
    inner, exponent = term.args, constant_value(term.args[1]) if term.op == "power" else None
    if exponent is not None and exponent > 0 and exponent % 2 == 0:
        base = term.args[0]
        while base.op == "group":
            base = base.args[0]
        inner = base.args if is_length(base) else inner
    elif (term.op, term.data) == ("norm", "1") and not term.args[0].is_scalar:
        yield build.inverse(build.diag(term.args[0]))
    elif term.op == "function" and term.data in ("max", "min"):
        yield from (
            build.inverse(_gap(a, b)) for a, b in combinations(term.args, 2) if variable in (*a.free, *b.free)
        )
    elif term.is_scalar and (term.op == "norm" or (exponent is not None and exponent.denominator > 1)):
        yield build.inverse(term)
    elif term.op == "function" and term.data in ("sqrt", "abs", "sign"):
        yield build.inverse(_as_diagonal(term))
    elif term.op == "function" and term.data in ("arcsin", "arccos"):
        yield build.inverse(_as_diagonal(_one_minus_square(term.args[0])))
    elif term.op == "indicator":
        gap = _gap(*term.args)
        yield build.inverse(gap if gap.is_scalar else build.norm(gap))
    elif term.op == "pdf":
        yield from _kinks(_with_support(*term.args), variable)
    for position, arg in enumerate(inner):
        for kink in _kinks(arg, variable):
            if term.op == "cases" and position % 2 == 0:
                yield _in_branch(kink, term, position)
            elif position == 0 and term.op in ("sum", "product"):
                yield build.summation(kink, *term.args[1:])
            else:
                yield kink


def _gap(first: Term, second: Term) -> Term:
    """What is 0 just where the two are equal, written without a needless 0."""
    if build.is_zero(first) and first.shape == second.shape:
        return second
    return first if build.is_zero(second) and first.shape == second.shape else build.sub(first, second)


def _with_support(law: Term, point: Term) -> Term:
    """A term that has the boundaries of the density at this point."""
    if law.op != "distribution":
        return probability.density_formula(law, point)
    return probability.is_in(point, DISTRIBUTIONS[law.data].support(*law.args))


def _in_branch(kink: Term, cases: Term, position: int) -> Term:
    """The kink of one value of `cases`, which matters only where that value is taken."""
    if kink.op == "sum":
        taken = {*cases.free, *kink.args[0].free}
        index = fresh(kink.args[1], taken)
        body = substitute(kink.args[0], {kink.args[1]: index})
        return build.summation(_in_branch(body, cases, position), index, *kink.args[2:])
    value = kink.args[0] if kink.is_scalar else build.det(kink.args[0])
    args = [arg if at % 2 else value if at == position else ONE for at, arg in enumerate(cases.args)]
    return build.inverse(build.operation("cases", args))


def _moving_symbol(derivative: Term) -> Term:
    return derivative.args[1].args[0] if derivative.op == "partial" else derivative.args[1]


def jumps_under_moment(derivative: Term, random: frozenset[Term]) -> bool:
    """Whether this differentiates a moment of something with a random jump, such as E[sign(x - t)].

    The slope is 0 at almost every x, and yet the moment moves. The slope of a kink is such a jump too.
    """
    body, variable = derivative.args[0], _moving_symbol(derivative)
    parts = list(subterms(body))
    is_repeated = any(part.op == "derivative" for part in parts)
    for moment in (part for part in parts if part.op in MOMENTS):
        if all(random.isdisjoint(kink.free) for kink in _kinks(moment, variable)):
            continue
        steps = (
            part.args[-1] for part in subterms(moment) if part.op in ("div", "inverse") or part.data == "sign"
        )
        jumps = chain(steps, (part for part in subterms(moment) if part.op == "indicator"))
        if is_repeated or any(variable in step.free and not random.isdisjoint(step.free) for step in jumps):
            return True
    return False


def leaves_out_boundaries(derivative: Term) -> bool:
    """Whether its conditions keep the point off every boundary of an indicator that moves."""
    parts = (part for part in subterms(derivative.args[0]) if _moving_symbol(derivative) in part.free)
    return not any(part.op == "has" or (part.op, part.data) == ("indicator", "≈") for part in parts)


def _as_diagonal(vector: Term) -> Term:
    """What is invertible just where no entry of a scalar or a vector is 0."""
    return vector if vector.is_scalar else build.diag(vector)


def _one_minus_square(vector: Term) -> Term:
    if vector.is_scalar:
        return build.sub(ONE, build.power(vector, build.TWO))
    return build.sub(build.ones(vector.shape), build.hadamard(vector, vector))


def bound_ranges(term: Term) -> tuple[Relation, ...]:
    """The range of each index that a sum, a product or a table binds."""
    if term.op == "table":
        spans = [(i, ONE, size_term(side)) for i, side in zip(term.args[1:], term.shape, strict=True)]
    else:
        spans = [(term.args[1], term.args[2], term.args[3])]
    return tuple(r for i, first, last in spans for r in (Relation(first, "≤", i), Relation(i, "≤", last)))


def constant_value(term: Term) -> Fraction | None:
    """The value of a number written with signs and fractions, such as -1/2."""
    if term.op == "number":
        value: Fraction = term.data
        return value
    if term.op in ("neg", "group", "div") and (top := constant_value(term.args[0])) is not None:
        if term.op != "div":
            return -top if term.op == "neg" else top
        if bottom := constant_value(term.args[1]):
            return top / bottom
    return None


def _nonsingular(term: Term) -> Condition:
    return Relation(term, "≠", ZERO) if term.is_scalar else Property(term, "invertible")


def _signed(term: Term, strict: bool) -> Condition:
    if term.is_scalar:
        return Relation(term, ">" if strict else "≥", ZERO)
    return Property(term, "positive" if strict else "nonnegative")


def own_conditions(term: Term) -> Iterator[Condition]:
    """What the outermost operation needs of its arguments."""
    first = term.args[0]
    match term.op, term.data:
        case "inverse", _:
            yield _nonsingular(first)
        case "div", _:
            yield _nonsingular(term.args[1])
        case "cond", _:
            yield _nonsingular(build.mul(build.transpose(first), first))
        case "eigenvalue" | "spectrum", _:
            yield Property(first, "symmetric")
        case "analytic", "log":
            yield Property(first, "positive definite")
        case "distribution", family:
            yield from DISTRIBUTIONS[family].ranges(*term.args)
        case "density", count if 2 * count < len(term.args):
            yield Relation(probability.density(probability.pairs_of(term)[count:]), ">", ZERO)
        case "power", _:
            yield from _of_power(first, term.args[1])
        case "function", "log" | "sqrt":
            yield _signed(first, strict=term.data == "log")
        case "function", "beta":
            yield from (_signed(arg, strict=True) for arg in term.args)
        case "function", "digamma" | "trigamma":
            yield from own_conditions(build.function("gamma", first))
        case "function", "gamma":
            yield _nonsingular(_as_diagonal(first))
            if not _is_plainly_positive(first):  # the poles of Γ are the zeros of its reciprocal
                yield _nonsingular(build.div(ONE, term) if term.is_scalar else build.diag(term))
        case "function", "factorial" if first.is_scalar:
            yield Relation(first, "≥", ZERO) if build.as_size(first) else Relation(first, ">", build.neg(ONE))
        case "function", "factorial":
            yield _signed(build.add(first, build.ones(first.shape)), strict=True)
        case "function", "tan":
            yield _nonsingular(_as_diagonal(build.function("cos", first)))
        case "function", "arcsin" | "arccos" if first.is_scalar:
            yield Relation(build.power(first, build.TWO), "≤", ONE)
        case "function", "arcsin" | "arccos":
            yield _signed(_one_minus_square(first), strict=False)


def _is_plainly_positive(term: Term) -> bool:
    if term.op in ("add", "mul", "div", "group"):
        return all(map(_is_plainly_positive, term.args))
    return term.op == "size" or _is_plain_number(term)


def _of_power(base: Term, exponent: Term) -> Iterator[Condition]:
    value = constant_value(exponent)
    if value is not None and value.denominator == 1:
        if value < 0:
            yield _nonsingular(base)
    elif (whole := build.as_size(exponent)) is not None:
        if whole.parts and all(c < 0 for _, c in whole.parts) and all(v.op == "size" for v in exponent.free):
            yield _nonsingular(base)
    else:
        strict = value is None or value < 0
        if base.is_scalar:
            yield _signed(base, strict)
        else:
            yield Property(base, "positive definite" if strict else "positive semidefinite")


def index_ranges(fact: Fact) -> tuple[Relation, ...]:
    """The bounds that keep each entry and slice of an unfolded fact inside its matrix.

    On a free index they are the range that the fact is about. One that holds under a sum carries the
    sum's range in `where`, with the bound index renamed apart from the free ones.
    """
    found: dict[Relation, None] = {}
    seen: set[tuple[Term, tuple[Relation, ...]]] = set()
    free = frozenset(variable for term in terms_of(fact) for variable in term.free)

    def visit(term: Term, guards: tuple[Relation, ...], taken: frozenset[Term]) -> None:
        if not term.contains("entry", "slice", "partial") or (term, guards) in seen:
            return
        seen.add((term, guards))
        if term.op in ("sum", "product", "extreme", "table"):
            args = list(term.args)
            for position in BINDERS[term.op]:
                renamed = fresh(args[position], taken)
                if renamed is not args[position]:
                    renamed = fresh(renamed, {*taken, *args[0].free, *args[1:]})
                    args[0], args[position] = substitute(args[0], {args[position]: renamed}), renamed
                taken |= {renamed}
            visit(args[0], (*guards, *bound_ranges(Term(term.op, tuple(args), None, term.shape))), taken)
            return
        is_in_member = term.op == "partial" and term.args[1].op == "apply"
        for low, high in _summed_members(fact, term.args[1]) if is_in_member else _bounds(term):
            gap = build.as_size(build.sub(high, low))
            if gap is None or gap.constant is None or gap.constant < 0:
                summed = any(guard.rhs in (*low.free, *high.free) for guard in guards[::2])
                found[Relation(low, "≤", high, guards if summed else ())] = None
        for arg in term.args:
            visit(arg, guards, taken)

    for term in terms_of(fact):
        visit(term, (), free)
    return tuple(found)


def _summed_members(fact: Fact, member: Term) -> Iterator[tuple[Term, Term]]:
    """The derivative in the k-th member of a family is about the k that the sums over that family reach."""
    sums = [part for part in subterms(*terms_of(fact)) if part.op in ("sum", "product", "extreme")]
    for position, subscript in enumerate(member.args[1:], 1):
        spans = {
            total.args[2:]: None
            for total in sums
            for use in subterms(total.args[0])
            if use.op == "apply"
            and use.args[0] is member.args[0]
            and total.args[1] in use.args[position:][:1]
        }
        if subscript.op == "index" and len(spans) == 1:
            ((first, last),) = spans
            if all(variable.op == "size" for variable in (*first.free, *last.free)):
                yield from ((first, subscript), (subscript, last))


def _bounds(term: Term) -> Iterator[tuple[Term, Term]]:
    if term.op in ("entry", "slice"):
        matrix, *at = term.args
        spans = [(at[0], at[0]), (at[1], at[1])] if term.op == "entry" else [(at[0], at[1]), (at[2], at[3])]
        for (first, last), side in zip(spans, matrix.shape, strict=True):
            yield ONE, first
            yield last, size_term(side)
            if first is not last and first is not ONE:
                start = build.as_size(first)
                yield (build.sub(first, ONE) if start is None else size_term(start.minus(1))), last
