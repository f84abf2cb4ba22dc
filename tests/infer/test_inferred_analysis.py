"""Integrals, laws and densities without directives: each true step beside its near miss."""

import pytest

from derive.document import check_text

GAMMA = r"Let $X \sim \mathrm{Gamma}(a, b)$. Then"
PAGES = {
    "Bayes' rule": (r"$$ p(x \mid y) = \frac{p(y \mid x) p(x)}{p(?)} $$", "y", "x"),
    "a marginal": (r"$$ s = \int p(x \mid y) p(y) \, dy = p(?) $$", "x", r"x \mid y"),
    "a complement": (r"$$ s = \Pr(X > c) = 1 - \Pr(X ? c) $$", r"\le", r"\ge"),
    "an unknown integrand": (
        r"$$ s = \int_0^1 (a x + f(x)) dx = \frac{a}{?} + \int_0^1 f(x) dx $$",
        "2",
        "3",
    ),
    "a series": (r"$$ \sum_{k=?}^\infty \frac{x^k}{k!} = e^x $$", "0", "1"),
    "an optimum": (r"$$ \arg\min_w ? (w - a)^2 = \arg\min_w (w - a)^2 $$", "2", "-"),
    "a moment of a law": (GAMMA + r" $$ E[X] = \frac{a}{?} $$", "b", "b^2"),
    "f_X is the density of X": (GAMMA + r" $$ E[X] = \int_\mathcal{X} ? f_X(x) \, dx $$", "x", "x^2"),
    "another region": (GAMMA + r" $$ E[X] = \int_? x f_X(x) \, dx $$", r"\mathcal{X}", "A"),
    "a parameter is in range": (r"$$ X \sim \mathrm{Exp}(c) $$ So $$ \sqrt{?^2} = ? $$", "c", "d"),
    "a density in its support": (
        r"$$ s = \mathrm{Gam}(x; a, b) = \frac{b^a}{\Gamma(a)} x^{?} \exp[-b x] $$",
        "a - 1",
        "a",
    ),
    "a mass in its support": (
        r"$$ s = 2 \mathrm{Poiss}(y; c) = 2 \frac{c^{y} \exp[?]}{y!} $$",
        "-c",
        "-2 c",
    ),
    "a definition makes a letter vary": (
        r"Let $g = ?$. $$ s = \int_0^1 x g \, dx = \frac{g}{2} $$",
        "2 c",
        "2 x",
    ),
    "a substitution that is named in words": (
        r"With $u = x / 2$ and $x = 2u$, $$ s = \int_0^1 u \, d(2u) = ? \int_0^1 u \, du $$",
        "2",
        "",
    ),
    "a prime on a function that an optimum used first": (
        r"$$ m = \arg\max_x g(x) $$ $$ g(x) = x - x^4 $$ Thus $$ g''(x) = ? x^2 $$",
        "-12",
        "-4",
    ),
    "a derivative that is used before its function": (
        r"$$ s = g'(1) $$ where $$ g(x) = x^4 $$ Thus $$ 2 s = ? $$",
        "8",
        "2",
    ),
    "the row after a slope that is set to 0": (
        r"$$ g(x) = x^2 - a x $$ Setting the slope to zero, $$ g'(x) = 0 = 2x - a \\ 0 = 4x - ? a $$",
        "2",
        "4",
    ),
    "a positive real": (r"Let $c \in \mathbb{R}?$. Then $$ s = 2 \sqrt{c^2} = 2 c $$", "_{>0}", ""),
    "the point of f_X is in the support": (
        GAMMA + r" $$ f_X(x) = \frac{b^a x^{a - 1} e^{?}}{\Gamma(a)} $$",
        "-bx",
        "-x",
    ),
    "cases speak of points outside the support": (
        r"Let $X \sim \mathrm{Exp}(c)$. Then"
        r" $$ f_X(x) = \begin{cases} ? & x < 0 \\ c e^{-cx} & \text{otherwise} \end{cases} $$",
        "0",
        "1",
    ),
    "words put the point outside the support": (
        r"Let $X \sim \mathrm{Exp}(c)$. $$ E[X] = 1/c $$ For $x ? 0$ we get $$ F_X(x) = 1 - e^{-cx} $$",
        ">",
        "<",
    ),
    "a condition reaches past the support": (
        r"Let $X \sim \mathrm{Uniform}(0, 2)$. Then $$ f_X(x) = \frac12, \quad x \in [0, ?] $$",
        "2",
        "3",
    ),
    "a condition says that it holds everywhere": (
        r"Let $X \sim \mathrm{Uniform}(0, 2)$. Then $$ f_X(x) = \frac12 ? $$",
        "",
        r"\quad \text{for all } x \in \mathbb{R}",
    ),
    "an integral of a real power runs upwards": (
        r"Let $a \in \mathbb{R}_{>0}$. $$ s = \int_0^x t^a \, dt = \frac{x^{a + 1}}{?} $$",
        "a + 1",
        "a",
    ),
    "a recalled definition": (
        r"Recall that $$ B(u, v) = \frac{\Gamma(u) \Gamma(v)}{\Gamma(u ? v)} $$",
        "+",
        "",
    ),
    "a function that is defined as usual keeps its meaning": (
        r"Define $$ \mathrm{erf}(z) = ? \int_0^z e^{-t^2} dt $$"
        r" Then $$ s = c \lim_{z \to \infty} \mathrm{erf}(z) = c $$",
        r"\frac{2}{\sqrt{\pi}}",
        r"\frac{1}{\sqrt{\pi}}",
    ),
    "a special function of a lone letter": (r"$$ s = \Phi(z) + \Phi(?) = 1 $$", "-z", "z"),
    "a moment from the generating function": (r"Thus $$ E[X^3] = M_X?(0) $$", "'''", "''"),
    "the skewness": (r"Let $X \sim \mathrm{Exp}(c)$. Then $$ \mathrm{Skew}(X) = ? $$", "2", "2 c"),
    "the mode": (
        r"Let $X \sim N(m, S)$ for a vector $m \in \mathbb{R}^n$. Then $$ \mathrm{mode}(X) = ? $$",
        "m",
        "2 m",
    ),
    "a body of parameters": (
        r"Let $X \sim \mathrm{Unif}(a, b)$. So $$ s = \int_a^c \frac{1}{b - ?} dz = \frac{c - a}{b - ?} $$",
        "a",
        "y",
    ),
    "one improper integral becomes another": (
        r"$$ s = \int_0^\infty 2 e^{t x} e^{-x^2 / c} dx = 2 \int_0^\infty e^{? x - x^2 / c} dx $$",
        "t",
        "2 t",
    ),
    "convergence forces no letter to 0": (
        r"$$ s = \sum_{k=0}^\infty 2 c ? = 2 \sum_{k=0}^\infty c r^k $$",
        "r^k",
        "",
    ),
    "a generating function is taken where it exists": (
        r"Let $X \sim \mathrm{Exp}(c)$. Then $$ M_X(t) = \frac{c}{c ? t} $$",
        "-",
        "+",
    ),
    "a column that is listed in a row": (
        r"Let $r = [r_1, \ldots, r_k]$ be a random vector and $a = [a_1, \ldots, a_k]$, with"
        r" $$ r \sim \mathrm{Dir}(a) $$ Then $$ s = E[r_i] = \frac{a_i}{\sum_{j=?}^k a_j} $$",
        "1",
        "2",
    ),
    "a body without its variable": (r"$$ s = \int_0^1 ? \, dx = ? $$", "2", "y"),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_step_follows_and_its_near_miss_does_not(name):
    page, true, false = PAGES[name]
    shown, missed = (check_text(page.replace("?", part), "page.md").steps[-1] for part in (true, false))
    assert shown.verdict in ("follows", "proved")
    assert missed.verdict not in ("follows", "proved", "tested")


@pytest.mark.parametrize(("value", "is_shown"), [("a + b", True), ("a - b", False)])
def test_a_display_after_where_serves_the_one_before_it(value, is_shown):
    page = f"$$ s = x a + x b + y = x c + y $$ where the coefficient is $$ c = {value} $$"
    _, step, definition = check_text(page, "page.md").steps
    assert (step.verdict == "follows") == is_shown
    assert definition.verdict == "stated"


def test_no_flag_rests_on_the_parameters_of_a_law():
    page = r"Let $X \sim \mathrm{Gamma}(a, b)$. Then $$ s = E[c X] + c = c a b + c $$"
    assert check_text(page, "page.md").steps[-1].verdict == "unknown"


@pytest.mark.parametrize(
    ("step", "true", "false"),
    [
        (r"\int_0^\infty c x e^{-a x} dx = \frac{c}{?}", "a^2", "a"),
        (r"\int_0^b (x + c) dx = ? + c b", r"\frac{b^2}{2}", "b^2"),
    ],
)
def test_a_slip_in_an_integral_between_limits_is_mended(step, true, false):
    right, wrong = (
        check_text(f"$$ s = {step.replace('?', x)} $$", "page.md").steps[-1] for x in (true, false)
    )
    assert right.verdict != "suspect"
    assert wrong.verdict == "suspect" and wrong.outcome.repair.advice.startswith(f"with `{true}`")


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        (r"c \sum_{k=0}^\infty r^{2k}", r"\frac{c}{1 - r^2}", r"\frac{c}{1 + r^2}"),
        (r"\sum_{k=1}^\infty k (1 - p)^{k-1} p", r"\frac{1}{p}", r"\frac{1}{p^2}"),
        (r"\int_0^\infty e^{t x} c e^{-c x} \, dx", r"\frac{c}{c - t}", r"\frac{c}{c + t}"),
    ],
)
def test_a_geometric_series_and_an_exponential_are_taken_to_die_away(left, right, wrong):
    for value, verdict in ((right, "follows"), (wrong, "suspect")):
        assert str(check_text(f"$$ s = {left} = {value} $$", "page.md").steps[-1].verdict) == verdict


@pytest.mark.parametrize(
    "page",
    [
        r"For $r > 1$, $$ \sum_{k=0}^\infty r^k = \frac{1}{1 - r} $$",
        r"Let $r = 2$. So $$ \sum_{k=0}^\infty r^k = \frac{1}{1 - r} $$",
        r"So $$ \int_0^\infty e^{c x} \, dx = -\frac{1}{c} $$",
    ],
)
def test_what_the_text_makes_grow_is_not_taken_to_die_away(page):
    assert str(check_text(page, "page.md").steps[-1].verdict) == "unknown"
