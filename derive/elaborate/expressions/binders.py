"""Operators that bind a variable, as atoms: for where they cannot be read, but their bodies can."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.nodes import bare, core, items, made
from derive.syntax import Node, spell

_DENSITIES = ("p", "q", r"\pi", r"\mathcal{N}")
_ORDERS = ("O", "o", r"\mathcal{O}", r"\mathrm{O}", r"\mathcal{o}", r"\mathrm{o}")


class Binder(NamedTuple):
    """`head` is the operator as an opaque node, with the letters of its limits."""

    head: Node
    variables: tuple[Node, ...]
    body: Node
    gives_variable: bool = False  # as arg min does; the others have the shape of their body
    is_indefinite: bool = False
    is_on_line: bool = False  # its variable runs between two numbers


def head_of(text: str, *limits: Node, variables: tuple[Node, ...] = ()) -> Node:
    bound = {name for variable in variables for name in nodes.symbols(core(variable))}
    free = (name for part in (*limits, *variables) for name in nodes.symbols(part) if name not in bound)
    return made("opaque", *(made("symbol", text=name) for name in dict.fromkeys(free)), text=text)


def of_integral(node: Node) -> Binder:
    lower, upper, body, *variables = map(bare, node.args)
    head = head_of(
        spell(node._replace(args=(lower, upper, made("missing"), *variables))), variables=(*variables,)
    )
    head = head._replace(args=(*head.args, lower, upper))
    is_indefinite = lower.kind == upper.kind == "missing" and not _has_density(body)
    return Binder(head, (*variables,), body, is_indefinite=is_indefinite, is_on_line=upper.kind != "missing")


def of_optimum(head: Node, body: Node) -> Binder | None:
    """None unless the script names the variables."""
    parts = items(nodes.unbracketed(head.args[0]))
    variables = tuple(part.args[0] if part.kind == "relation" else part for part in parts)
    if not all(map(nodes.is_name, variables)):
        return None
    return Binder(head_of(spell(head), *head.args, variables=variables), variables, body, "arg" in head.text)


def _has_density(body: Node) -> bool:
    """Whether an integral without limits is over all values, as those of probability are."""
    return any(part.kind in ("given", "semicolon") or part.text in _DENSITIES for part in body.walk())


def is_unspecified(node: Node) -> bool:
    """Whether this is or multiplies an O(·) or an antiderivative, which differs from place to place."""
    if node.kind == "integral":
        return of_integral(node).is_indefinite
    if node.kind != "opaque":
        pairs = pairwise(node.args) if node.kind == "product" else ()
        return any(nodes.is_bracket(core(rest), "(") and _is_an_order(head, rest) for head, rest in pairs)
    is_antiderivative = node.text.startswith(r"\int") and node.text[4:5] not in "_^"
    return is_antiderivative or node.text.partition(" ")[0] in _ORDERS


def _is_an_order(head: Node, bracket: Node) -> bool:
    """Θ and Ω are often matrices or penalties, and are orders only of n or of a number."""
    is_of_n = head.text in (r"\Theta", r"\Omega") and {*nodes.symbols(bracket)} <= {"n"}
    return is_of_n or core(head).text in _ORDERS
