r"""TeX's conditionals. Text under `\iffalse` is a comment; under a false flag, definitions are."""

from __future__ import annotations

import re

_BRANCH = re.compile(r"%[^\n]*|\\(if(?!f\b|thenelse)[a-zA-Z@]*|else|fi)(?![a-zA-Z])|\\.")


class Branches:
    def __init__(self) -> None:
        # For each open conditional, its name and whether TeX takes this branch: None where we cannot tell.
        self._open: list[tuple[str, bool | None]] = []
        self._untaken = 0

    @property
    def any_open(self) -> bool:
        return bool(self._open)

    @property
    def taken(self) -> bool:
        return not self._untaken

    def step(self, name: str, holds: bool | None, text: str, at: int) -> int | None:
        r"""Where to go on after `\if...`, `\else` or `\fi`. None when a branch to be skipped never ends."""
        if name in ("else", "fi"):
            test, holds = self._open.pop() if self._open else ("", None)
            self._untaken -= holds is False
            if name == "fi" or not test:
                return at
            skips, name, holds = test == "iftrue", test, None if holds is None else not holds
        else:
            skips = name == "iffalse"
        if skips:
            end = _branch_end(text, at)
            if end is None or end[1] == "fi":
                return end.end() if end else None
            at, holds = end.end(), True
        self._open.append((name, holds))
        self._untaken += holds is False
        return at


def _branch_end(text: str, at: int) -> re.Match[str] | None:
    depth = 0
    for match in _BRANCH.finditer(text, at):
        word = match[1] or ""
        if depth == 0 and word in ("else", "fi"):
            return match
        is_macro = text.startswith("{", match.end())  # such as \iftoggle{..}, which has no \fi
        depth += (word.startswith("if") and not is_macro) - (word == "fi")
    return None
