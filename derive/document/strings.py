"""Directives and formulas that come as strings, not in a file."""

from __future__ import annotations

from collections.abc import Iterable

from derive.terms import Claim, Hypothesis, Term


class NotationError(ValueError):
    """A directive or a formula that cannot be read. The message names the cause."""


class Declarations:
    """The letters that strings may use. `symbols` are those already known, from SymPy objects."""

    def __init__(self, symbols: Iterable[Term] = ()) -> None:
        self.hypotheses: tuple[Hypothesis, ...] = ()

    def declare(self, directive: str) -> tuple[Hypothesis, ...]:
        """Takes in one `let` or `assume`, and returns what it adds to `hypotheses`."""
        raise NotationError("directives are not read yet")

    def symbol(self, name: str) -> Term | None:
        """The symbol, size or index with this LaTeX name."""
        return None

    def claims(self, formula: str) -> tuple[Claim, ...]:
        """A claim for each relation sign. Raises NotationError, ShapeError or UnsupportedError."""
        raise NotationError("formulas are not read yet")

    def term(self, formula: str) -> Term:
        raise NotationError("formulas are not read yet")
