"""Each law of the scalar functions, of series, of limits and of cases, where its side condition fails."""

import instances
import pytest

from derive.kernel import LAWS, Refusal
from derive.kernel.laws import cases, elementary, inequalities, limits, series
from derive.kernel.replay import apply_law
from derive.kernel.statements import Statement

PREMISES = [
    r"let A \in \mathbb{R}^{n \times n}",
    r"let u \in \mathbb{R}^n",
    r"let m \in \mathbb{N}",
    r"let a, b, t \in \mathbb{R}",
    r"let x \in \mathbb{R} random",
]


class World(instances.World):
    def __init__(self):
        super().__init__(PREMISES, "a = b")
        self.n, self.a, self.A = map(self, "naA")
        self.range = self.i, self.one, self.n

    def up_to_m(self, kind):
        """A statement that is known for i ≤ m alone."""
        return Statement(kind, self.a + self.i, frozenset([self("m") - self.i]))


CASES = [
    (elementary.root_of_product, lambda w: (2, w.A, w.A)),
    (elementary.power_of_root, lambda w: (w.a, 2, 0)),
    (elementary.square_of_absolute, lambda w: (w.A,)),
    (elementary.absolute_of_signed, lambda w: (w.said("invertible", "a"),)),
    (elementary.reciprocal_of_root, lambda w: (w.A, 2)),
    (elementary.nonzero_radicand, lambda w: (w.said("semidefinite", r"\sqrt{a}"), w.a, 2)),
    (elementary.vanishing_power, lambda w: (w.said("zero", "A^2"), w.A, 2)),
    (elementary.vanishing_power, lambda w: (w.said("zero", "a^2"), w("b"), 2)),
    (elementary.power_of_sum, lambda w: (w.a, w.n, -w("m"))),
    (elementary.power_of_sum, lambda w: (w.a, w.n, -w("m"), w.said("invertible", "b"))),
    (elementary.power_of_product, lambda w: (w("1/2"), -w.one, -w.one)),
    (elementary.power_of_power, lambda w: (w.a, w("2"), w("1/2"))),
    (elementary.power_of_reciprocal, lambda w: (w.a, w("b"))),
    (elementary.power_of_zero, lambda w: (w.n - 1,)),
    (elementary.nonzero_power, lambda w: (w.said("semidefinite", "a"), w.n)),
    (elementary.nonzero_base, lambda w: (w.said("invertible", "a^{n - 1}"), w.a, w.n - 1)),
    (elementary.signed_power, lambda w: (w.said("invertible", "a"), w.n)),
    (elementary.power_as_exponential, lambda w: (w.said("semidefinite", "a"), w.n)),
    (elementary.exp_of_sum, lambda w: (w.A, w.A)),
    (elementary.exp_of_log, lambda w: (w.said("semidefinite", "a"), 1, 1)),
    (elementary.log_of_product, lambda w: (w.said("definite", "a"), w.said("semidefinite", "b"))),
    (elementary.pythagoras, lambda w: (w.A,)),
    (elementary.angle_sum, lambda w: (True, w.A, w.A)),
    (elementary.exact_angle, lambda w: (True, 0)),
    (elementary.arctangent_as_arcsine, lambda w: (w.A,)),
    (elementary.of_arcsine, lambda w: (True, w.a, w.said("semidefinite", "1 - a"))),
    (elementary.arcsine_of_sine, lambda w: (w.a, w.said("definite", "a"), w.said("definite", r"\pi - a"))),
    (elementary.gamma_step, lambda w: (w.A,)),
    (elementary.binomial_by_factorials, lambda w: (w.said("invertible", "a + 1"), w.a, w("b"))),
    (inequalities.positive_value, lambda w: (w(r"\sqrt{2} \sqrt{2} - 2"),)),
    (inequalities.positive_value, lambda w: (w(r"1 + 1 / \sin \pi"),)),
    (inequalities.positive_value, lambda w: (w("e^a"),)),
    (inequalities.signed_radical, lambda w: (w.a, 2, w.said("semidefinite", "a"))),
    (inequalities.below_absolute, lambda w: (w.A,)),
    (inequalities.above_absolute, lambda w: (w.said("definite", "a"), w.said("invertible", "b"))),
    (inequalities.positive_exponential, lambda w: (w.A,)),
    (inequalities.positive_gamma, lambda w: (w.said("semidefinite", "a"),)),
    (inequalities.exp_above_tangent, lambda w: (w.a, w.said("invertible", "b"))),
    (inequalities.bernoulli, lambda w: (w.said("invertible", "a"), w.n)),
    (inequalities.exp_increasing, lambda w: (w.said("definite", "b - a"), w.a, w("b"))),
    (
        inequalities.compare_powers,
        lambda w: (w.said("definite", "a^2 - b^2"), w.said("invertible", "a"), w("b"), 2),
    ),
    (
        inequalities.positive_factor_cancels,
        lambda w: (w.said("semidefinite", "a"), w("b"), w.said("semidefinite", "a b")),
    ),
    (series.telescoping_sum, lambda w: (w.i, w.i, w("m"), w.n)),
    (series.telescoping_product, lambda w: (w.said("zero", "a"), w.i, w.a, *w.range)),
    (series.binomial_theorem, lambda w: (w.i, w.a, 0, w.i, w.n)),
    (series.binomial_theorem, lambda w: (w.a, w.a, 0, w.i, w.n - 2)),
    (series.multiplied, lambda w: (w.up_to_m("zero"), w.a, *w.range)),
    (series.product_of_products, lambda w: (*w.range, w.A, w.A)),
    (series.split_product, lambda w: (w.i, w.i, w.one, w("m"), w.n)),
    (series.signed_product, lambda w: (w.up_to_m("definite"), *w.range)),
    (series.signed_product, lambda w: (w.said("zero", "a"), *w.range)),
    (series.products_compare, lambda w: (w.said("invertible", "a"), w.said("definite", "a"), *w.range)),
    (series.nonzero_factor, lambda w: (w.said("invertible", "a"), w.a + w.i, *w.range)),
    (series.log_of_indexed_product, lambda w: (w.said("semidefinite", "a"), *w.range)),
    (limits.limit_by_expansion, lambda w: (w(r"\lim_{t \to 0} \frac{a}{a + t}"), 2)),
    (limits.limit_by_expansion, lambda w: (w(r"\lim_{t \to 0} \frac{|t|}{t}"), 2)),
    (limits.limit_by_expansion, lambda w: (w(r"\lim_{t \to 0} \frac{\sin t - t}{t^3}"), 2)),
    (limits.limit_by_expansion, lambda w: (w(r"\lim_{t \to \infty} t"), 2)),
    (limits.limit_by_expansion, lambda w: (w(r"\lim_{m \to \infty} a^m"), 2, w.said("definite", "1 - a"))),
    (limits.same_sequence, lambda w: (w.up_to_m("zero"), w.a, w.i)),
    (cases.suppose, lambda w: ("definite", w("a + x"))),
    (cases.suppose, lambda w: ("invertible", w.a)),
    (cases.by_cases, lambda w: (w.a, w.said("semidefinite", "0"), w.said("zero", "b"))),
    (inequalities.signed_sine, lambda w: (w.said("definite", "a"), w.said("definite", r"2 \pi - a"))),
    (limits.limit_of_sum, lambda w: (*w.range, w(r"\lim_{t \to \infty} t"), 2)),
    (cases.by_cases, lambda w: (w.a, w.said("zero", "b", w.a))),
    (cases.by_cases, lambda w: (w.a, w.said("zero", "b"), w.said("zero", "t"))),
]


@pytest.mark.parametrize(("law", "arguments"), CASES, ids=[law.__name__ for law, _ in CASES])
def test_a_scalar_law_refuses_when_its_side_condition_fails(law, arguments):
    world = World()
    given = arguments(world)
    with pytest.raises(Refusal):
        apply_law(world.scope, law, given)


def test_every_scalar_law_with_an_argument_has_a_case():
    modules = {module.__name__ for module in (cases, elementary, inequalities, limits, series)}
    laws = {law for law in LAWS.values() if law.__module__ in modules}
    assert laws == {law for law, _ in CASES} | {elementary.gamma_of_half}


def test_cases_that_leave_a_gap_keep_their_guards():
    world = World()
    above, below = (apply_law(world.scope, cases.suppose, ("definite", a))[0] for a in (world.a, -world.a))
    branches = (Statement("invertible", world.a, case.guards) for case in (above, below))
    assert apply_law(world.scope, cases.by_cases, (world.a, *branches))[0].guards == above.guards
