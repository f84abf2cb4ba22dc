"""Densities: those of known laws are written out, and those of independent letters come apart."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.calculus.atoms import new_variable
from derive.kernel.probability import identities, means, rules
from derive.kernel.probability.densities import density, pairs_of
from derive.kernel.probability.identities import has_density
from derive.kernel.probability.reading import drawn
from derive.kernel.scope import CLAIM
from derive.prove.lemmas import Lemma, added
from derive.prove.search import ProofSearch
from derive.prove.theories.distributions.derived import law_of
from derive.prove.theories.distributions.guesses import undone
from derive.prove.theories.distributions.quantities import (
    Given,
    information,
    learn_signs,
    leaves,
    replaced,
    restated,
    shown,
    stated_laws,
)
from derive.prove.theories.distributions.stated import known_laws, unaffected, under
from derive.prove.theory import atom_tactic, rewrite
from derive.terms import probability, subterms, terms_of


def _written(search: ProofSearch) -> list[tuple[Poly, Given]]:
    """The claim's conditional densities, but for those of whose conditions it takes a density too."""
    if "written densities" not in search.memo:
        translate, parts = search.scope.translate, list(subterms(*terms_of(search.scope.fact(CLAIM))))
        written = [
            (p.data, [translate(t) for t, _ in probability.pairs_of(p)]) for p in parts if p.op == "density"
        ]
        taken = {frozenset(letters[:count]) for count, letters in written}
        taken |= {frozenset([translate(part.args[1])]) for part in parts if part.op == "pdf"}
        direct = [
            (letters[0], tuple(letters[1:]))
            for count, letters in written
            if count == 1 and letters[1:] and all(own.isdisjoint(letters[1:]) for own in taken)
        ]
        search.memo["written densities"] = direct
    found: list[tuple[Poly, Given]] = search.memo["written densities"]
    return found


def _by_law(search: ProofSearch, atom: Atom, lemma: Lemma | None) -> Lemma | None:
    if lemma is None:
        return None
    known = drawn(lemma)
    variables: list[Poly] = []
    general = known.law
    for condition in known.given:
        variables.append(new_variable(atom.poly, lemma.poly, *variables, shape=condition.shape).poly)
        general = replaced(general, condition.atom, variables[-1]) if condition.atom else general
    signs = shown(search, has_density(known.law))
    return search.attempt(rules.density_of_law, lemma, atom.poly, general, len(variables), *variables, *signs)


@rewrite("density")
def of_known_laws(search: ProofSearch, atom: Atom) -> Lemma | None:
    """One letter is taken off at a time: as the claim's conditionals have it, or else as the model does."""
    letters = [letter for letter, _ in pairs_of(atom)]
    if not stated_laws(search):
        return None if letters[1:] else _marginal(search, *atom.args)
    direct = [(value, given) for value, given in _written(search) if law_of(search, value, given)]
    if any(set(given) == set(letters) for _, given in direct):
        return None  # it cancels
    for value, given in direct:
        if {value, *given} == set(letters):
            return _by_law(search, atom, law_of(search, value, given))
    splits = [(letter, tuple(other for other in letters if other != letter)) for letter in letters]
    for value, given in splits:
        stated = (under(search, lemma, given) for lemma in known_laws(search) if drawn(lemma).value == value)
        if found := _by_law(search, atom, next(filter(None, stated), None)):
            return found
    derived = (_by_law(search, atom, law_of(search, value, given)) for value, given in splits)
    return next(filter(None, derived), None) or (None if letters[1:] else _marginal(search, *atom.args))


def _writes_a_mean(search: ProofSearch) -> bool:
    return any(term.contains("expect", "integral") for term in terms_of(search.scope.fact(CLAIM)))


def _by_written_density(search: ProofSearch, letter: Poly) -> Lemma | None:
    written = (atom for goal in search.scope.goals for atom in goal.poly.atoms_within())
    own = next((atom for atom in written if atom.kind == "density" and atom.args[:-1] == (letter,)), None)
    return search.attempt(rules.law_of_density, own.poly) if own else None


def _as_image(search: ProofSearch, value: Poly) -> Iterator[Lemma | None]:
    """The law of a one-to-one function of a letter, given the other letters."""
    found = leaves(search, value) if value.is_scalar and value.atom not in leaves(search, value) else []
    for leaf in (leaf for leaf in found if leaf.poly.is_scalar and leaf.free <= value.free):
        lemma, point = (
            law_of(search, leaf.poly, tuple(o.poly for o in found if o is not leaf)),
            new_variable(value),
        )
        lemma = lemma or (None if found[1:] else _by_written_density(search, leaf.poly))
        forward = replaced(value, leaf, point.poly)
        if lemma and (back := undone(search, forward, point, point.poly, leaf.poly)):
            needs = shown(search, identities.undoes(drawn(lemma), point, forward, back))
            image = search.attempt(identities.density_of_image, lemma, point.poly, forward, back, *needs)
            yield restated(search, image, value)


def _marginal(search: ProofSearch, letter: Poly, point: Poly) -> Lemma | None:
    is_fixed = information(search, ()).fixes(point)
    place = point if is_fixed else new_variable(letter, point, shape=point.shape).poly
    stated = (lemma for lemma in known_laws(search) if drawn(lemma).value == letter and drawn(lemma).given)
    for lemma in filter(None, chain(stated, _as_image(search, letter))):
        signs = shown(search, has_density(drawn(lemma).law))
        if mean := search.attempt(rules.marginal_density, lemma, place, *signs):
            value = search.reduce(density(search.ring, [(letter, place)]) - mean.poly)
            if any(part.kind == "expect" for part in value.normal.atoms()) and not _writes_a_mean(search):
                continue
            learn_signs(search, value.normal)
            closed = added(mean, value.lemma) if value.trail else mean
            return closed if is_fixed else search.attempt(means.at_each_outcome, closed, 1, place, point)
    return None


@rewrite("density")
def of_independent(search: ProofSearch, atom: Atom) -> Lemma | None:
    letters = [letter for letter, _ in pairs_of(atom)]
    for position, letter in enumerate(letters if letters[1:] else ()):
        equation = unaffected(search, letter, (), letters[:position] + letters[position + 1 :])
        if lemma := search.attempt(rules.density_of_independent, atom.poly, position, equation):
            return lemma
    return None


@rewrite("density")
def by_chances(search: ProofSearch, atom: Atom) -> Lemma | None:
    """Where the laws give it a value that way, or the claim speaks of chances too."""
    is_known = all(leaf.data in stated_laws(search) for leaf in leaves(search, atom.args[0]))
    has_chance = any(part.style == "probability" for part in subterms(*terms_of(search.scope.fact(CLAIM))))
    if not has_chance and any(
        drawn(law).value == atom.args[0] and not drawn(law).given for law in known_laws(search)
    ):
        return None  # its own law gives it, once the signs of the parameters are known
    lemma = search.attempt(rules.density_by_chances, atom.poly) if is_known or has_chance else None
    if lemma is None or has_chance:
        return lemma
    left = search.reduce(atom.poly - lemma.poly).normal.atoms_within()
    return None if any(part.kind in ("rate", "expect") for part in left) else lemma


@atom_tactic("density", "semidefinite", "invertible")
def signed_density(search: ProofSearch, atom: Atom) -> Lemma | None:
    lemma = search.infer(rules.signed_density, atom.poly)
    return lemma if lemma.kind == "definite" else None


@atom_tactic("density", "semidefinite")
def nonnegative_density(search: ProofSearch, atom: Atom) -> Lemma | None:
    return search.infer(rules.signed_density, atom.poly)
