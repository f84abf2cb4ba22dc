"""Verifies sheets and writes them. Nothing is written until everything has passed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from derive.export import figures
from derive.export.document import Document
from derive.export.files import SIGNATURE, existing, publish
from derive.export.pages import html_page, tex_page
from derive.export.pdf import HOW_TO_GET_TEX, TexError, compile_pdf, has_tex
from derive.report import json
from derive.sheet import Checked, Exercise, Report, Sheet, SheetError, Trial
from derive.sheet.errors import authors_code

Progress = Callable[[int, int, str], object]


@dataclass
class Build:
    failures: list[Checked | Trial]  # if there are any, nothing was written
    summary: dict[str, int]
    errata: int  # printed forms that were refuted or ill-formed
    written: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tex_errors: list[str] = field(default_factory=list)


def build(
    sheets: Sequence[Sheet],
    output: Path | str = "output",
    *,
    strict: bool = False,
    solutions: bool = True,
    pdf: bool = True,
    progress: Progress = lambda done, total, title: None,
) -> Build:
    """Raises `SheetError` for a fault in a sheet's code, and `OutputError` if the files cannot be written."""
    folder = Path(output)
    _refuse_clashes(sheets)
    exercises = list(dict.fromkeys(exercise for sheet in sheets for exercise in sheet.exercises))
    total = len(exercises) + len(sheets) + pdf
    reports: dict[Exercise, Report] = {}
    for exercise in exercises:
        progress(len(reports), total, exercise.title)
        reports[exercise] = exercise.verify()
    documents = [Document(sheet, reports, solutions) for sheet in sheets]
    record = _record(sheets, reports)
    built = Build(
        [failure for report in reports.values() for failure in report.failures(strict)],
        json.summary(record["steps"]),
        sum(erratum.passes() for report in reports.values() for erratum in report.errata),
    )
    if built.failures:
        return built
    files: dict[str, bytes] = {}
    for done, document in enumerate(documents, len(exercises)):
        progress(done, total, f"setting {document.name}")
        files |= _files(document, folder)
    if pdf and has_tex():
        progress(total - 1, total, "running pdflatex")
        files |= _pdfs(documents, files, built)
    elif pdf:
        built.notes.append(HOW_TO_GET_TEX)
    files["verification.json"] = json.dumps(
        {"generator": SIGNATURE, **record, "summary": built.summary}
    ).encode()
    built.notes += publish(folder, files)
    built.written = [folder / name for name in files]
    for name in (f"{document.name}.pdf" for document in documents):
        if name not in files and (folder / name).exists():
            built.notes.append(f"{folder / name} is from an earlier build")
    return built


def _refuse_clashes(sheets: Sequence[Sheet]) -> None:
    for position, sheet in enumerate(sheets):
        if any(other.name.casefold() == sheet.name.casefold() for other in sheets[:position]):
            raise SheetError(
                f"two sheets are named {sheet.name}, and one would overwrite the other", sheet.place
            )
        if not sheet.exercises:
            raise SheetError(f"the sheet {sheet.name} has no exercise", sheet.place)


def _files(document: Document, folder: Path) -> dict[str, bytes]:
    drawings = {}
    for figure, file in document.figures.items():
        with authors_code(figure.place):
            drawings[figure] = figures.render(figure.draw, figure.height, existing(folder / file))
    html = html_page(document, {figure: drawing.svg for figure, drawing in drawings.items()})
    return {
        f"{document.name}.tex": tex_page(document).encode(),
        **{document.figures[figure]: drawing.pdf for figure, drawing in drawings.items()},
        f"{document.name}.html": html.encode(),
    }


def _pdfs(documents: Sequence[Document], files: dict[str, bytes], built: Build) -> dict[str, bytes]:
    pdfs = {}
    with ThreadPoolExecutor() as pool:
        for name, job in [(each.name, pool.submit(compile_pdf, each.name, files)) for each in documents]:
            try:
                pdfs[f"{name}.pdf"] = job.result()
            except TexError as error:
                built.tex_errors.append(str(error))
    return pdfs


def _record(sheets: Sequence[Sheet], reports: dict[Exercise, Report]) -> dict[str, list[json.Record]]:
    record: dict[str, list[json.Record]] = {"steps": [], "errata": [], "trials": []}
    for sheet in sheets:
        for exercise in sheet.exercises:
            report, origin = reports[exercise], {"sheet": sheet.name, "exercise": exercise.name}
            for key, steps in (("steps", report.steps), ("errata", report.errata)):
                record[key] += [
                    {**json.step_record(step.place, step.source, step.outcome), **origin, "part": step.part}
                    for step in steps
                ]
            record["trials"] += [
                {
                    **trial.place._asdict(),
                    "kind": trial.kind,
                    "message": trial.message,
                    **origin,
                    "part": trial.part,
                }
                for trial in report.trials
            ]
    return record
