"""Products and extremes over the members of an independent family."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive.kernel.algebra.functions import exp
from derive.kernel.algebra.indicators import indicator, tested
from derive.kernel.algebra.poly import Atom, Coefficient, Poly, reciprocal
from derive.kernel.algebra.products import indexed_product
from derive.kernel.algebra.rebuild import substitute
from derive.kernel.algebra.sums import Range
from derive.kernel.laws import moments
from derive.kernel.optima import conditions
from derive.kernel.probability import samples
from derive.prove.lemmas import Lemma, added, linear
from derive.prove.scalars.parts import exponent_of, is_absolute
from derive.prove.search import ProofSearch
from derive.prove.theories.distributions.outcomes import Possibility
from derive.prove.theories.distributions.quantities import leaves
from derive.prove.theories.indexed.sums import Opened, under_one_sum
from derive.prove.theories.probability import independence
from derive.prove.theory import rewrite


def families(search: ProofSearch, given: Sequence[Poly] = ()) -> Iterator[tuple[int, int]]:
    """Each hypothesis of independence under these conditions, with the position of each member in it."""
    for source, members in independence.independences(search, given):
        yield from ((source, which) for which in range(len(members)))


def _as_product(search: ProofSearch, monomial: Poly) -> Opened | None:
    ring, ((_, scalars),) = search.ring, monomial.terms
    others = [ring.atoms[scalar] for scalar in scalars if not exponent_of(search, (scalar,))]
    if any(atom.kind != "product" or atom.args[1:] != others[0].args[1:] for atom in others):
        return None
    spans = [(atom.args[1], atom.args[2]) for atom in others[:1]]
    for whole, rest in under_one_sum(search, exponent_of(search, scalars), *spans):
        if not rest and whole.index.free.isdisjoint(monomial.free):
            factors = (substitute(atom.args[0], {atom.data[0]: whole.index}) for atom in others)
            return whole._replace(body=exp(whole.body) * ring.product(factors))
    return None


@rewrite("expect")
def product_of_means(search: ProofSearch, atom: Atom) -> Lemma | None:
    monomial, *given = atom.args
    is_folded = any(part.kind in ("product", "function", "inverse") for part in monomial.atoms())
    whole = _as_product(search, monomial) if is_folded and monomial.is_scalar and not given else None
    if whole is None:
        return None
    for source, which in families(search):
        if lemma := search.attempt(samples.mean_of_product, source, which, *whole):
            product = indexed_product(whole.body, Range(min(whole.index.free), whole.first, whole.last))
            same = search.attempt(moments.expected, search.zero(monomial - product))
            return added(lemma, same) if same else None
    return None


def _threshold(mean: Atom, is_wanted: Callable[[Atom], bool]) -> tuple[str, Poly, Atom, Coefficient] | None:
    """For the chance of an inequality: its test, what it tests, and a wanted term of that with its weight."""
    condition = mean.args[0].atom
    if (
        condition is None
        or condition.kind != "indicator"
        or condition.data not in ("definite", "semidefinite")
    ):
        return None
    test, gap = tested(condition)
    terms = ((term.atom, weight) for weight, term in gap.split())
    return next(((test, gap, part, weight) for part, weight in terms if part and is_wanted(part)), None)


@rewrite("expect")
def each_is_below(search: ProofSearch, atom: Atom) -> Lemma | None:
    """The chance that an extreme passes a level, by the chances that the terms do."""
    found = _threshold(atom, lambda part: part.kind == "greatest")
    if found is None:
        return None
    test, gap, extreme, weight = found
    level, strict = extreme.poly - gap * reciprocal(weight), test == "definite"
    body, *span = Opened.of(search, extreme, level)
    each = search.attempt(samples.greatest_is_below, body, level, strict == (weight < 0), *span)
    if each and weight > 0:  # by the opposite event
        flipped = search.infer(conditions.trichotomy, -gap if strict else gap, False)
        closed = search.infer(conditions.trichotomy, -gap if strict else gap, True)
        each = linear((1, flipped), (-1, closed), (-1, each))
    return search.attempt(moments.expected, each, *atom.args[1:])


@rewrite("expect")
def both_are_below(search: ProofSearch, atom: Atom) -> Lemma | None:
    """The same for the larger of two quantities that have no letter in common: [a - |b| > 0] is two tests."""
    found = _threshold(atom, is_absolute)
    if found is None:
        return None
    test, gap, size, weight = found
    one, other = (gap + (size.args[0] * side - size.poly) * weight for side in (1, -1))
    if not set(leaves(search, one)).isdisjoint(leaves(search, other)):
        return None
    first, second = indicator(test, one), indicator(test, other)
    outcome = Possibility(
        search, atom.args[0] - (first * second if weight < 0 else first + second - first * second)
    )
    same = outcome.in_general(outcome.inside.prove("zero", outcome.poly))
    return search.attempt(moments.expected, same, *atom.args[1:])
