"""Each law of determinants, ranks, eigenvalues and the Loewner order, where its side condition fails."""

import instances
import pytest

from derive.kernel import LAWS, Refusal
from derive.kernel.algebra.matrices import selectors
from derive.kernel.laws import (
    determinants,
    eigenvalues,
    kronecker,
    matrix_functions,
    matrix_order,
    norms,
    ranks,
)
from derive.kernel.replay import apply_law
from derive.kernel.statements import Statement
from derive.terms import Size

PREMISES = [
    r"let A, B \in \mathbb{R}^{n \times n}",
    r"let W \in \mathbb{R}^{n \times m}",
    r"let E \in \mathbb{R}^{(n - m) \times (n - m)}",
    r"let M \in \mathbb{R}^{(n + m) \times (n + m)}",
    r"let u \in \mathbb{R}^n",
    r"let a, b \in \mathbb{R}",
]
N, M = Size.of("n"), Size.of("m")


class World(instances.World):
    """Nothing is known of the letters, so n - m may be 0, or below."""

    def __init__(self):
        super().__init__(PREMISES)
        self.top, self.bottom = selectors(self("n + m"), (N, M))

    def bound_signed_only_at_each_index(self):
        """Both premises hold of an empty vector, whatever the sign of a."""
        subject = self(r"\|\operatorname{vec}(E)\|_\infty")
        in_range = frozenset([self.i - 1, self("(n - m)^2") - self.i])
        gap = self("a") - norms.size_of_entry(subject, self.i)
        sign, each = (Statement("semidefinite", poly, in_range) for poly in (self("a"), gap))
        return subject, sign, self.i, each

    def null(self, formula):
        return Statement("zero", self(formula))

    def invertible(self, formula):
        return Statement("invertible", self(formula))

    def semidefinite(self, formula):
        return Statement("semidefinite", self(formula))

    def schur(self, own, other, ratios):
        """All that the law of the Schur complement asks for, as if `ratios` were 0."""
        whole = self("M")
        blocks = (Statement("semidefinite", part.T * whole * part) for part in (own, other))
        return (
            whole,
            own,
            other,
            ratios,
            self.null("M^T - M"),
            Statement("zero", -own.T * whole * other),
            *blocks,
        )


CASES = [
    (determinants.det_product, lambda w: (w("W"), w("W^T"))),
    (determinants.det_transpose, lambda w: (w("W"),)),
    (determinants.det_inverse, lambda w: (w("W"),)),
    (determinants.det_sylvester, lambda w: (w("a"), w("W"), w("W^T"))),
    (determinants.det_sylvester, lambda w: (w("a"), w("W"), w("W^T"), w.invertible("b"))),
    (determinants.det_sylvester, lambda w: (w("A"), w("A"), w("B"))),
    (determinants.det_triangular, lambda w: (w("M"), N, w.null("W"))),
    (determinants.det_by_entries, lambda w: (w("A"),)),
    (determinants.det_diagonal, lambda w: (w("A"), w.i, N)),
    (determinants.det_kron, lambda w: (w("W"), w("W^T"))),
    (determinants.det_sign, lambda w: (w.null("A"),)),
    (determinants.invertible_by_det, lambda w: (w("A"), w.semidefinite(r"\det(A)"))),
    (determinants.invertible_by_det, lambda w: (w("A"), w.invertible(r"\det(B)"))),
    (determinants.det_monotone, lambda w: (w.invertible("A"), w.semidefinite("B"))),
    (determinants.log_det_bound, lambda w: (w.semidefinite("A"), w.semidefinite("B"))),
    (determinants.adjugate_cancels, lambda w: (w("W"),)),
    (determinants.adjugate_by_entries, lambda w: (w("A"),)),
    (determinants.adjugate_rate, lambda w: (w("A"), Statement("invertible", w("A")))),
    (determinants.hadamard_bound, lambda w: (Statement("invertible", w("A")),)),
    (kronecker.vec_of_sum, lambda w: (w("A"), w.i, w("a"), w("n"))),
    (ranks.rank_of_product, lambda w: (w("A"), w("a"), w("1"))),
    (ranks.rank_frobenius, lambda w: (w("A"), w("a"), w("B"))),
    (ranks.rank_of_singular, lambda w: (w("A"), w.semidefinite(r"\det(A)"))),
    (ranks.singular_by_rank, lambda w: (w("A"), w.semidefinite(r"n - \operatorname{rank}(A)"))),
    (norms.supremum_bounds, lambda w: (w(r"\|u\|_\infty"), w("a"))),
    (
        norms.supremum_is_least,
        lambda w: (w(r"\|u\|_\infty"), w.semidefinite("a"), w.i, w.semidefinite("a")),
    ),
    (norms.supremum_is_least, lambda w: w.bound_signed_only_at_each_index()),
    (norms.unit_size, lambda w: (w("A"), w.null("A^2 - I"), False)),
    (kronecker.kron_by_blocks, lambda w: (w("A"), w("B"))),
    (kronecker.vec_by_columns, lambda w: (w("W"),)),
    (ranks.rank_of_sum, lambda w: (w("A"), w("W"))),
    (ranks.rank_of_direct_sum, lambda w: (w("A"), w("B"), w.null("A^T B"), w.null("A^T B"))),
    (ranks.rank_of_gram, lambda w: (w.invertible("A"), w("W"), w("I_m"))),
    (ranks.rank_of_projection, lambda w: (w("A"), w.null("A^2 + A"))),
    (ranks.rank_by_pivot, lambda w: (w("u^T"), w("A"), w("u"), w.invertible("A"))),
    (ranks.zero_by_rank, lambda w: (w("W"), w.null(r"\operatorname{rank}(W) - 1"))),
    (ranks.invertible_by_rank, lambda w: (w("W"), w.null(r"\operatorname{rank}(W) - n"))),
    (ranks.invertible_by_rank, lambda w: (w("A"), w.null(r"\operatorname{rank}(A) - m"))),
    (eigenvalues.rayleigh, lambda w: (w("A"), "middle")),
    (eigenvalues.eigenvalue_bound, lambda w: (w("A"), "min", w("a"), w.semidefinite("a I - A"))),
    (eigenvalues.eigenvalue_bound, lambda w: (w("E"), "max", w("a"), w.semidefinite("a I - E"))),
    (eigenvalues.eigenvalue_affine, lambda w: (w("A"), "max", w.invertible("a"), False, w("b"))),
    (eigenvalues.eigenvalue_affine, lambda w: (w("E"), "max", w.semidefinite("a"), False, w("b"))),
    (
        eigenvalues.eigenvalue_swap,
        lambda w: (w("W"), w("W^T"), "min", w.semidefinite("W W^T"), w.null("0 I_m")),
    ),
    (eigenvalues.eigenvalue_swap, lambda w: (w("A"), w("B"), "max", w.null("0 A"), w.null("(BA)^T - BA"))),
    (eigenvalues.eigenvalue_of_power, lambda w: (w.semidefinite("A"), "max", -1)),
    (eigenvalues.eigenvalue_of_power, lambda w: (w.invertible("A"), "max", 2)),
    (eigenvalues.eigenvalue_of_two, lambda w: (w("A"), "max")),
    (
        eigenvalues.eigenvalue_attained,
        lambda w: (w("A"), "max", w("a"), w.semidefinite("a I - A"), w.null("a")),
    ),
    (matrix_order.antisymmetry, lambda w: (w.semidefinite("A"), w.semidefinite("A"))),
    (matrix_order.trace_of_product, lambda w: (w.semidefinite("A"), w.invertible("B"))),
    (matrix_order.null_direction, lambda w: (w.invertible("A"), w("u"), w.null("u^T A u"))),
    (matrix_order.cauchy_schwarz, lambda w: (w.invertible("A"), w("u"), w("B u"))),
    (matrix_order.trace_dominates, lambda w: (w.semidefinite("a"), w.semidefinite("B"))),
    (
        matrix_order.two_eigenvalues,
        lambda w: (w("A"), *map(w.semidefinite, "01"), w.null("0 A"), w.null("A^2 - A")),
    ),
    (matrix_order.commuting_product, lambda w: (w.semidefinite("A"), w.semidefinite("B"), w.null("0 A"))),
    (
        matrix_order.other_complement,
        lambda w: (w.semidefinite("a"), w("u"), w.semidefinite("A"), w.semidefinite("A")),
    ),
    (matrix_order.schur_product, lambda w: (w.semidefinite("A"), w.invertible("B"))),
    (kronecker.kron_keeps, lambda w: (w.semidefinite("A"), w.invertible("B"))),
    (kronecker.kron_inverse, lambda w: (w("W"), w("W^T"))),
    (kronecker.kron_trace, lambda w: (w("W"), w("W^T"))),
    (matrix_order.schur_complement, lambda w: w.schur(w.top, w.bottom, w("W"))),
    (matrix_order.schur_complement, lambda w: w.schur(w.top, w.bottom * 0, w("0 W"))),
    (matrix_functions.matrix_root_sign, lambda w: (w.invertible("A"), 2)),
    (matrix_functions.matrix_root_power, lambda w: (w.semidefinite("A"), 0)),
    (
        matrix_functions.roots_intertwine,
        lambda w: (w.semidefinite("A"), w.invertible("B"), 2, w("I_n"), w.null("A^2 - B^2")),
    ),
    (
        matrix_functions.roots_intertwine,
        lambda w: (w.semidefinite("A"), w.semidefinite("B"), 0, w("I_n"), w.null("0 A")),
    ),
    (matrix_functions.invariant_of_root, lambda w: (w.invertible("A"), 2, "det")),
    (matrix_functions.matrix_powers_add, lambda w: (w("A"), w("n"), w("-n"))),
    (matrix_functions.powers_intertwine, lambda w: (w("A"), w("u"), w("a"), w("n"), w.null("A u - b u"))),
    (matrix_functions.power_of_commuting, lambda w: (w("A"), w("B"), w("n"), w.null("0 A"))),
    (matrix_functions.det_power, lambda w: (w("A"), w("n - m"))),
    (matrix_functions.matrix_powers_add, lambda w: (w("A"), w("n"), w("-n"), w.invertible("B"))),
    (matrix_functions.power_of_inverse, lambda w: (w.semidefinite("A"), w("n"))),
    (matrix_functions.traced_rate_of_root, lambda w: (w(r"\frac{d}{da} (a A)^{1/2}"), w.semidefinite("a A"))),
    (matrix_functions.power_keeps, lambda w: (w.semidefinite("A"), w("-n"))),
    (matrix_functions.power_keeps, lambda w: (w.null("A"), w("n"))),
]
UNCONDITIONAL = {ranks.rank_transpose, ranks.rank_kron, kronecker.expect_vec}


@pytest.mark.parametrize(("law", "arguments"), CASES, ids=[law.__name__ for law, _ in CASES])
def test_a_law_refuses_when_its_side_condition_fails(law, arguments):
    world = World()
    given = arguments(world)
    with pytest.raises(Refusal):
        apply_law(world.scope, law, given)


def test_every_law_with_a_side_condition_has_a_case():
    modules = {
        module.__name__
        for module in (determinants, eigenvalues, kronecker, matrix_functions, matrix_order, norms, ranks)
    }
    laws = {law for law in LAWS.values() if law.__module__ in modules}
    assert laws == {law for law, _ in CASES} | UNCONDITIONAL
