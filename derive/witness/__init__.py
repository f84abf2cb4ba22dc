"""Builds instances of the hypotheses and evaluates a claim as it was written."""

from derive.witness.finding import Counterexample, Finding, Matrix, NoValueError, Number
from derive.witness.searching import search, spot_check

__all__ = ["Counterexample", "Finding", "Matrix", "NoValueError", "Number", "search", "spot_check"]
