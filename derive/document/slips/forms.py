"""Finds a quadratic form whose two brackets differ in a sign, as (y + Xb)ᵀ(y − Xb) does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from derive.document.slips.expansions import plain
from derive.document.slips.marks import ChainStep, Miscopy, signs, unindexed, unsigned
from derive.elaborate.expressions import nodes
from derive.syntax import Node


def unlike_twins(step: ChainStep) -> Miscopy | None:
    """Such a form on the right, where the left side has none. The bracket that is rarer nearby is blamed."""
    pair = None if any(_lopsided(step.left, step)) else next(_lopsided(step.right, step), None)
    if pair is None:
        return None
    near = Counter(plain(part) for side in (*step.earlier, *step.later) for part in side.walk())
    odd = min(reversed(pair), key=lambda bracket: near[plain(bracket)])
    return Miscopy(odd, "have a wrong sign in it", model="the other bracket of its product")


def _pairs(side: Node, step: ChainStep) -> Iterator[tuple[Node, Node]]:
    """Two factors of a product of which one is transposed, without the transpose and their brackets."""
    for product in (node for node in side.walk() if node.kind == "product"):
        for pair in combinations(product.args, 2):
            is_turned = [_is_turned(factor, step) for factor in pair]
            if sum(is_turned) == 1:
                first, second = (
                    f.args[0] if turned else f for f, turned in zip(pair, is_turned, strict=True)
                )
                yield nodes.unbracketed(first), nodes.unbracketed(second)


def _is_turned(factor: Node, step: ChainStep) -> bool:
    is_primed = factor.kind == "prime" and step.is_transposing_prime(factor.args[0])
    return is_primed or nodes.is_transposed(factor)


def _lopsided(side: Node, step: ChainStep) -> Iterator[tuple[Node, Node]]:
    for first, second in _pairs(side, step):
        if first.kind == second.kind == "add" and _terms(first) == _terms(second):
            turned = sum(a != b for a, b in zip(signs(first), signs(second), strict=True))
            if turned == 1 and not _is_of_two_classes(first):
                yield first, second


def _is_of_two_classes(total: Node) -> bool:
    """As in (μ₀ − μ₁)ᵀS(μ₀ + μ₁), which is a difference of two squares."""
    return len({unindexed(unsigned(term)) for term in total.args}) == 1


def _terms(total: Node) -> list[str]:
    return [plain(unsigned(term)) for term in total.args]
