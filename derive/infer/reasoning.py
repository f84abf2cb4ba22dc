"""Decides each relation of a part in turn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from derive import typeset
from derive.document.judge import Memory, together, unknown
from derive.document.sites import Side
from derive.document.steps import Notice
from derive.infer import background, rewrites, slips
from derive.infer.equations import Equation, symbols
from derive.infer.knowledge import Knowledge, place_of
from derive.infer.reading import Line, Reader, Remark, Section
from derive.infer.rewrites import Rewrite
from derive.infer.roles import Role
from derive.infer.suggest import Suggestions
from derive.read import spell
from derive.terms import (
    Claim,
    Context,
    Gaussian,
    Relation,
    ShapeError,
    UnsupportedError,
    build,
    relate,
    terms_of,
    variables_of,
)
from derive.verify import InternalError, Outcome, Repair, Verdict

_MOST_NAMED = 3
_MOST_MISSES = 3  # contexts in which a step held, but no proof was found
_MOST_SEARCHES = 3
_MOST_REWRITES = 60


class Reasoner:
    def __init__(
        self,
        section: Section,
        reader: Reader,
        memory: Memory,
        warnings: list[Notice],
        outer: Knowledge | None = None,
    ) -> None:
        self.section, self.reader, self.memory, self.warnings = section, reader, memory, warnings
        self.known = Knowledge(
            section, reader, None if section.part.name == "lemma" else outer, reader.opaque
        )
        self.lines = {line.site: line for line in section.lines}
        pairs = {
            (line.passage, v) for line in section.lines for claim in line.claims for v in variables_of(claim)
        }
        self.passages_with = Counter(variable for _, variable in pairs)
        clashes = {(line.passage, line.clash.operands) for line in section.lines if line.clash}
        self._clashes = Counter(operands for _, operands in clashes)
        self._transposed = frozenset(section.letters.survey.transposed)
        self._repeats = 0  # the line of an unchecked claim that the step at hand only repeats
        self._inner: list[Reasoner] = []
        self._used: list[Equation] = []
        self._has_held = False  # whether the step at hand held numerically, under some reading and context

    def suggestions(self, outer: Suggestions | None = None) -> Iterator[Notice]:
        """To be asked for after `run`."""
        own = Suggestions(self.section, self.known, self.reader.opaque, outer)
        inner = iter(self._inner)
        for entry in self.section.entries:
            if isinstance(entry, Section):
                yield from next(inner).suggestions(None if entry.part.name == "lemma" else own)
            elif isinstance(entry, Line):
                yield from own.of(entry)

    def run(self) -> None:
        known, goals = self.known, []
        for fact, line in background.customary(self.section):
            known.learn(fact, line.site.place)
        for entry in self.section.entries:
            if isinstance(entry, Section):
                self._inner.append(Reasoner(entry, self.reader, self.memory, self.warnings, known))
                self._inner[-1].run()
            elif isinstance(entry, Remark):
                for fact in background.of_remark(entry, self.reader):
                    known.learn(fact, place_of(entry))
            else:
                known.display = max(known.display, entry.site.display)
                for fact in background.of_law(entry, self.reader):
                    known.learn(fact, entry.site.place)
                if not entry.passage.is_goal or entry.site.chain.link == "where":
                    self._settle(entry)
                elif not entry.passage.is_inline:
                    goals.append(entry)
        for line in goals:
            self._settle(line)

    def _settle(self, line: Line) -> None:
        site = line.site
        if site.outcome is not None:
            return
        self._used, self._has_held, self._repeats = [], False, 0
        try:
            site.outcome = self._decide(line, Role(line, self.known.equations, self.known.results))
        except (ShapeError, UnsupportedError, RecursionError):
            site.outcome = unknown("the earlier equations do not fit it")
        except InternalError as error:
            site.outcome = unknown(f"internal error: {error}")
            self.warnings.append(Notice(site.outcome.message, site.place))
        if site.mark != "wrong" and (not line.passage.is_goal or site.chain.link == "where"):
            self.known.remember(line, site.outcome, self._used)

    def _decide(self, line: Line, role: Role) -> Outcome:
        if not line.claims:
            return self._clash(line, role) or self._unread(line)
        premise = Outcome(Verdict.STATED, "a definition or a premise", line.claims[0])
        if role.is_introduction:
            return premise
        if line.passage.is_inline:  # it is not a step, but one that follows supersedes nothing
            is_restated = role.atoms and not role.names_something and line.site.before is None
            return (self._prove_all(line.claims, line, role) if is_restated else None) or premise
        readings = (line.claims, *self.reader.other_readings(line))
        for claims in readings:
            if outcome := self._prove_all(claims, line, role):
                line.claims = claims
                return outcome
        has_held = self._has_held
        if self.known.has_slip and self._prove_all(line.claims, line, role, after_slip=True):
            origin = max(equation.slip for equation in self._used)
            return unknown(f"it carries on the slip of line {origin}", line.claims[0])
        parts = [part for claim in line.claims for part in _equations(claim)]
        failing = [part for part in parts if len(parts) == 1 or not self._prove(part, line, role)]
        self._used = []
        is_failure = len(failing) == 1 and (not has_held or len(parts) > 1)
        found = self._slip(failing[0], line, role) if is_failure else None
        if found is not None and found.hypothesis is None:
            return self._suspect(line, role, found)
        if clash := self._clash(line, role):
            return clash
        claim = failing[0] if failing and len(line.claims) > 1 else line.claims[0]
        why = (
            "it held on an instance, but no proof was found"
            if has_held and not is_failure
            else self._lack(claim)
        )
        why = f"it rests on line {self._repeats}, which is not checked" if self._repeats else why
        return premise if role.is_premise else replace(unknown(why, claim), repair=found)

    def _suspect(self, line: Line, role: Role, found: Repair) -> Outcome:
        before = self.lines.get(line.site.before) if line.site.before else None
        if before is not None and before.site.is_flagged:
            around = self.reader.rewritten(line, before.site.left.node, line.site.right.node)
            if around and self._prove_all(around, line, role):
                return unknown(f"it undoes the slip of line {before.site.place.line}")
        return Outcome(
            Verdict.SUSPECT, "this step looks like a slip", next(iter(line.claims), None), repair=found
        )

    def _clash(self, line: Line, role: Role) -> Outcome | None:
        """Shapes that do not fit are a slip if the text states them, or if one edit mends the step."""
        before = self.lines.get(line.site.before) if line.site.before else None
        if line.clash is None or not role.is_claim or (before and before.clash and before.site.is_flagged):
            return None
        if len(line.clash.operands) == 1 and self._clashes[line.clash.operands] > 1:
            return None  # a matrix that is treated as square time and again is square here
        found = self._rewrite(line, role, lambda side: rewrites.reshaped(side.node))
        if line.stated_clash is None:
            return found and self._suspect(line, role, found)
        message = f"the shapes that the text gives do not fit: {typeset.shape_error(line.stated_clash)}"
        return Outcome(Verdict.SUSPECT, message, operands=line.stated_clash.operands, repair=found)

    def _rewrite(self, line: Line, role: Role, edits: Callable[[Side], Iterator[Rewrite]]) -> Repair | None:
        left, right = line.site.left, line.site.right
        for side in (right, left):
            for edit in islice(edits(side), _MOST_REWRITES):
                sides = (left.node, edit.side) if side is right else (edit.side, right.node)
                claims = self.reader.rewritten(line, *sides) if spell(sides[0]) != spell(sides[1]) else ()
                if claims and self._prove_all(claims, line, role):
                    self._used = []
                    return Repair(edit.advice, claims[0])
        return None

    @staticmethod
    def _unread(line: Line) -> Outcome:
        if line.stated is not None and line.stated.sign == "in":
            return Outcome(Verdict.STATED, "a shape")
        if line.law is not None and line.passage.cue in ("definition", "premise", "lemma"):
            return Outcome(Verdict.STATED, "a law")
        if clash := line.stated_clash or line.clash:
            return unknown(f"no shapes were found that fit: {typeset.shape_error(clash)}")
        return line.failure or unknown("membership of a set is out of scope")

    def _prove_all(
        self, claims: Sequence[Claim], line: Line, role: Role, after_slip: bool = False
    ) -> Outcome | None:
        self._used, outcomes = [], []
        for claim in claims:
            if (outcome := self._prove(claim, line, role, after_slip)) is None:
                return None
            outcomes.append(outcome)
        return together(outcomes)

    def _prove(self, claim: Claim, line: Line, role: Role, after_slip: bool = False) -> Outcome | None:
        misses = 0
        for plan, prepared, hypotheses, origins in self.known.attempts(
            claim, line, role.above, after_slip=after_slip
        ):
            holds = self.memory.glance(prepared, hypotheses)
            if holds is False or (holds is None and plan.plain and plan.plain != (role.above,)):
                continue
            outcome = self.memory.establish(prepared, hypotheses)
            self._has_held |= bool(holds) and not plan.plain
            if outcome is None:
                if holds and (misses := misses + 1) == _MOST_MISSES:
                    return None
                continue
            used = [origins[hypothesis] for hypothesis in outcome.uses if hypothesis in origins]
            trusted = next((equation for equation in used if equation.unchecked and not after_slip), None)
            if trusted and (
                line.passage.is_goal or (not trusted.is_proved and _is_same(claim, trusted.relation))
            ):
                self._repeats = trusted.unchecked
                return None
            self._used += used
            uses = [hypothesis for hypothesis in outcome.uses if hypothesis not in origins]
            uses += (equation.hypothesis for equation in used)
            uses += (hypothesis for equation in used for hypothesis in equation.basis)
            conditions = (*outcome.conditions, *(c for equation in used for c in equation.conditions))
            return replace(
                outcome,
                claim=claim,
                message=f"given line {trusted.unchecked}, which is not checked" if trusted else "",
                uses=tuple(dict.fromkeys(uses)),
                conditions=tuple(dict.fromkeys(conditions)),
            )
        return None

    def _slip(self, claim: Claim, line: Line, role: Role) -> Repair | None:
        if not isinstance(claim, Relation) or claim.sign != "=" or claim.lhs.op in ("size", "index"):
            return None
        above = role.above if role.is_row and role.above and not role.above.slip else None
        if above is not None and above.relation.rhs is claim.lhs and not claim.lhs.free:
            claim = relate(above.relation.lhs, "=", claim.rhs)  # f′ = 0, and then 0 = …
        elif not role.is_claim or role.may_define:
            return None
        around = slips.Circumstances(
            line.passage.is_goal,
            line.site.before is None and not role.follows_on,
            frozenset(variable for variable in variables_of(claim) if self.passages_with[variable] == 1),
            self._transposed,
            self.reader.opaque,
        )
        searches = 0
        for plan, prepared, hypotheses, _ in self.known.attempts(claim, line, role.above):
            is_row = plan.plain == (role.above,) and role.follows_on
            if plan.plain and not is_row:
                continue
            facts = tuple(hypothesis.fact for hypothesis in hypotheses)
            assert isinstance(prepared, Relation)
            search = slips.Search(prepared, Context(facts), around)
            if cases := [equation for equation in plan.equations if equation.is_special]:
                is_at_hand = all(equation.display >= self.known.display - 1 for equation in cases)
                if not is_at_hand or (len(cases) == len(plan.equations) and role.atoms):
                    continue
                if found := search.miscalculation():
                    return found
            if (
                any(equation.is_weak for equation in plan.equations)
                or self.memory.glance(prepared, hypotheses) is not False
            ):
                continue
            if search.is_hopeful and (searches := searches + 1) <= _MOST_SEARCHES:
                found = self.memory.recall(("slip", prepared, facts, around), search.run)
                if found is not None:
                    return found
        return self._rewrite(line, role, rewrites.lost_plus)

    def _lack(self, claim: Claim) -> str:
        sides = [symbols(side.free) for side in terms_of(claim)]
        lone = sides[0] ^ set().union(*sides[1:])
        names = [
            typeset.text(v) for v in variables_of(claim) if v in lone and not self.known.equations.rules(v)
        ]
        if 0 < len(names) <= _MOST_NAMED:
            return f"only one side has {', '.join(dict.fromkeys(names))}, and no earlier equation removes it"
        return "it could not be proved from what the document has said"


def _equations(claim: Claim) -> tuple[Claim, ...]:
    """A normal law says two things."""
    if not isinstance(claim, Gaussian):
        return (claim,)
    mean, variance = build.expect(claim.term, claim.given), build.var(claim.term, claim.given)
    return relate(mean, "=", claim.mean), relate(variance, "=", claim.variance)


def _is_same(claim: Claim, relation: Relation) -> bool:
    return isinstance(claim, Relation) and {claim.lhs, claim.rhs} == {relation.lhs, relation.rhs}
