"""The earlier equations in a further reading, so that a step may use both them and what they mean."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import chain

from derive.document.attempts import Prover
from derive.document.densities import subsets
from derive.document.densities.integrands import with_formulas
from derive.document.densities.ties import hides, is_tied
from derive.elaborate.expressions import nodes
from derive.infer.analysis import Meaning, meanings
from derive.infer.background import has_moment
from derive.infer.equations import Equation, Equations
from derive.infer.knowledge import Knowledge
from derive.infer.reading import Line, Reader, Section
from derive.infer.roles import Law, atom_head
from derive.syntax import Node
from derive.terms import Definition, Hypothesis, Relation, subterms, terms_of
from derive.verify import Memory

_MOST_REREAD = 12  # of the latest equations


def settings(prove: Prover, section: Section, reader: Reader) -> Iterator[Prover]:
    """Each further reading that changes the step, or an earlier equation that has a side in it."""
    line, above, known, memory = prove.line, prove.above, prove.known, prove.memory
    cited = {label: known.equations.labelled.get(label, []) for label in line.site.sign.references}
    earlier = dict.fromkeys((*chain(*cited.values()), *known.equations.added[-_MOST_REREAD:]))
    own = set(line.subterms)
    near = [old for old in earlier if not own.isdisjoint(terms_of(old.relation)) and not _leads_to(old, line)]
    sides, seen = _sides(line, line), [(line.claims, [old.relation for old in near])]
    theirs = (side for old in near[-2:] if old.source for side in _sides(*old.source))
    for meaning in meanings(reader, known, [*sides, *theirs]):
        if (read := meaning.read(line, *sides)) is None or _is_misread(read, known):
            continue
        if (key := (read.claims, [_reread(old, meaning).relation for old in near])) in seen:
            continue
        seen.append(key)
        new = {old: _reread(old, meaning) for old in (*earlier, above) if old and not _leads_to(old, line)}
        false = [old.source[1] for old in new if old.source and _is_false(old, new[old], reader, memory)]
        new = {old: each for old, each in new.items() if not any(_rests_on(old, row) for row in false)}
        there = copy(known)
        there.equations = Equations(reader.opaque, known.equations)
        there.equations.labelled = {
            label: [new.get(old, old) for old in olds] for label, olds in cited.items()
        }
        for old in (old for old in earlier if old in new):
            there.equations.add(new[old])
        for equation in [each for claim in read.claims for each in with_formulas(claim, there.equations)]:
            there.equations.add(equation)
        read.extra += tuple(subsets.supposed(line, section, meaning))
        yield Prover(read, above and new.get(above), there, memory)


def contradicts_its_law(prove: Prover) -> bool:
    """Whether the line gives a density another value than its law does, in the same letters."""
    claim = prove.line.claims[0]
    density, *value = terms_of(claim)
    if density.op != "density" or len(density.args) != 2 or not density.args[0].is_scalar:
        return False
    laws = (said.fact for said in prove.known.about(density.args[0]) if isinstance(said.fact, Law))
    letters = {*density.free, *(v for law in laws for side in terms_of(law) for v in side.free)}
    if letters == {*density.free} or not all(letters.issuperset(side.free) for side in value):
        return False
    attempt = next(prove.known.attempts(claim, prove.line, None), None)
    return attempt is not None and prove.memory.glance(attempt.claim, attempt.hypotheses) is False


def _leads_to(old: Equation, line: Line) -> bool:
    """Whether it is an unproved way to the step's left side. Read backwards, it would undo its own slip."""
    return not old.is_proved and old.source is not None and old.source[1].site is line.site.before


def _is_false(old: Equation, new: Equation, reader: Reader, memory: Memory) -> bool:
    """Whether an unproved equation has nothing unknown left in this reading, and fails on an instance."""
    sides = terms_of(new.relation)
    if old.is_proved or new.relation == old.relation or has_moment(*sides) or any(map(atom_head, sides)):
        return False
    is_known = not any(part in reader.opaque or part.style == "call" for part in subterms(*sides))
    return is_known and memory.glance(new.relation, list(map(Hypothesis, new.extra))) is False


def _rests_on(old: Equation, row: Line) -> bool:
    last = old.source[1].site if old.source and not old.is_proved else None
    is_later = last is not None and last.first is row.site.first and last.place >= row.site.place
    return is_later or old.unchecked == row.site.place.line


def _is_misread(line: Line, known: Knowledge) -> bool:
    """Whether a mean takes for a constant what varies, or one q for the densities of two letters."""
    parts = line.subterms
    means = (p for p in parts if p.op == "average" or (p.op == "integral" and p.args[0].contains("density")))
    calls = (p.args for p in parts if p.style == "call" and p.args[0].name in line.letters.survey.densities)
    points = {(head, point.name.rstrip("'")) for head, point, *_ in calls if point.op == "symbol"}
    return (
        len(points) > len(dict(points))
        or any(hides(mean.args[0], mean.args[1], known.equations) for mean in means)
        or _sums_over_a_tie(line, known)
    )


def _sums_over_a_tie(line: Line, known: Knowledge) -> bool:
    """Whether a sum over the values of x has a letter that an equation defines by x."""
    lists = {
        v
        for fact in line.extra
        if isinstance(fact, Definition) and fact.body.op == "apply"
        for v in fact.body.free
    }
    if not lists:
        return False
    bigs = (part for side in _sides(line, line) for part in side.walk() if part.kind == "big")
    names = {name for big in bigs for name in nodes.bound_letters(big)}
    parts = line.subterms
    totals = (part for part in parts if part.op == "sum" and not lists.isdisjoint(part.free))
    return any(is_tied(total, lambda letter: letter.name in names, known.equations) for total in totals)


def _sides(first: Line, last: Line) -> tuple[Node, Node]:
    return first.site.left.node, last.site.right.node


def _reread(old: Equation, meaning: Meaning) -> Equation:
    """A copy, in this reading if all that its line says is that the two sides are equal."""
    if old.source and len((last := old.source[1]).claims) == 1 and last.stated and not last.stated.variables:
        key = old, None if meaning.drawn is None else frozenset(meaning.drawn)
        if key not in meaning.known.reread:
            meaning.known.reread[key] = meaning.read(last, *_sides(*old.source))
        read = meaning.known.reread[key]
        if read and isinstance(relation := read.claims[0], Relation) and relation.sign == "=":
            return replace(old, relation=relation, extra=read.extra)
    return replace(old)
