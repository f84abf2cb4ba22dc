"""What the worker knows of the open documents, and its answers to the editor."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from ctypes import c_longlong
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeVar

from lsprotocol import types
from pygls.uris import from_fs_path

from derive import syntax
from derive.document import DEFAULTS, Extent, Memory, Report, Step
from derive.document.suggest.pasting import as_line
from derive.project.checking import Checker
from derive.project.merge import merged
from derive.report.diagnostic import Diagnostic, diagnostics
from derive.report.policy import notices
from derive.server.buffers import Buffer, View
from derive.server.worker import Superseded
from derive.verify import Verdict

Answer = TypeVar("Answer")

DIRECTIVES = "Add the directives that derive has inferred"
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_MOST_STEPS_AT_ONCE = 100  # past it, an edit gets a preview, and directives wait until they are chosen


class InterruptibleMemory(Memory):
    """Gives up between two steps if newer text has come."""

    def __init__(self, latest: c_longlong) -> None:
        super().__init__()
        self._latest, self.edition = latest, 0

    @property
    def is_superseded(self) -> bool:
        return self._latest.value != self.edition

    def recall(self, key: object, compute: Callable[[], Answer]) -> Answer:
        if self.is_superseded:
            self.abandon()
            raise Superseded
        return super().recall(key, compute)


@dataclass
class _Checked:
    path: str
    report: Report
    buffer: Buffer
    steps: list[Diagnostic]  # those in the document's own file

    @property
    def findings(self) -> list[types.Diagnostic]:
        found = (_finding(step, self.buffer) for step in self.steps if step.level != "none")
        return [*_notices(self), *found]


class Session:
    def __init__(self, latest: c_longlong) -> None:
        self.memory = InterruptibleMemory(latest)
        self._checked: dict[str, _Checked] = {}

    def _check(self, view: View, lines: range | None = None) -> _Checked:
        checker = Checker(DEFAULTS)
        with syntax.unsaved(view.texts):
            reports = [] if checker.is_excluded(view.path) else [checker.check(view.path, self.memory, lines)]
            report, *unusable = checker.with_baselines(merged(reports)) or [Report(view.path)]
        errors = (*report.errors, *(error for baseline in unusable for error in baseline.errors))
        report = replace(report, errors=errors)
        steps = [found for found in diagnostics(report, DEFAULTS) if found.step.file == view.path]
        return _Checked(view.path, report, Buffer(view.texts[view.path], view.encoding), steps)

    def _current(self, view: View) -> _Checked:
        known = self._checked.get(view.path)
        if known is None or known.buffer.text != view.texts[view.path]:
            self.findings(view)
        return self._checked[view.path]

    def close(self, path: str) -> None:
        self._checked.pop(path, None)
        self.memory.forget(path)

    def findings(self, view: View) -> tuple[list[types.Diagnostic], set[str]]:
        """The document's findings, and the files that they depend on."""
        checked = self._checked[view.path] = self._check(view)
        return checked.findings, set(map(os.path.abspath, checked.report.files))

    def preview(self, view: View) -> list[types.Diagnostic] | None:
        """New findings for the edited sections and the old ones elsewhere, if the whole would take long."""
        old = self._checked.get(view.path)
        if old is None or not old.report.has_inference or len(old.steps) <= _MOST_STEPS_AT_ONCE:
            return None
        changed, added = Buffer(view.texts[view.path], view.encoding).change_since(old.buffer)
        if not changed and not added:
            return None
        new = self._check(view, range(changed.start + 1, changed.stop + 1))
        redone = {found.span.line - 1 for found in new.steps}
        kept = []
        for found in old.findings:
            if found.range.start.line >= changed.stop - added:
                found.range.start.line += added
                found.range.end.line += added
            elif found.range.start.line >= changed.start:
                continue
            if found.range.start.line not in redone:
                kept.append(found)
        return [*kept, *new.findings]

    def hover(self, view: View, position: types.Position) -> types.Hover | None:
        """The verdict of the step under the cursor. A side between two signs belongs to the first."""
        checked = self._current(view)
        near = _touching(checked, types.Range(position, position))
        on_sign = (found for found in near if _meets(checked.buffer.span(found.span), position, position))
        found = next(on_sign, near[0] if near else None)
        if found is None:
            return None
        reasons = "\n".join((found.headline, *(f"{label}: {text}" for label, text, _ in found.evidence)))
        text = f"**{found.kind}**\n\n{_fenced(reasons)}"
        return types.Hover(
            types.MarkupContent(types.MarkupKind.Markdown, text), checked.buffer.span(found.span)
        )

    def actions(self, view: View, selection: types.Range, can_resolve: bool) -> list[types.CodeAction]:
        """A quick fix for each proved repair on the selected lines, and one for the inferred directives."""
        checked, quick = self._current(view), types.CodeActionKind.QuickFix
        lines = types.Range(
            types.Position(selection.start.line, 0), types.Position(selection.end.line + 1, 0)
        )
        near, actions = _touching(checked, lines), []
        for found in near:
            edit, repair = found.edit, found.step.outcome.repair
            if (
                edit
                and repair
                and edit.file == view.path
                and found.level != "none"
                and not found.is_meant_wrong
            ):
                change = types.TextEdit(checked.buffer.span(edit.extent), edit.text)
                edits = types.WorkspaceEdit({view.uri: [change]})
                actions.append(
                    types.CodeAction(
                        repair.advice, quick, [_finding(found, checked.buffer)], True, edit=edits
                    )
                )
        if can_resolve and len(checked.report.steps) > _MOST_STEPS_AT_ONCE:
            if any(found.step.verdict is Verdict.FOLLOWS for found in checked.steps):
                actions.append(types.CodeAction(DIRECTIVES, quick, data=view.uri))
        elif (pasted := self.directives(view)).changes:
            actions.append(types.CodeAction(DIRECTIVES, quick, edit=pasted))
        return actions

    def directives(self, view: View) -> types.WorkspaceEdit:
        """The edit that pastes all that `--suggest` prints."""
        checked = self._current(view)
        self.memory.resume(view.path)
        changes: dict[str, list[types.TextEdit]] = {}
        for (file, line), said in groupby(checked.report.inferred, key=lambda notice: notice.place[:2]):
            start = types.Position(line - 1, 0)
            text = "".join(as_line(notice.message, file) + checked.buffer.line_end for notice in said)
            uri = view.uri if file == view.path else from_fs_path(os.path.abspath(file)) or file
            changes.setdefault(uri, []).append(types.TextEdit(types.Range(start, start), text))
        return types.WorkspaceEdit(changes)


def _finding(found: Diagnostic, buffer: Buffer) -> types.Diagnostic:
    message = f"{found.kind}: {found.with_advice}"
    return types.Diagnostic(
        buffer.span(found.span), message, _SEVERITIES[found.level], found.kind, source="derive"
    )


def _notices(checked: _Checked) -> Iterator[types.Diagnostic]:
    """Errors in other files, such as the settings, stand on the first line."""
    for level, notice in notices(checked.report, DEFAULTS):
        file, line, column = notice.place
        if file == checked.path:
            at, message = checked.buffer.rest_of_line(line, column), notice.message
        elif level == "error":
            at, message = checked.buffer.rest_of_line(1, 1), f"{notice.where}: {notice.message}"
        else:
            continue
        yield types.Diagnostic(at, message, _SEVERITIES[level], source="derive")


def _touching(checked: _Checked, selection: types.Range) -> list[Diagnostic]:
    """The steps whose sides or sign the selection touches."""
    start, end = selection.start, selection.end
    wholes = ((found, _whole(found.step, found.span)) for found in checked.steps)
    on_lines = ((found, at) for found, at in wholes if at.line <= end.line + 1 and start.line < at.end_line)
    return [found for found, at in on_lines if _meets(checked.buffer.span(at), start, end)]


def _whole(step: Step, sign: Extent) -> Extent:
    return Extent(*(step.left or sign)[:2], *(step.right or sign)[2:])


def _meets(span: types.Range, start: types.Position, end: types.Position) -> bool:
    return span.start <= end and start <= span.end


def _fenced(text: str) -> str:
    """The text as a block of code, in which nothing of the author's is taken for Markdown."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
