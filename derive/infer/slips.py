"""Tells a slip from a step that rests on something unsaid.

A failing step is a suspect only if one small edit makes it provable, and if no usual hypothesis and no
substitution explains it as it stands.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from derive import typeset, witness
from derive.infer.equations import symbols
from derive.terms import (
    Claim,
    Context,
    Fact,
    Property,
    Relation,
    ShapeError,
    Term,
    UnsupportedError,
    build,
    relate,
    substitute,
    subterms,
    terms_of,
)
from derive.verify import Repair, establish, missing
from derive.verify.repair import repair

_FONTS = re.compile(r"\\(math[a-z]+|boldsymbol|vec|underline|var(?=[a-z]))|[{}]")
_VAGUE = ("O", "o", r"\mathcal{O}", r"\mathrm{const}")
_MOST_HYPOTHESES = 16


class Circumstances(NamedTuple):
    is_restated: bool  # a side has been given another value, which this one should agree with
    strangers: frozenset[Term]  # the symbols that no other relation has
    transposed: frozenset[str]  # the letters that the author takes the trouble to transpose


def _holds(claim: Claim, context: Context) -> bool:
    found = witness.spot_check(claim, context)
    return found.held > 0 and not (found.counterexample or found.doubtful)


def _lone(claim: Claim, context: Context) -> set[Term]:
    """The symbols of one side only; or of the claim only, or of the equation that it should follow from."""
    sides = [symbols(context.unfold(side).free) for side in terms_of(claim)]
    premises = [fact for fact in context.facts if isinstance(fact, Relation) and fact.sign == "="]
    if premises:
        given = symbols(v for fact in premises for side in terms_of(fact) for v in context.unfold(side).free)
        return set().union(*sides) ^ given
    return sides[0] ^ set().union(*sides[1:])


def find(claim: Claim, context: Context, around: Circumstances) -> Repair | None:
    """The edit that shows a slip; or the hypothesis that the step lacks, as a repair with `hypothesis`."""
    if any(part.op == "symbol" and part.name in _VAGUE for part in subterms(*terms_of(claim))):
        return None
    lone = _lone(claim, context)
    if len(lone) > 2 or not _fails(claim, context):
        return None

    def is_slip(candidate: Repair) -> bool:
        return _is_slip(claim, candidate, lone, _lone(candidate.claim, context), around)

    found = repair(claim, context, slips_only=True, accept=is_slip) or _wider_edit(claim, context, is_slip)
    if found is None and lone:
        return None
    return _excuse(claim, context, around) or found


def _fails(claim: Claim, context: Context) -> bool:
    found = witness.spot_check(claim, context)
    return found.counterexample is not None or found.doubtful


def _changed(old: Term, new: Term) -> tuple[Term, Term]:
    """The smallest parts in which two terms differ."""
    while (old.op, old.data, len(old.args)) == (new.op, new.data, len(new.args)):
        pairs = [(a, b) for a, b in zip(old.args, new.args, strict=True) if a is not b]
        if len(set(pairs)) != 1:
            break
        old, new = pairs[0]
    return old, new


def _is_slip(
    claim: Claim, candidate: Repair, lone: set[Term], left: set[Term], around: Circumstances
) -> bool:
    if candidate.old is None or candidate.new is None:
        return False
    old, new = _changed(candidate.old, candidate.new)
    if old.op in ("symbol", "size") and new.op in ("symbol", "size"):
        return left <= lone and _is_wrong_letter(claim, candidate.claim, old, new, around)
    if old.op == "expect" or (old.op == "add" and old.args[1:] and _has_fewer_terms(old, new)):
        return False  # a term may vanish, and a moment be a constant, for a reason in the prose
    if old.op == "number" and any(side is old or side.args == (old,) for side in terms_of(claim)):
        return False  # another value is another case
    return left == lone or (around.is_restated and left < lone and not symbols(old.free) - symbols(new.free))


def _has_fewer_terms(old: Term, new: Term) -> bool:
    return new in old.args or (new.op == "add" and len(new.args) < len(old.args))


def _is_wrong_letter(claim: Claim, mended: Claim, old: Term, new: Term, around: Circumstances) -> bool:
    """To put one letter for another throughout a side is a substitution, unless nothing else has it."""
    if _FONTS.sub("", old.name) == _FONTS.sub("", new.name):
        return False
    side, after = next((a, b) for a, b in zip(terms_of(claim), terms_of(mended), strict=True) if a is not b)
    is_throughout = old not in after.free and new not in side.free
    return not is_throughout or around.is_restated or (old in around.strangers and side is not old)


def _wider_edit(claim: Claim, context: Context, is_slip: Callable[[Repair], bool]) -> Repair | None:
    """A letter that is wrong wherever it stands, or a plus that was lost."""
    if not isinstance(claim, Relation):
        return None
    holds = witness.screen(claim, context)
    for side, old, new, changed in _variants(claim, context) if holds else ():
        variant = relate(
            *((changed, claim.sign, claim.rhs) if side is claim.lhs else (claim.lhs, claim.sign, changed))
        )
        advice = f"with `{typeset.latex(new)}` in place of `{typeset.latex(old)}` this step is proved"
        candidate = Repair(advice, variant, old, new)
        if (
            variant.lhs is not variant.rhs
            and holds
            and holds(variant)
            and is_slip(candidate)
            and establish(variant, context)
        ):
            return candidate
    return None


def _variants(claim: Relation, context: Context) -> Iterator[tuple[Term, Term, Term, Term]]:
    letters = dict.fromkeys(
        v for side in terms_of(claim) for v in context.unfold(side).free if v.op != "index"
    )
    for side in (claim.rhs, claim.lhs):
        for old in (v for v in side.free if v.op == "symbol" and v not in context.definitions):
            for new in (letter for letter in letters if letter is not old and letter.shape == old.shape):
                try:
                    yield side, old, new, substitute(side, {old: new})
                except (ShapeError, UnsupportedError):
                    continue


def _excuse(claim: Claim, context: Context, around: Circumstances) -> Repair | None:
    for count, fact in enumerate(_usual_hypotheses(claim, context, around)):
        if count < _MOST_HYPOTHESES and _holds(claim, context.extended(fact)):
            return Repair(f"it holds on instances where {typeset.text(fact)}", claim, hypothesis=fact)
    return None


def _usual_hypotheses(claim: Claim, context: Context, around: Circumstances) -> Iterator[Fact]:
    for fact in missing.hypotheses(claim, context):
        if isinstance(fact, Property):
            is_symmetry = fact.quality in ("symmetric", "positive definite")
            if fact.quality in ("orthogonal", "positive") or (
                is_symmetry and fact.term.name not in around.transposed
            ):
                yield fact
        elif not (isinstance(fact, Relation) and fact.rhs.op == "mul"):  # few matrices commute unsaid
            yield fact
    for term in dict.fromkeys(v for side in terms_of(claim) for v in context.unfold(side).free):
        if term.op == "symbol" and term.shape.is_square and not term.is_scalar:
            yield relate(build.mul(term, term), "=", term)
