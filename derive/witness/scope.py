"""The values of terms on one instance, with the variables that sums, derivatives and moments bind."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from flint import fmpq

from derive.terms import Term
from derive.witness.matrices import Value

if TYPE_CHECKING:
    from derive.witness.instance import Instance

Operation = Callable[["Scope", Term], Value]


class Scope:
    """Each term is computed once, in the outermost scope that binds all that it depends on.

    `sure` has the same variables bound but no outcome, for the terms that are the same on every outcome.
    """

    __slots__ = ("bound", "inner", "instance", "parent", "sure", "values")

    def __init__(self, instance: Instance, parent: Scope | None, values: dict[Term, Value]) -> None:
        self.instance = instance
        self.parent = parent
        self.values = values
        self.bound = frozenset(values)
        self.sure: Scope | None = None
        self.inner: dict[Any, Any] = {}  # the scopes inside this one that are worth keeping

    def bind(self, values: dict[Term, Value]) -> Scope:
        return Scope(self.instance, self, values)

    def on_outcome(self, points: dict[Term, Value]) -> Scope:
        scope = Scope(self.instance, self, points)
        scope.sure = self.sure or self
        return scope

    def at_index(self, index: Term, number: int) -> Scope:
        scope: Scope | None = self.inner.get((index, number))
        if scope is None:
            scope = self.inner[index, number] = Scope(self.instance, self, {index: fmpq(number)})
            scope.sure = self.sure and self.sure.at_index(index, number)
        return scope

    def value(self, term: Term) -> Value:
        value = self.values.get(term)
        if value is None:
            instance = self.instance
            if self.sure is not None and not instance.layout.varies(term):
                value = self.sure.value(term)
            elif self.parent is not None and self.bound.isdisjoint(instance.depends(term)):
                value = self.parent.value(term)
            else:
                instance.spend(1)
                value = instance.operations[term.op](self, term)
            self.values[term] = value
        return value
