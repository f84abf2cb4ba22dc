"""Guesses for the search of a law: the parts of a quantity, an inverse function, and a posterior."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel.algebra.degrees import degree
from derive.kernel.algebra.functions import exp, is_function, log, root
from derive.kernel.algebra.matrices import inverse
from derive.kernel.algebra.moments import distribution
from derive.kernel.algebra.poly import Atom, Poly, Scalars, Terms
from derive.kernel.probability.named import NamedLaw
from derive.kernel.probability.reading import Drawn, at
from derive.prove.fractions import by_powers
from derive.prove.search import ProofSearch
from derive.prove.theories.distributions.quantities import (
    Given,
    by_random_part,
    information,
    leaves,
)

MOST_PARTS = 6  # of a quantity, among which two independent ones are looked for


def parts_of(search: ProofSearch, value: Poly, given: Given) -> list[Poly]:
    """What the value may be a function of: the insides of its functions, its summands and its letters."""
    ring, held = search.ring, information(search, given)
    found: list[Poly] = []
    terms = by_random_part(value, held)

    def varying(poly: Poly) -> Poly:
        return ring.total(poly.shape, (part * weight for part, weight in by_random_part(poly, held).items()))

    def inside(atom: Atom) -> Iterator[Poly]:
        for arg in atom.args[:1] if atom.kind in ("inverse", "root", "function") else ():
            if arg.atom and arg.atom.kind in ("inverse", "root"):
                yield from inside(arg.atom)
            elif not held.fixes(arg):
                yield -arg if search.signed(-arg) else arg

    for atom in value.atoms():
        found += inside(atom)
    if value.is_scalar:
        divisors = [
            atom for atom in value.atoms() if atom.kind in ("inverse", "root") and not held.fixes_atom(atom)
        ]
        if divisors:  # the numerator
            kept: Terms = {
                ((), tuple(a for a in s if ring.atoms[a] not in divisors)): c
                for (_, s), c in value.terms.items()
            }
            found.append(varying(Poly(ring, value.shape, kept)))
    own = leaves(search, value, given)
    if len(terms) > 1 and len(own) > 1:
        head = [part for part in terms if own[0] in leaves(search, part, given)]
        first = ring.total(value.shape, (part * terms[part] for part in head))
        found += [first, varying(value) - first]
        if all(weight == terms[head[0]] for weight in terms.values()):
            found[-2:] = (
                ring.total(value.shape, head),
                ring.total(value.shape, (p for p in terms if p not in head)),
            )
    found += (leaf.poly for leaf in own if leaf.free <= value.free)
    return [part for part in dict.fromkeys(found) if part != value and not held.fixes(part)][:MOST_PARTS]


def _undone_ratio(forward: Poly, point: Atom, image: Poly) -> Poly | None:
    """The same for (a t + b) / (c t + d)."""
    moving = [atom for atom in forward.atoms() if point.id in atom.free and atom is not point]
    if len(moving) != 1 or moving[0].kind != "inverse" or point not in forward.atoms():
        return None
    parts, zero, bottom = by_powers(forward, moving[0]), forward.ring.zero, moving[0].args[0]
    top = parts.get(0, zero) * bottom + parts[max(parts)]
    if max(parts) > 1 or max(degree(top, point), degree(bottom, point)) > 1:
        return None
    (b, a), (d, c) = ([by_powers(line, point).get(k, zero) for k in (0, 1)] for line in (top, bottom))
    return (d * image - b) * inverse(a - c * image)


def undone(search: ProofSearch, forward: Poly, point: Atom, image: Poly, source: Poly) -> Poly | None:
    """A guess of the point at which `forward` is `image`, among the values that `source` takes."""
    ring = search.ring
    if (ratio := _undone_ratio(forward, point, image)) is not None:
        return ratio
    moving: dict[Scalars, Poly] = {}
    for (_, scalars), c in forward.terms.items():
        part = tuple(scalar for scalar in scalars if point.id in ring.atoms[scalar].free)
        weight = ring.scalars(scalar for scalar in scalars if scalar not in part) * c
        moving[part] = moving.get(part, ring.zero) + weight
    image -= moving.pop((), ring.zero)
    if len(moving) != 1:
        return None
    ((part, weight),) = moving.items()
    image, atom = image * inverse(weight), ring.atoms[part[0]]
    if len(set(part)) > 1:
        return None
    image = root(image, len(part)) if len(part) > 1 else image
    if atom is point:
        return image
    if atom.kind == "inverse":
        inner = inverse(image)
    elif atom.kind == "root":
        inner = image**atom.data
    elif is_function(atom, "exp", "log"):
        inner = log(image) if atom.data == "exp" else exp(image)
    else:
        return None
    # A root and a logarithm are those of an absolute value.
    is_turned = (atom.kind == "root" or atom.data == "log") and search.signed(
        -at(atom.args[0], point, source)
    )
    return undone(search, atom.args[0], point, -inner if is_turned else inner, source)


def conjugate(search: ProofSearch, prior: Drawn, data: Drawn) -> Poly | None:
    """The law whose density has the prior's statistics, with the likelihood's weights added."""
    ring, value, args = search.ring, prior.value, prior.parameters
    if prior.family == "Dirichlet":
        counts = (
            data.value if data.family == "multinomial" else ring.unit_vector(value.shape.rows, data.value)
        )
        return distribution("Dirichlet", args[0] + counts)
    likelihood = search.reduce(NamedLaw(data.law.atoms()[0]).log_formula(data.value)).normal
    weights = by_random_part(likelihood, information(search, (*prior.given, data.value)))
    power, other = weights.get(log(value), ring.zero), {"gamma": value, "inverse gamma": inverse(value)}
    if prior.family in other:
        side = 1 if prior.family == "gamma" else -1
        return distribution(
            prior.family, args[0] + power * side, args[1] - weights.get(other[prior.family], ring.zero)
        )
    if prior.family not in ("beta", "uniform"):
        return None
    a, b = args if prior.family == "beta" else (ring.one, ring.one)
    return distribution("beta", a + power, b + weights.get(log(value - 1), ring.zero))
