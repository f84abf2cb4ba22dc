"""Which relations of a display are premises of the others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.document import nodes, statements
from derive.document.sites import Site
from derive.read import Chain
from derive.verify import Verdict

_CONDITION = re.compile(
    r"(?i)\b(if|let|when|whenever|provided|given|assum\w+|suppose|since|because|as"
    r"|s\.t|subject to|such that)\b"
)


def is_remark(site: Site) -> bool:
    return site.chain.link == "where" or bool(site.chain.words and _CONDITION.search(site.chain.words))


def antecedents(site: Site) -> Iterator[Site]:
    """The relation in front of an ⇒, with those joined to it, as in `a = b, b = c` or `0 < a < b`."""
    above = site.above if site.is_implied else None
    while above is not None:
        yield above
        if above.before is not None:
            above = above.before if _is_range(above.chain) else None
        else:
            last = above.above if above.chain.link == "list" else None
            above = last if last and last.formula is above.formula and not last.first.is_consequence else None


def _is_range(chain: Chain) -> bool:
    return all(side.kind == "number" or nodes.is_name(side) for side in chain.sides)


def is_premise(site: Site, sites: Sequence[Site]) -> bool:
    """Whether this is a demand, or in front of an ⇒ in the same display."""
    if (
        (site.before is not None and not _is_range(site.chain))
        or site.first.is_implied
        or site.mark == "wrong"
    ):
        return site.sign.note == "!"
    return site.sign.note == "!" or any(site in antecedents(other) for other in sites)


def unread_premise(site: Site, sites: Sequence[Site]) -> Site | None:
    """What a step may rest on, if that is beyond reading: a premise, an "as n → ∞", a ⇏."""
    unread = (above for above in antecedents(site.first) if not above.claims and above.outcome is not None)
    foreign = (other for other in sites if _is_foreign(other))
    return next(
        (
            other
            for other in (*unread, *foreign)
            if other.outcome is None or other.outcome.verdict is Verdict.UNKNOWN
        ),
        None,
    )


def _is_foreign(site: Site) -> bool:
    if site.sign.op == "in":
        return bool(statements.marks_of(site.right.node))
    is_arrow = "arrow" in site.formula.text[site.sign.start : site.sign.end]
    return site.sign.op == "to" or (is_arrow and site.sign.op not in statements.SIGNS)
