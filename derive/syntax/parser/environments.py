"""The handler for `\\begin`: matrices, cases, and the layouts of rows."""

from __future__ import annotations

from derive.syntax import vocabulary as v
from derive.syntax.parser.atoms import CONNECTIVES, MathAtom, split
from derive.syntax.parser.cursor import Cursor

_JOINING = frozenset((*CONNECTIVES, "&", "row"))


def environment(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    written = cursor.raw_argument()
    name = written.rstrip("*")
    closing = cursor.partners.get(first, cursor.stop)
    if not cursor.at <= closing < cursor.stop:
        return cursor.add("error", rf"\begin{{{name}}} is never closed", first)
    resume, option = cursor.at, cursor.option()
    if option and not _is_placement(written, "".join(cursor.words[option[0] : option[1]])):
        cursor.at = resume
    if name in v.WITH_COLUMNS:
        cursor.extent()
    body = cursor.atoms(cursor.at, closing, cursor.font)
    cursor.at = closing + 1
    if cursor.raw_argument().rstrip("*") != name:
        cursor.add("error", rf"\begin{{{name}}} is closed by the \end of another environment", first)
    return _place(cursor, name, body, first)


def _is_placement(name: str, option: str) -> bool:
    """Whether the brackets after the name of an environment are an option, and not the start of its body."""
    if name.rstrip("*") in ("dmath", "empheq"):
        return True
    if name.endswith("matrix*"):
        return option in ("l", "c", "r")
    return name.endswith(("ed", "edat", "array", "tabular")) and option in ("t", "c", "b")


def _place(cursor: Cursor, name: str, body: list[MathAtom], first: int) -> None:
    """An environment is a matrix, a choice between cases, or only a way to lay out rows."""
    before = cursor.out[-1] if cursor.out else None
    opened = before is not None and before.kind in ("open", "bar")
    if before and (before.kind, before.text) == ("open", "{") and _skip_right(cursor, "."):
        cursor.out.pop()
        name, before, opened = "cases", cursor.out[-1] if cursor.out else None, False
    has_sign = any(atom.kind == "sign" for atom in body)
    alone = before is None or before.kind in ("arrow", "row", "words", "gap", ":", "label")
    if name in v.CASES and not (alone and has_sign and all(map(_is_relation, split(body, "row")))):
        return cursor.add("cases", "", first, (body,))
    if name in v.MATRICES and (v.MATRICES[name] or opened or not has_sign):
        return cursor.add("matrix", v.MATRICES[name], first, tuple(split(body, "row")))
    if name.startswith("multline"):
        cursor.out += [atom for atom in body if atom.kind != "row"]
    elif name in v.ALIGNED or name in v.CASES or name in v.MATRICES:
        cursor.out += _with_cells_apart(body) if name in v.MATRICES else body
        cursor.add("row", "", cursor.at - 1)
        if not opened:
            _skip_right(cursor, r"\}")
    else:
        cursor.add("error", f"the environment {name} is not known", first)
        cursor.out += body
    return None


def _with_cells_apart(body: list[MathAtom]) -> list[MathAtom]:
    """In a table, two values in neighbouring cells are no product."""
    spaced = body[:1]
    for before, atom, after in zip(body, body[1:], (*body[2:], None), strict=False):
        spaced.append(atom)
        if atom.kind == "&" and after and _JOINING.isdisjoint((before.kind, after.kind)):
            spaced.append(MathAtom("gap", "", atom.end, atom.end))
    return spaced


def _is_relation(row: list[MathAtom]) -> bool:
    """Whether a row of cases is an equation of a system, and not a value with its condition."""
    kinds = [atom.kind for atom in row]
    return "&" not in kinds[1:] or "sign" in kinds[: kinds.index("&", 1) + 2]


def _skip_right(cursor: Cursor, delimiter: str) -> bool:
    resume = cursor.at
    if not (cursor.skip(r"\right") and cursor.skip(delimiter)):
        cursor.at = resume
    return cursor.at != resume
