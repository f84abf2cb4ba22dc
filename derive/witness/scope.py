"""The values of terms on one instance, with the variables that sums, derivatives and moments bind."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from derive.terms import Term
from derive.witness.matrices import Value

if TYPE_CHECKING:
    from derive.witness.instance import Instance

Operation = Callable[["Scope", Term], Value]


class Scope:
    """Each term is computed once, in the outermost scope that binds all that it depends on."""

    __slots__ = ("bound", "instance", "outcomes", "parent", "values")

    def __init__(self, instance: Instance, parent: Scope | None, values: dict[Term, Value]) -> None:
        self.instance = instance
        self.parent = parent
        self.values = values
        self.bound = frozenset(values)
        self.outcomes: dict[Any, list[tuple[Value, Scope]]] = {}

    def bind(self, values: dict[Term, Value]) -> Scope:
        return Scope(self.instance, self, values)

    def value(self, term: Term) -> Value:
        value = self.values.get(term)
        if value is None:
            instance = self.instance
            if self.parent is not None and self.bound.isdisjoint(instance.depends(term)):
                value = self.parent.value(term)
            else:
                instance.spend(1)
                value = instance.operations[term.op](self, term)
            self.values[term] = value
        return value
