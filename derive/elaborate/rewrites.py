"""Edits of the text of a step: where a repair stands in it, and those that give it a meaning at all."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from derive import typeset
from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.nodes import joined, made
from derive.elaborate.sites import Side, Site
from derive.syntax import Node, read_formula
from derive.terms import Claim, Relation, are_written_alike, terms_of
from derive.verify import Edit, Repair

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|[^\s{}]")
_LIMITS = re.compile(r"_\{(\w)=1\}\^(?:([a-z])|\{([a-z]_(?:\d|\{\d+\}))\})")
_LONGEST_ADVICE, _QUOTED = 120, 30  # characters
_MOST_RETYPED = 60

Reread = Callable[[Node, Node], tuple[Claim, ...]]  # the claims of the step with these two sides


class Rewrite(NamedTuple):
    side: Node  # the whole side, with the edit
    old: Node
    text: str  # what is to stand in the place of `old`

    def advice(self, side: Side) -> str:
        return f"with `{self.text}` in place of `{quoted(side, self.old)}` this step is proved"

    def in_text(self, side: Side, site: Site) -> Edit | None:
        """The edit of the step's own formula, unless the side stands in an earlier display."""
        return Edit(self.old.start, self.old.end, self.text) if side.formula is site.formula else None


def quoted(side: Side, node: Node) -> str:
    """A part of a side as its author typed it."""
    return " ".join(side.formula.text[node.start : node.end].split())


def _rewrite(side: Side, old: Node, new: Node, text: str) -> Rewrite:
    return Rewrite(nodes.with_part(side.node, old, new), old, text)


def located(found: Repair, site: Site, reread: Reread) -> Repair:
    """The repair with its edit in the source. A long one is worded again, from the author's own text."""
    if found.old is None or found.new is None or not isinstance(found.claim, Relation):
        return found
    placed = _replaced_part(found, site, reread)
    is_clear = placed.edit is not None and len(found.advice) <= _LONGEST_ADVICE
    return placed if is_clear else _retyped(found, site, reread) or placed


def without_guessed_limits(found: Repair, named: Container[str]) -> Repair:
    """The repair with no limits on a sum whose length the author has not `named`."""

    def shortened(text: str) -> str:
        return _LIMITS.sub(lambda ends: ends[0] if (ends[2] or ends[3]) in named else f"_{{{ends[1]}}}", text)

    edit = found.edit and found.edit._replace(text=shortened(found.edit.text))
    return replace(found, advice=shortened(found.advice), edit=edit)


def _retyped(found: Repair, site: Site, reread: Reread) -> Repair | None:
    """The repair as a change of the few tokens in which its old and its new part differ."""
    assert found.old is not None and found.new is not None
    old, new = (_TOKEN.findall(typeset.latex(term)) for term in (found.old, found.new))
    while old and new and old[0] == new[0]:
        del old[0], new[0]
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    changes = [
        ("".join(old), "".join(f"{token} " if token[1:].isalpha() else token for token in new).strip())
    ]
    if {*old, *new} == {"-"}:
        changes.insert(0, ("-", "+") if old else ("+", "-"))  # before a minus is put in beside the plus
    source = site.formula.text
    for side in (side for side in (site.right, site.left) if side.formula is site.formula):
        spans = [token.span() for token in _TOKEN.finditer(source, side.node.start, side.node.end)]
        edits = (
            Edit(start, spans[at + len(old) - 1][1] if old else end if lost else start, text)
            for lost, text in changes
            for at, (start, end) in enumerate(spans)
            if "".join(source[slice(*span)] for span in spans[at : at + max(len(old), len(lost[:1]))]) == lost
        )
        for edit in islice(edits, _MOST_RETYPED):
            if _mends(found, edit, side, site, reread):
                return replace(found, advice=_advice_around(edit, side), edit=edit)
    return None


def _advice_around(edit: Edit, side: Side) -> str:
    """Quotes the edit with some of the text on either hand."""
    source = side.formula.text
    before = source[side.node.start : edit.start]
    after = source[edit.end : side.node.end]
    if len(before) > _QUOTED:
        before = "…" + before[next(at for at in _cuts(before) if at >= len(before) - _QUOTED) :].lstrip()
    if len(after) > _QUOTED:
        after = after[: max(at for at in _cuts(after) if at <= _QUOTED)].rstrip() + "…"
    new, old = (
        " ".join(f"{before}{text}{after}".split()) for text in (edit.text, source[edit.start : edit.end])
    )
    return f"with `{new}` in place of `{old}` this step is proved"


def _cuts(text: str) -> list[int]:
    """The places between its tokens."""
    return [0, *(token.start() for token in _TOKEN.finditer(text)), len(text)]


def with_edit(side: Side, edit: Edit) -> Node:
    """The side as it reads once the edit is typed in."""
    source = side.formula.text
    typed = f"{source[side.node.start : edit.start]}{edit.text}{source[edit.end : side.node.end]}"
    return side.formula.with_text(typed).expression()


def _mends(found: Repair, edit: Edit, side: Side, site: Site, reread: Reread) -> bool:
    """Whether the step reads as the mended claim once the edit is typed in."""
    node = with_edit(side, edit)
    claims = reread(*((site.left.node, node) if side is site.right else (node, site.right.node)))
    return len(claims) == 1 and all(map(are_written_alike, terms_of(claims[0]), terms_of(found.claim)))


def _replaced_part(found: Repair, site: Site, reread: Reread) -> Repair:
    """The repair with the edit of a part whose replacement reads as the mended claim, if there is one."""
    assert found.old is not None and found.new is not None
    text = typeset.latex(found.new)
    new, letters = (
        read_formula(text).expression(),
        _count_letters(read_formula(typeset.latex(found.old)).expression()),
    )
    for side in (side for side in (site.right, site.left) if side.formula is site.formula):
        for old in side.node.walk():
            if _count_letters(old) != letters or side.formula.text[old.start : old.end] == "":
                continue
            edit = _rewrite(side, old, new, text)
            claims = reread(
                *((site.left.node, edit.side) if side is site.right else (edit.side, site.right.node))
            )
            if len(claims) == 1 and all(map(are_written_alike, terms_of(claims[0]), terms_of(found.claim))):
                return _as_typed(found, edit, side, site, reread)
    return found


def _as_typed(found: Repair, edit: Rewrite, side: Side, site: Site, reread: Reread) -> Repair:
    """The repair with the edit, if the side still reads as the mended one once the text is typed in."""
    source, old = side.formula.text, edit.old
    is_summand = source[side.node.start : old.start].rstrip()[-1:] not in ("", "(", "[", "{")
    start = old.start
    if edit.text.startswith("-") and source[: old.start].rstrip().endswith("+"):
        start = source.rindex("+", 0, old.start)
    text = (
        f"+ {edit.text}" if old.kind == "neg" and is_summand and not edit.text.startswith("-") else edit.text
    )
    typed = Edit(start, old.end, text)
    return replace(found, edit=typed) if _mends(found, typed, side, site, reread) else found


def _count_letters(node: Node) -> int:
    return sum(name != "T" for name in nodes.symbols(node))


def lost_plus(side: Side) -> Iterator[Rewrite]:
    """A plus where a product runs on over a line break."""
    for product in (node for node in side.node.walk() if node.kind == "product"):
        for at in range(1, len(product.args)):
            first, rest = product.args[:at], product.args[at:]
            if r"\\" in side.formula.text[first[-1].end : rest[0].start] and rest[0].kind != "infix":
                whole = _rewrite(side, product, made("add", joined(first), joined(rest)), "")
                yield Rewrite(whole.side, rest[0], f"+ {quoted(side, rest[0])}")


def transposed(side: Side) -> Iterator[Rewrite]:
    """A transpose less, or else one more."""
    for node in side.node.walk():
        if node.kind in ("transpose", "prime") or (
            node.kind == "sup" and nodes.bare(node.args[1]).text == "T"
        ):
            yield _rewrite(side, node, node.args[0], quoted(side, node.args[0]))
    for factor in (factor for node in side.node.walk() if node.kind == "product" for factor in node.args):
        if (nodes.is_name(factor) and factor.text not in nodes.IDENTITY) or nodes.is_bracket(factor):
            yield _rewrite(side, factor, made("transpose", factor), rf"{quoted(side, factor)}^\top")


def reshaped(side: Side) -> Iterator[Rewrite]:
    """A transpose more or less, two factors the other way round, or a product without its last letter."""
    yield from transposed(side)
    for node in side.node.walk():
        if node.kind == "product" and len(node.args) > 2 and nodes.is_name(node.args[-1]):
            shorter = joined(node.args[:-1])
            yield _rewrite(side, node, shorter, quoted(side, shorter))
        for at in range(1, len(node.args) if node.kind == "product" else 0):
            first, second = node.args[at - 1 : at + 1]
            is_applied = nodes.is_mean(first)
            if {first.kind, second.kind}.isdisjoint(
                ("big", "operator", "infix", "number")
            ) and not is_applied:
                swapped = node._replace(args=(*node.args[: at - 1], second, first, *node.args[at + 1 :]))
                text = f"{quoted(side, second)} {quoted(side, first)}"
                yield Rewrite(_rewrite(side, node, swapped, text).side, joined([first, second]), text)
