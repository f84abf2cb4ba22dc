"""SARIF 2.1.0, in the subset that GitHub code scanning reads."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from os import fsencode
from pathlib import Path
from typing import Any
from urllib.parse import quote

from derive.document import Extent, Report, Settings
from derive.report.diagnostic import Diagnostic, diagnostics, fingerprint
from derive.report.policy import notices
from derive.report.summary import summary

# For each kind of finding: its usual level, its title, what it means, and what to do.
_RULES = {
    "refuted": (
        "error", "False step", "A counterexample meets every hypothesis and fails this step.",
        "Correct the step, or state the missing hypothesis with `derive: assume`.",
    ),
    "ill-formed": (
        "error", "Step without a value", "Two shapes do not fit, or a part does not exist or diverges.",
        "Look for a lost transpose, a product in the wrong order, or a missing bound.",
    ),
    "suspect": (
        "warning", "Likely slip", "In the inferred context this step fails, and looks like a slip.",
        "Correct the step, or declare its context; `derive check --suggest` prints what was inferred.",
    ),
    "not-refuted": (
        "error", "Marked wrong but not refuted", "No step of a display marked `wrong` is shown to be false.",
        "Remove the `wrong` directive, or declare the display's symbols so that it can be refuted.",
    ),
    "tested": (
        "note", "Step not proved", "The step held on every instance tried, but no proof was found.",
        "Split the step into smaller ones.",
    ),
    "unknown": (
        "note", "Step not checked", "The step is unread, out of scope or out of budget.",
        "Declare its symbols with `derive: let`, or mark the display with `derive: skip`.",
    ),
    "input": (
        "error", "Problem with the input", "A file could not be read in full, or a directive is not valid.",
        "The message names the cause.",
    ),
}  # fmt: skip


def render(reports: Sequence[Report], settings: Settings) -> str:
    results = []
    for report in reports:
        for level, notice in notices(report, settings):
            file, line, column = notice.place
            results.append(_result("input", level, notice.message, file, Extent.at(max(line, 1), column)))
        copies: Counter[tuple[str, str]] = Counter()
        for found in (found for found in diagnostics(report, settings) if found.level != "none"):
            copies[found.step.file, (mark := fingerprint(found.step))] += 1
            marks = {"derive/v1": mark, "primaryLocationLineHash": f"{mark}:{copies[found.step.file, mark]}"}
            results.append({**_finding(found), "partialFingerprints": marks, **_fixes(found)})
    run = {
        "tool": {"driver": {"name": "derive", "version": version("derive"), "rules": _rules()}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"summary": summary(reports)},
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1) + "\n"


def _rules() -> list[dict[str, Any]]:
    return [
        {
            "id": name,
            "shortDescription": {"text": title},
            "fullDescription": {"text": meaning},
            "help": {"text": remedy},
            "defaultConfiguration": {"level": level},
        }
        for name, (level, title, meaning, remedy) in _RULES.items()
    ]


def _finding(found: Diagnostic) -> dict[str, Any]:
    lines = [found.headline, *(f"{label}: {text}" for label, text, _ in found.evidence)]
    if found.step.cell is not None:
        lines.append(f"in cell {found.step.cell}")
    return _result(found.kind.replace(" ", "-"), found.level, "\n".join(lines), found.step.file, found.span)


def _fixes(found: Diagnostic) -> dict[str, Any]:
    if found.edit is None or found.step.outcome.repair is None:
        return {}
    file, extent, text = found.edit
    replacement = {"deletedRegion": _region(extent), "insertedContent": {"text": text}}
    change = {"artifactLocation": {"uri": _uri(file)}, "replacements": [replacement]}
    return {
        "fixes": [{"description": _message(found.step.outcome.repair.advice), "artifactChanges": [change]}]
    }


def _region(extent: Extent) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), extent, strict=True))


def _message(text: str) -> dict[str, str]:
    # SARIF reads `[text](target)` as a link, and `{0}` as a placeholder.
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _result(rule: str, level: str, message: str, file: str, extent: Extent) -> dict[str, Any]:
    region = _region(extent)
    return {
        "ruleId": rule,
        "ruleIndex": list(_RULES).index(rule),
        "level": level,
        "message": _message(message),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": _uri(file)}, "region": region}}],
    }


def _uri(file: str) -> str:
    """Relative where it can be, since GitHub matches paths from the repository's root."""
    path = Path(file)
    if path.is_absolute() and not path.is_relative_to(Path.cwd()):
        return path.as_uri()
    return quote(fsencode((path.relative_to(Path.cwd()) if path.is_absolute() else path).as_posix()))
