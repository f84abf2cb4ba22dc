"""Polynomials in commuting scalar atoms and noncommuting matrix letters."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from flint import fmpq

from derive.terms import SCALAR, Shape

if TYPE_CHECKING:
    from derive.kernel.algebra.ring import Ring

Word = tuple[int, ...]  # letters, in order; a 1×1 run is never left inside. The empty word is I
Scalars = tuple[int, ...]  # scalar atoms, sorted, one for each power
Monomial = tuple[Word, Scalars]
Coefficient = Any  # an int or an fmpq
Terms = dict[Monomial, Coefficient]
UNIT_MONOMIAL: Monomial = ((), ())
LEAVES = ("symbol", "size", "index")
MOST_BITS = 200_000  # in a coefficient
HIGHEST_DEGREE = 10_000


class Refusal(Exception):
    """The kernel does not accept a step: its shapes clash, or a side condition fails."""


class OutOfBudget(Exception):
    """The work allowed for one step has been spent."""


class Atom:
    """What a number in a monomial stands for: `kind` applied to `args`."""

    __slots__ = ("args", "data", "free", "id", "kind", "mirror", "poly", "shape", "within")

    id: int
    kind: str
    data: Any  # of a trace, its word; of a sum, the indices that it binds
    args: tuple[Poly, ...]
    shape: Shape
    mirror: int  # the transpose
    within: frozenset[int]  # the atoms inside, at any depth, and itself
    free: frozenset[int]  # the symbols, sizes and unbound indices among those
    poly: Poly

    def __repr__(self) -> str:
        if self.kind in LEAVES:
            return f"i{self.data}" if isinstance(self.data, int) else str(self.data)
        if self.kind == "trace":
            return f"tr({' '.join(repr(self.poly.ring.atoms[letter]) for letter in self.data)})"
        data = "" if self.data is None else f"[{self.data}]"
        return f"{self.kind}{data}({', '.join(map(repr, self.args))})"


class Poly:
    """An immutable polynomial with a shape. In a product, a 1×1 operand is a scalar."""

    __slots__ = ("_free", "_hash", "_within", "ring", "shape", "terms")

    _hash: int | None
    _free: frozenset[int] | None
    _within: frozenset[int] | None

    def __init__(self, ring: Ring, shape: Shape, terms: Terms) -> None:
        self.ring, self.shape, self.terms = ring, shape, terms
        self._hash = self._free = self._within = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms and self.shape == other.shape

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Poly | Coefficient) -> Poly:
        return self._plus(other, 1)

    def __sub__(self, other: Poly | Coefficient) -> Poly:
        return self._plus(other, -1)

    def _plus(self, other: Poly | Coefficient, sign: int) -> Poly:
        """A number is added as that multiple of I."""
        if not isinstance(other, Poly):
            other = self.ring.identity(self.shape.rows) * other
        if other.shape != self.shape:
            raise Refusal(f"cannot add {self.shape} and {other.shape}")
        terms = dict(self.terms)
        for monomial, c in other.terms.items():
            accumulate(terms, monomial, c if sign > 0 else -c)
        return Poly(self.ring, self.shape, terms)

    def __neg__(self) -> Poly:
        return Poly(self.ring, self.shape, {monomial: -c for monomial, c in self.terms.items()})

    def __mul__(self, other: Poly | Coefficient) -> Poly:
        if not isinstance(other, Poly):
            scaled = {monomial: c * other for monomial, c in self.terms.items()} if other else {}
            return Poly(self.ring, self.shape, scaled)
        if self.shape == SCALAR:
            shape = other.shape
        elif other.shape == SCALAR:
            shape = self.shape
        elif self.shape.cols == other.shape.rows:
            shape = Shape(self.shape.rows, other.shape.cols)
        else:
            raise Refusal(f"cannot multiply {self.shape} by {other.shape}")
        terms: Terms = {}
        for (word, scalars), c in self.terms.items():
            self.ring.add_product(terms, c, scalars, word, other.terms, ())
        return Poly(self.ring, shape, terms)

    def __pow__(self, exponent: int) -> Poly:
        if exponent < 0 or not self.shape.is_square:
            raise Refusal("a power needs a square matrix and a whole exponent")
        self.check_growth(exponent)
        result = self if exponent else self.ring.identity(self.shape.rows)
        for _ in range(exponent - 1):
            self.ring.spend(1 + len(next(iter(result.terms), UNIT_MONOMIAL)[0]) // 8)
            result = result * self
        return result

    def check_growth(self, exponent: int = 1) -> None:
        """Refuses if this power would be huge. The budget counts monomials, however large each one is."""
        for (word, scalars), c in self.terms.items():
            bits = c.bit_length() if isinstance(c, int) else c.height_bits()
            if bits * exponent > MOST_BITS:
                raise Refusal(f"a number past the limit of {MOST_BITS:,} bits")
            if (len(word) + len(scalars)) * exponent > HIGHEST_DEGREE:
                raise Refusal(f"a degree past the limit of {HIGHEST_DEGREE:,}")

    @property
    def T(self) -> Poly:
        if self.shape == SCALAR:
            return self
        mirror = self.ring.mirror
        terms = {(mirror(word), scalars): c for (word, scalars), c in self.terms.items()}
        return Poly(self.ring, self.shape.transposed, terms)

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def constant(self) -> Coefficient | None:
        """The number c, when this is c or c I."""
        if not self.terms:
            return 0
        return self.terms.get(UNIT_MONOMIAL) if len(self.terms) == 1 else None

    @property
    def atom(self) -> Atom | None:
        """The atom, when this is nothing more."""
        if len(self.terms) == 1:
            (((word, scalars), c),) = self.terms.items()
            if c == 1 and len(word) + len(scalars) == 1 and (word or self.is_scalar):
                return self.ring.atoms[(word or scalars)[0]]
        return None

    def atoms(self) -> list[Atom]:
        """The atoms at the top level, in order of appearance."""
        found: dict[int, Atom] = {}
        atoms = self.ring.atoms
        for word, scalars in self.terms:
            for atom in word + scalars:
                found[atom] = atoms[atom]
        return list(found.values())

    def atoms_within(self) -> list[Atom]:
        """The atoms at any depth, inner ones first."""
        return [self.ring.atoms[atom] for atom in sorted(self.within)]

    @property
    def within(self) -> frozenset[int]:
        if self._within is None:
            self._within = frozenset().union(*[atom.within for atom in self.atoms()])
        return self._within

    @property
    def free(self) -> frozenset[int]:
        if self._free is None:
            self._free = frozenset().union(*[atom.free for atom in self.atoms()])
        return self._free

    def split(self) -> Iterator[tuple[Coefficient, Poly]]:
        """Each coefficient with its monomial."""
        for monomial, c in self.terms.items():
            yield c, Poly(self.ring, self.shape, {monomial: 1})

    def __repr__(self) -> str:
        atoms = self.ring.atoms
        parts = (" ".join([str(c), *(repr(atoms[a]) for a in s + w)]) for (w, s), c in self.terms.items())
        return " + ".join(part.removeprefix("1 ") for part in parts) or "0"


def accumulate(terms: Terms, monomial: Monomial, c: Coefficient) -> None:
    total = terms.get(monomial)
    if total is None:
        terms[monomial] = c
    elif total := total + c:
        terms[monomial] = total
    else:
        del terms[monomial]


def reciprocal(c: Coefficient) -> Coefficient:
    return c if c == 1 or c == -1 else fmpq(1) / c


def positive_first(poly: Poly) -> Poly:
    """The polynomial or its negative, the same one for both."""
    return -poly if poly and poly.terms[max(poly.terms)] < 0 else poly
