"""What the notation of probability shows of letters that nobody declared, and what it leaves unsaid."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import information
from derive.elaborate.expressions.nodes import bare, core, made
from derive.syntax import Node, spell
from derive.terms import (
    Definition,
    Fact,
    Origin,
    Property,
    Shape,
    Term,
    build,
    calculus,
    probability,
    subterms,
)

_DENSITIES = ("p", r"\mathrm{p}")
_OF_RANDOM = (*_DENSITIES, "P", "H", "I", "KL", *(rf"\mathrm{{{name}}}" for name in ("H", "h", "I", "KL")))
_OF_A_LETTER = ("f", "p", "P", "F", "M")  # as in f_X(t)
_MEANS = ("E", r"\mathrm{E}", r"\mathbb{E}")


def _applications(parts: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """Each factor that stands before a bracket, with that bracket."""
    pairs = (pair for part in parts if part.kind == "product" for pair in pairwise(part.args))
    return ((head, core(after)) for head, after in pairs if nodes.is_bracket(core(after)))


def random_names(parts: Sequence[Node]) -> tuple[set[str], set[str]]:
    """The letters that densities and probabilities are of, and those of them that are events."""
    contents = [part.args[0] for part in parts if part.kind == "probability"]
    drawn: list[Node] = []
    for head, bracket in _applications(parts):
        if not nodes.are_arguments(bracket) and bracket.args[0].kind != "logic":
            continue
        if head.kind == "sub" and head.args[0].text in _OF_A_LETTER:
            drawn += (node for node in head.args[1].walk() if nodes.is_capital(node.text))
        elif head.text in _OF_RANDOM and not information.is_divergence(head):
            contents.append(bracket.args[0])
    events: list[Node] = []
    for content in contents:
        listed = _listed(content)
        drawn += (node for node in listed if nodes.is_name(node))
        for condition in (node for node in listed if node.kind in ("relation", "logic")):
            names = [node for node in condition.walk() if node.kind == "symbol"]
            drawn += [node for node in names if nodes.is_capital(node.text)] or names[:1]
            events += (arg for part in condition.walk() if part.kind == "logic" for arg in part.args)
    return {core(node).text for node in drawn} | {*map(spell, drawn)}, {*map(spell, events)}


def _listed(content: Node) -> list[Node]:
    content = bare(content)
    is_list = content.kind in ("list", "given", "semicolon")
    return [item for arg in content.args for item in _listed(arg)] if is_list else [content]


def named_densities(parts: Sequence[Node]) -> dict[str, Node]:
    """The functions of one letter that a mean is taken under or a divergence compares, each with a call."""
    laws = [
        part.args[1]
        for part in parts
        if part.kind == "sub" and (bare(part.args[0]).text == "<" or part.args[0].text in _MEANS)
    ]
    calls: dict[str, Node] = {}
    for head, bracket in _applications(parts):
        if information.is_divergence(head):
            laws += bare(bracket.args[0]).args
        elif bracket.text == "(" and nodes.is_name(bracket.args[0]):
            calls.setdefault(spell(head), nodes.joined([head, bracket]))
    names = (spell(nodes.factors(bare(law))[0]) for law in laws)
    return {name: calls[name] for name in names if name in calls and name not in (*_DENSITIES, "P")}


def spelled_out(side: Node, densities: Mapping[str, Node], capitals: Container[str]) -> Node:
    """With q(z) for the q of a divergence, and p(X = x) for p(x) if X is among the random `capitals`."""

    def at_value(item: Node) -> Node | None:
        if item.kind == "symbol" and item.text.islower() and item.text.upper() in capitals:
            return made("relation", item._replace(text=item.text.upper()), item, text="=")
        return None if item.kind in ("list", "given", "group") else item

    def completed(head: Node, after: Node) -> Node:
        bracket = core(after)
        if not nodes.is_bracket(bracket):
            return after
        if head.text in _DENSITIES:
            return nodes.with_core(after, nodes.rewritten(bracket, at_value))
        if information.is_divergence(head):
            pair = bare(bracket.args[0])
            pair = pair._replace(args=tuple(densities.get(spell(law), law) for law in pair.args))
            return nodes.with_core(after, bracket._replace(args=(pair,)))
        return after

    def in_product(node: Node) -> Node | None:
        if node.kind != "product":
            return None
        args = [nodes.rewritten(arg, in_product) for arg in node.args]
        return node._replace(args=(args[0], *(completed(*pair) for pair in pairwise(args))))

    return nodes.rewritten(nodes.rewritten(side, _over_all_values), in_product)


def _over_all_values(node: Node) -> Node | None:
    """An integral over the 𝒳 of x, or the Θ of θ, is one over all its values."""
    if node.kind != "integral" or len(node.args) != 4 or node.args[1].kind != "missing":
        return None
    region, upper, body, variable = node.args
    name = spell(nodes.bare(region)).removeprefix(r"\mathcal").strip("{}")
    if not nodes.is_capital(name) or name.lower() != spell(variable):
        return None
    return node._replace(args=(variable, upper, nodes.rewritten(body, _over_all_values), variable))


def functions_named(terms: Sequence[Term], names: Container[str]) -> list[tuple[Term, Shape]]:
    """Each scalar function of one argument that has one of these names, and the shape of its argument."""
    calls = (
        part for part in subterms(*terms) if (part.op, part.style, len(part.args)) == ("apply", "call", 2)
    )
    found = {call.args[0]: call.args[1].shape for call in calls if call.is_scalar}
    return [(head, shape) for head, shape in found.items() if head.name in names]


def as_densities(functions: Iterable[tuple[Term, Shape]]) -> Iterator[Fact]:
    """Each function is the density of a letter of which nothing else is known."""
    for head, shape in functions:
        hidden = build.symbol(rf"\xi_{{{head.name}}}", shape, origin=Origin.STAND_IN)
        point = calculus.dummy(r"\xi", shape)
        yield Property(hidden, "random")
        yield Definition(head, probability.density([(hidden, point)]), (point,))
