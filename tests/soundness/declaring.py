"""Writes facts on terms as the directives of a document."""

from collections.abc import Iterable, Iterator

from derive.terms import Definition, Fact, Property, Term, calculus, subterms, terms_of, variables_of
from derive.typeset import declaration, directive, variables_in


def directives(facts: Iterable[Fact], claims: Iterable[Fact] = ()) -> list[str]:
    """The lines that state `facts` and declare what they and `claims` mention."""
    facts, claims = list(facts), list(claims)
    known = {fact.term for fact in facts if isinstance(fact, Definition)}
    plain_properties = [
        fact
        for fact in facts
        if isinstance(fact, Property)
        and fact.term.op == "symbol"
        and fact.term not in known
        and not fact.where
    ]
    roots = [term for fact in (*facts, *claims) for term in terms_of(fact)]
    members = {node.args[0]: node for node in reversed(list(subterms(*roots))) if node.op == "apply"}
    lines = []

    def declare(variables: Iterable[Term]) -> None:
        for variable in variables:
            if variable not in known and variable.op != "index":
                known.add(variable)
                declare(size for size in variable.free if size is not variable)
                qualities = [fact.quality for fact in plain_properties if fact.term is variable]
                lines.append(declaration(members.get(variable, variable), list(dict.fromkeys(qualities))))

    for fact in facts:
        declare(_mentioned(fact))
        if fact not in plain_properties:
            lines.append(directive(fact))
    for claim in claims:
        declare(_mentioned(claim))
    return lines


def _mentioned(fact: Fact) -> Iterator[Term]:
    """The free variables, and the bound ones too, since their shapes have to be declared."""
    yield from variables_of(fact)
    yield from (variable for variable in variables_in(*terms_of(fact)) if not calculus.is_dummy(variable))
