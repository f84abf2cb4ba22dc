"""One look at one instance, for callers that have many candidates to sort out."""

from __future__ import annotations

from derive.terms import Claim, Context, ShapeError, UnsupportedError
from derive.witness import draws, scalars, trials
from derive.witness.finding import BeyondError, NoValueError
from derive.witness.problem import partition
from derive.witness.trials import Trial

_MOST_WORK = 1_500  # spent on trials that gave no instance
_BUDGET = 5_000
_TRIALS = (
    ((3, 2, 2), draws.GENERIC),
    ((3, 2, 2), draws.POSITIVE),
    ((2, 3, 2), draws.UNIT_INTERVAL),
    ((4, 2, 1), draws.POSITIVE),
    ((2, 2, 2), draws.ALIGNED),
)


def glance(claim: Claim, context: Context) -> bool | None:
    """Whether the claim holds on the first instance found, or None if none is. This is never a verdict."""
    try:
        with scalars.precision():
            (problem, _), work = partition(context).split([claim]), 0
            for number, (pattern, flavour) in enumerate(_TRIALS, 1):
                if (sizes := problem.system.sizing.near(pattern, {})) is None:
                    return None
                result = trials.run(problem, Trial(number, sizes, flavour, budget=_BUDGET))
                if result.error is None:
                    return result.failure is None
                if (
                    isinstance(result.error, BeyondError)
                    or (work := work + result.instance.work) > _MOST_WORK
                ):
                    return None
    except (NoValueError, UnsupportedError, ShapeError):
        pass
    return None
