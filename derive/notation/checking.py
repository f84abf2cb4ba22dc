"""`derive.check`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from derive import typeset
from derive.notation.bridge import Bridge
from derive.notation.result import Result
from derive.notation.statements import SIGNS
from derive.terms import Claim, ShapeError, UnsupportedError
from derive.verify import Outcome, Verdict, verify

_WORST_FIRST = (Verdict.ILL_FORMED, Verdict.REFUTED, Verdict.UNKNOWN, Verdict.TESTED, Verdict.PROVED)
_COLLAPSED = "SymPy has already turned the claim into True, and both sides are lost; write check(lhs, rhs)"


def check(lhs: Any, rhs: Any = None, given: Any = (), relation: str = "=") -> Result:
    """Decides whether `lhs relation rhs` holds at every size and value that the hypotheses allow.

    Without `rhs`, `lhs` is the whole claim: a SymPy relation, a predicate such as `Q.symmetric(A.T * A)`,
    or a LaTeX formula. `given` takes predicates, relations, directive strings and exercises, mixed freely.
    """
    if relation not in SIGNS:
        raise ValueError(f"the relation is one of =, !=, <, <=, >, >=, ⪯, ⪰, ≺ and ≻, not {relation!r}")

    def convert() -> tuple[Bridge, tuple[Claim, ...]]:
        if rhs is None:
            bridge = Bridge(lhs, given=given)
            return bridge, bridge.claims(lhs)
        bridge = Bridge(lhs, rhs, given=given)
        return bridge, (bridge.relation(lhs, SIGNS[relation], rhs),)

    return decide(convert)


def decide(convert: Callable[[], tuple[Bridge, tuple[Claim, ...]]]) -> Result:
    """The verdict on the weakest of the claims. What goes wrong in converting them is a verdict too."""
    try:
        bridge, claims = convert()
        context = bridge.context
    except ShapeError as error:
        return Result(Outcome(Verdict.ILL_FORMED, typeset.shape_error(error), operands=error.operands))
    except UnsupportedError as error:
        return Result(Outcome(Verdict.UNKNOWN, str(error)))
    except RecursionError:
        return Result(
            Outcome(Verdict.UNKNOWN, "the expression is nested deeper than Python's recursion limit")
        )
    if not claims:
        return Result(Outcome(Verdict.UNKNOWN, _COLLAPSED))
    outcomes = [_within_assumptions(verify(claim, context), bridge) for claim in claims]
    outcome = min(outcomes, key=lambda outcome: _WORST_FIRST.index(outcome.verdict))
    if len(outcomes) > 1 and outcome.verdict is Verdict.PROVED:
        outcome = replace(
            outcome,
            uses=tuple(dict.fromkeys(used for step in outcomes for used in step.uses)),
            conditions=tuple(dict.fromkeys(needed for step in outcomes for needed in step.conditions)),
            proof=tuple(reason for step in outcomes for reason in step.proof),
        )
    return Result(outcome, bridge, claims)


def _within_assumptions(outcome: Outcome, bridge: Bridge) -> Outcome:
    """A counterexample counts only if it also meets assumptions, such as `even`, that terms cannot state."""
    if outcome.counterexample is None:
        return outcome
    found = outcome.counterexample
    for symbol, assumptions in bridge.variables.narrowed().items():
        term = bridge.variables.terms[symbol]
        for values in (found.values, *(values for _, values in found.outcomes)):
            if term in values:
                value = values[term][0][0] - bridge.variables.offset(symbol)
                number = sympy.Rational(value) if isinstance(value, Fraction | int) else sympy.Float(value)
                for word, wanted in assumptions.items():
                    if bool(getattr(number, f"is_{word}")) is not wanted:
                        note = f"derive cannot use the assumption {word}={wanted} on {symbol}"
                        return Outcome(Verdict.UNKNOWN, note, outcome.claim)
    return outcome
