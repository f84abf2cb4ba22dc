"""Where mathematics ends, in TeX and in Markdown alike."""

from __future__ import annotations

import re
from functools import lru_cache

from derive.read.collector import Collector
from derive.read.source import Source
from derive.read.vocabulary import DISPLAYS

DISPLAY_NAME = rf"(?:{'|'.join(DISPLAYS)})\*?"
BLANK_LINE = re.compile(r"\n[ \t]*\n")
_PROSE_LINE = re.compile(
    r"^[ \t]*(?:#+ |<!--|[^\\\n%]{0,80}?[A-Za-z]{3,},? [a-z]{2,})|^[A-Z][a-z]+\W*$", re.M
)
_QUOTE_MARKS = re.compile(r"\n[ \t]*(?:>[ \t]?)+")
_LABEL = re.compile(r" *(?:\{#([\w:.-]+)[^}\n]{0,200}\}|\(([\w:.-]+)\)(?= *\n| *$))")
_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\\[": r"\\]"}


@lru_cache(maxsize=256)
def _ends(opener: str, closers: tuple[str, ...], comments: bool) -> re.Pattern[str]:
    def pattern(delimiter: str) -> str:
        return re.escape(delimiter).replace(r"\{", r"\s*\{") + (
            "(?![a-zA-Z])" if delimiter[-1].isalpha() else ""
        )

    again = pattern(opener) + (r"(?![\d.\-]+[a-z]{2}\])" if opener == r"\\[" else "")
    passed = r"\\.|%[^\n]*" if comments else r"\\."
    return re.compile(rf"(?P<close>{'|'.join(map(pattern, closers))})|(?P<again>{again})|{passed}", re.DOTALL)


def find_end(
    text: str, at: int, opener: str, closers: tuple[str, ...], comments: bool
) -> tuple[int, int] | int:
    """The range of the closing delimiter. Where there is none, the place at which the search gave up."""
    for match in _ends(opener, closers, comments).finditer(text, at):
        if match.lastgroup == "close":
            return match.span()
        if match.lastgroup == "again":
            return match.start()
    return len(text)


def read_display(
    collector: Collector,
    source: Source,
    opening: re.Match[str],
    closers: tuple[str, ...] = (),
    tex: bool = True,
) -> int:
    """Reads the display that `opening` starts, and gives the place after it."""
    text, opener = source.text, re.sub(r"\s", "", opening[0])
    is_bare = opener in _CLOSERS
    closers = closers or (_CLOSERS.get(opener) or opener.replace("begin", "end", 1),)
    found = find_end(text, opening.end(), opener, closers, tex)
    stop = found if isinstance(found, int) else found[0]
    blank = BLANK_LINE.search(text, opening.end(), stop)
    # The next `$$` may be the start of another display. It is, if a paragraph of words comes before it.
    strayed = opener == "$$" and blank and (tex or _PROSE_LINE.search(text, blank.end(), stop))
    if isinstance(found, int) or strayed:
        end = blank.start() if blank else stop
        collector.unclosed(source, opening, end)
        return end
    start, end = (opening.end(), found[0]) if is_bare else (opening.start(), found[1])
    body = text[start:end]
    labels: tuple[str, ...] = ()
    after = found[1]
    if not tex:
        if text[text.rfind("\n", max(start - 200, 0), start) + 1 : start][:200].lstrip().startswith(">"):
            body = _QUOTE_MARKS.sub(lambda marks: marks[0].replace(">", " "), body)
        if label := _LABEL.match(text, after):
            labels, after = (label[1] or label[2],), label.end()
    collector.display(source, start, body, labels)
    return after
