"""Chooses the directives to suggest. Each is tried in the document, and none stays that does harm there."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive import syntax
from derive.document.suggest.pasting import Pasted, Paster, is_declaration
from derive.document.suggest.preambles import DirectiveWriter, InferredDisplay, Wording, both_ways, given
from derive.elaborate.places import Notice
from derive.elaborate.sites import FLAGGED, Site
from derive.terms import Definition, Fact, Place, Relation, Term, subject
from derive.verify import Verdict

_MOST_ROUNDS = 8  # of withdrawing what does harm
_PASSED = (Verdict.PROVED, Verdict.FOLLOWS, Verdict.TESTED, Verdict.STATED)


@dataclass
class CheckedDocument:
    """What became of a document."""

    displays: Sequence[Sequence[Site]]
    errors: Sequence[Notice]

    @cached_property
    def _places(self) -> set[Place]:
        return {site.place for sites in self.displays for site in sites}

    def is_assumed(self, site: Site) -> bool:
        """Whether a step is proved from a directive that says the same."""
        if site.outcome is None or site.outcome.verdict is not Verdict.PROVED:
            return False
        facts = (used.fact for used in site.outcome.uses if used.place not in self._places)
        forms = [form for claim in site.claims for form in both_ways(claim)]
        return any(_says(fact, form) for fact in facts for form in forms)


Check = Callable[[syntax.Document, bool], CheckedDocument]  # true to infer too


class Suggester:
    def __init__(
        self,
        paster: Paster,
        before: CheckedDocument,
        displays: Sequence[InferredDisplay],
        opaque: frozenset[Term],
        check: Check,
    ) -> None:
        self.paster, self.before, self.opaque, self.check = paster, before, opaque, check
        self.above, self.below = paster.places(-1), paster.places(1)
        self.last = len(paster.displays) - 1
        # Only the last display needs no `end`, and only if no other chapter can come after it.
        open_ended = () if syntax.roots_of(paster.document.path) else (self.last,)
        self.displays = {
            display.number: display
            for display in displays
            if display.number in self.above and (display.number in self.below or display.number in open_ended)
        }
        self.wordings = dict.fromkeys(self.displays, Wording.SHARED)
        self.tentative = set(self.displays)  # those that get `infer`
        self.skipped: set[int] = set()
        self.refused: set[tuple[Place, str]] = set()  # the directives that were errors

    def suggestions(self) -> list[Notice]:
        """Directives with which the document has no new error, and the same flags."""
        self._choose_wordings()
        self._choose_tentative()
        for _ in range(_MOST_ROUNDS):
            if not self._withdrew_harm():
                return self.draft()
        return []

    def draft(self) -> list[Notice]:
        """The directives as they stand. Before any is tried each display has `infer`, so none is refuted."""
        return [Notice(text, place) for place, texts in self._pastes().items() for text in texts]

    def _choose_wordings(self) -> None:
        """Gives each display the first wording with which the most of its steps are proved."""
        best = dict.fromkeys(self.displays, (math.inf, Wording.SHARED))
        for wording in Wording:
            waiting = [number for number, (missed, _) in best.items() if missed]
            if not waiting:
                break
            self.wordings.update(dict.fromkeys(waiting, wording))
            after = self._without_errors()
            for number in waiting:
                pairs = self._pairs(after, number)
                missed = sum(old is Verdict.FOLLOWS and new is not Verdict.PROVED for old, new in pairs)
                if missed < best[number][0] and not self._assumes_a_step(after, number):
                    best[number] = missed, wording
        self.wordings = {number: wording for number, (_, wording) in best.items()}

    def _choose_tentative(self) -> None:
        """Gives up the scopes that prove nothing, and keeps `infer` only where a verdict would be worse."""
        after = self._without_errors()
        for run in list(self._runs()):
            pairs = [pair for display in run for pair in self._pairs(after, display.number)]
            if (Verdict.FOLLOWS, Verdict.PROVED) not in pairs:
                self._withdraw(run)
        self.tentative = {
            number
            for number in self.displays
            for old, new in self._pairs(after, number)
            if new in FLAGGED or (old is not Verdict.UNKNOWN and new in (Verdict.UNKNOWN, Verdict.TESTED))
        }

    def _without_errors(self) -> CheckedDocument:
        """The document by its directives alone, once those that are errors have been left out."""
        self.refused = set()
        for _ in range(_MOST_ROUNDS):
            pasted = self.paster.paste(self._pastes())
            after = self.check(pasted.document, False)
            if not self._refused_some(pasted, after):
                break
        return after

    def _refused_some(self, pasted: Pasted, after: CheckedDocument) -> bool:
        origins = (pasted.origin(error.place) for error in after.errors)
        wrong = {origin for origin in origins if not isinstance(origin, Place)}
        for number in self.displays.keys() & range(len(after.displays)):
            for step, site in enumerate(after.displays[number], 1):
                if (site.is_given or (step == 1 and site.mark == "given")) and _verdict(site) not in _PASSED:
                    wrong.add((self.above[number], given(step)))  # it spoils the later steps on its letters
        is_new = not wrong <= self.refused
        self.refused |= wrong
        return is_new

    def _withdrew_harm(self) -> bool:
        """Checks the document as the author would after pasting, and returns whether it was harmed."""
        pasted = self.paster.paste(self._pastes())
        after = self.check(pasted.document, True)
        if self._refused_some(pasted, after):
            return True
        harmed = list(self._harmed(pasted, after))
        for number in harmed:
            display = self.displays.get(number)
            was_flagged = any(site.is_flagged for site in self.before.displays[number])
            if display is not None and number not in self.tentative and self._is_in_scope(number):
                self.tentative.add(number)
            elif display is not None and self._is_in_scope(number):
                del self.displays[number]
            elif number in self.above and not was_flagged and self._can_skip(number):
                self.displays.pop(number, None)
                self.skipped.add(number)
            else:
                self._withdraw_near(number)
        return bool(harmed)

    def _harmed(self, pasted: Pasted, after: CheckedDocument) -> Iterator[int]:
        """The displays that are read otherwise, or have a new error or a step that is harmed."""
        if len(after.displays) != len(self.before.displays):
            yield from list(self.displays)
            return
        known = {error.place for error in self.before.errors}
        errors = {error.place[:2] for error in after.errors if pasted.origin(error.place) not in known}
        placed = {site.place[:2] for sites in after.displays for site in sites}
        for number, sites in enumerate(after.displays):
            if (
                len(sites) != len(self.before.displays[number])
                or any(site.place[:2] in errors for site in sites)
                or any(_is_harm(old, new) for old, new in self._pairs(after, number))
                or self._assumes_a_step(after, number)
            ):
                yield number
        if errors - placed:
            yield from list(self.displays)

    def _assumes_a_step(self, after: CheckedDocument, number: int) -> bool:
        sites = after.displays[number] if number < len(after.displays) else ()
        pairs = zip(self.before.displays[number], sites, strict=False)
        return any(_verdict(old) is not Verdict.PROVED and after.is_assumed(new) for old, new in pairs)

    def _can_skip(self, number: int) -> bool:
        return number not in self.skipped and not any(site.mark for site in self.before.displays[number])

    def _is_in_scope(self, number: int) -> bool:
        return any(display.number == number for run in self._runs() for display in run)

    def _withdraw_near(self, number: int) -> None:
        """Gives up the nearest scope, which has changed what inference makes of this display."""
        runs = sorted(self._runs(), key=lambda run: min(abs(each.number - number) for each in run))
        self._withdraw(runs[0] if runs else ())

    def _withdraw(self, run: Sequence[InferredDisplay]) -> None:
        for display in run:
            del self.displays[display.number]

    def _pairs(self, after: CheckedDocument, number: int) -> Iterator[tuple[Verdict | None, Verdict | None]]:
        """The verdict on each step of a display, without the directives and with them."""
        sites = after.displays[number] if number < len(after.displays) else ()
        for old, new in zip(self.before.displays[number], sites, strict=False):
            yield _verdict(old), _verdict(new)

    def _runs(self) -> Iterator[list[InferredDisplay]]:
        """The displays that share a scope: neighbours in a section, without idle ones at the ends."""
        runs: list[list[InferredDisplay]] = [[]]
        numbers = iter(range(self.last + 1))
        for item in self.paster.document.items:
            if is_declaration(item):  # what the author declares must outlast our `end`
                runs.append([])
            elif isinstance(item, syntax.DisplayMath) and self.before.displays[number := next(numbers)]:
                display = self.displays.get(number)
                if display is None or (runs[-1] and not _goes_with(display, runs[-1][0])):
                    runs.append([])
                if display is not None:
                    runs[-1].append(display)
        for run in runs:
            wanted = {fact for display in run for fact in display.uses}
            matter = [
                at
                for at, display in enumerate(run)
                if display.following or any(wanted.intersection(line.claims) for line in display.lines)
            ]
            if matter:
                yield run[matter[0] : matter[-1] + 1]

    def _pastes(self) -> dict[Place, list[str]]:
        pastes: dict[Place, list[str]] = {}
        placed = [pair for run in self._runs() for pair in self._scope(run)]
        for place, text in (*placed, *((self.above[number], "skip") for number in sorted(self.skipped))):
            if (place, text) not in self.refused:
                pastes.setdefault(place, []).append(text)
        return dict(sorted(pastes.items()))

    def _scope(self, run: Sequence[InferredDisplay]) -> list[tuple[Place, str]]:
        """The directives of a run, each with its place."""
        shared = [display for display in run if self._is_shared(display)]
        preamble, end = DirectiveWriter(shared, self.opaque), self.below.get(run[-1].number)
        placed: list[tuple[Place, str]] = []
        has_shared = False
        for display in run:
            above, below = self.above[display.number], self.below.get(display.number)
            marks = ["infer"] if display.number in self.tentative else []
            if self._is_shared(display):
                texts = preamble.shared(display)
                has_shared = has_shared or bool(texts) or display.is_goal
                placed += ((above, text) for text in (*texts, *marks))
            else:
                texts = DirectiveWriter([display], self.opaque).alone(display, self.wordings[display.number])
                placed += _enclosed([(above, text) for text in (*texts, *marks)], above, below)
        if end is not None:
            placed += ((end, text) for goal in shared if goal.is_goal for text in preamble.for_goal(goal))
        return _enclosed(placed, self.above[run[0].number], end) if has_shared else placed

    def _is_shared(self, display: InferredDisplay) -> bool:
        return self.wordings[display.number] is Wording.SHARED and not display.is_apart


def _enclosed(placed: list[tuple[Place, str]], start: Place, end: Place | None) -> list[tuple[Place, str]]:
    """The directives in a scope, unless the document has no line on which to end it."""
    return [(start, "begin"), *placed, (end, "end")] if placed and end is not None else placed


def _goes_with(display: InferredDisplay, first: InferredDisplay) -> bool:
    is_quoted_rule = display.section.part.name == "quotation"
    return display.section is first.section or is_quoted_rule


def _verdict(site: Site) -> Verdict | None:
    return site.outcome.verdict if site.outcome else None


def _says(fact: Fact, claim: Fact) -> bool:
    if isinstance(fact, Definition) and isinstance(claim, Relation):
        return subject(claim.lhs) is fact.term and claim.rhs is fact.body
    return fact == claim


def _is_harm(old: Verdict | None, new: Verdict | None) -> bool:
    """Whether a step gains a flag, loses one, or gets another."""
    return new is not old and (old in FLAGGED or new in FLAGGED)
