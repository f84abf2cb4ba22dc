"""The trusted part: a normal form, the laws, and the replay of certificates."""

from derive.kernel.algebra.poly import OutOfBudget, Refusal
from derive.kernel.replay import LAWS, Certificate, Earlier, Step, Theorem, replay
from derive.kernel.scope import Scope

__all__ = ["LAWS", "Certificate", "Earlier", "OutOfBudget", "Refusal", "Scope", "Step", "Theorem", "replay"]
