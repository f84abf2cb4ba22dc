"""Colour, progress, and text that cannot drive the terminal."""

from __future__ import annotations

import os
import sys
import unicodedata
from typing import TextIO

_CODES = {"bold": "1", "red": "1;31", "green": "32", "yellow": "1;33", "blue": "1;34", "dim": "2"}


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def uses_colour(stream: TextIO) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR")


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if colour and text else text


def printable(text: str) -> str:
    """One harmless character for each of `text`, so that columns stay where they were."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def width(text: str) -> int:
    """The number of terminal cells that printable text takes."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def clear_screen() -> None:
    if is_terminal(sys.stdout):
        sys.stdout.write("\x1b[2J\x1b[H")


class Progress:
    """One line on standard error, if that is a terminal, which is erased at the end."""

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self.show("")

    def show(self, text: str) -> None:
        if is_terminal(sys.stderr):
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            sys.stderr.write(f"\r\x1b[K{printable(text)[: columns - 1]}")
            sys.stderr.flush()
