"""The search's knowledge, one module for each theory. Their order here is the order in which they are asked."""

from derive.prove.theories import diagonals, inverses, moments, quantifiers, selections, signs, sums, traces

__all__ = ["diagonals", "inverses", "moments", "quantifiers", "selections", "signs", "sums", "traces"]
