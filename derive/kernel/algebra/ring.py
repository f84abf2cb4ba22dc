"""The atoms of one proof, and the products and traces of words in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from flint import fmpq

from derive.kernel.algebra.poly import (
    LEAVES,
    UNIT_MONOMIAL,
    Atom,
    Coefficient,
    OutOfBudget,
    Poly,
    Refusal,
    Scalars,
    Terms,
    Word,
    accumulate,
    positive_first,
)
from derive.terms import SCALAR, UNIT, Shape, Size

_FEW_FACTORS = 4  # a product of no more is not worth checking for its size


class Ring:
    """The atoms of one proof, numbered as they are made, and the products of words."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.atoms: list[Atom] = []
        self.counts: set[Any] = set()  # symbols and families written as the last index of a sum
        self.may_be_nought: set[Any] = set()  # those are never counts: they are declared integers of any sign
        self.integers: set[Any] = set()  # symbols and families that the hypotheses declare to be integers
        self.dimensions: dict[Size, None] = {}  # all that are in use; a replay checks that none is negative
        self.memo: dict[Any, Any] = {}
        self._known: dict[Any, Atom] = {}
        self._joined: dict[tuple[Word, Word], Terms | None] = {}
        self.zero, self.one = Poly(self, SCALAR, {}), Poly(self, SCALAR, {UNIT_MONOMIAL: 1})

    def spend(self, work: int) -> None:
        self.budget -= work
        if self.budget < 0:
            raise OutOfBudget

    def number(self, value: Coefficient) -> Poly:
        return Poly(self, SCALAR, {UNIT_MONOMIAL: value} if value else {})

    def zeros(self, shape: Shape) -> Poly:
        return Poly(self, shape, {})

    def identity(self, order: Size) -> Poly:
        return self.one if order == UNIT else Poly(self, Shape(order, order), {UNIT_MONOMIAL: 1})

    def size(self, size: Size) -> Poly:
        if size not in self.memo:
            terms: Terms = {}
            for names, c in size.parts:
                terms[(), tuple(sorted(self.atom("size", name).id for name in names))] = c
            self.memo[size] = Poly(self, SCALAR, terms)
        poly: Poly = self.memo[size]
        return poly

    def as_size(self, poly: Poly) -> Size | None:
        size = Size.of(0)
        for (_, scalars), c in poly.terms.items():
            if c != int(c) or any(self.atoms[atom].kind != "size" for atom in scalars):
                return None
            size = size.plus(Size(((tuple(sorted(self.atoms[atom].data for atom in scalars)), int(c)),)))
        return size

    def word(self, word: Word, order: Size = UNIT) -> Poly:
        """A word that is already normal, such as a part of one. The empty word is I of that order."""
        if not word:
            return self.identity(order)
        return Poly(self, self.shape_of(word), {(word, ()): 1})

    def scalars(self, scalars: Iterable[int]) -> Poly:
        return Poly(self, SCALAR, {((), tuple(sorted(scalars))): 1})

    def product(self, factors: Iterable[Poly]) -> Poly:
        result = self.one
        for count, factor in enumerate(factors):
            result = factor if result is self.one else result * factor
            if count > _FEW_FACTORS:
                result.check_growth()
        return result

    def total(self, shape: Shape, parts: Iterable[Poly]) -> Poly:
        terms: Terms = {}
        for part in parts:
            if part.shape != shape:
                raise Refusal(f"cannot add {shape} and {part.shape}")
            for monomial, c in part.terms.items():
                accumulate(terms, monomial, c)
        return Poly(self, shape, terms)

    def shape_of(self, word: Word) -> Shape:
        return Shape(self.atoms[word[0]].shape.rows, self.atoms[word[-1]].shape.cols)

    def mirror(self, word: Word) -> Word:
        return tuple([self.atoms[letter].mirror for letter in reversed(word)])

    def atom(
        self,
        kind: str,
        data: Any = None,
        args: tuple[Poly, ...] = (),
        shape: Shape = SCALAR,
        mirrored: Callable[[], tuple[Poly, ...]] | None = None,
    ) -> Atom:
        """The one atom with this description. `mirrored` gives the arguments that make its transpose."""
        atom = self._known.get((kind, data, args, shape))
        if atom is None:
            mirror_args = mirrored() if mirrored and shape != SCALAR else None
            atom = self._new(kind, data, args, shape)
            if shape != SCALAR and (mirror_args != args or not shape.is_square):
                if mirror_args is None:
                    kind, data, mirror_args = "transpose", None, (atom.poly,)
                other = self._new(kind, data, mirror_args, shape.transposed)
                atom.mirror, other.mirror = other.id, atom.id
        return atom

    def _new(self, kind: str, data: Any, args: tuple[Poly, ...], shape: Shape) -> Atom:
        self.spend(5)
        for arg in args:
            self.check(arg)
            arg.check_growth()
        inner = [self.atoms[a] for a in data] if kind == "trace" else [a for arg in args for a in arg.atoms()]
        atom = self._known[kind, data, args, shape] = Atom()
        atom.id = atom.mirror = len(self.atoms)
        atom.kind, atom.data, atom.args, atom.shape = kind, data, args, shape
        own = frozenset((atom.id,))
        atom.within = own.union(*(a.within for a in inner))
        atom.free = own if kind in LEAVES else frozenset().union(*(a.free for a in inner))
        if kind in BINDING:
            atom.free = atom.free.difference(data)
        atom.poly = Poly(self, shape, {((), (atom.id,)) if shape == SCALAR else ((atom.id,), ()): 1})
        self.atoms.append(atom)
        self.dimensions.update(dict.fromkeys(shape))
        return atom

    def check(self, poly: Poly) -> None:
        """Refuses a polynomial that the operators could not have made."""
        for (word, scalars), c in poly.terms.items():
            self.check_factors(c, scalars, word)
            if not (self.shape_of(word) == poly.shape if word else poly.shape.is_square):
                raise Refusal("a term does not have the shape of its polynomial")
        if poly.ring is not self:
            raise Refusal("a polynomial of another proof")

    def check_factors(self, c: Coefficient, scalars: Scalars, word: Word) -> None:
        atoms = self.atoms
        if type(c) not in (int, fmpq) or not c:
            raise Refusal("a coefficient must be a nonzero rational")
        previous = 0
        for atom in scalars:
            if not previous <= atom < len(atoms) or atoms[atom].shape != SCALAR:
                raise Refusal("a matrix among the scalars")
            previous = atom
        width, in_row = None, False
        for letter in word:
            if not 0 <= letter < len(atoms):
                raise Refusal("an unknown letter")
            rows, cols = atoms[letter].shape
            in_row = in_row or rows == UNIT
            if (width is not None and width != rows) or (in_row and cols == UNIT):
                raise Refusal("a word is ill-shaped")
            width = cols

    def add_product(
        self, out: Terms, c: Coefficient, scalars: Scalars, left: Word, middle: Terms, right: Word
    ) -> None:
        """Adds c · scalars · left · middle · right to `out`. The caller has checked the shapes."""
        self.spend(len(middle))
        if left and right:
            half: Terms = {}
            self.add_product(half, c, scalars, left, middle, ())
            c, scalars, left, middle = 1, (), (), half
        for (word, more), d in middle.items():
            merged = tuple(sorted(scalars + more)) if scalars and more else scalars or more
            pair = (left, word) if left else (word, right)
            joined = self._join(pair) if pair[0] and pair[1] else None
            if joined is None:
                accumulate(out, (pair[0] + pair[1], merged), c * d)
            else:
                for (letters, extra), e in joined.items():
                    accumulate(out, (letters, tuple(sorted(merged + extra))), c * d * e)

    def _join(self, pair: tuple[Word, Word]) -> Terms | None:
        """The product of two words, or None where it is just one after the other."""
        if pair not in self._joined:
            left, right = pair
            last, first = self.atoms[left[-1]], self.atoms[right[0]]
            multiply = PRODUCTS.get(self.atoms[last.mirror].kind) or PRODUCTS.get(first.kind)
            merged = multiply(last, first) if multiply else self.merge(last, first, self.evident)
            if merged is not None:
                start, end = self.word(left[:-1], last.shape.rows), self.word(right[1:], first.shape.cols)
                self._joined[pair] = (start * merged * end).terms
            elif (row := self.row_start(left)) is not None and (stop := self.column_end(right)) is not None:
                inner = left[row:] + right[:stop]
                scalar = self.atom("trace", min(inner, self.mirror(inner)))
                self._joined[pair] = {(left[:row] + right[stop:], (scalar.id,)): 1}
            else:
                self._joined[pair] = None
        return self._joined[pair]

    def row_start(self, word: Word) -> int | None:
        return next((at for at, letter in enumerate(word) if self.atoms[letter].shape.rows == UNIT), None)

    def column_end(self, word: Word) -> int | None:
        return next((at + 1 for at, letter in enumerate(word) if self.atoms[letter].shape.cols == UNIT), None)

    def trace(self, poly: Poly) -> Poly:
        """Traces are cyclic words, up to transposition. xᵀAy is the trace of its own word."""
        if not poly.shape.is_square:
            raise Refusal("a trace needs a square matrix")
        terms: Terms = {}
        for (word, scalars), c in poly.terms.items():
            value = self._trace(word) if word else self.size(poly.shape.rows)
            self.add_product(terms, c, scalars, (), value.terms, ())
        return Poly(self, SCALAR, terms)

    def _trace(self, word: Word) -> Poly:
        row = self.row_start(word)
        if row is not None:
            return self.word(word[row:]) * self.word(word[:row])
        if len(word) > 1 and self._join((word[-1:], word[:1])) is not None:
            return self.trace(self.word(word[-1:]) * self.word(word[:-1]))
        self.spend(len(word))
        turns = (w[at:] + w[:at] for w in (word, self.mirror(word)) for at in range(len(word)))
        return self.atom("trace", min(turns)).poly

    def ones(self, length: Size) -> Poly:
        return self.one if length == UNIT else self.atom("ones", shape=Shape(length, UNIT)).poly

    def shift(self, rows: Size, cols: Size, offset: Poly) -> Poly:
        """The matrix with 1 where row = column + offset. Entries, slices and blocks are products with it."""
        shape = Shape(rows, cols)
        if not offset and rows == cols:
            return self.identity(rows)
        key = ("shift", shape, offset)
        if key not in self.memo:
            self.dimensions.update(dict.fromkeys(shape))
            if self.evident(offset - self.size(rows)) or self.evident(-offset - self.size(cols)):
                self.memo[key] = self.zeros(shape)
            elif shape == SCALAR:
                self.memo[key] = self.atom("delta", args=(positive_first(offset),)).poly
            else:
                self.memo[key] = self.atom("shift", None, (offset,), shape, lambda: (-offset,)).poly
        poly: Poly = self.memo[key]
        return poly

    def unit_vector(self, length: Size, position: Poly) -> Poly:
        return self.shift(length, UNIT, position - 1)

    def merge(self, left: Atom, right: Atom, holds: Callable[[Poly], bool]) -> Poly | None:
        """The product of two letters made of zeros and ones, if `holds(q)`, for q ≥ 0, can settle it."""
        if left.kind not in ("shift", "transpose", "ones") or right.kind not in ("shift", "ones"):
            return None
        rows, middle, cols = left.shape.rows, left.shape.cols, right.shape.cols
        left_ones = self.atoms[left.mirror].kind == "ones"
        if left_ones and right.kind == "ones":
            return self.size(middle)

        def rows_covered() -> bool:
            return holds(-left.args[0]) and holds(self.size(middle.minus(rows)) + left.args[0])

        def columns_covered() -> bool:
            return holds(right.args[0]) and holds(self.size(middle.minus(cols)) - right.args[0])

        def same_way() -> bool:
            a, b = left.args[0], right.args[0]
            return rows == middle == cols and ((holds(a) and holds(b)) or (holds(-a) and holds(-b)))

        if left.kind == right.kind == "shift" and (columns_covered() or rows_covered() or same_way()):
            return self.shift(rows, cols, left.args[0] + right.args[0])
        if left.kind == "shift" and right.kind == "ones" and rows_covered():
            return self.ones(rows)
        if left_ones and right.kind == "shift" and columns_covered():
            return self.ones(cols).T
        return None

    def is_count(self, atom: Atom) -> bool:
        """Whether a scalar atom is a positive integer by its notation alone."""
        return atom.kind == "size" or (atom.kind in ("symbol", "apply") and atom.data in self.counts)

    def is_whole(self, atom: Atom) -> bool:
        """Whether a scalar atom is an integer, by its notation or its declaration."""
        is_declared = atom.kind in ("symbol", "apply") and atom.data in self.integers
        return atom.kind == "index" or is_declared or self.is_count(atom)

    def evident(self, poly: Poly) -> bool:
        """Whether a scalar is at least 0 just because sizes are at least 1."""
        for (_, scalars), c in poly.terms.items():
            if scalars and (c < 0 or not all(self.is_count(self.atoms[atom]) for atom in scalars)):
                return False
        return bool(sum(poly.terms.values()) >= 0)


# For a kind of letter: its product with a neighbour on either side, where that simplifies.
PRODUCTS: dict[str, Callable[[Atom, Atom], Poly | None]] = {}
BINDING = {"sum", "product", "limit"}  # the kinds of atom whose `data` are variables that they bind
