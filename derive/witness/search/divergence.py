"""Whether an instance on which something diverges is evidence against the claim."""

from __future__ import annotations

from contextlib import suppress

from derive.terms import Relation, Term, bare, conditions, terms_of
from derive.witness.construct.problem import SearchProblem
from derive.witness.evaluate import truth
from derive.witness.evaluate.calculus import infinity
from derive.witness.finding import DivergentError, Matrix, NoValueError
from derive.witness.patterns import is_hidden
from derive.witness.search import presentation
from derive.witness.search.trials import TrialResult


def is_evident(problem: SearchProblem, result: TrialResult) -> bool:
    """It is not if the witness chose the integrand, or if the rest of the claim rules the instance out."""
    error, instance, claim = result.error, result.instance, problem.claims[0]
    if not (isinstance(error, DivergentError) and result.is_built) or instance.is_approximate:
        return False
    if any(map(is_hidden, error.term.free)) or any(map(infinity, terms_of(claim))):
        return False
    if holds_at_infinity(problem, result):
        return False
    try:
        for condition in conditions(claim, problem.system.integers):
            with suppress(DivergentError):
                if not truth.always_holds(instance, condition):
                    return False
    except NoValueError:
        return False
    return True


def holds_at_infinity(problem: SearchProblem, result: TrialResult) -> bool:
    """Whether the divergence makes an inequality true among the extended reals, as in Σ 1/k ≥ 10."""
    error, claim = result.error, problem.claims[0]
    if not (isinstance(error, DivergentError) and error.side and result.is_built):
        return False
    if not isinstance(claim, Relation) or claim.sign not in "<≤>≥":
        return False
    side = bare(claim.rhs if (claim.sign in truth.ASCENDING) == (error.side > 0) else claim.lhs)
    return _diverges_to(error.side, side, result)


def _diverges_to(direction: int, side: Term, result: TrialResult) -> bool:
    """Whether the side, or a summand of it, diverges to this infinity."""
    try:
        result.instance.root.value(side)
    except DivergentError as error:
        return error.side == direction and error.term in (side, *(side.args if side.op == "add" else ()))
    except NoValueError:
        pass
    return False


def letters(problem: SearchProblem, result: TrialResult) -> dict[Term, Matrix]:
    """The sizes and the constants of the instance."""
    instance = result.instance
    return presentation.sizes_of(instance) | presentation.constants(problem, instance, instance.root)
