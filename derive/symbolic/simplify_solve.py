"""`derive.simplify` and `derive.solve`."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sympy

from derive import answers, typeset
from derive.answers import Solved, UnsolvedError
from derive.answers.simplest import needs, needs_no_more
from derive.symbolic.assumptions import denies_assumption, extends_to_all_values, within_assumptions
from derive.symbolic.check_claim import check
from derive.symbolic.convert.bridge import Bridge, sympified
from derive.symbolic.convert.refusals import require_randomness
from derive.symbolic.objects import operations
from derive.symbolic.objects.constructors import Expression
from derive.symbolic.objects.operands import listed
from derive.symbolic.result import MathText, Proof
from derive.symbolic.sympy_algebra import SymPyAlgebra
from derive.terms import MOMENTS, Claim, Property, Relation, ShapeError, Term, build, relate, terms_of

_MOST_UNKNOWNS = 400


@contextmanager
def readable_errors() -> Iterator[None]:
    try:
        yield
    except ShapeError as error:
        raise ShapeError(typeset.shape_error(error).replace("{", "{{").replace("}", "}}")) from None


def _listed(items: Any) -> list[Any]:
    return sorted(items, key=str) if isinstance(items, set | frozenset) else listed(items)


def _like(model: Any, answer: Expression, bridge: Bridge) -> Expression:
    """The answer; if it is 1×1, as a matrix or a scalar like `model`, so that SymPy can go on with it."""
    if isinstance(getattr(answer, "plain", None), sympy.Rational):
        return answer.plain  # so that it equals the number
    if bridge.is_written or operations.shape_of(answer) != (1, 1):
        return answer
    if isinstance(model, sympy.MatrixSymbol | sympy.MatrixBase):
        return answer if answer.is_Matrix else sympy.ImmutableMatrix([[answer]])
    return answer if getattr(model, "is_Matrix", False) else operations.scalar(answer)


def simplify(expression: Expression, given: Any = (), in_terms_of: Any = ()) -> Expression:
    """The simplest form found that is proved equal to the expression; failing that, the expression itself.

    Moments and derivatives are worked out. `in_terms_of` lists the symbols or expressions to prefer.
    """
    if isinstance(expression, sympy.Integral) and any(len(limit) == 1 for limit in expression.limits):
        return _antiderivative(expression, given)
    goals = _listed(in_terms_of)
    with readable_errors():
        bridge = Bridge(expression, *goals, given=given)
        term, wanted = bridge.term(expression), [bridge.term(goal) for goal in goals]
        form = answers.simplify(term, bridge.context, SymPyAlgebra(bridge), wanted)
    if form is not term and not _is_equal_for_all_values(term, form, bridge):
        form = term
    require_randomness([form], bridge.context)
    if form is term and not isinstance(expression, str):
        return sympified(expression)
    return _like(expression, bridge.expression(form), bridge)


def _antiderivative(integral: Any, given: Any) -> Expression:
    """SymPy's guess, if it is proved and exists wherever the integrand does; else the integral."""
    guess = integral.doit(conds="none")
    for form in dict.fromkeys((guess, guess.replace(sympy.log, lambda inner: sympy.log(abs(inner))))):
        if not form.has(sympy.Integral) and check(integral, form, given=given).proved:
            bridge = Bridge(form, integral.function, given=given)
            if needs_no_more(bridge.term(form), bridge.term(integral.function), bridge.context):
                return form
    return integral


def _is_equal_for_all_values(term: Term, form: Term, bridge: Bridge) -> bool:
    granted = needs(term, bridge.context)
    extra = [need for need in needs(form, bridge.context) if need not in granted]
    return extends_to_all_values(relate(term, "=", form), bridge, bridge.context) and all(
        extends_to_all_values(need, bridge, bridge.context.extended(*granted)) for need in extra
    )


class Solution(dict[Any, Any]):
    """The value of each unknown, proved to satisfy the equations. An unknown that is left out is free."""

    def __init__(
        self, solved: Solved, unknowns: dict[Term, Any], equations: Sequence[Claim], bridge: Bridge
    ) -> None:
        values = {u: solved.values[u] for u in unknowns if u in solved.values}
        super().__init__(
            {unknowns[u]: _like(unknowns[u], bridge.expression(v), bridge) for u, v in values.items()}
        )
        self._solved, self._equations, self._context = solved, equations, bridge.context
        self._lines = [MathText.of(Relation(u, "=", value)) for u, value in values.items()]

    @property
    def conditions(self) -> list[MathText]:
        """What the solution needs beyond the hypotheses, such as "XᵀX is invertible"."""
        return [MathText.of(condition) for condition in self._solved.conditions]

    @property
    def proof(self) -> Proof:
        reasons = (reason for outcome in self._solved.outcomes for reason in outcome.proof)
        return Proof(MathText.of(reason.fact, reason.why) for reason in reasons)

    @cached_property
    def unique(self) -> bool:
        """True if it is proved that there is no other solution under these conditions."""
        return answers.is_only_solution(self._solved, self._equations, self._context)

    def _joined(self, show: Any) -> str:
        provided = f", provided that {' and '.join(map(show, self.conditions))}" if self.conditions else ""
        return (", ".join(map(show, self._lines)) or "every value") + provided

    def __repr__(self) -> str:
        return "{" + self._joined(str) + "}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return self._joined(MathText._repr_html_)

    def _fragment_(self) -> str:
        return r", \quad ".join(line.latex for line in self._lines)

    def _latex(self, printer: Any) -> str:
        return self._fragment_()


class Solutions(list[Solution]):
    def _repr_html_(self) -> str:
        return "<br>or ".join(solution._repr_html_() for solution in self)

    def _fragment_(self) -> str:
        return r" \quad \text{or} \quad ".join(solution._fragment_() for solution in self)

    def _latex(self, printer: Any) -> str:
        return self._fragment_()


def solve(equations: Any, unknowns: Any = None, given: Any = ()) -> Solutions:
    """Proved solutions, each with the conditions that it needs. Raises UnsolvedError if it finds none.

    An equation is an `Eq`, a LaTeX string, or an expression that is to vanish, such as a gradient. A law
    or a proportion is solved for its parameters.
    """
    stated = _listed(equations)
    if unknowns is None:
        unknowns = {s for each in stated for s in getattr(sympified(each), "free_symbols", ())}
        if len(unknowns) != 1:
            raise TypeError("name the unknowns, as in solve(equation, x): the equations do not say which")
    keys = [key for u in _listed(unknowns) for key in (u if isinstance(u, sympy.MatrixBase) else [u])]
    if len(keys) > _MOST_UNKNOWNS:
        raise UnsolvedError(f"{len(keys):,} unknowns are more than the limit of {_MOST_UNKNOWNS}")
    with readable_errors():
        bridge = Bridge(*stated, *keys, given=given)
        relations = [relation for equation in stated for relation in _relations(equation, bridge)]
        sought = {bridge.term(key): key for key in keys}
        for unknown in sought:
            if unknown.op not in ("symbol", "entry", "apply", *MOMENTS):
                shown = typeset.text(unknown)
                raise UnsolvedError(f"an unknown is a real symbol, an entry or a moment, not {shown}")
        found = answers.solve(relations, list(sought), bridge.context, SymPyAlgebra(bridge))
    found = [_for_all_values(solved, bridge) for solved in found if _has_allowed_values(solved, bridge)]
    solutions = Solutions(Solution(solved, sought, relations, bridge) for solved in found if solved.is_proved)
    doubtful = " or ".join(
        ", ".join(typeset.text(Relation(unknown, "=", value)) for unknown, value in solved.values.items())
        for solved in found
        if not solved.is_proved
    )
    if not solutions:
        require_randomness([side for relation in relations for side in terms_of(relation)], bridge.context)
        problem = f"{', '.join(map(typeset.text, relations))} for {', '.join(map(typeset.text, sought))}"
        why = f"{doubtful} may be a solution, but was not proved" if doubtful else "no solution was found"
        raise UnsolvedError(f"cannot solve {problem}: {why}")
    if doubtful:
        warnings.warn(f"{doubtful} may be a solution too, but was not proved", stacklevel=2)
    return solutions


def _has_allowed_values(solved: Solved, bridge: Bridge) -> bool:
    """False for a number that the unknown's symbol rules out, such as √2 for an integer."""
    numbers = {u: bridge.expression(v, plain=True).doit() for u, v in solved.values.items() if not v.free}
    return not any(denies_assumption(unknown, number, bridge) for unknown, number in numbers.items())


def _for_all_values(solved: Solved, bridge: Bridge) -> Solved:
    """The solution, judged for every value that the symbols' assumptions allow."""
    context = bridge.context.extended(*solved.conditions)
    outcomes = tuple(within_assumptions(outcome, bridge, context) for outcome in solved.outcomes)
    implied = (need for value in solved.values.values() for need in needs(value, context))
    unmet = (need for need in implied if not extends_to_all_values(need, bridge, context))
    known = {need for outcome in solved.outcomes for need in outcome.conditions}
    bounds = (need for outcome in outcomes for need in outcome.conditions if need not in known)
    return Solved(solved.values, tuple(dict.fromkeys((*solved.conditions, *unmet, *bounds))), outcomes)


def _relations(equation: Any, bridge: Bridge) -> Iterator[Claim]:
    item = sympified(equation)
    if isinstance(item, sympy.Expr):
        yield relate(bridge.term(item), "=", build.ZERO)
        return
    for claim in bridge.claims(item):
        if isinstance(claim, Property) or (isinstance(claim, Relation) and claim.sign != "="):
            raise UnsolvedError(f"{typeset.text(claim)} is not an equation; a hypothesis goes into `given`")
        yield claim
