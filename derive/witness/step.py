"""One step of a plan: a method that gives some symbols values which meet some hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from derive.terms import Condition, Relation, Term
from derive.witness import truth
from derive.witness.draws import SYMMETRIC
from derive.witness.finding import OutOfRangeError
from derive.witness.matrices import entries, matrix
from derive.witness.scalars import Real

if TYPE_CHECKING:
    from derive.witness.instance import Instance, Key


class Step(NamedTuple):
    method: Callable[[Instance, Step, int], None]  # its last argument counts the attempts that failed
    unknowns: tuple[Term, ...]
    facts: tuple[Condition, ...] = ()
    is_affine: bool = False
    tries: int = 8

    @property
    def equations(self) -> list[Relation]:
        return [fact for fact in self.facts if isinstance(fact, Relation) and fact.sign == "="]


def gaps(instance: Instance, relations: list[Relation]) -> list[Real]:
    """The entries of the difference of the sides, in every case of every relation."""
    found: list[Real] = []
    for relation in relations:
        for scope in truth.cases(instance, relation):
            try:
                found += entries(truth.gap(scope, relation))
            except OutOfRangeError:
                if not truth.has_free_index(relation):
                    raise
    return found


class Coordinates:
    """The free numbers in the values that an unknown has so far, as one vector."""

    def __init__(self, instance: Instance, symbol: Term) -> None:
        self.instance, self.symbol = instance, symbol
        self.values = instance.store.setdefault(symbol, {})
        self.rows, self.cols = instance.dimensions(symbol.shape)
        traits = instance.plan.system.traits.get(symbol, frozenset())
        self.is_symmetric = not SYMMETRIC.isdisjoint(traits)
        self.slots = [(key, i, j) for key in self.values for i, j in self._places("diagonal" in traits)]

    def _places(self, is_diagonal: bool) -> Iterator[tuple[int, int]]:
        for i in range(self.rows):
            yield from (
                (i, j) for j in ([i] if is_diagonal else range(i if self.is_symmetric else 0, self.cols))
            )

    def get(self) -> list[Real]:
        cells = {key: entries(value) for key, value in self.values.items()}
        return [cells[key][i * self.cols + j] for key, i, j in self.slots]

    def put(self, vector: list[Real]) -> None:
        cells: dict[Key, list[Real]] = {key: entries(value) for key, value in self.values.items()}
        for (key, i, j), x in zip(self.slots, vector, strict=True):
            cells[key][i * self.cols + j] = x
            if self.is_symmetric:
                cells[key][j * self.cols + i] = x
        for key, flat in cells.items():
            self.values[key] = flat[0] if self.symbol.is_scalar else matrix(self.rows, self.cols, flat)
        self.instance.spend(2 + len(vector) // 4)
        self.instance.refresh()
