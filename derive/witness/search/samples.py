"""A few general instances, for callers that sort out many candidates or evaluate terms of their own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from derive.terms import (
    Claim,
    Context,
    Relation,
    ShapeError,
    Term,
    UnsupportedError,
    is_equation,
    subterms,
    terms_of,
    variables_of,
)
from derive.witness.construct.problem import SearchProblem, partition
from derive.witness.evaluate import scalars
from derive.witness.finding import BeyondError, LimitError, NoValueError, UndefinedError
from derive.witness.random import draws
from derive.witness.search import trials
from derive.witness.search.trials import TrialResult, TrialSetup

_PATTERNS = ((3, 2, 4), (4, 3, 2), (2, 3, 3), (3, 2, 2))
_FLAVOURS = (draws.GENERIC, draws.GENERIC, draws.POSITIVE, draws.UNIT_INTERVAL, draws.ALIGNED, draws.SINGULAR)
_TRIES = 30
_SCREEN_TRIES = 3
_CHEAP = 500  # the work of an instance that is worth following with another
_OWN_INSTANCE_WORK = 500  # of a variant that the shared instance does not suit
_VARIANT_WORK = 5  # of making and reading one
_SINGLE_TRIALS = (
    ((3, 2, 2), draws.GENERIC),
    ((3, 2, 2), draws.POSITIVE),
    ((2, 3, 2), draws.UNIT_INTERVAL),
    ((4, 2, 1), draws.POSITIVE),
    ((2, 2, 2), draws.ALIGNED),
)
_SINGLE_BUDGET = 5_000
_MOST_WASTED = 1_500  # the work of single trials that gave no instance


def exists(term: Term) -> Relation:
    """A claim that holds wherever the term has a value."""
    return Relation(term, "=", term)


def general_instances(
    problem: SearchProblem,
    sizes: Mapping[str, int] | None = None,
    seed: int = 0,
    patterns: Sequence[tuple[int, ...]] = _PATTERNS,
) -> Iterator[TrialResult]:
    """Instances on which the claims have a value. Raises if there is none."""
    error, is_found = NoValueError("the restrictions and the shapes leave no sizes"), False
    for attempt in range(_TRIES):
        chosen = problem.system.sizing.near(patterns[(seed + attempt) % len(patterns)], dict(sizes or {}))
        if chosen is None:
            break
        flavour = _FLAVOURS[attempt % len(_FLAVOURS)]
        result = trials.run(problem, TrialSetup(12 * seed + attempt + 1, chosen, flavour))
        if result.error is None and not result.instance.layout.folds:
            is_found = True
            yield result
        elif isinstance(result.error, LimitError):
            error = result.error
            break
        error = result.error or error
    if not is_found:
        raise error


def check_once(claim: Claim, context: Context) -> bool | None:
    """Whether the claim holds on the first general instance, or None if none is found. This is no verdict."""
    holds = None
    with suppress(NoValueError, UnsupportedError, ShapeError), scalars.precision():
        problem, _ = partition(context).split([claim])
        work = 0
        for number, (pattern, flavour) in enumerate(_SINGLE_TRIALS, 1):
            if (sizes := problem.system.sizing.near(pattern, {})) is None:
                break
            result = trials.run(problem, TrialSetup(number, sizes, flavour, budget=_SINGLE_BUDGET))
            if result.error is None:
                holds = result.failure is None
                if not holds or not result.instance.is_degenerate:
                    break
            work += result.instance.work
            if isinstance(result.error, BeyondError) or work > _MOST_WASTED:
                break
    return holds


def screen(
    claim: Claim, context: Context, extra: Sequence[Term] = (), budget: int = 20_000
) -> Callable[[Claim], bool] | None:
    """A quick test of variants of a claim, on one instance: a false one, if the claim has one.

    A variant that passes may still be false. `extra` has the other letters that variants may use.
    All the variants together have one budget of work, after which none passes.
    """
    written = [exists(term) for term in extra if term.op == "size" or _is_plain(term, context)]
    try:
        with scalars.precision():
            problem, _ = partition(context).split([claim], written)
            found: list[TrialResult] = []
            for result in islice(general_instances(problem), _SCREEN_TRIES):
                found.append(result)
                if result.failure or result.instance.work > _CHEAP:
                    break
    except (NoValueError, UnsupportedError, ShapeError):
        return None
    instance = found[-1 if found[-1].failure else 0].instance
    instance.budget = instance.work + budget
    known = {variable for fact in problem.written for variable in variables_of(fact)}

    # An instance that was built to meet an equation is often singular.
    is_constrained = any(is_equation(fact) for fact in context.facts)

    def holds(variant: Claim) -> bool:
        result = TrialResult(instance)
        instance.guessed = False
        try:
            instance.spend(_VARIANT_WORK)
            unfolded = context.unfold_fact(variant)
            if all(v in known or v.op == "index" for v in variables_of(unfolded)):
                try:
                    with scalars.precision():
                        trials.judge(problem.hidden.unfold_fact(unfolded), result)  # type: ignore[arg-type]
                    return result.failure is None
                except UndefinedError:
                    if not is_constrained or _inverses(variant) <= _inverses(claim):
                        raise
            instance.spend(_OWN_INSTANCE_WORK)
            return bool(check_once(variant, context))
        except (NoValueError, UnsupportedError, ShapeError):
            return False

    return holds


def _inverses(claim: Claim) -> set[Term]:
    return {part for part in subterms(*terms_of(claim)) if part.op == "inverse" and not part.is_scalar}


def _is_plain(term: Term, context: Context) -> bool:
    definition = context.definitions.get(term)
    return term.op == "symbol" and (definition is None or not definition.parameters)
