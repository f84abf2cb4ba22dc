"""Multiplies a side out as if all in it were numbers, so that it can be compared without being understood.

Factors commute, a transpose and a font are nothing, and a sum, an integral or a mean is one more factor.
Sides that are equal by such algebra have the same expansion. The converse is false, so this proves nothing.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.nodes import FUNCTIONS, is_transposed
from derive.syntax import Node, spell

Number = int | Fraction
Monomial = frozenset[tuple[int, Number]]  # the number of each factor, with its power
Expansion = dict[Monomial, Number]

_MOST_TERMS, _MOST_DIGITS, _HIGHEST_POWER = 36, 9, 8
_FONTS = re.compile(r"\\(mathbf|boldsymbol|vec|mathrm|mathbb|underline)|[{}]")
_NUMERAL = re.compile(rf"\d{{1,{_MOST_DIGITS}}}(\.\d{{1,{_MOST_DIGITS}}})?")
_ENDS_AN_ARGUMENT = ("operator", "big", "infix", "integral")
CONSTANT: Monomial = frozenset()
_ONE: Expansion = {CONSTANT: 1}


def added(first: Expansion, second: Expansion, times: Number = 1) -> Expansion:
    total = dict(first)
    for monomial, coefficient in second.items():
        total[monomial] = total.get(monomial, 0) + times * coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def merged(first: Monomial, second: Monomial, power: Number = 1) -> Monomial:
    """The first times a power of the second."""
    powers = dict(first)
    for factor, own in second:
        powers[factor] = powers.get(factor, 0) + power * own
    return frozenset(item for item in powers.items() if item[1])


def unscaled(value: Expansion) -> Expansion:
    """The same for all multiples of the value."""
    return added({}, value, 1 / Fraction(_leading(value))) if value else value


def _leading(value: Expansion) -> Number:
    return value[min(value, key=sorted)]


def plain(node: Node) -> str:
    """The spelling without fonts."""
    return _FONTS.sub("", spell(node))


class Expander:
    """Expansions can be compared if one expander has made them. It learns the functions from `sides`."""

    def __init__(self, sides: Iterable[Node], is_transposing_prime: Callable[[Node], bool]) -> None:
        self._is_transposing_prime = is_transposing_prime
        self._numbers: dict[Hashable, int] = {}
        self._sizes: list[int] = []
        self._logarithms: dict[int, Expansion] = {}  # of the factors that are powers
        self._done: dict[int, tuple[Node, Expansion]] = {}  # by identity, since a tree is slow to hash
        parts = [node for side in sides for node in side.walk()]
        ranges = {_range(node) for node in parts if node.kind == "integral"}
        self._has_several_ranges = len(ranges - {""}) > 1
        products = (node for node in parts if node.kind == "product")
        pairs = (pair for product in products for pair in pairwise(product.args))
        called = (plain(head) for head, rest in pairs if _is_call(head, rest))
        self._called = {*FUNCTIONS, *called, *always_applied(parts)}
        self._euler = self._factor("e")
        self._logarithms[self._numbers["e"]] = _ONE

    def __call__(self, node: Node) -> Expansion:
        if id(node) not in self._done:
            self._done[id(node)] = node, self._expanded(nodes.unbracketed(node))
        return self._done[id(node)][1]

    def size(self, monomial: Monomial) -> int:
        """The number of names in it."""
        return sum(self._sizes[factor] for factor, _ in monomial)

    def _expanded(self, node: Node) -> Expansion:
        kind, args = node.kind, node.args
        if kind == "number" and _NUMERAL.fullmatch(node.text):
            return added({}, _ONE, Fraction(node.text) if "." in node.text else int(node.text))
        if kind == "add":
            return reduce(added, map(self, args))
        if kind == "neg":
            return added({}, self(args[0]), -1)
        if kind == "product":
            return self._product([arg for arg in args if arg.kind != "infix" or arg.text == "slash"])
        if kind == "frac":
            return self._times(self(args[0]), self._power(self(args[1]), -1))
        if kind == "root" and len(args) == 1:
            return self._power(self(args[0]), Fraction(1, 2))
        if is_transposed(node) or (kind == "prime" and self._is_transposing_prime(args[0])):
            return self(args[0])
        if nodes.is_name(node) or not args:
            return self._name(node)
        if kind == "sup":
            base, exponent = nodes.core(nodes.unbracketed(args[0])), self(args[1])
            is_squared_norm = base.kind == "norm" and exponent == {CONSTANT: 2}
            return self._raised(self(base.args[0] if is_squared_norm else args[0]), exponent)
        return self._operation(node)

    def _name(self, node: Node) -> Expansion:
        if node.text in nodes.ZEROS:
            return {}
        is_sized = node.kind == "sub" and len(plain(node.args[-1])) == 1
        if (node.args[0] if is_sized else node).text in nodes.IDENTITY:
            return _ONE
        return self._factor(plain(node))

    def _operation(self, node: Node) -> Expansion:
        kind, args = node.kind, node.args
        if kind in ("big", "optimum", "opaque"):
            return self._factor(plain(node), size=int(kind == "opaque"))
        if kind == "integral":
            over = _range(node) if self._has_several_ranges else ""  # an author may stop writing the only one
            return self._times(self._factor((kind, over), size=0), self(args[2]))
        if kind == "derivative":
            operator = self._factor((kind, *map(plain, args[1:])))
            return operator if args[0].kind == "missing" else self._times(operator, self(args[0]))
        if kind == "relation" and node.text[:1] in ("<", ">"):
            smaller, larger = args if node.text[0] == "<" else args[::-1]
            return self._function("<", added(self(larger), self(smaller), -1))
        if kind in ("bars", "norm"):
            return self._function(kind, _positive(self(args[0])))
        return self._function((kind, node.text), *map(self, args))

    def _product(self, factors: Sequence[Node]) -> Expansion:
        """A slash divides by the next factor, and a function such as log takes its argument in."""
        total, at = _ONE, 0
        while at < len(factors):
            is_divisor = factors[at].kind == "infix" and at + 1 < len(factors)
            if is_divisor:
                at += 1
            head, rest = factors[at], factors[at + 1 :]
            argument = self._argument(head, rest)
            value = self._applied(head, argument) if argument else self._prefix(head)
            total = self._times(total, self._power(value, -1) if is_divisor else value)
            at += 1 + len(argument)
        return total

    def _prefix(self, factor: Node) -> Expansion:
        if nodes.core(factor).text == "trace":
            return _ONE
        return self._factor("mean", size=0) if nodes.is_mean(factor) else self(factor)

    def _argument(self, head: Node, rest: Sequence[Node]) -> Sequence[Node]:
        """The factors that `head` is applied to, if it is a function that is not linear."""
        core = nodes.core(head)
        is_operator = core.kind == "operator" and core.text not in ("trace", "nabla", "partial")
        if rest and nodes.is_bracket(nodes.core(rest[0])):
            is_function = nodes.is_name(head) and plain(head) in self._called and not is_transposed(rest[0])
            return rest[:1] if is_operator or is_function else ()
        ends = (at for at in range(1, len(rest)) if nodes.core(rest[at]).kind in _ENDS_AN_ARGUMENT)
        return rest[: next(ends, len(rest))] if is_operator else ()

    def _applied(self, head: Node, argument: Sequence[Node]) -> Expansion:
        first = argument[0]
        if first.kind == "sup" and nodes.is_bracket(first.args[0]) and not is_transposed(first):
            return self._raised(self._applied(head, first.args[:1]), self(first.args[1]))
        value = self._product(argument)
        if head.text == "log":
            return self._logarithm(value)
        return self._raised(self._euler, value) if head.text == "exp" else self._function(plain(head), value)

    def _factor(self, key: Hashable, size: int = 1) -> Expansion:
        if key not in self._numbers:
            self._numbers[key] = len(self._sizes)
            self._sizes.append(size)
        return {frozenset([(self._numbers[key], 1)]): 1}

    def _function(self, name: Hashable, *arguments: Expansion) -> Expansion:
        key = name, *(frozenset(argument.items()) for argument in arguments)
        return self._factor(key, 1 + sum(self.size(term) for argument in arguments for term in argument))

    def _whole(self, value: Expansion, logarithm: Expansion) -> Expansion:
        """Notes the logarithm of a value that is one factor, and returns the value."""
        ((monomial, _),) = value.items()
        ((factor, _),) = monomial
        self._logarithms[factor] = logarithm
        return value

    def _bracketed(self, value: Expansion) -> Expansion:
        return self._whole(self._function("", value), self._function("log", value))

    def _logarithm(self, value: Expansion) -> Expansion:
        if len(value) != 1:
            return self._function("log", value)
        ((monomial, coefficient),) = value.items()
        total: Expansion = {}
        for whole, sign in ((coefficient.numerator, 1), (coefficient.denominator, -1)):
            if whole != 1:
                total = added(total, self._function("log", {CONSTANT: whole}), sign)
        for factor, power in sorted(monomial):
            known = self._logarithms.get(factor)
            total = added(total, known or self._function("log", {frozenset([(factor, 1)]): 1}), power)
        return total

    def _raised(self, base: Expansion, exponent: Expansion) -> Expansion:
        """Each term of the exponent gives a factor."""
        if len(base) == 1 and len(factors := next(iter(base))) == 1 and base[factors] == 1:
            ((number, power),) = factors  # (1/x)ᵃ is x⁻ᵃ
            base, exponent = {frozenset([(number, 1)]): 1}, added({}, exponent, power)
        total = _ONE
        for monomial, coefficient in exponent.items():
            factor, term = base, {monomial: _ONE[CONSTANT]}
            if monomial != CONSTANT:
                factor = self._whole(
                    self._function("^", base, term), self._times(self._logarithm(base), term)
                )
            total = self._times(total, self._power(factor, coefficient))
        return total

    def _power(self, base: Expansion, exponent: Number) -> Expansion:
        if exponent == 1 or not base:
            return base
        is_short = all(max(abs(c.numerator), c.denominator) < 10**_MOST_DIGITS for c in base.values())
        is_small = is_short and exponent.denominator == 1 and abs(int(exponent)) <= _HIGHEST_POWER
        if exponent == 2 and is_small and len(base) ** 2 <= _MOST_TERMS:
            return self._times(base, base)
        if len(base) > 1:
            sign = -1 if is_small and _leading(base) < 0 else 1
            base = added({}, self._bracketed(added({}, base, sign)), sign)
        ((monomial, coefficient),) = base.items()
        if coefficient != 1 and not is_small:
            (number,) = self._bracketed({CONSTANT: coefficient})
            monomial, coefficient = merged(monomial, number), 1
        scale = 1 if coefficient == 1 else Fraction(coefficient) ** int(exponent)
        return {merged(CONSTANT, monomial, exponent): scale}

    def _times(self, first: Expansion, second: Expansion) -> Expansion:
        if len(first) * len(second) > _MOST_TERMS:
            first, second = (self._bracketed(each) if len(each) > 1 else each for each in (first, second))
        total: Expansion = {}
        for one, a in first.items():
            for other, b in second.items():
                monomial = merged(one, other)
                total[monomial] = total.get(monomial, 0) + a * b
        return added({}, total)


def _range(integral: Node) -> str:
    return " ".join(plain(end) for end in integral.args[:2] if end.kind != "missing")


def _positive(value: Expansion) -> Expansion:
    """The same for the value and its negative."""
    return added({}, value, -1) if value and _leading(value) < 0 else value


def always_applied(parts: Sequence[Node]) -> set[str]:
    """Letters such as the σ of σ(−2a) = 1 − σ(2a), before brackets that no sum has made necessary."""
    written = Counter(node.text for node in parts if node.kind == "symbol")
    applied = Counter(
        letter.text
        for letter, operand in nodes.letters_with_next(parts)
        if nodes.is_bracket(operand, "(") and nodes.bare(operand.args[0]).kind in ("product", "neg")
    )
    return {
        name for name, times in applied.items() if times == written[name] > 1 and _FONTS.sub("", name) != "E"
    }


def _is_call(head: Node, rest: Node) -> bool:
    bracket = nodes.core(rest)
    is_bracket = nodes.is_bracket(bracket, "(") and nodes.are_arguments(bracket) and not is_transposed(rest)
    return is_bracket and nodes.is_name(head) and not nodes.is_mean(head)
