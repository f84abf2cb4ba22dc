"""Many chapters of one root are checked through it, since each alone would follow all that comes before."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from derive import syntax
from derive.document import Report
from derive.project.checking import Checker

_FEWEST = 4


def shared_roots(checker: Checker, roots: Mapping[str, str]) -> dict[str, list[str]]:
    """From chapters and their roots, each root that is the cheaper way to check some, with those chapters."""
    groups: dict[str, list[str]] = {}
    for chapter, root in roots.items():
        if checker.settings_file(chapter) == checker.settings_file(root) and not checker.is_excluded(root):
            groups.setdefault(root, []).append(chapter)
    return {root: chapters for root, chapters in groups.items() if _is_cheaper(root, chapters)}


def _is_cheaper(root: str, chapters: Sequence[str]) -> bool:
    """A chapter alone reads what comes before it, and after a directive it checks that too."""
    if len(chapters) < _FEWEST:
        return False
    try:
        has_many = len(chapters) ** 2 >= _FEWEST * len(syntax.inputs_of(root))
        return has_many or bool(syntax.read_document(chapters[-1]).context)
    except syntax.ReadError:
        return False


def only_of(chapters: Collection[str], report: Report) -> Report:
    """The report on a root, with what these chapters have in it and with the root's own errors."""
    outside, real = syntax.outside_of(report.file, chapters), cache(os.path.realpath)
    others = outside - {real(report.file)}
    return replace(
        report.without(lambda file: real(file) in outside),
        files=tuple(file for file in report.files if real(file) not in outside),
        errors=tuple(notice for notice in report.errors if real(notice.place.file) not in others),
    )
