"""Laws for random letters that have none, where a density, an event or another law needs them.

Each letter tosses a coin, whose chance a table gives from the coins of its parents. An event is its own coin.
A real letter falls on one side of a point or the other, so that knowing it tells the coin.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from derive.terms import (
    MIRRORED,
    UNIT,
    Condition,
    Property,
    Shape,
    Term,
    bare,
    build,
    calculus,
    has_index,
    probability,
    subject,
)
from derive.terms.build import HALF, ONE, TWO, ZERO, add, div, mul, sub
from derive.terms.probability import distributed, distribution
from derive.witness.finding import BeyondError
from derive.witness.laws.network import Law
from derive.witness.patterns import hidden

_NARROW = div(ONE, build.number(16))  # a variance at which a density passes 1


@dataclass(frozen=True)
class ValueRange:
    """Where the hypotheses keep a letter."""

    lower: Term | None = None
    upper: Term | None = None
    is_whole: bool = False
    is_binary: bool = False


def bound_on(fact: Condition, random: frozenset[Term]) -> tuple[Term, ValueRange] | None:
    """The letter that a fact keeps within constant ends, or among the integers, and how."""
    if isinstance(fact, Property):
        found = {"binary": ValueRange(is_binary=True), "integer": ValueRange(is_whole=True)}.get(fact.quality)
        found = ValueRange(ZERO) if fact.quality in ("positive", "nonnegative") else found
        sides = [(bare(fact.term), found)]
    else:
        pairs = ((fact.lhs, fact.sign, fact.rhs), (fact.rhs, MIRRORED[fact.sign], fact.lhs))
        sides = [
            (bare(side), ValueRange(end) if sign in ">≥" else ValueRange(None, end))
            for side, sign, end in pairs
            if sign in "<≤>≥" and random.isdisjoint(end.free) and not has_index(end)
        ]
    for side, found in sides:
        if found and side.op in ("symbol", "apply", "entry") and subject(side) in random:
            return subject(side), found
    return None


def range_of(letter: Term, facts: Sequence[Condition], random: frozenset[Term]) -> ValueRange:
    """From the last bound on each side, unless that is only a sign."""
    own = {fact: found[1] for fact in facts if (found := bound_on(fact, random)) and found[0] is letter}
    lowers = sorted((each.lower for each in own.values() if each.lower), key=lambda end: end is not ZERO)
    uppers = [each.upper for each in own.values() if each.upper]
    is_whole = any(each.is_whole for each in own.values())
    is_positive = any(
        f.quality == "positive" if isinstance(f, Property) else f.sign in "<>" and own[f].lower is ZERO
        for f in own
    )
    lower = ONE if is_whole and is_positive else next(reversed(lowers), None)
    return ValueRange(
        lower, next(reversed(uppers), None), is_whole, any(each.is_binary for each in own.values())
    )


class Invention(NamedTuple):
    """The laws of one letter: its own, and that of its coin if it has one apart."""

    cell: Term  # the letter, or its general member
    range: ValueRange
    most_parents: int

    @property
    def letter(self) -> Term:
        return subject(self.cell)

    @property
    def table(self) -> Term:
        return hidden(f"chances of {self.letter.key}", Shape.of(2**self.most_parents, 1))

    @property
    def is_discrete(self) -> bool:
        return self.range.is_binary or self.range.is_whole

    @property
    def coin(self) -> Term:
        """What is 0 or 1. Unless the letter is a vector or an integer without end, it tells its coin."""
        if self.range.is_binary:
            return self.cell
        if self.range.is_whole and self.range.upper is not build.INFINITY:
            return calculus.indicator(self.cell, ">", ONE if self.range.lower is ONE else ZERO)
        coin = hidden(f"coin of {self.letter.key}")
        return build.apply(coin, *self.cell.args[1:]) if self.cell.args else coin

    def laws(self, parents: Sequence[Term]) -> list[Law]:
        """`parents` are the coins that it depends on."""
        place = add(
            ONE, *(mul(build.number(2**k), coin) for k, coin in enumerate(parents[-self.most_parents :]))
        )
        chance = build.entry(self.table, place)
        if not self.is_discrete:
            return [distributed(self.coin, distribution("Bernoulli", chance)), self._continuous()]
        if not self.cell.is_scalar:
            raise BeyondError("a random vector of integers that has no law")
        if self.range.is_binary:
            return [distributed(self.cell, distribution("Bernoulli", chance))]
        if self.range.upper is build.INFINITY:
            share = div(ONE, add(TWO, self.coin))
            law = distribution("geometric" if self.range.lower is ONE else "Poisson", share)
            return [distributed(self.coin, distribution("Bernoulli", chance)), distributed(self.cell, law)]
        if self.range.lower is not ONE:
            return [distributed(self.cell, distribution("binomial", self.range.upper or TWO, chance))]
        count = build.as_size(self.range.upper or build.number(3))
        if count is None:
            raise BeyondError("a random integer whose bound is no size")
        k = build.index("value")
        weight = build.power(add(HALF, chance), k)
        share = div(weight, build.summation(weight, k, ONE, build.size_term(count)))
        chances = build.table(share, k, build.index("column"), Shape(count, UNIT))
        return [distributed(self.cell, distribution("categorical", chances))]

    def _continuous(self) -> Law:
        shape, (lower, upper) = self.cell.shape, (self.range.lower, self.range.upper)
        if not self.cell.is_scalar:
            if shape.cols != UNIT:
                raise BeyondError("a random matrix that has no law")
            centre = mul(self.coin, build.ones(shape))
            return distributed(self.cell, distribution("normal", centre, build.identity(shape.rows)))
        x = hidden("value")
        if lower is not None and upper is not None:
            middle = div(add(lower, upper), TWO)
            base = probability.pdf(distribution("uniform", lower, upper), x)
        elif (end := lower or upper) is not None:
            middle = add(end, ONE) if upper is None else sub(end, ONE)
            base = probability.pdf(
                distribution("log-normal", ZERO, ONE), sub(x, end) if upper is None else sub(end, x)
            )
        else:
            middle, base = ZERO, probability.pdf(distribution("normal", ZERO, _NARROW), x)
        is_on_its_side = calculus.indicator(calculus.indicator(x, "≥", middle), "=", self.coin)
        return distributed(self.cell, probability.with_density(mul(is_on_its_side, TWO, base), x))

    def without_end(self) -> Invention:
        """With mass at every integer from its least on, if it may have that."""
        is_open = self.range.is_whole and self.range.upper is None
        return self._replace(range=replace(self.range, upper=build.INFINITY)) if is_open else self

    def as_table(self) -> Invention:
        """With two values, if it may have any."""
        return (
            self._replace(range=ValueRange(is_binary=True))
            if self.range == ValueRange() and self.cell.is_scalar
            else self
        )
