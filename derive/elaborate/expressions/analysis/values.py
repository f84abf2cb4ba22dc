"""A sum over all the values of a random letter that has no law.

The values are an unknown list v₁, …, vₙ, and the letter is v at a random position. So nothing is assumed of
them, and a mass at a value is the mass of that position.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import habits, variables
from derive.elaborate.expressions.expr import Expr, Letter, named, number
from derive.syntax import Node
from derive.terms import (
    MOMENTS,
    SCALAR,
    Claim,
    Definition,
    Fact,
    Origin,
    Property,
    Term,
    UnsupportedError,
    build,
    calculus,
    map_fact,
    probability,
    rebuild,
    relate,
    subterms,
    terms_of,
    variables_of,
)

if TYPE_CHECKING:
    from collections.abc import Callable

    from derive.elaborate.expressions.resolver import Resolver


def summed_letter(read: Resolver, name: str, body: Node) -> Letter | None:
    """The random letter whose values `name` runs over, if no law or declaration tells them."""
    for equation in (part for part in body.walk() if (part.kind, part.text) == ("relation", "=")):
        if read.is_random(equation.args[0].text) and equation.args[0].text.isupper():
            read(equation.args[0])  # so far it may have stood in atoms only
    letter = variables.drawn_at(read, name, body)
    if letter is None and read.is_random(name) and read.find(name) is None:  # it only ever stands in sums
        return next((each for each in read.values if each.name == name), Letter(name, SCALAR))
    if letter is None or letter.bounds or not (own := read.term(named(letter))).is_scalar:
        return None
    return None if any(variables.is_law_of(fact, own) for fact in read.facts_on(own)) else letter


def summed(read: Resolver, drawn: Letter, name: str, body: Node, rest: Callable[[Node], Expr]) -> Expr:
    """The sum of the body, as `rest` reads it, over the values `name` of the letter."""
    if any(part.kind == "big" and name in nodes.bound_letters(part) for part in body.walk()):
        raise UnsupportedError(f"a sum over {name} inside another")
    if drawn not in read.values:
        read.values[drawn] = Letter(
            rf"v_{{{drawn.name}}}", SCALAR, extent=read.fresh(), origin=Origin.STAND_IN
        )
    values = read.values[drawn]
    index = Letter.of(build.index(rf"k_{{{drawn.name}}}"), extent=values.extent)
    value = Expr("member", named(index), data=(values, "subscript", None))
    letter, point = read.standing_for(named(drawn)), read.standing_for(value)
    if name == drawn.name:
        body = habits.with_points(body, {name: nodes.made("relation", letter, point, text="=")})
    inner = rest(nodes.rewritten(body, lambda node: point if node[:2] == ("symbol", name) else None))
    means = (part for part in inner.walk() if part.op in MOMENTS and part.data != "probability")
    if name == drawn.name and any(part is value for mean in means for part in mean.walk()):
        raise UnsupportedError(f"a moment that may be of {name} or at a value of it")
    return Expr("sum", inner, number(1), Expr("size", data=values.extent), data=index)


def by_positions(read: Resolver, claims: Sequence[Claim]) -> tuple[tuple[Claim, ...], list[Fact]]:
    """The claims with each listed letter's position for it where that says the same, and what ties them."""
    written = {variable for claim in claims for variable in variables_of(claim)}
    lists = {
        letter.term: each for letter, each in read.values.items() if letter.term and each.term in written
    }
    if not lists:
        return tuple(claims), []
    positions = _Positions({letter: each.term for letter, each in lists.items() if each.term})
    chances = (part for claim in claims for part in subterms(*terms_of(claim)) if _is_a_chance(part))
    positions.has_masses = all(map(positions.mass, chances))  # so that all are written in one way
    facts = [
        fact
        for letter, each in lists.items()
        for fact in positions.ties(letter, read.term(Expr("size", data=each.extent)))
    ]
    return tuple(map_fact(claim, positions) for claim in claims), facts  # type: ignore[misc]


def _is_a_chance(term: Term) -> bool:
    return term.op == "expect_on" or term.style == "probability"


class _Positions:
    def __init__(self, values: Mapping[Term, Term]) -> None:
        self.values, self.has_masses = values, False
        self.of = {x: build.symbol(rf"K_{{{x.name}}}", origin=Origin.STAND_IN) for x in values}

    def ties(self, letter: Term, count: Term) -> Iterator[Fact]:
        position, values = self.of[letter], self.values[letter]
        yield from (Property(position, "random"), Property(position, "integer"), Property(values, "constant"))
        yield from (relate(build.ONE, "≤", position), relate(position, "≤", count))
        yield Definition(letter, build.apply(values, position, style="subscript"))

    def __call__(self, term: Term) -> Term:
        if term.op == "density":
            pairs = [
                self._pair(*pair) or (self(pair[0]), self(pair[1])) for pair in probability.pairs_of(term)
            ]
            return probability.density(pairs[: term.data], pairs[term.data :])
        if self.has_masses and _is_a_chance(term) and (mass := self.mass(term)):
            return mass
        if term.op == "indicator" and (equations := self._equations(term)):
            return calculus.indicator(equations[0][0], "=", equations[0][1])
        if term.op in (*MOMENTS, "entropy", "information"):
            count = 0 if term.op not in MOMENTS else 2 if term.op == "cov" else 1
            given = (self.of.get(arg) or self(arg) for arg in term.args[count:])
            return rebuild(term, [*map(self, term.args[:count]), *given])
        return rebuild(term, list(map(self, term.args))) if term.args else term

    def _pair(self, letter: Term, point: Term) -> tuple[Term, Term] | None:
        if letter not in self.values:
            return None
        if point is letter:
            return self.of[letter], self.of[letter]
        is_listed = point.op == "apply" and point.args[0] is self.values[letter]
        return (self.of[letter], point.args[1]) if is_listed else None

    def mass(self, chance: Term) -> Term | None:
        """P(X = vᵢ, Y = wⱼ | …) as a density."""
        event, *given = chance.args
        at = self._equations(event)
        if chance.op == "expect_on":
            known = self._equations(given[0])
        else:
            known = [(self.of.get(arg) or self(arg),) * 2 for arg in given]
        return probability.density(at, known) if at and (known or not given) else None

    def _equations(self, event: Term) -> list[tuple[Term, Term]]:
        parts = event.args if (event.op, event.data) == ("logic", "and") else (event,)
        pairs = [
            self._pair(*part.args) if (part.op, part.data) == ("indicator", "=") else None for part in parts
        ]
        found = [pair for pair in pairs if pair and pair[0] is not pair[1]]
        return found if len(found) == len(pairs) else []
