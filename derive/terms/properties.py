"""The table of properties, for directives, prose and Python alike."""

from __future__ import annotations

from functools import cache
from typing import Literal, NamedTuple

# The name of a property is its word in a directive, and how it prints.
# fmt: off
Quality = Literal[
    "symmetric", "orthogonal", "diagonal", "invertible", "positive definite", "positive semidefinite",
    "positive", "nonnegative", "nonzero", "random", "constant", "integer", "binary", "idempotent",
    "skew-symmetric", "upper triangular", "lower triangular", "permutation", "full rank",
]
# fmt: on


class PropertyRow(NamedTuple):
    # Whether it speaks of a square matrix, any matrix, the entries of any term, or the kind of a symbol.
    about: Literal["square", "matrix", "entries", "nature"]
    implies: tuple[Quality, ...] = ()  # directly or not
    synonyms: tuple[str, ...] = ()  # in prose, with a space for a hyphen


PROPERTIES: dict[Quality, PropertyRow] = {
    "symmetric": PropertyRow("square", synonyms=("self adjoint",)),
    "orthogonal": PropertyRow(
        "square", ("invertible",), ("mutually orthogonal", "pairwise orthogonal", "unitary")
    ),
    "diagonal": PropertyRow("square", ("symmetric", "upper triangular", "lower triangular")),
    "invertible": PropertyRow("square", synonyms=("nonsingular", "non singular")),
    "positive definite": PropertyRow(
        "square",
        ("positive semidefinite", "symmetric", "invertible"),
        ("strictly positive definite", "spd", "pd", "p.d."),
    ),
    "positive semidefinite": PropertyRow(
        "square",
        ("symmetric",),
        ("positive semi definite", "nonnegative definite", "non negative definite", "psd", "p.s.d."),
    ),
    "idempotent": PropertyRow("square"),
    "skew-symmetric": PropertyRow("square"),
    "upper triangular": PropertyRow("square"),
    "lower triangular": PropertyRow("square"),
    "permutation": PropertyRow("square", ("orthogonal", "invertible")),
    "full rank": PropertyRow("matrix"),
    "positive": PropertyRow("entries", ("nonnegative", "nonzero"), ("strictly positive",)),
    "nonnegative": PropertyRow("entries", synonyms=("non negative",)),
    "nonzero": PropertyRow("entries", synonyms=("non zero",)),
    "integer": PropertyRow("entries"),
    "binary": PropertyRow("entries", ("integer", "nonnegative")),
    "random": PropertyRow("nature"),
    "constant": PropertyRow("nature"),
}
OF_SQUARES = tuple(name for name, row in PROPERTIES.items() if row.about == "square")
OF_ENTRIES = tuple(name for name, row in PROPERTIES.items() if row.about == "entries")
NATURES = tuple(name for name, row in PROPERTIES.items() if row.about == "nature")
PROPERTY_KEYWORDS = {
    name.replace(" ", "_").replace("-", "_"): name for name in PROPERTIES
}  # as Python spells them


@cache
def implying(quality: Quality) -> tuple[Quality, ...]:
    """This property, and those that imply it."""
    return tuple(name for name, row in PROPERTIES.items() if quality in (name, *row.implies))
