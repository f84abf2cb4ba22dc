"""Hypotheses that share symbols, sorted by how an instance of them is built."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from derive.terms import (
    MIRRORED,
    MOMENTS,
    Condition,
    Fact,
    Property,
    Relation,
    Term,
    bare,
    build,
    calculus,
    conditions,
    fresh,
    implying,
    split_moment,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.witness.construct import sizing
from derive.witness.evaluate.scalars import Real, rational
from derive.witness.evaluate.truth import has_free_index, rounding
from derive.witness.laws.stated import laws_in
from derive.witness.patterns import factors, head, is_transpose, parts_of, symbols_in
from derive.witness.random.draws import SYMMETRIC
from derive.witness.random.hypotheses import Randomness

_SIGN_TRAITS = {
    ">": "positive", "≥": "nonnegative", "≠": "nonzero",
    "≻": "positive definite", "⪰": "positive semidefinite",
}  # fmt: skip
_EQUATIONS = ("idempotent", "skew-symmetric", "upper triangular", "lower triangular")  # solved, and not drawn
_FOLDS = ("sum", "product", "series", "extreme")
_WHOLE = frozenset(implying("integer"))
PARTIAL_FUNCTIONS = ("log", "sqrt", "arcsin", "arccos")


class System:
    """`traits` are met by drawing values that have them, and `constraints` by solving."""

    def __init__(
        self,
        facts: Sequence[Fact],
        claims: Sequence[Fact],
        restrictions: tuple[Relation, ...],
        random: frozenset[Term],
    ) -> None:
        self.facts, self.claims, self.restrictions = facts, claims, restrictions
        everything = (*claims, *facts)
        self.terms = [term for fact in everything for term in _all_terms(fact)]
        self.parts = list(subterms(*self.terms))
        self.symbols = symbols_in(self.terms)
        self.has_limits = any(part.op == "limit" or part is build.INFINITY for part in self.parts)
        self.laws = laws_in(facts, claims, random)
        lawless = random.difference(self.laws.reads)
        self.randomness = Randomness(self.laws.rest, [s for s in self.symbols if s in lawless], lawless)
        self.sizing = sizing.Sizing(facts, claims, self.parts, restrictions)
        self.traits = self.laws.traits
        self.constraints = [relation for fact in self.laws.constraints for relation in as_relations(fact)]
        for fact in (*self.randomness.remaining, *self.sizing.checks):
            self._take(fact)
        for implied in (*self._domains(everything), *self.randomness.implied()):
            trait = self._trait(implied)
            if (trait and trait[0] not in self.laws.reads) or random.isdisjoint(variables_of(implied)):
                self._take(implied)
        self.constraints = list(dict.fromkeys(self.constraints))
        self._find_integers()
        self.families = self._families()

    def _take(self, fact: Condition) -> None:
        if trait := self._trait(fact):
            self._add_trait(*trait)
        else:
            self.constraints.extend(as_relations(fact))

    def _add_trait(self, symbol: Term, quality: str) -> None:
        self.traits[symbol] = self.traits.get(symbol, frozenset()) | {quality}

    def _trait(self, fact: Condition) -> tuple[Term, str] | None:
        """The fact as a property of every value of one symbol, if it is one."""
        found = (bare(fact.term), fact.quality) if isinstance(fact, Property) else _as_quality(fact)
        symbol = head(found[0]) if found else None
        if found is None or symbol is None or fact.where or found[1] in _EQUATIONS:
            return None
        indices = found[0].args[1:]
        if any(index.op != "index" for index in indices) or len(set(indices)) < len(indices):
            return None
        if indices and any(variable in indices for r in self.restrictions for variable in variables_of(r)):
            return None
        return symbol, found[1]

    def _domains(self, facts: Sequence[Fact]) -> Iterator[Condition]:
        """Conditions of existence that random values would seldom meet."""
        if any(_has_domain(part) for part in self.parts):
            # The eigenvalues of a triangular matrix are real, though it is not symmetric.
            triangular = [f.term for f in facts if isinstance(f, Property) and "triangular" in f.quality]
            needless = [Property(term, "symmetric") for term in triangular]
            for fact in facts:
                for condition in (c for c in conditions(fact, self.integers) if c not in needless):
                    kind = condition.quality if isinstance(condition, Property) else condition.sign
                    # Where only some values of an index need exist, the others are no reason to give up.
                    if kind not in ("invertible", "≠") and not fact.where and variables_of(condition):
                        yield condition

    def _find_integers(self) -> None:
        for part in self.parts:
            if part.op in (*_FOLDS, "entry", "slice"):
                for symbol in symbols_in(part.args[2 if part.op in _FOLDS else 1 :]):
                    if _WHOLE.isdisjoint(self.traits.get(symbol, ())):
                        self._add_trait(symbol, "integer")
                        self._add_trait(symbol, "positive")

    @property
    def integers(self) -> set[Term]:
        return {symbol for symbol, traits in self.traits.items() if traits & _WHOLE}

    def is_whole(self, term: Term) -> bool:
        """Whether the scalar is an integer by the way it is written and declared."""
        if term.op in ("add", "neg", "mul", "group"):
            return all(map(self.is_whole, term.args))
        if term.op in ("symbol", "apply", "entry"):
            return not _WHOLE.isdisjoint(self.traits.get(subject(term), ()))
        return self.is_whole(term.args[0]) if term.op == "sum" else build.as_size(term) is not None

    def _families(self) -> dict[Term, int]:
        """The families that hypotheses speak of as a whole, each with its number of indices."""
        general = [fact for fact in (*self.constraints, *self.laws.checks) if has_free_index(fact)]
        bound = {*symbols_in(t for fact in general for t in terms_of(fact)), *self.randomness.symbols}
        return {
            part.args[0]: len(part.args) - 1
            for part in self.parts
            if part.op == "apply"
            and part.args[0] in bound
            and all(build.as_size(arg) is not None for arg in part.args[1:])
        }

    @cached_property
    def symmetric_variables(self) -> frozenset[Term]:
        """The symmetric matrices in which a gradient is taken."""
        variables = [part.args[1] for part in self.parts if part.op == "derivative"]
        variables += [part.args[1].args[0] for part in self.parts if part.op == "partial"]
        return frozenset(v for v in variables if not v.is_scalar and SYMMETRIC & self.traits.get(v, set()))

    @cached_property
    def conditioned(self) -> tuple[Term, ...]:
        """The symbols that some moment is conditional on."""
        return symbols_in(g for part in self.parts if part.op in MOMENTS for g in split_moment(part)[1])

    @cached_property
    def largest_bound(self) -> int:
        """The largest number that may bound an index."""
        guards = (guard for fact in (*self.facts, *self.claims, *self.constraints) for guard in fact.where)
        parts = parts_of(*self.restrictions, *guards)
        return max((int(abs(part.data)) for part in parts if part.op == "number"), default=1)

    @cached_property
    def landmarks(self) -> tuple[Real, ...]:
        """Values at and around the numbers that were written, where a claim may change its truth."""
        numbers = [rational(part.data) for part in self.parts if part.op == "number" and part.data][:20]
        return tuple(
            y for x in numbers for y in (x, -x, x + 1, x - 1, 1 / x, x * 101 / 100, x * 99 / 100, 3 * x)
        )


def _all_terms(fact: Fact) -> tuple[Term, ...]:
    return (*terms_of(fact), *(side for guard in fact.where for side in terms_of(guard)))


def _has_domain(term: Term) -> bool:
    if term.op == "power":
        exponent = term.args[1]
        return not (exponent.op == "number" and exponent.data.denominator == 1)
    return term.op in ("eigenvalue", "spectrum", "distribution") or (
        term.op == "function" and term.data in PARTIAL_FUNCTIONS
    )


def _as_quality(relation: Relation) -> tuple[Term, str] | None:
    left, right = bare(relation.lhs), bare(relation.rhs)
    for side, sign, other in ((left, relation.sign, right), (right, MIRRORED[relation.sign], left)):
        if sign in _SIGN_TRAITS and build.is_zero(other):
            return side, _SIGN_TRAITS[sign]
        if sign == "=" and is_transpose(other, side):
            return side, "symmetric"
        if sign == "=" and other.op == "identity":
            numbers, chain = factors(side)
            if not numbers and len(chain) == 2 and chain[0].shape.is_square:
                for first, second in (chain, chain[::-1]):
                    if is_transpose(first, second):
                        return second, "orthogonal"
    return None


def as_relations(fact: Condition) -> Iterator[Condition]:
    """The same fact in a form that can be solved."""
    if isinstance(fact, Relation):
        if fact.sign == "≈":
            slack = build.number(rounding(fact.rhs))
            yield replace(fact, sign=">", rhs=build.sub(fact.rhs, slack))
            yield replace(fact, sign="<", rhs=build.add(fact.rhs, slack))
        elif fact.sign == "=" and bare(fact.lhs).op == "norm" and build.is_zero(fact.rhs):
            inside = bare(fact.lhs).args[0]
            yield replace(fact, lhs=inside, rhs=build.zeros(inside.shape))
        else:
            yield fact
        return
    term, zero = fact.term, build.zeros(fact.term.shape)
    if fact.quality == "symmetric":
        yield Relation(term, "=", build.transpose(term), fact.where)
    elif fact.quality == "diagonal":
        yield Relation(term, "=", build.diag(build.diagonal(term)), fact.where)
    elif fact.quality == "idempotent":
        yield Relation(build.mul(term, term), "=", term, fact.where)
    elif fact.quality == "skew-symmetric":
        yield Relation(build.transpose(term), "=", build.neg(term), fact.where)
    elif fact.quality in ("upper triangular", "lower triangular"):
        row, column = (fresh(build.index(name), term.free) for name in ("row", "column"))
        is_outside = calculus.indicator(row, ">" if fact.quality == "upper triangular" else "<", column)
        mask = build.table(is_outside, row, column, term.shape)
        yield Relation(build.hadamard(mask, term), "=", zero, fact.where)
    elif fact.quality == "orthogonal":
        gram = build.mul(build.transpose(term), term)
        yield Relation(gram, "=", build.identity(term.shape.rows), fact.where)
    elif fact.quality in ("positive definite", "positive semidefinite"):
        yield Relation(term, "≻" if fact.quality == "positive definite" else "⪰", zero, fact.where)
    else:
        yield fact
