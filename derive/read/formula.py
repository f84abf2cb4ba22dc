"""A piece of mathematics in a source, parsed when it is first asked for."""

from __future__ import annotations

from derive.read.source import Place, Source
from derive.read.syntax import Chain, Node


class Formula:
    """`text` is the author's own, and begins at `offset` in `source.text`."""

    def __init__(self, source: Source, offset: int, text: str) -> None:
        self.source, self.offset, self.text = source, offset, text

    @property
    def chains(self) -> tuple[Chain, ...]:
        """Never raises: what cannot be read is an `error` side. Equal `key`s give the same tuple."""
        raise NotImplementedError

    @property
    def key(self) -> tuple[str, int]:
        """Equal for formulas with the same text and the same macros, wherever they stand."""
        return self.text, 0

    def expression(self) -> Node:
        """The whole text as one node: commas give a `list`, and a sign a `relation`."""
        raise NotImplementedError

    def part(self, start: int, end: int | None = None) -> Formula:
        """`text[start:end]` as a formula of its own, with the same macros."""
        return Formula(self.source, self.offset + start, self.text[start:end])

    def place(self, offset: int = 0) -> Place:
        return self.source.place(self.offset + offset)


def read_formula(text: str, name: str = "<string>") -> Formula:
    """A bare string of LaTeX mathematics."""
    return Formula(Source(name, text), 0, text)
