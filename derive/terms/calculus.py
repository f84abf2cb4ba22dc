"""Constructors of integrals, series, conditions, cases and optima.

A condition is a scalar that is 1 where it holds and 0 elsewhere: an indicator, a combination of
conditions, or a binary symbol, which is how an event is named.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from derive.terms import build
from derive.terms.facts import Fact, Relation, Sign, qualify, relate
from derive.terms.operators import BINDERS
from derive.terms.properties import Quality
from derive.terms.sizes import Shape
from derive.terms.term import Term, UnsupportedError
from derive.terms.traverse import subterms

Goal = Literal["max", "min"]
MINUS_INFINITY = build.neg(build.INFINITY)
DUMMY_TAG = -1


def dummy(name: str, shape: Shape) -> Term:
    """A variable to bind, which no hypothesis is about: the x of ∫ p(x) dx, beside the random letter x."""
    return build.symbol(name, shape, DUMMY_TAG)


def is_dummy(term: Term) -> bool:
    return term.op == "symbol" and term.data.tag == DUMMY_TAG


def is_infinite(end: Term) -> bool:
    return is_infinite(end.args[0]) if end.op in ("neg", "group") else end is build.INFINITY


def integral(body: Term, variable: Term, lower: Term = MINUS_INFINITY, upper: Term = build.INFINITY) -> Term:
    """The oriented integral in a symbol. One in a vector runs over the whole space."""
    if variable.op != "symbol":
        raise UnsupportedError("an integral in something other than a symbol")
    if not variable.is_scalar and (lower, upper) != (MINUS_INFINITY, build.INFINITY):
        raise UnsupportedError("an integral over a part of a vector space")
    return build.operation("integral", (body, variable, lower, upper))


def evaluated(body: Term, variable: Term, lower: Term, upper: Term) -> Term:
    """The bracket [F(x)]ₐᵇ, which is F(b) - F(a), with a limit from inside where F has no value."""
    return build.operation("evaluated", (body, variable, lower, upper))


def series(body: Term, index: Term, first: Term) -> Term:
    """The limit of the sums from `first` on."""
    return build.operation("series", (body, index, first))


def improper_parts(*terms: Term, bound_too: bool = False) -> list[Term]:
    """The integrals and series that must converge for these terms to exist.

    Those under a binder or in a case need not converge everywhere, and come only with `bound_too`.
    """
    found: dict[Term, None] = {}
    for term in terms:
        if term.op in ("integral", "series"):
            found[term] = None
        elif term.contains("integral", "series") and (bound_too or term.op not in (*BINDERS, "cases")):
            found.update(dict.fromkeys(improper_parts(*term.args, bound_too=bound_too)))
    return list(found)


def has_unknown_body(term: Term) -> bool:
    """Whether an integral or a series is of an unknown function, sequence or density."""
    unknown = (part for part in subterms(term.args[0]) if part.op in ("apply", "density"))
    return any(term.args[1] in part.free for part in unknown)


def convergence(term: Term) -> Relation:
    """That an integral or a series converges, written |term| < ∞."""
    size = build.function("abs", term) if term.is_scalar else build.norm(term, "euclidean")
    return Relation(size, "<", build.INFINITY)


def said_to_converge(fact: Fact) -> Term | None:
    """The integral or the series, if the fact is that it or its size is below ∞."""
    if not isinstance(fact, Relation) or (fact.sign, fact.rhs) != ("<", build.INFINITY):
        return None
    term = fact.lhs.args[0] if fact.lhs.op == "norm" or fact.lhs.data == "abs" else fact.lhs
    return term if term.op in ("integral", "series") else None


def partial(body: Term, part: Term) -> Term:
    """The derivative in an entry of a symbol or in a member of a family, with the others held fixed."""
    if part.op not in ("entry", "apply") or part.args[0].op != "symbol":
        raise UnsupportedError("a derivative in something other than an entry or a member of a family")
    if not (body.is_scalar or part.is_scalar):
        raise UnsupportedError("the derivative of a vector in one member of a family")
    return build.operation("partial", (body, part))


def indicator(lhs: Term, sign: Sign, rhs: Term) -> Term:
    """The condition that a relation holds; `data` is its sign."""
    relation = relate(lhs, sign, rhs)
    return build.operation("indicator", (relation.lhs, relation.rhs), sign)


def has_quality(term: Term, quality: Quality) -> Term:
    """The condition that a term has a property, such as being an integer; `data` is its name."""
    return build.operation("has", (qualify(term, quality).term,), quality)


def relation_of(condition: Term) -> Relation:
    """The relation that an indicator tests."""
    return Relation(condition.args[0], condition.data, condition.args[1])


def all_of(*conditions: Term) -> Term:
    """The condition that each holds, which is the number 1 if there is none."""
    if len(conditions) < 2:
        return conditions[0] if conditions else build.ONE
    return build.operation("logic", conditions, "and")


def any_of(first: Term, *others: Term) -> Term:
    return build.operation("logic", (first, *others), "or") if others else first


def cases(branches: Sequence[tuple[Term, Term]], otherwise: Term) -> Term:
    """The value of the first (value, condition) whose condition holds. Only that value has to exist.

    `args` are each value and its condition in turn, and then `otherwise`.
    """
    *values, otherwise = build.add(*(value for value, _ in branches), otherwise).args
    pairs = zip(values, (condition for _, condition in branches), strict=True)
    return build.operation("cases", (*(part for pair in pairs for part in pair), otherwise))


def undefined(shape: Shape) -> Term:
    """The last value of cases that have no "otherwise"."""
    return build.div(build.zeros(shape), build.ZERO)


def branches_of(term: Term) -> list[tuple[Term, Term]]:
    """Each value of a `cases` with its own condition; that of the last one is 1."""
    return list(zip(term.args[::2], (*term.args[1::2], build.ONE), strict=True))


def optimum(goal: Goal, objective: Term, variable: Term, constraint: Term = build.ONE) -> Term:
    """The greatest or the least value where the constraint holds. It exists only if it is attained.

    The first operand is a "constrained", so that the variable is bound in the constraint too.
    """
    return build.operation(
        "optimum", (build.operation("constrained", (objective, constraint)), variable), goal
    )


def optimiser(goal: Goal, objective: Term, variable: Term, constraint: Term = build.ONE) -> Term:
    """The point at which the optimum is attained. It exists only if there is just one."""
    return build.operation("optimiser", optimum(goal, objective, variable, constraint).args, goal)


def extreme(goal: Goal, body: Term, index: Term, first: Term, last: Term) -> Term:
    """The greatest or the least of finitely many scalars."""
    return build.operation("extreme", (body, index, first, last), goal)
