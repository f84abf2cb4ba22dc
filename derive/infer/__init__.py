"""Checks the steps whose context has to be inferred from the document itself."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from derive.document.judge import Memory
from derive.document.sites import Declared, Site
from derive.document.steps import Notice
from derive.infer.outline import outline
from derive.infer.reading import Reader
from derive.infer.reasoning import Reasoner
from derive.read import Formula, Item

__all__ = ["infer"]


def infer(
    items: Sequence[Item],
    sites: Mapping[int, Sequence[Site]],
    inline: Mapping[Formula, Declared | None],
    memory: Memory,
    warnings: list[Notice],
) -> list[Notice]:
    """Gives each undecided site its outcome, and returns the directives that would say what was inferred."""
    reader = Reader(outline(items, sites, inline))
    reasoner = Reasoner(reader.root, reader, memory, warnings)
    reasoner.run()
    return list(dict.fromkeys(reasoner.suggestions()))
