"""The one node type of every expression. Make terms with `build`, which checks their shapes."""

from __future__ import annotations

from enum import StrEnum
from functools import cache, lru_cache
from typing import Any, NamedTuple
from weakref import ref

from derive.terms.operators import BINDERS, OPERATORS, Op
from derive.terms.sizes import SCALAR, Shape

VARIABLES: frozenset[Op] = frozenset(("symbol", "size", "index"))
_BITS = {op: 1 << position for position, op in enumerate(OPERATORS)}


@cache
def _mask(ops: tuple[Op, ...]) -> int:
    return sum({_BITS[op] for op in ops})


class Origin(StrEnum):
    """Who introduced a symbol. The value marks the symbol's sort key."""

    DECLARED = ""  # the author, in a directive or in Python
    INFERRED = "?"  # inference, for a letter that a document uses without declaring it
    STAND_IN = "-"  # derive, as a name for a whole expression
    ANY = "∀"  # a hypothesis, for a symbol that stands for every value
    ANY_NONZERO = "∀≠"  # the same, for every value but 0
    WITNESS = "!"  # the witness, for a helper that is never shown


class SymbolData(NamedTuple):
    """Symbols that share a name and differ in `tag` or `origin` are unrelated."""

    name: str
    tag: int
    origin: Origin
    pattern: str = ""  # how a function writes its arguments, with § for each, if not with commas alone


class _Interned(dict[tuple[Any, ...], "ref[Term]"]):
    """Terms by weak reference. Dead ones are swept out, since a callback would swallow a Ctrl-C."""

    room = 50_000

    def sweep(self) -> None:
        # Newest first: a dead entry's key is what keeps its arguments alive.
        keys = list(self)
        while keys:
            if self[key := keys.pop()]() is None:
                del self[key]
        self.room = max(_Interned.room, 2 * len(self))


_interned = _Interned()


class Term:
    """An immutable expression, exactly as it was written. A 1×1 matrix is a scalar.

    Terms are interned, so equal terms are one object and hash by identity. The order of a *set* of
    terms therefore changes from run to run: iterate over dicts and tuples, or sort by `key`.
    `style` records a spelling for the printer, and never changes the meaning.
    `places` is the number of decimal places of a number, which sets the tolerance of ≈.
    """

    __slots__ = (
        "__weakref__",
        "_free",
        "_key",
        "_ops",
        "args",
        "data",
        "is_scalar",
        "op",
        "places",
        "shape",
        "style",
    )

    op: Op
    args: tuple[Term, ...]
    data: Any
    shape: Shape
    style: str
    places: int
    is_scalar: bool
    _free: tuple[Term, ...] | None
    _key: str | None
    _ops: int  # a bit for each operator in it, at any depth

    def __new__(
        cls,
        op: Op,
        args: tuple[Term, ...] = (),
        data: Any = None,
        shape: Shape = SCALAR,
        style: str = "",
        places: int = 0,
    ) -> Term:
        identity = (op, args, data, shape, style, places)
        known = _interned.get(identity)
        term = None if known is None else known()
        if term is None:
            if len(_interned) > _interned.room:
                _interned.sweep()
            term = object.__new__(cls)
            term.op, term.args, term.data, term.shape, term.style, term.places = identity
            term.is_scalar = shape == SCALAR
            term._free = term._key = None
            ops = _BITS[op]
            for arg in args:
                ops |= arg._ops
            term._ops = ops
            _interned[identity] = ref(term)
        return term

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.data, self.shape, self.style, self.places)

    def contains(self, *ops: Op) -> bool:
        """Whether one of these operators stands in it, at any depth. It takes no walk."""
        return bool(self._ops & _mask(ops))

    @property
    def name(self) -> str:
        """The LaTeX name of a symbol, a size or an index, such as `\\hat{\\beta}`."""
        name: str = self.data.name if self.op == "symbol" else self.data
        return name

    @property
    def origin(self) -> Origin | None:
        """Who introduced this symbol; None for any other term."""
        return self.data.origin if self.op == "symbol" else None

    @property
    def free(self) -> tuple[Term, ...]:
        """The free symbols, sizes (those in shapes too) and indices, in order of first appearance."""
        if self._free is None:
            bound = BINDERS.get(self.op, ())
            found: list[Term] = []
            for position, arg in enumerate(self.args):
                if position == 0 and bound:
                    hidden = [self.args[at] for at in bound]
                    found += [variable for variable in arg.free if variable not in hidden]
                elif position not in bound:
                    found += arg.free
            if self.op in VARIABLES:
                found.append(self)
            if not self.is_scalar:
                found += _sizes_in(self.shape)
            self._free = tuple(dict.fromkeys(found))
        return self._free

    @property
    def key(self) -> str:
        """A sort key that is the same in every run."""
        if self._key is None:
            if self.op == "symbol":
                mark = f"{self.data.origin.value}{self.data.tag or ''}"
                self._key = f"{self.name}#{mark}" if mark else self.name
            elif self.op in ("number", "constant", "size", "index"):
                self._key = str(self.data)
            else:
                data = "" if self.data is None else f"[{self.data}]"
                self._key = f"{self.op}{data}({', '.join(arg.key for arg in self.args) or self.shape})"
        return self._key

    def __repr__(self) -> str:
        return self.key


@lru_cache(maxsize=4096)
def _sizes_in(shape: Shape) -> tuple[Term, ...]:
    return tuple(Term("size", data=name) for name in (*shape.rows.names, *shape.cols.names))


class ShapeError(ValueError):
    """The operands do not fit. `problem` has a `{}` for each, so that callers can print them their way."""

    def __init__(self, problem: str, *operands: Term) -> None:
        super().__init__(problem, *operands)
        self.problem = problem
        self.operands = operands

    def __str__(self) -> str:
        return self.problem.format(*(f"{operand} ({operand.shape})" for operand in self.operands))


class SidesDifferError(ShapeError):
    """Each side of a relation has a shape, but not the same one."""


class UnsupportedError(ValueError):
    """The expression may well have a meaning, but terms cannot express it."""
