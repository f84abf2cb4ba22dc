"""The steps on expectations that rest on independence or on a normal law."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.kernel.algebra.moments import conditions_of, expect
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.dependence import Information, indices_of, information_of, is_every_member
from derive.kernel.laws import gaussians, moments
from derive.prove.lemmas import Lemma, added
from derive.prove.search import Search
from derive.prove.theories.quantifiers import quantify
from derive.prove.theories.selections import select_by_deltas
from derive.prove.theory import tactic
from derive.terms import UNIT, Gaussian, Independent, Term, subject


def _independences(search: Search) -> Iterator[tuple[int, tuple[Term, ...]]]:
    for source, fact in enumerate(search.scope.context.facts):
        if isinstance(fact, Independent) and isinstance(unfolded := search.scope.fact(source), Independent):
            yield source, unfolded.members


def _needed(search: Search, members: Sequence[Term], *polys: Poly) -> tuple[int, ...] | None:
    """The fewest members of which these polynomials are functions."""
    side = list(range(len(members)))
    if not information_of(search.scope, members).fixes(*polys):
        return None
    for at in list(side):
        if information_of(search.scope, [members[other] for other in side if other != at]).fixes(*polys):
            side.remove(at)
    return tuple(side)


def _dropped(search: Search, monomial: Poly, kept: Sequence[Poly], dropped: Sequence[Poly]) -> Lemma | None:
    for source, members in _independences(search):
        side = _needed(search, members, monomial, *kept)
        if lemma := search.attempt(
            moments.drop_condition, source, side, monomial, len(kept), *kept, *dropped
        ):
            return lemma
    return None


def is_apart(search: Search, monomial: Poly, given: Sequence[Poly]) -> bool:
    return _dropped(search, monomial, (), given) is not None


def drop_conditions(search: Search, atom: Atom) -> Lemma | None:
    monomial, *given = atom.args
    if given and (lemma := _dropped(search, monomial, (), given)):
        return lemma
    for at, condition in enumerate(given):
        kept = given[:at] + given[at + 1 :]
        if Information(search.scope, kept).fixes(condition):
            return search.infer(moments.same_information, monomial, len(given), *given, *kept)
        if kept and (lemma := _dropped(search, monomial, kept, [condition])):
            return lemma
    return None


def integrate_one_side(search: Search, atom: Atom) -> Lemma | None:
    """E[f(x, y)] = E[E[f(x, y) | y]], where the inner moment can be done because x is independent of y."""
    monomial, *given = atom.args
    for _, members in _independences(search):
        side = _needed(search, members, monomial) or ()
        for inner in sorted(side, key=lambda at: UNIT not in members[at].shape) if len(side) > 1 else ():
            others = [members[at] for at in side if at != inner]
            if any(map(indices_of, others)):
                held = _members_within(search, monomial, others)
            else:
                held = [search.scope.translate(member) for member in others]
            if Information(search.scope, given).fixes(*held):
                continue
            fine = [*given, *held]
            left = search.reduce(expect(monomial, fine)).normal.atoms_within()
            if not any(
                part.kind in ("expect", "cov") and len(conditions_of(part)) > len(given) for part in left
            ):
                return search.attempt(moments.tower, monomial, len(given), *given, *fine)
    return None


def _members_within(search: Search, monomial: Poly, members: Sequence[Term]) -> list[Poly]:
    heads = {subject(member) for member in members}
    return [a.poly for a in monomial.atoms_within() if a.kind in ("symbol", "apply") and a.data in heads]


def split_members(search: Search, atom: Atom) -> Lemma | None:
    """E[f(xᵢ) g(xⱼ)] is E[f(xᵢ)] E[g(xⱼ)], but where i = j."""
    ring, (monomial, *given) = search.ring, atom.args
    ((word, scalars),) = monomial.terms
    factors = [ring.atoms[part].poly for part in word + scalars]
    for source, members in _independences(search) if not given else ():
        for which, member in enumerate(members):
            found = _members_within(search, monomial, [member]) if member.op == "apply" else []
            for own in found if len(found) > 1 else ():
                mine = Information(search.scope, [own])
                count = next(
                    (at for at, f in enumerate(factors[: len(word)]) if not mine.fixes(f)), len(word)
                )
                left = [
                    f for at, f in enumerate(factors) if at < count or (at >= len(word) and mine.fixes(f))
                ]
                right = [
                    f for at, f in enumerate(factors) if at >= count and (at < len(word) or not mine.fixes(f))
                ]
                places = (
                    arg for poly in (own, *(p for p in found if p != own)) for arg in poly.atoms()[0].args
                )
                lemma = search.attempt(
                    moments.distinct_members, source, which, ring.product(left), ring.product(right), *places
                )
                if left and lemma and lemma.poly:
                    return added(lemma, *select_by_deltas(search, atom.poly - lemma.poly))
    return None


def uncorrelated_entries(search: Search, vector: Poly) -> None:
    """Independent entries make the variance of their vector diagonal."""
    symbol, ring = vector.atom, search.ring
    for source, members in _independences(search) if symbol else ():
        for which, member in enumerate(members):
            if member.op == "entry" and is_every_member(member) and symbol and subject(member) is symbol.data:
                i = search.spare_index(vector)
                j = search.spare_index(vector, i)
                left, right = (ring.unit_vector(vector.shape.rows, index).T * vector for index in (i, j))
                lemma = search.attempt(moments.distinct_members, source, which, left, right, i, j)
                quantify(search, lemma)


def _laws(search: Search, poly: Poly) -> Iterator[tuple[int, list[int]]]:
    """The normal laws of symbols in `poly`, each with the independences that might go with it."""
    heads = {atom.data for atom in poly.atoms_within() if atom.kind in ("symbol", "apply")}
    for source, fact in enumerate(search.scope.context.facts):
        if isinstance(fact, Gaussian) and subject(fact.term) in heads:
            yield source, [gaussians.UNSAID, *(apart for apart, _ in _independences(search))]


def gaussian_moment(search: Search, atom: Atom) -> Lemma | None:
    """The hypothesis itself gives the first two moments of a symbol."""
    monomial = atom.args[0]
    ((word, scalars),) = monomial.terms
    factors = [search.ring.atoms[part] for part in word + scalars]
    if sum(len(factor.data) if factor.kind == "trace" else 1 for factor in factors) < 3:
        return None
    for source, options in _laws(search, monomial):
        for apart in options:
            if word or any(factor.kind != "apply" for factor in factors):
                lemma = search.attempt(gaussians.stein, source, apart, monomial)
            else:
                lemma = search.attempt(gaussians.stein_for_members, source, apart, *(f.poly for f in factors))
            if lemma and lemma.poly.terms.get(next(iter(atom.poly.terms))) == 1:
                return lemma
    return None


@tactic("gaussian")
def affine_image(search: Search, poly: Poly) -> Lemma | None:
    sources = [source for source, _ in _laws(search, poly)]
    for apart in (gaussians.UNSAID, *(source for source, _ in _independences(search))):
        if lemma := search.attempt(gaussians.affine_image, poly, apart, *sources):
            return lemma
    return None
