"""Finds an inverse, a quotient, a root or a logarithm that exists on no instance at all."""

from __future__ import annotations

from itertools import chain, islice, permutations, product

from derive.terms import (
    Property,
    Relation,
    Term,
    Trait,
    bare,
    constant_value,
    has_index,
    implying,
    operators_with,
    subterms,
    variables_of,
)
from derive.witness.construct.problem import SearchProblem
from derive.witness.construct.sizing import inverted, rank_bound, rank_test
from derive.witness.construct.system import PARTIAL_FUNCTIONS, System
from derive.witness.evaluate import scalars
from derive.witness.evaluate.ranges import as_test, nearest_sizes
from derive.witness.finding import UndefinedError
from derive.witness.patterns import parts_of
from derive.witness.random import draws
from derive.witness.search import trials

_FAR_APART = (10**2, 10**5, 10**11, 10**23)
_RATIONAL = frozenset(operators_with(Trait.RATIONAL))


def singular_by_shape(problem: SearchProblem) -> Term | None:
    """An inverse of too low a rank unless some size is 1, such as that of x xᵀ."""
    system = problem.system
    if not system.sizing.has_rank_tests:
        return None
    for part in parts_of(problem.claims[0]):
        operand = inverted(part)
        if operand is not None and not operand.is_scalar and not _may_be_regular(operand, system):
            return part
    return None


def _may_be_regular(operand: Term, system: System) -> bool:
    names = [variable.name for variable in operand.free if variable.op == "size"]
    if any(variable.name in names for r in system.restrictions for variable in variables_of(r)):
        sizing = system.sizing
        tests = [t for r in system.restrictions if (t := as_test(r)) and set(t[0]) <= set(sizing.names)]
        wish = dict.fromkeys(sizing.names, 2)
        is_large = len(wish) > 3 or operand.shape.rows.value(wish) > 10
        if is_large or nearest_sizes(wish, {}, tests, sizing.marks) is None:
            return True
        return nearest_sizes(wish, {}, [*tests, rank_test(operand)], sizing.marks) is not None
    if len(names) > len(_FAR_APART):
        return True
    orders = chain(product((2, 3, 101), repeat=len(names)), permutations(_FAR_APART, len(names)))
    assignments = (dict(zip(names, order, strict=True)) for order in orders)
    return any(0 <= operand.shape.rows.value(sizes) <= rank_bound(operand, sizes) for sizes in assignments)


def never_defined(problem: SearchProblem) -> Term | None:
    """For a claim that had no value on any instance: the innermost subterm that can have none."""
    for part in reversed(parts_of(problem.claims[0])):
        if _restricted(part) is None:
            continue
        if _is_outside_domain(part, problem.system) or _fails_in_general(part, problem):
            return part
    return None


def _restricted(part: Term) -> Term | None:
    """The operand, if every reader agrees on where the operation exists. On a cube root they do not."""
    if part.op == "power":
        exponent = constant_value(part.args[1])
        return part.args[0] if exponent is not None and exponent.denominator <= 2 else None
    return part.args[0] if part.op == "function" and part.data in PARTIAL_FUNCTIONS else inverted(part)


def _is_outside_domain(part: Term, system: System) -> bool:
    if part.op != "function" or part.data not in ("log", "sqrt"):
        return False
    signs = _signs(part.args[0], system)
    return 1 not in signs and (part.data == "log" or 0 not in signs)


def _signs(term: Term, system: System) -> set[int]:
    """The signs that a scalar may have."""
    term = bare(term)
    traits = system.traits.get(term, frozenset())
    if not term.is_scalar:
        return {-1, 0, 1}
    if term.op == "number":
        return {(term.data > 0) - (term.data < 0)}
    if term.op in ("size", "constant") or (term.op, term.data) == ("function", "exp") or "positive" in traits:
        return {1}
    if term.op == "norm" or (term.op, term.data) == ("function", "abs") or "nonnegative" in traits:
        return {0, 1}
    if term.op not in ("neg", "add", "mul", "div", "power"):
        return {-1, 0, 1}
    parts = [_signs(arg, system) for arg in term.args]
    if term.op == "power" and (parts[0] == {1} or (constant_value(term.args[1]) or 1) % 2 == 0):
        return {abs(side) for side in parts[0]}
    if term.op == "add" and not {-1, 1} <= (union := set().union(*parts)):
        return union if all(0 in part for part in parts) else union - {0}
    if term.op in ("neg", "mul", "div"):
        found = {-1 if term.op == "neg" else 1}
        for part in parts:
            found = {a * b for a in found for b in part}
        return found
    return {-1, 0, 1}


def _is_rational(term: Term) -> bool:
    exponent = constant_value(term.args[1]) if term.op == "power" else None
    return term.op in _RATIONAL or (exponent is not None and exponent.denominator == 1)


def _fails_in_general(part: Term, problem: SearchProblem) -> bool:
    """A rational function that vanishes at points drawn from a wide range, at each size, is zero."""
    inside = list(subterms(part))
    if part.free and (not all(map(_is_rational, inside)) or has_index(part)):
        return False
    traits = problem.system.traits
    if any("integer" in traits.get(symbol, ()) for symbol in part.free):
        return False
    facts = [Property(s, q) for s in part.free for q in implying("symmetric") if q in traits.get(s, ())]
    alone = SearchProblem(facts, [Relation(part, "=", part)], (), frozenset())
    names = alone.system.sizing.names
    written = [abs(term.data) for term in inside if term.op == "number"]
    written += [side.constant or 0 for term in inside for side in term.shape]
    large = int(max(written)) + 7
    patterns: list[tuple[int, ...]] = [(1,), (2,), (3,), (large,)]
    patterns += islice(permutations((2, large, 2 * large + 1, 4), len(names) or 1), 24)
    for number, pattern in enumerate(patterns if names else patterns[:2]):
        sizes = {name: pattern[k % len(pattern)] for k, name in enumerate(names)}
        with scalars.precision(scalars.PRECISION * (1 if part.free else 16)):
            result = trials.run(alone, trials.TrialSetup(number, sizes, draws.WIDE))
        if not isinstance(result.error, UndefinedError):
            return False
        if (pattern == (large,) or not names) and _restricted(part) not in result.instance.root.values:
            return False
    return True
