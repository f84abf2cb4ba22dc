"""Further readings of a step, in which integrals, optima, laws and densities are more than atoms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.elaborate.expressions.analysis import habits, values
from derive.elaborate.laws import decay, supports
from derive.infer.knowledge import Knowledge
from derive.infer.letters import Letters
from derive.infer.reading import Line, Reader, Sides
from derive.syntax import Node, spell
from derive.terms import (
    BINDERS,
    MOMENTS,
    Claim,
    Property,
    Term,
    subterms,
    terms_of,
)

_CALCULUS = ("integral", "between", "optimum", "cases", "indicator")
_SPECIAL = (r"\infty", r"\Phi", r"\psi", "B", r"\mathrm{B}", r"\mathrm{erf}")


class Meaning(NamedTuple):
    """One further reading. With `drawn`, p(·) is a density, and the letters of these names are random."""

    reader: Reader
    known: Knowledge
    drawn: set[str] | None = None

    def read(self, line: Line, *written: Node) -> Line | None:
        """The line with these sides, unless they cannot be read so."""
        letters, survey, known = line.letters, line.letters.survey, self.known
        capitals = () if self.drawn is None else habits.alike(letters, {*self.drawn, *survey.spread})
        sides = [habits.spelled_out(side, survey.densities, capitals) for side in written]
        drawn, events = habits.drawn_and_events(sides, survey.events, line.site.op == "subset")
        drawn, events = (set(), set()) if self.drawn is None else (drawn | self.drawn, events)
        letters.facts_on = lambda symbol: [hypothesis.fact for hypothesis in known.about(symbol)]
        with letters.analysing(drawn, events):
            claims, listed = values.by_positions(letters, self.reader.rewritten(line, *sides))
        terms = [side for claim in claims for side in terms_of(claim)]
        if line.is_loose and any(term.contains("integral") for term in terms):
            return None  # it may be an antiderivative, and no integral over all values
        if self.drawn is None and any(part.style == "probability" for part in subterms(*terms)):
            return None  # its letters would be constants
        if not claims or not all(_shows_its_variables(claim, known) for claim in claims):
            return None
        names = drawn | _hidden_in_moments(claims, letters)
        unknown = (
            q for q in habits.functions_named(terms, survey.densities) if not known.equations.rules(q[0])
        )
        facts = (
            *listed,
            *line.bounds,
            *_facts(claims, names, events & names),
            *habits.as_densities(unknown),
            *supports.taken_for_granted(terms, letters.facts_on, line.bounded, names),
            *decay.bounds(terms, lambda letter: known.has_open_range(letter, line)),
        )
        return replace(line, claims=claims, extra=(*line.extra, *facts))


def meanings(reader: Reader, known: Knowledge, sides: Sequence[Node]) -> Iterator[Meaning]:
    """First with p(·) as an unknown function, of which equations may speak, and then as a density."""
    parts = [part for side in sides for part in side.walk()]
    if any(map(_is_analysis, parts)):
        yield Meaning(reader, known)
    if habits.random_names(parts)[0] or any(part.kind == "logic" for part in parts):
        yield Meaning(reader, known, {symbol.name for symbol in known.random.keys() - reader.opaque})


def readings(line: Line, reader: Reader, known: Knowledge, sides: Sides) -> Iterator[Line]:
    """The line with these sides, in each further reading that gives it other claims."""
    seen = [line.claims]
    for meaning in meanings(reader, known, sides):
        if (read := meaning.read(line, *sides)) and read.claims not in seen:
            seen.append(read.claims)
            yield read


def _hidden_in_moments(claims: Sequence[Claim], letters: Letters) -> set[str]:
    """An atom may hold a random letter."""
    parts = subterms(*(side for claim in claims for side in terms_of(claim)))
    inside = {variable for part in parts if part.op in MOMENTS for variable in part.free}
    return {letter.name for letter in letters.opaque if letter.term in inside}


def _is_analysis(node: Node) -> bool:
    is_mean = node.kind == "sub" and (node.args[0].text == "<" or spell(node.args[0]).strip("}")[-1:] == "E")
    return is_mean or node.kind in (*_CALCULUS, "semicolon", "given") or node.text in _SPECIAL


def _shows_its_variables(claim: Claim, known: Knowledge) -> bool:
    """The body of an integral or an optimum that lacks the variable may have it under another name."""
    binders = (part for part in subterms(*terms_of(claim)) if part.op in ("integral", "optimum", "optimiser"))
    bodies = ((part, part.args[0].args[0] if part.op != "integral" else part.args[0]) for part in binders)
    return all(
        part.args[BINDERS[part.op][0]] in body.free or known.are_parameters(body.free)
        for part, body in bodies
    )


def _facts(claims: Sequence[Claim], drawn: set[str], events: set[str]) -> Iterator[Claim]:
    """What is random, and what is an event."""
    terms = [term for claim in claims for term in terms_of(claim)]
    free = dict.fromkeys(variable for term in terms for variable in term.free if variable.op == "symbol")
    fixed = {part.args[0].args[0] for part in subterms(*terms) if _is_given_by_a_function(part)}
    fixed |= habits.integrands(terms)
    for symbol in free:
        if symbol in fixed or symbol.name in drawn:
            yield Property(symbol, "constant" if symbol in fixed else "random")
        if symbol.name in events:
            yield Property(symbol, "binary")


def _is_given_by_a_function(law: Term) -> bool:
    return law.op == "with_density" and law.args[0].op == "apply"
