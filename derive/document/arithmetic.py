"""An equation between numbers may be false to the letter, and right by a custom that goes unsaid."""

from __future__ import annotations

from fractions import Fraction
from itertools import islice

from derive import witness
from derive.elaborate.expressions.nodes import bare, has_a_convolution, letters_with_next
from derive.elaborate.sites import Site
from derive.repair.search import passes
from derive.syntax import Node
from derive.terms import Context, Relation, Term, build, constant_value, rebuild, subterms
from derive.verify import Cause, Outcome

_LEAST_DEGREES = 10
_LEAST_ROUNDED = 100  # of a whole number under a root or the like
_MOST_ROUNDED = 100  # operands
_HIGHEST_EXPONENT = 300  # of a power of ten that a float can hold
_CARRIED = 3  # units of the last place, by which rounding on the way may move a result


def has_only_numbers(site: Site) -> bool:
    """Whether the step has no letter, apart from a π or an e that is not applied to anything."""
    parts = site.parts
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
        parts = site.parts
        if any(map(_may_be_an_interval, parts)):
            return "a pair of numbers may be an interval"
        if any(node.kind == "matrix" and [len(row.args) for row in node.args] == [1, 1] for node in parts):
            return "two numbers in a column may be a binomial coefficient"
        if any(node.kind == "product" and _is_a_dot_of_lists(node) for node in parts):
            return "a dot between two lists may be their inner product"
        if r"\otimes" in site.left.source + site.right.source:
            return "⊗ may be meant entry by entry"
    if outcome.cause is Cause.UNDEFINED and any(part.data == "sqrt" for part in outcome.operands):
        return "the root of a negative number may be meant as a complex one, which is out of scope"
    if not isinstance(claim, Relation) or claim.sign not in ("=", "≈"):
        return None
    if site.op == "≡":
        return "it may be a congruence, which is out of scope"
    if _is_rounded(claim, outcome):
        return "it holds only after rounding"
    if _is_an_exclamation(claim):
        return "the ! may be an exclamation mark"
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


def _is_an_exclamation(claim: Relation) -> bool:
    """Whether it is true without the ! that ends it."""
    if claim.rhs.op != "function" or claim.rhs.data != "factorial":
        return False
    number = claim.rhs.args[0]
    return number.op == "number" and passes(Relation(claim.lhs, "=", number), Context(()))


def _power_of_ten(side: Term) -> Fraction | None:
    """The 10⁻⁶ of 3 × 10⁻⁶."""
    if side.op == "neg":
        return _power_of_ten(side.args[0])
    if side.op != "mul" or [arg.op for arg in side.args] != ["number", "power"] or side.args[0].places:
        return None
    base, exponent = map(constant_value, side.args[1].args)
    is_scientific = base == 10 and exponent is not None and abs(exponent) <= _HIGHEST_EXPONENT
    return Fraction(10) ** int(exponent or 0) if is_scientific else None


def _last_place(number: Term) -> Fraction:
    return Fraction(1, 10**number.places)


def _is_rounded(claim: Relation, outcome: Outcome) -> bool:
    """Whether the sides agree to the last digit of a result, or as far as the digits of the operands go."""
    if not (gaps := _gaps(outcome.counterexample)):
        return False
    results = [number for side in (claim.lhs, claim.rhs) for number in _results(side)]
    decimals = [part for part in subterms(claim.lhs, claim.rhs) if part.op == "number" and part.places > 0]
    cut = min((_last_place(number) for number in results if number in decimals), default=0)
    if claim.rhs.op == "number" and claim.rhs not in decimals and claim.rhs.data >= 10:
        cut = Fraction(1, 2)
    if unit := _power_of_ten(claim.rhs):
        cut = unit / 2
    if claim.rhs in decimals and claim.rhs.data >= 100 * cut and _count_operations(claim.lhs) > 2:
        cut *= _CARRIED
    # The margin keeps an error of one whole unit from passing for a truncation.
    slack = [0.999 * cut] * len(gaps)
    operands = [n for n in decimals if n not in results and _may_be_rounded(n)]
    calls = (part.args[0] for part in subterms(claim.lhs, claim.rhs) if part.op == "function")
    operands += (n for n in calls if n.op == "number" and not n.places and n.data >= _LEAST_ROUNDED)
    for number in islice(operands, _MOST_ROUNDED):
        sides = (_nudged(side, number) for side in (claim.lhs, claim.rhs))
        found = witness.spot_check(Relation(next(sides), "=", next(sides)), Context(()))
        moved = _gaps(found.counterexample) or [0.0] * len(gaps)
        slack = [room + abs(new - old) for room, new, old in zip(slack, moved, gaps, strict=False)]
    return all(abs(gap) <= room for gap, room in zip(gaps, slack, strict=True))


def _may_be_rounded(decimal: Term) -> bool:
    """A 0.5 or a 0.05 is exact as a rule, and a 0.007 is not."""
    return abs(decimal.data) >= 10 * _last_place(decimal) or decimal.places > 2


def _count_operations(side: Term) -> int:
    return sum(part.op in ("mul", "div", "power", "function") for part in subterms(side))


def _gaps(failure: witness.FailingInstance | None) -> list[float]:
    """The left side less the right, entry by entry."""
    if failure is None or len(failure.sides) != 2:
        return []
    left, right = ([float(entry) for row in side for entry in row] for side in failure.sides)
    return [a - b for a, b in zip(left, right, strict=False)]


def _nudged(term: Term, number: Term) -> Term:
    """The term with this decimal larger by half its last place."""
    if term is number:
        return build.number(number.data + _last_place(number) / 2)
    return rebuild(term, [_nudged(arg, number) for arg in term.args])


def _results(side: Term) -> list[Term]:
    """The numbers that are a whole side, or a whole entry of one."""
    if side.op in ("neg", "block"):
        return [number for arg in side.args for number in _results(arg)]
    return [side] if side.op == "number" else []


def _may_be_an_interval(part: Node) -> bool:
    return part.kind == "group" and part.args[0].kind == "list" and len(part.args[0].args) == 2


def _is_a_dot_of_lists(product: Node) -> bool:
    lists = [arg for arg in product.args if arg.kind == "group" and bare(arg.args[0]).kind == "list"]
    return len(lists) == 2 and any(arg.text == "cdot" for arg in product.args)
