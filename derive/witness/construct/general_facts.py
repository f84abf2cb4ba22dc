"""Hypotheses for all x, as finitely many that an instance can meet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement, product
from math import factorial, prod
from typing import NamedTuple

from derive.terms import (
    PROPERTIES,
    UNIT,
    Definition,
    Fact,
    Op,
    Origin,
    Property,
    Relation,
    Sign,
    Term,
    bare,
    build,
    general_symbols,
    is_equation,
    is_general,
    is_length,
    map_fact,
    rebuild,
    substitute,
    symbols_of,
    terms_of,
)
from derive.witness.construct.system import as_relations
from derive.witness.evaluate.calculus import derivative_order
from derive.witness.evaluate.tangents import tangent
from derive.witness.finding import BeyondError
from derive.witness.patterns import degree_in, hidden, parts_of

_FAR_REACHING: tuple[Op, ...] = (
    "integral",
    "evaluated",
    "series",
    "limit",
    "optimum",
    "optimiser",
    "average",
)
_OF_A_FORMULA = (
    "symmetric",
    "diagonal",
    "positive definite",
    "positive semidefinite",
    "positive",
    "nonnegative",
)
_LOEWNER: dict[Sign, Sign] = {"≥": "⪰", ">": "≻", "≤": "⪯", "<": "≺"}
_MOST_POINTS = 3


class Finite(NamedTuple):
    """`is_loose` says that an instance of `facts` need not meet the hypotheses everywhere."""

    facts: list[Fact]
    definitions: list[Definition]
    is_loose: bool


def made_finite(facts: Sequence[Fact], claims: Sequence[Fact]) -> Finite:
    general = [map_fact(fact, _in_general_symbols) for fact in facts if general_symbols(fact)]
    found = Finite([fact for fact in facts if not general_symbols(fact)], [], False)
    on_functions = [fact for fact in general if _general_calls(fact)]
    for fact in (fact for fact in general if fact not in on_functions):
        exact = _exactly(fact)
        found.facts.extend(exact or _at_points(fact, claims))
        found = found._replace(is_loose=found.is_loose or not exact)
    if all(map(_is_of_a_formula, on_functions)):
        own = (fact for fact in on_functions if isinstance(fact, Property))
        found.facts.extend(Property(f.term.args[0], f.quality) for f in own if f.quality != "invertible")
        return found
    if any(isinstance(fact, Relation) and fact.sign != "=" for fact in on_functions):
        found.facts.extend(there for fact in on_functions for there in _at_points(fact, claims))
        return found._replace(is_loose=True)
    series = _TaylorSeries(on_functions, [*claims, *found.facts])
    return Finite([*found.facts, *series.facts()], series.definitions(), found.is_loose)


def _in_general_symbols(term: Term) -> Term:
    """Each derivative at a general symbol, with that symbol for its variable too."""
    if term.op == "derivative" and is_general(term.args[2]) and term.args[2] not in term.args[0].free:
        body, variable, point = term.args
        return build.derivative(_in_general_symbols(substitute(body, {variable: point})), point)
    return (
        rebuild(term, [_in_general_symbols(arg) for arg in term.args])
        if term.contains("derivative")
        else term
    )


def _general_calls(fact: Fact) -> list[Term]:
    calls = (part for part in parts_of(fact) if part.op == "apply" and part.style == "call")
    return list(calls) if general_symbols(fact) else []


def _is_of_a_formula(fact: Fact) -> bool:
    """Whether this is a property that the formula for an unknown function can have. Any is invertible."""
    if not isinstance(fact, Property) or fact.term.op != "apply" or fact.where:
        return False
    return fact.quality in (*_OF_A_FORMULA, "invertible") and all(map(is_general, fact.term.args[1:]))


def _at(fact: Fact, values: dict[Term, Term]) -> Fact:
    return map_fact(fact, partial(substitute, values=values))


def _at_points(fact: Fact, claims: Sequence[Fact]) -> Iterator[Fact]:
    """The fact at the arguments and the letters of the claims, or else at one point."""
    symbols, free = general_symbols(fact), symbols_of(*claims)
    arguments = [arg for part in parts_of(*claims) if part.op == "apply" for arg in part.args[1:]]
    heads = {part.args[0] for part in parts_of(*claims, fact) if part.op == "apply"}
    points = [
        p
        for p in dict.fromkeys((*arguments, *free))
        if p not in heads and set(symbols_of(Property(p, "nonzero"))) <= set(free)
    ]
    choices = [
        [p for p in points if p.shape == x.shape][:_MOST_POINTS] or [hidden(f"any {x.key}", x.shape)]
        for x in symbols
    ]
    for values in product(*choices):
        yield _at(fact, dict(zip(symbols, values, strict=True)))


def _exactly(fact: Fact) -> list[Fact]:
    """Facts that say just the same, for an equation of degree 2 at most or the sign of a quadratic form."""
    if not isinstance(fact, Relation):
        return []
    if is_length(bare(fact.lhs)) and is_length(bare(fact.rhs)):
        fact = replace(
            fact, lhs=build.power(bare(fact.lhs), build.TWO), rhs=build.power(bare(fact.rhs), build.TWO)
        )
    gap, symbols = build.sub(fact.lhs, fact.rhs), general_symbols(fact)
    degrees = [degree_in(gap, x) for x in symbols]
    if max(degrees) > 2:
        return []
    if fact.sign == "=":
        choices = [_determining(x, int(own)) for x, own in zip(symbols, degrees, strict=True)]
        return [_at(fact, dict(zip(symbols, values, strict=True))) for values in product(*choices)]
    x = symbols[0]
    is_strict = fact.sign in "<>"
    if fact.sign not in _LOEWNER or len(symbols) > 1 or x.shape.cols != UNIT:
        return []
    origin, slope = build.zeros(x.shape), build.derivative(gap, x)
    height, tilt = substitute(gap, {x: origin}), build.derivative(gap, x, origin)
    whole = build.block(
        [[build.derivative(slope, x, origin), tilt], [build.transpose(tilt), build.mul(build.TWO, height)]]
    )
    if is_strict and x.origin is Origin.ANY_NONZERO:  # the strongest case, in which it is a form
        curvature = build.derivative(slope, x, origin)
        sign = _LOEWNER[fact.sign]
        return [
            Relation(curvature, sign, build.zeros(curvature.shape), fact.where),
            *(Relation(t, "=", build.zeros(t.shape), fact.where) for t in (height, tilt)),
        ]
    return [Relation(whole, _LOEWNER[fact.sign], build.zeros(whole.shape), fact.where)]


def _determining(x: Term, order: int) -> list[Term]:
    """Points, with free indices, at which the values determine a polynomial of this degree."""

    def unit(serial: int) -> Term:
        sides = []
        for axis, length in enumerate(x.shape):
            index = build.index(f"{x.name} {serial} {axis}")
            sides.append(
                build.ONE if length == UNIT else build.submatrix(build.identity(length), None, (index, index))
            )
        return build.mul(sides[0], build.transpose(sides[1]))

    return [build.add(build.zeros(x.shape), *map(unit, range(count))) for count in range(order + 1)]


class _TaylorSeries:
    """Unknown functions as polynomials about the one point at which the claims take them.

    Their coefficients meet each identity, and its derivatives up to the order that the claims reach.
    """

    def __init__(self, identities: Sequence[Fact], users: Sequence[Fact]) -> None:
        self.identities = identities
        calls = [call for fact in identities for call in _general_calls(fact)]
        self.heads = {call.args[0]: call for call in calls if all(map(is_general, call.args[1:]))}
        uses = [part for part in parts_of(*users) if part.op == "apply" and part.args[0] in self.heads]
        points = {
            (x, arg): None
            for use in uses
            for x, arg in zip(self.heads[use.args[0]].args[1:], use.args[1:], strict=False)
        }
        self.points = dict(points.keys())
        self.variables = list(dict.fromkeys(x for fact in identities for x in general_symbols(fact)))
        terms = [term for fact in (*users, *identities) for term in terms_of(fact)]
        is_local = len(points) == len(self.points) and not any(
            term.contains(*_FAR_REACHING) for term in terms
        )
        is_local &= all(arg.op == "symbol" for arg in self.points.values())
        is_local &= all(part.args[1] is part.args[2] for part in parts_of(*users) if part.op == "derivative")
        if (
            not is_local
            or any(call.args[0] not in self.heads for call in calls)
            or not all(x.is_scalar for x in self.variables)
        ):
            raise BeyondError("the witness has no function that meets this identity")
        self.order = max((derivative_order(term) for fact in users for term in terms_of(fact)), default=0)
        self.extra = max(derivative_order(term) for fact in identities for term in terms_of(fact))
        self.centres = {x: hidden(f"centre {x.key}") for x in self.variables}

    def _coefficient(self, head: Term, taken: tuple[Term, ...]) -> Term:
        return hidden(f"{head.key} {' '.join(sorted(x.key for x in taken))}", head.shape)

    def _orders(self, variables: Sequence[Term], highest: int) -> Iterator[tuple[Term, ...]]:
        return (
            taken for count in range(highest + 1) for taken in combinations_with_replacement(variables, count)
        )

    def definitions(self) -> list[Definition]:
        found = []
        for head, call in self.heads.items():
            own = call.args[1:]
            terms = [
                build.div(
                    build.mul(
                        *(build.sub(x, self.centres[x]) for x in taken), self._coefficient(head, taken)
                    ),
                    build.number(prod(factorial(taken.count(x)) for x in own)),
                )
                for taken in self._orders(own, max(self.order, self.extra))
            ]
            found.append(Definition(head, build.add(*terms), own))
        return found

    def facts(self) -> Iterator[Fact]:
        yield from (Relation(self.centres[x], "=", point) for x, point in self.points.items())
        for identity in self.identities:
            own = max(map(derivative_order, terms_of(identity)))
            here = map_fact(identity, self._at_centre)
            assert isinstance(here, Relation | Property)
            if isinstance(here, Relation) and (here.lhs.op == "rank" or here.rhs.op == "rank"):
                # It is only checked, since the other identities mostly settle it, and has no derivative.
                yield from (replace(here, sign="≤"), replace(here, sign="≥"))
                continue
            yield here
            if isinstance(here, Property) and "symmetric" in PROPERTIES[here.quality].implies:
                here = here if here.quality == "diagonal" else replace(here, quality="symmetric")
            for equation in as_relations(here):
                if is_equation(equation):
                    for taken in self._orders(self.variables, self.order - own):
                        if taken:
                            yield map_fact(equation, partial(self._derived, taken=taken))

    def _at_centre(self, term: Term) -> Term:
        """The term in the coefficients."""
        if term.op == "derivative" and term.args[2] in self.centres:
            body = substitute(term.args[0], {term.args[1]: term.args[2]})
            return self._derived(self._at_centre(body), term.args[2:])
        if term.op == "apply" and term.args[0] in self.heads:
            if term is not self.heads[term.args[0]]:
                raise BeyondError("an identity that takes a function at two points")
            return self._coefficient(term.args[0], ())
        return self.centres.get(term) or rebuild(term, [self._at_centre(arg) for arg in term.args])

    def _derived(self, term: Term, taken: tuple[Term, ...]) -> Term:
        """The total derivative, in which each coefficient moves by the next."""
        for x in taken:
            rates = [(self.centres[x], build.ONE)]
            for head, call in self.heads.items():
                orders = self._orders(call.args[1:], self.order + self.extra) if x in call.args[1:] else ()
                rates += [
                    (self._coefficient(head, own), self._coefficient(head, (*own, x))) for own in orders
                ]
            term = build.add(
                build.zeros(term.shape), *(tangent(term, *rate) for rate in rates if rate[0] in term.free)
            )
        return term
