"""An answer takes every hypothesis into account, or there is a refusal that says what is missing."""

from itertools import pairwise

import pytest
import sympy as sp
from sympy import Eq, Identity, Limit, MatrixSymbol, OneMatrix, Sum, Symbol, Trace, exp, log, symbols

import derive
from derive import Cov, E, UnsolvedError, Var, check, grad, simplify, solve

n, p = symbols("n p", integer=True, positive=True)
i, k = symbols("i k", integer=True)
count = Symbol("K", integer=True, nonnegative=True)
x, a = symbols("x a", real=True)
lam = Symbol("lambda", positive=True)
A, S, X = MatrixSymbol("A", n, n), MatrixSymbol("S", n, n), MatrixSymbol("X", n, p)
y, r, u = (MatrixSymbol(name, n, 1) for name in "yru")
w = MatrixSymbol("w", p, 1)
LOSS = r.T * r + lam * w.T * w


@pytest.mark.parametrize("equation", [grad(LOSS, w), Eq(X.T * r, lam * w)], ids=str)
@pytest.mark.parametrize(
    "given",
    [[Eq(r, y - X * w)], [Eq(y - X * w, r)], [Eq(r, y - u), Eq(u, X * w)], {r: y - X * w}],
    ids=str,
)
def test_ridge_regression_is_solved_however_the_residual_is_given(equation, given):
    [solution] = solve(equation, w, given=given)
    assert check(solution[w], (X.T * X + lam * Identity(p)).I * X.T * y)
    assert not solution.conditions


def test_a_derivative_and_a_limit_see_through_an_equation():
    assert grad(LOSS, w, at=sp.ZeroMatrix(p, 1), given=Eq(r, y - X * w)) == -2 * X.T * y
    assert simplify(Limit(a / n, n, sp.oo), given=Eq(a, n * x)) == x
    with pytest.raises(ValueError, match="ties a to x"):
        grad(a * x, x, given=Eq(a**2 + x**2, 1))


def test_a_moment_needs_to_know_what_is_random():
    with pytest.raises(ValueError, match="declare y `random`"):
        Var(A * y, given=[Eq(Var(y), S)])
    with pytest.raises(ValueError, match="declare x `random`"):
        solve(Eq(Var(a * x), 1), a, given=Eq(Var(x), 4))
    assert Var(A * y, given=[Eq(Var(y), S), "assume y random"]) == A * S * A.T


@pytest.mark.parametrize(
    "constant",
    [derive.scalar("c", constant=True), derive.vector("c", 1, constant=True), Symbol("c", constant=True)],
)
def test_a_constant_is_its_own_mean(constant):
    assert check(E(constant, given=[]), constant)
    assert Var(constant, given=[]) == Cov(constant, derive.scalar("z", random=True), given=[]) == 0


def test_a_symbol_is_not_both_random_and_constant():
    with pytest.raises(ValueError, match="both"):
        derive.scalar("c", random=True, constant=True)


def test_an_answer_holds_for_every_value_of_an_integer():
    assert simplify(Sum(i, (i, 1, count))) == count * (count + 1) / 2
    assert simplify(sp.Max(Sum(1, (i, 1, n)), 1, evaluate=False)) == n
    assert simplify(sp.Max(Sum(1, (i, 1, count)), 1, evaluate=False)) != count
    assert solve(Eq(x * Sum(1, (i, 1, count)), 1), x)[0].conditions == ["K ≠ 0"]
    assert solve(Eq(x * Sum(1, (i, 1, n)), 1), x)[0].conditions == []


def test_an_integer_unknown_gets_only_integers():
    assert {solution[k] for solution in solve(Eq(k**2, 4), k)} == {-2, 2}
    with pytest.raises(UnsolvedError):
        solve(Eq(k**2, 2), k)


def test_an_answer_prints_alike_through_sympy_and_through_derive():
    loss = Trace(OneMatrix(1, n) * (X * w).applyfunc(sp.Lambda(x, log(1 + exp(x)))) - y.T * X * w)
    answer = grad(loss, w, given=[])
    assert sp.latex(answer) == derive.latex(answer) and derive.latex(answer) in answer._repr_latex_()
    assert str(answer).startswith("Xᵀ(") and sp.pretty(answer) == str(answer)
    assert str(answer.doit()).startswith("X.T*(") and sp.latex(answer.doit()).startswith(r"X^{T} \left(")


def test_solutions_and_results_print_alike_too():
    for item in (solve(x**2 - 1), solve(x**2 - 1)[0], check(x + x, 2 * x)):
        assert sp.latex(item) == derive.latex(item)


def test_a_long_system_is_solved_and_one_past_the_limit_is_refused():
    def system(count):
        unknowns = symbols(f"v:{count}", real=True)
        return [unknowns[0] - 1, *(after - before - 1 for before, after in pairwise(unknowns))], unknowns

    equations, unknowns = system(30)
    assert solve(equations, unknowns)[0][unknowns[-1]] == 30
    with pytest.raises(UnsolvedError, match="limit of 400"):
        solve(*system(401))
