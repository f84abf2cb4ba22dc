"""Audits many generated claims, and reports each wrong verdict, crash and hang."""

import argparse
import gc
import signal
import sys
import time
import traceback
from collections import Counter
from functools import partial
from multiprocessing import Pool
from random import Random

from auditing import audit, make_case


class Hang(BaseException):
    pass


def _interrupt(*_):
    raise Hang


def examine(number, seed, patience):
    """The number, whether it is true by construction, the verdict, the faults, the time and the claim."""
    case = make_case(Random(f"{seed} {number}"))
    signal.signal(signal.SIGVTALRM, _interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, patience)
    start = time.process_time()
    try:
        verdict, faults = audit(case)
    except Hang:
        verdict, faults = "hang", [f"no answer in {patience} s of CPU\n{traceback.format_exc(-4)}"]
    except Exception:
        verdict, faults = "crash", [traceback.format_exc(-4)]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return number, case.is_true, verdict, faults, time.process_time() - start, repr(case)


def main():
    parser = argparse.ArgumentParser(prog="scripts/soundness", description=__doc__)
    parser.add_argument("claims", type=int, nargs="?", default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=int, default=0, help="the number of the first claim, to replay one")
    parser.add_argument("--jobs", type=int, default=None, help="processes; by default one for each core")
    parser.add_argument("--patience", type=float, default=10, help="seconds of CPU that make a hang")
    parser.add_argument(
        "--show", default="", help="also list the true claims with these verdicts: tested,unknown"
    )
    options = parser.parse_args()
    verdicts, findings, slowest = {True: Counter(), False: Counter()}, 0, (0, 0)
    numbers = range(options.start, options.start + options.claims)
    gc.set_threshold(200_000, 50, 100)
    with Pool(options.jobs) as pool:
        results = pool.imap(partial(examine, seed=options.seed, patience=options.patience), numbers, 20)
        for number, is_true, verdict, faults, seconds, text in results:
            verdicts[is_true][verdict] += 1
            findings += bool(faults)
            slowest = max(slowest, (seconds, number))
            if faults or (is_true and verdict in options.show.split(",")):
                print(f"claim {number}, {verdict}: {text}", *faults, sep="\n    ", flush=True)
    for is_true, title in ((True, "true rewrites"), (False, "near misses")):
        print(
            f"{title}: "
            + ", ".join(f"{count} {verdict}" for verdict, count in verdicts[is_true].most_common())
        )
    print(f"claim {slowest[1]} took longest, {slowest[0]:.1f} s")
    print(f"{options.claims} claims, seed {options.seed}: {findings} findings")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())
