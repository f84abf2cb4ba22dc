"""Symbols that the witness defines for itself: smooth unknown functions, and solved random symbols."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from derive.terms import (
    NATURES,
    VARYING,
    Context,
    Definition,
    Distributed,
    Fact,
    FunctionOf,
    Gaussian,
    Independent,
    Property,
    Relation,
    Term,
    bare,
    build,
    has_index,
    map_fact,
    subject,
    terms_of,
)
from derive.terms.build import add
from derive.witness.construct import unknown_functions
from derive.witness.patterns import head, hidden, isolated, parts_of, replaced


def hidden_definitions(
    facts: Sequence[Fact], claims: Sequence[Fact], random: frozenset[Term], given: Sequence[Definition]
) -> tuple[Context, list[Fact]]:
    """The definitions, with those that are `given`, and the facts that are left once they are made."""
    parts = parts_of(*claims, *facts)
    moved = {part.args[1] for part in parts if part.op in VARYING}
    moved |= {part.args[1].args[0] for part in parts if part.op == "partial"}
    drawn = {subject(fact.term) for fact in facts if isinstance(fact, Distributed)}
    definitions = {definition.term: definition for definition in given}
    remaining, fading = list(facts), unknown_functions.fading(parts)
    for part in parts:
        is_call = part.op == "apply" and part.args[0] not in drawn
        is_moved = is_call and any(v in moved or v in drawn for arg in part.args[1:] for v in arg.free)
        if is_call and (is_moved or part.args[0] in fading) and part.args[0] not in definitions:
            own = unknown_functions.qualities(part.args[0], remaining, parts)
            definitions[part.args[0]] = unknown_functions.formula(part, own.values(), part.args[0] in fading)
            remaining = [fact for fact in remaining if fact not in own]
    for fact in list(remaining):
        definition = _solved(fact, facts, random) if random and isinstance(fact, Relation) else None
        if definition and definition.term not in definitions:
            needs = [*definition.body.free]
            for symbol in needs:
                if symbol in definitions:
                    needs += [v for v in definitions[symbol].body.free if v not in needs]
            if definition.term not in needs and moved.isdisjoint((*needs, definition.term)):
                definitions[definition.term] = definition
                remaining.remove(fact)
    families = {symbol for symbol, definition in definitions.items() if definition.parameters}
    remaining = [fact for fact in remaining if not (isinstance(fact, Property) and fact.term in families)]
    return Context(definitions.values()), remaining


def with_named_noise(facts: Sequence[Fact], random: frozenset[Term]) -> tuple[list[Fact], frozenset[Term]]:
    """Where y - X b has a law or is independent, it becomes a symbol of its own, and y is solved for."""
    facts = list(facts)
    spoken = [f.term for f in facts if isinstance(f, Gaussian | Distributed)]
    spoken += [member for f in facts if isinstance(f, Independent) for member in f.members]
    taken = set(map(subject, spoken))
    for term in dict.fromkeys(spoken):
        summands = bare(term).args if bare(term).op == "add" else ()
        solvable = [
            s for s in summands if s in random and s not in taken and sum(s in t.free for t in summands) == 1
        ]
        if solvable and not has_index(term):
            noise = hidden(f"noise {len(random)}", term.shape)
            facts = [map_fact(fact, partial(replaced, old=term, new=noise)) for fact in facts]
            rest = add(*(summand for summand in summands if summand is not solvable[0]))
            facts.append(Relation(solvable[0], "=", build.sub(noise, rest)))
            random, taken = random | {noise}, taken | {solvable[0]}
    return facts, random


def _solved(relation: Relation, facts: Sequence[Fact], random: frozenset[Term]) -> Definition | None:
    """An equation such as y = X β + ε, between random terms, as a definition of y."""
    if relation.sign != "=" or relation.where:
        return None
    drawn = {subject(fact.term) for fact in facts if isinstance(fact, Gaussian | Distributed)}
    for side, body in isolated(relation):
        symbol, indices = head(side), side.args[1:]
        would_lose_its_law = symbol in drawn and drawn.isdisjoint(body.free)
        if symbol is None or symbol not in random or symbol in body.free or would_lose_its_law:
            continue
        is_general = len(set(indices)) == len(indices) and all(index.op == "index" for index in indices)
        is_closed = all(variable in indices for variable in body.free if variable.op == "index")
        others = (
            f for f in facts if f is not relation and not (isinstance(f, Property) and f.quality in NATURES)
        )
        is_used_whole = bool(indices) and any(symbol in terms_of(fact) for fact in others)
        is_function = any(isinstance(fact, FunctionOf) and fact.term is symbol for fact in facts)
        if is_general and is_closed and not is_used_whole and not is_function:
            return Definition(symbol, body, indices)
    return None
