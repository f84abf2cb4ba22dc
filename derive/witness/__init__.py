"""Builds instances of the hypotheses and evaluates a claim as it was written.

Verdicts rest on exact and interval arithmetic. NumPy is loaded only for `sample`, `simulate` and `evaluate`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.witness.examining import search, spot_check
from derive.witness.finding import Counterexample, Finding, Matrix, NoValueError, Number
from derive.witness.sampling import screen

if TYPE_CHECKING:
    from derive.witness.floats import evaluate
    from derive.witness.simulation import Sample, Simulation, sample, simulate

__all__ = [
    "Counterexample", "Finding", "Matrix", "NoValueError", "Number", "Sample", "Simulation", "evaluate",
    "sample", "screen", "search", "simulate", "spot_check",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{'floats' if name == 'evaluate' else 'simulation'}"), name)
