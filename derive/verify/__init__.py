"""Decides one step, with the prover, the kernel and the witness."""

from derive.verify.result import InternalError, Outcome, Reason, Repair, Verdict
from derive.verify.step import establish, ill_formed, verify

__all__ = ["InternalError", "Outcome", "Reason", "Repair", "Verdict", "establish", "ill_formed", "verify"]
