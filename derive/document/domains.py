"""Where the sentence of a formula such as f(x) = 2x says that it holds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.elaborate.expressions import nodes
from derive.infer import phrases
from derive.infer.reading import Line, Reader
from derive.syntax import Formula, Node, RelationChain, spell
from derive.terms import Relation, Sign, terms_of

_ORDERS: dict[str, Sign] = {"<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_OF_AN_INTERVAL = ("on", "over", "in", "within", "inside", "near", "around")


def confine(line: Line, reader: Reader) -> None:
    """Adds the bounds on its argument to the line's range, or marks it if they are beyond reading."""
    clause, claims = line.passage.restriction, line.claims
    if not clause or line.site.op != "=" or not claims or terms_of(claims[0])[0].style != "call":
        return
    letters = list(filter(nodes.is_name, nodes.arguments(nodes.factors(line.site.left.node)[-1])))
    chains = [chain for word in clause if isinstance(word, Formula) for chain in word.chains]
    is_interval = clause[0] in _OF_AN_INTERVAL
    for letter in letters:
        bounds = [
            replace(claim, sign=_ORDERS[sign])
            for chain in chains
            for left, sign, right in _bounds(chain, letter, is_interval and letter is letters[0])
            for claim in reader.rewritten(replace(line), left, right)
            if isinstance(claim, Relation)
        ]
        is_named = any(spell(letter) in nodes.spellings(chain.sides) for chain in chains)
        line.range += tuple(bounds)
        line.is_confined |= not bounds and (is_named or is_interval) and not phrases.RANGES.isdisjoint(clause)


def _bounds(chain: RelationChain, letter: Node, is_implied: bool) -> Iterator[tuple[Node, str, Node]]:
    """Those of 0 < x < 1, of x ∈ [0, 1], of x = 1, 2, 3, and of a bare [0, 1] if the letter is implied."""
    for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
        if sign.op in _ORDERS and spell(letter) in (spell(left), spell(right)):
            yield left, sign.op, right
    signs = [sign.op for sign in chain.signs]
    is_member = signs in (["in"], ["="]) and spell(chain.sides[0]) == spell(letter)
    if is_member or (is_implied and not chain.signs):
        values = nodes.unbracketed(chain.sides[-1])
        if values.kind in ("interval", "list", "range"):
            ends = (values.args[0], "<=", letter), (letter, "<=", values.args[-1])
            yield from (end for end in ends if not _is_endless(end[0]) and not _is_endless(end[2]))


def _is_endless(end: Node) -> bool:
    return any(part.kind in ("dots", "missing") or part.text == r"\infty" for part in end.walk())
