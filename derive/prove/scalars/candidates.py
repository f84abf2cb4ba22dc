"""Nonnegative things that may add up to a given scalar: products of facts, squares, tangents and sums."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, combinations_with_replacement, islice, permutations

from flint import fmpq

from derive.kernel.algebra.functions import is_function, log
from derive.kernel.algebra.ring import Poly, Scalars, reciprocal
from derive.kernel.laws import inequalities
from derive.prove.lemmas import Lemma
from derive.prove.rewriting import quotient
from derive.prove.scalars.bounds import plain_square, relevant, times
from derive.prove.scalars.parts import exponent_of
from derive.prove.search import Search
from derive.prove.theories.sums import under_one_sum

MOST_PAIRED = 12  # facts that are multiplied by each other
MOST_TRIPLED = 4
MOST_MULTIPLES = 150
MOST_HALVES = 8  # monomials whose sums and differences are squared
MOST_EXPONENTS = 6
_RATIOS = (1, -1, 2, -2, fmpq(1, 2), fmpq(-1, 2))


def reduced(search: Search, lemmas: Iterable[Lemma | None]) -> list[Lemma]:
    """The distinct normal forms."""
    found: dict[Poly, Lemma] = {}
    for lemma in lemmas:
        if lemma is not None:
            search.ring.spend(8)
            normal = search.normalised(lemma)
            if normal.poly.constant is None and (normal.poly not in found or normal.kind == "definite"):
                found[normal.poly] = normal
    return list(found.values())


def products(search: Search, facts: list[Lemma]) -> Iterator[Lemma]:
    for pair in combinations_with_replacement(facts[:MOST_PAIRED], 2):
        yield times(search, *pair)
    for triple in combinations_with_replacement(facts, 3) if len(facts) <= MOST_TRIPLED else ():
        yield times(search, *triple)


def multiples(search: Search, poly: Poly, facts: list[Lemma], rounds: int = 2) -> list[Lemma]:
    """Facts times signed monomials, where that makes a term of the polynomial or of an earlier multiple."""
    ring = search.ring
    found: dict[tuple[Lemma, Scalars], Lemma | None] = {}
    wanted = dict.fromkeys(scalars for _, scalars in poly.terms)
    for _ in range(rounds):
        for target in list(wanted):
            ring.spend(len(facts))
            for fact in facts:
                for _, scalars in fact.poly.terms:
                    rest = quotient(target, scalars) if scalars else None
                    if rest and (fact, rest) not in found and len(found) < MOST_MULTIPLES:
                        factor = search.signed(ring.scalars(rest)) or search.signed(-ring.scalars(rest))
                        lemma = found[fact, rest] = factor and search.normalised(times(search, factor, fact))
                        wanted.update(dict.fromkeys(own for _, own in lemma.poly.terms) if lemma else {})
    return [lemma for lemma in found.values() if lemma]


def squares(search: Search, poly: Poly, facts: list[Lemma]) -> Iterator[Lemma | None]:
    """m (a + c b)², where m a² and m b² are terms in sight, and the same of single atoms."""
    ring = search.ring
    equations = [rule.lemma for rules in search.rewriter.scalar_rules.values() for rule in rules]
    sources = [poly, *(lemma.poly for lemma in (*facts, *equations) if lemma.poly.free & poly.free)]
    classes: dict[Scalars, dict[Scalars, None]] = {(): {(): None}}
    for source in sources:
        for _, scalars in source.terms:
            counts = sorted(Counter(scalars).items())
            odd = tuple(atom for atom, count in counts if count % 2)
            half = tuple(atom for atom, count in counts for _ in range(count // 2))
            classes.setdefault(odd, {})[half] = None
    classes[()].update(dict.fromkeys((atom.id,) for atom in poly.atoms() if atom.kind == "root"))
    for odd, halves in classes.items():
        weight = search.signed(ring.scalars(odd)) if len(halves) > 1 else None
        if weight is None:
            continue
        roots = [ring.scalars(half) for half in islice(halves, MOST_HALVES)]
        yield from (times(search, weight, plain_square(search, half)) for half in roots)
        for first, second in combinations(roots, 2):
            for c in _ratios(poly, weight.poly, first, second, len(roots)):
                yield times(search, weight, plain_square(search, first + second * c))


def _ratios(poly: Poly, weight: Poly, first: Poly, second: Poly, crowd: int) -> Iterable[object]:
    """Small numbers, and those that complete the square of either monomial."""
    a, b, c = (poly.terms.get(next(iter((weight * x).terms))) for x in (first**2, first * second, second**2))
    own = [b * reciprocal(2 * a)] if a and b else []
    own += [2 * c * reciprocal(b)] if b and c else []
    return dict.fromkeys(map(fmpq, (*_RATIOS[: 6 if crowd <= 4 else 2], *own)))


def tangents(search: Search, poly: Poly) -> Iterator[Lemma]:
    """exp u ≥ (1 + u - v) exp v, for the exponents and the logarithms u and v that are in sight."""
    ring = search.ring
    if not any(is_function(atom, "exp", "log") for atom in poly.atoms_within()):
        return
    exponents = [ring.zero, *(exponent_of(search, scalars) for _, scalars in poly.terms)]
    logs = {atom.id for atom in poly.atoms() if is_function(atom, "log")}
    points = [ring.zero]
    for atom in list(ring.atoms) if logs else ():
        if is_function(atom, "log") and atom.free and atom.free <= poly.free:
            value = search.reduce(log(atom.args[0])).normal
            if logs.intersection(part.id for part in value.atoms()):
                points.append(value)
    for group, scaled in ((exponents, True), (points, False)):
        for high, low in permutations(list(dict.fromkeys(group))[:MOST_EXPONENTS], 2):
            nonzero = search.invertible(high - low)
            bound = search.infer(inequalities.exp_above_tangent, high - low, *[nonzero] * bool(nonzero))
            yield bound
            if scaled and low:
                yield times(search, bound, search.infer(inequalities.positive_exponential, low))


def summed(search: Search, poly: Poly) -> Iterator[Lemma | None]:
    """Sums of what is known of the terms, such as Σ (λ - dᵢ) bᵢ² for Σ dᵢ bᵢ²."""
    if not any(atom.kind == "sum" for atom in poly.atoms()):
        return
    for opened, _ in under_one_sum(search, poly):
        body = search.reduce(opened.body).normal
        facts = relevant(search, body, reduced(search, tangents(search, body)))
        facts = [fact for fact in facts if opened.index.free <= fact.poly.free]
        for lemma in (*facts, *multiples(search, body, facts, 1)):
            yield opened.total(search, lemma)
