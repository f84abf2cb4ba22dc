"""Builds instances of the hypotheses and evaluates a claim as it was written.

Verdicts rest on exact and interval arithmetic. NumPy is loaded only for what is imported late, below.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.witness.examining import search, spot_check
from derive.witness.finding import Counterexample, Finding, Matrix, NoValueError, Number
from derive.witness.sampling import screen

if TYPE_CHECKING:
    from derive.witness.floats import evaluate
    from derive.witness.recomputing import Recomputed, recompute
    from derive.witness.simulation import Sample, Simulation, sample, simulate

__all__ = [
    "Counterexample", "Finding", "Matrix", "NoValueError", "Number", "Recomputed", "Sample", "Simulation",
    "evaluate", "recompute", "sample", "screen", "search", "simulate", "spot_check",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    homes = {"evaluate": "floats", "recompute": "recomputing", "Recomputed": "recomputing"}
    return getattr(import_module(f"{__name__}.{homes.get(name, 'simulation')}"), name)
