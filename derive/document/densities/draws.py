"""The x that is written under a mean for the X that has the law."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import product

from derive.elaborate.expressions.analysis.information import ENTROPIES
from derive.infer.reading import Line, Section
from derive.infer.roles import Law
from derive.syntax import spell
from derive.terms import MOMENTS, Relation, Term, exposed, relate, subterms, terms_of


def namesakes(section: Section, random: Container[Term]) -> Iterator[tuple[Relation, Line]]:
    """x = X, if x has no law and only ever stands under moments, and X has one and stands under none."""
    claims = [(claim, line) for line in section.lines for claim in line.claims]
    laws = {
        claim.term: line for claim, line in claims if isinstance(claim, Law) and claim.term.op == "symbol"
    }
    if not laws:
        return
    sides = [side for claim, _ in claims if isinstance(claim, Relation) for side in terms_of(claim)]
    inside = dict.fromkeys(v for part in subterms(*sides) if part.op in MOMENTS for v in part.free)
    values = (side for side in sides if side.op != "apply" or side.args[0].name not in ENTROPIES)
    outside = {*laws, *(letter for side in values for letter in exposed(side))}
    fixed = {spell(each.hint.subjects[0]) for each in section.remarks if each.hint.word == "constant"}
    for letter, value in product(laws, (value for value in inside if value.name not in fixed)):
        is_namesake = letter.name == value.name.upper() != value.name and letter.shape == value.shape
        if is_namesake and letter not in inside and value in random and value not in outside:
            yield relate(value, "=", letter), laws[letter]
