"""The proved repairs as a patch, for `git apply` or `patch -p1`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from pathlib import Path

from derive.document import Replacement, Report, Settings
from derive.report.diagnostic import diagnostics

_BYTE_ORDER_MARK = "\ufeff"


def render(reports: Sequence[Report], settings: Settings) -> bytes:
    """The files' own bytes stand in it, so that it applies whatever their line ends and their encoding."""
    edits: dict[str, set[Replacement]] = {}
    unsaved = {file: text for report in reports for file, text in report.unsaved.items()}
    for report in reports:
        for found in diagnostics(report, settings):
            if found.edit and found.level != "none" and not found.is_meant_wrong:
                edits.setdefault(found.edit.file, set()).add(found.edit)
    # Neither tool follows a path that leads out of its folder.
    folder = os.path.commonpath([os.getcwd(), *(os.path.dirname(os.path.abspath(file)) for file in edits)])
    parts = [] if folder == os.getcwd() else [f"Apply this patch in {os.path.relpath(folder)}\n"]
    for file, own in edits.items():
        old = unsaved[file] if file in unsaved else Path(file).read_bytes().decode("utf-8", "surrogateescape")
        parts += _diff(Path(os.path.relpath(file, folder)).as_posix(), old, _repaired(old, sorted(own)))
    return "".join(parts).encode("utf-8", "surrogateescape")


def _repaired(text: str, edits: Sequence[Replacement]) -> str:
    """The text with the edits, less each that overlaps an earlier one or cannot be placed."""
    starts = [int(text.startswith(_BYTE_ORDER_MARK)), *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
    pieces, reached = [], 0
    for _, (line, column, end_line, end_column), new in edits:
        start, end = starts[line - 1] + column - 1, starts[end_line - 1] + end_column - 1
        before = text[starts[line - 1] : end]
        # A broken sequence of several bytes was one column to the reader.
        is_placed = len(before.encode("utf-8", "surrogateescape").decode("utf-8", "replace")) == len(before)
        if is_placed and start >= reached:
            pieces += [text[reached:start], new]
            reached = end
    return "".join((*pieces, text[reached:]))


def _diff(name: str, old: str, new: str) -> Iterator[str]:
    names = [f"{side}/{name}" for side in "ab"]
    if re.search(r'[\x00-\x1f"\\]', name):
        names = [
            '"' + re.sub(r'[\x00-\x1f"\\]', lambda c: f"\\{ord(c[0]):03o}", each) + '"' for each in names
        ]
    elif " " in name:
        names = [f"{each}\t" for each in names]  # the tab tells where the name ends
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    for line in unified_diff(before, after, names[0], names[1]):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
