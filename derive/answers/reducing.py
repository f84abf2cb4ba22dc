"""The prover's normal form, put in order."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from derive.answers.factoring import ordered, polished
from derive.prove import normal_form
from derive.terms import Context, Property, Size, Term, UnsupportedError, build, rebuild, subterms

_SYMMETRIC = ("symmetric", "diagonal", "positive definite", "positive semidefinite")


def reduced(term: Term, context: Context, prefer: Sequence[Term] = ()) -> Term:
    """The term itself, if it has no normal form."""
    symmetric = {
        fact.term for fact in context.facts if isinstance(fact, Property) and fact.quality in _SYMMETRIC
    }

    def untransposed(part: Term) -> Term:
        part = rebuild(part, [untransposed(arg) for arg in part.args])
        return part.args[0] if part.op == "transpose" and part.args[0] in symmetric else part

    try:
        return ordered(untransposed(normal_form(term, context, prefer)))
    except UnsupportedError:
        return term


def by_blocks(term: Term, context: Context) -> Term | None:
    """The term reduced block by block, cut as the block matrices in it are."""
    blocks = [
        part for part in subterms(term) if part.op == "block" and not all(a.is_scalar for a in part.args)
    ]
    cuts = [[cell.shape.rows for cell in block.args[:: block.data]] for block in blocks]
    cuts += [[cell.shape.cols for cell in block.args[: block.data]] for block in blocks]

    def spans(side: Size) -> list[tuple[Term, Term]]:
        ends = (list(accumulate(cut, Size.plus, initial=Size.of(0))) for cut in cuts if len(cut) > 1)
        chosen = next((found for found in ends if found[-1] == side), [Size.of(0), side])
        return [(build.size_term(start.plus(1)), build.size_term(stop)) for start, stop in pairwise(chosen)]

    rows, columns = map(spans, term.shape)
    if len(rows) == len(columns) == 1:
        return None
    return build.block(
        [[polished(reduced(build.submatrix(term, r, c), context)) for c in columns] for r in rows]
    )
