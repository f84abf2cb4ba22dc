"""The mean of a function under a law: its integral or its sum against the density.

A polynomial under a normal law needs no integral. Nor is there one over a simplex or over matrices, so the
first moments of those laws are listed here.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.kernel.algebra.degrees import Spread, blurred, degree, is_polynomial
from derive.kernel.algebra.functions import HALF, is_function, log, polygamma, root
from derive.kernel.algebra.invariants import det
from derive.kernel.algebra.matrices import diag, inverse
from derive.kernel.algebra.moments import distribution
from derive.kernel.algebra.poly import Atom, Poly, Refusal
from derive.kernel.algebra.rebuild import opened, substitute, unused
from derive.kernel.algebra.sums import Range, ranges_of, summation
from derive.kernel.algebra.translate import TRANSLATIONS, Translator
from derive.kernel.calculus.atoms import infinity, integral, new_variable, series
from derive.kernel.probability.densities import cancelled
from derive.kernel.probability.named import NamedLaw, bound_variable, mixed, pdf
from derive.terms import UNIT, Term

IsDefinite = Callable[[Poly], bool]


def average(body: Poly, variable: Atom, law: Poly, is_definite: IsDefinite) -> Poly:
    """The mean of `body` when the symbol `variable` has the law, whose parameters are in range.

    `is_definite` is asked of each quantity on whose sign the answer rests.
    """
    ring = body.ring
    if variable.id in law.free:
        own = new_variable(body, law, shape=variable.shape)
        body, variable = substitute(body, {variable.id: own.poly}), own

    def under(component: Atom) -> Poly:
        mean = _Mean(variable, component, is_definite)
        return ring.total(body.shape, (mean.of(monomial) * c for c, monomial in body.split()))

    return mixed(law, under, body.shape, body.free | variable.free)


class _Mean:
    """Means under one law that is no mixture."""

    def __init__(self, variable: Atom, law: Atom, is_definite: IsDefinite) -> None:
        self.ring, self.variable, self.law, self.is_definite = law.poly.ring, variable, law, is_definite
        shape = NamedLaw(law).shape if law.kind == "distribution" else self.ring.atoms[law.data[0]].shape
        if variable.kind != "symbol" or shape != variable.shape:
            raise Refusal("a variable that cannot have this law")

    def of(self, monomial: Poly) -> Poly:
        variable, law, endless = self.variable, self.law, infinity(self.ring)
        if variable.id not in monomial.free:
            return monomial
        if law.kind == "with_density":
            return integral(cancelled(monomial * pdf(law.poly, variable.poly)), variable, -endless, endless)
        if law.data == "normal":
            return self._normal(monomial, *law.args)
        row = NamedLaw(law)
        if row.support.kind == "integers":
            return self._over_integers(monomial, row)
        if row.support.kind == "reals" and variable.poly.is_scalar:
            return integral(monomial * row.formula(variable.poly), variable, *row.ends())
        if (power := degree(monomial, variable)) <= 2:
            return self._polynomial(monomial, *self._moments(power))
        return self._logarithmic(monomial)

    def _over_integers(self, monomial: Poly, row: NamedLaw) -> Poly:
        index = next(unused(self.ring, monomial.free | self.law.free))
        body = substitute(monomial, {self.variable.id: index.poly}) * row.formula(index.poly)
        first, last = row.ends()
        if last == infinity(self.ring):
            return series(body, index, first)
        return summation(body, Range(index.id, first, last))

    def _normal(self, monomial: Poly, mean: Poly, variance: Poly) -> Poly:
        variable, endless = self.variable, infinity(self.ring)
        if is_polynomial(monomial, variable):
            return self._polynomial(monomial, mean, lambda direction: variance * direction)
        law = self.law.poly
        if not self.is_definite(variance):
            if not variance.is_scalar:
                raise Refusal("the density of a normal law that may be degenerate")
            monomial = substitute(monomial, {variable.id: mean + root(variance, 2) * variable.poly})
            law = distribution("normal", self.ring.zero, self.ring.one)
        return integral(monomial * pdf(law, variable.poly), variable, -endless, endless)

    def _polynomial(self, poly: Poly, mean: Poly, spread: Spread) -> Poly:
        return substitute(blurred(poly, self.variable, spread, self.law.free), {self.variable.id: mean})

    def _moments(self, power: float) -> tuple[Poly, Spread]:
        """The mean and the covariance of a vector or a matrix, if those up to this power exist."""
        ring, family, args = self.ring, self.law.data, self.law.args
        rows = self.variable.shape.rows
        if family == "multinomial":
            trials, chances = args
            return trials * chances, lambda d: trials * (diag(chances) - chances * chances.T) * d
        if family == "Dirichlet":
            weight = ring.ones(rows).T * args[0]
            mean = args[0] * inverse(weight)
            return mean, lambda d: inverse(weight + 1) * (diag(mean) - mean * mean.T) * d
        if family == "shifted t" and self.is_definite(args[0] - int(power)):
            return args[1], lambda d: args[0] * inverse(args[0] - 2) * args[2] * d
        if family == "Wishart":
            return args[1] * args[0], lambda d: args[1] * args[0] * (d + d.T) * args[0]
        if family == "inverse Wishart" and power == 1 and self.is_definite(args[1] - ring.size(rows) - 1):
            return args[0] * inverse(args[1] - ring.size(rows) - 1), lambda d: d
        raise Refusal(f"this moment of the {family} law")

    def _logarithmic(self, monomial: Poly) -> Poly:
        """A constant times the logarithm of an entry or a determinant, or a sum of such."""
        ring, variable = self.ring, self.variable
        ((word, scalars),) = monomial.terms
        varying = [ring.atoms[part] for part in word + scalars if variable.id in ring.atoms[part].free]
        atom = varying[0]
        if len(varying) > 1 or not atom.poly.is_scalar:
            raise Refusal(f"this mean under the {self.law.data} law")
        rest = Poly(ring, monomial.shape, {(word, tuple(part for part in scalars if part != atom.id)): 1})
        if atom.kind == "sum" and all(variable.id not in end.free for end in atom.args[1:]):
            indices, (body, *limits) = opened(atom, self.law.free | variable.free)
            inner = average(body, variable, self.law.poly, self.is_definite)
            return rest * summation(inner, *ranges_of(indices, limits))
        if not is_function(atom, "log"):
            raise Refusal(f"this mean under the {self.law.data} law")
        return rest * self._mean_logarithm(atom.args[0])

    def _mean_logarithm(self, inside: Poly) -> Poly:
        ring, value, family, args = self.ring, self.variable.poly, self.law.data, self.law.args
        rows = value.shape.rows
        if family == "Wishart" and inside == det(value):
            index = next(unused(ring, self.law.free))
            terms = polygamma(0, (args[1] + 1 - index.poly) * HALF) + log(ring.number(2))
            return summation(terms, Range(index.id, ring.one, ring.size(rows))) + log(det(args[0]))
        for vector in inside.atoms_within() if family == "Dirichlet" else ():
            row = vector.poly if vector.shape.rows == UNIT else vector.poly.T
            is_unit = vector.kind == "shift" and row.shape == value.shape.transposed
            if is_unit and self.variable.id not in row.free and row * value == inside:
                ones = ring.ones(rows)  # an entry out of range is 0, and so is its logarithm
                return (row * ones) * (polygamma(0, row * args[0]) - polygamma(0, ones.T * args[0]))
        raise Refusal(f"this mean under the {family} law")


def _average(translate: Translator, term: Term) -> Poly:
    body, law = translate(term.args[0]), translate(term.args[2])
    variances = [
        part.args[1] for part in law.atoms_within() if (part.kind, part.data) == ("distribution", "normal")
    ]
    # A normal law that is written as a term is not degenerate.
    return average(body, bound_variable(translate, term.args[1]), law, variances.__contains__)


TRANSLATIONS["average"] = _average
