"""The prover's normal form, put in order."""

from __future__ import annotations

from collections.abc import Sequence

from derive.answers.factoring import ordered
from derive.prove import normal_form
from derive.terms import Context, Property, Term, UnsupportedError, rebuild

_SYMMETRIC = ("symmetric", "diagonal", "positive definite", "positive semidefinite")


def reduced(term: Term, context: Context, prefer: Sequence[Term] = ()) -> Term:
    """The term itself, if it has no normal form."""
    symmetric = {
        fact.term for fact in context.facts if isinstance(fact, Property) and fact.quality in _SYMMETRIC
    }

    def untransposed(part: Term) -> Term:
        part = rebuild(part, [untransposed(arg) for arg in part.args])
        return part.args[0] if part.op == "transpose" and part.args[0] in symmetric else part

    try:
        return ordered(untransposed(normal_form(term, context, prefer)))
    except UnsupportedError:
        return term
