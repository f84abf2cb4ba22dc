"""Tokens to atoms: commands take their arguments, fonts reach their letters, and layout is dropped."""

from __future__ import annotations

import re

from derive.syntax import vocabulary as v
from derive.syntax.macros.overlays import without_overlays
from derive.syntax.macros.tokens import TWO_FORMS, Token
from derive.syntax.parser import letters
from derive.syntax.parser.atoms import PLAIN, MathAtom
from derive.syntax.parser.cursor import STRUCTURE, Cursor, Handler
from derive.syntax.parser.environments import environment
from derive.syntax.parser.rows import has_sign, shield

_LENGTH = re.compile(r"\s*-?[\d.]*\s*(pt|em|ex|mm|cm|in|mu|\\\w+)\s*")
_BOOKDOWN_LABEL = re.compile(r"(?:\( ?\\#|\\@ref\()(eq:[^()\\{}]+)\)")
_DEFINING = ("def", "df", "def.", r"\Delta", r"\triangle", r"\vartriangle")
_REFERENCES = (r"\eqref", r"\ref", r"\cref", r"\Cref", r"\autoref")
_JOINED = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): "<=", (">", "="): ">="}
_LONG_ARROWS = {
    r"\xrightarrow": ("sign", "to"),
    r"\xleftarrow": ("sign", "gets"),
    r"\xlongequal": ("sign", "="),
    r"\xRightarrow": ("arrow", "implies"),
    r"\xLeftrightarrow": ("arrow", "iff"),
}


def read_atoms(tokens: list[Token]) -> list[MathAtom]:
    tokens = without_overlays(_with_latex_labels(tokens), v.OVERLAID, KNOWN)
    return Cursor(tokens, _HANDLERS).atoms(0, len(tokens), "")


def _with_latex_labels(tokens: list[Token]) -> list[Token]:
    r"""With `\label{eq:a}` for bookdown's `(\#eq:a)`, and `\eqref{eq:a}` for its `\@ref(eq:a)`."""
    words, at = [token[0] for token in tokens], 0
    if r"\#" not in words and r"\@" not in words:
        return tokens
    kept: list[Token] = []
    while at < len(tokens):
        found = _BOOKDOWN_LABEL.match("".join(words[at : at + 100])) if words[at] in ("(", r"\@") else None
        if found is None:
            kept.append(tokens[at])
            at += 1
            continue
        last = words.index(")", at)
        command = r"\label" if words[at] == "(" else r"\eqref"
        kept += [(word, tokens[at][1], tokens[last][2]) for word in (command, "{", *found[1], "}")]
        at = last + 1
    return kept


def sign(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    following = cursor.peek() if word == ":" else cursor.ahead(1)
    if (word, following) in _JOINED:
        cursor.skip(following)
        cursor.add("sign", _JOINED[word, following], first)
    elif word == ":":
        cursor.add(":", ":", first)
    elif v.SIGNS[word] == "∝" and cursor.skip("_"):
        start, stop = cursor.extent()
        script = "".join(f"{word} " if word[0] == "\\" else word for word in cursor.words[start:stop])
        cursor.add("sign", "∝", first, part=f"_{script}")
    elif not (v.SIGNS[word] == "perp" and cursor.out and cursor.out[-1].text == "perp"):
        cursor.add("sign", v.SIGNS[word], first)


def negation(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    negated = cursor.argument() if not cursor.skip("=") else [MathAtom("sign", "=", 0, 0)]
    cursor.add("sign", "!=" if [atom.text for atom in negated] == ["="] else "not", first)


def long_arrow(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    cursor.option()
    cursor.extent()
    cursor.add(*_LONG_ARROWS[word], first)


def bar(cursor: Cursor, word: str) -> None:
    is_any_bar = word == r"\rvert" and r"\lvert" not in cursor.commands  # some authors know no other
    cursor.add("bar", v.BARS[word][0], cursor.at - 1, part="" if is_any_bar else v.BARS[word][1])


def sized(cursor: Cursor, word: str) -> None:
    first, part, delimiter = cursor.at - 1, v.SIZES[word], cursor.peek()
    delimiter = {"<": r"\langle", ">": r"\rangle"}.get(delimiter, delimiter)
    if delimiter in v.BARS or delimiter in PLAIN or delimiter == ".":
        cursor.skip(cursor.peek())
    if delimiter in v.BARS:
        cursor.add("bar", v.BARS[delimiter][0], first, part=part or v.BARS[delimiter][1])
    elif delimiter in PLAIN:
        cursor.add(*PLAIN[delimiter], first)


def braces(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    if cursor.partners.get(first, cursor.stop) >= cursor.stop:
        return cursor.add("error", "this `{` is never closed", first)
    if _wraps_rows(cursor, first):
        cursor.words[cursor.partners[first]] = " "
        return None
    cursor.at = first
    atoms = cursor.argument()
    kinds = [atom.kind for atom in atoms]
    is_part = kinds.count("open") != kinds.count("close") or not STRUCTURE.isdisjoint(kinds)
    is_signed = kinds[:1] == ["+"] and len(atoms) > 1 and not cursor.follows_operand()
    is_loose = len(atoms) < 2 or is_part or kinds[0] in ("+", "infix", "script")
    if "over" in kinds or is_signed or not is_loose:
        return cursor.add("braces", "", first, (atoms,))
    return cursor.splice(atoms, first)


def _wraps_rows(cursor: Cursor, opening: int) -> bool:
    r"""As in `\left\{ {\begin{array} … \end{array}} \right.`, which equation editors write."""
    if cursor.peek() != r"\begin" or not cursor.out or cursor.out[-1].kind not in ("open", "bar"):
        return False
    end = cursor.partners.get(cursor.words.index(r"\begin", opening), cursor.stop)
    closing = cursor.partners[opening]
    return end < closing and "".join(cursor.words[end:closing]).strip().count("}") == 1


def script(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    argument = cursor.argument("subscript" if word == "_" else "")
    if cursor.at == first + 1:
        return cursor.add("error", f"nothing follows this `{word}`", first)
    return cursor.add("script", word, first, (argument,))


def fraction(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    font = "bold letters" if cursor.font == "bold" else cursor.font
    cursor.add(v.FRACTIONS[word], "", first, (cursor.argument(font), cursor.argument(font)))


def root(cursor: Cursor, word: str) -> None:
    first, degree = cursor.at - 1, cursor.option()
    radicand = cursor.argument()
    cursor.add("root", "", first, (radicand, cursor.atoms(*degree, "")) if degree else (radicand,))


def accent(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    cursor.add("accent", v.ACCENTS[word], first, (cursor.argument(),))


def prescript(cursor: Cursor, word: str) -> None:
    """Scripts on the left, which name a frame or the like, are part of the name."""
    first = cursor.at - 1
    above, below = cursor.raw_argument(), cursor.raw_argument()
    cursor.add("accent", f"{word}{{{above}}}{{{below}}}", first, (cursor.argument(),))


def stacked(cursor: Cursor, word: str) -> None:
    r"""`\overset` and its kin: a note on a sign, limits on an operator, or a remark on an expression."""
    first = cursor.at - 1
    start, stop = cursor.extent()
    base = cursor.argument() if not cursor.skip("=") else cursor.atoms(cursor.at - 1, cursor.at, "")
    note = cursor.atoms(start, stop, "")
    kinds = [atom.kind for atom in base if atom.kind != "&"]
    if kinds in (["sign"], ["arrow"]):
        sign = next(atom for atom in base if atom.kind != "&")
        labels = [
            MathAtom("reference", _raw(cursor, index + 1), 0, 0)
            for index in range(start, stop)
            if cursor.words[index] in _REFERENCES
        ]
        printed = "".join(w for w in cursor.words[start:stop] if w not in v.FONTS and w not in v.TEXTS)
        printed = "" if labels else re.sub(r"[{}]|\\(rm|tiny|small|\w*style)\b", "", printed).strip()
        if sign.text == "=" and printed.lower() in map(str.lower, _DEFINING):
            sign.text = ":="
        sign.args, sign.part = (labels + (sign.args[0] if sign.args else []),), sign.part or printed
        cursor.out += base
    elif kinds and set(kinds) <= {"big", "binder", "operator", "integral", "script"}:
        cursor.splice(base, first)
        cursor.add("script", "_" if word == r"\underset" else "^", first, (note,))
    elif has_sign(shield(base)):  # a remark on a whole relation
        cursor.out += base
    elif word == r"\underset":
        cursor.add("brace", "", first, (base, note))
    else:
        cursor.add("error", f"the meaning of {word} on an expression is not known", first)


def _raw(cursor: Cursor, opening: int) -> str:
    return "".join(cursor.words[opening + 1 : cursor.partners.get(opening, opening)]).strip()


def brace(cursor: Cursor, word: str) -> None:
    first, body, label = cursor.at - 1, cursor.argument(), []
    if cursor.skip("_" if word.startswith(r"\under") else "^"):
        label = cursor.argument("")
    if has_sign(shield(body)):
        cursor.out += body
    else:
        cursor.add("brace", "", first, (body, label))


def label(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    cursor.skip("*")
    text = cursor.raw_argument()
    cursor.add("label" if word in (r"\label", r"\tag") else "words", text, first)


def intertext(cursor: Cursor, word: str) -> None:
    """Prose between rows also ends the row before it."""
    first, text = cursor.at - 1, cursor.raw_argument()
    cursor.add("row", "", first)
    cursor.add("intertext", text, first)


def wrapper(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    cursor.skip("*")
    cursor.option()
    for _ in range(v.WRAPPERS.get(word, 1)):
        cursor.extent()
    if word in v.WRAPPERS:
        atoms = cursor.argument()
        if word == r"\substack":
            atoms = [MathAtom(",", ",", a.start, a.end) if a.kind == "row" else a for a in atoms]
        cursor.splice(atoms, first)


def space(cursor: Cursor, word: str) -> None:
    if word != r"\hspace":
        cursor.spaces += 1
        return
    first = cursor.at - 1
    cursor.skip("*")
    if not re.match(r"-|0?\.[0-4]\d*em|[\d.]+(pt|mu)|[0-2]mm", cursor.raw_argument()):
        cursor.add("gap", "", first)


def kern(cursor: Cursor, word: str) -> None:
    length = _LENGTH.match(cursor.ahead(12))
    if length and length[1][0] != "\\":
        cursor.at += len(length[0])


def row(cursor: Cursor, word: str) -> None:
    first = cursor.at - 1
    if cursor.ahead(1) == "*":
        cursor.at += 1
    resume, option = cursor.at, cursor.option()
    if option and not _LENGTH.fullmatch("".join(cursor.words[option[0] : option[1]])):
        cursor.at = resume
    cursor.add("row", "", first)


_HANDLERS: dict[str, Handler] = {
    word: handler
    for handler, words in (
        (letters.letter, letters.LATIN),
        (letters.greek, [*v.LETTERS, *TWO_FORMS]),
        (letters.number, letters.DIGITS_AND_POINT),
        (sign, [*v.SIGNS, ":"]),
        (negation, [r"\not", r"\centernot"]),
        (long_arrow, _LONG_ARROWS),
        (bar, v.BARS),
        (sized, v.SIZES),
        (braces, "{"),
        (script, "^_"),
        (fraction, v.FRACTIONS),
        (root, [r"\sqrt"]),
        (accent, v.ACCENTS),
        (prescript, [r"\prescript"]),
        (letters.styled, v.FONTS),
        (letters.switch, v.FONT_SWITCHES),
        (letters.text, v.TEXTS),
        (stacked, [r"\overset", r"\underset", r"\stackrel"]),
        (brace, [r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"]),
        (label, [r"\label", r"\tag", *_REFERENCES]),
        (intertext, [r"\intertext", r"\shortintertext"]),
        (wrapper, [*v.WRAPPERS, *v.DROPPED]),
        (space, [*v.SPACES, r"\hspace"]),
        (kern, [r"\kern", r"\mkern", r"\hskip", r"\mskip"]),
        (row, ["\\\\"]),
        (environment, [r"\begin"]),
    )
    for word in words
}
KNOWN = frozenset([*_HANDLERS, *PLAIN, *v.IGNORED])  # the commands that have a meaning without a definition
