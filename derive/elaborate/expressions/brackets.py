"""What a pair of brackets makes of its content: a group, a matrix, a mean or an inner product."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.elaborate.expressions import dots, nodes
from derive.elaborate.expressions.analysis import (
    variables,
)
from derive.elaborate.expressions.expr import (
    Expr,
)
from derive.elaborate.expressions.nodes import items
from derive.syntax import Node

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver


def _rows(content: Node) -> list[Node]:
    """The rows of (a; b; c)."""
    rows = []
    while content.kind == "semicolon":
        content, last = content.args
        rows.append(last)
    return [content, *reversed(rows)]


def _cells(content: Node) -> list[Node]:
    first, *rest = content.args
    return [first, nodes.made("dots"), *rest] if content.kind == "range" else [first, *rest]


def column(read: Resolver, content: Node) -> Expr:
    """The items of a list or a range, one below the other."""
    return dots.matrix(read, [[cell] for cell in _cells(content)])


def group(read: Resolver, node: Node) -> Expr:
    content = node.args[0]
    if node.text == "<":
        operands = content if content.kind == "list" else variables.with_random_letters(read, content)
        parts = list(map(read, items(operands)))
        if len(parts) == 2:
            return Expr("trace", Expr("mul", Expr("transpose", parts[0]), parts[1]))
        if len(parts) == 3:  # a vector in space
            return dots.matrix(read, [[cell] for cell in content.args])
        return Expr("expect", parts[0]) if len(parts) == 1 else read.out_of_scope(node, "this bracket")
    if content.kind in ("list", "range"):
        if node.text == "{":
            return read.out_of_scope(node, "a set")
        if node.text == "(" and read.either("(a, b)"):  # a tuple may be a column
            return column(read, content)
        return dots.matrix(read, [_cells(content)])
    if content.kind == "semicolon" and node.text in ("(", "["):
        return dots.matrix(read, [list(items(row)) for row in _rows(content)])
    if content.kind == "given":  # (A | B)
        return dots.matrix(read, [list(content.args)])
    if content.kind == "product" and any(arg.kind == "dots" for arg in content.args):
        return dots.row_or_series(read, content.args, is_bracketed=True)
    return read(content)
