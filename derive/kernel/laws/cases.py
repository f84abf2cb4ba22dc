"""Proof by cases on the sign of a scalar. A case is a guard, which every conclusion drawn from it keeps."""

from __future__ import annotations

from derive.kernel.algebra.functions import function
from derive.kernel.algebra.ring import Poly
from derive.kernel.laws.elementary import scalar
from derive.kernel.replay import Conclusion, law, need
from derive.kernel.scope import Scope
from derive.kernel.statements import Kind, Statement


def cases(poly: Poly, count: int) -> list[tuple[Kind, Poly]]:
    need(count in (2, 3), "two cases, or three")
    if count == 2:
        return [("semidefinite", poly), ("definite", -poly)]
    return [("definite", poly), ("definite", -poly), ("zero", poly)]


def guard_of(kind: Kind, poly: Poly) -> Poly:
    """What is at least 0 just where the statement holds."""
    need(kind in ("semidefinite", "definite", "zero"), "a sign")
    return poly if kind == "semidefinite" else -poly * poly if kind == "zero" else function("sign", poly) - 1


@law()
def suppose(scope: Scope, kind: Kind, poly: Poly) -> Conclusion:
    """What holds only on an event must not reach an expectation, so a case is never random."""
    heads = (atom.data[0] if atom.kind == "partial" else atom.data for atom in scalar(poly).atoms_within())
    need(scope.context.random.isdisjoint(heads), "a quantity that is not random")
    scope.guards.add(guard_of(kind, poly))
    return kind, poly


@law()
def empty_case(scope: Scope, premise: Statement, kind: Kind, poly: Poly) -> Conclusion:
    need(premise.guards and premise.of("definite") == scope.ring.zero, "a case in which 0 > 0")
    return kind, poly


@law("by cases on a sign")
def by_cases(scope: Scope, poly: Poly, *branches: Statement) -> Conclusion:
    scope.guards.clear()
    for case, branch in zip(cases(scalar(poly), len(branches)), branches, strict=True):
        need(branch.of(branches[0].kind) == branches[0].poly, "the same conclusion in each case")
        scope.guards.update(branch.guards - {guard_of(*case)})
    return branches[0].kind, branches[0].poly
