"""A paragraph as sentences of tagged phrases, so that patterns of letters can stand for patterns of speech.

S  a formula that names something         N  a noun               A  an adjective
Z  a size: `$n \\times p$`, `$k$-dim`      M  a noun for a moment  w  any other word
R  a set of reals, after "in" or "of"     .  any other formula    the rest: see `phrases.GRAMMAR`
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from derive.elaborate.mentions import members, sizes, space
from derive.infer import phrases
from derive.syntax import Formula, Node, Prose

T = TypeVar("T")
Word = str | Formula

_WORD = re.compile(r"(?:[a-z]\.){2,}[a-z]?|(?:eqs?|vs|cf)\.|[^\W\d_]+|[.,:;!?]")
_LONGEST = 5  # words in a phrase
_LONGEST_SENTENCE = 300  # words, each of which is compared with the others
_NAMING = ("=", ":=", "≡", "in", "~", "!=", ">", ">=", "≻", "⪰")


class TaggedPhrase(NamedTuple):
    tag: str
    at: int  # the index of its first word
    meaning: tuple[str, ...] = ()
    nodes: tuple[Node, ...] = ()  # what a formula names, or the sizes, or the set
    formula: Formula | None = None
    plural: bool = False


@lru_cache(maxsize=4)
def sentences(prose: Prose) -> Sequence[list[Word]]:
    found: list[list[Word]] = [[]]
    for part in prose.parts:
        for word in _WORD.findall(part.lower()) if isinstance(part, str) else [part]:
            found[-1].append(word)
            is_end = (
                word.text.rstrip().endswith(".") if isinstance(word, Formula) else word in (".", "?", "!")
            )
            if is_end or len(found[-1]) == _LONGEST_SENTENCE:
                found.append([])
    return found if found[-1] else found[:-1]


def look_up(table: Mapping[tuple[str, ...], T], words: Sequence[Word], at: int) -> tuple[T | None, int]:
    """The meaning of the longest phrase that starts at `at`, and the place after it."""
    for end in range(min(at + _LONGEST, len(words)), at, -1):
        meaning = table.get(tuple(words[at:end]))  # type: ignore[arg-type]
        if meaning is not None:
            return meaning, end
    return None, at


def _plural(phrase: tuple[str, ...]) -> tuple[str, ...]:
    return (*phrase[:-1], phrases.PLURALS.get(phrase[-1], phrase[-1] + "s"))


_LEXICON: dict[tuple[str, ...], TaggedPhrase] = {
    **{words: TaggedPhrase(tag, 0) for words, tag in phrases.GRAMMAR.items()},
    **{(mark,): TaggedPhrase(mark if mark == "," else ".", 0) for mark in ".,:;!?"},
    **{words: TaggedPhrase("N", 0, meaning) for words, meaning in phrases.NOUNS.items()},
    **{
        _plural(words): TaggedPhrase("N", 0, meaning, plural=True) for words, meaning in phrases.NOUNS.items()
    },
    **{
        words: TaggedPhrase("A", 0, said)
        for words, said in phrases.ADJECTIVES.items()
        if words not in phrases.NOUNS
    },
    **{
        words: TaggedPhrase("M", 0, (word, *phrases.NOUNS.get(words, ())))
        for words, word in phrases.MOMENTS.items()
    },
}


def tagged(words: list[Word]) -> list[TaggedPhrase]:
    found: list[TaggedPhrase] = []
    at = 0
    while at < len(words):
        word = words[at]
        if found and "vector" in found[-1].meaning and (length := _number_of_ones(words[at : at + 3])):
            found[-1:] = [found[-1]._replace(meaning=("vector", "ones")), TaggedPhrase("Q", at)]
            phrase, end = TaggedPhrase("Z", at, (), (length,)), at + 3
        elif word in ("with", "has") and (sides := _rows_and_columns(words[at + 1 : at + 6])):
            if found and found[-1].tag == ",":
                found.pop()
            found.append(TaggedPhrase("Q", at))
            phrase, end = TaggedPhrase("Z", at, (), sides), at + 6
        elif isinstance(word, Formula):
            phrase, end = _formula(word, words[at + 1 : at + 3], at)
            if found and found[-1].tag in "io" and (side := alone(word)) and space(side):
                phrase, end = TaggedPhrase("R", at, (), (side,)), at + 1
        else:
            known, end = look_up(_LEXICON, words, at)
            phrase, end = (known._replace(at=at), end) if known else (TaggedPhrase("w", at), at + 1)
        if phrase.tag:
            found.append(phrase)
        at = end
    return found


def _number_of_ones(words: list[Word]) -> Node | None:
    """The n of "of $n$ ones"."""
    return alone(words[1]) if words[::2] == ["of", "ones"] else None


def _rows_and_columns(words: list[Word]) -> tuple[Node, Node] | None:
    """The sizes in "$n$ rows and $p$ columns"."""
    if words[1:3] + words[4:] != ["rows", "and", "columns"]:
        return None
    rows, columns = alone(words[0]), alone(words[3])
    return (rows, columns) if rows and columns else None


def _formula(formula: Formula, following: list[Word], at: int) -> tuple[TaggedPhrase, int]:
    side = alone(formula)
    after = following[0] if following else ""
    if side is None:
        chain = next((each for each in formula.chains[:1] if each.signs and not each.words), None)
        if not chain or chain.signs[0].op not in _NAMING or chain.sides[1].kind == "range":
            return TaggedPhrase(".", at), at + 1
        is_set = chain.signs[0].op == "=" and (chain.sides[1].kind, chain.sides[1].text) == ("group", "{")
        return TaggedPhrase("S", at, (), members(chain.sides[1 if is_set else 0]), formula), at + 1
    if after in phrases.DIMENSIONAL:
        return TaggedPhrase("Z", at, (), sizes(side)), at + 2
    if after == "by" and len(following) == 2 and (other := alone(following[1])):
        return TaggedPhrase("Z", at, (), (side, other)), at + 3
    if after == "th":
        return TaggedPhrase("w", at), at + 2
    if (side.args[0] if side.kind == "sup" else side).text == r"\mathbb{R}":
        return TaggedPhrase(".", at), at + 1
    if after == "vector" or len(sizes(side)) == 2:
        return TaggedPhrase("Z", at, (), sizes(side)), at + 1
    return TaggedPhrase("S", at, ("alone",), members(side), formula), at + 1


def alone(word: Word) -> Node | None:
    """The expression that a formula is, if it has no relation sign."""
    if isinstance(word, str) or len(word.chains) != 1 or word.chains[0].signs:
        return None
    side = word.chains[0].sides[0]
    return None if side.kind in ("error", "words") else side
