"""A cursor over tokens that collects atoms. What each command does is left to its handler."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from derive.syntax import limits
from derive.syntax import vocabulary as v
from derive.syntax.macros.tokens import FAULT, Token
from derive.syntax.parser.atoms import OPERAND_ENDS, PLAIN, MathAtom

Handler = Callable[["Cursor", str], None]

STRUCTURE = frozenset(("sign", "arrow", "row", "&", "gap", "words"))
_ARGUMENTS = {**dict.fromkeys([*v.FONTS, *v.TEXTS, *v.ACCENTS, r"\sqrt"], 1), **dict.fromkeys(v.FRACTIONS, 2)}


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


class Cursor:
    """Reads `tokens[at:stop]` into `out`. A handler finds its own token at `at - 1`."""

    def __init__(self, tokens: list[Token], handlers: Mapping[str, Handler]) -> None:
        self.handlers = handlers
        self.tokens = tokens
        self.words = [token[0] for token in tokens]
        self.commands = frozenset(self.words)
        self.partners = _partners(self.words)
        self.at = self.stop = self.depth = 0
        self.font = ""
        self.out: list[MathAtom] = []
        self.spaces = 0

    def atoms(self, at: int, stop: int, font: str) -> list[MathAtom]:
        if self.depth > limits.NESTING and at < stop:
            return [MathAtom("error", limits.TOO_DEEP, self.tokens[at][1], self.tokens[stop - 1][2])]
        saved = self.at, self.stop, self.font, self.out, self.spaces
        out: list[MathAtom] = []
        self.at, self.stop, self.font, self.out, self.spaces = at, stop, font, out, 0
        self.depth += 1
        while self.at < stop:
            word = self.words[self.at]
            self.at += 1
            if word in PLAIN:
                self.add(*PLAIN[word], self.at - 1)
            elif word not in v.IGNORED:
                self.handlers.get(word, Cursor.unknown)(self, word)
        self.depth -= 1
        self.at, self.stop, self.font, self.out, self.spaces = saved
        return out

    def add(
        self, kind: str, text: str, first: int, args: tuple[list[MathAtom], ...] = (), part: str = ""
    ) -> None:
        """An atom for the tokens from `first` to the last one read."""
        (_, start, end), (_, last_start, last_end) = self.tokens[first], self.tokens[self.at - 1]
        atom = MathAtom(kind, text, min(start, last_start), max(end, last_end), args, part)
        if self.spaces:
            if self.spaces > 1:
                self.out.append(MathAtom("gap", "", start, start))
            atom.spaced, self.spaces = True, 0
        self.out.append(atom)

    def splice(self, atoms: list[MathAtom], first: int) -> None:
        """The atoms of an argument, in place of the command at `first`."""
        if atoms:
            if not any(atom.kind in STRUCTURE for atom in atoms):
                atoms[0].start = min(atoms[0].start, self.tokens[first][1])
                atoms[-1].end = max(atoms[-1].end, self.tokens[self.at - 1][2])
            atoms[0].spaced, self.spaces = self.spaces > 0, 0
            self.out += atoms

    def follows_operand(self) -> bool:
        return bool(self.out) and self.out[-1].kind in OPERAND_ENDS

    def ahead(self, count: int) -> str:
        """The text of the next tokens."""
        return "".join(self.words[self.at : min(self.at + count, self.stop)])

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
        """Passes over one argument, and returns the range of its tokens."""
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

    def argument(self, font: str | None = None) -> list[MathAtom]:
        return self.atoms(*self.extent(), self.font if font is None else font)

    def raw_argument(self) -> str:
        first, stop = self.extent()
        return "".join(self.words[first:stop]).strip()

    def option(self) -> tuple[int, int] | None:
        """Passes over `[...]`, and returns the range of the tokens inside."""
        if self.peek() != "[" or "]" not in self.words[self.at : min(self.at + 50, self.stop)]:
            return None
        self.skip("[")
        first, self.at = self.at, self.words.index("]", self.at) + 1
        return first, self.at - 1

    def unknown(self, word: str) -> None:
        if word.startswith(FAULT):
            cause = word[1:]
        elif word in ("}", r"\end"):
            cause = f"this `{word}` closes nothing"
        elif word[0] == "\\" and word.isprintable():
            cause = f"the command {word} is not defined"
        else:
            cause = f"the character {word!r} has no meaning here"
        is_undefined = word[0] == "\\" and word[1:].isalpha() and word != r"\end"
        self.add("error", cause, self.at - 1, part=word if is_undefined else "")
