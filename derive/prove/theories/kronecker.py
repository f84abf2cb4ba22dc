"""What a Kronecker product inherits from its factors. Products and vec multiply out in the normal form."""

from __future__ import annotations

from derive.kernel.algebra.ring import Atom, Poly
from derive.kernel.laws import matrix_order
from derive.prove.factoring import kron_factors
from derive.prove.lemmas import Lemma
from derive.prove.search import Search
from derive.prove.theory import rewrite, tactic


def _square_factors(poly: Poly) -> tuple[Poly, Poly] | None:
    pair = None if poly.is_scalar else kron_factors(poly)
    return pair if pair and all(factor.shape.is_square for factor in pair) else None


@rewrite("inverse")
def inverse_of_kron(search: Search, atom: Atom) -> Lemma | None:
    pair = _square_factors(atom.args[0])
    return search.infer(matrix_order.kron_inverse, *pair) if pair else None


@rewrite("trace")
def trace_of_kron(search: Search, atom: Atom) -> Lemma | None:
    pair = _square_factors(search.ring.word(atom.data)) if len(atom.data) == 1 else None
    return search.infer(matrix_order.kron_trace, *pair) if pair else None


@tactic("invertible")
def invertible_kron(search: Search, poly: Poly) -> Lemma | None:
    pair = _square_factors(poly)
    return search.attempt(matrix_order.kron_keeps, *map(search.invertible, pair)) if pair else None


@tactic("semidefinite")
def signed_kron(search: Search, poly: Poly) -> Lemma | None:
    pair = _square_factors(poly)
    return search.attempt(matrix_order.kron_keeps, *map(search.signed, pair)) if pair else None
