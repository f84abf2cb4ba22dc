"""A step that its author may have meant is not flagged: each beside a like one that is a slip."""

import pytest

from derive.document import check_text


def verdicts(page):
    return [str(step.verdict) for step in check_text(page, "page.md").steps]


@pytest.mark.parametrize(("words", "verdict"), [("So", "suspect"), ("We solve the system", "unknown")])
def test_a_row_of_a_system_need_not_follow_from_the_one_above(words, verdict):
    rows = r"$$ \begin{aligned} a x + b y + c z &= d w \\ a x + b y &= d w + c z \end{aligned} $$"
    assert verdicts(f"{words} {rows}")[-1] == verdict


@pytest.mark.parametrize(("constant", "verdict"), [("n b", "unknown"), ("2 b", "suspect")])
def test_a_sum_without_brackets_may_take_in_the_next_term(constant, verdict):
    page = rf"So $$ s = \sum_{{i=1}}^n a x_i + b = a \sum_{{i=1}}^n x_i + {constant} $$"
    assert verdicts(page)[-1] == verdict


ABSORBED = r"So $$ s = v^T v + 2 v^T ? u + u^T ? u = \|v\|^2 + 2 v^T u + u^T ? u $$"
SPLIT = r"So $$ s = (? y + (I - ?) y)^T (? y + (I - ?) y) = (? y)^T (? y) + ((I - ?) y)^T ((I - ?) y) $$"


@pytest.mark.parametrize(("letter", "verdict"), [("P", "unknown"), ("A", "suspect")])
def test_a_matrix_that_is_taken_from_the_identity_may_leave_a_vector_alone(letter, verdict):
    assert verdicts(r"Let $r = (I - P) y$. " + ABSORBED.replace("?", letter))[-1] == verdict


def test_a_step_that_needs_a_projection_says_so():
    outcome = check_text(SPLIT.replace("?", "P"), "page.md").steps[-1].outcome
    assert (str(outcome.verdict), outcome.repair.advice) == ("unknown", "this step is true if PᵀP = P")


@pytest.mark.parametrize(("mark", "verdict"), [("!", "unknown"), ("", "suspect")])
def test_a_letter_under_a_factorial_is_no_longer_the_vector_of_before(mark, verdict):
    page = rf"Take $k \in \mathbb{{R}}^2$. So $$ s = c \, (k - 1){mark} $$"
    assert verdicts(page) == [verdict]


@pytest.mark.parametrize(
    ("before", "verdict"),
    [
        ("(x = 0)", "proved"),
        ("(x = 1)", "refuted"),
        (r"x \text{ small}", "unknown"),
        ("(0 < x < 1)", "unknown"),
    ],
)
def test_what_stands_before_an_arrow_is_a_premise_or_leaves_the_step_open(before, verdict):
    page = rf"<!-- derive: let x, y \in \mathbb{{R}} --> $$ {before} \Rightarrow x + y = y $$"
    assert verdicts(page)[-1] == verdict


@pytest.mark.parametrize(("case", "verdict"), [(r"\text{rural} \Rightarrow", "unknown"), ("", "suspect")])
def test_a_case_in_words_does_not_continue_the_row_above(case, verdict):
    rows = rf"s &= 40 + 5 \cdot 1 + u \\ &= 45 + u \\ {case} s &= 40 + 5 \cdot 0 + u"
    assert verdicts(rf"$$ \begin{{aligned}} {rows} \end{{aligned}} $$")[-1] == verdict


def test_a_moment_that_its_chain_has_reached_is_not_edited():
    page = r"Let $E[U] = q$ and $\mathrm{Var}(U) = w$. So $$ E[U] = E[U^2] = q \cdot 1 + (1 - q) \cdot 0 $$"
    assert "suspect" not in verdicts(page)


@pytest.mark.parametrize(
    ("value", "verdict"), [("(m - 1) / m S", "unknown"), (r"\frac{m - 1}{m S}", "suspect")]
)
def test_no_flag_rests_on_an_equation_with_a_doubtful_divisor(value, verdict):
    page = rf"Let $v = {value}$. So $$ w = 2 v m + c^2 = 2 (m - 1) S + c^2 $$"
    assert verdicts(page)[-1] == verdict


@pytest.mark.parametrize(("note", "verdict"), [("x = 0", "unknown"), ("H_0", "unknown"), ("(a)", "refuted")])
def test_a_condition_over_the_sign_leaves_the_step_open(note, verdict):
    page = rf"<!-- derive: let x, y \in \mathbb{{R}} --> $$ x + y \overset{{{note}}}{{=}} y $$"
    assert verdicts(page) == [verdict]
