"""What a subscript or a superscript means: an entry, a member of a family, a size, a power, a transpose."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import conditions, means, variables
from derive.elaborate.expressions.expr import Expr, Style, named, number
from derive.elaborate.expressions.nodes import bare, family_key, split_indices
from derive.syntax import Node, spell
from derive.terms import SCALAR, UNIT, Origin, Shape, UnsupportedError

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

MADE = "§"  # begins the name of a node that stands for what has been resolved already
_NORMS = {
    "2": "spectral", "F": "euclidean", r"\mathrm{F}": "euclidean", "1": "1", r"\infty": "inf",
    r"\mathrm{max}": "max", "*": "nuclear", r"\mathrm{KF}": "nuclear", r"\mathrm{nuc}": "nuclear",
    r"\mathrm{tr}": "nuclear", r"\mathrm{op}": "spectral",
}  # fmt: skip


def _family(read: Resolver, base: Node, style: Style, scripts: Sequence[Node]) -> Expr | None:
    for parts in (split_indices(scripts), scripts, split_indices(scripts, digits=True)):
        family = read.find(family_key(spell(base), style, len(parts)))
        if family is not None and (indices := read.indices(parts)):
            return Expr("member", *indices, data=(family, style, None))
    return None


def subscripted(read: Resolver, node: Node) -> Expr:
    base, scripts = bare(node.args[0]), node.args[1:]
    if base.kind == "group" and base.text == "<":
        if read.averages_over_all(scripts[0]):
            return read(base)
        mean = means.mean_under(read, scripts[0], base.args[0]) if read.reads_analysis else None
        return mean or read.out_of_scope(node, "this average")
    if nodes.is_bracket(base) and spell(scripts[0]) == "+" and read.reads_analysis:
        return Expr("function", read(base), number(0), data="max")
    if base.text in nodes.ONES | nodes.IDENTITY | {"1"} and conditions.is_condition(read, scripts[0]):
        return conditions.condition(read, scripts[0])
    if base.kind == "norm":
        return _norm(read, node, base.args[0], bare(scripts[0]))
    if (member := _family(read, base, "subscript", scripts)) is not None:
        return member
    is_own = base.text in nodes.IDENTITY and (nodes.is_label(scripts[0]) or not read.is_free(spell(node)))
    is_own |= base.text in nodes.ONES and scripts[0].text in ("0", "1")
    if base.kind in ("symbol", "number") and not is_own and (sized := _sized(read, base.text, scripts)):
        return sized
    if base.kind == "number":
        return read.out_of_scope(node, "a number in another base")
    if nodes.is_name(base) and not base.text.startswith(MADE):
        letter = read.find(spell(base))
        if (
            letter is None
            or letter.shape == SCALAR
            or letter.term is None
            or letter.origin is Origin.INFERRED
        ):
            return read.count(node) or read.unknown_member(node)
        is_vector = UNIT in letter.shape
        parts = scripts if is_vector else split_indices(scripts, digits=True)
        indices = None if len(parts) > 2 or spell(parts[0]) == "0" else read.indices(parts)
        if is_vector and parts[0].kind == "product" and parts[0].args[0].kind != "number":
            indices = None
        return Expr("select", named(letter), *indices) if indices else read.unknown(node)
    letters = (name for script in scripts for name in nodes.symbols(script))
    is_entry = all(read.find(n) or read.is_running(n) or n in read.lexicon().sizes for n in letters)
    indices = read.indices(split_indices(scripts, digits=True)) if is_entry else None
    return Expr("select", read(base), *indices) if indices else read.out_of_scope(node, "this subscript")


def has_declared_matrix(read: Resolver, node: Node) -> bool:
    """Whether it has a vector or a matrix whose shape is certain. Notations with other uses need one."""
    if node.kind == "matrix" or (nodes.is_bracket(node) and bare(node.args[0]).kind == "matrix"):
        return True
    if any(part.kind == "sub" and part.args[0].text in nodes.ONES for part in node.walk()):
        return read.reads_analysis
    names = (spell(part) for part in node.walk() if nodes.is_name(part))
    families = (
        family_key(spell(p[0]), p[1], len(p[2])) for part in node.walk() if (p := nodes.member_parts(part))
    )
    letters = filter(None, map(read.find, (*names, *families)))
    return any(
        each.term is not None and each.origin is not Origin.INFERRED and each.shape != SCALAR
        for each in letters
    )


def _norm(read: Resolver, node: Node, operand: Node, script: Node) -> Expr:
    kind = _NORMS.get("*" if script.text == "*" else spell(script))
    if kind in ("spectral", "euclidean", "1", "inf") or (kind and has_declared_matrix(read, operand)):
        return Expr("norm", read(operand), data=kind)
    order = read.find(spell(script))
    is_order = script.text.isdigit() and int(script.text) > 2 if order is None else order.shape == SCALAR
    if is_order and len(node.args) == 2 and read.reads_analysis:
        return Expr("p_norm", read(operand), read(script))
    return read.out_of_scope(node, "this norm")


def _pseudoinverse(read: Resolver, base: Node, mark: str) -> Expr:
    """Of a vector, x⁺ may also be the positive part."""
    operand = read(base)
    if mark == "+" and UNIT in read.shapes.shape(read.shapes.visit(operand)) and not read.either("x^+"):
        return Expr("div", Expr("add", operand, Expr("function", operand, data="abs")), number(2))
    return Expr("pseudoinverse", operand)


def _sized(read: Resolver, name: str, scripts: Sequence[Node]) -> Expr | None:
    """I, the ones and zero with their sizes, and Kronecker's delta."""
    if name in nodes.ONES or name in nodes.ZEROS or name in ("0", "1"):
        op = "ones" if name in nodes.ONES or name == "1" else "zeros"
        pair = split_indices(scripts)
        is_pair = (
            len(pair) == 2 and nodes.is_name(pair[0]) and (nodes.is_name(pair[1]) or pair[1].text == "1")
        )
        is_matrix = is_pair and read.either("0_{np}") != read.is_loose
        return Expr(op, shape=read.dimensions(pair if is_matrix else scripts))
    if (name not in nodes.IDENTITY and name != r"\delta") or not read.is_free(name):
        return None
    parts = split_indices(scripts)
    is_pair = len(parts) == 2 and not read.lexicon().sizes.issuperset(map(spell, parts))
    if (name == r"\delta" or is_pair) and len(parts) == 2 and (indices := read.indices(parts)):
        return Expr("delta", *indices)
    if name == r"\delta":
        return None
    is_twice = len(parts) == 2 and spell(parts[0]) == spell(parts[1])
    order = read.dimensions(parts if is_twice else scripts)
    if order.cols not in (UNIT, order.rows):
        raise UnsupportedError("an identity matrix that is not square")
    return Expr("identity", shape=Shape(order.rows, order.rows))


def superscripted(read: Resolver, node: Node) -> Expr:
    base, script = node.args[0], bare(node.args[1])
    is_plus = script.kind == "mark" and script.text in ("+", "dagger")
    if is_plus and read.is_free(spell(node)) and has_declared_matrix(read, base):
        return _pseudoinverse(read, base, script.text)
    if (parts := nodes.member_parts(node)) and nodes.is_name(base):
        if (member := _family(read, *parts)) is not None:
            return member
        if parts[2][0].kind != "add" or read.find(spell(base)) is None:
            return read.unknown_member(node)
    if not parts and nodes.is_name(base) and read.find(spell(base)) is None:  # as in J^{ij}
        member = (
            _family(read, base, "superscript", [script])
            if script.kind in ("product", "list", "symbol")
            else None
        )
        if member is not None:
            return member
    if nodes.is_name(node) and not parts and read.find(script.text) is None:
        return read.unknown(node)
    if script.kind == "list" and nodes.is_name(base):  # a label, as in J^{00,S}
        return read.unknown(node)
    if (swapped := _entry_of_power(read, node)) is not None:
        return read(swapped)
    if re.fullmatch("[1-3]{2}", script.text) and nodes.is_name(base) and read.could_be_partitioned(base):
        return read.unknown(node)  # a block of an inverse, such as S^{12}
    if script.kind == "mark":
        return read.out_of_scope(node, f"the superscript {script.text}")
    if _is_transpose_mark(read, script, base):
        return read.transposed(base)
    if script.kind == "neg" and _is_transpose_mark(read, bare(script.args[0]), base):
        return Expr("transpose", Expr("inverse", read(base)))
    if script.kind == "neg" and script.args[0].text == "1":
        return Expr("inverse", read(base))
    return _of_declared_square(read, base, script) or Expr("power", read(base), read(script))


def _entry_of_power(read: Resolver, node: Node) -> Node | None:
    """A^{-1}_{ij}, with the superscript typed first, is an entry of the inverse."""
    entry, script = node.args[0], node.args[-1]
    if entry.kind != "sub" or script.start > entry.args[1].start or read.known(entry):
        return None
    matrix = read.find(spell(entry.args[0]))
    is_matrix = matrix is not None and matrix.term is not None and UNIT not in matrix.shape
    if not is_matrix and not (nodes.is_bracket(entry.args[0], "([") and spell(script) == "-1"):
        return None
    if script.kind == "number" and not read.either("A^2_{ij}"):
        return None
    raised = nodes.made("group", node._replace(args=(entry.args[0], script)), text="(")
    return entry._replace(args=(raised, *entry.args[1:]))


def _of_declared_square(read: Resolver, base: Node, script: Node) -> Expr | None:
    """σ⁴ or σ⁻², where σ² is the variable itself."""
    digits = script.args[0] if script.kind == "neg" else script
    if digits.kind != "number" or not digits.text.isdigit() or not nodes.is_name(base):
        return None
    square = read.find(spell(nodes.made("sup", base, nodes.made("number", text="2"))))
    if square is None or int(digits.text) % 2:
        return None
    half = number(int(digits.text) // 2)
    return Expr("power", named(square), Expr("neg", half) if script.kind == "neg" else half)


def _is_transpose_mark(read: Resolver, script: Node, base: Node) -> bool:
    if script.kind != "symbol" or script.text not in ("T", "t", r"\top"):
        return script.kind == "transpose" and script.args[0].kind == "missing"
    if script.text in read.local or base.kind == "number" or (base.text == "e" and read.is_free("e")):
        return False
    if read.find(script.text) is None and script.text not in read.lexicon().sizes:
        return True
    letter = read.find(spell(base)) if nodes.is_name(base) else None
    if letter is not None and letter.term is not None and not letter.shape.is_square:
        return True
    if letter is not None and letter.shape == SCALAR:
        return False
    if letter is None and _is_a_number(read, base, may_have_matrices=script.text == "t"):
        return False
    return read.either(f"^{script.text}") != (script.text == "T")


def _is_a_number(read: Resolver, base: Node, *, may_have_matrices: bool) -> bool:
    """Whether nobody would transpose this. In (xᵀy)ᵀ, the scalar is made of vectors, and somebody may."""
    expr = read(base)
    parts = list(expr.walk())
    if any(part.op in ("block", "table", "identity", "ones", "zeros") for part in parts):
        return False
    letters = list(filter(None, map(variables.letter_of, parts)))
    entries = {id(part.args[0]) for part in parts if part.op == "select" and part.args[0].shape.cols == UNIT}
    whole = (part for part in parts if variables.letter_of(part) and id(part) not in entries)
    if all(read.shapes.visit(part) == SCALAR for part in whole) and all(part.op != "span" for part in parts):
        return True
    if not may_have_matrices or not all(letter.term for letter in letters):
        return False
    return read.shapes.shape(read.shapes.visit(expr)) == SCALAR
