"""Spare cores decide a document's sections from the last one back, and hand over what they have worked out.

They only fill the memory. One walk from the start still decides every step, so no verdict depends on them.
"""

from __future__ import annotations

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any

from derive.infer import Section
from derive.verify import Memory

Gate = Callable[[Section], bool]  # asked before a section is entered, and again before each of its lines
Walk = Callable[[Gate], object]
Path = tuple[Section, ...]  # from the root to a section

_FEWEST_LINES = 100  # that are worth a process
_MOST_SCOUTS = 3  # the walk cannot use more


def scouted(root: Section, walk: Walk, memory: Memory) -> AbstractContextManager[Gate]:
    """The gate for the true walk. `walk` is what a scout runs, in its own copy of everything."""
    paths = list(_paths((root,)))
    lines = sum(1 for path in paths for _ in path[-1].lines)
    if memory.jobs == 1 or lines < _FEWEST_LINES or sys.platform != "linux":  # only there is a fork safe
        return nullcontext(lambda section: True)
    return _with_scouts(paths, walk, memory)


@contextmanager
def _with_scouts(paths: list[Path], walk: Walk, memory: Memory) -> Iterator[Gate]:
    import multiprocessing
    from queue import Empty

    from derive.pool import cores

    context, count = multiprocessing.get_context("fork"), min((memory.jobs or cores()) - 1, _MOST_SCOUTS)
    answers, reached = context.Queue(), context.RawValue("i", 0)
    numbers = {path[-1]: number for number, path in enumerate(paths)}
    shares = (list(enumerate(paths))[::-1][start::count] for start in range(count))
    scouts = [
        context.Process(target=_scout, args=(share, walk, memory, answers, reached), daemon=True)
        for share in shares
    ]

    def enter(section: Section) -> bool:
        reached.value = max(reached.value, numbers[section])
        # One that is killed as it writes would leave half a message to wait for.
        with suppress(Empty):
            while all(scout.exitcode in (None, 0) for scout in scouts):
                memory.learn(pickle.loads(answers.get_nowait()))
        return True

    try:
        with suppress(OSError):  # no more processes are allowed
            for scout in scouts:
                scout.start()
        yield enter
    finally:
        for scout in scouts:
            if scout.is_alive():
                scout.kill()
                scout.join()


def _paths(path: Path) -> Iterator[Path]:
    yield path
    for entry in path[-1].entries:
        if isinstance(entry, Section):
            yield from _paths((*path, entry))


def _scout(share: list[tuple[int, Path]], walk: Walk, memory: Memory, answers: Any, reached: Any) -> None:
    from derive.pool import become_worker

    become_worker()
    handed = memory.count()

    def hand_over() -> None:
        nonlocal handed
        if new := memory.since(handed):
            handed = memory.count()
            answers.put(pickle.dumps(new))

    def gate(path: Path, section: Section) -> bool:
        hand_over()  # line by line, since the true walk may come to this section before it is done
        return section in path

    for number, path in share:
        if number <= reached.value:
            return
        if next(path[-1].lines, None) is None:
            continue
        before = [(line, line.site.outcome, line.claims) for section in path for line in section.lines]
        with suppress(Exception):  # the true walk meets the same fault, and reports it
            walk(partial(gate, path))
            hand_over()
        for line, outcome, claims in before:
            line.site.outcome, line.claims = outcome, claims
