"""Laws, proportions, events, integrals and optima on a sheet, each beside its near miss."""

import re
from pathlib import Path

import pytest
from sympy import Interval, Rational, exp, log, oo
from sympy.stats import Poisson

import derive
from derive import E, P, argmax, bracket, cases, integral, joint, law, pdf, summation
from derive.document import Settings, check_file
from derive.sheet import SheetError, exercise, load
from derive.sheet.export import build


@pytest.fixture
def page(tmp_path, no_repairs):
    """Builds strictly, so that each `wrong` is refuted. The .tex alone must give the same verdicts."""

    def built(write):
        result = build(
            [derive.Sheet("s", "S", [exercise("E")(write)])], tmp_path, Settings(strict=True, pdf=False)
        )
        assert not [failure.explain() for failure in result.failures] and not result.warnings
        again = [str(step.verdict) for step in check_file(tmp_path / "s.tex").steps]
        assert sorted(again) == ["proved"] * result.summary["proved"] + ["refuted"] * result.errata
        return re.sub(r"(?m)^%.*", "", (tmp_path / "s.tex").read_text())

    return built


def counts(ex):
    a, b = ex.scalar("a", positive=True), ex.scalar("b", positive=True)
    rate, x = ex.scalar(r"\lambda", random=True), ex.scalar("x", random=True)
    prior, model = ex.assume(rate).sim(law("Gamma", a, b)), ex.assume(x).sim(law("Poisson", rate), given=rate)
    return a, b, rate, x, prior, model


def test_a_posterior_is_found_up_to_a_factor_and_then_named(page):
    def write(ex):
        a, b, rate, x, prior, model = counts(ex)
        kernel = rate ** (a + x - 1) * exp(-(b + 1) * rate)
        product = joint(x, given=rate) * joint(rate)
        ex.show(joint(rate, given=x)).propto(product, rate).propto(kernel, rate, by=[prior, model])
        ex.wrong(joint(rate, given=x)).propto(rate * kernel, rate)
        ex.show(rate).sim(law("Gamma", a + x, b + 1), given=x).box()
        ex.wrong(rate).sim(law("Gamma", a + x, b), given=x)

    text = page(write)
    assert r"p(\lambda \mid x) &\propto p(x \mid \lambda) p(\lambda)" in text
    assert re.findall("provided that (.*)", text) == [r"$\lambda > 0$."]
    assert r"\boxed{\lambda \mid x \sim \mathrm{Gamma}(a + x, b + 1)}" in text


def test_a_proportion_may_use_only_what_it_cites():
    @exercise("E")
    def partly(ex):
        a, b, rate, x, _, model = counts(ex)
        ex.show(joint(rate, given=x)).propto(rate ** (a + x - 1) * exp(-(b + 1) * rate), rate, by=model)

    (failure,) = partly.verify().failures(Settings(strict=True))
    assert "`by` is not enough" in failure.explain() and "Gamma" in failure.outcome.message


def test_a_constant_is_dropped_and_the_variable_is_named_where_the_page_would_not_show_it(page):
    def write(ex):
        m, t = ex.scalar("m"), ex.scalar("t")
        ell = ex.let(r"\ell", log(pdf(law("N", m, 1), t)), of=m)
        ex.show(ell(m)).eq_plus_const(-((t - m) ** 2) / 2, m).eq(t * m - m**2 / 2)
        ex.show(argmax(ell(m), m)).eq(t)
        ex.show(exp(-((t - m) ** 2))).propto(exp(2 * t * m - m**2), m)
        ex.wrong(exp(-((t - m) ** 2))).propto(exp(2 * t * m - m**2), t)
        ex.wrong(ell(m)).eq_plus_const(t * m, m)

    text = page(write)
    assert text.count(r"+ \mathrm{const}") == 3 and r"\propto_{m}" in text and r"\propto_{t}" in text


def test_independent_copies_and_a_range_are_said_as_a_person_would(page):
    def write(ex):
        n, i, p = ex.size("n"), ex.index("i"), ex.scalar("p", Interval.open(0, 1))
        y = ex.family("y", i, random=True)
        ex.assume(y[i]).sim(law("Bernoulli", p), iid=True)
        assert ex.show(summation(y[i], i, n)).sim(law("Binomial", n, p))
        ex.wrong(summation(y[i], i, n)).sim(law("Binomial", n + 1, p))
        ex.show(p**2).lt(p)

    text = page(write)
    assert r"Let $p \in (0, 1)$" in text and r"y_i \overset{\text{iid}}{\sim} \mathrm{Bernoulli}(p)" in text


def test_copies_with_a_random_parameter_are_independent_given_it(page):
    def write(ex):
        p, y = ex.scalar("p", random=True), ex.family("y", i := ex.index("i"), random=True)
        ex.assume(p).sim(law("Beta", 1, 1))
        ex.assume(y[i]).sim(law("Bernoulli", p), iid=True)
        assert ex.show(E(y[1] * y[2])).eq(Rational(1, 3))
        ex.wrong(E(y[1] * y[2])).eq(Rational(1, 4))

    page(write)


def test_events_and_integrals(page):
    def write(ex):
        A, B = ex.event("A"), ex.event("B")
        ex.show(P(A | B)).eq(P(A) + P(B) - P(A & B))
        ex.wrong(P(A, given=B)).eq(P(A))
        t, s, x = ex.scalar("t"), ex.scalar("s", positive=True), ex.scalar("x", random=True)
        ex.assume(x).sim(law("Exponential", 1))
        ex.show(P(x > s)).eq(integral(exp(-t), t, s, oo)).eq(bracket(-exp(-t), t, s, oo)).eq(exp(-s))

    text = page(write)
    assert "Let $A, B$ be events" in text and r"P(A \mid B)" in text


def test_a_law_by_its_density_a_mixture_and_a_variable_of_sympys(page):
    def write(ex):
        t, x, w = ex.scalar("t"), ex.scalar("x", random=True), ex.scalar("w", random=True)
        f = ex.let("f", cases((2 * t, (t >= 0) & (t <= 1)), otherwise=0), of=t)
        ex.assume(x).sim(f)
        ex.show(E(x)).eq(Rational(2, 3))
        ex.assume(w).sim(law("N", 0, 1) / 2 + law("N", 2, 1) / 2)
        ex.show(E(w)).eq(1)
        ex.show(E(Poisson("K", 3) ** 2)).eq(12)

    assert r"x \sim f$" in page(write)


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda ex: ex.assume(ex.scalar("x")).sim(law("Bernoulli", 2)), "out of range"),
        (lambda ex: ex.assume(ex.scalar("x")).sim(law("Poisson", 2), iid=True), "needs a member"),
        (
            lambda ex: ex.assume(ex.scalar("x")).sim(ex.let("f", exp(-((t := ex.scalar("t")) ** 2)), of=t)),
            "integra",
        ),
        (lambda ex: ex.show(x := ex.scalar("x")).propto(x, 2 * x), "the symbol that varies"),
        (lambda ex: ex.show(x := ex.scalar("x")).eq_plus_const(x, x).le(x), "says nothing after"),
        (lambda ex: ex.scalar("x", (0, 1)), "`within` takes an interval"),
    ],
)
def test_what_is_no_law_or_no_claim_is_refused_at_its_line(write, said):
    with pytest.raises(SheetError, match=rf"test_sheet_probability.py:\d+: .*{said}"):
        exercise("E")(write).verify()


def test_the_example_of_the_manual(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "sheets.md").read_text(encoding="utf-8")
    (tmp_path / "counts.py").write_text(
        re.findall(r"(?s)```python\n(from sympy import exp.*?)```", manual)[0]
    )
    built = build(load(tmp_path / "counts.py"), tmp_path, Settings(strict=True, pdf=False))
    assert not built.failures and built.summary["proved"] == 4


def test_an_optimum_over_a_declared_range_asks_for_its_constraint(page):
    def write(ex, is_constrained=False):
        w = ex.scalar("w", nonnegative=True)
        ex.show(derive.min_over((w + 1) ** 2, w, subject_to=[w >= 0] * is_constrained)).eq(1)

    with pytest.raises(SheetError, match="as `subject_to`"):
        page(write)
    assert r"\min_{w \ge 0}" in page(lambda ex: write(ex, True))


def test_the_page_says_what_the_values_of_a_counterexample_to_a_law_are(page):
    def write(ex):
        count = ex.scalar("k", random=True)
        ex.assume(count).sim(law("Poisson", 3))
        ex.show(E(2 * count)).eq(6)
        ex.wrong(2 * count).sim(law("Poisson", 6))

    assert "as it is and under the claimed law" in page(write)
