"""Divides a document into the parts that scope its letters, and gives each relation its role."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from derive.elaborate.expressions.nodes import ZEROS, bare, symbols
from derive.elaborate.places import Notice
from derive.elaborate.premises import conclusions
from derive.elaborate.sites import Declared, Side, Site, Sites, all_nodes, gives_names_to
from derive.infer import caveats
from derive.infer.faults import contained
from derive.infer.introductions import RENEWALS
from derive.infer.phrases import Cue
from derive.infer.prose import Hint, factors_named, read_prose
from derive.syntax import Boundary, DisplayMath, Formula, Item, Prose, RelationChain, Sign, spell
from derive.terms import Place

_THEOREMS = ("theorem", "lemma", "proposition", "corollary", "claim")
_OPENERS = (*_THEOREMS, "exercise", "example")
_TITLE = re.compile(r"\s*(Ex|Exercise|Problem|Question)\.? ?\d+(\.\d+)*\s*([.:]|$)")
_NEW_SENTENCE = re.compile(r"\s*(For|With)\b")
_CASE = re.compile(r"[\s*_]*Case (\d+|[IVX]+|\(?[a-z]\)?)\s*([.:(]|$)")
_DESCRIBES = re.compile(r"\s*(is|are|forms?)\s(?!\s*(true|valid|correct|right|false|satisfied|the|given))")
_OF_FACTORS = ("diagonal", "orthonormal columns")
_TOPICS = re.compile(
    r"\b(?:(?P<row>rows?)|(?P<sample>sample (?:mean|average)s?)"
    r"|(?P<base>base[- ](?:2|10|two|ten)|binary log\w*))\b"
)
_ANSWERS = ("proof", "solution")


@dataclass(eq=False)
class Passage:
    """The relations of one display or inline formula."""

    formula: Formula
    sites: Sequence[Site]
    cue: Cue
    declared: Declared | None = None
    is_inline: bool = False
    is_goal: bool = False
    labels: tuple[str, ...] = ()
    factors: Sequence[Hint] = ()  # what the name of its decomposition says of them
    turns: int = 0  # how often the text has said "otherwise", "in general" or the like before it
    is_supposed: bool = False  # by an "if"
    is_in_statement: bool = False  # of a theorem
    is_disclaimed: bool = False  # the text calls it wrong or approximate
    is_sequel: bool = False  # at most "hence" or the like stands between it and the display before
    is_variation: bool = False  # the text turns to another case, or alters a quantity
    restrictions: Sequence[caveats.Clause] = ()  # the clauses of its sentence that may say where it holds
    origin: Site | None = None  # in an earlier section, if this only recalls a definition from there
    start: int = 0  # in the formula, if prose stands between its rows
    end: float = math.inf

    @property
    def rows(self) -> list[Site]:
        """The sites between `start` and `end`."""
        return [site for site in self.sites if self.start <= site.sign.start < self.end]

    @property
    def place(self) -> Place:
        return Place(*self.formula.place()[:3])

    @property
    def all_labels(self) -> tuple[str, ...]:
        return (*self.labels, *(label for chain in self.formula.chains for label in chain.labels))


class Said(NamedTuple):
    hint: Hint
    declared: Declared | None

    @property
    def place(self) -> Place:
        return self.hint.place


@dataclass(eq=False)
class Part:
    """A section, an exercise, or a theorem with its proof. It sees what its parent has said before it."""

    parent: Part | None = None
    name: str = "section"
    level: int = -100
    entries: list[Passage | Said | Part] = field(default_factory=list)
    topics: frozenset[str] = frozenset()  # those of `_TOPICS` that its words have
    compared: frozenset[str] = frozenset()  # the letters of the inequalities in its words, even denied ones

    @property
    def passages(self) -> Iterator[Passage]:
        return (entry for entry in self.entries if isinstance(entry, Passage))

    def child(self, name: str, level: int = 0) -> Part:
        part = Part(self, name, level, topics=self.topics, compared=self.compared)
        self.entries.append(part)
        return part


class _Outline:
    def __init__(
        self, sites: Mapping[int, Sequence[Site]], inline: Mapping[Formula, Declared | None]
    ) -> None:
        self.sites, self.inline = sites, inline
        self.root = self.part = Part()
        self.turns = 0
        self.cue: Cue = ""
        self.is_led_to = False  # whether the words that gave the cue stand right before the next display
        self.shown: Passage | None = None  # the last display, until a paragraph or a boundary comes
        self.lead: Prose | None = None  # the last paragraph, until a display or a boundary comes
        self.is_bridged = False  # whether that paragraph is a few words after a display
        self.glossed: tuple[int, Passage] | None = None  # the last display, if a "where" leads on from it
        self.is_announcing = False  # within the statement of a theorem
        self.has_conclusion = False  # which has come to its "then"
        self.last_display: int | None = None  # its position among the entries, while prose can add to it

    def add(self, position: int, item: Item, following: Item | None) -> None:
        if isinstance(item, Boundary):
            self._boundary(item, following)
        elif isinstance(item, Prose):
            self._prose(item, is_last=isinstance(following, Boundary))
        elif isinstance(item, DisplayMath):
            sites = self.sites[position]
            declared = next((site.declared for site in sites if site.declared), None)
            is_goal = self._is_goal(self.cue) or any(site.mark == "goal" for site in sites)
            self.last_display = len(self.part.entries)
            if labels := [*_labels(item.formula)]:
                self.part.entries.append(Passage(item.formula, labels, "consequence", declared, True))
            cue = self.cue if self.is_led_to or self.cue in ("goal", "definition") else ""
            passage = Passage(item.formula, sites, cue, declared, False, is_goal, item.labels)
            passage.is_in_statement, passage.turns = self.is_announcing, self.turns
            if self.lead is not None:
                words = "".join(part if isinstance(part, str) else " " for part in self.lead.parts)
                passage.factors = list(factors_named(words, item.formula))
                self.part.entries += (Said(hint, declared) for hint in passage.factors)
                passage.restrictions = caveats.restrictions_of_next(self.lead)
                passage.is_disclaimed = caveats.disclaims_next(self.lead)
                passage.is_variation = caveats.varies_next(self.lead)
                passage.is_sequel = self.is_bridged and cue == "consequence" and not passage.is_variation
            elif self.shown is not None:
                passage.is_disclaimed, passage.is_sequel = self.shown.is_disclaimed, True
            self._add_rows(passage, item.remarks)
            if self.glossed and cue == "definition" and not item.remarks:
                self._put_before(*self.glossed)
            self.glossed = None
            self.is_led_to, self.lead, self.shown = False, None, passage

    def _add_rows(self, passage: Passage, remarks: Sequence[tuple[int, Prose]]) -> None:
        """The display, cut where prose stands between its rows. Only what that defines is taken from it."""
        first_cue = passage.cue
        for offset, prose in remarks:
            self.part.entries.append(replace(passage, end=offset))
            passage.start, reading = offset, read_prose(prose)
            passage.cue = "definition" if reading.cue == "definition" else first_cue
            self.part.entries += (Said(hint, passage.declared) for hint in reading.hints)
            for formula, cue in reading.relations:
                if cue not in ("condition", "goal"):
                    self.part.entries.append(
                        Passage(formula, Sites().of(formula, -1), cue, passage.declared, is_inline=True)
                    )
        self.part.entries.append(passage)

    def _put_before(self, at: int, user: Passage) -> None:
        """As in "… = c + d, where" and then a display of c and d, which the first display needs."""
        entries = self.part.entries
        if isinstance(entries[-1], Passage) and gives_names_to(entries[-1].sites, user.sites):
            entries.insert(at, entries.pop())
            self.last_display = at

    def _is_goal(self, cue: Cue) -> bool:
        if cue == "goal" or not self.is_announcing:
            return cue == "goal"
        self.has_conclusion |= cue == "consequence"
        return cue == "consequence" or (
            cue in ("", "lemma") and (self.has_conclusion or not self._has_premise())
        )

    def _has_premise(self) -> bool:
        return any(passage.cue == "premise" for passage in self.part.passages)

    def _prose(self, prose: Prose, *, is_last: bool) -> None:
        if isinstance(prose.parts[0], str) and _TITLE.match(prose.parts[0]):
            self._boundary(Boundary("begin", "exercise", prose.place), None)
        elif isinstance(prose.parts[0], str) and _CASE.match(prose.parts[0]):
            self._leave_case()
            self.part, self.last_display, self.shown = self.part.child("case"), None, None
        if self.shown is not None and self.shown.cue == "goal" and _DESCRIBES.match(str(prose.parts[0])):
            self.shown.is_goal, self.shown.cue = False, "definition"  # "show that u = … is a unit vector"
        if self.shown is not None and caveats.disclaims_last(prose):
            self.shown.is_disclaimed = True
        if self.shown is not None:
            self.shown.restrictions = (*self.shown.restrictions, *caveats.restrictions_of_last(prose))
        text = "".join(part if isinstance(part, str) else part.text for part in prose.parts)
        self.part.topics |= {str(topic.lastgroup) for topic in _TOPICS.finditer(text)}
        self.part.compared |= {
            name for part in prose.parts if isinstance(part, Formula) for name in _compared(part)
        }
        self.is_bridged = self.shown is not None and caveats.is_brief(prose)
        reading = read_prose(prose)
        leads_on = reading.looks_back and not _ends_sentence(prose) and self.last_display is not None
        self.glossed = (self.last_display or 0, self.shown) if leads_on and self.shown else None
        self.lead, self.shown = prose, None
        turns, self.turns = caveats.turns(prose, self.turns)
        early: list[Passage | Said | Part] = []
        late: list[Passage | Said | Part] = []
        is_open = self.is_announcing and not any(p.is_goal or not p.is_inline for p in self.part.passages)
        claimed = conclusions(prose) if is_open and is_last else ()
        renewed: set[str] = set()
        for hint in (each for each in reading.hints if each.values or each.formula not in claimed):
            renewed.update(map(spell, hint.subjects) if hint.word in RENEWALS else ())
            # A shape that comes later may belong to a new use of the letter.
            is_new = hint.values or not renewed.isdisjoint(map(spell, hint.subjects))
            is_early = reading.looks_back or not is_new
            if not (reading.looks_back and hint.word in RENEWALS):
                (early if is_early else late).append(Said(hint, self.inline.get(hint.formula)))
        restrictions = caveats.restrictions(prose)
        for formula, cue in reading.relations:
            passage = Passage(formula, Sites().of(formula, -1), cue, self.inline.get(formula), True)
            passage.restrictions = restrictions[formula]
            passage.is_goal = (cue in ("goal", "consequence") or self.has_conclusion) and self._is_goal(cue)
            passage.is_goal |= formula in claimed
            passage.is_in_statement = self.is_announcing
            passage.is_supposed, passage.turns = formula in reading.supposed, turns[formula]
            passage.factors = [
                hint for hint in reading.hints if hint.formula is formula and hint.word in _OF_FACTORS
            ]
            (early if reading.looks_back and cue == "definition" else late).append(passage)
        at = len(self.part.entries) if self.last_display is None else self.last_display
        self.part.entries[at:at] = early
        self.part.entries += late
        self.last_display, self.is_led_to = None, True
        if reading.cue != "same":
            is_gloss = reading.looks_back or (_starts_with(prose, "and") and self.cue == "definition")
            is_gloss &= not _NEW_SENTENCE.match(str(prose.parts[0]))
            self.cue = reading.cue or ("definition" if is_gloss and not _ends_sentence(prose) else "")
        if self.cue == "definition" and caveats.is_complete(prose):
            self.cue = ""
        if self.is_announcing and any(isinstance(part, str) and "Then" in part for part in prose.parts):
            self.has_conclusion = True

    def _leave_case(self) -> None:
        if self.part.parent is not None and self.part.name == "case":
            self.part = self.part.parent

    def _leave_statement(self) -> None:
        while self.part.parent is not None and self.part.name != "section":
            self.part = self.part.parent

    def _boundary(self, boundary: Boundary, following: Item | None) -> None:
        if boundary.name in (*_OPENERS, *_ANSWERS):
            self._leave_case()
        name, part = boundary.name, self.part
        self.cue, self.last_display, self.lead, self.shown = "", None, None, None
        if boundary.kind == "heading":
            self._leave_statement()
            while self.part.parent is not None and self.part.level >= boundary.level:
                self.part = self.part.parent
            self.part, self.is_announcing = self.part.child("section", boundary.level), False
        elif boundary.kind == "begin" and name in _OPENERS:
            self._leave_statement()
            self.part = self.part.child(name)
            self.is_announcing, self.has_conclusion = name in _THEOREMS, False
        elif boundary.kind == "begin" and name in _ANSWERS:
            self.part = part if part.name in _OPENERS else part.child(name)
            self.is_announcing = False
        elif boundary.kind == "end" and (name == part.name or (name == "proof" and part.name in _THEOREMS)):
            goes_on = (
                isinstance(following, Boundary) and following.kind == "begin" and following.name in _ANSWERS
            )
            self.is_announcing = False
            if part.parent is not None and (name in _ANSWERS or not goes_on):
                self.part = part.parent


def _labels(formula: Formula) -> Iterator[Site]:
    """What the author writes under a brace, if that is an equation or a zero."""
    for brace in (node for side in all_nodes(formula) for node in side.walk() if node.kind == "brace"):
        body, label = brace.args[0], bare(brace.args[-1])
        sides = label.args if (label.kind, label.text) == ("relation", "=") else (body, label)
        if label.text in ("=", "0", *ZEROS) and sides[1].kind != "relation":
            left, right = body if sides[0].kind == "missing" else sides[0], sides[1]
            sign = Sign("=", label.start, label.start)
            yield Site(
                formula,
                -1,
                RelationChain((left, right), (sign,)),
                sign,
                Side(left, formula),
                Side(right, formula),
            )


def _compared(formula: Formula) -> Iterator[str]:
    chains = (chain for chain in formula.chains if any(sign.op[0] in "<>" for sign in chain.signs))
    return (name for chain in chains for side in chain.sides for name in symbols(side))


def _starts_with(prose: Prose, word: str) -> bool:
    return isinstance(prose.parts[0], str) and prose.parts[0].split()[:1] == [word]


def _ends_sentence(prose: Prose) -> bool:
    return any(isinstance(part, str) and re.search(r"\.(\s+[A-Z]|\s*$)", part) for part in prose.parts)


def outline(
    items: Sequence[Item],
    sites: Mapping[int, Sequence[Site]],
    inline: Mapping[Formula, Declared | None],
    warnings: list[Notice],
) -> Part:
    builder = _Outline(sites, inline)
    for position, item in enumerate(items):
        if isinstance(item, Boundary | Prose | DisplayMath):
            place = item.formula.place() if isinstance(item, DisplayMath) else item.place
            with contained(warnings, Place(*place[:3]), sites.get(position, ())):
                builder.add(position, item, items[position + 1] if position + 1 < len(items) else None)
    return builder.root
