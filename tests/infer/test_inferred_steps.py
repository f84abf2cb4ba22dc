"""Documents without directives: what is proved, what is suspected, and what is left alone."""

import pytest

from derive.document import check_text


def steps(*paragraphs):
    """A paragraph that begins with a space is a display."""
    report = check_text("\n\n".join(f"$${p} $$" if p[0] == " " else p for p in paragraphs), "page.md")
    assert not report.errors and not report.warnings
    return report.steps


def verdicts(*paragraphs):
    return [str(step.verdict) for step in steps(*paragraphs)]


def rows(*lines):
    return r" \begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}"


@pytest.mark.parametrize(
    ("true", "slip"),
    [
        ("(AB)^T = B^T A^T", "(AB)^T = A^T B^T"),
        ("(a + b)^2 = a^2 + 2ab + b^2", "(a + b)^2 = a^2 + ab + b^2"),
        (r"\mathrm{Var}(aX) = a^2 \mathrm{Var}(X)", r"\mathrm{Var}(aX) = a \mathrm{Var}(X)"),
        (r"\sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 - n \bar{x}^2",
         r"\sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 + n \bar{x}^2"),
        (r"\nabla_w \|Xw - y\|^2 = 2 X^T (Xw - y)", r"\nabla_w \|Xw - y\|^2 = X^T (Xw - y)"),
        (r"\log \frac{p(y|a)}{p(y|b)} = \log p(y|a) - \log p(y|b)",
         r"\log \frac{p(y|a)}{p(y|b)} = \log p(y|a) + \log p(y|b)"),
        (r"\sum_{x \in S} q(x) \frac{p(x)}{q(x)} = \sum_{x \in S} p(x)",
         r"\sum_{x \in S} q(x) (1 - \frac{q(x)}{p(x)}) = \sum_{x \in S} q(x) - \sum_{x \in S} p(x)"),
    ],
)  # fmt: skip
def test_an_identity_is_proved_and_its_slip_suspected_with_a_repair(true, slip):
    assert verdicts(f" {true}") == ["follows"]
    (step,) = steps(f" {slip}")
    assert step.verdict == "suspect" and "in place of" in step.outcome.repair.advice


@pytest.mark.parametrize(
    "formula",
    [
        "AB = BA",
        "x^T y = y x^T",
        "E[X^2] = E[X]^2",
        "p(x|y) + 1 = 1 + p(x,y)",
        r"E_p[f(x)] - E_q[f(x)] = 0",
        r"2 \nabla_w L = 0",
        r"X (X^T X)^{-1} X^T y = y",
    ],
)
def test_an_inference_never_makes_a_false_step_true(formula):
    assert verdicts(f" {formula}") != ["follows"]


@pytest.mark.parametrize(
    ("formula", "lack"),
    [
        ("a^T S b = b^T S a", "S is symmetric"),
        ("E[XY] = E[X] E[Y]", "independent"),
        ("y^T H^T H y = y^T H y", "H"),
    ],
)
def test_a_step_that_a_usual_hypothesis_explains_is_unknown_and_says_so(formula, lack):
    (step,) = steps(f" {formula}")
    assert step.verdict == "unknown" and lack in step.outcome.repair.advice


def test_a_property_may_follow_the_display_and_is_listed_with_its_line():
    (step,) = steps(" a^T S b = b^T S a", "where $S$ is a covariance matrix.")
    (used,) = step.outcome.uses
    assert step.verdict == "follows" and used.inferred and used.place.line == 3


def test_stated_shapes_that_clash_are_a_suspect():
    said = r"Let $X \in \mathbb{R}^{n \times p}$ and $b \in \mathbb{R}^p$. Then"
    (step,) = steps(said, r" \|Xb\|^2 = b^T X X^T b")
    assert step.verdict == "suspect" and "`X^T X` in place of `X X^T`" in step.outcome.repair.advice


def test_a_definition_holds_in_its_own_section_only():
    sections = "# Fitting", "Let $H = X(X^TX)^{-1}X^T$.", " HX = X", "# Filtering", " HX = X"
    assert verdicts(*sections) == ["follows", "unknown"]


def test_a_model_gives_the_moments_of_an_estimator():
    model = "Consider the model", r" y = Xb + e, \quad e \sim N(0, \sigma^2 I_n)"
    estimator = "and define", r" \hat{b} = (X^T X)^{-1} X^T y", "It follows that"
    assert verdicts(*model, *estimator, r" E[\hat{b}] = b")[-1] == "follows"
    assert verdicts(*model, *estimator, r" \hat{b} \sim N(b, \sigma^2 (X^T X)^{-1})")[-1] == "follows"
    assert verdicts(*model, *estimator, r" \hat{b} \sim N(b, 2 \sigma^2 (X^T X)^{-1})")[-1] == "suspect"


def test_the_model_is_not_put_into_a_gradient():
    page = "Assume", r" y = Xb + e", "The loss is", r" L(b) = \|y - Xb\|^2", "Hence"
    assert verdicts(*page, r" \nabla_b L = -2 X^T (y - Xb)")[-1] == "follows"
    assert verdicts(*page, r" \nabla_b L = 0")[-1] == "unknown"


def test_rows_follow_from_the_last_and_a_slip_among_them_is_one_finding():
    assert verdicts("Solving", rows("Ab - c &= 0", "Ab &= c", "b &= A^{-1} c")) == [
        "stated",
        "follows",
        "follows",
    ]
    slipped = rows("Ab - c &= 0", "Ab &= -c", "b &= -A^{-1} c")
    assert verdicts("Solving", slipped) == ["stated", "suspect", "unknown"]


def test_a_slip_that_the_next_step_undoes_is_one_finding():
    chain = rows("(a - b)^2 &= a^2 + 2ab + b^2", "&= a^2 - ab + b^2 - ab")
    assert verdicts(chain) == ["suspect", "unknown"]


def test_a_list_of_definitions_is_no_derivation():
    assert verdicts(rows("s &= a + b", "d &= a - b", "sd &= a^2 - b^2")) == ["stated", "stated", "follows"]


def test_a_false_identity_is_no_hypothesis_for_later_displays():
    assert "follows" not in verdicts(" AB = BA", " A^2 B = B A^2")


def test_a_theorem_never_justifies_its_own_proof():
    assert verdicts("**Theorem:** We have", " uv = w", "**Proof:** Clearly", " 2uv = 2w")[1] != "follows"


@pytest.mark.parametrize(("sign", "verdict"), [("+", "follows"), ("-", "suspect")])
def test_a_theorem_is_compared_with_what_its_proof_reaches(sign, verdict):
    theorem = "**Theorem:** The area satisfies", "Then", f" S = a^2 {sign} 2ab + b^2"
    assert verdicts(*theorem, "**Proof:** The area is defined as", " S = (a + b)^2")[0] == verdict


def test_a_reference_over_a_sign_brings_back_its_equation():
    cases = rows(r"H_0: \; \mu &= 0 \label{null}"), " t = \\mu + s"
    assert verdicts(*cases, r" t^2 \overset{\eqref{null}}{=} s^2")[-1] == "follows"
    assert verdicts(*cases, r" t^2 = s^2")[-1] != "follows"


def test_the_letters_of_a_quoted_rule_are_its_own():
    rule = "Recall that", r" x \sim N(m, S) \Rightarrow y = Ax \sim N(Am, ASA^T)"
    assert verdicts(*rule, "Hence", " 2y = 2Ax")[-1] == "unknown"


def test_a_function_that_is_defined_again_forgets_its_gradient():
    first = "Let $J(w) = w^T w$.", r" \nabla J(w) = 2w"
    assert verdicts(*first, "Let $J(w) = a^T w$.", r" \nabla J(w) = a") == ["follows", "follows"]
    assert verdicts(*first, "Let $J(w) = a^T w$.", r" \nabla J(w) = 2w")[1] != "follows"


def test_a_partial_derivative_may_be_a_row_but_a_gradient_never():
    loss = "Let $w$ be a vector and", r" L = \frac12 \|Xw - y\|^2", "Hence"
    assert verdicts(*loss, r" \frac{\partial L}{\partial w} = (Xw - y)^T X")[-1] == "follows"
    assert verdicts(*loss, r" \nabla_w L = (Xw - y)^T X")[-1] != "follows"


def test_a_number_is_checked_against_the_values_just_given():
    assert verdicts(" r = 0.5", " 1 - r^2 = 0.25", " r = 0.2", " 1 - r^2 = 0.96") == [
        "stated", "suspect", "stated", "follows",
    ]  # fmt: skip
    assert verdicts(" r = 3", " 1 / r = 0.33")[1] == "unknown"


def test_a_mean_that_words_define_is_no_slip():
    total = r"\sum_{j=1}^{m_i} y_{ij}"
    assert verdicts(rf" {total} - m_i \bar{{y}}_i = {total} - m_i \frac{{1}}{{m_i}} {total}") == ["unknown"]


def test_a_directive_wins_over_the_prose():
    page = r"<!-- derive: let S \in \mathbb{R}^{n \times n} -->", "As $S$ is symmetric,"
    assert verdicts(*page, " S^T = S") == ["refuted"]
    assert verdicts(*page, " S^T u = S u") == ["unknown"]


def test_suggested_directives_can_be_pasted():
    lines = [
        r"Let $S$ be a symmetric $n \times n$ matrix, and let $q = Su$.",
        "$$ u^T q = q^T u $$",
        "$$ (Sv)^T u = v^T S u $$",
        "Assume",
        "$$ Su = 2u $$",
        "$$ Sq = 4u $$",
    ]
    lines = "\n\n".join(lines).split("\n")
    for notice in reversed(check_text("\n".join(lines), "page.md").inferred):
        lines.insert(notice.place.line - 1, f"<!-- derive: {notice.message} -->")
    report = check_text("\n".join(lines), "page.md")
    assert not report.errors
    assert [step.verdict for step in report.steps] == ["proved", "proved", "stated", "proved"]
    assert not any(used.inferred for step in report.steps for used in step.outcome.uses)


def test_a_slip_in_solving_for_an_estimate_is_no_new_premise():
    total = r"\sum_{i=1}^n y_i"
    solved = "Setting this to zero,", rows(rf"0 &= {total} - n \hat\mu", rf"\hat\mu &= {total}")
    assert verdicts(*solved) == ["stated", "suspect"]


def test_a_changed_sign_is_not_excused_by_a_zero_mean():
    assert verdicts(r" E[(aX - E[aX])^2] = a^2 E[(X + E[X])^2]") == ["suspect"]


def test_a_term_that_is_left_out_may_vanish():
    assert verdicts(r" (a - b)^2 + 2(a - b) c + c^2 + b = (a - b)^2 + c^2 + b") == ["unknown"]


def test_a_step_that_cites_what_cannot_be_read_is_not_suspected():
    assert verdicts(r" (a + b)^2 \overset{\eqref{elsewhere}}{=} a^2 + ab + b^2") == ["unknown"]


def test_determinants_of_equal_matrices_are_equal():
    left = r"\log |(X^T X)^{-1} (X^T X + X^T Y Y^T X)|"
    assert verdicts(rf" {left} = \log |I + (X^T X)^{{-1}} X^T Y Y^T X|") == ["follows"]
    assert verdicts(rf" {left} = \log |I - (X^T X)^{{-1}} X^T Y Y^T X|") != ["follows"]


def test_a_step_that_is_nested_too_deeply_names_the_limit_and_the_rest_go_on():
    deep, plain = steps(" " + r"\log " * 150 + "a = b", " a + a = 2a")
    assert "limit" in deep.outcome.message and plain.verdict == "follows"


def test_sizes_with_different_names_may_be_equal():
    sizes = r"Let $x \in \mathbb{R}^n$ and $y \in \mathbb{R}^m$.", " u = 2x", " v = 2y", "Hence"
    assert verdicts(*sizes, " w = 2u - u = 3v")[-1] == "unknown"


@pytest.mark.parametrize(("right", "wrong"), [(r"k \times k", r"m \times m"), ("c I_k", "c I_m")])
def test_a_label_under_a_brace_must_have_the_sizes_of_what_it_labels(right, wrong):
    def labelled(label):
        shapes = r"Let $L \in \mathbb{R}^{m \times k}$ and $z \in \mathbb{R}^k$."
        return steps(shapes, rf" \|L z\|^2 = z^T \underbrace{{L^T L}}_{{{label}}} z")[0].outcome

    assert labelled(right).verdict == "follows"
    assert labelled(wrong).verdict == "suspect"
    assert "is k×k, but its label is m×m" in labelled(wrong).message


def test_several_labels_at_odds_show_that_the_guessed_shapes_are_wrong():
    def verdict(label):
        shapes = r"Let $L \in \mathbb{R}^{m \times k}$."
        row = rf" G = \underbrace{{L^T L}}_{{m \times m}} \underbrace{{L^T}}_{{{label}}}"
        return steps(shapes, row)[0].outcome.verdict

    assert verdict(r"k \times m") == "suspect" and verdict(r"m \times k") != "suspect"


HAT = r"Let $H = X (X^T X)^{-1} X^T$."


def last_verdict(*paragraphs):
    return verdicts("# One", *paragraphs)[-1]


def test_a_definition_is_recalled_from_an_earlier_section():
    assert last_verdict(HAT, "# Two", r" 2 H y = 2 X (X^T X)^{-1} X^T y") == "follows"
    assert last_verdict(HAT, "# Two", r" 2 H y = X (X^T X)^{-1} X^T y") == "unknown"


@pytest.mark.parametrize(
    "between",
    [
        ("# Two", "Let $H$ be a symmetric matrix."),
        ("# Two", "Suppose that $H = X X^T$.", "# Three"),
        ("# Two", " H = X X^T", "# Three"),
    ],
)
def test_a_name_that_was_used_again_is_not_recalled(between):
    assert last_verdict(HAT, *between, r" 2 H y = 2 X (X^T X)^{-1} X^T y") == "unknown"


@pytest.mark.parametrize("first", ["Suppose that $A = B^T B$.", "Exercise 1. Let $A = B^T B$."])
def test_what_held_in_one_place_is_not_recalled(first):
    assert last_verdict(first, "# Two", " 2 A x = 2 B^T B x") == "unknown"


def test_a_recalled_definition_does_not_reach_a_letter_that_stays():
    assert verdicts("# One", "Let $A = B^T B$.", "# Two", " 2 A x = 2 B^T B x", " A^T x = A x") == [
        "follows",
        "unknown",
    ]


def test_a_slip_is_not_recalled():
    chain = " s = (a + b)^2 = a^2 + ab + b^2"
    assert verdicts("# One", chain, "# Two", " 2 s = 2 (a^2 + ab + b^2)")[1:] == ["suspect", "unknown"]


def test_a_past_case_does_not_reach_a_letter_that_stays():
    before = ("When $c = 0$, nothing shrinks.", " u = v")
    assert verdicts(*before, " (a + c)^2 - c = a^2 + 5 c a + 3 c")[-1] == "unknown"
    assert verdicts(*before, " (a + c)^2 = a^2")[-1] == "follows"


def test_prose_between_rows_counts_from_its_place():
    rows = r"y &= A (x - u) \\ y &= A e \\ \intertext{Let $e = x - u$ be the error.} y &= 2 A e - A e"
    steps = check_text(rf"\begin{{align}} {rows} \end{{align}}", "page.tex").steps
    assert [step.verdict == "follows" for step in steps] == [False, False, True]
    rows = r"y &= A (x - u) \\ \intertext{Let $e = x - u$ be the error.} y &= A e"
    assert check_text(rf"\begin{{align}} {rows} \end{{align}}", "page.tex").steps[-1].verdict == "follows"
    rows = rows.replace("Let", "We will show that")
    assert check_text(rf"\begin{{align}} {rows} \end{{align}}", "page.tex").steps[-1].verdict != "follows"


@pytest.mark.parametrize(
    ("step", "follows"),
    [
        (r"\frac{dw}{dt} = \frac{v - w}{c}", True),
        (r"2 \frac{dw}{dt} = 0", False),
        (r"\frac{d (2 w)}{dt} + \frac{dw}{dt} = \frac{v - w}{c}", False),
    ],
)
def test_the_derivative_of_an_unexplained_letter_may_be_anything(step, follows):
    page = rf"Let $w = 2 q$. \begin{{align}} v - w &= c \frac{{dw}}{{dt}} \\ {step} \end{{align}}"
    assert (check_text(page, "page.tex").steps[-1].verdict == "follows") == follows


def test_an_e_whose_value_has_its_argument_is_no_mean():
    page = r"$$ E(?) = (w - a)^2 $$ $$ s = E(2 ?) = 2 E(?) $$"
    assert check_text(page.replace("?", "w"), "page.md").steps[-1].verdict != "follows"
    assert check_text(page.replace("?", "X"), "page.md").steps[-1].verdict == "follows"


def test_a_function_stays_one_beside_a_letter_of_its_name():
    page = r"Let $u = -k x$ and $u(t) = 2 t$. $$ u(t + h) = u(t) + 2 h $$"
    assert check_text(page, "page.md").steps[-1].verdict == "follows"


@pytest.mark.parametrize(
    ("doubtful", "plain"),
    [
        (r"\lim_{n \to \infty} \frac{1}{n} Z^T Z = 0", r"\lim_{n \to \infty} \frac{1}{n} z^2 = 0"),
        (r"\lim_{n \to \infty} \bar{z}/n = 0", r"\lim_{c \to \infty} \bar{z}/c = 0"),
        (r"E[\hat{c} u] = \hat{c} E[u]", r"E[c u] = c E[u]"),
        (r"d(u v) = v \, d u", r"d(u + v) = v d + d u"),
        (r"|1 + i t|^2 = (1 + i t)^2", r"|1 + s t|^2 = (1 + s t)^2"),
    ],
)
def test_a_step_does_not_follow_by_taking_a_letter_for_a_real_constant_against_its_name(doubtful, plain):
    found = [str(check_text(f"$$ {step} $$", "page.md").steps[0].verdict) for step in (doubtful, plain)]
    assert found == ["unknown", "follows"]


@pytest.mark.parametrize(
    ("page", "verdict"),
    [
        (r"$$ \phi(t) = f(x + t d) $$ $$ \phi'(0) = 0 $$", "unknown"),
        (r"Let $\phi(t) = t^3 + t$. $$ \phi(1) \le \phi(0) $$", "unknown"),
        (r"Let $\phi(t) = t^3 + t$. $$ \phi(1) = 2 $$", "follows"),
        (r"Let $\varphi$ be the characteristic function. $$ \varphi(0) < 1 $$", "unknown"),
        (r"Let $\varphi$ be the standard normal density. $$ \varphi(0) < 1 $$", "proved"),
        (r"$$ \phi(x) = e^{-x^2} $$ $$ \int_{-\infty}^\infty \phi(x) dx = 1 $$", "unknown"),
        (r"$$ \Phi(x) = \int_{-\infty}^x \phi(t) dt $$ $$ \Phi(0) = \frac12 $$", "follows"),
        (r"With $\pi = 0.3$: $$ 1 - \pi = 0.7 $$", "follows"),
        (r"With $\pi = 3.14$: $$ 1 - \pi = 0.7 $$", "refuted"),
        (r"$$ e = 0.5 $$ $$ e^2 > 1 $$", "unknown"),
        (r"$$ \frac{dy}{dx} = 3 $$ $$ \frac{d}{dx}(x y) = y $$", "unknown"),
        (r"$$ \frac{dy}{dx} = 3 $$ $$ \frac{d}{dx}(x c) = c $$", "follows"),
        (r"As $y$ depends on $x$, $$ \frac{d}{dx}(x y) = y $$", "unknown"),
        (r"Let $z \in \mathbb{C}$. $$ |z|^2 = z^2 $$", "unknown"),
        (r"Let $z \in \mathbb{C}$. $$ (z + 1)^2 = z^2 + 2 z + 1 $$", "follows"),
        (r"$$ E_{q(z)}[\log q(z)] = \log q(z) $$", "unknown"),
        (r"$$ E_{z \sim q}[z c] = z c $$", "unknown"),
        (r"$$ E_x[x y] = x E_x[y] $$", "unknown"),
        (r"$$ E_\theta[\theta y] = \theta E_\theta[y] $$", "follows"),
        (r"$$ E_{q(z)}[c z] = c E_{q(z)}[z] $$", "follows"),
        (r"$$ h = 1/n $$ $$ n h^2 + 1 = 1 + O(h^2) $$", "unknown"),
        (r"$$ h = 1/n $$ $$ c h^2 + 1 = 1 + O(h^2) $$", "follows"),
        (r"$$ \int_{-1}^1 d(\cos\theta) = 0 $$", "unknown"),
        (r"$$ \int_0^\pi d(\cos\theta) = -2 $$", "proved"),
    ],
)
def test_a_customary_reading_yields_to_what_the_page_may_mean(page, verdict):
    assert check_text(page, "page.md").steps[-1].verdict == verdict


@pytest.mark.parametrize(("words", "verdict"), [("We see at once that", "unknown"), ("We define", "follows")])
def test_a_theorem_does_not_follow_from_a_proof_that_only_states_it(words, verdict):
    page = f"**Theorem:** Then $$ w(T) = 3 k $$\n\n**Proof:** {words} $$ w(T) = 3 k $$"
    assert check_text(page, "page.md").steps[0].verdict == verdict


@pytest.mark.parametrize(("rest", "verdict"), [("u v w", "unknown"), ("t", "follows")])
def test_the_last_row_of_a_proof_does_not_follow_from_its_theorem(rest, verdict):
    rows = rf"\begin{{align}} n b - s &= {rest} \\ b &= (s + t) / n \end{{align}}"
    page = f"**Theorem:** The estimate is given by $$ b = (s + t) / n $$\n\n**Proof:** We have {rows}"
    assert check_text(page, "page.md").steps[-1].verdict == verdict


def test_a_theorem_follows_from_a_chain_that_works_it_out():
    page = "**Theorem:** Then $$ w(T) = ? k $$\n\n**Proof:** We see that $$ w(T) = 5 k - 2 k = 3 k $$"
    assert check_text(page.replace("?", "3"), "page.md").steps[0].verdict == "follows"
    assert check_text(page.replace("?", "4"), "page.md").steps[0].verdict != "follows"
