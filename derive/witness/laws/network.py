"""The law of each random letter, given the letters that its parameters name."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise

from derive.terms import (
    MOMENTS,
    UNIT,
    Condition,
    Distributed,
    Gaussian,
    Size,
    Term,
    bare,
    build,
    map_fact,
    probability,
    split_moment,
    subject,
    substitute,
)
from derive.terms.build import mul, sub
from derive.terms.operators import BINDERS
from derive.witness.evaluate import truth
from derive.witness.evaluate.environment import Environment
from derive.witness.finding import BeyondError, OutOfRangeError
from derive.witness.patterns import symbols_in
from derive.witness.random.hypotheses import stacked

Law = Gaussian | Distributed


@dataclass(frozen=True)
class Network:
    """Letters are independent, but for those that their laws name and those in `copies` or `tilted`.

    A cell is what has one law: a letter, a member of a family or an entry, with numbers for its indices.
    """

    laws: dict[Term, list[Law]]
    copies: dict[Term, Term] = field(default_factory=dict)  # a letter that is another, or its own first cell
    needs: tuple[Condition, ...] = ()  # what the parameters must meet for that
    tilted: tuple[Term, ...] = ()  # two letters that keep their laws, but are low together more often

    def parents(self, letter: Term) -> list[Term]:
        if self.copies.get(letter, letter) is not letter:
            return [self.copies[letter]]
        return [s for s in symbols_in(fact.law for fact in self.laws[letter]) if s in self.laws]

    def lineage(self, letter: Term) -> list[Term]:
        """The letter, and all that it takes a part of its value from."""
        found = [letter]
        for known in found:
            beside = [part for fact in self.laws[known] for part in letters_of(fact)]
            found += [other for other in dict.fromkeys([*self.parents(known), *beside]) if other not in found]
        return found

    def is_by_entries(self, letter: Term) -> bool:
        return bare(self.laws[letter][0].term).op == "entry"

    def original(self, cell: Term) -> Term:
        """The cell of which this one is a copy, or itself."""
        letter = subject(cell)
        if self.copies.get(letter) is letter:
            return Term(cell.op, (letter, *[build.ONE] * len(cell.args[1:])), None, cell.shape, cell.style)
        return self.copies.get(letter, cell)

    def law_of(self, env: Environment, cell: Term, drawn: Collection[Term]) -> Term:
        """Its law, given those parts of the same normal vector that are `drawn` already."""
        facts = self.laws[subject(cell)]
        if len(letters_of(facts[0])) > 1:
            return _given_other_parts(facts[0], cell, drawn)
        found = dict.fromkeys(law for fact in facts for law in _law_at(env, fact, cell))
        if len(found) > 1:
            raise BeyondError(f"two laws for one member of {subject(cell).name}")
        if not found:
            raise OutOfRangeError(f"a member of {subject(cell).name} has no law")
        return next(iter(found))


def letters_of(fact: Law) -> list[Term]:
    """The symbols that a law is about, if it is about a letter, its cells or a stack of letters."""
    parts = [bare(part) for part in stacked(fact.term)]
    if len(parts) > 1:
        is_plain = all(part.op == "symbol" and part.shape.cols == UNIT for part in parts)
        return parts if isinstance(fact, Gaussian) and is_plain and len(set(parts)) == len(parts) else []
    cell = parts[0]
    if cell.op == "symbol":
        return [cell]
    is_cell = cell.op in ("apply", "entry") and cell.args[0].op == "symbol"
    return [cell.args[0]] if is_cell and all(_offset(index) is not None for index in cell.args[1:]) else []


def _offset(index: Term) -> tuple[Term | None, int] | None:
    """(i, k) for the subscript i + k, and (None, k) for the number k."""
    variable = index.free[0] if len(index.free) == 1 and index.free[0].op == "index" else None
    rest = build.as_size(index if variable is None else sub(index, variable))
    return None if rest is None or rest.constant is None else (variable, rest.constant)


def _law_at(env: Environment, fact: Law, cell: Term) -> Iterator[Term]:
    """The law that a fact gives the cell, if it speaks of it."""
    pattern, values = bare(fact.term), dict[Term, Term]()
    if pattern.args and (pattern.op, len(pattern.args)) != (cell.op, len(cell.args)):
        raise BeyondError(f"{subject(cell).name} is used both whole and by its members")
    for index, number in zip(pattern.args[1:], cell.args[1:], strict=False):
        variable, offset = _offset(index) or (None, 0)
        value = build.number(number.data - offset)
        if (build.ZERO if variable is None else values.setdefault(variable, value)).data != value.data:
            return
    if values:
        fact = map_fact(fact, lambda term: substitute(term, values))  # type: ignore[assignment]
    if all(truth.holds(env, guard) for guard in fact.where):
        yield fact.law


def _given_other_parts(normal: Law, part: Term, drawn: Collection[Term]) -> Term:
    parts = letters_of(normal)
    ends = accumulate((each.shape.rows for each in parts), Size.plus, initial=Size.of(0))
    spans = [(build.size_term(before.plus(1)), build.size_term(end)) for before, end in pairwise(ends)]
    span = dict(zip(parts, spans, strict=True))

    def mean(some: Sequence[Term]) -> Term:
        return _blocks([[build.submatrix(normal.law.args[0], span[x], None)] for x in some])

    def covariance(left: Sequence[Term], right: Sequence[Term]) -> Term:
        return _blocks([[build.submatrix(normal.law.args[1], span[x], span[y]) for y in right] for x in left])

    centre, spread = mean([part]), covariance([part], [part])
    if known := [other for other in parts if other in drawn and other is not part]:
        gain = mul(covariance([part], known), build.inverse(covariance(known, known)))
        centre = build.add(centre, mul(gain, sub(_blocks([[x] for x in known]), mean(known))))
        spread = sub(spread, mul(gain, covariance(known, [part])))
    return probability.distribution("normal", centre, spread)


def _blocks(rows: list[list[Term]]) -> Term:
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else build.block(rows)


@lru_cache(maxsize=8192)
def at_outcome(term: Term) -> tuple[Term, ...]:
    """The symbols whose values on one outcome it needs: all but those that are averaged or described."""
    if not term.contains(*MOMENTS, "density"):
        return symbols_in([term])
    if term.op in MOMENTS:
        parts = split_moment(term)[1]
    else:
        parts = term.args[1::2] if term.op == "density" else term.args
    bound = [term.args[position] for position in BINDERS.get(term.op, ())]
    found = [s for s in at_outcome(parts[0]) if s not in bound] if parts else []
    found += [
        s for k, x in enumerate(parts) if k and k not in BINDERS.get(term.op, ()) for s in at_outcome(x)
    ]
    return tuple(dict.fromkeys(found))
