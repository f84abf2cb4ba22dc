"""Words what was inferred as directives. `suggestions` tries them out before they are shown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from derive import typeset
from derive.elaborate.premises import is_remark
from derive.elaborate.sites import Site
from derive.infer.background import has_moment
from derive.infer.knowledge import Knowledge
from derive.infer.reading import Line, Section
from derive.syntax import read_formula, spell
from derive.terms import (
    NATURES,
    UNIT,
    Claim,
    Fact,
    Gaussian,
    Hypothesis,
    Origin,
    Place,
    Property,
    Quality,
    Relation,
    Term,
    build,
    is_equation,
    rebuild,
    subterms,
    terms_of,
)
from derive.typeset.directives import DOTTED
from derive.verify import Cause, Verdict

_INDICES = "ijkl"
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|vec)\{([^{}]+)\}")


class Wording(Enum):
    """How a display gets its context. All but the first restate it in a scope of the display's own."""

    SHARED = auto()  # from the displays before it, and from directives for what they lack
    DEFINITIONS = auto()  # with `let` for each equation that can be a definition
    RESULTS = auto()  # the same, and with the earlier results that it uses
    RESULTS_ALONE = auto()  # the same, with no equation but the definitions among those results
    EQUATIONS = auto()  # with `assume` for every equation
    ONWARD = auto()  # with `given` for the first row that follows and that a later row uses


class InferredDisplay(NamedTuple):
    """A display that inference has decided."""

    lines: Sequence[Line]
    following: Sequence[Line]  # those that follow, and have nothing that only inference can read
    section: Section
    known: Knowledge
    results: Mapping[Place, set[Fact]]  # for each line of the document that follows, what it follows from

    @property
    def number(self) -> int:
        return self.lines[0].site.display

    @property
    def is_apart(self) -> bool:
        """Whether its context must reach no other display: it is a quoted rule, or takes a line on trust."""
        outcomes = (line.site.outcome for line in self.following)
        is_trusting = any(outcome and outcome.cause is Cause.UNCHECKED_PREMISE for outcome in outcomes)
        return is_trusting or self.section.part.name == "quotation"

    @property
    def is_goal(self) -> bool:
        return self.lines[0].passage.is_goal and _verdict(self.lines[0]) is not Verdict.STATED

    @property
    def uses(self) -> set[Fact]:
        return {used.fact for line in self.following for used in _uses(line)}

    @property
    def first_used(self) -> Line | None:
        """The first line that follows, and that a later one uses."""
        uses = self.uses
        return next((line for line in self.following if uses.intersection(line.claims)), None)

    @property
    def has_randomness(self) -> bool:
        facts = (*(claim for line in self.following for claim in line.claims), *self.uses)
        return any(isinstance(fact, Gaussian) or has_moment(*terms_of(fact)) for fact in facts)

    def needs(self, wording: Wording) -> list[Fact]:
        """What its steps follow from, but for what it says itself: no step is to be its own hypothesis."""
        places = {line.site.place for line in self.lines}
        left_out = {form for line in self.lines for claim in line.claims for form in both_ways(claim)}
        uses = [used for line in self.following for used in _uses(line) if used.inferred]
        uses = [used for used in uses if not (isinstance(used.fact, Claim) and used.place in places)]
        for used in uses:
            if not isinstance(used.fact, Claim) or used.place is None or used.place not in self.results:
                continue
            if wording in (Wording.SHARED, Wording.DEFINITIONS, Wording.ONWARD):
                left_out.add(used.fact)
            elif wording is Wording.RESULTS_ALONE:
                left_out.update(fact for fact in self.results[used.place] if isinstance(fact, Relation))
        return [fact for fact in dict.fromkeys(used.fact for used in uses) if fact not in left_out]


class DirectiveWriter:
    """The directives of one scope. Each method gives those that the scope still lacks."""

    def __init__(self, displays: Sequence[InferredDisplay], opaque: frozenset[Term]) -> None:
        self._opaque = opaque
        self._wanted = {fact for display in displays for fact in display.uses}
        self._has_randomness = any(display.has_randomness for display in displays)
        self._letters: dict[tuple[str, bool], Term] = {}  # by name, and whether it takes arguments
        self._said: set[Fact] = set()
        self._definitions: dict[Term, Relation] = {}  # those that wait until their letter is needed
        self._members: dict[Term, Term] = {}

    def alone(self, display: InferredDisplay, wording: Wording) -> list[str]:
        """All that a display needs, in a scope that has nothing yet."""
        facts = display.needs(wording)
        if wording is not Wording.EQUATIONS:
            self._choose_definitions(facts)
        if wording is Wording.RESULTS_ALONE:
            facts = [fact for fact in facts if not is_equation(fact)]
        # A letter that is declared anew hides the family of its name, so it comes before that.
        terms = _terms([*facts, *(claim for line in display.following for claim in line.claims)])
        self._note_members(terms)
        families = {head.name for head in self._members}
        variables = (variable for term in terms for variable in term.free if variable not in self._members)
        namesakes = [variable for variable in variables if variable.name in families]
        first = list(self._declared(namesakes, display.known, facts))
        # A remark may have a letter that a later one explains.
        remarks = _terms(claim for line in display.lines if is_remark(line.site) for claim in line.claims)
        if wording is Wording.EQUATIONS:
            first += self._declared(remarks, display.known, facts)
        texts = [*first, *self._stated(facts, display.known), *self._for_lines(display)]
        if wording is Wording.ONWARD and (start := display.first_used) and not start.site.mark:
            texts = [text for text in texts if not text.startswith("given")]
            texts.append(given(start.passage.sites.index(start.site) + 1))
        return texts

    def shared(self, display: InferredDisplay) -> list[str]:
        """What a display needs, and what it takes to put those of its premises in force that others use."""
        if display.is_goal:
            return [] if display.lines[0].site.mark else ["goal"]
        facts = display.needs(Wording.SHARED)
        self._choose_definitions(facts)
        return [*self._stated(facts, display.known), *self._for_lines(display)]

    def for_goal(self, display: InferredDisplay) -> list[str]:
        """What a goal needs at the end of its scope, where it is checked."""
        claims = [claim for line in display.following for claim in line.claims]
        return [
            *self._stated(display.needs(Wording.SHARED), display.known),
            *self._declared(_terms(claims), display.known),
        ]

    def _for_lines(self, display: InferredDisplay) -> Iterator[str]:
        """The letters of a display, and the marks that make hypotheses of the lines that others use."""
        known, starts = display.known, []
        for line in display.lines:
            terms, verdict = _terms(line.claims), _verdict(line)
            if verdict is Verdict.STATED and (self._wanted.intersection(line.claims) or is_remark(line.site)):
                sides = (side for claim in line.claims for side, _ in _as_definitions(claim))
                names = (side for side in sides if not DOTTED.fullmatch(_head(side).name))  # these need `let`
                name = next(filter(self._is_new, names), None)
                yield from self._declared(terms, known, but=name)
                if name is not None:
                    self._introduce(name)
                elif self._wanted.intersection(line.claims):
                    starts.append(line)
                self._said.update(line.claims)
            elif verdict is Verdict.UNKNOWN and display.uses.intersection(line.claims):
                yield from self._declared(terms, known)
                starts.append(line)
            # A lone letter that is not declared would be defined by the step.
            elif line in display.following or (
                verdict is not Verdict.STATED and any(map(self._is_new, terms))
            ):
                yield from self._declared(terms, known)
            else:
                continue
            yield from self._entries(line)
        for line in (line for line in starts if not line.site.mark):
            yield given(line.passage.sites.index(line.site) + 1)

    def _choose_definitions(self, facts: Sequence[Fact]) -> None:
        for fact in (fact for fact in facts if fact not in self._said):
            for side, value in _as_definitions(fact):
                if (
                    self._is_new(side)
                    and _head(side) not in self._definitions
                    and _can_say(fact, self._opaque)
                ):
                    self._definitions[_head(side)] = Relation(side, "=", value)
                    break

    def _stated(self, facts: Sequence[Fact], known: Knowledge) -> Iterator[str]:
        facts = [fact for fact in facts if _can_say(fact, self._opaque)]
        self._note_members(_terms(facts))
        for fact in (fact for fact in facts if fact not in self._said):
            yield from self._declared(terms_of(fact), known, facts)
        for fact in facts:
            is_nature = isinstance(fact, Property) and fact.quality in NATURES
            if fact not in self._said and not is_nature:
                self._said.add(fact)
                yield typeset.directive(fact)

    def _declared(
        self, terms: Sequence[Term], known: Knowledge, more: Sequence[Fact] = (), but: Term | None = None
    ) -> Iterator[str]:
        """A `let` for each new letter of the terms. It has those properties that are among `more`."""
        self._note_members(terms)
        parts = list(subterms(*terms))
        shaped = {size for part in parts if not part.is_scalar for size in part.free if size.op == "size"}
        for size in (v for term in terms for v in term.free if v.op == "size"):
            if (size.name, False) not in self._letters:
                self._letters[size.name, False] = size
                if size not in shaped:
                    yield typeset.declaration(size)
        for symbol in (part for part in parts if part.op == "symbol"):
            written = self._members.get(symbol, symbol)
            if not self._is_new(written) or (but is not None and symbol is _head(but)):
                continue
            if (definition := self._definitions.pop(symbol, None)) is not None:
                yield from self._squares(definition.lhs)
                yield from self._declared(terms_of(definition), known, more, definition.lhs)
                if self._is_new(written):  # unless the definitions go round in a circle
                    self._introduce(written)
                    self._said.update(both_ways(definition))
                    yield typeset.definition(definition)
            elif self._is_new(written):
                yield from self._parameters(written)
                self._introduce(written)
                qualities = _qualities(symbol, known, more)
                qualities = [each for each in qualities if self._has_randomness or each not in NATURES]
                self._said.update(Property(symbol, quality) for quality in qualities)
                yield typeset.declaration(written, qualities)

    def _parameters(self, function: Term) -> Iterator[str]:
        """A function takes the shapes of its arguments from their letters, so those are declared first."""
        if function.style != "call":
            return
        yield from self._squares(function)
        for parameter in function.args[1:]:
            if parameter.op == "symbol" and not parameter.is_scalar and self._is_new(parameter):
                self._introduce(parameter)
                yield typeset.declaration(parameter)

    def _squares(self, function: Term) -> Iterator[str]:
        """A function is defined at σ² only where that is a letter of its own."""
        for parameter in function.args[1:]:
            if (root := _unsquared(parameter)) is not parameter and self._is_new(root):
                self._introduce(root)
                yield rf"let {typeset.latex(parameter)} \in \mathbb{{R}} positive"

    def _entries(self, line: Line) -> Iterator[str]:
        """The definitions of the plain xᵢ that the line writes for the entries of a bold x."""
        sides = line.site.sides
        written = {spell(part.args[0]) for side in sides for part in side.walk() if part.kind == "sub"}
        for part in subterms(*_terms(line.claims)):
            whole = part.args[0] if part.op == "entry" else None
            if whole is None or whole.op != "symbol" or not (bold := _BOLD.fullmatch(whole.name)):
                continue
            if bold[1] in written and self._letters.get((bold[1], True)) is not whole:
                self._letters[bold[1], True] = whole
                indices = "i" if UNIT in whole.shape else "{ij}"
                yield f"let {bold[1]}_{indices} = {whole.name}_{indices}"

    def _note_members(self, terms: Sequence[Term]) -> None:
        """Finds for each family and function the member by which it can be declared."""
        for part in subterms(*terms):
            if part.op == "apply" and (_is_general(part) or part.args[0] not in self._members):
                self._members[part.args[0]] = _general(part)

    def _introduce(self, written: Term) -> None:
        self._letters[_head(written).name, written.op == "apply"] = _head(written)

    def _is_new(self, written: Term) -> bool:
        if written.op not in ("symbol", "apply") or (head := _head(written)).op != "symbol":
            return False
        is_declared = self._letters.get((head.name, written.op == "apply")) is head
        return head.origin is Origin.INFERRED and not is_declared and _is_name(head, self._opaque)


def _is_name(symbol: Term, opaque: frozenset[Term]) -> bool:
    """Whether the author has written this symbol, so that it is none that stands for an expression."""
    if symbol in opaque or symbol.origin is Origin.STAND_IN:
        return False
    if symbol.name.startswith("{"):
        return bool(DOTTED.fullmatch(symbol.name))
    name = read_formula(symbol.name.removeprefix(r"\Delta ")).expression()
    return name.kind in ("symbol", "accent", "sub", "sup", "prime")


def _can_say(fact: Fact, opaque: frozenset[Term]) -> bool:
    return all(_is_name(part, opaque) for part in subterms(*terms_of(fact)) if part.op == "symbol")


def given(step: int) -> str:
    """The directive that makes a hypothesis of this step of the next display."""
    return "given" if step == 1 else f"given step {step}"


def _verdict(line: Line) -> Verdict | None:
    return line.site.outcome.verdict if line.site.outcome else None


def _uses(line: Line) -> Sequence[Hypothesis]:
    return line.site.outcome.uses if line.site.outcome else ()


def _terms(facts: Iterable[Fact]) -> list[Term]:
    return [term for fact in facts for term in terms_of(fact)]


def _head(written: Term) -> Term:
    return written.args[0] if written.op == "apply" else written


def both_ways(claim: Fact) -> tuple[Fact, ...]:
    """The claim, and an equation with its sides exchanged too."""
    if is_equation(claim):
        return claim, Relation(claim.rhs, "=", claim.lhs, claim.where)
    return (claim,)


def _as_definitions(fact: Fact) -> Iterator[tuple[Term, Term]]:
    """Each side that the equation could define, with its value."""
    for form in both_ways(fact):
        if is_equation(form) and not form.where:
            is_name = form.lhs.op == "symbol" or (form.lhs.op == "apply" and _is_general(form.lhs))
            has_loose_index = any(v.op == "index" and v not in form.lhs.free for v in form.rhs.free)
            if is_name and _head(form.lhs) not in form.rhs.free and not has_loose_index:
                yield form.lhs, form.rhs


def _is_general(member: Term) -> bool:
    arguments = [_unsquared(each) if member.style == "call" else each for each in member.args[1:]]
    kinds = ("index", "symbol") if member.style == "call" else ("index",)
    return all(argument.op in kinds for argument in arguments) and len(set(arguments)) == len(arguments)


def _unsquared(argument: Term) -> Term:
    """A function may be defined at σ²."""
    return argument.args[0] if argument.op == "power" and argument.args[1] is build.number(2) else argument


def _general(member: Term) -> Term:
    """xᵢ for x₁ or xᵢ₊₁, and f(x) for f(2x)."""
    head, *arguments = member.args
    if member.style == "call":
        general: list[Term] = []
        for argument in arguments:
            fitting = (v for v in argument.free if v.op != "size" and v.shape == argument.shape)
            general += [v for v in fitting if v not in general][:1]
    else:
        general = [build.index(name) for name in _INDICES[: len(arguments)]]
    if _is_general(member) or len(general) < len(arguments):
        return member
    return rebuild(member, [head, *general])


def _qualities(symbol: Term, known: Knowledge, more: Sequence[Fact]) -> list[Quality]:
    facts = (*(hypothesis.fact for hypothesis in known.about(symbol)), *more)
    found = [fact.quality for fact in facts if isinstance(fact, Property) and fact.term is symbol]
    if symbol in known.random:
        found = [*(quality for quality in found if quality != "constant"), "random"]
    return list(dict.fromkeys(found))


def inferred_displays(
    sections: Iterable[tuple[Section, Knowledge]], opaque: frozenset[Term]
) -> list[InferredDisplay]:
    """The displays of these sections, in the order of the document."""
    sections = list(sections)
    lines = [line for section, _ in sections for line in section.lines]
    results: dict[Place, set[Fact]] = {}
    basis: dict[Site, set[Fact]] = {}
    for line in (line for line in lines if _verdict(line) is Verdict.FOLLOWS):
        earlier = basis.get(line.site.before, ()) if line.site.before else ()  # a result may span its chain
        basis[line.site] = results[line.site.place] = {*earlier, *(used.fact for used in _uses(line))}
    found: dict[int, InferredDisplay] = {}
    for section, known in sections:
        by_display: dict[int, list[Line]] = {}
        for line in section.lines:
            if not line.passage.is_inline:
                by_display.setdefault(line.site.display, []).append(line)
        for at, own in by_display.items():
            following = [
                line
                for line in own
                if _verdict(line) is Verdict.FOLLOWS and all(_can_say(claim, opaque) for claim in line.claims)
            ]
            found[at] = InferredDisplay(own, following, section, known, results)
    return [found[at] for at in sorted(found)]
