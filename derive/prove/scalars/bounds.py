"""What is known to be nonnegative about the atoms of a scalar, and positive combinations of that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from flint import fmpq

from derive.kernel import Refusal
from derive.kernel.algebra.functions import cos, is_function, sin
from derive.kernel.algebra.poly import LEAVES, Atom, Poly
from derive.kernel.intervals import enclosure
from derive.kernel.laws import inequalities, order
from derive.kernel.scope import CLAIM
from derive.prove.lemmas import Lemma
from derive.prove.scalars.parts import is_absolute
from derive.prove.scalars.simplex import nonnegative_solution
from derive.prove.search import ProofSearch
from derive.terms import SCALAR, Term, constant_value, subterms, terms_of

MOST_FACTS = 24
DIGITS = 10**12  # of the rational bounds on a constant
_STRICT = "strict"


def number(search: ProofSearch, value: object) -> Lemma:
    return search.infer(order.signed_number, search.ring.number(value))


def times(search: ProofSearch, first: Lemma, *others: Lemma) -> Lemma:
    for other in others:
        first = search.infer(order.signed_multiple, first, other)
    return first


def plain_square(search: ProofSearch, poly: Poly) -> Lemma:
    return search.infer(order.signed_congruence, number(search, 1), poly)


def evident(search: ProofSearch, poly: Poly) -> Lemma | None:
    """A positive number plus squares, as under the root in √(1 + x²). It asks no other question."""
    if ((), ()) not in poly.terms or any(c <= 0 or s[::2] != s[1::2] for (_, s), c in poly.terms.items()):
        return None
    parts = []
    for (_, scalars), c in poly.terms.items():
        square = plain_square(search, search.ring.scalars(scalars[::2])) if scalars else number(search, 1)
        parts.append(times(search, number(search, c), square))
    return search.infer(order.signed_sum, *parts)


def signed(search: ProofSearch, poly: Poly, strict: bool, hard: bool = True) -> Lemma | None:
    """Inside a sum of entries, the theories of matrices have nothing to add to a hard search."""
    is_in_sum = not poly.free.isdisjoint(search.ranges)
    if hard and is_in_sum and all(a.kind != "trace" or len(a.data) < 3 for a in poly.atoms()):
        aim = "definite term" if strict else "semidefinite term"
        return signed(search, poly, strict, hard=False) or search.ask(aim, poly)
    return search.definite(poly, hard) if strict else search.signed(poly, hard)


def scalar_facts(search: ProofSearch) -> list[Lemma]:
    lemmas = (lemma for kind in ("definite", "semidefinite") for lemma in list(search.facts.get(kind, ())))
    reduced = (search.normalised(lemma) for lemma in lemmas if lemma.poly.is_scalar)
    return [lemma for lemma in reduced if lemma.poly.constant is None]


def indices_beyond(search: ProofSearch, poly: Poly) -> set[int]:
    """The open indices that the polynomial lacks. What rests on one of them holds only inside its sum."""
    own = set(poly.free)
    for index in reversed(search.ranges):
        if index in own:
            own.update(*(limit.free for limit in search.ranges[index]))
    return search.ranges.keys() - own


def linked(poly: Poly) -> list[Atom]:
    """The atoms that a fact bears on directly: its own, and those inside its absolute values."""
    atoms = poly.atoms()
    return atoms + [inner for atom in filter(is_absolute, atoms) for inner in atom.args[0].atoms()]


def relevant(search: ProofSearch, poly: Poly, extra: Iterable[Lemma] = ()) -> list[Lemma]:
    """The facts and the bounds on atoms that shared atoms link to the polynomial, nearest first."""
    foreign = indices_beyond(search, poly)
    known = (lemma for lemma in (*extra, *scalar_facts(search)) if foreign.isdisjoint(lemma.poly.free))
    waiting = [(lemma, {atom.id for atom in linked(lemma.poly)}) for lemma in known]
    found: dict[Poly, Lemma] = {}
    atoms = poly.atoms()
    seen = {atom.id for atom in atoms}
    for atom in atoms:
        if len(found) >= MOST_FACTS:
            break
        search.ring.spend(1 + len(waiting) // 4)
        near = [lemma for lemma, own in waiting if atom.id in own]
        waiting = [pair for pair in waiting if atom.id not in pair[1]]
        for lemma in (*near, *map(search.normalised, _bounds_of(search, atom))):
            if lemma.poly not in found or lemma.kind == "definite":
                found[lemma.poly] = lemma
            new = [other for other in lemma.poly.atoms() if other.id not in seen]
            atoms += new
            seen.update(other.id for other in new)
    return [lemma for lemma in found.values() if lemma.poly.constant is None]


def _bounds_of(search: ProofSearch, atom: Atom) -> list[Lemma]:
    if ("bounds", atom.id) not in search.memo:
        search.memo["bounds", atom.id] = [lemma for lemma in _intrinsic(search, atom) if lemma]
    bounds: list[Lemma] = search.memo["bounds", atom.id]
    return bounds


def _intrinsic(search: ProofSearch, atom: Atom) -> Iterator[Lemma | None]:
    poly = atom.poly
    if search.ring.is_count(atom):
        yield search.infer(order.signed_size, poly - 1, False)
    elif atom.id in search.ranges:
        first, last = search.ranges[atom.id]
        yield from (search.attempt(order.signed_size, gap, False) for gap in (poly - first, last - poly))
    elif not atom.free:
        if (value := enclosure(poly)).is_finite() and abs(value) < DIGITS:
            near = fmpq(round(float(value) * DIGITS), DIGITS)
            margin = (abs(near) + 1) / DIGITS
            for gap in (poly - near + margin, -poly + near + margin):
                yield search.attempt(inequalities.positive_value, gap)
    elif is_absolute(atom):
        yield from (search.infer(inequalities.below_absolute, atom.args[0] * side) for side in (1, -1))
    elif is_function(atom, "sin", "cos"):
        other = plain_square(search, (cos if atom.data == "sin" else sin)(atom.args[0]))
        yield other
        for side in (1, -1):
            yield search.infer(order.signed_sum, other, plain_square(search, poly + side))


def with_monomials(search: ProofSearch, poly: Poly, lemmas: list[Lemma]) -> list[Lemma]:
    """The lemmas, and the sign of each monomial that is left over unless it has one."""
    wanted = dict.fromkeys((monomial, c > 0) for monomial, c in poly.terms.items())
    wanted.update(dict.fromkeys((m, c < 0) for lemma in lemmas for m, c in lemma.poly.terms.items()))
    found = [number(search, 1)]
    for monomial in dict.fromkeys(monomial for monomial, _ in wanted):
        value = Poly(search.ring, SCALAR, {monomial: 1})
        if not monomial[1] or (value.atom and value.atom.kind in LEAVES):
            continue  # all that is known of a letter is among the lemmas
        if lemma := search.signed(value) or ((monomial, False) in wanted and search.signed(-value)):
            found.append(lemma)
    return [*found, *lemmas]


def combined(search: ProofSearch, poly: Poly, lemmas: list[Lemma], strict: bool = False) -> Lemma | None:
    """The polynomial as a positive combination of the lemmas, definite if that is possible."""
    spend, columns = search.ring.spend, [lemma.poly.terms for lemma in lemmas]
    weights = nonnegative_solution(columns, poly.terms, spend)
    if weights is not None and not any(lemmas[at].kind == "definite" for at in weights):
        # t · poly = Σ weight · lemma, where the weights of the definite lemmas add up to 1.
        marked = [
            {**lemma.poly.terms, _STRICT: 1} if lemma.kind == "definite" else lemma.poly.terms
            for lemma in lemmas
        ]
        better = nonnegative_solution([*marked, (-poly).terms], {_STRICT: 1}, spend)
        if better and (scale := better.pop(len(lemmas), 0)):
            weights = {at: weight / scale for at, weight in better.items()}
        elif strict:
            return None
    if not weights:
        return None
    parts = (times(search, number(search, weight), lemmas[at]) for at, weight in weights.items())
    return search.infer(order.signed_sum, *parts)


def written_squares(search: ProofSearch) -> list[Lemma]:
    """The norms and even powers that the claim writes, and their sums, which multiplying out has hidden."""
    if "written squares" not in search.memo:
        found = search.memo["written squares"] = []
        for term in subterms(*terms_of(search.scope.fact(CLAIM))):
            with suppress(Refusal):
                if lemma := _written_square(search, term):
                    found.append(lemma)
    return [search.normalised(lemma) for lemma in search.memo["written squares"]]


def _written_square(search: ProofSearch, term: Term) -> Lemma | None:
    exponent = constant_value(term.args[1]) if term.op == "power" and term.is_scalar else None
    if (term.op, term.data) == ("norm", "euclidean") or (exponent is not None and exponent % 2 == 0):
        inside = search.scope.translate(term.args[0])
        if len(inside.terms) > 1 and (exponent is None or term.args[0].op != "norm"):
            one = search.positive_unit(inside.shape.rows)
            return search.infer(order.signed_trace, search.infer(order.signed_congruence, one, inside))
    return None
