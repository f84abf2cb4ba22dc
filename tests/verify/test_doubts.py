"""No verdict rests on a meaning that is narrower than the author's, or on a corner that no draw hits."""

import pytest
import sympy

import derive

NOT_FLAGGED = ("proved", "tested", "unknown")


def verdict(line):
    declared, _, formula = line.replace(r"\in R", r"\in \mathbb{R}").rpartition("|-")
    return derive.check(formula, given=[part for part in declared.split(";") if part.strip()]).verdict


def table(*texts):
    return [row.split(maxsplit=1) for text in texts for row in text.strip().splitlines()]


DOMAINS = r"""
unknown  |- \sqrt[3]{-8} = -2
unknown  let x \in R |- \sqrt[3]{x^3} = |x|
proved   let x \in R positive |- \sqrt[3]{x^3} = |x|
refuted  let x \in R |- \sqrt[3]{x^3} = 2 x
proved   let x \in R |- \sqrt{x}^2 = x
unknown  let n \in \mathbb{N}; let x \in R |- x^{2^n} > 0
refuted  let n \in \mathbb{N}; let x \in R |- x^{n^2} \ge 0
proved   let n \in \mathbb{N}; let x \in R positive |- x^{2^n} > 0
proved   let n \in \mathbb{N}; let x \in R |- x^{-n} x^n = 1
unknown  let A \in R^{n \times n}; let x \in R^n |- x^T A x \le \lambda_{\max}(A) x^T x
proved   let A \in R^{n \times n} symmetric; let x \in R^n |- x^T A x \le \lambda_{\max}(A) x^T x
proved   let A \in R^{m \times n}; let x \in R^n |- x^T A^T A x \le \lambda_{\max}(A^T A) x^T x
unknown  let A \in R^{n \times n} |- \sin(A)_{ij} = \sin(A_{ij})
unknown  let A, B \in R^{n \times n}; assume \sin(A) + B = 0 |- B_{ij} = -\sin(A_{ij})
refuted  let A \in R^{n \times n} |- \sin(A)^T = \sin(A)
unknown  let A \in R^{n \times n} |- \operatorname{tr}(\log(A)) = \log \det(A)
unknown  |- \tan(\pi/2) = 0
unknown  let t, x \in R |- \arg\max_x -t^2 x^2 = 0
unknown  let X \in R^{n \times p}; let y \in R^n; let b \in R^p |- \arg\min_b \|y - Xb\|^2 = X^+ y
"""
LIMITS = r"""
unknown  let u \in R; let q \in (0, \infty) |- |u|^q > 0
unknown  let u \in R^n; let q \in [1, \infty) |- \|u\|_q > 0
proved   let u \in R; let q \in (0, \infty); assume u \ne 0 |- |u|^q > 0
proved   let u \in R; let q \in (0, \infty) |- |u|^q + 1 > 0
unknown  let u \in [0, \infty) |- \lim_{m \to \infty} u^{1/m} = 1
proved   let u \in (0, \infty) |- \lim_{m \to \infty} u^{1/m} = 1
unknown  let c \in (0, 500) |- \int_0^\infty e^{-(499 - c) u} du = 1/(499 - c)
proved   let c \in (0, 499) |- \int_0^\infty e^{-(499 - c) u} du = 1/(499 - c)
refuted  let c \in (0, 500) |- |499 - c| = 499 - c
refuted  let m \in \mathbb{Z} |- |m - 40| = 40 - m
refuted  let U \sim \mathrm{Exp}(2) |- U < 70
unknown  |- \int_0^{25} e^{-u} du = 1
unknown  |- 2 + e^{-300} = 2
unknown  |- \sum_{k=2}^\infty 1/k \ge \int_2^\infty du / u
ill-formed  |- \sum_{k=2}^\infty 1/k \le 7
unknown  let u \in R |- 0 \log 0 = 0
ill-formed  let u \in R |- 2 \log 0 = 0
unknown  let M \in R^{n \times n}; assume M^{30} = 0 |- M^{29} = 0
refuted  let M \in R^{n \times n}; assume M^{3} = 0 |- M^{2} = 0
unknown  let u \in R |- \int_{-2}^2 d(\operatorname{sgn}(t)) = 0
proved   let u \in R |- \int_{-2}^2 d(t^2) = 0
unknown  let r \in (0, \infty); let U \sim \mathrm{Exp}(r) |- E[e^U] \ge e^{\operatorname{Var}(U)}
unknown  |- \sqrt{9} = \pm 3
proved   |- \pm \sqrt{9} = \pm 3
unknown  let x \in R |- \lim_{x \to 0^-} \sqrt{x} = 0
proved   let x \in R |- \lim_{x \to 0^+} \sqrt{x} = 0
unknown  let x \in R |- \lim_{x \to -\infty} \log x = \infty
proved   let x \in R |- \lim_{x \to \infty} \log x = \infty
proved   let x \in R |- \lim_{x \to 0} x \log x = 0
unknown  |- \infty - \infty = 0
unknown  let x \in R |- (\lim_{x \to \infty} x) + 1 > \lim_{x \to \infty} x
proved   let x \in R |- (\lim_{x \to 0} \frac{\sin x}{x}) + 1 = 2
"""
DEPENDENCE = r"""
unknown  let U \sim \mathrm{Exp}(2); assume U > 3 |- P(U > 3) = 1
proved   let U \sim \mathrm{U}(4, 5); assume U > 3 |- P(U > 3) = 1
unknown  let u_m \in R |- \lim_{m \to \infty} u_m / m = 0
unknown  let r_t, t \in R |- \frac{d}{dt} (t r_t) = r_t
unknown  let r_t \in R |- \int_0^2 r_t \, dt = 2 r_t
proved   let s_x \in R |- \int_0^2 s_x x \, dx = 2 s_x
proved   let c_{tot}, t \in R |- \frac{d}{dt} (t c_{tot}) = c_{tot}
unknown  let Q \sim \chi^2_m |- \lim_{m \to \infty} Q / m = 0
proved   let Q \sim \chi^2_3 |- \lim_{m \to \infty} Q / m = 0
unknown  let u \in R random; let v, s \in R; assume \operatorname{Var}(v) = s |- E[u v] = v E[u]
proved   let u \in R random; let v, s \in R; assume \operatorname{Var}(u) = s |- E[u v] = v E[u]
proved   let u \in R random; let t \in R; let l(t) := t u; let m(t) := E[l(t)]; assume E[u] = 2 |- m(t) = 2 t
proved   let u \in R random; let t \in R; let l(t) := t u; let m(t) := E[\frac{d}{dt} l(t)] |- m(t) = E[u]
unknown  let U \sim \mathrm{Exp}(2); let V \in R random; assume U, V iid |- V \sim \mathrm{Exp}(2)
unknown  let U \sim \mathrm{Exp}(2); let V \in R random; assume U, V iid |- V > 0
refuted  let U \sim \mathrm{Exp}(2); let V \in R random; assume U, V iid |- U > 1
unknown  let u_i \in R random; assume u_i iid; assume u_1 \sim N(3, 1) |- E[u_2] = 3
unknown  let U, V \in R random; assume U, V iid; let t \in R |- f_U(t) = f_V(t)
refuted  let x, y \in R; assume y = x^2 |- \frac{dy}{dx} = 0
proved   let x, y \in R; assume y = x^2 |- \frac{dy}{dx} = 2x
proved   let x, y \in R; assume y = x^2 |- \frac{d}{dx} (x y) = 3 x^2
refuted  let x, y \in R; assume y = x^2 |- \frac{d}{dx} (x y) = 5 x^2
proved   let x, y \in R; assume y = x^2 |- \lim_{x \to 0} y = 0
proved   let x, c \in R |- \frac{dc}{dx} = 0
unknown  let A \in R^{n \times n}; let t \in R |- \frac{d}{dt} A^{-1} = A^{-1} \frac{dA}{dt} A^{-1}
unknown  let t, y \in R; assume \frac{dy}{dt} = y |- y = 0
proved   let t \in R; let y = t^2; let z = y^2 |- \frac{dz}{dy} = 2y
refuted  let t \in R; let y = t^2; let z = y^2 |- \frac{dz}{dy} = 0
proved   let t \in R; let y = t^2; let z = y^2 |- \frac{dz}{dt} = \frac{dz}{dy} \frac{dy}{dt}
unknown  let t \in R; let y = t^2 |- \frac{dt}{dy} = 0
unknown  let x \in R^n; let J = x^T x |- \nabla J = 2x
proved   let \mu \sim N(0, 1); let x \sim N(\mu, 1) |- \operatorname{Var}(x) = 2
refuted  let \mu \sim N(0, 1); let x \sim N(\mu, 1) |- \operatorname{Var}(x) = 1
"""
NOTATION = r"""
unknown  let u, v \in R random |- E(u - v)^2 = (E[u] - E[v])^2
proved   let u, v \in R random |- \operatorname{Var}(u - v) = E[(u - v)^2] - E(u - v)^2
unknown  let u, v \in R random |- I(u; v) = I(3u; v)
unknown  |- 1 + 3 + \dots + (2n - 1) = n^2
unknown  |- 1 + 2 + 4 + \dots + 64 = 127
unknown  let x \in R |- (1 + x^2 + \dots + x^{2n}) (1 - x^2) = 1 - x^{2n+2}
proved   let x \in R |- (1 + x + x^2 + \dots + x^n) (1 - x) = 1 - x^{n+1}
proved   |- 1 + 2 + \dots + 2n = n (2n + 1)
unknown  |- 5!! = 15
proved   |- (3!)! = 720
proved   |- 2 \frac{1}{2} = 2.5
refuted  |- 2 \frac{1}{2} = 3
proved   let f(t) = t + 1; let a \in R |- f^2(a) = (a + 1)^2
unknown  let f(t) = t + 1 |- f^{-1}(4) = 3
tested   let f(t) \in R positive; let a \in R |- f(a) + f(a + 1) > 0
unknown  let t \in R; let f(t) \in R; assume f(t) \ge 0 |- f(1) \ge 0
proved   let A \in R^{n \times n} |- \operatorname{tr}(\operatorname{diag}(A)) = \operatorname{tr}(A)
refuted  let A \in R^{n \times n} |- \operatorname{diag}(A) = A
ill-formed let x \in R^n |- \operatorname{diag}(x) = x
proved   let Q \in R^{n \times n} orthogonal |- \|Q\| = 1
refuted  let Q \in R^{n \times n} orthogonal |- \|Q\|_F = 1
"""
RELATIONS = r"""
tested   let x \sim N(0, 1) |- x^2 > 0
refuted  let x \sim N(0, 1) |- x > 0
unknown  let x \sim N(0, 1) |- E[\sqrt{x}^2] = 0
proved   let x \sim N(0, 1) |- E[\sqrt{x^2}^2] = 1
ill-formed let A \in R^{n \times n}; assume \det A = 0 |- A^{-1} A = I
ill-formed let x \in R; assume x = 0 |- \frac{d}{dx} \operatorname{sign}(x) = 0
proved   let x \in R; assume x = 1 |- \frac{d}{dx} \operatorname{sign}(x) = 0
unknown  let A, B \in R^{n \times n} positive definite |- (AB)^{1/2} = A^{1/2} B^{1/2}
proved   let X \in R^{n \times p} |- (X^T X)^{1/2} (X^T X)^{1/2} = X^T X
unknown  let A, B \in R^{n \times n} |- AB \ne BA
refuted  let A, B \in R^{n \times n} |- (AB)^T \ne B^T A^T
refuted  let x \in R^n |- x^T x \ne 0
unknown  |- 1234 \approx 1200
refuted  |- 1334 \approx 1200
unknown  |- 1024 \approx 10^3
unknown  let n \in \mathbb{N} |- \frac{n}{n + 2} \approx 1
refuted  |- \pi \approx 3.15
unknown  let A \in R^{n \times n}; let x \in R^m; assume m = n |- (Ax)^T = x^T A^T
ill-formed let A \in R^{n \times n}; let x \in R^p; assume m = n; let y \in R^m |- (Ax)^T = x^T A^T
refuted  let A \in R^{n \times n} |- \operatorname{rank}(A + 7 I) \ge 1
refuted  let a, b \in R |- \operatorname{sign}(a - b - 13)^2 = 1
"""


@pytest.mark.parametrize(("expected", "line"), table(DOMAINS, LIMITS, DEPENDENCE, NOTATION, RELATIONS))
def test_a_doubtful_step_is_unknown_and_its_plain_neighbour_is_decided(expected, line):
    assert verdict(line) == expected


@pytest.mark.parametrize("claim", [r"a^2 \ne 2", r"(a^2 - 2)^2 > 0", r"a^3 + a \ne 7"])
def test_a_claim_that_fails_only_at_a_root_does_not_pass(claim):
    assert verdict(r"let a \in R |- " + claim) in ("refuted", "unknown")


def test_naturals_with_zero_are_not_taken_for_sizes():
    assert verdict(r"let k \in \mathbb{N}_0 |- k \ge 1") == "refuted"
    assert verdict(r"let k \in \mathbb{N}^+ |- k \ge 1") == "proved"


def test_an_integer_exponent_does_not_make_its_base_positive():
    a, k = sympy.Symbol("a", real=True), sympy.Symbol("k", integer=True)
    assert derive.check(a**k, 0, relation=">").verdict == "refuted"
    assert derive.check(a**k, 0, relation=">", given=a > 0).verdict == "proved"
    assert derive.simplify(abs(a) ** k - a**k) != 0
    assert derive.simplify(abs(a) ** k - a**k, given=a > 0) == 0


def test_a_counterexample_meets_the_assumptions_on_a_family():
    a, i = sympy.Symbol("a", real=True), sympy.Symbol("i", integer=True)
    whole, negative = sympy.IndexedBase("w", integer=True), sympy.Function("f", negative=True)
    assert derive.check(whole[i] ** 2, whole[i], relation=">=").verdict in NOT_FLAGGED
    assert derive.check(negative(a) + a, a, relation="<").verdict in NOT_FLAGGED
    assert derive.check(sympy.Function("f")(a) + a, a, relation="<").verdict == "refuted"


def test_a_predicate_that_is_not_checked_is_not_dropped_from_a_claim():
    a = sympy.Symbol("a", real=True)
    assert derive.check(sympy.Q.integer(a) & sympy.Q.positive(a**2 + 1)).verdict == "unknown"
    assert derive.check(sympy.Q.nonnegative(a**2) & sympy.Q.positive(a**2 + 1)).verdict == "proved"


def test_an_equation_for_a_function_at_its_own_variable_may_be_a_definition():
    a, f = sympy.Symbol("a", real=True), sympy.Function("f")
    assert derive.check(f(a).diff(a), 2 * a, given=sympy.Eq(f(a), a**2)).verdict == "unknown"
    assert derive.check(f(a + 1), 0, given=sympy.Eq(f(a), 0)).verdict == "refuted"


def test_a_free_integer_is_tried_at_zero_and_below():
    v, i = sympy.IndexedBase("v"), sympy.Symbol("i", integer=True)
    assert derive.check(sympy.KroneckerDelta(i, 0) * v[i], 0).verdict == "refuted"
    assert derive.check(i * v[i] ** 2, 0, relation=">=").verdict == "refuted"
    assert derive.check(i * v[i] ** 2, 0, relation=">=", given=i >= 0).verdict in ("proved", "tested")
