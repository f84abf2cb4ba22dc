"""The ways in which Quarto, knitr and MyST read another file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from derive.syntax.formats.access import beside, nearest
from derive.syntax.formats.collector import Collector
from derive.syntax.macros.arguments import line_end
from derive.syntax.source import Location, Source, Spliced

COMPUTED = "that depends on R code"
MYST_FILES = ("myst.yml", "_toc.yml", "conf.py")
_PROJECT_FILES = ("_quarto.yml", "_quarto.yaml", *MYST_FILES)
_OPTION = re.compile(r"^[ \t]*:?([\w-]+):[ \t]*(.*?)[ \t]*$", re.MULTILINE)
_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_CHILD_OPTION = re.compile(
    rf"\bchild\s*=\s*(?:({_STRING}|c\((?:\s|,|{_STRING})*+\))\s*[,}}]|(?!NULL))"
    r"|#\| *child *: *([^\n]*(?:\n#\| *- [^\n]*)*)"
)
_CHILD_CALL = re.compile(rf"^[^#\n]*?\bknit_child\((?:input *= *)?({_STRING})?", re.MULTILINE)
_NAME = re.compile(rf"{_STRING}|[\w./-]+\.\w+")


class Include(NamedTuple):
    candidates: list[str]  # empty where the name is computed
    options: tuple[tuple[str, str], ...] = ()  # MyST's, which select a part
    doubt: str = ""

    def read(self, collector: Collector, place: Location, read: Callable[[Source], None]) -> None:
        if not self.candidates:
            collector.miss("the name of this child document is computed, so it is not read", place)
            return
        read_part = partial(self._read, collector, place, read)
        collector.perhaps(partial(collector.include, self.candidates, place, read_part), self.doubt)

    def _read(
        self, collector: Collector, place: Location, read: Callable[[Source], None], source: Source
    ) -> None:
        if not self.options or source.file == collector.path:
            read(source)
            return
        try:
            read(_selected(source, dict(self.options)))
        except LookupError as error:
            collector.miss(f"{source.file} has no part with {error.args[0]}, so it is not read", place)


def _selected(source: Source, options: dict[str, str]) -> Source:
    text = source.text
    starts = [0, *(line.end() for line in re.finditer(r"\n|\Z", text))]
    for key in ("start-line", "end-line"):
        if not re.fullmatch(r"-?\d{1,9}", options.get(key, "0")):
            raise LookupError(f"`{key}: {options[key]}`")
    lines = range(text.removesuffix("\n").count("\n") + 1)
    lines = lines[int(options.get("start-line", 0)) : int(options.get("end-line", len(lines)))]
    start, stop = starts[lines.start], starts[max(lines.stop, lines.start)]
    for key in ("start-after", "start-at", "end-before", "end-at"):
        if marker := options.get(key):
            if (at := text.find(marker, start, stop)) < 0:
                raise LookupError(f"`{key}: {marker}`")
            if key.startswith("start"):
                start = at + len(marker) if key == "start-after" else at
            else:
                stop = at if key == "end-before" else line_end(text, at)
    pieces = []
    for first, dash, last in re.findall(r"(\d{1,9})(-?)(\d{0,9})", options.get("lines", ""))[:100]:
        lines = range(len(starts) - 1)[int(first) - 1 : int(last or (len(starts) if dash else first))]
        pieces.append(source.piece(starts[lines.start], starts[max(lines.stop, lines.start)]))
    return Spliced(source.file, pieces or [source.piece(start, stop)])


def named(collector: Collector, source: Source, name: str) -> Include:
    """The file of this name: from the main file, or with a leading slash from the project."""
    name = name.strip("\"' ")
    if name.startswith("/"):
        project = nearest(collector.folder, _PROJECT_FILES)
        way_up = os.path.relpath(project, os.path.realpath(collector.folder)) if project else ""
        return Include([beside(collector.folder, os.path.join(way_up, name.lstrip("/"))), name])
    return Include([beside(collector.folder, name), beside(os.path.dirname(source.file), name)])


def of_myst(collector: Collector, source: Source, name: str, written: str) -> list[Include]:
    """What an `{include}` with these options prints as text."""
    options = {key: _unquoted(value) for key, value in _OPTION.findall(written)}
    if options.keys() & {"literal", "code", "lang", "language"}:
        return []
    return [named(collector, source, name)._replace(options=tuple(options.items()))]


def knitted(source: Source, header: str, code: str = "") -> list[Include]:
    """The child documents of a chunk of R."""
    runs = is_run(header, ("eval", "include"))
    if runs is False:
        return []
    written = [found[1] or found[2] or "" for found in _CHILD_OPTION.finditer(header)]
    written += _CHILD_CALL.findall(f"{header}\n{code}")
    doubt = COMPUTED if runs is None or re.search(r"\bif\b", header + code) else ""
    found = []
    for value in written:
        names = [] if value.startswith("!expr") else _NAME.findall(value)[:100]
        paths = ([beside(folder, _unquoted(name)) for folder in _knitting_folders(source)] for name in names)
        found += [Include(candidates, doubt=doubt) for candidates in paths] or [Include([])]
    return found


def _knitting_folders(source: Source) -> list[str]:
    """The file's own, and then its book's, where bookdown knits the chapters that it has merged."""
    folder = os.path.dirname(source.file)
    book = nearest(folder, ("_bookdown.yml",))
    return [folder, beside(folder, os.path.relpath(book, os.path.realpath(folder)))] if book else [folder]


def is_run(header: str, switches: tuple[str, ...]) -> bool | None:
    """Whether none of these options of a chunk is false. None if R computes one."""
    values = re.findall(
        rf"(?:[\s,](?:{'|'.join(switches)}) *=|#\| *(?:{'|'.join(switches)}):) *([^,}}\s]*)", header
    )
    if any(value in ("FALSE", "F", "false") for value in values):
        return False
    return True if all(value in ("TRUE", "T", "true") for value in values) else None


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_STRING, text) else text
