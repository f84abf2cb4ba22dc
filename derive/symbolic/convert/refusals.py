"""Input that terms could express, though not with the meaning that its author gave it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derive import typeset
from derive.symbolic.convert.roles import is_random_symbol
from derive.symbolic.convert.variables import Variables
from derive.terms import (
    MOMENTS,
    Context,
    Fact,
    Relation,
    Term,
    UnsupportedError,
    as_function_of,
    build,
    exposed,
    fresh,
    is_restriction,
    relate,
    substitute,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import establish


def require_explicit(body: Term, symbol: Term, context: Context) -> None:
    """Raises UnsupportedError if replacing `symbol` in `body` would miss it behind another letter."""
    as_function_of(symbol, body, context)
    rest = substitute(body, {symbol: fresh(symbol, body.free)})
    if symbol in as_function_of(symbol, rest, context).free:
        body_text, name = typeset.text(body), typeset.text(symbol)
        raise UnsupportedError(f"{body_text} depends on {name} through another letter: write that out first")


def require_assumable(fact: Fact, variables: Variables) -> None:
    """Refuses a hypothesis that would say more than is meant, or deny what a symbol says of itself."""
    for index in (v for v in variables_of(fact) if v.op == "index" and v in variables.symbols):
        known = variables.assumptions(symbol := variables.symbols[index])
        words = [word for word in ("even", "odd", "prime", "composite") if known.get(word)]
        if words and not is_restriction(fact):
            raise UnsupportedError(f"derive does not support a hypothesis on every {words[0]} {symbol}")
    if not isinstance(fact, Relation) or fact.sign == "≠":
        return
    drawn = [term for s, term in variables.terms.items() if is_random_symbol(s) and s.pspace.args]
    if not drawn:
        return
    outside = {letter for side in terms_of(fact) for letter in exposed(side)}
    names = " and ".join(typeset.text(term) for term in drawn if term in variables_of(fact))
    if not outside.isdisjoint(drawn) and (fact.sign != "=" or outside.issubset(drawn)):
        raise UnsupportedError(
            f"{typeset.text(fact)} is an event under the law of {names}, "
            "and cannot be a hypothesis: condition on it, as in E(x, given=x > 0)"
        )
    is_joint = any(len(set(drawn).intersection(moment.free)) > 1 for moment in _moments(terms_of(fact)))
    if is_joint and not (fact.lhs.op == "cov" and build.is_zero(fact.rhs)):
        raise UnsupportedError(
            f"sympy.stats takes {names} as independent, which {typeset.text(fact)} may deny; "
            "give them one MultivariateNormal"
        )


def require_randomness(terms: Sequence[Term], context: Context) -> None:
    """Raises ValueError for a moment that could not be worked out, as nothing says what is random in it."""
    stated = (side for fact in context.facts if isinstance(fact, Relation) for side in terms_of(fact))
    averaged = {letter for moment in _moments(map(context.unfold, stated)) for letter in moment.free}
    for moment in _moments(map(context.unfold, terms)):
        for operand in (arg for arg in moment.args if context.random.isdisjoint(arg.free)):
            symbols = (variable for variable in operand.free if variable.op == "symbol")
            if letters := [s for s in symbols if not establish(relate(build.expect(s), "=", s), context)]:
                likely = [letter for letter in letters if letter in averaged] or letters
                raise ValueError(
                    f"nothing in {typeset.text(operand)} is declared random, so {typeset.text(moment)} "
                    f"cannot be worked out: declare {' or '.join(map(typeset.text, likely))} "
                    "`random`, or else `constant`"
                )


def _moments(terms: Iterable[Term]) -> list[Term]:
    return [part for part in subterms(*terms) if part.op in MOMENTS]
