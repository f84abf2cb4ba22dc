"""The values of terms on one instance, with the variables that sums, derivatives and moments bind."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from flint import fmpq

from derive.terms import Term
from derive.witness.evaluate.matrices import Value

if TYPE_CHECKING:
    from derive.witness.construct.instance import Instance

Operation = Callable[["Environment", Term], Value]


class Environment:
    """Each term is computed once, in the outermost environment that binds all that it depends on.

    `sure` has the same variables bound but no outcome, for the terms that are the same on every outcome.
    """

    __slots__ = ("bound", "inner", "instance", "parent", "sure", "values")

    def __init__(self, instance: Instance, parent: Environment | None, values: dict[Term, Value]) -> None:
        self.instance = instance
        self.parent = parent
        self.values = values
        self.bound = frozenset(values)
        self.sure: Environment | None = None
        self.inner: dict[Any, Any] = {}  # the environments inside this one that are worth keeping

    def bind(self, values: dict[Term, Value]) -> Environment:
        return Environment(self.instance, self, values)

    def on_outcome(self, points: dict[Term, Value]) -> Environment:
        env = Environment(self.instance, self, points)
        env.sure = self.sure or self
        return env

    def at_index(self, index: Term, number: int) -> Environment:
        env: Environment | None = self.inner.get((index, number))
        if env is None:
            env = self.inner[index, number] = Environment(self.instance, self, {index: fmpq(number)})
            env.sure = self.sure.at_index(index, number) if self.sure else None
        return env

    def value(self, term: Term) -> Value:
        value = self.values.get(term)
        if value is not None:
            return value
        instance, home = self.instance, self
        if self.parent is not None:
            needs, varies = instance.layout.needs(term)
            while value is None and (parent := home.parent) is not None:
                if not varies and (sure := home.sure) is not None:
                    home = sure
                elif home.bound.isdisjoint(needs):
                    home = parent
                else:
                    break
                value = home.values.get(term)
        if value is None:
            instance.spend(1)
            value = home.values[term] = instance.operations[term.op](home, term)
        self.values[term] = value
        return value
