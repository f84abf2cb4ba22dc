"""Definitions: which side names a new quantity, a family or a function, and what it then stands for."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import variables
from derive.elaborate.expressions.builders import NO_LIMITS
from derive.elaborate.expressions.expr import Letter, NotationError, Style, UndeclaredError
from derive.elaborate.expressions.lowering import Lowering
from derive.elaborate.expressions.nodes import Lexicon, bare, family_key, mentions
from derive.elaborate.expressions.operators import operator_of
from derive.elaborate.expressions.resolver import Resolver
from derive.elaborate.expressions.unifier import is_open
from derive.elaborate.laws.customary import is_of_a_law, is_redefined
from derive.elaborate.scope import Scope
from derive.elaborate.sites import Site
from derive.elaborate.statements import EQUALS, are_events
from derive.syntax import Node, spell
from derive.terms import (
    MATRIX_FUNCTIONS,
    SCALAR,
    UNIT,
    Definition,
    Shape,
    Term,
    UnsupportedError,
    build,
    substitute,
    subterms,
)

_CUSTOMARY_INDICES = ("i", "j")
_OTHER_INDICES = ("k", "l", "m", "n", "t")
_POINT = re.compile(r"[abc]|.+[_^].+|\\(hat|bar|tilde)\{.+")
_LACKING_SCRIPTS = ("+", "-", "dagger", r"\mathrm{H}")
_LACKING_FUNCTIONS = tuple(rf"\mathrm{{{word}}}" for word in ("cof", "pinv", "eig", "erf", "perm"))


class Name(NamedTuple):
    """What a side would introduce."""

    text: str
    stem: str  # its plain letter
    style: Style | None = None
    parameters: tuple[str, ...] = ()
    before_bar: int = 0  # how many of them stand before a bar or a semicolon, if there is one

    @property
    def key(self) -> str:
        return (
            family_key(self.text, self.style, len(self.parameters), self.before_bar)
            if self.style
            else self.text
        )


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
        letters = tuple(
            script.text for script in scripts if _is_parameter(read, spell(parts[0]), script, body)
        )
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
    before, after = nodes.halves(bracket.args[0])
    if after and nodes.core(head).text in ("p", "P"):  # its letters tell which density it is
        return None
    arguments = (*before, *after)
    names = tuple(map(spell, arguments))
    is_plain = all(
        nodes.is_name(argument) or read.find(name) for argument, name in zip(arguments, names, strict=True)
    )
    if not is_plain or len(set(names)) < len(names):
        return None
    return Name(spell(head), stem, "call", names, len(before) if after else 0)


def _is_parameter(read: Resolver, base: str, script: Node, body: Node | None) -> bool:
    if script.kind != "symbol" or "{" in script.text:
        return False
    name, known = script.text, read.find(script.text)
    if known is not None and not known.is_count:
        return False
    if body is None:
        is_index = name in read.lexicon().bound or name in _CUSTOMARY_INDICES
        is_index = is_index or (
            name in _OTHER_INDICES and base in read.lexicon().indexed and not read.find(base)
        )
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
    if name.style == "call":  # written without its arguments, a function has its own
        scope.introduce(name.text, letter, name.stem)
    scope.introduce(name.key, letter, name.stem)
    return head


def declare(read: Resolver, scope: Scope, name: Name, shape: Shape) -> Term:
    """The new symbol, or the general member of the new family. A scalar xᵢ beside a vector x is its entry."""
    terms = [Lowering(read.shapes).letter(letter) for letter in parameters(read, name)]
    numbered = re.fullmatch(r"(.+)_\{?([1-9])([1-9])?\}?", name.text)
    if shape == SCALAR and (name.style == "subscript" or (numbered and not name.style)):
        whole = read.find(numbered[1] if numbered and not name.style else name.text)
        at = (
            terms or [build.number(int(digit)) for digit in numbered.groups()[1:] if digit]
            if numbered
            else terms
        )
        if whole and whole.term and not whole.parameters and len(at) == _order(whole.shape):
            return build.entry(whole.term, *([build.ONE, *at] if whole.shape.rows == UNIT else at))
    if name.style is None and (order := _order(shape)):
        scope.hide_scalars(_entry_names(name.text, order))
    head = introduce(scope, name, shape, tuple(map(Letter.of, terms)))
    return build.apply(head, *terms, style=name.style) if name.style else head


@lru_cache(maxsize=256)
def _entry_names(name: str, order: int) -> tuple[str, ...]:
    digits = ("".join(at) for at in product("123456789", repeat=order))
    entries = (f"{name}_{at}" if order == 1 else f"{name}_{{{at}}}" for at in digits)
    return family_key(name, "subscript", order), *entries


def _order(shape: Shape) -> int:
    """The number of indices on an entry."""
    return sum(side != UNIT for side in shape)


def as_sequence(read: Resolver, scope: Scope, name: Name, value: Term) -> Definition | None:
    """Defines Sₙ for every n, so that Sₙ₊₁ has a meaning, if the value is a function of the size n."""
    base, _, script = name.text.rpartition("_")
    letter = read.find(script) if base and name.style is None else None
    if letter is None or letter.term is None or letter.term.op != "size":
        return None
    index = build.index(script)
    try:
        body = _in_index(scope, value, index)
    except UnsupportedError:
        return None
    if index not in body.free or read.find(family_key(base, "subscript", 1)) or read.find(base):
        return None
    head = introduce(scope, Name(base, name.stem, "subscript", (script,)), value.shape, (Letter.of(index),))
    return Definition(head, body, (index,))


def _in_index(scope: Scope, value: Term, index: Term) -> Term:
    """The value as a function of the size that has this index's name, also within the definitions in it."""
    size = build.size(index.name)
    if size not in scope.linked(value.free):
        return value
    value = scope.as_function_of(size, value)
    if any(size.name in side.names for part in subterms(value) for side in part.shape):
        raise UnsupportedError(f"a function of the dimension {size.name}")
    return substitute(value, {size: index})


def new_name(read: Resolver, scope: Scope, site: Site) -> tuple[Name, Node] | None:
    """The name that an equation defines by having it alone on a side, and the other side."""
    if site.op not in EQUALS or are_events(read, site.left.node, site.right.node):
        return None
    sides = [(site.left.node, site.right.node), (site.right.node, site.left.node)]
    for side, body in reversed(sides) if site.op == "=:" else sides:
        name = name_of(read, side, body, words=3)
        is_forced = site.op in (":=", "=:") and side is sides[site.op == "=:"][0]
        if name is None or not _is_new(read, scope, side, name, body, is_forced):
            continue
        site.require_exact()
        if site.sign.note == "?":
            raise UnsupportedError("a question about a new name")
        if any(part.kind in ("pm", "mp") for part in body.walk()):
            if name.stem != name.text and read.find(name.stem):  # x₁,₂ names the roots of an equation on x
                raise UnsupportedError("a name for two values")
            raise UndeclaredError(f"{name.text} is not declared")
        if not is_forced and (_has_usual_meaning(read, side) or _is_rate(read, scope, side)):
            raise UnsupportedError(f"`{spell(side)}`, unless `let` defines it,")
        if not is_forced and (term := _general_term(read, scope, side, body)):
            raise UnsupportedError(f"`{spell(side)}`, as `let` has made {term} one quantity and no sequence,")
        is_general = is_forced or bool(site.chain.conditions)
        return (name if is_general or not _is_at_a_point(name, body) else _one_value(name)), body
    return None


def _general_term(read: Resolver, scope: Scope, side: Node, body: Node) -> str | None:
    """The declared uₖ of which uₙ = n, u₃ = 3u₁ or y = u₃ may speak, and so define nothing."""
    if side.kind != "sub":
        return None
    base, script = spell(side.args[0]), bare(side.args[1])
    members = (part for part in body.walk() if part.kind == "sub" and spell(part.args[0]) == base)
    is_general = nodes.is_name(body) or not all(read.find(spell(part)) for part in members)
    is_member = script.kind == "number" and is_general
    count = read.find(spell(script))
    if not is_member and not (count and count.is_count):
        return None
    letters = filter(None, (read.find(f"{base}_{index}") for index in "klmnt"))
    return next((letter.name for letter in letters if letter.term not in scope.definitions), None)


def _is_at_a_point(name: Name, body: Node) -> bool:
    """Whether this is like f(x₀) = 0 or f(a) = b, which gives one value and no constant function."""
    if name.style != "call" or any(
        spell(part) in name.parameters for part in body.walk() if nodes.is_name(part)
    ):
        return False
    return any(_POINT.fullmatch(parameter) for parameter in name.parameters)


def _one_value(name: Name) -> Name:
    return Name(f"{name.text}({', '.join(name.parameters)})", name.stem)


def is_result(scope: Scope, site: Site, name: Name) -> bool:
    """Whether a new name's equation is a conclusion: after ⇒, or a limit S_∞."""
    if site.op != "=" or site.sign.note:
        return False
    base, _, script = name.text.partition("_")
    script = script.strip("{}")
    if script == r"\infty" and family_key(base, "subscript", 1) in scope.names:
        return True
    return site.is_implied


def _is_new(read: Resolver, scope: Scope, side: Node, name: Name, body: Node, is_forced: bool) -> bool:
    if is_forced and (name.style is not None or bare(side).kind != "sub" or read.find(name.key)):
        known = read.find(name.key)
        return known is None or known.term in scope.definitions
    if not is_known(read, side, name):
        if name.style == "call" and is_of_a_law(scope, side):
            raise NotationError(f"`{spell(side)}` is given by a law, and its argument is not declared")
        return True
    is_left_call = name.style == "call" and side.start < body.start
    if (
        is_left_call
        and not any(map(read.find, (name.key, name.text, name.stem)))
        and is_redefined(side, body)
    ):
        return True
    if side.kind == "sup" and spell(side.args[1]) == "+" and read.find(name.key) is None:
        vector = read.find(spell(side.args[0]))  # x⁺ is the next x more often than a pseudo-inverse
        if vector is not None and UNIT in vector.shape:
            return read.shapes.shape(read.shapes.visit(read(body))) == vector.shape
    is_own = nodes.core(side).text == "I" and not any(map(read.find, (name.key, "I")))
    if is_own and side.start < body.start and any(part.kind == "integral" for part in body.walk()):
        return read.shapes.shape(read.shapes.visit(read(body))) == SCALAR  # the name of an integral
    if side.text == "e" and read.find("e") is None:  # the name of a residual, unless a limit gives it
        return side.start < body.start and not any(part.kind == "big" for part in body.walk())
    # One subscript on a matrix makes a row, or a name if the other side is no such row.
    side = bare(side)
    matrix = read.find(spell(side.args[0])) if side.kind == "sub" and not read.find(name.key) else None
    if matrix is None or UNIT in matrix.shape or len(nodes.split_indices(side.args[1:], True)) > 1:
        return False
    row, other = read(side), read(body)
    return read.shapes.visit(row) != read.shapes.shape(read.shapes.visit(other)) and other.op != "term"


def _has_usual_meaning(read: Resolver, side: Node) -> bool:
    """Whether the side is an operation and no new name, be it one that derive lacks, such as A⁺ or f‴."""
    if operator_of(read, nodes.factors(bare(side)), 0) in MATRIX_FUNCTIONS:
        return True
    head = bare(nodes.factors(bare(side))[0])
    if head.text in _LACKING_FUNCTIONS:
        return head is not bare(side)
    letter = read.find(re.sub(r"^\\d?dot\{(.*)\}$", r"\1", nodes.core(head).text))
    script = bare(head.args[1]) if head.kind in ("sub", "sup") else None
    if letter is None or not letter.parameters:
        is_marked = head.kind == "sup" and script is not None and script.text in _LACKING_SCRIPTS
        return is_marked and letter is not None and UNIT not in letter.shape
    if script is None:
        return head.kind == "prime" or "dot{" in head.text
    if head.kind == "sup":
        return nodes.is_bracket(script, "(")
    return {*nodes.symbols(script)} <= {p.name for p in letter.parameters} and script.kind != "number"


def _is_rate(read: Resolver, scope: Scope, side: Node) -> bool:
    """Whether the side is y′ or ẏ, for a scalar y that is defined."""
    base = re.fullmatch(r"\\d?dot\{(.*)\}|([^']*)'+", spell(side))
    letter = read.find(base[1] or base[2]) if base else None
    return letter is not None and letter.shape == SCALAR and letter.term in scope.definitions


def with_fixed_arguments(read: Resolver, scope: Scope, name: Name) -> Name:
    """MSE(b), for a b that is defined, names one value and not a function."""
    outside = (read.find(parameter) for parameter in name.parameters)
    if name.style == "call" and any(known and known.term in scope.definitions for known in outside):
        return _one_value(name)
    return name


def value_of(read: Resolver, scope: Scope, name: Name, body: Node) -> tuple[Term, tuple[Letter, ...]]:
    """What the name is to stand for, and its parameters."""
    letters = parameters(read, name)
    with read.binding(*letters):
        expr = read(body)
    if any(part.op == "pm" for part in expr.walk()):
        raise NotationError("a definition cannot have ±")
    if any(
        part.data == NO_LIMITS and part.args[1].data in letters
        for part in expr.walk()
        if part.op == "integral"
    ):
        raise UnsupportedError("a function that is defined as an antiderivative")
    for at, letter in enumerate(letters):
        expr, variable = variables.as_function_of_value(read, expr, letter)
        letters = (*letters[:at], variable, *letters[at + 1 :])
    if read.is_open:
        read.shapes.visit(expr)
        read.shapes.settle()
    lower = Lowering(read.shapes)
    value, terms = lower(expr), tuple(map(lower.letter, letters))
    for index in (term for term in terms if term.op == "index"):
        value = _in_index(scope, value, index)
    if loose := [free.name for free in value.free if free.op == "index" and free not in terms]:
        raise NotationError(f"the index {loose[0]} is free on one side of a definition only")
    extents = (None if letter.extent is None else read.shapes.find(letter.extent) for letter in letters)
    return value, tuple(
        replace(
            Letter.of(term),
            extent=None if extent is None or is_open(extent) else extent,
            bounds=letter.bounds,
        )
        for term, letter, extent in zip(terms, letters, extents, strict=True)
    )
