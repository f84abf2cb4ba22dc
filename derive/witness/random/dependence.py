"""The dependence that the hypotheses allow between random symbols, and that a layout leaves out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from derive.terms import MOMENTS, Gaussian, Term, bare, has_index, is_conditional, subject, subterms, terms_of
from derive.witness.patterns import has_op, parts_of
from derive.witness.random.hypotheses import Randomness, stacked
from derive.witness.random.layout import Layout

PAIRWISE = "what is independent two at a time need not be so all together, and few such cases were tried"
_JOINTLY_NORMAL = "normal parts need not be jointly normal, and few other joint distributions were tried"


def special_dependence(layout: Layout) -> Iterator[str]:
    """Each way in which the layout is narrower than the hypotheses, where the claim could tell."""
    system, randomness = layout.system, layout.randomness
    if not randomness.symbols:
        return
    yield from randomness.special
    stated = parts_of(*system.claims, *system.constraints)
    symbols = randomness.roots([term for claim in system.claims for term in terms_of(claim)])
    for first, second in permutations(symbols, 2):
        if (first, second) not in randomness.apart:
            if not layout.share(first, second):
                yield f"{_names(first, second)} were made independent"
            elif _is_screened(layout, first, second):
                yield f"{_names(first, second)} were made independent given the condition in a hypothesis"
    moments = [[part] for part in stated if part.op in MOMENTS and randomness.is_higher(part)]
    for terms in (*moments, *([c.term, *c.given] for c in system.claims if isinstance(c, Gaussian))):
        yield from _special_joint_distribution(layout, terms)


def _names(*symbols: Term) -> str:
    return " and ".join(sorted(symbol.name for symbol in symbols))


def _is_screened(layout: Layout, symbol: Term, other: Term) -> bool:
    """Whether the symbol depends on the other only through the condition of its distribution."""
    distribution = layout.distributions.get(symbol)
    if distribution is None or other in distribution.parents:
        return False
    return set(layout.sources_of[other]) <= set(layout.sources_in(distribution.parents))


def _special_joint_distribution(layout: Layout, terms: Sequence[Term]) -> Iterator[str]:
    randomness = layout.randomness
    symbols, apart = randomness.roots(terms), randomness.apart
    for a, b, c in permutations(symbols, 3):
        if (a, b) in apart and (a, c) in apart and not any({a, b, c} <= group for group in randomness.mutual):
            yield PAIRWISE
    for symbol in symbols:
        if symbol in randomness.pairwise and _count_parts(symbol, terms) > 2:
            yield PAIRWISE
        if symbol in randomness.gaussian and not _is_wholly_normal(randomness, symbol, terms):
            yield _JOINTLY_NORMAL
    for first, second in combinations(symbols, 2):
        if (first, second) in apart:
            continue
        if randomness.gaussian.issuperset((first, second)):
            if not _are_jointly_normal(randomness, first, second):
                yield _JOINTLY_NORMAL
        elif not (_is_any_function(layout, first, second) or _is_any_function(layout, second, first)):
            yield f"{_names(first, second)} were dependent only in simple ways"
    has_condition = any(map(is_conditional, subterms(*terms)))
    finite = [symbol for symbol in symbols if symbol not in randomness.gaussian]
    if has_condition and len({layout.own[symbol] for symbol in finite}) < len(finite):
        yield "each random symbol was a function of the others"


def _count_parts(symbol: Term, terms: Sequence[Term]) -> float:
    """How many members or entries of the symbol the terms may speak of at once."""
    parts = {p for p in subterms(*terms) if p.op in ("apply", "entry", "slice") and subject(p) is symbol}
    parts -= {part.args[0] for part in parts}
    return len(parts) if parts and not has_op(terms, "sum", "product", "table") else float("inf")


def _is_wholly_normal(randomness: Randomness, symbol: Term, terms: Sequence[Term]) -> bool:
    """Whether the hypotheses make all that the terms use of the symbol jointly normal, as it is here."""
    used = set(subterms(*terms))
    for normal in randomness.normal_facts:
        for part in map(bare, stacked(normal.term)):
            if subject(part) is not symbol:
                continue
            is_each = not normal.where and has_index(part)
            if part is symbol or (is_each and symbol in randomness.split):
                return True
            if (is_each or part in used) and _count_parts(symbol, terms) == 1:
                return True
    return False


def _are_jointly_normal(randomness: Randomness, first: Term, second: Term) -> bool:
    """Whether one hypothesis speaks of both, side by side or one given the other."""
    return any(
        {first, second} <= {*map(subject, stacked(normal.term)), *randomness.roots(normal.given)}
        for normal in randomness.normal_facts
    )


def _is_any_function(layout: Layout, symbol: Term, other: Term) -> bool:
    """Whether the symbol can vary freely with the other. It may be only affine in foreign noise."""
    own = layout.own[other]
    if own in layout.folds:
        own = layout.folds[own].band
    distribution = layout.distributions.get(symbol)
    if distribution is not None and symbol in layout.randomness.gaussian:
        return other in distribution.parents
    if own.is_normal or own not in layout.sources_of[symbol]:
        return False
    return distribution is None or own is layout.own[symbol] or own in layout.sources_in(distribution.parents)
