"""Claims on SymPy's integrals, cases and random variables, and on derive's optima and laws."""

import pytest
from sympy import (
    Abs,
    Eq,
    Heaviside,
    Integral,
    Interval,
    MatrixSymbol,
    Piecewise,
    Q,
    Rational,
    Sum,
    Symbol,
    erf,
    exp,
    log,
    oo,
    sqrt,
    stats,
    symbols,
)

import derive
from derive import E, P, Var, check

x, t = symbols("x t", real=True)
a, b = symbols("a b", positive=True)
n = Symbol("n", integer=True, positive=True)
k = Symbol("k", integer=True, nonnegative=True)
A, u = MatrixSymbol("A", n, n), MatrixSymbol("u", n, 1)
wait, z, count = stats.Exponential("W", a), stats.Normal("Z", 0, b), stats.Poisson("N", a)
ramp = stats.ContinuousRV(x, 2 * x, set=Interval(0, 1))
HALF = Rational(1, 2)


@pytest.mark.parametrize(
    ("lhs", "true", "false"),
    [
        (Integral(x**2, (x, 0, t)), t**3 / 3, t**3 / 2),
        (Integral(x * t, (x, 0, t), (t, 0, 1)), Rational(1, 8), Rational(1, 4)),
        (Integral(exp(2 * x), x), exp(2 * x) / 2, exp(2 * x)),
        (Sum(HALF**k, (k, 0, oo)), 2, 1),
        (Piecewise((x, x > 0), (-x, True)), Abs(x), x),
        (x * Heaviside(x), (x + Abs(x)) / 2, Abs(x)),
        (derive.bracket(exp(-a * x), x, 0, oo), -1, 1),
        (E(stats.Gamma("G", a, b)), a * b, a / b),  # SymPy's second parameter is the scale
        (Var(z), b**2, b),  # and that of a normal is the deviation
        (stats.Expectation(count**2), a + a**2, a**2),
        (E(ramp), Rational(2, 3), HALF),
        (P(wait > b), exp(-a * b), 1 - exp(-a * b)),
        (P(wait > 1 + b, given=wait > 1), exp(-a * b), exp(-a * (1 + b))),
        (stats.Probability(z <= t), (1 + erf(t / (sqrt(2) * b))) / 2, (1 + erf(t / b)) / 2),
        (E(wait, given=wait > b), b + 1 / a, 1 / a),
        (Var(wait, given=wait > 1), 1 / a**2, 1 + 1 / a**2),
        (P(count < 1), exp(-a), (1 + a) * exp(-a)),
        (derive.entropy(wait), 1 - log(a), 1 + log(a)),
        (derive.KL(wait, derive.law("Exponential", b)), log(a / b) + b / a - 1, log(b / a) + a / b - 1),
        (derive.pdf(derive.law("Exponential", a), b), a * exp(-a * b), exp(-b / a) / a),
        (derive.argmin((x - t) ** 2, x), t, -t),
        (derive.max_over(x * (1 - x), x), Rational(1, 4), HALF),
    ],
)
def test_a_value_is_proved_and_its_near_miss_refuted(lhs, true, false):
    assert check(lhs, true).verdict == "proved"
    assert check(lhs, false).verdict == "refuted"


def test_a_law_and_a_proportion_are_claims():
    assert check(derive.distributed(2 * wait, derive.law("Exponential", a / 2))).proved
    assert check(derive.distributed(2 * wait, derive.law("Exponential", 2 * a))).verdict == "refuted"
    assert check(derive.proportional(a * exp(-((x - t) ** 2)), exp(2 * x * t - x**2), x)).proved
    assert check(derive.proportional(a * exp(-((x - t) ** 2)), exp(x * t - x**2), x)).verdict == "refuted"


def test_an_optimum_needs_its_constraint():
    quotient = derive.max_over(u.T * A * u, u, subject_to=Eq(derive.norm(u), 1))
    assert check(quotient, derive.eigenvalue(A, "max"), given=Q.symmetric(A)).proved
    assert not check(derive.max_over(u.T * A * u, u), derive.eigenvalue(A, "max"), given=Q.symmetric(A))


def test_what_diverges_is_ill_formed():
    assert check(Integral(1 / x, (x, 0, 1)), 0).verdict == "ill-formed"
    assert check(E(stats.Cauchy("C", 0, 1)), 0).verdict == "ill-formed"


def test_an_unknown_law_is_named():
    with pytest.raises(ValueError, match="'Poison'; Poisson is one"):
        derive.law("Poison", a)
    with pytest.raises(TypeError, match="Gamma takes"):
        derive.law("Gamma", a)


def test_an_optimum_keeps_to_the_values_that_its_symbol_has():
    bit, even = derive.scalar("c", binary=True), Symbol("m", even=True)
    assert check(derive.max_over(bit * (1 - bit), bit), Rational(1, 4)).verdict not in ("proved", "tested")
    assert check(derive.max_over(bit * (1 - bit), bit), 0).verdict not in ("refuted", "ill-formed")
    with pytest.raises(ValueError, match="over the even numbers"):
        derive.max_over(-((even - 1) ** 2), even)


def test_a_hypothesis_on_the_variable_of_an_optimum_may_be_meant_as_its_constraint():
    result = check(derive.max_over(-(x**2), x), -1, given=x >= 1)
    assert result.verdict == "unknown" and "subject_to" in result.message
    assert check(derive.max_over(-(x**2), x, subject_to=x >= 1), -1).proved


def test_an_antiderivative_exists_wherever_its_integrand_does():
    assert derive.simplify(Integral(1 / x, x)) == log(Abs(x))
    assert derive.simplify(Integral(exp(a * x), x)) == exp(a * x) / a
    assert derive.simplify(Integral(exp(t * x), x)) == Integral(exp(t * x), x)  # t may be 0


def test_a_bare_event_is_conditioned_on_and_one_in_a_list_is_assumed():
    w = derive.scalar("w", random=True)
    assert check(E(w, given=w > 0), E(w)).verdict == "refuted"
    assert check(E(abs(w), given=[w > 0]), E(w)).proved
