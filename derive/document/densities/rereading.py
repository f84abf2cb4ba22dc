"""The earlier equations in a further reading, so that a step may use both them and what they mean."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import chain

from derive.infer.analysis import Meaning, meanings
from derive.infer.equations import Equation, Equations
from derive.infer.knowledge import Knowledge
from derive.infer.reading import Line, Reader
from derive.syntax import Node
from derive.terms import Relation, subterms, terms_of

_MOST_REREAD = 12  # of the latest equations

Setting = tuple[Line, Equation | None, Knowledge]  # a step, the equation above it, and what is known


def settings(line: Line, above: Equation | None, reader: Reader, known: Knowledge) -> Iterator[Setting]:
    """Each further reading that changes the step, or an earlier equation that has a side in it."""
    cited = {label: known.equations.labelled.get(label, []) for label in line.site.sign.references}
    earlier = list(dict.fromkeys((*chain(*cited.values()), *known.equations.added[-_MOST_REREAD:])))
    own = set(subterms(*(side for claim in line.claims for side in terms_of(claim))))
    near = [old for old in earlier if not own.isdisjoint(terms_of(old.relation))]
    sides, seen = _sides(line, line), [(line.claims, [old.relation for old in near])]
    theirs = (side for old in near[-2:] if old.source for side in _sides(*old.source))
    for meaning in meanings(reader, known, [*sides, *theirs]):
        if (read := meaning.read(line, *sides)) is None:
            continue
        new = {old: _reread(old, meaning) for old in earlier}
        if (key := (read.claims, [new[old].relation for old in near])) not in seen:
            seen.append(key)
            there = copy(known)
            there.equations = Equations(known.equations)
            there.equations.labelled = {label: [new[old] for old in olds] for label, olds in cited.items()}
            for equation in new.values():
                there.equations.add(equation, (), known.overloaded)
            yield read, above and (new.get(above) or _reread(above, meaning)), there


def _sides(first: Line, last: Line) -> tuple[Node, Node]:
    return first.site.left.node, last.site.right.node


def _reread(old: Equation, meaning: Meaning) -> Equation:
    """A copy, in this reading if all that its line says is that the two sides are equal."""
    if old.source and len((last := old.source[1]).claims) == 1 and last.stated and not last.stated.variables:
        read = meaning.read(last, *_sides(*old.source))
        if read and isinstance(relation := read.claims[0], Relation) and relation.sign == "=":
            return replace(old, relation=relation, extra=read.extra)
    return replace(old)
