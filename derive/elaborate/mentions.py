"""What a formula within a sentence mentions: some letters, some sizes, or a set of reals."""

from __future__ import annotations

from derive.elaborate.expressions.analysis import conditions
from derive.elaborate.expressions.nodes import REALS
from derive.syntax import Node

Said = list[tuple[str, tuple[Node, ...]]]  # words such as "vector", each with its sizes


def members(node: Node) -> tuple[Node, ...]:
    r"""The items of a list. Those of `x_1, \dots, x_n` are the family `x_i`."""
    if node.kind == "group" and node.text == "{":
        node = node.args[0]
    items = node.args if node.kind in ("list", "range") else (node,)
    if node.kind == "range" or any(item.kind == "dots" for item in items):
        return _family(items[0])
    return tuple(item for item in items if item.kind not in ("dots", "error", "missing", "words", "opaque"))


def _family(first: Node) -> tuple[Node, ...]:
    """`x_i` for `x_1`, and `x^{(i)}` for `x^{(1)}`."""
    if first.kind not in ("sub", "sup") or len(first.args) != 2:
        return ()
    base, script = first.args
    index = Node("symbol", "i", (), script.start, script.end)
    if script.kind == "group":
        return (first._replace(args=(base, script._replace(args=(index,)))),)
    return (first._replace(args=(base, index)),) if first.kind == "sub" else ()


def sizes(node: Node) -> tuple[Node, ...]:
    r"""`n \times p` as two sizes, and anything else as one."""
    while node.kind == "group":
        node = node.args[0]
    if node.kind != "product":
        return (node,)
    factors: list[list[Node]] = [[]]
    for factor in node.args:
        if factor.kind == "infix" and factor.text == "times":
            factors.append([])
        else:
            factors[-1].append(factor)
    return tuple(run[0] if len(run) == 1 else node._replace(args=tuple(run)) for run in factors)


def space(node: Node) -> Said:
    r"""What membership of a set such as `\mathbb{R}^{n \times p}` says."""
    base, power = node.args if node.kind == "sup" else (node, None)
    name = base.args[0].text if base.kind == "sub" else base.text
    if power is None and name in (r"\mathbb{N}", r"\mathbb{Z}"):
        return [("scalar", ())]
    if name not in REALS:
        return []
    if power is None or power.kind == "mark":
        return [(word, ()) for word in ("scalar", conditions.sign_of_space(node)) if word]
    found = sizes(power)
    return [("vector" if len(found) == 1 else "matrix", found)] if len(found) < 3 else []
