"""How random symbols depend on one another: each is a function of some independent noise sources.

A source is a finite set of outcomes, or a standard normal vector. A symbol with prescribed moments
follows an `AffineDistribution` in the white noise of its sources. Any other has a table of values.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple

from derive.terms import MOMENTS, Gaussian, Term, split_moment, subject, terms_of
from derive.witness.finding import BeyondError
from derive.witness.patterns import degree, has_op, hidden, symbols_in
from derive.witness.random.hypotheses import Spec

if TYPE_CHECKING:
    from derive.witness.construct.system import System

# Shared: dependent symbols have one source. Layered: each also has noise of its own.
# Uncoupled: shared, but nothing depends on a normal symbol. Separate: nothing is shared.
# Collider: layered, with the symbols that are conditioned on last.
# Folded: one direction of a normal symbol's noise is a `Fold`, and others depend on its sign and band alone.
# Pairwise: separate and folded, but the probabilities of three sources are tilted by their product.
Style = Literal["shared", "layered", "collider", "folded", "uncoupled", "separate", "pairwise"]


@dataclass(eq=False)
class AffineDistribution:
    """The joint first and second moments of some symbols, given their parents."""

    parents: tuple[Term, ...]
    free_moments: Term  # a hidden family, for the moments that the hypotheses leave open
    symbols: list[Term] = field(default_factory=list)
    specs: list[Spec] = field(default_factory=list)


@dataclass(eq=False)
class NoiseSource:
    name: Term
    is_normal: bool
    is_split: bool
    is_part: bool = False  # of a fold
    owners: list[Term] = field(default_factory=list)
    users: list[Term] = field(default_factory=list)


class Fold(NamedTuple):
    """A standard normal variable as a sign times a magnitude, which lies in one of a few bands."""

    sign: NoiseSource
    magnitude: NoiseSource
    band: NoiseSource


class Layout:
    """With `is_tabled`, a symbol has a table of values if it can, and its moments are solved for."""

    def __init__(self, system: System, style: Style, is_tabled: bool = False) -> None:
        self.system, self.randomness, self.is_tabled = system, system.randomness, is_tabled
        self.specs = [spec for spec in self.randomness.specs if not is_tabled or self._is_affine(spec)]
        self._arrange(style)
        if self._is_entangled():
            self._arrange("separate")
        if self._is_entangled():
            raise BeyondError("symbols that are independent have distributions that depend on each other")
        self.tilted = self._tilted() if style == "pairwise" else ()

    def _is_affine(self, spec: Spec) -> bool:
        randomness = self.randomness
        kept = randomness.gaussian.union(
            randomness.split, (subject(part) for s in randomness.specs if s.parents for part in s.operands)
        )
        return kept.issuperset(map(subject, spec.operands))

    def _tilted(self) -> tuple[NoiseSource, ...]:
        """Sources of three symbols in the claims that no hypothesis makes independent all together."""
        symbols = self.randomness.roots([term for claim in self.system.claims for term in terms_of(claim)])
        for three in combinations(symbols, 3):
            owns = [self.own[symbol] for symbol in three]
            sources = tuple(self.folds[own].sign if own in self.folds else own for own in owns)
            is_free = not any(group.issuperset(three) for group in self.randomness.mutual)
            if is_free and all(len(source.users) == 1 and not source.is_normal for source in sources):
                return sources
        return ()

    def _is_entangled(self) -> bool:
        return any(self.share(first, second) for first, second in self.randomness.apart)

    def _arrange(self, style: Style) -> None:
        self.style = style
        self.distributions: dict[Term, AffineDistribution] = {}
        self.sources: dict[Term, NoiseSource] = {}
        self.sources_of: dict[Term, tuple[NoiseSource, ...]] = {}
        self.own: dict[Term, NoiseSource] = {}
        self.folds: dict[NoiseSource, Fold] = {}
        self._depends: dict[Term, tuple[Term, ...]] = {}
        self.needs = lru_cache(maxsize=None)(self._needs)
        self._degrees: dict[tuple[Term, tuple[Term, ...]], float] = {}
        if self.randomness.symbols:
            self._make_distributions()
            for symbol in self._ordered():
                self._place(symbol)

    def _make_distributions(self) -> None:
        randomness = self.randomness
        parents: dict[Term, dict[Term, None]] = {symbol: {} for symbol in randomness.split}
        for spec in self.specs:
            for operand in spec.operands:
                parents.setdefault(subject(operand), {}).update(dict.fromkeys(spec.parents))
        # A normal symbol has no table of values, even if its law prescribes no moment.
        parents |= {s: {} for s in randomness.symbols if s in randomness.gaussian and s not in parents}
        if self.style in ("shared", "layered", "collider") and not self.is_tabled:
            for symbol in randomness.symbols:
                is_plain = symbol not in self.system.traits and symbol not in randomness.functions
                if is_plain and any((symbol, other) not in randomness.apart for other in randomness.gaussian):
                    parents.setdefault(symbol, {})
        distributions: dict[frozenset[Term], AffineDistribution] = {}
        for symbol, given in parents.items():
            new = AffineDistribution(tuple(given), hidden(f"free moments {len(distributions)}"))
            self.distributions[symbol] = distributions.setdefault(frozenset(given), new)
        for spec in self.specs:
            first, last = (self.distributions[subject(spec.operands[k])] for k in (0, -1))
            if first is last:
                first.specs.append(spec)

    def _parents(self, symbol: Term) -> tuple[Term, ...]:
        if symbol in self.distributions:
            return self.distributions[symbol].parents
        return self.randomness.roots([symbol]) if symbol in self.randomness.functions else ()

    def _ordered(self) -> list[Term]:
        """Parents first; a symbol can depend only on the sources of those before it."""

        def rank(symbol: Term) -> tuple[bool, bool, bool]:
            is_late = (symbol in self.system.conditioned) == (self.style == "collider")
            return symbol not in self.randomness.gaussian, symbol not in self.randomness.split, is_late

        graph = {symbol: self._parents(symbol) for symbol in sorted(self.randomness.symbols, key=rank)}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError:
            raise BeyondError("distributions that are conditional on each other") from None

    def _place(self, symbol: Term) -> None:
        used = list(dict.fromkeys(s for parent in self._parents(symbol) for s in self.sources_of[parent]))
        if symbol not in self.randomness.functions:
            optional = [s for s in self.sources.values() if s not in used and self._may_use(symbol, s)]
            own = self.own[symbol] = self._own_source(symbol, optional)
            own.owners.append(symbol)
            if own.is_normal and self.style in ("folded", "pairwise"):
                optional = [] if used else list(self._fold(own, optional))
            used += dict.fromkeys([*optional, own])
            if symbol in self.distributions:
                self.distributions[symbol].symbols.append(symbol)
        for source in used:
            source.users.append(symbol)
        self.sources_of[symbol] = tuple(used)

    def _own_source(self, symbol: Term, optional: Sequence[NoiseSource]) -> NoiseSource:
        """The source of its own noise. A finite one may be shared, but serves one distribution only."""
        distribution, is_normal = self.distributions.get(symbol), symbol in self.randomness.gaussian
        if self.style not in ("layered", "collider") and not is_normal:
            for source in optional:
                is_free = distribution is None or all(
                    self.distributions.get(owner, distribution) is distribution for owner in source.owners
                )
                if is_free and not source.is_normal and not source.is_split:
                    return source
        return self._source(is_normal, symbol in self.randomness.split)

    def _fold(self, own: NoiseSource, optional: Sequence[NoiseSource]) -> Fold:
        """Normal symbols that may be dependent share a magnitude, and so are not jointly normal."""
        part = partial(self._source, is_split=True, is_part=True)
        sign = part(is_normal=False)
        shared = next((fold for fold in self.folds.values() if fold.magnitude in optional), None)
        self.folds[own] = (
            shared._replace(sign=sign) if shared else Fold(sign, part(is_normal=True), part(is_normal=False))
        )
        return self.folds[own]

    def band_of(self, magnitude: NoiseSource) -> NoiseSource:
        return next(fold.band for fold in self.folds.values() if fold.magnitude is magnitude)

    def _source(self, is_normal: bool, is_split: bool, is_part: bool = False) -> NoiseSource:
        source = NoiseSource(hidden(f"source {len(self.sources)}"), is_normal, is_split, is_part)
        self.sources[source.name] = source
        return source

    def _may_use(self, symbol: Term, source: NoiseSource) -> bool:
        randomness = self.randomness
        if self.style in ("separate", "pairwise") or symbol in randomness.split:
            return False
        if any((symbol, user) in randomness.apart for user in source.users):
            return False
        if symbol in randomness.gaussian:
            return source.is_normal
        is_coupled = symbol in self.distributions and self.style not in ("uncoupled", "folded")
        return is_coupled or not source.is_normal

    def share(self, first: Term, second: Term) -> bool:
        return any(source in self.sources_of[second] for source in self.sources_of[first])

    def depends(self, term: Term) -> tuple[Term, ...]:
        """The free variables, and the names of the sources that the value varies with."""
        found = self._depends.get(term)
        if found is None:
            if term.op == "symbol":
                names = [source.name for source in self.sources_of.get(term, ())]
            else:
                parts = split_moment(term)[1] if term.op in MOMENTS else term.args
                names = [name for part in parts for name in self.depends(part) if name in self.sources]
            found = self._depends[term] = (*term.free, *dict.fromkeys(names))
        return found

    def _needs(self, term: Term) -> tuple[frozenset[Term], bool]:
        """What an environment may bind for the term, and whether its value varies with the outcome."""
        found = self.depends(term) if self.sources else term.free
        return frozenset(found), term in self.sources or len(found) > len(term.free)

    def sources_in(self, terms: Iterable[Term]) -> tuple[NoiseSource, ...]:
        if not self.sources:
            return ()
        names = {name for term in terms for name in self.depends(term)}
        return tuple(source for name, source in self.sources.items() if name in names)

    def reads(self, symbol: Term) -> tuple[Term, ...]:
        """The other symbols that the value of this one is computed from."""
        distribution = self.distributions.get(symbol)
        if symbol in self.system.laws.reads:
            return self.system.laws.reads[symbol]
        if distribution is None:
            return symbols_in(self.randomness.functions.get(symbol, ()))
        prescribed = symbols_in(spec.value for spec in distribution.specs)
        return distribution.free_moments, *distribution.parents, *prescribed

    def closure(self, symbols: Iterable[Term]) -> list[Term]:
        found = list(symbols)
        for symbol in found:
            found += [other for other in dict.fromkeys(self.reads(symbol)) if other not in found]
        return found

    def is_tied(self, variable: Term, body: Term) -> bool:
        """Whether moving the variable would move something else in the body."""
        if not self.randomness.functions and not self.sources:
            return False
        symbols = symbols_in([body])
        if not has_op([body], *MOMENTS):
            symbols = tuple(symbol for symbol in symbols if symbol in self.randomness.functions)
        elif variable in self.sources_of:
            return True
        return variable in self.closure(other for symbol in symbols for other in self.reads(symbol))

    def normal_degree(self, term: Term, given: Sequence[Term] = ()) -> float:
        """The degree of the term in the normal sources, while `given` is held."""

        def known(part: Term) -> float | None:
            if part in given or not any(source.is_normal for source in self.sources_in([part])):
                return 0
            if part.op in MOMENTS:
                operands, inner = split_moment(part)
                if not any(self.normal_degree(condition, given) for condition in inner):
                    return 0
                return sum(self.normal_degree(operand) for operand in operands) * (1 + (part.op == "var"))
            if part.op != "symbol":
                return None
            if part not in self.distributions:
                arguments = self.randomness.functions[part]
                return inf if any(self.normal_degree(argument, given) for argument in arguments) else 0
            degrees = [(s.kind, self.normal_degree(s.value, given)) for s in self.distributions[part].specs]
            return max([1, *(d if kind == "mean" or not d else inf for kind, d in degrees)])

        key = (term, tuple(given))
        if key not in self._degrees:
            self._degrees[key] = degree(term, known)
        return self._degrees[key]

    def meets(self, normal: Gaussian) -> bool:
        """Whether a hypothesis of normality holds, once its moments do."""
        own = self.own.get(subject(normal.term))
        return (own in self.folds and not normal.given) or self.is_normal(normal)

    def is_normal(self, normal: Gaussian) -> bool:
        """Whether the term is normal by its very construction, whatever its moments are."""
        held, used = self.sources_in(normal.given), self.sources_in([normal.term])
        is_pure = all(source in held or (source.is_normal and not source.is_part) for source in used)
        return is_pure and self.normal_degree(normal.term, normal.given) <= 1
