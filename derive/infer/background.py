"""The facts that hold quietly throughout a part: properties from the prose and from laws, and randomness."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from derive.elaborate import namesakes
from derive.elaborate.expressions.analysis import summaries
from derive.elaborate.laws import supports
from derive.infer.reading import Line, Reader, Remark, Section
from derive.terms import (
    MOMENTS,
    OF_ENTRIES,
    OF_SQUARES,
    UNIT,
    Fact,
    Independent,
    Op,
    Relation,
    ShapeError,
    Size,
    Term,
    UnsupportedError,
    build,
    distribution_named,
    exposed,
    is_equation,
    qualify,
    relate,
    subject,
    subterms,
    terms_of,
)
from derive.terms.build import ONE, ZERO

_OF_RANDOM: tuple[Op, ...] = (*MOMENTS, "density", "expect_on", "entropy", "information")
_NOT_RANDOM = (*summaries.NAMES, r"\mathrm{H}", r"\mathrm{h}", r"\mathrm{I}")  # of random letters
_QUALITIES = OF_SQUARES + OF_ENTRIES
_TOKEN = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]")

Origins = dict[Term, Line | Remark]


def has_moment(*terms: Term) -> bool:
    return any(term.contains(*_OF_RANDOM) for term in terms)


def of_remark(remark: Remark, reader: Reader) -> list[Fact]:
    terms = [reader.term(expr) for expr in (*remark.subjects, *remark.values)]
    known = [term for term in terms if term is not None]
    if len(known) < len(terms) or not all(any(free.op == "symbol" for free in t.free) for t in known[:1]):
        return []
    with suppress(ShapeError, UnsupportedError):
        return list(_facts(remark.hint.word, known))
    return []


def _facts(word: str, terms: list[Term]) -> Iterator[Fact]:
    term = terms[0]
    turned = build.transpose(term)
    match word:
        case "idempotent":  # as an equation, which serves as a rule
            if not term.is_scalar:
                yield relate(build.mul(term, term), "=", term)
        case _ if word in _QUALITIES:
            yield qualify(term, _QUALITIES[_QUALITIES.index(word)])
        case "skew":
            yield relate(turned, "=", build.neg(term))
        case "eigenpair":
            yield relate(build.mul(terms[1], term), "=", build.mul(terms[2], term))
        case "involutory":
            yield relate(build.mul(term, term), "=", _identity(term.shape.rows))
        case "identity" if term.op != "identity":
            yield relate(term, "=", build.identity(term.shape.rows))
        case "ones" if term.op != "ones":
            yield relate(term, "=", build.ones(term.shape))
        case "orthonormal columns" if term.shape.is_square and not term.is_scalar:
            yield qualify(term, "orthogonal")
        case "unit" | "orthonormal columns":
            yield relate(build.mul(turned, term), "=", _identity(term.shape.cols))
        case "orthonormal rows":
            yield relate(build.mul(term, turned), "=", _identity(term.shape.rows))
        case "zero mean" | "mean":
            yield relate(build.expect(term), "=", terms[1] if word == "mean" else ZERO)
        case "unit variance" | "variance":
            spread = build.var(term)
            yield relate(spread, "=", terms[1] if word == "variance" else _identity(spread.shape.rows))
        case "independent" if len(terms) > 1 or any(free.op == "index" for free in term.free):
            yield Independent(tuple(terms))
        case "uncorrelated" if len(terms) == 2:
            yield relate(build.cov(term, terms[1]), "=", ZERO)


def _identity(order: Size) -> Term:
    return ONE if order == UNIT else build.identity(order)


def of_law(line: Line, reader: Reader) -> list[Fact]:
    """A covariance is positive definite, and so are its factors. "iid" makes the members independent."""
    calls = (part for claim in line.claims for part in subterms(*terms_of(claim)) if part.op == "apply")
    laws: list[tuple[str, Sequence[Term | None]]] = [
        (distribution_named(call.args[0].name, len(call.args) - 2) or call.args[0].name, call.args[2:])
        for call in calls
        if len(call.args) > 2 and call.args[0] in reader.opaque
    ]
    if line.law:
        laws.append((line.law[0], list(map(reader.term, line.law[2]))))
    facts = [fact for family, terms in laws for fact in supports.positive_letters(family, terms)]
    term = reader.term(line.law[1]) if line.law and not line.passage.is_goal else None
    if term and "iid" in line.site.sign.note.replace(".", "") and any(v.op == "index" for v in term.free):
        facts.append(Independent((term,)))
    return facts


def _symbols(terms: Iterable[Term]) -> Iterator[Term]:
    return (variable for term in terms for variable in term.free if variable.op == "symbol")


def random_symbols(section: Section, reader: Reader, inherited: Origins) -> Origins:
    """Each random symbol, with what shows it.

    What has a law, is called random or stands alone in a moment is random. So is whatever else stands in a
    moment, unless the text calls it constant or a step takes it out of one.
    """
    random: Origins = dict(inherited)
    constant: set[Term] = set()
    inside: dict[Term, Line] = {}
    equations: list[tuple[Relation, Line]] = []
    for entry in section.entries:
        if isinstance(entry, Remark):
            subjects = [subject(term) for expr in entry.subjects if (term := reader.term(expr))]
            if entry.hint.word == "random":
                random.update((term, entry) for term in subjects if term not in random)
            if entry.hint.word == "constant":
                constant.update(subjects)
            constant.update(_symbols(filter(None, map(reader.term, entry.values))))
        elif isinstance(entry, Line):
            if entry.law is not None:
                if (term := reader.term(entry.law[1])) is not None:
                    random.setdefault(subject(term), entry)
                constant.update(_symbols(filter(None, map(reader.term, entry.law[2]))))
            for claim in entry.claims:
                sides = terms_of(claim)
                if not has_moment(*sides):
                    is_summary = any(symbol.name in _NOT_RANDOM for symbol in _symbols(sides))
                    if is_equation(claim) and not is_summary:
                        equations.append((claim, entry))
                    continue
                constant.update(symbol for side in sides for symbol in exposed(side))
                for moment in (part for part in subterms(*sides) if part.op in MOMENTS):
                    inside.update((symbol, entry) for symbol in _symbols(moment.args) if symbol not in inside)
                    for argument in moment.args:
                        random.setdefault(subject(argument), entry)
    scopes = filter(None, (line.passage.declared for line in section.lines))
    declared = {letter.term for scope in scopes for letter in scope.names.values()}
    random.update(
        (symbol, line) for symbol, line in inside.items() if symbol not in constant and symbol not in random
    )
    named = section.letters.survey.drawn
    random.update((x, line) for x, line in inside.items() if x.name in named and x not in random)
    random.update((x, line) for claim, line in equations for x in _symbols([claim.rhs]) if x.name in named)
    # What is opaque may hold a random letter, so a step that takes it out of a moment shows nothing.
    _spread(random, equations, constant)
    drawn = {r"\hat", *_TOKEN.findall(" ".join(s.name for s in _symbols(random) if s not in reader.opaque))}
    for symbol, line in inside.items():
        letters = _TOKEN.findall(symbol.name)
        if symbol in reader.opaque and any(letter in drawn or letter.isupper() for letter in letters):
            random.setdefault(symbol, line)
    _spread(random, equations, constant)
    return {x: origin for x, origin in random.items() if x.op == "symbol" and x not in declared}


def _spread(random: Origins, equations: Sequence[tuple[Relation, Line]], constant: set[Term]) -> None:
    """What equals something random is random, and a random quantity has a random part."""
    for _ in range(3):
        for equation, line in equations:
            for side, other in ((equation.lhs, equation.rhs), (equation.rhs, equation.lhs)):
                name = subject(side)
                if name.op != "symbol":
                    continue
                parts = list(exposed(other))
                if any(part in random for part in parts):
                    random.setdefault(name, line)
                if name in random:
                    summands = [subject(term) for term in other.args] if other.op == "add" else []
                    sources = summands if any(part in random for part in parts) else parts
                    for source in sources:
                        if source not in constant:
                            random.setdefault(source, line)


def customary(section: Section) -> Iterator[tuple[Fact, Line, bool]]:
    """What the notation says of a letter that the text never defines, and whether that is a mere guess."""
    lines = {claim: line for line in reversed([*section.lines]) for claim in line.claims}
    claims = [claim for line in section.lines for claim in line.claims]
    renamed, topics = section.letters.survey.ordinary, section.part.topics
    yield from ((fact, lines[claim], False) for fact, claim in namesakes.means(claims, renamed))
    bars = () if "sample" in topics else namesakes.expectations(claims, renamed)
    guesses = (*namesakes.parts(claims, may_be_rows="row" in topics), *bars)
    for found, is_guess in ((namesakes.twins(claims), False), (guesses, True)):
        yield from (
            (fact, lines[claim], is_guess) for fact, claim in found if not lines[claim].passage.declared
        )
