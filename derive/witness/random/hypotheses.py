"""What the hypotheses say about random symbols: their moments, their distributions and their dependence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, combinations, pairwise, product
from typing import Literal

from derive.terms import (
    MOMENTS,
    NATURES,
    UNIT,
    Condition,
    Fact,
    FunctionOf,
    Gaussian,
    Independent,
    Property,
    Relation,
    Size,
    Term,
    bare,
    build,
    has_index,
    is_conditional,
    is_equation,
    is_plain_range,
    rebuild,
    split_moment,
    subject,
    terms_of,
    variables_of,
)
from derive.witness.finding import BeyondError
from derive.witness.patterns import degree, degree_in, has_op, head, hidden, symbols_in

Cell = Literal["member", "row", "column", "entry"]
MORE_GIVEN = "a moment that is assumed stayed the same when more was given"
_MORE_INDEPENDENT = "more was made independent than the hypotheses say"


@dataclass(frozen=True)
class Spec:
    """A first or second moment of parts of random symbols, which `fact` prescribes."""

    kind: Literal["mean", "covariance", "product"]
    operands: tuple[Term, ...]
    value: Term
    parents: tuple[Term, ...]  # the random symbols that it is conditional on
    fact: Relation


class Randomness:
    """`remaining` has the relations and the properties that are no spec."""

    def __init__(self, facts: Sequence[Fact], symbols: Sequence[Term], random: frozenset[Term]) -> None:
        self.symbols, self._random = tuple(symbols), random
        self.functions = {f.term: f.sources for f in facts if isinstance(f, FunctionOf)}
        for fact in facts:
            if isinstance(fact, FunctionOf) and not self._is_met(fact):
                raise BeyondError("a function of two different things, or one that is also defined")
        self.special: set[str] = set()  # how the hypotheses are taken to say more than they do
        self.pairwise: set[Term] = set()  # the families whose members are independent only two at a time
        self.normal_facts = [fact for fact in facts if isinstance(fact, Gaussian)]
        parts = (part for fact in self.normal_facts for part in stacked(fact.term))
        self.gaussian = {subject(part) for part in parts if self._is_part(part)}
        self.apart: set[tuple[Term, Term]] = set()
        self.mutual: list[set[Term]] = []
        self.split: dict[Term, Cell] = {}
        for fact in facts:
            if isinstance(fact, Independent):
                if fact.given:
                    raise BeyondError("independence under a condition, of letters that have no law")
                self._separate(fact.members)
                if not all(map(is_plain_range, fact.where)):
                    self.special.add(_MORE_INDEPENDENT)
        self.specs: list[Spec] = []
        self.remaining: list[Condition] = []
        for fact in facts:
            if isinstance(fact, Gaussian | Relation):
                for relation in moments_of(fact) if isinstance(fact, Gaussian) else [fact]:
                    self._take(relation)
            elif isinstance(fact, Property) and fact.quality not in NATURES:
                self.remaining.append(fact)
        if self.symbols:
            self.remaining = [self._with_named_moments(fact) for fact in self.remaining]

    def _with_named_moments(self, fact: Condition) -> Condition:
        """An equation in plain moments, such as Var x = Var y, is easier as one in constants for them."""
        has_indices = any(variable.op == "index" for variable in variables_of(fact))
        if not is_equation(fact) or has_indices:
            return fact

        def named(term: Term) -> Term:
            if term.op not in MOMENTS:
                return rebuild(term, list(map(named, term.args))) if has_op(term.args, *MOMENTS) else term
            if is_conditional(term) or not all(x.op == "symbol" and self._is_part(x) for x in term.args):
                return term
            for spec in self.specs:
                if term in map(bare, terms_of(spec.fact)):
                    return spec.value
            if any(
                subject(operand) in term.args
                and (spec.parents or operand.op != "symbol" or spec.kind == "product")
                for spec in self.specs
                for operand in spec.operands
            ):
                return term
            value = hidden(term.key, term.shape)
            self._take(Relation(term, "=", value))
            return value

        return replace(fact, lhs=named(fact.lhs), rhs=named(fact.rhs))

    def _is_met(self, fact: FunctionOf) -> bool:
        if fact.term.op == "symbol":
            return set(self.functions[fact.term]) <= set(fact.sources)
        return all(symbol in fact.sources for symbol in self.roots([fact.term]))

    def roots(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        """The random symbols in the terms, with each declared function replaced by its sources."""
        found = list(symbols_in(terms))
        for symbol in found:
            found += [s for s in symbols_in(self.functions.get(symbol, ())) if s not in found]
        return tuple(s for s in found if s in self._random and s not in self.functions)

    def is_higher(self, moment: Term) -> bool:
        """Whether it takes more than means and covariances to know the moment."""
        order = degree(moment, lambda part: 1 if part in self.symbols else None)
        return order > 2 or is_conditional(moment) or not self.functions.keys().isdisjoint(moment.free)

    def _separate(self, members: Sequence[Term]) -> None:
        groups = [self.roots([member]) for member in members]
        self.mutual.append({symbol for group in groups for symbol in group})
        for member, group in zip(members, groups, strict=True):
            is_repeated = any(sum(symbol in other for other in groups) > 1 for symbol in group)
            is_indexed = has_index(member)
            if not self._tells_its_symbols(member, is_repeated or is_indexed):
                self.special.add(_MORE_INDEPENDENT)
            if is_repeated and is_indexed:
                self.pairwise.update(group)
            if is_repeated or is_indexed:
                for part in self._parts_in(member):
                    symbol, cell = subject(part), _cell(part)
                    count = symbol.shape.rows.times(symbol.shape.cols).constant
                    is_some = count != len(members) if not is_indexed else _has_fixed_subscript(part)
                    if is_some and part.op != "apply":
                        self.special.add(_MORE_INDEPENDENT)
                    self.split[symbol] = cell if self.split.get(symbol, cell) == cell else "entry"
        for first, second in combinations(groups, 2):
            self.apart.update(pair for a in first for b in second if a is not b for pair in ((a, b), (b, a)))

    def _tells_its_symbols(self, member: Term, is_one_of_many: bool) -> bool:
        """Whether what is independent of the member is so of the symbol in it, as it is made to be here."""
        symbols = [symbol for symbol in symbols_in([member]) if symbol in self._random]
        if len(symbols) != 1:
            return not symbols
        is_affine = degree_in(member, symbols[0]) == 1
        is_picked = has_op([member], "entry", "slice", "apply", "mul")
        is_whole = member.shape in (symbols[0].shape, symbols[0].shape.transposed) and not is_picked
        return is_affine and (is_whole or is_one_of_many)

    def _parts_in(self, member: Term) -> Iterator[Term]:
        """A member such as a + b x_i + e_i is independent of its like when each indexed part is."""
        if self._is_part(member) and head(bare(member)) is not bare(member):
            yield member
        elif member.op == "symbol" or member.op in ("sum", "product") or has_op([member], *MOMENTS):
            if self.roots([member]):
                raise BeyondError("independence of expressions that share a random symbol")
        else:
            parts = [part for arg in member.args for part in self._parts_in(arg)]
            if len(set(parts)) > len(set(map(subject, parts))) or not all(map(has_index, parts)):
                raise BeyondError("independence of expressions that share a random symbol")
            yield from parts

    def _is_part(self, term: Term) -> bool:
        """Whether the term only picks entries out of one random symbol."""
        symbol = subject(term)
        if symbol not in self._random or symbol in self.functions:
            return False
        while term is not symbol:
            if any(build.as_size(arg) is None for arg in term.args[1:]):
                return False
            term = term.args[0]
        return True

    def _take(self, relation: Relation) -> None:
        if self.symbols and relation.sign == "=":
            for side, value in ((relation.lhs, relation.rhs), (relation.rhs, relation.lhs)):
                if pieces := _by_blocks(bare(side), value, relation.where):
                    for piece in pieces:
                        self._take(piece)
                    return
                if spec := self._spec(bare(side), value, relation):
                    self.specs.append(spec)
                    return
        self.remaining.append(relation)

    def _spec(self, side: Term, value: Term, fact: Relation) -> Spec | None:
        if side.op not in MOMENTS or has_op([value], *MOMENTS):
            return None
        operands, given = split_moment(side)
        kind: Literal["mean", "covariance", "product"] = "mean" if side.op == "expect" else "covariance"
        if side.op == "var":
            operands *= 2
        elif side.op == "expect" and (pair := _outer_product(bare(operands[0]))):
            kind, operands = "product", pair
        parents = self.roots(given)
        if not all(map(self._is_part, operands)) or not set(self.roots([value])) <= set(parents):
            return None
        subjects = [subject(operand) for operand in operands]
        if not self.roots([value]):
            parents = tuple(
                p for p in parents if not all(s in self.split or (s, p) in self.apart for s in subjects)
            )
        if any(s in parents or (parents and s in self.split) for s in subjects):
            return None
        if parents and any(bare(term).op != "symbol" for term in given):
            self.special.add(MORE_GIVEN)
        return Spec(kind, operands, value, parents, fact)

    def implied(self) -> Iterator[Condition]:
        """A variance is positive semidefinite."""
        for spec in self.specs:
            is_variance = spec.kind != "mean" and spec.operands[0] is spec.operands[1]
            if is_variance and symbols_in([spec.value]) and (not has_index(spec.value) or head(spec.value)):
                yield Property(spec.value, "positive semidefinite")


def moments_of(normal: Gaussian) -> tuple[Relation, Relation]:
    mean, variance = build.expect(normal.term, normal.given), build.var(normal.term, normal.given)
    where = normal.where
    return Relation(mean, "=", normal.mean, where), Relation(variance, "=", normal.variance, where)


def stacked(term: Term) -> tuple[Term, ...]:
    term = bare(term)
    if term.op == "transpose" and bare(term.args[0]).op == "block" and term.shape.cols == UNIT:
        return bare(term.args[0]).args
    return term.args if term.op == "block" and term.shape.cols == UNIT else (term,)


def _by_blocks(moment: Term, value: Term, where: tuple[Relation, ...]) -> list[Relation]:
    """The mean or the variance of a stacked column, as the moments of its blocks."""
    if moment.op not in ("expect", "var") or len(parts := stacked(moment.args[0])) < 2:
        return []
    columns = [part if part.shape.cols == UNIT else build.transpose(part) for part in parts]
    ends = list(accumulate((column.shape.rows for column in columns), Size.plus, initial=Size.of(0)))
    spans = [(build.size_term(before.plus(1)), build.size_term(end)) for before, end in pairwise(ends)]
    blocks, given = list(zip(columns, spans, strict=True)), moment.args[1:]
    if moment.op == "expect":
        return [
            Relation(build.expect(a, given), "=", build.submatrix(value, rows, None), where)
            for a, rows in blocks
        ]
    return [
        Relation(build.cov(a, b, given), "=", build.submatrix(value, rows, cols), where)
        for (a, rows), (b, cols) in product(blocks, repeat=2)
    ]


def _outer_product(term: Term) -> tuple[Term, Term] | None:
    """(a, b) where the term is a bᵀ, for columns or scalars."""
    if term.op == "power" and term.is_scalar and term.args[1] is build.TWO:
        return term.args[0], term.args[0]
    if term.op == "mul" and len(term.args) == 2:
        left, right = term.args
        if left.shape.cols == right.shape.rows == UNIT:
            return left, right.args[0] if right.op == "transpose" else right
    return None


def _has_fixed_subscript(part: Term) -> bool:
    """Whether it is an entry that reaches only one row, one column or the diagonal of its matrix."""
    if (part := bare(part)).op != "entry":
        return False
    running = [index for index, side in zip(part.args[1:], part.args[0].shape, strict=True) if side != UNIT]
    return not all(map(has_index, running)) or len(set(running)) < len(running)


def _cell(part: Term) -> Cell:
    part = bare(part, "transpose")
    if part.op == "apply":
        return "member"
    if part.op == "slice" and part.args[0].op == "symbol" and UNIT not in part.args[0].shape:
        return "row" if part.shape.rows == UNIT else "column" if part.shape.cols == UNIT else "entry"
    return "entry"
