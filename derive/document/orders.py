"""A Taylor expansion holds up to O(εᵏ) if its sides agree in their first k derivatives at ε = 0."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.document.attempts import Prover, Tried
from derive.elaborate.expressions import binders, nodes
from derive.infer import Reader
from derive.syntax import Node, spell
from derive.terms import Relation, Term, build, relate, symbols_of, terms_of, variables_of

# The letters that tend to 0. An O(n²) or an O(x²) may be for large values.
_ORDER = re.compile(r"(?:O|\\math[a-z]+\{O\}) ?\((h|\\(?:(?:var)?epsilon|delta|eta))(?:\^\{?([23])\}?)?\)")
_LARGE = re.compile(r"\blarge\b|\\infty")
_BOUNDED = r"C_{\mathrm{O}}"


def to_its_order(prove: Prover, reader: Reader) -> Tried | None:
    """The trial of a step whose right side ends in such an O(·)."""
    line = prove.line
    left, right = line.site.sides
    if line.site.op != "=" or right.kind != "add" or not (order := _ORDER.fullmatch(spell(right.args[-1]))):
        return None
    remainders: list[Node] = []

    def bounded(node: Node) -> Node | None:
        """On the left it is any multiple of its argument."""
        if not (own := _ORDER.fullmatch(spell(node)) if binders.is_unspecified(node) else None):
            return None
        remainders.append(node)
        size = nodes.made("sup", nodes.made("symbol", text=own[1]), nodes.made("number", text=own[2] or "1"))
        factor = nodes.made("symbol", text=_BOUNDED + "'" * len(remainders))
        return nodes.made("product", size, factor)

    def dropped(node: Node) -> Node | None:
        """On the right it may be chosen."""
        if node.kind != "add":
            return None
        kept = [nodes.rewritten(term, dropped) for term in node.args if not _ORDER.fullmatch(spell(term))]
        return node._replace(args=tuple(kept)) if kept else None

    sides = nodes.rewritten(left, bounded), nodes.rewritten(right, dropped)
    if any(binders.is_unspecified(part) for side in sides for part in side.walk()):
        return None
    claims = reader.rewritten(line, *sides)
    if len(claims) != 1 or not isinstance(claim := claims[0], Relation):
        return None
    small = next((s for s in symbols_of(claim) if s.name == order[1] and s.is_scalar), None)
    tied = {name for given, name in line.letters.survey.made_of if given == order[1]}  # the n of h = 1/n
    if small is None or not tied.isdisjoint(nodes.spellings(sides)):
        return None
    products = (side for each in prove.known.equations.mentioning(small) for side in terms_of(each.relation))
    if _LARGE.search(line.site.lead_in) or any(_is_a_length(side, small, claim) for side in products):
        return None
    trial = prove(_agreements(claim, small, int(order[2] or 1)))
    trial.outcome = trial.outcome and replace(trial.outcome, claim=line.claims[0])
    return trial


def _is_a_length(side: Term, small: Term, claim: Relation) -> bool:
    """Whether this is the n h of T = n h, so that the claim's n grows as h shrinks."""
    others = [factor for factor in side.args if factor is not small]
    return side.op == "mul" and len(side.args) == 2 and len(others) == 1 and others[0] in variables_of(claim)


def _agreements(claim: Relation, small: Term, order: int) -> list[Relation]:
    """The last says only that one more derivative exists, which bounds the remainder."""
    gap, found = build.sub(claim.lhs, claim.rhs), []
    for _ in range(order):
        # The slope of ε·g at 0 is g(0), also where a definition hides ε.
        found.append(relate(build.derivative(build.mul(small, gap), small, build.ZERO), "=", build.ZERO))
        gap = build.derivative(gap, small)
    last = build.derivative(build.mul(small, gap), small, build.ZERO)
    return [*found, relate(last, "=", last)]
