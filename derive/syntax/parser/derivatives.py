"""The grammar of a fraction that is a derivative."""

from __future__ import annotations

from derive.syntax.parser.atoms import MathAtom, Read, missing, node, split
from derive.syntax.parser.fences import enclose
from derive.syntax.parser.opaque import normalised, opaque
from derive.syntax.parser.scripts import script_at
from derive.syntax.tree import Node

DIFFERENTIALS = ("d", r"\mathrm{d}")


def derivative(read: Read, atom: MathAtom, depth: int) -> Node | None:
    top, bottom = atom.args
    if not (top and bottom and top[0].text == bottom[0].text and top[0].text in ("partial", *DIFFERENTIALS)):
        return None
    mark, order, body = top[0].text, "1", top[1:]
    if script_at(top, 1, "^"):
        order, body = normalised(top[1].args[0]), top[2:]
    pieces = split([MathAtom("cut", "", 0, 0) if a.text == mark else a for a in enclose(bottom)], "cut")[1:]
    if script_at(top, 1, "_") or any(not piece or piece[0].kind in ("script", "+") for piece in pieces):
        return None if mark == "d" else opaque([atom])
    variables = [read(piece, atom, depth) for piece in pieces]
    if mark == "d" and not all(map(_may_vary, variables)):
        return None
    if order != str(len(variables)):
        variables = [repeated for variable in variables for repeated in _repeated(variable)]
    if order != str(len(variables)):
        return opaque([atom])
    function = read(body, atom, depth) if body else missing(atom)
    return node("derivative", "partial" if mark == "partial" else "d", (function, *variables), atom, atom)


def _may_vary(variable: Node) -> bool:
    """Whether this can stand after a d: no sum, number or product, though Δx can."""
    if variable.kind == "product":
        return len(variable.args) == 2 and variable.args[0].text in (r"\Delta", r"\delta")
    return variable.kind not in ("add", "number")


def _repeated(variable: Node) -> list[Node]:
    """x, x for x²."""
    power = variable.args[1].text if variable.kind == "sup" else ""
    return [variable.args[0]] * int(power) if power in tuple("23456789") else [variable]


def product_of(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else node("product", "", tuple(factors), factors[0], factors[-1])


def with_slash(factors: list[Node]) -> Node | None:
    """The derivative, if the factors are ∂f/∂x and no more."""
    marks = [at for at, factor in enumerate(factors) if factor[:2] == ("operator", "partial")]
    slashes = [at for at, factor in enumerate(factors) if factor[:2] == ("infix", "slash")]
    last = len(factors) - 1
    if (
        last < 4
        or marks != [0, last - 1]
        or slashes != [last - 2]
        or factors[last].kind not in ("symbol", "sub")
    ):
        return None
    return node(
        "derivative", "partial", (product_of(factors[1:-3]), factors[last]), factors[0], factors[last]
    )
