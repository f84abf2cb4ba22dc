from fractions import Fraction

import pytest

from derive import typeset
from derive.terms import Shape, Size, build, qualify, relate

X, U = build.symbol("X", Shape.of("p", "n")), build.symbol("U", Shape.of("p", "p"))
beta, a = build.symbol(r"\hat{\beta}", Shape.of("p")), build.symbol(r"\alpha")
n, m = build.size("n"), build.size("m")
gram = build.mul(X, build.transpose(X))
leading = build.submatrix(U, None, (build.ONE, m))


@pytest.mark.parametrize(
    ("item", "text"),
    [
        (qualify(gram, "invertible"), "XXᵀ is invertible"),
        (relate(n, "≠", build.ONE), "n ≠ 1"),
        (build.mul(build.inverse(gram), beta), "(XXᵀ)⁻¹β̂"),
        (build.mul(build.div(build.ONE, n), gram), "(1/n)(XXᵀ)"),
        (build.div(build.add(a, n), build.mul(build.TWO, n)), "(α + n)/(2n)"),
        (build.div(build.div(a, n), m), "(α/n)/m"),
        (build.div(build.function("sin", a), n), "(sin α)/n"),
        (build.function("sqrt", build.power(a, build.TWO)), "√(α²)"),
        (build.sub(a, build.sub(n, m)), "α - (n - m)"),
        (build.power(build.neg(a), build.TWO), "(-α)²"),
        (build.expect(beta, [X]), "E[β̂ | X]"),
    ],
)
def test_text_keeps_the_brackets_that_the_meaning_needs(item, text):
    assert typeset.text(item) == text


def test_a_leading_slice_is_abbreviated_only_on_request():
    assert typeset.latex(leading) == "U_{:,1:m}"
    assert typeset.latex(leading, brief=True) == "U_m"


def test_two_different_slices_never_share_an_abbreviation():
    corner = build.submatrix(U, (build.ONE, m), (build.ONE, m))
    assert typeset.latex(build.mul(leading, corner), brief=True) == "U_{:,1:m} U_{1:m,1:m}"


def test_ones_of_two_lengths_keep_their_lengths():
    product = build.mul(build.ones(Shape.of(1, "p")), X, build.ones(Shape.of("n")))
    assert typeset.latex(product, brief=True) == r"\mathbf{1}_p^T X \mathbf{1}_n"


def test_an_entry_is_told_apart_from_a_symbol_with_its_name():
    x = build.symbol("x", Shape(Size.of("n"), Size.of(1)))
    assert typeset.latex(build.add(build.entry(x, build.ONE), build.symbol("x_1"))) == "(x)_1 + x_1"


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("beta", r"\beta"),
        ("β", r"\beta"),
        ("lamda", r"\lambda"),
        ("beta_hat", r"\hat{\beta}"),
        (r"\hat\beta", r"\hat{\beta}"),
        ("x1", "x_1"),
        ("U_m", "U_m"),
        ("rss", r"\mathrm{rss}"),
        (r"\hat{\beta}_{\text{ols}}", r"\hat{\beta}_{\text{ols}}"),
    ],
)
def test_a_name_becomes_the_latex_that_it_stands_for(name, latex):
    assert typeset.latex_name(name) == latex


@pytest.mark.parametrize(
    "name",
    [
        r"\input{x}",
        "50%",
        "a&b",
        "x}",
        "{x",
        "x_",
        "a+b",
        "$x$",
        "x^^5c",
        "<b>",
        "a b",
        "x_{a^b^c}",
        r"\text{a_b}",
    ],
)
def test_an_odd_name_stays_text(name):
    latex = typeset.latex_name(name)
    assert latex.startswith(r"\text{")
    assert typeset.plain(latex) == name


def test_a_name_cannot_send_escape_codes_to_a_terminal():
    assert "\x1b" not in typeset.text(build.symbol("\x1b[31mx"))


def test_values_print_as_numbers_columns_and_matrices():
    one, half = Fraction(1), Fraction(-1, 2)
    values = {U: ((one, half), (half, one)), beta: ((one,), (half,)), a: ((2**0.5,),), n: ((one,),)}
    assert typeset.assignments(values) == ["n = 1", "U = [1, -1/2; -1/2, 1]", "β̂ = (1, -1/2)ᵀ", "α = 1.41421"]
    assert typeset.value_latex(values[beta]) == r"\begin{pmatrix} 1 \\ -\frac{1}{2} \end{pmatrix}"
