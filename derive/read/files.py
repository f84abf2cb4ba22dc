"""From a path to a document."""

from __future__ import annotations

import os

from derive.read import limits
from derive.read.formats.collector import Collector
from derive.read.items import Document
from derive.read.source import ReadError, Source, load, tidy

SUFFIXES = (".tex", ".md", ".qmd", ".rmd", ".ipynb")  # compare with the suffix in lower case
_ALSO = {".markdown": ".md", ".ltx": ".tex", ".latex": ".tex"}  # read when named, and not sought in folders


def read_document(path: str | os.PathLike[str]) -> Document:
    """Raises `ReadError` when the file itself cannot be read. Lesser troubles are `Problem` items."""
    path = os.fspath(path)
    suffix = _suffix(path) if os.path.isfile(path) else ""
    return _read(Source(path, load(path, limits.NOTEBOOK_BYTES if suffix == ".ipynb" else limits.FILE_BYTES)))


def read_text(text: str, path: str = "document.tex") -> Document:
    """As if `text` were saved at `path`."""
    return _read(Source(path, tidy(text).replace("\0", "\ufffd")))


def _suffix(path: str) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in SUFFIXES and suffix not in _ALSO:
        raise ReadError(f"{path} is not of a kind that derive reads: .tex, .md, .qmd, .Rmd or .ipynb")
    return _ALSO.get(suffix, suffix)


def _read(source: Source) -> Document:
    # Each format's patterns take milliseconds to compile, so only the one in use is imported.
    collector, suffix = Collector(source.file), _suffix(source.file)
    if suffix == ".tex":
        from derive.read.formats.roots import read_tex

        read_tex(collector, source)
    else:
        from derive.read.formats import markdown, notebook

        markdown.prepare(collector)
        (notebook.read_notebook if suffix == ".ipynb" else markdown.read_markdown)(collector, source)
    return collector.document()
