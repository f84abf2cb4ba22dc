import pytest

from derive.syntax import read_formula, spell


def tree(text):
    return repr(read_formula(text).expression())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - b c", "add(a neg(product(b c)))"),
        (r"a \pm b", "add(a pm(b))"),
        (r"a \cdot -b", "product(a infix(cdot) neg(b))"),
        (r"\frac12 x^23", "product(frac(1 2) sup(x 2) 3)"),
        (r"\sqrt[3]{x}", "root(x 3)"),
        (r"1\,000.5", "1000.5"),
        ("x^2_i", "sup(sub(x i) 2)"),
        ("x'_i", "prime(sub(x i))"),
        ("A^T", "sup(A T)"),
        (r"A^{-\top}", "transpose(sup(A neg(1)))"),
        (r"x^{*\top}", "transpose(sup(x mark(*)))"),
        ("x^{(i)T}", "sup(sup(x group(( i)) T)"),
        ("U_{:,1:m}", "sub(U slice(missing() missing()) slice(1 m))"),
        (r"y_{i\cdot}", "sub(y product(i mark(bullet)))"),
        (r"\lambda_{\max}", r"sub(\lambda \mathrm{max})"),
        ("f(x)^2", "product(f sup(group(( x) 2))"),
        (r"\cos^2 x", "product(sup(operator(cos) 2) x)"),
        (r"\sum_{i=1}^n a_i / 2", "product(big(sum relation(= i 1) n) sub(a i) infix(slash) 2)"),
        (r"\|x\|_2^2", "sup(sub(norm(x) 2) 2)"),
        ("|a||b|", "product(bars(a) bars(b))"),
        ("||a|-|b||", "bars(add(bars(a) neg(bars(b))))"),
        ("||x||||y||", "product(norm(x) norm(y))"),
        (r"|\log|x||", "bars(product(operator(log) bars(x)))"),
        (r"E[|x| \mid y]", "product(E group([ given(bars(x) y)))"),
        ("N(x; m, v)", "product(N group(( semicolon(x list(m v))))"),
        (r"\frac{\partial^2 f}{\partial x^2}", "derivative(partial f x x)"),
        (r"\frac{\partial f}{\partial \sigma^2}", r"derivative(partial f sup(\sigma 2))"),
        (r"\frac{d}{dx} f", "product(derivative(d missing() x) f)"),
        (r"\frac{d}{d + 1}", "frac(d add(d 1))"),
        (r"\frac{d_i}{d_j}", "frac(sub(d i) sub(d j))"),
        (r"\left. f \right|_{x = 0}", "at(f relation(= x 0))"),
        (r"\underbrace{a + b}_{=0} + c", "add(brace(add(a b) 0) c)"),
        (
            r"\begin{pmatrix} [a] & b \\ \vdots & \end{pmatrix}",
            "matrix(row(group([ a) b) row(dots() missing()))",
        ),
        (r"(A \quad B)", "matrix(row(A B))"),
        (r"\overline{xy}", r"accent(\bar product(x y))"),
        (r"\exp{a + b}", "product(operator(exp) group(add(a b)))"),
        (r"\boldsymbol{\frac{1}{n} X^T}", r"product(frac(1 \mathbf{n}) sup(\mathbf{X} T))"),
        ("RSS", "product(R S S)"),
        ("x_{left}", "sub(x product(l e f t))"),
    ],
)
def test_a_formula_has_the_tree_that_it_shows(text, expected):
    assert tree(text) == expected
    assert tree(spell(read_formula(text).expression())) == expected or "underbrace" in text


@pytest.mark.parametrize(
    "spellings",
    [
        [r"A^\top", r"A^{\mathrm{T}}", r"A^\mathsf T", r"A^\intercal", r"A^{\rm T}", r"A^\text{T}", "Aᵀ"],
        [r"\mathbf{x}", r"\bm x", r"{\bf x}", r"\boldsymbol{x}", r"\textbf{x}", r"\pmb{x}", "𝐱"],
        [r"\boldsymbol{\beta}", r"\mbox{\boldmath $\beta$}", r"\mathbf{β}", "𝛃"],
        [r"\hat{\beta}_0", r"\widehat\beta_{0}", r"\hat{\beta_0}", "β̂₀"],
        [r"\hat{\mathbf{y}}", r"\mathbf{\hat y}"],
        [r"\operatorname{tr}(A)", r"\mathrm{Tr}\left( A \right)", r"\text{trace}\bigl(A\bigr)", "tr(A)"],
        [r"\mathrm{Var}(x)", r"\mathbf{Var}(x)", r"\mathbb{V}\mathrm{ar}(x)", r"\mathbb{V}ar(x)", "var(x)"],
        [r"\mathrm{RSS}", r"\text{RSS}", r"{\rm RSS}", r"\operatorname{RSS}"],
        [r"\|x\|", "||x||", r"\lVert x \rVert", r"\left\| x \right\|", r"\big\Vert x \big\Vert", "‖x‖"],
        [r"E[x \mid y]", "E[x|y]", r"E\left[x \middle| y\right]", r"E\left[\left. x \right| y\right]"],
        [r"\frac{a}{b}", r"\dfrac ab", r"{a \over b}"],
        [r"\binom{n}{k}", r"{n \choose k}"],
        [
            r"\sum_{i=1}^n x",
            r"\sum\limits^{n}_{i = 1} x",
            r"\Sigma_{i=1}^n x",
            r"\displaystyle\sum_{i=1}^n\,x",
        ],
        [r"\mathbb{1}", r"\mathds{1}", r"\mathbbm 1"],
        [r"x^{-1} - \mu", "x⁻¹ − μ", "x^{−1}\u00a0–\u200b µ"],
        ["a + b", r"a + \color{red} b", r"\boxed{a} + \textcolor{blue}{b}", r"a \phantom{x} + b % c"],
        [
            r"\begin{bmatrix} a & b \end{bmatrix}",
            r"\left( \begin{array}{c|c} a & b \\ \end{array} \right)",
            r"\left[ \begin{matrix} a & b \end{matrix} \right]",
            r"\begin{pmatrix*}[r] a & b \\[2pt] \end{pmatrix*}",
        ],
        [r"\int_0^1 f \, dx", r"\int\limits_{0}^{1} f dx"],
    ],
)
def test_usual_spellings_read_alike(spellings):
    assert {tree(text) for text in spellings} == {tree(spellings[0])}
    assert "error" not in tree(spellings[0])


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        (r"\int f(x) \, dF(x)", ["f", "x", "d", "F"]),
        (r"\limsup_n \hat{y} + b", ["n", r"\hat{y}", "y", "b"]),
        (r"\mathcal{O}(h^2)", [r"\mathcal{O}", "h"]),
        (r"\begin{cases} 1 \\ x \end{cases}", ["x"]),
        (r"\lfloor x \rfloor", ["x"]),
    ],
)
def test_what_is_out_of_scope_is_opaque_and_names_its_letters(text, letters):
    node = read_formula(text).expression()
    assert node.kind == "opaque"
    assert [symbol.text for symbol in node.args] == letters


@pytest.mark.parametrize(
    ("written", "tree"),
    [
        (r"\int f \, dx + 2", r"add(integral(\int missing() missing() f x) 2)"),
        (r"-\int_0^1 f + g \, dx", r"neg(integral(\int 0 1 add(f g) x))"),
        (r"\int_0^1 \frac{dx}{x}", r"integral(\int 0 1 frac(1 x) x)"),
        (r"\int_0^1 dx \, x", r"integral(\int 0 1 x x)"),
        (r"\int_a^b \int_0^y d \, dx \, dy", r"integral(\int a b integral(\int 0 y d x) y)"),
        (r"2 x \big|_0^1", "between(| product(2 x) 0 1)"),
        (r"\arg\min_b y", "product(optimum(argmin b missing()) y)"),
        (r"\Pr(A \cap B)", r"probability(\mathrm{Pr} logic(\cap A B))"),
        (r"\left\{ \begin{array}{ll} 1 & x > 0 \end{array} \right.", "cases(row(1 relation(> x 0)))"),
    ],
)
def test_a_binder_has_its_limits_its_body_and_its_variable(written, tree):
    assert repr(read_formula(written).expression()) == tree


@pytest.mark.parametrize(
    ("text", "culprit", "cause"),
    [
        (r"a + \foo b", r"\foo", "not defined"),
        ("a (b + c", "(", "never closed"),
        ("a + b)", ")", "closes nothing"),
        ("(a + b]", "(a + b]", "closed by"),
        ("a +", "+", "nothing follows"),
        ("|a + b", "|", "no partner"),
        ("2 3", "2 3", "two numbers"),
        ("frac{1}{2}", "frac", "backslash"),
        ("{a + b}^2", "{a + b}", "braces do not print"),
        (r"c \cdot {a + b}", "{a + b}", "braces do not print"),
        ("c - {a + b}", "{a + b}", "not brackets"),
        (r"c \underbrace{a + b}_d", r"\underbrace{a + b}_d", "not brackets"),
        (r"[A \; B]", r"[A \; B]", "product or a row"),
        (r"a \quad b", r"\quad", "wide space"),
        ("1e-3", "1", "power of ten"),
        ("1e3", "1", "power of ten"),
        ("a + \x1b", "\x1b", r"'\x1b'"),
    ],
)
def test_what_is_unreadable_or_ambiguous_is_an_error_with_its_place(text, culprit, cause):
    node = read_formula(text).expression()
    assert (node.kind, text[node.start : node.end]) == ("error", culprit)
    assert cause in node.text


def test_a_node_spans_the_text_that_made_it():
    text = r"\mathbf{x}^\top \left( a + \hat b \right)"
    spans = {text[node.start : node.end] for node in read_formula(text).expression().walk()}
    assert {r"\mathbf{x}", r"\mathbf{x}^\top", r"\left( a + \hat b \right)", r"\hat b"} <= spans


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (
            r"\begin{bmatrix} a & \vert & b \\ c & \vert & d \end{bmatrix}",
            r"\begin{bmatrix} a&b \\ c&d \end{bmatrix}",
        ),
        (r"\begin{bmatrix} | & | \\ a & b \\ | & | \end{bmatrix}", r"\begin{bmatrix} a & b \end{bmatrix}"),
        (r"\begin{bmatrix} a, & b \end{bmatrix}_{1 \times 2}^T", r"\begin{bmatrix} a & b \end{bmatrix}^T"),
        (r"(AB)_{m \times n}", "(AB)"),
        (r"a \mid x \mid^2", "a |x|^2"),
        (r"q log\frac{q}{p} + ylog(p)", r"q \log\frac{q}{p} + y \log(p)"),
        (r"Gamma(a, b)", r"\mathrm{Gamma}(a, b)"),
    ],
)
def test_layout_and_italic_names_change_nothing(written, plain):
    assert "?" not in spell(read_formula(plain).expression())
    assert spell(read_formula(written).expression()) == spell(read_formula(plain).expression())


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        (r"\mathbb{1}\{x > 0\}", "indicator"),
        (r"\mathbb{I}[y_i \ne k]", "indicator"),
        (r"\mathbf{1}_{[0, 1]}(x)", "indicator"),
        (r"\mathbb{I}[A + B]", "product"),
        (r"\mathbf{1}_n (a + b)", "product"),
        (r"[a_{ij}]_{m \times n}", "error"),
        (r"(AB)_{ij}", "sub"),
        (r"p(y \mid x)", "product"),
    ],
)
def test_indicators_and_sizes_are_told_from_factors_and_entries(written, kind):
    assert read_formula(written).expression().kind == kind
