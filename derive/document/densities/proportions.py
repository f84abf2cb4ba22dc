"""The formula of a density, for a step that holds up to a constant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from derive.document.densities.ties import hides, is_tied
from derive.elaborate.namesakes import hides_variable
from derive.infer.equations import Equation, Equations
from derive.infer.knowledge import Knowledge
from derive.infer.roles import Law
from derive.terms import Claim, Relation, Term, fresh, map_fact, substitute, subterms, terms_of

_IN_PARAMETER = re.compile(r"(?i)\b(function of|likelihood( function)? is)\b")


def _moved(claim: Claim) -> dict[Term, Term]:
    """The variables of a ∝, each with its second point."""
    if not isinstance(claim, Relation) or claim.lhs.op not in ("div", "add"):
        return {}
    moved = {
        v: fresh(v, claim.lhs.free) for v in claim.lhs.free if v not in claim.rhs.free and v.op == "symbol"
    }
    return moved if moved and substitute(claim.lhs, moved) is claim.rhs else {}


def drops_a_variable(claim: Claim, words: str, known: Knowledge) -> bool:
    """Whether a ∝ takes for a constant what varies: a tied letter, or the θ of a likelihood p(y | θ)."""
    if not (moved := _moved(claim)):
        return False
    whole = terms_of(claim)[0]
    side = whole.args[0]
    is_in_point = side.op in ("density", "apply") and len(side.args) > 2 and side.args[1] in moved
    if is_in_point and _IN_PARAMETER.search(words) and f"function of {side.args[1].name}" not in words:
        return True
    return any(hides(whole, variable, known.equations) for variable in moved)


def at_second_point(claim: Claim, known: Knowledge) -> Knowledge:
    """∝ compares two points, and what was said of a density at the first holds at the second."""
    if not isinstance(claim, Relation) or not (moved := _moved(claim)):
        return known
    there = copy(known)
    there.equations = Equations(known.equations.overloaded, known.equations)
    for old in dict.fromkeys(_formulas(claim, moved, known)):
        relation, *extra = (
            map_fact(f, lambda term: substitute(term, moved)) for f in (old.relation, *old.extra)
        )
        assert isinstance(relation, Relation)
        there.equations.add(replace(old, relation=relation, extra=tuple(extra)))
    return there


def _formulas(claim: Relation, moved: dict[Term, Term], known: Knowledge) -> Iterator[Equation]:
    """The equations of the claim's densities, oldest first, in which no other letter hides a variable.

    Where the claim has the point of a density on its other side too, the point must be what varies, or else
    the parameters of its law.
    """
    for part in (part for part in subterms(claim.lhs) if part.op == "density" or part.style == "call"):
        others = {v for side in claim.lhs.args if part not in subterms(side) for v in side.free}
        laws = (said.fact for said in known.about(part.args[1]) if isinstance(said.fact, Law))
        is_likelihood = any(moved.keys() <= set(law.law.free) for law in laws)
        if part.args[1] in others and part.args[1] not in moved and not is_likelihood:
            continue
        for rule in reversed(known.equations.rules(part)):
            formula = rule.definition.body
            is_hidden = any(hides_variable(formula, variable) for variable in moved)
            if not (
                rule.equation.is_special or is_hidden or is_tied(formula, moved.__contains__, known.equations)
            ):
                yield rule.equation
