"""Writes verified sheets as TeX, PDF and HTML, with a record of the verdicts."""

from derive.export.building import Build, build
from derive.export.files import OutputError

__all__ = ["Build", "OutputError", "build"]
