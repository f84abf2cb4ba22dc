"""Where a polynomial is smooth in a symbol, and which constraints leave a convex or an open set."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel.algebra.degrees import degree
from derive.kernel.algebra.functions import is_function
from derive.kernel.algebra.invariants import det
from derive.kernel.algebra.poly import Atom, Poly, Refusal
from derive.kernel.algebra.products import indexed_product
from derive.kernel.algebra.rebuild import opened
from derive.kernel.algebra.sums import ranges_of

# An unknown function is taken to be smooth, as it is wherever its derivative is written.
_SMOOTH_KINDS = ("symbol", "transpose", "det", "adjugate", "kron", "vec", "apply", "partial")
_SMOOTH_FUNCTIONS = ("exp", "sin", "cos", "erf", "arctan")


def singularities(poly: Poly, variable: Atom) -> list[Poly]:
    """Square polynomials near whose invertible values `poly` is smooth. Raises `Refusal` if unsure."""
    return list(dict.fromkeys(found for atom in poly.atoms() for found in _of_atom(atom, variable)))


def _of_atom(atom: Atom, variable: Atom) -> Iterator[Poly]:
    ring = atom.poly.ring
    if variable.id not in atom.free:
        return
    if atom.kind == "trace":
        for letter in atom.data:
            yield from _of_atom(ring.atoms[letter], variable)
        return
    if atom.kind in ("sum", "product"):
        indices, (body, *limits) = opened(atom, variable.free)
        for found in singularities(body, variable):
            for own in reversed(ranges_of(indices, limits)):
                found = indexed_product(det(found), own)
            yield found
        return
    is_scalar_root = atom.kind in ("root", "power") and atom.poly.is_scalar
    if atom.kind == "inverse" or is_scalar_root or is_function(atom, "log"):
        yield atom.args[0]
    elif atom.kind not in _SMOOTH_KINDS and not is_function(atom, *_SMOOTH_FUNCTIONS):
        raise Refusal(f"{atom.kind} is not known to be smooth")
    for arg in atom.args:
        yield from singularities(arg, variable)


def is_convex(test: Poly, variable: Atom) -> bool:
    """Whether the points that meet a constraint form a convex set, since each condition in it is linear."""

    def is_linear(atom: Atom) -> bool:
        if atom.kind == "product":
            return is_convex(atom.args[0], variable)
        is_cone = atom.kind == "indicator" and atom.data in ("zero", "semidefinite", "definite", "diagonal")
        return is_cone and degree(atom.args[0], variable) <= 1

    return len(test.terms) == 1 and all(map(is_linear, test.atoms()))


def boundaries(test: Poly, variable: Atom) -> list[Poly]:
    """Singularities away from which a feasible point has only feasible neighbours. Raises `Refusal`."""
    if len(test.terms) != 1:
        raise Refusal("a constraint that is no strict inequality")
    found = []
    for atom in test.atoms():
        if atom.kind == "product":
            indices, (body, *limits) = opened(atom, variable.free)
            (own,) = ranges_of(indices, limits)
            found += [indexed_product(det(part), own) for part in boundaries(body, variable)]
        elif (atom.kind, atom.data) == ("indicator", "definite") and atom.args[0].is_scalar:
            found += singularities(atom.args[0], variable)
        else:
            raise Refusal("a constraint that is no strict inequality")
    return found
