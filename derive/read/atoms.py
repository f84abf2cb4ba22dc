"""Tokens to atoms: commands take their arguments, fonts reach their letters, and layout is dropped."""

from __future__ import annotations

import re
from collections.abc import Callable

from derive.read import limits
from derive.read import vocabulary as v
from derive.read.atom import OPERAND_ENDS, PLAIN, Atom, split
from derive.read.names import is_name, letter_name, lost_command, word_atom
from derive.read.tokens import FAULT, TWO_FORMS, Token

_LENGTH = re.compile(r"\s*-?[\d.]*\s*(pt|em|ex|mm|cm|in|mu|\\\w+)\s*")
_NUMBER = re.compile(r"\d+(?:(?:\\,|\{,\})\d{3}(?!\d))*(?:\.\d+)?|\.\d+")
_DIGITS = frozenset("0123456789")
_STRUCTURE = frozenset(("sign", "arrow", "row", "&", "gap", "words"))
_DEFINING = ("def", "df", "def.", r"\Delta", r"\triangle", r"\vartriangle")
_REFERENCES = (r"\eqref", r"\ref", r"\cref", r"\Cref", r"\autoref")
_JOINED = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): "<=", (">", "="): ">="}


def read_atoms(tokens: list[Token]) -> list[Atom]:
    return _Reader(tokens).atoms(0, len(tokens), "")


def _partners(words: list[str]) -> dict[int, int]:
    """For each `{` and `\\begin`, the index of what closes it."""
    partners = {}
    braces: list[int] = []
    environments: list[int] = []
    for index, word in enumerate(words):
        if word == "{":
            braces.append(index)
        elif word == r"\begin":
            environments.append(index)
        elif word == "}" and braces:
            partners[braces.pop()] = index
        elif word == r"\end" and environments:
            partners[environments.pop()] = index
    return partners


class _Reader:
    """Reads `tokens[at:stop]` into `out`. A handler finds its own token at `at - 1`."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words = [token[0] for token in tokens]
        self.partners = _partners(self.words)
        self.at = self.stop = self.depth = 0
        self.font = ""
        self.out: list[Atom] = []
        self.spaces = 0

    def atoms(self, at: int, stop: int, font: str) -> list[Atom]:
        if self.depth > limits.NESTING and at < stop:
            return [Atom("error", limits.TOO_DEEP, self.tokens[at][1], self.tokens[stop - 1][2])]
        saved = self.at, self.stop, self.font, self.out, self.spaces
        out: list[Atom] = []
        self.at, self.stop, self.font, self.out, self.spaces = at, stop, font, out, 0
        self.depth += 1
        while self.at < stop:
            word = self.words[self.at]
            self.at += 1
            if word in PLAIN:
                self.add(*PLAIN[word], self.at - 1)
            elif word not in v.IGNORED:
                _HANDLERS.get(word, _Reader.unknown)(self, word)
        self.depth -= 1
        self.at, self.stop, self.font, self.out, self.spaces = saved
        return out

    def add(
        self, kind: str, text: str, first: int, args: tuple[list[Atom], ...] = (), part: str = ""
    ) -> None:
        """An atom for the tokens from `first` to the last one read."""
        (_, start, end), (_, last_start, last_end) = self.tokens[first], self.tokens[self.at - 1]
        atom = Atom(kind, text, min(start, last_start), max(end, last_end), args, part)
        if self.spaces:
            if self.spaces > 2:
                self.out.append(Atom("gap", "", start, start))
            atom.spaced, self.spaces = True, 0
        self.out.append(atom)

    def splice(self, atoms: list[Atom], first: int) -> None:
        """The atoms of an argument, in place of the command at `first`."""
        if atoms:
            if not any(atom.kind in _STRUCTURE for atom in atoms):
                atoms[0].start = min(atoms[0].start, self.tokens[first][1])
                atoms[-1].end = max(atoms[-1].end, self.tokens[self.at - 1][2])
            atoms[0].spaced, self.spaces = self.spaces > 0, 0
            self.out += atoms

    def peek(self) -> str:
        at = self.at
        while at < self.stop and self.words[at] == " ":
            at += 1
        return self.words[at] if at < self.stop else ""

    def skip(self, word: str) -> bool:
        found = bool(word) and self.peek() == word
        if found:
            self.at = self.words.index(word, self.at) + 1
        return found

    def extent(self, nested: int = 0) -> tuple[int, int]:
        """Passes over one argument, and gives the range of its tokens."""
        word = self.peek()
        if word in ("", "}", "&", "=", "\\\\"):
            return self.at, self.at
        self.skip(word)
        first = self.at - 1
        if word == "{" and self.partners.get(first, self.stop) < self.stop:
            self.at = self.partners[first] + 1
            return first + 1, self.at - 1
        if nested < limits.NESTING:  # as in x^\mathrm{T} and x^\frac12, which TeX accepts
            for _ in range(_ARGUMENTS.get(word, 0)):
                self.extent(nested + 1)
                nested += limits.NESTING // 4
        return first, self.at

    def argument(self, font: str | None = None) -> list[Atom]:
        return self.atoms(*self.extent(), self.font if font is None else font)

    def raw_argument(self) -> str:
        first, stop = self.extent()
        return "".join(self.words[first:stop]).strip()

    def option(self) -> tuple[int, int] | None:
        """Passes over `[...]`, and gives the range of the tokens inside."""
        if self.peek() != "[" or "]" not in self.words[self.at : min(self.at + 50, self.stop)]:
            return None
        self.skip("[")
        first, self.at = self.at, self.words.index("]", self.at) + 1
        return first, self.at - 1

    # Letters and numbers

    def letter(self, word: str) -> None:
        first = last = self.at - 1
        if first == 0 or self.words[first - 1] not in _LATIN or self.font in ("mathrm", "mathsf"):
            while last + 1 < self.stop and self.words[last + 1] in _LATIN:
                last += 1
        if last > first or self.font == "mathrm":
            run = "".join(self.words[first : last + 1])
            self.at = last + 1
            following = self.peek()
            applied = following in v.OPENERS or following in v.SIZES
            if self.font in ("mathrm", "mathsf", "mathit") or (applied and run in v.OPERATOR_WORDS):
                return self.add(*word_atom(run), first)
            if lost_command(run, following):
                return self.add("error", f"`{run}` looks like a command that lost its backslash", first)
            self.at = first + 1
        return self.add("symbol", letter_name(word, self.font), first)

    def greek(self, word: str) -> None:
        name = v.LETTERS[TWO_FORMS[word][0] if word in TWO_FORMS else word]
        self.add("symbol", letter_name(name, self.font), self.at - 1)

    def number(self, word: str) -> None:
        first = last = self.at - 1
        while last < min(self.stop, first + 2000) and (
            self.words[last] in _DIGITS or self.words[last] == "."
        ):
            last += 1
            for separator in ([r"\,"], ["{", ",", "}"]):
                if self.words[last : min(last + len(separator), self.stop)] == separator:
                    last += len(separator)
        text = "".join(self.words[first:last])
        match = _NUMBER.match(text)
        if match is None or (word == "." and self.out and self.out[-1].kind in OPERAND_ENDS):
            dots = len(text) - len(text.lstrip("."))
            self.at = first + dots
            return self.add("dots" if dots > 1 else ".", "", first)
        self.at = first + len(match[0].replace(r"\,", ","))
        digits = re.sub(r"[^\d.]", "", match[0])
        if digits in ("0", "1") and self.font in ("bold", "mathbb"):
            return self.add("symbol", letter_name(digits, self.font), first)
        return self.add("number", digits, first)

    def unknown(self, word: str) -> None:
        if word.startswith(FAULT):
            cause = word[1:]
        elif word in ("}", r"\end"):
            cause = f"this `{word}` closes nothing"
        elif word[0] == "\\" and word.isprintable():
            cause = f"the command {word} is not defined"
        else:
            cause = f"the character {word!r} has no meaning here"
        self.add("error", cause, self.at - 1)

    # Signs and brackets

    def sign(self, word: str) -> None:
        first = self.at - 1
        following = self.words[self.at] if self.at < self.stop else ""
        if word == ":" and self.peek() == "=":
            following = "="
        if (word, following) in _JOINED:
            self.skip(following)
            self.add("sign", _JOINED[word, following], first)
        elif word == ":":
            self.add(":", ":", first)
        elif not (v.SIGNS[word] == "perp" and self.out and self.out[-1].text == "perp"):
            self.add("sign", v.SIGNS[word], first)

    def negation(self, word: str) -> None:
        first = self.at - 1
        negated = self.argument() if not self.skip("=") else [Atom("sign", "=", 0, 0)]
        self.add("sign", "!=" if [atom.text for atom in negated] == ["="] else "not", first)

    def long_arrow(self, word: str) -> None:
        first = self.at - 1
        self.option()
        self.extent()
        self.add(*_LONG_ARROWS[word], first)

    def bar(self, word: str) -> None:
        self.add("bar", v.BARS[word][0], self.at - 1, part=v.BARS[word][1])

    def sized(self, word: str) -> None:
        first, part, delimiter = self.at - 1, v.SIZES[word], self.peek()
        delimiter = {"<": r"\langle", ">": r"\rangle"}.get(delimiter, delimiter)
        if delimiter in v.BARS or delimiter in PLAIN or delimiter == ".":
            self.skip(self.peek())
        if delimiter in v.BARS:
            self.add("bar", v.BARS[delimiter][0], first, part=part or v.BARS[delimiter][1])
        elif delimiter in PLAIN:
            self.add(*PLAIN[delimiter], first)

    def braces(self, word: str) -> None:
        first = self.at - 1
        if self.partners.get(first, self.stop) >= self.stop:
            return self.add("error", "this `{` is never closed", first)
        self.at = first
        atoms = self.argument()
        kinds = [atom.kind for atom in atoms]
        is_part = kinds.count("open") != kinds.count("close") or not _STRUCTURE.isdisjoint(kinds)
        if "over" not in kinds and (len(atoms) < 2 or is_part or kinds[0] in ("+", "infix", "script")):
            if (
                kinds[:1] == ["+"]
                and len(atoms) > 1
                and (not self.out or self.out[-1].kind not in OPERAND_ENDS)
            ):
                return self.add("braces", "", first, (atoms,))
            return self.splice(atoms, first)
        return self.add("braces", "", first, (atoms,))

    # Commands with arguments

    def script(self, word: str) -> None:
        first = self.at - 1
        self.add("script", word, first, (self.argument(""),))

    def fraction(self, word: str) -> None:
        first = self.at - 1
        font = "bold letters" if self.font == "bold" else self.font
        self.add(v.FRACTIONS[word], "", first, (self.argument(font), self.argument(font)))

    def root(self, word: str) -> None:
        first, degree = self.at - 1, self.option()
        radicand = self.argument()
        self.add("root", "", first, (radicand, self.atoms(*degree, "")) if degree else (radicand,))

    def accent(self, word: str) -> None:
        first = self.at - 1
        self.add("accent", v.ACCENTS[word], first, (self.argument(),))

    def styled(self, word: str) -> None:
        first, font = self.at - 1, v.FONTS[word]
        self.skip("*")
        start, stop = self.extent()
        words = [word for word in self.words[start : min(stop, start + 100)] if word not in v.SPACES]
        text = "".join(word for word in words if word not in v.IGNORED)
        if font == "mathrm" and len(text) > 1 and re.fullmatch(r"[a-zA-Z][a-zA-Z0-9.\-]*", text):
            return self.add(*word_atom(text), first)
        if font != "bold" and self.font.startswith("bold"):
            font = "bold" if font in ("mathrm", "mathit") and len(text) == 1 else f"{font} bold"
        elif font == "bold" and self.font in ("mathcal", "mathbb", "mathscr", "mathfrak"):
            font = f"{self.font} bold"
        return self.splice(self.atoms(start, stop, font), first)

    def switch(self, word: str) -> None:
        self.font = v.FONT_SWITCHES[word]

    def text(self, word: str) -> None:
        """Words, with any mathematics between dollars in them."""
        first = self.at - 1
        start, stop = self.extent()
        words = self.words[start:stop]
        font = "bold" if r"\boldmath" in words else self.font
        dollars = [index for index in range(start, stop) if self.words[index] in ("$", r"\(", r"\)")]
        edges = [start - 1, *dollars[: len(dollars) // 2 * 2], stop]
        atoms: list[Atom] = []
        for number in range(len(edges) - 1):
            left, right = edges[number] + 1, edges[number + 1]
            atoms += (
                self.atoms(left, right, font) if number % 2 else self._words(left, right, len(edges) == 2)
            )
        if len(edges) > 2 and any(atom.kind == "words" for atom in atoms):  # a remark, and no step
            return self.add("words", "".join(words).strip(), first)
        if len(atoms) == 1:
            return self.add(atoms[0].kind, atoms[0].text, first, atoms[0].args)
        return self.splice(atoms, first)

    def _words(self, start: int, stop: int, alone: bool) -> list[Atom]:
        words = self.words[start:stop]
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
            return self.atoms(start, stop, "")
        kind, name = word_atom(text.strip()) if alone and is_name(text) else ("words", text.strip())
        return [Atom(kind, name, self.tokens[start][1], self.tokens[stop - 1][2])]

    def stacked(self, word: str) -> None:
        r"""`\overset` and its kin: a note on a sign, limits on an operator, or a remark on an expression."""
        first = self.at - 1
        start, stop = self.extent()
        base = self.argument() if not self.skip("=") else self.atoms(self.at - 1, self.at, "")
        note = self.atoms(start, stop, "")
        kinds = [atom.kind for atom in base if atom.kind != "&"]
        if kinds in (["sign"], ["arrow"]):
            sign = next(atom for atom in base if atom.kind != "&")
            labels = [
                Atom("reference", self._raw(index + 1), 0, 0)
                for index in range(start, stop)
                if self.words[index] in _REFERENCES
            ]
            printed = "".join(w for w in self.words[start:stop] if w not in v.FONTS and w not in v.TEXTS)
            printed = "" if labels else re.sub(r"[{}]|\\(rm|tiny|small|\w*style)\b", "", printed).strip()
            if sign.text == "=" and printed.lower() in map(str.lower, _DEFINING):
                sign.text = ":="
            sign.args, sign.part = (labels + (sign.args[0] if sign.args else []),), sign.part or printed
            self.out += base
        elif kinds and set(kinds) <= {"big", "binder", "operator", "integral", "script"}:
            self.splice(base, first)
            self.add("script", "_" if word == r"\underset" else "^", first, (note,))
        elif word == r"\underset":
            self.add("brace", "", first, (base, note))
        else:
            self.add("error", f"the meaning of {word} on an expression is not known", first)

    def _raw(self, opening: int) -> str:
        return "".join(self.words[opening + 1 : self.partners.get(opening, opening)]).strip()

    def brace(self, word: str) -> None:
        first, body, label = self.at - 1, self.argument(), []
        if self.skip("_" if word.startswith(r"\under") else "^"):
            label = self.argument("")
        self.add("brace", "", first, (body, label))

    def label(self, word: str) -> None:
        first = self.at - 1
        self.skip("*")
        text = self.raw_argument()
        self.add("label" if word in (r"\label", r"\tag") else "words", text, first)
        if word.endswith("intertext"):
            self.add("row", "", first)

    def wrapper(self, word: str) -> None:
        first = self.at - 1
        self.skip("*")
        self.option()
        for _ in range(v.WRAPPERS.get(word, 1)):
            self.extent()
        if word in v.WRAPPERS:
            atoms = self.argument()
            if word == r"\substack":
                atoms = [Atom(",", ",", a.start, a.end) if a.kind == "row" else a for a in atoms]
            self.splice(atoms, first)

    def space(self, word: str) -> None:
        if word != r"\hspace":
            self.spaces += 1
            return
        first = self.at - 1
        self.skip("*")
        if not re.match(r"-|0?\.[0-4]\d*em|[\d.]+(pt|mu)|[0-2]mm", self.raw_argument()):
            self.add("gap", "", first)

    def kern(self, word: str) -> None:
        length = _LENGTH.match("".join(self.words[self.at : min(self.at + 12, self.stop)]))
        self.at += len(length[0]) if length and length[1][0] != "\\" else 0

    def row(self, word: str) -> None:
        first = self.at - 1
        if self.words[self.at : min(self.at + 1, self.stop)] == ["*"]:
            self.at += 1
        resume, option = self.at, self.option()
        if option and not _LENGTH.fullmatch("".join(self.words[option[0] : option[1]])):
            self.at = resume
        self.add("row", "", first)

    def environment(self, word: str) -> None:
        first = self.at - 1
        name = self.raw_argument().rstrip("*")
        closing = self.partners.get(first, self.stop)
        if not self.at <= closing < self.stop:
            return self.add("error", rf"\begin{{{name}}} is never closed", first)
        resume, option = self.at, self.option()
        if option and name not in ("dmath", "empheq") and self.words[option[0]] not in tuple("tbclr"):
            self.at = resume
        elif option and name in v.MATRICES and name != "array" and self.words[resume - 2] != "*":
            self.at = resume
        if name in v.WITH_COLUMNS:
            self.extent()
        body = self.atoms(self.at, closing, self.font)
        self.at = closing + 1
        if self.raw_argument().rstrip("*") != name:
            self.add("error", rf"\begin{{{name}}} is closed by the \end of another environment", first)
        return self._place(name, body, first)

    def _place(self, name: str, body: list[Atom], first: int) -> None:
        """An environment is a matrix, a choice between cases, or only a way to lay out rows."""
        before = self.out[-1] if self.out else None
        opened = before is not None and before.kind in ("open", "bar")
        if before and (before.kind, before.text) == ("open", "{") and self._skip_blank_delimiter():
            self.out.pop()
            name, before, opened = "cases", self.out[-1] if self.out else None, False
        has_sign = any(atom.kind == "sign" for atom in body)
        alone = before is None or before.kind in ("arrow", "row", "words", "gap", ":", "label")
        if name in v.CASES and not (alone and has_sign):
            return self.add("cases", "", first, (body,))
        if name in v.MATRICES and (v.MATRICES[name] or opened or not has_sign):
            return self.add("matrix", v.MATRICES[name], first, tuple(split(body, "row")))
        if name.startswith("multline"):
            self.out += [atom for atom in body if atom.kind != "row"]
        elif name in v.ALIGNED or name in v.CASES or name in v.MATRICES:
            self.out += body
            self.add("row", "", self.at - 1)
        else:
            self.add("error", f"the environment {name} is not known", first)
            self.out += body
        return None

    def _skip_blank_delimiter(self) -> bool:
        resume = self.at
        if not (self.skip(r"\right") and self.skip(".")):
            self.at = resume
        return self.at != resume


_LATIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_LONG_ARROWS = {
    r"\xrightarrow": ("sign", "to"),
    r"\xleftarrow": ("sign", "gets"),
    r"\xlongequal": ("sign", "="),
    r"\xRightarrow": ("arrow", "implies"),
    r"\xLeftrightarrow": ("arrow", "iff"),
}
_ARGUMENTS = {**dict.fromkeys([*v.FONTS, *v.TEXTS, *v.ACCENTS, r"\sqrt"], 1), **dict.fromkeys(v.FRACTIONS, 2)}
_HANDLERS: dict[str, Callable[[_Reader, str], None]] = {
    word: handler
    for handler, words in (
        (_Reader.letter, _LATIN),
        (_Reader.greek, [*v.LETTERS, *TWO_FORMS]),
        (_Reader.number, [*_DIGITS, "."]),
        (_Reader.sign, [*v.SIGNS, ":"]),
        (_Reader.negation, [r"\not", r"\centernot"]),
        (_Reader.long_arrow, _LONG_ARROWS),
        (_Reader.bar, v.BARS),
        (_Reader.sized, v.SIZES),
        (_Reader.braces, "{"),
        (_Reader.script, "^_"),
        (_Reader.fraction, v.FRACTIONS),
        (_Reader.root, [r"\sqrt"]),
        (_Reader.accent, v.ACCENTS),
        (_Reader.styled, v.FONTS),
        (_Reader.switch, v.FONT_SWITCHES),
        (_Reader.text, v.TEXTS),
        (_Reader.stacked, [r"\overset", r"\underset", r"\stackrel"]),
        (_Reader.brace, [r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"]),
        (_Reader.label, [r"\label", r"\tag", r"\intertext", r"\shortintertext", *_REFERENCES]),
        (_Reader.wrapper, [*v.WRAPPERS, *v.DROPPED]),
        (_Reader.space, [*v.SPACES, r"\hspace"]),
        (_Reader.kern, [r"\kern", r"\mkern", r"\hskip", r"\mskip"]),
        (_Reader.row, ["\\\\"]),
        (_Reader.environment, [r"\begin"]),
    )
    for word in words
}
