"""The marks that a copyist gets wrong: a sign, a square and a half."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.document.slips.expansions import plain
from derive.document.slips.likeness import is_closed
from derive.elaborate.expressions import binders, calculus, nodes
from derive.elaborate.expressions.nodes import is_transposed, made, unbracketed
from derive.syntax import Node

SIGN, SQUARE = "have the wrong sign", "have lost its square"
_SPREADS = ("var", "cov", "V", r"\mathbb{V}")
DERIVATIVES = ("nabla", "partial")
TWO = made("number", text="2")
LONGEST = 220  # letters in a step


class ChainStep(NamedTuple):
    """Two sides of a chain, with the sides before and after them, and the others that stand near."""

    left: Node
    right: Node
    before: Node | None
    after: Node | None
    earlier: Sequence[Node]
    later: Sequence[Node]
    is_transposing_prime: Callable[[Node], bool]


class Miscopy(NamedTuple):
    """Compared with its `model`, a part seems to have this `fault`."""

    part: Node
    fault: str
    is_left: bool = False
    model: str = "the other side"


class Variant(NamedTuple):
    """A part that may have a wrong mark, what is wrong with it, and the whole with that mended."""

    part: Node
    fault: str
    mended: Node


def variants_of(node: Node) -> Iterator[Variant]:
    if is_closed(node) and node.kind != "sub":  # the offset of xₜ₋₁ has a sign too
        return
    if node.kind == "frac" and all(nodes.bare(arg).kind == "number" for arg in node.args):
        yield Variant(node, "be too small by half", made("product", TWO, node))
        yield Variant(node, "be twice too large", made("frac", node, TWO))
    for at, arg in enumerate(node.args):
        changes = list(variants_of(arg))
        if node.kind == "norm" or (node.kind == "sup" and not is_transposed(node)):
            changes = [change for change in changes if change.fault != SQUARE or at]  # squared already
        if node.kind == "sup" and not at and any(nodes.symbols(node.args[1])):  # (1/6)ⁿ is (1/2)ⁿ (1/3)ⁿ
            changes = [change for change in changes if change.part is not unbracketed(arg)]
        if node.kind == "product" and at and nodes.core(node.args[at - 1]).text == "log":
            changes = [change for change in changes if change.part is not arg]  # log ½ x may take both in
        if node.kind == "add" and not has_any_sign(arg):
            changes.insert(0, Variant(arg, SIGN, arg.args[0] if arg.kind == "neg" else made("neg", arg)))
        if _may_lack_a_square(node, at):
            changes.insert(0, Variant(arg, SQUARE, made("sup", arg, TWO)))
        for part, fault, new in changes:
            yield Variant(part, fault, node._replace(args=(*node.args[:at], new, *node.args[at + 1 :])))


def differentiated(side: Node) -> Iterator[Node]:
    """The parts of a side whose derivative it takes."""
    for node in side.walk():
        if node.kind == "derivative":
            yield from node.args[0].walk()
        for at, factor in enumerate(node.args if node.kind == "product" else ()):
            if calculus.is_operator(factor):
                yield from (part for rest in node.args[at + 1 :] for part in rest.walk())


def has_any_sign(term: Node) -> bool:
    """Whether the term is an O(·), a constant without a name, or stands for the rest of a series."""
    term = unsigned(term)
    if any(factor.kind == "dots" for factor in nodes.factors(term)):
        return True
    return binders.is_unspecified(term) or plain(term).removeprefix("\\text") in ("const", "constant", "C")


def _may_lack_a_square(parent: Node, at: int) -> bool:
    """A variance is a square already, and I − H or an indicator may be its own."""
    node = parent.args[at]
    if not nodes.is_bracket(node) or parent.kind in ("sup", "transpose", "prime", "given"):
        return False
    if parent.kind == "product":
        is_twice = sum(unindexed(nodes.core(factor)) == unindexed(node) for factor in parent.args) > 1
        if is_twice or (at and nodes.core(parent.args[at - 1]).text in _SPREADS):
            return False
    return not any(
        p.text in nodes.IDENTITY or p.kind in (*nodes.SEPARATORS, "indicator") for p in node.walk()
    )


def unindexed(node: Node) -> str:
    """The spelling without subscripts, by which a quadratic form has one bracket twice."""
    return plain(nodes.rewritten(node, lambda part: part.args[0] if part.kind == "sub" else None))


def unsigned(node: Node) -> Node:
    return unbracketed(node.args[0] if node.kind == "neg" else node)


def signs(total: Node) -> list[bool]:
    return [term.kind == "neg" for term in total.args]
