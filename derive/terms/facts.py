"""What can be claimed or assumed about terms.

A fact with a free index holds for every value of that index in range. `where` narrows the range,
with relations on indices and sizes alone.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeGuard

from derive.terms.build import ONE, fit_zero, operation
from derive.terms.properties import OF_SQUARES, Quality
from derive.terms.sizes import UNIT
from derive.terms.term import ShapeError, SidesDifferError, Term, UnsupportedError

Sign = Literal["=", "≠", "<", "≤", ">", "≥", "≺", "⪯", "≻", "⪰", "≈"]
MIRRORED: dict[Sign, Sign] = {
    "=": "=", "≠": "≠", "≈": "≈", "<": ">", ">": "<", "≤": "≥", "≥": "≤",
    "≺": "≻", "≻": "≺", "⪯": "⪰", "⪰": "⪯",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Relation:
    """Make one with `relate`. `A ⪯ B` says that B - A is symmetric and positive semidefinite.

    `≈` says that the left side rounds to the decimal on the right, to as many `places` as that has.
    """

    lhs: Term
    sign: Sign
    rhs: Term
    where: tuple[Relation, ...] = ()


def relate(lhs: Term, sign: Sign, rhs: Term, where: tuple[Relation, ...] = ()) -> Relation:
    lhs, rhs = fit_zero(lhs, rhs.shape), fit_zero(rhs, lhs.shape)
    if lhs.shape != rhs.shape:
        raise SidesDifferError("cannot compare {} with {}", lhs, rhs)
    if sign in "<≤>≥≈" and not lhs.is_scalar:
        raise UnsupportedError(f"{sign} between matrices; the Loewner order is written ⪯")
    if sign in "≺⪯≻⪰" and not lhs.shape.is_square:
        raise ShapeError("the Loewner order needs square matrices, not {} and {}", lhs, rhs)
    return Relation(lhs, sign, rhs, where)


@dataclass(frozen=True, slots=True)
class Property:
    """Make one with `qualify`. "positive" and "nonnegative" hold for each entry, "nonzero" for some."""

    term: Term
    quality: Quality
    where: tuple[Relation, ...] = ()


def qualify(term: Term, quality: Quality, where: tuple[Relation, ...] = ()) -> Property:
    if quality in OF_SQUARES and not term.shape.is_square:
        raise ShapeError(f"only a square matrix can be {quality}, not {{}}", term)
    return Property(term, quality, where)


@dataclass(frozen=True, slots=True)
class Gaussian:
    """`term` has a normal law, given `given`. Make one with `gaussian`."""

    term: Term
    mean: Term
    variance: Term
    given: tuple[Term, ...] = ()
    where: tuple[Relation, ...] = ()

    @property
    def law(self) -> Term:
        return operation("distribution", (self.mean, self.variance), "normal")


@dataclass(frozen=True, slots=True)
class Distributed:
    """`term` has a law other than a normal one, given `given`. Make one with `probability.distributed`."""

    term: Term
    law: Term
    given: tuple[Term, ...] = ()
    where: tuple[Relation, ...] = ()


def gaussian(term: Term, mean: Term, variance: Term, given: tuple[Term, ...] = ()) -> Gaussian:
    mean = fit_zero(mean, term.shape)
    if term.shape.cols != UNIT:
        raise UnsupportedError("a normal law of something other than a scalar or a column")
    if mean.shape != term.shape:
        raise ShapeError("{} cannot have the mean {}", term, mean)
    if variance.shape != (term.shape.rows, term.shape.rows):
        raise ShapeError("{} cannot have the variance {}", term, variance)
    return Gaussian(term, mean, variance, given)


@dataclass(frozen=True, slots=True)
class Independent:
    """The members are mutually independent. One with a free index stands for all of its values.

    Members that share an index, as x_i and y_i do, are independent at each value of it, and nothing is said
    across values. With `given`, which are symbols, there is one family, and it is independent given those.
    """

    members: tuple[Term, ...]
    where: tuple[Relation, ...] = ()
    is_identical: bool = False  # whether they also share one law
    given: tuple[Term, ...] = ()


@dataclass(frozen=True, slots=True)
class FunctionOf:
    """The symbol `term` is a function of `sources`, and so is constant given them."""

    term: Term
    sources: tuple[Term, ...]
    where: tuple[Relation, ...] = ()


@dataclass(frozen=True, slots=True)
class Definition:
    """The symbol `term` abbreviates `body`; with parameters, `apply(term, *parameters)` does.

    Parameters are indices or symbols. Every free index of the body is a parameter. With a compound `term`
    this is an equation, which is applied from left to right wherever `term` stands as a whole.
    """

    term: Term
    body: Term
    parameters: tuple[Term, ...] = ()
    where: tuple[Relation, ...] = ()


Fact = Relation | Property | Gaussian | Distributed | Independent | FunctionOf | Definition
Claim = Relation | Property | Gaussian | Distributed


def is_equation(fact: object) -> TypeGuard[Relation]:
    return isinstance(fact, Relation) and fact.sign == "="


def terms_of(fact: Fact) -> tuple[Term, ...]:
    """The terms that the fact itself speaks of, without those of `where`."""
    if isinstance(fact, Relation):  # the commonest by far, and `match` is slow
        return fact.lhs, fact.rhs
    match fact:
        case Property():
            return (fact.term,)
        case Gaussian():
            return fact.term, fact.mean, fact.variance, *fact.given
        case Distributed():
            return fact.term, fact.law, *fact.given
        case Independent():
            return *fact.members, *fact.given
        case FunctionOf():
            return fact.term, *fact.sources
        case Definition():
            return fact.term, fact.body, *fact.parameters


def variables_of(fact: Fact) -> tuple[Term, ...]:
    """The free symbols, sizes and indices, in order of first appearance."""
    found: tuple[Term, ...] = ()
    for term in terms_of(fact):
        found += term.free
    for guard in fact.where:
        found += guard.lhs.free + guard.rhs.free
    return tuple(dict.fromkeys(found))


def symbols_of(*facts: Fact) -> list[Term]:
    """The free symbols, in order of first appearance."""
    variables = dict.fromkeys(variable for fact in facts for variable in variables_of(fact))
    return [variable for variable in variables if variable.op == "symbol"]


def map_fact(fact: Fact, change: Callable[[Term], Term]) -> Fact:
    """The same kind of fact about changed terms."""
    if isinstance(fact, Relation):
        return map_relation(fact, change)
    where = tuple(map_relation(guard, change) for guard in fact.where)
    match fact:
        case Property():
            return qualify(change(fact.term), fact.quality, where)
        case Gaussian():
            given = tuple(map(change, fact.given))
            return Gaussian(change(fact.term), change(fact.mean), change(fact.variance), given, where)
        case Distributed():
            return Distributed(change(fact.term), change(fact.law), tuple(map(change, fact.given)), where)
        case Independent():
            given = tuple(map(change, fact.given))
            return Independent(tuple(map(change, fact.members)), where, fact.is_identical, given)
        case FunctionOf():
            return FunctionOf(change(fact.term), tuple(map(change, fact.sources)), where)
        case Definition():
            return Definition(
                change(fact.term), change(fact.body), tuple(map(change, fact.parameters)), where
            )


def map_relation(relation: Relation, change: Callable[[Term], Term]) -> Relation:
    where = tuple(map_relation(guard, change) for guard in relation.where)
    return relate(change(relation.lhs), relation.sign, change(relation.rhs), where)


def is_restriction(fact: Fact) -> bool:
    """Whether this is a relation on indices and sizes alone, such as i ≠ j or m ≤ p."""
    variables = variables_of(fact) if isinstance(fact, Relation) else ()
    return bool(variables) and all(variable.op != "symbol" for variable in variables)


def is_plain_range(fact: Fact) -> bool:
    """Whether this is one end of i = 1, …, n, which is what a free index means anyway."""
    if not isinstance(fact, Relation) or fact.sign != "≤":
        return False
    return (fact.lhs is ONE and fact.rhs.op == "index") or (fact.lhs.op == "index" and fact.rhs.op == "size")
