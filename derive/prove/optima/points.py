"""Guesses at where an optimum is attained. Nothing here is proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from derive.kernel import Refusal
from derive.kernel.algebra.degrees import degree, is_polynomial
from derive.kernel.algebra.differential import derivative
from derive.kernel.algebra.functions import HALF, exp, function, is_function, log, root
from derive.kernel.algebra.indicators import indicator, is_condition
from derive.kernel.algebra.matrices import entrywise, inverse
from derive.kernel.algebra.poly import Atom, Poly
from derive.kernel.algebra.rebuild import substitute
from derive.kernel.algebra.sums import Range, summation
from derive.kernel.matrices.pseudoinverses import pseudoinverse
from derive.kernel.optima.problems import OPTIMA
from derive.kernel.scope import CLAIM
from derive.prove.fractions import by_powers, cleared, factors
from derive.prove.quadratic.forms import Form, FormReader, solution
from derive.prove.scalars.parts import is_absolute, is_radical, sides
from derive.prove.search import ProofSearch
from derive.terms import UNIT, Shape, subterms, terms_of, variables_of

MOST_WRITTEN = 8


class Guess(NamedTuple):
    """A point. If it has no meaning where `direction` is 0, `otherwise` takes its place there."""

    point: Poly
    direction: Poly | None = None
    otherwise: Poly | None = None


def written_points(search: ProofSearch, shape: Shape) -> list[Poly]:
    """What the claim and the hypotheses write with this shape, and the outer columns of their matrices."""
    scope, found = search.scope, {}
    for source in search.sources:
        fact = scope.fact(source)
        free = {variable for variable in variables_of(fact) if variable.op != "index" or source == CLAIM}
        for term in subterms(*terms_of(fact)):
            has_columns = term.op == "symbol" and shape == (term.shape.rows, UNIT) and term.shape != shape
            if (term.shape == shape or has_columns) and free.issuperset(term.free):
                with suppress(Refusal):
                    value, width = scope.translate(term), term.shape.cols
                    ends = (search.ring.one, search.ring.size(width)) if has_columns else ()
                    points = [value * search.ring.unit_vector(width, end) for end in ends] or [value]
                    found.update(dict.fromkeys(points))
    return [point for point in found if all(atom.kind != "maximum" for atom in point.atoms_within())]


def quadratic_part(search: ProofSearch, poly: Poly, x: Atom) -> Form | None:
    """The terms xᵀSx + 2xᵀl of a scalar. Other functions of x count as constants."""
    if not x.poly.is_scalar:
        return FormReader(search, x).read(poly)
    parts, zero = by_powers(poly, x), search.ring.zero
    return Form(parts.get(2, zero), parts.get(1, zero) * HALF) if max(parts, default=0) <= 2 else None


class Guesses:
    """For an objective and constraints in the symbol `x`. The search knows that x is feasible."""

    def __init__(self, search: ProofSearch, x: Atom, objective: Poly, constraints: list[Poly]) -> None:
        self.search, self.ring, self.x, self.objective = search, search.ring, x, objective
        conditions = [atom for test in constraints for atom in test.atoms() if is_condition(atom)]
        self.limits = [atom.args[0] for atom in conditions if x.id in atom.free]
        self.planes = [a.args[0] for a in conditions if a.data == "zero" and degree(a.args[0], x) <= 1]

    def __iter__(self) -> Iterator[Guess]:
        sources = (self._of_quadratic, self._of_scalar, self._of_entries, self._of_covariance)
        for source in sources:
            with suppress(Refusal):
                yield from (Guess(point) for point in source() if self.x.id not in point.free)
        with suppress(Refusal):
            yield from (guess for guess in self._of_directions() if self.x.id not in guess.point.free)
        yield from map(Guess, written_points(self.search, self.x.shape)[:MOST_WRITTEN])
        yield Guess(self.ring.zeros(self.x.shape))

    def _of_quadratic(self) -> Iterator[Poly]:
        """The stationary point, moved onto a linear constraint by a Lagrange multiplier."""
        if not is_polynomial(self.objective, self.x):
            return
        turned = [self.ring.atoms[self.x.mirror]] if self.x.shape.cols != UNIT else []
        for letter in (self.x, *turned):
            form = quadratic_part(self.search, self.objective, letter)
            if not form or not form.square:
                continue
            square, linear = (self.search.reduce(part).normal for part in (-form.square, form.linear))
            point = solution(self.search, square, linear) or pseudoinverse(square) * linear
            if self.planes and letter.shape.cols == UNIT:
                point = self._onto_plane(point, inverse(square))
            yield point if letter is self.x else point.T

    def _onto_plane(self, point: Poly, metric: Poly) -> Poly:
        plane = self.planes[0]
        normals = derivative(plane, self.x) if plane.is_scalar else derivative(plane, self.x).T
        multiplier = inverse(normals.T * metric * normals) * substitute(plane, {self.x.id: point})
        return point - metric * normals * multiplier

    def _of_scalar(self) -> Iterator[Poly]:
        """The stationary points, the ends of the range, the kinks, and the higher end of a line."""
        if not self.x.poly.is_scalar:
            return
        slope = derivative(self.objective, self.x)
        kinks = [atom.args[0] for atom in self.objective.atoms() if is_absolute(atom)]
        points = []
        for poly in (slope, *self.limits, *kinks):
            for point in roots(self.search, poly, self.x):
                points.append(point)
                yield point
        if self.x.id not in slope.free and len(points) == 2:
            span = points[1] - points[0]
            yield points[0] + span * indicator("definite", slope * span)

    def _of_entries(self) -> Iterator[Poly]:
        """Where each entry has the same slope, scaled to meet a linear constraint."""
        rows, ring = self.x.shape.rows, self.ring
        if self.x.shape.cols != UNIT or rows == UNIT or is_polynomial(self.objective, self.x):
            return
        index = self.search.index(ring.one, ring.size(rows), self.objective)
        unit = ring.unit_vector(rows, index)
        slope, (entry,) = unit.T * derivative(self.objective, self.x), (unit.T * self.x.poly).atoms()
        plane = next((plane for plane in self.planes if plane.is_scalar), ring.zero)
        level = -substitute(plane, {self.x.id: ring.zeros(self.x.shape)})
        for value in roots(self.search, slope - unit.T * derivative(plane, self.x), entry):
            point = summation(value * unit, Range(min(index.free), ring.one, ring.size(rows)))
            yield point * level * inverse(substitute(plane, {self.x.id: point}) + level) if plane else point

    def _of_covariance(self) -> Iterator[Poly]:
        """c log det X + tr(XS) and c log det X + tr(X⁻¹S), whose gradients are linear in X or its inverse."""
        x = self.x.poly
        weight = log_det_weight(self.objective, x)
        if weight is not None:
            rest = derivative(self.objective - weight * log(self.ring.atom("det", args=(x,)).poly), self.x)
            scatter = self.search.reduce(rest).normal
            if self.x.id not in scatter.free:
                yield inverse((scatter + scatter.T) * -HALF) * weight
            else:
                scatter = self.search.reduce(x * rest * x).normal
                yield (scatter + scatter.T) * -HALF * inverse(weight)

    def _of_directions(self) -> Iterator[Guess]:
        """The steepest direction in the metric of a constraint or a denominator, scaled onto the boundary."""
        if self.x.poly.is_scalar:
            return
        if degree(self.objective, self.x) <= 1:
            directions = [derivative(self.objective, self.x)]
        else:
            points = written_points(self.search, self.x.shape)
            directions = sorted(points, key=lambda point: -len(point.terms))[: MOST_WRITTEN // 2]
        row, column = (self.ring.unit_vector(length, self.ring.one) for length in self.x.shape)
        for direction in filter(None, directions):
            if any(atom.kind in OPTIMA for atom in direction.atoms_within()):
                continue
            for metric, radius in self.metrics():
                if metric is None:
                    yield Guess(entrywise(lambda entry: function("sign", entry), direction) * radius)
                    continue
                points = [inverse(metric) * direction, row * column.T]
                if radius is not None:
                    lengths = (root(self.ring.trace(point.T * metric * point), 2) for point in points)
                    points = [p * radius * inverse(length) for p, length in zip(points, lengths, strict=True)]
                yield Guess(points[0], direction, points[1])

    def metrics(self) -> Iterator[tuple[Poly | None, Poly | None]]:
        """S and r for each bound r on √(xᵀSx). S is None for the maximum norm, and r for a denominator."""
        zero = self.ring.zeros(self.x.shape)
        for limit in self.limits:
            level = substitute(limit, {self.x.id: zero})
            norms = [
                a for a in limit.atoms() if self.x.id in a.free and (is_radical(a) or a.kind == "supremum")
            ]
            if len(norms) == 1 and set(parts := by_powers(limit, norms[0])) == {0, 1}:
                radius = -parts[0] * inverse(parts[1])
                if norms[0].kind == "supremum":
                    yield None, radius
                elif (form := quadratic_part(self.search, norms[0].args[0], self.x)) and form.square:
                    yield form.square, radius
            elif level and (form := quadratic_part(self.search, limit, self.x)) and form.square:
                side = 1 if self.search.signed(form.square) else -1
                yield form.square * side, root(level, 2)
        for atom in self.objective.atoms():
            bottom = atom.args[0] if atom.kind == "inverse" else None
            if bottom is not None and (form := quadratic_part(self.search, bottom, self.x)) and form.square:
                yield form.square, None


def log_det_weight(objective: Poly, x: Poly) -> Poly | None:
    """The factor of log det x in a scalar."""
    for atom in objective.atoms():
        inner = atom.args[0].atom if is_function(atom, "log") else None
        if inner is not None and inner.kind == "det" and inner.args[0] == x:
            return by_powers(objective, atom).get(1)
    return None


def numerator(search: ProofSearch, poly: Poly) -> tuple[Poly, Poly]:
    """The reduced scalar without its denominators, and their product."""
    poly, bottom = search.reduce(poly).normal, search.ring.one
    while poly and (step := cleared(search, poly)):
        poly, bottom = step[1], bottom * step[0].poly
    return poly, bottom


def roots(search: ProofSearch, poly: Poly, unknown: Atom) -> Iterator[Poly]:
    """Values of a scalar atom at which a factor vanishes that is at most quadratic in one function of it."""
    top = numerator(search, poly)[0] if poly.is_scalar else None
    for factor in dict.fromkeys(factors(top)[1] if top else ()):
        moving = [atom for atom in factor.atoms() if unknown.id in atom.within]
        if len(moving) > 1 and all(is_function(atom, "log") for atom in moving):
            high, low = sides(factor)
            raised = search.reduce(exp(high) - exp(low)).normal
            if not any(
                is_function(atom, "log") and unknown.id in atom.within for atom in raised.atoms_within()
            ):
                yield from roots(search, raised, unknown)
        parts = by_powers(factor, moving[0]) if len(moving) == 1 else {}
        c, b, a = (parts.get(power, search.ring.zero) for power in range(3))
        if max(parts, default=0) == 1:
            values = [-c * inverse(b)]
        elif max(parts, default=0) == 2:
            spread = root(b * b - a * c * 4, 2) * inverse(a * 2) if b else root(c * inverse(a), 2)
            values = [-b * inverse(a * 2) + spread * side for side in (1, -1)]
        else:
            continue
        for value in values:
            yield from _undone(search, moving[0], value, unknown)


def _undone(search: ProofSearch, atom: Atom, value: Poly, unknown: Atom) -> Iterator[Poly]:
    """The values of `unknown` at which the atom has this one."""
    if atom is unknown:
        yield value
    elif is_function(atom, "exp", "log"):
        yield from roots(search, atom.args[0] - (log if atom.data == "exp" else exp)(value), unknown)
    elif is_radical(atom):
        for side in (1, -1):
            yield from roots(search, atom.args[0] - value**atom.data * side, unknown)
