"""Weighs the evidence that a step which fails in an inferred context is a slip.

A step is a suspect when one edit makes it provable and no rule of `doubts` is against it,
and when nothing that the author may have left unsaid explains the step as it stands.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, islice, pairwise, tee
from typing import NamedTuple

from derive import typeset, witness
from derive.document.slips.doubts import ARITHMETICAL, DOUBTS, TWINS, length, repeated_terms, total_length
from derive.document.slips.projections import projections, projects
from derive.document.slips.pruning import EditFilter
from derive.document.slips.strength import is_strong
from derive.infer.roles import is_a_property
from derive.repair import missing
from derive.repair.edits import Kind, occurrences
from derive.repair.search import EditSearch, Proposal, passes
from derive.terms import (
    BINDERS,
    MOMENTS,
    Context,
    Fact,
    Gaussian,
    Property,
    Relation,
    ShapeError,
    Term,
    UnsupportedError,
    are_written_alike,
    build,
    is_equation,
    relate,
    subject,
    subterms,
    symbols_of,
    terms_of,
    variables_of,
)
from derive.verify import Repair, establish

_MOST_HYPOTHESES, _MOST_OMISSIONS, _MOST_UNEXPLAINED = 16, 60, 2
_LEAST_FOR_TWO, _MOST_FOR_TWO, _MOST_ADDED = 3, 8, 2  # letters and numbers
# Where no flag hangs on them, a long step is tried under few hypotheses: each costs an instance.
_LONGEST_FOR_ADVICE, _FEW_HYPOTHESES = 20, 3


class Setting(NamedTuple):
    """What the document shows of a step, beyond its mathematics."""

    opens: bool  # it takes up a subject of its own: no sign or arrow leads to it, and it solves nothing
    continues: bool  # it goes on from the side or the row before
    is_goal: bool  # it must agree, letter for letter, with what its proof has reached
    is_loose: bool  # it has an O(·) or an antiderivative
    guessed_notations: int
    named_sizes: frozenset[str]
    equated: frozenset[frozenset[Term]]  # the pairs of sides that some equation sets equal
    transposed: frozenset[str]  # the letters that the author takes the trouble to transpose
    projections: frozenset[str]  # the letters that the author takes from an identity matrix
    opaque: frozenset[Term]  # integrals and the like, which may have any value
    is_left_shown: bool  # the step before it holds
    is_above_shown: bool  # the row or the display that it follows on holds
    loses_a_property: bool  # a matrix that is called symmetric or the like has a value that does not show it
    is_left_doubtful: bool = False  # the next step bears out its right side, and none bears out its left


class SlipEvidence:
    def __init__(self, claim: Relation, context: Context, setting: Setting) -> None:
        self.claim, self.context, self.setting = claim, context, setting
        self.unexplained = self.one_sided(claim)

    @cached_property
    def premises(self) -> list[Relation]:
        """The equations that the step is to follow from."""
        equations = (fact for fact in self.context.facts if is_equation(fact))
        return [fact for fact in equations if not is_a_property(fact)]

    @cached_property
    def borrowed(self) -> int:
        """The number of letters and numbers in the equations that the step needs."""
        used = (fact for fact in self.context.facts if not isinstance(fact, Property))
        return sum(map(total_length, used))

    @cached_property
    def guesses(self) -> int:
        """How many things are taken for granted in reading the step, and in deriving it from its context."""
        setting, claim = self.setting, self.claim
        if not (self.premises or self.context.definitions) or setting.is_goal:
            return setting.guessed_notations
        may_be_a_condition = not (claim.lhs.free and claim.rhs.free)
        is_scalar_algebra = all(
            part.is_scalar and part.op not in (*MOMENTS, *BINDERS, "derivative")
            for part in subterms(claim.lhs, claim.rhs)
        )
        may_be_a_new_equation = setting.opens and not setting.is_above_shown and is_scalar_algebra
        return setting.guessed_notations + may_be_a_condition + may_be_a_new_equation

    @cached_property
    def _telling_kinds(self) -> set[Kind]:
        """The kinds of edit that could be evidence in a step of this length."""
        longest = total_length(self.claim) + _MOST_ADDED
        guesses = 0 if repeated_terms(self.claim) else self.guesses
        return {kind for kind in Kind if is_strong(kind, longest, self.borrowed, guesses)}

    def one_sided(self, claim: Fact) -> set[Term]:
        """The symbols that only one side has, or only one of the claim and the row above it."""
        left, right = (self._letters(side) for side in terms_of(claim))
        if self.premises:
            return (left | right) ^ self._letters(*(side for p in self.premises for side in terms_of(p)))
        return left ^ right

    def _letters(self, *terms: Term) -> set[Term]:
        """The symbols, with the parameters of a law in the place of what has it."""
        laws = {subject(fact.term): fact for fact in self.context.facts if isinstance(fact, Gaussian)}
        free = [variable for term in terms for variable in self.context.unfold(term).free]
        parts = ((*laws[v].mean.free, *laws[v].variance.free) if v in laws else (v,) for v in free)
        return {variable for part in parts for variable in part if variable.op == "symbol"}

    @property
    def is_understood(self) -> bool:
        """Whether all that the step speaks of is known well enough for a failure to mean something."""
        return len(self.unexplained) <= _MOST_UNEXPLAINED and self.unexplained.isdisjoint(self.setting.opaque)

    def weigh(self) -> Repair | None:
        """The edit that shows a slip, or a repair with the `hypothesis` that the step lacks, or None."""
        own_letters = not self.setting.is_goal and not self.unexplained
        search = EditSearch(
            self.claim, self.context, left_first=self.setting.is_left_doubtful, own_letters=own_letters
        )
        admits = EditFilter(self, search.holds)
        edits, again = tee(search.edits(admits, self._telling_kinds))
        edit = search.first_proved(self._undoubted(edits))
        weaker = search.edits(admits, {*Kind} - self._telling_kinds)
        if edit is None or any(map(self._is_a_twin, chain(again, weaker))):
            is_long = total_length(self.claim) > _LONGEST_FOR_ADVICE
            most = _FEW_HYPOTHESES if is_long else _MOST_HYPOTHESES
            lacking = None if self.unexplained else self._lacking_hypothesis(self.claim, most)
            return lacking or (None if edit else self._two_marks(search))
        if self._has_vanishing_terms():
            return None
        if lacking := self._first_that_helps(self._as_projections()):
            return lacking
        found = search.described(edit)
        if edit.kind in ARITHMETICAL and not edit.at.is_exponent:
            return found  # nobody changes a sign or a coefficient on the strength of a hypothesis
        lacking = self._lacking_hypothesis(found.claim)
        if lacking and edit.kind is Kind.TRANSPOSE and not isinstance(lacking.hypothesis, Property):
            return found
        return lacking or found

    def _two_marks(self, search: EditSearch) -> Repair | None:
        """A short right side, of letters that are all explained, in which two signs or squares are wrong."""
        claim, holds = self.claim, search.holds
        if holds is None or not _LEAST_FOR_TWO <= length(claim.rhs) <= _MOST_FOR_TWO or self.setting.is_loose:
            return None
        if claim.rhs.op != "add" or subject(claim.lhs).op == "symbol" or self.premises:
            return None
        if not self.unexplained.isdisjoint(symbols_of(claim)):
            return None
        once = list(_with_one_mark(claim.rhs))
        twice = dict.fromkeys(new for side in once for new in _with_one_mark(side) if new.op == "add")
        if any(holds(relate(claim.lhs, "=", side)) for side in once):
            return None  # one edit would do, and has been doubted
        for side in twice:
            mended = relate(claim.lhs, "=", side)
            if holds(mended) and not are_written_alike(claim.lhs, side) and establish(mended, self.context):
                new, old = typeset.latex(side), typeset.latex(claim.rhs)
                return Repair(
                    f"with `{new}` in place of `{old}` this step is proved", mended, claim.rhs, side
                )
        return None

    def _undoubted(self, edits: Iterable[Proposal]) -> Iterator[Proposal]:
        """Where one letter may be a substitution, another letter that is equal to it is no better."""
        substituted: set[Term] = set()
        for edit in edits:
            is_foreign = not {*symbols_of(edit.claim)} <= {*symbols_of(self.claim)}
            if edit.kind is Kind.LETTER and edit.at.term in substituted and is_foreign:
                continue
            if not self._is_doubted(edit):
                yield edit
            elif edit.kind is Kind.LETTER:
                substituted.add(edit.at.term)

    def _is_doubted(self, edit: Proposal) -> bool:
        return any(doubt(self, edit) for doubt in (*TWINS, *DOUBTS))

    def _is_a_twin(self, edit: Proposal) -> bool:
        """Whether the edit shows that the step may be another case, or a new definition."""
        has_own_letters = {*symbols_of(edit.claim)} <= {*symbols_of(self.claim)}
        return (
            has_own_letters and any(twin(self, edit) for twin in TWINS) and passes(edit.claim, self.context)
        )

    def _has_vanishing_terms(self) -> bool:
        """Whether the step holds without one or two terms of a sum, which may be 0 for a reason in words."""
        holds = witness.screen(self.claim, self.context)
        if holds is None:
            return False
        likely = filter(holds, islice(_omissions(self.claim), _MOST_OMISSIONS))
        return any(passes(shorter, self.context) for shorter in likely)

    def _lacking_hypothesis(self, mended: Fact, most: int = _MOST_HYPOTHESES) -> Repair | None:
        return self._first_that_helps(islice(self._usual_hypotheses(mended), most))

    def _as_projections(self) -> Iterator[Fact]:
        letters = variables_of(self.context.unfold_fact(self.claim))
        return map(projects, projections(letters, self.setting.projections))

    def _first_that_helps(self, hypotheses: Iterable[Fact]) -> Repair | None:
        for fact in hypotheses:
            extended = self.context.extended(fact)
            if fact == self.claim:
                advice = "if this is a premise, `derive: given` above the display says so"
                return Repair(advice, self.claim, hypothesis=fact)
            if witness.check_once(self.claim, extended) and passes(self.claim, extended):
                is_proved = establish(self.claim, extended) is not None
                if is_proved or not self.premises:  # an instance of two equations is often too special
                    advice = f"this step {'is' if is_proved else 'may be'} true if {typeset.text(fact)}"
                    return Repair(advice, self.claim, hypothesis=fact)
        return None

    def _usual_hypotheses(self, mended: Fact) -> Iterator[Fact]:
        """A symmetric matrix is seldom transposed, an orthogonal one always, and few commute unsaid."""
        described = {fact.term for fact in self.context.facts if isinstance(fact, Property)}
        parts = list(subterms(*terms_of(self.claim), *terms_of(mended)))
        inverted = {part.args[0] for part in parts if part.op == "inverse"}
        transposed = {part.args[0] for part in subterms(*terms_of(self.claim)) if part.op == "transpose"}
        for fact in missing.hypotheses(self.claim, self.context):
            if isinstance(fact, Property):
                is_transposed = fact.term.name in self.setting.transposed or fact.term in transposed
                is_orthogonal = fact.quality == "orthogonal" and is_transposed and fact.term not in described
                is_symmetric = fact.quality in ("symmetric", "positive definite") and not is_transposed
                if is_orthogonal or is_symmetric or fact.quality == "positive":
                    yield fact
            elif not isinstance(fact, Relation) or (fact.rhs.op != "mul" and fact.lhs not in inverted):
                yield fact
        for matrix in _squared(parts):
            yield relate(build.mul(matrix, matrix), "=", matrix)
            yield projects(matrix)


def _with_one_mark(side: Term) -> Iterator[Term]:
    """The side with the sign of one term turned, or with one letter of a product squared."""
    for at in occurrences(side, 1):
        term = at.term
        if at.within == "add":
            yield at.side_with(term.args[0] if term.op == "neg" else build.neg(term))
        elif at.within == "mul" and term.op == "symbol" and term.shape.is_square:
            yield at.side_with(build.power(term, build.TWO))


def _may_vanish(term: Term) -> bool:
    """Whether the term can be 0 while none of its letters is, as a cross term or a mean can."""
    letters = sum(variable.op == "symbol" for variable in term.free)
    return letters > 1 or any(part.op in ("sum", *MOMENTS) for part in subterms(term))


def _factors(term: Term) -> frozenset[Term]:
    """What a term is made of, apart from numbers, powers and transposes."""
    if term.op in ("neg", "mul", "div", "power", "transpose"):
        return frozenset(factor for arg in term.args for factor in _factors(arg))
    return frozenset([term] if term.free else [])


def _omissions(claim: Relation) -> Iterator[Relation]:
    """The claim without one or two terms of one of its sums."""
    for count in (1, 2):
        for at in (*occurrences(claim.lhs, 0), *occurrences(claim.rhs, 1)):
            terms = at.term.args
            if at.term.op != "add" or len(terms) <= count:
                continue
            for left_out in combinations(filter(_may_vanish, terms), count):
                kept = [term for term in terms if term not in left_out] or terms
                if not {*map(_factors, left_out)}.isdisjoint(map(_factors, kept)):
                    continue  # had it vanished, its like would have gone too
                try:
                    side = at.side_with(build.add(*kept))
                    yield relate(side, "=", claim.rhs) if at.side == 0 else relate(claim.lhs, "=", side)
                except (ShapeError, UnsupportedError):
                    continue


def _squared(parts: Sequence[Term]) -> list[Term]:
    """The square matrices that are multiplied by themselves."""
    found: Counter[Term] = Counter()
    for part in parts:
        stems = [arg.args[0] if arg.op == "transpose" else arg for arg in part.args]
        if part.op == "power":
            found[stems[0]] += 1
        elif part.op == "mul":
            found.update(a for a, b in pairwise(stems) if a is b)
    return [
        term for term in found if subject(term).op == "symbol" and term.shape.is_square and not term.is_scalar
    ]
