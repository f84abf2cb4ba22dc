"""`derive build`: verifies sheets and writes them."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from derive.export import Build, OutputError, build
from derive.report.findings import count, tally_text
from derive.report.terminal import Progress
from derive.sheet import Sheet, SheetError, load


def run(options: Namespace) -> int:
    try:
        with Progress() as progress:
            progress.show("loading the sheets")
            built = build(
                _sheets(options.sheets),
                Path(options.output),
                strict=options.strict,
                solutions=not options.questions,
                pdf=not options.no_pdf,
                progress=lambda done, total, title: progress.show(f"[{done}/{total}] {title}"),
            )
    except (SheetError, OutputError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return _show(built)


def _sheets(paths: list[str]) -> list[Sheet]:
    if paths:
        return [sheet for path in paths for sheet in load(path)]
    from derive.sheets import SHEETS

    return list(SHEETS)


def _show(built: Build) -> int:
    for failure in built.failures:
        print(failure.explain(), end="\n\n")
    for lines in built.tex_errors:
        print(f"error: {lines}", file=sys.stderr)
    for path in built.written:
        print(f"wrote {path}")
    for note in built.notes:
        print(f"note: {note}")
    errata = f"; {built.errata} printed in the errata shown to be wrong" if built.errata else ""
    print(f"{tally_text(built.summary) or 'no steps'}{errata}")
    if built.failures:
        print(f"{count(len(built.failures), 'failure')}: nothing was written")
    return int(bool(built.failures or built.tex_errors))
