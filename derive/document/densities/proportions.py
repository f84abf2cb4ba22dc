"""The formula of a density, for a step that holds up to a constant."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from derive.infer.equations import Equation, Equations, is_fitted
from derive.infer.knowledge import Knowledge
from derive.terms import Claim, Relation, Term, fresh, map_fact, substitute, subterms


def at_second_point(claim: Claim, known: Knowledge) -> Knowledge:
    """∝ compares two points, and what was said of a density at the first holds at the second."""
    if not isinstance(claim, Relation) or claim.lhs.op not in ("div", "add"):
        return known
    moved = {
        v: fresh(v, claim.lhs.free) for v in claim.lhs.free if v not in claim.rhs.free and v.op == "symbol"
    }
    if not moved or substitute(claim.lhs, moved) is not claim.rhs:
        return known
    there = copy(known)
    there.equations = Equations(known.equations)
    for old in dict.fromkeys(_formulas(claim, moved, known)):
        relation, *extra = (
            map_fact(f, lambda term: substitute(term, moved)) for f in (old.relation, *old.extra)
        )
        assert isinstance(relation, Relation)
        there.equations.add(replace(old, relation=relation, extra=tuple(extra)), (), known.overloaded)
    return there


def _formulas(claim: Relation, moved: dict[Term, Term], known: Knowledge) -> Iterator[Equation]:
    """The equations of the claim's densities, oldest first, in which no other letter hides a variable."""
    densities = (part for part in subterms(claim.lhs) if part.op == "density" or part.style == "call")
    for rule in (rule for part in densities for rule in reversed(known.equations.rules(part))):
        if not rule.equation.is_special and not _hides(rule.definition.body, moved, known, set()):
            yield rule.equation


def _hides(value: Term, moved: dict[Term, Term], known: Knowledge, seen: set[Term]) -> bool:
    """Whether a letter in the value is defined by a variable. The y of a model y = Xβ + ε is data."""
    for letter in (letter for letter in value.free if letter not in moved and letter not in seen):
        seen.add(letter)
        for rule in known.equations.rules(letter):
            body = rule.definition.body
            if not any(is_fitted(rule, set(subterms(value)), variable) for variable in moved) and (
                not moved.keys().isdisjoint(body.free) or _hides(body, moved, known, seen)
            ):
                return True
    return False
