"""The rows that the benchmark prints."""

from typing import NamedTuple


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self):
        met = "" if self.met is None else "yes" if self.met else "no"
        return f"| {self.what} | {self.measured} | {self.target} | {met} |"


HEADER = "| Interface and input | Measured | Target | Met |\n|---|---|---|---|"


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.{1 if seconds < 0.1 else 0}f} ms"


def in_units(what, seconds, unit, most=None, note=""):
    """A time as a multiple of T, against a bound if it has one."""
    measured = f"{seconds / unit:.2f} T ({duration(seconds)}){f'; {note}' if note else ''}"
    return Row(what, measured) if most is None else Row(what, measured, f"{most:g} T", seconds <= most * unit)
