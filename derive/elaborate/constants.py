"""Relations that hold up to a constant: ∝, "+ const", and equations between antiderivatives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import laws, variables
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, named, number
from derive.elaborate.expressions.nodes import bare, core
from derive.elaborate.expressions.resolver import Resolver
from derive.syntax import Node, spell
from derive.terms import SCALAR, UnsupportedError, fresh, is_equation

_CONSTANT = (r"\mathrm{const}", r"\mathrm{constant}", r"\mathrm{Const}")
_OF_INTEGRATION = re.compile(r"[CcK](_\d|')?")


class _Call(NamedTuple):
    """What stands before and after the bar or the semicolon of a call."""

    points: Sequence[Node]
    parameters: Sequence[Node]


def without_constant(node: Node) -> Node:
    if node.kind != "add":
        return node
    kept = [term for term in node.args if not _is_constant(term)]
    return node if len(kept) == len(node.args) or not kept else node._replace(args=tuple(kept))


def _is_constant(term: Node) -> bool:
    return core(term.args[0] if term.kind == "neg" else term).text in _CONSTANT


def named_by_constant(*sides: Node) -> Sequence[Node]:
    """The letters in the subscript of a "const"."""
    terms = (term for side in sides for term in _summands(side))
    return next(
        (
            term.args[1:]
            for term in terms
            if term.kind == "sub" and _is_constant(term) and term.args[1].kind != "number"
        ),
        (),
    )


def varying(read: Resolver, head: Node, right: Node, names: Sequence[Node] = ()) -> list[Letter]:
    """The variables of a chain that begins with `head`. The range of each is noted in `read.granted`."""
    found = []
    for name in names or _names(read, head, right):
        expr = read(name)
        is_itself = expr.op == "letter" and not read.is_drawn(expr)
        found.append(letter := expr.data if is_itself else variables.variable(read, name))
        assumed = (b for b in variables.assumed_bounds(read, letter) if not is_equation(b))
        if bounds := [*variables.declared_bounds(read, letter), *assumed]:
            own = read.term(named(letter))
            twin = fresh(own, [own])
            if read.find(twin.name) is None:
                read.granted[twin] = [variables.moved(bound, {own: twin}) for bound in bounds]
            read.granted[own] = [] if is_itself else list(bounds)
    return found


def _names(read: Resolver, head: Node, right: Node) -> Sequence[Node]:
    """The b of p(b | y), the letter that has a prior, or the only letter."""
    if (whole := _as_call(head)) and _are_variables(read, whole.points):
        is_likelihood = _is_density(head) and _are_variables(read, whole.parameters)
        if is_likelihood and not any(read.is_drawn(read(name)) for name in whole.parameters):
            used = [name for name in whole.parameters if spell(name) in nodes.spellings([right])]
            lacks_points = read.is_loose and {*map(spell, whole.points)}.isdisjoint(nodes.spellings([right]))
            if used and (lacks_points or read.either("∝ in the parameter")):
                return used
        return whole.points
    calls = [call for call in _calls(head) if read.reads_analysis]
    points = {spell(name): name for call in calls for name in call.points if _are_variables(read, [name])}
    parameters = nodes.spellings(name for call in calls for name in call.parameters)
    on_right = _as_call(right) if _is_density(right) and read.reads_analysis else None
    likelihood = {spell(name): name for call in calls for name in call.parameters if not points}
    for found in (
        on_right.points if on_right else (),
        [name for spelled, name in points.items() if spelled in parameters],
        list(points.values() or likelihood.values()),
    ):
        if len(found) == 1 and _are_variables(read, found):
            return found
    parts = list(read(head).walk())
    letters = {part.data.name: None for part in parts if part.op == "letter" and not part.data.is_count}
    if len(letters) != 1 or any(part.op == "member" and part.data[1] != "call" for part in parts):
        raise NotationError("nothing tells the variable in which this holds up to a constant")
    (name,) = letters
    written = (part for part in head.walk() if spell(part) == name)
    return [next(written, nodes.made("symbol", text=name))]


def _are_variables(read: Resolver, names: Sequence[Node]) -> bool:
    """Whether each is a letter of its own, and no entry or member."""
    indices = nodes.Lexicon(names).scripts
    is_plain = all(nodes.is_name(name) or read.find(spell(name)) for name in names)
    is_free = all(read.find(spell(name)) or indices.isdisjoint(nodes.symbols(name)) for name in names)
    return (
        bool(names)
        and is_plain
        and (is_free or not read.reads_analysis)
        and all(read(name).op == "letter" for name in names)
    )


def _as_call(node: Node) -> _Call | None:
    """The call that this is, or that it is the logarithm of."""
    *function, bracket = nodes.factors(bare(node))
    function = [part for part in function if (part.kind, part.text) != ("operator", "log")]
    is_word = len(nodes.letter_run(function, 0)) == len(function)
    if not function or not nodes.is_bracket(bracket, "(") or not nodes.is_name(function[-1]):
        return None
    if not is_word and any(core(part).kind in ("group", "big") for part in function):
        return None
    return _Call(*nodes.halves(bracket.args[0]))


def _is_density(node: Node) -> bool:
    written = laws.named_law(node)
    return bool(written and written.point) or any(
        spell(part) in ("p", r"\mathrm{p}") for part in nodes.factors(node)[-2:-1]
    )


def _calls(node: Node) -> Iterator[_Call]:
    """The densities in it."""
    for product in (part for part in node.walk() if part.kind == "product"):
        for head, after in zip(product.args, map(core, product.args[1:]), strict=False):
            if nodes.is_bracket(after) and (after.args[0].kind in ("given", "semicolon") or head.text == "p"):
                yield _Call(*nodes.halves(after.args[0]))


def slopes(read: Resolver, left: Node, right: Node, chain: Sequence[Node]) -> tuple[Expr, Expr] | None:
    """The derivatives of the two sides, if their integrals without limits are antiderivatives."""
    if not read.reads_analysis:
        return None
    have_constants = all(_OF_INTEGRATION.fullmatch(spell(_summands(side)[-1])) for side in (left, right))
    searched = (left, right, *chain) if have_constants else (left, right)
    integrals = [part for side in searched for part in side.walk() if has_no_limits(part)]
    if not integrals or any(map(_is_normalised, (left, right))):
        return None
    name = integrals[0].args[3]
    letter = variables.variable(read, name, SCALAR)
    if (
        letter.value_of
        or read.shapes.shape(letter.shape) != SCALAR
        or any(_has_joint_density(read, integral) for integral in integrals)
    ):
        return None
    sides = [_without_constant_of_integration(read, side) for side in (left, right)]
    has_constant = any(
        _without_constant_of_integration(read, side) is not side for side in (left, right, *chain)
    )
    if not has_constant and not any(_depends(read, side, letter) for side in (left, right, *chain)):
        are_alike = all(_has_integral(term) for side in sides for term in _summands(side))
        if not are_alike or not read.either("∫ without limits"):
            return None
    if any(list(map(spell, integral.args[3:])) != [letter.name] for integral in integrals):
        raise UnsupportedError("an equation between antiderivatives in different variables")

    def marked(node: Node) -> Node | None:
        if not has_no_limits(node):
            return None
        if _has_integral(node.args[2]):
            raise UnsupportedError("an antiderivative of an antiderivative")
        return read.standing_for(Expr("antiderivative", read(node.args[2])))

    with read.binding(letter):
        first, second = (_slope(read, read(nodes.rewritten(side, marked)), letter) for side in sides)
    return first, second


def has_no_limits(node: Node) -> bool:
    return node.kind == "integral" and node.args[0].kind == node.args[1].kind == "missing"


def _has_integral(node: Node) -> bool:
    return any(map(has_no_limits, node.walk()))


def _is_normalised(side: Node) -> bool:
    """Whether an integral without limits is a divisor, and so is over the whole range."""
    return any(part.kind == "frac" and _has_integral(part.args[1]) for part in side.walk())


def _has_joint_density(read: Resolver, integral: Node) -> bool:
    calls = nodes.letters_with_next(integral.walk())
    return any(
        (head.text == "p" or read.is_density(head.text))
        and nodes.is_bracket(after)
        and nodes.are_arguments(after)
        for head, after in calls
    )


def _summands(side: Node) -> Sequence[Node]:
    return side.args if side.kind == "add" else (side,)


def _without_constant_of_integration(read: Resolver, side: Node) -> Node:
    side = without_constant(side)
    name = spell(side.args[-1]) if side.kind == "add" else ""
    is_constant = _OF_INTEGRATION.fullmatch(name) and read.find(name) is None
    return side._replace(args=side.args[:-1]) if is_constant else side


def _depends(read: Resolver, side: Node, variable: Letter) -> bool:
    """Whether the variable is free in the side, itself or through another letter."""
    if nodes.mentions(side, variable.name):
        return True
    letters = (read.find(name) for name in nodes.spellings([side]) if nodes.mentions(side, name))
    terms = (letter.term for letter in letters if letter and letter.term and not letter.parameters)
    own = variable.term
    return own is not None and any(own in read.as_function_of(own, term).free for term in terms)


def _slope(read: Resolver, expr: Expr, variable: Letter) -> Expr:
    """The derivative of a sum of multiples of antiderivatives and of other terms."""
    holders = [arg for arg in expr.args if any(part.op == "antiderivative" for part in arg.walk())]
    if expr.op == "antiderivative":
        return expr.args[0]
    if not holders:
        return (
            Expr("derivative", expr, named(variable), named(variable))
            if expr.args or expr.op != "term"
            else number(0)
        )
    if expr.op in ("add", "neg"):
        return Expr(expr.op, *(_slope(read, arg, variable) for arg in expr.args))
    own = read.term(named(variable))
    others = (read.as_function_of(own, read.term(arg)) for arg in expr.args if arg not in holders)
    is_multiple = len(holders) == 1 and (
        expr.op == "mul" or (expr.op == "div" and holders[0] is expr.args[0])
    )
    if not is_multiple or any(own in other.free for other in others):
        raise UnsupportedError("a function of an antiderivative")
    return Expr(
        expr.op,
        *(_slope(read, arg, variable) if arg in holders else arg for arg in expr.args),
        data=expr.data,
    )
