"""Tests of the claim that a term has a law: its density, its moments or its distribution function."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import inf
from random import Random
from typing import TYPE_CHECKING

from derive.terms import Relation, Term, bare, build, calculus, probability, subject, terms_of
from derive.witness.evaluate import truth
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.scalars import TOLERANCE
from derive.witness.finding import DivergentError, NoValueError, UndefinedError
from derive.witness.laws import rows
from derive.witness.laws.network import Law, at_outcome
from derive.witness.laws.outcomes import Chooser
from derive.witness.patterns import degree, hidden

if TYPE_CHECKING:
    from derive.witness.construct.instance import Instance

_ORDERS = (1, 2, 3, 4)
_POINTS = 3
_SHARES = (0.5, 0.15, 0.85)
_FEW_MOMENTS = "only the first moments of a law were compared"


def require(law: Law, instance: Instance) -> None:
    """Raises unless a hypothesis passes the tests."""
    for test in tests(law, instance):
        if not all(truth.holds(env, test) for env in truth.cases(instance, test, is_claim=True)):
            raise UndefinedError("no instance was found of the law of an expression")
    instance.is_approximate |= instance.tolerance > TOLERANCE


def tests(claim: Law, instance: Instance) -> Iterator[Relation]:
    """Equations that the claim implies, each of which has a value. Raises if there is none.

    The instance's `memo` says for each what its sides are.
    """
    kinds, problem, is_tested = _Tests(claim, instance), NoValueError("the law could not be tested"), False
    for kind in (kinds.densities, kinds.moments, kinds.chances):
        try:
            for test in kind():
                for side in terms_of(test):
                    kinds.env.value(side)
                is_tested = True
                yield test
        except NoValueError as error:
            # A moment that does not exist is no fault of the claim.
            problem = NoValueError(str(error)) if isinstance(error, DivergentError) else error
            continue
        if kinds.is_complete:
            return
    if not is_tested:
        raise problem
    instance.special.add(_FEW_MOMENTS)


def chances(claim: Law, instance: Instance) -> list[Relation]:
    """The tests that compare probabilities."""
    return list(_Tests(claim, instance).chances())


class _Tests:
    """A kind of test that does not suit the claim yields none."""

    def __init__(self, claim: Law, instance: Instance) -> None:
        self.claim, self.instance, self.law = claim, instance, claim.law
        self.term, self.network = bare(claim.term), instance.plan.network
        self.is_complete = False
        held = build.add(*map(build.norm, (claim.law, *claim.given, build.expect(claim.term))))
        cases = truth.cases(instance, Relation(held, "=", held, claim.where), is_claim=True)
        self.env: Environment = next(cases, instance.root)
        self.value = hidden("value", self.term.shape)
        self.of = "the left side" if self.term.is_scalar else "a combination of the entries"

    def _test(self, own: Term, wanted: Term, sides: str) -> Relation:
        test = Relation(own, "=", wanted, self.claim.where)
        self.instance.memo[test] = f"the values are {sides}, as it is and under the claimed law"
        return test

    def _scalar(self, value: Term) -> Term:
        direction = hidden("projection", value.shape.transposed)
        return value if value.is_scalar else build.trace(build.mul(direction, value))

    def densities(self) -> Iterator[Relation]:
        """For a letter. Of a vector given others, only ratios: they need no integral over the vector."""
        letter = subject(self.term)
        is_cell = letter in self.network.laws and self.term.op in ("symbol", "apply")
        if not is_cell or rows.is_discrete(self.network.laws[letter][0].law) != rows.is_discrete(self.law):
            return
        given = [(term, term) for term in self.claim.given]
        points = [hidden(f"point {k} of {self.law.key}", self.term.shape) for k in range(_POINTS)]
        for k, point in enumerate(points):
            self.instance.put(self.env, point, Chooser(Random(k)).point(self.env, self.law))
        if given and not self.term.is_scalar:
            own = [probability.density([(self.term, point), *given]) for point in points]
            wanted = [probability.pdf(self.law, point) for point in points]
            for k in range(1, _POINTS):
                left, right = (build.div(side[k], side[0]) for side in (own, wanted))
                yield self._test(left, right, "the ratio of the density at two points")
        else:
            for point in points:
                own_density = probability.density([(self.term, point)], given)
                yield self._test(own_density, probability.pdf(self.law, point), "the density at a point")
        self.is_complete = True

    def moments(self) -> Iterator[Relation]:
        """For a polynomial, whose moments are exact."""

        def known(part: Term) -> float | None:
            is_fixed = part in self.claim.given or self.network.laws.keys().isdisjoint(at_outcome(part))
            return 0 if is_fixed else 1 if part in self.network.laws else None

        if degree(self.term, known) == inf:
            return
        for order in _ORDERS:
            own, wanted = (build.power(self._scalar(x), build.number(order)) for x in (self.term, self.value))
            sides = f"moment {order} of {self.of}"
            yield self._test(
                build.expect(own, self.claim.given), probability.average(wanted, self.value, self.law), sides
            )
        self.is_complete = True

    def chances(self) -> Iterator[Relation]:
        from derive.witness.laws import sampling  # it loads NumPy

        for end in sampling.quantiles(self.env, self._scalar(self.value), self.value, self.law, _SHARES):
            bound = build.number(Fraction(end))
            own, wanted = (calculus.indicator(self._scalar(x), "≤", bound) for x in (self.term, self.value))
            chance = probability.probability(own, self.claim.given)
            sides = f"the probability that {self.of} is at most {end}"
            yield self._test(chance, probability.average(wanted, self.value, self.law), sides)
        self.is_complete = True
