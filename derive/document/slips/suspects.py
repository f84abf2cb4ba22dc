"""Puts a step that could not be proved before the evidence, in each context that its author surely means."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from derive import typeset
from derive.document.attempts import Prover
from derive.document.slips.doubts import is_list, length, repeated_terms
from derive.document.slips.evidence import Setting, SlipEvidence
from derive.document.slips.marks import ChainStep
from derive.document.slips.miscopies import miscopy
from derive.document.slips.misreadings import has_other_algebra, may_be_misread
from derive.elaborate import rewrites
from derive.elaborate.expressions import nodes
from derive.elaborate.rewrites import Rewrite
from derive.elaborate.sites import Side, Site
from derive.infer import Attempt, Line, Reader, Role, Section
from derive.infer.equations import symbols
from derive.syntax import Node, spell
from derive.terms import (
    OF_SQUARES,
    Claim,
    Context,
    Distributed,
    Property,
    Relation,
    ShapeError,
    Term,
    build,
    relate,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import Cause, Memory, Outcome, Repair, Verdict, unknown

_NUMERALS = ("number", "zeros", "ones")
_MOST_REWRITES = 60
_SINCE = re.compile(r"(?i)\b(since|because)\W*$")
_NEAR = 12  # steps
_LEAST_ON_AN_UNCHECKED_LINE = 14  # letters and numbers; a shorter step may be of another case


class Suspects:
    def __init__(self, section: Section, reader: Reader, memory: Memory) -> None:
        self.reader, self.memory = reader, memory
        self.lines = {line.site: line for line in section.lines}
        self._sites = list(self.lines)
        self._next = {line.site.before: line for line in section.lines if line.site.before}
        clashes = [(clash.operands, line) for line in section.lines if (clash := _clash_of(line))]
        self._given_anew = {
            spell(line.site.left.node) for _, line in clashes if line.site.right.node.kind == "matrix"
        }
        self._first_clashes = dict(reversed(clashes))
        self._clashes = Counter(
            operands for operands, _ in {(each, line.site.formula) for each, line in clashes}
        )
        self._equated = frozenset(frozenset(terms_of(c)) for line in section.lines for c in line.claims)
        self._transposed = frozenset(section.letters.survey.transposed)

    def _key(self, line: Line, question: str) -> object:
        """For an answer that rests on this reading of the whole document, which only a scout shares."""
        return question, self.reader.serial, id(line.site)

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
        clash = _clash_of(line)
        if (
            clash is None
            or line.is_qualified
            or line.is_loose
            or may_be_misread(line)
            or (before and _clash_of(before))
        ):
            return None
        is_first = self._first_clashes[clash.operands] is line
        if role.is_claim and is_first and (found := self._proved_rewrite(prove, rewrites.reshaped)):
            return self.suspect(prove, found)
        # What clashes time and again shows a shape that is stale, or misread.
        if line.stated_clash is None or self._clashes[clash.operands] > 1 or not self._is_understood(clash):
            return None
        if any(side.names for operand in clash.operands for side in operand.shape) and not self._is_borne_out(
            clash, line
        ):
            return None
        if _is_an_argument(clash.operands[0], line.site):
            return None  # a function of one point is also applied to all the rows of a matrix
        sizes = [side for operand in clash.operands for side in operand.shape]
        is_symbolic = any(side.constant is None for side in sizes)
        if is_symbolic and any((side.constant or 0) > 1 for side in sizes):
            return None  # a worked example has left its sizes behind
        if is_symbolic and not self._rewrite(prove, rewrites.transposed, bool):
            return None
        message = f"the shapes that the text gives do not fit: {typeset.shape_error(clash)}"
        return Outcome(Verdict.SUSPECT, Cause.SHAPE_CLASH, message, operands=clash.operands)

    def _is_borne_out(self, clash: ShapeError, line: Line) -> bool:
        """Whether no other chain has these letters, in its display or soon after, or one that fits has."""
        names = {
            letter.name for operand in clash.operands for letter in operand.free if letter.op == "symbol"
        }
        at = self._sites.index(line.site)
        near = (self.lines[site] for site in self._sites[max(at - _NEAR, 0) : at + _NEAR])
        later = (
            each
            for each in near
            if each.site.formula is line.site.formula or each.site.place > line.site.place
        )
        users = [each for each in later if not each.passage.is_inline and names <= _names_in(each.site)]
        chains = {each.site.first for each in users}
        return len(chains) <= 1 or any(each.claims and not _clash_of(each) for each in users)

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
        found = self.memory.recall(self._key(line, "miscopy"), lambda: miscopy(step))
        if found is None:
            return None
        part = rewrites.quoted(site.left if found.is_left else site.right, found.part)
        side = "left" if found.is_left else "right"
        message = f"compared with {found.model}, `{part}` on the {side} seems to {found.fault}"
        return Outcome(Verdict.SUSPECT, Cause.MISCOPY, message, next(iter(line.claims), None))

    def _sides_near(self, line: Line) -> tuple[list[Node], list[Node]]:
        """Those written before its right side, and those after it."""
        at = self._sites.index(line.site)
        earlier, later = self._sites[max(at - _NEAR, 0) : at + 1], self._sites[at + 1 : at + _NEAR + 1]
        return _sides_of(earlier)[:-1], _sides_of(later)

    def _is_understood(self, clash: ShapeError) -> bool:
        parts = list(subterms(*clash.operands))
        names = {name for part in clash.operands for side in part.shape for name in side.names}
        is_plain = self.reader.opaque.isdisjoint(parts) and all(part.op != "derivative" for part in parts)
        if any(part.op == "symbol" and part.name in self._given_anew for part in parts):
            return False  # an example has given the letter a value of another shape
        if any(part.op == "block" and len(part.args) == 1 for part in parts):
            return False  # only spaces keep its entries apart
        if any(map(is_list, clash.operands)):
            return False  # it may stand either way, or be an interval or a binomial coefficient
        if any(operand.op in _NUMERALS for operand in clash.operands):
            return False  # 0 and 1 stand for much
        if len(clash.operands) == 1 and names:
            return False  # its superscript may be a label
        return is_plain and names <= self.reader.named_sizes

    def _proved_rewrite(self, prove: Prover, edits: Callable[[Side], Iterator[Rewrite]]) -> Repair | None:
        def is_earlier_subject(claim: Claim) -> bool:
            """Whether the edit has turned a new left side into one that was worked out before."""
            side = terms_of(claim)[0]
            is_edited = all(side is not terms_of(written)[0] for written in prove.line.claims)
            return bool(prove.line.claims) and is_edited and bool(prove.known.equations.rules(side))

        def is_proved(claims: tuple[Claim, ...]) -> bool:
            sides = [
                side for claim in claims if isinstance(claim, Relation) for side in (claim.lhs, claim.rhs)
            ]
            parts = list(subterms(*sides))
            has_layout = any(part.op == "derivative" for part in parts)
            if prove.line.claims and any(map(self._may_be_symmetric, parts)):
                return False
            is_idle = any(map(repeated_terms, claims)) or any(map(build.is_zero, sides))
            if is_idle and not _is_times_itself(_clash_of(prove.line)):
                return False  # what comes to 0 does so in any shape, as y′ − y does without its prime
            if has_layout or (prove.line.site.before is None and any(map(is_earlier_subject, claims))):
                return False
            return prove(claims).outcome is not None

        return None if prove.line.has_derivative else self._rewrite(prove, edits, is_proved)

    def _may_be_symmetric(self, part: Term) -> bool:
        """Whether this transposes a square matrix that its author never does."""
        letter = part.args[0] if part.op == "transpose" else part
        is_square = letter.op == "symbol" and letter.shape.is_square
        return letter is not part and is_square and letter.name not in self._transposed

    def _rewrite(
        self,
        prove: Prover,
        edits: Callable[[Side], Iterator[Rewrite]],
        mends: Callable[[tuple[Claim, ...]], bool],
    ) -> Repair | None:
        """The first edit of the text that mends a step which has no terms to edit."""
        line = prove.line
        left, right = line.site.left, line.site.right
        idle: set[tuple[bool, int]] = self.memory.recall(
            self._key(line, edits.__name__), set
        )  # fit no shapes
        misfits = self.memory.recall(self._key(line, "misfits"), lambda: self._misfits(line))
        for side in (right, left):
            near = (edit for edit in edits(side) if all(_covers(misfit, edit.old) for misfit in misfits))
            for number, edit in enumerate(islice(near, _MOST_REWRITES)):
                sides = (left.node, edit.side) if side is right else (edit.side, right.node)
                if (side is right, number) in idle or spell(sides[0]) == spell(sides[1]):
                    continue
                if not (claims := self.reader.rewritten(line, *sides)):
                    idle.add((side is right, number))
                elif mends(claims):
                    return Repair(edit.advice(side), claims[0], edit=edit.in_text(side, line.site))
        return None

    def _misfits(self, line: Line) -> list[Node]:
        """The terms of the two sides whose shapes clash even alone. One edit must mend them all."""
        if line.claims or line.site.op != "=" or line.site.left.formula is not line.site.right.formula:
            return []
        sides = line.site.left.node, line.site.right.node
        terms = (term for side in sides for term in (side.args if side.kind == "add" else (side,)))
        return [term for term in terms if not self.reader.rewritten(line, term, term)]

    def edit(self, claim: Claim, prove: Prover, role: Role) -> Repair | None:
        """The edit that shows a slip, or a repair with the `hypothesis` that the step lacks."""
        line, above = prove.line, role.above
        if not isinstance(claim, Relation) or claim.sign != "=" or claim.lhs.op in ("size", "index"):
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
            if _is_meant(attempt, prove, role) and unknowns.isdisjoint(attempt.plan.rules)
        ]
        looks = [prove.memory.glance(attempt.claim, attempt.hypotheses) for attempt in attempts]
        if any(holds and not attempt.plan.plain for attempt, holds in zip(attempts, looks, strict=True)):
            return None
        if False not in looks:
            return self._proved_rewrite(prove, rewrites.lost_plus)
        setting = Setting(
            line.site.before is None and not line.site.is_implied and not role.names_something,
            line.site.before is not None or role.follows_on,
            line.passage.is_goal,
            line.is_loose,
            frozenset(self.reader.named_sizes),
            self._equated,
            self._transposed,
            self.reader.opaque,
            _is_shown(line.site.before),
            above is not None and above.is_proved,
            any(_loses_a_property(attempt, prove) for attempt in attempts),
        )
        failures = (attempt for attempt, holds in zip(attempts, looks, strict=True) if holds is False)
        weighed = (SlipEvidence(claim, _without_laws(a), setting) for a in failures)
        # The fewer letters are left unexplained, the more a failure means.
        understood = sorted((e for e in weighed if e.is_understood), key=lambda e: len(e.unexplained))
        fullest = sorted(understood[1:], key=lambda e: (len(e.unexplained), -len(e.context.definitions)))
        setting = setting._replace(is_left_doubtful=bool(understood) and self._is_left_doubtful(prove))
        for evidence in (*understood[:1], *fullest[:1]):
            evidence.setting = setting
            if found := prove.memory.recall(("slip", claim, evidence.context.facts, setting), evidence.weigh):
                found = rewrites.located(found, line.site, lambda *sides: self.reader.rewritten(line, *sides))
                return rewrites.without_guessed_limits(found, self.reader.named_sizes)
        return self._proved_rewrite(prove, rewrites.lost_plus)

    def _said_below(self, line: Line) -> Iterator[tuple[Term, ...]]:
        """The sides of each equation in the words after the display, or after a "since"."""
        at = self._sites.index(line.site)
        later = (self.lines[site] for site in self._sites[at + 1 : at + _NEAR])
        for other in (other for other in later if other.site.formula is not line.site.formula):
            if not other.passage.is_inline and not _SINCE.search(other.site.lead_in):
                break
            yield from (terms_of(claim) for claim in other.claims if other.site.op == "=")

    def _has_its_reason_below(self, line: Line, claim: Relation) -> bool:
        """Whether those words give a value to a product of its letters."""
        letters = symbols(variables_of(claim))
        return any(side.op == "mul" and symbols(side.free) <= letters for side, *_ in self._said_below(line))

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


def _without_laws(attempt: Attempt) -> Context:
    """Authors differ on the parameters of most laws, so no flag rests on one."""
    facts = (hypothesis.fact for hypothesis in attempt.hypotheses)
    return Context(fact for fact in facts if not isinstance(fact, Distributed))


def _covers(whole: Node, part: Node) -> bool:
    return whole.start <= part.start and part.end <= whole.end


def _sides_of(sites: Sequence[Site]) -> list[Node]:
    pairs = ((site.right,) if site.before else (site.left, site.right) for site in sites)
    return [side.node for pair in pairs for side in pair]


def _is_an_argument(operand: Term, site: Site) -> bool:
    parts = (*site.left.node.walk(), *site.right.node.walk())
    calls = (after for _, after in nodes.letters_with_next(parts) if nodes.is_bracket(after, "("))
    names = (nodes.core(call.args[0]).text for call in calls if nodes.is_name(call.args[0]))
    return subject(operand).op == "symbol" and subject(operand).name in names


def _names_in(site: Site) -> set[str]:
    parts = (*site.left.node.walk(), *site.right.node.walk())
    return {spell(part) for part in parts if nodes.is_name(part)}


def _is_times_itself(clash: ShapeError | None) -> bool:
    """No shape of a vector y lets y y stand."""
    return clash is not None and len(clash.operands) == 2 and clash.operands[0] is clash.operands[1]


def _is_shown(site: Site | None) -> bool:
    return bool(site and site.outcome and site.outcome.verdict in (Verdict.PROVED, Verdict.FOLLOWS))


def _clash_of(line: Line) -> ShapeError | None:
    return line.stated_clash or line.clash


def _keeps_apart(claim: Claim, equation: Relation, is_law: bool) -> bool:
    """Whether an x = μ was said of one point only: one side has both letters, or one of them gets a law."""
    letters = {equation.lhs, equation.rhs}
    are_letters = all(letter.op == "symbol" for letter in letters)
    return are_letters and (is_law or any(letters <= {*side.free} for side in terms_of(claim)))


def _loses_a_property(attempt: Attempt, prove: Prover) -> bool:
    """Whether a matrix gives way to a value that does not show what the text says of it."""
    said = (each.fact for key in attempt.plan.rules if key.op == "symbol" for each in prove.known.about(key))
    properties = (fact for fact in said if isinstance(fact, Property) and fact.quality in OF_SQUARES)
    return any(prove.memory.glance(fact, attempt.hypotheses) is False for fact in properties)


def _is_meant(attempt: Attempt, prove: Prover, role: Role) -> bool:
    """Whether the author surely means the step to follow from these equations."""
    plan, site = attempt.plan, prove.line.site
    if attempt.stand_ins:
        return False
    is_long = sum(map(length, terms_of(attempt.claim))) >= _LEAST_ON_AN_UNCHECKED_LINE
    link_before = prove.known.results.get(site.before) if site.before else None
    for equation in plan.equations:
        names_a_letter = equation.relation.lhs.op == "symbol" and not equation.is_joined
        is_doubtful = equation.unchecked and equation is not role.above and not names_a_letter
        if equation.is_weak or (is_doubtful and not is_long and not prove.line.passage.is_goal):
            return False
        if _keeps_apart(attempt.claim, equation.relation, site.op == "~"):
            return False
        if equation is link_before and not equation.is_proved:
            return False  # read backwards, it leads to the older values of a redefined name
    if plan.plain and not (plan.plain == (role.above,) and role.follows_on):
        return False
    if site.is_implied and role.above and role.above not in plan.equations:
        return False
    labelled = prove.known.equations.labelled
    for label in site.sign.references:  # the author has said what the step needs
        if not any(equation in plan.equations for equation in labelled.get(label, ())):
            return False
    cases = [equation for equation in plan.equations if equation.is_special]
    is_at_hand = all(equation.display >= prove.known.display - 1 for equation in cases)
    return not cases or (is_at_hand and not (role.atoms and len(cases) == len(plan.equations)))
