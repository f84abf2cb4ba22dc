"""Turns the relations of a document into claims, with the shapes that make the most of them fit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from derive.elaborate import namesakes, statements
from derive.elaborate.conventions import Conventions
from derive.elaborate.expressions import binders, customs, nodes
from derive.elaborate.expressions.analysis import laws
from derive.elaborate.expressions.expr import Expr, NotationError
from derive.elaborate.failures import unread
from derive.elaborate.places import Notice
from derive.elaborate.sites import Site
from derive.elaborate.statements import Reading, Statement
from derive.infer.descriptions import Descriptions
from derive.infer.faults import contained
from derive.infer.introductions import KINDS, RENEWALS
from derive.infer.letters import Letters
from derive.infer.outline import Part, Passage, Said
from derive.infer.prose import SHAPES, Hint, memberships
from derive.infer.recalling import add_recalled
from derive.infer.settling import Settling
from derive.infer.survey import Survey
from derive.syntax import Node, RelationChain, spell
from derive.terms import (
    OF_SQUARES,
    SCALAR,
    UNIT,
    Claim,
    Fact,
    Place,
    Shape,
    ShapeError,
    Term,
    UnsupportedError,
    is_plain_range,
    is_restriction,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import Outcome

UNREADABLE = (NotationError, UnsupportedError, RecursionError)
_SERIALS = count()  # one for each reading of a document
_MOST_REPLACED = 3
_GIVING = ("", "definition", "premise")
_SQUARE = (*OF_SQUARES, "square", "skew", "identity")

Sides = tuple[Node, Node]


@dataclass(eq=False)
class Line:
    """One relation, as far as it could be read."""

    site: Site
    passage: Passage
    letters: Letters
    stated: Statement | None = None
    claims: tuple[Claim, ...] = ()
    extra: tuple[Fact, ...] = ()  # its conditions on symbols
    bounds: tuple[Claim, ...] = ()  # the inequalities in the words before it that are in force
    bounded: frozenset[str] = frozenset()  # the letters whose range those words or its conditions speak of
    range: tuple[Claim, ...] = ()  # its bounds, and those in the words that end its sentence
    is_confined: bool = False  # to a range that only words give
    failure: Outcome | None = None
    clash: ShapeError | None = None  # with the shapes of the other relations
    stated_clash: ShapeError | None = None  # with the shapes that the text gives
    shapes_said: tuple[Hint, ...] = ()  # by the text before it, the latest last
    has_other_readings: bool = False
    is_qualified: bool = False  # by a disclaimer, or a condition that could not be read
    is_loose: bool = False  # it has an O(·) or an antiderivative, which may swallow a term
    law: tuple[str, Expr, tuple[Expr, ...]] | None = None  # its family, subject and arguments, of any kind

    @property
    def place(self) -> Place:
        return self.site.place

    @property
    def subterms(self) -> list[Term]:
        return list(subterms(*(side for claim in self.claims for side in terms_of(claim))))

    @property
    def any_clash(self) -> ShapeError | None:
        return self.stated_clash or self.clash

    @cached_property
    def shapes_in_force(self) -> list[list[Hint]]:
        """What the text says of its shapes; and then the same, with each shape that the text replaced."""
        if self.passage.cue == "lemma" or not self.shapes_said:
            return [[]]  # the letters of a quoted rule are its own
        used = set(map(spell, self.site.parts))
        said = [hint for hint in self.shapes_said if spell(hint.subjects[0]) in used]
        sized = {(spell(hint.subjects[0]), *map(spell, hint.values)): hint for hint in said if hint.values}
        replaced = [hint for hint in sized.values() if hint not in _latest_sizes(said).values()]
        return [said, *([*said, hint] for hint in replaced[-_MOST_REPLACED:])]

    @cached_property
    def has_derivative(self) -> bool:
        parts = self.stated.parts if self.stated else ()
        return any(expr.op == "derivative" and expr.data for part in parts for expr in part.walk())


@dataclass(eq=False)
class Remark:
    """A hint, with its expressions."""

    hint: Hint
    subjects: tuple[Expr, ...]
    values: tuple[Expr, ...] = ()

    @property
    def place(self) -> Place:
        return self.hint.place


@dataclass(eq=False)
class Section:
    """A part of the document that has been read."""

    part: Part
    letters: Letters
    entries: list[Entry] = field(default_factory=list)

    @property
    def lines(self) -> Iterator[Line]:
        return (entry for entry in self.entries if isinstance(entry, Line))

    @property
    def remarks(self) -> Iterator[Remark]:
        return (entry for entry in self.entries if isinstance(entry, Remark))

    @property
    def all_sites(self) -> list[Site]:
        inner = (site for entry in self.entries if isinstance(entry, Section) for site in entry.all_sites)
        return [*(line.site for line in self.lines), *inner]


Entry = Line | Remark | Section


class Reader:
    def __init__(self, root: Part, warnings: list[Notice]) -> None:
        self.warnings, self.serial = warnings, next(_SERIALS)
        self._quoted: list[tuple[Statement, Site]] = []
        self._shapes_said: dict[Letters, list[Hint]] = {}
        self._taken: set[str] = set()
        self._descriptions = Descriptions()
        self.conventions = Conventions()
        self.named_sizes: set[str] = set()  # by the author, and not by us
        add_recalled(root, {}, set())
        self.root = self._section(root, None)
        shapes = self.root.letters.shapes
        shapes.settle()
        for stated, site in self._quoted:  # their letters may be their own, so they come second
            with contained(warnings, site.place, [site]):
                stated.constrain(shapes)
        shapes.settle()
        self.lower = Settling(shapes, self._taken)
        self._lower(self.root)
        self.opaque = frozenset(letter.term for letter in self.root.letters.opaque if letter.term)

    def _section(self, part: Part, parent: Letters | None) -> Section:
        hints = [entry.hint for entry in part.entries if isinstance(entry, Said)]
        sizes = [size for hint in hints if hint.word in ("vector", "row", "matrix") for size in hint.values]
        letters = Letters(self._survey(list(part.passages), sizes, parent.survey if parent else None), parent)
        _heed_nouns(letters.survey, hints)
        for declared in filter(None, (passage.declared for passage in part.passages)):
            if letters.survey.averaged & declared.random:  # E_X leaves the other random letters as they are
                letters.survey.averaged |= declared.random
        self._taken |= letters.survey.alone | letters.survey.lexicon.sizes
        self._shapes_said[letters] = list(self._shapes_said[parent]) if parent else []
        section = Section(part, letters)
        for entry in part.entries:
            if isinstance(entry, Part):
                section.entries.append(self._section(entry, letters))
                continue
            letters.declared = entry.declared.names if entry.declared else {}
            with contained(self.warnings, entry.place, entry.sites if isinstance(entry, Passage) else ()):
                section.entries += self._entries(entry, part, letters)
        self._taken.update(letters.counts)
        self.named_sizes.update(letters.counts, letters.survey.lexicon.sizes)
        return section

    def _survey(self, passages: list[Passage], sizes: Sequence[Node], parent: Survey | None) -> Survey:
        with suppress(Exception):  # the fault is met again below, where its formula can be told
            return Survey(_chains(passages), sizes, parent)
        sound = []
        for passage in passages:
            with contained(self.warnings, passage.place, passage.sites):
                Survey(_chains([passage]))
                sound.append(passage)
        return Survey(_chains(sound), sizes, parent)

    def _entries(self, entry: Passage | Said, part: Part, letters: Letters) -> Iterator[Entry]:
        if isinstance(entry, Said):
            if not entry.hint.is_supposed or part.name != "section":
                yield from self._remarks(letters, entry.hint)
        elif _is_self_contained(entry):
            yield self._lemma(entry, letters)
        else:
            yield from self._lines(entry, letters)

    def _lemma(self, passage: Passage, outer: Letters) -> Section:
        letters = Letters(Survey(passage.formula.chains))
        letters.shapes, letters.tags, letters.declared = outer.shapes, outer.tags, outer.declared
        letters.opaque = outer.opaque
        self._shapes_said[letters] = []
        return Section(Part(name="quotation"), letters, list(self._lines(passage, letters)))

    def _remarks(self, letters: Letters, hint: Hint) -> list[Remark]:
        if hint.word == "ordinary" or any(spell(subject) in letters.declared for subject in hint.subjects):
            return []  # the survey has heeded it, or a directive wins
        if hint.word in KINDS:
            return [Remark(hint, ())]
        try:
            if hint.word in RENEWALS:
                self._descriptions.renew(letters, hint)
                return []
            if hint.word in (*SHAPES, "oblong"):
                self._shapes_said[letters].append(hint)
                _give_shape(letters, hint)
                return []
            for square in _made_square(hint, self._shapes_said[letters]) if hint.word in _SQUARE else ():
                self._remarks(letters, square)
            remark = Remark(hint, tuple(map(letters, hint.subjects)), tuple(map(letters, hint.values)))
        except (*UNREADABLE, ShapeError):
            return []
        shapes = [letters.shapes.visit(expr) for expr in (*remark.subjects, *remark.values)]
        self._descriptions.note(remark.subjects, hint.word)
        if hint.word in _SQUARE:
            letters.shapes.prefer(*shapes[0])
        elif hint.word == "eigenpair":
            letters.shapes.same(shapes[1], Shape(shapes[0].rows, shapes[0].rows))
        elif hint.word in ("mean", "variance") and remark.values:
            letters.shapes.prefer(shapes[0].rows, shapes[1].rows)
        return [remark]

    def _lines(self, passage: Passage, letters: Letters) -> Iterator[Line | Remark]:
        for site in sorted(passage.rows, key=_is_no_gloss):
            if site.outcome is not None and site.mark == "skip":
                continue
            for name in customs.inverted_parameters(*site.sides) if passage.is_inline else ():
                yield from self._remarks(letters, Hint("square", (name,), (), site.formula))
            is_given = passage.is_inline and passage.cue in _GIVING and not passage.is_supposed
            moments = customs.stated_moments(site.right.node) if site.op == "~" and is_given else ()
            for word, value in moments if nodes.is_name(site.left.node) and not passage.is_goal else ():
                yield from self._remarks(letters, Hint(word, (site.left.node,), (value,), site.formula))
            is_qualified = passage.is_disclaimed or bool(site.unread_condition)
            line = Line(site, passage, letters, is_qualified=is_qualified)
            line.shapes_said = tuple(self._shapes_said[letters])
            if site.outcome is None and site.sign.op == "in" and not passage.is_inline:
                for hint in memberships(site.first.left.node, site.right.node, site.formula):
                    yield from self._remarks(letters, hint)
                    line.stated = Statement("in", ())
            elif site.outcome is None:
                with contained(self.warnings, site.place, [site]):
                    self._read(line)
            yield line

    def _read(self, line: Line) -> None:
        letters, site = letters_at(line), line.site
        letters.doubts = {}
        if site.op == "~" and (law := laws.named_law(site.right.node)):
            with suppress(*UNREADABLE, ShapeError):
                subject = nodes.bare(site.first.left.node)
                subject = subject.args[0] if subject.kind == "given" else subject
                line.law = law.family, letters(subject), tuple(map(letters, law.arguments))
                for expr in (line.law[1], *line.law[2]):
                    letters.shapes.visit(expr)
                self._descriptions.note(line.law[1:2], law.family)
        try:
            with letters.analysing() if line.law and line.law[0] != "normal" else nullcontext():
                line.stated = statements.shallow(site.elaborated(letters))
        except (*UNREADABLE, ShapeError) as error:
            line.failure = unread(error)
            return
        if site.op == "=" and site.before is None:
            self._descriptions.note_equation(line.stated.parts[0], site.right.node, line.passage.cue)
        line.has_other_readings = bool(letters.doubts)
        line.is_loose = any(map(binders.is_unspecified, site.parts))
        passage = line.passage
        if passage.cue == "lemma" or passage.origin or (passage.is_inline and passage.cue != "definition"):
            self._quoted.append((line.stated, site))
        else:
            line.stated.constrain(letters.shapes)
            namesakes.count_parts(line.stated.parts, letters.shapes, letters.opaque)

    def _lower(self, section: Section) -> None:
        for entry in section.entries:
            if isinstance(entry, Section):
                self._lower(entry)
            elif isinstance(entry, Line) and entry.stated is not None and entry.stated.sign != "in":
                with contained(self.warnings, entry.site.place, [entry.site]):
                    self._lower_line(entry, entry.stated)

    def _lower_line(self, line: Line, stated: Statement) -> None:
        try:
            line.claims = self._claims(line, stated, letters_at(line), self.lower)
        except ShapeError as clash:
            line.clash = clash
            self._alone(line)
        except UNREADABLE as error:
            line.failure = unread(error)

    @staticmethod
    def _claims(line: Line, stated: Statement, letters: Letters, lower: Settling) -> tuple[Claim, ...]:
        claims = stated.claims(lower, letters.as_function_of)
        _require_oblong(claims, line.shapes_in_force[0])
        conditions: list[Claim] = []
        for chain in line.site.first.chain.conditions or line.site.chain.conditions:
            try:
                conditions += statements.conditions(letters, [chain], letters.as_function_of, lower)
            except (*UNREADABLE, ShapeError):
                line.is_qualified = True
        line.extra = tuple(c for c in conditions if not is_restriction(c))
        narrowing = [c for c in conditions if not is_plain_range(c)]
        return tuple(statements.guarded(claim, narrowing) for claim in claims)

    def _alone(self, line: Line) -> None:
        """Reads a relation apart from those around it. Guesses give way, but not what the text states."""
        sides = line.site.sides
        latest, *earlier = line.shapes_in_force
        try:
            line.claims = self._apart(line, sides, latest)
        except ShapeError as clash:
            if self._under_any(line, sides, earlier):
                line.is_qualified = True  # the text may have gone back to a shape that it had replaced
                line.claims = self._under_any(line, sides, list(filter(_widens_a_square, earlier)))
            elif latest:
                line.stated_clash = clash
        except UNREADABLE:
            return

    def _under_any(self, line: Line, sides: Sides, choices: Sequence[Sequence[Hint]]) -> tuple[Claim, ...]:
        for said in choices:
            with suppress(*UNREADABLE, ShapeError):
                return self._apart(line, sides, said)
        return ()

    def _apart(
        self, line: Line, sides: Sides, said: Sequence[Hint], *, is_guessing: bool = True
    ) -> tuple[Claim, ...]:
        around, site = letters_at(line), line.site
        survey = Survey([RelationChain(sides, (site.sign,))], [size for hint in said for size in hint.values])
        survey.take_notation(around.survey)
        _heed_nouns(survey, said)
        letters = Letters(survey)
        letters.tags, letters.opaque, letters.nameless = around.tags, around.opaque, around.nameless
        letters.declared, letters.ranges = around.declared, dict(around.ranges)
        letters.atoms.chain, letters.is_guessing = around.atoms.chain, is_guessing
        for hint in said:
            with suppress(*UNREADABLE, ShapeError):
                _give_shape(letters, hint)
        stated = statements.statement(letters, sides[0], site.op, sides[1], [site.first.left.node])
        try:
            return self._fitted(line, stated, letters, Settling(letters.shapes, self._taken))
        except ShapeError:
            with suppress(*UNREADABLE, ShapeError):
                if is_guessing:
                    return self._apart(line, sides, said, is_guessing=False)
            raise

    def _fitted(self, line: Line, stated: Statement, letters: Letters, lower: Settling) -> tuple[Claim, ...]:
        stated.constrain(letters.shapes)
        letters.shapes.settle()
        return self._claims(line, stated, letters, lower)

    def rewritten(self, line: Line, left: Node, right: Node) -> tuple[Claim, ...]:
        """The claims of a relation with other sides, if they fit the shapes that have been found."""
        letters, site = letters_at(line), line.site
        try:
            stated = statements.statement(letters, left, site.op, right, [site.first.left.node])
            return self._fitted(line, stated, letters, self.lower)
        except ShapeError:
            return self._under_any(line, (left, right), line.shapes_in_force if line.stated_clash else [])
        except UNREADABLE:
            return ()

    def readings(self, line: Line) -> list[Reading[Claim]]:
        """The ways to read a line that has claims, the usual one first."""
        if line.clash or not (line.has_other_readings or line.has_derivative):
            return [Reading(line.claims)]
        letters, lower, found = letters_at(line), self.lower, []

        def make() -> tuple[Claim, ...]:
            lower.layouts = {}
            return self._fitted(line, line.site.elaborated(letters), letters, lower)

        with suppress(*UNREADABLE):
            for turns_squares in (False, True):
                lower.turns_squares = turns_squares
                for reading in statements.readings(letters, make):
                    turned = {layout for layout, is_turned in lower.layouts.items() if is_turned}
                    doubts = (*reading.doubts, *lower.layouts)
                    found.append(reading._replace(doubts=doubts, turned=reading.turned | turned))
                if not lower.layouts:
                    break
        lower.turns_squares = False
        usual = found[0]._replace(claims=line.claims, clash=None) if found else Reading(line.claims)
        return [usual, *(reading for reading in found[1:] if reading.claims)]

    def term(self, expr: Expr) -> Term | None:
        try:
            return self.lower(expr)
        except (*UNREADABLE, ShapeError):
            return None


def _is_no_gloss(site: Site) -> bool:
    """A "where" and a shape speak of the equations beside them, and so are read first."""
    return site.chain.link != "where" and not (site.sign.op == "in" and site.before is None)


def _chains(passages: Sequence[Passage]) -> list[RelationChain]:
    formulas = dict.fromkeys(passage.formula for passage in passages if passage.origin is None)
    recalled = (passage.sites[0].chain for passage in passages if passage.origin is not None)
    return [*(chain for formula in formulas for chain in formula.chains), *recalled]


def letters_at(line: Line) -> Letters:
    """The letters, as they are at this line."""
    line.letters.declared = line.passage.declared.names if line.passage.declared else {}
    line.letters.atoms.chain = str(line.site.first.place)
    return line.letters


def _latest_sizes(said: Sequence[Hint]) -> dict[str, Hint]:
    return {spell(hint.subjects[0]): hint for hint in said if hint.values}


def _widens_a_square(said: Sequence[Hint]) -> bool:
    """Whether the last shape is the n × k of a letter that is now n × n, so that it covers that case too."""
    *before, old = said
    new = _latest_sizes(before)[spell(old.subjects[0])]
    sizes, square = [*map(spell, old.values)], {*map(spell, new.values)}
    return len(new.values) == 2 and square < {*sizes} and not any(map(str.isdigit, sizes))


def _require_oblong(claims: Sequence[Claim], said: Sequence[Hint]) -> None:
    """Raises `ShapeError` if the products make a matrix square that the text calls tall or the like."""
    last = {spell(hint.subjects[0]): hint.word for hint in said if hint.values or hint.word == "oblong"}
    for symbol in (variable for claim in claims for variable in variables_of(claim)):
        if symbol.shape.is_square and last.get(symbol.name) == "oblong":
            raise ShapeError("the text says that {} is not square", symbol)


def _made_square(hint: Hint, said: Sequence[Hint]) -> list[Hint]:
    """The new shape of an m × n matrix that is called symmetric or the like. "Square" changes each."""
    latest = _latest_sizes(said)
    own = latest.get(spell(hint.subjects[0]))
    if own is None or hint.word == "diagonal" or len({*map(spell, own.values)}) < 2:
        return []
    sizes, changed = {*map(spell, own.values)}, latest.values() if hint.word == "square" else [own]
    alike = (other for other in changed if sizes.issuperset(map(spell, other.values)))
    return [other._replace(values=own.values[:1] * len(other.values)) for other in alike]


def _heed_nouns(survey: Survey, hints: Sequence[Hint]) -> None:
    """What the text calls a letter counts for more than how the letter looks."""
    for hint in hints:
        subject = hint.subjects[0]
        if hint.word == "matrix":
            parts = nodes.member_parts(subject)
            survey.matrices.add(spell(parts[0] if parts and spell(parts[0]) in survey.indexed else subject))
        elif hint.word == "ordinary" or (
            hint.word in ("scalar", "vector") and subject.text in nodes.IDENTITY
        ):
            survey.ordinary.add(subject.text)


def _is_self_contained(passage: Passage) -> bool:
    """Whether this is a quoted rule, of the form premise ⇒ conclusion."""
    implied = next((site for site in passage.sites if site.is_implied), None)
    if implied is None or implied is passage.sites[0]:
        return False
    return passage.cue == "lemma" or passage.sites[0].sign.op == "~"


def _give_shape(letters: Letters, hint: Hint) -> None:
    subject: Node = hint.subjects[0]
    sizes = [letters.size(value) for value in hint.values]
    if hint.word == "scalar":
        shape = SCALAR
    elif hint.word in ("matrix", "oblong"):
        shape = Shape(*(sizes or [letters.fresh(proper=True), letters.fresh(wide=True)]))
    else:
        length = sizes[0] if sizes else letters.fresh(proper=True)
        shape = Shape(length, UNIT) if hint.word == "vector" else Shape(UNIT, length)
    name = spell(subject)
    if not nodes.is_name(subject) or name in letters.survey.lexicon.sizes or name in letters.survey.indices:
        letters.shapes.same(letters.shapes.visit(letters(subject)), shape)
        return
    is_sized = bool(sizes) or hint.word == "scalar"
    if not is_sized and name in nodes.IDENTITY | nodes.ONES:
        return
    if is_sized:
        letters.stated[name] = shape
    expr = letters(subject)
    own = letters.shapes.visit(expr)
    if not (letters.shapes.unify(own.rows, shape.rows) and letters.shapes.unify(own.cols, shape.cols)):
        letters.renew(expr, shape)
