"""The text of a file, and the way from an offset in it to a line and a column."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple


class ReadError(ValueError):
    """The file cannot be read at all. The message names the file and the cause."""


class Place(NamedTuple):
    """A place in the user's own file. All count from 1; `cell` is None outside notebooks."""

    file: str
    line: int
    column: int
    cell: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Source:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(self.file, line, offset - self._line_starts[line - 1] + 1)

    def line_at(self, offset: int) -> tuple[str, int]:
        """The line to show for an offset, and the offset's index in it. In a notebook, the cell's line."""
        starts = self._line_starts
        line = bisect_right(starts, offset)
        end = starts[line] - 1 if line < len(starts) else len(self.text)
        return self.text[starts[line - 1] : end], offset - starts[line - 1]
