"""What no edit of one term mends: lost braces or brackets, and a letter that is wrong throughout."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

from derive.document.attempts import Prover
from derive.document.slips.doubts import length
from derive.document.slips.misreadings import has_other_algebra
from derive.elaborate import rewrites
from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.nodes import joined, made
from derive.elaborate.sites import Side
from derive.infer import Reader, Role, analysis
from derive.infer.background import has_moment
from derive.infer.reading import Sides
from derive.syntax import Node
from derive.terms import Relation, Term, are_written_alike, terms_of
from derive.verify import Edit, Repair

# As in x^n-1 (1 - x) and x^11: the last 1 would be a factor, which nobody writes.
_UNBRACED = re.compile(r"\^((?:\\[a-zA-Z]+|[a-zA-Z]) ?[-+] ?1(?= *(?:\(|\\left|[a-zA-Z]))|\d{2,})")
_MOST_EXTENSIONS = 4
_LEAST_FOR_A_RENAMING = 10  # letters and numbers


def lost_braces(prove: Prover, role: Role, reader: Reader) -> Repair | None:
    """The braces around exponents under which the step is proved."""
    site = prove.line.site
    edits = ((side, *edit) for side in (site.right, site.left) for edit in _braced(side))
    return _first_proved(edits, prove, role, reader)


def wrong_letter(prove: Prover, role: Role, reader: Reader) -> Repair | None:
    """The letter, in all the places of another on the right, under which the step is proved."""
    edits = ((prove.line.site.right, *edit) for edit in _renamed(prove, role))
    return _first_proved(edits, prove, role, reader)


def holds_with_a_longer_sum(prove: Prover, reader: Reader) -> bool:
    """Whether Σ xᵢ − μ on the left is meant as Σ (xᵢ − μ). On the right, it has more likely lost an n."""
    left, right = prove.line.site.sides
    return any(_proved(prove, reader, (new, right)) for new in islice(_extended(left), _MOST_EXTENSIONS))


def _sum_in(term: Node) -> int | None:
    """The place of its last sum among the factors of a product."""
    factors = term.args[:-1] if term.kind == "product" else ()
    return max((at for at, each in enumerate(factors) if each[:2] == ("big", "sum")), default=None)


def _extended(side: Node) -> Iterator[Node]:
    """The side with the next term taken into one of its sums."""
    for total in (part for part in side.walk() if part.kind == "add"):
        for at, (term, following) in enumerate(pairwise(total.args)):
            product = term.args[0] if term.kind == "neg" else term
            if (start := _sum_in(product)) is not None:
                body = made("add", joined(product.args[start + 1 :]), following)
                factors = *product.args[: start + 1], made("group", body, text="(")
                longer = nodes.with_part(term, product, joined(factors))
                terms = (*total.args[:at], longer, *total.args[at + 2 :])
                yield nodes.with_part(side, total, made("add", *terms) if len(terms) > 1 else longer)


def _first_proved(
    edits: Iterable[tuple[Side, Edit, str]], prove: Prover, role: Role, reader: Reader
) -> Repair | None:
    site = prove.line.site
    for side, edit, advice in edits if role.is_claim and not prove.line.is_loose else ():
        if side.formula is site.formula:
            new = rewrites.with_edit(side, edit)
            sides = (site.left.node, new) if side is site.right else (new, site.right.node)
            if mended := _proved(prove, reader, sides):
                return Repair(f"with {advice} this step is proved", mended, edit=edit)
    return None


def _proved(prove: Prover, reader: Reader, sides: Sides) -> Relation | None:
    """The step with these sides, if it follows in some reading and is no mere repetition."""
    line = prove.line
    plain = replace(line, claims=reader.rewritten(line, *sides))
    for read in (plain, *analysis.readings(plain, reader, prove.known, sides)):
        claim = next(iter(read.claims), None)
        if isinstance(claim, Relation) and not are_written_alike(claim.lhs, claim.rhs):
            trial = replace(prove, line=read)(read.claims)
            if trial.outcome or (trial.rests_on and line.passage.is_goal):  # it must agree with its proof
                return claim
    return None


def _braced(side: Side) -> Iterator[tuple[Edit, str]]:
    found = list(_UNBRACED.finditer(side.formula.text, side.node.start, side.node.end))
    if found:
        start, end = found[0].start(), found[-1].end()
        text = _UNBRACED.sub(r"^{\1}", side.formula.text[start : side.node.end])
        text = text[: end - start + 2 * len(found)]
        yield Edit(start, end, text), f"`{text}` in place of `{side.formula.text[start:end]}`"


def _renamed(prove: Prover, role: Role) -> Iterator[tuple[Edit, str]]:
    """f(y) has been worked out in y, and now has a k in every place of the y."""
    line, side, claim = prove.line, prove.line.site.right, prove.line.claims[0]
    if not isinstance(claim, Relation) or line.site.op != "=" or length(claim.rhs) < _LEAST_FOR_A_RENAMING:
        return
    equations = (each for letter in claim.lhs.free for each in prove.known.equations.mentioning(letter))
    values = [equation.relation.rhs for equation in equations if equation.relation.lhs is claim.lhs]
    if not values or role.may_vary or has_other_algebra(line) or has_moment(*terms_of(claim)):
        return
    left, right = _small_letters(claim.lhs), _small_letters(claim.rhs)
    earlier = _small_letters(*values)
    lost, new = (left & earlier) - right, right - earlier - left
    if len(lost) != 1 or len(new) != 1:
        return
    (meant,), (written,) = lost, new
    places = [node for node in side.node.walk() if (node.kind, node.text) == ("symbol", written)]
    source = side.formula.text
    if len(places) < 2 or any(source[node.start : node.end] != written for node in places):
        return
    start, end = places[0].start, places[-1].end
    starts = {node.start for node in places}
    text = "".join(meant if at in starts else source[at] for at in range(start, end))
    yield Edit(start, end, text), f"`{meant}` in place of every `{written}` on the right"


def _small_letters(*terms: Term) -> set[str]:
    names = (variable.name for term in terms for variable in term.free)
    return {name for name in names if len(name) == 1 and name.islower()}
