"""Whether a mean exists under the stated laws: by how fast its operand grows, or by its value.

A letter without a law, and an unknown function, are taken to have every moment.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf

from derive.prove import QUICK, normal_form, prove
from derive.terms import (
    MOMENTS,
    Context,
    Distributed,
    Gaussian,
    Relation,
    Sign,
    Term,
    UnsupportedError,
    build,
    constant_value,
    is_conditional,
    subject,
    subterms,
    terms_of,
)

Degree = Fraction | float
BOUNDED = ("sign", "sin", "cos", "tanh", "arctan", "arcsin", "arccos", "erf", "normal_cdf", "normal_pdf")
_CONDITIONS = ("indicator", "has", "logic", "delta")
_NO_LARGER = (
    "add", "neg", "group", "transpose", "norm", "trace", "entry", "slice", "sum", "diag", "diagonal", "vec",
    "block", "table", "cases", "extreme", "abs", "max", "min", "eigenvalue",
)  # fmt: skip
_STEEP = ("exp", "sinh", "cosh", "gamma", "factorial", "binomial", "beta", "pdf", "product")
_OPEN = (*MOMENTS, "integral", "series", "average")
_SLOWEST = Fraction(1, 1000)  # the degree that stands for a logarithm's

_BOUNDED_LAWS = ("Bernoulli", "categorical", "beta", "Dirichlet")
# The families that have every moment, with the parameters in which those moments are polynomials
_LIGHT = {
    "normal": (0, 1),
    "uniform": (0, 1),
    "Laplace": (0, 1),
    "binomial": (0, 1),
    "multinomial": (0, 1),
    "Poisson": (0,),
    "gamma": (0,),
    "chi-squared": (0,),
    "Wishart": (0, 1),
    "exponential": (),
    "geometric": (),
    "log-normal": (),
}


def _tail_index(law: Term) -> Term | None:
    """The order from which a law with heavy tails has no moments."""
    match law.data:
        case "Cauchy":
            return build.ONE
        case "t" | "shifted t" | "inverse gamma":
            return law.args[0]
        case "F":
            return build.div(law.args[1], build.TWO)
        case "inverse Wishart":
            order = build.size_term(law.args[0].shape.rows)
            return build.div(build.add(law.args[1], build.neg(order), build.ONE), build.TWO)
    return None


def kind_of(term: Term) -> str:
    """The operation, or the name of an elementary function."""
    return str(term.data if term.op == "function" else term.op)


def summands(term: Term) -> Iterator[Term]:
    if term.op in ("add", "group"):
        for arg in term.args:
            yield from summands(arg)
    elif term.op == "neg":
        yield from map(build.neg, summands(term.args[0]))
    else:
        yield term


class Means:
    """Means under the laws of a context, given some terms. Hypotheses on moments are not drawn on."""

    def __init__(self, context: Context, given: Sequence[Term] = ()) -> None:
        facts = context.unfolded_facts
        laws = [fact for fact in facts if isinstance(fact, Gaussian | Distributed)]
        self.context = Context(
            f for f in facts if f in laws or not any(t.contains(*MOMENTS) for t in terms_of(f))
        )
        self.given = given
        self.laws: dict[Term, list[Term | None]] = {}  # None where only a function of the letter has a law
        for fact in laws:
            parts = fact.term.args if fact.term.op == "block" else (fact.term,)
            for letter in (v for v in fact.term.free if v in context.random and v not in given):
                self.laws.setdefault(letter, []).append(fact.law if letter in map(subject, parts) else None)
        self.tails: dict[Term, None] = {}
        self._following: set[Term] = set()

    def is_random(self, term: Term) -> bool:
        """Whether the value depends on something that has a law."""
        if term in self.given or (term.op in MOMENTS and not is_conditional(term)):
            return False
        return term in self.laws or any(map(self.is_random, term.args))

    def exists(self, term: Term) -> bool:
        """Whether the absolute value of the term is shown to have a finite mean."""
        if self._grows_slowly(term):
            return True
        parts = [term]
        with suppress(UnsupportedError):
            parts = list(summands(normal_form(term, self.context)))
        if all(self._grows_slowly(part) or self._has_value(part) for part in parts):
            return True
        return len(parts) > 1 and self._has_value(term)

    def has_exponential_tails(self, letter: Term) -> bool:
        laws = self.laws.get(letter, [None])
        families = {*_BOUNDED_LAWS, *_LIGHT} - {"log-normal"}
        return all(
            law and law.op == "distribution" and law.data in families and not self.is_random(law)
            for law in laws
        )

    def _holds(self, left: Term, sign: Sign, right: Term) -> bool:
        return prove(Relation(left, sign, right), self.context, QUICK).theorem is not None

    def _has_value(self, term: Term) -> bool:
        """A closed form for the mean of the absolute value or of the square, which only convergence gives."""
        square = build.power(term, build.TWO) if term.is_scalar else build.power(build.norm(term), build.TWO)
        for size in (build.function("abs", term), square) if term.is_scalar else (square,):
            mean = build.expect(size, self.given)
            with suppress(UnsupportedError):
                value = normal_form(mean, self.context)
                is_open = (
                    part.op in _OPEN and not self.laws.keys().isdisjoint(part.free)
                    for part in subterms(value)
                )
                if (
                    not any(is_open)
                    and not value.contains("integral", "series")
                    and self._holds(mean, "=", value)
                ):
                    return True
        return False

    def _grows_slowly(self, term: Term) -> bool:
        """By Hölder's inequality, it is enough that the whole degree is below each heavy tail's index."""
        self.tails = {}
        degree = self._degree(term)
        if degree == inf:
            return False
        return not degree or all(
            self._holds(build.number(Fraction(degree)), "<", tail) for tail in self.tails
        )

    def _degree(self, term: Term) -> Degree:
        """The degree in the letters with heavy tails, if the term is at most a polynomial in all of them."""
        kind = kind_of(term)
        if kind in (*BOUNDED, *_CONDITIONS) or not self.is_random(term):
            return 0
        if term in self.laws or (kind == "apply" and term.args[0] in self.laws):
            return self._of_letter(subject(term))
        if kind == "apply":
            return 0
        if kind == "log":
            return self._of_logarithm(term.args[0])
        if kind == "power":
            return self._of_power(*term.args)
        degrees = [self._degree(arg) for arg in (term.args[:1] if kind in ("expect", "var") else term.args)]
        if kind in (*_NO_LARGER, "expect"):
            return max(degrees)
        if kind in ("mul", "hadamard", "kron", "cov"):
            return sum(degrees)
        if kind in ("sqrt", "var"):
            return degrees[0] * (2 if kind == "var" else Fraction(1, 2))
        if kind in ("det", "product"):
            return inf if any(degrees) else 0
        if kind == "div" and not self.is_random(term.args[1]):
            return degrees[0]
        return 0 if kind == "exp" and self._is_bounded(term.args[0]) else inf

    def _of_power(self, base: Term, exponent: Term) -> Degree:
        value, degree = constant_value(exponent), self._degree(base)
        if self.is_random(exponent):
            return 0 if not self.is_random(base) and self._is_bounded(exponent) else inf
        if value is not None:
            return degree * value if value > 0 else inf
        return 0 if not degree and self._holds(exponent, "≥", build.ZERO) else inf

    def _of_logarithm(self, term: Term) -> Degree:
        """Every named law has all the moments of the logarithm of an algebraic function."""
        kind = kind_of(term)
        if kind in ("mul", "div", "group", "sqrt", "abs", "product") and term.args[0].is_scalar:
            return max(map(self._of_logarithm, term.args))
        if kind == "exp":
            return self._degree(term.args[0])
        if kind in ("gamma", "factorial", "binomial"):
            return 2 * max(map(self._degree, term.args))
        if kind == "density" and term.args[::2] == term.args[1::2]:
            return 0
        parts = [part for part in subterms(term) if self.is_random(part)]
        is_steep = (
            kind_of(p) in (*_STEEP, "density") or (p.op == "power" and self.is_random(p.args[1]))
            for p in parts
        )
        if any(is_steep):
            return inf
        degrees = [self._of_letter(part) for part in parts if part in self.laws]
        return inf if inf in degrees else _SLOWEST * any(degrees)

    def _of_letter(self, letter: Term) -> Degree:
        if letter in self._following:
            return inf
        self._following.add(letter)
        laws = self.laws[letter]
        is_named = all(law and not law.contains("with_density") for law in laws)
        parts = (part for part in subterms(*filter(None, laws)) if part.op == "distribution")
        degree = max(map(self._of_law, parts)) if is_named else inf
        self._following.remove(letter)
        return degree

    def _of_law(self, law: Term) -> Degree:
        random = [at for at, parameter in enumerate(law.args) if self.is_random(parameter)]
        if law.data in _BOUNDED_LAWS:
            return 0
        if law.data in _LIGHT:
            is_polynomial = set(random) <= set(_LIGHT[law.data])
            return max((self._degree(law.args[at]) for at in random), default=0) if is_polynomial else inf
        tail = _tail_index(law)
        if tail is None or random:
            return inf
        self.tails[tail] = None
        return 1

    def _is_bounded(self, term: Term) -> bool:
        """Whether this is a polynomial in letters that have bounded supports."""
        if not self.is_random(term) or kind_of(term) in (*BOUNDED, *_CONDITIONS):
            return True
        if term in self.laws:
            return all(law and law.op == "distribution" and self._has_ends(law) for law in self.laws[term])
        is_polynomial = kind_of(term) in (*_NO_LARGER, "mul") or (
            term.op == "apply" and term.args[0] in self.laws
        )
        return is_polynomial and all(map(self._is_bounded, term.args))

    def _has_ends(self, law: Term) -> bool:
        is_between_constants = law.data in ("uniform", "binomial", "multinomial") and not self.is_random(law)
        return law.data in _BOUNDED_LAWS or is_between_constants
