from pathlib import Path
from typing import NamedTuple

import pytest

from derive.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `derive` with some arguments, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Writes a TeX document in which A and B are n×n, and x is a vector. Its own lines start at 3."""

    def document(name, *lines):
        declarations = (
            r"% derive: let A, B \in \mathbb{R}^{n \times n}",
            r"% derive: let x \in \mathbb{R}^n",
        )
        path = Path(tmp_path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join((*declarations, *lines, "")), "utf-8")
        return name

    return document
