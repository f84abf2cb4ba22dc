"""An equation between numbers may be false to the letter, and right by a custom that goes unsaid."""

from __future__ import annotations

from fractions import Fraction

from derive.elaborate.expressions.nodes import has_a_convolution, letters_with_next
from derive.elaborate.sites import Site
from derive.syntax import Node
from derive.terms import Relation, Term, constant_value, subterms
from derive.verify import Cause, Outcome

_LEAST_DEGREES = 10


def has_only_numbers(site: Site) -> bool:
    """Whether the step has no letter, apart from a π or an e that is not applied to anything."""
    parts = [node for side in (site.left, site.right) for node in side.node.walk()]
    is_applied = any(operand.kind == "group" for _, operand in letters_with_next(parts))
    if (
        is_applied
        or has_a_convolution(parts)
        or any(node.kind == "sub" and node.args[0].kind == "number" for node in parts)
    ):
        return False
    return all(node.text in (r"\pi", "e") for node in parts if node.kind == "symbol")


def custom(outcome: Outcome, site: Site) -> str | None:
    """Why a refuted step may be what its author means."""
    claim = outcome.claim
    if outcome.cause is Cause.SHAPE_CLASH:
        parts = [node for side in (site.left, site.right) for node in side.node.walk()]
        if any(map(_may_be_an_interval, parts)):
            return "a pair of numbers may be an interval"
        if r"\otimes" in site.left.source + site.right.source:
            return "⊗ may be meant entry by entry"
    if not isinstance(claim, Relation) or claim.sign not in ("=", "≈"):
        return None
    if site.op == "≡":
        return "it may be a congruence, which is out of scope"
    if _is_rounded(claim, outcome):
        return "it holds only after rounding"
    if claim.lhs.op == claim.rhs.op == "number":
        return "two different numbers are equated, as at the end of a proof by contradiction"
    left, right = (
        [part for part in subterms(side) if part.op == "function"] for side in (claim.lhs, claim.rhs)
    )
    on_left, on_right = (
        any(call.data == "log" and constant_value(call.args[0]) != 1 for call in side)
        for side in (left, right)
    )
    if on_left != on_right and r"\ln" not in site.left.source + site.right.source:
        return "it fails for the natural logarithm, and nothing tells the base"
    angles = (constant_value(call.args[0]) for call in (*left, *right) if call.data in ("sin", "cos", "tan"))
    if any(angle is not None and abs(angle) >= _LEAST_DEGREES for angle in angles):
        return "it fails in radians, and the angle may be in degrees"
    return None


def _last_place(number: Term) -> Fraction:
    return Fraction(1, 10**number.places)


def _is_rounded(claim: Relation, outcome: Outcome) -> bool:
    """Whether the sides agree to the last digit of a result, or as far as the digits of the operands go."""
    if outcome.counterexample is None or len(outcome.counterexample.sides) != 2:
        return False
    left, right = ([float(entry) for row in side for entry in row] for side in outcome.counterexample.sides)
    results = [number for side in (claim.lhs, claim.rhs) for number in _results(side)]
    decimals = [part for part in subterms(claim.lhs, claim.rhs) if part.op == "number" and part.places > 0]
    relative = sum(
        _last_place(number) / abs(number.data) / 2
        for number in decimals
        if number not in results and abs(number.data) >= 10 * _last_place(number)
    )
    cut = min((_last_place(number) for number in results if number in decimals), default=0)
    if claim.rhs.op == "number" and claim.rhs not in decimals and claim.rhs.data >= 10:
        cut = Fraction(1, 2)
    # The margin keeps an error of one whole unit from passing for a truncation.
    return all(abs(a - b) <= 0.999 * cut + relative * abs(a) for a, b in zip(left, right, strict=False))


def _results(side: Term) -> list[Term]:
    """The numbers that are a whole side, or a whole entry of one."""
    if side.op in ("neg", "block"):
        return [number for arg in side.args for number in _results(arg)]
    return [side] if side.op == "number" else []


def _may_be_an_interval(part: Node) -> bool:
    return part.kind == "group" and part.args[0].kind == "list" and len(part.args[0].args) == 2
