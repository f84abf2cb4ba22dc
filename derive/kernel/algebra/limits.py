"""Limits. A "limit" atom binds one variable; its `args` are its body, target and side (0 for both)."""

from __future__ import annotations

from derive.kernel.algebra.poly import Atom, Poly, Refusal
from derive.kernel.algebra.rebuild import BINDERS, substitute, unused


def limit(body: Poly, variable: Atom, target: Poly, side: int) -> Poly:
    """The variable gets a number for a name, so that no hypothesis can speak of it."""
    ring = body.ring
    if not variable.poly.is_scalar or not target.is_scalar:
        raise Refusal("a limit in a matrix")
    kind = "symbol" if variable.kind == "symbol" else "index"
    name = next(unused(ring, (body.free - {variable.id}) | target.free, kind))
    renamed = substitute(body, {variable.id: name.poly})
    return ring.atom("limit", (name.id,), (renamed, target, ring.number(side)), body.shape).poly


def _again(variables: tuple[int, ...], args: tuple[Poly, ...]) -> Poly:
    body, target, side = args
    return limit(body, body.ring.atoms[variables[0]], target, int(side.constant or 0))


BINDERS["limit"] = _again
