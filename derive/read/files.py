"""From a path to a document."""

from __future__ import annotations

import os

from derive.read.items import Document

SUFFIXES = (".tex", ".md", ".qmd", ".rmd", ".ipynb")  # compare with the suffix in lower case


def read_document(path: str | os.PathLike[str]) -> Document:
    """Raises `ReadError` when the file itself cannot be read. Lesser troubles are `Problem` items."""
    raise NotImplementedError


def read_text(text: str, path: str = "document.tex") -> Document:
    """As if `text` were saved at `path`."""
    raise NotImplementedError
