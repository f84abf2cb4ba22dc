"""Times every interface, and prints a Markdown table. T is the time of `python -c "import sympy"`."""

import argparse
import gc
import os
import platform
import sys
import tempfile
import traceback
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks import processes
from benchmarks.table import HEADER, Row, duration
from derive.pool import cores

# Processes come first: on Linux a child's peak memory starts from that of the parent that forked it.
PARTS = {
    **dict.fromkeys(("start", "page", "folder", "book", "chapters", "headings"), "processes"),
    **dict.fromkeys(("notebook", "watch", "scale", "subjects", "sheets"), "processes"),
    **dict.fromkeys(("pcr", "answers", "fixed_sizes", "editor", "against_sympy"), "calls"),
    **dict.fromkeys(("against_integrate", "against_math_verify", "slowest"), "calls"),
}


def settings():
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)} (default: all)")
    parser.add_argument("--repeats", type=int, default=7, help="runs of each short process (default: 7)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth claim")
    parser.add_argument("--pages", type=Path, metavar="DIR", help="real pages, in place of generated ones")
    parser.add_argument("--book", type=Path, metavar="FILE", help="the root file of a real book")
    run = parser.parse_args()
    if unknown := [part for part in run.parts if part not in PARTS]:
        parser.error(f"no part is called {unknown[0]}")
    return run


def processor():
    described = Path("/proc/cpuinfo").read_text().splitlines() if sys.platform == "linux" else []
    models = (line.partition(":")[2].strip() for line in described if line.startswith("model name"))
    return next(models, platform.machine())


def main():
    run = settings()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or idle threads count as CPU time
    run.unit = processes.timed(sys.executable, "-c", "import sympy", repeats=run.repeats).seconds
    software = f"Python {platform.python_version()}, SymPy {version('sympy')}"
    print(f"T is {duration(run.unit)} on {processor()}, {cores()} cores, {platform.system()}, {software}.\n")
    print(HEADER, flush=True)
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        run.folder = Path(folder)
        for part in (part for part in PARTS if part in run.parts or not run.parts):
            try:
                module = import_module(f"benchmarks.{PARTS[part]}")
                if PARTS[part] == "calls":
                    module.warm_up()
                    gc.collect()  # or a part pays for what a peer has left behind
                for row in getattr(module, part)(run):
                    print(row, flush=True)
            except Exception:
                traceback.print_exc()
                print(Row(part, "failed to run", met=False), flush=True)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
