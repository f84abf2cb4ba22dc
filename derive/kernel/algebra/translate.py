"""From a term to the polynomial that has its value, wherever what the term writes exists."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import fmpq

from derive.kernel.algebra import functions, invariants, kronecker, matrices
from derive.kernel.algebra.differential import derivative
from derive.kernel.algebra.functions import LARGEST_EXPONENT
from derive.kernel.algebra.limits import limit
from derive.kernel.algebra.moments import covariance, expect
from derive.kernel.algebra.poly import Atom, Coefficient, Poly, Refusal
from derive.kernel.algebra.products import indexed_product
from derive.kernel.algebra.rebuild import substitute
from derive.kernel.algebra.ring import Ring
from derive.kernel.algebra.sums import Range, summation
from derive.kernel.arithmetic import is_integer
from derive.terms import (
    MOMENTS,
    UNIT,
    Op,
    Term,
    bare,
    build,
    is_length,
    jumps_under_moment,
    leaves_out_boundaries,
    subterms,
)

LARGEST_DEGREE = 12  # of a root of a number; past it the power is an exponential
# The normal forms that the kernel's fields (calculus, optima, probability) add
TRANSLATIONS: dict[Op, Callable[[Translator, Term], Poly]] = {}


def rational(value: Fraction) -> Coefficient:
    return value.numerator if value.denominator == 1 else fmpq(value.numerator, value.denominator)


class Translator:
    """A derivative or a limit holds all other symbols fixed, as `terms.resolved` has allowed."""

    def __init__(self, ring: Ring, random: frozenset[Term]) -> None:
        self.ring, self.random = ring, random
        self.done: dict[Term, Poly] = {}

    def __call__(self, term: Term) -> Poly:
        poly = self.done.get(term)
        if poly is None:
            poly = self.done[term] = self._by_operator(term)
            if poly.shape != term.shape:
                raise Refusal(f"{term.op} does not have the shape that it claims")
            poly.check_growth()
        return poly

    def _by_operator(self, term: Term) -> Poly:
        if term.op in TRANSLATIONS:
            return TRANSLATIONS[term.op](self, term)
        own = getattr(self, "_" + term.op, None)
        if own is None:
            raise Refusal(f"the kernel has no normal form for {term.op}")
        poly: Poly = own(term, *term.args)
        return poly

    def variable(self, term: Term) -> Atom:
        return self.ring.atom(term.op, term if term.op == "symbol" else term.name, shape=term.shape)

    def _symbol(self, term: Term) -> Poly:
        return self.variable(term).poly

    _size = _index = _symbol

    def _number(self, term: Term) -> Poly:
        return self.ring.number(rational(term.data))

    def _constant(self, term: Term) -> Poly:
        return functions.constant(self.ring.one, term.data)

    def _identity(self, term: Term) -> Poly:
        return self.ring.identity(term.shape.rows)

    def _zeros(self, term: Term) -> Poly:
        return self.ring.zeros(term.shape)

    def _ones(self, term: Term) -> Poly:
        return self.ring.ones(term.shape.rows) * self.ring.ones(term.shape.cols).T

    def _add(self, term: Term, *parts: Term) -> Poly:
        return self.ring.total(term.shape, map(self, parts))

    def _mul(self, _: Term, *factors: Term) -> Poly:
        return self.ring.product(map(self, factors))

    def _neg(self, _: Term, arg: Term) -> Poly:
        return -self(arg)

    def _group(self, _: Term, arg: Term) -> Poly:
        return self(arg)

    def _transpose(self, _: Term, arg: Term) -> Poly:
        return self(arg).T

    def _div(self, _: Term, top: Term, bottom: Term) -> Poly:
        return self(top) * self._inverse(bottom, bottom)

    def _inverse(self, _: Term, arg: Term) -> Poly:
        """Factors are inverted one by one, before multiplying out hides them."""
        if arg.op == "group":
            return self._inverse(arg, arg.args[0])
        if arg.op == "inverse":
            return self(arg.args[0])
        if arg.op == "mul" and all(factor.shape.is_square for factor in arg.args):
            return self.ring.product(self._inverse(factor, factor) for factor in reversed(arg.args))
        if arg.op == "power" and arg.args[1].op == "number" and arg.args[1].data in range(1, 9):
            exponent = int(arg.args[1].data)
            if exponent % 2 == 0 and (square := self._square(arg.args[0])) is not None:
                return matrices.inverse(square) ** (exponent // 2)
            return self._inverse(arg, arg.args[0]) ** exponent
        return matrices.inverse(self(arg))

    def _power(self, _: Term, base: Term, exponent: Term) -> Poly:
        value = self(exponent).constant
        if value is None:
            return functions.power(self(base), self(exponent), self._is_whole(exponent))
        value = fmpq(value)
        if base is build.EULER or (value.q > LARGEST_DEGREE and base.op == "number" and base.data > 0):
            return functions.power(self(base), self(exponent), False)
        if max(abs(value.p), value.q) > LARGEST_EXPONENT:
            raise Refusal(f"an exponent past the limit of {LARGEST_EXPONENT}")
        if value > 0 and value.q == 1 and value.p % 2 == 0 and (square := self._square(base)) is not None:
            return square ** (int(value.p) // 2)
        if value.q == 1:
            return (self._inverse(base, base) if value < 0 else self(base)) ** abs(int(value.p))
        root = functions.root(self(base), int(value.q))
        return (matrices.inverse(root) if value < 0 else root) ** abs(int(value.p))

    def _is_whole(self, exponent: Term) -> bool:
        if build.as_size(exponent) is not None:
            return True
        return not self.ring.integers.isdisjoint(exponent.free) and is_integer(self(exponent))

    def _square(self, term: Term) -> Poly | None:
        """The square of a norm or an absolute value has no root in it, and so is smooth at 0."""
        if is_length(term := bare(term)):
            return self.ring.trace(self(term.args[0]).T * self(term.args[0]))
        return None

    def _trace(self, _: Term, arg: Term) -> Poly:
        return self.ring.trace(self(arg))

    def _det(self, _: Term, arg: Term) -> Poly:
        """Square factors are taken one by one, before multiplying out hides them."""
        if arg.op == "group":
            return self._det(arg, arg.args[0])
        if arg.op == "mul" and all(factor.shape == arg.shape for factor in arg.args):
            return self.ring.product(self._det(factor, factor) for factor in arg.args)
        if arg.op == "power" and arg.args[1].op == "number" and arg.args[1].data in range(1, 9):
            return self._det(arg, arg.args[0]) ** int(arg.args[1].data)
        if arg.op == "power" and self(arg.args[1]).constant is None and self._is_whole(arg.args[1]):
            return functions.power(self._det(arg, arg.args[0]), self(arg.args[1]), True)
        return invariants.det(self(arg))

    def _adjugate(self, _: Term, arg: Term) -> Poly:
        return invariants.adjugate(self(arg))

    def _rank(self, _: Term, arg: Term) -> Poly:
        return invariants.rank(self(arg))

    def _eigenvalue(self, term: Term, arg: Term) -> Poly:
        return invariants.eigenvalue(self(arg), term.data)

    def _cond(self, _: Term, arg: Term) -> Poly:
        gram = self(arg).T * self(arg)
        ratio = invariants.eigenvalue(gram, "max") * matrices.inverse(invariants.eigenvalue(gram, "min"))
        return functions.root(ratio, 2)

    def _diag(self, _: Term, arg: Term) -> Poly:
        return matrices.diag(self(arg))

    def _diagonal(self, term: Term, arg: Term) -> Poly:
        return matrices.table(term.shape, [self(arg)], lambda e, _: e.T * self(arg) * e)

    def _vec(self, _: Term, arg: Term) -> Poly:
        return kronecker.vec(self(arg))

    def _kron(self, _: Term, left: Term, right: Term) -> Poly:
        return kronecker.kron(self(left), self(right))

    def _hadamard(self, _: Term, left: Term, right: Term) -> Poly:
        return matrices.entrywise(lambda a, b: a * b, self(left), self(right))

    def _block(self, term: Term, *_: Term) -> Poly:
        return matrices.block([[self(cell) for cell in row] for row in build.block_rows(term)], term.shape)

    def _table(self, term: Term, body: Term, row: Term, column: Term) -> Poly:
        ring, (rows, cols) = self.ring, term.shape
        if row is column:
            raise Refusal("a table with one index")
        cell = ring.unit_vector(rows, self(row)) * ring.unit_vector(cols, self(column)).T
        spans = (Range(self.variable(i).id, ring.one, ring.size(n)) for i, n in ((row, rows), (column, cols)))
        return summation(self(body) * cell, *spans)

    def _entry(self, _: Term, matrix: Term, row: Term, column: Term) -> Poly:
        return matrices.entry(self(matrix), self(row), self(column))

    def _slice(self, term: Term, matrix: Term, row: Term, _: Term, column: Term, __: Term) -> Poly:
        return matrices.submatrix(self(matrix), term.shape, self(row), self(column))

    def _delta(self, _: Term, first: Term, second: Term) -> Poly:
        return self.ring.shift(UNIT, UNIT, self.integer(first) - self.integer(second))

    def integer(self, term: Term) -> Poly:
        poly = self(term)
        if not is_integer(poly):
            raise Refusal("an index that is not known to be an integer")
        return poly

    def range(self, index: Term, first: Term, last: Term) -> Range:
        if not self.random.isdisjoint(last.free):  # what holds at each integer need not at a random one
            raise Refusal("a random number of terms")
        if (count := self(last).atom) and count.kind in ("symbol", "apply"):
            self.ring.counts.update({count.data} - self.ring.may_be_nought)
        if index.op != "index" or index in first.free or index in last.free:
            raise Refusal("a sum whose limits use its own index")
        return Range(self.variable(index).id, self.integer(first), self.integer(last))

    def _sum(self, _: Term, body: Term, index: Term, first: Term, last: Term) -> Poly:
        own = self.range(index, first, last)
        return summation(self(body), own)

    def _product(self, _: Term, body: Term, index: Term, first: Term, last: Term) -> Poly:
        own = self.range(index, first, last)
        return indexed_product(self(body), own)

    def _limit(self, term: Term, body: Term, variable: Term, target: Term) -> Poly:
        for part in subterms(body):
            if variable.op == "size" and any(variable.name in side.names for side in part.shape):
                raise Refusal("a limit in the size of a matrix")
            if part.op in MOMENTS or (part.op == "apply" and part.args[0] is variable):
                raise Refusal("a limit of a moment or of a family")
        return limit(self(body), self.variable(variable), self(target), {"": 0, "+": 1, "-": -1}[term.data])

    def _function(self, term: Term, *args: Term) -> Poly:
        of = partial(functions.function, term.data)
        return of(*map(self, args)) if term.is_scalar else matrices.entrywise(of, *map(self, args))

    def _apply(self, term: Term, head: Term, *args: Term) -> Poly:
        return self.ring.atom("apply", head, tuple(map(self, args)), term.shape).poly

    def _expect(self, _: Term, arg: Term, *given: Term) -> Poly:
        return expect(self(arg), [self(g) for g in given])

    def _var(self, _: Term, arg: Term, *given: Term) -> Poly:
        return covariance(self(arg), self(arg), [self(g) for g in given])

    def _cov(self, _: Term, left: Term, right: Term, *given: Term) -> Poly:
        return covariance(self(left), self(right), [self(g) for g in given])

    def _derivative(self, term: Term, body: Term, variable: Term, point: Term) -> Poly:
        heads = (part.args[0] for part in subterms(body) if part.op == "apply")
        if variable in heads:
            raise Refusal("a derivative in a symbol on which others depend")
        if jumps_under_moment(term, self.random):
            raise Refusal("the derivative of a moment of something that jumps")
        atom = self.variable(variable)
        slope = derivative(self(body), atom, leaves_out_boundaries(term))
        return slope if point is variable else substitute(slope, {atom.id: self(point)})
