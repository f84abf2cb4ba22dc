"""What a paragraph says of its symbols, and of the display that it leads to.

Three mechanisms read all the phrases: a noun phrase names the symbols beside it, a verb such as "is"
carries a description to its subject, and the last cue of a sentence gives the role of what follows.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

from derive.infer import phrases
from derive.infer.phrases import Cue
from derive.read import Formula, Node, Prose

T = TypeVar("T")
Word = str | Formula

_WORD = re.compile(r"(?:[a-z]\.){2,}[a-z]?|e\.g\.|eqs?\.|vs\.|cf\.|[^\W\d_]+|[.,:;!?()]")
_LONGEST = 5  # words in a phrase
_REACH = 12  # words in a noun phrase, and symbols in a list
_REALS = (r"\mathbb{R}", r"\mathbf{R}", r"\mathcal{R}", r"\mathrm{R}", r"\Re", "R")


class Hint(NamedTuple):
    """Something said of `subjects`: one expression, usually a symbol, or several for a joint `word`.

    word                         values
    scalar, vector, row, matrix  the sizes, if they were given: (n,) or (n, p)
    mean, variance               the moment
    a quality of terms           none, as for all below
    square, skew, idempotent, identity, ones, unit, integer, function, constant (not random), zero mean,
    unit variance, full rank, full column rank, full row rank, orthonormal columns, orthonormal rows
    independent, uncorrelated, identically distributed, mutually orthogonal, orthonormal
                                 joint: of the subjects, or of the members of a family such as x_i
    """

    word: str
    subjects: tuple[Node, ...]
    values: tuple[Node, ...]
    formula: Formula  # where the first subject is written


class Reading(NamedTuple):
    hints: tuple[Hint, ...]
    relations: tuple[tuple[Formula, Cue], ...]  # each inline formula that has a relation sign
    cue: Cue  # for the display that follows
    looks_back: bool  # it starts with "where" or the like, so it is about the display before


Said = list[tuple[str, tuple[Node, ...]]]
Named = list[tuple[Node, Formula]]


def read_prose(prose: Prose) -> Reading:
    words: list[Word] = []
    for part in prose.parts:
        words += _WORD.findall(part.lower()) if isinstance(part, str) else [part]
    hints: list[Hint] = []
    relations: list[tuple[Formula, Cue]] = []
    cue: Cue = ""
    for sentence in _sentences(words):
        if any(isinstance(word, Formula) for word in sentence):
            hints += _Sentence(sentence).hints()
        cue = ""
        for word, cue in _cues(sentence):  # noqa: B007
            if isinstance(word, Formula) and any(chain.signs for chain in word.chains):
                relations.append((word, cue))
    if words and all(word in phrases.LINKS or word == "," for word in words):
        cue = "same"
    looks_back = _phrase(phrases.AFTERTHOUGHTS, words, int(words[:1] == [","]))[0] is not None
    return Reading(tuple(dict.fromkeys(hints)), tuple(relations), cue, looks_back)


def _sentences(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    for index, word in enumerate(words):
        if word in (".", "?", "!") or index == len(words) - 1:
            yield words[start : index + 1]
            start = index + 1


def _phrase(table: Mapping[tuple[str, ...], T], words: list[Word], at: int) -> tuple[T | None, int]:
    """The meaning of the longest phrase that starts at `at`, and the place after it."""
    for end in range(min(at + _LONGEST, len(words)), at, -1):
        meaning = table.get(tuple(words[at:end]))  # type: ignore[arg-type]
        if meaning is not None:
            return meaning, end
    return None, at


def _cues(sentence: list[Word]) -> Iterator[tuple[Word, Cue]]:
    """Each word with the cue in force at it. A goal and a condition outlast the weaker cues after them."""
    cue: Cue = ""
    quoting = False
    for at, word in enumerate(sentence):
        found, end = _phrase(phrases.CUES, sentence, at)
        quoting = word in phrases.QUOTING or (quoting and word != ",")
        if quoting and word in phrases.LAWS:
            found = "lemma"
        elif word == "definition" and "of" in sentence[end : end + 1]:
            found = None
        elif word == "," and cue == "lemma":
            cue = ""
        if found and not (cue in ("goal", "condition") and found == "consequence"):
            cue = found
        yield word, cue


def _space(node: Node) -> Said:
    r"""What membership of a set such as `\mathbb{R}^{n \times p}` says."""
    base, power = node.args if node.kind == "sup" else (node, None)
    signed = base.kind == "sub" and base.args[1].text == "+"
    name = base.args[0].text if base.kind == "sub" else base.text
    if power is None and name in (r"\mathbb{N}", r"\mathbb{Z}"):
        return [("scalar", ()), ("integer", ())]
    if name not in _REALS:
        return []
    if power is None or power.kind == "mark":
        return [("scalar", ()), *([("nonnegative", ())] if signed or (power and power.text == "+") else [])]
    sizes = _sizes(power)
    return [("vector" if len(sizes) == 1 else "matrix", sizes)] if len(sizes) < 3 else []


def _sizes(node: Node) -> tuple[Node, ...]:
    r"""`n \times p` as two sizes, and anything else as one."""
    while node.kind == "group":
        node = node.args[0]
    if node.kind != "product":
        return (node,)
    factors: list[list[Node]] = [[]]
    for factor in node.args:
        if factor.kind == "infix" and factor.text == "times":
            factors.append([])
        else:
            factors[-1].append(factor)
    return tuple(run[0] if len(run) == 1 else node._replace(args=tuple(run)) for run in factors)


def _side(word: Word) -> Node | None:
    """The expression that a formula is, if it has no relation sign."""
    if isinstance(word, str) or len(word.chains) != 1 or word.chains[0].signs:
        return None
    side = word.chains[0].sides[0]
    return None if side.kind in ("error", "words") else side


def _dimensions(word: Word) -> tuple[Node, ...]:
    side = _side(word)
    sizes = _sizes(side) if side else ()
    return sizes if len(sizes) == 2 else ()


def _members(node: Node) -> list[Node]:
    items = node.args if node.kind in ("list", "range") else (node,)
    return [
        item for item in items if item.kind not in ("dots", "number", "error", "missing", "words", "opaque")
    ]


def _subjects(word: Word) -> Named:
    """What a formula names: itself, or the left side of its relation."""
    if isinstance(word, str) or not word.chains or _dimensions(word):
        return []
    return [(node, word) for node in _members(word.chains[0].sides[0])]


class _Sentence:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.doubt = next(
            (at for at in range(len(words)) if _phrase(phrases.DOUBTS, words, at)[0]),
            0 if words[-1] == "?" else len(words),
        )

    def word(self, at: int) -> Word:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def hints(self) -> Iterator[Hint]:
        at = 0
        while at < len(self.words):
            named, end = self.names(at)
            if named:
                yield from self.about(named, at, end)
            at = max(end, at + 1)
        for word in self.words:
            for chain in word.chains if isinstance(word, Formula) else ():
                if chain.signs and chain.signs[-1].op == "in":
                    assert isinstance(word, Formula)
                    named = [(node, word) for node in _members(chain.sides[0])]
                    yield from _hints(_space(chain.sides[-1]), named)

    def names(self, at: int) -> tuple[Named, int]:
        """The list of symbols that starts at `at`: "$A$, $B$ and $C$"."""
        named: Named = []
        end = at
        while len(named) < _REACH and (more := _subjects(self.word(at))) and not self.is_size(at):
            # In "the vector $x$ and $A$ is symmetric", the second symbol starts a clause of its own.
            if named and self.word(at + 1) in ("is", "denotes", "has"):
                break
            named, end = named + more, at + 1
            at = end + (self.word(end) == ",")
            at += self.word(at) == "and"
            if at == end:
                break
        return named, end

    def is_size(self, at: int) -> bool:
        return (
            self.word(at + 1) in (*phrases.DIMENSIONAL, "th", "vector")
            or self.word(at + 1) == "by" != self.word(at + 2)
            and bool(_side(self.word(at + 2)))
        )

    def about(self, named: Named, start: int, end: int) -> Iterator[Hint]:
        said, start = self.noun_before(start)
        if said is None:
            said = []
        else:
            end = self.trailing(end, said)
        is_object = self.word(start - 1) in phrases.PREPOSITIONS - {"with", "for"}
        verb, after = _phrase(phrases.COPULAS, self.words, end + (self.word(end) == ","))
        if verb and (not is_object or self.word(after - 2) == "which"):
            said += self.description(after, named)
        elif self.word(end) in (",", "(") and self.word(end + 1) in ("a", "an") and not is_object:
            said += self.description(end + 1, named)
        elif not is_object and self.word(start - 1) in ("with", "for", "and"):  # "with $A$ symmetric"
            said += self.description(end, named) if self.word(end) not in (",", "and") else []
        elif not said:
            self.trailing(end, said)
        for word, values in said:
            if (
                word in ("independent", "uncorrelated") and values and start < self.doubt
            ):  # "independent of $y$"
                yield from (Hint(word, (node, *values), (), formula) for node, formula in named)
        said = [(word, values) for word, values in said if word not in phrases.JOINT or not values]
        if end > self.doubt:
            said = [(word, values) for word, values in said if word in ("scalar", "vector", "row", "matrix")]
        yield from _hints(said, named)

    def noun_before(self, end: int) -> tuple[Said | None, int]:
        """What the noun phrase that ends at `end` says, and where it starts."""
        start = end
        while end - start < _REACH and self.is_modifier(start - 1):
            start -= 1
        while self.word(start) in (",", "and") and start < end:
            start += 1
        said, after = self.noun_phrase(start, end)
        if start == end or after != end:
            return None, start - (self.word(start - 1) in phrases.DETERMINERS)
        if self.word(start - 1) in ("not", "no", "non"):
            said = []
        return said, start - (self.word(start - 1) in phrases.DETERMINERS)

    def is_modifier(self, at: int) -> bool:
        word = self.word(at)
        if isinstance(word, Formula):
            return (
                bool(_dimensions(word))
                or self.is_size(at)
                or self.word(at - 1) == "by"
                and self.is_size(at - 2)
            )
        if word in (",", "and"):  # only between adjectives
            return any(
                _phrase(phrases.ADJECTIVES, self.words, max(at - n, 0))[1] == at > 0 for n in (1, 2, 3)
            )
        if word == "by":
            return isinstance(self.word(at - 1), Formula) and self.is_size(at - 1)
        if word == "non":
            return _phrase(phrases.ADJECTIVES, self.words, at)[0] is not None
        return (
            word.isalpha()
            and word not in phrases.STOPS
            or word.count(".") > 1
            and word not in ("i.e.", "e.g.")
        )

    def noun_phrase(self, at: int, stop: int) -> tuple[Said, int]:
        """Adjectives and sizes, up to the last noun. Without a noun, only up to the first unknown word."""
        said: Said = []
        sizes: tuple[Node, ...] = ()
        best: tuple[Said, int] = ([], at)
        plain = True  # nothing but known adjectives so far
        while at < stop:
            word = self.word(at)
            noun, after_noun = self.noun(at, stop)
            adjective, after = _phrase(phrases.ADJECTIVES, self.words, at)
            if noun is not None and after_noun >= after:
                best, at, plain = (
                    (_shaped([*said, *((w, ()) for w in noun)], sizes), after_noun),
                    after_noun,
                    False,
                )
                said += [(w, ()) for w in adjective or ()]
            elif adjective is not None:
                said, at = [*said, *((w, ()) for w in adjective)], after
                best = (_shaped(said, sizes), at) if plain else best
            elif isinstance(word, Formula) and (side := _side(word)) and self.is_modifier(at):
                sizes, at = (*sizes, *_sizes(side))[:2], at + 1 + (self.word(at + 1) in phrases.DIMENSIONAL)
                best = (_shaped(said, sizes), at) if plain and self.word(at) != "th" else best
                sizes = () if self.word(at) == "th" else sizes
            elif self.is_modifier(at):
                plain = plain and word in (",", "and", "by")
                if not plain and word in (",", "and"):
                    break
                best, at = best if plain else ([], at), at + 1
            else:
                break
        return best

    def noun(self, at: int, stop: int) -> tuple[tuple[str, ...] | None, int]:
        window = self.words[at : min(at + 4, stop)]
        for length in range(len(window), 0, -1):
            *first, last = window[:length]
            if isinstance(last, str):
                for singular in (last, phrases.PLURALS.get(last, last.removesuffix("s"))):
                    for table in (phrases.IDIOMS, phrases.NOUNS):
                        if (meaning := table.get((*first, singular))) is not None:  # type: ignore[arg-type]
                            return meaning, at + length
        return None, at

    def description(self, at: int, named: Named) -> Said:
        """What follows a verb: "also a symmetric matrix of size $n$, and invertible"."""
        said: Said = []
        for _ in range(3):
            while self.word(at) in phrases.ADVERBS or self.word(at) in phrases.DETERMINERS:
                at += 1
            more, end = self.noun_phrase(at, min(at + _REACH, len(self.words)))
            words = [word for word, _ in more]
            following = self.word(end)
            if following == "of" and "scalar" in words and "number" == self.word(end - 1):
                return [*said, ("scalar", ())]
            if (
                following in ("of", "from", "with", "to")
                and "random" in words
                and phrases.JOINT.intersection(words)
            ):
                others = [node for node, _ in self.names(end + 1)[0]]
                if following != "with" or others:
                    # A constant is "independent of" an index too, so this alone does not make it random.
                    return said + [(w, (node,)) for w in words if w in phrases.JOINT for node in others]
            if following in ("to", "as", "given", "conditional", "conditionally") or self.words[
                end : end + 2
            ] == ["with", "respect"]:
                return said
            if following == "of" and self.word(end + 2) == "and":  # the covariance matrix of x and y
                more = [(word, values) for word, values in more if word == "matrix"]
            if following in ("and", ",") and self.word(end + 1) in ("the", "a", "an") and len(named) > 1:
                return said  # each symbol has a noun of its own
            if end > at and self.is_modifier(end) and following not in (",", "and", "respectively"):
                return said
            said += more
            after = self.trailing(end, said)
            if after == at or self.word(after) not in ("and", ",") or len(named) > 1:
                break
            at = after + 1 + (self.word(after + 1) in ("and", "is", "has"))
            if _phrase(phrases.ADJECTIVES, self.words, at)[0] is None:
                break
        return said

    def trailing(self, at: int, said: Said) -> int:
        """Adds what comes after a noun or its symbol: "of size $n$", "with mean $m$ and unit variance"."""
        joins = ("with", "having", "has", "have")
        joined = self.word(at - 1) in joins
        for _ in range(6):
            start = at + (self.word(at) in joins or (joined and self.word(at) in ("and", ",")))
            linked = start > at or self.word(at - 1) in joins
            start += self.word(start) in ("a", "the", "unknown", "known", "common")
            moment, after_moment = _phrase(phrases.MOMENTS, self.words, start)
            adjective, after = _phrase(phrases.ADJECTIVES, self.words, start)
            sized, after_size = _phrase(phrases.SIZED, self.words, at)
            if linked and moment and (value := _side(self.word(after_moment))):
                said += [("random", ()), (moment, (value,))]
                at, joined = after_moment + 1, True
            elif adjective and (linked or self.word(at) == "of") and not self.is_noun_ahead(after):
                said += [(word, ()) for word in adjective]
                at, joined = after, linked
            elif sized and (value := _side(self.word(after_size))) and (after_size > at + 1 or _space(value)):
                said[:] = _shaped(said, _sizes(value)) if after_size > at + 1 else said + _space(value)
                at = after_size + 1
            else:
                break
        return at

    def is_noun_ahead(self, at: int) -> bool:
        """In "with positive entries" and "with symmetric $A$", the adjective is about something else."""
        return self.word(at) not in (",", "and") and (
            self.is_modifier(at) or isinstance(self.word(at), Formula)
        )


def _shaped(said: Said, sizes: tuple[Node, ...]) -> Said:
    """Puts the sizes on the noun, and reads an adjective as its noun requires."""
    words = [word for word, _ in said]
    is_matrix = "matrix" in words or not phrases.OF_MATRICES.isdisjoint(words)
    if "vector" in words or "row" in words:
        said = [
            ("mutually orthogonal" if w == "orthogonal" else w, v)
            for w, v in said
            if w not in phrases.OF_MATRICES
        ]
    elif "matrix" in words:  # an "orthonormal matrix" need not be square
        said = [(w, v) for w, v in said if w != "orthonormal" and w != "scalar"]
    if not sizes or "function" in words:
        return said
    rest = [(word, values) for word, values in said if word not in ("vector", "row", "matrix")]
    if len(sizes) == 2:
        return [("matrix", sizes), *rest]
    if is_matrix:
        return [("matrix", sizes * 2), *rest]
    return [("row" if "row" in words else "vector", sizes), *rest]


def _hints(said: Said, named: Named) -> Iterator[Hint]:
    nodes = tuple(node for node, _ in named)
    if any(word == "function" for word, _ in said):  # a "positive function" says nothing of its symbol alone
        said = [("function", ())]
    for word, values in said if named else ():
        if word == "orthogonal" and len(nodes) > 1 and all(other != "matrix" for other, _ in said):
            continue  # two orthogonal matrices, or two vectors at right angles
        if word in phrases.JOINT:
            yield Hint(word, nodes, values, named[0][1])
        else:
            yield from (Hint(word, (node,), values, formula) for node, formula in named)
