"""What the page says under a mistake: its counterexample, or the shapes that clash."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction

from derive import typeset
from derive.sheet.content.chains import Chain, SheetStep
from derive.sheet.content.prose import Piece, Text, joined, phrase
from derive.sheet.content.statements import Printed
from derive.verify import Outcome, Verdict


def evidence(chain: Chain, outcomes: Mapping[SheetStep, Outcome]) -> Text:
    for step in chain.steps:
        outcome = outcomes.get(step)
        if outcome and outcome.counterexample:
            return tuple(_counterexample(outcome, has_decimals=bool(re.search(r"\d\.\d", step.latex))))
        if outcome and outcome.verdict is Verdict.ILL_FORMED:
            return _clash(outcome, chain), phrase(".")
    return ()


def _small(formula: str) -> Text:
    small = formula.replace(r"\begin{pmatrix}", r"\left(\begin{smallmatrix}")
    return (Printed(small.replace(r"\end{pmatrix}", r"\end{smallmatrix}\right)")),)


def _counterexample(outcome: Outcome, has_decimals: bool) -> Iterator[Piece]:
    found = outcome.counterexample
    assert found is not None
    cases = (
        [joined(map(_small, typeset.assignments(found.values, as_latex=True)), ", ")] if found.values else []
    )
    for probability, values in found.outcomes:
        drawn = joined(map(_small, typeset.assignments(values, as_latex=True)), ", ")
        cases.append((phrase("with probability {}, {}", str(probability), drawn),))
    if cases:
        yield from (phrase("Counterexample: {}", joined(cases, "; ")), phrase("."), " ")
    if len(found.sides) == 2:
        sides = [typeset.value_latex(side) for side in found.sides]
        if has_decimals:
            sides = [re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", _as_decimal, side) for side in sides]
        yield from (phrase("The two sides are {} and {}", *map(_small, sides)), phrase("."))
    if found.note:  # it may say that the values are of something else than the sides, such as their moments
        yield from (" ", phrase("Note: {}", found.note), phrase("."))


def _as_decimal(fraction: re.Match[str]) -> str:
    """A fraction as a decimal, if that is exact."""
    top, bottom = map(int, fraction.groups())
    decimal = Decimal(top) / bottom
    return f"{decimal:f}" if Fraction(decimal) == Fraction(top, bottom) else fraction[0]


def _clash(outcome: Outcome, chain: Chain) -> Piece:
    if all(operand.is_scalar for operand in outcome.operands):  # no shape is at fault
        return phrase("Ill-formed: {}", outcome.message)
    shapes: list[Text] = []
    for operand in outcome.operands:
        shape = r" \times ".join(f"({side})" if " " in str(side) else str(side) for side in operand.shape)
        shapes.append((phrase("{} is {}", Printed(operand, chain.letters), Printed(shape)),))
    return phrase("The shapes clash: {}", joined(shapes, phrase(", and ")))
