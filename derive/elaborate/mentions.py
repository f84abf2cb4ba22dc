"""What a formula mentions: some letters, some sizes, or a set of reals."""

from __future__ import annotations

from collections.abc import Iterator

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import conditions
from derive.elaborate.expressions.nodes import REALS
from derive.syntax import Node, spell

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


def _key(name: Node) -> str:
    """One spelling for xᵢ and xⱼ, and for σ and σ²."""
    if name.kind == "sup" and name.args[1].text == "2":
        return _key(name.args[0])
    scripts = nodes.split_indices(name.args[1:]) if name.kind == "sub" else ()
    is_member = scripts and all(script.text in ("i", "j", "l") for script in scripts)
    return f"{spell(name.args[0])} with {len(scripts)} indices" if is_member else spell(name)


def _is_named(node: Node) -> bool:
    """Whether this is a name, its square, or a block such as J¹¹."""
    script = nodes.split_indices(node.args[1:])[0].text if node.kind == "sup" else ""
    return nodes.is_name(node.args[0] if script == "2" or (script.isdigit() and len(script) > 1) else node)


def _with_words(factors: tuple[Node, ...]) -> Iterator[Node]:
    """The factors, with one for the italic letters of a word that has a subscript, such as dist_{ij}."""
    at = 0
    while at < len(factors):
        word = nodes.letter_run(factors, at)
        last = factors[at + max(len(word), 1) - 1]
        is_word = len(word) > 3 and word.islower() and bool(last.args)
        yield nodes.with_core(last, nodes.made("symbol", text=word)) if is_word else factors[at]
        at += len(word) if is_word else 1


def subject_of(side: Node) -> str:
    """The name that the side is, or that it calls."""
    head, *rest = _with_words(nodes.factors(nodes.bare(side)))
    is_call = len(rest) == 1 and nodes.is_bracket(rest[0], "(") and nodes.are_arguments(rest[0])
    return _key(head) if _is_named(head) and (is_call or not rest) else ""


def names_in(node: Node) -> set[str]:
    """The names of the quantities in it, spelled as `subject_of` does."""
    if _is_named(node):
        return {_key(node)} - nodes.IDENTITY - {"T"}
    args = _with_words(node.args) if node.kind == "product" else node.args
    return {name for arg in args if node.kind != "big" for name in names_in(arg)}
