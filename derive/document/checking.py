"""Checks one file."""

from __future__ import annotations

from os import PathLike

from derive.document.steps import Report


class Memory:
    """Outcomes kept between runs, so that only what an edit touched is checked again."""


def check_file(path: str | PathLike[str], memory: Memory | None = None) -> Report:
    """Never raises for a fault in the file: that goes into `Report.errors`."""
    return Report(str(path))
