"""The sizes that a system allows, and what its shapes say about ranks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, permutations, product
from math import prod

from derive.terms import (
    UNIT,
    Fact,
    Property,
    Relation,
    Size,
    Term,
    bare,
    build,
    constant_value,
    implying,
    is_equation,
    variables_of,
)
from derive.witness.evaluate.ranges import Sizes, Test, allowed, as_test, nearest_sizes, nonnegative


class Sizing:
    def __init__(
        self,
        facts: Sequence[Fact],
        claims: Sequence[Fact],
        parts: Sequence[Term],
        restrictions: Sequence[Relation],
    ) -> None:
        variables = (variable for fact in (*claims, *facts) for variable in variables_of(fact))
        names = dict.fromkeys(variable.name for variable in variables if variable.op == "size")
        related = _related(names, restrictions) if restrictions else []
        closed = [r for r in related if all(v.op == "size" for v in variables_of(r))]
        sides = dict.fromkeys(side for part in parts if not part.is_scalar for side in part.shape)
        self.names = tuple(names)
        self.dimensions = tuple(dict.fromkeys(name for side in sides for name in side.names))
        self.sides = tuple(sides)
        self.checks = [r for r in closed if not as_test(r)]
        self.tests = [test for r in closed if (test := as_test(r))]
        self.tests += [nonnegative(side) for side in sides if any(c < 0 for _, c in side.parts)]
        regular = dict.fromkeys(_full_ranks(facts, parts))
        self.has_rank_tests = bool(regular)
        self.tests += map(rank_test, regular)
        constants = [abs(c) for r in related if (s := _difference(r)) for m, c in s.parts if not m]
        written = [part.data for part in parts if part.op == "number" and part.data > 2]
        self.past_numbers = [int(x) + 1 for x in written[:3]]
        self.marks = tuple(sorted({c + k for c in constants if c > 8 for k in (-1, 0, 1, 2)}))

    def near(self, pattern: Sequence[int], fixed: Sizes | None = None) -> Sizes | None:
        """Allowed sizes, which take the values of the pattern in some order if they can."""
        values = [pattern[k % len(pattern)] for k in range(len(self.names))]
        if not fixed:
            for order in islice(permutations(values), 24):
                sizes = dict(zip(self.names, order, strict=True))
                if allowed(self.tests, sizes):
                    return sizes
        return nearest_sizes(dict(zip(self.names, values, strict=True)), fixed or {}, self.tests, self.marks)

    def can_exceed(self, name: str, size: int) -> bool:
        tests = [*self.tests, ((name,), lambda sizes: sizes[name] > size)]
        return nearest_sizes(dict.fromkeys((name, *self.names), size + 1), {}, tests, self.marks) is not None

    def stretched(self, sizes: Sizes, turn: int, fixed: Sizes | None = None) -> Sizes:
        """With one size large: past a number that was written, or in general if it is no dimension."""
        names = [name for name in self.names if name not in (fixed or ())]
        if names:
            name = names[turn % len(names)]
            past = (k for k in self.past_numbers if k > 7)
            values = (*self.marks, *past, *(() if name in self.dimensions else (10, 30, 101)))
            if values and allowed(
                self.tests, larger := {**sizes, name: values[turn // len(names) % len(values)]}
            ):
                return larger
        return sizes

    def smaller(self, sizes: Sizes) -> Iterator[Sizes]:
        """Allowed sizes that are no larger in all, from the smallest up."""
        for values in _ladder(len(self.names)):
            if sum(values) <= sum(sizes.values()):
                candidate = dict(zip(self.names, values, strict=True))
                if allowed(self.tests, candidate):
                    yield candidate


@lru_cache(maxsize=64)
def _ladder(count: int) -> list[tuple[int, ...]]:
    if count > 4:
        return [(1,) * count, (2,) * count]
    return sorted(product((1, 2, 3), repeat=count), key=lambda values: (sum(values), max(values, default=0)))


def _difference(relation: Relation) -> Size | None:
    return build.as_size(build.sub(relation.lhs, relation.rhs))


def _related(names: dict[str, None], restrictions: Sequence[Relation]) -> list[Relation]:
    """The restrictions that bear on the names, whose other sizes are added to them."""
    by_name: dict[str, list[Relation]] = {}
    found: dict[Relation, None] = {}
    for restriction in restrictions:
        variables = variables_of(restriction)
        for variable in variables:
            by_name.setdefault(variable.name, []).append(restriction)
        if any(variable.op == "index" for variable in variables):
            found[restriction] = None
            names.update((variable.name, None) for variable in variables if variable.op == "size")
    pending = list(names)
    for name in pending:
        for restriction in by_name.get(name, ()):
            found[restriction] = None
            for variable in variables_of(restriction):
                if variable.op == "size" and variable.name not in names:
                    names[variable.name] = None
                    pending.append(variable.name)
    return list(found)


def inverted(term: Term) -> Term | None:
    """What this operation takes to be invertible, or nonzero."""
    if term.op == "div":
        return term.args[1]
    is_negative_power = term.op == "power" and (constant_value(term.args[1]) or 0) < 0
    return term.args[0] if term.op == "inverse" or is_negative_power else None


def _full_ranks(facts: Sequence[Fact], parts: Sequence[Term]) -> Iterator[Term]:
    terms = [inverted(part) for part in parts]
    terms += [bare(p.args[0]).args[0] for p in parts if p.data == "log" and bare(p.args[0]).op == "det"]
    for fact in facts:
        if isinstance(fact, Property) and fact.quality in implying("invertible"):
            terms.append(fact.term)
        elif is_equation(fact) and fact.rhs.op == "identity" and not fact.where:
            terms.append(fact.lhs)
    return (t for t in terms if t is not None and not t.is_scalar and t.args)


def rank_test(term: Term) -> Test:
    names = tuple(variable.name for variable in term.free if variable.op == "size")
    return names, lambda sizes: rank_bound(term, sizes) >= term.shape.rows.value(sizes)


def rank_bound(term: Term, sizes: Mapping[str, int]) -> int:
    """The largest rank that the shapes inside the term allow."""
    memo: dict[Term, int] = {}

    def bound(node: Term) -> int:
        if node.is_scalar:
            return 1
        if node not in memo:
            memo[node] = min(node.shape.rows.value(sizes), node.shape.cols.value(sizes))
            if (inner := structural(node)) is not None:
                memo[node] = min(memo[node], inner)
        return memo[node]

    def structural(node: Term) -> int | None:
        match node.op:
            case "zeros" | "ones":
                return int(node.op == "ones")
            case "mul":
                return min(bound(arg) for arg in _chain(node))
            case "add" | "block":
                return sum(map(bound, node.args))
            case "kron":
                return prod(map(bound, node.args))
            case "neg" | "group" | "transpose" | "div" | "slice":
                return bound(node.args[0])
            case "sum":
                count = build.as_size(build.add(node.args[3], build.neg(node.args[2]), build.ONE))
                if count is not None and all(name in sizes for name in count.names):
                    return max(count.value(sizes), 0) * bound(node.args[0])
        return None

    return bound(term)


def _chain(product: Term) -> list[Term]:
    """The matrix factors, without a leading run that multiplies out to a scalar."""
    chain: list[Term] = []
    for factor in product.args:
        if not factor.is_scalar:
            chain.append(factor)
            if chain[0].shape.rows == factor.shape.cols == UNIT:
                chain = []
    return chain
