"""The Jacobian in a vector of letters has a column for each of them."""

from __future__ import annotations

from dataclasses import replace

from derive.document.attempts import Prover, Tried
from derive.terms import UNIT, Relation, Term, build, relate


def by_columns(prove: Prover) -> Tried | None:
    """The trial of ∂f(𝐱)/∂𝐱 = M, where the text has written out f(𝐱), and 𝐱 as [x, y, θ]ᵀ."""
    claim, *others = prove.line.claims
    if others or not isinstance(claim, Relation) or claim.lhs.op != "derivative" or claim.where:
        return None
    body, vector, point = claim.lhs.args
    rules = prove.known.equations.rules
    if point is not vector or body.shape.rows == UNIT or not (rules(vector) and rules(body)):
        return None
    listed, given = rules(vector)[0], rules(body)[0]
    letters, value = _letters(listed.definition.body), given.definition.body
    if (
        not letters
        or not all(free.is_scalar for free in value.free)
        or listed.equation.slip
        or given.equation.slip
    ):
        return None
    columns = build.block([[build.derivative(value, letter) for letter in letters]])
    if not (trial := replace(prove, above=None)([relate(columns, claim.sign, claim.rhs)])).outcome:
        return None
    origins = {rule.equation.hypothesis: rule.equation for rule in (listed, given)}
    outcome = replace(trial.outcome, uses=(*trial.outcome.uses, *origins))
    trial.outcome = prove.accounted(claim, origins, outcome, trial)
    return trial


def _letters(vector: Term) -> tuple[Term, ...]:
    """The entries of a vector, if they are different letters."""
    listed = vector.args[0] if vector.op == "transpose" else vector
    are_letters = listed.op == "block" and all(arg.op == "symbol" and arg.is_scalar for arg in listed.args)
    return listed.args if are_letters and len(set(listed.args)) == len(listed.args) else ()
