"""The two checks of a claim: on a few instances, and on many."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import cast

from derive.terms import (
    MOMENTS,
    Claim,
    Context,
    Fact,
    Relation,
    ShapeError,
    UnsupportedError,
    build,
    is_equation,
    terms_of,
)
from derive.witness.construct import large_matrices
from derive.witness.construct.problem import partition
from derive.witness.evaluate import scalars
from derive.witness.evaluate.truth import ASCENDING
from derive.witness.finding import TOO_LARGE, Finding, NoValueError
from derive.witness.patterns import has_op, parts_of
from derive.witness.search import existence
from derive.witness.search.counterexamples import MAX_SEARCH_WORK, UNCONFIRMED, CounterexampleSearch

_MOST_BOUNDS = 3
_JUST_INSIDE = Fraction(1, 10**6)
_FAR_FROM_BOUND = "the instances stayed away from the bound that is assumed on a moment"


def spot_check(claim: Claim, context: Context, budget: int = MAX_SEARCH_WORK) -> Finding:
    """A few seeded instances of different sizes."""
    return _check(claim, context, is_thorough=False, budget=budget)


def thorough_check(claim: Claim, context: Context) -> Finding:
    """Many instances, the degenerate ones included."""
    found = _check(claim, context, is_thorough=True, budget=MAX_SEARCH_WORK)
    if not found.held or found.counterexample or found.doubtful:
        return found
    for tightened in _at_bounds(claim, context):
        there = _check(claim, context.extended(*tightened), is_thorough=True, budget=MAX_SEARCH_WORK // 3)
        if there.counterexample:
            return there
        if there.doubtful:
            found = replace(found, special=UNCONFIRMED)
        elif not there.held and len(tightened) == 1:
            found = replace(found, special=found.special or _FAR_FROM_BOUND)
    return found


def _at_bounds(claim: Claim, context: Context) -> list[tuple[Relation, ...]]:
    """Equations that hold the moments at their assumed bounds, which draws seldom near: each, then all."""
    facts = partition(context).split([claim])[0].written[1:]
    bounds = [f for f in facts if isinstance(f, Relation) and f.sign in "<≤>≥≺⪯≻⪰"]
    reached = tuple(_reached(bound) for bound in bounds if has_op(terms_of(bound), *MOMENTS))[:_MOST_BOUNDS]
    return list(dict.fromkeys([*((equation,) for equation in reached), reached])) if reached else []


def _reached(bound: Relation) -> Relation:
    """The bound as an equation, just inside it if it is strict."""
    if bound.sign not in "<>≺≻":
        return replace(bound, sign="=")
    slack = build.number(-_JUST_INSIDE if bound.sign in ASCENDING else _JUST_INSIDE)
    if not bound.rhs.is_scalar:
        slack = build.mul(slack, build.identity(bound.rhs.shape.rows))
    return replace(bound, sign="=", rhs=build.add(bound.rhs, slack))


def _check(claim: Claim, context: Context, is_thorough: bool, budget: int) -> Finding:
    try:
        with scalars.precision():
            search = CounterexampleSearch(claim, context, is_thorough, budget)
            if part := existence.singular_by_shape(search.problem):
                return Finding(impossible=part)
            found = _large(search) if large_matrices.is_large(search.problem) else search.run()
            return replace(found, work=search.work, is_exhausted=not found.held and search.work > budget)
    except (NoValueError, UnsupportedError, ShapeError) as error:
        return Finding(reason=str(error))
    except OverflowError:
        return Finding(reason=TOO_LARGE)
    except RecursionError:
        return Finding(reason="the claim is nested too deeply to evaluate")


def _large(full: CounterexampleSearch) -> Finding:
    """Small sizes stand in for large ones. Where that settles nothing, the true sizes are tried."""
    rest = [*full.partition.restrictions, *(fact for group in full.others for fact in group)]
    try:
        (general, *facts), order = large_matrices.generalised(
            full.problem.written, full.partition.context.random
        )
    except (ShapeError, UnsupportedError):
        return full.run()
    small = CounterexampleSearch(cast(Claim, general), Context([*facts, *order, *rest]), full.is_thorough)
    found = Finding() if large_matrices.is_large(small.problem) else small.run()
    is_passed = found.satisfiable and not (found.counterexample or found.doubtful)
    if is_passed and not (full.is_thorough and _depends_on_size(general)):
        sizes = tuple(
            {name: k for name, k in each.items() if not large_matrices.is_stand_in(name)}
            for each in found.sizes[:1]
        )
        return replace(found, sizes=sizes)
    for corners in _corners(full):
        padded = CounterexampleSearch(corners.claim, corners.context.extended(*rest), full.is_thorough).run()
        if padded.counterexample:
            return replace(padded, counterexample=corners.restored(padded.counterexample))
    at_size = full.run()
    return replace(at_size, satisfiable=found.satisfiable or bool(at_size.held))


def _depends_on_size(claim: Fact) -> bool:
    """A bound that has a number in it may hold for small sizes only."""
    return not is_equation(claim) and any(part.op == "number" and part.data > 1 for part in parts_of(claim))


def _corners(full: CounterexampleSearch) -> Iterator[large_matrices.Corners]:
    """With every large dimension cut down, and then with only the largest, as a tall matrix needs."""
    claim, *facts = full.problem.written
    lengths: Sequence[int] = sorted({side.constant or 0 for side in full.problem.system.sizing.sides})
    middling = [
        k for k in lengths[-2:-1] if large_matrices.LARGE < k < min(4 * large_matrices.LARGE, lengths[-1] - 1)
    ]
    for kept in (large_matrices.LARGE, *middling):
        with suppress(ShapeError, UnsupportedError):
            yield large_matrices.Corners(cast(Claim, claim), facts, kept)
