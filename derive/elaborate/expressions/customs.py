"""What the way in which undeclared letters are written says of them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from derive.elaborate.expressions import nodes
from derive.syntax import Node, spell
from derive.terms import Term, build

_AXIS = re.compile(r"(?:\\[a-z]+\{)*\\hat\{(?:\\[a-z]+\{)*(?:([ijk])|\\([ij])math)\}+")
_DIGITS = {"e": "2.7", r"\pi": "3."}
_OF_NUMBER = ("number", "frac", "neg", "product", "infix", "sup", "group", "brace")
_COUNTS = ("N", "M", "T")


def _axis(name: str) -> str:
    match = _AXIS.fullmatch(name)
    return match[1] or match[2] if match else ""


def unit_vector(name: str, others: Iterable[str]) -> Term | None:
    """î, ĵ or k̂ in space, where at least two of them are written."""
    if not (axis := _axis(name)) or not {*map(_axis, others)} - {"", axis} & {"i", "j"}:
        return None
    return build.block([[build.number(int(axis == each))] for each in "ijk"])


def _plain_capitals(node: Node) -> Iterator[str]:
    """The capitals among the factors and terms, unless a vector may stand beside them."""
    if nodes.is_name(node):
        if nodes.is_capital(name := spell(nodes.bare(node))) and not nodes.is_bold(name):
            yield name
    elif node.kind in ("add", "neg", "group") or (node.kind == "product" and all(map(_is_plain, node.args))):
        for arg in node.args:
            yield from _plain_capitals(arg)
    elif node.kind == "sup" and node.args[1].text == "2":
        yield from _plain_capitals(node.args[0])


def _is_plain(factor: Node) -> bool:
    parts = list(factor.walk())
    is_call = nodes.is_bracket(factor) and nodes.are_arguments(factor)
    return not is_call and not any(
        nodes.is_transposed(part) or nodes.is_bold(part.text) or part.kind in _MAY_HIDE_A_MATRIX
        for part in parts
    )


_MAY_HIDE_A_MATRIX = ("prime", "operator", "matrix", "mark", "infix", "big", "derivative")


def capitals_for_numbers(parts: Iterable[Node]) -> Iterator[str]:
    """The capitals that stand below a line, and those that stand above two of them."""
    for top, bottom in (part.args for part in parts if part.kind == "frac"):
        yield from (below := set(_plain_capitals(bottom)))
        if len(below.difference(_COUNTS)) > 1:
            yield from _plain_capitals(top)


def lone_powers(parts: Sequence[Node]) -> set[str]:
    """The powers, such as σ², that somewhere have no bracket after them, and so are no functions."""
    pairs = (pair for part in parts if part.kind == "product" for pair in pairwise(part.args))
    called = {id(head) for head, following in pairs if nodes.is_bracket(nodes.core(following))}
    powers = (part for part in parts if part.kind == "sup" and part.args[1].kind == "number")
    return {spell(power) for power in powers if id(power) not in called and nodes.is_name(power.args[0])}


def currents(parts: Iterable[Node], numbers: Collection[str]) -> Iterator[str]:
    """The I of I R, for a number R. An identity matrix has its scalar in front."""
    for product in (part for part in parts if part.kind == "product" and len(part.args) == 2):
        if product.args[0].text == "I" and spell(product.args[1]) in numbers:
            yield "I"


def renumbered(left: Node, right: Node) -> Iterator[str]:
    """The e or π of an equation such as π = 0.3, which gives it another value."""
    is_plain = left.text in _DIGITS and all(part.kind in _OF_NUMBER for part in right.walk())
    if is_plain and not right.text.startswith(_DIGITS[left.text]):
        yield left.text


def names_a_block(script: Node, superscripts: Collection[str]) -> bool:
    """Whether this is the 10 of a J¹⁰ beside a J⁰¹, which is no power."""
    return bool(re.fullmatch("[01]{2}", script.text)) and ("00" in superscripts or "01" in superscripts)
