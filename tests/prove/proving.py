"""Claims in one line each, for tests of the prover and the kernel with the witness switched off."""

import re
from functools import cache
from pathlib import Path

from derive.elaborate.strings import Declarations
from derive.prove import prove
from derive.terms import Context


@cache
def read(line):
    r"""`let x \in R^n; assume ... |- formula` as its claims and their context."""
    premises, _, formula = re.sub(r"\\in R\b", r"\\in \\mathbb{R}", line).rpartition("|-")
    directives = [
        directive.strip() for directive in re.split(r";(?= *(?:let|assume) )", premises) if directive.strip()
    ]
    declarations = Declarations(texts=[*directives, formula])
    for directive in directives:
        declarations.declare(directive)
    claims = declarations.claims(formula)
    return claims, Context(declarations.hypotheses)


@cache
def attempts(line):
    claims, context = read(line)
    return [prove(claim, context) for claim in claims]


def proves(line):
    return all(attempt.theorem for attempt in attempts(line))


def table():
    """Every line of the tables, with its place and whether it is true. `!` marks a near miss."""
    for path in sorted((Path(__file__).parent / "claims").glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line.strip() and not line.startswith("#"):
                yield f"{path.stem}:{number}", line.removeprefix("!"), not line.startswith("!")
