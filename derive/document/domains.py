"""Where the sentence of a formula such as f(x) = 2x says that it holds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.elaborate.expressions import nodes
from derive.elaborate.statements import SIGNS
from derive.infer import phrases
from derive.infer.caveats import Clause
from derive.infer.reading import Line, Reader
from derive.syntax import Formula, Node, RelationChain, spell
from derive.terms import Relation, terms_of

ORDERS = ("<", "<=", ">", ">=")
_OF_A_PLACE = ("on", "over", "within", "inside", "near", "around")


def confine(line: Line, reader: Reader) -> None:
    """Adds the bounds on its arguments to the line's range, or marks it if they are beyond reading."""
    clauses, claims = line.passage.restrictions, line.claims
    if not clauses or line.site.op != "=" or not claims or terms_of(claims[0])[0].op != "apply":
        return
    *head, last = nodes.factors(line.site.left.node)
    is_call = bool(head) and nodes.is_bracket(last, "([")
    arguments = nodes.arguments(last) if is_call else nodes.split_indices(last.args[1:])
    for letter in filter(nodes.is_name, arguments):
        found = [(clause, [*_bounds(clause, letter)]) for clause in clauses]
        line.range += tuple(
            replace(claim, sign=SIGNS[sign])
            for _, bounds in found
            for left, sign, right in bounds
            for claim in reader.rewritten(replace(line), left, right)
            if isinstance(claim, Relation)
        )
        if not any(bounds for _, bounds in found):
            line.is_confined |= any(_confines(clause, letter, is_call) for clause in clauses)


def _chains(clause: Clause) -> list[RelationChain]:
    return [chain for word in clause if isinstance(word, Formula) for chain in word.chains]


def _confines(clause: Clause, letter: Node, is_call: bool) -> bool:
    """Whether the clause narrows the letter, as "for even n", "if |x| < 1" and "on A" do."""
    about = [chain for chain in _chains(clause) if spell(letter) in nodes.spellings(chain.sides[:1])]
    if clause[0] in _OF_A_PLACE and is_call:
        sets = (word.text for word in clause[1:2] if isinstance(word, Formula) and not about)
        return any(r"\mathbb" not in text for text in sets) or not phrases.RANGES.isdisjoint(clause)
    for chain in about:
        left, signs = nodes.bare(chain.sides[0]), {sign.op for sign in chain.signs}
        is_whole = signs == {"in"} and r"\mathbb" in spell(chain.sides[-1])
        if signs and signs <= {*ORDERS, "!=", "in"} and not is_whole:
            return is_call and left.kind != "product"
    return any(not chain.signs for chain in about) and not phrases.RANGES.isdisjoint(clause)


def _bounds(clause: Clause, letter: Node) -> Iterator[tuple[Node, str, Node]]:
    """Those of 0 < x < 1, of x ∈ [0, 1], of x = 1, 2, 3, of "on [0, 1]" and of f: [0, 1] → ℝ."""
    for chain in _chains(clause):
        for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
            if sign.op in ORDERS and spell(letter) in (spell(left), spell(right)):
                yield left, sign.op, right
        signs = [sign.op for sign in chain.signs]
        is_member = signs in (["in"], ["="]) and spell(chain.sides[0]) == spell(letter)
        if is_member or signs == ["to"] or (clause[0] in (*_OF_A_PLACE, "in") and not signs):
            values = nodes.unbracketed(chain.sides[is_member])
            if values.kind in ("interval", "list", "range") and spell(letter) not in map(spell, values.args):
                ends = (values.args[0], "<=", letter), (letter, "<=", values.args[-1])
                yield from (end for end in ends if not _is_endless(end[0]) and not _is_endless(end[2]))


def _is_endless(end: Node) -> bool:
    return any(part.kind in ("dots", "missing") or part.text == r"\infty" for part in end.walk())
