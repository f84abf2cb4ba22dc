"""The contexts in which the failure of a step means something."""

from __future__ import annotations

from derive.document.attempts import Prover
from derive.document.slips.doubts import total_length
from derive.document.slips.misreadings import has_a_long_divisor
from derive.elaborate.premises import is_in_a_system
from derive.infer import Attempt, Role
from derive.terms import (
    OF_SQUARES,
    Claim,
    Context,
    Distributed,
    Property,
    Relation,
    terms_of,
)

_LEAST_ON_AN_UNCHECKED_LINE = 14  # letters and numbers; a shorter step may be of another case


def without_laws(attempt: Attempt) -> Context:
    """Authors differ on the parameters of most laws, so no flag rests on one."""
    facts = (hypothesis.fact for hypothesis in attempt.hypotheses)
    return Context(fact for fact in facts if not isinstance(fact, Distributed))


def _keeps_apart(claim: Claim, equation: Relation, is_law: bool) -> bool:
    """Whether an x = μ was said of one point only: one side has both letters, or one of them gets a law."""
    letters = {equation.lhs, equation.rhs}
    are_letters = all(letter.op == "symbol" for letter in letters)
    return are_letters and (is_law or any(letters <= {*side.free} for side in terms_of(claim)))


def loses_a_property(attempt: Attempt, prove: Prover) -> bool:
    """Whether a matrix gives way to a value that does not show what the text says of it."""
    said = (each.fact for key in attempt.plan.rules if key.op == "symbol" for each in prove.known.about(key))
    properties = (fact for fact in said if isinstance(fact, Property) and fact.quality in OF_SQUARES)
    return any(prove.memory.glance(fact, attempt.hypotheses) is False for fact in properties)


def is_meant(attempt: Attempt, prove: Prover, role: Role) -> bool:
    """Whether the author surely means the step to follow from these equations."""
    plan, site = attempt.plan, prove.line.site
    if attempt.stand_ins:
        return False
    is_long = total_length(attempt.claim) >= _LEAST_ON_AN_UNCHECKED_LINE
    link_before = prove.known.results.get(site.before) if site.before else None
    for equation in plan.equations:
        names_a_letter = equation.relation.lhs.op == "symbol" and not equation.is_joined
        is_doubtful = equation.unchecked and equation is not role.above and not names_a_letter
        if equation.is_weak or (is_doubtful and not is_long and not prove.line.passage.is_goal):
            return False
        if equation.source and not equation.is_proved and has_a_long_divisor(equation.source[1].site.parts):
            return False
        if _keeps_apart(attempt.claim, equation.relation, site.op == "~"):
            return False
        if equation is link_before and not equation.is_proved:
            return False  # read backwards, it leads to the older values of a redefined name
    if plan.plain and not (plan.plain == (role.above,) and role.follows_on):
        return False
    if role.above in plan.equations and is_in_a_system(site):
        return False
    if site.is_implied and role.above and role.above not in plan.equations:
        return False
    labelled = prove.known.equations.labelled
    for label in site.sign.references:  # the author has said what the step needs
        if not any(equation in plan.equations for equation in labelled.get(label, ())):
            return False
    cases = [equation for equation in plan.equations if equation.is_special]
    is_at_hand = all(equation.display >= prove.known.display - 1 for equation in cases)
    return not cases or (is_at_hand and not (role.atoms and len(cases) == len(plan.equations)))
