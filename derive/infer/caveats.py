"""The words around a display that tell how much a failure of it means."""

from __future__ import annotations

from itertools import accumulate, takewhile

from derive.infer import phrases
from derive.infer.tagging import Word, look_up, sentences
from derive.syntax import Formula, Prose

_VERDICT_WITHIN = 8  # words after a display
_BRIEF = 4  # words
_LONGEST_CLAUSE, _REACH = 8, 16  # words

Clause = list[Word]


def _disclaims(words: list[Word]) -> bool:
    return any(look_up(phrases.DISCLAIMERS, words, at)[0] for at in range(len(words)))


def disclaims_next(prose: Prose) -> bool:
    """As in "it is tempting to write"."""
    return any(map(_disclaims, sentences(prose)[-1:]))


def disclaims_last(prose: Prose) -> bool:
    """As in "which is absurd"."""
    first = next(iter(sentences(prose)), [])
    return bool(first) and first[0] in phrases.BACK_REFERENCES and _disclaims(first[:_VERDICT_WITHIN])


def is_brief(prose: Prose) -> bool:
    """Too short to bring in a fact of its own."""
    return not prose.formulas and sum(map(len, sentences(prose))) <= _BRIEF


def is_complete(prose: Prose) -> bool:
    """Whether the last sentence has ended, without pointing to what comes next."""
    return any(last[-1] == "." and phrases.POINTERS.isdisjoint(last) for last in sentences(prose)[-1:])


def varies_next(prose: Prose) -> bool:
    """As in "for the other class" or "dropping the factor": an old letter may name a new quantity."""
    last_two = sentences(prose)[-2:]
    has_equation = any(sign.op == "=" for f in prose.formulas for chain in f.chains for sign in chain.signs)
    if not has_equation and any(sentence[0] == "let" and "be" in sentence for sentence in last_two):
        return True  # a new setting
    return any(word in phrases.VARIATIONS for sentence in last_two for word in sentence)


def turns(prose: Prose, before: int) -> tuple[dict[Word, int], int]:
    """How many words have ended an assumption: up to each formula, and up to the end."""
    words = [word for sentence in sentences(prose) for word in sentence]
    counts = list(accumulate((word in phrases.RETRACTIONS for word in words), initial=before))
    return dict(zip(words, counts, strict=False)), counts[-1]


def _restricting(words: list[Word]) -> list[Clause]:
    """Each clause among these words such as "on [0, 1]" or "if x is even"."""
    starts = (at for at, word in enumerate(words) if word in phrases.RESTRICTING)
    rests = ((words[at], words[at + 1 : at + _LONGEST_CLAUSE]) for at in starts)
    return [[first, *takewhile(lambda word: word not in phrases.CLAUSE_ENDS, rest)] for first, rest in rests]


def restrictions_of_next(prose: Prose) -> list[Clause]:
    open_ends = (last for last in sentences(prose)[-1:] if last[-1] != ".")
    return [clause for last in open_ends for clause in _restricting(last[-_REACH:])]


def restrictions_of_last(prose: Prose) -> list[Clause]:
    is_new = isinstance(prose.parts[0], str) and prose.parts[0].lstrip()[:1].isupper()
    return [] if is_new else _restricting([",", *next(iter(sentences(prose)), [])[:_REACH]])


def restrictions(prose: Prose) -> dict[Formula, list[Clause]]:
    """For each formula with a sign, such clauses before it and after it in its sentence."""
    return {
        word: _restricting([*words[max(at - _REACH, 0) : at], ",", *words[at + 1 : at + _REACH]])
        for words in sentences(prose)
        for at, word in enumerate(words)
        if isinstance(word, Formula) and any(chain.signs for chain in word.chains)
    }
