"""The hypotheses under which a step is checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from derive.terms.abbreviations import ABBREVIATIONS, written_out
from derive.terms.facts import (
    Definition,
    Distributed,
    Fact,
    FunctionOf,
    Gaussian,
    Independent,
    Property,
    Relation,
    is_restriction,
    map_fact,
    terms_of,
    variables_of,
)
from derive.terms.operators import BINDERS, MOMENTS, VARYING
from derive.terms.term import Term, UnsupportedError
from derive.terms.traverse import fresh, rebuild, substitute, subterms


class Place(NamedTuple):
    """Where in a user's file something stands, counting from 1."""

    file: str
    line: int
    column: int = 1


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """A fact, with how to show it to the user. An empty `text` means that the fact is typeset."""

    fact: Fact
    text: str = ""
    place: Place | None = None
    inferred: bool = False
    derived: bool = False  # an earlier result, which says nothing that the other hypotheses do not


class Context:
    """An immutable list of hypotheses. A symbol has one definition at most, and none is circular."""

    def __init__(self, hypotheses: Iterable[Hypothesis | Fact] = ()) -> None:
        self.hypotheses = tuple(h if isinstance(h, Hypothesis) else Hypothesis(h) for h in hypotheses)
        self._unfolded: dict[Term, Term] = {}

    def extended(self, *more: Hypothesis | Fact) -> Context:
        return Context((*self.hypotheses, *more))

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(hypothesis.fact for hypothesis in self.hypotheses)

    @cached_property
    def definitions(self) -> dict[Term, Definition]:
        return {f.term: f for f in self.facts if isinstance(f, Definition) and f.term.op == "symbol"}

    @cached_property
    def rules(self) -> dict[Term, Definition]:
        """The equations whose compound left side is replaced wherever it stands as a whole."""
        return {f.term: f for f in self.facts if isinstance(f, Definition) and f.term.op != "symbol"}

    @cached_property
    def _without_rules(self) -> Context:
        """For what is taken at other points, where an equation need not hold."""
        return Context(self.definitions.values()) if self.rules else self

    def rule_for(self, term: Term) -> Term | None:
        """What a definition or a rule puts in the place of just this term."""
        found = self.rules.get(term) or self.definitions.get(term.args[0] if term.op == "apply" else term)
        return None if found is None else found.body

    @cached_property
    def restrictions(self) -> tuple[Relation, ...]:
        """The relations on indices and sizes alone. They narrow the range of those names everywhere."""
        return tuple(fact for fact in self.facts if isinstance(fact, Relation) and is_restriction(fact))

    @cached_property
    def random(self) -> frozenset[Term]:
        """The undefined symbols that are random: declared so, with a law, or functions of such."""
        found: set[Term] = set()
        for fact in self.facts:
            is_said = isinstance(fact, Property) and fact.quality == "random"
            if is_said or isinstance(fact, Gaussian | Distributed):
                found.add(subject(terms_of(fact)[0]))
            elif isinstance(fact, Independent):
                found.update(map(subject, fact.members))
        functions = [fact for fact in self.facts if isinstance(fact, FunctionOf)]
        while more := [
            fact.term
            for fact in functions
            if fact.term not in found and any(found.intersection(self.unfold(s).free) for s in fact.sources)
        ]:
            found.update(more)
        return frozenset(term for term in found if term.op == "symbol" and term not in self.definitions)

    @cached_property
    def integers(self) -> frozenset[Term]:
        """The symbols that are declared to be whole numbers."""
        said = (fact for fact in self.facts if isinstance(fact, Property) and not fact.where)
        return frozenset(subject(fact.term) for fact in said if fact.quality in ("integer", "binary"))

    def unfold(self, term: Term) -> Term:
        """The term with every definition and abbreviation written out."""
        if term not in self._unfolded:
            is_defined = not self.definitions.keys().isdisjoint(term.free)
            may_change = self.rules or is_defined or term.contains(*ABBREVIATIONS)
            self._unfolded[term] = self._unfold(term) if may_change else term
        return self._unfolded[term]

    def unfold_fact(self, fact: Fact) -> Fact:
        if self.definitions or self.rules or any(term.contains(*ABBREVIATIONS) for term in terms_of(fact)):
            fact = map_fact(fact, self.unfold)
        return self._given_its_parameters(fact) if isinstance(fact, Gaussian | Distributed) else fact

    @cached_property
    def unfolded_facts(self) -> list[Fact]:
        """Every fact but the definitions, with those written out."""
        return [self.unfold_fact(fact) for fact in self.facts if not isinstance(fact, Definition)]

    def _given_its_parameters(self, law: Gaussian | Distributed) -> Gaussian | Distributed:
        """x ~ N(μ, 1) with a random μ is the law of x given μ."""
        held = [*law.given, *(fact.term for fact in self.facts if isinstance(fact, FunctionOf) and law.given)]
        more = tuple(dict.fromkeys(self._random_parts(law.law, held)))
        if any(part is law.term or not set(part.free) <= set(variables_of(law)) for part in more):
            raise UnsupportedError("a law whose parameters are random in this way")
        return replace(law, given=(*law.given, *more)) if more else law

    def _random_parts(self, term: Term, held: list[Term]) -> Iterator[Term]:
        if term in held or term.op in MOMENTS or self.random.isdisjoint(term.free):
            return
        if term in self.random or (term.op == "apply" and term.args[0] in self.random):
            yield term
            return
        for arg in term.args:
            yield from self._random_parts(arg, held)

    def _unfold(self, term: Term) -> Term:
        if term in self.rules:
            return self.unfold(self.rules[term].body)
        if term.op in ABBREVIATIONS:
            return self.unfold(written_out(rebuild(term, [self.unfold(arg) for arg in term.args])))
        if self.rules and (term.op == "partial" or term.op in VARYING):
            return self._without_rules.unfold(term)
        definition = self.definitions.get(term.args[0] if term.op == "apply" else term)
        if definition is not None and (term.op != "apply" or definition.parameters):
            if len(definition.parameters) != len(term.args[1:]):
                raise UnsupportedError(f"{definition.term.name} with the wrong number of arguments")
            values = dict(zip(definition.parameters, map(self.unfold, term.args[1:]), strict=True))
            is_function = any(parameter.op == "symbol" for parameter in definition.parameters)
            inside = self._without_rules if is_function else self
            if not self.definitions.keys().isdisjoint(values):  # a parameter hides them, as below
                inside = Context(d for d in self.definitions.values() if d.term not in values)
            return substitute(inside.unfold(definition.body), values)
        if definition is not None:
            raise UnsupportedError(f"{definition.term.name} with arguments that its definition lacks")
        args = list(term.args)
        for position in BINDERS.get(term.op, ()):
            # A bound variable hides a definition of the same symbol, also in the definitions that use it.
            if (bound := args[position]) in self.definitions:
                body = Context(d for d in self.definitions.values() if d.term is not bound).unfold(args[0])
                args[position] = fresh(bound, {*self.definitions, *body.free})
                args[0] = substitute(body, {bound: args[position]})
        return rebuild(term, [self.unfold(arg) for arg in args])

    def definitions_used(self, *facts: Fact) -> tuple[Definition, ...]:
        """The definitions that unfolding these facts takes."""
        found: dict[Definition, None] = {}
        pending = [part for fact in facts for part in self._definable(terms_of(fact), variables_of(fact))]
        for part in pending:
            definition = self.definitions.get(part) or self.rules.get(part)
            if definition is not None and definition not in found:
                found[definition] = None
                pending.extend(self._definable([definition.body], definition.body.free))
        return tuple(found)

    def _definable(self, terms: Iterable[Term], variables: Iterable[Term]) -> Iterable[Term]:
        return (*variables, *subterms(*terms)) if self.rules else variables


def subject(term: Term) -> Term:
    """The symbol that an entry, a slice or a member of a family is taken from."""
    while term.op in ("entry", "slice", "apply", "group", "transpose"):
        term = term.args[0]
    return term
