"""What custom says of undeclared letters that are written alike: x̄ and xᵢ, 𝐗 and X, or A and aᵢⱼ."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from typing import cast

from derive.elaborate.expressions.expr import Expr, Style
from derive.elaborate.expressions.nodes import stem, without_bold
from derive.elaborate.expressions.shapes import Shapes
from derive.elaborate.expressions.unifier import LAST
from derive.terms import (
    UNIT,
    Claim,
    Relation,
    Shape,
    Term,
    build,
    is_equation,
    relate,
    subject,
    substitute,
    subterms,
    terms_of,
)
from derive.terms.build import ONE

_MEAN = re.compile(r"\\(bar|overline)\{(.*)\}(?:_([a-zA-Z]))?")
_DIAGONALS = (r"\Lambda", "D")  # the σᵢ of a Σ may be roots of its diagonal

Found = Iterator[tuple[Relation, Claim]]  # each with the first claim that has its letters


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
            twin = first.setdefault((without_bold(symbol.name), symbol.shape), symbol)
            if twin.name != symbol.name and symbol not in given:
                yield relate(symbol, "=", twin), claim


def means(claims: Sequence[Claim], renamed: Container[str]) -> Found:
    """x̄ is the mean of the xᵢ that the text sums."""
    given = _given(claims)
    bars = {
        match[2]: (symbol, claim, match[3])
        for claim in reversed(claims)
        for symbol in _symbols(claim)
        if (match := _MEAN.fullmatch(symbol.name)) and symbol not in given and symbol.name not in renamed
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


def expectations(claims: Sequence[Claim], renamed: Container[str]) -> Found:
    """Where x − x̄ stands in a moment, a bar is the expectation of each letter that has no index."""
    given, letters = _given(claims), {(s.name, s.shape): s for claim in claims for s in _symbols(claim)}
    parts = list(subterms(*(side for claim in claims for side in terms_of(claim))))
    indexed = {part.args[0] for part in parts if part.op in ("apply", "entry")}
    bars = {
        symbol: (letter, claim)
        for claim in reversed(claims)
        for symbol in _symbols(claim)
        if (match := _MEAN.fullmatch(symbol.name)) and not match[3]
        if (letter := letters.get((match[2], symbol.shape))) and letter not in indexed
    }
    inside = set(subterms(*(part for part in parts if part.op == "expect"))) if bars else ()
    if any(build.sub(letter, symbol) in inside for symbol, (letter, _) in bars.items()):
        for symbol, (letter, claim) in bars.items():
            if symbol not in given and symbol.name not in renamed:
                yield relate(symbol, "=", build.expect(letter)), claim


def _is_capital_of(whole: str, part: str) -> bool:
    return whole != part and without_bold(whole).lower() == without_bold(part) != without_bold(whole)


def parts(claims: Sequence[Claim], *, may_be_rows: bool) -> Found:
    """In a claim that has both, the aᵢⱼ are the entries of A, and the aᵢ its columns or its rows.

    The shapes tell which. Those of a square matrix are its columns, unless they `may_be_rows`.
    Those of the data X are never taken for columns.
    """
    equations = [claim for claim in claims if is_equation(claim)]
    given, done = {subject(claim.lhs) for claim in equations}, set[Term]()
    for claim in claims:
        members = (p for p in subterms(*terms_of(claim)) if p.op == "apply" and p.style != "call")
        for member in (member for member in members if member.args[0] not in done):
            family = member.args[0]
            if (relation := _entry_of_member(member, claim)) and subject(relation.rhs.args[0]) not in given:
                done.add(family)
                yield relation, claim
                continue
            for whole in (s for s in _symbols(claim) if _is_capital_of(s.name, family.name)):
                is_spelled_out = any(subject(e.lhs) is whole and family in e.rhs.free for e in equations)
                if not (is_spelled_out or {whole, family} <= given) and (
                    relation := _part(member, whole, may_be_rows)
                ):
                    done.add(family)
                    yield relation, claim
                    break


def _entry_of_member(member: Term, claim: Claim) -> Relation | None:
    """Beside the vectors xᵢ, the number xᵢⱼ is the j-th entry of the i-th."""
    if not member.is_scalar or len(member.args) != 3:
        return None
    (i, j), family = map(build.index, "ij"), member.args[0]
    for vector in subterms(*terms_of(claim)):
        is_member = vector.op == "apply" and vector.style == "subscript" and len(vector.args) == 2
        is_column = vector.shape.cols == UNIT != vector.shape.rows
        if is_member and is_column and without_bold(vector.args[0].name) == family.name:
            value = build.entry(build.apply(vector.args[0], i, style="subscript"), j)
            return relate(build.apply(family, i, j, style="subscript"), "=", value)
    return None


def _part(member: Term, whole: Term, may_be_rows: bool) -> Relation | None:
    indices = [build.index(name) for name in "ij"[: len(member.args) - 1]]
    if UNIT in whole.shape or len(indices) < len(member.args) - 1:
        return None
    span, shape, name = (indices[0], indices[0]), whole.shape, without_bold(whole.name)
    if member.is_scalar and (len(indices) == 2 or (shape.is_square and name in _DIAGONALS)):
        value = build.entry(whole, indices[0], indices[-1])
    elif len(indices) == 2 or member.shape.cols != UNIT or (shape.is_square and may_be_rows):
        return None
    elif member.shape.rows == shape.rows and name != "X":
        value = build.submatrix(whole, None, span)
    elif member.shape.rows == shape.cols and not shape.is_square:
        value = build.transpose(build.submatrix(whole, span, None))
    else:
        return None
    family = member.args[0]
    return relate(build.apply(family, *indices, style=cast(Style, member.style)), "=", value)


def at_member(relation: Relation, call: Term) -> Relation | None:
    """What p(x; θ) = … says of this p(xᵢ; θ). Under other letters p may be another function."""
    given = relation.lhs
    if (given.op, len(given.args)) != (call.op, len(call.args)) or given.args[0] is not call.args[0]:
        return None
    values = {old: new for old, new in zip(given.args, call.args, strict=True) if old is not new}
    for old, new in values.items():
        is_member = old.op == "symbol" and new.op in ("apply", "entry") and new.style != "call"
        if not is_member or old.shape != new.shape or stem(old.name) != stem(new.args[0].name):
            return None
    return relate(call, "=", substitute(relation.rhs, values)) if values else None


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
        if len(counts) == 2 or without_bold(whole.data.name) in _DIAGONALS:
            shapes.same(shape, Shape(counts[0], counts[-1]))
    elif len(counts) == 1:
        shapes.unify(shape.cols if length == shape.rows else shape.rows, counts[0])
    return True


def hides_variable(body: Term, variable: Term) -> bool:
    """Whether the body may have the variable under another name: w or w̄ for wₖ, or wᵢⱼ for W."""
    heads = {part.args[0] for part in subterms(body) if part.op == "apply" and part.style != "call"}
    measured = {part.args[0] for part in subterms(body) if part.op == "norm"}
    for other in (name for name in body.free if name.op == "symbol"):
        mean = _MEAN.fullmatch(other.name)
        if mean and "_" in variable.name and stem(mean[2]) == stem(variable.name):
            return True
        whole, part = (other, variable) if "_" in variable.name else (variable, other)
        is_pair = other is not variable and "_" not in whole.name and ("_" in part.name or part in heads)
        may_be_inside = variable not in body.free or (
            part.is_scalar and (whole in measured or not whole.is_scalar)
        )
        if is_pair and may_be_inside and stem(whole.name) == stem(part.name):
            return True
    return False
