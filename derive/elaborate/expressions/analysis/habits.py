"""What the notation of probability shows of letters that nobody declared, and what it leaves unsaid."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import conditions, information, laws, summaries
from derive.elaborate.expressions.nodes import bare, core, made
from derive.syntax import Node, RelationChain, spell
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

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_DENSITIES = ("p", r"\mathrm{p}")
_OF_RANDOM = (*_DENSITIES, "P", "H", "I", "KL", *(rf"\mathrm{{{name}}}" for name in ("H", "h", "I", "KL")))
_OF_A_LETTER = ("f", "p", "P", "F", "M")  # as in f_X(t)
_PARAMETER = re.compile(r"\\(theta|phi|varphi|psi)\b")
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
        while head.kind == "prime":
            head = head.args[0]
        if head.text in summaries.NAMES:
            drawn += (node for node in bracket.args if nodes.is_capital(node.text))
        elif _has_parameter(head):
            contents.append(bracket.args[0])
        elif head.kind == "sub" and head.args[0].text in _OF_A_LETTER:
            drawn += (node for node in head.args[1].walk() if nodes.is_capital(node.text))
        elif head.text in _OF_RANDOM and not information.is_divergence(head):
            contents.append(bracket.args[0])
    events: list[Node] = []
    for content in contents:
        listed = _listed(content)
        given = {node.text for node in nodes.halves(bare(content))[1] if node.kind == "symbol"}
        drawn += (node for node in listed if nodes.is_name(node))
        for condition in (node for node in listed if node.kind in ("relation", "logic")):
            names = [node for node in condition.walk() if node.kind == "symbol"]
            names = [node for node in names if node.text not in given] or names  # else it would be sure
            drawn += [node for node in names if nodes.is_capital(node.text)] or names[:1]
            events += (arg for part in condition.walk() if part.kind == "logic" for arg in part.args)
        complements = (
            node
            for node in listed
            if node.kind == "sup" and spell(bare(node.args[1])) in conditions.COMPLEMENTS
        )
        events += (node.args[0] for node in complements if nodes.is_capital(node.args[0].text))
    drawn += (node for node in events if nodes.is_name(node))
    if events:  # then so are the capitals beside them
        events += (node for content in contents for node in _listed(content) if nodes.is_capital(node.text))
    return {core(node).text for node in drawn} | {*map(spell, drawn)}, {*map(spell, events)}


def _has_parameter(head: Node) -> bool:
    """Whether this is the p_θ of a model."""
    return (
        head.kind == "sub"
        and head.args[0].text == "p"
        and all(_PARAMETER.search(script.text) for script in head.args[1:])
    )


def _given_its_parameter(node: Node) -> Node | None:
    """p(x | z, θ) for p_θ(x | z)."""
    if node.kind != "product":
        return None
    args = [nodes.rewritten(arg, _given_its_parameter) for arg in node.args]
    for at, (head, after) in enumerate(pairwise(list(args))):
        if _has_parameter(head) and nodes.is_bracket(bracket := core(after), "("):
            before, given = nodes.halves(bare(bracket.args[0]))
            halves = (
                made("list", *half) if half[1:] else half[0] for half in (before, (*given, *head.args[1:]))
            )
            args[at : at + 2] = (
                head.args[0],
                nodes.with_core(after, bracket._replace(args=(made("given", *halves),))),
            )
    return node._replace(args=tuple(args))


def _listed(content: Node) -> list[Node]:
    content = bare(content)
    is_list = content.kind in ("list", "given", "semicolon")
    return [item for arg in content.args for item in _listed(arg)] if is_list else [content]


def _averaging_laws(parts: Sequence[Node]) -> list[Node]:
    """The subscripts of the means."""
    subscripted = (part for part in parts if part.kind == "sub")
    return [part.args[1] for part in subscripted if bare(part.args[0]).text in ("<", *_MEANS)]


def averaged_letters(parts: Sequence[Node]) -> set[str]:
    """The z of each mean under q(z), q(z | x), z ∼ q or z. Another lone letter may be a parameter."""
    densities = named_densities(parts)
    written = [densities.get(spell(law), law) for law in map(bare, _averaging_laws(parts))]
    drawn = {spell(law.args[0]) for law in written if (law.kind, law.text) == ("relation", "~")}
    drawn |= {
        spell(law) for law in written if law.kind == "symbol" and nodes.stem(law.text) in ("x", "y", "z")
    }
    calls = _applications(
        [
            law
            for law in written
            if not ((named := laws.named_law(law)) and named.is_known and not named.point)
        ]
    )
    return drawn | {spell(point) for _, bracket in calls for point in nodes.halves(bare(bracket.args[0]))[0]}


def named_densities(parts: Sequence[Node]) -> dict[str, Node]:
    """The functions of one letter that a mean is taken under or a divergence compares, each with a call."""
    named = _averaging_laws(parts)
    calls: dict[str, Node] = {}
    for head, bracket in _applications(parts):
        if information.is_divergence(head):
            named += bare(bracket.args[0]).args
        elif bracket.text == "(" and nodes.is_name(bracket.args[0]):
            calls.setdefault(spell(head), nodes.joined([head, bracket]))
    names = (spell(nodes.factors(bare(law))[0]) for law in named)
    return {name: calls[name] for name in names if name in calls and name not in (*_DENSITIES, "P")}


def events_in(chains: Sequence[RelationChain], parts: Sequence[Node]) -> set[str]:
    """The capitals that have a probability, and that something joins as events or calls a subset."""
    drawn, events = random_names(parts)
    sets = (chain.sides for chain in chains if [sign.op for sign in chain.signs] == ["subset"])
    events.update(spell(side) for sides in sets if {*map(spell, sides)} <= drawn for side in sides)
    return {name for name in events if len(name) == 1 and name.isupper()}


def with_ordered_means(chains: Sequence[RelationChain]) -> set[str]:
    """The letters whose means stand in an inequality, and so are hardly matrices."""
    ordered = (chain for chain in chains if any(sign.op in ("<", "<=", ">", ">=") for sign in chain.signs))
    terms = [nodes.unbracketed(side) for chain in ordered for side in chain.sides]
    terms += (
        term.args[0] if term.kind == "neg" else term
        for side in terms[:]
        if side.kind == "add"
        for term in side.args
    )
    return {spell(bracket.args[0]) for head, bracket in _applications(terms) if head.text in _MEANS}


def drawn_and_events(sides: Sequence[Node], known: set[str], are_sets: bool) -> tuple[set[str], set[str]]:
    """The `random_names` of a relation, with the `known` events that it has in a probability or as sets."""
    parts = [part for side in sides for part in side.walk()]
    drawn, events = random_names(parts)
    are_sets |= any(part.kind == "logic" for part in parts)
    own = known & ({part.text for part in parts} if are_sets else drawn)
    compared = {name for part in parts if part.kind == "relation" for name in nodes.symbols(part)}
    return drawn | own, (events | own) - compared


def alike(read: Resolver, names: Iterable[str]) -> set[str]:
    """The names, but for a capital of which only it or its small letter is a scalar."""

    def fits(name: str) -> bool:
        shapes = (
            letter.term.is_scalar for letter in map(read.find, (name, name.lower())) if letter and letter.term
        )
        return len(set(shapes)) < 2

    return set(filter(fits, names))


def spelled_out(side: Node, densities: Mapping[str, Node], capitals: Container[str]) -> Node:
    """With q(z) for the q of a divergence, and p(X = x) for p(x) if X is among the random `capitals`."""

    def with_calls(head: Node, bracket: Node) -> Node:
        if not information.is_divergence(head):
            return bracket
        pair = bare(bracket.args[0])
        pair = pair._replace(args=tuple(densities.get(spell(law), law) for law in pair.args))
        return bracket._replace(args=(pair,))

    small = (node for node in side.walk() if node.kind == "symbol" and node.text.islower())
    points = {
        node.text: made("relation", node._replace(text=node.text.upper()), node, text="=")
        for node in small
        if node.text.upper() in capitals
    }
    if capitals and (primed := _primed_variables(side)):
        side = nodes.with_letters(side, primed)
        points |= {
            name: made("relation", letter, made("symbol", text=name), text="=")
            for name, letter in primed.items()
        }
    side = nodes.rewritten(side, _in_italics)
    side = nodes.rewritten(side, _given_its_parameter) if capitals else side
    return with_points(_with_brackets(nodes.rewritten(side, _over_all_values), with_calls), points)


def _primed_variables(side: Node) -> dict[str, Node]:
    """The z′ of a sum or an integral, with its z, unless a density has both, as p(z′ | z) has."""
    parts = list(side.walk())
    bound = {name for part in parts if part.kind == "big" for name in nodes.bound_letters(part)}
    bound |= {spell(name) for part in parts if part.kind == "integral" for name in part.args[3:]}
    together = [set(map(spell, _listed(bracket.args[0]))) for _, bracket in _applications(parts)]
    primed = {spell(part): part.args[0] for part in parts if part.kind == "prime" and spell(part) in bound}
    return {
        name: letter
        for name, letter in primed.items()
        if not any({name, spell(letter)} <= names for names in together)
    }


def _in_italics(node: Node) -> Node | None:
    """f_X for the f_X whose X is set upright, as a label is."""
    if node.kind != "sub" or node.args[0].text not in _OF_A_LETTER or len(node.args) != 2:
        return None
    upright = re.fullmatch(r"\\mathrm\{([A-Z])\}", node.args[1].text)
    return node._replace(args=(node.args[0], node.args[1]._replace(text=upright[1]))) if upright else None


def with_points(side: Node, points: Mapping[str, Node]) -> Node:
    """With these in the place of the letters that stand alone in a density or a probability."""

    def at_point(item: Node) -> Node | None:
        if item.kind == "symbol":
            return points.get(item.text, item)
        return None if item.kind in ("list", "given", "group", "probability") else item

    def in_density(head: Node, bracket: Node) -> Node:
        return nodes.rewritten(bracket, at_point) if head.text in (*_DENSITIES, "P") else bracket

    side = nodes.rewritten(
        side, lambda node: nodes.rewritten(node, at_point) if node.kind == "probability" else None
    )
    return _with_brackets(side, in_density)


def _with_brackets(side: Node, change: Callable[[Node, Node], Node]) -> Node:
    """With what `change` makes of each bracket, given the factor before it."""

    def in_product(node: Node) -> Node | None:
        if node.kind != "product":
            return None
        args = [nodes.rewritten(arg, in_product) for arg in node.args]
        changed = (
            nodes.with_core(after, change(head, core(after))) if nodes.is_bracket(core(after)) else after
            for head, after in pairwise(args)
        )
        return node._replace(args=(args[0], *changed))

    return nodes.rewritten(side, in_product)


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


def integrands(terms: Sequence[Term]) -> set[Term]:
    """The g of a g(x) beside the density of x, in an integral or a sum. It is a fixed function."""
    totals = (
        part for part in subterms(*terms) if part.op in ("integral", "sum") and part.contains("density")
    )
    return {
        call.args[0]
        for total in totals
        for call in subterms(total.args[0])
        if call.style == "call" and total.args[1] in call.free and call.args[0].name.isalpha()
    }


def as_densities(functions: Iterable[tuple[Term, Shape]]) -> Iterator[Fact]:
    """Each function is the density of a letter of which nothing else is known."""
    for head, shape in functions:
        hidden = build.symbol(rf"\xi_{{{head.name}}}", shape, origin=Origin.STAND_IN)
        point = calculus.dummy(r"\xi", shape)
        yield Property(hidden, "random")
        yield Definition(head, probability.density([(hidden, point)]), (point,))
