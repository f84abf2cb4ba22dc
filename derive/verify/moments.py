"""Doubts about moments: those that a normal law does not grant, and those that instances cannot tell.

A proof takes every moment to be finite. Under a normal law that can be false: at a pole, as for 1/x, or
in the tails, as for exp(x²). A moment that is finite once a size is large enough is taken to exist.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import inf

from derive import typeset, witness
from derive.kernel.dependence import shares_an_index
from derive.prove import QUICK, normal_form, prove
from derive.terms import (
    MOMENTS,
    Context,
    Gaussian,
    Independent,
    Property,
    Relation,
    Sign,
    Term,
    UnsupportedError,
    build,
    constant_value,
    is_conditional,
    jumps_under_moment,
    split_moment,
    subject,
    subterms,
    variables_of,
)
from derive.verify.existence import all_exist, in_letters_with_laws
from derive.verify.integrability import BOUNDED, Means, kind_of, summands
from derive.verify.review import Review

_SAME_SIZE = ("neg", "group", "transpose", "norm", "trace", "entry", "slice", "sum", "diag", "vec", "abs")
_ZERO_AT_ZERO = ("sin", "tan", "tanh", "arctan", "arcsin")
_BELOW_HALF = build.number(Fraction(49, 100))  # exp(c x²) has a mean under N(0, 1) just when c < 1/2


def infinite_moments(review: Review) -> Iterator[str]:
    """Each moment in the claim or its premises that a normal law may deny."""
    context = review.context
    moments = [part for parts in review.parts.values() for part in parts if part.op in MOMENTS]
    facts = context.unfolded_facts if moments else []
    laws = [fact for fact in facts if isinstance(fact, Gaussian)]
    if not laws:
        return
    for moment in moments:
        operands, given = (
            [in_letters_with_laws(x, facts, laws) for x in some] for some in split_moment(moment)
        )
        normals, is_second = _Normals(laws, given, context), moment.op != "expect"
        if normals.have_moments(operands, is_second) or all_exist(operands, is_second, Means(context, given)):
            continue
        # A pole may cancel, as in (x² - 1)/(x - 1).
        if not normals.have_moments([_reduced(operand, context) for operand in operands], is_second):
            yield f"{typeset.text(moment)} may not exist under the normal law"


def _reduced(term: Term, context: Context) -> Term:
    try:
        return normal_form(term, context)
    except UnsupportedError:
        return term


def untestable_moments(review: Review) -> Iterator[str]:
    """Why a claim on moments may hold on every instance that the witness builds, and still be false."""
    claim, parts, context = review.unfolded, review.parts[review.claim], review.context
    if any(part.op == "derivative" and jumps_under_moment(part, context.random) for part in parts):
        yield "a moment of something that jumps is differentiated, and only discrete laws were tried"
    if not isinstance(claim, Gaussian) and not any(part.op in MOMENTS for part in parts):
        return
    for fact in context.unfolded_facts:
        is_paired = isinstance(fact, Independent) and shares_an_index(fact.members)
        if is_paired and not context.random.isdisjoint(set(variables_of(fact)) & set(variables_of(claim))):
            yield (
                f"“{typeset.text(fact)}” speaks of one index at a time, and no proof was found from that; "
                "if all are independent, give each member an index of its own"
            )


def _factors(term: Term, power: Fraction = Fraction(1)) -> Iterator[tuple[Term, Fraction]]:
    """Terms with exponents, whose product is as large as this term, or larger."""
    kind = kind_of(term)
    exponent = _exponent(term.args[1]) if kind == "power" else None
    if kind in ("mul", "hadamard", "kron") and (power > 0 or all(arg.is_scalar for arg in term.args)):
        for arg in term.args:
            yield from _factors(arg, power)
    elif kind == "div":
        yield from _factors(term.args[0], power)
        yield from _factors(term.args[1], -power)
    elif kind == "tan" and term.is_scalar:
        yield build.function("sin", *term.args), power
        yield build.function("cos", *term.args), -power
    elif kind in ("inverse", "sqrt") or exponent is not None:
        own = {"inverse": Fraction(-1), "sqrt": Fraction(1, 2)}.get(kind, exponent)
        yield from _factors(term.args[0], power * (own or 0))
    elif kind in ("neg", "group", "transpose", "abs") or (kind == "norm" and term.args[0].is_scalar):
        yield from _factors(term.args[0], power)
    elif kind == "norm":
        yield build.trace(build.mul(build.transpose(term.args[0]), term.args[0])), power / 2
    else:
        yield term, power


def _exponent(term: Term) -> Fraction | None:
    """Its value. One made of sizes is taken where they are 1, if it is negative there."""
    whole = build.as_size(term)
    if whole is not None and (least := whole.value(dict.fromkeys(whole.names, 1))) < 0:
        return Fraction(least)
    return constant_value(term)


def _all_factors(term: Term, power: Fraction = Fraction(1)) -> Iterator[tuple[Term, Fraction]]:
    """The factors of the term, and of every part of it that can make it large."""
    for factor, exponent in _factors(term, power):
        yield factor, exponent
        is_constant = factor.op in MOMENTS and not is_conditional(factor)
        if exponent > 0 and not is_constant and kind_of(factor) not in (*BOUNDED, "log", "apply"):
            for arg in factor.args:
                yield from _all_factors(arg, exponent)


def _order(term: Term, orders: dict[Term, float]) -> float:
    """The k for which the term is at most of the order εᵏ, where some parts have the given `orders`."""
    if term in orders:
        return orders[term]
    return sum(power * _order_of_factor(factor, orders) for factor, power in _factors(term) if power)


def _order_of_factor(factor: Term, orders: dict[Term, float]) -> float:
    if factor in orders:
        return orders[factor]
    kind, inner = kind_of(factor), [_order(arg, orders) for arg in factor.args]
    if kind in BOUNDED or kind == "log":
        return max(inner[0], 0) if kind in _ZERO_AT_ZERO else 0
    if kind == "mul":
        return sum(inner)
    if kind in (*_SAME_SIZE, "apply"):
        return inner[0]
    if kind in ("exp", "sinh", "cosh", "gamma", "factorial", "power"):
        return -inf if min(inner) < 0 else 0
    return min(inner) if kind == "add" else min([0, *inner])


class _Normals:
    """What has a normal law, and is not held by the conditions of a moment."""

    def __init__(self, laws: Sequence[Gaussian], given: Sequence[Term], context: Context) -> None:
        self.given = given
        held = {subject(term) for term in given if term.op not in ("entry", "slice", "apply")}
        self.laws = {subject(law.term): law for law in laws if subject(law.term) not in held}
        # A normal x comes as near to 0 as it likes, even if x ≠ 0 is assumed.
        self.constants = Context(
            fact
            for fact in context.unfolded_facts
            if context.random.isdisjoint(variables_of(fact))
            or (
                isinstance(fact, Property)
                and subject(fact.term) not in self.laws
                and fact.quality != "random"
            )
        ).extended(*(Relation(law.variance, ">", build.ZERO) for law in laws if law.variance.is_scalar))

    def have_moments(self, operands: Sequence[Term], is_second: bool) -> bool:
        """Whether each operand has a mean, and for a second moment their product too."""
        if is_second and not self._has_mean([operands[0], operands[-1]]):
            return False
        return all(self._has_mean([operand]) for operand in operands)

    def _has_mean(self, factors: Sequence[Term]) -> bool:
        """Whether the product of the factors is integrable, as far as the normal laws can tell."""
        found = [pair for factor in factors for pair in _all_factors(factor) if self._within(pair[0])]
        share = Fraction(len(factors))
        divisors = dict.fromkeys(part for part, power in found if power < 0 and part.is_scalar)
        return not any(self._has_heavy_tail(part, power * share) for part, power in found) and not any(
            self._is_pole(divisor, factors) for divisor in divisors
        )

    def _within(self, term: Term) -> list[Term]:
        """The normal quantities that the value of the term depends on."""
        if term in self.laws:
            return [term]
        if term in self.given or term.op in MOMENTS:
            return []
        return list(dict.fromkeys(normal for arg in term.args for normal in self._within(arg)))

    def _holds(self, left: Term, sign: Sign, right: Term) -> bool:
        return prove(Relation(left, sign, right), self.constants, QUICK).theorem is not None

    def _is_pole(self, divisor: Term, factors: Sequence[Term]) -> bool:
        """Whether the divisor's zeros deny a mean. Near codimension d, the order εᵏ needs k + d > 0."""
        if kind_of(divisor) in ("exp", "cosh") or self._holds(divisor, "≠", build.ZERO):
            return False
        signed = witness.spot_check(Relation(divisor, "≥", build.ZERO), self.constants)
        if signed.counterexample or not signed.held:
            return sum(_order(factor, {divisor: 1}) for factor in factors) <= -1
        # What keeps its sign is taken for a sum of squares, which is small only where all its letters are.
        normals = self._within(divisor)
        orders: dict[Term, float] = dict.fromkeys(normals, 1)
        orders[divisor] = max(_order(divisor, orders), 0) or 2
        order = sum(_order(factor, orders) for factor in factors)
        if order == -inf:
            return True
        return order < 0 and self._holds(self._dimension(divisor), "≤", build.number(Fraction(-order)))

    def _dimension(self, divisor: Term) -> Term:
        """The number of normal scalars in the divisor."""
        if divisor.op == "sum":
            body, _, first, last = divisor.args
            return build.mul(build.add(last, build.neg(first), build.ONE), self._dimension(body))
        parts = list(subterms(divisor))
        if sums := [part for part in parts if part.op == "sum" and self._within(part)]:
            return self._dimension(sums[0])
        members = [part for part in parts if part.args and subject(part) in self.laws and part.is_scalar]
        wholes = [normal for normal in self._within(divisor) if normal not in map(subject, members)]
        sizes = (build.size_term(whole.shape.rows.times(whole.shape.cols)) for whole in wholes)
        return build.add(build.number(len(members)), *sizes)

    def _has_heavy_tail(self, factor: Term, power: Fraction) -> bool:
        """Whether this power of an exponential may outgrow the normal density."""
        kind = kind_of(factor)
        if kind in ("gamma", "factorial"):
            return power > 0 and not self._holds(factor.args[0], ">", build.ZERO)
        if not factor.is_scalar or kind not in ("exp", "sinh", "cosh", "power"):
            return False
        exponent = factor.args[-1]
        if kind == "power" and factor.args[0] is not build.EULER:
            exponent = build.mul(exponent, build.function("log", factor.args[0]))
        normals = self._within(exponent)
        growing: dict[Term, float] = dict.fromkeys(normals, -1)
        steep = [part for part in summands(exponent) if _order(part, growing) < -1]
        if not steep or (kind in ("sinh", "cosh") and power < 0):
            return False
        squares = [
            build.div(build.power(deviation, build.TWO), law.variance)
            for law in (self.laws[normal] for normal in normals)
            if (deviation := build.sub(law.term, law.mean)).is_scalar
        ]
        powers = (power, -power) if kind in ("sinh", "cosh") else (power,)
        scaled = (build.mul(build.number(own), build.add(*steep)) for own in powers)
        bounds = (build.ZERO, build.mul(_BELOW_HALF, build.add(*squares)))
        return not all(any(self._holds(side, "≤", bound) for bound in bounds) for side in scaled)
