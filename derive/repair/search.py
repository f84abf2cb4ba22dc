"""Looks for one small edit, or one missing hypothesis, under which a false step is proved.

Candidates come in a fixed order of plausibility. One numerical instance discards nearly all of them,
and the few that are left go to the prover.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain, groupby, islice, product
from typing import NamedTuple

from derive import typeset, witness
from derive.repair import missing
from derive.repair.edits import EDITS, NOT_OF_BOUNDS, Kind, Occurrence, Replacements, occurrences
from derive.terms import (
    Claim,
    Context,
    Fact,
    Gaussian,
    Relation,
    ShapeError,
    Sign,
    Term,
    UnsupportedError,
    are_written_alike,
    build,
    constant_value,
    is_equation,
    relate,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify.result import Repair
from derive.verify.step import establish

MOST_SITES = 400  # a longer step is not searched
MOST_EDITS = 1500
MOST_SPOT_CHECKS, MOST_PROOFS = 24, 4  # for each of edits, relations and hypotheses
_MOST_OTHER_LETTERS = 8
_KINDS = frozenset(Kind)
_MORE_PLACES, _LARGEST_DENOMINATOR = 3, 10**9
# Most steps that are searched for a slip have none, while a refuted one is worth a longer look.
_SLIP_WORK, _REPAIR_WORK = 12_000, 27_000
_SPOT_CHECK_WORK = (
    60_000  # for all the candidates of one repair: with integrals, each can take a whole budget
)

_INSTEAD: dict[Sign, tuple[Sign, ...]] = {
    "=": ("≤", "≥"), "≠": ("=",), "≤": ("≥",), "≥": ("≤",), "<": (">", "≤", "≥"), ">": ("<", "≥", "≤"),
    "⪯": ("⪰",), "⪰": ("⪯",), "≺": ("≻", "⪯", "⪰"), "≻": ("≺", "⪰", "⪯"),
}  # fmt: skip

Screen = Callable[[Claim], bool]
Filter = Callable[[Kind, Occurrence, Term], bool]  # of an edit, before it has been made
Candidate = tuple[Repair, Context]


class Proposal(NamedTuple):
    """One edit of a claim, before it has been proved."""

    kind: Kind
    at: Occurrence
    new: Term
    claim: Claim


class EditSearch:
    """The edits of one claim. The right side is tried first, unless `left_first`.

    With `own_letters`, no edit brings in a letter from the context.
    """

    def __init__(
        self,
        claim: Claim,
        context: Context,
        *,
        left_first: bool = False,
        own_letters: bool = False,
        work: int = _SLIP_WORK,
    ) -> None:
        self.claim, self.context = claim, context
        self.letters = variables_of(claim) if own_letters else _letters(claim, context)
        self.holds = witness.screen(claim, context, self.letters, work)
        self.places = _places(claim, left_first)

    def edits(self, admits: Filter = lambda *_: True, kinds: Set[Kind] = _KINDS) -> Iterator[Proposal]:
        """Each admitted edit after which the claim holds on one instance, the likeliest first."""
        if self.holds is None:
            return
        claim, tried = self.claim, {self.claim}
        kinds = kinds - NOT_OF_BOUNDS if _is_inequality(claim) else kinds
        written = subterms(*(term for fact in (claim, *self.context.facts) for term in terms_of(fact)))
        families = {part.args[0] for part in written if part.op == "apply"}
        changes = islice((each for each in self._changes(kinds) if admits(*each)), MOST_EDITS)
        searches = [changes, _right_value(claim, self.context) if Kind.NUMBER in kinds else ()]
        # In plain arithmetic the result is far likelier to be wrong than an operand.
        for kind, site, new in chain(*(searches if variables_of(claim) else searches[::-1])):
            if new.op == "apply" and new.args[0] not in families:
                continue  # a plain μ has no μᵢ
            if site.within == "partial" and site.position == 1 and new.op not in ("entry", "apply"):
                continue  # no other part has a partial derivative
            variant = _with(claim, site, new)
            if variant is not None and variant not in tried:
                tried.add(variant)
                if self.holds(variant):
                    yield Proposal(kind, site, new, variant)

    def _changes(self, kinds: Set[Kind]) -> Iterator[tuple[Kind, Occurrence, Term]]:
        places = self.places
        # A left side that is in doubt gets every kind of edit before the right side gets any.
        is_left_first = bool(places) and places[0].side == 0 and places[-1].side > 0
        for _, round_ in groupby(places, lambda site: is_left_first and site.side):
            for (kind, edit), site in product((each for each in EDITS if each[0] in kinds), round_):
                yield from ((kind, site, new) for new in _replacements(edit, site, self.letters))

    def first_proved(self, edits: Iterable[Proposal]) -> Proposal | None:
        likely = (edit for edit in islice(edits, MOST_SPOT_CHECKS) if passes(edit.claim, self.context))
        return next(
            (edit for edit in islice(likely, MOST_PROOFS) if establish(edit.claim, self.context)), None
        )

    def described(self, edit: Proposal) -> Repair:
        return _edit_repair(edit, self.places)


def repair(claim: Claim, context: Context) -> Repair | None:
    """The likeliest change under which a failing claim is proved. It never just makes both sides the same."""
    search = EditSearch(claim, context, work=_REPAIR_WORK)
    if search.holds is None:
        return None
    edits = ((search.described(edit), context) for edit in filter(_changes_more_than_a_side, search.edits()))
    relations, hypotheses = _relations(claim, context, search.holds), _hypotheses(claim, context)
    if _is_inequality(claim):
        searches = [relations, hypotheses, edits]
    elif terms_of(claim)[0].is_scalar:
        searches = [edits, relations, hypotheses]
    else:  # few authors mean the Loewner order when they write an equation
        searches = [edits, hypotheses, relations]
    work = _SPOT_CHECK_WORK
    for candidates in searches:
        proofs = MOST_PROOFS
        for found, assumed in islice(candidates, MOST_SPOT_CHECKS):
            tried = witness.spot_check(found.claim, assumed)
            if tried.is_passed and establish(found.claim, assumed):
                return found
            work, proofs = work - tried.work, proofs - tried.is_passed
            if work < 0:
                return None
            if not proofs:
                break
    return None


def _changes_more_than_a_side(proposal: Proposal) -> bool:
    return not isinstance(proposal.claim, Relation) or not are_written_alike(*terms_of(proposal.claim))


def passes(claim: Claim, context: Context) -> bool:
    """Whether the claim holds on every instance of a spot-check."""
    return witness.spot_check(claim, context).is_passed


def _letters(claim: Claim, context: Context) -> tuple[Term, ...]:
    """The claim's own letters, then those that its definitions and hypotheses put beside them."""
    own = variables_of(claim)
    symbols = {variable for variable in own if variable.op == "symbol"}
    related = (variables_of(fact) for fact in reversed(context.facts))
    others = dict.fromkeys(v for near in related if symbols.intersection(near) for v in near if v not in own)
    return (*own, *islice((v for v in others if v.op != "index"), _MOST_OTHER_LETTERS))


def _is_inequality(claim: Claim) -> bool:
    """Many edits make one true, and few of those are what its author meant."""
    return isinstance(claim, Relation) and claim.sign not in ("=", "≈")


def _places(claim: Claim, left_first: bool) -> list[Occurrence]:
    """Where an edit may be made. The later side comes first, since its author has just worked it out."""
    sides = list(enumerate(terms_of(claim)[:3]))
    walk = chain.from_iterable(occurrences(side, at) for at, side in (sides if left_first else sides[::-1]))
    places = list(islice(walk, MOST_SITES + 1))
    return places if len(places) <= MOST_SITES else []


def _right_value(claim: Claim, context: Context) -> Iterator[tuple[Kind, Occurrence, Term]]:
    """The value of the left side, for a number on the right that is not just rounded."""
    if not is_equation(claim) or (written := constant_value(claim.rhs)) is None:
        return
    found = witness.spot_check(claim, context).counterexample
    value = found.sides[0][0][0] if found and found.sides else None
    places = max(part.places for part in subterms(claim.rhs) if part.op == "number")
    if not isinstance(value, Fraction) or (places and abs(value - written) * 10**places < 1):
        return
    if (size := _as_written(abs(value), places)) is not None:
        yield Kind.NUMBER, Occurrence(claim.rhs, None, 1), build.neg(size) if value < 0 else size


def _as_written(value: Fraction, places: int) -> Term | None:
    """The value as a decimal with about so many places, or else as a fraction. None if neither is short."""
    if value.denominator == 1:
        return build.number(value)
    for digits in range(places, places + _MORE_PLACES) if places else ():
        if (scaled := value * 10**digits).denominator == 1:
            return build.number(value, f"{Decimal(scaled.numerator).scaleb(-digits):f}")
    is_short = not places and value.denominator < _LARGEST_DENOMINATOR
    return build.div(*map(build.number, value.as_integer_ratio())) if is_short else None


def _replacements(edit: Replacements, site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    try:
        yield from edit(site, letters)
    except (ShapeError, UnsupportedError):
        return


def _with(claim: Claim, site: Occurrence, new: Term) -> Claim | None:
    """The claim with `new` at `site`, if its shapes still fit."""
    try:
        new = site.side_with(new)
    except (ShapeError, UnsupportedError):
        return None
    if new.shape != terms_of(claim)[site.side].shape:
        return None
    if isinstance(claim, Relation):
        return replace(claim, rhs=new) if site.side else replace(claim, lhs=new)
    if isinstance(claim, Gaussian) and site.side:
        return replace(claim, mean=new) if site.side == 1 else replace(claim, variance=new)
    return replace(claim, term=new)


def _edit_repair(edit: Proposal, places: Sequence[Occurrence]) -> Repair:
    """Quotes the smallest part around the edit that stands only once in its side."""
    _, site, new, variant = edit
    side = site.side
    counts = Counter(place.term for place in places if place.side == side)
    while site.parent and (counts[site.term] > 1 or site.is_subscript or _would_mislead(site, new)):
        site, new = site.lifted(new)
    before, after = (_quoted(site, term) for term in (site.term, new))
    is_ambiguous = any(place.term is site.term and place.side != side for place in places)
    which = f" on the {('left', 'right', 'right')[side]}" if is_ambiguous else ""
    advice = f"with `{after}` in place of `{before}`{which} this step is proved"
    return Repair(advice, variant, site.term, new)


def _would_mislead(site: Occurrence, new: Term) -> bool:
    """Whether the new text, typed where the old one stands, would need brackets."""
    binds_tightly = site.within in ("power", "transpose", "inverse")
    return binds_tightly or (site.within in ("mul", "neg") and new.op in ("add", "neg"))


def _quoted(site: Occurrence, term: Term) -> str:
    text = typeset.latex(term)
    if site.within != "add" or site.position == 0:
        return text
    return f"- {text[1:].lstrip()}" if text.startswith("-") else f"+ {text}"


def _relations(claim: Claim, context: Context, holds: Screen) -> Iterator[Candidate]:
    if not isinstance(claim, Relation):
        return
    signs = _INSTEAD.get(claim.sign, ())
    if claim.sign == "=" and not variables_of(claim):
        return  # of any two numbers one is the greater
    if claim.sign == "=" and not claim.lhs.is_scalar:
        signs = ("⪯", "⪰") if claim.lhs.shape.is_square else ()
    for sign in signs:
        variant = relate(claim.lhs, sign, claim.rhs, claim.where)
        if holds(variant):
            advice = (
                f"with `{typeset.SIGNS[sign]}` in place of `{typeset.SIGNS[claim.sign]}` this step is proved"
            )
            yield Repair(advice, variant), context


def _hypotheses(claim: Claim, context: Context) -> Iterator[Candidate]:
    for fact in missing.hypotheses(claim, context):
        if not _restates(fact, claim):
            advice = f"this step is true if {typeset.text(fact)}"
            yield Repair(advice, claim, hypothesis=fact), context.extended(fact)


def _restates(fact: Fact, claim: Claim) -> bool:
    if isinstance(fact, Relation) and isinstance(claim, Relation):
        return {fact.lhs, fact.rhs} == {claim.lhs, claim.rhs}
    return fact == claim
