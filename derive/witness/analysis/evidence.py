"""Far values show a divergence only if no number in the term can set a scale beyond them."""

from __future__ import annotations

from contextlib import suppress

from derive.terms import Term, subterms
from derive.witness.evaluate.environment import Environment, Operation
from derive.witness.evaluate.matrices import Value, entries
from derive.witness.finding import DivergentError, DoubtError, NoValueError

_MOST_OF_LETTER = 25  # it may stand in an exponent
_MOST = 10**9


def on_evidence(operation: Operation) -> Operation:
    """The same operation, but with no answer where a peak may only lie too far out to be seen."""

    def value(env: Environment, term: Term) -> Value:
        try:
            return operation(env, term)
        except DivergentError as error:
            if error.term is term and env.instance.tolerance and not _is_moderate(env, term):
                raise DoubtError("the numbers are too extreme to tell whether something converges") from None
            raise

    return value


def _is_moderate(env: Environment, term: Term) -> bool:
    outside = set(term.free) - {term.args[1]}
    for part in subterms(term.args[0]):
        if outside.issuperset(part.free) and part.op not in ("distribution", "with_density"):
            with suppress(NoValueError):
                sizes = [abs(x) for x in entries(env.value(part))]
                most = _MOST_OF_LETTER if part.op == "symbol" and part.is_scalar else _MOST
                if any(x > most or 0 < x * _MOST < 1 for x in sizes):
                    return False
    return True
