"""Matrix dimensions: integer polynomials in named sizes, such as p - m or m n."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import prod
from typing import NamedTuple

Monomial = tuple[str, ...]


class Size(NamedTuple):
    """A polynomial in canonical form, so that `==` means equal for all values of the names."""

    parts: tuple[tuple[Monomial, int], ...]

    @staticmethod
    def of(value: Size | int | str) -> Size:
        if isinstance(value, Size):
            return value
        if isinstance(value, str):
            return Size((((value,), 1),))
        return Size((((), value),) if value else ())

    def plus(self, other: Size | int) -> Size:
        return _sum(self, other)

    def minus(self, other: Size | int) -> Size:
        return self.plus(Size.of(other).times(-1))

    def times(self, other: Size | int) -> Size:
        return _product(self, other)

    @property
    def constant(self) -> int | None:
        """The value, when it does not depend on any name."""
        if not self.parts:
            return 0
        return self.parts[0][1] if len(self.parts) == 1 and not self.parts[0][0] else None

    @property
    def names(self) -> tuple[str, ...]:
        return _names(self)

    def value(self, values: Mapping[str, int]) -> int:
        return sum(c * prod(values[name] for name in monomial) for monomial, c in self.parts)

    def substitute(self, values: Mapping[str, Size]) -> Size:
        total = Size.of(0)
        for monomial, coefficient in self.parts:
            part = Size.of(coefficient)
            for name in monomial:
                part = part.times(values.get(name, Size.of(name)))
            total = total.plus(part)
        return total

    def __str__(self) -> str:
        text = ""
        for monomial, c in sorted(self.parts, key=lambda part: (part[1] < 0, not part[0])):
            factors = monomial if abs(c) == 1 and monomial else (str(abs(c)), *monomial)
            text += (" - " if c < 0 else " + ") + " ".join(factors)
        return text.removeprefix(" + ").strip() or "0"


@lru_cache(maxsize=4096)
def _sum(first: Size, second: Size | int) -> Size:
    return _collect((*first.parts, *Size.of(second).parts))


@lru_cache(maxsize=4096)
def _product(first: Size, second: Size | int) -> Size:
    factor = Size.of(second)
    return _collect((tuple(sorted(a + b)), c * d) for a, c in first.parts for b, d in factor.parts)


def _collect(parts: Iterable[tuple[Monomial, int]]) -> Size:
    total: dict[Monomial, int] = {}
    for monomial, coefficient in parts:
        total[monomial] = total.get(monomial, 0) + coefficient
    return Size(tuple(sorted(part for part in total.items() if part[1])))


@lru_cache(maxsize=4096)
def _names(size: Size) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for monomial, _ in size.parts for name in monomial))


class Shape(NamedTuple):
    rows: Size
    cols: Size

    @staticmethod
    def of(rows: Size | int | str, cols: Size | int | str = 1) -> Shape:
        return Shape(Size.of(rows), Size.of(cols))

    @property
    def is_square(self) -> bool:
        return self.rows == self.cols

    @property
    def transposed(self) -> Shape:
        return Shape(self.cols, self.rows)

    def __str__(self) -> str:
        return "×".join(f"({size})" if " " in str(size) else str(size) for size in self)


UNIT = Size.of(1)
SCALAR = Shape(UNIT, UNIT)
