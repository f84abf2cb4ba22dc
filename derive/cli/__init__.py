"""The `derive` command. Each subcommand imports what it needs, so that `--help` is instant."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from derive.cli.arguments import parse

INTERRUPTED, CLOSED_PIPE = 130, 141  # as a shell reports SIGINT and SIGPIPE
_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line and returns its exit status."""
    options = parse(argv)
    if options.command == "shell":
        from derive.shell import main as shell

        return shell()
    # Our matrices are tiny: threads only slow the start, and make forking unsafe.
    for name in _BLAS_THREADS:
        os.environ.setdefault(name, "1")
    # Imports and checks make many objects that last, and looking through them for cycles frees little.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if options.command == "build":
            from derive.cli.build import run
        else:
            from derive.cli.check import run
        status = run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return CLOSED_PIPE
    except OSError as error:
        _discard_output()
        print(
            f"error: cannot write {error.filename or 'the output'}: {error.strerror or error}",
            file=sys.stderr,
        )
        return 2
    return status


def _discard_output() -> None:
    """Python flushes standard output once more as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
