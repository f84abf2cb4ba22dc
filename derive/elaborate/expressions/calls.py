"""A name in front of a bracket: a call of a function, or two factors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import calculus, nodes
from derive.elaborate.expressions.analysis import functions, variables
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, named
from derive.elaborate.expressions.nodes import bare, core, family_key, is_bracket, items, joined
from derive.elaborate.expressions.scripted import has_declared_matrix
from derive.syntax import Node, spell
from derive.terms import SCALAR, UNIT, UnsupportedError

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_INDICATORS = (r"\mathbb{I}", r"\mathbb{1}", r"\mathds{1}")


def call(read: Resolver, factors: Sequence[Node], at: int) -> Expr | None:
    """A function applied to the bracket after it, without the scripts on that bracket."""
    head = bare(factors[at])
    if at + 1 == len(factors) or not is_bracket(bracket := core(factors[at + 1])):
        return None
    if nodes.core(head).kind not in ("symbol", "accent") or nodes.is_outer_product(head, factors[at + 1]):
        return None
    if letter := read.find(spell(joined([head, bracket]))):
        return named(letter)
    if not read.is_loose and _is_a_factor(read, head, bracket):
        return None
    if not functions.is_customary(read, head, bare(bracket.args[0])) and (
        defined := _defined_call(read, head, bracket)
    ):
        return defined
    if head.kind in ("sup", "transpose") and (inner := _scripted_call(read, head, bracket)):
        return inner
    if (found := _of_matrix(read, head, bracket.args[0])) is not None:
        return found
    if head.kind == "prime" and (slope := calculus.primed(read, head, bracket)):
        return slope
    if read.reads_analysis and (found := functions.call(read, head, bracket)):
        return found
    function = read.find(spell(head))
    if (
        function
        and function.parameters
        and not read.is_loose
        and bracket.args[0].kind in ("given", "semicolon")
    ):
        raise UnsupportedError(
            f"`{spell(joined([head, bracket]))}`, for a function that was declared otherwise,"
        )
    if bracket.text == "{":  # only a known function takes braces
        return None
    if nodes.are_arguments(bracket) and read.is_dependent(spell(head)):
        for argument in nodes.arguments(bracket):
            read(argument)  # with a new letter in the bracket, this may define a function
        raise UnsupportedError(f"`{spell(joined([head, bracket]))}`, which may be a value or a product,")
    if core(head).text in _INDICATORS and nodes.are_arguments(bracket) and read.is_free(core(head).text):
        return read.unknown_call(head, bracket) or read.out_of_scope(head, "an indicator")
    return read.unknown_call(head, bracket)


def _is_a_factor(read: Resolver, head: Node, bracket: Node) -> bool:
    """Whether a letter that is said to be a function of another multiplies the bracket, as in y(1 − y)."""
    name = spell(core(head) if head.kind in ("sup", "transpose") else head)
    letter, function = read.find(name), read.find(family_key(name, "call", 1))
    if letter is None or letter.parameters or function is None or not function.parameters:
        return False
    content = bare(bracket.args[0])
    if content.kind in nodes.SEPARATORS:
        return False
    called = {
        id(before) for before, after in nodes.letters_with_next(content.walk()) if is_bracket(core(after))
    }
    lone = (part.text for part in content.walk() if part.kind == "symbol" and id(part) not in called)
    if any(read.find(family_key(each, "call", 1)) for each in lone):
        return True
    read.shapes.visit(argument := read(content))
    read.shapes.settle()
    if read.shapes.shape(argument.shape) != function.parameters[0].shape:
        return True
    return not nodes.are_arguments(bracket) and read.either("f(x + h)")


def _defined_call(read: Resolver, head: Node, bracket: Node) -> Expr | None:
    before, after = nodes.halves(bracket.args[0])
    arguments = (*before, *after)
    function = read.find(family_key(spell(head), "call", len(arguments), len(before) if after else 0))
    if function is None:
        return None
    values = list(map(read, arguments))
    for node, value, parameter in zip(arguments, values, function.parameters, strict=False):
        if bracket.args[0].kind == "given" and spell(node) != parameter.name and read.is_drawn(value):
            raise UnsupportedError(f"`{spell(joined([head, bracket]))}`, which may be another density,")
    if function.is_density:
        _require_its_variable(read, function, values[0])
    return Expr("member", *values, data=(function, "call", None))


def _require_its_variable(read: Resolver, density: Letter, point: Expr) -> None:
    """A density that was declared without its variable is one on all the reals, of one shape."""
    (parameter,) = density.parameters
    if point.op != "letter" or (point.data.term is None and point.data.value_of is None):
        return
    is_narrower = point.data.is_index or variables.declared_bounds(read, point.data)
    if (is_narrower and not parameter.bounds) or read.shapes.shape(point.shape) != parameter.shape:
        written = f"{density.name}({point.data.name})"
        raise NotationError(
            f"{density.name} may not be a density of {point.data.name}; write `let {written} density`"
        )


def _of_matrix(read: Resolver, head: Node, argument: Node) -> Expr | None:
    """λᵢ(A), ρ(A), σ_max(A) and expm(A), unless the letter has another meaning."""
    letter = core(head).text
    if letter not in (r"\lambda", r"\rho", r"\sigma", r"\mathrm{expm}") or not read.is_free(spell(head)):
        return None
    own = read.find(letter)
    is_taken = (own and own.shape != SCALAR) or read.find(family_key(letter, "subscript", 1))
    if is_taken or argument.kind in ("list", "given") or not has_declared_matrix(read, argument):
        return None
    matrix = read(argument)
    if UNIT in (shape := read.shapes.shape(read.shapes.visit(matrix))):
        return None
    if letter == r"\sigma":
        return Expr("norm", matrix, data="spectral") if "max" in spell(head) else None
    if not shape.is_square:
        return None
    if letter == r"\lambda":
        place = read.index(head.args[1]) if head.kind == "sub" and len(head.args) == 2 else None
        return None if place is None else Expr("select", Expr("spectrum", matrix), place)
    if head.kind != "symbol":
        return None
    return Expr("of_spectrum", matrix, data="radius") if letter == r"\rho" else Expr("exponential", matrix)


def _scripted_call(read: Resolver, head: Node, bracket: Node) -> Expr | None:
    """f²(x) is f(x)². For a scalar, f⁻¹(x) is the inverse function."""
    arguments = items(bracket.args[0])
    function = read.find(family_key(spell(head.args[0]), "call", len(arguments)))
    if function is None or not function.parameters:
        return None
    if head.kind == "sup" and spell(head.args[1]) == "-1" and (function.shape == SCALAR or not function.term):
        if (inverse := read.unknown_call(head, bracket)) is None:
            raise UnsupportedError("an inverse function")
        return inverse
    value = read.standing_for(Expr("member", *map(read, arguments), data=(function, "call", None)))
    return read(head._replace(args=(value, *head.args[1:])))
