"""`derive check --watch`: checks again the files that a save has touched."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence

from derive.cli.discover import documents
from derive.document import Memory, Report
from derive.report.terminal import Progress, clear_screen

# Polling needs no watcher to restart when an `\input` is added, and works on network drives.
_POLL_SECONDS, _SETTLE_SECONDS = 0.025, 0.01
_POLLS_BETWEEN_LISTINGS = 40

Stamps = dict[str, tuple[int, int, int] | None]


def watch(
    paths: Sequence[str], check: Callable[[str, Memory], Report], show: Callable[[Sequence[Report]], int]
) -> int:
    """Runs until Ctrl-C, which is its usual end and not a failure."""
    memory = Memory()
    checked: dict[str, tuple[Report, Stamps]] = {}
    try:
        files = documents(paths)
        while True:
            with Progress() as progress:
                for file in files:
                    if file not in checked or _has_changed(checked[file][1]):
                        progress.show(f"checking {file}")
                        # Stamps are taken first, so that a save during the check is not missed.
                        before = _stamps(checked[file][1] if file in checked else [file])
                        report = check(file, memory)
                        after = _stamps((file, *report.files))
                        checked[file] = report, {name: before.get(name, after[name]) for name in after}
            checked = {file: checked[file] for file in files}
            clear_screen()
            show([report for report, _ in checked.values()])
            print("watching for changes; Ctrl-C to stop", file=sys.stderr, flush=True)
            files = _wait(paths, files, [stamps for _, stamps in checked.values()])
    except KeyboardInterrupt:
        return 0


def _wait(paths: Sequence[str], files: list[str], stamps: Sequence[Stamps]) -> list[str]:
    """Returns the documents, once one of them has changed, appeared or gone."""
    while True:
        for _ in range(_POLLS_BETWEEN_LISTINGS):
            time.sleep(_POLL_SECONDS)
            if any(map(_has_changed, stamps)):
                time.sleep(_SETTLE_SECONDS)  # editors save in several steps
                return documents(paths)
        if (listed := documents(paths)) != files:
            return listed


def _has_changed(stamps: Stamps) -> bool:
    return _stamps(stamps) != stamps


def _stamps(files: Iterable[str]) -> Stamps:
    stamps: Stamps = {}
    for file in files:
        try:
            status = os.stat(file)
            stamps[file] = status.st_mtime_ns, status.st_size, status.st_ino
        except (OSError, ValueError):
            stamps[file] = None
    return stamps
