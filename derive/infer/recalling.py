"""Brings a definition from an earlier section to the step that plainly puts it in the place of its name."""

from __future__ import annotations

from collections.abc import Iterator

from derive.elaborate.mentions import names_in, subject_of
from derive.elaborate.sites import Site
from derive.infer.outline import Part, Passage, Said
from derive.syntax import RelationChain, spell

_GIVING = ("=", ":=", "≡")
_EXERCISES = ("exercise", "example", "case")
_MOST_NEW = 1  # letters that a definition may have beyond those of the step
_MOST_VALUES = 20  # of one chain, besides its first

Definitions = dict[str, list[tuple[Site, Passage]]]  # the signs of the latest chain that starts with a name


def add_recalled(part: Part, latest: Definitions, visible: set[str]) -> None:
    """`visible` has the names that this part or those around it have given a value, or described."""
    entries, part.entries = part.entries, []
    for entry in entries:
        if isinstance(entry, Part):
            add_recalled(entry, latest, set(visible))
        elif isinstance(entry, Said):
            visible.update(map(subject_of, entry.hint.subjects))
        else:
            subjects = {subject_of(site.left.node): site for site in reversed(entry.sites) if not site.before}
            restated = [subjects[name] for name in subjects if name not in visible]
            visible.update(subjects)
            if not entry.is_inline and not entry.declared:
                part.entries += (each for site in restated for each in _result(site, latest))
                for site in entry.rows:
                    part.entries += _needed(site, latest, visible)
            _note(entry, part, latest)
        part.entries.append(entry)


def _note(passage: Passage, part: Part, latest: Definitions) -> None:
    """What is only supposed, or said within an exercise, holds there alone. It still ends what was before."""
    is_named = any(site.sign.op in _GIVING[1:] for site in passage.sites) and part.name not in _EXERCISES
    is_lasting = (is_named or part.name == "section") and passage.cue not in ("premise", "condition", "lemma")
    for site in passage.sites:
        if name := subject_of(site.first.left.node):
            if any(spell(old.right.node) == spell(site.right.node) for old, _ in latest.get(name, ())):
                continue  # a reminder
            if site.before is None:
                latest[name] = []
            if is_lasting and site.op in _GIVING and site.formula is site.first.formula:
                latest.setdefault(name, []).append((site, passage))
                del latest[name][1:-_MOST_VALUES]


def _needed(site: Site, latest: Definitions, visible: set[str]) -> Iterator[Passage | Said]:
    old, new = names_in(site.left.node), names_in(site.right.node)
    if site.above is not None and (site.is_implied or spell(site.above.left.node) == spell(site.left.node)):
        old, new = names_in(site.above.left.node) | names_in(site.above.right.node), old | new
    pending = [(name, new if name in old else old) for name in sorted(old ^ new)]
    for name, other in pending:
        values = ((names_in(origin.right.node), origin, passage) for origin, passage in latest.get(name, ()))
        fitting = [each for each in values if _fits(each[0], other, latest)]
        if fitting and name not in visible:
            visible.add(name)
            names, origin, passage = min(fitting, key=lambda each: len(each[0] ^ other))
            pending += ((inner, other) for inner in sorted(names - other))
            yield from (
                Said(hint, None) for hint in passage.factors if subject_of(hint.subjects[0]) not in visible
            )
            yield _copy(origin, passage)


def _result(site: Site, latest: Definitions) -> Iterator[Passage]:
    """The value that an earlier section worked out for this left side, in the same letters."""
    for origin, passage in latest.get(subject_of(site.left.node), [])[-1:]:
        is_derived = origin.before or (
            origin.chain.link == "row" and origin.above and origin.above.left.source == origin.left.source
        )
        is_reworded = spell(origin.right.node) != spell(site.right.node)
        if names_in(origin.right.node) == names_in(site.right.node) != set() and (is_derived or is_reworded):
            yield _copy(origin, passage)


def _copy(origin: Site, passage: Passage) -> Passage:
    chain = RelationChain((origin.first.left.node, origin.right.node), (origin.sign,))
    copy = Site(origin.formula, -1, chain, origin.sign, origin.first.left, origin.right)
    return Passage(passage.formula, [copy], "definition", is_inline=True, origin=origin)


def _fits(value: set[str], other: set[str], latest: Definitions) -> bool:
    """Whether a value has the letters of the step's other side, perhaps through one more definition."""
    inner = (
        {name} & other or names_in(latest[name][-1][0].right.node) if latest.get(name) else {name}
        for name in value
    )
    return any(names & other and len(names - other) <= _MOST_NEW for names in (value, set().union(*inner)))
