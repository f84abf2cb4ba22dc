"""What has been said of each letter, and when the text leaves that behind for a new letter of the name."""

from __future__ import annotations

from collections.abc import Sequence

from derive.elaborate.expressions import customs, nodes
from derive.elaborate.expressions.analysis.variables import letter_of
from derive.elaborate.expressions.expr import Expr, Letter, named
from derive.infer.letters import Letters
from derive.infer.phrases import Cue
from derive.infer.prose import Hint
from derive.syntax import Node, spell
from derive.terms import DISTRIBUTIONS

_LASTING = ("square", "random", "constant", "positive", "nonnegative")  # a new letter most often keeps these


class Descriptions:
    def __init__(self) -> None:
        self._said: dict[Letter, str] = {}  # a law, "number", "premise", or a word such as "symmetric"

    def note(self, subjects: Sequence[Expr], word: str) -> None:
        for letter in filter(None, map(letter_of, subjects)) if word not in _LASTING else ():
            if word in DISTRIBUTIONS or self._said.get(letter, "premise") == "premise":
                self._said[letter] = word

    def note_equation(self, left: Expr, right: Node, cue: Cue) -> None:
        """The x of x = 3, and the capitals of a premise such as AB = BA."""
        if left.op == "letter" and customs.is_number(right):
            self.note([left], "number")
        elif letter_of(left) is None and cue in ("premise", "definition"):
            letters = (part for part in left.walk() if part.op == "letter")
            self.note([each for each in letters if nodes.is_capital(each.data.name)], "premise")

    def renew(self, letters: Letters, hint: Hint) -> None:
        """Makes the letter a new one, if something was said of the old one that the hint leaves behind."""
        subject, name = hint.subjects[0], spell(hint.subjects[0])
        is_member = subject.kind == "sub" and hint.word != "general"  # "for all xᵢ" are the same ones
        letter = letters.find(name) or (letter_of(letters(subject)) if is_member else None)
        if letter is None or (letter.parameters and not is_member):
            return
        said = self._said.get(letter, "")
        if hint.word in (*DISTRIBUTIONS, "redrawn"):
            is_over = said in DISTRIBUTIONS and said != hint.word
        else:
            is_over = bool(said) or (hint.word == "arbitrary" and name in letters.survey.given)
        if is_over and (said, hint.word) != ("premise", "anew"):
            letters.renew(named(letter), letter.shape)
