"""Notation that may mean something else than it was read as. A step that has some is never a suspect."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.document.slips.expansions import always_applied
from derive.elaborate.expressions.nodes import (
    FUNCTIONS,
    bare,
    core,
    factors,
    has_a_convolution,
    is_bracket,
    is_capital,
    is_mean,
    is_name,
    letters_with_next,
    mentions,
)
from derive.infer.reading import Line
from derive.syntax import Node, spell
from derive.terms import subject

_WORD = re.compile(r"\\mathrm\{[a-z]{2,}\}")
_OPERATORS = ("d", "D", r"\Delta", r"\delta")


def may_be_misread(line: Line) -> bool:
    parts = line.site.parts
    return (
        has_other_algebra(line)
        or has_a_long_divisor(parts)
        or _has_a_pair(parts)
        or _has_a_numbered_letter(parts)
        or _has_an_operator_letter(parts)
        or _has_a_call_read_as_a_product(parts, line)
        or _has_a_trace_of_numbers(parts, line)
        or _has_a_mean_of_a_squared_product(parts)
        or bool(always_applied(parts))
        or _has_a_unit(parts)
        or _has_an_open_derivative(parts)
    )


def _adjacent_factors(parts: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    return (pair for node in parts if node.kind == "product" for pair in pairwise(node.args))


def _has_an_open_derivative(parts: Sequence[Node]) -> bool:
    """In ∂/∂b (b − a)² + c b, the last term may be under the derivative too."""
    for terms in (node.args for node in parts if node.kind == "add"):
        head, *body = factors(terms[0])
        is_open = head.kind == "derivative" and head.args[0].kind == "missing" and bool(body)
        others = (part for term in terms[1:] for part in term.walk())
        if is_open and not is_bracket(body[0]) and all(part.kind != "derivative" for part in others):
            return any(mentions(term, spell(head.args[1])) for term in terms[1:])
    return False


def _has_a_unit(parts: Sequence[Node]) -> bool:
    """A word after a number, as in 3 bits, is no factor like the others."""
    pairs = _adjacent_factors(parts)
    return any(number.kind == "number" and _WORD.fullmatch(word.text) for number, word in pairs)


def _has_a_mean_of_a_squared_product(parts: Sequence[Node]) -> bool:
    """In E(a X)² the square may be inside the mean."""
    pairs = _adjacent_factors(parts)
    brackets = (rest.args[0] for head, rest in pairs if is_mean(head) and rest.kind == "sup")
    return any(is_bracket(each, "(") and bare(each.args[0]).kind == "product" for each in brackets)


def _has_a_trace_of_numbers(parts: Sequence[Node], line: Line) -> bool:
    """Nobody takes one, so a matrix has been taken for a number."""
    has_one = any(node.kind == "operator" and node.text in ("trace", "det") for node in parts)
    terms = line.subterms
    return has_one and bool(line.claims) and all(term.is_scalar for term in terms)


def has_a_long_divisor(parts: Sequence[Node]) -> bool:
    """As in a / b · c and a / b I, where the last factor may stand above the line or below it."""
    for args in (node.args for node in parts if node.kind == "product"):
        marks = [arg.text for arg in args if arg.kind == "infix"]
        if "slash" in marks[:-1] and marks[-1] != "slash":
            return True
        if "slash" in marks and args[-2].kind != "infix" and is_capital(core(args[-1]).text):
            return True
    return False


def _has_a_numbered_letter(parts: Sequence[Node]) -> bool:
    """The 0 of Y⁰ is likelier a label than a power."""
    return any(node.kind == "sup" and is_name(node.args[0]) and spell(node.args[1]) == "0" for node in parts)


def _has_a_pair(parts: Sequence[Node]) -> bool:
    """A (u, v) that is no list of arguments may be an inner product, and no row."""
    neighbours = _adjacent_factors(parts)
    arguments = {
        id(core(rest)) for head, rest in neighbours if is_name(head) or core(head).kind == "operator"
    }
    brackets = (node for node in parts if is_bracket(node, "(") and id(node) not in arguments)
    return any(node.args[0].kind == "list" and len(node.args[0].args) == 2 for node in brackets)


def has_other_algebra(line: Line) -> bool:
    """Whether a sign or a factor may rightly change where it would not among real numbers."""
    sides = line.site.sides
    parts = [node for side in sides for node in side.walk()]
    text = f"{line.site.left.source} {line.site.right.source}"
    has_two_bases = r"\log" in text and r"\ln" in text
    return (
        has_two_bases
        or _has_cross_products(parts)
        or has_a_convolution(parts)
        or has_the_imaginary_unit(sides)
    )


def _has_cross_products(parts: Sequence[Node]) -> bool:
    """As in u × v = −v × u."""
    crosses = sum((node.kind, node.text) == ("infix", "times") for node in parts)
    return crosses > 1 and not any(node.kind == "number" for node in parts)


def _has_an_operator_letter(parts: Sequence[Node]) -> bool:
    """As in d(uv) = u dv + v du, or the mean Eₜ y without brackets."""
    pairs = _adjacent_factors(parts)
    if any(a.kind == "sub" and a.args[0].text == "E" and not is_bracket(core(b)) for a, b in pairs):
        return True
    for name in _OPERATORS:
        operands = [operand for letter, operand in letters_with_next(parts) if letter.text == name]
        is_always_before = len(operands) == sum((n.kind, n.text) == ("symbol", name) for n in parts) > 1
        is_applied = any(n.kind == "group" and n.args[0].kind in ("product", "sup") for n in operands)
        if is_always_before and (
            is_applied or name == "d" or (name == r"\delta" and len({*map(spell, operands)}) > 1)
        ):
            return True
    return False


def _has_a_call_read_as_a_product(parts: Sequence[Node], line: Line) -> bool:
    """As in h[1] or π(2): nobody puts one factor in brackets."""
    terms = line.subterms
    operands = (
        subject(arg) for term in terms if term.op == "mul" for arg in term.args if arg.style != "call"
    )
    multiplied = {operand.name.partition("_")[0] for operand in operands if operand.op == "symbol"}
    pairs = _adjacent_factors(parts)
    return any(
        core(letter).text in (*multiplied, r"\pi")
        and is_name(letter)
        and operand.text in ("(", "[")
        and (core(letter).text in FUNCTIONS or not operand.args[0].args)
        for letter, operand in pairs
        if operand.kind == "group"
    )


def has_the_imaginary_unit(sides: Sequence[Node]) -> bool:
    """Whether i or j is a factor or an entry, and never an index."""
    parts = [node for side in sides for node in side.walk()]
    scripts = [node for node in parts if node.kind == "big"]
    scripts += (arg for node in parts if node.kind == "sub" for arg in node.args[1:])
    scripts += (node.args[1] for node in parts if node.kind == "sup" and is_bracket(node.args[1]))
    units = {"i", "j"} - {node.text for script in scripts for node in script.walk()}
    letters = [node for node in parts if node.kind == "symbol" and len(node.text) == 1]
    after_a_letter = {letter.end for letter in letters}  # as in a word
    return any(node.text in units and node.start not in after_a_letter for node in letters)
