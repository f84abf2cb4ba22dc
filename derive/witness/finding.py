"""What the witness reports."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from derive.terms import Term

Number = Fraction | float  # a float is an irrational value, rounded for display
Matrix = tuple[tuple[Number, ...], ...]


@dataclass(frozen=True)
class Counterexample:
    """An instance that meets every hypothesis and fails the claim, confirmed in exact or interval arithmetic.

    `values` has the sizes, the free indices and the constant symbols; a scalar is 1×1. `outcomes` has
    the random symbols, each with its probability, unless their law is a hypothesis.
    """

    values: dict[Term, Matrix]
    outcomes: tuple[tuple[Fraction, dict[Term, Matrix]], ...] = ()
    sides: tuple[Matrix, ...] = ()  # the values of the two sides, or of the subject of a property


@dataclass(frozen=True)
class Finding:
    """The result of evaluating a claim on instances of its hypotheses."""

    held: int = 0  # the number of instances on which it held
    sizes: tuple[dict[str, int], ...] = ()  # the sizes of those instances
    counterexample: Counterexample | None = None
    doubtful: bool = False  # it failed in floating point, on an instance that could not be confirmed
    impossible: Term | None = None  # a subterm of the claim that provably never exists
    reason: str = ""  # why there is no instance, or no value
