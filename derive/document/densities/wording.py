"""Says in the document's own letters what was assumed with letters of derive's making."""

from __future__ import annotations

from dataclasses import replace

from derive import typeset
from derive.terms import (
    Definition,
    Fact,
    Hypothesis,
    Origin,
    Property,
    Relation,
    Term,
    build,
    map_fact,
    rebuild,
    symbols_of,
)
from derive.verify import Outcome


def in_own_letters(outcome: Outcome) -> Outcome:
    """The outcome with words for each definition by such letters, and without what is said of them alone."""
    made = [used.fact for used in outcome.uses if isinstance(used.fact, Definition) and _words(used.fact)]
    hidden = {letter for fact in made for letter in fact.body.free if _is_ours(letter)}
    hidden.update(
        v for used in outcome.uses for v in symbols_of(used.fact) if _is_ours(v) and v.name.startswith("K_")
    )
    if not hidden:
        return outcome
    functions = {fact.body.args[0]: fact.term for fact in made if fact.body.op == "density"}

    def as_written(term: Term) -> Term:
        if term.op == "density" and term.args[0] in functions:
            return build.apply(functions[term.args[0]], as_written(term.args[1]), style="call")
        return rebuild(term, list(map(as_written, term.args))) if term.args else term

    conditions = [map_fact(condition, as_written) for condition in outcome.conditions]
    return replace(
        outcome,
        uses=tuple(_worded(used) for used in outcome.uses if used.fact in made or _avoids(used.fact, hidden)),
        conditions=tuple(fact for fact in conditions if isinstance(fact, Relation | Property)),
    )


def _is_ours(letter: Term) -> bool:
    return letter.op == "symbol" and letter.origin is Origin.STAND_IN


def _avoids(fact: Fact, hidden: set[Term]) -> bool:
    return hidden.isdisjoint(symbols_of(fact))


def _worded(used: Hypothesis) -> Hypothesis:
    return replace(used, text=_words(used.fact) or used.text) if isinstance(used.fact, Definition) else used


def _words(fact: Definition) -> str:
    name, value = typeset.text(fact.term), fact.body
    if not value.args or not _is_ours(value.args[0]) or value.args[0] in fact.parameters:
        return ""
    if value.op == "logic":
        return f"{name} ⊆ {typeset.text(value.args[1])}"
    return {"density": f"{name} is a density", "apply": f"{name} has finitely many values"}.get(value.op, "")
