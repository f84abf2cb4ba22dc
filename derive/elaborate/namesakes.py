"""What custom says of undeclared letters that are written alike: x̄ and xᵢ, 𝐗 and X, or A and aᵢⱼ."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial

from derive.elaborate.expressions.expr import Expr
from derive.elaborate.expressions.shapes import Shapes
from derive.elaborate.expressions.unifier import LAST
from derive.terms import UNIT, Claim, Relation, Shape, Term, build, relate, subject, subterms, terms_of
from derive.terms.build import ONE

_BOLD = re.compile(r"\\(mathbf|boldsymbol|underline|vec)\{([^{}]*)\}")
_MEAN = re.compile(r"\\(bar|overline)\{(.*)\}(?:_([a-zA-Z]))?")
_DIAGONALS = (r"\Lambda", "D")  # the σᵢ of a Σ may be roots of its diagonal

Found = Iterator[tuple[Relation, Claim]]  # each with the first claim that has its letters


def _plain(name: str) -> str:
    return _BOLD.sub(r"\2", name)


def _stem(symbol: Term) -> str:
    return _plain(symbol.name).partition("_")[0].lstrip("{").lower()


def _symbols(claim: Claim) -> Iterator[Term]:
    return (variable for term in terms_of(claim) for variable in term.free if variable.op == "symbol")


def _given(claims: Iterable[Claim]) -> set[Term]:
    return {claim.lhs for claim in claims if isinstance(claim, Relation)}


def twins(claims: Sequence[Claim]) -> Found:
    """A vector or a matrix that is written with and without bold is one and the same."""
    first: dict[tuple[str, Shape], Term] = {}
    seen, given = set[Term](), _given(claims)
    for claim in claims:
        for symbol in (s for s in _symbols(claim) if not s.is_scalar and s not in seen):
            seen.add(symbol)
            twin = first.setdefault((_plain(symbol.name), symbol.shape), symbol)
            if twin.name != symbol.name and symbol not in given:
                yield relate(symbol, "=", twin), claim


def means(claims: Sequence[Claim]) -> Found:
    """x̄ is the mean of the xᵢ that the text sums."""
    given = _given(claims)
    bars = {
        match[2]: (symbol, claim, match[3])
        for claim in reversed(claims)
        for symbol in _symbols(claim)
        if (match := _MEAN.fullmatch(symbol.name)) and symbol not in given
    }
    totals = (part for claim in claims for part in subterms(*terms_of(claim)) if part.op == "sum")
    for total in totals if bars else ():
        body, index, first, last = total.args
        for member in subterms(body):
            is_member = member.op in ("apply", "entry") and member.args[1:] in ((index,), (index, ONE))
            if is_member and first is ONE and last.op == "size" and member.args[0].op == "symbol":
                mean, claim, count = bars.pop(member.args[0].name, (None, None, None))
                if mean and claim and mean.shape == member.shape and count in (None, last.name):
                    value = build.mul(build.div(ONE, last), build.summation(member, index, ONE, last))
                    yield relate(mean, "=", value), claim


def _is_capital_of(whole: str, part: str) -> bool:
    return whole != part and _plain(whole).lower() == _plain(part) != _plain(whole)


def parts(claims: Sequence[Claim], *, may_be_rows: bool) -> Found:
    """In a claim that has both, the aᵢⱼ are the entries of A, and the aᵢ its columns or its rows.

    The shapes tell which. Those of a square matrix are its columns, unless they `may_be_rows`.
    """
    equations = [claim for claim in claims if isinstance(claim, Relation) and claim.sign == "="]
    done = {claim.lhs.args[0] for claim in equations if claim.lhs.op == "apply"}
    for claim in claims:
        members = (p for p in subterms(*terms_of(claim)) if p.op == "apply" and p.style != "call")
        for member in (member for member in members if member.args[0] not in done):
            family = member.args[0]
            for whole in (s for s in _symbols(claim) if _is_capital_of(s.name, family.name)):
                is_spelled_out = any(subject(e.lhs) is whole and family in e.rhs.free for e in equations)
                if not is_spelled_out and (relation := _part(member, whole, may_be_rows)):
                    done.add(family)
                    yield relation, claim
                    break


def _part(member: Term, whole: Term, may_be_rows: bool) -> Relation | None:
    indices = [build.index(name) for name in "ij"[: len(member.args) - 1]]
    if UNIT in whole.shape or len(indices) < len(member.args) - 1:
        return None
    span, shape = (indices[0], indices[0]), whole.shape
    if member.is_scalar and (len(indices) == 2 or (shape.is_square and _plain(whole.name) in _DIAGONALS)):
        value = build.entry(whole, indices[0], indices[-1])
    elif len(indices) == 2 or member.shape.cols != UNIT or (shape.is_square and may_be_rows):
        return None
    elif member.shape.rows == shape.rows:
        value = build.submatrix(whole, None, span)
    elif member.shape.rows == shape.cols:
        value = build.transpose(build.submatrix(whole, span, None))
    else:
        return None
    style = "subscript" if member.style == "subscript" else "superscript"
    return relate(build.apply(member.args[0], *indices, style=style), "=", value)


def count_parts(sides: Iterable[Expr], shapes: Shapes, opaque: Container[object]) -> None:
    """Gives a matrix as many columns, rows or entries as a sum of its namesakes has, if that is open."""
    exprs = [expr for side in sides for expr in side.walk()]
    letters = {expr.data: expr for expr in exprs if expr.op == "letter" and expr.data not in opaque}
    for member in (expr for expr in exprs if expr.op == "member" and expr.data[1] != "call"):
        if all(index.op == "letter" and index.data.extent is not None for index in member.args):
            for letter, whole in letters.items():
                if _is_capital_of(letter.name, member.data[0].name):
                    shapes.defer(partial(_count, shapes, member, whole))


def _count(shapes: Shapes, member: Expr, whole: Expr, level: int) -> bool:
    if level < LAST:
        return False
    length, shape = shapes.find(member.data[0].shape.rows), shapes.shape(whole.shape)
    counts = [index.data.extent for index in member.args]
    if UNIT in shape:
        return True
    if length not in shape:
        if len(counts) == 2 or _plain(whole.data.name) in _DIAGONALS:
            shapes.same(shape, Shape(counts[0], counts[-1]))
    elif len(counts) == 1:
        shapes.unify(shape.cols if length == shape.rows else shape.rows, counts[0])
    return True


def hides_variable(body: Term, variable: Term) -> bool:
    """Whether the body may have the variable under another name: w for its entry wₖ, or wᵢⱼ for W."""
    heads = {part.args[0] for part in subterms(body) if part.op == "apply" and part.style != "call"}
    for other in (name for name in body.free if name.op == "symbol"):
        whole, part = (other, variable) if "_" in variable.name else (variable, other)
        is_pair = other is not variable and "_" not in whole.name and ("_" in part.name or part in heads)
        may_be_inside = variable not in body.free or (part.is_scalar and not whole.is_scalar)
        if is_pair and may_be_inside and _stem(whole) == _stem(part):
            return True
    return False
