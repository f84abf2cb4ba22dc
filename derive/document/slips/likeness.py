"""What two sides have in common: parts, terms and ratios of terms, each with its size in letters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction
from itertools import combinations
from typing import Literal, NamedTuple

from derive.document.slips.expansions import CONSTANT, Expander, Expansion, merged, unscaled
from derive.elaborate.expressions import nodes
from derive.syntax import Node

_COMPOUND = ("add", "product", "frac", "sup")
_MOST_PAIRED = 8  # terms


class Feature(NamedTuple):
    """
    part    the value of a written part, up to a number
    ratio   of two terms of such a part, which outlasts a change of the others and of a common factor
    term    of the whole side, with its coefficient
    factor  a function or a bracket in such a term, with its power
    """

    kind: Literal["part", "ratio", "term", "factor"]
    value: Hashable
    is_below: bool = False  # the line of a fraction, where a sum may rightly become its conjugate

    @property
    def moved(self) -> Feature:
        """The same on the other side of the line."""
        return self._replace(is_below=not self.is_below)


def is_closed(node: Node) -> bool:
    """Whether what is within the node is no algebra: the scripts of a name, or the limits of a sum."""
    return nodes.is_name(node) or node.kind in ("big", "optimum", "opaque")


def length(node: Node) -> int:
    """The number of letters and numbers."""
    return sum(part.kind in ("symbol", "number", "opaque") for part in node.walk())


class Likeness:
    def __init__(self, expand: Expander) -> None:
        self.expand = expand
        self._sizes: dict[Feature, int] = {}
        self._within: dict[int, tuple[Node, Counter[Feature]]] = {}

    def traits(self, side: Node) -> Counter[Feature]:
        found = Counter(self.parts(side))
        for monomial, coefficient in self.expand(side).items():
            found[self._sized(Feature("term", (monomial, coefficient)), self.expand.size(monomial))] = 1
            for factor in monomial:
                if (size := self.expand.size(frozenset([factor]))) > 1:
                    found[self._sized(Feature("factor", factor), size)] = 1
        return found

    def part(self, node: Node) -> Feature:
        return Feature("part", frozenset(unscaled(self.expand(node)).items()))

    def weight(self, traits: Iterable[Feature]) -> int:
        """How much the traits cover. Terms lie apart and add up, while the others may overlap."""
        terms, largest = 0, 0
        for trait in traits:
            if trait.kind == "term":
                terms += self._sizes[trait]
            else:
                largest = max(largest, self._sizes[trait])
        return max(terms, largest)

    def _sized(self, trait: Feature, size: int) -> Feature:
        self._sizes[trait] = min(size, self._sizes.get(trait, size))
        return trait

    def parts(self, node: Node) -> Counter[Feature]:
        """Its parts and their ratios."""
        if id(node) not in self._within:
            found: Counter[Feature] = Counter()
            if not is_closed(node):
                for at, arg in enumerate(node.args):
                    inner = self.parts(arg)
                    found.update(self._inverted(inner) if (node.kind, at) == ("frac", 1) else inner)
                if node.kind in _COMPOUND and (value := self.expand(node)):
                    size = length(node) + (node.kind == "add")  # a sum has a sign that agrees too
                    found.update([self._sized(self.part(node), size), *self._ratios(value)])
            self._within[id(node)] = node, found
        return self._within[id(node)][1]

    def _inverted(self, traits: Counter[Feature]) -> dict[Feature, int]:
        return {self._sized(trait.moved, self._sizes[trait]): count for trait, count in traits.items()}

    def _ratios(self, value: Expansion) -> set[Feature]:
        found = set()
        for (one, a), (other, b) in combinations(value.items() if len(value) <= _MOST_PAIRED else (), 2):
            quotient, ratio = merged(one, other, -1), Fraction(a) / b
            both_ways = frozenset([(quotient, ratio), (merged(CONSTANT, quotient, -1), 1 / ratio)])
            found.add(self._sized(Feature("ratio", both_ways), self.expand.size(quotient)))
        return found
