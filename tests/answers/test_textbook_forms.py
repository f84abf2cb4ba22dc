"""Each form is found from its premises alone, and compared with NumPy by another route."""

from itertools import product

import numpy as np
import pytest
from sympy import Determinant, Eq, Identity, Inverse, MatrixSymbol, OneMatrix, Q, Sum, Trace, log, symbols
from sympy.stats.rv import RandomMatrixSymbol

import derive
from derive import E, Var, grad, latex, numpy_function, simplify, solve

n, p, m = symbols("n p m", integer=True, positive=True)
i = symbols("i", integer=True)
lam, sigma = symbols("lambda sigma", positive=True)
X, y, beta = MatrixSymbol("X", n, p), MatrixSymbol("y", n, 1), MatrixSymbol("beta", p, 1)
Omega, Sigma, A = MatrixSymbol("Omega", n, n), MatrixSymbol("Sigma", p, p), MatrixSymbol("A", p, p)
mu, noise = MatrixSymbol("mu", p, 1), RandomMatrixSymbol("varepsilon", n, 1)
residual, response = y - X * beta, X * beta + noise


def moments(variable, mean, variance):
    return [Eq(E(variable), mean, evaluate=False), Eq(Var(variable), variance, evaluate=False)]


WHITE = moments(noise, 0, sigma**2 * Identity(n))
COLOURED = [*moments(noise, 0, Omega), Q.positive_definite(Omega)]

rng = np.random.default_rng(7)
X0, y0, beta0, A0 = rng.normal(size=(6, 3)), rng.normal(size=6), rng.normal(size=3), rng.normal(size=(3, 3))
ROOT = np.tril(rng.normal(size=(6, 6))) + 3 * np.eye(6)
VALUES = {X: X0, y: y0, beta: beta0, A: A0, Omega: ROOT @ ROOT.T, lam: 0.7, sigma: 1.3}
SIGNS = np.array(list(product([-1, 1], repeat=6)))  # equally likely outcomes, with mean 0 and variance I


def value(expression, values=VALUES):
    return numpy_function(expression, list(values))(*values.values())


def ridge_fit(target):
    stacked = np.vstack([X0, np.sqrt(0.7) * np.eye(3)])
    return np.linalg.lstsq(stacked, np.concatenate([target, np.zeros(3)]), rcond=None)[0]


def gls_fit(target):
    return np.linalg.lstsq(np.linalg.solve(ROOT, X0), np.linalg.solve(ROOT, target), rcond=None)[0]


@pytest.fixture(scope="module")
def ridge():
    [solution] = solve(grad(residual.T * residual + lam * beta.T * beta, beta), beta)
    return solution


@pytest.fixture(scope="module")
def gls():
    [solution] = solve(grad(residual.T * Omega.I * residual, beta), beta, given=[Q.positive_definite(Omega)])
    return solution


def test_the_ridge_estimator_comes_from_its_loss(ridge):
    assert latex(ridge[beta]) == r"(X^T X + \lambda I_p)^{-1} X^T y"
    assert ridge.conditions == [] and ridge.unique
    np.testing.assert_allclose(value(ridge[beta]), ridge_fit(y0))


def test_the_generalised_least_squares_estimator_comes_from_its_loss(gls):
    assert latex(gls[beta]) == r"(X^T \Omega^{-1} X)^{-1} X^T \Omega^{-1} y"
    assert gls.conditions == ["XᵀΩ⁻¹X is invertible"]
    np.testing.assert_allclose(value(gls[beta]), gls_fit(y0))


def test_ridge_is_biased_towards_zero_and_has_a_sandwich_variance(ridge):
    estimator = ridge[beta].subs(y, response)
    bias, variance = simplify(E(estimator) - beta, given=WHITE), Var(estimator, given=WHITE)
    inverse = r"(X^T X + \lambda I_p)^{-1}"
    assert latex(bias) == rf"-\lambda {inverse} \beta"
    assert latex(variance) == rf"\sigma^2 {inverse} X^T X {inverse}"
    fits = np.array([ridge_fit(X0 @ beta0 + 1.3 * signs) for signs in SIGNS])
    np.testing.assert_allclose(value(bias), fits.mean(axis=0) - beta0)
    np.testing.assert_allclose(value(variance), np.cov(fits.T, bias=True))


def test_generalised_least_squares_is_unbiased_with_the_inverse_information_as_variance(gls):
    estimator = gls[beta].subs(y, response)
    mean, variance = E(estimator, given=COLOURED), Var(estimator, given=COLOURED)
    assert mean == beta
    assert latex(variance) == r"(X^T \Omega^{-1} X)^{-1}"
    fits = np.array([gls_fit(X0 @ beta0 + ROOT @ signs) for signs in SIGNS])
    np.testing.assert_allclose(value(mean), fits.mean(axis=0))
    np.testing.assert_allclose(value(variance), np.cov(fits.T, bias=True))


def test_the_mean_of_a_quadratic_form_is_a_trace_plus_the_form_at_the_mean():
    x = RandomMatrixSymbol("x", p, 1)
    mean = E(x.T * A * x, given=moments(x, mu, Sigma))
    assert latex(mean) == r"\operatorname{tr}(A \Sigma) + \mu^T A \mu"
    outcomes = beta0 + SIGNS @ X0
    expected = np.mean([outcome @ A0 @ outcome for outcome in outcomes])
    assert value(mean, {A: A0, mu: beta0, Sigma: X0.T @ X0}) == pytest.approx(expected)


def test_the_expected_residual_sum_of_squares_counts_degrees_of_freedom():
    left_over = response - X * Inverse(X.T * X) * X.T * response
    mean = E(left_over.T * left_over, given=WHITE)
    assert mean == sigma**2 * (n - p)
    sums = [np.linalg.lstsq(X0, X0 @ beta0 + 1.3 * signs, rcond=None)[1] for signs in SIGNS]
    assert value(mean) == pytest.approx(np.mean(sums))


def test_the_gradient_of_log_det_is_the_inverse_transposed():
    gradient = grad(log(Determinant(A)), A, given=[])
    assert latex(gradient) in ("(A^{-1})^T", "(A^T)^{-1}")
    steps = 1e-6 * np.eye(9).reshape(9, 3, 3)
    slopes = (np.linalg.slogdet(A0 + steps)[1] - np.linalg.slogdet(A0 - steps)[1]) / 2e-6
    np.testing.assert_allclose(value(gradient), slopes.reshape(3, 3), rtol=1e-5)


centred = X.T - mu * OneMatrix(1, n)
row = X[i, :].T - mu
EXPONENTS = {
    "trace": Trace(Sigma.I * centred * centred.T),
    "sum of traces": Sum(Trace(row.T * Sigma.I * row), (i, 0, n - 1)),
    "sum of entries": Sum((row.T * Sigma.I * row)[0, 0], (i, 0, n - 1)),
}


@pytest.mark.parametrize("form", EXPONENTS)
def test_the_gaussian_likelihood_is_stationary_at_the_sample_mean_and_covariance(form):
    likelihood = -n * log(Determinant(Sigma)) / 2 - EXPONENTS[form] / 2
    equations = [grad(likelihood, mu), grad(likelihood, Sigma)]
    [solution] = solve(equations, [mu, Sigma], given=[Q.positive_definite(Sigma)])
    assert latex(solution[mu]) == r"\frac{1}{n} X^T \mathbf{1}"
    np.testing.assert_allclose(value(solution[mu]), X0.mean(axis=0))
    np.testing.assert_allclose(value(solution[Sigma]), np.cov(X0.T, bias=True))


def test_a_known_mean_gives_a_sum_of_outer_products():
    likelihood = -n * log(Determinant(Sigma)) / 2 - EXPONENTS["sum of traces"] / 2
    [solution] = solve(grad(likelihood, Sigma), Sigma, given=[Q.positive_definite(Sigma)])
    assert latex(solution[Sigma]).startswith(r"\frac{1}{n} \sum_{i=1}^n (X_{i,:}^T - \mu)")
    np.testing.assert_allclose(value(solution[Sigma], {X: X0, mu: beta0}), (X0 - beta0).T @ (X0 - beta0) / 6)


def test_principal_component_regression_projects_the_coefficients():
    U, D = MatrixSymbol("U", p, p), MatrixSymbol("D", p, p)
    spectral = [Q.orthogonal(U), Q.diagonal(D), Q.positive_definite(D), m <= p, Eq(X.T * X / n, U * D * U.T)]
    estimator = U[:, :m] * D[:m, :m].I * U[:, :m].T * X.T * response / n
    mean = derive.simplify(E(estimator), given=[*spectral, *WHITE])
    assert mean == U[:, :m] * U[:, :m].T * beta
    leading = np.linalg.eigh(X0.T @ X0)[1]
    fit = leading[:, :2] @ np.linalg.lstsq(X0 @ leading[:, :2], X0 @ beta0, rcond=None)[0]
    np.testing.assert_allclose(value(mean, {U: leading, beta: beta0, m: 2}), fit)
