"""Whole processes, by the wall clock. Each function takes the run's settings and yields rows."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from typing import NamedTuple

from benchmarks import inputs
from benchmarks.table import Row, duration, in_units

DERIVE = (sys.executable, "-m", "derive")
_PAGES_TOGETHER = 20


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(*command, repeats, folder=None, statuses=(0,)):
    """The run of median length. A command that fails has measured nothing, and raises."""
    runs = sorted(_run(command, folder, statuses) for _ in range(repeats))
    return runs[len(runs) // 2]


def _run(command, folder, statuses):
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode()
    if process.returncode not in statuses:
        raise RuntimeError(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{text[-2000:]}")
    return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), text)


def _check(path, *flags, repeats):
    run = timed(*DERIVE, "check", "--format", "json", *flags, path, repeats=repeats, statuses=(0, 1))
    counts = Counter(json.loads(run.output)["summary"])
    return run, f"{counts['proved'] + counts['follows']:,} of {counts.total():,} steps proved"


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def start(run):
    yield in_units("`derive --help`", timed(*DERIVE, "--help", repeats=run.repeats).seconds, run.unit, 0.5)
    yield in_units(
        "`derive shell`, start and exit", timed(*DERIVE, "shell", repeats=run.repeats).seconds, run.unit
    )


def page(run):
    for what, path in (
        ("no directives", _write(run.folder / "page.md", inputs.page(0))),
        ("with directives", _write(run.folder / "page.tex", inputs.steps(16))),
    ):
        checked, proved = _check(path, repeats=run.repeats)
        yield in_units(f"`derive check`, one page, {what}", checked.seconds, run.unit, 1.5, proved)


def folder(run):
    pages = run.pages or run.folder / "pages"
    for number in range(0 if run.pages else 60):
        _write(pages / f"page{number}.md", inputs.page(number))
    (one, _), (two, proved) = (_check(pages, "--jobs", jobs, repeats=1) for jobs in "12")
    name = f"the pages in {pages.name}" if run.pages else "60 generated pages"
    yield in_units(f"`derive check`, {name}, two cores", two.seconds, run.unit, 20, proved)
    yield _on_two_cores(one, two)
    report = timed(*DERIVE, "check", "--format", "html", "--jobs", "2", pages, repeats=1, statuses=(0, 1))
    yield in_units("The same as an HTML report", report.seconds, run.unit)


def _on_two_cores(one, two):
    ratio = one.seconds / two.seconds
    return Row("The same on two cores against one", f"{ratio:.2f} times as fast", "1.7 times", ratio >= 1.7)


def _against(what, longer, shorter, note):
    ratio = longer.seconds / shorter.seconds
    return Row(what, f"{ratio:.2f} times ({duration(longer.seconds)}); {note}", "1.5 times", ratio <= 1.5)


def book(run):
    if run.book is None:
        yield Row(
            "`derive check`, a real book from its root file", "not measured: name one with `--book`", "14 T"
        )
        return
    one, two = (
        timed(*DERIVE, "check", "--jobs", jobs, run.book, repeats=1, statuses=(0, 1)) for jobs in "12"
    )
    name = "/".join(run.book.parts[-2:])
    summary = next(line for line in one.output.splitlines() if line.startswith(f"{run.book}: "))
    yield in_units(
        f"`derive check`, the book {name}, one core", one.seconds, run.unit, 14, summary.split(": ")[1]
    )
    yield _on_two_cores(one, two)


def chapters(run):
    for name, text in inputs.book(300).items():
        _write(run.folder / "book" / name, text)
    root, _ = _check(run.folder / "book" / "main.tex", repeats=1)
    alone, proved = _check(run.folder / "book" / "chapters", repeats=1)
    yield _against("A folder of 300 chapters against its root file", alone, root, proved)


def headings(run):
    files = sorted(run.pages.glob("*.md"))[:_PAGES_TOGETHER] if run.pages else []
    texts = [inputs.as_section(file.stem, file.read_text("utf-8")) for file in files]
    text = "\n".join(texts or map(inputs.page, range(_PAGES_TOGETHER)))
    parted, _ = _check(_write(run.folder / "parted.md", text), "--jobs", "1", repeats=1)
    whole, proved = _check(
        _write(run.folder / "whole.md", inputs.without_headings(text)), "--jobs", "1", repeats=1
    )
    kind = f"{len(files)} real" if files else f"{_PAGES_TOGETHER} generated"
    yield _against(f"{kind} pages in one file, with no headings against with them", whole, parted, proved)


def notebook(run):
    path = run.folder / "large.ipynb"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(inputs.notebook(84))
    checked, proved = _check(path, repeats=1)
    path.unlink()
    measured = f"{checked.megabytes:.0f} MB, {duration(checked.seconds)}; {proved}"
    yield Row("An 84 MB notebook that is mostly output", measured, "400 MB", checked.megabytes <= 400)


def watch(run):
    text = inputs.steps(1000)
    path = _write(run.folder / "watched.tex", text)
    command = (*DERIVE, "check", "--watch", path)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:

        def report():
            if not any(line.startswith("watching") for line in process.stderr):
                raise RuntimeError("derive check --watch ended")

        try:
            report()
            waits = []
            for edit in range(run.repeats):
                lines = text.splitlines(keepends=True)
                lines[len(lines) // 2] = inputs.steps(1, start=5000 + edit).splitlines(keepends=True)[-1]
                saved = time.perf_counter()
                path.write_text("".join(lines), "utf-8")
                report()
                waits.append(time.perf_counter() - saved)
        finally:
            process.terminate()
    yield in_units("`--watch`, one changed line of 1,000 steps", statistics.median(waits), run.unit, 1)


def scale(run):
    for noun, make, few in (("steps", inputs.steps, 1000), ("hypotheses", inputs.hypotheses, 50)):
        small, _ = _check(_write(run.folder / "small.tex", make(few)), repeats=1)
        large, proved = _check(_write(run.folder / "large.tex", make(10 * few)), repeats=1)
        ratio = large.seconds / small.seconds
        yield Row(
            f"{10 * few:,} {noun} against {few:,}",
            f"{ratio:.1f} times ({duration(large.seconds)}), {large.megabytes:.0f} MB; {proved}",
            "12 times, 500 MB",
            ratio <= 12 and large.megabytes < 500,
        )


def subjects(run):
    def row(what, subject, *flags):
        small, large = (
            timed(*DERIVE, "check", "-j1", *flags, _write(run.folder / "subject.md", text), repeats=1)
            for text in (inputs.paragraphs(subject, count) for count in (50, 500))
        )
        ratio = large.seconds / small.seconds
        measured = f"{ratio:.1f} times ({duration(large.seconds)}), {large.megabytes:.0f} MB"
        return Row(f"500 displays against 50: {what}", measured, "12 times", ratio <= 12)

    yield from (row(subject, subject) for subject in inputs.SUBJECTS)
    yield row("slips, with `--diff`", "slips", "--diff")
    yield row("derivatives, with `--suggest`", "derivatives", "--suggest")


def sheets(run):
    repeats = min(run.repeats, 3)
    built = timed(*DERIVE, "build", "--no-pdf", "--output", run.folder / "output", repeats=repeats)
    yield in_units("`derive build`, both sheets, without TeX", built.seconds, run.unit, 8)
    pytest = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
    tested = timed(*pytest, "--derive", "--pyargs", "derive.sheets", repeats=1, folder=run.folder)
    yield in_units("`pytest --derive`, both sheets", tested.seconds, run.unit)
