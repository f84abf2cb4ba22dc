"""The laws of equality, inverses, signs, indices and moments, where a side condition fails."""

import instances
import pytest

from derive.kernel import Refusal
from derive.kernel.laws import core, gaussians, indices, inverses, moments, order
from derive.kernel.replay import apply_law
from derive.kernel.statements import Statement
from derive.terms import Gaussian, Independent, Size

PREMISES = [
    r"let A, B \in \mathbb{R}^{n \times n}",
    r"let W \in \mathbb{R}^{n \times m}",
    r"let u \in \mathbb{R}^n",
    r"let a, b \in \mathbb{R}",
    r"let x, y \in \mathbb{R} random",
    r"let z \sim N(0, 1)",
    r"assume x, z independent",
    r"let e_i \sim N(0, 1)",
    r"let f_i \in \mathbb{R} random",
    r"assume f_i independent",
    r"assume e_i, f_i independent",
]


class World(instances.World):
    def __init__(self):
        super().__init__(PREMISES)
        self.n, self.m, self.j = self("n"), self("m"), self.ring.atom("index", 51).poly
        self.unit = self.ring.unit_vector(Size.of("n"), self.i)
        self.delta = self.ring.shift(Size.of(1), Size.of(1), self.i - self.m)
        self.law_z, self.law_e = self.places_of(Gaussian)
        self.apart, self.members, self.pairs = self.places_of(Independent)

    def guarded(self, bound):
        """uᵢ = 0 where the bound is at least 0."""
        return Statement("zero", self.unit.T * self("u"), frozenset([bound]))


NONE = gaussians.UNSAID
CASES = {
    core.hypothesis: lambda w: (99, 0),
    core.condition: lambda w: (-1, 0, 0),
    core.combine: lambda w: (w("A").shape, ((1, (), (), 0, ()),), w.said("invertible", "A")),
    core.multiply: lambda w: (w("W"), w.said("zero", "A"), w.one),
    core.transposed: lambda w: (w.said("gaussian", "u"),),
    core.traced: lambda w: (w.said("zero", "W"),),
    core.transport: lambda w: (w.said("definite", "A"), w.said("semidefinite", "A - B")),
    core.congruence: lambda w: (w(r"\sum_{i=1}^n u_i^3"), 0, w.said("zero", "a")),
    core.instance: lambda w: (w.guarded(w.m - w.i), w.i, w.n),
    inverses.inverse_cancels: lambda w: (w.said("semidefinite", "A"), True),
    inverses.cancel: lambda w: (w.said("invertible", "A"), w("B"), w.said("zero", "B A"), True),
    inverses.invertible_by_form: lambda w: (w("A"), w.said("semidefinite", "A + A^T")),
    inverses.invertible_number: lambda w: (w.n - 1,),
    inverses.invertible_product: lambda w: (w.said("invertible", "A"), w.said("semidefinite", "B")),
    inverses.invertible_inverse: lambda w: (w.said("diagonal", "A"),),
    inverses.invertible_factor: lambda w: (w.said("invertible", "W^T W"), w("W^T"), w("W"), True),
    inverses.two_sided: lambda w: (w.said("zero", "W^T W - I_m"), w("W^T"), w("W")),
    order.signed_number: lambda w: (-w.one,),
    order.signed_size: lambda w: (w.n - 1, True),
    order.weaken: lambda w: (w.said("semidefinite", "A"), "invertible"),
    order.sharpen: lambda w: (w.said("semidefinite", "A"), w.said("invertible", "B")),
    order.signed_is_symmetric: lambda w: (w.said("invertible", "A"),),
    order.signed_sum: lambda w: (w.said("definite", "A"), w.said("invertible", "B")),
    order.signed_multiple: lambda w: (w.said("definite", "A"), w.said("definite", "B")),
    order.signed_inverse: lambda w: (w.said("invertible", "A"),),
    order.signed_congruence: lambda w: (w.said("invertible", "A"), w("W")),
    order.definite_congruence: lambda w: (w.said("definite", "A"), w("W"), w.said("invertible", "W W^T")),
    order.signed_trace: lambda w: (w.said("invertible", "A"),),
    order.vanishing_norm: lambda w: (w("A"), w.said("zero", r"\operatorname{tr}(A A)")),
    indices.summed: lambda w: (w.guarded(w.m - w.i), w.i, w.one, w.n),
    indices.each_row: lambda w: (w("u"), w.guarded(w.i - 2), w.i),
    indices.partition: lambda w: (w.n, (Size.of("m"), Size.of("n").minus(Size.of("m")))),
    indices.merge_shifts: lambda w: (w("(I_n)_{:,1:m}").T, w("(I_n)_{:,1:m}"), w.n - w.m),
    indices.shift_out_of_range: lambda w: (w("(I_n)_{:,m}"), True),
    indices.delta_selects: lambda w: (w.delta, w.j, w.j),
    indices.delta_of_nonzero: lambda w: (w("a"),),
    indices.sum_over_delta: lambda w: (w.delta, w.i, w.i, w.one, w.n),
    indices.split_sum: lambda w: (w.i, w.i, w.one, w.m, w.n),
    indices.shift_sum: lambda w: (w.i, w.i, w.one, w.n, w("a")),
    indices.triangles: lambda w: (w.i, w.i, w.i, w.n),
    indices.constant_sum: lambda w: (w.i, w.m, w.n),
    indices.distribute: lambda w: (w("A"), w("B")),
    indices.diagonal_by_entries: lambda w: (w("A"), w.said("zero", "A - A^T")),
    indices.diagonal_is_symmetric: lambda w: (w.said("invertible", "A"),),
    indices.diagonals_commute: lambda w: (w.said("diagonal", "A"), w.said("definite", "B")),
    indices.projection_is_diagonal: lambda w: (w("W"),),
    indices.diagonal_entries: lambda w: (w.said("definite", "A"),),
    indices.diagonal_inverse: lambda w: (w.said("invertible", "A"), w.said("zero", "A - B"), w.one, w.i),
    indices.invertible_pivot: lambda w: (w.said("semidefinite", "A"), w.said("zero", "A - I_n"), w.one, w.i),
    moments.expected: lambda w: (w.said("invertible", "x"),),
    moments.pull_out: lambda w: (w("x"), w("y"), w.one, False),
    moments.expect_terms: lambda w: (w("x"), w.i, w.one, w.n, w.i * w("y")),
    moments.tower: lambda w: (w("y"), 1, w("x"), w("z")),
    moments.same_information: lambda w: (w("y"), 1, w("x"), w("x^2")),
    moments.drop_condition: lambda w: (w.apart, (0,), w("x y"), 0, w("z")),
    moments.drop_condition_at: lambda w: (w.pairs, (0,), w("e_1"), 0, 1, w.one, w("f_2")),
    moments.distinct_members: lambda w: (w.members, 0, w("f_1 f_2"), w("f_2"), w.one, w.one * 2),
    moments.second_moment: lambda w: (w("W"), w("u")),
    moments.variance_is_signed: lambda w: (w("W"),),
    moments.moment_bound: lambda w: (w("u"), w("x"), True),
    gaussians.stein: lambda w: (w.law_z, NONE, w("z^2 y")),
    gaussians.stein_for_members: lambda w: (w.law_e, NONE, w("e_1"), w("e_2")),
    gaussians.affine_image: lambda w: (w("z^2"), NONE, w.law_z),
    gaussians.affine_image_at: lambda w: (w("e_1 + e_2"), w.pairs, (w.law_e,), w.one),
}


@pytest.mark.parametrize("law", CASES, ids=lambda law: law.__name__)
def test_a_law_refuses_where_its_side_condition_fails(law):
    world = World()
    arguments = CASES[law](world)
    with pytest.raises(Refusal):
        apply_law(world.scope, law, arguments)


def test_a_sum_is_no_function_of_a_member_that_shares_its_bound_index():
    w = World()
    total = w(r"\sum_{i=1}^n f_i")
    member = total.atom.args[0]
    apply_law(w.scope, moments.pull_out, (member, w("y"), w.one, False, member))
    with pytest.raises(Refusal):
        apply_law(w.scope, moments.pull_out, (total, w("y"), w.one, False, member))


def test_a_matrix_that_may_be_empty_does_not_cancel_from_a_scalar():
    w = World()
    whole, part = (w.scope.ring.identity(order) for order in (Size.of("n"), Size.of("n").minus(1)))

    def cancel(unit):
        arguments = Statement("invertible", unit), w("a"), Statement("zero", unit * w("a")), True
        return apply_law(w.scope, inverses.cancel, arguments)[0].poly

    assert cancel(whole) == w("a")
    with pytest.raises(Refusal):
        cancel(part)
