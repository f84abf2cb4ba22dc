"""Entropies, mutual information and divergences."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.elaborate.expressions.analysis import densities, laws, means
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, named, number
from derive.elaborate.expressions.nodes import bare, core, factors, family_key, halves, items
from derive.syntax import Node, spell
from derive.terms import (
    calculus,
)

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

ENTROPIES = ("H", r"\mathrm{H}", r"\mathbb{H}", r"\mathcal{H}", r"\mathrm{h}")
_INFORMATIONS = ("I", r"\mathrm{I}", r"\mathbb{I}", r"\mathcal{I}", r"\mathrm{MI}")
_DIVERGENCES = ("KL", r"\mathrm{KL}", r"\mathbb{K}\mathbb{L}", r"\mathcal{K}\mathcal{L}")
_DISTANCES = ("D", r"\mathrm{D}", r"\mathcal{D}", r"\mathbb{D}")


def measure(read: Resolver, head: Node, content: Node) -> Expr | None:
    """A divergence, an entropy or a mutual information, if the head names one."""
    if is_divergence(head):
        nats: Expr | None = _divergence(read, content)
    elif spell(head) in ENTROPIES:
        nats = _entropy(read, content)
    else:
        nats = _information(read, content) if spell(head) in _INFORMATIONS else None
    if nats is None or read.either("H in bits") == read.has_bits():
        return nats
    return Expr("div", nats, Expr("function", number(2), data="log"))


def is_divergence(head: Node) -> bool:
    is_scripted = head.kind == "sub" and core(head).text in _DISTANCES
    return spell(bare(head.args[1]) if is_scripted else head) in _DIVERGENCES


def _is_a_law(read: Resolver, node: Node) -> bool:
    written = laws.named_law(node)
    if len(factors(node)) == 2 and read.is_density(spell(node.args[0])):
        return True
    return (written is not None and written.is_known) or read.find(
        family_key(spell(node), "call", 1)
    ) is not None


def is_entropy(read: Resolver, head: Node, content: Node) -> bool:
    """Whether this is like h[q(z)] or h[N(m, S)], or like H(X, Y) or I(X, Y) of random capitals."""
    if spell(head) not in (*ENTROPIES, r"\mathrm{I}"):
        return False
    names = [node.text for half in halves(content) for node in half]
    is_of_letters = all(name.isupper() and read.is_random(name) for name in names)
    return (is_of_letters and (len(names) > 1 or spell(head) != "H")) or (
        len(factors(content)) > 1 and _is_a_law(read, content)
    )


def _entropy(read: Resolver, content: Node) -> Expr | None:
    """Of random letters, or of a law; H(p, q) of two laws is their cross-entropy."""
    before, after = halves(content)
    if not after and len(before) < 3 and all(_is_a_law(read, node) for node in before):
        own, other = (means.any_law(read, node, None) for node in (before[0], before[-1]))
        point = named(Letter(r"\xi", read.shapes.visit(own), tag=calculus.DUMMY_TAG))
        return Expr(
            "neg", Expr("average", Expr("function", Expr("pdf", other, point), data="log"), point, own)
        )
    terms = [densities.random_term(read, node) for node in (*before, *after)]
    return Expr("entropy", *filter(None, terms), data=len(before)) if all(terms) else None


def _information(read: Resolver, content: Node) -> Expr | None:
    """I(x; y), and I(x; y | z) by its entropies."""
    pair, given = (content.args[0], items(content.args[1])) if content.kind == "given" else (content, ())
    if pair.kind not in ("semicolon", "list") or len(pair.args) != 2:
        return None
    groups = [
        [densities.random_term(read, node) for node in part] for part in (*map(items, pair.args), given)
    ]
    if not all(map(all, groups)):
        if pair.kind == "semicolon" and any(map(any, groups)):  # and so no identity matrix times a column
            raise NotationError("a mutual information is read only between random letters")
        return None
    first, second, known = (list(filter(None, group)) for group in groups)
    if len(first) == len(second) == 1 and not known:
        return Expr("information", *first, *second)
    entropies = (Expr("entropy", *first, *more, *known, data=len(first)) for more in ((), second))
    return Expr("add", next(entropies), Expr("neg", next(entropies)))


def _divergence(read: Resolver, content: Node) -> Expr:
    if content.kind not in ("given", "list") or len(content.args) != 2:
        raise NotationError(r"a divergence is of two laws, as in `KL(p \| q)`")
    point = next(filter(None, (means.point_of(read, side) for side in content.args)), None)
    return Expr("divergence", *(means.any_law(read, side, point) for side in content.args))
