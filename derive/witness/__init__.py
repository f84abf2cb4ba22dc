"""Builds instances of the hypotheses and evaluates a claim as it was written."""

from derive.terms import Claim, Context
from derive.witness.finding import Counterexample, Finding, Matrix, Number


def spot_check(claim: Claim, context: Context) -> Finding:
    """A few seeded instances of different sizes."""
    return Finding(reason="no sampler")


def search(claim: Claim, context: Context) -> Finding:
    """Many instances, the degenerate ones included."""
    return Finding(reason="no sampler")


__all__ = ["Counterexample", "Finding", "Matrix", "Number", "search", "spot_check"]
