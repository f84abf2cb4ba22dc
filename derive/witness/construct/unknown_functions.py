"""A formula for a function of which nothing is written, so that it can be differentiated and integrated."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from derive.terms import (
    MIRRORED,
    Definition,
    Fact,
    Op,
    Property,
    Relation,
    Shape,
    Term,
    bare,
    build,
    calculus,
    subterms,
    terms_of,
)
from derive.terms.build import ONE, add, div, mul, transpose
from derive.witness.finding import BeyondError
from derive.witness.patterns import hidden, parts_of

_WITHIN_REACH = frozenset((
    "positive", "nonnegative", "nonzero", "symmetric", "diagonal", "invertible", "full rank", "constant",
    "positive definite", "positive semidefinite",
))  # fmt: skip
_RANGING: tuple[Op, ...] = ("integral", "series", "evaluated", "optimum", "optimiser", "average")


def _calls_under(binder: Term) -> Iterator[Term]:
    calls = (part for part in subterms(binder.args[0]) if part.op == "apply")
    return (call for call in calls if any(binder.args[1] in arg.free for arg in call.args[1:]))


def ranged_over(parts: Sequence[Term]) -> set[Term]:
    """The unknown functions that are taken on a whole range."""
    return {call.args[0] for part in parts if part.op in _RANGING for call in _calls_under(part)}


def fading(parts: Sequence[Term]) -> set[Term]:
    """Those that an infinite range needs to vanish far out."""
    ends = (
        part
        for part in parts
        if part.op in ("integral", "evaluated") and any(map(calculus.is_infinite, part.args[2:]))
    )
    return ranged_over([*ends, *(part for part in parts if part.op == "series")])


def qualities(function: Term, facts: Sequence[Fact], parts: Sequence[Term]) -> dict[Fact, str]:
    """The facts that give it a property. Of one that is taken on a range, f(x) > 0 is such a fact."""
    found: dict[Fact, str] = {f: f.quality for f in facts if isinstance(f, Property) and f.term is function}
    for fact in facts if function in ranged_over(parts) else ():
        if isinstance(fact, Relation):
            for side, sign, other in (
                (fact.lhs, fact.sign, fact.rhs),
                (fact.rhs, MIRRORED[fact.sign], fact.lhs),
            ):
                is_call = bare(side).op == "apply" and bare(side).args[0] is function
                if is_call and sign in ">≥" and build.is_zero(other):
                    found[fact] = "positive"
    return found


def has_loose_hypothesis(facts: Sequence[Fact], claims: Sequence[Fact]) -> bool:
    """Whether f(x) ≤ g(x), say, may be meant for every x. An instance meets it only at a few."""
    if not any(side.contains(*_RANGING) for fact in (*claims, *facts) for side in terms_of(fact)):
        return False
    parts = parts_of(*claims, *facts)
    for function in ranged_over(parts):
        own = qualities(function, facts, parts)
        for fact in (fact for fact in facts if fact not in own):
            free = {v for side in terms_of(fact) for v in side.free if v.op != "size"}
            calls = (part for part in parts_of(fact) if part.op == "apply" and part.args[0] is function)
            if any(not free.isdisjoint(arg.free) for call in calls for arg in call.args[1:]):
                return True
    return False


def formula(call: Term, qualities: Collection[str], is_fading: bool) -> Definition:
    """A rational function with coefficients to be drawn, which obeys no simple differential equation."""
    symbol = call.args[0]
    label = f"{symbol.key} "
    parameters = tuple(hidden(f"{label}argument {k}", arg.shape) for k, arg in enumerate(call.args[1:]))

    def feature(name: str) -> Term:
        weights = [hidden(f"{label}{name} {k}", p.shape) for k, p in enumerate(parameters)]
        products = (build.trace(mul(transpose(w), p)) for w, p in zip(weights, parameters, strict=True))
        return add(hidden(label + name), *products)

    def generic(shape: Shape) -> Term:
        s, t, u = map(feature, "stu")
        # A polynomial times a bell has an exact integral in any dimension.
        shapes = (ONE, s, mul(t, u), *(() if is_fading else (div(t, add(ONE, mul(u, u))),)))
        return add(*(mul(f, hidden(f"{label}coefficient {k}", shape)) for k, f in enumerate(shapes)))

    if not _WITHIN_REACH.issuperset(qualities):
        raise BeyondError(f"the witness has no formula for the unknown function {symbol.name}")
    body, unit = generic(symbol.shape), build.identity(symbol.shape.rows)
    if "positive" in qualities or "nonnegative" in qualities:
        body = add(build.hadamard(body, body), build.ones(symbol.shape))
        if not symbol.is_scalar and not {"positive", "nonnegative", "nonzero"}.issuperset(qualities):
            raise BeyondError(f"the witness has no formula for the unknown function {symbol.name}")
    elif "positive definite" in qualities or "positive semidefinite" in qualities:
        body = add(mul(body, transpose(body)), unit)
    elif "symmetric" in qualities:
        body = add(body, transpose(body))
    if "diagonal" in qualities:
        body = build.diag(build.diagonal(body))
    if is_fading:
        square = add(*(build.trace(mul(transpose(p), p)) for p in parameters))
        body = mul(build.function("exp", build.neg(div(square, build.number(3)))), body)
    return Definition(symbol, body, parameters)
