"""The reports of one run, with all that they share said once."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from derive.document import Notice, Report, Step
from derive.report.evidence import count
from derive.syntax.formats.roots import MARKDOWN
from derive.terms import Place

Said = TypeVar("Said", Step, Notice)

_MOST_NAMED = 12
_IN_TEX = (
    "with `\\newcommand` in the preamble, a .sty file beside the document or a file named under `macros`"
)
_IN_MARKDOWN = (
    "with `\\newcommand` in the page, in a file named under `macros`, or in the project's settings "
    "(_quarto.yml, _config.yml, myst.yml, conf.py, _output.yml or the MathJax configuration)"
)


def merged(reports: Sequence[Report]) -> list[Report]:
    return _with_missing_macros(_without_repeats(_without_included(reports)))


def covered_by(report: Report) -> set[str]:
    """The real paths of the files of which the report says all. One on some chapters leaves out the rest."""
    shown = {report.file, *(display.file for display in report.displays)}
    return set(map(os.path.realpath, shown)) & set(map(os.path.realpath, report.files))


def _without_included(reports: Sequence[Report]) -> list[Report]:
    """The reports, less that of a file which another one has `\\input`, and so has checked in its context."""
    kept = dict(enumerate(reports))
    position = {os.path.realpath(report.file): at for at, report in kept.items()}
    for at, report in enumerate(reports):
        if at in kept:
            for file in covered_by(report):
                if (included := position.get(file, at)) != at:
                    kept.pop(included, None)
    return list(kept.values())


def _without_repeats(reports: Sequence[Report]) -> list[Report]:
    """Each step and notice of a shared file stays only in the first report that has it with that outcome."""
    seen: set[Hashable] = set()
    real = cache(os.path.realpath)

    def new(items: Sequence[Said], key: Callable[[Said], Hashable]) -> tuple[Said, ...]:
        kept = tuple(item for item in items if key(item) not in seen)
        seen.update(map(key, kept))
        return kept

    def of_notice(notice: Notice) -> Hashable:
        return real(notice.place.file), *notice.place[1:], notice.message

    def of_step(step: Step) -> Hashable:
        # The mark `wrong` is about a whole chain, which must therefore stay whole.
        owner = id(step) if step.mark == "wrong" else None
        return real(step.file), step.line, step.column, step.source, step.verdict, step.mark, owner

    kept = []
    for report in reports:
        steps = new(report.steps, of_step)
        warnings, errors = new(report.warnings, of_notice), new(report.errors, of_notice)
        if steps or warnings or errors or not (report.steps or report.errors):
            kept.append(replace(report, steps=steps, warnings=warnings, errors=errors))
    return kept


def _with_missing_macros(reports: list[Report]) -> list[Report]:
    """With one warning, at the first use, on all the commands that keep steps from being read."""
    lacking = [
        (number, step, names)
        for number, report in enumerate(reports)
        for step in report.steps
        if (names := report.missing_macros(step))
    ]
    own = [(number, step) for number, step, _ in lacking if reports[number].displays[step.display].undefined]
    if not own:
        return reports
    uses = Counter(name for _, _, names in lacking for name in names)
    number, first = own[0]
    report = reports[number]
    place = report.displays[first.display].undefined[0][1]
    notice = Notice(_advice([name for name, _ in uses.most_common()], len(lacking), place), place)
    return [*reports[:number], replace(report, warnings=(*report.warnings, notice)), *reports[number + 1 :]]


def _advice(names: list[str], steps: int, place: Place) -> str:
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"
    way = _IN_MARKDOWN if place.file.lower().endswith((*MARKDOWN, ".ipynb")) else _IN_TEX
    lacking = f"{count(steps, 'step')} could not be read for lack of {count(len(names), 'macro')}"
    return f"{lacking}: {listed}. Define {'it' if len(names) == 1 else 'them'} {way}"
