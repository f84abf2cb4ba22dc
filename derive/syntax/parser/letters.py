"""Handlers for letters, numbers, fonts and text."""

from __future__ import annotations

import re
import string
from itertools import pairwise

from derive.syntax import vocabulary as v
from derive.syntax.macros.tokens import TWO_FORMS
from derive.syntax.parser.atoms import MathAtom
from derive.syntax.parser.cursor import Cursor
from derive.syntax.parser.names import ITALIC_WORDS, is_name, letter_name, lost_command, word_atom

LATIN = frozenset(string.ascii_letters)
DIGITS_AND_POINT = frozenset(string.digits + ".")
_WIDE = frozenset((*v.SPACES, *v.GAPS, r"\,", r"\hspace", "&"))
_FUNCTIONS = ("log", "exp", "sin", "cos", "tan", "det")
_HALVES = {(r"\mathbb{V}", "ar"): "var", (r"\mathbb{C}", "ov"): "cov"}
_NUMBER = re.compile(r"\d+(?:(?:\\,|\{,\})\d{3}(?!\d))*(?:\.\d+)?|\.\d+")


def letter(cursor: Cursor, word: str) -> None:
    first = last = cursor.at - 1
    if first == 0 or cursor.words[first - 1] not in LATIN or cursor.font in ("mathrm", "mathsf"):
        while last + 1 < cursor.stop and cursor.words[last + 1] in LATIN:
            last += 1
    if last > first or cursor.font == "mathrm":
        run = "".join(cursor.words[first : last + 1])
        cursor.at = last + 1
        if _is_applied(cursor) and _completes_operator(cursor, run):
            return None
        if cursor.font in ("mathrm", "mathsf", "mathit") or (run in v.OPERATOR_WORDS and _is_applied(cursor)):
            return cursor.add(*word_atom(run), first)
        if _is_function(cursor, run):
            return cursor.add(*word_atom(run), first)
        if run[1:] in _FUNCTIONS and _is_applied(cursor):  # as in ylog(p)
            cursor.at = first + 1
            cursor.add("symbol", letter_name(word, cursor.font), first)
            cursor.at = last + 1
            return cursor.add(*word_atom(run[1:]), first + 1)
        if cursor.font != "subscript" and _is_word(cursor, run, first):
            return cursor.add("words", run, first)
        if cursor.font != "subscript" and lost_command(run, cursor.peek()):
            return cursor.add("error", f"`{run}` looks like a command that lost its backslash", first)
        cursor.at = first + 1
    return cursor.add("symbol", letter_name(word, cursor.font), first)


def _is_function(cursor: Cursor, run: str) -> bool:
    """Whether italic letters name a function of the fraction or the group after them, or the Gamma law."""
    if run == "Gamma":
        return _is_applied(cursor)
    return run in _FUNCTIONS and (cursor.peek() == "{" or cursor.peek() in v.FRACTIONS)


def _is_word(cursor: Cursor, run: str, first: int) -> bool:
    """Whether italic letters are a word between formulas: a usual one, which spaces set off."""
    if run not in ITALIC_WORDS:
        return False
    before = next((word for word in reversed(cursor.words[max(first - 3, 0) : first]) if word != " "), "")
    spaced = [word in _WIDE for word in (before, cursor.peek())]
    return all(spaced) if len(run) < 3 else any(spaced)


def _is_applied(cursor: Cursor) -> bool:
    return cursor.peek() in v.OPENERS or cursor.peek() in v.SIZES


def _completes_operator(cursor: Cursor, letters: str) -> bool:
    r"""Joins the two halves of `\mathbb{V}\mathrm{ar}`."""
    name = _HALVES.get((cursor.out[-1].text, letters)) if cursor.out else None
    if name:
        last = cursor.out[-1]
        last.kind, last.text, last.end = "operator", name, max(last.end, cursor.tokens[cursor.at - 1][2])
    return name is not None


def greek(cursor: Cursor, word: str) -> None:
    name = v.LETTERS[TWO_FORMS[word][0] if word in TWO_FORMS else word]
    cursor.add("symbol", letter_name(name, cursor.font), cursor.at - 1)


def number(cursor: Cursor, word: str) -> None:
    first = last = cursor.at - 1
    while last < min(cursor.stop, first + 2000) and cursor.words[last] in DIGITS_AND_POINT:
        last += 1
        for separator in ([r"\,"], ["{", ",", "}"]):
            if cursor.words[last : min(last + len(separator), cursor.stop)] == separator:
                last += len(separator)
    text = "".join(cursor.words[first:last])
    match = _NUMBER.match(text)
    if match is None or (word == "." and cursor.follows_operand()):
        dots = len(text) - len(text.lstrip("."))
        cursor.at = first + dots
        return cursor.add("dots" if dots > 1 else ".", "", first)
    cursor.at = first + len(match[0].replace(r"\,", ","))
    digits = re.sub(r"[^\d.]", "", match[0])
    if re.match(r"e(-|\+0)?\d", cursor.ahead(4)):
        return cursor.add("error", "this may be a power of ten, or a multiple of e", first)
    if digits in ("0", "1") and cursor.font in ("bold", "mathbb"):
        return cursor.add("symbol", letter_name(digits, cursor.font), first)
    return cursor.add("number", digits, first)


def styled(cursor: Cursor, word: str) -> None:
    first, font = cursor.at - 1, v.FONTS[word]
    cursor.skip("*")
    start, stop = cursor.extent()
    words = [word for word in cursor.words[start : min(stop, start + 100)] if word not in v.SPACES]
    text = "".join(word for word in words if word not in v.IGNORED)
    if _completes_operator(cursor, text):
        return None
    if text in v.OPERATOR_WORDS and _is_applied(cursor):
        return cursor.add(*word_atom(text), first)
    if font == "mathrm" and len(text) > 1 and re.fullmatch(r"[a-zA-Z][a-zA-Z0-9.\-]*", text):
        return cursor.add(*word_atom(text), first)
    if font != "bold" and cursor.font.startswith("bold"):
        font = "bold" if font in ("mathrm", "mathit") and len(text) == 1 else f"{font} bold"
    elif font == "bold" and cursor.font in ("mathcal", "mathbb", "mathscr", "mathfrak"):
        font = f"{cursor.font} bold"
    return cursor.splice(cursor.atoms(start, stop, font), first)


def switch(cursor: Cursor, word: str) -> None:
    cursor.font = v.FONT_SWITCHES[word]


def text(cursor: Cursor, word: str) -> None:
    """Words, with any mathematics between dollars in them."""
    first = cursor.at - 1
    start, stop = cursor.extent()
    words = cursor.words[start:stop]
    font = "bold" if r"\boldmath" in words else cursor.font
    dollars = [index for index in range(start, stop) if cursor.words[index] in ("$", r"\(", r"\)")]
    edges = [start - 1, *dollars[: len(dollars) // 2 * 2], stop]
    atoms: list[MathAtom] = []
    for number, (left, right) in enumerate(pairwise(edges)):
        if number % 2:
            atoms += cursor.atoms(left + 1, right, font)
        else:
            atoms += _words(cursor, left + 1, right, len(edges) == 2)
    if len(edges) > 2 and any(atom.kind == "words" for atom in atoms):  # a remark, and no step
        return cursor.add("words", "".join(words).strip(), first)
    if len(atoms) == 1:
        return cursor.add(atoms[0].kind, atoms[0].text, first, atoms[0].args)
    return cursor.splice(atoms, first)


def _words(cursor: Cursor, start: int, stop: int, alone: bool) -> list[MathAtom]:
    words = cursor.words[start:stop]
    bold = r"\bf" in words
    kept = [
        " " if word in v.SPACES else word
        for word in words
        if word == " " or not (word in v.IGNORED or word in v.FONT_SWITCHES or word in ("{", "}"))
    ]
    text = "".join(kept)
    if not text.strip():
        return []
    if len(text.strip()) == 1 and (bold or not text.strip().isalpha()):
        return cursor.atoms(start, stop, "")
    kind, name = word_atom(text.strip()) if alone and is_name(text) else ("words", text.strip())
    return [MathAtom(kind, name, cursor.tokens[start][1], cursor.tokens[stop - 1][2])]
