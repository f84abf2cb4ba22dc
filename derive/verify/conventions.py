"""A gradient in a symmetric matrix has more than one usual meaning. Any is accepted, and named."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from derive.terms import Claim, Context, Fact, Property, Term, build, map_fact, rebuild, subterms, terms_of

_SYMMETRIC = ("symmetric", "positive definite", "positive semidefinite")


def _symmetrised(gradient: Term) -> Term:
    return build.div(build.add(gradient, build.transpose(gradient)), build.TWO)


def _tied(gradient: Term) -> Term:
    return build.sub(build.add(gradient, build.transpose(gradient)), build.diag(build.diagonal(gradient)))


_CONVENTIONS = {
    "the gradient in a symmetric matrix is symmetrised, (G + Gᵀ)/2": _symmetrised,
    "the gradient in a symmetric matrix ties its entries, G + Gᵀ - diag G": _tied,
}


def readings(claim: Claim, context: Context) -> Iterator[tuple[Fact, str]]:
    """The claim under each convention, with its name. Only one with such a gradient has more than one."""
    symmetric = {f.term for f in context.facts if isinstance(f, Property) and f.quality in _SYMMETRIC}

    def is_gradient(term: Term) -> bool:
        return term.op == "derivative" and term.args[1] in symmetric and not term.is_scalar

    def changed(convention: Callable[[Term], Term], term: Term) -> Term:
        inner = rebuild(term, [changed(convention, arg) for arg in term.args])
        return convention(inner) if is_gradient(term) else inner

    if not symmetric or not any(map(is_gradient, subterms(*terms_of(context.unfold_fact(claim))))):
        yield claim, ""
        return
    yield claim, "the gradient in a symmetric matrix takes its entries as independent"
    for name, convention in _CONVENTIONS.items():
        yield map_fact(context.unfold_fact(claim), partial(changed, convention)), name
