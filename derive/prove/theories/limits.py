"""Limits: the kernel expands the body, and the search supplies what it asks about the coefficients."""

from __future__ import annotations

from derive.kernel.algebra.functions import constant
from derive.kernel.algebra.rebuild import substitute
from derive.kernel.algebra.ring import Atom, Poly, Refusal
from derive.kernel.laws import limits, order
from derive.kernel.statements import Kind
from derive.prove.lemmas import Lemma
from derive.prove.search import Search
from derive.prove.theory import rewrite

ORDERS = (1, 2, 3, 5, 7)
FIRST_SEQUENCE_INDEX = 10_000  # past those of `Search.index`


@rewrite("limit")
def by_expansion(search: Search, atom: Atom) -> Lemma | None:
    premises: dict[tuple[Kind, Poly], Lemma] = {}

    def known(kind: Kind, poly: Poly) -> bool:
        lemma = search.definite(poly, hard=True) if kind == "definite" else search.ask(kind, poly)
        if lemma:
            premises[kind, poly] = lemma if lemma.kind == kind else search.infer(order.weaken, lemma, kind)
        return lemma is not None

    for terms in ORDERS:
        try:
            limits.value_of(atom, terms, known)
        except Refusal:
            continue
        return search.attempt(limits.limit_by_expansion, atom.poly, terms, *premises.values())
    return None


@rewrite("limit")
def reduce_sequence(search: Search, atom: Atom) -> Lemma | None:
    """Sums up to n get their closed forms before n tends to infinity."""
    ring, (body, target, side) = search.ring, atom.args
    if ring.atoms[atom.data[0]].kind != "index" or target != constant(target, "inf") or side:
        return None
    index = ring.atom("index", FIRST_SEQUENCE_INDEX + atom.id)
    search.ranges[index.id] = ring.one, index.poly + 1  # no end
    body = substitute(body, {atom.data[0]: index.poly})
    if not any(part.kind in ("sum", "product", "function") for part in body.atoms_within()):
        return None
    reduction = search.reduce(body)
    return (
        search.attempt(limits.same_sequence, reduction.lemma, body, index.poly) if reduction.trail else None
    )
