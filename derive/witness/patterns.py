"""What can be read off the way a term is written. It guides sampling, and decides no claim."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import inf

from derive.terms import (
    SCALAR,
    Fact,
    Op,
    Origin,
    Relation,
    Shape,
    Term,
    Trait,
    bare,
    build,
    constant_value,
    is_equation,
    is_length,
    operators_with,
    rebuild,
    subterms,
    terms_of,
)

_LINEAR = frozenset((*operators_with(Trait.LINEAR), "table", "sum"))
_MULTILINEAR = operators_with(Trait.MULTILINEAR)
_LINEAR_IN_FIRST = ("div", "entry", "slice", "expect", "apply", "integral", "series", "evaluated", "average")


def hidden(name: str, shape: Shape = SCALAR) -> Term:
    """A symbol of the witness's own, which no claim can mention."""
    return build.symbol(name, shape, origin=Origin.WITNESS)


def is_hidden(symbol: Term) -> bool:
    return symbol.origin is Origin.WITNESS


def head(term: Term) -> Term | None:
    """The symbol, if the term is a symbol or a member of a family."""
    return term if term.op == "symbol" else term.args[0] if term.op == "apply" else None


def symbols_in(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(v for term in terms for v in term.free if v.op == "symbol"))


def parts_of(*facts: Fact) -> list[Term]:
    """Every subterm of the facts."""
    return list(subterms(*(term for fact in facts for term in terms_of(fact))))


def has_op(terms: Iterable[Term], *ops: Op) -> bool:
    return any(term.contains(*ops) for term in terms)


@lru_cache(maxsize=4096)
def squared_norm(term: Term) -> tuple[Term, int] | None:
    """(v, k) for ‖v‖ to the power 2k, which needs no root."""
    if term.op != "power":
        return None
    base, exponent = bare(term.args[0]), constant_value(term.args[1])
    if is_length(base) and exponent is not None and exponent % 2 == 0:
        return base.args[0], int(exponent) // 2
    return None


def factors(term: Term) -> tuple[list[Term], list[Term]]:
    """The scalar and the matrix factors of a product, through brackets, signs and quotients."""
    term = bare(term)
    if (square := squared_norm(term)) and square[1] == 1 and square[0].shape.cols == SCALAR.cols:
        return [], [build.transpose(square[0]), square[0]]
    if term.op not in ("mul", "div", "neg"):
        return ([term], []) if term.is_scalar else ([], [term])
    numbers: list[Term] = []
    chain: list[Term] = []
    if term.op != "mul":
        numbers.append(build.inverse(term.args[1]) if term.op == "div" else build.number(-1))
    parts = term.args if term.op == "mul" else term.args[:1]
    for part in parts:
        alone = all(other is part or other.is_scalar for other in parts)
        inner = factors(part) if not part.is_scalar or (alone and not chain) else ([part], [])
        numbers += inner[0]
        chain += inner[1]
    return numbers, chain


def isolated(relation: Relation) -> Iterator[tuple[Term, Term]]:
    """Each side, and then each summand, with what it equals."""
    pairs = ((bare(relation.lhs), relation.rhs), (bare(relation.rhs), relation.lhs))
    yield from pairs
    for side, other in pairs:
        if side.op == "add" and len(side.args) < 8:
            for k, summand in reversed(list(enumerate(side.args))):
                yield summand, build.sub(other, build.add(*side.args[:k], *side.args[k + 1 :]))


def replaced(term: Term, old: Term, new: Term) -> Term:
    """For an `old` that has no variable that is bound in the term."""
    if term is old:
        return new
    is_near = all(variable in term.free for variable in old.free)
    return rebuild(term, [replaced(arg, old, new) for arg in term.args]) if is_near else term


def is_transpose(term: Term, of: Term) -> bool:
    return term.op == "transpose" and bare(term.args[0]) is of


def degree(term: Term, known: Callable[[Term], float | None]) -> float:
    """A bound on the polynomial degree, or infinity. `known` gives that of each variable, or None."""
    memo: dict[Term, float] = {}

    def visit(node: Term) -> float:
        if node not in memo:
            given = known(node)
            memo[node] = compound(node) if given is None else given
        return memo[node]

    def compound(node: Term) -> float:
        if (square := squared_norm(node)) and square[1] > 0:
            return 2 * square[1] * visit(square[0])
        parts = [visit(arg) for arg in node.args]
        if not any(parts):
            return 0
        if node.op in _LINEAR:
            return max(parts)
        if node.op in _MULTILINEAR:
            return sum(parts)
        if node.op == "cov":
            return inf if any(parts[2:]) else sum(parts)
        if node.op == "derivative" and parts[2] and node.args[2] is not node.args[1]:
            return parts[0] + degree_in(*node.args[:2]) * parts[2]  # it is taken at a point that moves
        if node.op == "derivative":
            lowered = max(parts[0] - min(parts[1], 1), 0)
            return lowered * max(parts[2], 1) if lowered else 0
        if any(parts[1:]):
            return inf
        if node.op in _LINEAR_IN_FIRST or node.op == "var":
            return parts[0] * (2 if node.op == "var" else 1)
        exponent = constant_value(node.args[1]) if node.op == "power" else None
        if exponent is not None and exponent.denominator == 1 and 0 < exponent < 1000:
            return parts[0] * int(exponent)
        order = node.args[0].shape.rows.constant
        return parts[0] * order if node.op == "det" and order else inf

    return visit(term)


def degree_in(term: Term, symbol: Term) -> float:
    return degree(term, lambda part: 1 if part is symbol else None if symbol in part.free else 0)


def equations_in(facts: Iterable[Fact]) -> list[Relation]:
    return [fact for fact in facts if is_equation(fact)]
