"""The size that an author writes under a brace is a stated shape too."""

from __future__ import annotations

from contextlib import suppress

from derive import typeset
from derive.elaborate.expressions import nodes
from derive.infer.reading import UNREADABLE, Line, Reader, letters_at
from derive.syntax import Node, spell
from derive.terms import SCALAR, Shape, ShapeError, Term, subterms
from derive.verify import Cause, Outcome, Verdict


def mislabelled(line: Line, reader: Reader) -> Outcome | None:
    """A finding, if one part of the step has other sizes than its label, all of them named by the author.

    Where several labels are at odds with their parts, it is the guessed shapes that are wrong.
    """
    site, found = line.site, []
    sides = [site.right.node] if site.before else site.sides
    for brace in (node for side in sides for node in side.walk() if node.kind == "brace"):
        with suppress(*UNREADABLE, ShapeError):
            said = _shape_said(brace.args[1], line, reader)
            part = said and _term(brace.args[0], line, reader)
            if said and part and _differ(part.shape, said, reader):
                message = f"{typeset.text(part)} is {part.shape}, but its label is {said}"
                found.append(Outcome(Verdict.SUSPECT, Cause.WRONG_LABEL, message, operands=(part,)))
    return found[0] if len(found) == 1 else None


def _shape_said(label: Node, line: Line, reader: Reader) -> Shape | None:
    """From `m × n`, or from a multiple of an identity with its size."""
    label = nodes.bare(label)
    if label.kind == "product" and [(arg.kind, arg.text) for arg in label.args[1:-1]] == [("infix", "times")]:
        sizes = label.args[::2]
        if all(spell(size) in reader.named_sizes for size in sizes):
            return Shape(*map(line.letters.size, sizes))
    elif any(node.kind == "sub" and spell(node.args[0]) in nodes.IDENTITY for node in label.walk()):
        value = _term(label, line, reader)
        if value and all(part.is_scalar or part.op != "symbol" for part in subterms(value)):
            return value.shape
    return None


def _term(node: Node, line: Line, reader: Reader) -> Term | None:
    expr = letters_at(line)(node)
    line.letters.shapes.visit(expr)
    line.letters.shapes.settle()
    return reader.term(expr)


def _differ(own: Shape, said: Shape, reader: Reader) -> bool:
    names = {name for side in (*own, *said) for name in side.names}
    return own != said and SCALAR not in (own, said) and names <= reader.named_sizes
