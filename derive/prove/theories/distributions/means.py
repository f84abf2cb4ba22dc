"""The mean of a function of something whose law is known."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from derive.kernel import Refusal
from derive.kernel.algebra.degrees import is_polynomial
from derive.kernel.algebra.functions import exp
from derive.kernel.algebra.indicators import indicator, is_condition
from derive.kernel.algebra.poly import Atom, Poly, reciprocal
from derive.kernel.calculus.atoms import new_variable
from derive.kernel.laws import moments
from derive.kernel.laws.gaussians import degree
from derive.kernel.probability import means
from derive.kernel.probability.averages import average
from derive.kernel.probability.normals import stacked
from derive.kernel.probability.reading import at, drawn
from derive.kernel.scope import CLAIM
from derive.prove.lemmas import Lemma, added, combination
from derive.prove.scalars.parts import exponent_of
from derive.prove.search import ProofSearch
from derive.prove.theories.distributions.derived import law_of, law_of_extreme
from derive.prove.theories.distributions.guesses import undone
from derive.prove.theories.distributions.normals import in_stack
from derive.prove.theories.distributions.outcomes import Possibility
from derive.prove.theories.distributions.quantities import (
    Given,
    affine_in,
    by_random_part,
    information,
    learn_signs,
    leaves,
    replaced,
    stated_laws,
)
from derive.prove.theories.distributions.stated import known_laws
from derive.terms import UNIT, Gaussian, subject, terms_of

UNEVALUATED = ("integral", "series")


def mean_by_law(search: ProofSearch, atom: Atom) -> Lemma | None:
    """E[g(T)], for a part T that has a law. An integral stays only if the claim has one."""
    if not stated_laws(search):
        return None
    # The searches that an integral starts would meet this mean again, in what they know.
    outer = search.scope.memo.get("averaging")
    if outer not in (None, search):
        return None
    search.scope.memo["averaging"] = search
    try:
        return _by_law(search, atom)
    finally:
        search.scope.memo["averaging"] = outer


def _by_law(search: ProofSearch, atom: Atom) -> Lemma | None:
    monomial, given = atom.args[0], atom.args[1:]
    laws = stated_laws(search)
    found = leaves(search, monomial, given)
    if not found or any(leaf.data not in laws for leaf in found) or _has_stated_moments(search, atom, found):
        return None
    inner = monomial.atoms_within()
    is_unknown = any(
        part.kind == "apply" and part not in found and leaves(search, part.poly, given) for part in inner
    )
    if any(part.kind == "probe" for part in inner) or (is_unknown and not _may_stay(search, found)):
        return None
    if same := _under_one_law(search, atom):  # they cancel, so neither needs a value
        return same if same.poly.atoms()[0] is atom else None
    for lemma in _written_out(search, atom):
        if closed := _evaluated(search, atom, lemma):
            return closed
        if _writes_integral(search):
            return lemma
    return None


def _written_out(search: ProofSearch, atom: Atom, *guesses: tuple[Poly, Atom, Poly]) -> Iterator[Lemma]:
    """Lemmas that give a mean as an integral or a sum against the law of some part of it."""
    monomial, given = atom.args[0], atom.args[1:]
    found = leaves(search, monomial, given)
    for value, point, body in chain(guesses, _as_functions(search, monomial, given, found)) if found else ():
        try:
            lemma = _mean(search, law_of(search, value, given), body, point)
            same = search.zero(monomial - at(body, point, value)) if lemma else None
        except Refusal:
            continue
        if lemma and same:
            yield added(lemma, search.infer(moments.expected, same, *given)) if same.poly else lemma


def _under_one_law(search: ProofSearch, atom: Atom) -> Lemma | None:
    """If the claim compares this chance with one that is the same integral: that the two are equal.

    The first term of the lemma is the chance that has more letters.
    """
    goal, *others = search.scope.goals
    atoms = goal.poly.atoms() if goal.kind == "zero" and not others else []
    are_chances = all(part.kind == "expect" and is_condition(part.args[0].atom or part) for part in atoms)
    if len(atoms) != 2 or not are_chances:
        return None
    if atom not in atoms:  # it may be the reduced form of one of them
        own = set(leaves(search, atom.args[0])), atom.args[1:]
        atoms = [
            atom if (set(leaves(search, each.args[0])), each.args[1:]) == own else each for each in atoms
        ]
    if atoms.count(atom) != 1:
        return None
    kept, gone = sorted(atoms, key=lambda part: len(leaves(search, part.args[0], part.args[1:])))
    other = next(_written_out(search, kept), None)
    ways = _written_out(search, gone, *_at_same_level(search, gone, kept))
    for one in islice(ways, 3) if other else ():  # that guess, a quantity, and its negative
        if other and one.poly - other.poly == gone.poly - kept.poly:
            return combination(gone.poly - kept.poly, [(1, (), (), one, ()), (-1, (), (), other, ())])
    return None


def _at_same_level(search: ProofSearch, chance: Atom, other: Atom) -> Iterator[tuple[Poly, Atom, Poly]]:
    """P(1 − x ≤ t) as a chance of 1 − x, to go with P(y ≤ t): the quantity, a variable and the test."""
    own, test = chance.args[0].atom, other.args[0].atom
    letters = leaves(search, other.args[0], other.args[1:])
    if not own or not test or own.data != test.data or len(letters) != 1 or not letters[0].poly.is_scalar:
        return
    is_scalar = own.kind == test.kind == "indicator" and own.args[0].is_scalar and test.args[0].is_scalar
    line = affine_in(search, test.args[0], letters[0].poly, ()) if is_scalar else None
    if line and line[0].constant:
        point = new_variable(*other.args)
        value = (own.args[0] - line[1]) * reciprocal(line[0].constant)
        yield value, point, replaced(other.args[0], letters[0], point.poly)


def _is_open(search: ProofSearch, poly: Poly) -> bool:
    return any(
        atom.kind in UNEVALUATED or (atom.kind == "sum" and not information(search, ()).fixes(*atom.args[1:]))
        for atom in poly.atoms_within()
    )


def _evaluated(search: ProofSearch, atom: Atom, lemma: Lemma) -> Lemma | None:
    """The lemma, or one that goes on from it, if it gives the mean a value without integrals."""
    mean = atom.poly - lemma.poly
    if not _is_open(search, mean):
        return lemma
    if information(search, ()).fixes(mean):
        return None if _is_open(search, search.reduce(mean).normal) else lemma
    outcome = Possibility(search, mean)
    reduction = outcome.inside.reduce(outcome.poly)
    value = outcome.in_general(reduction.lemma) if reduction.trail else None
    if value is None or _is_open(search, mean - value.poly):
        return None
    learn_signs(search, mean - value.poly)
    return added(lemma, value)


def _writes_integral(search: ProofSearch) -> bool:
    return any(term.contains("integral", "series", "average") for term in terms_of(search.scope.fact(CLAIM)))


def _may_stay(search: ProofSearch, found: list[Atom]) -> bool:
    """Whether the mean of an unknown function is worth writing out."""
    facts = (fact for leaf in found for fact in stated_laws(search)[leaf.data])
    return _writes_integral(search) or any(
        fact.law.data in ("categorical", "Bernoulli", "binomial") for fact in facts
    )


def _has_stated_moments(search: ProofSearch, atom: Atom, found: list[Atom]) -> bool:
    """Whether this is a polynomial in normal letters, which their hypotheses and Stein's lemma settle."""
    monomial, given = atom.args[0], atom.args[1:]
    facts = [fact for leaf in found for fact in stated_laws(search)[leaf.data]]
    power = degree(monomial, [leaf.data for leaf in found], information(search, given))
    if not all(isinstance(fact, Gaussian) for fact in facts) or power == float("inf"):
        return False
    if any(subject(fact.term).op != "symbol" for fact in facts):
        return False
    stated = {search.scope.translate(condition) for fact in facts for condition in fact.given}
    return set(given) <= stated


def _as_functions(
    search: ProofSearch, monomial: Poly, given: Given, found: list[Atom]
) -> Iterator[tuple[Poly, Atom, Poly]]:
    """Ways to see the monomial as g(T): each T, a new variable t, and g(t)."""
    ring, held = search.ring, information(search, given)
    inner = [a for a in monomial.atoms_within() if a.free <= monomial.free and not held.fixes_atom(a)]
    parts = [atom.poly for atom in inner if atom in found or atom.kind in ("trace", "sum")]
    parts += (atom.args[0] for atom in inner if atom.kind in ("indicator", "function", "root", "inverse"))
    if (outer := monomial.atom) and outer.kind == "indicator" and outer.args[0].is_scalar:
        terms, point = by_random_part(outer.args[0], held), new_variable(monomial, *given)
        value = ring.total(outer.shape, (term * weight for term, weight in terms.items()))
        for side in (1, -1) if found[0].poly not in (value, -value) else ():
            yield value * side, point, indicator(outer.data, outer.args[0] - value + point.poly * side)
    for extreme in (atom for atom in inner if atom.kind == "greatest" and not given):
        lemma, point = law_of_extreme(search, extreme), new_variable(monomial)
        if lemma and (line := affine_in(search, extreme.poly, drawn(lemma).value, ())):
            yield drawn(lemma).value, point, replaced(monomial, extreme, line[0] * point.poly + line[1])
    for known in map(drawn, known_laws(search) if len(found) == 1 and found[0].poly.is_scalar else ()):
        if known.value.is_scalar and known.value != found[0].poly and leaves(search, known.value) == found:
            point = new_variable(monomial, *given)
            back = undone(
                search, replaced(known.value, found[0], point.poly), point, point.poly, found[0].poly
            )
            if back:
                yield known.value, point, replaced(monomial, found[0], back)
    for part in dict.fromkeys(parts):
        terms = by_random_part(part, held)
        lead = next((term.atom for term, weight in terms.items() if term.atom and weight.constant), None)
        if lead is None:
            continue
        scale = reciprocal(terms[lead.poly].constant)
        value = ring.total(part.shape, (term * weight * scale for term, weight in terms.items()))
        point = new_variable(monomial, *given, shape=lead.shape)
        body = replaced(monomial, lead, point.poly - value + lead.poly)
        if held.fixes(body):
            yield value, point, body
    point = new_variable(monomial, *given)
    if len(found) > 1 and monomial.is_scalar:
        ((_, scalars),) = monomial.terms
        if all(exponent_of(search, (scalar,)) for scalar in scalars):
            yield exponent_of(search, scalars), point, exp(point.poly)

    if len(found) > 1 and all(leaf.shape.cols == UNIT and leaf.free <= monomial.free for leaf in found):
        value = stacked([leaf.poly for leaf in found])
        point = new_variable(monomial, *given, shape=value.shape)
        body = in_stack(monomial, found, point.poly)
        is_normal = all(
            isinstance(fact, Gaussian) for leaf in found for fact in stated_laws(search)[leaf.data]
        )
        if is_normal and is_polynomial(body, point):
            yield value, point, body


def _mean(search: ProofSearch, lemma: Lemma | None, body: Poly, point: Atom) -> Lemma | None:
    if lemma is None:
        return None
    known, signs = drawn(lemma), []

    def is_definite(poly: Poly) -> bool:
        sign = search.definite(poly)
        signs.extend([sign] if sign else [])
        return sign is not None

    average(body, point, known.law, is_definite)
    return search.attempt(means.mean_under_law, lemma, body, point.poly, *signs)
