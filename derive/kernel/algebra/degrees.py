"""Polynomials in the entries of one symbol: their degrees, and their means about a point."""

from __future__ import annotations

from collections.abc import Callable
from math import inf

from flint import fmpq

from derive.kernel.algebra.differential import Differential
from derive.kernel.algebra.matrices import each_cell
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.algebra.sums import summation

# A direction D, as the covariance of a value with its own component along D
Spread = Callable[[Poly], Poly]


def degree(poly: Poly, variable: Atom) -> float:
    """The degree in a symbol; infinite if this is no polynomial in it."""
    atoms = poly.ring.atoms

    def of(atom: Atom) -> float:
        if variable.id not in atom.free or atom is variable:
            return int(atom is variable)
        if atom.kind == "trace":
            return sum(of(atoms[letter]) for letter in atom.data)
        if atom.kind in ("transpose", "sum") and all(variable.id not in end.free for end in atom.args[1:]):
            return degree(atom.args[0], variable)
        return inf

    return max((sum(of(atoms[a]) for a in word + scalars) for word, scalars in poly.terms), default=0)


def is_polynomial(poly: Poly, variable: Atom) -> bool:
    return degree(poly, variable) < inf


def blurred(poly: Poly, variable: Atom, spread: Spread, taken: frozenset[int]) -> Poly:
    """The mean of a polynomial at x + z, for a centred z: Σ Δᵏ f / (2ᵏ k!), where Δ f is tr(Σ f″).

    Past the second degree, z must be normal. `taken` has the variables that `spread` brings in.
    """
    total, order = poly, 0
    while degree(poly, variable) > 1:
        order += 1
        row, column, ranges = each_cell(poly.ring, variable.shape, poly.free | taken)
        second = Differential(variable, spread(row * column.T))(Differential(variable, row * column.T)(poly))
        poly = summation(second, *ranges) * fmpq(1, 2 * order)
        total += poly
    return total
