"""One spelling for each piece of syntax."""

from __future__ import annotations

from derive.read.syntax import Node


def spell(node: Node) -> str:
    r"""Normalised LaTeX, the same however the node was typed: a name such as `\hat{\beta}_{pc}` or `x_i`."""
    raise NotImplementedError
