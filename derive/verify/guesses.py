"""Doubts about a letter that inference took for a real constant, though its name suggests otherwise."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive import typeset
from derive.terms import MOMENTS, UNIT, Origin, Property, Term, bare, build, is_length, subterms, terms_of
from derive.verify.review import Review

_ESTIMATES = (r"\hat", r"\widehat")
_OPERATORS = ("d", r"\mathrm{d}", r"\Delta")
_IMAGINARY = {build.index("i"), build.index("j")}
_OF_A_SAMPLE = (*_ESTIMATES, r"\bar", r"\overline", r"\tilde")


def _guessed(term: Term) -> list[Term]:
    return [letter for letter in term.free if letter.origin is Origin.INFERRED]


def growing_samples(review: Review) -> Iterator[str]:
    """Each statistic or matrix of data that stays fixed while n grows, as in lim XᵀX/n = 0."""
    for part in review.parts[review.claim]:
        if part.op == "limit" and part.args[1].name in "nNT" and part.args[2] is build.INFINITY:
            for letter in _guessed(part.args[0]):
                is_data = not letter.shape.is_square and UNIT not in letter.shape
                if is_data or letter.name.startswith(_OF_A_SAMPLE):
                    yield f"{typeset.text(letter)} may depend on {typeset.text(part.args[1])}"


def fixed_estimates(review: Review) -> Iterator[str]:
    """Each estimate such as β̂ that is held constant in a moment, if the step needs that."""
    assert review.holds_in is not None
    context, moments = review.context, (part for part in review.parts[review.claim] if part.op in MOMENTS)
    for letter in dict.fromkeys(letter for moment in moments for letter in _guessed(moment)):
        is_fixed = letter.name.startswith(_ESTIMATES) and letter not in context.random
        if is_fixed and not review.holds_in(context.extended(Property(letter, "random"))):
            yield f"it holds only if {typeset.text(letter)} is constant, which an estimate seldom is"


def operators_as_numbers(review: Review) -> Iterator[str]:
    """Each letter that may be applied to the bracket after it; each i or j that may be imaginary."""
    for part in review.parts[review.claim]:
        for letter, operand in pairwise(part.args) if part.op == "mul" else ():
            if letter.origin is Origin.INFERRED and _may_be_applied(letter, operand, review):
                yield f"{typeset.text(letter)} may be an operator or a function, and no factor"
        imaginary = _IMAGINARY.intersection(part.free)
        products = (inner for inner in subterms(part) if inner.op == "mul") if is_length(part) else ()
        for unit in (each for product in products for each in product.args if each in imaginary):
            yield f"{unit.name} may be the imaginary unit, and complex numbers are out of scope"


def _may_be_applied(letter: Term, operand: Term, review: Review) -> bool:
    """As in d(xy), or for a T that stands before brackets only, as in T(n + 1) + T(n − 1) = T(2n)."""
    if letter.name in _OPERATORS and (operand.op == "mul" or _is_needless(operand)):
        return True
    is_multiple = any(factor.op == "number" for factor in bare(operand).args[:1])  # unlike the B x of A(B x)
    if "^" in letter.name or not (letter.is_scalar or (is_multiple and bare(operand).op == "mul")):
        return False
    users = [part for part in review.parts[review.claim] if letter in part.args]
    after = {next_ for part in users for each, next_ in pairwise((*part.args, letter)) if each is letter}
    is_factor_only = letter not in terms_of(review.claim) and all(part.op == "mul" for part in users)
    return is_factor_only and len(after) > 1 and all(each.op in ("add", "mul", "group") for each in after)


def _is_needless(bracket: Term) -> bool:
    return bracket.op == "group" and bracket.args[0].op != "add"
