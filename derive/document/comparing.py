"""An equation follows from the one above it if what tells them apart is 0."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.document.attempts import Prover, Tried
from derive.infer.equations import Equation, symbols
from derive.infer.planning import is_update
from derive.terms import Relation, build, is_equation, relate


def by_comparison(prove: Prover) -> Tried | None:
    """The trial of a row that moves terms, or rewrites a side, where no instance of the model is at hand."""
    claim, *others = prove.line.claims
    if others or not is_equation(claim) or claim.where:
        return None
    for model in _models(prove, claim):
        for gap in _gaps(claim, model.relation):
            if (trial := replace(prove, above=None)([gap])).outcome:
                outcome = replace(trial.outcome, uses=(*trial.outcome.uses, model.hypothesis))
                trial.outcome = prove.accounted(claim, {model.hypothesis: model}, outcome, trial)
                return trial if trial.outcome else None
    return None


def _models(prove: Prover, claim: Relation) -> Iterator[Equation]:
    """The equation above, and the last one for this left side in the same display."""
    known = prove.known
    same = (rule.equation for rule in known.equations.rules(claim.lhs)[:1])
    for model in dict.fromkeys((prove.above, *(each for each in same if each.display == known.display))):
        if model and not (model.slip or model.relation.where or is_update(model.relation, claim)):
            yield model


def _gaps(claim: Relation, model: Relation) -> Iterator[Relation]:
    """Equations that, with the model, give the claim."""
    if model.sign != "=" or model.lhs.shape != claim.lhs.shape:
        return
    own, its = (symbols((*each.lhs.free, *each.rhs.free)) for each in (claim, model))
    if claim.lhs is model.lhs:
        if not symbols(claim.lhs.free).isdisjoint(claim.rhs.free):  # else the model has served as a rule
            yield relate(model.rhs, "=", claim.rhs)
    elif claim.rhs is model.rhs:
        if len(own ^ its) < len(own & its):
            yield relate(model.lhs, "=", claim.lhs)
    elif own == its:
        for first, second in ((model.lhs, model.rhs), (model.rhs, model.lhs)):
            yield relate(build.sub(first, second), "=", build.sub(claim.lhs, claim.rhs))
