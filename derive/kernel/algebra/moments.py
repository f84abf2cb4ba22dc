"""Expectations, taken monomial by monomial. An "expect" atom has its conditions after its argument."""

from __future__ import annotations

from collections.abc import Sequence

from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.algebra.rebuild import CONSTRUCTORS
from derive.terms import UNIT, Shape


def expect(poly: Poly, given: Sequence[Poly] = ()) -> Poly:
    held = tuple(sorted(dict.fromkeys(given), key=lambda condition: sorted(condition.terms)))

    def of(monomial: Poly) -> Poly:
        if monomial.constant is not None:
            return monomial
        return poly.ring.atom("expect", None, (monomial, *held), poly.shape, lambda: (monomial.T, *held)).poly

    return poly.ring.total(poly.shape, (of(monomial) * c for c, monomial in poly.split()))


CONSTRUCTORS["expect"] = lambda _, args: expect(args[0], args[1:])


def covariance(left: Poly, right: Poly, given: Sequence[Poly] = ()) -> Poly:
    left, right = (vector if vector.shape.cols == UNIT else vector.T for vector in (left, right))
    return expect(left * right.T, given) - expect(left, given) * expect(right, given).T


def covariance_atom(left: Poly, right: Poly, given: Sequence[Poly]) -> Poly:
    """The covariance of two columns as one "cov" atom, which hypotheses can replace and which has a sign."""
    if left.is_scalar and right.is_scalar and sorted(right.terms) < sorted(left.terms):
        left, right = right, left
    shape = Shape(left.shape.rows, right.shape.rows)
    return left.ring.atom("cov", None, (left, right, *given), shape, lambda: (right, left, *given)).poly


CONSTRUCTORS["cov"] = lambda _, args: covariance(args[0], args[1], args[2:])


def conditions_of(atom: Atom) -> tuple[Poly, ...]:
    return atom.args[2 if atom.kind == "cov" else 1 :]
