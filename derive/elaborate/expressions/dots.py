"""Matrices, sums and products with dots, which stand for the rule of their entries."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd
from typing import TYPE_CHECKING

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, fixed, is_zero, named, number
from derive.elaborate.expressions.nodes import bare, joined, made
from derive.syntax import Node, spell
from derive.terms import UNIT, Shape, Size, build

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_ONE = made("number", text="1")
_NO_RULE = "the dots follow no rule that can be seen"
_SMALL_POWERS = 10  # are worked out, so that 4 is seen to be 2²
Grid = list[list[Node]]


def matrix(read: Resolver, rows: Grid) -> Expr:
    rows = [[bare(cell) for cell in row] for row in rows]
    if any(cell.kind == "dots" for row in rows for cell in row):
        return _table(read, rows)
    if not rows or any(len(row) != len(rows[0]) for row in rows):
        raise NotationError("the rows of a matrix differ in length")
    cells = [number(0) if cell.kind == "missing" else read(cell) for row in rows for cell in row]
    sized = (
        Expr("zeros", data="plain", shape=Shape(read.fresh(), read.fresh())) if is_zero(c) else c
        for c in cells
    )
    return Expr("block", *sized, data=len(rows[0]))


def by_typical_entry(read: Resolver, entry: Node) -> Expr | None:
    """The column of the σ²/wᵢ in diag(σ²/wᵢ). A lone wᵢ may itself be a vector."""
    if not read.is_loose or "i" in read.local or nodes.is_name(entry):
        return None
    scripts = [spell(part.args[1]) for part in entry.walk() if part.kind == "sub"]
    if "i" not in scripts or any(part.kind in ("big", "transpose") for part in entry.walk()):
        return None
    index = _index(read, made("symbol", text="i"), None)
    with read.binding(index):
        return Expr("table", read(entry), data=(index, None))


def _normalised(node: Node) -> Node:
    """With the indices of each subscript apart, so that x_{11} and x_{1n} are alike."""

    def apart(part: Node) -> Node | None:
        if part.kind != "sub":
            return _normalised(part.args[0]) if part.kind == "group" and not part.text else None
        scripts = nodes.split_indices(part.args[1:], digits=True)
        return part._replace(args=(_normalised(part.args[0]), *map(bare, scripts)))

    return nodes.rewritten(node, apart)


def _template(first: Node, last: Node, index: Node, ends: list[tuple[Node, Node]]) -> Node:
    """What the two have in common, with `index` where they differ. `ends` gets each difference."""
    if spell(first) == spell(last):
        return first
    if first[:2] == last[:2] and len(first.args) == len(last.args) and first.args:
        parts = (_template(a, b, index, ends) for a, b in zip(first.args, last.args, strict=True))
        return first._replace(args=tuple(parts))
    ends.append((first, last))
    return index


def _rule(read: Resolver, first: Node, last: Node, index: Node) -> tuple[Node, Node, Node | None]:
    """The general entry between two, and the first and last value of its index."""
    ends: list[tuple[Node, Node]] = []
    template = _template(first, last, index, ends)
    if len({(spell(a), spell(b)) for a, b in ends}) > 1 or not all(read.is_index(e) for p in ends for e in p):
        raise NotationError(_NO_RULE)
    return (template, *ends[0]) if ends else (template, _ONE, None)


def _unused(read: Resolver, cells: Sequence[Node]) -> list[Node]:
    taken = {name for cell in cells for name in nodes.symbols(cell)} | set(read.local)
    letters = (name + "'" * primes for primes in range(len(taken) + 1) for name in "ijkl")
    return [made("symbol", text=name) for name in letters if name not in taken][:2]


def _at(template: Node, values: dict[str, Node]) -> str:
    return spell(nodes.rewritten(template, lambda n: values.get(n.text) if n.kind == "symbol" else None))


def _positions(count: int, gap: int | None, first: Node, last: Node | None) -> list[Node | None]:
    """The index of each written row or column; None for the dots, and where it cannot be told."""
    start = int(first.text) if first.kind == "number" else None
    found: list[Node | None] = [first]
    for at in range(1, count):
        if gap is None or at < gap:
            found.append(None if start is None else made("number", text=str(start + at)))
        elif at == gap or last is None:
            found.append(None)
        else:
            back = made("neg", made("number", text=str(count - 1 - at)))
            found.append(last if at == count - 1 else made("add", last, back))
    return found


def _line(read: Resolver, cells: Sequence[Node]) -> tuple[Expr, Letter, Node, Node | None]:
    """The general entry of a list with dots, its index, and the ends of its range."""
    cells = [_normalised(cell) for cell in cells]
    gaps = [at for at, cell in enumerate(cells) if cell.kind == "dots"]
    if len(gaps) != 1 or gaps[0] in (0, len(cells) - 1):
        raise NotationError(_NO_RULE)
    index = _unused(read, cells)[0]
    template, first, last = _rule(read, cells[0], cells[-1], index)
    for cell, position in zip(cells, _positions(len(cells), gaps[0], first, last), strict=True):
        if cell.kind != "dots" and spell(cell) != _at(template, {index.text: position or index}):
            raise NotationError(_NO_RULE)
    letter = _index(read, index, last)
    with read.binding(letter):
        return read(template), letter, first, last


def _index(read: Resolver, index: Node, last: Node | None) -> Letter:
    read.is_open = True
    extent = read.fresh(proper=True) if last is None else read.size(last)
    return Letter.of(build.index(index.text), extent=extent)


def _may_skip(read: Resolver, before: Sequence[Node], shown: Sequence[Node], first: Node, last: Node) -> bool:
    """Whether the steps may be longer than 1, as in 1 + 3 + … + (2n - 1) or 1 + x² + … + x¹⁰."""
    if len(shown) > 1:
        return False
    if before and spell(before[-1]) == spell(shown[0]):
        return True  # a term that stands twice shows that the values are no count
    length = read.size(last).minus(read.size(first))
    if length.constant is None and gcd(*(c for _, c in length.parts)) > 1:
        return True
    if not before or spell(first) in ("0", "1"):
        return False
    previous = before[-1].args[0] if before[-1].kind == "neg" else before[-1]
    ends: list[tuple[Node, Node]] = []
    _template(_normalised(previous), _normalised(shown[0]), first, ends)
    return length.constant is not None or all(a.kind == b.kind == "number" for a, b in ends)


def series(read: Resolver, terms: Sequence[Node], op: str) -> Expr:
    """a₁ + … + aₙ, perhaps among other terms."""
    gap = next(
        at for at, term in enumerate(terms) if term.kind == "dots" or (term.args[:1] and _is_dots(term))
    )
    if (
        0 < gap < len(terms) - 1
        and (terms[gap].kind == "neg") != (terms[gap - 1].kind == "neg")
        and terms[gap].args
    ):
        raise NotationError(_NO_RULE)
    terms = [term.args[0] if at == gap and term.args else term for at, term in enumerate(terms)]
    if gap == len(terms) - 1 > 2 and op == "sum" and read.reads_analysis:
        return _endless(read, terms[:gap])
    if not 0 < gap < len(terms) - 1:
        raise NotationError(_NO_RULE)
    if _counts_down(read, terms, gap):
        if gap > 1 and _is_long_step(read, terms[gap - 2], terms[gap - 1]):
            raise NotationError(_NO_RULE)
        parts = _ascending(read, terms[::-1], len(terms) - 1 - gap, op)[::-1]
    else:
        parts = _ascending(read, terms, gap, op)
    return Expr("add" if op == "sum" else "mul", *parts) if len(parts) > 1 else parts[0]


def _endless(read: Resolver, terms: Sequence[Node]) -> Expr:
    """1 + x + x² + …, if one number in the last term counts up, and the two terms before it agree."""
    last = _normalised(terms[-1])
    for digits in dict.fromkeys(
        part.text for part in last.walk() if part.kind == "number" and part.text.isdigit()
    ):
        counter, following = made("number", text=digits), made("number", text=str(int(digits) + 1))
        pattern = _Pattern(read, last, _with_number(last, counter, following))
        if all(pattern.gives(terms[-1 - back], counter, -back) for back in (1, 2)):
            index = Letter.of(build.index(pattern.index.text))
            with read.binding(index):
                tail = Expr("series", read(pattern.template), named(index), number(int(digits) - 2))
            return Expr("add", *map(read, terms[:-3]), tail) if terms[:-3] else tail
    raise NotationError(_NO_RULE)


def _with_number(node: Node, old: Node, new: Node) -> Node:
    return nodes.rewritten(node, lambda part: new if part[:2] == old[:2] else None)


def extreme(read: Resolver, goal: str, listed: Node) -> Expr:
    """max(x₁, …, xₙ)."""
    cells = [listed.args[0], made("dots"), listed.args[1]] if listed.kind == "range" else listed.args
    body, index, first, last = _line(read, cells)
    if last is None:
        raise NotationError(_NO_RULE)
    return Expr(goal, body, read(first), read(last), data=index)


def _ascending(read: Resolver, terms: Sequence[Node], gap: int, op: str) -> list[Expr]:
    """The terms before the series, the series itself, and the terms after it."""
    for start in range(max(gap - 3, 0), gap):
        stop = gap + 2
        try:
            body, index, first, last = _line(read, terms[start:stop])
        except NotationError:
            continue
        if last is None or _may_skip(read, terms[:start], terms[start:gap], first, last):
            continue
        pattern = _Pattern(read, terms[start], terms[gap + 1])
        # At n = 1, 1 + x + x² + … + xⁿ⁻¹ is just 1: terms that are written out may be past the end too.
        length = read.size(last).minus(read.size(first)).plus(1)
        shortest = length.value(dict.fromkeys(length.names, 1))
        before = after = 0
        while shortest + before < 0 and before < start:
            if not pattern.gives(terms[start - before - 1], first, -before - 1):
                break
            before += 1
        while shortest + before + after < 0 and stop + after < len(terms):
            if not pattern.gives(terms[stop + after], last, after + 1):
                break
            after += 1
        ends = (_moved(read, first, -before), _moved(read, last, after))
        total = Expr(op, body, *ends, data=index)
        return [*map(read, terms[: start - before]), total, *map(read, terms[stop + after :])]
    raise NotationError(_NO_RULE)


def _moved(read: Resolver, end: Node, step: int) -> Expr:
    return fixed(build.size_term(read.size(end).plus(step))) if step else read(end)


def _counts_down(read: Resolver, terms: Sequence[Node], gap: int) -> bool:
    """As xₙ + … + x₁ and xₙ + xₙ₋₁ + … + xₘ do."""
    try:
        pattern = _Pattern(read, terms[gap - 1], terms[gap + 1])
        if pattern.last is None:
            return False
        fall = read.size(pattern.first).minus(read.size(pattern.last))
    except NotationError:
        return False
    slopes = [c for names, c in fall.parts if names] or [fall.constant or 0]
    return min(slopes) > 0 or (gap > 1 and pattern.gives(terms[gap - 2], pattern.first, 1))


def _is_long_step(read: Resolver, one: Node, other: Node) -> bool:
    """Whether these are terms of one rule that are not neighbours, as n and n - 2 are."""
    try:
        pattern = _Pattern(read, one, other)
        return pattern.last is not None and read.size(pattern.first).minus(read.size(pattern.last)) != UNIT
    except NotationError:
        return False


class _Pattern:
    """The rule of the terms from one to another."""

    def __init__(self, read: Resolver, one: Node, other: Node) -> None:
        self.read, self.index = read, _unused(read, [one, other])[0]
        self.template, self.first, self.last = _rule(read, _normalised(one), _normalised(other), self.index)
        self.sizes = {name for end in (self.first, self.last) if end for name in nodes.symbols(end)}

    def gives(self, term: Node, end: Node, step: int) -> bool:
        """Whether `term` is the one at the index end + step."""
        size = made("number", text=str(abs(step)))
        place = made("add", end, size if step > 0 else made("neg", size))
        expected = self._factors(nodes.rewritten(self.template, lambda n: place if n == self.index else None))
        if not expected and nodes.is_name(term) and self.read(term).op == "identity":
            return True
        return expected == self._factors(_normalised(term))

    def _factors(self, node: Node) -> list[object]:
        """A form that tells no x¹ from x, no x⁰ from 1, no 4 from 2², and no 1x or x/1! from x."""
        node = bare(node)
        if self.read.is_index(node) and self.sizes.issuperset(nodes.symbols(node)):
            size = self.read.size(node)
            return [] if size == UNIT else [size]
        parts = [self._factors(arg) for arg in node.args]
        if node.kind == "product" and all(arg.kind != "infix" or arg.text == "cdot" for arg in node.args):
            return [
                f for arg, part in zip(node.args, parts, strict=True) if arg.kind != "infix" for f in part
            ]
        if node.kind in ("sup", "frac") and not parts[1]:
            return parts[0]
        if node.kind in ("sup", "factorial") and (not parts[0] or parts[-1] == [Size.of(0)]):
            return []
        numbers = [part[0].constant for part in parts if len(part) == 1 and isinstance(part[0], Size)]
        if node.kind == "sup" and len(numbers) == 2 and numbers[0] and numbers[1] in range(_SMALL_POWERS):
            return [Size.of(numbers[0] ** (numbers[1] or 0))]
        return [(node.kind, node.text, parts)]


def _is_dots(node: Node) -> bool:
    return node.kind == "neg" and node.args[0].kind == "dots"


def row_or_series(read: Resolver, factors: Sequence[Node], is_bracketed: bool = False) -> Expr:
    """(x₁ … xₙ) is a row of columns, and a₁ ⋯ aₙ a product of scalars."""
    factors = [factor for factor in factors if factor.kind != "infix"]
    gap = next(at for at, factor in enumerate(factors) if factor.kind == "dots")
    width = len(factors) - gap - 1
    if not width or gap % width:
        raise NotationError(_NO_RULE)
    cells = [joined(factors[at : at + width]) for at in range(0, gap, width)]
    cells += [factors[gap], joined(factors[gap + 1 :])]
    if is_bracketed and not read.either("(a ... b)"):
        return _table(read, [cells])
    return series(read, cells, "product")


def _table(read: Resolver, rows: Grid) -> Expr:
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        body, index, first, _ = _line(read, [cell for row in rows for cell in row])
        if spell(first) != "1":
            raise NotationError(_NO_RULE)
        return Expr("table", body, data=(None, index) if len(rows) == 1 else (index, None))
    width = max(map(len, rows))
    rows = [[*map(_normalised, row), *[made("missing")] * (width - len(row))] for row in rows]
    row_gaps = [at for at, row in enumerate(rows) if all(map(_is_blank, row))]
    column_gaps = [at for at in range(width) if all(_is_blank(row[at]) for row in rows)]
    if not row_gaps or not column_gaps:
        return _stacked(read, rows, row_gaps, column_gaps)
    if len(row_gaps) > 1 or len(column_gaps) > 1 or _is_blank(rows[0][0]) or _is_blank(rows[-1][-1]):
        raise NotationError(_NO_RULE)
    corners = [rows[0][-1], rows[-1][0]]
    is_banded = any(map(_is_blank, corners)) or spell(corners[0]) == spell(corners[1])
    return (_banded if is_banded else _general)(read, rows, row_gaps[0], column_gaps[0])


def _is_blank(cell: Node) -> bool:
    return cell.kind in ("dots", "missing")


def _stacked(read: Resolver, rows: Grid, row_gaps: list[int], column_gaps: list[int]) -> Expr:
    """Dots in one direction only: the matrix is a block of lines."""
    if column_gaps:
        return Expr("block", *(_table(read, [row]) for row in rows), data=1)
    if not row_gaps:
        raise NotationError(_NO_RULE)
    dots = made("dots")
    columns = (
        [[dots if at in row_gaps else row[k]] for at, row in enumerate(rows)] for k in range(len(rows[0]))
    )
    return Expr("block", *(_table(read, column) for column in columns), data=len(rows[0]))


def _general(read: Resolver, rows: Grid, row_gap: int, column_gap: int) -> Expr:
    i, j = _unused(read, [cell for row in rows for cell in row])
    left, top, bottom = _rule(read, rows[0][0], rows[-1][0], i)
    across, first, right = _rule(read, rows[-1][0], rows[-1][-1], j)
    if spell(top) != "1" or spell(first) != "1":
        raise NotationError(_NO_RULE)
    template = _merged(left, across, j)
    row, column = _index(read, i, bottom), _index(read, j, right)
    with read.binding(row, column):
        body = read(template)
    for cells, at_row in zip(rows, _positions(len(rows), row_gap, top, bottom), strict=True):
        for cell, at_column in zip(cells, _positions(len(cells), column_gap, first, right), strict=True):
            if not _is_blank(cell) and spell(cell) != _at(
                template, {i.text: at_row or i, j.text: at_column or j}
            ):
                if at_row is None or at_column is None:
                    raise NotationError(_NO_RULE)
                # An entry that breaks the rule stands as it was written.
                here = Expr(
                    "mul",
                    Expr("delta", named(row), read(at_row)),
                    Expr("delta", named(column), read(at_column)),
                )
                body = _unless(here, read(cell), body)
    return Expr("table", body, data=(row, column))


def _unless(condition: Expr, value: Expr, otherwise: Expr) -> Expr:
    elsewhere = Expr("add", number(1), Expr("neg", condition))
    return Expr("add", Expr("mul", condition, value), Expr("mul", elsewhere, otherwise))


def _merged(down: Node, across: Node, column: Node) -> Node:
    """The rule of the first column, with the column index where the rule of the last row has it."""
    if across is column:
        return column
    if len(down.args) != len(across.args):
        return down
    return down._replace(
        args=tuple(_merged(a, b, column) for a, b in zip(down.args, across.args, strict=True))
    )


def _banded(read: Resolver, rows: Grid, row_gap: int, column_gap: int) -> Expr:
    """One rule on the diagonal, and one value off it."""
    if len(rows) != len(rows[0]) or row_gap != column_gap:
        raise NotationError(_NO_RULE)
    off = [cell for r, row in enumerate(rows) for c, cell in enumerate(row) if r != c and not _is_blank(cell)]
    if len(set(map(spell, off))) > 1:
        raise NotationError(_NO_RULE)
    diagonal, row, first, _ = _line(
        read, [made("dots") if at == row_gap else r[at] for at, r in enumerate(rows)]
    )
    if spell(first) != "1":
        raise NotationError(_NO_RULE)
    name = _unused(read, [cell for cells in rows for cell in cells])[1].text
    column = Letter.of(build.index(name), extent=row.extent)
    on_diagonal = Expr("delta", named(row), named(column))
    value = read(off[0]) if off else number(0)
    body = Expr("mul", on_diagonal, diagonal) if is_zero(value) else _unless(on_diagonal, diagonal, value)
    return Expr("table", body, data=(row, column))
