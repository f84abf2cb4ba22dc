"""The search for proofs. It is not trusted: all that it finds goes through the kernel."""

from derive.prove.attempt import QUICK, THOROUGH, Attempt, prove

__all__ = ["QUICK", "THOROUGH", "Attempt", "prove"]
