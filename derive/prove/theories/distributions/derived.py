"""The law of a quantity, built up from those of its parts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations

from derive.kernel import Refusal
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.calculus.atoms import new_variable
from derive.kernel.probability import closure, conditioning, samples
from derive.kernel.probability.reading import Drawn, drawn
from derive.prove.lemmas import Lemma
from derive.prove.search import ProofSearch
from derive.prove.theories.distributions import normals as jointly
from derive.prove.theories.distributions.guesses import conjugate, parts_of
from derive.prove.theories.distributions.quantities import (
    Given,
    affine_in,
    by_random_part,
    information,
    leaves,
    restated,
    shown,
    stated_laws,
    with_reduced_law,
)
from derive.prove.theories.distributions.samples import families
from derive.prove.theories.distributions.stated import known_laws, under
from derive.prove.theories.indexed.sums import Opened, under_one_sum
from derive.terms import UNIT, Gaussian

DEEPEST = 6  # laws inside laws


def law_of(search: ProofSearch, value: Poly, given: Given = ()) -> Lemma | None:
    """A lemma that gives the law of just this value under just these conditions, or None."""
    found = leaves(search, value, given)
    if not found or any(leaf.data not in stated_laws(search) for leaf in found):
        return _unreduced(search, value, given) if found else None
    answers: dict[tuple[Poly, Given], tuple[Lemma | None, object]] = search.memo.setdefault("laws", {})
    asking: list[tuple[Poly, Given]] = search.memo.setdefault("laws asked for", [])
    key, state = (value, given), (search.rewriter.version, len(known_laws(search)))
    lemma, asked_at = answers.get(key, (None, None))
    if not lemma and asked_at != state and key not in asking and len(asking) < DEEPEST:
        asking.append(key)
        try:
            search.ring.spend(20)
            lemma = _unreduced(search, value, given) or _first_of(_METHODS, search, value, given)
        finally:
            asking.pop()
        answers[key] = lemma, state
    return with_reduced_law(search, lemma)


def _unreduced(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    """A stated law, or that of the value's reduced form."""
    normal = search.reduce(value).normal
    for lemma in known_laws(search):
        if drawn(lemma).value == value and (found := under(search, lemma, given)):
            return found
    return restated(search, law_of(search, normal, given), value) if normal != value else None


def _first_of(methods: tuple[Callable[..., Lemma | None], ...], *arguments: object) -> Lemma | None:
    for method in methods:
        try:
            if lemma := method(*arguments):
                return lemma
        except Refusal:
            continue
    return None


def as_image_of(search: ProofSearch, value: Poly, lemma: Lemma | None) -> Lemma | None:
    """The law of the value, if it is an affine image of what the lemma is about."""
    if lemma is None or drawn(lemma).value == value:
        return lemma
    known = drawn(lemma)
    found = affine_in(search, value, known.value, known.given)
    if found is None:
        return None
    slope, shift = found
    if slope != search.ring.one or shift:
        if known.family is None:
            return None
        is_rising = not search.definite(-slope)
        needs = shown(search, closure.affine_image(known, slope, shift, is_rising).needs)
        lemma = search.attempt(closure.law_of_affine_image, lemma, slope, shift, is_rising, *needs)
    return with_reduced_law(search, restated(search, lemma, value))


def _of_stated(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    for lemma in known_laws(search):
        known = drawn(lemma)
        is_alike = known.value.shape == value.shape and affine_in(search, value, known.value, given)
        if is_alike and (found := as_image_of(search, value, under(search, lemma, given))):
            return found
    return None


def _under_matrix(search: ProofSearch, value: Poly, lemma: Lemma | None) -> Lemma | None:
    """The law of a matrix times the vector, or the stack of letters, that the lemma is about."""
    if lemma is None or drawn(lemma).family not in ("normal", "shifted t"):
        return None
    known = drawn(lemma)
    point = new_variable(value, lemma.poly, shape=known.value.shape)
    form = jointly.in_stack(
        value, [atom for atom in known.value.atoms() if atom.kind == "symbol"], point.poly
    )
    slope = (
        jointly.regression_in(form, (point.poly,)) if information(search, known.given).fixes(form) else None
    )
    if slope is None:
        return None
    shift = form - slope * point.poly
    needs = shown(search, closure.affine_image(known, slope, shift, True).needs)
    image = search.attempt(closure.law_of_affine_image, lemma, slope, shift, True, *needs)
    return with_reduced_law(search, restated(search, image, value))


def _of_stack(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    """Letters that have a law only together."""
    own = leaves(search, value)
    for lemma in known_laws(search):
        known = drawn(lemma)
        is_stack = known.value.atom is None and all(leaf in known.value.atoms() for leaf in own)
        if is_stack and (found := _under_matrix(search, value, under(search, lemma, given))):
            return found
    return None


def _of_normals(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    found = leaves(search, value, given)
    if not any(isinstance(fact, Gaussian) for leaf in found for fact in stated_laws(search)[leaf.data]):
        return None
    return jointly.normal_law(search, value, given) or _of_form(search, value, given)


def _of_form(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    if len(given) == 1 and (lemma := jointly.given_a_form(search, value, given[0])):
        return lemma
    form = jointly.as_form(search, value, given)
    if form is None:
        return None
    vector, matrix = form
    normal = law_of(search, vector, given) if vector.atom and vector.atom.kind != "sum" else None
    return jointly.quadratic_law(search, value, matrix, normal or jointly.normal_law(search, vector, given))


def _under_other_conditions(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    """Without the conditions, or under those that the laws of its letters have."""
    own = leaves(search, value)
    stated = (drawn(lemma) for lemma in known_laws(search))
    options = [(), *(known.given for known in stated if any(leaf.poly == known.value for leaf in own))]
    for other in dict.fromkeys(options):
        if set(other) != set(given) and (lemma := under(search, law_of(search, value, other), given)):
            return lemma
    return None


def _of_matrix_image(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    """An entry of a random vector or matrix, or a constant matrix times such a vector."""
    ring, (leaf, *others) = search.ring, leaves(search, value, given)
    whole = None if others or leaf.poly.is_scalar or leaf.poly == value else law_of(search, leaf.poly, given)
    if whole is None:
        return None
    known, held = drawn(whole), information(search, given)
    if image := _under_matrix(search, value, whole):
        return image
    for letter in (ring.atoms[a] for atom in value.atoms() if atom.kind == "trace" for a in atom.data):
        if UNIT in letter.shape and held.fixes_atom(letter):
            vector = letter.poly if letter.shape.cols == UNIT else letter.poly.T
            needs = shown(search, closure.marginal(known, vector).needs)
            return as_image_of(search, value, search.attempt(closure.law_of_entry, whole, vector, *needs))
    return None


def _of_indexed_sum(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    ring, held = search.ring, information(search, given)
    parts = by_random_part(value, held)
    if (
        (given and not any(families(search, given)))
        or not value.is_scalar
        or not all(part.atom and part.atom.kind in ("sum", "trace") for part in parts)
    ):
        return None
    lengths = [
        (ring.one, ring.size(leaf.shape.rows)) for leaf in leaves(search, value) if leaf.kind == "symbol"
    ]
    for whole in (value, *parts) if len(parts) == 1 else (value,):
        for (body, index, first, last), rest in under_one_sum(search, whole, *lengths):
            term = law_of(search, body, given) if held.fixes(rest) else None
            for source, which in families(search, given) if term else ():
                total = search.attempt(samples.law_of_sum, source, which, term, index, first, last)
                if found := as_image_of(search, value, total):
                    return found
    return None


def law_of_extreme(search: ProofSearch, atom: Atom) -> Lemma | None:
    """The law of an affine image of a "greatest" atom."""
    body, *span = Opened.of(search, atom)
    for side in (1, -1):
        term = law_of(search, body * side)
        for source, which in families(search) if term else ():
            if lemma := search.attempt(samples.law_of_extreme, source, which, term, side, *span):
                return lemma
    return None


def _of_extreme(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    atom = next((atom for atom in value.atoms() if atom.kind == "greatest"), None)
    return as_image_of(search, value, law_of_extreme(search, atom)) if atom and not given else None


def _matching(search: ProofSearch, value: Poly, *parts: Drawn) -> Iterator[tuple[int, closure.Image]]:
    for which in range(len(closure.images(*parts))):
        try:
            found = closure.image(which, *parts)
        except Refusal:
            continue
        if found.value.shape == value.shape and affine_in(search, value, found.value, parts[0].given):
            yield which, found


def _of_function(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    """A function in the table, of one part or of two independent ones."""
    laws = [lemma for part in parts_of(search, value, given) if (lemma := law_of(search, part, given))]
    for lemma in laws:
        for which, found in _matching(search, value, drawn(lemma)):
            image = search.attempt(closure.law_of_function, which, lemma, *shown(search, found.needs))
            if result := as_image_of(search, value, image):
                return result
    for first, second in permutations(laws, 2):
        one, other = drawn(first), drawn(second)
        for which, _ in _matching(search, value, one, other):
            finer = (*given, one.value)
            apart = under(search, second, finer) or law_of(search, other.value, finer)
            needs = shown(search, closure.image(which, one, drawn(apart)).needs) if apart else []
            image = search.attempt(closure.law_of_pair, which, first, apart, *needs)
            if result := as_image_of(search, value, image):
                return result
    return None


def _of_binary(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    if not value.is_scalar or not any(atom.kind == "indicator" for atom in value.atoms()):
        return None
    lemma = search.attempt(closure.law_of_binary, value, search.zero(value * value - value), *given)
    return with_reduced_law(search, lemma)


def _posterior(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    for seen in given:
        rest = tuple(other for other in given if other != seen)
        stated = (
            lemma
            for lemma in known_laws(search)
            if drawn(lemma).value == seen and value in drawn(lemma).given
        )
        likelihood = under(search, next(stated, None), (*rest, value))
        first = law_of(search, value, rest) if likelihood else None
        if first is None or likelihood is None or None in (drawn(first).family, drawn(likelihood).family):
            continue
        prior, data = drawn(first), drawn(likelihood)
        if own := conjugate(search, prior, data):
            odds = search.reduce(conditioning.log_odds(prior, data, own))
            signs = shown(search, conditioning.nowhere_zero(prior, data))
            return search.attempt(conditioning.posterior, first, likelihood, own, odds.lemma, *signs)
    return None


def _given_a_total(search: ProofSearch, value: Poly, given: Given) -> Lemma | None:
    first = law_of(search, value) if len(given) == 1 and given[0].shape == value.shape else None
    if first is None or drawn(first).family != "Poisson":
        return None
    return search.attempt(closure.share_of_count, first, law_of(search, given[0] - value, (value,)))


_METHODS = (
    _of_stated,
    _of_stack,
    _of_normals,
    _posterior,
    _given_a_total,
    _of_matrix_image,
    _of_indexed_sum,
    _of_extreme,
    _of_function,
    _of_binary,
    _under_other_conditions,
)
