"""Looks for one small edit, or one missing hypothesis, under which a false step is proved."""

from __future__ import annotations

from collections.abc import Callable

from derive.terms import Claim, Context
from derive.verify.result import Repair


def repair(
    claim: Claim, context: Context, *, slips_only: bool = False, accept: Callable[[Repair], bool] | None = None
) -> Repair | None:
    return None
