"""Finds the sheets that a Python file defines."""

from __future__ import annotations

import re
import sys
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from derive.sheet.errors import SheetError, authors_code
from derive.sheet.sheet import Sheet
from derive.terms import Place


def looks_like_sheet(path: Path | str) -> bool:
    """Whether the file makes a `Sheet` at its top level. It is read, and not run."""
    source = Path(path).read_bytes()
    return b"derive" in source and bool(re.search(rb"(?m)^\w[\w :.]*= *(\w+\.)*Sheet\(", source))


def load(path: Path | str) -> list[Sheet]:
    """Runs the file as Python would, with its folder on the path, and returns its sheets."""
    file, folder = str(path), str(Path(path).resolve().parent)
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        raise SheetError(f"cannot read {file}: {error.strerror}") from error
    if Path(path).suffix.lower() != ".py":
        raise SheetError(f"{file} is not a Python file; `derive check` verifies documents")
    module = ModuleType(f"derive_sheet_{sha256(bytes(Path(path).resolve())).hexdigest()[:12]}")
    module.__file__ = file
    sys.modules[module.__name__] = module
    sys.path.insert(0, folder)
    try:
        with authors_code(Place(file, 1)):
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    finally:
        sys.path.remove(folder)
    found = [value for value in vars(module).values() if isinstance(value, Sheet)]
    # A sheet that the file only imports, to borrow from it, is not the one to build.
    sheets = list(dict.fromkeys([sheet for sheet in found if sheet.place.file == file] or found))
    if not sheets:
        raise SheetError(f"{file} defines no sheet: it needs a line such as `sheet = derive.Sheet(...)`")
    return sheets
