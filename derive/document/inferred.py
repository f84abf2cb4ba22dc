"""Decides the steps whose context has to be inferred, with the facts that `infer` proposes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from derive import typeset
from derive.document import arithmetic
from derive.document.attempts import Prover, Tried
from derive.document.bounds import Bounds, under_inequalities
from derive.document.comparing import by_comparison
from derive.document.densities import draws, likelihoods, rereading, wording
from derive.document.jacobians import by_columns
from derive.document.kinds import Kinds
from derive.document.orders import to_its_order
from derive.document.scouting import Gate, scouted
from derive.document.slips.indices import repeated_number, wrong_index
from derive.document.slips.labels import mislabelled
from derive.document.slips.suspects import Suspects
from derive.document.slips.typos import holds_with_a_longer_sum, lost_braces, wrong_letter
from derive.document.special_functions import recalled_definitions
from derive.document.vetoes import vetoed
from derive.elaborate.expressions.analysis import integrals
from derive.elaborate.laws import supports
from derive.elaborate.places import Notice
from derive.elaborate.sites import Declared, Site
from derive.infer import analysis, background
from derive.infer.equations import Equation, symbols
from derive.infer.faults import contained
from derive.infer.introductions import KINDS
from derive.infer.knowledge import Knowledge
from derive.infer.outline import outline
from derive.infer.reading import Line, Reader, Remark, Section
from derive.infer.roles import Role, opens_a_case
from derive.syntax import Formula, Item
from derive.terms import (
    Claim,
    Gaussian,
    Property,
    Relation,
    ShapeError,
    UnsupportedError,
    build,
    relate,
    symbols_of,
    terms_of,
    variables_of,
)
from derive.verify import Cause, Memory, Outcome, Repair, Verdict, unknown

_MOST_NAMED = 3
_DISCLAIMED = "the text does not put it forward as exactly true"

Decision = tuple[Outcome, Sequence[Equation]]  # with the equations that the step follows from


def check_inferred(
    items: Sequence[Item],
    sites: Mapping[int, Sequence[Site]],
    inline: Mapping[Formula, Declared | None],
    memory: Memory,
    warnings: list[Notice],
) -> Reasoner | None:
    """Gives each undecided site its outcome, and returns what was inferred."""
    undecided = [
        site for display in sites.values() for site in display if site.outcome is None or site.is_provisional
    ]
    with contained(warnings, undecided[0].place, undecided):
        reader = Reader(outline(items, sites, inline, warnings), warnings)
        reasoner = Reasoner(reader.root, reader, memory, warnings)
        with scouted(
            reader.root, lambda gate: Reasoner(reader.root, reader, memory, []).run(gate), memory
        ) as gate:
            reasoner.run(gate)
        return reasoner
    return None


class Reasoner:
    def __init__(
        self,
        section: Section,
        reader: Reader,
        memory: Memory,
        warnings: list[Notice],
        outer: Reasoner | None = None,
    ) -> None:
        self.section, self.reader, self.memory, self.warnings = section, reader, memory, warnings
        inherited = outer.known if outer and section.part.name != "quotation" else None
        self.known: Knowledge = Knowledge(section, reader, inherited)
        self.bounds: Bounds = Bounds(reader, outer.bounds if outer else None)
        self.kinds: Kinds = Kinds(section, outer.kinds if outer else None)
        self.suspects: Suspects = Suspects(section, reader, memory, outer.suspects if outer else None)
        self._declared = {line.site for line in section.lines if line.site.outcome is not None}
        self._recalled: dict[Line, Outcome] = {}
        self._inner: list[Reasoner] = []

    def run(self, gate: Gate) -> None:
        known, goals = self.known, []
        for fact, line, is_guess in background.customary(self.section):
            known.learn(fact, line.site.place, is_guess=is_guess)
        for fact, line in draws.namesakes(self.section, known.random):
            known.learn(fact, line.site.place)
        self._recalled = recalled_definitions(self.section, self.reader, known, self.memory)
        for entry in self.section.entries:
            if isinstance(entry, Section):
                self._enter(entry, gate)
            elif isinstance(entry, Remark) and entry.hint.word in KINDS:
                self.kinds.hear(entry.hint)
            elif isinstance(entry, Remark):
                with contained(self.warnings, entry.place):
                    for fact in background.of_remark(entry, self.reader):
                        known.learn(fact, entry.place)
            elif gate(self.section):
                with contained(self.warnings, entry.site.place, [entry.site]):
                    self._meet(entry)
                    if entry.passage.is_goal and entry.site.chain.link != "where" and not opens_a_case(entry):
                        goals.append(entry)
                    elif (used := self._settle(entry)) is not None and entry.site.mark != "wrong":
                        with suppress(ShapeError, UnsupportedError):  # it cannot be made a rule
                            known.remember(entry, used)
        for line in goals:
            if not line.passage.is_inline:
                with contained(self.warnings, line.site.place, [line.site]):
                    if line.passage.is_in_statement:
                        self.bounds.meet_goal(line)
                    self._settle(line)
        # A wrong label or index changes no equation, so it is looked for when they have all been followed.
        for line in self.section.lines:
            site = line.site
            is_inferred = (
                site.outcome is not None and not line.passage.is_inline and site not in self._declared
            )
            if is_inferred and not site.is_flagged:
                with contained(self.warnings, site.place):
                    label = mislabelled(line, self.reader) if line.claims else None
                    site.outcome = (
                        label or wrong_index(line) or repeated_number(line, self.section) or site.outcome
                    )

    def _enter(self, section: Section, gate: Gate) -> None:
        if not gate(section) or not (sites := section.all_sites):
            return
        with contained(self.warnings, sites[0].place, sites):
            self._inner.append(Reasoner(section, self.reader, self.memory, self.warnings, self))
            self._inner[-1].run(gate)

    def _meet(self, line: Line) -> None:
        self.known.meet(line)
        self.bounds.meet(line)
        self.kinds.meet(line)
        self.known.display = max(self.known.display, line.site.display)
        for fact in background.of_law(line, self.reader):
            self.known.learn(fact, line.site.place)
        likelihoods.add_products(line, self.section, self.reader, self.known)

    def sections(self) -> Iterator[tuple[Section, Knowledge]]:
        """This section and all within it, each with what it has said."""
        yield self.section, self.known
        for inner in self._inner:
            yield from inner.sections()

    def _settle(self, line: Line) -> Sequence[Equation] | None:
        """None if the declarations had decided the step."""
        site = line.site
        if site.outcome is not None:
            if site.is_provisional:
                why = _DISCLAIMED if line.passage.is_disclaimed else arithmetic.custom(site.outcome, site)
                site.outcome = unknown(Cause.AMBIGUOUS, why, site.outcome.claim) if why else site.outcome
            site.outcome = vetoed(line, self.section, self.kinds) or site.outcome
            return None
        used: Sequence[Equation] = ()
        try:
            site.outcome, used = self._decide(line)
            if doubt := vetoed(line, self.section, self.kinds):
                site.outcome, used = doubt, ()
        except (ShapeError, UnsupportedError, RecursionError):
            site.outcome = unknown(Cause.MISSING_CONTEXT, "the earlier equations do not fit it")
        return used

    def _decide(self, line: Line) -> Decision:
        if line in self._recalled and not line.passage.is_inline:
            return self._recalled[line], ()
        role = Role(line, self.known.equations, self.known.results)
        prove = Prover(line, role.above, self.known, self.memory)
        if not line.claims:
            if shown := self._shown_by_analysis(prove):
                return shown
            return self.suspects.clash(prove, role) or self.suspects.miscopied(line) or _unread(line), ()
        # An inline relation is no step. It is tried only to see whether it gives its letter a new meaning.
        is_restated = role.atoms and not role.names_something and line.site.before is None
        if role.is_introduction or (line.passage.is_inline and not is_restated):
            is_claim = line.site.op == "="
            return (self._shown_by_analysis(prove, role) if is_claim else None) or (_premise(line), ())
        tried = cache(prove.__call__)
        readings = self.reader.readings(line)
        if any(reading.doubts for reading in readings):
            site = line.site
            reading, objection = self.reader.conventions.choose(
                readings,
                lambda claim: bool(tried((claim,)).outcome),
                site.origin,
                continues=bool(site.before),
            )
            if objection is not None:
                return objection, ()
            line.claims = reading.claims
        if (trial := tried(line.claims)).outcome is not None:
            return trial.outcome, trial.used
        trials = [trial, *(tried(reading.claims) for reading in readings)]
        if line.passage.is_inline:
            return _premise(line), ()
        other = (
            to_its_order(prove, self.reader) if line.is_loose else by_comparison(prove) or by_columns(prove)
        )
        if other and other.outcome:
            return other.outcome, other.used
        if shown := self._shown_by_analysis(prove) or self._shown_by_inequalities(prove):
            if shown[0].cause is not Cause.UNCHECKED_PREMISE:
                return shown
            # The row above may be the slip, and would then lead anywhere.
            found = self._unproved(prove, role, trials)
            return (found, ()) if found.verdict is Verdict.SUSPECT else shown
        is_after_slip = self.known.has_slip and (role.follows_on or not role.is_premise)
        carried = prove(line.claims, after_slip=True) if is_after_slip else Tried()
        if carried.outcome and (origin := max((equation.slip for equation in carried.used), default=0)):
            return unknown(
                Cause.CARRIED_SLIP, f"it carries on the slip of line {origin}", line.claims[0]
            ), carried.used
        return self._unproved(prove, role, trials), ()

    def _shown_by_analysis(self, prove: Prover, introduction: Role | None = None) -> Decision | None:
        """What seemed to introduce a name is a claim if that name is a density, such as f_X."""
        if prove.line.passage.is_inline:
            return None
        for there in rereading.settings(prove, self.section, self.reader):
            known = there.known
            role = Role(there.line, known.equations, known.results)
            if (
                introduction
                and role.names_something
                and not known.are_parameters(head for _, head in role.atoms)
            ):
                continue
            line = there.line
            trial = there(line.claims)
            if trial.outcome is None and trial.has_held and (needs := supports.convergences(line.claims[0])):
                trial = replace(there, line=replace(line, extra=(*line.extra, *needs)))(line.claims)
            if trial.outcome is not None:
                return wording.in_own_letters(trial.outcome), trial.used
            if introduction and rereading.contradicts_its_law(there):
                why = "this is not the density of the law, as its parameters are read"
                return unknown(Cause.AMBIGUOUS, why, prove.line.claims[0]), ()
        return None

    def _shown_by_inequalities(self, prove: Prover) -> Decision | None:
        trials = (each(prove.line.claims) for each in under_inequalities(prove, self.section.lines))
        return next(((trial.outcome, trial.used) for trial in trials if trial.outcome), None)

    def _unproved(self, prove: Prover, role: Role, trials: Sequence[Tried]) -> Outcome:
        line = prove.line
        parts = [part for claim in line.claims for part in _equations(claim)]
        failing = [part for part in parts if len(parts) == 1 or not prove([part]).outcome]
        has_held = any(trial.has_held for trial in trials)
        found = None if has_held else self._mending(prove, role, failing)
        if found is not None and found.hypothesis is None:
            if holds_with_a_longer_sum(prove, self.reader):
                why = "it holds if a sum takes in the term after it; brackets would tell"
                return unknown(Cause.AMBIGUOUS, why, line.claims[0])
            return self.suspects.suspect(prove, found)
        if clash := self.suspects.clash(prove, role):
            return clash
        if found is None and (miscopied := self.suspects.miscopied(line)):
            return miscopied
        if role.is_premise:
            return _premise(line)
        if rests_on := trials[0].rests_on:
            cause, why = Cause.UNCHECKED_PREMISE, f"it rests on {rests_on}"
        elif line.passage.is_disclaimed:
            cause, why = Cause.AMBIGUOUS, _DISCLAIMED
        elif has_held:
            cause, why = Cause.NO_PROOF, "it held on an instance, but no proof was found"
        else:
            cause, why = Cause.MISSING_CONTEXT, self._lack(failing[0] if failing else line.claims[0])
        return replace(unknown(cause, why, line.claims[0]), repair=found)

    def _mending(self, prove: Prover, role: Role, failing: Sequence[Claim]) -> Repair | None:
        """Lost braces come first, since some other edit may undo by chance what they have made of a term."""
        return (
            lost_braces(prove, role, self.reader)
            or (self.suspects.edit(failing[0], prove, role) if len(failing) == 1 else None)
            or self._edit_by_analysis(prove, role)
            or wrong_letter(prove, role, self.reader)
        )

    def _edit_by_analysis(self, prove: Prover, role: Role) -> Repair | None:
        """A guessed range is no evidence, so the limits must be written, and the letters are positive."""
        line = prove.line
        if not integrals.has_written_ranges(*line.site.sides):
            return None
        read = next(analysis.readings(line, self.reader, self.known, line.site.sides), None)
        if read is None or len(read.claims) != 1:
            return None
        if not all(isinstance(fact, Relation) or fact in line.extra for fact in read.extra):
            return None  # something was taken to be random
        letters = [symbol for symbol in symbols_of(read.claims[0]) if symbol.is_scalar]
        given = {letter for bound in line.bounds for letter in symbols_of(bound)}
        if any(letter.name in line.bounded and letter not in given for letter in letters):
            return None  # the text has given it another range
        read.extra += tuple(Property(symbol, "positive") for symbol in letters)
        return self.suspects.edit(read.claims[0], replace(prove, line=read), role)

    def _lack(self, claim: Claim) -> str:
        sides = [symbols(side.free) for side in terms_of(claim)]
        lone = sides[0] ^ set().union(*sides[1:])
        unexplained = (v for v in variables_of(claim) if v in lone and not self.known.equations.rules(v))
        names = dict.fromkeys(map(typeset.text, unexplained))
        if 0 < len(names) <= _MOST_NAMED:
            return f"no earlier equation explains {', '.join(names)}, which only one side has"
        return "it could not be proved from what the document has said"


def _premise(line: Line) -> Outcome:
    return Outcome(Verdict.STATED, Cause.PREMISE, "a definition or a premise", line.claims[0])


def _unread(line: Line) -> Outcome:
    if line.stated is not None and line.stated.sign == "in":
        return Outcome(Verdict.STATED, Cause.PREMISE, "a shape")
    if line.law is not None and line.passage.cue in ("definition", "premise"):
        return Outcome(Verdict.STATED, Cause.PREMISE, "a law")
    if clash := line.any_clash:
        return unknown(Cause.MISSING_CONTEXT, f"no shapes were found that fit: {typeset.shape_error(clash)}")
    return line.failure or unknown(Cause.OUT_OF_SCOPE, "membership of a set is out of scope")


def _equations(claim: Claim) -> tuple[Claim, ...]:
    """A normal law says two things."""
    if not isinstance(claim, Gaussian):
        return (claim,)
    mean, variance = build.expect(claim.term, claim.given), build.var(claim.term, claim.given)
    return relate(mean, "=", claim.mean), relate(variance, "=", claim.variance)
