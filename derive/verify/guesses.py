"""Doubts about a letter that inference took for a real constant, though its name suggests otherwise."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive import typeset
from derive.terms import MOMENTS, UNIT, Origin, Property, Term, build, is_length, subterms
from derive.verify.review import Review

_ESTIMATES = (r"\hat", r"\widehat")
_IMAGINARY = build.index("i")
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
    """Each d or Δ before brackets that no product needs, as in d(xy); and each i that may be imaginary."""
    for part in review.parts[review.claim]:
        for letter, operand in pairwise(part.args) if part.op == "mul" else ():
            is_product = operand.op == "mul" or (operand.op == "group" and operand.args[0].op != "add")
            if is_product and letter.origin is Origin.INFERRED and letter.name in ("d", r"\Delta"):
                yield f"{typeset.text(letter)} may be an operator, and no factor"
        products = (inner for inner in subterms(part) if inner.op == "mul") if is_length(part) else ()
        if _IMAGINARY in part.free and any(_IMAGINARY in product.args for product in products):
            yield "i may be the imaginary unit, and complex numbers are out of scope"
