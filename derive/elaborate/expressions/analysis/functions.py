"""Letters that are functions by custom: the special functions, and p, P, f_X, H and the like."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import (
    chances,
    conditions,
    densities,
    information,
    samples,
    summaries,
)
from derive.elaborate.expressions.expr import Expr, named, number
from derive.elaborate.expressions.nodes import bare, core, halves, items
from derive.syntax import Node, spell
from derive.syntax.vocabulary import PROBABILITIES
from derive.terms import (
    SCALAR,
    UnsupportedError,
    build,
)

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver


_SPECIAL_FUNCTIONS = {
    r"\Gamma": "gamma",
    "B": "beta", r"\mathrm{B}": "beta", r"\psi": "digamma", r"\psi'": "trigamma", r"\psi_1": "trigamma",
    r"\Phi": "normal_cdf", r"\Phi'": "normal_pdf", r"\phi": "normal_pdf", r"\varphi": "normal_pdf",
    r"\mathrm{erf}": "erf", r"\mathrm{erfc}": "erfc", r"\mathrm{digamma}": "digamma",
    r"\mathrm{trigamma}": "trigamma", r"\mathrm{pnorm}": "normal_cdf",
}  # fmt: skip


def call(read: Resolver, head: Node, bracket: Node) -> Expr | None:
    """The value, unless the head is no such letter or has a meaning of its own."""
    if (found := _special(read, head, bracket) or _of_random_letters(read, head, bracket)) is not None:
        return found
    is_of_one = core(head).text not in ("p", "P", "H", "I") and len(items(bracket.args[0])) == 1
    if head.kind != "prime" or not is_of_one or read.find(spell(head)):
        return None
    variable = named(read.bound_variable(nodes.made("symbol", text=r"\xi"), SCALAR))
    value = call(read, head.args[0], bracket._replace(args=(read.standing_for(variable),)))
    return None if value is None else Expr("derivative", value, variable, read(bracket.args[0]))


def keys_if_special(side: Node) -> tuple[str, ...]:
    """The names under which a function is kept, if the side is a special one of letters, as B(a, b)."""
    head, *rest = nodes.factors(bare(side))
    name = _SPECIAL_FUNCTIONS.get(spell(head))
    if name is None or len(rest) != 1 or not nodes.is_bracket(rest[0], "("):
        return ()
    arguments = items(rest[0].args[0])
    if len(arguments) != build.FUNCTIONS.get(name, 1) or not all(map(nodes.is_name, arguments)):
        return ()
    return spell(head), nodes.family_key(spell(head), "call", len(arguments))


def _special(read: Resolver, head: Node, bracket: Node) -> Expr | None:
    """Φ(x), B(a, b) and the like, unless the letter has another meaning."""
    if head.kind == "sup" and bare(head.args[1]).kind == "number":
        inner = _special(read, head.args[0], bracket)
        return None if inner is None else Expr("power", inner, read(head.args[1]))
    name, arguments = _SPECIAL_FUNCTIONS.get(spell(head)), items(bracket.args[0])
    if name is None or not read.is_free(core(head).text) or not read.is_free(spell(head)):
        return None
    if len(arguments) != build.FUNCTIONS.get(name, 1) or arguments[0].kind in ("given", "semicolon"):
        return None
    values = list(map(read, arguments))
    is_of_a_vector = any(
        value.op == "letter" and value.data.term and value.shape != SCALAR for value in values
    )
    if is_of_a_vector and name not in ("gamma", "erf"):  # such as a map to features
        return None
    if name == "erfc":
        return Expr("add", number(1), Expr("neg", Expr("function", *values, data="erf")))
    return Expr("function", *values, data=name)


def is_customary(read: Resolver, head: Node, content: Node) -> bool:
    """Whether this is an entropy or a chance of events, whatever else its letter may be."""
    if not read.is_loose or not read.reads_analysis:
        return False
    is_chance = head.text in ("p", "P") and (
        content.kind == "logic" or content.text == r"\emptyset" or read.is_event(content)
    )
    return is_chance or information.is_entropy(read, head, content)


def _of_random_letters(read: Resolver, head: Node, bracket: Node) -> Expr | None:
    """A declared letter keeps its meaning, unless the bracket cannot be a factor."""
    name, content = spell(head), bare(bracket.args[0])
    known = None if is_customary(read, head, content) else read.find(name)
    is_unmistakable = any(item.kind in ("given", "semicolon", "relation", "logic") for item in items(content))
    is_unmistakable |= read.is_loose and name == "p" and content.kind == "list"
    if known is not None and (known.parameters or not (known.is_count or is_unmistakable)):
        may_be_density = name == "p" and not known.parameters and nodes.are_arguments(bracket)
        if may_be_density and densities.are_random(read, content):
            raise UnsupportedError(f"`p({spell(content)})`, which may be a density or a product,")
        return None
    if name in ("p", "P", r"\mathrm{p}"):
        if known is None and (of_sample := samples.density(read, content)) is not None:
            return of_sample
        is_event = any(conditions.is_condition(read, node) for node in halves(content)[0])
        are_sets = read.is_loose and all(node.kind != "relation" for node in halves(content)[0])
        is_chance = is_event and (name == "P" or are_sets)
        mass = None if is_chance else densities.joint(read, content)
        if mass is None and is_event:
            return chances.probability(read, content)
        if (
            mass is None
            and known is None
            and not read.is_loose
            and _has_random_letter(read, halves(content)[0])
        ):
            raise UnsupportedError(f"`{name}({spell(content)})`")
        return mass
    is_scripted_chance = head.kind == "sub" and head.args[0].text in ("P", *PROBABILITIES) and known is None
    if is_scripted_chance and is_unmistakable and read.averages_over_all(head.args[1]):
        return chances.probability(read, content)
    if (found := information.measure(read, head, content)) is not None:
        return found
    if known is None and (found := summaries.summary(read, name, content)) is not None:
        return found
    if head.kind == "sub" and head.args[0].text in ("f", "p", "P", "F", "M") and known is None:
        return densities.of_letters(read, head.args[0].text, head.args[1:], content)
    return None


def _has_random_letter(read: Resolver, arguments: Sequence[Node]) -> bool:
    names = nodes.spellings(arguments)
    return any(
        read.is_random(key) for name in names for key in (name, nodes.family_key(name, "subscript", 1))
    )
