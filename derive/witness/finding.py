"""What the witness reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction

from derive.terms import Term

Number = Fraction | float  # a float is an irrational value, rounded for display
Matrix = tuple[tuple[Number, ...], ...]
TOO_LARGE = "a number is too large to be used as a count or a float"


@dataclass(frozen=True)
class FailingInstance:
    """An instance that meets every hypothesis and fails the claim, in exact or interval arithmetic.

    `values` has the sizes, the free indices, the constant symbols and the members of families; a scalar
    is 1×1. `outcomes` has the random symbols, each with its probability. Where a normal symbol takes part,
    `values` has the moments that the hypotheses leave open instead.
    """

    values: dict[Term, Matrix]
    outcomes: tuple[tuple[Fraction, dict[Term, Matrix]], ...] = ()
    sides: tuple[Matrix, ...] = ()  # the values of the two sides, or of the subject of a property
    note: str = ""  # what else a reader needs, to rebuild the instance
    unrelated: dict[Term, Matrix] = field(default_factory=dict)  # values for the remaining hypotheses
    is_estimated: bool = False  # it rests on a numerical method whose error is estimated, and not proved


@dataclass(frozen=True)
class Finding:
    """The result of evaluating a claim on instances of its hypotheses."""

    held: int = 0  # the number of instances on which it held
    sizes: tuple[dict[str, int], ...] = ()  # the distinct sizes of those instances
    counterexample: FailingInstance | None = None
    doubtful: bool = False  # it failed on an instance that could not be confirmed
    impossible: Term | None = None  # a subterm of the claim that never exists, or that diverges
    reason: str = ""  # why there is no instance, or no value
    special: str = ""  # how all those instances were special, where the hypotheses allow others
    satisfiable: bool = False  # the hypotheses have an instance, even if the claim has no value there
    diverges_at: dict[Term, Matrix] | None = None  # if it diverges: the values of its letters
    work: int = field(default=0, compare=False)  # that the search took
    is_exhausted: bool = field(default=False, compare=False)  # all its work gave no instance

    @property
    def is_passed(self) -> bool:
        """Whether it held on some instance, and failed on none."""
        return self.held > 0 and not (self.counterexample or self.doubtful)


class NoValueError(Exception):
    """This instance gives no answer. The message says why."""


class UndefinedError(NoValueError):
    """Something that was written does not exist here, or a hypothesis is not met."""


class OutOfRangeError(UndefinedError):
    """An index lies outside its matrix or family."""


class DivergentError(UndefinedError):
    """`term` diverges: to `side` times infinity, or with no limit at all if `side` is 0."""

    def __init__(self, term: Term, side: int = 0) -> None:
        super().__init__("an integral, a series or an optimum diverges")
        self.term, self.side = term, side


class DoubtError(NoValueError):
    """The claim may well fail here, so other instances on which it holds do not make it `tested`."""


class BeyondError(NoValueError):
    """The witness has no way to compute this."""


class LimitError(BeyondError):
    """The computation would pass a limit, which the message names."""
