"""The words around a display that tell how much a failure of it means."""

from __future__ import annotations

from itertools import accumulate, takewhile

from derive.infer import phrases
from derive.infer.tagging import Word, look_up, sentences
from derive.syntax import Formula, Prose

_VERDICT_WITHIN = 8  # words after a display
_BRIEF = 4  # words
_LONGEST_CLAUSE = 12  # words


def _disclaims(words: list[Word]) -> bool:
    return any(look_up(phrases.DISCLAIMERS, words, at)[0] for at in range(len(words)))


def disclaims_next(prose: Prose) -> bool:
    """As in "it is tempting to write"."""
    return any(map(_disclaims, list(sentences(prose))[-1:]))


def disclaims_last(prose: Prose) -> bool:
    """As in "which is absurd"."""
    first = next(sentences(prose), [])
    return bool(first) and first[0] in phrases.BACK_REFERENCES and _disclaims(first[:_VERDICT_WITHIN])


def is_brief(prose: Prose) -> bool:
    """Too short to bring in a fact of its own."""
    return not prose.formulas and sum(map(len, sentences(prose))) <= _BRIEF


def is_complete(prose: Prose) -> bool:
    """Whether the last sentence has ended, without pointing to what comes next."""
    return any(last[-1] == "." and phrases.POINTERS.isdisjoint(last) for last in list(sentences(prose))[-1:])


def varies_next(prose: Prose) -> bool:
    """As in "for the other class" or "dropping the factor": an old letter may name a new quantity."""
    last_two = list(sentences(prose))[-2:]
    has_equation = any(sign.op == "=" for f in prose.formulas for chain in f.chains for sign in chain.signs)
    if not has_equation and any(sentence[0] == "let" and "be" in sentence for sentence in last_two):
        return True  # a new setting
    return any(word in phrases.VARIATIONS for sentence in last_two for word in sentence)


def turns(prose: Prose, before: int) -> tuple[dict[Word, int], int]:
    """How many words have ended an assumption: up to each formula, and up to the end."""
    words = [word for sentence in sentences(prose) for word in sentence]
    counts = list(accumulate((word in phrases.RETRACTIONS for word in words), initial=before))
    return dict(zip(words, counts, strict=False)), counts[-1]


def _restricting(words: list[Word]) -> list[Word]:
    """The clause that these words open, if it is one such as "on [0, 1]" or "if x is even"."""
    words = words[1:] if words[:1] == [","] else words
    clause = list(takewhile(lambda word: word not in phrases.CLAUSE_ENDS, words[:_LONGEST_CLAUSE]))
    return clause if clause and clause[0] in phrases.RESTRICTING else []


def restriction_of_next(prose: Prose) -> list[Word]:
    return [word for last in list(sentences(prose))[-1:] if last[-1] != "." for word in _restricting(last)]


def restriction_of_last(prose: Prose) -> list[Word]:
    goes_on = isinstance(prose.parts[0], str) and not prose.parts[0].lstrip()[:1].isupper()
    return _restricting(next(sentences(prose), [])) if goes_on else []


def restrictions(prose: Prose) -> dict[Formula, list[Word]]:
    """For each formula, such a clause at the start of its sentence or right after it."""
    found: dict[Formula, list[Word]] = {}
    for words in sentences(prose):
        opening = _restricting(words)
        for at, word in enumerate(words):
            if isinstance(word, Formula):
                after = _restricting(words[at + 1 : at + _LONGEST_CLAUSE])
                found[word] = after if word in opening else opening + after
    return found
