"""Follows a sum term by term from one side to the next, to find a sign that turns for no reason."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from derive.document.slips.expansions import Expander, plain
from derive.document.slips.likeness import is_closed, length
from derive.document.slips.marks import (
    DERIVATIVES,
    SIGN,
    ChainStep,
    Miscopy,
    has_any_sign,
    signs,
    unsigned,
)
from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.nodes import unbracketed
from derive.syntax import Node

_SIGN_BEARERS = ("neg", "derivative", "integral", "opaque", "optimum", "bars", "matrix")
_SIGNED_FUNCTIONS = ("log", "cov", "sin", "cos", "det", *DERIVATIVES)


def turned_term(step: ChainStep, expand: Expander) -> Miscopy | None:
    """In a sum that is rewritten term by term, the one term that turns its sign with nothing to turn it."""
    found = (_turned_in(step, *sums, expand) for sums in _corresponding_sums(step.left, step.right))
    return next(filter(None, found), None)


def _turned_in(step: ChainStep, left: Node, right: Node, expand: Expander) -> Miscopy | None:
    pairs = list(zip(left.args, right.args, strict=True))
    turned = [(old, new) for old, new in pairs if (old.kind == "neg") != (new.kind == "neg")]
    if len(turned) != 1 or not _keeps_its_order(left.args, right.args):
        return None
    ((old, new),) = turned
    if has_any_sign(new) or not _letters(new) or not expand(right):  # m − m is written to show a 0
        return None
    related = [_are_related(*pair, expand) for pair in pairs if pair[0] is not old]
    if expand(unsigned(old)) == expand(unsigned(new)):
        return Miscopy(new, SIGN) if all(related) else None
    is_permuted = Counter(nodes.symbols(old)) == Counter(nodes.symbols(new))  # as in εᵢⱼₖ = −εⱼᵢₖ
    if is_permuted or not all(related) or _sign_bearers(old) != _sign_bearers(new):
        return None
    if (
        length(new) >= length(old)
        and not _letters(old) <= _letters(new)
        and not _turns_back(step, left, right)
    ):
        return None  # a letter has been given its value, which may be negative
    return Miscopy(new, SIGN)


def _turns_back(step: ChainStep, left: Node, right: Node) -> bool:
    """Whether the next row has the signs of this step's left side again."""
    pairs = _corresponding_sums(step.right, step.after) if step.after else ()
    return any(own is right and signs(after) == signs(left) for own, after in pairs)


def _corresponding_sums(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    """The sums that stand in one place of the two sides, as far as those are built alike."""
    left, right = unbracketed(left), unbracketed(right)
    if left[:2] != right[:2] or len(left.args) != len(right.args) or is_closed(left):
        return
    if left.kind == "add":
        yield left, right
    changed = [pair for pair in zip(left.args, right.args, strict=True) if plain(pair[0]) != plain(pair[1])]
    may_trade = len(changed) > 1 and left.kind != "add"  # factors may pass a sign between them
    if not may_trade and _keeps_its_order(left.args, right.args):
        for old, new in changed:
            yield from _corresponding_sums(old, new)


def _keeps_its_order(before: Sequence[Node], after: Sequence[Node]) -> bool:
    """Whether no two terms would have more letters in common with their rewritings if they changed places."""
    old, new = ([_letters(term) for term in terms] for terms in (before, after))

    def shared(i: int, j: int) -> float:
        return len(old[i] & new[j]) / (len(old[i] | new[j]) or 1)

    places = combinations(range(len(old)), 2)
    return all(shared(i, j) + shared(j, i) <= shared(i, i) + shared(j, j) for i, j in places)


def _are_related(old: Node, new: Node, expand: Expander) -> bool:
    return expand(old) == expand(new) or not _letters(old).isdisjoint(_letters(new))


def _letters(node: Node) -> set[str]:
    return {plain(part) for part in node.walk() if part.kind == "symbol"}


def _sign_bearers(term: Node) -> Counter[str]:
    """The parts of a term that may give up a minus when they are rewritten."""
    term = unsigned(term)
    powers = {id(nodes.bare(part.args[1])) for part in term.walk() if part.kind == "sup"}
    found: Counter[str] = Counter()
    for part in term.walk():
        if part.kind in _SIGN_BEARERS and id(part) not in powers:
            found[plain(part)] += 1
        elif part.kind == "product":
            starts = (at for at, arg in enumerate(part.args) if nodes.core(arg).text in _SIGNED_FUNCTIONS)
            found.update(plain(nodes.joined(part.args[at:])) for at in starts)
    return found
