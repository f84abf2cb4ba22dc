"""Decides each relation of a part in turn, and remembers what the document has said."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive import typeset
from derive.document import nodes
from derive.document.judge import Memory, together, unknown
from derive.document.randomness import exposed
from derive.document.sites import Site
from derive.document.steps import Notice
from derive.infer import background, slips
from derive.infer.equations import Equation, Equations, Plan, symbols
from derive.infer.planning import Planner
from derive.infer.reading import Line, Reader, Remark, Section
from derive.terms import (
    Claim,
    Context,
    Definition,
    Fact,
    Gaussian,
    Hypothesis,
    Independent,
    Place,
    Property,
    Relation,
    ShapeError,
    Term,
    UnsupportedError,
    is_restriction,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import InternalError, Outcome, Repair, Verdict

_PREMISES = ("definition", "premise", "condition", "lemma")
_SPECIAL_CASE_LASTS = 4  # displays
_MOST_SLIP_SEARCHES = 2


def _inferred(fact: Fact, place: Place | None) -> Hypothesis:
    return Hypothesis(fact, place=place, inferred=True)


def _place(origin: Line | Remark | None) -> Place | None:
    if isinstance(origin, Remark):
        return Place(*origin.hint.formula.place()[:3])
    return origin.site.place if origin else None


def _is_atom(term: Term) -> bool:
    return term.op in ("symbol", "apply", "entry") or (
        term.op == "power" and not term.args[1].free and _is_atom(term.args[0])
    )


class Reasoner:
    def __init__(
        self,
        section: Section,
        reader: Reader,
        memory: Memory,
        warnings: list[Notice],
        parent: Reasoner | None = None,
    ) -> None:
        self.section, self.reader, self.memory, self.warnings = section, reader, memory, warnings
        self.parent = parent = None if section.part.name == "lemma" else parent
        self.known = Equations(parent.known if parent else None)
        self.facts: dict[Term, list[Hypothesis]] = {}
        self.random = background.random_symbols(section, reader, parent.random if parent else ())
        self.overloaded = {letter.term for letter in section.letters.opaque if letter.term}
        self.display: int = parent.display if parent else -1
        self.lines = {line.site: line for line in section.lines}
        self.results: dict[Site, Equation] = {}  # what each chain has reached at each of its signs
        self.seen: set[Term] = set(parent.seen) if parent else set()
        self.occurrences = Counter(
            symbol
            for passage in dict.fromkeys(line.passage for line in section.lines)
            for symbol in dict.fromkeys(
                v
                for site in passage.sites
                if site in self.lines
                for c in self.lines[site].claims
                for v in variables_of(c)
            )
        )

    def run(self) -> None:
        goals: list[Line] = []
        for entry in self.section.entries:
            if isinstance(entry, Section):
                Reasoner(entry, self.reader, self.memory, self.warnings, self).run()
            elif isinstance(entry, Remark):
                for fact in background.of_remark(entry, self.reader):
                    self._learn(fact, _place(entry))
            else:
                self.display = max(self.display, entry.site.display)
                for fact in background.of_law(entry, self.reader) if not entry.passage.is_goal else ():
                    self._learn(fact, entry.site.place)
                if entry.passage.is_goal and entry.site.chain.link != "where":
                    goals.append(entry)
                else:
                    self._settle(entry)
        for line in goals:
            if not line.passage.is_inline:
                self._settle(line)

    def _learn(self, fact: Fact, place: Place | None) -> None:
        if isinstance(fact, Relation):
            self.known.add(Equation(_inferred(fact, place), fact), (), self.overloaded)
        for term in terms_of(fact)[: None if isinstance(fact, Independent) else 1]:
            for symbol in (v for v in term.free if v.op == "symbol" and not isinstance(fact, Relation)):
                about = self.facts.setdefault(symbol, [])
                if isinstance(fact, Gaussian):  # a new law replaces the old one
                    about[:] = [h for h in about if not isinstance(h.fact, Gaussian)]
                if all(hypothesis.fact != fact for hypothesis in about):
                    about.append(_inferred(fact, place))

    def _about(self, symbol: Term) -> list[Hypothesis]:
        return self.facts.get(symbol) or (self.parent._about(symbol) if self.parent else [])

    def _settle(self, line: Line) -> None:
        site = line.site
        if site.outcome is None:
            try:
                site.outcome = self._decide(line)
            except (ShapeError, UnsupportedError, RecursionError):
                site.outcome = unknown("its earlier equations do not fit together")
            except InternalError as error:
                site.outcome = unknown(f"internal error: {error}")
                self.warnings.append(Notice(site.outcome.message, site.place))
            site.claims = line.claims
            if site.mark != "wrong" and not site.is_flagged and not line.passage.is_goal:
                self._remember(line, site.outcome)
        self.seen.update(v for claim in line.claims for v in variables_of(claim))

    def _decide(self, line: Line) -> Outcome:
        if line.stated is not None and line.stated.sign == "in":
            return Outcome(Verdict.STATED, "a shape")
        if line.law is not None and not line.claims and not line.passage.is_goal and line.site.before is None:
            return Outcome(Verdict.STATED, "a law")
        if not line.claims:
            clash = line.stated_clash or line.clash
            return line.failure or unknown(
                f"no shapes were found that fit: {typeset.shape_error(clash)}" if clash else "unread"
            )
        if self._is_introduction(line) or line.passage.is_inline:
            return Outcome(Verdict.STATED, "a definition or a premise", line.claims[0])
        for claims in (line.claims, *self.reader.other_readings(line)):
            outcomes = []
            for claim in claims:
                outcomes += filter(None, [self._prove(claim, line)])
            if len(outcomes) == len(claims):
                line.claims = claims
                return together(outcomes)
        found = self._slip(line)
        if found is not None and found.hypothesis is None:
            return Outcome(Verdict.SUSPECT, "this step looks like a slip", line.claims[0], repair=found)
        if (
            line.stated_clash is not None
            and self._is_claim(line)
            and not _has_clashed(self.lines.get(line.site.before))
        ):
            message = f"the shapes that the text gives do not fit: {typeset.shape_error(line.stated_clash)}"
            return Outcome(Verdict.SUSPECT, message, operands=line.stated_clash.operands)
        if self._is_premise(line):
            return Outcome(Verdict.STATED, "a definition or a premise", line.claims[0])
        return replace(unknown(self._lack(line), line.claims[0]), repair=found)

    def _new_atoms(self, line: Line) -> list[Term]:
        """The sides that are one quantity, of which no equation has spoken yet."""
        claim = line.claims[0]
        if not isinstance(claim, Relation) or claim.sign != "=":
            return []
        declared = (
            {letter.term for letter in line.passage.declared.names.values()} if line.passage.declared else ()
        )
        sides = (claim.lhs, claim.rhs) if line.site.before is None else (claim.rhs,)
        return [
            side
            for side in sides
            if _is_atom(side)
            and (head := subject(side.args[0] if side.op == "power" else side)).op == "symbol"
            and head not in declared
            and not self.known.mentioning(head)
            and head not in (claim.rhs if side is claim.lhs else claim.lhs).free
        ]

    def _is_introduction(self, line: Line) -> bool:
        site = line.site
        if site.mark == "given" and site is line.passage.sites[0]:
            return True
        if line.passage.is_goal or site.mark == "wrong":
            return False
        return site.sign.op in (":=", "=:") or bool(site.before is None and self._new_atoms(line))

    def _is_premise(self, line: Line) -> bool:
        """Whether a relation that is not proved was ever meant to be."""
        site, claim = line.site, line.claims[0]
        if line.passage.is_goal or site.mark == "wrong":
            return False
        if self._new_atoms(line) or site.sign.note == "!" or site.chain.link in ("where", "words"):
            return True
        if site.before is not None:
            return isinstance(claim, Relation) and not claim.rhs.free and line.passage.cue == "condition"
        if isinstance(claim, Gaussian):
            return line.passage.cue != "consequence"
        return line.passage.cue in _PREMISES and not self._follows_on(line)

    def _above(self, line: Line) -> Equation | None:
        site = line.site
        is_next = (
            site.is_implied
            or site.chain.link == "row"
            or line.passage.cue in ("consequence", "condition", "")
        )
        return self.results.get(site.above) if site.before is None and site.above and is_next else None

    def _follows_on(self, line: Line) -> bool:
        """Whether this is the next row of a derivation, and not the next of a list."""
        above, site = self._above(line), line.site
        if above is None or not (site.is_implied or site.chain.link == "row"):
            return False
        own, its = (symbols(variables_of(fact)) for fact in (line.claims[0], above.relation))
        return site.is_implied or own == its

    def _plans(self, claim: Claim, line: Line) -> Iterator[Plan]:
        cited = [e for label in line.site.sign.references for e in self.known.labelled.get(label, ())]
        return Planner(claim, self.known, self.display, cited, self._above(line)).plans()

    def _context(self, plan: Plan, line: Line) -> tuple[Claim, list[Hypothesis], dict[Hypothesis, Equation]]:
        claim, facts = plan.prepared()
        origins = {replace(equation.hypothesis, fact=fact): equation for fact, equation in facts}
        declared = line.passage.declared.hypotheses if line.passage.declared else ()
        fixed = {h.fact.term for h in declared if isinstance(h.fact, Definition)}
        if any(isinstance(h.fact, Definition) and h.fact.term in fixed for h in origins):
            raise UnsupportedError("a second definition")
        hypotheses = [*declared, *origins, *(_inferred(fact, line.site.place) for fact in line.extra)]
        defined = fixed | {fact.term for fact, _ in facts if isinstance(fact, Definition)}
        terms = [term for fact in (claim, *(h.fact for h in hypotheses)) for term in terms_of(fact)]
        is_random = isinstance(claim, Gaussian) or background.has_moment(*terms)
        present = list(dict.fromkeys(v for term in terms for v in term.free if v.op == "symbol"))
        for symbol in present:
            if symbol in defined:
                continue
            for hypothesis in self._about(symbol):
                if (is_random or not background.is_law(hypothesis.fact)) and hypothesis not in hypotheses:
                    hypotheses.append(hypothesis)
                    present += (
                        v for v in variables_of(hypothesis.fact) if v.op == "symbol" and v not in present
                    )
            if is_random and symbol in self.random:
                hypotheses.append(_inferred(Property(symbol, "random"), _place(self.random[symbol])))
        return claim, hypotheses, origins

    def _attempts(
        self, claim: Claim, line: Line
    ) -> Iterator[tuple[Plan, Claim, list[Hypothesis], dict[Hypothesis, Equation]]]:
        for plan in self._plans(claim, line):
            try:
                prepared, hypotheses, origins = self._context(plan, line)
                context = Context(hypotheses)
                if _differentiates_known(context.unfold_fact(prepared)):
                    yield plan, prepared, hypotheses, origins
            except (ShapeError, UnsupportedError):
                continue

    def _prove(self, claim: Claim, line: Line) -> Outcome | None:
        for _, prepared, hypotheses, origins in self._attempts(claim, line):
            outcome = self.memory.establish(prepared, hypotheses)
            if outcome is None:
                continue
            used = [origins[hypothesis] for hypothesis in outcome.uses if hypothesis in origins]
            unchecked = next((equation for equation in used if equation.unchecked), None)
            if unchecked and (line.passage.is_goal or _is_same(claim, unchecked.relation)):
                continue
            uses = (origins[h].hypothesis if h in origins else h for h in outcome.uses)
            inherited = (hypothesis for equation in used for hypothesis in equation.basis)
            conditions = (*outcome.conditions, *(c for equation in used for c in equation.conditions))
            self._trusted = unchecked.unchecked if unchecked else 0
            return replace(
                outcome,
                claim=claim,
                message=f"given line {unchecked.unchecked}, which is not checked" if unchecked else "",
                uses=tuple(dict.fromkeys((*uses, *inherited))),
                conditions=tuple(dict.fromkeys(conditions)),
            )
        return None

    def _is_claim(self, line: Line) -> bool:
        """Whether the author says that this follows, so that a failure means something."""
        site, passage = line.site, line.passage
        if line.is_qualified or line.extra or site.sign.note == "!" or site.chain.link in ("where", "words"):
            return False
        if site.before is not None or passage.is_goal or self._follows_on(line):
            return True
        return passage.cue not in ("definition", "premise", "condition") and not site.chain.words

    def _slip(self, line: Line) -> Repair | None:
        if not self._is_claim(line) or self._new_atoms(line) or line.has_other_readings and False:
            return None
        failing = [claim for claim in line.claims if len(line.claims) == 1 or not self._prove(claim, line)]
        claim = failing[0]
        if len(failing) > 1 or not isinstance(claim, Relation) or claim.sign != "=" or is_restriction(claim):
            return None
        strangers = frozenset(v for v in variables_of(claim) if self.occurrences[v] == 1)
        around = slips.Circumstances(
            line.passage.is_goal, strangers, frozenset(line.letters.survey.transposed)
        )
        searches, excuse = 0, None
        for plan, prepared, hypotheses, _ in self._attempts(claim, line):
            if any(equation.is_special for equation in plan.equations) or (
                plan.plain and not self._follows_on(line)
            ):
                continue
            facts = tuple(hypothesis.fact for hypothesis in hypotheses)
            found = self.memory.recall(
                ("slip", prepared, facts, around), lambda: slips.find(prepared, Context(facts), around)
            )
            if found is not None:
                return found
        return excuse

    def _lack(self, line: Line) -> str:
        claim = line.claims[0]
        sides = [symbols(side.free) for side in terms_of(claim)]
        lone = sides[0] ^ set().union(*sides[1:])
        unexplained = [v for v in variables_of(claim) if v in lone and not self.known.rules(v)]
        if 0 < len(unexplained) <= 3:
            return f"nothing earlier says what {', '.join(typeset.text(v) for v in unexplained)} stands for"
        return "it could not be proved from what the document has said"

    def _remember(self, line: Line, outcome: Outcome) -> None:
        site = line.site
        for claim in line.claims:
            if isinstance(claim, Gaussian):
                if outcome.verdict is not Verdict.PROVED and subject(claim.term).op == "symbol":
                    self._learn(claim, site.place)
            elif isinstance(claim, Relation) and claim.sign == "=" and site.op != "law":
                self._remember_equation(line, claim, outcome)

    def _remember_equation(self, line: Line, claim: Relation, outcome: Outcome) -> None:
        site, passage = line.site, line.passage
        is_proved = outcome.verdict is Verdict.PROVED
        link = Equation(_inferred(claim, site.place), claim, is_proved=is_proved)
        if is_proved:
            link.basis, link.conditions, link.unchecked = outcome.uses, outcome.conditions, self._trusted
        elif outcome.verdict is Verdict.UNKNOWN:
            link.unchecked = site.place.line
        if not is_proved and (
            line.extra or line.is_qualified or site.chain.words.endswith(":") and "H" in site.chain.words
        ):
            link.expires = -1
        elif not is_proved and _is_special_case(claim):
            link.is_special = True
            link.expires = self.display + _SPECIAL_CASE_LASTS if passage.is_inline else None
        labels = (
            *site.chain.labels,
            *passage.labels,
            *(l for chain in passage.formula.chains for l in chain.labels),
        )
        is_trusted = is_proved or passage.cue == "premise" or not _is_balanced(claim)
        earlier = self.results.get(site.before) if site.before else None
        result = link if earlier is None else _joined(earlier, link)
        self.results[site] = result
        if not is_trusted and site.before is not None:
            self.results[site] = link
            return
        if is_trusted and not is_restriction(claim) and (not is_proved or result is link):
            self.known.add(link, dict.fromkeys(labels), self.overloaded)
        is_last = not any(other.before is site for other in passage.sites)
        if result is not link and (is_last or not is_proved):
            self.known.add(result, dict.fromkeys(labels), self.overloaded)


def _has_clashed(line: Line | None) -> bool:
    return line is not None and line.stated_clash is not None


def _joined(first: Equation, second: Equation) -> Equation:
    if first.relation.rhs is not second.relation.lhs:
        return second
    relation = replace(second.relation, lhs=first.relation.lhs)
    premises = (part.hypothesis for part in (first, second) if not part.is_proved)
    return Equation(
        replace(second.hypothesis, fact=relation),
        relation,
        tuple(dict.fromkeys((*premises, *first.basis, *second.basis))),
        tuple(dict.fromkeys((*first.conditions, *second.conditions))),
        first.unchecked or second.unchecked,
        first.is_proved and second.is_proved,
        first.is_special or second.is_special,
        first.expires if second.expires is None else second.expires,
    )


def _is_same(claim: Claim, relation: Relation) -> bool:
    return isinstance(claim, Relation) and {claim.lhs, claim.rhs} == {relation.lhs, relation.rhs}


def _is_balanced(claim: Relation) -> bool:
    """Whether this looks like an identity, which tells nothing if it is true and misleads if it is not."""
    parts = list(subterms(claim.lhs, claim.rhs))
    is_plain = not any(part.op in ("apply", "expect", "var", "cov", "derivative") for part in parts)
    return is_plain and symbols(claim.lhs.free) == symbols(claim.rhs.free)


def _is_special_case(claim: Relation) -> bool:
    return (
        claim.lhs.op in ("symbol", "entry", "apply")
        and not symbols(claim.rhs.free)
        and claim.rhs.op in ("number", "identity", "zeros", "ones", "neg")
    )


def _differentiates_known(claim: Fact) -> bool:
    """A derivative of something that shows no sign of its variable is not known to be 0."""
    derivatives = (part for part in subterms(*terms_of(claim)) if part.op == "derivative")
    return all(part.args[1] in part.args[0].free or not symbols(part.args[0].free) for part in derivatives)
