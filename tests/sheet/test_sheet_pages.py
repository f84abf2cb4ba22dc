"""The page says what was checked, and the question paper gives no answer away."""

import re

import pytest
import sympy
from sympy.stats import Normal

import derive
from derive import E, Var, delta, elementary, grad, identity, norm, solve, summation
from derive.document import Settings, check_file
from derive.sheet import SheetError, exercise
from derive.sheet.export import build
from derive.sheet.verify import checks
from derive.verify import Cause, Outcome, Verdict


@pytest.fixture
def page(tmp_path):
    """Builds exercises strictly, and returns what the .tex prints. That text alone must be proved again."""

    def built(*writers, solutions=True, language="en"):
        sheet = derive.Sheet("s", "S", [exercise("E")(write) for write in writers], language=language)
        result = build([sheet], tmp_path, Settings(strict=True, pdf=False, solutions=solutions))
        assert not result.failures and not result.warnings
        file = tmp_path / ("s.tex" if solutions else "s-questions.tex")
        if solutions:
            again = check_file(file)
            assert not again.errors
            assert [str(step.verdict) for step in again.steps] == ["proved"] * result.summary["proved"]
        return re.sub(r"(?m)^%.*", "", file.read_text().partition(r"\begin{document}")[2])

    return built


def verdicts(write):
    found = (str(step.outcome.verdict) for step in exercise("E")(write).verify().steps)
    return [verdict for verdict in found if verdict != "stated"]


def provisos(text):
    return re.findall(r"provided that (.*)\.", text)


def test_a_condition_that_narrows_a_step_is_said_once_in_its_scope(page, tmp_path):
    def write(ex):
        x = ex.scalar("x")
        ex.show(abs(x)).eq(elementary("sqrt", x) ** 2).eq(x)
        ex.show(elementary("sqrt", x) * elementary("sqrt", x)).eq(x)
        for _ in range(2):
            with ex.scope():
                y = ex.scalar("y")
                ex.show(y / y).eq(1)

    assert provisos(page(write)) == [r"$x \ge 0$, here and below", r"$y \ne 0$", r"$y \ne 0$"]
    assert (tmp_path / "s.html").read_text().count("provided that") == 3


def test_a_condition_that_the_hypotheses_ensure_is_not_said(page):
    def write(ex):
        n, i, x = ex.size("n"), ex.index("i"), ex.scalar("x", positive=True)
        w = ex.family("w", i, positive=True)
        ex.show(elementary("sqrt", x) ** 2 / n).eq(x / n)
        ex.show(summation(w[i] / w[i], i, n)).eq(n)
        ex.show(sympy.gamma(x + 1) / sympy.gamma(x)).eq(x)

    assert "provided" not in page(write)


def test_a_condition_is_in_the_authors_names_and_has_its_range(page):
    def write(ex):
        n, p, i = ex.size("n"), ex.size("p"), ex.index("i")
        X, w = ex.matrix("X", n, p), ex.family("w", i)
        G = ex.let("G", X.T * X)
        ex.show(G.I * G).eq(identity(p))
        ex.show(summation(w[i] / w[i], i, n)).eq(n)

    assert provisos(page(write)) == ["$G$ is invertible", r"$w_i \ne 0$ for $1 \le i \le n$"]


def test_a_power_does_not_print_as_a_transpose_anywhere_on_the_sheet(page):
    def transposes(ex):
        A = ex.matrix("A", 2, 2)
        ex.show(A.T.T).eq(A)

    def powers(ex):
        n, T = ex.size("n"), ex.size("T")
        P = ex.matrix("P", n, n)
        ex.show(P**T * P).eq(P * P**T)

    assert "^T" in page(transposes)
    assert "^T" not in page(transposes, powers)


def test_customary_signs_give_way_to_the_authors_letters(page):
    def write(ex):
        n, e, d = ex.size("n"), ex.scalar("e"), ex.scalar("d", positive=True)
        information = ex.matrix("I", n, n)
        ex.show(information * identity(n)).eq(information)
        ex.show(e * sympy.E).eq(sympy.E * e)
        ex.show(d * e / (d * n)).eq(e / n)

    text = page(write)
    assert r"I \mathbf{I}_n" in text and r"e \mathrm{e}" in text


def test_weights_named_pi_can_stand_beside_the_constant(page):
    def write(ex):
        k = ex.index("k")
        weight = ex.family(r"\pi", k, positive=True)
        ex.show(weight[k] * sympy.pi).gt(0)
        ex.show(weight[0] + weight[1]).gt(0)

    assert r"\pi_k \pi" in page(write)


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda ex: ex.show(ex.scalar("pi")).lt(sympy.pi), "rename a letter"),
        (lambda ex: (ex.scalar("pi"), ex.let("c", 2 * sympy.pi)), "rename a letter"),
        (lambda ex: ex.show(sympy.gamma(ex.scalar("Gamma") + 1)).gt(0), "rename a letter"),
        (lambda ex: ex.show(ex.matrix("delta", 2, 2)[0, 0]).eq(delta(0, 0)), "rename a letter"),
        (lambda ex: ex.assume(ex.scalar("a") ** 2).eq(ex.scalar("a^2")), "rename a letter"),
        (lambda ex: (ex.size("n"), ex.index("n")), "already declared"),
        (lambda ex: (ex.index("k"), ex.scalar("k")), "already declared"),
        (lambda ex: (ex.scalar("k"), ex.show(ex.vector("x", 3)[derive.index("k")])), "already declared"),
        (lambda ex: (ex.scalar(r"\bar{x}"), ex.scalar(r"\overline{x}")), "already declared"),
        (lambda ex: (ex.scalar(r"\bm{x}"), ex.scalar(r"\mathbf{x}")), "already declared"),
        (lambda ex: ex.show(sympy.Symbol("x") - sympy.Symbol("x", real=True)), "two different symbols"),
        (lambda ex: ex.scalar("c", constant=True, random=True), "both `constant` and random"),
        (lambda ex: ex.assume(ex.scalar("c", constant=True)).normal(0, 1), "`constant`"),
    ],
)
def test_a_page_that_would_mislead_is_refused(write, said):
    with pytest.raises(SheetError, match=said) as raised:
        exercise("E")(write).verify()
    assert raised.value.place.file == __file__


def test_a_name_that_cannot_be_read_back_gets_one_warning():
    def write(ex):
        cost = ex.scalar("total cost")
        ex.show(cost + cost).eq(2 * cost)

    report = exercise("E")(write).verify()
    (warning,) = report.warnings
    assert "total cost" in warning.message and not report.failures(Settings(strict=True))


@pytest.mark.parametrize("name", [r"\bm{w}", r"\hat{\bm\beta}", r"\mathbf{\mu}_0", r"{\bf z}", r"\textbf{x}"])
def test_a_bold_name_is_printed_and_read_back(page, name):
    def write(ex):
        w = ex.vector(name, ex.size("d"))
        ex.show(w.T * w).ge(0)

    assert re.search(r"\\boldsymbol|\\mathbf\{[a-z]\}", page(write))


def test_a_message_tells_a_bold_letter_from_a_plain_one():
    (failure,) = (
        exercise("E")(lambda ex: ex.show(ex.scalar(r"\bm{x}")).eq(ex.scalar("x"))).verify().failures()
    )
    assert "left:  𝐱" in failure.explain() and "𝐱 = " in failure.explain()


def test_a_constant_is_declared_and_printed(page):
    def write(ex, **properties):
        c = ex.scalar("c", **properties)
        ex.show(E(c)).eq(c)

    assert "be constant" in page(lambda ex: write(ex, constant=True))
    assert verdicts(write) == ["unknown"]


def test_sympys_symbols_mean_on_the_page_what_they_mean_to_sympy(page):
    def write(ex):
        spread, k = sympy.Symbol("s", positive=True), sympy.Symbol("k", integer=True)
        g, h = Normal("g", 0, 1), Normal("h", 0, spread)
        ex.show(E(g * g)).eq(1)
        ex.show(Var(h)).gt(0)
        ex.show(E(g * h)).eq(0)
        ex.show(sympy.Sum(sympy.IndexedBase("x", positive=True)[k], (k, 1, ex.size("n")))).gt(0)

    assert "are independent" in page(write)


def test_an_integer_of_sympys_has_all_its_values_and_no_others():
    def write(ex):
        count, whole = sympy.Symbol("m", integer=True, nonnegative=True), sympy.Symbol("k", integer=True)
        ex.show(count).ge(0)
        ex.show(count).gt(0)
        ex.show(whole**2).ge(whole)

    assert verdicts(write) == ["proved", "refuted", "tested"]


def test_a_proved_step_is_a_lemma_for_those_that_may_cite_it(monkeypatch):
    def only_with_a_lemma(claim, context, **options):
        if claim.sign == "≥" and not any(hypothesis.derived for hypothesis in context.hypotheses):
            return Outcome(Verdict.TESTED, Cause.NO_PROOF)
        return verify(claim, context, **options)

    def write(ex):
        x, y = ex.scalar("x"), ex.scalar("y")
        with ex.scope():
            ex.assume(x).eq(y**2)
            ex.show(x).eq(y * y)
        equal = ex.assume(x).eq(y**4)
        ex.show(x).ge(0)
        square = ex.show(x).eq((y * y) ** 2)
        ex.show(x).ge(0, by=equal)
        ex.show(x).ge(0, by=square)

    verify = checks.verify
    monkeypatch.setattr(checks, "verify", only_with_a_lemma)
    assert verdicts(write) == ["proved", "tested", "proved", "tested", "proved"]


def test_an_internal_error_costs_one_step_and_says_so(monkeypatch, tmp_path):
    def faulty(claim, *arguments, **options):
        if claim.sign == "≥":
            raise KeyError(claim.lhs)
        return verify(claim, *arguments, **options)

    def write(ex):
        x = ex.scalar("x")
        ex.show(x * x).eq(x**2).ge(0).eq(x - x)

    verify = checks.verify
    monkeypatch.setattr(checks, "verify", faulty)
    sheet = derive.Sheet("s", "S", [exercise("E")(write)])
    built = build([sheet], tmp_path, Settings(pdf=False))
    (warning,) = built.warnings
    assert built.summary == {"proved": 2, "unknown": 1}
    assert "internal error" in warning.message and "power(" not in warning.message
    assert (tmp_path / "s.tex").read_text().count("not checked") == 1
    assert len(build([sheet], tmp_path, Settings(strict=True, pdf=False)).failures) == 1


def regression(ex):
    n, p = ex.size("n"), ex.size("p")
    return ex.matrix("X", n, p), ex.vector("y", n), ex.vector("b", p)


@pytest.mark.parametrize(
    ("question", "is_printed"),
    [
        ("Find the least-squares estimator.", False),
        (r"Find the least-squares estimator $\hat\beta$.", False),
        (r"Show that $\beta$ can be estimated.", False),
        (r"Show that $\hat\beta$ solves the normal equations.", True),
        (r"Find the residual of $\hat{\beta}$.", True),
    ],
)
def test_the_question_paper_has_a_definition_only_if_its_part_gives_it_by_name(page, question, is_printed):
    def write(ex):
        X, y, b = regression(ex)
        ex.part(question)
        estimate = ex.let(r"\hat{\beta}", solve(grad(norm(y - X * b) ** 2, b), b)[0][b])
        ex.show(X.T * X * estimate).eq(X.T * y)

    paper = page(write, solutions=False)
    assert r"X \in" in paper and ("^{-1}" in paper) is is_printed


def test_the_question_paper_gives_no_definition_away_in_a_language_whose_verbs_are_not_known(page):
    def write(ex):
        X, y, _ = regression(ex)
        ex.part(r"Trovare $\hat\beta$.")
        ex.show(X.T * X * ex.let(r"\hat{\beta}", (X.T * X).I * X.T * y)).eq(X.T * y)

    assert "^{-1}" not in page(write, solutions=False, language="it")


def test_the_question_paper_has_what_is_marked_as_given_and_quotes_no_result(page):
    def write(ex):
        X, y, b = regression(ex)
        ex.part("Differentiate the loss.")
        with ex.given():
            J = ex.let("J", norm(y - X * b) ** 2, of=b)
            ex.goal(J(b)).ge(0)
        ex.assume(y.T * y).eq(7)
        ex.goal(grad(J(b), b)).eq(2 * X.T * (X * b - y))
        gradient = ex.show(grad(J(b), b)).eq(2 * X.T * X * b - 2 * X.T * y)
        ex.part("Use {} to find the minimum.", gradient.number)

    paper = page(write, solutions=False)
    assert all(given in paper for given in ("J(b) =", r"J(b) \ge 0", "Use the result of 1.1 to"))
    assert r"\nabla" not in paper and "= 7" not in paper


def test_a_function_call_reaches_the_law_that_has_its_parameter():
    def write(ex):
        theta, x = ex.scalar(r"\theta"), ex.scalar("x", random=True)
        ex.assume(x).normal(theta, 1)
        risk = ex.let("R", E((x - theta) ** 2), of=theta)
        ex.show(risk(theta)).eq(1)
        ex.show(risk(0)).eq(1 + theta**2)
        ex.show(risk(0)).eq(1)

    everywhere, slip, at_zero = verdicts(write)
    assert everywhere == "proved" and slip != "proved" and at_zero in ("proved", "unknown")


def test_rounding_does_not_stop_a_strict_build_of_a_proved_step(page):
    def write(ex):
        n, d, i = ex.size("n"), ex.size("d"), ex.index("i")
        x, y, w = ex.family("x", i, d), ex.family("y", i), ex.vector("w", d)
        mu = ex.let(r"\mu", 1 / (1 + sympy.exp(-w.T * x[i])), of=i)
        likelihood = y[i] * sympy.log(mu[i]) + (1 - y[i]) * sympy.log(1 - mu[i])
        J = ex.let("J", -summation(likelihood, i, n), of=w)
        ex.show(grad(grad(J(w), w), w)).eq(summation(mu[i] * (1 - mu[i]) * x[i] * x[i].T, i, n))

    assert "provided" not in page(write)
