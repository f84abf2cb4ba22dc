"""`derive.check`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

import sympy

from derive import typeset
from derive.notation.bridge import Bridge
from derive.notation.result import Result
from derive.notation.statements import SIGNS
from derive.terms import (
    Claim,
    ShapeError,
    Term,
    UnsupportedError,
    build,
    relate,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import Outcome, Verdict, ill_formed, verify
from derive.verify.doubts import vetted
from derive.witness.finding import Counterexample, Number

_COLLAPSED = "SymPy has already turned the claim into True, and both sides are lost; write check(lhs, rhs)"


def check(lhs: Any, rhs: Any = None, given: Any = (), relation: str = "=") -> Result:
    """Decides whether `lhs relation rhs` holds at every size and value that the hypotheses allow.

    Without `rhs`, `lhs` is the whole claim: a SymPy relation, a predicate such as `Q.symmetric(A.T * A)`,
    or a LaTeX formula. `given` takes predicates, relations, directive strings and exercises, mixed freely.
    """
    if relation not in SIGNS:
        raise ValueError(f"the relation is one of =, !=, <, <=, >, >=, ⪯, ⪰, ≺ and ≻, not {relation!r}")

    if isinstance(lhs, str) and isinstance(rhs, str):
        lhs, rhs = f"{lhs} {typeset.SIGNS[SIGNS[relation]]} {rhs}", None
    if isinstance(lhs, str) and rhs is None:
        return guarded(lambda: _decide_formula(Bridge(lhs, given=given), lhs))

    def attempt() -> Result:
        bridge = Bridge(*([lhs] if rhs is None else [lhs, rhs]), given=given)
        try:
            claims = bridge.claims(lhs) if rhs is None else (bridge.relation(lhs, SIGNS[relation], rhs),)
        except ShapeError as clash:
            return Result(ill_formed(clash, bridge.stated))
        return decide(bridge, claims)

    return guarded(attempt)


def guarded(attempt: Callable[[], Result]) -> Result:
    """What goes wrong in converting a claim is a verdict too."""
    try:
        return attempt()
    except ShapeError as error:
        return Result(ill_formed(error))
    except UnsupportedError as error:
        return Result(Outcome(Verdict.UNKNOWN, str(error)))
    except RecursionError:
        return Result(Outcome(Verdict.UNKNOWN, "the expression is nested past Python's limit of recursion"))


def decide(bridge: Bridge, claims: tuple[Claim, ...]) -> Result:
    if not claims:
        return Result(Outcome(Verdict.UNKNOWN, _COLLAPSED))
    return _result([verify(claim, bridge.context) for claim in claims], bridge, claims)


def _decide_formula(bridge: Bridge, formula: str) -> Result:
    from derive.document import NotationError, best_reading

    context = bridge.context
    try:
        steps = bridge.strings.readings(formula)
    except NotationError as error:
        return Result(Outcome(Verdict.UNKNOWN, str(error)))
    chosen = [
        best_reading(readings, lambda claim: verify(claim, context), context.hypotheses) for readings in steps
    ]
    claims = tuple(claim for reading, _ in chosen for claim in reading.claims)
    return _result([outcome for _, outcome in chosen], bridge, claims)


def _result(outcomes: list[Outcome], bridge: Bridge, claims: tuple[Claim, ...]) -> Result:
    outcomes = [_within_assumptions(outcome, bridge) for outcome in outcomes]
    if len(outcomes) == 1:
        return Result(outcomes[0], bridge, claims)
    from derive.document.judge import together

    return Result(together(outcomes), bridge, claims)


def _within_assumptions(outcome: Outcome, bridge: Bridge) -> Outcome:
    """Terms cannot state that a symbol is an integer or even, so a verdict must not depend on it."""
    variables, found = bridge.variables, outcome.counterexample
    narrowed = variables.narrowed()
    if bridge.integers and (vouched := vetted(outcome, bridge.context, bridge.integers)) is not outcome:
        return vouched
    if outcome.verdict is Verdict.TESTED:
        return _from_zero(outcome, bridge)
    if found is None:
        return outcome
    for symbol, assumptions in narrowed.items():
        for value in _values_of(variables.terms[symbol], found):
            value -= variables.offset(symbol)
            number = sympy.Rational(value) if isinstance(value, Fraction | int) else sympy.Float(value)
            for word, wanted in assumptions.items():
                if bool(getattr(number, f"is_{word}")) is not wanted:
                    note = f"derive cannot use the assumption {word}={wanted} on {symbol}"
                    return Outcome(Verdict.UNKNOWN, note, outcome.claim)
    return outcome


def _from_zero(outcome: Outcome, bridge: Bridge) -> Outcome:
    """Instances count from 1, but a free integer that is not a position in a matrix may be 0 or less."""
    claim, variables = outcome.claim, bridge.variables
    assert claim is not None
    repeated = (part for part in subterms(*terms_of(claim)) if part.op in ("sum", "product"))
    limits = {variable for part in repeated for end in part.args[2:] for variable in end.free}
    for index, value in product(variables_of(claim), (build.ZERO, build.neg(build.ONE))):
        symbol = variables.symbols.get(index)
        if (
            index.op == "index"
            and index not in limits
            and symbol is not None
            and not variables.offset(symbol)
        ):
            there = verify(replace(claim, where=(*claim.where, relate(index, "=", value))), bridge.context)
            if there.verdict is Verdict.REFUTED:
                return _within_assumptions(replace(there, claim=claim), bridge)
    return outcome


def _values_of(variable: Term, found: Counterexample) -> Iterator[Number]:
    """Those of a scalar, or of the members of a family."""
    for values in (found.values, *(values for _, values in found.outcomes)):
        yield from (value[0][0] for term, value in values.items() if subject(term) is variable)
