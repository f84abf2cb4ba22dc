"""Expressions whose notation has been decided, but whose sizes may still be open."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from derive.terms import SCALAR, Origin, Property, Relation, Shape, Size, Term, build

Style = Literal["call", "subscript", "superscript"]


class NotationError(ValueError):
    """A directive or a formula that cannot be read. The message names the cause."""


class UndeclaredError(NotationError):
    """The formula can be read only if something is inferred."""


@dataclass(eq=False, slots=True)
class Letter:
    """What a name stands for. `term` is None until its shape has been inferred."""

    name: str
    shape: Shape
    term: Term | None = None
    parameters: tuple[Letter, ...] = ()  # of a function or a family
    extent: Size | None = None  # the last value of an index
    tag: int = 0
    origin: Origin = Origin.DECLARED
    bounds: tuple[Relation | Property, ...] = ()  # what its `let` says of its values
    is_event: bool | None = None  # None unless its `let` tells
    is_density: bool = False
    pattern: str = ""  # of the arguments of an unknown function, such as § ∣ §
    value_of: Expr | None = None  # for a bound variable, the random letter or the entry that it is named like

    @staticmethod
    def of(term: Term, parameters: tuple[Letter, ...] = (), extent: Size | None = None) -> Letter:
        return Letter(term.name, term.shape, term, parameters, extent)

    @property
    def is_index(self) -> bool:
        return self.term is not None and self.term.op == "index"

    @property
    def is_count(self) -> bool:
        return self.term is not None and self.term.op != "symbol"


class Expr:
    """Mostly an operation of `terms.build`, with the same name. These are the others:

    term, letter, size      `data` is a Term, a Letter or a Size
    identity, ones, zeros   `shape` is given, with open sizes
    pm                      `data` is 1 for ±, and -1 for ∓
    bars                    a determinant, an absolute value or a length, as the shape decides
    select                  a subscript on `args[0]`: each further argument is an index or a "span"
    gradient entry          an entry of the gradient `args[0]` of `data`
    inner product           of two scalars or two columns
    distribution            like every law here, it has the shape of its values
    optimum, optimiser      with one variable or several
    row gradient            the derivative `args[0]` of `args[1]`, in a transposed variable
    member                  `data` is (family, style, base), where base is the letter without its index
    """

    __slots__ = ("args", "data", "is_visited", "op", "shape")

    def __init__(self, op: str, *args: Expr, data: Any = None, shape: Shape = SCALAR) -> None:
        self.op, self.args, self.data, self.shape = op, args, data, shape
        self.is_visited = not args

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending.extend(reversed(expr.args))


def fixed(term: Term) -> Expr:
    return Expr("term", data=term, shape=term.shape)


def named(letter: Letter) -> Expr:
    return Expr("letter", data=letter, shape=letter.shape)


def number(value: int) -> Expr:
    return fixed(build.number(value))


def product(factors: list[Expr]) -> Expr:
    return factors[0] if len(factors) == 1 else Expr("mul", *factors)


def is_zero(expr: Expr) -> bool:
    return expr.op == "term" and build.is_zero(expr.data)
