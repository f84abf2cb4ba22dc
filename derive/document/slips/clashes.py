"""Whether shapes that do not fit are a slip, or only stale or misread."""

from __future__ import annotations

from collections import Counter

from derive.document.slips.doubts import is_list
from derive.document.slips.strength import has_sure_shapes
from derive.elaborate.expressions import nodes
from derive.elaborate.sites import Site
from derive.infer import Line, Reader, Section
from derive.syntax import spell
from derive.terms import (
    ShapeError,
    Term,
    subject,
    subterms,
)

_NUMERALS = ("number", "zeros", "ones")
NEAR = 12  # steps that count as being around another


class Clashes:
    def __init__(self, section: Section, reader: Reader) -> None:
        self.reader = reader
        self._lines = list(section.lines)
        self._positions = {line: at for at, line in enumerate(self._lines)}
        clashes = [(clash.operands, line) for line in section.lines if (clash := line.any_clash)]
        self._given_anew = {
            spell(line.site.left.node) for _, line in clashes if line.site.right.node.kind == "matrix"
        }
        self._first_clashes = dict(reversed(clashes))
        self._clashes = Counter(
            operands for operands, _ in {(each, line.site.formula) for each, line in clashes}
        )

    def is_first(self, clash: ShapeError, line: Line) -> bool:
        return self._first_clashes[clash.operands] is line

    def is_certain(self, clash: ShapeError, line: Line) -> bool:
        # What clashes time and again shows a shape that is stale, or misread.
        if line.stated_clash is None or self._clashes[clash.operands] > 1 or not self._is_understood(clash):
            return False
        if _is_an_argument(clash.operands[0], line.site):
            return False  # a function of one point is also applied to all the rows of a matrix
        if any(_is_a_count(operand, line.site) for operand in clash.operands):
            return False  # its shape is left over from another problem
        if not is_symbolic(clash):
            return True
        if not has_sure_shapes(line):
            return False
        if any((side.constant or 0) > 1 for operand in clash.operands for side in operand.shape):
            return False  # a worked example has left its sizes behind
        return self._is_borne_out(clash, line)

    def _is_borne_out(self, clash: ShapeError, line: Line) -> bool:
        """Whether no other chain has these letters, in its display or soon after, or one that fits has."""
        names = {letter.name for part in clash.operands for letter in part.free if letter.op == "symbol"}
        at = self._positions[line]
        above = [
            each for each in self._lines[max(at - NEAR, 0) : at] if each.site.formula is line.site.formula
        ]
        near = (each for each in (*above, *self._lines[at : at + NEAR]) if not each.passage.is_inline)
        users = [each for each in near if names <= _names_in(each.site)]
        chains = {each.site.first for each in users}
        return len(chains) <= 1 or any(each.claims and not each.any_clash for each in users)

    def _is_understood(self, clash: ShapeError) -> bool:
        parts = list(subterms(*clash.operands))
        names = {name for part in clash.operands for side in part.shape for name in side.names}
        is_plain = self.reader.opaque.isdisjoint(parts) and all(part.op != "derivative" for part in parts)
        if any(part.op == "symbol" and part.name in self._given_anew for part in parts):
            return False  # an example has given the letter a value of another shape
        if any(part.op == "block" and len(part.args) == 1 for part in parts):
            return False  # only spaces keep its entries apart
        if any(map(is_list, clash.operands)):
            return False  # it may stand either way, or be an interval or a binomial coefficient
        if any(operand.op in _NUMERALS for operand in clash.operands):
            return False  # 0 and 1 stand for much
        if len(clash.operands) == 1 and names:
            return False  # its superscript may be a label
        return is_plain and names <= self.reader.named_sizes


def is_symbolic(clash: ShapeError) -> bool:
    return any(side.constant is None for operand in clash.operands for side in operand.shape)


def _is_an_argument(operand: Term, site: Site) -> bool:
    parts = site.parts
    calls = (after for _, after in nodes.letters_with_next(parts) if nodes.is_bracket(after, "("))
    names = (nodes.core(call.args[0]).text for call in calls if nodes.is_name(call.args[0]))
    return subject(operand).op == "symbol" and subject(operand).name in names


def _is_a_count(operand: Term, site: Site) -> bool:
    """Whether the operand is a letter that the step has under a factorial or as an exponent."""
    counts = (part.args[-1] for part in site.parts if part.kind in ("factorial", "sup"))
    names = {name for count in counts if count.kind != "product" for name in nodes.symbols(count)}
    return operand.op == "symbol" and operand.name in names - {"T"}


def _names_in(site: Site) -> set[str]:
    return {spell(part) for part in site.parts if nodes.is_name(part)}
