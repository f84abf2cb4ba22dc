"""The measure of evidence for an edit: what agrees once it is made, against what had to be guessed.

A true step that has been misread is often mended by one edit too, but only if it is short: in a long one,
the misread notation stands several times. So each guess asks for more agreement.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.elaborate.expressions import nodes
from derive.infer import Line
from derive.repair.edits import Kind
from derive.syntax import Node


class _Demand(NamedTuple):
    """The letters and numbers that must agree."""

    least: int  # in the step and the equations that it needs
    for_each_guess: int  # in the step itself


# Other notation hardly ever turns a sign or a number. It often moves, turns or hides a factor.
_DEMANDS = {
    **dict.fromkeys((Kind.SIGN, Kind.NUMBER), _Demand(4, 2)),
    **dict.fromkeys((Kind.POWER, Kind.INVERSE, Kind.LOGARITHM, Kind.SIZE), _Demand(4, 5)),
    Kind.LETTER: _Demand(6, 5),
    **dict.fromkeys((Kind.ORDER, Kind.TRANSPOSE, Kind.STRAY), _Demand(4, 12)),
    Kind.FACTOR: _Demand(6, 12),
}
_MOST_GUESSES = 2  # that count
# What all authors mean alike. Any other kind of node is read by a guess.
_PLAIN = frozenset((
    "number", "symbol", "operator", "big", "derivative", "product", "add", "neg", "frac", "binom", "root",
    "sub", "sup", "transpose", "factorial", "accent", "group", "norm", "brace", "infix", "missing",
))  # fmt: skip
_OF_NUMBERS = frozenset(("number", "frac", "root", "binom", "operator"))
_PREFIXES = ("d", r"\mathrm{d}", r"\delta", r"\Delta")  # of differentials and differences
_OF_SURE_SHAPE = frozenset(("integral", "between", "given", "semicolon", "bars", "optimum", "relation"))


def is_strong(kind: Kind, own: int, borrowed: int, guesses: int) -> bool:
    """Whether so many letters, of the step and of the equations it needs, are unlikely to agree by chance."""
    demand = _DEMANDS[kind]
    return own + borrowed >= demand.least and own >= min(guesses, _MOST_GUESSES) * demand.for_each_guess


def guessed_notations(line: Line) -> set[str]:
    """The kinds of notation in the step that are more than plain algebra."""
    return {kind for side in line.site.sides for kind in _guessed(side, line)}


def has_sure_shapes(line: Line) -> bool:
    """Whether no guess bears on a shape. A clash is in one place, so the rest cannot outweigh a guess."""
    return guessed_notations(line) <= _OF_SURE_SHAPE


def _guessed(node: Node, line: Line) -> Iterator[str]:
    if node.kind == "big":
        return  # its limits have relations
    if node.kind == "prime":
        is_plain = line.letters.is_transposing_prime(node.args[0])
    else:
        is_plain = node.kind in _PLAIN and node.text != "<"
    if not is_plain:
        yield node.kind
    if node.kind == "product":
        yield from _guessed_products(node.args)
    for at, arg in enumerate(node.args[:1] if node.kind == "sub" else node.args):
        is_applied = node.kind == "product" and at and nodes.is_bracket(arg, "([")
        for part in nodes.arguments(arg) if is_applied else (arg,):  # the commas of f(x, y) make no row
            yield from _guessed(part, line)


def _guessed_products(factors: Sequence[Node]) -> Iterator[str]:
    """The d of dX may be no factor, and a sign between two vectors or matrices is no plain product."""
    if any(factor.text in _PREFIXES for factor in factors[:-1]):
        yield "prefix"
    for left, sign, right in zip(factors, factors[1:], factors[2:], strict=False):
        if sign.kind == "infix" and sign.text != "slash" and _OF_NUMBERS.isdisjoint((left.kind, right.kind)):
            yield sign.text
