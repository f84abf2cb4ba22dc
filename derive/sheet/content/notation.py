"""How a sheet spells its formulas: the author's macros, the transpose, and the letters in use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from derive import typeset
from derive.sheet.errors import SheetError
from derive.syntax import DisplayMath, Formula, read_formula, read_text, spell
from derive.syntax.macros.table import Macro

_COMMAND = re.compile(r"\\[A-Za-z]+")
_TRANSPOSES = ("T", "t", r"\prime")  # beside those that the reader knows without the shapes


@cache
def spelling(name: str) -> str:
    r"""One spelling for all the names that look the same, such as `\bar{x}` and `\overline{x}`."""
    return spell(read_formula(name).expression())


class TexPreamble:
    """The author's LaTeX preamble, and the macros of it and of the files in `folder` that it inputs."""

    def __init__(self, text: str = "", folder: Path = Path()) -> None:
        self.text = text
        self._formula: Formula = read_formula("")
        if text:
            source = rf"\documentclass{{article}}{text}" + "\n" + r"\begin{document}\[x\]\end{document}"
            for item in read_text(source, str(folder / "preamble.tex")).items:
                if isinstance(item, DisplayMath):
                    self._formula = item.formula
        self.macros: dict[str, Macro] = self._formula.macros.in_force()

    def has_macro(self, latex: str) -> bool:
        return any(command in self.macros for command in _COMMAND.findall(latex))

    def expanded(self, latex: str) -> str:
        """The formula with the author's macros replaced."""
        return self._formula.with_text(latex).expanded().strip() if self.has_macro(latex) else latex

    def name(self, name: str) -> str:
        """A symbol's name without macros."""
        if not self.has_macro(name):
            return name
        expanded = self.expanded(name)
        for candidate in (re.sub(r" (?![A-Za-z])", "", expanded), spelling(expanded)):
            if not typeset.latex_name(candidate).startswith(r"\text{"):
                return candidate
        raise SheetError(f"{name} stands for {expanded}, which is not a letter with accents and scripts")

    def transpose(self, mark: str) -> str:
        """The superscript of a transpose, without macros."""
        mark = self.expanded(mark).removeprefix("^").replace("'", r"\prime").strip()
        power = read_formula(f"A^{{{mark}}}").expression()
        if power.kind not in ("transpose", "prime") and spelling(mark) not in _TRANSPOSES:
            raise SheetError(rf"{mark} would not be read as a transpose: use T, \top, \intercal or \prime")
        return mark


@dataclass(eq=False)
class Notation:
    """What an exercise shares with those that continue it. Its sheet sets all but the names."""

    preamble: TexPreamble = field(default_factory=TexPreamble)
    transpose: str = "T"
    language: str = "en"
    names: set[str] = field(default_factory=set)  # of every letter on its page


@dataclass(frozen=True, eq=False)
class ReservedNames:
    """The names that a formula must steer clear of: those in force at its place, and a T anywhere."""

    in_force: frozenset[str] = frozenset()
    notation: Notation = field(default_factory=Notation)

    def __iter__(self) -> Iterator[str]:
        avoids_t = "T" in self.notation.names or self.notation.transpose != "T"
        return iter(self.in_force | {"T"} if avoids_t else self.in_force)

    def respelled(self, latex: str) -> str:
        """A formula that was printed beside these names, with the sheet's transpose."""
        mark = self.notation.transpose
        if mark == "T" or mark in self.notation.names:
            return latex
        return latex.replace(r"^{\top}", f"^{{{mark}}}")
