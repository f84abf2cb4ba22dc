"""Integrals, and the bracket [F(x)]ₐᵇ: their variables and their ranges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import conditions, variables
from derive.elaborate.expressions.builders import NO_LIMITS
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, fixed, named, number
from derive.elaborate.expressions.nodes import bare
from derive.syntax import Node, spell
from derive.terms import SCALAR, Property, Relation, Shape, Term, UnsupportedError, build, calculus

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver


def integral(read: Resolver, node: Node) -> Expr:
    """The first differential belongs to the innermost integral."""
    lower, upper, body, *names = map(bare, node.args)
    read.integrated.update(map(spell, names))
    if upper.kind != "missing":
        lower, upper = _limit(lower, names[0]), _limit(upper, names[0])
        if len(names) > 1 and not (nodes.is_infinity(lower) and nodes.is_infinity(upper)):
            raise UnsupportedError("one pair of limits for several variables")
    elif (ends := conditions.interval_ends(nodes.core(lower))) is not None:
        lower, upper = ends
    shape = SCALAR if upper.kind != "missing" or len(names) > 1 else _shape_of_region(read, lower)
    letters = [variables.variable(read, name, shape) for name in names]
    expr = variables.read_under(read, letters, body)
    if conditions.is_condition(read, lower):
        with read.binding(*letters):
            inside = conditions.condition(read, nodes.with_letters(lower, list(map(spell, names))))
        expr = Expr("cases", expr, inside, number(0))
    for letter in letters:
        if letter.value_of is not None and variables.is_discrete(read, letter):
            raise UnsupportedError(f"an integral over the values of the discrete {letter.name}")
        if upper.kind != "missing":
            expr = Expr("integral", expr, named(letter), _end(read, lower), _end(read, upper))
        elif lower.kind == "missing" or spell(lower) == letter.name or conditions.is_condition(read, lower):
            expr = _over_range(read, expr, letter)
        elif variables.is_range_of(read, lower, letter.name) and (
            drawn := variables.drawn_at(read, letter.name, body)
        ):
            expr = _over_range(read, expr, letter, drawn)
        else:
            expr = _over_space(expr, letter, lower)
    return expr


def has_written_ranges(*sides: Node) -> bool:
    """Whether a step has integrals or series, all between limits, and no function that is unknown."""
    parts = [part for side in sides for part in side.walk()]
    ends = [part.args[1] for part in parts if part.kind == "integral" or part.text == "sum"]
    is_analysis = any(part.kind == "integral" for part in parts) or any(end.text == r"\infty" for end in ends)
    calls = (after for _, after in nodes.letters_with_next(parts) if nodes.is_bracket(after))
    return (
        is_analysis
        and not any(map(_is_substitution, parts))  # authors differ on what its limits are of
        and all(end.kind != "missing" for end in ends)
        and not any(map(nodes.are_arguments, calls))
    )


def _is_substitution(node: Node) -> bool:
    """Whether this is an integral that was written with d(g), which the parser has made a factor g′."""
    return (
        node.kind == "integral"
        and nodes.factors(node.args[2])[-1][:2] == ("derivative", "d")
        and (node.args[2].end == node.end)
    )


def _limit(node: Node, name: Node) -> Node:
    """The a of x = a."""
    if node.kind != "relation":
        return node
    if node.text != "=" or spell(node.args[0]) != spell(name):
        raise UnsupportedError(f"the limit `{spell(node)}`")
    return node.args[1]


def _end(read: Resolver, node: Node) -> Expr:
    """A limit. What a substitution makes of an infinite one, such as (∞ − μ)/σ, is ±∞."""
    expr = read(node)
    if nodes.is_infinity(node) or not _has_infinity(expr):
        return expr
    sign = _sign(read, expr)
    if not sign:
        raise UnsupportedError(f"the limit `{spell(node)}`, whose sign is not known,")
    return fixed(build.INFINITY if sign > 0 else calculus.MINUS_INFINITY)


def _has_infinity(expr: Expr) -> bool:
    is_arithmetic = expr.op in ("add", "neg", "mul", "div", "group")
    return expr.data is build.INFINITY or (is_arithmetic and any(map(_has_infinity, expr.args)))


def _sign(read: Resolver, expr: Expr) -> int:
    """1 or −1 if its form and the letters that are said to be positive tell; else 0."""
    if expr.op == "add":
        infinite = list(filter(_has_infinity, expr.args))
        signs = {_sign(read, term) for term in infinite or expr.args}
        return signs.pop() if len(signs) == 1 else 0
    if expr.op == "div" and _has_infinity(expr.args[1]):
        return 0
    if expr.op in ("mul", "div", "group", "neg"):
        return prod((_sign(read, factor) for factor in expr.args), start=-1 if expr.op == "neg" else 1)
    if expr.op == "power" or (expr.op, expr.data) == ("function", "sqrt"):
        return max(_sign(read, expr.args[0]), 0)
    term = expr.data.term if expr.op == "letter" else expr.data
    if not isinstance(term, Term) or not term.is_scalar:
        return 0
    if term.op == "number":
        return int(term is not build.ZERO) * (1 if term.data > 0 else -1)
    positive = Property(term, "positive"), Relation(term, ">", build.ZERO), Relation(build.ZERO, "<", term)
    is_constant = term in (build.INFINITY, build.PI, build.EULER) or term.op == "size"
    return int(is_constant or any(fact in positive for fact in read.facts_on(term)))


def _shape_of_region(read: Resolver, region: Node) -> Shape | None:
    if nodes.core(region).text not in nodes.REALS:
        return None
    is_sized = region.kind == "sup" and bare(region.args[1]).kind != "mark"
    return read.dimensions(region.args[1:]) if is_sized else SCALAR


def _over_space(body: Expr, letter: Letter, space: Node) -> Expr:
    """Over ℝ, ℝⁿ or ℝ₊."""
    is_signed = conditions.sign_of_space(space) is not None
    if nodes.core(space).text not in nodes.REALS - {"R"} or (nodes.marks_of(space) and not is_signed):
        raise UnsupportedError(f"an integral over `{spell(space)}`")
    lower = number(0) if is_signed else fixed(calculus.MINUS_INFINITY)
    return Expr("integral", body, named(letter), lower, fixed(build.INFINITY))


def _over_range(read: Resolver, body: Expr, letter: Letter, drawn: Letter | None = None) -> Expr:
    """Over all the values that the variable can take, or else the random letter `drawn`."""
    bounds = variables.declared_bounds(read, replace(letter, value_of=named(drawn)) if drawn else letter)
    if (
        not drawn
        and (assumed := variables.assumed_bounds(read, letter))
        and not read.either("∫ over a range")
    ):
        bounds += assumed
    bounds += (fact for fact in read.row_facts if letter.term and variables.end_of(fact, letter.term))
    ends = {False: calculus.MINUS_INFINITY, True: build.INFINITY}
    for bound in bounds:
        is_upper, end = variables.end_of(bound, read.term(named(letter))) or (False, None)
        if end is not None and (calculus.is_infinite(ends[is_upper]) or ends[is_upper] is end):
            ends[is_upper] = end
        elif end is not None:
            body = Expr("cases", body, fixed(variables.as_condition(bound)), number(0))
        elif not (bound.quality == "nonzero" if isinstance(bound, Property) else bound.sign == "≠"):
            raise UnsupportedError(f"an integral over the range of {letter.name}")
    style = None if letter.value_of or drawn else NO_LIMITS
    return Expr("integral", body, named(letter), fixed(ends[False]), fixed(ends[True]), data=style)


def with_bars_extended(read: Resolver, terms: Sequence[Node]) -> Sequence[Node]:
    """In x² + x |₀¹ the bar takes the earlier terms too, from the first that has its variable."""
    for at, term in enumerate(terms):
        bar = term.args[0] if term.kind == "neg" else term
        if at == 0 or (bar.kind, bar.text) != ("between", "|"):
            continue
        name = spell(_variable_of(read, bar))
        start = next((k for k in range(at) if _has_free(terms[k], name)), at)
        if start == at and all(
            part.kind not in ("between", "integral") for k in range(at) for part in terms[k].walk()
        ):
            start = 0 if read.either("a + F|") else at
        if start < at:
            last = nodes.made("neg", bar.args[0]) if term.kind == "neg" else bar.args[0]
            whole = bar._replace(args=(nodes.made("add", *terms[start:at], last), *bar.args[1:]), text="")
            return with_bars_extended(read, (*terms[:start], whole, *terms[at + 1 :]))
    return terms


def _has_free(term: Node, name: str) -> bool:
    return nodes.mentions(term, name) and all(part.kind != "between" for part in term.walk())


def _variable_of(read: Resolver, bracket: Node) -> Node:
    body, lower, upper = map(bare, bracket.args)
    return lower.args[0] if lower.kind == "relation" else _bracket_variable(read, body, lower, upper)


def bracket(read: Resolver, node: Node) -> Expr:
    body, lower, upper = node.args[0], bare(node.args[1]), bare(node.args[2])
    name = _variable_of(read, node)
    letter = variables.variable(read, name, SCALAR)
    read.integrated.add(letter.name)
    if read.shapes.shape(letter.shape) != SCALAR and letter.term is not None:
        raise UnsupportedError("a bracket between limits in something other than a scalar")
    ends = (_end(read, _limit(end, name)) for end in (lower, upper))
    return Expr("evaluated", variables.read_under(read, [letter], body), named(letter), *ends)


def _bracket_variable(read: Resolver, body: Node, lower: Node, upper: Node) -> Node:
    """That of the integrals around it, or else the one letter that has no other part to play."""
    names = [name for name in nodes.spellings([body]) if nodes.mentions(body, name) or read.find(name)]
    names = [name for name in names if name not in read.local]
    integrated = [name for name in names if name in read.integrated | read.lexicon().integrated]
    known = {name: read.find(name) for name in names if name not in ("e", r"\mathrm{e}", r"\pi")}
    new = [name for name, letter in known.items() if letter is None]
    in_limits = {*nodes.symbols(lower), *nodes.symbols(upper)}
    plain = [
        name for name, letter in known.items() if letter and not letter.is_count and not letter.parameters
    ]
    for found in (integrated, new, [name for name in plain if name not in in_limits]):
        if len(found) == 1:
            return nodes.made("symbol", text=found[0])
        if found:
            break
    raise NotationError("nothing tells the variable of the bracket; write it in a limit, as in `_{x=a}`")
