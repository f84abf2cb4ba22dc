"""The matrices that a document treats as projections, often without saying so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set

from derive.elaborate.expressions import nodes
from derive.infer import Section
from derive.syntax import Node
from derive.terms import Relation, Term, build, relate


def projection_names(root: Section) -> frozenset[str]:
    """The P of each I − P or I − P_X in the document."""
    sums = (part for site in root.all_sites for part in site.parts if part.kind == "add")
    return frozenset(name for total in sums for name in _complemented(total))


def _complemented(total: Node) -> Iterator[str]:
    first, second = total.args[0], total.args[-1]
    if len(total.args) == 2 and nodes.core(first).text in nodes.IDENTITY and second.kind == "neg":
        letter = second.args[0].args[0] if second.args[0].kind == "sub" else second.args[0]
        if letter.kind == "symbol":
            yield letter.text


def projections(letters: Iterable[Term], names: Set[str]) -> list[Term]:
    """The square matrices among the letters that have one of these names, with any subscript."""
    squares = (x for x in letters if x.op == "symbol" and x.shape.is_square and not x.is_scalar)
    return [square for square in squares if square.name.partition("_")[0] in names]


def projects(matrix: Term) -> Relation:
    """PᵀP = P, which makes it symmetric too."""
    return relate(build.mul(build.transpose(matrix), matrix), "=", matrix)
