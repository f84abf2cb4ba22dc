"""Definitions: which side names a new quantity, a family or a function, and what it then stands for."""

from __future__ import annotations

from typing import NamedTuple

from derive.document import nodes
from derive.document.expr import Letter, NotationError, Style, UndeclaredError
from derive.document.lowering import Lowering
from derive.document.nodes import Lexicon, bare, family_key, items
from derive.document.resolve import Resolver
from derive.document.scope import Scope
from derive.document.sums import mentions
from derive.document.unifier import is_open
from derive.read import Node, spell
from derive.terms import UNIT, Definition, Shape, Term, build

_CUSTOMARY_INDICES = ("i", "j")


class Name(NamedTuple):
    """What a side would introduce."""

    text: str
    stem: str  # its plain letter
    style: Style | None = None
    parameters: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.text if self.style is None else family_key(self.text, self.style, len(self.parameters))


def name_of(read: Resolver, side: Node, body: Node | None, *, words: int = 2) -> Name | None:
    """`words` is the least number of italic letters that can make one name."""
    side = bare(side)
    stem = next(nodes.symbols(side), "")
    factors = nodes.factors(side)
    is_call = len(factors) > 1 and nodes.is_bracket(factors[-1], "(")
    head = factors[:-1] if is_call else factors
    if len(head) > 1:
        word = nodes.letter_run(head, 0)
        if len(word) != len(head) or len(word) < words or all(map(read.find, word)):
            return None
        head, stem = (nodes.with_core(head[-1], nodes.made("symbol", text=word)),), word[0]
    if is_call:
        return _function(read, head[0], factors[-1], stem)
    side = head[0]
    if side.kind == "sup" and spell(side.args[1]) == "2" and nodes.is_name(side.args[0]):
        root = name_of(read, side.args[0], body)
        is_new = root is not None and root.style is None and not is_known(read, side.args[0], root)
        return Name(spell(side), stem) if is_new else None
    if not nodes.is_name(side):
        return None
    if parts := nodes.member_parts(side):
        scripts = nodes.split_indices(parts[2])
        letters = tuple(script.text for script in scripts if _is_parameter(read, script, body))
        if len(set(letters)) == len(scripts):
            return Name(spell(parts[0]), stem, parts[1], letters)
    return Name(spell(side), stem)


def is_known(read: Resolver, side: Node, name: Name) -> bool:
    """Whether the side has a meaning already, as a name, an entry or a customary symbol."""
    if read.find(name.key) is not None:
        return True
    try:
        read(side)
    except UndeclaredError:
        return False
    return True


def _function(read: Resolver, head: Node, bracket: Node, stem: str) -> Name | None:
    if not nodes.is_name(head):
        return None
    arguments = items(bracket.args[0])
    names = tuple(map(spell, arguments))
    is_plain = all(
        nodes.is_name(argument) or read.find(name) for argument, name in zip(arguments, names, strict=True)
    )
    return Name(spell(head), stem, "call", names) if is_plain and len(set(names)) == len(names) else None


def _is_parameter(read: Resolver, script: Node, body: Node | None) -> bool:
    if script.kind != "symbol" or "{" in script.text:
        return False
    name, known = script.text, read.find(script.text)
    if known is not None and not known.is_count:
        return False
    if body is None:
        is_index = name in read.lexicon().bound or name in _CUSTOMARY_INDICES
        return known.is_index if known else is_index and name not in read.lexicon().sizes
    own = Lexicon([body])
    is_size = known is not None and not known.is_index and name not in read.lexicon().bound
    return mentions(body, name) and not is_size and name not in own.sizes


def parameters(read: Resolver, name: Name) -> tuple[Letter, ...]:
    if name.style != "call":
        return tuple(Letter.of(build.index(letter), extent=read.fresh()) for letter in name.parameters)
    found = []
    for letter in name.parameters:
        known = read.find(letter)
        if known is None:
            found.append(Letter(letter, Shape(read.fresh(), UNIT)))
        elif known.is_count:
            found.append(Letter.of(build.index(letter)))
        else:
            found.append(known)
    return tuple(found)


def introduce(scope: Scope, name: Name, shape: Shape, letters: tuple[Letter, ...] = ()) -> Term:
    head = scope.symbol(name.text, shape)
    letter = Letter.of(head, letters)
    scope.introduce(name.key, letter, name.stem)
    if name.style == "call":  # written without its arguments, a function has its own
        scope.introduce(name.text, letter, name.stem)
    return head


def define(read: Resolver, scope: Scope, name: Name, body: Node) -> Definition:
    outside = (read.find(parameter) for parameter in name.parameters)
    if name.style == "call" and any(known and known.term in scope.definitions for known in outside):
        # MSE(b), for a b that is defined, names one value and not a function.
        name = Name(f"{name.text}({', '.join(name.parameters)})", name.stem)
    letters = parameters(read, name)
    with read.binding(*letters):
        expr = read(body)
    if any(part.op == "pm" for part in expr.walk()):
        raise NotationError("a definition cannot have ±")
    if read.is_open:
        read.shapes.visit(expr)
        read.shapes.settle()
    lower = Lowering(read.shapes)
    value, variables = lower(expr), tuple(map(lower.letter, letters))
    if loose := [free.name for free in value.free if free.op == "index" and free not in variables]:
        raise NotationError(f"the index {loose[0]} is free on one side of a definition only")
    extents = (None if letter.extent is None else read.shapes.find(letter.extent) for letter in letters)
    settled = tuple(
        Letter.of(variable, extent=None if extent is None or is_open(extent) else extent)
        for variable, extent in zip(variables, extents, strict=True)
    )
    return Definition(introduce(scope, name, value.shape, settled), value, variables)
