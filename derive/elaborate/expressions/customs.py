"""What the way in which undeclared letters are written says of them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.nodes import core, is_capital, is_transposed
from derive.syntax import Node, spell
from derive.terms import Term, build

_AXIS = re.compile(r"(?:\\[a-z]+\{)*\\hat\{(?:\\[a-z]+\{)*(?:([ijk])|\\([ij])math)\}+")
_DIGITS = {"e": "2.7", r"\pi": "3."}
_OF_GAMMA = {r"\Gamma", "factorial", "integral", "big", "limit", "dots"}  # in what is true of the usual Γ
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
    """The e, π or Γ of an equation such as π = 0.3 or Γ(k) = E[xₜxₜ₋ₖ], which gives it another value."""
    head, *rest = nodes.factors(left)
    if head.text == r"\Gamma" and len(rest) == 1 and nodes.is_bracket(rest[0], "("):
        is_usual = any({part.kind, part.text} & _OF_GAMMA for part in right.walk())
        if not is_usual and nodes.is_name(nodes.bare(rest[0].args[0])):
            yield head.text
    is_plain = left.text in _DIGITS and all(part.kind in _OF_NUMBER for part in right.walk())
    if is_plain and not right.text.startswith(_DIGITS[left.text]):
        yield left.text


def inverted_parameters(left: Node, right: Node) -> list[Node]:
    """The W of J(W) = uᵀW⁻¹v. It is a letter of this function, and square whatever an earlier W was."""
    head, *rest = nodes.factors(left)
    if len(rest) != 1 or not (nodes.is_name(head) and nodes.is_bracket(rest[0], "(")):
        return []
    inverted = {spell(p.args[0]) for p in right.walk() if p.kind == "sup" and spell(p.args[1]) == "-1"}
    return [name for name in nodes.arguments(rest[0]) if nodes.is_name(name) and spell(name) in inverted]


def counted_from_nought(parts: Sequence[Node]) -> set[str]:
    """The letters whose subscript a sum runs from 0, so that their x₀ is one of them."""
    lowers = (nodes.bare(part.args[0]) for part in parts if part.kind == "big")
    indices = {low.args[0].text for low in lowers if low.kind == "relation" and low.args[1].text == "0"}
    return {
        spell(part.args[0]) for part in parts if part.kind == "sub" and part.args[1].text in indices - {""}
    }


def names_a_block(script: Node, superscripts: Collection[str]) -> bool:
    """Whether this is the 10 of a J¹⁰ beside a J⁰¹, which is no power."""
    return bool(re.fullmatch("[01]{2}", script.text)) and ("00" in superscripts or "01" in superscripts)


def is_function_name(factors: Sequence[Node]) -> bool:
    """Whether what follows a nabla only names a function, as in ∇J and ∇Jᵀh."""
    return len(factors) == 1 or (is_transposed(factors[0]) and is_capital(core(factors[0]).text))


def is_quadratic_form(side: Node) -> bool:
    """Whether the side begins with eᵀe or eᵀQe, where e has a small bold letter."""
    first, *rest = nodes.factors(side.args[0] if side.kind == "add" else side)
    is_form = bool(rest) and is_transposed(first) and spell(first.args[0]) == spell(rest[-1])
    return is_form and any(nodes.is_bold(name) and not is_capital(name) for name in nodes.symbols(first))


def stated_moments(law: Node) -> Iterator[tuple[str, Node]]:
    """The mean and the variance that ε ∼ (0, σ²) gives, with no name of a law."""
    if nodes.is_bracket(law, "(") and len(values := nodes.items(law.args[0])) == 2:
        yield from zip(("mean", "variance"), values, strict=True)


def is_slope(factor: Node, following: Node) -> bool:
    """Whether these are as in f′(2x), which shows that f is a function."""
    return factor.kind == "prime" and spell(factor.args[0]) in ("f", "g") and nodes.is_bracket(following, "(")


def varied(node: Node) -> Iterator[str]:
    """The letters in which this node takes a derivative or a limit."""
    if node.kind == "derivative" or (node.kind == "sub" and node.args[0].text in ("nabla", "partial")):
        yield from (variable.text for variable in node.args[1:] if variable.kind == "symbol")
    elif (node.kind, node.text) == ("big", "limit"):
        yield from nodes.bound_letters(node)


def is_number(side: Node) -> bool:
    """Whether nothing in the side looks like more than a number."""
    return side.kind == "integral" or not nodes.looks_like_matrix(side)


def has_differential(side: Node) -> bool:
    """Whether a product in the side ends with a d and a name."""
    products = (part.args for part in side.walk() if part.kind == "product" and len(part.args) > 1)
    return any(spell(factors[-2]) == "d" and nodes.is_name(factors[-1]) for factors in products)


def function_like_a_moment(left: Node, right: Node) -> list[str]:
    """The E of an error E(w) or the V of a voltage V(s), whose value varies with the argument."""
    head, *rest = nodes.factors(left)
    if head.text not in ("E", "V") or len(rest) != 1 or not nodes.is_bracket(rest[0], "("):
        return []
    argument, others = rest[0].args[0], {*nodes.symbols(right)}
    has_moment = any(re.search(r"\b[EV]\b", name) for name in others - {"V"}) or right.text == argument.text
    is_varying = (
        argument.kind == "symbol" and not is_capital(argument.text) and nodes.mentions(right, argument.text)
    )
    has_moment |= any(part.text in ("var", "cov") for part in right.walk())
    return [head.text, *others & {"V"}] if is_varying and not has_moment else []
