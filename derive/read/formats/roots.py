"""The root file of a chapter, which has the preamble that the chapter lacks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from derive.read import limits
from derive.read.formats.collector import Collector, beside
from derive.read.formats.tex import Project, ReachedError
from derive.read.source import ReadError, Source, load

_FOLDERS_UP = 3
_NAMED_ROOT = re.compile(
    r"^%+ ?! ?TeX root ?= ?(.+)|^\\documentclass\[([^\]\n]+)\]\{subfiles\}", re.IGNORECASE | re.MULTILINE
)
_CLASS = re.compile(r"^[ \t]*\\(?:documentclass|begin\{document\})", re.MULTILINE)
_INPUT = re.compile(
    r"\\(?:input|include|subfile|(?:sub)?import\*?\{([^{}\n]*)\})\s*(?:\{([^{}\n]*)\}| ([\w./-]+))"
)


def read_tex(collector: Collector, source: Source) -> None:
    project = Project(collector, os.path.dirname(source.file))
    root = _find_root(source)
    if root is not None:
        project.folder, project.chapter = os.path.dirname(root), os.path.realpath(source.file)
        collector.quiet = True
        with suppress(ReachedError):
            collector.include([root], source.place(0), project.read, has_macros=True)
        collector.quiet, project.chapter, project.in_preamble = False, None, False
    project.read(source)


def _find_root(source: Source) -> str | None:
    folder, chapter = os.path.dirname(source.file), os.path.realpath(source.file)
    if named := _NAMED_ROOT.search(source.text, 0, 5000):
        name = (named[1] or named[2]).strip()
        root = beside(folder, name if name.lower().endswith(".tex") else name + ".tex")
        return root if os.path.realpath(root) != chapter else None
    if _CLASS.search(source.text):
        return None
    for _ in range(_FOLDERS_UP + 1):
        for name in _roots_in(os.path.abspath(folder), _stamp(folder or ".")):
            if chapter in _inputs_of(root := os.path.join(folder, name)):
                return root
        if os.path.exists(os.path.join(folder, ".git")):
            break
        folder = beside(folder, "..")
    return None


def _stamp(path: str) -> tuple[int, int]:
    try:
        status = os.stat(path)
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size


def _text(path: str) -> str:
    try:
        return load(path, limits.FILE_BYTES)
    except ReadError:
        return ""


@lru_cache(maxsize=256)
def _roots_in(folder: str, stamp: tuple[int, int]) -> list[str]:
    """`stamp` changes when a file is added, so a folder of chapters is searched once, and not for each."""
    try:
        names = sorted(name for name in os.listdir(folder) if name.lower().endswith(".tex"))
    except OSError:
        return []
    texts = ((name, _text(os.path.join(folder, name))) for name in names)
    return [name for name, text in texts if _CLASS.search(text) and _INPUT.search(text)]


@lru_cache(maxsize=1024)
def _names_input_by(path: str, stamp: tuple[int, int]) -> list[str]:
    names = [os.path.join(m[1] or "", (m[2] or m[3] or "").strip()) for m in _INPUT.finditer(_text(path))]
    return [name if name.lower().endswith(".tex") else name + ".tex" for name in names[: limits.INPUTS]]


def _inputs_of(root: str) -> Iterator[str]:
    pending = [os.path.realpath(root)]
    seen: set[str] = set()
    while pending and len(seen) < limits.INPUTS:
        path = pending.pop(0)
        for name in _names_input_by(path, _stamp(path)):
            for folder in (os.path.dirname(root), os.path.dirname(path)):
                if (found := os.path.realpath(os.path.join(folder, name))) not in seen:
                    seen.add(found)
                    pending.append(found)
                    yield found
