"""Indices that cannot be meant: in the term of a sum, at the end of its dots, or in a list of names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.elaborate import rewrites
from derive.elaborate.expressions import nodes
from derive.infer.reading import Line, Section
from derive.syntax import Node, spell
from derive.verify import Cause, Outcome, Verdict

_CUSTOMARY = frozenset("ijklmnt")
_NUMBERED = re.compile(r"(\D*[_^]\W*)(\d+)(\W*)")


def wrong_index(line: Line) -> Outcome | None:
    site = line.site
    if line.is_qualified:
        return None
    chain = [site.first.left.node, site.left.node, site.right.node]
    conditions = [side for condition in site.chain.conditions for side in condition.sides]
    bound = nodes.Lexicon(chain).bound
    for side in (site.right,) if site.before else (site.left, site.right):
        for product, at, around in _sums(side.node, frozenset()):
            big, body = product.args[at], _without_labels(nodes.joined(product.args[at + 1 :]))
            names = {*nodes.symbols(body)}
            indices = (nodes.Lexicon([body]).scripts & _CUSTOMARY) | (names & bound)
            outside = [*conditions, *product.args[: at + 1], *(_without(each, product) for each in chain)]
            loose = [name for name in indices - around if not _is_free_in(name, outside)]
            (own,) = nodes.bound_letters(big)
            if own not in names and len(loose) == 1:
                message = (
                    f"`{rewrites.quoted(side, big)}` runs over {own}, but its term has {loose[0]} instead"
                )
                return _suspect(line, message)
    return _repeated_end(line)


def _suspect(line: Line, message: str) -> Outcome:
    return Outcome(Verdict.SUSPECT, Cause.WRONG_INDEX, message, next(iter(line.claims), None))


def _repeated_end(line: Line) -> Outcome | None:
    """∑ f(k), written out as f(0) + … + f(0). With a subscript it may be right, as X₁ stands for any Xᵢ."""
    big, terms = nodes.factors(line.site.left.node)[0], line.site.right.node.args
    if (big.kind, big.text) != ("big", "sum") or line.site.right.node.kind != "add" or line.site.op != "=":
        return None
    lower = nodes.bare(big.args[0])
    if len(terms) != 3 or terms[1].kind != "dots" or spell(terms[0]) != spell(terms[2]) or lower.text != "=":
        return None
    index, first = map(spell, lower.args)
    body = nodes.joined(nodes.factors(line.site.left.node)[1:])
    if not _has_argument(body, index) or not _has_argument(terms[2], first):
        return None
    last = rewrites.quoted(line.site.right, terms[2])
    return _suspect(line, f"the last term `{last}` repeats the first, with {index} = {first}")


def _has_argument(node: Node, value: str) -> bool:
    """As in f(0) or p(X = 0)."""
    contents = (after.args[0] for _, after in nodes.letters_with_next(node.walk()) if nodes.is_bracket(after))
    return any(spell(part.args[1] if part.kind == "relation" else part) == value for part in contents)


def repeated_number(line: Line, section: Section) -> Outcome | None:
    """A display ends by giving B₁, B₂ and B₂ values, and then the text uses a B₃ that never gets one."""
    site, rows = line.site, line.passage.sites
    is_open = site.outcome is not None and site.outcome.verdict is Verdict.UNKNOWN
    if not is_open or line.is_qualified or len(rows) < 3 or site is not rows[-1] or site.is_implied:
        return None
    if not (name := _NUMBERED.fullmatch(spell(site.left.node))):
        return None
    before, after = (f"{name[1]}{int(name[2]) + step}{name[3]}" for step in (-1, 1))
    if [spell(row.left.node) for row in rows[-3:] if row.op == "="] != [before, name[0], name[0]]:
        return None
    sites = section.all_sites
    uses = [
        (other, side, node)
        for other in sites
        for side in (other.left, other.right)
        for node in side.node.walk()
        if node.kind in ("sub", "sup") and spell(node) == after
    ]
    if not uses or any(node is side.node or other.place <= site.place for other, side, node in uses):
        return None
    own, meant = rewrites.quoted(site.left, site.left.node), rewrites.quoted(*uses[0][1:])
    return _suspect(line, f"`{own}` is given a second value, and `{meant}`, which is used below, none")


def _sums(node: Node, bound: frozenset[str]) -> Iterator[tuple[Node, int, frozenset[str]]]:
    """Each innermost sum or product over one letter: its factors, its place among them, and what is bound."""
    for at, arg in enumerate(node.args):
        if arg.kind not in ("big", "optimum"):
            yield from _sums(arg, bound)
            continue
        letters, rest = nodes.bound_letters(arg), node.args[at + 1 :]
        bound |= {*letters, *nodes.symbols(arg.args[0])}
        is_innermost = all(part.kind != "big" for factor in rest for part in factor.walk())
        is_plain = arg.text in ("sum", "product") and len(letters) == 1 and len(letters[0]) == 1
        if node.kind == "product" and rest and is_plain and is_innermost:
            yield node, at, bound


def _without_labels(term: Node) -> Node:
    """The t of E_{out} is no index."""
    return nodes.rewritten(
        term,
        lambda node: (
            node.args[0] if node.kind == "sub" and nodes.is_label(nodes.bare(node.args[-1])) else None
        ),
    )


def _without(side: Node, product: Node) -> Node:
    return nodes.rewritten(side, lambda node: nodes.made("missing") if node is product else None)


def _is_free_in(name: str, parts: Sequence[Node]) -> bool:
    """A letter in the limits of a sum, as the n of ∑ᵢ₌₁ⁿ, is a size or an outer index."""
    return any(
        name in nodes.symbols(part) if part.kind == "big" else nodes.mentions(part, name) for part in parts
    )
