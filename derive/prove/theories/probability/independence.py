"""The steps on expectations that rest on independence or on a normal distribution."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product, takewhile

from derive.kernel.algebra.moments import conditions_of, expect
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.arithmetic import is_integer
from derive.kernel.dependence import Information, indices_of, information_of, is_every_member, shares_an_index
from derive.kernel.laws import gaussians, indices, moments
from derive.prove.lemmas import Lemma, added
from derive.prove.search import ProofSearch
from derive.prove.theories.indexed.quantifiers import quantify
from derive.prove.theories.matrices.selections import select_by_deltas
from derive.prove.theory import tactic
from derive.terms import UNIT, Gaussian, Independent, Term, subject

_MOST_PLACES = 16


def independences(
    search: ProofSearch, given: Sequence[Poly] = (), *, sharing: bool = False
) -> Iterator[tuple[int, tuple[Term, ...]]]:
    """The hypotheses under just these conditions whose members share no index, or with `sharing` do."""
    for source, fact in enumerate(search.scope.context.facts):
        unfolded = search.scope.fact(source) if isinstance(fact, Independent) else None
        if not isinstance(unfolded, Independent) or shares_an_index(unfolded.members) != sharing:
            continue
        if set(map(search.scope.translate, unfolded.given)) == set(given):
            yield source, unfolded.members


def _at_one_place(search: ProofSearch, *polys: Poly) -> Iterator[tuple[int, tuple[Poly, ...], list[Poly]]]:
    """Each hypothesis whose members share an index, with subscripts from `polys` and its members there."""
    for source, members in independences(search, sharing=True):
        atoms = [atom for poly in polys for atom in poly.atoms_within()]
        found = [arg for atom in atoms if atom.kind == "apply" for arg in atom.args]
        found += [atom.args[0] + 1 for atom in atoms if atom.kind == "shift" and atom.shape.cols == UNIT]
        found += [-atom.args[0] + 1 for atom in atoms if atom.kind == "shift" and atom.shape.rows == UNIT]
        subscripts = dict.fromkeys(filter(is_integer, found))
        for place in islice(product(subscripts, repeat=len(indices_of(*members))), _MOST_PLACES):
            yield source, place, moments.members_at(search.scope, members, place)


def _needed_at(search: ProofSearch, values: Sequence[Poly], *polys: Poly) -> tuple[int, ...]:
    """The members at one place that these polynomials cannot do without; none if all do not suffice."""
    if not Information(search.scope, values).fixes(*polys):
        return ()
    others = ([*values[:at], *values[at + 1 :]] for at in range(len(values)))
    return tuple(at for at, rest in enumerate(others) if not Information(search.scope, rest).fixes(*polys))


def _needed(search: ProofSearch, members: Sequence[Term], *polys: Poly) -> tuple[int, ...] | None:
    """The fewest members of which these polynomials are functions."""

    def suffice(side: Sequence[int]) -> bool:
        return information_of(search.scope, [members[at] for at in side]).fixes(*polys)

    def without(side: list[int], some: Sequence[int]) -> list[int]:
        """Most members are not needed, so they are left out by halves."""
        if suffice(rest := [at for at in side if at not in some]):
            return rest
        half = len(some) // 2
        return without(without(side, some[:half]), some[half:]) if half else side

    everyone = range(len(members))
    return tuple(without(list(everyone), everyone)) if suffice(everyone) else None


def dropped(
    search: ProofSearch, monomial: Poly, kept: Sequence[Poly], others: Sequence[Poly]
) -> Lemma | None:
    for source, members in independences(search):
        side = _needed(search, members, monomial, *kept)
        arguments: tuple[object, ...] = (source, side, monomial, len(kept), *kept, *others)
        if lemma := search.attempt(moments.drop_condition, *arguments):
            return lemma
    for source, place, values in _at_one_place(search, monomial, *others):
        side = _needed_at(search, values, monomial, *kept)
        arguments = (source, side, monomial, len(kept), len(place), *place, *kept, *others)
        if lemma := search.attempt(moments.drop_condition_at, *arguments):
            return lemma
    return None


def is_apart(search: ProofSearch, monomial: Poly, given: Sequence[Poly]) -> bool:
    return dropped(search, monomial, (), given) is not None


def drop_conditions(search: ProofSearch, atom: Atom) -> Lemma | None:
    monomial, *given = atom.args
    if given and (lemma := dropped(search, monomial, (), given)):
        return lemma
    for at, condition in enumerate(given):
        kept = given[:at] + given[at + 1 :]
        if Information(search.scope, kept).fixes(condition):
            return search.infer(moments.same_information, monomial, len(given), *given, *kept)
        if kept and (lemma := dropped(search, monomial, kept, [condition])):
            return lemma
    return None


def integrate_one_side(search: ProofSearch, atom: Atom) -> Lemma | None:
    """E[f(x, y)] = E[E[f(x, y) | y]], where the inner moment can be done because x is independent of y."""
    monomial, *given = atom.args
    for held in _all_but_one(search, monomial):
        if Information(search.scope, given).fixes(*held):
            continue
        fine = [*given, *held]
        left = search.reduce(expect(monomial, fine)).normal.atoms_within()
        if not any(part.kind in ("expect", "cov") and len(conditions_of(part)) > len(given) for part in left):
            return search.attempt(moments.tower, monomial, len(given), *given, *fine)
    return None


def _all_but_one(search: ProofSearch, monomial: Poly) -> Iterator[list[Poly]]:
    """The independent members of which the monomial is a function, with each left out in turn."""
    for _, members in independences(search):
        side = _needed(search, members, monomial) or ()
        if len(side) < 2:
            continue
        for inner in sorted(side, key=lambda at: UNIT not in members[at].shape):
            others = [members[at] for at in side if at != inner]
            if any(map(indices_of, others)):
                yield _members_within(search, monomial, others)
            else:
                yield [search.scope.translate(member) for member in others]
    for _, _, values in _at_one_place(search, monomial):
        side = _needed_at(search, values, monomial)
        if len(side) > 1:
            yield from ([values[at] for at in side if at != inner] for inner in side)


def _members_within(search: ProofSearch, monomial: Poly, members: Sequence[Term]) -> list[Poly]:
    heads = {subject(member) for member in members}
    return [a.poly for a in monomial.atoms_within() if a.kind in ("symbol", "apply") and a.data in heads]


def split_members(search: ProofSearch, atom: Atom) -> Lemma | None:
    """E[f(xᵢ) g(xⱼ)] is E[f(xᵢ)] E[g(xⱼ)], but where i = j."""
    ring, (monomial, *given) = search.ring, atom.args
    ((word, scalars),) = monomial.terms
    factors = [ring.atoms[part].poly for part in word + scalars]
    for source, members in independences(search, given):
        for which, member in enumerate(members):
            found = _members_within(search, monomial, [member])
            if member.op != "apply" or len(found) < 2:
                continue
            for own in found:
                left, right = _separated(search, own, factors, len(word))
                ordered = [own, *(other for other in found if other != own)]
                places = (arg for poly in ordered for arg in poly.atoms()[0].args)
                halves = ring.product(left), ring.product(right)
                lemma = search.attempt(moments.distinct_members, source, which, *halves, *places)
                if left and lemma and lemma.poly:
                    return added(lemma, *select_by_deltas(search, atom.poly - lemma.poly))
    return None


def _separated(
    search: ProofSearch, member: Poly, factors: list[Poly], letters: int
) -> tuple[list[Poly], list[Poly]]:
    """The leading letters and the scalars that are functions of the member, and the other factors."""
    mine = Information(search.scope, [member])
    left = list(takewhile(mine.fixes, factors[:letters]))
    right = factors[len(left) : letters]
    for scalar in factors[letters:]:
        (left if mine.fixes(scalar) else right).append(scalar)
    return left, right


def uncorrelated_entries(search: ProofSearch, vector: Poly) -> None:
    """Independent entries make the variance of their vector diagonal."""
    symbol, ring = vector.atom, search.ring
    for source, members in independences(search):
        for which, member in enumerate(members):
            if member.op == "entry" and is_every_member(member) and symbol and subject(member) is symbol.data:
                i = search.spare_index(vector)
                j = search.spare_index(vector, i)
                left, right = (ring.unit_vector(vector.shape.rows, index).T * vector for index in (i, j))
                lemma = search.attempt(moments.distinct_members, source, which, left, right, i, j)
                quantify(search, lemma)


def uncorrelated_pairs(search: ProofSearch, left: Poly, right: Poly) -> None:
    """Entries that are independent at each index make the diagonal of the vectors' covariance 0."""
    if left.shape != right.shape or left.is_scalar or not any(independences(search, sharing=True)):
        return
    span = search.ring.one, search.ring.size(left.shape.rows)
    index = search.index(*span, left, right)
    one, other = (search.ring.unit_vector(left.shape.rows, index).T * vector for vector in (left, right))
    if constant := dropped(search, one, (), [other]):
        pulled = search.infer(moments.pull_out, other, one, search.ring.one, False, other)
        inner = added(pulled, search.times(other, constant))
        total = search.infer(moments.tower, one * other, 0, other)
        each = added(total, search.infer(moments.expected, inner))
        quantify(search, each)
        search.learn_by(indices.summed, search.normalised(each), index, *span)


def _normal_facts(search: ProofSearch, poly: Poly) -> Iterator[tuple[int, list[int]]]:
    """The normal distributions of symbols in `poly`, each with the independences that might go with it."""
    heads = {atom.data for atom in poly.atoms_within() if atom.kind in ("symbol", "apply")}
    for source, fact in enumerate(search.scope.context.facts):
        if isinstance(fact, Gaussian) and subject(fact.term) in heads:
            yield source, [gaussians.UNSAID, *(apart for apart, _ in independences(search))]


def gaussian_moment(search: ProofSearch, atom: Atom) -> Lemma | None:
    """The hypothesis itself gives the first two moments of a symbol."""
    monomial = atom.args[0]
    ((word, scalars),) = monomial.terms
    factors = [search.ring.atoms[part] for part in word + scalars]
    if sum(len(factor.data) if factor.kind == "trace" else 1 for factor in factors) < 3:
        return None
    for source, options in _normal_facts(search, monomial):
        for apart in options:
            if word or any(factor.kind != "apply" for factor in factors):
                lemma = search.attempt(gaussians.stein, source, apart, monomial)
            else:
                lemma = search.attempt(gaussians.stein_for_members, source, apart, *(f.poly for f in factors))
            if lemma and lemma.poly.terms.get(next(iter(atom.poly.terms))) == 1:
                return lemma
    return None


@tactic("gaussian")
def affine_image(search: ProofSearch, poly: Poly) -> Lemma | None:
    sources = [source for source, _ in _normal_facts(search, poly)]
    for apart in (gaussians.UNSAID, *(source for source, _ in independences(search))):
        if lemma := search.attempt(gaussians.affine_image, poly, apart, *sources):
            return lemma
    for apart, place, _ in _at_one_place(search, poly):
        if lemma := search.attempt(gaussians.affine_image_at, poly, apart, tuple(sources), *place):
            return lemma
    return None
