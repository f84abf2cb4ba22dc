"""What a part of a document has said so far, and the contexts that can be made of it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.elaborate.namesakes import hides_variable
from derive.elaborate.sites import Site
from derive.infer import background
from derive.infer.equations import Equation, Equations, Plan, Rule
from derive.infer.outline import Said
from derive.infer.planning import Planner
from derive.infer.reading import Line, Reader, Section
from derive.infer.roles import (
    Law,
    atom_head,
    called_symmetric,
    gives_a_moment,
    has_a_zeroth_power,
    has_loose_index,
    is_a_property,
    is_balanced,
    is_special_case,
    renews,
)
from derive.syntax import spell
from derive.terms import (
    BINDERS,
    NATURES,
    Claim,
    Context,
    Definition,
    Fact,
    Hypothesis,
    Independent,
    Origin,
    Place,
    Property,
    Relation,
    ShapeError,
    Term,
    UnsupportedError,
    build,
    differing_parts,
    is_equation,
    is_restriction,
    qualify,
    relate,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import Outcome, Verdict

_ANY = re.compile(r"(?i)\b(all|any|every|arbitrary)\b")
_SPECIAL_CASE_LASTS = 4  # displays


def inferred(fact: Fact, place: Place | None) -> Hypothesis:
    return Hypothesis(fact, place=place, inferred=True)


class Attempt(NamedTuple):
    plan: Plan
    claim: Claim
    hypotheses: list[Hypothesis]
    origins: dict[Hypothesis, Equation]
    stand_ins: Sequence[Hypothesis] = ()  # our own names, which assume nothing


class Knowledge:
    def __init__(self, section: Section, reader: Reader, parent: Knowledge | None) -> None:
        self.parent, self._is_statement = parent, section.part.name != "section"
        self.equations: Equations = Equations(reader.opaque, parent.equations if parent else None)
        self.random: background.Origins = background.random_symbols(
            section, reader, parent.random if parent else {}
        )
        self.results: dict[Site, Equation] = {}  # what each chain has reached at each of its signs
        self._reached: dict[Site, Equation] = parent._reached if parent else {}  # the same, in any section
        self.remarked: set[Fact] = parent.remarked if parent else set()  # facts that no formula states
        self.has_slip: bool = parent.has_slip if parent else False
        self.display: int = parent.display if parent else -1
        self._first_places: dict[str, Place] = dict(parent._first_places) if parent else {}
        said = (entry.hint for entry in section.part.entries if isinstance(entry, Said))
        self._shapes_said = deque(
            hint for hint in said if hint.values and hint.word not in ("mean", "variance")
        )
        self._passing: dict[Fact, tuple[Equation, int]] = dict(parent._passing) if parent else {}
        self._cases: dict[Hypothesis, int] = {}  # what is only supposed, with the display that it follows
        self._drawn: dict[Fact, int | None] = {}  # laws and independence last until the text turns away
        self._compared = section.part.compared
        self._facts: dict[Term, list[Hypothesis]] = {}
        self.reread: dict[object, Line | None] = {}  # its equations in further readings

    def learn(self, fact: Fact, place: Place | None, *, is_guess: bool = False) -> None:
        self.reread.clear()
        if isinstance(fact, Relation | Independent):
            self.remarked.add(fact)
        if isinstance(fact, Law | Independent) and not self._is_statement:
            self._drawn[fact] = None
        if isinstance(fact, Relation):
            self.equations.add(Equation(inferred(fact, place), fact, is_weak=is_guess))
        if not isinstance(fact, Relation) or background.has_moment(fact.lhs) or is_a_property(fact):
            self._attach(fact, place)

    def _attach(self, fact: Fact, place: Place | None) -> None:
        """Makes the fact hold quietly wherever its letters stand. It replaces a law or a value of before."""
        subjects = terms_of(fact) if isinstance(fact, Independent) else terms_of(fact)[:1]
        subjects = subjects[0].args[:1] if subjects[0].op in ("expect", "var") else subjects
        for symbol in (variable for term in subjects for variable in term.free if variable.op == "symbol"):
            about = self._facts.setdefault(symbol, list(self.about(symbol)))
            for old in [hypothesis for hypothesis in about if _replaces(fact, hypothesis.fact)]:
                about.remove(old)
                self._end_consequences(old.fact)
            if all(hypothesis.fact != fact for hypothesis in about):
                about.append(inferred(fact, place))

    def _end_consequences(self, *facts: Fact) -> None:
        for equation in self.equations.added:
            if any(hypothesis.fact in facts for hypothesis in equation.basis):
                equation.expires = -1

    def meet(self, line: Line) -> None:
        """Notes where each letter is first seen, or was last given a shape in words."""
        here, now = line.place, line.passage.turns
        for fact, (link, turns) in self._passing.items():
            is_over = now > turns or any(renews(claim, link.relation) for claim in line.claims)
            if is_over and link.expires is None:
                link.expires = -1
                self._end_consequences(fact, link.relation)
        for fact in [fact for fact, turns in self._drawn.items() if turns is not None and now > turns]:
            self._facts.update({v: [h for h in self.about(v) if h.fact != fact] for v in variables_of(fact)})
            self._end_consequences(fact)
        self._drawn = {fact: now for fact, turns in self._drawn.items() if turns in (None, now)}
        while self._shapes_said and self._shapes_said[0].place <= here:
            hint = self._shapes_said.popleft()
            self._first_places.update((spell(node), hint.place) for node in hint.subjects)
        for letter in (variable for claim in line.claims for variable in variables_of(claim)):
            self._first_places.setdefault(letter.name, here)

    def letters_of(self, claims: Sequence[Claim], line: Line) -> tuple[tuple[Term, Place], ...]:
        """The symbols whose shapes were inferred, each with its place."""
        letters = dict.fromkeys(v for claim in claims for v in variables_of(claim) if v.op == "symbol")
        inferred = (letter for letter in letters if letter.origin is Origin.INFERRED)
        return tuple((letter, self._first_places.get(letter.name, line.place)) for letter in inferred)

    def about(self, symbol: Term) -> list[Hypothesis]:
        known = self._facts.get(symbol)
        if known is None:
            known = self.parent.about(symbol) if self.parent else []
        return [h for h in known if h.fact not in self._passing or self._passing[h.fact][0].expires is None]

    def has_open_range(self, letter: Term, line: Line) -> bool:
        """Whether the text neither bounds the letter, nor gives it a number, nor says that it may be any."""
        if letter.name in self._compared | line.bounded or _ANY.search(line.site.lead_in):
            return False
        return all(rule.definition.body.free for rule in self.equations.rules(letter))

    def are_parameters(self, letters: Iterable[Term]) -> bool:
        """Whether each of them stands in the law of a random letter."""
        laws = (h.fact.law for drawn in self.random for h in self.about(drawn) if isinstance(h.fact, Law))
        return {letter for law in laws for letter in law.free}.issuperset(letters)

    def later_case(self, line: Line, used: Sequence[Equation]) -> Place | None:
        """Where the text, after this line, supposes something that these equations depend on."""
        own = self.results.get(line.site.above) if line.site.is_implied and line.site.above else None
        hypotheses = (h for each in used if each is not own for h in (each.hypothesis, *each.basis))
        return next((h.place for h in hypotheses if self._cases.get(h, -1) >= line.site.display), None)

    def attempts(
        self, claim: Claim, line: Line, above: Equation | None, *, after_slip: bool = False
    ) -> Iterator[Attempt]:
        """With `after_slip`, those that take a flagged step for granted; else the others."""
        labelled = self.equations.labelled
        cited = [equation for label in line.site.sign.references for equation in labelled.get(label, ())]
        above = above if above is None or after_slip or not above.slip else None
        if above is not None and above.is_special and line.site.is_implied:
            cited.append(above)
        for plan in Planner(claim, self.equations, self.display, cited, above, after_slip).plans():
            if after_slip and not any(equation.slip for equation in plan.equations):
                continue
            if not after_slip and any(_undoes(rule, line) for rule in plan.rules.values()):
                continue
            try:
                yield _with_unknown_derivatives(self._attempt(plan, line))
            except (ShapeError, UnsupportedError):
                continue

    def _attempt(self, plan: Plan, line: Line) -> Attempt:
        claim, facts = plan.claim, plan.facts
        origins = {replace(equation.hypothesis, fact=fact): equation for fact, equation in facts}
        declared = line.passage.declared.hypotheses if line.passage.declared else ()
        remarks = (site for site in line.passage.sites if site.chain.link == "where")
        declared = (*declared, *(hypothesis for site in remarks for hypothesis in site.supplies))
        implied = dict.fromkeys(
            (*line.extra, *(fact for equation in plan.equations for fact in equation.extra))
        )
        unfolded = {f.term for f in dict(facts) if isinstance(f, Definition) and f.parameters}
        unfolded |= {fact.term for fact in implied if isinstance(fact, Definition)}
        extra = [fact for fact in implied if not isinstance(fact, Property) or fact.term not in unfolded]
        hypotheses = [*declared, *origins, *(inferred(fact, line.place) for fact in extra)]
        defined = [h.fact.term for h in hypotheses if isinstance(h.fact, Definition)]
        if len(set(defined)) < len(defined):
            raise UnsupportedError("a second definition of a declared symbol")
        terms = [term for fact in (claim, *(h.fact for h in hypotheses)) for term in terms_of(fact)]
        is_random = isinstance(claim, Law) or background.has_moment(*terms)
        present = list(dict.fromkeys(v for term in terms for v in term.free if v.op == "symbol"))
        for symbol in (symbol for symbol in present if symbol not in defined):
            for hypothesis in self.about(symbol):
                fact = hypothesis.fact
                is_relevant = is_random or isinstance(fact, Property) or is_a_property(fact)
                if is_relevant and hypothesis not in hypotheses:
                    hypotheses.append(hypothesis)
                    present += [v for v in variables_of(fact) if v.op == "symbol" and v not in present]
            if not is_random or any(Property(symbol, nature) in extra for nature in NATURES):
                continue
            if symbol in self.random:
                hypotheses.append(inferred(Property(symbol, "random"), self.random[symbol].place))
            elif not line.passage.declared or symbol.name not in line.passage.declared.names:
                hypotheses.append(inferred(Property(symbol, "constant"), line.place))
        Context(hypotheses).unfold_fact(claim)  # raises if a definition does not fit
        return Attempt(plan, claim, hypotheses, origins)

    def remember(self, line: Line, used: Sequence[Equation]) -> None:
        """`used` are the equations that the step follows from."""
        outcome = line.site.outcome
        assert outcome is not None
        if (origin := line.passage.origin) is not None:
            self._recall(line, self._reached.get(origin))
            return
        for claim in line.claims:
            if isinstance(claim, Law):
                if outcome.verdict is Verdict.STATED and subject(claim.term).op == "symbol":
                    self.learn(claim, line.place)
            elif (
                is_equation(claim)
                and line.site.op != "law"
                and not (claim.lhs.op == "symbol" and has_loose_index(claim))
                and not (has_a_zeroth_power(claim) and outcome.verdict is not Verdict.FOLLOWS)
            ):
                self._remember(line, link := self._link(line, claim, outcome, used))
                if outcome.verdict is Verdict.STATED and link.expires is None:
                    self._attach_for_now(link, line)

    def _attach_for_now(self, link: Equation, line: Line) -> None:
        """A moment of a letter, or S = Sᵀ, holds quietly until `meet` ends it."""
        symbol = called_symmetric(link.relation) if line.passage.is_inline else None
        if symbol or (gives_a_moment(link.relation) and not link.unchecked):
            self._attach(fact := qualify(symbol, "symmetric") if symbol else link.relation, line.place)
            self._passing[fact] = link, line.passage.turns

    def _recall(self, line: Line, origin: Equation | None) -> None:
        if origin is None or origin.slip or origin.is_special or origin.is_weak or origin.expires is not None:
            return
        for claim in line.claims:
            if isinstance(claim, Relation) and origin.is_trusted and not has_loose_index(claim):
                equation = Equation(inferred(claim, line.place), claim, is_weak=True, is_recalled=True)
                self.equations.add(replace(equation, unchecked=origin.unchecked))

    def _link(self, line: Line, claim: Relation, outcome: Outcome, used: Sequence[Equation]) -> Equation:
        site = line.site
        link = Equation(inferred(claim, site.place), claim, is_proved=outcome.verdict is Verdict.FOLLOWS)
        link.display, link.source = self.display, (line, line)
        if link.is_proved:
            link.basis, link.conditions = outcome.uses, outcome.conditions
            link.unchecked = max((equation.unchecked for equation in used), default=0)
            link.is_special = any(equation.is_special for equation in used)
            link.is_trusted = all(equation.is_trusted for equation in used)
            link.is_weak = any(equation.is_weak for equation in used)
            return link
        link.is_weak = site.before is not None and atom_head(claim.rhs) is not None
        link.slip = (
            site.place.line if site.is_flagged else max((equation.slip for equation in used), default=0)
        )
        cue = line.passage.cue
        is_aside = line.passage.is_inline and (
            cue == "consequence" or (cue in ("", "lemma") and is_balanced(claim))
        )
        link.unchecked = site.place.line if outcome.verdict is Verdict.UNKNOWN or is_aside else 0
        is_case = site.chain.words.endswith(":") and is_special_case(claim)
        if line.extra or line.is_qualified or line.is_loose or is_case:
            link.expires = -1
        elif line.passage.is_supposed and not self._is_statement and not is_special_case(claim):
            is_named = atom_head(claim.lhs) is not None and not is_balanced(claim)
            link.expires = self.display + _SPECIAL_CASE_LASTS if is_named else -1
        elif is_special_case(claim):
            link.is_special, link.is_assumed = True, cue == "premise" and self._is_statement
            link.expires = self.display + _SPECIAL_CASE_LASTS if line.passage.is_inline else None
        return link

    def _remember(self, line: Line, link: Equation) -> None:
        site, claim = line.site, link.relation
        labels = line.passage.all_labels
        self.has_slip |= bool(link.slip)
        if _is_supposed(line, link):
            self._cases[link.hypothesis] = self.display
        is_inline = line.passage.is_inline
        is_new = not (link.is_proved or link.slip or link.is_special) and (is_inline or not link.unchecked)
        if is_new and site.before is None:
            self._supersede(claim.lhs, is_forced=not link.unchecked and (site.sign.op == ":=" or is_inline))
        earlier = self.results.get(site.before) if site.before else None
        is_trusted = (
            link.is_trusted if link.is_proved else link.slip or not link.unchecked or not is_balanced(claim)
        )
        result = self.results[site] = self._reached[site] = (
            _joined(earlier, link) if earlier and earlier.is_trusted and is_trusted else link
        )
        link.is_trusted = bool(is_trusted)
        if earlier is not None and (not is_trusted or (link.slip and not earlier.is_proved)):
            earlier.is_weak = True  # the chain went on to something else, or the slip may be here
        is_worked_out = not claim.rhs.free and any(
            not rule.equation.is_special for rule in self.equations.rules(claim.lhs)
        )
        if (
            not is_trusted
            or (is_restriction(claim) and claim.lhs.is_scalar)
            or (is_worked_out and (link.slip or (link.is_special and link.is_proved)))
        ):
            return
        if not link.is_proved or result is link:
            self.equations.add(link, labels)
        is_unchecked_link = link.unchecked == site.place.line and not link.slip and site.before
        if is_unchecked_link and (named := self._naming(claim)):
            naming = replace(link, hypothesis=inferred(named, site.place), relation=named, source=None)
            self.equations.add(naming)
        if result is not link and (not link.is_proved or site.is_last):
            self.equations.add(result, labels)

    def _supersede(self, side: Term, *, is_forced: bool) -> None:
        """A quantity that is given a second value may be a new quantity under the old name."""
        head = atom_head(side)
        if head is not None and any(
            rule.equation.relation.lhs is side for rule in self.equations.rules(head)
        ):
            for equation in self.equations.mentioning(head):
                equation.is_weak = True
                equation.expires = -1 if is_forced else equation.expires

    def _naming(self, claim: Relation) -> Relation | None:
        """A step that puts one quantity in the place of an expression says what the quantity is."""
        old, new = differing_parts(claim.lhs, claim.rhs)
        for name, value in ((new, old), (old, new)):
            head = atom_head(name)
            is_new = head is not None and not self.equations.rules(head) and head not in value.free
            if is_new and old is not claim.lhs and name.shape == value.shape and value.args:
                return relate(name, "=", value)
        return None


def _replaces(new: Fact, old: Fact) -> bool:
    is_same_moment = isinstance(new, Relation) and isinstance(old, Relation) and new.lhs is old.lhs
    return new != old and (is_same_moment or (isinstance(new, Law) and isinstance(old, Law)))


def _undoes(rule: Rule, line: Line) -> bool:
    """Whether this reads backwards the unchecked way to the step's left side, which cancels its slip."""
    way = rule.equation
    is_before = way.source is not None and way.source[1].site is line.site.before
    return (
        is_before and bool(way.unchecked) and not way.is_proved and rule.definition.body is way.relation.lhs
    )


def _joined(first: Equation, second: Equation) -> Equation:
    if first.relation.rhs is not second.relation.lhs or build.is_zero(second.relation.lhs):
        return second  # what follows f′(x) = 0 = 2x − a comes from its second half
    relation = replace(second.relation, lhs=first.relation.lhs)
    premises = (part.hypothesis for part in (first, second) if not part.is_proved and not part.is_joined)
    return Equation(
        replace(second.hypothesis, fact=relation),
        relation,
        basis=tuple(dict.fromkeys((*premises, *first.basis, *second.basis))),
        conditions=tuple(dict.fromkeys((*first.conditions, *second.conditions))),
        unchecked=first.unchecked or second.unchecked,
        is_proved=first.is_proved and second.is_proved,
        is_joined=True,
        source=first.source and second.source and (first.source[0], second.source[1]),
        is_weak=first.is_weak or second.is_weak,
        slip=first.slip or second.slip,
        is_special=first.is_special or second.is_special,
        expires=first.expires if second.expires is None else second.expires,
    )


def _is_supposed(line: Line, link: Equation) -> bool:
    """Whether the equation may pick out one case, as "taking b = a" does."""
    passage, site = line.passage, line.site
    if link.is_proved or site.before is not None or site.chain.link == "where":
        return False
    is_choice = passage.is_inline and passage.cue in ("", "condition") and link.relation.lhs.op == "symbol"
    return link.is_special or is_choice or passage.cue == "premise"


def _with_unknown_derivatives(attempt: Attempt) -> Attempt:
    """The derivative of what shows no sign of its variable is not known to be 0, so it may be anything."""
    facts = [attempt.claim, *(hypothesis.fact for hypothesis in attempt.origins)]
    parts = list(subterms(*(term for fact in facts for term in terms_of(fact))))
    context, derivatives = Context(attempt.hypotheses), [part for part in parts if part.op == "derivative"]
    variables = {part.args[1] for part in derivatives if _is_unknown(part, context)}
    names: list[Hypothesis] = []
    for derivative in (part for part in derivatives if part.args[1] in variables):
        if any(part.op in BINDERS and derivative in subterms(*part.args) for part in parts):
            raise UnsupportedError("an unknown derivative under a sum or the like")
        name = build.symbol(f"D_{len(names)}", derivative.shape, origin=Origin.STAND_IN)
        names.append(Hypothesis(Definition(derivative, name)))
    return attempt._replace(hypotheses=[*names, *attempt.hypotheses], stand_ins=names)


def _is_unknown(derivative: Term, context: Context) -> bool:
    written, variable = derivative.args[:2]
    body = context.unfold(written)
    is_name = atom_head(written) is not None or atom_head(body) is not None
    return (is_name and variable not in body.free) or hides_variable(body, variable)
