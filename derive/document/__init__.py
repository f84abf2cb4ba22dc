"""Turns the syntax of a document into steps: scopes, directives and terms."""

from derive.document.checking import Memory, check_file
from derive.document.steps import Display, Extent, Mark, Notice, Report, Step
from derive.document.strings import Declarations, NotationError

__all__ = [
    "Declarations", "Display", "Extent", "Mark", "Memory", "NotationError", "Notice", "Report", "Step",
    "check_file",
]  # fmt: skip
