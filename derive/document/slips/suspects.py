"""Puts a step that could not be proved before the evidence, in each context that its author surely means."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive import typeset
from derive.document.attempts import Prover
from derive.document.slips.clashes import NEAR, Clashes, is_symbolic
from derive.document.slips.evidence import Setting, SlipEvidence
from derive.document.slips.grounds import is_meant, loses_a_property, without_laws
from derive.document.slips.likeness import length
from derive.document.slips.marks import ChainStep
from derive.document.slips.miscopies import miscopy
from derive.document.slips.misreadings import has_other_algebra, may_be_misread
from derive.document.slips.projections import projection_names
from derive.document.slips.retyping import Retyper, answer_key
from derive.document.slips.strength import guessed_notations, is_strong
from derive.elaborate import rewrites
from derive.elaborate.sites import Site
from derive.infer import Line, Reader, Role, Section
from derive.infer.equations import symbols
from derive.infer.knowledge import Attempt
from derive.repair.edits import Kind
from derive.syntax import Node
from derive.terms import (
    Claim,
    Hypothesis,
    Relation,
    Term,
    constant_value,
    is_equation,
    relate,
    terms_of,
    variables_of,
)
from derive.verify import Cause, Memory, Outcome, Repair, Verdict, unknown

_SINCE = re.compile(r"(?i)\b(since|because)\W*$")


class Suspects:
    def __init__(self, section: Section, reader: Reader, memory: Memory, outer: Suspects | None) -> None:
        self.reader, self.memory = reader, memory
        self._projections: frozenset[str] = outer._projections if outer else projection_names(section)
        self.lines = {line.site: line for line in section.lines}
        self._sites = list(self.lines)
        self._positions = {site: at for at, site in enumerate(self._sites)}
        self._next = {line.site.before: line for line in section.lines if line.site.before}
        self._clashes, self._retyper = Clashes(section, reader), Retyper(section, reader, memory)
        self._equated = frozenset(frozenset(terms_of(c)) for line in section.lines for c in line.claims)
        self._transposed = frozenset(section.letters.survey.transposed)

    def _flagged_before(self, line: Line) -> Line | None:
        before = line.site.before
        return self.lines.get(before) if before is not None and before.is_flagged else None

    def suspect(self, prove: Prover, found: Repair) -> Outcome:
        line = prove.line
        if (before := self._flagged_before(line)) is not None:
            around = self.reader.rewritten(line, before.site.left.node, line.site.right.node)
            if prove(around).outcome:
                return unknown(Cause.CARRIED_SLIP, f"it undoes the slip of line {before.site.place.line}")
        claim = next(iter(line.claims), None)
        return Outcome(Verdict.SUSPECT, Cause.LIKELY_SLIP, "this step looks like a slip", claim, repair=found)

    def clash(self, prove: Prover, role: Role) -> Outcome | None:
        """Shapes that do not fit are a slip if one edit proves the step, or if the clash is certain."""
        line, before = prove.line, self._flagged_before(prove.line)
        clash = line.any_clash
        if (
            clash is None
            or line.is_qualified
            or line.is_loose
            or may_be_misread(line)
            or (before and before.any_clash)
        ):
            return None
        written = length(line.site.left.node) + length(line.site.right.node)
        is_enough = is_strong(Kind.TRANSPOSE, written, 0, len(guessed_notations(line)))
        is_searched = role.is_claim and is_enough and self._clashes.is_first(clash, line)
        if is_searched and (found := self._retyper.proved(prove, rewrites.reshaped)):
            return self.suspect(prove, found)
        if not self._clashes.is_certain(clash, line):
            return None
        if is_symbolic(clash) and not self._retyper.first(prove, rewrites.transposed, bool):
            return None
        message = f"the shapes that the text gives do not fit: {typeset.shape_error(clash)}"
        return Outcome(Verdict.SUSPECT, Cause.SHAPE_CLASH, message, operands=clash.operands)

    def miscopied(self, line: Line) -> Outcome | None:
        """A step of a chain, which nothing bears out, is a slip if it carries a part over wrongly."""
        site, following = line.site, self._next.get(line.site)
        if site.op != "=" or site.sign.note or line.is_qualified or self._flagged_before(line):
            return None
        if (site.before is None and following is None) or has_other_algebra(line):
            return None
        step = ChainStep(
            site.left.node,
            site.right.node,
            site.before.left.node if site.before else None,
            following.site.right.node if following else None,
            *self._sides_near(line),
            line.letters.is_transposing_prime,
        )
        found = self.memory.recall(answer_key(self.reader, line, "miscopy"), lambda: miscopy(step))
        if found is None:
            return None
        part = rewrites.quoted(site.left if found.is_left else site.right, found.part)
        side = "left" if found.is_left else "right"
        message = f"compared with {found.model}, `{part}` on the {side} seems to {found.fault}"
        return Outcome(Verdict.SUSPECT, Cause.MISCOPY, message, next(iter(line.claims), None))

    def _sides_near(self, line: Line) -> tuple[list[Node], list[Node]]:
        """Those written before its right side, and those after it."""
        at = self._positions[line.site]
        earlier, later = self._sites[max(at - NEAR, 0) : at + 1], self._sites[at + 1 : at + NEAR + 1]
        return _sides_of(earlier)[:-1], _sides_of(later)

    def edit(self, claim: Claim, prove: Prover, role: Role) -> Repair | None:
        """The edit that shows a slip, or a repair with the `hypothesis` that the step lacks."""
        line, above = prove.line, role.above
        if not is_equation(claim) or claim.lhs.op in ("size", "index"):
            return None
        if (
            role.is_row
            and above
            and not above.slip
            and above.relation.rhs is claim.lhs
            and not claim.lhs.free
        ):
            claim = relate(above.relation.lhs, "=", claim.rhs)  # f′ = 0, and then 0 = …
        elif not role.is_claim or may_be_misread(line) or role.may_define or role.may_vary:
            return None
        if self._has_its_reason_below(line, claim):
            return None
        unknowns = self._solved_below(line)
        attempts = [
            attempt
            for attempt in prove.known.attempts(claim, line, above)
            if is_meant(attempt, prove, role) and unknowns.isdisjoint(attempt.plan.rules)
        ]
        looks = [prove.memory.glance(attempt.claim, attempt.hypotheses) for attempt in attempts]
        if any(holds and not attempt.plan.plain for attempt, holds in zip(attempts, looks, strict=True)):
            return None
        if self._holds_at_its_end(line, attempts):
            return None
        if False not in looks:
            return self._retyper.proved(prove, rewrites.lost_plus)
        setting = Setting(
            line.site.before is None and not line.site.is_implied and not role.names_something,
            line.site.before is not None or role.follows_on,
            line.passage.is_goal,
            line.is_loose,
            len(guessed_notations(line)),
            frozenset(self.reader.named_sizes),
            self._equated,
            self._transposed,
            self._projections,
            self.reader.opaque,
            _is_shown(line.site.before),
            above is not None and above.is_proved,
            any(loses_a_property(attempt, prove) for attempt in attempts),
        )
        failures = (attempt for attempt, holds in zip(attempts, looks, strict=True) if holds is False)
        weighed = (SlipEvidence(claim, without_laws(a), setting) for a in failures)
        # The fewer letters are left unexplained, the more a failure means.
        understood = sorted((e for e in weighed if e.is_understood), key=lambda e: len(e.unexplained))
        fullest = sorted(understood[1:], key=lambda e: (len(e.unexplained), -len(e.context.definitions)))
        setting = setting._replace(is_left_doubtful=bool(understood) and self._is_left_doubtful(prove))
        for evidence in (*understood[:1], *fullest[:1]):
            evidence.setting = setting
            if found := prove.memory.recall(("slip", claim, evidence.context.facts, setting), evidence.weigh):
                found = rewrites.located(found, line.site, lambda *sides: self.reader.rewritten(line, *sides))
                return rewrites.without_guessed_limits(found, self.reader.named_sizes)
        return self._retyper.proved(prove, rewrites.lost_plus)

    def _said_below(self, line: Line) -> Iterator[tuple[Term, ...]]:
        """The sides of each equation in the words after the display, or after a "since"."""
        at = self._positions[line.site]
        later = (self.lines[site] for site in self._sites[at + 1 : at + NEAR])
        for other in (other for other in later if other.site.formula is not line.site.formula):
            if not other.passage.is_inline and not _SINCE.search(other.site.lead_in):
                break
            yield from (terms_of(claim) for claim in other.claims if other.site.op == "=")

    def _has_its_reason_below(self, line: Line, claim: Relation) -> bool:
        """Whether those words give a value to a product of its letters."""
        letters = symbols(variables_of(claim))
        return any(side.op == "mul" and symbols(side.free) <= letters for side, *_ in self._said_below(line))

    def _holds_at_its_end(self, line: Line, attempts: Sequence[Attempt]) -> bool:
        """Whether the chain goes on to give the right side a number, and the step is true at that value."""
        following = self._next.get(line.site)
        ends = [Hypothesis(c) for c in following.claims if _gives_a_number(c)] if following else []
        return bool(ends) and any(
            self.memory.establish(attempt.claim, [*attempt.hypotheses, *ends], hasty=True)
            for attempt in attempts[:1]
        )

    def _solved_below(self, line: Line) -> set[Term]:
        """The letters that those words find, if the step ends in a number. Their old values are over."""
        if any(terms_of(claim)[-1].free for claim in line.claims):
            return set()
        return {side for side, *rest in self._said_below(line) if not any(other.free for other in rest)}

    def _is_left_doubtful(self, prove: Prover) -> bool:
        """Whether the next step of the chain holds, and so bears out this one's right side alone."""
        before, following = prove.line.site.before, self._next.get(prove.line.site)
        if following is None or _is_shown(before):
            return False
        return bool(following.claims) and replace(prove, line=following)(following.claims).outcome is not None


def _gives_a_number(claim: Claim) -> bool:
    """A 0 does not count, since it would excuse any factor."""
    return is_equation(claim) and bool(constant_value(claim.rhs))


def _sides_of(sites: Sequence[Site]) -> list[Node]:
    pairs = ((site.right,) if site.before else (site.left, site.right) for site in sites)
    return [side.node for pair in pairs for side in pair]


def _is_shown(site: Site | None) -> bool:
    return bool(site and site.outcome and site.outcome.verdict in (Verdict.PROVED, Verdict.FOLLOWS))
