"""Exercise sheets whose every step is verified: what an author needs to write one."""

from derive.sheet.blocks import Figure
from derive.sheet.checks import Checked, Report, SpotCheck
from derive.sheet.draft import Draft
from derive.sheet.errors import SheetError
from derive.sheet.loading import load, looks_like_sheet
from derive.sheet.sheet import Exercise, Sheet, exercise
from derive.sheet.statements import Chain, Premise
from derive.sheet.trials import Trial

__all__ = [
    "Chain", "Checked", "Draft", "Exercise", "Figure", "Premise", "Report", "Sheet", "SheetError",
    "SpotCheck", "Trial", "exercise", "load", "looks_like_sheet",
]  # fmt: skip
