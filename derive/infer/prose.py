"""What a paragraph says of its symbols, and of the display that it leads to.

Three mechanisms read all the phrases: a noun phrase describes the symbols right after it, a verb such as
"is" carries a description back to its subject, and the last cue of a sentence gives the role of what follows.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.nodes import is_bold, is_transposed
from derive.elaborate.mentions import Said, members, space
from derive.elaborate.premises import renamed_constants
from derive.infer import phrases
from derive.infer.introductions import KINDS, RENEWALS, introductions, is_a_matrix_in_effect
from derive.infer.phrases import Cue
from derive.infer.tagging import Word, look_up, sentences, tagged
from derive.syntax import Formula, Node, Prose, spell
from derive.terms import Place

# Patterns over the letters of `tagging`.
_ADJECTIVES = r"[AZ](?:,?&?[AZ]){0,7}"
_NOUN_PHRASE = r"(?:[AZwNM]|(?<=[AZ]),?&?(?=[AZ])(?<=[,&])){0,9}[NM]"
_END = r"(?![wNMtc])"
_FEATURE = r"[aD]?(?:A?MS|A(?![wNMSA]))"  # "mean $m$", "unit variance"
_TRAIL = rf"(?:Q[SZ]|[io]R|[Ho]{_FEATURE}(?:,?&?(?<=[,&]){_FEATURE}){{0,3}}|A(?![wNMSAtc])){{0,4}}"
_DESCRIPTION = (
    rf"[aD]?(?:(?P<noun>{_NOUN_PHRASE})(?:{_END}|(?<=N)(?=w))|(?P<bare>{_ADJECTIVES}){_END}|(?=iR))"
)

_SUBJECTS = re.compile(
    r"S(?:,?&?(?<=[,&])S(?![VHa])|,?&?(?<=[,&])S(?<=S[,&]S)(?=V(?:[ADZw,&]*N|A))(?<!&S)){0,11}"
)
_NAMED_BY = re.compile(rf"(?P<negated>X[aD]?)?(?P<noun>{_NOUN_PHRASE})(?P<trail>(?:Q[SZ]|A)?),?B?(?<!,)$")
_IS_OBJECT = re.compile(r"[oitP][aD]?$")
_AFTER = re.compile(_TRAIL)
_PREDICATE = re.compile(rf"{_DESCRIPTION}(?P<trail>{_TRAIL})(?P<more>,?&[VW]?{_ADJECTIVES}{_END})?")
_VERB = re.compile(r"[VW]|,?K|,?(?=a)")
_MOMENT_OF = re.compile(r"(?:S[VW]DM|(?<![wAZN])MS)o[aD]?(?P<noun>(?:[AZ]{0,3}N)?)S(?![,&]+S|[ct])")
_OWNER = re.compile(r"NS?o[aD]?(?:[AZ]{0,3}N)?S")
_CALLED = re.compile(r"SV[aD]w|[aD]w(?:o?w|V)?S|awoS")
_POPULATION = re.compile(r"(\\(mathbf|boldsymbol)\{)?\\(mu|[Ss]igma)")
_MOST_RECALLED = 300  # characters of the sentences before, in which a decomposition may be named
SHAPES = ("scalar", "vector", "row", "matrix")


class Hint(NamedTuple):
    """Something said of `subjects`: one expression, usually a symbol, or several for a joint `word`.

    word                         values
    scalar, vector, row, matrix  the sizes, if they were given: (n,) or (n, p)
    mean, variance               the moment
    dependent                    the letter that it depends on
    the rest of `introductions`  none
    a quality of terms           none, as for all below
    square, oblong (not square), skew, idempotent, involutory, identity, ones, unit, constant (not random),
    zero mean, unit variance, orthonormal columns, orthonormal rows, ordinary (an I, e or π that is
    not the customary one)
    eigenpair                    the matrix and the eigenvalue
    independent, uncorrelated    joint: of the subjects, or of the members of a family such as x_i
    """

    word: str
    subjects: tuple[Node, ...]
    values: tuple[Node, ...]
    formula: Formula  # where the first subject is written
    is_supposed: bool = False  # by an "if" whose sentence is over

    @property
    def place(self) -> Place:
        return Place(*self.formula.place()[:3])


class Reading(NamedTuple):
    hints: tuple[Hint, ...]
    relations: tuple[tuple[Formula, Cue], ...]  # each inline formula that has a relation sign
    cue: Cue  # for the display that follows
    supposed: frozenset[Formula]  # those in the clause of an "if"
    looks_back: bool  # it starts with "where" or the like, so it is about the display before


def read_prose(prose: Prose) -> Reading:
    hints = [Hint("ordinary", (node,), (), formula) for node, formula in renamed_constants(prose)]
    relations: list[tuple[Formula, Cue]] = []
    supposed: list[Formula] = []
    cue: Cue = ""
    all_sentences = sentences(prose)
    told = ""  # the words so far
    for sentence in all_sentences:
        told = " ".join([told[-_MOST_RECALLED:], *(word for word in sentence if isinstance(word, str))])
        if any(isinstance(word, Formula) for word in sentence):
            hints += _Sentence(sentence).hints(told)
        for at, (word, cue) in enumerate(_cues(sentence)):
            if not isinstance(word, Formula):
                continue
            signs = {sign.op for chain in word.chains for sign in chain.signs}
            is_bound = signs <= {"<", "<=", ">", ">="}
            is_one_of_two = is_bound and "or" in sentence[max(at - 1, 0) : at + 2]
            if signs and not is_one_of_two and not _is_denied(sentence, at):
                relations.append((word, _cue_of_bound(sentence, at, cue) if is_bound else cue))
                supposed += [word] if _is_supposed(sentence, at) else []
    if all_sentences and all_sentences[-1] == ["then"]:  # the display goes on with what was supposed
        hints = [hint._replace(is_supposed=False) for hint in hints]
    first = [word for word in all_sentences[0] if word != ","] if all_sentences else []
    if len(all_sentences) == 1 and all(word in phrases.LINKS for word in first):
        cue = "same"
    looks_back = look_up(phrases.AFTERTHOUGHTS, first, 0)[0] is not None
    if first[:1] == ["for"] and first[-1] != "." and any(hint.word in RENEWALS for hint in hints):
        looks_back = False  # "For a general A," opens the next case
    return Reading(tuple(dict.fromkeys(hints)), tuple(relations), cue, frozenset(supposed), looks_back)


def _cues(sentence: list[Word]) -> Iterator[tuple[Word, Cue]]:
    """Each word with the cue in force at it. A goal and a condition outlast the weaker cues after them."""
    cue: Cue = ""
    quoting = False
    for at, word in enumerate(sentence):
        found, end = look_up(phrases.CUES, sentence, at)
        quoting = word in phrases.QUOTING or (quoting and word != ",")
        if quoting and word in phrases.LAWS:
            found = "lemma"
        elif word == "definition" and "of" in sentence[end : end + 1]:
            found = None
        elif word == "," and (cue == "lemma" or (cue == "goal" and sentence[0] == "to")):
            cue = ""
        if found and not (cue in ("goal", "condition") and found == "consequence"):
            cue = found
        yield word, cue


def _cue_of_bound(words: list[Word], at: int, cue: Cue) -> Cue:
    """A bound after "for" holds in its sentence. One in question, or one of two cases, is only quoted."""
    is_open = any(_casts_doubt(words, place) for place in range(len(words)))
    if is_open or not {"fails", "otherwise", "except"}.isdisjoint(words):
        return "lemma"
    return ("condition" if words[-1] == "." else "premise") if words[at - 1] == "for" else cue


def _is_supposed(words: list[Word], at: int) -> bool:
    """Whether this word is in the clause of an "if", in a sentence that leads to no display."""
    marks = [word for word in words[:at] if word in (",", "then", *phrases.CONDITIONS)]
    return bool(marks) and marks[-1] in phrases.CONDITIONS and words[-1] == "."


def _is_denied(words: list[Word], at: int) -> bool:
    """As in "we do not assume that AB = BA", or "AB = BA need not hold"."""
    start = max((place + 1 for place in range(at) if words[place] in (",", ";", "but", "so")), default=0)
    negations = (place for place in range(start, at) if words[place] in phrases.NEGATIONS)
    is_before = any(
        not phrases.CLAUSES.isdisjoint(words[place + 1 : min(place + 4, at)]) for place in negations
    )
    is_before |= any(word in ("whether", "unless") for word in words[start:at])
    return is_before or look_up(phrases.FAILURES, words, at + 1)[0] is not None


def _casts_doubt(words: list[Word], at: int) -> bool:
    """Whether the rest of the sentence asks or denies, as after "whether" or "it is not known that"."""
    is_denial = words[at] in phrases.NEGATIONS and not phrases.CLAUSES.isdisjoint(words[at + 1 : at + 5])
    return is_denial or look_up(phrases.DOUBTS, words, at)[0] is not None


def memberships(subject: Node, collection: Node, formula: Formula) -> Iterator[Hint]:
    """What x, y ∈ ℝⁿ says."""
    return _hints(space(collection), [(node, formula) for node in members(subject)])


def factors_named(words: str, formula: Formula) -> Iterator[Hint]:
    """What the name of a decomposition among these words says of the factors in A = U D Vᵀ."""
    words = words[-_MOST_RECALLED:] if any(chain.signs for chain in formula.chains) else ""
    kinds = [name.lastgroup for name in phrases.DECOMPOSITION.finditer(words)]
    if not kinds:
        return
    kind = kinds[-1]
    sides = (side for chain in formula.chains if chain.signs for side in chain.sides[:2])
    for factors in ([*map(nodes.bare, side.args)] for side in sides if side.kind == "product"):
        if kind == "qr" and [factor.text.strip("}")[-1:] for factor in factors] == ["Q", "R"]:
            yield Hint("orthonormal columns", (factors[0],), (), formula)
        if kind == "qr" or len(factors) != 3:
            continue
        left, middle, last = factors
        right = last.args[0] if last.args else last
        if not all(map(nodes.is_name, (left, middle, right))) or right is last:
            continue
        is_turned = is_transposed(last) or last.kind == "prime"
        said = [("diagonal", middle)]
        if is_turned and (kind == "singular" or spell(left) == spell(right)):
            said += [("orthonormal columns", left), ("orthonormal columns", right)]
            if kind == "spectral":
                said.append(("square", left))
        elif kind == "singular" or spell(last) != spell(left) + "^{-1}":
            continue
        for word, node in said:
            yield from (Hint("matrix", (node,), (), formula), Hint(word, (node,), (), formula))


class _Sentence:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.phrases = tagged(words)
        self.tags = "".join(phrase.tag for phrase in self.phrases)
        doubts = (at for at in range(len(words)) if _casts_doubt(words, at))
        is_question = words[-1] == "?" or words[-2:] in (["not", "."], ["t", "."])
        self.doubt = 0 if is_question else next(doubts, len(words))

    def hints(self, told: str) -> Iterator[Hint]:
        yield from self.introduced()
        found: list[Hint] = []
        for subjects in _SUBJECTS.finditer(self.tags):
            named = self.phrases[subjects.start() : subjects.end()]
            said = self.said_of(*subjects.span())
            if named[-1].at > self.doubt:
                said = [(word, values) for word, values in said if word in SHAPES]
            hints = _hints(said, [(node, p.formula) for p in named for node in p.nodes if p.formula])
            is_supposed = _is_supposed(self.words, named[0].at)
            found += (hint._replace(is_supposed=is_supposed and hint.word not in SHAPES) for hint in hints)
        yield from (hint for hint in found if hint.word not in ("eigenvector", "eigenvalue"))
        yield from self.eigenpairs(found)
        yield from self.named_moments()
        yield from self.other_uses_of_identity()
        for at, word in enumerate(self.words):
            if isinstance(word, Formula):
                yield from factors_named(told if at < self.doubt else "", word)
                for chain in word.chains:
                    if chain.signs and chain.signs[-1].op == "in":
                        yield from memberships(chain.sides[0], chain.sides[-1], word)

    def introduced(self) -> Iterator[Hint]:
        for word, (name, *others), formula in introductions(self.words):
            if word in KINDS and _is_supposed(self.words, self.words.index(formula)):
                continue
            yield Hint(word, (name,), tuple(others), formula)
            if is_a_matrix_in_effect(word, name):
                yield Hint("matrix", (name,), (), formula)

    def eigenpairs(self, found: list[Hint]) -> Iterator[Hint]:
        """As in "$v$ is an eigenvector of $A$ with eigenvalue $c$"."""
        vectors, values = ([hint for hint in found if hint.word == w] for w in ("eigenvector", "eigenvalue"))
        matrices = {
            spell(owner.nodes[0]): owner.nodes[0]
            for match in _OWNER.finditer(self.tags)
            if {"eigenvector", "eigenvalue"} & {*self.phrases[match.start()].meaning}
            if len((owner := self.phrases[match.end() - 1]).nodes) == 1
        }
        is_pair = not phrases.PAIRINGS.isdisjoint(self.words) and phrases.OTHER_PAIRS.isdisjoint(self.words)
        if is_pair and len(vectors) == len(values) == len(matrices) == 1:
            vector, value = vectors[0].subjects[0], values[0].subjects[0]
            if {*nodes.symbols(vector)} & {"i", "j"} == {*nodes.symbols(value)} & {"i", "j"}:
                yield vectors[0]._replace(word="eigenpair", values=(*matrices.values(), value))

    def other_uses_of_identity(self) -> Iterator[Hint]:
        """As in "$I$ is the current" and "the moment of inertia $I$"."""
        if not phrases.IDENTITIES.isdisjoint(self.words):
            return
        for match in _CALLED.finditer(self.tags):
            name = self.phrases[self.tags.index("S", match.start())]
            if name.formula and name.meaning == ("alone",) and [n.text for n in name.nodes] == ["I"]:
                yield Hint("ordinary", name.nodes, (), name.formula)

    def named_moments(self) -> Iterator[Hint]:
        """As in "$S$ is the covariance of the random vector $x$". That of mere data is another thing."""
        for match in _MOMENT_OF.finditer(self.tags):
            name, moment = (self.phrases[self.tags.index(tag, match.start())] for tag in "SM")
            owner = self.phrases[match.end() - 1]
            is_random = any(map(_POPULATION.match, map(spell, name.nodes)))
            is_random |= bool(match["noun"]) and ("random", ()) in self.describe(*match.span("noun"))
            is_single = len(name.nodes) == len(owner.nodes) == 1 and name.meaning == ("alone",)
            if is_random and is_single and owner.formula and owner.at < self.doubt:
                yield Hint("random", owner.nodes, (), owner.formula)
                yield Hint(moment.meaning[0], owner.nodes, name.nodes, owner.formula)

    def said_of(self, start: int, end: int) -> Said:
        said: Said = []
        tags, several = self.tags, "S" in self.tags[start + 1 : end]
        if naming := _NAMED_BY.search(tags, max(start - 15, 0), start):
            start = naming.start()
            if not naming["negated"]:
                said = self.describe(*naming.span("noun")) + self.trail(*naming.span("trail"))
        is_object = _IS_OBJECT.search(tags, max(start - 2, 0), start) is not None
        after = _AFTER.match(tags, end)
        assert after is not None
        # "with $A$ symmetric" describes A, but in "the mean of $x$ has" the subject is not x.
        before = tags[start - 1 : start]
        if naming or not (is_object or (after[0][:1] == "A" and before not in ("H", "F", "&"))):
            has_verb = after[0][:1] == "H" and self.words[self.phrases[end].at] in ("has", "have")
            if not (is_object and has_verb):
                said += self.trail(*after.span())
        verb = _VERB.match(tags, after.end())
        if before == "Y":  # "write $x$ for the mean"
            at = after.end() + 1 if tags.startswith("F", after.end()) else after.end()
        elif verb and (not is_object or "K" in verb[0]):
            at = verb.end()
        else:
            return said
        predicate = _PREDICATE.match(tags, at)
        return said + self.predicate(predicate, several) if predicate else said

    def predicate(self, match: re.Match[str], several: bool) -> Said:
        start, end = match.span("noun" if match["noun"] else "bare")
        if match["noun"] and several and not self.phrases[end - 1].plural:
            return []  # each symbol has a noun of its own
        said = self.describe(start, end) if end > start else []
        following = self.tags[end : end + 5]
        if following[:1] == "w" and self.words[self.phrases[end].at - 1] in phrases.MODIFIERS:
            return []
        if following[:1] in ("o", "i", "H") and match["bare"] and not phrases.JOINT.isdisjoint(dict(said)):
            # A constant is "independent of" an index too, so this alone makes nothing random.
            others = _SUBJECTS.match(self.tags, end + 1)
            named = [n for p in self.phrases[end + 1 : others.end() if others else 0] for n in p.nodes]
            return [(word, (node,)) for word, _ in said if word in phrases.JOINT for node in named]
        if re.match("[oP]S&S(?!a)", following):  # the covariance matrix of x and y
            said = [(word, values) for word, values in said if word in SHAPES]
        said += self.trail(*match.span("trail"))
        return said + self.describe(*match.span("more")) if match["more"] else said

    def describe(self, start: int, end: int) -> Said:
        """The adjectives, the sizes and the last noun of a phrase."""
        words: list[str] = []
        sizes: tuple[Node, ...] = ()
        for index, phrase in enumerate(self.phrases[start:end], start):
            if phrase.tag == "Z":
                sizes = phrase.nodes
            elif phrase.tag == "M":
                if index == end - 1:
                    words += phrase.meaning[1:]
            elif phrase.tag == "A" or index == end - 1 or phrase.meaning in (("constant",), ("scalar",)):
                words += phrase.meaning
        if self.phrases[end - 1].tag == "M" and "matrix" not in words:  # "positive variance" names no symbol
            words = [word for word in words if word not in phrases.JOINT and word != "random"]
        return _shaped(words, sizes)

    def trail(self, start: int, end: int) -> Said:
        """What comes after a noun or its symbol: "of size $n$", "with mean $m$ and unit variance"."""
        said: Said = []
        for index, phrase in enumerate(self.phrases[start:end], start):
            before = self.phrases[index - 1]
            if before.tag == "Q":
                said.append(("size", phrase.nodes))
            elif before.tag == "M" and phrase.meaning == ("alone",) and len(phrase.nodes) == 1:
                said += [("random", ()), (before.meaning[0], phrase.nodes)]
            elif phrase.tag == "R":
                said += space(phrase.nodes[0])
            elif phrase.tag == "A" and self.tags[index + 1 : index + 2] != "M":
                said += [(word, ()) for word in phrase.meaning]
        return said


def _shaped(words: list[str], sizes: tuple[Node, ...]) -> Said:
    """Reads each adjective as its noun requires."""
    if "vector" in words or "row" in words:
        words = [word for word in words if word not in (*phrases.OF_MATRICES, "orthogonal")]
    elif "matrix" in words:  # an "orthonormal matrix" need not be square
        words = ["orthonormal columns" if w == "orthonormal" else w for w in words if w != "scalar"]
    said: Said = [(word, ()) for word in words]
    return [*said, ("size", sizes)] if sizes else said


def _with_sizes(said: Said) -> Said:
    """Puts a size on the noun. One size makes a vector, or a square matrix."""
    words = dict(said)
    sizes = next((values for word, values in said if word == "size" or (word in SHAPES and values)), ())
    if not sizes:
        return [(word, values) for word, values in said if word != "size"]
    if len(sizes) == 1 and ("matrix" in words or not phrases.OF_MATRICES.isdisjoint(words)):
        sizes *= 2
    shape = "matrix" if len(sizes) == 2 else "row" if "row" in words else "vector"
    return [(shape, sizes), *((word, values) for word, values in said if word not in (*SHAPES, "size"))]


def _hints(said: Said, named: list[tuple[Node, Formula]]) -> Iterator[Hint]:
    named = [(node, formula) for node, formula in named if node.kind != "number"]
    words = [word for word, _ in said]
    if "column" in words:  # column $k$ is no vector
        named = [(node, formula) for node, formula in named if is_bold(spell(node))]
        said = [(word, values) for word, values in said if word != "column"]
    if not named or "function" in words:  # a "positive function" says nothing of its symbol alone
        return
    for word, values in _with_sizes(said):
        if word == "orthogonal" and "matrix" not in words and (len(named) > 1 or named[0][0].kind == "sub"):
            continue  # orthogonal matrices, or vectors at right angles
        if word not in phrases.JOINT:
            yield from (Hint(word, (node,), values, formula) for node, formula in named)
        elif values:
            yield from (Hint(word, (node, *values), (), formula) for node, formula in named)
        else:
            yield Hint(word, tuple(node for node, _ in named), (), named[0][1])
