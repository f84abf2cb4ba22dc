"""An exact linear program: a vector as a nonnegative combination of sparse vectors."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from flint import fmpq

Vector = Mapping[Any, Any]
Row = dict[int, Any]
_VALUE = -1  # the column of the right-hand sides
_GREEDY_STEPS = 60  # after these, Bland's rule, which cannot cycle


def nonnegative_solution(
    columns: Sequence[Vector], target: Vector, spend: Callable[[int], None]
) -> dict[int, Any] | None:
    """Positive weights, by position, with which the columns add up to the target."""
    usable = _usable(columns, target, spend)
    table: dict[Hashable, Row] = {key: {_VALUE: fmpq(abs(c))} for key, c in target.items()}
    for at in usable:
        for key, c in columns[at].items():
            table.setdefault(key, {})[at] = fmpq(-c if target.get(key, 0) < 0 else c)
    rows = list(table.values())
    if any(_VALUE in row and not any(c > 0 for at, c in row.items() if at != _VALUE) for row in rows):
        return None
    shortfall: Row = {}
    for row in rows:
        _subtract(shortfall, row, -1)
    basis = [-2 - at for at in range(len(rows))]  # artificial variables, which never come back
    steps = 0
    while shortfall.get(_VALUE):
        helpful = [at for at, c in shortfall.items() if at != _VALUE and c > 0]
        if not helpful:
            return None
        steps += 1
        entering = max(helpful, key=shortfall.__getitem__) if steps < _GREEDY_STEPS else min(helpful)
        limiting = (at for at, row in enumerate(rows) if row.get(entering, 0) > 0)
        leaving = min(limiting, key=lambda at: (rows[at].get(_VALUE, 0) / rows[at][entering], basis[at]))
        scale = rows[leaving][entering]
        pivot = rows[leaving] = {at: c / scale for at, c in rows[leaving].items()}
        basis[leaving] = entering
        for row in (*rows, shortfall):
            if row is not pivot and entering in row:
                spend(1 + len(pivot) // 3)
                _subtract(row, pivot, row[entering])
    return {at: row[_VALUE] for at, row in zip(basis, rows, strict=True) if at >= 0 and _VALUE in row}


def _subtract(row: Row, other: Row, times: Any) -> None:
    for at, c in other.items():
        if value := row.get(at, 0) - times * c:
            row[at] = value
        else:
            del row[at]


def _usable(columns: Sequence[Vector], target: Vector, spend: Callable[[int], None]) -> list[int]:
    """The columns that are left once those with an entry that nothing can cancel are dropped."""
    usable = list(range(len(columns)))
    while True:
        spend(len(usable) // 2)
        sides = {(key, c < 0) for key, c in target.items()}
        sides.update((key, c > 0) for at in usable for key, c in columns[at].items())
        kept = [at for at in usable if all((key, c < 0) in sides for key, c in columns[at].items())]
        if len(kept) == len(usable):
            return usable
        usable = kept
