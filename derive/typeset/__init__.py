"""Terms, facts and values as LaTeX, which the reader reads back, and as Unicode text."""

from derive.typeset import calculus, probability
from derive.typeset.directives import comment, declaration, definition, directive, membership
from derive.typeset.formula import NOTATIONS, SIGNS, variables_in
from derive.typeset.names import latex_name
from derive.typeset.plain import plain
from derive.typeset.statements import condition_latex, hypothesis_text, latex, shape_error, text
from derive.typeset.values import assignments, counterexample_lines, value_latex, value_text

NOTATIONS.extend((calculus.piece, probability.piece))

__all__ = [
    "SIGNS", "assignments", "comment", "condition_latex", "counterexample_lines", "declaration", "definition",
    "directive", "hypothesis_text", "latex", "latex_name", "membership", "plain", "shape_error",
    "text", "value_latex", "value_text", "variables_in",
]  # fmt: skip
