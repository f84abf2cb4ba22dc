from importlib.util import find_spec

import numpy as np
import pytest

import derive
from derive import E, Var, identity
from derive.sheet import exercise

needs_latexify = pytest.mark.skipif(
    not find_spec("latexify"), reason="latexify-py does not support this Python"
)


def right(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def without_the_inverse(X, y):
    return X.T @ X @ X.T @ y


def with_the_wrong_shape(X, y):
    return X @ right(X, y)


def listing(function):
    @exercise("Least squares")
    def fit(ex):
        n, p = ex.size("n"), ex.size("p")
        X, y = ex.matrix("X", n, p), ex.vector("y", n)
        b = ex.let("b", (X.T * X).I * X.T * y)
        ex.listing(function, ex.show(b).eq((X.T * X).I * X.T * y), X, y)

    return fit.verify().trials[0]


def test_a_listing_passes_only_if_it_computes_its_formula():
    assert listing(right).passed
    assert not listing(with_the_wrong_shape).passed
    assert "without_the_inverse returns" in listing(without_the_inverse).explain()


def test_without_latexify_a_listing_is_still_checked_and_has_its_source(monkeypatch):
    monkeypatch.setattr("derive.sheet.trials.find_spec", lambda name: None)
    trial = listing(right)
    assert trial.passed and not trial.equations and "X.T @ y" in trial.source


@pytest.mark.parametrize(("factor", "passes"), [(1, True), (1.2, False)])
def test_a_simulation_notices_a_wrong_variance(factor, passes):
    @exercise("Variance")
    def scaled(ex):
        n = ex.size("n")
        A, x = ex.matrix("A", n, n), ex.vector("x", n)
        ex.assume(x).normal(0, identity(n))
        ex.simulate(ex.show(Var(A * x)).eq(factor * A * A.T))
        ex.simulate(ex.show(E(A * x)).eq(0))

    assert [trial.passed for trial in scaled.verify().trials] == [passes, True]


@pytest.mark.parametrize(
    ("expected", "passes"),
    [({"mean": 0.5}, True), ({"mean": 0.6}, False), ({"below": 0.6}, True), ({"above": 0.49}, False)],
)
def test_an_experiment_is_judged_by_its_standard_error(expected, passes):
    uniform = exercise("Mean")(
        lambda ex: ex.experiment("Uniform.", draw=lambda rng: rng.rand(1000), **expected)
    )
    assert uniform.verify().trials[0].passed is passes


CODE = [
    "(y - X @ b).T @ (y - X @ b)",
    "(A @ B).T",
    "A * (B @ A.T)",
    "(A * B) @ A.T",
    "A - (B - A.T)",
    "-(A + B) @ y",
    "np.linalg.inv(X.T @ X / s) @ X.T @ y",
    "np.linalg.solve(A @ B, y + y)",
    "X[:, :m] @ X[:, :m].T",
    "X[1, :]",
    "X[:, 0] * X[2, 1]",
    "y @ A",
    "(y @ y) * A",
    "A * (y @ A @ y) * 2",
    "np.outer(y, b) @ b",
    "np.trace(A @ B) / s**2 + (-s) ** 2",
    "s / (s + 1) * np.eye(n) - A / 2 / s",
    "np.linalg.norm(X @ b) ** 2 * np.sqrt(s)",
    "np.diag(y) @ np.ones(n)",
]
SHAPES = {"A": (4, 4), "B": (4, 4), "X": (4, 3), "y": (4,), "b": (3,)}


def typeset(tmp_path, code):
    from derive.sheet.numpy_latex import typeset_function

    rng = np.random.RandomState(0)
    values = {name: rng.standard_normal(shape) for name, shape in SHAPES.items()} | {"s": 1.5, "m": 2, "n": 4}
    file, module = tmp_path / "code.py", {"np": np}
    file.write_text(f"def f({', '.join(values)}):\n    return {code}\n")
    exec(compile(file.read_text(), str(file), "exec"), module)
    return typeset_function(module["f"], values, {}), module["f"](**values), values


@needs_latexify
@pytest.mark.parametrize("code", CODE)
def test_a_typeset_listing_read_back_means_what_the_function_does(tmp_path, code):
    ((_, latex),), computed, values = typeset(tmp_path, code)
    n, p, m = map(derive.size, "npm")
    symbols = [derive.matrix("A", n, n), derive.matrix("B", n, n), derive.matrix("X", n, p)]
    symbols += [derive.vector("y", n), derive.vector("b", p), derive.scalar("s"), m, n]
    read = derive.numpy_function(latex, symbols)(*values.values())
    assert np.shape(np.squeeze(read)) == np.shape(computed)
    assert np.allclose(np.squeeze(read), computed)


@needs_latexify
@pytest.mark.parametrize(
    "code",
    ["A**-1", "A**2", "np.var(X, ddof=1)", "np.sum(X, axis=0)", "X - b", "X * b", "A + 1", "1 / y", "y[-1]"],
)
def test_code_with_no_faithful_formula_is_not_typeset(tmp_path, code):
    assert typeset(tmp_path, code)[0] == []
