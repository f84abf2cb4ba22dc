"""Slips of the keyboard and bounds in the prose, each beside its near misses."""

import pytest

from derive.document import check_text


def last(page):
    return check_text(page, "page.md").steps[-1]


SERIES = r"$$ c \sum_{k=0}^\infty r^k = \frac{c}{1 - r} $$"


def test_a_bound_in_the_words_before_a_series_is_a_hypothesis():
    assert last(f"Let $0 < r < 1$. Then {SERIES}").verdict == "follows"


@pytest.mark.parametrize(
    "lead",
    [
        "For all real $r$,",
        "Let $0 < r < 2$. Then",
        "It is not true that $0 < r < 1$. Then",
        "We do not assume $0 < r < 1$. Then",
        "Let $0 < r < 1$ or $c < 0$. Then",
        "We have dealt with $0 < r < 1$. Now let $r > 1$. Then",
        "We have dealt with $0 < r < 1$. Otherwise",
        "Let $0 < r < 1$. Then $$ r^2 < r $$ For any number,",
        "Show that $0 < r < 1$. We have",
    ],
)
def test_a_bound_that_is_not_in_force_proves_nothing(lead):
    assert last(f"{lead} {SERIES}").verdict != "follows"


RATE = r"$$ s = \int_0^\infty e^{(t - c) x} dx = \frac{1}{c - t} $$"


@pytest.mark.parametrize(
    ("page", "follows"),
    [
        (f"If $t < c$, then {RATE}", True),
        (f"If $t > c$, then {RATE}", False),
        (f"Let $t < c$. Then $$ 2 t = t + t $$ Thus {RATE}", True),
        (f"If $t < c$, then $$ 2 t = t + t $$ Thus {RATE}", False),
        (f"Let $t < c$. Then $$ 2 t = t + t $$ If $t > 0$, then {RATE}", False),
        (f"**Theorem:** We have $t + t = 2t$ for $t < c$.\n\n**Proof:** $$ u = t $$ Thus {RATE}", True),
        (f"**Theorem:** Let $t = c - u^2$. Then $t < c$.\n\n**Proof:** Thus {RATE}", False),
        (r"Let $p < 1$. Then $$ s = \sqrt{(1 - p)^2} = 1 - p $$", True),
        (r"Let $p < 2$. Then $$ s = \sqrt{(1 - p)^2} = 1 - p $$", False),
    ],
)
def test_a_bound_lasts_as_long_as_its_words_say(page, follows):
    assert (last(page).verdict == "follows") == follows


@pytest.mark.parametrize(
    "lead",
    [
        "Let $x > 0$. Then $$ y = 2x $$ For negative $x$ we get",
        "Let $x > 0$. Then $$ y = 2x $$ Take $x = -1$, so that",
        "**Theorem:** If $x > 0$ then $y = x$, and $y = -x$ otherwise.\n\n**Proof:** We have",
        "**Theorem:** $y = x$ if and only if $x \\ge 0$.\n\n**Proof:** We have",
        "**Theorem:** Let $x > 0$.\n\n**Proof:** Suppose $x < 0$. $$ y = 2x $$ Then",
        "We ask whether $x > 0$.",
        "It fails for $x > 0$:",
    ],
)
def test_a_bound_that_is_in_question_or_left_behind_proves_nothing(lead):
    assert last(f"{lead} $$ s = |x| + 1 = x + 1 $$").verdict != "follows"


@pytest.mark.parametrize(
    "step",
    [
        r"For negative $x$, $$ F_X(x) = 1 - e^{-cx} $$",
        r"For all real $x$, $$ F_X(x) = 1 - e^{-cx} $$",
        r"So $$ s = P(X \le x) + P(X \le -x) = 1 - e^{-cx} $$",
    ],
)
def test_a_point_that_may_lie_outside_the_support_is_not_put_in_it(step):
    assert last(rf"Let $X \sim \mathrm{{Exp}}(c)$. {step}").verdict != "follows"


def test_the_limits_of_a_substitution_may_be_those_of_the_new_variable():
    assert last(r"$$ s = \int_1^2 (x + 1) \, d(x + 1) = \frac32 $$").verdict != "suspect"


@pytest.mark.parametrize(
    ("lead", "row", "follows"),
    [
        ("Let $c > 0$.", r"x &\le y / c", True),
        ("Let $c > 0$.", r"x &\ge y / c", False),
        ("Let $c \\ne 0$.", r"x &\le y / c", False),
    ],
)
def test_an_inequality_follows_from_the_one_above(lead, row, follows):
    step = last(rf"{lead} We need $$ \begin{{aligned}} e^{{c x}} &\le e^y \\ {row} \end{{aligned}} $$")
    assert (step.verdict == "follows") == follows
    assert not follows or "not checked" in step.outcome.message


@pytest.mark.parametrize(
    ("lead", "follows"),
    [
        ("We do not assume $AB = BA$.", False),
        ("We cannot suppose that $AB = BA$.", False),
        ("Suppose that $AB = BA$ does not hold.", False),
        ("Without loss of generality assume $AB = BA$.", True),
        ("We do not know that it is so, but assume $AB = BA$.", True),
    ],
)
def test_a_relation_that_the_text_denies_is_no_premise(lead, follows):
    assert (last(f"{lead} Then $$ (A + B)^2 = A^2 + 2 A B + B^2 $$").verdict == "follows") == follows


def test_a_slip_after_a_bounded_series_is_mended_as_a_person_would():
    page = r"Let $0 < r < 1$. Then $$ s = c + c (r^{-1} - r)^2 \sum_{k=0}^\infty r^{2k} = c r^{-%d} $$"
    assert "`r^{-2}`" in last(page % 1).outcome.repair.advice
    assert last(page % 2).verdict == "follows"


def test_braces_that_an_exponent_has_lost():
    step = last(r"So $$ \frac{x^n (1 - x)}{x} = x^n-1 (1 - x) $$")
    assert step.verdict == "suspect" and step.edit.text == "^{n-1}"
    assert last(r"So $$ x^n + x - 1 = x^n-1 (1 - x) $$").verdict == "follows"
    assert last(r"So $$ g(x) h(x) = x^n-1 (1 - x) $$").verdict != "suspect"


def test_braces_that_a_long_exponent_has_lost_on_the_left():
    step = last(r"So $$ c \, t^{4} (1 - t)^11 = c \, t^{5 - 1} (1 - t)^{12 - 1} $$")
    assert step.verdict == "suspect" and step.edit.text == "^{11}"
    assert last(r"So $$ c \, t^{4} (1 - t)^{11} = c \, t^{5 - 1} (1 - t)^{12 - 1} $$").verdict == "follows"


def test_advice_quotes_the_text_around_an_edit_that_has_no_spaces():
    long = r"\mathbf{a}^T\mathbf{B}^T\mathbf{C}^T\mathbf{C}\mathbf{B}\mathbf{a}\,(u_1+u_2)^2(v_1+v_2)^2"
    advice = last(rf"$$ s = -{long}+w^2(p+q)^2(r+t)^2 = (r+t)^2(p+q)^2w^2+{long} $$").outcome.repair.advice
    assert "w^2-\\mathbf{a}" in advice and "w^2+\\mathbf{a}" in advice


def test_a_power_is_inverted_by_the_sign_of_its_exponent():
    advice = last(r"So $$ s = \frac{c \, u^k}{u^a u^b} = c \, u^k u^{a + b} $$").outcome.repair.advice
    assert advice.startswith("with `u^{-(a + b)}` in place of")


def test_a_letter_that_is_wrong_throughout():
    page = r"Let $$ g(y) = (y + a)^2 (y - b) . $$ Hence $$ g(%s) = (K^2 + 2 a K + a^2) K - b (K + a)^2 $$"
    step = last(page.replace("K", "k") % "y")
    assert step.verdict == "suspect" and "`y` in place of every `k`" in step.outcome.repair.advice
    assert step.edit.text == "y^2 + 2 a y + a^2) y - b (y"
    assert last(page.replace("K", "k") % "k").verdict == "follows"


def test_dots_that_end_where_they_began():
    page = r"$$ \sum_{k=0}^n g(k) h(k) = g(0) h(0) + \dots + g(%s) h(%s) $$"
    assert last(page % (0, 0)).outcome.cause == "wrong-index"
    assert last(page % ("n", "n")).verdict != "suspect"
    assert last(r"$$ \sum_{k=1}^n E[X_k] = E[X_1] + \dots + E[X_1] $$").verdict != "suspect"


@pytest.mark.parametrize(
    ("third", "after", "is_flagged"),
    [
        ("q_2", "q_1 + q_2 + q_3 = 1", True),
        ("q_3", "q_1 + q_2 + q_3 = 1", False),
        ("q_2", "q_1 + q_2 = 1", False),
        ("q_2", "q_3 = 1 - q_2", False),
    ],
)
def test_a_number_that_a_list_of_names_repeats(third, after, is_flagged):
    page = rf"\begin{{align}} q_1 &= a b \\ q_2 &= a + c \\ {third} &= u v w \end{{align}} Then $$ {after} $$"
    causes = [step.outcome.cause for step in check_text(page, "page.md").steps]
    assert ("wrong-index" in causes) == is_flagged
