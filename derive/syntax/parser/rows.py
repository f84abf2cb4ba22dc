"""Cuts a formula into lines, and a line into clauses, at what stands outside all brackets."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from derive.syntax.parser.atoms import CONNECTIVES, OPERAND_ENDS, MathAtom, split
from derive.syntax.parser.names import CONDITION, JOINING

_PUNCTUATION = frozenset((",", ".", ";", "gap"))
_ORDER = re.compile(r"\\mathrm\{(apply|expand|use|simplify|substitute|insert|factor|rearrange)\}")


class JoinedRow(NamedTuple):
    """A row with the rows that wrap it. Each column is a left and a right cell of an alignment."""

    columns: list[list[MathAtom]]
    labels: list[str]
    prose: list[MathAtom]  # the \intertext before it


class Clause(NamedTuple):
    before: list[MathAtom]  # the commas, spaces, arrows and words that lead to it
    atoms: list[MathAtom]

    @property
    def has_sign(self) -> bool:
        return has_sign(self.atoms)


def has_sign(atoms: list[MathAtom]) -> bool:
    return any(atom.kind == "sign" for atom in atoms)


def shield(atoms: list[MathAtom]) -> list[MathAtom]:
    """Each outermost pair of brackets as one `shielded` atom. A bracket without a partner hides nothing.

    A sign at which rows are aligned is never inside brackets, whatever was left open before it.
    """
    _find_angles(atoms)
    closes: dict[int, int] = {}
    opened: list[int] = []
    for index, atom in enumerate(atoms):
        if atom.kind == "open":
            opened.append(index)
        elif atom.kind == "close" and opened:
            closes[opened.pop()] = index
        elif atom.kind == "sign" and opened and atoms[index - 1].kind in ("&", "row"):
            opened.clear()
    out, index = [], 0
    while index < len(atoms):
        atom, end = atoms[index], closes.get(index, index)
        if end > index:
            atom = MathAtom("shielded", atom.text, atom.start, atoms[end].end, (atoms[index : end + 1],))
        out.append(atom)
        index = end + 1
    return out


def _find_angles(atoms: list[MathAtom]) -> None:
    """`<x, y>` is an inner product, where the `<` has no operand before it."""
    opening, has_comma = None, False
    for index, atom in enumerate(atoms):
        if atom.kind == "sign" and atom.text == ">" and opening and has_comma:
            opening.kind, atom.kind, atom.text = "open", "close", "<"
        if atom.kind in ("sign", "row", "gap", "words") or atom.text == "<":
            opens = atom.kind == "sign" and atom.text == "<"
            opening = atom if opens and (index == 0 or not _ends_operand(atoms[index - 1])) else None
            has_comma = False
        has_comma = has_comma or atom.kind == ","


def unshield(atoms: list[MathAtom]) -> list[MathAtom]:
    return [inner for atom in atoms for inner in (atom.args[0] if atom.kind == "shielded" else (atom,))]


def _ends_operand(atom: MathAtom) -> bool:
    return atom.kind in OPERAND_ENDS or atom.kind == "shielded"


def lines(atoms: list[MathAtom]) -> list[JoinedRow]:
    found: list[JoinedRow] = []
    signed = aligned = False  # whether the last line has a sign, and whether it is aligned at one
    waiting: list[str] = []
    prose: list[MathAtom] = []
    for row in split(shield(atoms), "row"):
        labels = [atom.text for atom in row if atom.kind == "label"]
        prose += [atom for atom in row if atom.kind == "intertext" and atom.text]
        row = [atom for atom in row if atom.kind not in ("label", "intertext")]
        if all(atom.kind in _PUNCTUATION or atom.kind == "&" for atom in row):
            (found[-1].labels if found else waiting).extend(labels)
            continue
        columns = _columns(row)
        if found and (wrapped := _wrapped(found[-1], row, signed, aligned)) is not None:
            wrapped += [atom for atom in columns[0] if atom.kind != "&"]
            found[-1].columns.extend(columns[1:])
            found[-1].labels.extend(labels)
            found[-1].prose.extend(prose)
            prose = []
            signed = signed or has_sign(row)
            continue
        found.append(JoinedRow(columns, waiting + labels, prose))
        waiting, prose, signed = [], [], has_sign(row)
        aligned = any({a.kind, b.kind} == {"&", "sign"} for a, b in pairwise(row))
    return found


def _columns(row: list[MathAtom]) -> list[list[MathAtom]]:
    """Every second `&` starts a column, except that of `&=&`, and one beside a sign that needs an operand."""
    columns: list[list[MathAtom]] = [[]]
    count = 0
    for index, atom in enumerate(row):
        if atom.kind == "&":
            column = columns[-1]
            if count % 2 and (not column[:-1] or column[-1].kind in CONNECTIVES) and len(columns) == 1:
                continue
            count += 1
            if count % 2 == 0:
                following = next((a for a in row[index : index + 4] if a.kind not in ("&", "gap")), atom)
                if following.kind not in ("+", "infix") or has_sign(row[index : index + 200]):
                    columns.append([])
                continue
        columns[-1].append(atom)
    return columns


def _wrapped(line: JoinedRow, row: list[MathAtom], signed: bool, aligned: bool) -> list[MathAtom] | None:
    """The column of `line` that this row carries on, if it is the rest of an expression."""
    column = line.columns[0]
    while len(column) > 1 and column[-1].kind in ("gap", "&"):
        column.pop()
    lead = next(index for index, atom in enumerate(row) if atom.kind not in ("&", "gap"))
    first, last = row[lead], column[-1] if column else row[lead]
    if first.kind == last.kind == "sign" and first.text == last.text and first is not last:
        column.pop()  # it is repeated after the break
        return column
    if first.kind in ("sign", "arrow", "words") or last.kind in _PUNCTUATION or last.kind in ("words", ":"):
        return None
    if last.kind in CONNECTIVES:
        if first.kind == last.kind and first.text == last.text:
            if first.text == "-":
                column.append(
                    MathAtom("error", "a minus ends one row and starts the next", first.start, first.end)
                )
            else:  # the sign is repeated after the break
                column.pop()
        return column
    if not has_sign(row):
        return column if first.kind != "dots" else None
    indented = any(atom.kind == "&" for atom in row[:lead])
    if first.kind == "infix" or (
        first.kind == "+" and (first.text == "+" or not signed or (indented and aligned))
    ):
        return column
    return None


def clauses(column: list[MathAtom]) -> list[Clause]:
    """The relations of one column, and the signless remarks between them."""
    found = [Clause([], [])]
    for index, atom in enumerate(column := _without_bar_of_remark(column)):
        before, atoms = found[-1]
        if not _separates(column, index, atoms):
            if atom.kind != "gap":
                atoms.append(atom)
        elif any(item.kind != "&" for item in atoms):
            found.append(Clause([atom], []))
        else:
            before.append(atom)
    return _rejoin(found)


def _without_bar_of_remark(column: list[MathAtom]) -> list[MathAtom]:
    """The lone bar of `a = b | expand` is a wide space."""
    bars = [index for index, atom in enumerate(column) if atom.kind == "bar"]
    if len(bars) != 1 or not has_sign(column[: bars[0]]):
        return column
    at = bars[0]
    word = next((index for index in range(at + 1, len(column)) if column[index].kind != "gap"), at)
    order = _ORDER.fullmatch(column[word].text)
    if not order and column[word].kind != "words":
        return column
    words = MathAtom("words", order[1] if order else column[word].text, column[word].start, column[word].end)
    return [*column[:at], MathAtom("gap", "", column[at].start, column[at].end), words, *column[word + 1 :]]


def _separates(column: list[MathAtom], index: int, clause: list[MathAtom]) -> bool:
    atom = column[index]
    if atom.kind in (",", ";", ":", "arrow"):
        return True
    if atom.kind not in ("gap", "words", ".", "sign"):
        return False
    previous = next((a for a in clause[:-3:-1] if a.kind != "&"), None)
    if atom.kind == "sign":  # a plain arrow often stands for ⇒, or points to a remark
        if atom.text not in ("to", "gets"):
            return False
        rest = column[index + 1 : index + 200]
        return previous is None or (
            has_sign(clause[-200:]) and (has_sign(rest) or [a.kind for a in rest[:1]] == ["words"])
        )
    following = next((a for a in column[index + 1 : index + 9] if a.kind not in ("&", "gap")), None)
    if atom.kind == ".":
        return following is None or following.spaced or column[index + 1].kind in ("gap", "words", "&")
    if atom.kind == "words" and CONDITION.match(atom.text):
        return True
    if previous is not None and not _ends_operand(previous):
        return False
    asks_for_operand = (
        following is not None and following.kind in CONNECTIVES and following.text not in ("to", "gets")
    )
    if atom.kind == "gap":
        return not asks_for_operand
    if JOINING.match(atom.text):
        return True
    # Other words are a remark only when they stand apart: "variance of x = 3" says nothing of x.
    if previous is not None or asks_for_operand:
        return False
    beside = [item.kind for item in column[max(index - 1, 0) : index + 2]]
    return (
        following is None
        or following.kind in ("words", "arrow", ":", ",", ".")
        or "gap" in beside
        or "&" in beside[1:]
    )


def _rejoin(found: list[Clause]) -> list[Clause]:
    r"""Puts back the commas of `i = 1, ..., n` and `A, B \in S`, and the spaces within a side."""
    signed = [clause.has_sign for clause in found]
    last_signed = max((index for index, flag in enumerate(signed) if flag), default=-1)
    out: list[Clause] = []
    open_ended = False  # the last clause is signless, and waits for the relation that it belongs to
    for index, clause in enumerate(found):
        kinds = {atom.kind for atom in clause.before}
        atoms = clause.atoms
        joins = False
        if out and atoms and kinds <= {",", "gap", ":"} and out[-1].atoms:
            previous = out[-1].atoms
            if ":" in kinds:
                joins = not signed[index] and not open_ended and kinds == {":"}
            elif open_ended:
                quantified = "gap" in kinds and any(atom.kind == "words" for atom in out[-1].before)
                joins = not quantified and ("," in kinds or not _is_remark(previous))
            elif not signed[index] and not _is_remark(atoms):
                listed = atoms[0].kind in ("number", "dots", "+") or previous[-1].kind == "dots"
                joins = (listed or index > last_signed) if kinds == {","} else kinds == {"gap"} or listed
        if joins:
            out[-1].atoms.extend([clause.before[0], *atoms])
            open_ended = open_ended and not signed[index]
        else:
            out.append(clause)
            open_ended = not signed[index]
    return out


def _is_remark(atoms: list[MathAtom]) -> bool:
    """An equation's number, a name in words, or a bracket that holds words, a size or a relation."""
    atoms = [atom for atom in atoms[:4] if atom.kind != "&"]
    if len(atoms) > 1 and atoms[0].kind == "bar":  # what is done to both sides, as in "| \cdot 2"
        return atoms[1].kind in ("words", "infix", ":") or atoms[1].text == "+" or _is_remark(atoms[1:2])
    if len(atoms) != 1:
        return False
    if atoms[0].kind != "shielded":
        return atoms[0].kind == "words" or (atoms[0].text.startswith(r"\mathrm") and len(atoms[0].text) > 10)
    inside = atoms[0].args[0][1:-1]
    return (
        len(inside) == 1
        or all(atom.kind in ("number", "infix", ".", "mark") for atom in inside)
        or any(atom.kind in ("words", "sign") or atom.text == "times" for atom in inside)
    )
