"""Matrix inequalities, and those between traces and products like xᵀAy."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import combinations_with_replacement, product

from derive.kernel.algebra.invariants import det
from derive.kernel.algebra.matrices import inverse, selectors
from derive.kernel.algebra.ring import Poly
from derive.kernel.laws import core, determinants, matrix_order, order
from derive.prove.factoring import (
    blocks,
    by_words,
    common_scalar,
    is_explicit,
    multiplied,
    negated,
    scalar_part,
    splits,
)
from derive.prove.fractions import ratio
from derive.prove.lemmas import Lemma, added
from derive.prove.quadratic.forms import Reader, solution, spelled, traces_in, turns, variables
from derive.prove.quadratic.squares import Squares
from derive.prove.search import Search
from derive.prove.theories.signs import multiple, square
from derive.prove.theory import Tactic, reaction, tactic
from derive.terms import UNIT

DEEPEST = 5
MOST_TERMS = 40
MOST_VARIABLES = 3


def harder(*, scalars: bool, matrices: bool) -> Callable[[Tactic], Tactic]:
    """Registers a tactic for these goals, within limits on their size and on nesting."""

    def register(function: Tactic) -> Tactic:
        @wraps(function)
        def limited(search: Search, poly: Poly) -> Lemma | None:
            depth = search.memo.get("loewner depth", 0)
            if poly.is_scalar:
                suits = scalars and any(atom.kind in ("trace", "det") for atom in poly.atoms_within())
            else:
                suits = matrices
            if not suits or depth >= DEEPEST or not 0 < len(poly.terms) <= MOST_TERMS:
                return None
            search.memo["loewner depth"] = depth + 1
            try:
                return function(search, poly)
            finally:
                search.memo["loewner depth"] = depth

        return tactic("semidefinite, harder")(limited)

    return register


def _best(search: Search, poly: Poly) -> Lemma | None:
    return search.signed(poly, hard=True)


@tactic("semidefinite")
def trace_of_product(search: Search, poly: Poly) -> Lemma | None:
    atom, ring = poly.atom, search.ring
    if atom is None or atom.kind != "trace" or ring.row_start(atom.data) is not None:
        return None
    for at in range(len(atom.data)):
        for left, right in splits(ring.word(atom.data[at:] + atom.data[:at])):
            if left.shape.is_square and (first := search.signed(left)) and (second := search.signed(right)):
                return search.about(poly, search.attempt(matrix_order.trace_of_product, first, second))
    return None


@harder(scalars=False, matrices=True)
def by_coefficients(search: Search, poly: Poly) -> Lemma | None:
    """Each word is semidefinite and has a nonnegative coefficient, or all share a factor."""
    ring, words = search.ring, by_words(poly)
    signs = [search.signed(ring.word(word, poly.shape.rows)) for word in words]
    if all(signs) and all(c.constant is None or c.constant > 0 for c in words.values()):
        parts = []
        for c, sign in zip(words.values(), signs, strict=True):
            if (part := multiple(search, _best(search, c), sign)) is None:
                break
            parts.append(part)
        else:
            return search.infer(order.signed_sum, *parts)
    factor, rest = _scalar_factor(poly)
    for way in (1, -1) if factor.constant is None else ():
        if size := _best(search, factor * way):
            return search.about(poly, multiple(search, size, _best(search, rest * way)))
    return None


def _scalar_factor(poly: Poly) -> tuple[Poly, Poly]:
    ring, words = poly.ring, by_words(poly)
    first = next(iter(words.values()))
    shares = {word: ratio(c, first) for word, c in words.items()}
    if None in shares.values():
        return common_scalar(poly)
    return first, ring.total(poly.shape, (ring.word(w, poly.shape.rows) * c for w, c in shares.items()))


@harder(scalars=False, matrices=True)
def by_blocks(search: Search, poly: Poly) -> Lemma | None:
    """A diagonal block and its Schur complement."""
    parts, ring, rows = blocks(search, poly), search.ring, poly.shape.rows
    if not parts:
        return None
    symmetric = search.zero(poly.T - poly)
    halves = selectors(ring.size(rows), (parts[0].shape.cols, rows.minus(parts[0].shape.cols)))
    for own, other in (halves, halves[::-1]) if symmetric else ():
        pivot, corner = own.T * poly * own, own.T * poly * other
        if (first := search.definite(pivot, hard=True) or _best(search, pivot)) is None:
            return None
        if first.kind == "definite":
            search.learn(first)
        ratios = solution(search, search.reduce(pivot).normal, search.reduce(corner).normal)
        if ratios is not None:
            rest = other.T * poly * other - corner.T * ratios
            second = search.definite(rest, hard=True) or _best(search, rest)
            premises = symmetric, search.zero(pivot * ratios - corner), first, second
            return search.attempt(matrix_order.schur_complement, poly, own, other, ratios, *premises)
    return None


@reaction("definite", "semidefinite")
def parts_of_blocks(search: Search, lemma: Lemma) -> None:
    """What the sign of a block matrix says of its diagonal blocks and their Schur complements."""
    poly = lemma.poly
    parts = [] if poly.is_scalar else blocks(search, poly)
    for own in parts:
        search.learn(square(search, own, lemma))
    if parts and is_explicit(poly):
        search.learn(search.infer(determinants.det_sign, lemma))
    for own, other in (parts, parts[::-1]) if len(parts) == 2 else ():
        if search.invertible(pivot := own.T * poly * own):
            search.learn(square(search, other - own * (inverse(pivot) * (own.T * poly * other)), lemma))


@harder(scalars=False, matrices=True)
def projection(search: Search, poly: Poly) -> Lemma | None:
    if len(poly.terms) > 12 or not (symmetric := search.zero(poly.T - poly)):
        return None
    ring = search.ring
    for scale in dict.fromkeys(filter(None, (scalar_part(poly)[0], ring.one))):
        if equation := search.zero(poly * poly - scale * poly):
            return search.attempt(
                matrix_order.scaled_projection, poly, _best(search, scale), symmetric, equation
            )
    return None


def _congruences(search: Search, poly: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Pairs (M, A) for which the matrix is MᵀAM."""
    for left, rest in reversed(splits(poly)):
        outer = search.reduce(left.T).normal
        for middle, right in [(search.ring.identity(rest.shape.rows), rest), *splits(rest)]:
            if (c := ratio(right, outer)) is not None:
                yield outer, middle * c
                return
    for word, _ in poly.terms:
        first = search.ring.word(word[:1], poly.shape.rows)
        if word and first.shape.is_square and not search.reduce(first * first.T - 1).normal:
            middle = search.reduce(first.T * poly * first).normal
            if first.free.isdisjoint(middle.free):
                yield first.T, middle
                return


@harder(scalars=False, matrices=True)
def inside_a_congruence(search: Search, poly: Poly) -> Lemma | None:
    for outer, middle in _congruences(search, poly):
        if inner := _best(search, middle):
            return search.about(poly, square(search, outer, inner))
    return None


@harder(scalars=True, matrices=True)
def complete_the_square(search: Search, poly: Poly) -> Lemma | None:
    """xᵀAx + 2xᵀAz + c = (x + z)ᵀA(x + z) + c - zᵀAz, which is one step of a block LDLᵀ."""
    ring = search.ring
    close = ring.trace if poly.is_scalar else lambda matrix: matrix
    forms = ((atom.poly, Reader(search, atom).read(poly)) for atom in variables(poly))
    for x, form in [(x, form) for x, form in forms if form and form.square][:MOST_VARIABLES]:
        rest = search.reduce(
            poly - close(x.T * form.square * x + x.T * form.linear + form.linear.T * x)
        ).normal
        matrix, linear = (search.reduce(part).normal for part in form)
        length = search.reduce(x.T * x).normal
        if (
            rest
            and not linear
            and x.shape.cols == UNIT
            and length.free.isdisjoint(x.free - ring.size(x.shape.rows).free - _indices(x))
        ):
            if search.invertible(length) and (
                whole := _best(search, matrix + rest * inverse(length) * ring.identity(x.shape.rows))
            ):
                return search.about(poly, square(search, x, whole))
        if (linear and not rest) or (shift := solution(search, matrix, linear)) is None:
            continue
        if leading := _best(search, matrix):
            first = square(search, x + shift, leading)
            first = search.infer(order.signed_trace, first) if poly.is_scalar else first
            second = _best(search, rest - close(linear.T * shift))
            if found := search.about(poly, search.attempt(order.signed_sum, first, second)):
                return found
    return None


def _indices(vector: Poly) -> frozenset[int]:
    return frozenset(atom for atom in vector.free if vector.ring.atoms[atom].kind == "index")


@harder(scalars=False, matrices=True)
def below_the_trace(search: Search, poly: Poly) -> Lemma | None:
    """cM - MWM, where c is at least tr(MW)."""
    ring = search.ring
    traced = {m: c for m, c in poly.terms.items() if any(ring.atoms[a].kind == "trace" for a in m[1])}
    if not traced or len(traced) == len(poly.terms):
        return None
    upper = Poly(ring, poly.shape, traced)
    (c, weight), lower = _scalar_factor(upper), upper - poly
    if not (outer := search.signed(weight)):
        return None
    inners = [middle for own, middle in _stripped(lower, weight) if own]
    if outer.kind == "definite":
        inners.append(inverse(weight) * lower * inverse(weight))
    for inner in inners:
        spare = _best(search, c - ring.trace(weight * inner))
        bound = spare and search.attempt(matrix_order.trace_dominates, outer, _best(search, inner))
        if found := search.about(
            poly, search.attempt(order.signed_sum, bound, multiple(search, spare, outer))
        ):
            return found
    return None


def _stripped(poly: Poly, weight: Poly) -> Iterator[tuple[bool, Poly]]:
    for left, rest in splits(poly):
        for middle, right in splits(rest) if left == weight else ():
            yield right == weight, middle


@harder(scalars=True, matrices=False)
def against_a_semidefinite_letter(search: Search, poly: Poly) -> Lemma | None:
    """tr(BM), where B is a semidefinite letter of every term."""
    ring = search.ring
    letters = dict.fromkeys(ring.atoms[letter] for atom in traces_in(poly) for letter in atom.data)
    for letter in (letter for letter in letters if letter.shape.is_square and letter.kind != "transpose"):
        parts = [_cofactor(monomial, letter.id) for _, monomial in poly.split()]
        if all(parts) and (signed := search.signed(letter.poly)):
            other = ring.total(
                letter.shape, (p * c for p, c in zip(parts, poly.terms.values(), strict=True) if p)
            )
            inner = _best(search, other + other.T)
            bound = multiple(
                search,
                search.signed(inverse(ring.number(2))),
                search.attempt(matrix_order.trace_of_product, signed, inner),
            )
            if found := search.about(poly, bound):
                return found
    return None


def _cofactor(monomial: Poly, letter: int) -> Poly | None:
    ring, ((_, scalars),) = monomial.ring, monomial.terms
    for at, atom in enumerate(ring.atoms[scalar] for scalar in scalars):
        for turn in turns(ring, atom.data) if atom.kind == "trace" else ():
            if turn[0] == letter:
                rest = spelled(ring, turn[1:], ring.identity(ring.atoms[letter].shape.rows))
                return ring.scalars(scalars[:at] + scalars[at + 1 :]) * rest
    return None


def _theorems(search: Search, poly: Poly) -> Iterator[Lemma | None]:
    """Instances of named inequalities, about the matrices that occur."""
    ring, inside = search.ring, poly.atoms_within()
    # The determinants as they were written keep their scale, which the bound on logarithms needs.
    written = [atom for goal in search.scope.goals for atom in goal.poly.atoms_within()]
    matrices = list(dict.fromkeys(atom.args[0] for atom in written + inside if atom.kind == "det"))[:4]
    if poly.is_scalar and any(atom.kind == "det" for atom in inside):
        matrices += dict.fromkeys(ring.identity(matrix.shape.rows) for matrix in matrices)
        logarithms = any(atom.data == "log" for atom in inside)
        signed = [lemma for matrix in matrices if (lemma := search.definite(matrix) or search.signed(matrix))]
        for a, b in product(signed, repeat=2):
            if a is not b and a.poly.shape == b.poly.shape and logarithms:
                yield search.attempt(determinants.log_det_bound, search.infer(order.signed_inverse, a), b)
            elif a is not b and a.poly.shape == b.poly.shape:
                yield search.attempt(determinants.det_monotone, a, search.signed(b.poly - a.poly))
    if any(atom.kind == "sum" for atom in poly.atoms()) and not poly.is_scalar:
        letters = [search.signed(a.poly) for a in inside if a.kind == "symbol" and a.shape == poly.shape]
        for left, right in combinations_with_replacement(filter(None, letters), 2):
            yield search.infer(matrix_order.schur_product, left, right)


@harder(scalars=True, matrices=True)
def sum_of_squares(search: Search, poly: Poly) -> Lemma | None:
    theorems = list(filter(None, _theorems(search, poly)))
    if poly.is_scalar and not theorems and not any(atom.kind == "trace" for atom in poly.atoms()):
        return None
    return Squares(search, poly, theorems).prove()


@harder(scalars=False, matrices=True)
def clear_an_inverse(search: Search, poly: Poly) -> Lemma | None:
    """KᵀMK has the sign of M when K is invertible."""
    ends = dict.fromkeys(search.ring.atoms[word[-1]] for word, _ in poly.terms if word)
    for atom in sorted((a for a in ends if a.kind == "inverse"), key=lambda a: -len(a.args[0].terms))[:2]:
        if nonsingular := search.invertible(atom.args[0]):
            half, right = multiplied(search, poly, nonsingular, False)
            middle, left = multiplied(search, half, search.infer(core.transposed, nonsingular), True)
            if atom.id not in middle.within and (inner := _best(search, middle)):
                equation = added(right, search.times(None, left, atom.poly))
                return search.about(
                    poly, search.attempt(core.transport, square(search, atom.poly, inner), negated(equation))
                )
    return None


def _by_determinant(search: Search, poly: Poly) -> Lemma | None:
    nonzero = None if poly.is_scalar else search.invertible(det(poly))
    return search.attempt(determinants.invertible_by_det, poly, nonzero)


@tactic("invertible, harder")
def invertible_by_determinant_or_sign(search: Search, poly: Poly) -> Lemma | None:
    return _by_determinant(search, poly) or search.definite(poly, hard=True)


@tactic("definite")
def definite_by_determinant(search: Search, poly: Poly) -> Lemma | None:
    nonsingular = _by_determinant(search, poly)
    return search.attempt(order.sharpen, nonsingular and _best(search, poly), nonsingular)


@tactic("zero, last")
def squeezed(search: Search, poly: Poly) -> Lemma | None:
    """Equations that follow from signs: A ⪯ B ⪯ A, and xᵀAx = 0."""
    facts = [fact for fact in search.known("definite", "semidefinite") if fact.poly.free & poly.free]
    for fact in (
        fact for fact in facts if fact.poly.shape.cols == poly.shape.rows and not fact.poly.is_scalar
    ):
        unit = search.ring.identity(poly.shape.rows)
        for x in (poly, unit, *(right for left, right in splits(poly) if left == fact.poly)):
            vanishes = search.zero(search.ring.trace(x.T * fact.poly * x)) if len(x.terms) < 5 else None
            search.learn(search.attempt(matrix_order.null_direction, fact, x, vanishes))
    if poly.is_scalar or not any(ratio(poly, fact.poly) for fact in facts):
        return None
    above = _best(search, poly)
    return search.attempt(matrix_order.antisymmetry, above, above and _best(search, -poly))
