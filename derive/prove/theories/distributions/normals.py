"""Jointly normal quantities: their laws, given each other too, and their quadratic forms."""

from __future__ import annotations

from derive.kernel.algebra.degrees import degree
from derive.kernel.algebra.differential import derivative
from derive.kernel.algebra.functions import HALF
from derive.kernel.algebra.matrices import inverse, selectors
from derive.kernel.algebra.moments import covariance
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.algebra.rebuild import BINDERS, opened, rebuild
from derive.kernel.algebra.ring import BINDING
from derive.kernel.algebra.sums import over, summation
from derive.kernel.calculus.atoms import new_variable
from derive.kernel.probability import normals
from derive.kernel.probability.normals import stacked
from derive.kernel.probability.reading import drawn
from derive.kernel.statements import Statement
from derive.prove.lemmas import Lemma
from derive.prove.search import ProofSearch
from derive.prove.theories.distributions.quantities import (
    Given,
    equal,
    information,
    leaves,
    replaced,
    restated,
    shown,
    with_reduced_law,
)
from derive.prove.theories.distributions.stated import known_laws, under
from derive.prove.theories.probability import independence
from derive.terms import UNIT, Shape


def joint(search: ProofSearch, poly: Poly) -> Lemma | None:
    """The lemma that a polynomial is Gaussian, from independent laws or from a chain of conditional ones."""
    if poly.shape.cols != UNIT:
        return None
    if lemma := independence.affine_image(search, poly):
        return lemma
    chain: list[Lemma] = []
    earlier: list[Poly] = []
    stated = [lemma for lemma in known_laws(search) if drawn(lemma).family == "normal"]

    def include(symbol: Atom, depth: int) -> bool:
        if symbol.poly in earlier:
            return True
        for lemma in stated:
            known = drawn(lemma)
            parents = (parent for condition in known.given for parent in leaves(search, condition))
            if (
                symbol in known.value.atoms()
                and depth < len(stated)
                and all(include(p, depth + 1) for p in parents)
            ):
                finer = under(search, lemma, tuple(dict.fromkeys((*known.given, *earlier))))
                if finer:
                    chain.append(finer)
                    earlier.extend(atom.poly for atom in known.value.atoms() if atom.kind == "symbol")
                    return True
        return False

    is_covered = all(include(symbol, 0) for symbol in leaves(search, poly))
    return search.attempt(normals.jointly_normal, poly, *chain) if is_covered else None


def normal_law(search: ProofSearch, value: Poly, given: Given, slope: Poly | None = None) -> Lemma | None:
    """The law of a value that is jointly normal with the conditions. `slope` is a guess of the regression."""
    if any(part.shape.cols != UNIT for part in (value, *given)):
        return None
    together = joint(search, stacked([value, *given]))
    if together is None or not given:
        return with_reduced_law(search, search.attempt(normals.law_of_normal, together))
    seen = stacked(given)
    if slope is None:
        slope = search.reduce(covariance(value, seen)).normal
        slope = slope * inverse(search.reduce(covariance(seen, seen)).normal) if slope else slope
    uncorrelated = equal(search, covariance(value - slope * seen, seen))
    return with_reduced_law(
        search, search.attempt(normals.normal_given, together, value, slope, uncorrelated, *given)
    )


def in_stack(poly: Poly, parts: list[Atom], stack: Poly) -> Poly:
    """The polynomial with the blocks of a column in the place of these atoms."""
    blocks = selectors(poly.ring.size(stack.shape.rows), [part.shape.rows for part in parts])
    for part, block in zip(parts, blocks, strict=True):
        poly = replaced(poly, part, block.T * stack)
    return poly


def _with_entries(poly: Poly, family: object, vector: Poly) -> Poly:
    """The polynomial with the entries of a vector in the place of the members of a family."""
    ring = poly.ring

    def of(atom: Atom) -> Poly:
        if atom.kind == "apply" and atom.data is family:
            return ring.unit_vector(vector.shape.rows, atom.args[0]).T * vector
        if atom.kind == "sum":
            indices, (body, *limits) = opened(atom, vector.free)
            return BINDERS["sum"](indices, (_with_entries(body, family, vector), *limits))
        if atom.kind in BINDING or not atom.args:
            return atom.poly
        return rebuild(atom, tuple(_with_entries(arg, family, vector) for arg in atom.args))

    parts = (ring.product(of(ring.atoms[a]) for a in scalars) * c for (_, scalars), c in poly.terms.items())
    return ring.total(poly.shape, parts)


def as_form(search: ProofSearch, value: Poly, given: Given) -> tuple[Poly, Poly] | None:
    """A vector x and a matrix A, if the value is xᵀAx and terms of lower degree."""
    ring, found = search.ring, leaves(search, value, given)
    if not value.is_scalar or not found or any(leaf.shape.cols != UNIT for leaf in found):
        return None
    sums = [
        atom
        for atom in value.atoms()
        if atom.kind == "sum" and not information(search, given).fixes_atom(atom)
    ]
    length = ring.as_size(sums[0].args[2]) if sums else None
    if length and all(leaf.kind == "apply" and leaf.data is found[0].data for leaf in found):
        if not found[0].poly.is_scalar or len(found[0].args) > 1:
            return None
        unit, own = over(ring, length, value.free)
        vector = summation(rebuild(found[0], (ring.atoms[own.index].poly,)) * unit, own)
        point = new_variable(value, shape=Shape(length, UNIT))
        form = _with_entries(value, found[0].data, point.poly)
    else:
        vector = stacked([leaf.poly for leaf in found])
        point = new_variable(value, shape=vector.shape)
        form = in_stack(value, found, point.poly)
    if degree(form, point) != 2:
        return None
    return vector, search.reduce(derivative(derivative(form, point), point) * HALF).normal


def quadratic_law(search: ProofSearch, value: Poly, matrix: Poly, normal: Lemma | None) -> Lemma | None:
    """The law of a value that is the quadratic form of this matrix in a centred normal vector."""
    if normal is None or drawn(normal).family != "normal":
        return None
    ring, variance = search.ring, drawn(normal).parameters[1]
    twice = search.reduce(matrix * variance * matrix).normal
    word = next(iter(matrix.terms), ((), ()))[0]
    weights = [
        Poly(ring, ring.one.shape, {((), s): c for (w, s), c in poly.terms.items() if w == word})
        for poly in (twice, matrix)
    ]
    scale = search.reduce(weights[0] * inverse(weights[1])).normal
    wanted = (
        Statement("definite", scale),
        Statement("zero", matrix.T - matrix),
        Statement("zero", matrix * variance * matrix - scale * matrix),
        Statement("definite", ring.trace(matrix * variance)),
    )
    found = search.attempt(normals.quadratic_form, normal, matrix, *shown(search, wanted))
    return with_reduced_law(search, restated(search, found, value))


def given_a_form(search: ProofSearch, value: Poly, condition: Poly) -> Lemma | None:
    """The law of a normal value given a quadratic form that is independent of it, as s² is of the mean."""
    form = as_form(search, condition, ())
    together = joint(search, stacked([value, form[0]])) if form and value.shape.cols == UNIT else None
    if form is None or together is None:
        return None
    vector, matrix = form
    wanted = (Statement("zero", matrix.T - matrix), Statement("zero", covariance(value, vector) * matrix))
    found = search.attempt(normals.apart_from_form, together, value, vector, matrix, *shown(search, wanted))
    return with_reduced_law(search, restated(search, found, condition, 2))


def regression_in(mean: Poly, given: Given) -> Poly | None:
    """The slope of a conditional mean, if it is affine in one symbol."""
    symbol = given[0].atom if len(given) == 1 else None
    if symbol is None or symbol.kind != "symbol" or degree(mean, symbol) > 1:
        return None
    slope = derivative(mean, symbol)
    return slope.T if mean.is_scalar else slope
