"""Unknown quantities and functions for what is out of scope, so that the algebra around it is checked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import binders, nodes
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, named
from derive.elaborate.expressions.nodes import is_bold, is_transposed, looks_like_matrix
from derive.syntax import Node, spell
from derive.terms import SCALAR, UNIT, Origin, Shape, UnsupportedError

if TYPE_CHECKING:
    from derive.infer.letters import Letters

EXPONENTIAL = r"\mathrm{exp}"  # of what may be a matrix


class Atoms:
    def __init__(self, read: Letters) -> None:
        self.read = read
        self.chain = ""  # names the chain being read
        self._occurrences: Counter[str] = Counter()

    def begin_side(self) -> None:
        self._occurrences.clear()

    def _occurrence(self, text: str) -> str:
        """A key by which the first O(x) of a side is the first of each side of its chain, and no other."""
        self._occurrences[text] += 1
        return f"{self.chain} {self._occurrences[text]}"

    def atom(self, node: Node, *, is_definable: bool = False) -> Expr:
        """A quantity that is equal to itself wherever it is written alike."""
        read, arguments = self.read, self._arguments(node)
        places = {letter.text: f"§#{at}" for at, letter in enumerate(self._changing(node))}
        text = re.sub(r"§\d+", lambda made: places.get(made[0], "§"), spell(node))
        key = f"{text} opaque {len(arguments)}"
        if binders.is_unspecified(node):
            key, is_definable = f"{key} {self._occurrence(text)}", False
        letter = read.find(key) or read.introduce(key, text, self._shape(node))
        read.opaque.add(letter)
        if not is_definable:
            read.nameless.add(letter)
        return Expr("member", *arguments, data=(letter, "call", None)) if arguments else named(letter)

    def _shape(self, node: Node) -> Shape:
        read = self.read
        if nodes.is_name(node):
            return read.likely_shape(spell(node), is_entry=not is_bold(spell(node)))
        if binders.is_unspecified(node) and node.kind != "integral":  # an O(·) has the shape of any sum
            return Shape(read.fresh(), read.fresh())
        is_operation = node.kind in ("matrix", "group", "sup") and looks_like_matrix(node)
        if is_operation or read.survey.has_matrix(node) or not read.is_guessing:
            return Shape(read.fresh(wide=True), read.fresh(wide=True))
        return Shape(read.fresh(), UNIT)

    def _arguments(self, node: Node) -> list[Expr]:
        read = self.read
        return [
            read.member_index(x) if x.text in read.survey.indices else read(x) for x in self._changing(node)
        ]

    def _changing(self, node: Node) -> list[Node]:
        """The letters in an atom for which something else may be put."""
        changing = self.read.survey.parameters | self.read.local.keys()
        if not any(part.kind == "big" or r"\sum" in part.text for part in node.walk()):
            changing |= self.read.survey.indices
        names = dict.fromkeys(nodes.symbols(node))
        return [nodes.made("symbol", text=name) for name in names if name in changing or "§" in name]

    def bound(self, binder: binders.Binder) -> Expr:
        """An unknown function of the body, in which the variables are letters of this operator alone."""
        read, name = self.read, binder.head.text
        variables = {spell(each): self._variable(spell(each), binder) for each in binder.variables}
        try:
            with read.binding(*variables.values()):
                body = read(nodes.with_letters(binder.body, variables))
        except (NotationError, UnsupportedError):
            return self.atom(nodes.joined([binder.head, binder.body]))
        shape = next(iter(variables.values())).shape if binder.gives_variable else read.shapes.visit(body)
        key = self._occurrence(name + spell(binder.body)) if binder.is_indefinite else ""
        return self._function(name, [*self._arguments(binder.head), body], shape, key)

    def _variable(self, name: str, binder: binders.Binder) -> Letter:
        read, key = self.read, f"{name} bound by {binder.head.text}"
        if (letter := read.find(key)) is None or letter.name != name:
            free = read.names(name)
            shape = free.shape if free else read.likely_shape(name)
            letter = read.introduce(key, name, SCALAR if binder.is_on_line and not is_bold(name) else shape)
            read.opaque.add(letter)
        return letter

    def exponential(self, script: Node) -> Expr:
        """Of a matrix times numbers, as in e^{At}, or of a number, as in e^{xᵀAx}."""
        read, factors = self.read, nodes.factors(script.args[0] if script.kind == "neg" else script)
        if not any(is_transposed(factor) or factor.kind == "prime" for factor in factors):
            for factor in factors:
                if nodes.is_name(factor) and not read.survey.has_matrix(factor):
                    read.shapes.same(read.shapes.visit(read(factor)), SCALAR)
        power = read(script)
        return self._function(EXPONENTIAL, [power], read.shapes.visit(power))

    def _function(self, name: str, arguments: Sequence[Expr], shape: Shape, key: str = "") -> Expr:
        """An unknown function, which is the same wherever it has this key and this shape."""
        tags = self.read.tags.setdefault(name, {})
        tag = tags.setdefault(f"{key} function {len(arguments)}", len(tags))
        letter = Letter(name, shape, tag=tag, origin=Origin.INFERRED)
        self.read.opaque.add(letter)
        self.read.nameless.add(letter)
        return Expr("member", *arguments, data=(letter, "call", None))
