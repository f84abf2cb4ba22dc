"""What the kernel can know of a polynomial, and how each fact about terms is said in those words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import Literal

from derive.kernel.algebra.functions import function
from derive.kernel.algebra.indicators import indicator
from derive.kernel.algebra.invariants import below, rank
from derive.kernel.algebra.matrices import diagonal_part
from derive.kernel.algebra.poly import Poly, Refusal
from derive.kernel.algebra.sums import over
from derive.kernel.algebra.translate import rational
from derive.terms import UNIT, Property, Quality, Relation, Term, bare

# A scalar is a 1×1 matrix: "invertible" says that it is not 0, "semidefinite" that it is at least 0,
# and "definite" that it is above 0. A semidefinite or a definite matrix is symmetric.
# "distributed" says that a `has_law` atom is 1. Of random quantities, a statement holds almost surely.
Kind = Literal["zero", "invertible", "semidefinite", "definite", "diagonal", "gaussian", "distributed"]
Guards = frozenset[Poly]
UNGUARDED: Guards = frozenset()


class Statement:
    """`poly` is of this `kind`, at all values of its numbered indices that make each guard at least 0.

    An index with a name is a free index of the claim, and stands for one value throughout.
    """

    __slots__ = ("guards", "kind", "poly")

    def __init__(self, kind: Kind, poly: Poly, guards: Guards = UNGUARDED) -> None:
        self.kind, self.poly, self.guards = kind, poly, guards

    def __repr__(self) -> str:
        return f"{self.kind}: {self.poly}"

    def of(self, *kinds: Kind) -> Poly:
        """The polynomial, for a law that needs one of these kinds."""
        if self.kind not in kinds:
            raise Refusal(f"a premise is {self.kind}, not {' or '.join(kinds)}")
        return self.poly


def statements_of(fact: Relation | Property, translate: Callable[[Term], Poly]) -> list[Statement]:
    """Statements that together say the same as the fact."""
    if isinstance(fact, Property):
        return _of_property(translate(fact.term), fact)
    gap = translate(fact.lhs) - translate(fact.rhs)
    match fact.sign:
        case "=":
            return [Statement("zero", gap)]
        case "≠":
            return [_nonzero(gap)]
        case "≈":
            return _rounds_to(gap, fact.rhs)
    kind: Kind = "definite" if fact.sign in "<>≺≻" else "semidefinite"
    return [Statement(kind, gap if fact.sign in ">≥≻⪰" else -gap)]


def _nonzero(poly: Poly) -> Statement:
    return (
        Statement("invertible", poly)
        if poly.is_scalar
        else Statement("definite", poly.ring.trace(poly.T * poly))
    )


def _rounds_to(gap: Poly, decimal: Term) -> list[Statement]:
    decimal = bare(decimal, "neg")
    if decimal.op != "number":
        raise Refusal("≈ before something other than a decimal")
    margin = rational(Fraction(10) ** -decimal.places / 2)
    return [Statement("semidefinite", gap + margin), Statement("semidefinite", -gap + margin)]


def _of_property(poly: Poly, fact: Property) -> list[Statement]:
    match fact.quality:
        case "symmetric":
            return [Statement("zero", poly.T - poly)]
        case "orthogonal":
            return [Statement("zero", poly.T * poly - 1), Statement("zero", poly * poly.T - 1)]
        case "diagonal" | "invertible":
            return [Statement(fact.quality, poly)]
        case "positive definite":
            return [Statement("definite", poly)]
        case "positive semidefinite":
            return [Statement("semidefinite", poly)]
        case "idempotent":
            return [Statement("zero", poly * poly - poly)]
        case "skew-symmetric":
            return [Statement("zero", poly.T + poly)]
        case "upper triangular" | "lower triangular":
            return [Statement("zero", below(poly if fact.quality == "upper triangular" else poly.T))]
        case "permutation":
            ones = poly.ring.ones(poly.shape.rows)
            said = (_of_property(poly, replace(fact, quality=part)) for part in ("orthogonal", "nonnegative"))
            return [*chain(*said), *(Statement("zero", side * ones - ones) for side in (poly, poly.T))]
        case "full rank" if poly.shape.is_square:
            return [Statement("invertible", poly)]
        case "full rank":
            return [Statement("zero", rank(poly) - function("min", *map(poly.ring.size, poly.shape)))]
        case "nonzero":
            return [_nonzero(poly)]
    entry, guards = general_entry(poly)
    return [Statement(kind, said, guards) for kind, said in _of_entry(entry, fact.quality)]


def _of_entry(x: Poly, quality: Quality) -> list[tuple[Kind, Poly]]:
    match quality:
        case "positive":
            return [("definite", x)]
        case "nonnegative":
            return [("semidefinite", x)]
        case "integer":
            return [("zero", indicator("integer", x) - 1)]
        case "binary":
            ends: list[tuple[Kind, Poly]] = [("semidefinite", x), ("semidefinite", -x + 1)]
            return [("zero", x * x - x), *ends, *_of_entry(x, "integer")]
    raise Refusal(f"the property {quality}")


def general_entry(poly: Poly) -> tuple[Poly, Guards]:
    """The entry at numbered indices, and the guards that keep those in range."""
    guards: list[Poly] = []
    for _ in range(2):
        if poly.shape.rows != UNIT:
            vector, own = over(poly.ring, poly.shape.rows, poly.free)
            index = poly.ring.atoms[own.index].poly
            guards += [index - 1, own.last - index]
            poly = vector.T * poly
        poly = poly.T
    return poly, frozenset(guards)


def off_diagonal(poly: Poly) -> Poly:
    return poly - diagonal_part(poly)
