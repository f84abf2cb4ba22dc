"""A term as a sum of products, which is all the structure that factoring and isolating need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from derive.terms import Term, build, constant_value

Powers = tuple[tuple[Term, int], ...]
Word = tuple[Term, ...]


class Product(NamedTuple):
    """A number, times powers of scalars, times a word of matrices. The empty word is the identity."""

    number: Fraction
    powers: Powers = ()
    word: Word = ()

    def times(self, other: Product) -> Product:
        exponents = Counter(dict(self.powers))
        exponents.update(dict(other.powers))
        powers = sorted(((base, k) for base, k in exponents.items() if k), key=lambda power: power[0].key)
        return Product(self.number * other.number, tuple(powers), self.word + other.word)

    @property
    def reciprocal(self) -> Product:
        """Of the scalar part."""
        return Product(1 / self.number, tuple((base, -exponent) for base, exponent in self.powers))


def collected(products: Iterable[Product]) -> list[Product]:
    total: dict[tuple[Powers, Word], Fraction] = {}
    for number, powers, word in products:
        total[powers, word] = total.get((powers, word), Fraction(0)) + number
    return [Product(number, *rest) for rest, number in total.items() if number]


def summands(term: Term) -> list[Product]:
    """A sum inside a product stays one factor."""
    if term.op == "add":
        return collected(product for arg in term.args for product in summands(arg))
    if term.op == "neg":
        return [product._replace(number=-product.number) for product in summands(term.args[0])]
    return collected([_product(term)])


def _product(term: Term) -> Product:
    one = Fraction(1)
    if (value := constant_value(term)) is not None or term.op == "zeros":
        return Product(value or Fraction(0))
    match term.op:
        case "identity":
            return Product(one)
        case "group":
            return _product(term.args[0])
        case "neg":
            return Product(-one).times(_product(term.args[0]))
        case "div" | "inverse" if term.args[-1].is_scalar and (bottom := _product(term.args[-1])).number:
            return (_product(term.args[0]) if term.op == "div" else Product(one)).times(bottom.reciprocal)
        case "power" if (count := constant_value(term.args[1])) in range(-8, 9):
            base = _product(term.args[0] if count > 0 else build.inverse(term.args[0]))
            return _multiplied([base] * abs(int(count)))
        case "mul":
            return _multiplied(map(_product, term.args))
    return Product(one, ((term, 1),)) if term.is_scalar else Product(one, (), (term,))


def _multiplied(factors: Iterable[Product]) -> Product:
    """A word that comes out 1×1, such as xᵀ A y, joins the scalars."""
    total = Product(Fraction(1))
    for factor in factors:
        total = total.times(factor)
        if total.word and (inner := build.mul(*total.word)).is_scalar:
            total = total._replace(word=()).times(Product(Fraction(1), ((inner, 1),)))
    return total
