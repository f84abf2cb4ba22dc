"""A mean over several draws as a sum of products of means over fewer, which spares nested integrals."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import prod

from derive.terms import Term, bare, build, constant_value
from derive.witness.laws.joint_laws import Draw, averaged, peeled

Products = list[list[Term]]  # the factors of each summand
_MOST_SUMMANDS = 64
_MINUS_ONE = build.number(-1)


@lru_cache(maxsize=1024)
def separated(mean: Term) -> Term | None:
    """None if nothing comes apart. Its parts may fail to exist where the whole does."""
    body, draws = peeled(mean)
    if not body.is_scalar:
        return None
    products = _Expansion(draws).products(body)
    groups = [_independent_groups(factors, draws) for factors in products]
    if any(len(needed) == len(draws) for own in groups for needed, _ in own):
        return None
    means = ([averaged(build.mul(*factors), needed) for needed, factors in own] for own in groups)
    return build.add(*(build.mul(*own) for own in means))


def _independent_groups(
    factors: Sequence[Term], draws: Sequence[Draw]
) -> list[tuple[list[Draw], list[Term]]]:
    groups: list[tuple[set[Term], list[Term]]] = []
    for factor in factors:
        needed, members = set(factor.free), [factor]
        for variable, law in reversed(draws):
            needed.update(law.free if variable in needed else ())
        needed.intersection_update(variable for variable, _ in draws)
        for group in [group for group in groups if not needed.isdisjoint(group[0])]:
            groups.remove(group)
            needed, members = needed | group[0], group[1] + members
        groups.append((needed, members))
    return [([draw for draw in draws if draw.variable in needed], members) for needed, members in groups]


class _Expansion:
    """Multiplies out whatever has more than one of the draws."""

    def __init__(self, draws: Sequence[Draw]) -> None:
        self.variables = {variable for variable, _ in draws}

    def products(self, term: Term) -> Products:
        term = bare(term)
        if len(self.variables.intersection(term.free)) < 2 or not all(arg.is_scalar for arg in term.args):
            return [[term]]
        first, last = term.args[0], term.args[-1]
        exponent = constant_value(last) if term.op == "power" else None
        if term.op == "add":
            return [factors for arg in term.args for factors in self.products(arg)]
        if term.op == "mul" or (term.op, term.data) == ("logic", "and"):
            return self._multiplied(term, term.args)
        if term.op == "neg":
            return self._multiplied(term, [_MINUS_ONE, first])
        if term.op == "div":
            return self._multiplied(term, [first, *map(build.inverse, self._factors(last))])
        if exponent in (2, 3, 4):
            return self._multiplied(term, [first] * int(exponent))
        if term.data == "exp" or (term.op == "power" and self.variables.isdisjoint(first.free)):
            summands = (build.mul(*factors) for factors in self.products(last))
            return [[build.operation(term.op, (*term.args[:-1], x), term.data) for x in summands]]
        if term.data == "log":
            return [[build.function("log", factor)] for factor in self._factors(first)]
        return [[term]]

    def _factors(self, term: Term) -> list[Term]:
        products = self.products(term)
        return products[0] if len(products) == 1 else [term]

    def _multiplied(self, whole: Term, factors: Sequence[Term]) -> Products:
        each = list(map(self.products, factors))
        if prod(map(len, each)) > _MOST_SUMMANDS:
            return [[whole]]
        return [[factor for part in parts for factor in part] for parts in product(*each)]
