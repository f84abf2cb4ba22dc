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
        (r"\log 8 = 3", r"\log 8 = 2 \log 2"),
        (r"\cos 60 = \frac{1}{2}", r"\cos 0 = \frac{1}{2}"),
        ("0 = 1", "1 - 1 = 1"),
        (r"3 \cdot 4 \equiv 2", r"3 \cdot 4 = 2"),
        ("101_2 = 5", "101 + 2 = 5"),
    ],
)
def test_arithmetic_that_is_right_by_custom_is_not_refuted(rounded, slip):
    assert verdicts(f"$$ {rounded} $$") == ["unknown"]
    assert verdicts(f"$$ {slip} $$") == ["refuted"]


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
    assert verdicts(f"$$ {update} $$ which gives $$ {other} $$")[-1] != "proved"


def test_a_display_after_a_bare_hence_follows_from_the_one_before():
    start = "Suppose that $$ X^T (y - X b) = 0 $$ Hence"
    assert verdicts(f"{start} $$ X^T X b = X^T y $$")[-1] == "proved"
    assert verdicts(f"{start} $$ X^T X b = -X^T y $$")[-1] == "suspect"


def test_a_letter_defined_from_one_entry_says_nothing_of_another():
    page = "<!-- derive: let x \\in \\mathbb{R}^n -->\n$$ u = x_i + 1 $$\n$$ u - 1 = x_j $$"
    assert verdicts(page)[-1] == "unknown"


def test_one_case_does_not_prove_a_step_of_the_next():
    cases = "Case 1: suppose $$ b - z + c = 0 $$ so $$ b = z - c $$\n\nCase 2: suppose $$ b - z - c = 0 $$ so"
    assert verdicts(f"{cases} $$ b = z + c $$")[-1] == "proved"
    assert verdicts(f"{cases} $$ b = z - c $$")[-1] != "proved"


def test_a_finished_sentence_does_not_make_the_next_display_a_definition():
    assert verdicts("Let $a$ and $b$ be numbers. $$ (a + b)^2 = a^2 - 2ab + b^2 $$") == ["suspect"]


def test_a_slip_in_one_moment_of_a_normal_vector_is_found():
    law = r"Let $x \sim N(m, S)$ and $y = Ax + b$. Then"
    assert verdicts(f"{law} $$ E[y] = A m + b $$") == ["proved"]
    assert verdicts(f"{law} $$ E[y] = A m - b $$") == ["suspect"]
