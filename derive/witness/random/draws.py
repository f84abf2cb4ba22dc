"""Seeded exact values that have the declared properties by construction."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random

from flint import fmpq, fmpq_mat

from derive.terms import implying
from derive.witness.evaluate import matrices
from derive.witness.evaluate.matrices import Mat, diagonal_matrix, identity
from derive.witness.evaluate.scalars import ONE, ZERO, Real

DEFINITE = frozenset(implying("positive semidefinite"))
SYMMETRIC = frozenset(implying("symmetric"))
_DENSE_ORDER = 12  # past this, the entries of a general rational rotation are too long
_MOST_COUNT = 200  # of an integer, which may be a number of terms
_SIGNS = (ONE, -ONE)
_SCALES = tuple(fmpq(10) ** k for k in (-3, -2, -1, -1, 0, 0, 1, 1, 2, 3))


def _pool(text: str) -> tuple[Real, ...]:
    return tuple(map(fmpq, text.split()))


@dataclass(frozen=True, eq=False)
class Flavour:
    """A kind of instance: where entries and scalars come from, and what the matrices have in common."""

    entries: tuple[Real, ...]
    scalars: tuple[Real, ...]
    twist: str = ""
    is_simple: bool = False  # fit to be checked by hand
    scales: tuple[Real, ...] = _SCALES


_DIGITS = _pool("1 2 3 4 5 6 7 -1 -2 -3 -4 -5 -6 -7")
_FRACTIONS = _pool("2/3 3/2 5/2 3 5 7/4 2/7 4/5 7/3 4 -2/3 -3/2 -5/2 -3 -5 -7/4 -2/7 -4/5")
_FEW = _pool("0 1 1 -1 2")
_PROPER = _pool("1/2 1/3 2/3 1/4 3/4 1/5 2/5 3/5 4/5 1/10 9/10")
_HALVES = _pool("1 2 -1 -2 3 1/2 -1/2 2")

GENERIC = Flavour(_DIGITS, _FRACTIONS)
PLAIN = Flavour(_pool("1 2 3 -1 -2 1 2"), _pool("2 3 -1 -2 1/2 2"), is_simple=True)
SIMPLE = Flavour(_FEW, _pool("1 2 -1 2 1/2 0"), is_simple=True)
SPARSE = Flavour(_pool("0 0 0 1 1 -1"), _pool("0 1 -1 1"), is_simple=True)
FRACTIONAL = Flavour(_FRACTIONS, _FRACTIONS + _PROPER)
POSITIVE = Flavour(_pool("1 2 3 4 5"), _pool("1 2 3 4 9 1/2 1/4 3/2"), "definite")
NEGATIVE = Flavour(_pool("-1 -2 -3 -4"), _pool("-1 -2 -3 -1/2 -1/4 -5"))
UNIT_INTERVAL = Flavour(_PROPER, _PROPER)
SMALL = Flavour(_pool("1/4 1/5 1/10 1/8 -1/4 -1/5 -1/10 -1/8"), _PROPER + tuple(-x for x in _PROPER))
SINGULAR = Flavour(_pool("1 2 -1 -2 3"), _HALVES, "singular", is_simple=True)
ALIGNED = Flavour(_pool("1 2 3 -1 -2 4"), _HALVES, "aligned")
TIED = Flavour(_pool("1 2 -1 -2 3"), _HALVES, "tied", is_simple=True)
TRIANGULAR = Flavour(_pool("1 1 2 -1"), _HALVES, "triangular", is_simple=True)
PATTERN = Flavour(_pool("1 1 1 -1"), _pool("0 1 -1 1"), "pattern", is_simple=True)
SCALED = Flavour(_DIGITS, _FRACTIONS, "scaled")
EXTREME = Flavour(_DIGITS, _FRACTIONS, "scaled", scales=tuple(fmpq(10) ** k for k in (-30, -8, 0, 8, 30)))
UNEVEN = Flavour(
    _pool("1 -1 10 -10 1/10 -1/10 0 30 2"), _pool("1/100 1/10 1 10 100 -1/100 -1/10 -10 -100 20")
)
NEARLY_TIED = Flavour(_pool("1 1 9/10 11/10"), _pool("1 9/10 11/10 99/100 101/100"))
WIDE = Flavour(
    tuple(fmpq(k * k * k + 17 * k + 5) for k in range(-300, 300)), tuple(map(fmpq, range(11, 2000)))
)


def may_clash(traits: frozenset[str]) -> bool:
    """Whether a matrix that is drawn with these properties must be checked for them."""
    return len(traits) > 1 and not traits.isdisjoint(("positive", "nonnegative", "integer"))


class Sampler:
    """Draws all the random values of one instance."""

    def __init__(self, seed: int, flavour: Flavour, landmarks: Sequence[Real] = ()) -> None:
        self.seed, self.rng = seed, Random(seed)
        self.flavour = flavour
        self._landmarks = landmarks
        self._frames: dict[int, Mat] = {}
        self._axes = 0
        self._tied: dict[tuple[int, int], Mat] = {}

    def numbers(self, count: int) -> list[Real]:
        return self.rng.choices(self.flavour.entries, k=count)

    def dense(self, rows: int, cols: int) -> Mat:
        return fmpq_mat(rows, cols, self.numbers(rows * cols))

    def scalar(self, traits: Collection[str] = ()) -> Real:
        rng, twist = self.rng, self.flavour.twist
        if "integer" in traits:
            most = 2 if self.flavour.is_simple else 3
            whole = rng.randint(1, most) if rng.random() < 0.7 else rng.randint(-most, 0)
            if (
                self._landmarks
                and rng.random() < 0.5
                and abs(near := rng.choice(self._landmarks)) < _MOST_COUNT
            ):
                whole = near.floor()
            return self._signed([fmpq(whole)], traits)[0]
        x = rng.choice(self.flavour.scalars)
        if twist == "scaled":
            x *= rng.choice(self.flavour.scales)
        elif twist == "tied":
            x = self._tied.setdefault((0, 0), x)
        elif self._landmarks and rng.random() < 0.5:
            x = rng.choice(self._landmarks)
        return self._signed([x], traits)[0] if traits else x

    def _signed(self, cells: list[Real], traits: Collection[str]) -> list[Real]:
        """For numbers that are their own eigenvalues: a scalar, or the diagonal of a diagonal matrix."""
        if "orthogonal" in traits:
            cells = [ONE if x > 0 else -ONE for x in cells]
        if any(name in traits for name in ("positive", "nonnegative", *DEFINITE)):
            cells = list(map(abs, cells))
        if any(name in traits for name in ("positive", "positive definite", "invertible", "nonzero")):
            cells = [x or ONE for x in cells]
        return cells

    def orthogonal(self, order: int) -> Mat:
        """A Cayley transform with signed and shuffled rows, so that both determinants occur."""
        unit, half = identity(order), self.dense(order, order)
        if order > _DENSE_ORDER:
            half = fmpq_mat(order, order, [x * (k < order * 2) for k, x in enumerate(half.entries())])
        if self.flavour.is_simple:
            half = fmpq_mat(order, order)
            if order > 1 and self.rng.random() < 0.5:
                half[0, 1] = 2
        skew = half - half.transpose()
        signs = diagonal_matrix(self.rng.choices(_SIGNS, k=order))
        rows = (signs * (unit + skew).solve(unit - skew)).tolist()
        self.rng.shuffle(rows)
        return matrices.from_rows(rows, order)

    def frame(self, order: int) -> Mat:
        """An orthogonal matrix, which in the aligned flavour is shared by all of that order."""
        if self.flavour.twist != "aligned" or order not in self._frames:
            self._frames[order] = self.orthogonal(order)
        return self._frames[order]

    def axes(self, length: int, count: int) -> Mat:
        """Orthonormal columns. In the aligned flavour, each call takes the next ones of the shared frame."""
        order = min(length, count + 2 * _DENSE_ORDER)
        rows, padding = self.frame(order).transpose().tolist(), [ZERO] * (length - order)
        self._axes += count
        chosen = [rows[(self._axes + k) % order] + padding for k in range(count)]
        return matrices.from_rows(chosen, length).transpose()

    def of_rank(self, rows: int, cols: int, rank: int, traits: Collection[str] = ()) -> Mat:
        if "diagonal" in traits:
            cells = self._signed([x or ONE for x in self.numbers(rank)], traits) + [ZERO] * (rows - rank)
            self.rng.shuffle(cells)
            return diagonal_matrix(cells)
        left = self.dense(rows, rank)
        if SYMMETRIC.isdisjoint(traits):
            return left * self.dense(rank, cols)
        signs = diagonal_matrix(self._signed(self.rng.choices(_SIGNS, k=rank), traits))
        return left * signs * left.transpose()

    def matrix(self, rows: int, cols: int, traits: frozenset[str]) -> Mat:
        if "chances" in traits:
            pool = _PROPER + (ZERO, ONE) * (5 if self.flavour in (SPARSE, PATTERN) else 0)
            return fmpq_mat(rows, cols, self.rng.choices(pool, k=rows * cols))
        if "permutation" in traits:
            return matrices.from_rows(self.rng.sample(identity(rows).tolist(), rows), cols)
        m = self._structured(rows, cols, traits)
        if "orthogonal" in traits:
            return m
        if self.flavour.twist == "scaled" and "integer" not in traits:
            m *= self.rng.choice(self.flavour.scales)
        if not traits:
            return m
        if "integer" in traits:
            return matrices.entrywise(lambda _: self.scalar(traits), m)
        if "positive" in traits or "nonnegative" in traits:
            m = matrices.entrywise((lambda x: abs(x) or ONE) if "positive" in traits else abs, m)
        while "invertible" in traits and not m.det():
            m += identity(rows)
        if "nonzero" in traits and not m and rows * cols:
            m[0, 0] = 1
        return m

    def _structured(self, rows: int, cols: int, traits: frozenset[str]) -> Mat:
        twist, rng = self.flavour.twist, self.rng
        is_symmetric = not SYMMETRIC.isdisjoint(traits)
        if "orthogonal" in traits and not is_symmetric:
            return self.frame(rows)
        is_regular = not traits.isdisjoint(implying("invertible"))
        if twist == "singular" and rows * cols > 1 and not is_regular and rng.random() < 0.7:
            return self.of_rank(rows, cols, rng.randint(1, max(min(rows, cols) - 1, 1)), traits)
        if "diagonal" in traits:
            cells = self.numbers(1) * rows if twist == "tied" else self.numbers(rows)
            return diagonal_matrix(self._signed(cells, traits))
        if "orthogonal" in traits or (twist == "aligned" and rows == cols):
            frame = self.frame(rows)
            return frame * diagonal_matrix(self._signed(self.numbers(rows), traits)) * frame.transpose()
        if not DEFINITE.isdisjoint(traits) or (twist == "definite" and rows == cols):
            return self._definite(rows, is_regular)
        m = self._general(rows, cols)
        if is_symmetric:
            for i in range(rows):
                for j in range(i):
                    m[i, j] = m[j, i]
        return m

    def _general(self, rows: int, cols: int) -> Mat:
        twist = self.flavour.twist
        if twist == "aligned" and cols == 1 and rows:
            return self.axes(rows, 1) * self.scalar()
        if twist == "pattern" and rows * cols:
            return self._pattern(rows, cols)
        if twist == "triangular":
            on_diagonal = self.rng.choice((ZERO, ZERO, ONE))
            m = self.dense(rows, cols)
            for i in range(rows):
                for j in range(min(i + 1, cols)):
                    m[i, j] = on_diagonal if i == j else ZERO
            return m
        if twist == "tied":
            shared: Mat = self._tied.setdefault((rows, cols), self.dense(rows, cols))
            return shared * self.rng.choice((1, 1, -1, 2))
        return self.dense(rows, cols)

    def _pattern(self, rows: int, cols: int) -> Mat:
        """Most of a signed permutation, at times with one entry more."""
        rng, m = self.rng, fmpq_mat(rows, cols)
        count = max(min(rows, cols) - rng.choice((0, 1, 1, 1, 2)), 1)
        places = list(zip(rng.sample(range(rows), count), rng.sample(range(cols), count), strict=True))
        if rng.random() < 0.25:
            places.append((rng.randrange(rows), rng.randrange(cols)))
        for place, x in zip(places, self.numbers(len(places)), strict=True):
            m[place] = x
        return m

    def _definite(self, order: int, is_regular: bool) -> Mat:
        """L Lᵀ, so that its Cholesky factor is rational."""
        cells = self.numbers(order * order)
        for i in range(order):
            cells[i * order + i + 1 : (i + 1) * order] = [ZERO] * (order - i - 1)
            if is_regular:
                cells[i * order + i] = cells[i * order + i] or ONE
        lower = fmpq_mat(order, order, cells)
        return lower * lower.transpose()
