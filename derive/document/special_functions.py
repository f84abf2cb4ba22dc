"""Finds the special functions that a document defines for itself, and just as they are usually defined."""

from __future__ import annotations

from contextlib import suppress

from derive.document.attempts import Prover
from derive.elaborate.expressions.analysis import functions
from derive.infer import analysis
from derive.infer.knowledge import Knowledge
from derive.infer.reading import Line, Reader, Section
from derive.terms import ShapeError, UnsupportedError
from derive.verify import Memory, Outcome


def recalled_definitions(
    section: Section, reader: Reader, known: Knowledge, memory: Memory
) -> dict[Line, Outcome]:
    """The proof of each definition of B, Γ, ψ, Φ or erf that says what is usual, with letters of its own.

    A function keeps its usual meaning in the section if all its definitions there are proved.
    """
    defining: dict[tuple[str, ...], list[Line]] = {}
    for line in section.lines:
        is_first = line.site.before is None and line.site.op in ("=", ":=") and line.site.outcome is None
        if is_first and (keys := functions.keys_if_special(line.site.left.node)):
            defining.setdefault(keys, []).append(line)
    found: dict[Line, Outcome] = {}
    for keys, lines in defining.items():
        section.letters.customary.update(keys)
        proofs = {line: proof for line in lines if (proof := _proof(line, reader, known, memory))}
        if len(proofs) < len(lines):
            section.letters.customary.difference_update(keys)
        else:
            found.update(proofs)
    return found


def _proof(line: Line, reader: Reader, known: Knowledge, memory: Memory) -> Outcome | None:
    with suppress(ShapeError, UnsupportedError, RecursionError):
        for read in analysis.readings(line, reader, known, line.site.sides):
            if outcome := Prover(read, None, known, memory)(read.claims).outcome:
                return outcome
    return None
