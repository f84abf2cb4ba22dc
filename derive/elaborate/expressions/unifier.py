"""Sizes that are not known yet, and the equations between them.

A constraint that clashes is dropped, so the earlier text wins; building the term then reports the clash.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from derive.terms import SCALAR, UNIT, Shape, Size

_OPEN = "?"
# How freely a product may be decided while some of its factors could still be scalars.
CERTAIN, BY_POSITION, AS_MATRICES, BY_DEFAULT, LAST = range(5)
_MOST_ROUNDS = 6

Constraint = Callable[[int], bool]  # given a level, whether it has now been applied


def is_open(size: Size) -> bool:
    return any(name[0] == _OPEN for name in size.names)


def open_name(size: Size) -> str:
    """The name, if the size is one open variable."""
    if len(size.parts) == 1:
        monomial, coefficient = size.parts[0]
        if coefficient == 1 and len(monomial) == 1 and monomial[0][0] == _OPEN:
            return monomial[0]
    return ""


class Unifier:
    """An open size may be `wide`, when it belongs to what looks like a matrix, or `proper`, and never 1."""

    def __init__(self) -> None:
        self._values: dict[str, Size] = {}
        self._wide: set[str] = set()
        self._proper: set[str] = set()
        self._pending: list[Constraint] = []
        self._counter = count()

    def fresh(self, *, wide: bool = False, proper: bool = False) -> Size:
        name = f"{_OPEN}{next(self._counter)}"
        if wide or proper:
            self._wide.add(name)
        if proper:
            self._proper.add(name)
        return Size.of(name)

    def find(self, size: Size) -> Size:
        if size == UNIT:
            return size
        if name := open_name(size):
            trail = []
            while name in self._values:
                trail.append(name)
                size = self._values[name]
                name = open_name(size)
            for passed in trail[:-1]:
                self._values[passed] = size
            if name or size == UNIT:
                return size
        known = {name: self.find(self._values[name]) for name in size.names if name in self._values}
        return size.substitute(known) if known else size

    def shape(self, shape: Shape) -> Shape:
        return shape if shape is SCALAR else Shape(self.find(shape.rows), self.find(shape.cols))

    def is_wide(self, size: Size) -> bool:
        return open_name(self.find(size)) in self._wide

    def mark(self, size: Size, *, proper: bool = False) -> None:
        if name := open_name(self.find(size)):
            self._wide.add(name)
            if proper:
                self._proper.add(name)

    def _is_proper(self, size: Size) -> bool:
        name = open_name(size)
        return name in self._proper if name else size != UNIT

    def _is_matrix(self, shape: Shape) -> bool:
        return self._is_proper(shape.rows) or self._is_proper(shape.cols)

    def unify(self, first: Size, second: Size) -> bool:
        first, second = self.find(first), self.find(second)
        if first == second:
            return True
        for one, other in ((first, second), (second, first)):
            if (name := open_name(one)) and name not in other.names:
                return self._bind(name, other)
        difference = first.minus(second)
        unknowns = [name for name in difference.names if name[0] == _OPEN]
        if len(unknowns) == 1 and (value := _solved(difference, unknowns[0])) is not None:
            return self._bind(unknowns[0], value)
        if unknowns:
            self._pending.append(lambda level: self._retry(first, second, len(unknowns), level))
        return False

    def _retry(self, first: Size, second: Size, unknowns: int, level: int) -> bool:
        first, second = self.find(first), self.find(second)
        if sum(name[0] == _OPEN for name in first.minus(second).names) < unknowns:
            self.unify(first, second)
            return True
        if level == LAST:
            # Sums or products with equally many open sizes, as in a Kronecker product: pair them off.
            ours = [name for name in first.names if name not in second.names]
            theirs = [name for name in second.names if name not in first.names]
            renamed = first.substitute(dict(zip(ours, map(Size.of, theirs), strict=False)))
            if renamed == second:
                for a, b in zip(ours, theirs, strict=False):
                    self.unify(Size.of(a), Size.of(b))
        return level == LAST

    def _bind(self, name: str, value: Size) -> bool:
        if value == UNIT and name in self._proper:
            return False
        if other := open_name(value):
            for marked in (self._wide, self._proper):
                if name in marked:
                    marked.add(other)
        self._values[name] = value
        return True

    def same(self, first: Shape, second: Shape) -> None:
        if first is not second:
            self.unify(first.rows, second.rows)
            self.unify(first.cols, second.cols)

    def defer(self, constraint: Constraint) -> None:
        self._pending.append(constraint)

    def prefer(self, first: Size, second: Size) -> None:
        """Makes two sizes equal, unless the products say otherwise."""

        def constraint(level: int) -> bool:
            if level >= BY_DEFAULT:
                self.unify(first, second)
            return level >= BY_DEFAULT

        self._pending.append(constraint)

    def settle(self) -> None:
        for level in range(LAST + 1):
            for _ in range(_MOST_ROUNDS):
                before, self._pending = self._pending, []
                waiting = [constraint for constraint in before if not constraint(level)]
                self._pending[:0] = waiting
                if len(waiting) == len(before):
                    break
        self._pending = []


def _solved(difference: Size, unknown: str) -> Size | None:
    """The value of the unknown that makes `difference` zero, if that is a polynomial."""
    own = [(monomial, c) for monomial, c in difference.parts if unknown in monomial]
    if len(own) != 1 or own[0][0].count(unknown) != 1:
        return None
    divisor, coefficient = own[0]
    parts = []
    for monomial, c in difference.parts:
        if unknown not in monomial:
            rest = list(monomial)
            for name in divisor:
                if name != unknown:
                    if name not in rest:
                        return None
                    rest.remove(name)
            if c % coefficient:
                return None
            parts.append((tuple(rest), -c // coefficient))
    value = Size(tuple(sorted(parts)))
    return value if any(c > 0 for _, c in value.parts) else None
