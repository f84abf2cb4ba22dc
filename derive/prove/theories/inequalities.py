"""Scalar inequalities that take a search: squares, products of facts, roots, logarithms and sums."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import lcm

from flint import fmpq

from derive.kernel.algebra.functions import exp, is_function, log
from derive.kernel.algebra.rebuild import substitute
from derive.kernel.algebra.ring import Poly
from derive.kernel.laws import inequalities, order
from derive.prove.lemmas import Lemma
from derive.prove.scalars import candidates
from derive.prove.scalars.bounds import (
    combined,
    number,
    relevant,
    scalar_facts,
    signed,
    times,
    with_monomials,
    written_squares,
)
from derive.prove.scalars.parts import by_powers, exponent_of, grouped, is_radical, sides
from derive.prove.search import Search
from derive.prove.theories.scalar_signs import by_factors, by_numerator
from derive.prove.theories.signs import square
from derive.prove.theories.sums import Opened, under_one_sum
from derive.prove.theory import tactic

ALLOWANCE = 60_000  # work for one search in all, so that other theories keep theirs
DEEPEST = 6
MOST_TERMS = 120
Method = Callable[[Search, Poly, bool], Lemma | None]


@tactic("semidefinite, harder")
def nonnegative(search: Search, poly: Poly) -> Lemma | None:
    return _attack(search, poly, False)


@tactic("definite")
def positive(search: Search, poly: Poly) -> Lemma | None:
    return _attack(search, poly, True)


def _attack(search: Search, poly: Poly, strict: bool) -> Lemma | None:
    memo, ring = search.memo, search.ring
    depth = memo.get("inequality depth", 0)
    if not poly.is_scalar or not poly.free or len(poly.terms) > MOST_TERMS or depth >= DEEPEST:
        return None
    if depth == 0:
        memo["inequality floor"] = ring.budget - memo.setdefault("inequality allowance", ALLOWANCE)
        _restate_facts(search)
    memo["inequality depth"] = depth + 1
    try:
        for method in _METHODS:
            lemma = method(search, poly, strict) if ring.budget > memo["inequality floor"] else None
            if lemma and (lemma.kind == "definite" or not strict):
                return lemma
        return None
    finally:
        memo["inequality depth"] = depth
        memo["inequality allowance"] = ring.budget - memo["inequality floor"]


def _restate_facts(search: Search) -> None:
    """Learns the known signs again without their roots, logarithms and exponentials."""
    for fact in scalar_facts(search):
        if ("restated", fact.poly) in search.memo or len(fact.poly.terms) < 2:
            continue
        search.memo["restated", fact.poly] = True
        high, low = sides(fact.poly)
        atoms = fact.poly.atoms()
        if any(map(is_radical, atoms)) and (small := search.signed(low)):
            total = search.infer(order.signed_sum, fact, small, small)
            _learn_restated(search, times(search, fact, total))
        if _is_sum_of_logs(fact.poly):
            _learn_restated(search, search.infer(inequalities.exp_increasing, fact, high, low))
        elif _has_exponential(search, fact.poly) and len(fact.poly.terms) <= 3:
            if search.definite(low) and (same := search.about(exp(log(high)) - exp(log(low)), fact)):
                _learn_restated(search, search.infer(inequalities.exp_increasing, same, log(high), log(low)))


def _learn_restated(search: Search, lemma: Lemma) -> None:
    lemma = search.normalised(lemma)
    search.memo["restated", lemma.poly] = True
    search.learn(lemma)


def _is_sum_of_logs(poly: Poly) -> bool:
    return any(is_function(monomial.atom, "log") for _, monomial in poly.split())


def _has_exponential(search: Search, poly: Poly) -> bool:
    return any(exponent_of(search, scalars) for _, scalars in poly.terms)


def _linear(search: Search, poly: Poly, strict: bool) -> Lemma | None:
    bounds = candidates.reduced(
        search, (*candidates.tangents(search, poly), *candidates.summed(search, poly))
    )
    facts = relevant(search, poly, (*bounds, *written_squares(search)))
    return combined(search, poly, with_monomials(search, poly, facts), strict)


def _polynomial(search: Search, poly: Poly, strict: bool) -> Lemma | None:
    """A Positivstellensatz certificate of low degree, by linear programming."""
    facts = relevant(search, poly, written_squares(search))
    bounds = candidates.reduced(
        search, (*candidates.tangents(search, poly), *candidates.summed(search, poly))
    )
    lemmas = [*facts, *bounds]
    lemmas += candidates.multiples(search, poly, lemmas)
    if found := combined(search, poly, with_monomials(search, poly, lemmas), strict):
        return found
    small = [fact for fact in facts if len(fact.poly.terms) <= 4]
    mixed = (times(search, fact, bound) for fact in small[:4] for bound in bounds[:16])
    more = (*lemmas, *candidates.products(search, small), *mixed, *candidates.squares(search, poly, facts))
    return combined(search, poly, with_monomials(search, poly, []) + candidates.reduced(search, more), strict)


def _complete_square(search: Search, poly: Poly, strict: bool) -> Lemma | None:
    """4a (a x² + b x + c) = (2a x + b)² + 4ac - b². Repeated, this is the LDLᵀ of a quadratic form."""
    options = list(_quadratics(search, poly))
    constant = [option for option in options if option[0].constant is not None]
    is_form = all(len(scalars) <= 2 for _, scalars in poly.terms)
    for a, linear in (constant or options)[: 1 if is_form else 2]:
        if (lead := search.definite(a * 4)) is None:
            continue
        done, rest = square(search, linear), lead.poly * poly - linear * linear
        needs_strict = strict and done.kind != "definite"
        found = _complete_square(search, rest, needs_strict) if is_form and rest.free else None
        if found := found or signed(search, rest, needs_strict):
            total = search.infer(order.signed_sum, done, found)
            return search.infer(inequalities.positive_factor_cancels, lead, poly, total)
    return None


def _quadratics(search: Search, poly: Poly) -> Iterator[tuple[Poly, Poly]]:
    """a and 2a x + b, for each power x of an atom in which the polynomial is quadratic."""
    for atom in poly.atoms():
        parts = by_powers(poly, atom)
        half, odd = divmod(max(parts), 2)
        if not odd and half in parts and set(parts) <= {0, half, 2 * half}:
            yield parts[2 * half], parts[2 * half] * atom.poly**half * 2 + parts[half]


def _by_squaring(search: Search, poly: Poly, strict: bool) -> Lemma | None:
    """high - low, where high ≥ 0 is larger than low once both are raised to a power."""
    degrees = [atom.data for atom in poly.atoms() if is_radical(atom)]
    if not degrees:
        return None
    groups = grouped(poly, is_radical)
    known = [lemma for part in groups if (lemma := search.signed(part))]
    plain = [part for part in groups if not any(map(is_radical, part.atoms()))]
    if not known and plain:
        known = [lemma for lemma in [search.signed(plain[0], hard=True)] if lemma]
    if not known:
        return None
    high = search.infer(order.signed_sum, *known)
    low, exponent = high.poly - poly, max(2, max(degrees))
    if len(poly.terms) ** exponent > 20 * MOST_TERMS or not low:
        return None
    gap = high.poly**exponent - low**exponent
    if len(grouped(search.reduce(gap).normal, is_radical)) >= len(groups) + (len(groups) > 2):
        return None
    return search.attempt(inequalities.compare_powers, signed(search, gap, strict), high, low, exponent)


def _by_exponentiating(search: Search, poly: Poly, strict: bool) -> Lemma | None:
    if not all(is_function(monomial.atom, "log") or not monomial.free for _, monomial in poly.split()):
        return None
    scale = lcm(*(int(fmpq(c).q) for c in poly.terms.values()))
    high, low = sides(poly * scale)
    if any(abs(c) * scale > 6 for c in poly.terms.values()):
        return None
    found = search.attempt(
        inequalities.exp_increasing, signed(search, exp(high) - exp(low), strict), high, low
    )
    return found and times(search, number(search, fmpq(1, scale)), found)


def _by_logarithms(search: Search, poly: Poly, strict: bool) -> Lemma | None:
    if len(poly.terms) != 2 or not _has_exponential(search, poly):
        return None
    high, low = sides(poly)
    if not search.definite(high) or not search.definite(low):
        return None
    found = signed(search, log(high) - log(low), strict)
    return search.about(poly, search.attempt(inequalities.exp_increasing, found, log(high), log(low)))


def _term_by_term(search: Search, poly: Poly, strict: bool) -> Lemma | None:
    if not any(atom.kind == "sum" for atom in poly.atoms()):
        return None
    for opened, rest in under_one_sum(search, poly):
        remainder = search.signed(rest)
        if remainder is None:
            continue
        term = signed(search, opened.body, strict and remainder.kind != "definite")
        whole = opened.total(search, term) or (None if strict else _pairwise(search, opened))
        if found := search.about(poly, search.attempt(order.signed_sum, whole, remainder)):
            return found
    return None


def _pairwise(search: Search, outer: Opened) -> Lemma | None:
    """Σᵢ Σⱼ f(i, j), where f(i, j) + f(j, i) ≥ 0: Cauchy-Schwarz with any weights, among others."""
    for inner, rest in under_one_sum(search, outer.body):
        if not rest and (inner.first, inner.last) == (outer.first, outer.last) and inner.index != outer.index:
            swap = {min(inner.index.free): outer.index, min(outer.index.free): inner.index}
            both = search.signed((inner.body + substitute(inner.body, swap)) * fmpq(1, 2), hard=True)
            return outer.total(search, inner.total(search, both))
    return None


_METHODS: tuple[Method, ...] = (
    _linear,
    lambda search, poly, strict: by_factors(search, poly, strict, True),
    lambda search, poly, strict: by_numerator(search, poly, strict, True),
    _by_squaring,
    _complete_square,
    _by_exponentiating,
    _by_logarithms,
    _term_by_term,
    _polynomial,
)


@tactic("invertible")
def strictly_signed(search: Search, poly: Poly) -> Lemma | None:
    """The quick tactics stop at the first sign that they find, which need not be strict."""
    if not poly.is_scalar or len(poly.terms) < 2 or search.signed(poly) is None:
        return None
    return combined(search, poly, with_monomials(search, poly, relevant(search, poly)), strict=True)
