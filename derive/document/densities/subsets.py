"""The A ⊆ B between events that the text supposes before a step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from derive.infer.analysis import Meaning
from derive.infer.reading import Line, Section
from derive.terms import Claim, Definition, Fact, Origin, Property, build, calculus, terms_of

_LASTS = 3  # displays
_SUPPOSED = re.compile(r"\b(when|if|since|because|suppose|assume|given)( that)? \S+ ?\\subset", re.IGNORECASE)
_OTHER_CASE = re.compile(
    r"(?i)\b(not|any|arbitrary|general|otherwise|now|instead|else|only|or|ask|fails|disjoint|independent)\b"
)


def supposed(line: Line, section: Section, meaning: Meaning) -> Iterator[Fact]:
    """The antecedent of the step, or else an inclusion in the sentence before one of the last displays."""
    if meaning.drawn is None or not line.letters.survey.events:
        return
    sentences = {line.site.display: line.passage.sites[0].lead_in}
    for other in reversed(list(takewhile(lambda each: each is not line, section.lines))):
        site, passage = other.site, other.passage
        is_antecedent = line.site.is_implied and site is line.site.above
        if site.op == "subset" and (is_antecedent or passage.is_inline):
            first = sentences[min(sentences)]
            is_only = first.count(r"\subset") == 1
            is_said = (
                is_only and _SUPPOSED.search(first) and not any(map(_OTHER_CASE.search, sentences.values()))
            )
            if (is_antecedent or is_said) and (read := meaning.read(other, *site.sides)):
                yield from (*read.extra, *_solved(read.claims[0]))
            return
        if not passage.is_inline:
            sentences[site.display] = passage.sites[0].lead_in
        if len(sentences) > _LASTS or passage.is_variation:
            return


def _solved(inclusion: Claim) -> Iterator[Fact]:
    """A is the part of B in which some other event happens. Unlike an inequality, that is easy to draw."""
    part, whole = terms_of(inclusion)
    if part.op != "symbol" or part in whole.free:
        yield inclusion
        return
    other = build.symbol(f"{part.name}'", origin=Origin.STAND_IN)
    yield from (Property(other, "random"), Property(other, "binary"))
    yield Definition(part, calculus.all_of(other, whole))
