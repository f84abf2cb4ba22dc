"""Letters that vary with another one, though a formula does not show it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.elaborate.namesakes import hides_variable
from derive.infer.equations import Equations, Rule, is_data
from derive.terms import Term, exposed, subterms

DENSITIES = ("p", "q", "f", r"\pi", r"\mathrm{p}")


def is_tied(
    term: Term, varies: Callable[[Term], bool], equations: Equations, within: Term | None = None
) -> bool:
    """Whether equations define a letter of the term by one that varies. The y of y = Xβ + ε is data."""
    inside = set(subterms(within or term))
    letters = [letter for letter in term.free if not varies(letter)]
    for letter in letters:
        for rule in _without_spelled_means(equations.rules(letter)):
            value, parameters = rule.definition.body, rule.definition.parameters
            sources = [
                source for source in exposed(value) if source in value.free and source not in parameters
            ]
            if not any(varies(source) and is_data(rule, inside | {source}, source) for source in sources):
                if any(map(varies, sources)):
                    return True
                letters += (source for source in sources if source not in letters)
    return False


def _without_spelled_means(rules: list[Rule]) -> list[Rule]:
    """In m = E[x] = ∫ x p(x) dx the integral says no more than the mean, and its x only looks free."""
    means = [rule for rule in rules if rule.definition.body.op == "expect"]
    chains = {rule.equation.source[0].site.first for rule in means if rule.equation.source}
    return [
        r
        for r in rules
        if r in means or not r.equation.source or r.equation.source[0].site.first not in chains
    ]


def hides(body: Term, variable: Term, equations: Equations) -> bool:
    """Whether a letter beside the densities varies with the variable, by a definition or as its entry."""
    plain = list(_beside_densities(body))
    is_written = any(letter.name == variable.name for letter in plain)
    return any(
        is_tied(letter, lambda other: other.name.partition("^")[0] == variable.name, equations, body)
        or (not is_written and letter.name != variable.name and hides_variable(letter, variable))
        for letter in plain
    )


def _beside_densities(term: Term) -> Iterator[Term]:
    if term.op == "symbol":
        yield term
    elif term.op not in ("density", "pdf") and not (term.style == "call" and term.args[0].name in DENSITIES):
        for arg in term.args:
            yield from _beside_densities(arg)
