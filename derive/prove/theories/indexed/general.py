"""Hypotheses for all x: their instances, their derivatives, and what they say of the coefficients of x."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.kernel import Refusal
from derive.kernel.algebra.degrees import is_polynomial
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.algebra.rebuild import substitute
from derive.kernel.laws import general, order
from derive.kernel.optima.smoothness import singularities
from derive.prove.lemmas import Lemma
from derive.prove.optima.points import MOST_WRITTEN, quadratic_part, written_points
from derive.prove.scalars.parts import is_radical, sides
from derive.prove.search import ProofSearch
from derive.prove.theories.indexed.quantifiers import general_atoms, quantify
from derive.prove.theory import notice, reaction
from derive.terms import UNIT, Origin

MOST_INSTANCES = 60  # for one search
CALLS = ("apply", "partial")


def _head(call: Atom) -> object:
    return call.data[0] if call.kind == "partial" else call.data


@reaction("general")
def consequences(search: ProofSearch, lemma: Lemma) -> None:
    seen = search.memo.setdefault("general", {})
    if (lemma.kind, lemma.poly) in seen:
        return
    seen[lemma.kind, lemma.poly] = lemma
    x = general_atoms(lemma.poly)[0]
    if lemma.kind in ("definite", "semidefinite") and not lemma.poly.is_scalar:
        quantify(search, search.infer(order.signed_is_symmetric, lemma))
    if lemma.poly.is_scalar and any(is_radical(atom) and x.id in atom.free for atom in lemma.poly.atoms()):
        quantify(search, _squared(search, lemma))
    if any(atom.kind in CALLS and x.id in atom.free for atom in lemma.poly.atoms_within()):
        for call in list(search.memo.get("calls", ())):
            _at_call(search, lemma, call)
        return
    for found in _of_coefficients(search, lemma, x):
        quantify(search, found)
    if lemma.kind != "zero" or not is_polynomial(lemma.poly, x):
        points = [point for point in written_points(search, x.shape) if not general_atoms(point)]
        for point in points[:MOST_WRITTEN]:
            quantify(search, _instance(search, lemma, x, point))


def _instance(search: ProofSearch, lemma: Lemma, x: Atom, point: Poly) -> Lemma | None:
    is_excluded = x.data.origin is Origin.ANY_NONZERO
    nonzero = [search.definite(search.ring.trace(point.T * point))] if is_excluded else []
    with suppress(Refusal):
        return search.infer(general.particular, lemma, x.poly, point, *nonzero) if all(nonzero) else None
    return None


def _of_coefficients(search: ProofSearch, lemma: Lemma, x: Atom) -> Iterator[Lemma | None]:
    """An identity in x holds of each coefficient, and a quadratic form has the sign of its matrix."""
    ring, poly = search.ring, lemma.poly
    if lemma.kind == "zero":
        yield _instance(search, lemma, x, ring.zeros(x.shape))
        slope = (
            search.attempt(general.differentiated, lemma, x.poly, x.poly) if is_polynomial(poly, x) else None
        )
        yield slope
        if slope is None and x.shape.is_square:
            yield _instance(search, lemma, x, ring.identity(x.shape.rows))
        if slope is None:
            row = search.spare_index(poly)
            places = zip(x.shape, (row, search.spare_index(poly, row)), strict=True)
            left, right = (
                ring.one if length == UNIT else ring.unit_vector(length, at) for length, at in places
            )
            yield _instance(search, lemma, x, left * right.T)
    elif poly.is_scalar and (form := quadratic_part(search, poly, x)):
        yield search.attempt(general.signed_form, lemma, x.poly, form.square)


def _squared(search: ProofSearch, lemma: Lemma) -> Lemma | None:
    """A relation between two lengths, as one between their squares."""
    high, low = sides(lemma.poly)
    if lemma.kind == "zero":
        product: Lemma | None = search.times(high + low, lemma)
    else:
        product = search.attempt(order.signed_multiple, search.signed(high + low), lemma)
    squared = search.normalised(product) if product else None
    return squared if squared and not any(map(is_radical, squared.poly.atoms())) else None


@notice(*CALLS)
def at_each_call(search: ProofSearch, atom: Atom) -> bool:
    if not general_atoms(atom.poly):
        search.memo.setdefault("calls", []).append(atom)
        for lemma in list(search.memo.get("general", {}).values()):
            _at_call(search, lemma, atom)
    return True


def _at_call(search: ProofSearch, lemma: Lemma, call: Atom) -> None:
    """The fact at the arguments of a call of its function, differentiated as often as the call is."""
    done = search.memo.setdefault("general instances", set())
    wanted = (atom for goal in search.scope.goals for atom in goal.poly.atoms_within())
    if len(_taken(call)) > max((len(_taken(atom)) for atom in wanted), default=0):
        return  # a differential equation would go on for ever
    for pattern in lemma.poly.atoms_within():
        if (
            pattern.kind not in CALLS
            or _head(pattern) is not _head(call)
            or len(pattern.args) != len(call.args)
        ):
            continue
        letters = [arg.atom if arg.atom in general_atoms(arg) else None for arg in pattern.args]
        values = {x: value for x, value in zip(letters, call.args, strict=True) if x is not None}
        taken = [letters[at] for at in _further(call, pattern)]
        key = (lemma.poly, tuple(values.items()), tuple(taken))
        if values and key not in done and len(done) < MOST_INSTANCES:
            done.add(key)
            for count in range(len(taken) + 1 if lemma.kind == "zero" else 1):
                quantify(search, _differentiated(search, lemma, taken[:count], values))


def _taken(call: Atom) -> list[int]:
    return list(call.data[1]) if call.kind == "partial" else []


def _further(call: Atom, pattern: Atom) -> list[int]:
    """The arguments in which the call is differentiated more often than the pattern."""
    taken = _taken(call)
    for at in _taken(pattern):
        if at in taken:
            taken.remove(at)
    return taken


def _differentiated(
    search: ProofSearch, lemma: Lemma, taken: list[Atom | None], values: dict[Atom, Poly]
) -> Lemma | None:
    found: Lemma | None = lemma
    for count, x in enumerate(taken, 1):
        if x is None or found is None:
            return None
        point = values[x] if count == len(taken) else x.poly
        try:
            singular = [substitute(part, {x.id: point}) for part in singularities(found.poly, x)]
        except Refusal:
            return None
        found = search.attempt(
            general.differentiated, found, x.poly, point, *map(search.invertible, singular)
        )
    for x, value in values.items():
        found = _instance(search, found, x, value) if found else None
    return found
