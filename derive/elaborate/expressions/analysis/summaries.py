"""The mode and the skewness of a random letter, in terms of its density and its moments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.elaborate.expressions.analysis import conditions, densities, variables
from derive.elaborate.expressions.expr import Expr, Letter, fixed, named, number
from derive.syntax import Node
from derive.terms import calculus

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_MODES = (r"\mathrm{mode}", r"\mathrm{Mode}")
NAMES = (*_MODES, r"\mathrm{Skew}", r"\mathrm{skew}")


def is_key(key: str) -> bool:
    """Whether a function that is kept under this name is one of these."""
    return key.partition(" ")[0] in NAMES


def summary(read: Resolver, name: str, content: Node) -> Expr | None:
    """None unless `name` is one of `NAMES`, and the bracket holds a random letter."""
    drawn = densities.random_term(read, content) if name in NAMES else None
    if drawn is None:
        return None
    if name in _MODES:
        return mode(read, drawn)
    centred = Expr("add", drawn, Expr("neg", Expr("expect", drawn)))
    spread = Expr("power", Expr("var", drawn), Expr("div", number(3), number(2)))
    return Expr("div", Expr("expect", Expr("power", centred, number(3))), spread)


def mode(read: Resolver, drawn: Expr) -> Expr:
    """Where the density is greatest. That is in the support, since the density is 0 elsewhere."""
    value = Letter(r"\xi", read.shapes.visit(drawn), tag=calculus.DUMMY_TAG, value_of=drawn)
    inside = [fixed(variables.as_condition(bound)) for bound in variables.declared_bounds(read, value)]
    problem = Expr("constrained", Expr("density", drawn, named(value), data=1), conditions.all_of(inside))
    return Expr("optimiser", problem, named(value), data="max")
