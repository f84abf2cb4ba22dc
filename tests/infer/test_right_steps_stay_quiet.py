"""Things that authors rightly write and that fail to the letter, each beside a slip that is still found."""

import pytest

from derive.document import check_text

LOSS = "The loss is $$ L = a^2 + 2 a b $$"


def verdicts(text):
    report = check_text(text, "page.md")
    assert not report.errors and not report.warnings
    return [str(step.verdict) for step in report.steps]


@pytest.mark.parametrize(
    ("rounded", "slip"),
    [
        (r"\frac{1}{6} = 0.167", r"\frac{1}{6} = 0.176"),
        (r"\frac{2}{3} = 0.66", r"\frac{2}{3} = 0.68"),
        (r"-\frac{1}{7} = -0.14", r"-\frac{1}{7} = 0.14"),
        (r"3 \sqrt{2} = 3 \times 1.41", r"3 \sqrt{2} = 3 \times 1.73"),
        (r"\frac{200}{3} = 67", r"\frac{198}{3} = 67"),
        (r"0.5 \cdot 0.25 = 0.13", r"0.5 \cdot 0.5 = 0.26"),
        (r"0.913^{30} = 0.066", r"0.913^{30} = 0.076"),
        (r"\frac{5}{7} - \frac{4}{6} = 0.714 - 0.667", r"\frac{5}{7} - \frac{4}{6} = 0.714 - 0.676"),
        (r"15 \cdot 0.5^4 \cdot 0.5^2 \cdot 0.5 = 0.1170", r"15 \cdot 0.5^4 \cdot 0.5^2 \cdot 0.5 = 0.1127"),
        (r"\begin{pmatrix} 4 \\ 2 \end{pmatrix} \cdot 2 = 12", r"\binom{4}{2} \cdot 2 = 14"),
        (
            r"1 \cdot 2 + 1 \cdot 2 + \cdots + 5 \cdot 2 = 40",
            r"1 \cdot 2 + 2 \cdot 2 + \cdots + 5 \cdot 2 = 40",
        ),
        (r"\sqrt{\frac{500}{3}} = \sqrt{167}", r"\sqrt{\frac{500}{3}} = \sqrt{176}"),
        (r"[1, 2, 3] \cdot [1, 0, 1] = 4", r"1 + 2 \cdot 0 + 3 = 5"),
        (r"\log 8 = 3", r"\log 8 = 2 \log 2"),
        (r"\cos 60 = \frac{1}{2}", r"\cos 0 = \frac{1}{2}"),
        (r"\frac{0.99}{0.05^2 \cdot 0.01} = 39600!", r"5 \cdot 4 \cdot 3 = 5!"),
        (r"-\frac{1}{3000} = -3 \times 10^{-4}", r"-\frac{1}{3000} = -4 \times 10^{-4}"),
        ("0 = 1", "1 - 1 = 1"),
        (r"\frac{0.007}{0.076} = 0.0909", r"\frac{0.007}{0.076} = 0.12"),
        (r"3 \cdot 4 \equiv 2", r"3 \cdot 4 = 2"),
        ("101_2 = 5", "101 + 2 = 5"),
    ],
)
def test_arithmetic_that_is_right_by_custom_is_not_refuted(rounded, slip):
    assert verdicts(f"$$ {rounded} $$") == ["unknown"]
    assert verdicts(f"$$ {slip} $$") == ["refuted"]


def test_the_root_of_a_negative_number_may_be_complex():
    assert verdicts(r"$$ \frac{1 + \sqrt{1 - 4}}{2} = \frac{1 + \sqrt{-3}}{2} $$") == ["unknown"]
    assert verdicts(r"$$ \frac{\sqrt{4}}{1 - 1} = 2 $$") == ["ill-formed"]


def test_with_a_directive_in_force_an_equals_sign_is_exact():
    assert verdicts("<!-- derive: let x \\in \\mathbb{R} -->\n$$ \\frac{1}{6} = 0.167 $$") == ["refuted"]


@pytest.mark.parametrize(
    ("page", "flag"),
    [("$$ (AB)^T = A^T B^T $$", "suspect"), ("$$ 3 + 4 = 2 $$", "refuted")],
)
@pytest.mark.parametrize(
    ("before", "after"),
    [("One is tempted to write", ""), ("Modulo five,", ""), ("Then", "which is absurd.")],
)
def test_a_display_that_the_text_disowns_is_not_flagged(page, flag, before, after):
    assert verdicts(f"{before} {page} {after}") == ["unknown"]
    assert verdicts(f"The false positive rate needs {page} and no more.") == [flag]


@pytest.mark.parametrize("words", ["For the other class we get", "Halving it, we get", "Instead we have"])
def test_words_may_give_an_old_name_a_new_value(words):
    assert verdicts(f"{LOSS} {words} $$ L = a (a + b) $$")[-1] == "unknown"
    assert verdicts(f"{LOSS} Factoring it, we get $$ L = a (a + b) $$")[-1] == "suspect"


@pytest.mark.parametrize(
    "page",
    [
        r"\begin{align} w^T x + b &= 1 \\ w^T x + b &= -1 \end{align}",
        r"Thus \begin{align} r &= a + \sqrt{d} \\ r &= a - \sqrt{d} \end{align}",
        r"$$ R = \sum_{i=1}^n e_i^2 $$ The risk is thus $$ R = \frac{1}{n} \sum_{i=1}^n e_i^2 $$",
        r"$$ x_{k+1} = x_k - h A x_k $$ Extrapolation gives $$ x_{k+1} = y_k - h A y_k $$",
        r"$$ d(uv) = u \, dv + v \, du $$",
        r"$$ u \times v = -v \times u $$",
        r"$$ D(fg) = f Dg + g Df $$",
        r"Let $L = \|y - Xw\|^2$. Up to a factor, $$ \nabla_w L = X^T (Xw - y) $$",
        r"$$ s = Var(U) + Var(V) + 2 Cov(U, V) = 2 Var(U) + 2 Cov(U, V) $$",
        r"Thus $$ \eta = \eta / 2 $$",
        r"Thus $$ \|u + v\|^2 = \|u - v\|^2 $$",
        r"$$ (y - p)^2 = y^2 - 2yp + p^2 = y - 2yp + p^2 $$",
        r"$$ Var(X) = E[X^2] - E[X]^2 = E[X] - E[X]^2 = p - p^2 $$",
        r"$$ Var(X - Y) = Var(X) + Var(Y) = 2 Var(X) $$",
    ],
)
def test_twin_equations_updates_and_facts_from_elsewhere_are_not_flagged(page):
    assert verdicts(page)[-1] in ("unknown", "stated") and "suspect" not in verdicts(page)


def test_a_sign_that_is_lost_between_two_rows_is_still_found():
    assert verdicts(r"\begin{align} f &= -(a - b) \\ f &= -a - b \end{align}")[-1] == "suspect"


@pytest.mark.parametrize(
    ("update", "other"), [("w = w - h g", "w = w + h g"), ("p = (1 - k) p", "p = p + k p")]
)
def test_an_update_is_no_equation_to_prove_another_from(update, other):
    assert verdicts(f"$$ {update} $$ which gives $$ {other} $$")[-1] != "follows"


def test_a_display_after_a_bare_hence_follows_from_the_one_before():
    start = "Suppose that $$ X^T (y - X b) = 0 $$ Hence"
    assert verdicts(f"{start} $$ X^T X b = X^T y $$")[-1] == "follows"
    assert verdicts(f"{start} $$ X^T X b = -X^T y $$")[-1] == "suspect"


def test_a_letter_defined_from_one_entry_says_nothing_of_another():
    page = "<!-- derive: let x \\in \\mathbb{R}^n -->\n$$ u = x_i + 1 $$\n$$ u - 1 = x_j $$"
    assert verdicts(page)[-1] == "unknown"


def test_one_case_does_not_prove_a_step_of_the_next():
    cases = "Case 1: suppose $$ b - z + c = 0 $$ so $$ b = z - c $$\n\nCase 2: suppose $$ b - z - c = 0 $$ so"
    assert verdicts(f"{cases} $$ b = z + c $$")[-1] == "follows"
    assert verdicts(f"{cases} $$ b = z - c $$")[-1] != "follows"


def test_a_finished_sentence_does_not_make_the_next_display_a_definition():
    assert verdicts("Let $a$ and $b$ be numbers. $$ (a + b)^2 = a^2 - 2ab + b^2 $$") == ["suspect"]


def test_a_slip_in_one_moment_of_a_normal_vector_is_found():
    law = r"Let $x \sim N(m, S)$ and $y = Ax + b$. Then"
    assert verdicts(f"{law} $$ E[y] = A m + b $$") == ["follows"]
    assert verdicts(f"{law} $$ E[y] = A m - b $$") == ["suspect"]


@pytest.mark.parametrize(
    "case",
    ["In the special case $$ v = 0 $$", "For example, take $v = 2u$.", "Suppose now that $$ u v = 0 $$"],
)
def test_a_case_that_comes_after_a_theorem_does_not_prove_it(case):
    proof = f"\n\n**Proof:** We expand $$ (u + v)^2 = u^2 + 2uv + v^2 $$ {case}"
    false = "u^2 + 4uv" if "2u" in case else "u^2 + v^2"
    assert verdicts(f"**Theorem:** $$ (u + v)^2 = {false} $$ {proof}")[0] != "follows"
    assert verdicts(f"**Theorem:** $$ (u + v)^2 = u^2 + v (2u + v) $$ {proof}")[0] == "follows"


def test_a_case_that_a_theorem_assumes_does_prove_it():
    assert verdicts("**Theorem:** Suppose that $v = 0$. Then $$ (u + v)^2 = u^2 + v^2 $$") == ["follows"]


def test_an_inverse_that_is_lost_in_solving_is_found():
    start = "The normal equations are $$ Z^T Z c = Z^T t $$ so"
    assert verdicts(f"{start} $$ c = (Z^T Z)^{{-1}} Z^T t $$")[-1] == "follows"
    assert verdicts(f"{start} $$ c = (Z^T Z) Z^T t $$")[-1] == "suspect"
    assert verdicts(f"{start} $$ c = Z^T t $$")[-1] == "unknown"  # the columns may be orthonormal


@pytest.mark.parametrize(
    "naming",
    [
        "Let $S$ be the covariance matrix of the random vector $z$.",
        "We know the covariance matrix $S$ of a random vector $z$.",
    ],
)
def test_words_can_name_the_covariance_of_a_random_vector(naming):
    start = (
        rf"{naming} For a constant matrix $B$ and a constant vector $c$, we get $$ \mathrm{{Cov}}(Bz + c) ="
    )
    assert verdicts(f"{start} B S B^T $$") == ["follows"]
    assert verdicts(f"{start} B S B $$") == ["unknown"]  # B may be symmetric
    assert verdicts(f"{start} B S B $$ The rows of $B^T$ give $$ u = B^T w $$")[0] == "suspect"


def test_a_sample_covariance_is_not_the_moment():
    page = (
        r"Let $S$ be the sample covariance matrix of the random vector $z$. So $$ \mathrm{Cov}(2z) = 4 S $$"
    )
    assert verdicts(page) == ["unknown"]


def test_a_derivative_after_with_is_a_claim():
    assert verdicts(rf"{LOSS} with slope $$ \frac{{\partial L}}{{\partial a}} = 2a + 2b $$")[-1] == "follows"
    assert verdicts(rf"{LOSS} with slope $$ \frac{{\partial L}}{{\partial a}} = 2a - 2b $$")[-1] == "suspect"


@pytest.mark.parametrize("member", ["u_k", "u_m", "u_0"])
def test_a_derivative_in_one_member_does_not_hold_the_whole_family_fixed(member):
    slope = rf"\frac{{\partial}}{{\partial {member}}} \sum_{{j=0}}^m u_j^2"
    assert verdicts(f"So $$ {slope} = 0 $$") != ["follows"]
    assert verdicts(f"So $$ {slope} = 2 {member} $$") != ["suspect"]


def test_the_slope_of_a_softmax_is_not_flagged():
    start = r"Let $$ q_k = \frac{e^{u_k}}{\sum_{j=1}^m e^{u_j}} $$ so $$ \frac{\partial q_k}{\partial u_k} ="
    assert verdicts(f"{start} q_k (1 - q_k) $$")[-1] != "suspect"
    assert verdicts(f"{start} q_k $$")[-1] != "follows"


@pytest.mark.parametrize("words", ["its own inverse", "an involution"])
def test_a_matrix_that_is_its_own_inverse_changes_sides_as_it_is(words):
    rows = r"$$ \begin{split} R u &= v \\ u &= R v \end{split} $$"
    assert verdicts(f"The matrix $R$ is {words}. {rows}")[-1] != "suspect"
    assert verdicts(f"The matrix $R$ is invertible. {rows}")[-1] == "suspect"


@pytest.mark.parametrize(
    "step",
    [
        r"\nabla_u \sum_{j=1}^m u_j^2 = 0",
        r"\nabla_u (u_1^2 + u_2^2) = 0",
        r"\frac{\partial}{\partial U} \sum_{i=1}^m \sum_{j=1}^m u_{ij}^2 = 0",
        r"\frac{\partial}{\partial u_k} (\mathbf{u}^T x + u_k^2) = 2 u_k",
        r"\frac{\partial}{\partial u_1} (u^T u + u_1) = 1",
    ],
)
def test_a_vector_and_its_entries_do_not_vary_apart(step):
    assert verdicts(f"So $$ {step} $$") == ["unknown"]


def test_a_subscripted_constant_is_fixed_while_its_namesake_varies():
    assert verdicts(r"So $$ \frac{\partial}{\partial u} (u - u_0)^2 = 2 (u - u_0) $$") == ["follows"]


@pytest.mark.parametrize(
    "step",
    ["a = b", "A B = B A", "A^T = A", "A A = A", "A^2 = A", "a - b = 0", "A^T A = I", "(a + b) = a - b"],
)
def test_making_both_sides_the_same_is_no_evidence_of_a_slip(step):
    assert "suspect" not in verdicts(f"So $$ {step} $$")


@pytest.mark.parametrize(
    "page",
    [
        r"$$ 4 \pm 2 \times 1 = 4 \pm 2 \, [2, 6] $$",
        r"$$ \begin{pmatrix} 1 \\ 2 \end{pmatrix} \otimes \begin{pmatrix} 3 \\ 4 \end{pmatrix} "
        r"= \begin{pmatrix} 3 \\ 8 \end{pmatrix} $$",
        r"The mean is $\bar{x}$ of $n$ values. $$ s = E[\bar{x}] = \frac{1}{n} \sum_i E[x_i] $$",
        r"$$ T(n) = n T(n - 1) + n $$ and $$ T(n) = n T(n - 1) + 1 $$",
        r"$$ 0.2 \pm 2 \times 0.01 = (0.18, 0.22) $$",
        r"Let $A$ be a $3 \times 1$ vector. $$ A = \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} $$",
        r"If $\mathbf{y}$ is an integer multiple of it, "
        r"$$ 2 \mathbf{y} = c \begin{pmatrix} 4 \\ 1 \end{pmatrix} $$",
        r"$$ s = F(g(x + h)) - F(g(x)) = F[g(x) + h u] - F(g(x)) $$",
    ],
)
def test_an_interval_a_new_value_a_multiple_and_a_call_are_no_slips(page):
    assert {*verdicts(page)} <= {"unknown", "stated"}


def test_a_new_setting_may_give_an_old_name_a_new_value():
    page = r"$$ L = (a - b)^2 + 2 b^2 $$ ? The loss is $$ L = (a - b)^2 + 3 b^2 + a - a $$"
    assert verdicts(page.replace("?", "Let $b$ be a number."))[-1] != "suspect"
    assert verdicts(page.replace("?", ""))[-1] == "suspect"


def test_the_cells_of_a_table_are_no_product():
    table = r"$$ \begin{array}{c|c} ? \frac{3 - 7}{2} = -2 \end{array} $$"
    assert verdicts(table.replace("?", "5 &")) == ["unknown"]
    assert verdicts(table.replace("?", "& 5")) == ["refuted"]


def test_a_page_may_have_its_own_gamma():
    def last(definition, value):
        return (
            check_text(rf"Let $\Gamma(t) = {definition}$. $$ \Gamma(3) = {value} $$", "a.md")
            .steps[-1]
            .verdict
        )

    assert (last("2 t", 6), last("(t - 1)!", 2)) == ("follows", "proved")
    assert last("2 t", 2) not in ("follows", "proved")


def test_arithmetic_in_a_finite_field_is_not_refuted():
    found = [
        check_text(f"In {field}, $$ 1 + 1 = 0 $$", "a.md").steps[0].verdict for field in ("GF(2)", "sum")
    ]
    assert found == ["unknown", "refuted"]


def test_words_on_a_row_of_their_own_are_a_left_side():
    page = r"$$ a = 3 $$ Then $$ \begin{aligned} ? & = 2 + 2 \end{aligned} $$"
    assert verdicts(page.replace("?", r"\text{the error} \\"))[-1] != "refuted"
    assert verdicts(page.replace("?", ""))[-1] == "refuted"


def test_a_value_given_for_one_run_is_no_ground_against_a_law():
    page = r"$$ y = a + b x $$ $$ a \sim N(0, 4) $$ $$ b \sim N(0, 1) $$ We simulate where $a = b = 0$."
    assert "suspect" not in verdicts(page)


def test_a_sum_that_runs_past_one_plus_may_run_to_the_end():
    page = r"$$ \sum_{i=1}^n (x_i - m)^2 = \sum_{i=1}^n x_i^2 %s 2 x_i m + m^2 $$"
    assert verdicts(page % "-") == ["follows"]
    assert verdicts(page % "+") != ["follows"]


def test_cases_in_the_braces_of_an_equation_editor_are_one_value():
    cases = r"\left\{ {\begin{array}{*{20}{c}} 1 & {h = 0} \\ {2 c} & {h = 1} \end{array}} \right."
    assert verdicts(f"$$ r(h) = {cases} $$") == ["stated"]


def test_a_sign_may_be_repeated_after_a_break():
    page = r"\begin{align} & (a + b)^2 = \\ & = a^2 + %s a b + b^2 \end{align}"
    assert verdicts(page % "2") == ["follows"]
    assert verdicts(page % "") == ["suspect"]


def test_two_subscripts_may_be_the_shape_of_a_constant_matrix():
    page = r"Let $z \in \mathbb{R}^q$. Then $$ I_{qq} z + 0_{q1} = %s $$"
    assert verdicts(page % "z") == ["follows"]
    assert verdicts(page % "2 z") != ["follows"]


def test_a_mean_given_an_event_is_a_quantity_like_any_other():
    first, second = (rf"E[Y \mid D = {value}, X]" for value in (1, 0))
    page = f"$$ c ({first} - {second}) = c {first} %s c {second} $$"
    assert verdicts(page % "-") == ["follows"]
    assert verdicts(page % "+") == ["suspect"]


def test_a_sentence_that_begins_with_for_leads_to_a_claim():
    assert verdicts(r"For $r > 1$, $$ (r + s)^2 = r^2 + r s + s^2 $$") == ["suspect"]
    assert verdicts(r"$$ y = u + v $$ for $$ u + w = 2 v $$") == ["stated", "stated"]


def test_a_matrix_with_a_definition_is_still_the_projector_that_it_is_called():
    page = r"Let $H = U^T V$ be %s. So $$ \|(I - H) X\|_F^2 = \operatorname{tr}(X^T (I - H) X) $$"
    assert verdicts(page % "an orthogonal projector") == ["follows"]
    assert verdicts(page % "a matrix") != ["follows"]


@pytest.mark.parametrize("noun", ["projection matrix", "idempotent matrix"])
def test_a_slip_is_found_beside_a_projection_that_no_formula_gives(noun):
    page = rf"Let $H$ be an $n \times n$ {noun}. So $$ s = (I - H) (I - H) y = (I %s H) y $$"
    assert verdicts(page % "-")[-1] == "follows"
    assert verdicts(page % "+")[-1] == "suspect"


def test_a_shape_beside_an_equation_is_in_force_for_it():
    page = (
        r"Let $D$ be an $n \times n$ matrix and $V$ be $p \times p$. In full, "
        r"$$ M = U D V^T, \quad U \in \mathbb{R}^{n \times n}, \quad D \in \mathbb{R}^{n \times p} $$"
    )
    assert verdicts(page) == ["stated"] * 3


def test_a_parallel_derivation_may_have_the_other_sign():
    test = r"$$ T = g(m) + (n + p) v = b + (n + p) v = b^2 + (n + p) v $$"
    training = r"$$ R = g(m) + h(e) = b^2 + (n - p) v $$"
    assert "suspect" not in verdicts(f"{test} On the other hand {training}")


def test_a_derivative_may_be_taken_in_a_difference():
    page = r"$$ s = \frac{d}{d \Delta x} [a \Delta x + \frac{1}{2} b (\Delta x)^2] = a + %s b \Delta x $$"
    assert verdicts(page % "")[-1] == "follows"
    assert verdicts(page % "2")[-1] == "suspect"


def test_a_closing_bar_may_open_where_no_other_is_used():
    page = r"$$ c \rvert x \rvert^2 = %s x^2 $$"
    assert verdicts(page % "c") == ["follows"]
    assert verdicts(page % "2 c") != ["follows"]


@pytest.mark.parametrize(
    ("slope", "value"),
    [(r"\frac{df}{dx}", "3 x^2 - a"), (r"\frac{df}{dx}(x)", "3 x^2 - a"), (r"\frac{d^2 f}{dx^2}(x)", "6 x")],
)
@pytest.mark.parametrize("function", ["f(x)", "f"])
def test_a_function_that_is_given_has_its_derivatives(function, slope, value):
    page = f"Let $$ {function} = x^3 - a x $$ Then $$ %s = %s $$"
    assert verdicts(page % (slope, value))[-1] == "follows"
    assert verdicts(page % (slope, f"-{value}"))[-1] == "suspect"


def test_a_subscript_that_squares_at_each_instance_does_not_grow_without_end():
    rest = r"b_i + 2 c_{2, i\bar{i}} v"
    rows = rf"0 &= 2 c_{{2, ii}} u + {rest} \\ 2 c_{{2, ii}} u &= -({rest})"
    solved = rf"u &= -\frac12 c_{{2, ii}}^{{-1}} ({rest})"
    assert verdicts(rf"\begin{{align*}} {rows} \\ {solved} \end{{align*}}")[1] == "follows"
