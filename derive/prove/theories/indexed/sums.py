"""Sums that are not matrix products: rules reach their terms, and their ranges are made to start at 1."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.kernel.algebra.poly import Atom, Coefficient, Poly, Refusal
from derive.kernel.algebra.rebuild import Substitution, substitute
from derive.kernel.algebra.sums import Range, ranges_of, summation
from derive.kernel.arithmetic import is_integer
from derive.kernel.laws import core, indices
from derive.prove.fractions import without_denominators
from derive.prove.lemmas import Lemma, negated
from derive.prove.search import ProofSearch
from derive.prove.theories.indexed.quantifiers import sites
from derive.prove.theories.matrices.traces import rotations
from derive.prove.theory import notice, rewrite, tactic

PEELED = 3  # the most terms that are taken off an end of a sum


class Opened(NamedTuple):
    """A sum atom as `Σ body` over one index of the search's own; the other indices stay bound in the body."""

    body: Poly
    index: Poly  # type: ignore[assignment]
    first: Poly
    last: Poly

    @staticmethod
    def of(search: ProofSearch, atom: Atom, *avoid: Poly) -> Opened:
        """A product or an extreme, which binds just one index."""
        body, first, last = atom.args
        index = search.index(first, last, atom.poly, *avoid)
        return Opened(substitute(body, {atom.data[0]: index}), index, first, last)

    def total(self, search: ProofSearch, lemma: Lemma | None) -> Lemma | None:
        return search.attempt(indices.summed, lemma, self.index, self.first, self.last)


def openings(search: ProofSearch, atom: Atom, *avoid: Poly) -> Iterator[Opened]:
    """One way for each index that can be the outermost."""
    body, *limits = atom.args
    ranges = ranges_of(atom.data, limits)
    for own in ranges:
        if own.depends_on.isdisjoint(atom.data):
            index = search.index(own.first, own.last, atom.poly, *avoid)
            rename = Substitution({own.index: index})
            others = (Range(r.index, rename(r.first), rename(r.last)) for r in ranges if r is not own)
            yield Opened(summation(rename(body), *others), index, own.first, own.last)


def replacing(atom: Atom, lemma: Lemma | None) -> Lemma | None:
    """The lemma, if closing the sum gave back the atom that was opened."""
    (monomial,) = atom.poly.terms
    return lemma if lemma and lemma.poly.terms.get(monomial) == 1 else None


@rewrite("sum")
def reduce_terms(search: ProofSearch, atom: Atom) -> Lemma | None:
    for opened in openings(search, atom):
        reduction = search.reduce(opened.body)
        if reduction.trail and (lemma := replacing(atom, opened.total(search, reduction.lemma))):
            return lemma
    return None


@rewrite("sum")
def pick_by_delta(search: ProofSearch, atom: Atom) -> Lemma | None:
    if not any(part.kind == "delta" for part in atom.args[0].atoms()):
        return None
    ring = search.ring
    for opened in openings(search, atom):
        if len(opened.body.terms) != 1:
            continue
        (((word, scalars), c),) = opened.body.terms.items()
        for at, delta in enumerate(ring.atoms[scalar] for scalar in scalars):
            if delta.kind == "delta":
                rest = Poly(ring, atom.shape, {(word, scalars[:at] + scalars[at + 1 :]): c})
                picked = search.attempt(indices.sum_over_delta, delta.poly, rest, *opened[1:])
                if replacing(atom, picked):
                    return picked
    return None


@rewrite("sum")
def split_at_a_slice(search: ProofSearch, atom: Atom) -> Lemma | None:
    """A slice leaves a unit vector that is 0 for part of the range."""
    for body, index, first, last in openings(search, atom):
        for vector in (part for part in body.atoms_within() if part.kind == "shift"):
            for site in sites(vector):
                step, length = site - index, search.ring.size(vector.shape.rows.times(vector.shape.cols))
                if not step.free.isdisjoint(index.free):
                    continue
                for edge in (-step, length - step):
                    inside = edge not in (first - 1, last) and search.holds(edge - first + 1)
                    if inside and search.holds(last - edge):
                        split = search.attempt(indices.split_sum, body, index, first, edge, last)
                        return replacing(atom, split)
    return None


@rewrite("sum")
def split_at_a_condition(search: ProofSearch, atom: Atom) -> Lemma | None:
    """A factor [k ≤ m] or [k ≥ m] is 1 in one part of the range, and 0 in the other."""
    if not any(part.kind == "indicator" for part in atom.args[0].atoms()):
        return None
    for body, index, first, last in openings(search, atom):
        tests = (a.args[0] for a in body.atoms() if (a.kind, a.data) == ("indicator", "semidefinite"))
        for edge in (e for test in tests if test.is_scalar for e in (index + test, index - test - 1)):
            is_fixed = is_integer(edge) and edge.free.isdisjoint(index.free) and edge not in (first - 1, last)
            if is_fixed and search.holds(edge - first + 1) and search.holds(last - edge):
                return replacing(atom, search.attempt(indices.split_sum, body, index, first, edge, last))
    return None


@rewrite("sum")
def standard_range(search: ProofSearch, atom: Atom) -> Lemma | None:
    """A sum becomes sums from 1 to a limit with no constant added, and a few single terms."""
    one = search.ring.one
    for body, index, first, last in openings(search, atom):
        lemma, excess = None, last.terms.get(((), ()), 0)
        if body.constant is not None and body.is_scalar:
            lemma = search.attempt(indices.constant_sum, index, first, last)
        elif first != one and search.holds(first - 1) and search.holds(last - first + 1):
            lemma = _negated(search.attempt(indices.split_sum, body, index, one, first - 1, last))
        elif first != one and first.constant is not None and -PEELED < first.constant < 1:
            lemma = search.attempt(indices.split_sum, body, index, first, search.ring.zero, last)
        elif first == one and last.constant is None and 0 < excess <= PEELED:
            lemma = search.attempt(indices.split_sum, body, index, first, last - excess, last)
        elif first == one and last.constant is None and -PEELED <= excess < 0:
            lemma = _negated(search.attempt(indices.split_sum, body, index, first, last, last - excess))
        lemma = replacing(atom, lemma) or _unshifted(search, atom, Opened(body, index, first, last))
        if lemma:
            return lemma
    return None


def _negated(lemma: Lemma | None) -> Lemma | None:
    return negated(lemma) if lemma else None


def _unshifted(search: ProofSearch, atom: Atom, opened: Opened) -> Lemma | None:
    """Σ f(i + c) as a sum of f(i), where every subscript has at least that shift."""
    steps: set[Coefficient] = set()
    for site in opened.body.atoms_within():
        if site.kind == "apply" or (site.kind == "shift" and site.shape.cols.constant == 1):
            for position in site.args:
                if position.is_scalar and opened.index.free & position.free:
                    steps.add((position - opened.index + int(site.kind == "shift")).constant)
    if not steps or None in steps or not min(steps):
        return None
    try:
        return replacing(atom, search.infer(indices.shift_sum, *opened, search.ring.number(-min(steps))))
    except Refusal:
        return None


@notice("sum")
def triangles(search: ProofSearch, atom: Atom) -> bool:
    body, *limits = atom.args
    ring = search.ring
    if len(atom.data) == 2 and limits[::2] == [ring.one] * 2 and limits[3] == ring.atoms[atom.data[0]].poly:
        search.learn_by(indices.triangles, body, *(ring.atoms[i].poly for i in atom.data), limits[1])
    return True


@rewrite("trace")
def distribute(search: ProofSearch, atom: Atom) -> Lemma | None:
    ring = search.ring
    for word in (atom.data, ring.mirror(atom.data)):
        for turn in rotations(ring, word):
            if (first := ring.atoms[turn[0]]).kind == "sum":
                return search.infer(indices.distribute, first.poly, ring.word(turn[1:], first.shape.cols))
    return None


def under_one_sum(
    search: ProofSearch, poly: Poly, *ranges: tuple[Poly, Poly]
) -> Iterator[tuple[Opened, Poly]]:
    """Ways to write `poly` as one sum plus a rest, by gathering the terms that sum over the same range."""
    ring = search.ring
    sums = [atom for atom in poly.atoms() if atom.kind == "sum" and atom.poly.is_scalar]
    spans = dict.fromkeys((o.first, o.last) for atom in sums for o in openings(search, atom, poly))
    for first, last in {**spans, **dict.fromkeys(ranges)}:
        index = search.index(first, last, poly)
        bodies, rest = [], []
        for c, monomial in poly.split():
            body = _term_of(search, monomial, index)
            if body is None:
                rest.append(monomial * c)
            else:
                bodies.append(body * c)
        yield Opened(ring.total(poly.shape, bodies), index, first, last), ring.total(poly.shape, rest)


def is_entry(atom: Atom) -> bool:
    """Whether a trace is one entry of a vector, which is no sum worth opening."""
    return len(atom.data) == 2 and any(atom.poly.ring.atoms[letter].kind == "shift" for letter in atom.data)


def _term_of(search: ProofSearch, monomial: Poly, index: Poly) -> Poly | None:
    """The term f with Σ f = monomial, over the range of the search's `index`."""
    ring = search.ring
    first, last = search.ranges[min(index.free)]
    ((word, scalars),) = monomial.terms
    for at, atom in enumerate(ring.atoms[scalar] for scalar in scalars):
        rest = Poly(ring, monomial.shape, {(word, scalars[:at] + scalars[at + 1 :]): 1})
        if atom.kind == "sum":
            for opened in openings(search, atom, monomial):
                if (opened.first, opened.last) == (first, last):
                    return rest * Substitution({min(opened.index.free): index})(opened.body)
        is_product = atom.kind == "trace" and not is_entry(atom)
        if is_product and first == ring.one:
            # A unit vector picks one term, so the sum is to be found at another joint.
            turns = sorted(
                rotations(ring, atom.data),
                key=lambda t: "shift" in (ring.atoms[t[0]].kind, ring.atoms[t[-1]].kind),
            )
            for turn in turns:
                rows = ring.atoms[turn[0]].shape.rows
                if ring.size(rows) == last:
                    vector = ring.unit_vector(rows, index)
                    return rest * (vector.T * ring.word(turn) * vector)
    for at, scalar in enumerate(scalars):
        if ring.atoms[scalar].poly == last and first == ring.one:
            return Poly(ring, monomial.shape, {(word, scalars[:at] + scalars[at + 1 :]): 1})
    return None


@tactic("zero, harder")
def term_by_term(search: ProofSearch, poly: Poly) -> Lemma | None:
    """Different denominators, among other things, only meet when the sums are put together."""
    for opened, rest in under_one_sum(search, poly):
        lemma = None if rest else opened.total(search, search.zero(opened.body))
        if found := search.about(poly, lemma):
            return found
    return None


@tactic("zero, last")
def hypotheses_add_up(search: ProofSearch, poly: Poly) -> Lemma | None:
    """An equation for each index, cleared of its denominators and summed, as for a Lagrange multiplier."""
    for fact in list(search.memo.get("quantified", {}).values()):
        has_fraction = any(atom.kind == "inverse" and atom.poly.is_scalar for atom in fact.lemma.poly.atoms())
        is_of_family = any(atom.kind == "apply" for atom in fact.lemma.poly.atoms())
        if fact.lemma.kind != "zero" or len(fact.indices) != 1 or not (has_fraction or is_of_family):
            continue
        for index, (first, last) in list(search.ranges.items()):
            own = search.ring.atoms[index].poly
            if (own,) in fact.tried and ("added up", fact, first, last) not in search.memo:
                search.memo["added up", fact, first, last] = True
                each = search.attempt(core.instance, fact.lemma, fact.indices[0], own)
                each = without_denominators(search, each) if each else None
                search.learn_by(indices.summed, each, own, first, last)
    return None
