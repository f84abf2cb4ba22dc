"""Indexed products: rules reach their factors, their ranges start at 1, and their logarithms are sums."""

from __future__ import annotations

from flint import fmpq

from derive.kernel.algebra.functions import is_function
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.algebra.rebuild import substitute
from derive.kernel.laws import core, elementary, series
from derive.prove.lemmas import Lemma, added, linear
from derive.prove.scalars.bounds import indices_beyond, relevant
from derive.prove.scalars.parts import split
from derive.prove.search import ProofSearch
from derive.prove.theories.indexed.sums import PEELED, Opened, replacing
from derive.prove.theory import atom_tactic, rewrite, tactic


@rewrite("product")
def reduce_factors(search: ProofSearch, atom: Atom) -> Lemma | None:
    opened = Opened.of(search, atom)
    reduction = search.reduce(opened.body)
    if reduction.trail:
        return replacing(atom, search.attempt(series.multiplied, reduction.lemma, *opened))
    parts, equation = split(search, opened.body) if opened.body else ([], None)
    if sum(part.constant is None for part in parts) < 2:
        return None
    apart = search.attempt(series.product_of_products, *opened[1:], *parts)
    together = search.attempt(series.multiplied, equation, *opened) if equation else None
    return replacing(atom, added(together, apart) if together and apart else apart)


@rewrite("product")
def standard_range(search: ProofSearch, atom: Atom) -> Lemma | None:
    """Factors before the first and after the n-th are taken off."""
    body, index, first, last = Opened.of(search, atom)
    excess = last.terms.get(((), ()), 0)

    def split_at(middle: Poly) -> Lemma | None:
        return replacing(atom, search.attempt(series.split_product, body, index, first, middle, last))

    if first.constant is not None and -PEELED < first.constant < 1:
        return split_at(search.ring.zero)
    foreign = indices_beyond(search, atom.poly)
    for other in list(search.ring.atoms):
        if other.kind == "product" and other.args[0] == atom.args[0] and foreign.isdisjoint(other.free):
            start, end = other.args[1:]
            middle = end if start == first else start - 1
            inside = (start == first) != (end == last) and search.holds(middle - first + 1)
            if inside and search.holds(last - middle):
                return split_at(middle)
    if last.constant is None and 0 < excess <= PEELED:
        return split_at(last - excess)
    return None


@rewrite("function")
def log_of_product(search: ProofSearch, atom: Atom) -> Lemma | None:
    inner = atom.args[0].atom
    if atom.data != "log" or inner is None or inner.kind != "product":
        return None
    body, *limits = Opened.of(search, inner)
    nonzero = search.invertible(body) or search.attempt(
        series.nonzero_factor, search.invertible(inner.poly), body, *limits
    )
    search.learn(nonzero)
    return replacing(atom, search.attempt(series.log_of_indexed_product, nonzero, *limits))


@rewrite("function")
def exp_of_logs(search: ProofSearch, atom: Atom) -> Lemma | None:
    """exp(c Σ log f) = (Π f)ᶜ, the counterpart of exp(c log f) = fᶜ."""
    if atom.data != "exp" or len(atom.args[0].terms) != 1:
        return None
    ((c, monomial),) = atom.args[0].split()
    total = monomial.atom
    if not total or total.kind != "sum" or len(total.data) > 1 or not is_function(total.args[0].atom, "log"):
        return None
    logarithm, *limits = Opened.of(search, total)
    nonzero = search.invertible(logarithm.atoms()[0].args[0]) if logarithm.atom else None
    as_sum = search.attempt(series.log_of_indexed_product, nonzero, *limits)
    whole = search.attempt(series.signed_product, nonzero, *limits)
    undone = search.attempt(elementary.exp_of_log, whole, int(fmpq(c).p), int(fmpq(c).q))
    if as_sum is None or undone is None:
        return None
    return replacing(atom, added(search.infer(core.congruence, atom.poly, 0, linear((-c, as_sum))), undone))


@atom_tactic("product", "semidefinite")
def signed_factors(search: ProofSearch, atom: Atom) -> Lemma | None:
    body, *limits = Opened.of(search, atom)
    return search.conclude(atom.poly, series.signed_product, search.signed(body), *limits)


@atom_tactic("product", "invertible")
def invertible_factors(search: ProofSearch, atom: Atom) -> Lemma | None:
    body, *limits = Opened.of(search, atom)
    return search.conclude(atom.poly, series.signed_product, search.invertible(body), *limits)


@tactic("semidefinite, harder")
def factor_by_factor(search: ProofSearch, poly: Poly) -> Lemma | None:
    """Bounds the products in sight by another product, or by a power, that the polynomial adds."""
    bounds = [m.atom for c, m in poly.split() if c > 0 and m.atom and m.atom.kind in ("product", "power")]
    if not bounds or not poly.is_scalar:
        return None
    near = [poly, *(fact.poly for fact in relevant(search, poly))]
    for atom in dict.fromkeys(atom for own in near for atom in own.atoms() if atom.kind == "product"):
        body, index, first, last = Opened.of(search, atom)
        for bound in (bound for bound in bounds if bound is not atom):
            is_power = bound.kind == "power" and bound.args[1] == last - first + 1
            if is_power or bound.args[1:] == (first, last):
                upper = bound.args[0] if is_power else substitute(bound.args[0], {bound.data[0]: index})
                gap = search.signed(upper - body, hard=True) if (sign := search.signed(body)) else None
                search.learn_by(series.products_compare, sign, gap, index, first, last)
    return None
