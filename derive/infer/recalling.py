"""Brings a definition from an earlier section to the step that plainly puts it in the place of its name."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from derive.elaborate.expressions import nodes
from derive.elaborate.sites import Site
from derive.infer.outline import Part, Passage, Said
from derive.syntax import Node, RelationChain, spell

_GIVING = ("=", ":=", "≡")
_EXERCISES = ("exercise", "example", "case")
_MOST_NEW = 1  # letters that a definition may have beyond those of the step

Definitions = dict[str, list[tuple[Site, Passage]]]  # the signs of the latest chain that starts with a name


def add_recalled(part: Part, latest: Definitions, visible: set[str]) -> None:
    """`visible` has the names that this part or those around it have given a value, or described."""
    entries, part.entries = part.entries, []
    for entry in entries:
        if isinstance(entry, Part):
            add_recalled(entry, latest, set(visible))
        elif isinstance(entry, Said):
            visible.update(map(spell, entry.hint.subjects))
        else:
            visible.update(
                filter(None, (_subject(site.left.node) for site in entry.sites if not site.before))
            )
            if not entry.is_inline and not entry.declared:
                for site in entry.rows:
                    part.entries += _needed(site, latest, visible)
            _note(entry, part, latest)
        part.entries.append(entry)


def _note(passage: Passage, part: Part, latest: Definitions) -> None:
    """What is only supposed, or said within an exercise, holds there alone. It still ends what was before."""
    is_named = any(site.sign.op in _GIVING[1:] for site in passage.sites) and part.name not in _EXERCISES
    is_lasting = (is_named or part.name == "section") and passage.cue not in ("premise", "condition", "lemma")
    for site in passage.sites:
        if name := _subject(site.first.left.node):
            if site.before is None:
                latest[name] = []
            if is_lasting and site.op in _GIVING and site.formula is site.first.formula:
                latest.setdefault(name, []).append((site, passage))


def _needed(site: Site, latest: Definitions, visible: set[str]) -> Iterator[Passage]:
    old, new = _names(site.left.node), _names(site.right.node)
    if site.above is not None and (site.is_implied or spell(site.above.left.node) == spell(site.left.node)):
        old, new = _names(site.above.left.node) | _names(site.above.right.node), old | new
    pending = [(name, new if name in old else old) for name in sorted(old ^ new)]
    for name, other in pending:
        values = ((_names(origin.right.node), origin, passage) for origin, passage in latest.get(name, ()))
        fitting = [each for each in values if _fits(each[0], other, latest)]
        if fitting and name not in visible:
            visible.add(name)
            names, origin, passage = min(fitting, key=lambda each: len(each[0] ^ other))
            pending += ((inner, other) for inner in sorted(names - other))
            chain = RelationChain((origin.first.left.node, origin.right.node), (origin.sign,))
            copy = Site(origin.formula, -1, chain, origin.sign, origin.first.left, origin.right)
            copy.lead_in = origin.first.lead_in
            yield replace(
                passage,
                sites=[copy],
                cue="definition",
                is_inline=True,
                is_goal=False,
                origin=origin,
                start=0,
                end=math.inf,
            )


def _fits(value: set[str], other: set[str], latest: Definitions) -> bool:
    """Whether a value has the letters of the step's other side, perhaps through one more definition."""
    inner = (
        {name} & other or _names(latest[name][-1][0].right.node) if latest.get(name) else {name}
        for name in value
    )
    return any(names & other and len(names - other) <= _MOST_NEW for names in (value, set().union(*inner)))


def _subject(side: Node) -> str:
    """The name that the side is, or that it calls."""
    head, *rest = nodes.factors(nodes.bare(side))
    is_call = len(rest) == 1 and nodes.is_bracket(rest[0], "(") and nodes.are_arguments(rest[0])
    return spell(head) if nodes.is_name(head) and (is_call or not rest) else ""


def _names(node: Node) -> set[str]:
    if nodes.is_name(node) or (
        node.kind == "sup" and len(spell(node.args[1])) > 1 and spell(node.args[1])[0].isdigit()
    ):
        return {spell(node)} - nodes.IDENTITY - {"T"}
    return {name for arg in node.args if node.kind != "big" for name in _names(arg)}
