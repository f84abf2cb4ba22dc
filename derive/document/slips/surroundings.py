"""Compares the sums of a step with the way in which the steps around it write them."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from derive.document.slips.expansions import Expander
from derive.document.slips.likeness import Feature, Likeness, length
from derive.document.slips.marks import (
    LONGEST,
    SIGN,
    ChainStep,
    Miscopy,
    Variant,
    has_any_sign,
    signs,
    unsigned,
)
from derive.elaborate.expressions import nodes
from derive.syntax import Node

# The weights of a sum that the steps around write with another sign, at which that is no chance.
_LEAST_WRITTEN_AGAIN, _LEAST_WRITTEN_ONCE = 3, 5
_AROUND = "the steps around it"


def odd_one_out(step: ChainStep, likeness: Likeness, variants: Sequence[Variant]) -> Miscopy | None:
    """A sum on the right that the steps around it only ever write with one sign turned."""
    doubted, around = _doubtful_terms(step, likeness.expand), _Surroundings(step, likeness)
    best, found = 0, None
    for part, fault, mended in variants:
        if fault == SIGN and id(part) in doubted and (weight := around.evidence(part, mended)) > best:
            best, found = weight, Miscopy(doubted[id(part)], "have a wrong sign in it", model=_AROUND)
    return found


class _Surroundings:
    """What the sides near a step say of the variants of its right side."""

    def __init__(self, step: ChainStep, likeness: Likeness) -> None:
        self.likeness, self.own = likeness, likeness.traits(step.right)
        self.is_first = step.before is None
        self.near = [(side, _letters_in_sums(side)) for side in step.near]
        self.after = {*likeness.parts(step.after)} if step.after else set()
        has_collected = len(likeness.expand(step.left)) < len(likeness.expand(step.right))
        self.copied = set() if has_collected else likeness.parts(step.left).keys() - self.own.keys()

    def evidence(self, term: Node, mended: Node) -> int:
        """The weight of what is written elsewhere as in the variant, or 0 if any is written as it stands."""
        letters, traits = {*nodes.symbols(term)}, self.likeness.traits(mended)
        sides = (side for side, its in self.near if its and letters <= its and length(side) <= LONGEST)
        near = [self.likeness.parts(side) for side in sides]
        gone = (trait for trait in self.own - traits if trait.kind in ("part", "ratio"))
        if any(trait in each or trait.moved in each for trait in gone for each in near):
            return 0
        weights = [0]
        for trait in traits - self.own:
            times, weight = sum(trait in each for each in near), self.likeness.weight([trait])
            if times and weight >= self._least(trait, times):
                weights.append(weight)
        return max(weights)

    def _least(self, trait: Feature, times: int) -> float:
        if times == 1 and trait in self.after:
            return inf  # the slip may as well be the next row's, and is left to that step
        if trait.kind != "part":
            return _LEAST_WRITTEN_AGAIN if trait in self.copied else inf
        if self.is_first and trait not in self.after and trait not in self.own:
            return inf  # it may be the second of two cases
        is_repeated = times > 1 + (trait in self.own)  # beside its twin, a sum may be a conjugate
        return _LEAST_WRITTEN_AGAIN if is_repeated else _LEAST_WRITTEN_ONCE


def _letters_in_sums(side: Node) -> set[str]:
    found, pending = set(), [side]
    while pending:
        part = pending.pop()
        if part.kind == "add":
            found.update(nodes.symbols(part))
        else:
            pending += part.args
    return found


def _doubtful_terms(step: ChainStep, expand: Expander) -> dict[int, Node]:
    """By identity, the terms on the right whose sign the steps around may speak of, each with its sum.

    Like terms are about to be collected, n − 1 and n + 1 are both common, and a row may keep its pattern.
    """
    is_parallel = step.left.kind == step.right.kind and signs(step.left) == signs(step.right)
    found = {}
    for node in step.right.walk():
        if node.kind != "add" or (is_parallel and node is step.right):
            continue
        has_like_terms = len(expand(node)) < sum(len(expand(arg)) for arg in node.args)
        is_offset = unsigned(node.args[-1]).kind == "number"
        if not has_like_terms and not is_offset and not any(map(has_any_sign, node.args)):
            found.update({id(arg): node for arg in node.args})
    return found
