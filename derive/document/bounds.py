"""The inequalities that the words of a document put on its letters, and where each is in force."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.document.attempts import Prover
from derive.document.domains import ORDERS, confine
from derive.elaborate.expressions import nodes
from derive.elaborate.sites import Site
from derive.infer.equations import Equation
from derive.infer.knowledge import inferred
from derive.infer.reading import Line, Reader
from derive.infer.roles import is_balanced
from derive.terms import Claim, Relation, Term, subterms, terms_of, variables_of
from derive.verify import Cause, Verdict

_LET_LASTS = 4  # displays, outside a theorem
_ARITHMETIC = ("symbol", "size", "number", "constant", "add", "neg", "mul", "div", "power", "group")
# Words with which a sentence leaves a bound behind, and those with which it may pass to the other side of it.
_WIDENING = re.compile(
    r"(?i)\b(any|all|every|arbitrary|general|always|now|instead|if|when|case|large|small)\b"
)
_BEYOND = re.compile(
    r"(?i)\b(negative|otherwise|outside|elsewhere|everywhere|converse(ly)?|(all|any|every) real)\b"
    r"|\b(all|any|every) \\?[a-z]+\s*[,:]?$|\\in ?\\mathbb ?\{?R\}?\s*[,:]?$"
)
_BELOW_ZERO = re.compile(r"(<|\\leq?) ?0(?![.\d])")
_CALLED_NEGATIVE = re.compile(r"(\S+) (?:be|is) negative")
_DEPENDS_ON_SIGNS = ("sqrt", "abs", "sign", "log", "max", "min")

_Chain = list[Line]  # the signs of 0 < p < 1


class Bounds:
    """For one section, whose lines it meets in order.

    A bound in the statement of a theorem holds through its proof, one after "let" or "where" for a few
    displays, and any other for the next display. A letter that is bounded twice in one place has cases.
    """

    def __init__(self, reader: Reader, outer: Bounds | None) -> None:
        self._reader = reader
        self._negative: set[str] = set(outer._negative) if outer else set()  # said to be so, anywhere before
        self._shown: list[Line] = []  # the last display
        self._stated: list[Line] = list(outer._stated) if outer else []
        self._pending: list[Line] = []  # since the last display
        self._lasting: dict[Term, tuple[int, _Chain]] = {}  # with the last display of each
        self._contested: set[Term] = set()  # bounded in the statement, and in another way in the proof
        self._display = -1
        self._local: list[Line] = []  # just before the present display
        self._said: dict[Term, _Chain] = {}  # and what they put on it

    def meet(self, line: Line) -> None:
        """Notes an inline inequality, or gives a step its bounds."""
        site = line.site
        self._negative.update(_put_below_zero(line))
        if line.passage.is_inline and site.op not in ("=", "~"):
            (self._stated if line.passage.is_in_statement else self._pending).append(line)
            return
        if not line.passage.is_inline:
            self._meet_step(line)
        confine(line, self._reader)
        if site.op == "=" and site.before is None and line.claims:  # it gives the letter a value
            self._lasting.pop(terms_of(line.claims[0])[0], None)

    def _meet_step(self, line: Line) -> None:
        site = line.site
        if site.display > self._display:
            self._begin(line)
        self._shown.append(line)
        lasting = {letter: chain for letter, (_, chain) in self._lasting.items()}
        is_beyond = _BEYOND.search(site.lead_in)
        left: dict[Term, _Chain] = {
            x: [] for x in (_by_letter(self._stated) if is_beyond else self._contested)
        }
        self._give(line, {**left, **lasting, **self._said}, self._local)
        if is_beyond or _BEYOND.search(site.lead_out) or _BELOW_ZERO.search(site.lead_out):
            line.bounded |= {*nodes.spellings(site.sides)}

    def meet_goal(self, line: Line) -> None:
        """Gives a goal the bounds of the whole statement, also those that come after it."""
        self._give(line, {}, ())

    def _begin(self, line: Line) -> None:
        display, passage = line.site.display, line.passage
        self._display, self._local, self._pending = display, self._pending, []
        words = line.site.lead_in
        apart = [each for each in self._local if " ".join(each.passage.formula.text.split()) not in words]
        ended = self._local if words.endswith(".") else apart
        for shown in self._shown:
            shown.range += tuple(c for each in apart if each.passage.cue == "condition" for c in each.claims)
        self._shown = []
        self._said = said = {
            letter: [] if len(chain) == 1 and not chain[0].passage.cue and chain[0] in ended else chain
            for letter, chain in _by_letter(self._local).items()
        }
        spoken_of = {name for each in self._local for name in nodes.spellings(each.site.chain.sides[:1])}
        is_widened = passage.is_variation or _WIDENING.search(words) or _BEYOND.search(words)
        for letter, chain in _by_letter(self._stated).items():
            if letter in said and [each.claims for each in said[letter]] != [each.claims for each in chain]:
                self._contested.add(letter)
        self._lasting = {
            letter: (last, chain)
            for letter, (last, chain) in self._lasting.items()
            if display <= last and letter not in said and letter.name not in spoken_of and not is_widened
        }
        for letter, chain in said.items():
            if chain and chain[0].passage.cue == "definition" and not passage.is_variation:
                self._lasting[letter] = display + _LET_LASTS - 1, chain

    def _give(self, line: Line, chains: dict[Term, _Chain], near: Sequence[Line]) -> None:
        if line.passage.is_variation:
            chains = {letter: [] for letter in chains}
        conditions = (*line.site.first.chain.conditions, *line.site.chain.conditions)
        conditioned = {name for chain in conditions for name in nodes.spellings(chain.sides)}
        line.bounds = tuple(
            each.claims[0]
            for letter, chain in {**_by_letter(self._stated), **chains}.items()
            for each in chain
            if letter.name not in conditioned
        )
        mentioned = (
            name for each in (*near, *self._stated) for name in nodes.spellings(each.site.chain.sides)
        )
        line.range, line.bounded = line.bounds, frozenset((*conditioned, *mentioned, *self._negative))


def _put_below_zero(line: Line) -> Iterator[str]:
    """The x of x < 0, of x = −1 and of "let x be negative"."""
    yield from _CALLED_NEGATIVE.findall(line.site.lead_in)
    for claim in line.claims:
        if isinstance(claim, Relation) and claim.sign in "<≤=>≥":
            letter, most = terms_of(claim)[:: -1 if claim.sign in ">≥" else 1]
            is_low = most.op == "neg" or (most.op == "number" and most.data <= 0)
            if letter.op == "symbol" and is_low and not most.free and (most.data != 0 or claim.sign != "="):
                yield letter.name


def _by_letter(lines: Sequence[Line]) -> dict[Term, _Chain]:
    """The bound on each letter. It is empty for one that is bounded twice, or only said to be."""
    chains: dict[Site, _Chain] = {}
    for line in lines:
        if line.claims and line.site.op in ORDERS:
            chains.setdefault(line.site.first, []).append(line)
    found: dict[Term, _Chain] = {}
    for chain in chains.values():
        if letter := _subject(chain):
            found[letter] = chain if letter not in found and all(map(_is_given, chain)) else []
    return found


def _subject(chain: _Chain) -> Term | None:
    """The one letter of the bound, or else the letter that stands alone in its middle or on one side."""
    letters = list(dict.fromkeys(letter for line in chain for letter in variables_of(line.claims[0])))
    if len(letters) == 1:
        return letters[0]
    sides = [side for line in chain for side in terms_of(line.claims[0])]
    if not all(part.op in _ARITHMETIC for part in subterms(*sides)):
        return None
    return next((side for side in sides[len(chain) > 1 :] if side.op in ("symbol", "size")), None)


def _is_given(line: Line) -> bool:
    cues = ("", "premise", "definition", "condition" if line.passage.is_in_statement else "")
    is_given = line.passage.cue in cues and not line.passage.is_goal
    return is_given and isinstance(line.claims[0], Relation) and not is_balanced(line.claims[0])


def under_inequalities(prove: Prover, lines: Iterator[Line]) -> Iterator[Prover]:
    """Further tries of a step: under the bounds on its letters, and from the inequality above it."""
    line = prove.line
    letters = {letter for claim in line.claims for letter in variables_of(claim)}
    bounds = tuple(bound for bound in line.bounds if not letters.isdisjoint(variables_of(bound)))
    bounded = replace(prove, line=replace(line, extra=(*line.extra, *bounds)))
    if bounds and any(_depends_on_signs(claim, bounds) for claim in line.claims):
        yield bounded
    if (
        line.site.op in ORDERS
        and line.site.before is None
        and line.site.above
        and line.site.above.op in ORDERS
    ):
        above = next((each for each in lines if each.site is line.site.above), None)
        if above and (equation := _as_premise(above, line)):
            yield replace(bounded, above=equation)


def _depends_on_signs(claim: Claim, bounds: Sequence[Claim]) -> bool:
    parts = subterms(*terms_of(claim))
    is_inequality = isinstance(claim, Relation) and claim.sign in "<≤>≥" and claim not in bounds
    return is_inequality or any(
        part.op == "limit" or (part.op == "function" and part.data in _DEPENDS_ON_SIGNS) for part in parts
    )


def _as_premise(above: Line, line: Line) -> Equation | None:
    """The inequality above, unless it is in doubt, has conditions, or words of weight stand between."""
    outcome, claim = above.site.outcome, next(iter(above.claims), None)
    is_next = above.site.display == line.site.display or line.passage.cue == "consequence"
    if outcome is None or above.site.is_flagged or not isinstance(claim, Relation) or not is_next:
        return None
    if _BEYOND.search(line.site.lead_in) and above.site.display != line.site.display:
        return None
    if above.extra or above.is_qualified or above.passage.is_goal:
        return None
    is_checked = outcome.verdict is not Verdict.UNKNOWN and outcome.cause is not Cause.UNCHECKED_PREMISE
    place = above.site.place
    return Equation(inferred(claim, place), claim, outcome.uses, unchecked=0 if is_checked else place.line)
