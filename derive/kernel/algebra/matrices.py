"""Inverses, entries, blocks and the matrices that are given entry by entry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from derive.kernel.algebra.poly import Coefficient, Poly, Refusal, Scalars, positive_first, reciprocal
from derive.kernel.algebra.rebuild import CONSTRUCTORS
from derive.kernel.algebra.ring import Ring
from derive.kernel.algebra.sums import Range, over, summation
from derive.terms import SCALAR, UNIT, Shape, Size


def content(poly: Poly) -> tuple[Coefficient, Scalars, Poly]:
    """A number, the scalar atoms that all terms share, and what is left. It commutes with transposing."""
    monomials = iter(poly.terms)
    common = Counter(next(monomials)[1])
    for _, scalars in monomials:
        if common:
            common &= Counter(scalars)
    shared = tuple(common.elements())
    if shared:
        terms = {(w, tuple((Counter(s) - common).elements())): c for (w, s), c in poly.terms.items()}
        poly = Poly(poly.ring, poly.shape, terms)
    scale = min(map(abs, poly.terms.values()))
    if (positive_first(poly) is not poly) if poly.is_scalar else max(poly.terms.values()) < 0:
        scale = -scale
    return scale, shared, poly if scale == 1 else poly * reciprocal(scale)


def inverse(poly: Poly) -> Poly:
    """The inverse, or 0 where there is none. So it splits over products of scalars and of square letters."""
    ring = poly.ring
    if not poly.shape.is_square:
        raise Refusal("an inverse needs a square matrix")
    if not poly:
        return poly
    if not poly.is_scalar and not any(word for word, _ in poly.terms):
        return inverse(Poly(ring, SCALAR, poly.terms)) * ring.identity(poly.shape.rows)
    scale, scalars, rest = content(poly)
    result = ring.number(reciprocal(scale))
    for atom in (ring.atoms[a] for a in scalars):
        result = result * (atom.args[0] if atom.kind == "inverse" else _inverse_atom(atom.poly))
    if rest.constant is not None:
        return result * rest
    pieces = square_factors(rest)
    return result * ring.product(_inverse_atom(piece) for piece in reversed(pieces))


def square_factors(poly: Poly) -> list[Poly]:
    """A square word cut wherever both parts are square; any other polynomial whole."""
    ring = poly.ring
    if len(poly.terms) != 1:
        return [poly]
    (((word, scalars), c),) = poly.terms.items()
    if scalars or c != 1:
        return [poly]
    cuts = [
        0,
        *(at + 1 for at, letter in enumerate(word) if ring.atoms[letter].shape.cols == poly.shape.cols),
    ]
    return [ring.word(word[start:stop]) for start, stop in pairwise(cuts)]


def _inverse_atom(poly: Poly) -> Poly:
    return poly.ring.atom("inverse", None, (poly,), poly.shape, lambda: (poly.T,)).poly


CONSTRUCTORS["inverse"] = lambda _, args: inverse(args[0])


def submatrix(matrix: Poly, shape: Shape, row: Poly, column: Poly) -> Poly:
    """The part of that shape whose first entry is at (row, column)."""
    ring, (rows, cols) = matrix.ring, matrix.shape
    return ring.shift(shape.rows, rows, ring.one - row) * matrix * ring.shift(cols, shape.cols, column - 1)


def entry(matrix: Poly, row: Poly, column: Poly) -> Poly:
    return submatrix(matrix, Shape(UNIT, UNIT), row, column)


def selectors(whole: Poly, lengths: Sequence[Size]) -> list[Poly]:
    """The groups of columns of I, of these lengths, for a dimension of size `whole`."""
    ring, start, parts = whole.ring, Size.of(0), []
    total = ring.as_size(whole)
    if total is None:
        raise Refusal("a dimension must be made of sizes")
    for length in lengths:
        parts.append(ring.shift(total, length, ring.size(start)))
        start = start.plus(length)
    if start != total:
        raise Refusal("the parts do not add up to the dimension")
    return parts


def block(rows: Sequence[Sequence[Poly]], shape: Shape) -> Poly:
    ring = rows[0][0].ring
    lefts = selectors(ring.size(shape.rows), [row[0].shape.rows for row in rows])
    rights = selectors(ring.size(shape.cols), [cell.shape.cols for cell in rows[0]])
    cells = (
        left * cell * right.T
        for left, row in zip(lefts, rows, strict=True)
        for right, cell in zip(rights, row, strict=True)
    )
    return ring.total(shape, cells)


def each_cell(ring: Ring, shape: Shape, taken: frozenset[int]) -> tuple[Poly, Poly, list[Range]]:
    """eᵢ and eⱼ, with the ranges in which they meet every entry. A side of length 1 needs no index."""
    vectors, ranges = [], []
    for length in shape:
        vector, own = over(ring, length, taken) if length != UNIT else (ring.one, None)
        vectors.append(vector)
        if own:
            ranges.append(own)
            taken |= {own.index}
    return vectors[0], vectors[1], ranges


def table(shape: Shape, about: Sequence[Poly], rule: Callable[[Poly, Poly], Poly]) -> Poly:
    """The matrix with `rule(eᵢ, eⱼ)` at (i, j). The rule may mention the polynomials in `about`."""
    row, column, ranges = each_cell(about[0].ring, shape, frozenset().union(*(poly.free for poly in about)))
    return summation(rule(row, column) * (row * column.T), *ranges)


def diagonal_matrix(order: Size, about: Poly, rule: Callable[[Poly], Poly]) -> Poly:
    """The diagonal matrix with `rule(eᵢ)` at (i, i)."""
    vector, own = over(about.ring, order, about.free)
    return summation(rule(vector) * (vector * vector.T), own)


def diag(vector: Poly) -> Poly:
    column = vector if vector.shape.cols == UNIT else vector.T
    return diagonal_matrix(column.shape.rows, column, lambda e: e.T * column)


def diagonal_part(matrix: Poly) -> Poly:
    return diagonal_matrix(matrix.shape.rows, matrix, lambda e: e.T * matrix * e)


def entrywise(function: Callable[..., Poly], *matrices: Poly) -> Poly:
    return table(matrices[0].shape, matrices, lambda a, b: function(*(a.T * m * b for m in matrices)))
