"""Limits. An infinite one is stated only where the claim compares limits, so that ∞ enters no arithmetic."""

from __future__ import annotations

from contextlib import suppress

from derive.kernel.algebra.expansions import CONSTANT, Expansion, Known, Series, term
from derive.kernel.algebra.functions import constant
from derive.kernel.algebra.limits import limit
from derive.kernel.algebra.poly import Atom, Poly, Refusal
from derive.kernel.algebra.rebuild import BINDERS
from derive.kernel.algebra.sums import summation
from derive.kernel.laws.core import atom_of
from derive.kernel.laws.indices import bind
from derive.kernel.replay import Conclusion, law, need
from derive.kernel.scope import CLAIM, Scope
from derive.kernel.statements import Statement
from derive.terms import bare, build, is_equation, terms_of

HIGHEST_ORDER = 8


def value_of(atom: Atom, order: int, known: Known) -> Poly:
    body, target, side = atom.args
    ring, variable = body.ring, body.ring.atoms[atom.data[0]]
    infinity = constant(ring.one, "inf")
    need(variable.kind == "symbol" or target == infinity, "a size to tend to infinity")
    if target in (infinity, -infinity):
        paths = [term(ring.number(1 if target == infinity else -1), (0, 1, 0))]
    else:
        need(not is_infinite(target), "a real target")
        paths = [term(target).plus(term(ring.number(s), (0, -1, 0))) for s in (1, -1) if side.constant != -s]
    need(not is_infinite(body) and 0 < order <= HIGHEST_ORDER, "a finite body and a few terms")
    values = [along(body, variable, path, order, known) for path in paths]
    need(values[0] == values[-1], "the same limit from both sides")
    return values[0]


def along(body: Poly, variable: Atom, path: Series, order: int, known: Known) -> Poly:
    """The limit as the variable runs along the path, which is an expansion in x → +∞."""
    try:
        return _leading_term(body, Expansion(variable, path, order, known))
    except Refusal:
        if not body.is_scalar:
            raise
    lasting = body
    for c, monomial in body.split():
        with suppress(Refusal):
            if variable.id in monomial.free and Expansion(variable, path, order, known).vanishes(monomial):
                lasting -= monomial * c
    need(lasting != body, "a limit that an expansion finds")
    return _leading_term(lasting, Expansion(variable, path, order, known))


def _leading_term(body: Poly, expansion: Expansion) -> Poly:
    series: Series = expansion.trimmed(expansion(body))
    if (top := max(series.terms, default=CONSTANT)) > CONSTANT:
        return constant(body, "inf") * expansion.sign(series.terms[top])
    need(series.error is None or series.error < CONSTANT, "an error that tends to 0")
    return series.terms.get(CONSTANT, body.ring.zeros(body.shape))


def is_infinite(poly: Poly) -> bool:
    return any((atom.kind, atom.data) == ("constant", "inf") for atom in poly.atoms_within())


def _expanded(subject: Poly, order: int, premises: tuple[Statement, ...]) -> Poly:
    stated = [(premise.kind, premise.poly) for premise in premises]
    return value_of(atom_of(subject, "limit"), order, lambda kind, poly: (kind, poly) in stated)


@law("by the leading terms of an expansion")
def limit_by_expansion(scope: Scope, subject: Poly, order: int, *premises: Statement) -> Conclusion:
    value = _expanded(subject, order, premises)
    if is_infinite(value):
        claim = scope.fact(CLAIM)
        equation = is_equation(claim)
        sides = (bare(side, "neg") for side in terms_of(claim))
        need(equation and all(s.op == "limit" or s is build.INFINITY for s in sides), "only limits compared")
    return "zero", subject - value


@law("the limit of a finite sum is the sum of the limits")
def limit_of_sum(
    scope: Scope, index: Poly, first: Poly, last: Poly, subject: Poly, order: int, *premises: Statement
) -> Conclusion:
    """The subject is the limit of one term."""
    value, own, atom = _expanded(subject, order, premises), bind(scope, index, first, last), atom_of(subject)
    body, target, side = atom.args
    apart = own.index not in target.free and atom.data[0] not in (own.index, *own.depends_on)
    need(apart and not is_infinite(value), "finite limits, over a range that does not move")
    whole = BINDERS["limit"](atom.data, (summation(body, own), target, side))
    return "zero", whole - summation(value, own)


@law("sequences that agree have the same limit")
def same_sequence(scope: Scope, premise: Statement, body: Poly, index: Poly) -> Conclusion:
    """The premise need only hold from some index on."""
    atom, infinity = atom_of(index, "index"), constant(index, "inf")
    need(isinstance(atom.data, int), "a numbered index")
    for guard in [guard for guard in scope.guards if atom.id in guard.free]:
        slope = guard.terms.get(((), (atom.id,)), 0)
        need(slope > 0 and atom.id not in (guard - index * slope).free, "guards that hold in the end")
        scope.guards.remove(guard)
    return "zero", limit(body, atom, infinity, 0) - limit(body - premise.of("zero"), atom, infinity, 0)
