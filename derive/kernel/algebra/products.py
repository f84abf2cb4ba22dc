"""Indexed products of scalars. A "product" atom binds one index; its `args` are its body and its limits."""

from __future__ import annotations

from derive.kernel.algebra.functions import exp, is_function, power, root
from derive.kernel.algebra.matrices import content, inverse
from derive.kernel.algebra.poly import Poly, Refusal
from derive.kernel.algebra.rebuild import BINDERS, substitute, unused
from derive.kernel.algebra.sums import WRITTEN_OUT, Range, summation


def indexed_product(body: Poly, own: Range) -> Poly:
    """The product, factor by factor. It is 1 where the range is empty."""
    ring, length = body.ring, own.last - own.first + 1
    if not body.is_scalar:
        raise Refusal("an indexed product of matrices")
    if ring.evident(-length):
        return ring.one
    if length.constant is not None and length.constant in range(WRITTEN_OUT + 1):
        return ring.product(substitute(body, {own.index: own.first + k}) for k in range(int(length.constant)))
    if not body:
        return _of_factor(body, own)
    scale, scalars, rest = content(body)
    if scale < 0 and rest.constant is None:
        scale, rest = -scale, -rest
    parts = (ring.number(scale), *(ring.atoms[atom].poly for atom in scalars), rest)
    return ring.product(_of_factor(part, own) for part in parts if part.constant != 1)


def _of_factor(body: Poly, own: Range) -> Poly:
    ring, atom, length = body.ring, body.atom, own.last - own.first + 1
    if own.index not in body.free and ring.evident(length):
        return power(body, length, True)
    if atom is not None:
        if atom.kind == "inverse":
            return inverse(indexed_product(atom.args[0], own))
        if atom.kind == "root":
            return root(indexed_product(atom.args[0], own), atom.data)
        if atom.kind == "power" and own.index not in atom.args[1].free:
            return power(indexed_product(atom.args[0], own), atom.args[1], True)
        if is_function(atom, "exp"):
            return exp(summation(atom.args[0], own))
    name = next(unused(ring, (body.free - {own.index}) | own.depends_on))
    renamed = body if name.id == own.index else substitute(body, {own.index: name.poly})
    return ring.atom("product", (name.id,), (renamed, own.first, own.last)).poly


BINDERS["product"] = lambda indices, args: indexed_product(args[0], Range(indices[0], *args[1:]))
