import pytest
import sympy as sp
from sympy import BlockMatrix, Determinant, Eq, Inverse, MatrixSymbol, Ne, Q, Sum, Trace, ZeroMatrix, log
from sympy.stats.rv import RandomMatrixSymbol

from derive import E, cond, grad, latex, norm, simplify, solve

n, p = sp.symbols("n p", integer=True, positive=True)
i = sp.Symbol("i", integer=True)
a, t = sp.symbols("a t", real=True)
s, lam = sp.symbols("s lambda", positive=True)
A, B, U, S = (MatrixSymbol(name, n, n) for name in "ABUS")
X, y, b = MatrixSymbol("X", n, p), MatrixSymbol("y", n, 1), MatrixSymbol("b", p, 1)
O, z, f = ZeroMatrix(n, n), sp.IndexedBase("z"), sp.Function("f")


@pytest.mark.parametrize(
    ("expression", "given", "expected"),
    [
        (A * A + A * B + B * A + B * B, [], (A + B) ** 2),
        (y.T * y - 2 * y.T * X * b + b.T * X.T * X * b, [], (y - X * b).T * (y - X * b)),
        (Sum(i, (i, 1, n)), [], n * (n + 1) / 2),
        (Sum(t**i, (i, 0, n - 1)), [Ne(t, 1)], (1 - t**n) / (1 - t)),
        (sp.Product(s, (i, 1, n)), [], s**n),
        (norm(2 * U * y), [Q.orthogonal(U)], 2 * sp.sqrt(Trace(y.T * y))),
        (cond(s * A), [], cond(A)),
        (Trace(sp.KroneckerProduct(A, B)), [], Trace(A) * Trace(B)),
        ((U * A * U.T) ** 3, [Q.orthogonal(U)], U * A**3 * U.T),
        (Inverse(BlockMatrix([[A, O], [O, B]])), [], BlockMatrix([[A.I, O], [O, B.I]])),
        (Sum(2 * z[i] - a, (i, 1, n)) + n * a, [], 2 * Sum(z[i], (i, 1, n))),
        (Sum(2 * z[i] - a, (i, 0, n - 1)) + n * a, [], 2 * Sum(z[i], (i, 0, n - 1))),
        (f(t) * (f(t) + 1) - f(t), [], f(t) ** 2),
    ],
)
def test_simplify_gives_the_textbook_form_in_the_users_own_objects(expression, given, expected):
    assert simplify(expression, given=given) == expected


@pytest.mark.parametrize("expression", [norm(U * y), Sum(t**i, (i, 0, n - 1)), A * A + 2 * A * B + B * B])
def test_a_guess_that_needs_a_missing_hypothesis_is_not_returned(expression):
    assert simplify(expression) not in (sp.sqrt(Trace(y.T * y)), (1 - t**n) / (1 - t), (A + B) ** 2)


@pytest.mark.parametrize("first", [0, 1])
def test_the_variance_of_a_normal_sample_is_a_mean_of_squared_deviations(first):
    limits = (i, first, n - 1 + first)
    likelihood = Sum(-log(s) / 2 - (z[i] - a) ** 2 / (2 * s), limits)
    [known_mean] = solve(grad(likelihood, s), s)
    assert known_mean[s] == Sum((z[i] - a) ** 2, limits) / n
    [both] = solve([grad(likelihood, a), grad(likelihood, s)], [a, s])
    data = {z[first + k]: value for k, value in enumerate((1, 2, 6))}
    assert [both[key].subs(n, 3).doit().subs(data) for key in (a, s)] == [3, sp.Rational(14, 3)]


def test_a_covariance_is_a_square_even_after_sympy_has_written_the_likelihood_out():
    d = X[:, i] - y
    likelihood = -p * log(Determinant(S)) - Sum((d.T * S.I * d)[0, 0], (i, 0, p - 1))
    [solution] = solve(grad(likelihood, S), S, given=Q.positive_definite(S))
    assert latex(solution).endswith(r"\frac{1}{p} (X - y \mathbf{1}^T) (X - y \mathbf{1}^T)^T")


def test_a_gradient_or_a_moment_may_be_equated_with_a_plain_zero():
    loss = Trace((y - X * b).T * (y - X * b)) / n + lam * Trace(b.T * b)
    [solution] = solve(Eq(grad(loss, b), 0), b)
    assert solution[b] == (X.T * X + n * lam * sp.Identity(p)).I * X.T * y
    noise = RandomMatrixSymbol("e", n, 1)
    assert E(y + noise, given=[Eq(E(noise), 0)]) == y


def test_a_quadratic_form_in_a_coefficient_is_not_written_out_as_a_double_sum():
    assert not grad(Trace(y.T * S * y) / Trace(y.T * y), y, given=Q.symmetric(S)).has(Sum)
