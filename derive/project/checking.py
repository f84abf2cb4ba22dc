"""Checks documents under their project's settings. The command line, pytest and the server all come here."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from derive import syntax
from derive.document import Memory, Notice, Report, Settings, check_file
from derive.project.baseline import Baseline
from derive.project.configuration import Configuration, Configurations, SettingsError
from derive.report.diagnostic import diagnostics
from derive.terms import Place

_IDLE_IGNORE = "this `ignore` silences nothing; it belongs at the end of a row that has a finding"


class Checker:
    """One run. It reads each settings file once, so a later run needs a new one."""

    def __init__(self, settings: Settings, paths: Sequence[str] = ()) -> None:
        """Raises `SettingsError` for an option that cannot be used."""
        self.settings = settings
        self.configurations = Configurations(settings, paths)

    def _configuration(self, file: str) -> Configuration:
        """Its settings, or none at all if they cannot be used, which `check` reports."""
        try:
            return self.configurations.of(file)
        except SettingsError:
            return Configuration()

    def is_excluded(self, file: str) -> bool:
        return self._configuration(file).excludes(file)

    def settings_file(self, file: str) -> str | None:
        return self._configuration(file).file

    def check(self, file: str, memory: Memory | None = None, lines: range | None = None) -> Report:
        """A report even if derive itself fails, so that the other files are still checked."""
        if os.path.isdir(file):
            if not os.access(file, os.R_OK | os.X_OK):
                return Report.failed(file, "cannot read this folder: permission denied")
            return Report(file, warnings=(Notice("this folder has no documents", Place(file, 0)),))
        try:
            found = self.configurations.of(file)
            return self._under(found, check_file(file, memory, found.preamble, lines))
        except SettingsError as error:
            return _unusable(error, file)
        except Exception as error:
            return Report.crashed(file, error)

    def _under(self, found: Configuration, report: Report) -> Report:
        """The report without the files that are excluded, and with a warning for each idle `ignore`."""
        left_out = {file for file in report.files if found.excludes(file)} - {report.file}
        report = replace(report.without(left_out.__contains__), fail_on=found.fail_on)
        if report.ignores:
            loud = replace(report, steps=tuple(replace(step, silenced="") for step in report.steps))
            used = {said.step.ignore for said in diagnostics(loud, self.settings) if said.level != "none"}
            ignores = (place for place in report.ignores if place.file not in left_out)
            idle = (Notice(_IDLE_IGNORE, place) for place in ignores if place not in used)
            report = replace(report, warnings=(*report.warnings, *idle))
        files = (*report.files, *filter(None, (found.file, found.baseline)))
        return replace(report, files=files, unsaved=syntax.unsaved_texts(report.files))

    def with_baselines(self, reports: Sequence[Report]) -> list[Report]:
        """The reports with the known findings silenced, and one more for each baseline that is unusable."""
        done = list(reports)
        sharing: dict[str, list[int]] = {}
        for position, report in enumerate(reports):
            if path := self._configuration(report.file).baseline:
                sharing.setdefault(path, []).append(position)
        for path, positions in sharing.items():
            try:
                silenced = Baseline(path).applied(
                    [reports[at] for at in positions], self.settings, self.check
                )
            except SettingsError as error:
                done.append(_unusable(error, path))
                continue
            for position, report in zip(positions, silenced, strict=True):
                done[position] = report
        return done


def _unusable(error: SettingsError, file: str) -> Report:
    return Report(file, errors=(error.notice,), files=(file, error.notice.place.file))
