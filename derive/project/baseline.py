"""The findings that are already known. One is told by its text and its verdict, and not by its place."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from derive import syntax
from derive.document import Report, Settings, Step
from derive.project.configuration import SettingsError
from derive.project.merge import covered_by
from derive.report.diagnostic import diagnostics, fingerprint
from derive.report.json import dumps
from derive.syntax import limits
from derive.terms import Place

VERSION = 1


class Entry(NamedTuple):
    file: str  # from the baseline's folder, with forward slashes
    verdict: str
    step: str  # for the reader of a diff
    fingerprint: str


class Baseline:
    def __init__(self, path: str, *, may_be_new: bool = False) -> None:
        """Raises `SettingsError` if the file is damaged, or is missing and may not be."""
        self.path, self._folder = path, os.path.dirname(os.path.realpath(path))
        is_blank = not os.path.lexists(path) or (os.path.isfile(path) and not os.path.getsize(path))
        self.entries = [] if may_be_new and is_blank else self._read()
        self._name = cache(
            lambda file: Path(os.path.relpath(os.path.realpath(file), self._folder)).as_posix()
        )

    def _read(self) -> list[Entry]:
        if not os.path.lexists(self.path):
            raise self._error("does not exist; `--write-baseline` makes one")
        try:
            stored = json.loads(syntax.load_text(self.path, limits.FILE_BYTES))
        except syntax.ReadError as error:
            raise SettingsError(f"the baseline {error}", Place(self.path, 0)) from None
        except json.JSONDecodeError as error:
            raise self._error(f"is damaged: {error.msg}", error.lineno) from None
        except (RecursionError, ValueError):
            raise self._error("is damaged: its JSON is nested too deeply, or has a huge number") from None
        if not isinstance(stored, dict) or not isinstance(stored.get("findings"), list):
            raise self._error("is damaged, or is no baseline: it has no list of `findings`")
        if stored.get("version") != VERSION:
            raise self._error(
                f"has the version {stored.get('version')!r:.20}, and this derive reads version {VERSION}"
            )
        for number, found in enumerate(stored["findings"], 1):
            if not isinstance(found, dict) or not all(
                isinstance(found.get(key), str) for key in Entry._fields
            ):
                raise self._error(f"is damaged: finding {number} lacks one of {', '.join(Entry._fields)}")
        return [Entry(*(found[key] for key in Entry._fields)) for found in stored["findings"]]

    def _error(self, problem: str, line: int = 0) -> SettingsError:
        return SettingsError(f"the baseline {self.path} {problem}", Place(self.path, line))

    def _entry(self, step: Step) -> Entry:
        return Entry(
            self._name(step.file), str(step.verdict), " ".join(step.source.split()), fingerprint(step)
        )

    def _files(self, reports: Iterable[Report]) -> set[str]:
        """The files of which these reports say all."""
        whole = (report for report in reports if report.steps or not report.errors)
        return {self._name(file) for report in whole for file in covered_by(report)}

    def applied(
        self, reports: Sequence[Report], settings: Settings, check: Callable[[str], Report]
    ) -> list[Report]:
        """The reports with the known findings silenced. An entry serves once, so one more copy is new.

        It also serves in another file, if its own has lost that step. `check` is asked about such a file.
        """
        unused = Counter((entry.file, entry.fingerprint) for entry in self.entries)
        homes: dict[str, list[str]] = {}
        for file, mark in unused:
            homes.setdefault(mark, []).append(file)

        def take(file: str, mark: str) -> bool:
            unused[file, mark] -= 1
            return unused[file, mark] >= 0

        findings = _findings(reports, settings)
        known = {id(step) for step in findings if take(self._name(step.file), fingerprint(step))}
        seen = self._files(reports)
        for step in (step for step in findings if id(step) not in known):
            for file in homes.get(mark := fingerprint(step), ()):
                if file not in seen and os.path.isfile(path := os.path.join(self._folder, file)):
                    for still in check(path).steps:
                        take(self._name(still.file), fingerprint(still))
                seen.add(file)
                if take(file, mark):
                    known.add(id(step))
                    break
        return [
            replace(r, steps=tuple(replace(s, silenced="baseline") if id(s) in known else s for s in r.steps))
            for r in reports
        ]

    def write(self, reports: Sequence[Report], settings: Settings) -> int:
        """Stores the findings, and returns how many it holds. Entries of files that were not checked stay."""
        checked = self._files(reports)
        others = (entry for entry in self.entries if entry.file not in checked)
        kept = [entry for entry in others if os.path.exists(os.path.join(self._folder, entry.file))]
        entries = sorted((*kept, *map(self._entry, _findings(reports, settings))))
        text = dumps({"version": VERSION, "findings": [entry._asdict() for entry in entries]})
        # A run that is stopped half-way leaves the old file whole.
        draft = Path(self._folder, f".{os.path.basename(self.path)}.{os.getpid()}")
        try:
            draft.write_text(text, "utf-8", newline="\n")
            draft.replace(os.path.realpath(self.path))
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise self._error(f"cannot be written: {error.strerror}") from None
        return len(entries)


def _findings(reports: Iterable[Report], settings: Settings) -> list[Step]:
    return [
        found.step for report in reports for found in diagnostics(report, settings) if found.level != "none"
    ]
