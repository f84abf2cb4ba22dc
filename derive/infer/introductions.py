"""Sentences that bring a letter in afresh, or call it something other than a real number.

The patterns are over the words of a sentence, with a `$` for each formula.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.elaborate.expressions import nodes
from derive.elaborate.mentions import members
from derive.infer import phrases
from derive.infer.tagging import Word
from derive.syntax import Formula, Node, read_formula, spell
from derive.terms import DISTRIBUTIONS

Introduction = tuple[str, tuple[Node, ...], Formula]  # a word, its letters, and where the first is written

_LISTED = r"\$(?:(?: ,| and){1,2} \$){0,11}"
_SMALL_WORDS = "|".join(sorted({words[0] for words, tag in phrases.GRAMMAR.items() if tag not in "D&"}))
_MODIFIERS = rf"(?:(?!(?:{_SMALL_WORDS}) )[a-z]+ ){{0,3}}"
_SUPPOSED = rf"\b(?:let|if|when|suppose|assume)(?: that| now)? (?P<named>{_LISTED}) "
_LAWS = {name.lower(): name for name in DISTRIBUTIONS if name.isalpha() and len(name) > 1}
_LAWS |= {"gaussian": "normal", "chi": "chi-squared"}
_LAW = rf"(?<!log )(?<!inverse )(?P<law>{'|'.join(_LAWS)})(?:ly)?\b"
_NAMED = rf"(?:\$ (?=[a-z]))?{_MODIFIERS}(?P<named>{_LISTED})"  # "n × n matrices A and B"

_RENEWALS = {
    "general": (
        rf"\b(?:(?<!in )general|arbitrary|any|every|for all|an? new|another|an? non\w*) {_NAMED}",
        rf"{_SUPPOSED}(?:is|are|be) (?:not|non|no longer|correlated)\b",
    ),
    "arbitrary": (rf"{_SUPPOSED}(?:is|are|be) (?:any|(?:an )?arbitrary)\b",),
    "anew": (
        rf"\blet (?P<named>{_LISTED}) (?:be|denote|have|follow)\b(?! (?:\w+ )?as\b| also| the same)",
        rf"\b(?:consider|take) an? {_NAMED}",
    ),
    "redrawn": (
        rf"{_SUPPOSED}(?:has|have|follows?|takes?) (?:\w+ ){{0,3}}(?:density|distribution|pdf|pmf|values)\b",
        rf"{_SUPPOSED}(?:is|are) {_MODIFIERS}{_LAW} {_MODIFIERS}with\b",
        rf"\b(?:whatever|regardless of) the (?:distribution|law) of (?P<named>{_LISTED})",
    ),
    "law": (
        rf"(?<!of )(?P<named>{_LISTED}) (?:is|are|has|have|follows?) (?:an? |the )?{_MODIFIERS}{_LAW}",
        rf"\ban? {_MODIFIERS}{_LAW} {_NAMED}",
    ),
}
_KINDS = {
    "linear operator": r"linear operators?",
    "operator": r"(?<!linear )operators?(?! norm)",
    "set": r"(?<!data )(?<!training )(?<!test )(?<!validation )(?:sub)?sets?(?! to)|events?",
    "noncommuting": r"strings?|words|quaternions?|(?:permutation|rotation)s?(?! matri| angle)|group elements?"
    r"|elements? of (?:\w+ ){1,2}(?:group|ring)",
    "group": r"group|ring",
    "complex": r"complex(?: valued)?(?: numbers?| vectors?| matri\w+| variables?| scalars?)?",
    "function": r"functions?|maps?|mappings?",
}
KINDS = (*_KINDS, "dependent")
RENEWALS = (*_RENEWALS, *_LAWS.values())
_CALLED = {
    kind: (
        rf"(?<!of )(?P<named>{_LISTED}) (?:be|is|are|denotes?) (?:an? |the )?{_MODIFIERS}(?:{nouns})\b",
        rf"\b(?:{nouns}) (?P<named>{_LISTED})",
    )
    for kind, nouns in _KINDS.items()
}
_OTHERS = {
    "dependent": (r"(?P<named>\$ (?:depends? on|(?:is|be|as) (?:an? )?(?:\w+ )?function of) \$)",),
    "constant": (rf"\bfix(?:ed)? (?P<named>{_LISTED})",),
}
_PATTERNS = [
    (word, re.compile(pattern))
    for word, patterns in {**_RENEWALS, **_CALLED, **_OTHERS}.items()
    for pattern in patterns
]


def introductions(words: list[Word]) -> Iterator[Introduction]:
    """Each letter with "constant", with one of `KINDS` or with one of `RENEWALS`."""
    text = " ".join(word if isinstance(word, str) else "$" for word in words)
    formulas = [word for word in words if isinstance(word, Formula)]
    for word, pattern in _PATTERNS:
        for match in pattern.finditer(text):
            start, end = (text.count("$", 0, at) for at in match.span("named"))
            named = [(name, each) for each in formulas[start:end] for name in _names(each, word)]
            if word != "dependent":
                said = _LAWS[match["law"]] if word == "law" else word
                yield from ((said, (name,), formula) for name, formula in named)
            elif len(named) == 2:
                yield word, (named[0][0], named[1][0]), named[0][1]
    for formula in formulas:
        for chain in formula.chains:
            if chain.words.endswith(":") and [sign.op for sign in chain.signs] == ["to"]:  # g: ℝ → ℝ
                names = _names(read_formula(chain.words[:-1]), "function")
                yield from (("function", (name,), formula) for name in names)


def _names(formula: Formula, word: str) -> list[Node]:
    """The letters of a list. With a sign they count only in x ∈ …, or as x = … if they are complex."""
    signs = ("in", "=") if word == "complex" else ("in",)
    chains = (chain for chain in formula.chains if all(sign.op in signs for sign in chain.signs))
    return [name for chain in chains for name in members(chain.sides[0]) if nodes.is_name(name)]


def is_a_matrix_in_effect(word: str, name: Node) -> bool:
    """A small letter that is called an operator does not commute, though it looks like a number."""
    return word.endswith("operator") and bool(re.fullmatch("[a-z]", spell(nodes.core(name))))
