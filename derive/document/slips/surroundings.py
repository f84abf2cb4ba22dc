"""Compares the sums of a step with the way in which the steps around it write them."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from derive.document.slips.expansions import Expander, plain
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
_LEAST_WRITTEN_AGAIN, _LEAST_WRITTEN_ONCE, _LEAST_WRITTEN_LATER = 3, 5, 9
_COUNTS = frozenset("dijkmnpqrtKMNT")
_AROUND = "the steps around it"


def odd_one_out(step: ChainStep, likeness: Likeness, variants: Sequence[Variant]) -> Miscopy | None:
    """A sum on the right that the steps around it only ever write with one sign turned."""
    head = _applied_to_a_sum(step.right)
    if head and head in map(_applied_to_a_sum, step.earlier):
        return None  # f(a − b) = … = f(a + b) may be what the chain sets out to show
    if not (doubted := _doubtful_terms(step, likeness.expand)):
        return None
    around, best, found = _Surroundings(step, likeness), 0, None
    for part, fault, mended in variants:
        if fault == SIGN and id(part) in doubted and (weight := around.evidence(part, mended)) > best:
            best, found = weight, Miscopy(doubted[id(part)], "have a wrong sign in it", model=_AROUND)
    return found


class _Surroundings:
    """What the sides near a step say of the variants of its right side."""

    def __init__(self, step: ChainStep, likeness: Likeness) -> None:
        self.likeness, self.own = likeness, likeness.traits(step.right)
        self.is_first, self.after = step.before is None, step.after
        self.earlier, self.later = (
            [(side, its) for side in sides if (its := _letters_in_sums(side)) and length(side) <= LONGEST]
            for sides in (step.earlier, step.later)
        )
        is_term_by_term = len(likeness.expand(step.left)) == len(likeness.expand(step.right))
        self.copied = likeness.parts(step.left).keys() - self.own.keys() if is_term_by_term else set()

    def evidence(self, term: Node, mended: Node) -> int:
        """The weight of what is written elsewhere as in the variant, or 0 if any is written as it stands."""
        letters = {*nodes.symbols(term)}
        earlier, later = (
            [side for side, its in sides if letters <= its] for sides in (self.earlier, self.later)
        )
        if not earlier and not later:
            return 0
        near = [self.likeness.parts(side) for side in (*earlier, *later)]
        traits = self.likeness.traits(mended)
        gone = (trait for trait in self.own - traits if trait.kind in ("part", "ratio"))
        if any(trait in each or trait.moved in each for trait in gone for each in near):
            return 0
        weights = [0]
        for trait in traits - self.own:
            places = [at for at, each in enumerate(near) if trait in each]
            if places:
                weight, least = self.likeness.weight([trait]), self._least(trait, len(places))
                if places[0] >= len(earlier):  # a change in the next row is left to that step
                    least = (
                        inf
                        if later[places[0] - len(earlier)] is self.after
                        else max(least, _LEAST_WRITTEN_LATER)
                    )
                if weight >= least:
                    weights.append(weight)
        return max(weights)

    def _least(self, trait: Feature, times: int) -> float:
        if trait.kind != "part":
            return _LEAST_WRITTEN_AGAIN if trait in self.copied else inf
        has_twin = trait in self.own
        if self.is_first and not has_twin:
            return inf  # it may be the second of two cases
        is_repeated = times > 1 + has_twin  # a twin may be a conjugate
        return _LEAST_WRITTEN_AGAIN if is_repeated else _LEAST_WRITTEN_ONCE


def _applied_to_a_sum(side: Node) -> str:
    """The f of f(a + b), or nothing."""
    head, *rest = nodes.factors(side)
    is_call = len(rest) == 1 and nodes.is_bracket(rest[0]) and rest[0].args[0].kind == "add"
    return plain(head) if is_call and head.kind != "number" else ""


def _letters_in_sums(side: Node) -> set[str]:
    found, pending = set[str](), [side]
    while pending:
        part = pending.pop()
        if part.kind == "add":
            found.update(nodes.symbols(part))
        else:
            pending += part.args
    return found


def _is_of_two_counts(total: Node) -> bool:
    return len(total.args) == 2 and all(unsigned(term).text in _COUNTS for term in total.args)


def _doubtful_terms(step: ChainStep, expand: Expander) -> dict[int, Node]:
    """By identity, the terms on the right whose sign the steps around may speak of, each with its sum.

    Like terms are about to be collected, n − p and n + p are both common, and a row may keep its pattern.
    """
    is_parallel = step.left.kind == step.right.kind and signs(step.left) == signs(step.right)
    found = {}
    for node in step.right.walk():
        if node.kind != "add" or (is_parallel and node is step.right):
            continue
        has_like_terms = len(expand(node)) < sum(len(expand(arg)) for arg in node.args)
        is_offset = unsigned(node.args[-1]).kind == "number" or _is_of_two_counts(node)
        has_words = any(part.kind in ("words", "opaque") for arg in node.args for part in arg.walk())
        if not (has_like_terms or is_offset or has_words or any(map(has_any_sign, node.args))):
            found.update({id(arg): node for arg in node.args})
    return found
