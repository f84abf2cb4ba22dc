"""The reasons not to take an edit that mends a step for the sign of a slip."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.document.slips.projections import projections
from derive.document.slips.strength import is_strong
from derive.repair.edits import Kind, Occurrence
from derive.repair.search import Proposal, passes
from derive.terms import (
    MOMENTS,
    UNIT,
    Context,
    Fact,
    Relation,
    Term,
    are_written_alike,
    build,
    relate,
    subject,
    subterms,
    symbols_of,
    terms_of,
)

if TYPE_CHECKING:
    from derive.document.slips.evidence import SlipEvidence

_FONTS = re.compile(r"\\(math[a-z]+|boldsymbol|vec|underline|var(?=[a-z]))|[{}]")
_ACCENTS = re.compile(r"\\(wide)?(hat|tilde)")
_WORD_BELOW = re.compile(r"_\{\\mathrm\{\w{2,}\}\}$")
ARITHMETICAL = (Kind.SIGN, Kind.NUMBER)
_LONGEST_NAME = 2  # letters and numbers
_LEAST_IN_A_GOAL, _LEAST_FOR_A_COPY, _LEAST_FOR_A_LOOKALIKE = 4, 10, 18


def _cancels_itself(evidence: SlipEvidence, edit: Proposal) -> bool:
    """Nobody meant m − m, m + m, m/m, m · 1, m = m · k, an integral from a to a, or hardly a letter."""
    other = terms_of(evidence.claim)[1 - edit.at.side]
    if edit.kind is Kind.FACTOR and (edit.at.term is build.ONE or other in edit.new.free):
        return True
    before, after = map(repeated_terms, (evidence.claim, edit.claim))
    letters, left = (len(symbols_of(claim)) for claim in (evidence.claim, edit.claim))
    return after > before or (left < letters and left <= 1)


def _may_be_chance(evidence: SlipEvidence, edit: Proposal) -> bool:
    """Too little agrees: some edit mends nearly any short step, or makes a left side equal a number."""
    is_free = evidence.setting.opens or edit.kind in (Kind.LETTER, Kind.SIZE)
    if is_free and edit.at.side == 0 and not evidence.claim.rhs.free:
        return True
    guesses = 0 if _ends_a_repetition(evidence, edit) else evidence.guesses
    return not is_strong(edit.kind, total_length(edit.claim), evidence.borrowed, guesses)


def _ends_a_repetition(evidence: SlipEvidence, edit: Proposal) -> bool:
    """Nobody writes m − m on purpose, whatever the notation means."""
    return repeated_terms(edit.claim) < repeated_terms(evidence.claim)


def _only_repeats(evidence: SlipEvidence, edit: Proposal) -> bool:
    """The edit undoes all that the step does. Only in a long row of a chain is that a slip of the pen."""
    assert isinstance(edit.claim, Relation)
    sides = terms_of(edit.claim)
    written_out = [evidence.context.rule_for(side) or side for side in sides]
    repeats_premise = any(
        all(map(are_written_alike, sides, terms_of(premise))) for premise in evidence.premises
    )
    if not (
        repeats_premise
        or are_written_alike(*sides)
        or are_written_alike(written_out[0], sides[1])
        or are_written_alike(sides[0], written_out[1])
    ):
        return False
    if edit.kind not in ARITHMETICAL and are_written_alike(*sides):
        return True  # even a goal may say that two things commute, or that a sum may run further
    is_long = edit.kind in ARITHMETICAL and sum(map(length, sides)) >= _LEAST_FOR_A_COPY
    return not evidence.setting.is_goal and not (
        is_long and evidence.setting.continues and are_written_alike(*sides)
    )


def _changes_the_subject(evidence: SlipEvidence, edit: Proposal) -> bool:
    """The edit rescales the name that is being worked out, or turns the left side into an earlier one."""
    if not evidence.setting.opens or evidence.setting.is_goal:
        return False
    if subject(evidence.claim.lhs).op == "symbol" or evidence.context.rule_for(evidence.claim.lhs):
        return edit.kind is not Kind.LETTER and (edit.at.parent is None or edit.at.side == 0)
    earlier = (side for fact in evidence.context.facts for side in terms_of(fact))
    return edit.at.side == 0 and terms_of(edit.claim)[0] in earlier


def _drops_a_part(evidence: SlipEvidence, edit: Proposal) -> bool:
    """A term may vanish, a moment be a constant, and weights or a length be 1, for a reason in words."""
    dropped = {*edit.at.term.args} - {edit.new, *edit.new.args}
    is_weight = edit.at.term.op == "mul" and any(factor.op in ("sum", *MOMENTS) for factor in dropped)
    factors = edit.at.term.args[1].args if edit.at.term.op == "div" else ()
    is_length = len(factors) == 2 and factors[0].op == "transpose" and factors[0].args[0] is factors[1]
    return edit.kind is Kind.STRAY and (edit.at.term.op in ("add", "expect") or is_weight or is_length)


def _explains_a_letter_away(evidence: SlipEvidence, edit: Proposal) -> bool:
    """A letter of one side only may stand for something else, so only a mistyped letter may be one."""
    left = evidence.one_sided(edit.claim)
    if edit.kind is Kind.LETTER:
        return not left <= evidence.unexplained or subject(edit.at.term) in left
    if edit.kind is Kind.FACTOR and _occurrences(edit.new, left) > _occurrences(edit.at.term, left):
        return True
    if edit.kind is Kind.FACTOR and evidence.setting.is_goal:
        return False
    return left != evidence.unexplained or not {*symbols_of(edit.claim)} <= {*symbols_of(evidence.claim)}


def _leaves_nothing(evidence: SlipEvidence, edit: Proposal) -> bool:
    """Two sides that do not even have the same letters are easily made to agree by both being 0."""
    lhs, rhs = terms_of(edit.claim)
    if not evidence.unexplained or not lhs.free or not rhs.free:
        return False
    return passes(relate(lhs, "=", build.neg(lhs)), evidence.context)


def _substitutes_a_letter(evidence: SlipEvidence, edit: Proposal) -> bool:
    """A letter in the place of another may be a substitution, unless all around it has been copied."""
    if edit.kind is not Kind.LETTER:
        return False
    old, new = (
        subject(term.args[1] if term.op == "derivative" else term) for term in (edit.at.term, edit.new)
    )
    if edit.at.parent is None or "number" in (old.op, new.op):
        return True
    if sorted(_FONTS.sub("", old.name)) == sorted(_FONTS.sub("", new.name)):
        return True  # in another font, or the other entry of a matrix that may be symmetric
    if _ends_a_repetition(evidence, edit):
        return False
    if edit.at.is_subscript:
        return old.op == "size" and old.name not in evidence.setting.named_sizes  # which is only a guess
    if _WORD_BELOW.sub("", old.name) == _WORD_BELOW.sub("", new.name) in (old.name, new.name):
        return True  # a word below a letter is often left off
    if _stem(old) == _stem(new):
        return (
            old not in evidence.unexplained
            or total_length(edit.claim) + evidence.borrowed < _LEAST_FOR_A_LOOKALIKE
        )
    if evidence.setting.is_goal and length(edit.at.side_with(edit.new)) >= _LEAST_IN_A_GOAL:
        return False
    is_subject = not evidence.setting.continues and old in evidence.claim.lhs.free
    _, mended = edit.at.lifted(edit.new)
    other = evidence.context.unfold(terms_of(evidence.claim)[1 - edit.at.side])
    originals = subterms(other, *(side for fact in evidence.context.facts for side in terms_of(fact)))
    is_miscopied = any(are_written_alike(mended, original) for original in originals)
    return is_subject or not is_miscopied or frozenset((old, new)) in evidence.setting.equated


def _changes_an_index(evidence: SlipEvidence, edit: Proposal) -> bool:
    """The equations of a system, and two definitions of one thing, often differ in one subscript alone."""
    return (
        edit.at.is_subscript
        and evidence.setting.opens
        and not evidence.setting.is_goal
        and (edit.at.within not in ("sum", "product") or subject(evidence.claim.lhs).op == "symbol")
    )


def _narrows_a_sum(evidence: SlipEvidence, edit: Proposal) -> bool:
    """A limit that the author has not written is a guess, and an end term with unknown values may be 0."""
    at = edit.at
    if at.parent is None or not at.is_subscript or at.within != "sum":
        return False
    if any(size.op == "size" and size.name not in evidence.setting.named_sizes for size in at.term.free):
        return True
    shift = build.as_size(build.sub(edit.new, at.term))
    moved = None if shift is None else shift.constant
    is_inward = moved is not None and (moved < 0) == (at.position == len(at.parent.term.args) - 1)
    return is_inward and any(part.style == "call" for part in subterms(at.parent.term) if part.op == "apply")


def _counts_a_guess(evidence: SlipEvidence, edit: Proposal) -> bool:
    """The edit writes a size that the author never named, such as the length of a sum without limits."""
    brought = (size for size in edit.new.free if size.op == "size" and size not in edit.at.term.free)
    return any(size.name not in evidence.setting.named_sizes for size in brought)


def _parts_twins(evidence: SlipEvidence, edit: Proposal) -> bool:
    """A bracket that a product has twice, as in (u − v)ᵀ(u − v), was not mistyped just once."""
    at = edit.at
    while at.parent is not None:
        if at.within == "mul" and _untransposed(at.term).op == "add":
            written = _all_factors(at.parent)
            is_unsquared = (at.term, at.term) in pairwise(written)  # (u − v)(u − v) would have been a square
            if [*map(_untransposed, written)].count(_untransposed(at.term)) > 1 and not is_unsquared:
                return edit.kind is not Kind.TRANSPOSE
        at = at.parent
    return False


def _all_factors(product: Occurrence) -> list[Term]:
    """Those of the whole product that this is a part of."""
    while product.parent is not None and product.within == "mul":
        product = product.parent
    factors = [product.term]
    while any(factor.op == "mul" for factor in factors):
        factors = [arg for factor in factors for arg in (factor.args if factor.op == "mul" else (factor,))]
    return factors


def _untransposed(term: Term) -> Term:
    return term.args[0] if term.op == "transpose" else term


def _rewrites_the_start(evidence: SlipEvidence, edit: Proposal) -> bool:
    """The step before has borne the left side out, or says what a lone moment such as E[Y²] equals."""
    setting, left = evidence.setting, evidence.claim.lhs
    is_named = setting.continues and left.op in MOMENTS and length(left) <= _LONGEST_NAME
    return edit.at.side == 0 and (setting.is_left_shown or is_named)


def _changes_nothing(evidence: SlipEvidence, edit: Proposal) -> bool:
    """(b − a)² is (a − b)², and a projection is its own inverse if it has one."""
    if edit.kind not in (Kind.ORDER, Kind.INVERSE):
        return False
    written, mended = terms_of(evidence.claim)[edit.at.side], terms_of(edit.claim)[edit.at.side]
    return passes(
        relate(written, "=", mended), evidence.context if edit.kind is Kind.INVERSE else Context(())
    )


def _may_use_a_property(evidence: SlipEvidence, edit: Proposal) -> bool:
    """What the text calls a matrix may explain a transpose, an order or a power."""
    return evidence.setting.loses_a_property and edit.kind in (Kind.TRANSPOSE, Kind.ORDER, Kind.POWER)


def _may_be_swallowed(evidence: SlipEvidence, edit: Proposal) -> bool:
    """An O(·) may swallow a term or a factor, and its own sign, but nobody turns another sign into it."""
    is_own = not evidence.setting.opaque.isdisjoint(edit.at.term.free)
    return evidence.setting.is_loose and (edit.kind is not Kind.SIGN or is_own)


def _may_be_a_label(evidence: SlipEvidence, edit: Proposal) -> bool:
    """An indicator or a projection is its own square, and a class label yᵢ or a probability may be ±1."""
    term = edit.at.term
    opaque = set(evidence.setting.opaque)
    if edit.kind is Kind.FACTOR:
        return _occurrences(edit.new, opaque) > _occurrences(term, opaque)
    if edit.kind is Kind.POWER:
        base = term.args[0] if term.op == "power" else term
        may_be_a_projection = term.op == "mul" and not term.is_scalar
        return base.op == "indicator" or subject(base) in opaque or may_be_a_projection
    if edit.kind is not Kind.STRAY or term.op != "mul":
        return False
    dropped = {*term.args} - {edit.new, *edit.new.args}
    is_member = any(factor.op == "apply" and factor.is_scalar for factor in dropped)
    return is_member and len(set(term.args)) == len(term.args)


def _may_leave_it_alone(evidence: SlipEvidence, edit: Proposal) -> bool:
    """A projection does nothing to what is in its range, and the text may have said that Aμ = μ."""
    if edit.kind not in (Kind.FACTOR, Kind.STRAY):
        return False
    old, new, setting = edit.at.term, edit.new, evidence.setting
    possible = set(projections((*old.free, *new.free), setting.projections))
    is_changed = _occurrences(old, possible) != _occurrences(new, possible)
    return is_changed or frozenset((old, new)) in setting.equated


def _solves_for_zero(evidence: SlipEvidence, edit: Proposal) -> bool:
    """Many things are 0 at a solution, so a part less, a factor more or another 0 shows nothing."""
    if not build.is_zero(evidence.claim.rhs) or not (evidence.premises or evidence.context.definitions):
        return False
    return edit.at.side == 1 or edit.kind in (Kind.STRAY, Kind.FACTOR)


_Rule = Callable[["SlipEvidence", Proposal], bool]
# After one of these, no other edit counts.
TWINS: tuple[_Rule, ...] = (_only_repeats, _changes_the_subject)
DOUBTS: tuple[_Rule, ...] = (
    _drops_a_part,
    _rewrites_the_start,
    _counts_a_guess,
    _parts_twins,
    _may_use_a_property,
    _narrows_a_sum,
    _may_be_swallowed,
    _may_be_a_label,
    _may_leave_it_alone,
    _cancels_itself,
    _substitutes_a_letter,
    _changes_an_index,
    _may_be_chance,
    _explains_a_letter_away,
    _leaves_nothing,
    _solves_for_zero,
    _changes_nothing,
)


def total_length(claim: Fact) -> int:
    """The number of letters and numbers on all its sides."""
    return sum(map(length, terms_of(claim)))


def _stem(letter: Term) -> str:
    """The name without its font, accent, case and scripts."""
    return re.split("[_^]", _ACCENTS.sub("", _FONTS.sub("", letter.name)))[0].lower()


def is_list(term: Term) -> bool:
    """Whether the term is one row or one column that is written out."""
    if term.op == "block":
        rows = build.block_rows(term)
        return len(rows) == 1 or len(rows[0]) == 1
    return term.op == "table" and UNIT in term.shape


def length(term: Term) -> int:
    """The number of letters and numbers in the term as it is written."""
    if term.op == "apply" and term.style == "call":
        return sum(map(length, term.args))
    if subject(term).op == "symbol" or not term.args:
        return 1
    return sum(map(length, term.args[:1] if term.op in ("sum", "product") else term.args))


def _occurrences(term: Term, letters: set[Term]) -> int:
    return 1 if term in letters else sum(_occurrences(arg, letters) for arg in term.args)


def repeated_terms(claim: Fact) -> int:
    """Counts sums, fractions and calls with a part twice, numbers by their reciprocals, and empty ranges."""
    parts = list(subterms(*terms_of(claim)))
    undone = sum(
        factor.op == "inverse" and factor.is_scalar and factor.args[0] in term.args
        for term in parts
        if term.op == "mul"
        for factor in term.args
    )
    empty = sum(term.op == "integral" and term.args[-1] is term.args[-2] for term in parts)
    twice = sum(term.style == "call" and len(set(term.args)) < len(term.args) for term in parts)
    return (
        undone
        + empty
        + twice
        + sum(
            len({part.args[0] if part.op == "neg" else part for part in term.args}) < len(term.args)
            for term in parts
            if term.op in ("add", "div")
        )
    )
