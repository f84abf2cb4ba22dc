"""Why no feasible point is better than a given one: squares, curvature, the slope, or a search."""

from __future__ import annotations

from contextlib import suppress

from derive.kernel import Refusal
from derive.kernel.algebra.degrees import is_polynomial
from derive.kernel.algebra.differential import derivative
from derive.kernel.algebra.matrices import content, inverse
from derive.kernel.algebra.poly import Atom, Poly, Terms
from derive.kernel.laws import cases, core, determinants, inverses, order
from derive.kernel.optima import attainment
from derive.kernel.optima.problems import problem_of, squared_length
from derive.kernel.optima.smoothness import is_convex, singularities
from derive.prove.fractions import by_powers
from derive.prove.lemmas import Lemma
from derive.prove.optima.points import log_det_weight, numerator, quadratic_part
from derive.prove.optima.regions import Region, general_point
from derive.prove.scalars.parts import grouped
from derive.prove.search import ProofSearch
from derive.prove.theories.order.scalar_signs import by_numerator
from derive.prove.theories.order.signs import multiple
from derive.terms import UNIT


class Attainment:
    """One point for one optimum, with the lemmas that it is feasible."""

    def __init__(
        self, search: ProofSearch, subject: Atom, point: Poly, feasible: list[Lemma], work: int
    ) -> None:
        self.work = work  # for the bound itself
        self.search, self.subject, self.point, self.feasible = search, subject, point, feasible
        self.problem, self.is_strict = problem_of(subject), subject.kind == "maximiser"
        self.x = general_point(search, point.shape)
        (self.variable,) = self.x.atoms()

    def prove(self) -> Lemma | None:
        """The equation that gives the optimum its value."""
        problem = self.problem
        is_plain = is_polynomial(problem.objective, problem.variable)
        has_sums = any(atom.kind == "sum" for atom in self.point.atoms_within())  # they hide a square
        if not is_plain or has_sums or self.x.is_scalar:
            with suppress(Refusal):
                if lemma := self._by_derivatives():
                    return lemma
        is_flat = all(is_convex(test, problem.variable) for test in problem.constraints)
        return self._by_bound((is_plain and is_flat) or cases.is_random(self.search.scope, self.point))

    def _by_derivatives(self) -> Lemma | None:
        search, x, head = self.search, self.x, (self.subject.poly, self.point, self.x, *self.feasible)
        value = self.problem.value_at(x)
        if x.shape.cols != UNIT:
            return None
        singular = singularities(value, self.variable)
        region = Region(search, attainment.convex_constraints(self.problem, x))
        if (smooth := region.nonzero(singular)) is None:
            return None
        slope = derivative(value, self.variable)
        if x.is_scalar and (weight := self._quotient(region, slope)) is not None:
            equation = region.shown("zero", slope - weight * (self.point - x))
            if equation and (sign := region.sign(weight, self.is_strict)):
                return search.attempt(attainment.optimum_by_slope, *head, sign, equation, *smooth)
        falling = region.sign(attainment.slope_towards(self.problem, self.point, x), False)
        curvature = region.sign(-derivative(slope, self.variable), self.is_strict) if falling else None
        return search.attempt(attainment.optimum_by_curvature, *head, falling, curvature, *smooth)

    def _quotient(self, region: Region, slope: Poly) -> Poly | None:
        """slope / (point - x), by Horner's rule on the numerator."""
        top, bottom = numerator(region, slope)
        if not top:
            return None
        scale, shared, rest = content(top)
        parts = by_powers(rest, self.variable)
        if max(parts) == 0 and self.variable.id in shared:
            shared, parts = (
                tuple(a for a in shared if a != self.variable.id),
                {shared.count(self.variable.id): rest},
            )
        if max(parts) == 0 or any(self.variable.id in part.free for part in parts.values()):
            return None
        carried = quotient = region.ring.zero
        for power in range(max(parts), 0, -1):
            carried = carried * self.point + parts.get(power, region.ring.zero)
            quotient = quotient * self.x + carried
        return -quotient * region.ring.scalars(shared) * inverse(bottom) * region.ring.number(scale)

    def _by_bound(self, is_step: bool) -> Lemma | None:
        other = self.point + self.x if is_step else self.x
        region = Region(self.search, self.problem.constraints_at(other))
        gap = self.problem.value_at(self.point) - self.problem.value_at(other)
        apart = region.suppose_nonzero(other - self.point) if self.is_strict else None
        region.learn(apart)
        bound = self._log_det(region, gap, apart) if not is_step else None
        if bound is None and apart:
            bound = self._with_margin(region, gap, other - self.point, apart)
        bound = bound or self._by_numerator(region, gap)
        head = (self.subject.poly, self.point, self.x, is_step)
        return self.search.attempt(attainment.optimum_by_bound, *head, *self.feasible, bound)

    def _by_numerator(self, region: Region, gap: Poly) -> Lemma | None:
        """The sign of the gap. A ratio is first multiplied by its denominator."""
        reduced = region.reduce(gap).normal
        is_ratio = any(atom.kind == "inverse" and self.variable.id in atom.free for atom in reduced.atoms())
        if is_ratio and (found := region.about(gap, by_numerator(region, reduced, self.is_strict))):
            return found
        return region.sign(gap, self.is_strict, self.work)

    def _with_margin(self, region: Region, gap: Poly, step: Poly, apart: Lemma) -> Lemma | None:
        """The gap is at least a definite quadratic form in the step, which is not 0."""
        reduced, length = region.reduce(gap).normal, region.reduce(squared_length(step)).normal
        turned = [region.ring.atoms[self.variable.mirror]] if step.shape.cols != UNIT else []
        weights = [
            (form.square, step if letter is self.variable else step.T)
            for letter in (self.variable, *turned)
            if (form := quadratic_part(region, reduced, letter)) and form.square
        ]
        if not weights and (share := proportion(reduced, length, self.variable)) is not None:
            weights = [(share * region.ring.identity(step.shape.rows), step)]
        nonzero = region.infer(inverses.invertible_product, apart, apart) if step.is_scalar else apart
        for weight, outer in weights:
            margin = region.attempt(attainment.definite_trace, region.sign(weight, True), outer, nonzero)
            rest = region.sign(gap - margin.poly, False, self.work) if margin else None
            if rest:
                return region.infer(order.signed_sum, margin, rest)
        return None

    def _log_det(self, region: Region, gap: Poly, apart: Lemma | None) -> Lemma | None:
        """The gap is a multiple of tr(A⁻¹B) - log det(A⁻¹B) - n, where A and B are x and the point."""
        weight = log_det_weight(region.reduce(gap).normal, self.x)
        if weight is None:
            return None
        pair = [region.sign(self.x, True), region.sign(self.point, True)]
        for side in (1, -1):
            first, second = pair[::side]
            if first and second and (size := region.sign(weight * side, True)):
                if apart:
                    bound = region.attempt(attainment.strict_log_det_bound, first, second, apart)
                else:
                    bound = region.attempt(
                        determinants.log_det_bound, region.infer(order.signed_inverse, first), second
                    )
                whole = multiple(region, size, bound)
                return (
                    region.attempt(core.transport, whole, region.shown("zero", whole.poly - gap))
                    if whole
                    else None
                )
        return None


def proportion(poly: Poly, other: Poly, variable: Atom) -> Poly | None:
    """A guess at the c, free of the variable, for which poly - c · other is free of it too."""

    def moves(atom: Atom) -> bool:
        return variable.id in atom.free

    def shares(whole: Poly) -> dict[tuple[int, ...], Poly]:
        found = {}
        for group in grouped(whole, moves):
            key = tuple(a for a in next(iter(group.terms))[1] if moves(whole.ring.atoms[a]))
            terms: Terms = {((), tuple(a for a in s if a not in key)): c for (_, s), c in group.terms.items()}
            found[key] = Poly(whole.ring, whole.shape, terms)
        return found

    own, others = shares(poly), shares(other)
    common = min(
        (key for key in own if key and key in others), key=lambda key: len(others[key].terms), default=None
    )
    return None if common is None else own[common] * inverse(others[common])
