"""Pastes directives into a document in memory, and finds the lines above which they can go."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from derive import syntax, typeset
from derive.elaborate.directives import MARKS
from derive.terms import Place

Pastes = Mapping[Place, Sequence[str]]  # the directives to go above the line of each place

_FURTHEST = 8  # lines between a display and its directives
_PROBE = "skip probe"


class Pasted(NamedTuple):
    document: syntax.Document
    added: dict[str, dict[int, tuple[Place, str]]]  # of each changed file, its directives by their new lines

    def origin(self, place: Place | syntax.Location) -> Place | tuple[Place, str]:
        """Where this stood before, or the place and the text of the directive that it is in."""
        added = self.added.get(place.file, {})
        if place.line in added:
            return added[place.line]
        return Place(place.file, place.line - bisect_left(list(added), place.line), place.column)


class Paster:
    """`unsaved` has the texts of those of the document's files that were not read from disk."""

    def __init__(
        self, document: syntax.Document, unsaved: Mapping[str, str], preamble: syntax.Preamble
    ) -> None:
        self.document, self._preamble = document, preamble
        self._texts = {file: syntax.tidy(text) for file, text in unsaved.items()}
        self._split: dict[str, list[str]] = {}
        self.displays = [item.formula for item in document.items if isinstance(item, syntax.DisplayMath)]

    def _lines(self, file: str) -> list[str]:
        if file not in self._split:
            if file not in self._texts:
                self._texts[file] = syntax.load_text(file)
            self._split[file] = self._texts[file].split("\n")
        return self._split[file]

    def paste(self, pastes: Pastes) -> Pasted:
        """Raises `ReadError` if the directives make a file unreadable."""
        texts, origins = dict(self._texts), {}
        for file in {place.file for place in pastes}:
            lines = list(self._lines(file))
            added: dict[int, tuple[Place, str]] = {}
            for place in sorted(place for place in pastes if place.file == file):
                for text in pastes[place] if 1 <= place.line <= len(self._lines(file)) else ():
                    lines.insert(place.line + len(added) - 1, as_line(text, file))
                    added[place.line + len(added)] = place, text
            texts[file], origins[file] = "\n".join(lines), added
        return Pasted(syntax.read_unsaved(self.document.path, texts, self._preamble), origins)

    def places(self, side: int) -> dict[int, Place]:
        """For each display that has one, the nearest place for directives: above it for -1, below for 1."""
        found: dict[int, Place] = {}
        for distance in range(_FURTHEST):
            tried = {}
            for number, formula in enumerate(self.displays):
                edge = formula.place() if side < 0 else formula.place(len(formula.text))
                place = Place(edge.file, edge.line - distance if side < 0 else edge.line + 1 + distance)
                if number not in found and self._may_go_above(place):
                    tried[number] = place
            if tried:
                found.update(self._confirmed(tried, side))
        return found

    def _may_go_above(self, place: Place) -> bool:
        lines = self._lines(place.file)
        if not 1 <= place.line <= len(lines) - (lines[-1] == ""):
            return False
        line = lines[place.line - 1].strip()
        if place.file.lower().endswith(".ipynb"):  # only a line of a cell's source
            return line.startswith('"') and line.endswith(('"', '",')) and '": "' not in line
        return not line.startswith(("|", ">")) or typeset.comment("", place.file).startswith("%")

    def _confirmed(self, tried: Mapping[int, Place], side: int) -> dict[int, Place]:
        """Those places at which a directive is read, and is next to its display, which is read as before."""
        try:
            pasted = self.paste({place: [_PROBE] for place in tried.values()})
        except syntax.ReadError:
            return {}
        neighbours: set[tuple[object, ...]] = set()
        probes: list[object] = []
        for item in pasted.document.items[::-side]:
            if isinstance(item, syntax.DisplayMath):
                start = pasted.origin(item.formula.place())
                neighbours.update((probe, start, item.formula.text) for probe in probes)
                probes = []
            elif isinstance(item, syntax.Directive) and item.formula.text.strip() == _PROBE:
                if not item.is_doubtful:
                    probes.append(pasted.origin(item.formula.place()))
            elif is_declaration(item):
                probes = []
        return {
            number: place
            for number, place in tried.items()
            if ((place, _PROBE), Place(*self.displays[number].place()[:3]), self.displays[number].text)
            in neighbours
        }


def is_declaration(item: syntax.Item) -> bool:
    """Whether this is a directive that is about more than the next display."""
    return isinstance(item, syntax.Directive) and not item.formula.text.lstrip().startswith(MARKS)


def as_line(directive: str, file: str) -> str:
    """The line that says this directive in such a file."""
    comment = typeset.comment(directive, file)
    return json.dumps(comment + "\n") + "," if file.lower().endswith(".ipynb") else comment
