"""What is inferred holds only as far as the words go: each true step beside a false one."""

import pytest

from derive.document import check_text

LAW = r"Let $U \sim \mathrm{Exp}(c)$. "
CDF = r"$$ F_U(u) = 1 - e^{-c u} $$"
ABS = r"$$ s = |u| = u $$"
FACTORS = r"$$ p(d_1, \dots, d_m \mid \theta) = \prod_{j=1}^m p(d_j \mid \theta) $$"
NORMAL = r"Let $U \sim N(0, 1)$. $$ E[U] = 0 $$ "
SECOND_MOMENT = r"$$ s = E[U^2] = 1 $$"
SYMMETRIC = r"Let $A$ be symmetric. $$ A^T A = A A $$ "
AREA = r"Then $$ s = \int_0^? g(u) du = ?^2 $$"
VALUE = r"Then $$ s = g(?) = 2 (?) $$"
PAGES = {
    "a formula off its support": (LAW + CDF + r" So $$ s = F_U(?) = 1 - e^{-(?) c} $$", "2", "-2"),
    "a formula off its bound": (r"For $u > 0$, $$ g(u) = 3 u $$ So $$ s = g(?) = 3 (?) $$", "2", "-2"),
    "a formula under a wider integral": (
        r"Let $$ f(u) = 2 u $$ for $0 < u < 1$. Then $$ s = \int_0^? f(u) du = ?^2 $$",
        "1",
        "3",
    ),
    "a special value of a letter with a superscript": (
        r"Take $$ \delta^{f} = 0 $$ In the next case $$ s = 0 + 0 ? \delta^{f} = \delta^{f} $$",
        "+",
        "-",
    ),
    "a superscript 0 in a definition": (
        r"We let $h_i = h_i^{\{0\}}$. So $$ s = q (h_i - h_{i - 1}) = q h_i - q h_{i ? 1} $$",
        "-",
        "+",
    ),
    "a letter above a line": (r"Let $s / c = a + b$. So $$ t = s^2 = c^2 (a ? b)^2 $$", "+", "-"),
    "a definition of a transpose": (r"Let $$ u^T = v^T A $$ Then $$ s = u^T w = w^T ? v $$", "A^T", "A"),
    "a function of a square": (r"Let $g(\sigma^2) = 2 \sigma^2$. So $$ s = g(3) = ? $$", "6", "18"),
    "a bold capital with a label": (
        r"$$ t = \mathbf{x}^\alpha + \mathbf{x}^\beta $$ "
        r"$$ s = (\mathbf{A}^\alpha \mathbf{A}^\beta)^T = ? $$",
        r"(\mathbf{A}^\beta)^T (\mathbf{A}^\alpha)^T",
        r"(\mathbf{A}^\alpha)^T (\mathbf{A}^\beta)^T",
    ),
    "a word before an operand is a function": (
        r"$$ s = n \lg n + \lg (a + b) = ? + n \lg n $$",
        r"\lg (b + a)",
        r"\lg a + \lg b",
    ),
    "a word takes in the number after it": (
        r"$$ s = b + \operatorname{logit} 2 a = ? + b $$",
        r"\operatorname{logit} 2 a",
        r"2 \operatorname{logit} a",
    ),
    "a word before braces": (
        r"$$ s = b + \mathrm{relu}\{2 a\} = ? + b $$",
        r"\mathrm{relu}\{2 a\}",
        r"2 \, \mathrm{relu}\{a\}",
    ),
    "a transform": (
        r"$$ s = b + \mathcal{F}\{u v\} = ? + b $$",
        r"\mathcal{F}\{u v\}",
        r"u \, \mathcal{F}\{v\}",
    ),
    "a letter that stands before brackets only": (r"$$ s = T (n + 1) + T (n - 1) = ? $$", "2 n T", "T (2 n)"),
    "an upright differential": (r"$$ s = b + ?(x y) = b + x \, ? \, y $$", "c", r"\mathrm{d}"),
    "a composition": (r"$$ s = b + ? \circ g = b + g \circ ? $$", "u", "f"),
    "a word that stands alone is a quantity": (
        r"Let $\mathrm{SE} = 2 c$. $$ s = \mathrm{SE} \, a + \mathrm{SE} \, b = \mathrm{SE} (a ? b) $$",
        "+",
        "-",
    ),
    "a result in the other case": (
        r"For $u > 0$, $$ v = |u| = u $$ For ?, $$ s = v - u = 0 $$",
        "$u > 1$",
        "$u < 1$",
    ),
    "a law once the text turns away": (
        LAW + r"$$ E[U] = 1/c $$ ?, $$ s = E[U^2] = 2/c^2 $$",
        "Next",
        "In general",
    ),
    "independence once the text turns away": (
        r"Let $U$ and $V$ be independent. $$ E[U V] = E[U] E[V] $$ For ? variables, $$ s = Cov(U, V) = 0 $$",
        "these",
        "dependent",
    ),
    "a result of an earlier law": (
        LAW + r"Then $$ E[U] = 1/c $$ Let $? \sim N(0, 1)$. $$ s = 2 E[U] = 2/c $$",
        "V",
        "U",
    ),
    "a point that was put below zero": (LAW + r"Suppose $u ? 0$. $$ v = 2 u $$ Then " + CDF, ">", "<"),
    "a point that was given a value": (LAW + r"Let $u = ?$. Then " + CDF, "3", "-3"),
    "any point": (LAW + r"Then for ?, " + CDF, "$u > 0$", "any $u$"),
    "a bound in a finished sentence": (r"? $u > 0$. Its value is " + ABS, "Suppose", "It grows for"),
    "a bound that is only mentioned": (r"? $u > 0$. Thus " + ABS, "Let", "Half of the time"),
    "a range in a finished sentence": (r"It decays, and $?$. Thus " + ABS, "0 < u < 1", "-1 < u < 1"),
    "a bound before a new value": (r"Let $u > 0$. Set $$ ? = -v^2 $$ So " + ABS, "w", "u"),
    "a bound before a new range": (r"Let $u > 0$. $$ v = 2 u $$ For $? \in [-1, 1]$, " + ABS, "w", "u"),
    "a theorem that is one inequality": (
        "**Theorem:** ?\n\n**Proof:** $$ 2 v \\le 2 $$",
        r"Let $v \le 1$. Then $w < 3$.",
        r"$v \le 1$.",
    ),
    "independence of others": (r"The ? are independent, so " + FACTORS, "$d_j$", "increments"),
    "independence given more": (
        r"The $d_j$ are independent given ?, so " + FACTORS,
        r"$\theta$",
        r"$\theta$ and $z$",
    ),
    "an inclusion and other events": (
        r"If $C \subseteq D$ then $$ P(C) \le P(D) $$ ? $$ s = P(C \cap D) = P(C) $$",
        "Also",
        "For disjoint events",
    ),
    "a letter tied under a density": (r"Let $v = 2 ?$. $$ s = \int v \, p(u) du = v $$", "w", "u"),
    "an entry under a mean": (r"$$ s = E_{q(z)}[?^2] = E_{q(z)}[?]^2 $$", "c_k", "z_k"),
    "a letter tied in a proportion": (
        r"Let $k = ?^2$. $$ p(w \mid d) \propto k \, p(d \mid w) p(w) $$",
        "d",
        "w",
    ),
    "a likelihood that loses a factor": (
        r"Let $$ p(d \mid w) = w e^{-w d} $$ As a function of $?$, $$ p(d \mid w) \propto e^{-w d} $$",
        "d",
        "w",
    ),
    "one q for two letters": (r"$$ s = E_{q(z)}[2 z] = 2 E_{q(?)}[?] $$", "z", "w"),
    "a law that moves under a derivative": (
        r"$$ s = \nabla_w E_{p(u \mid ?)}[2 w g(u)] = 2 E_{p(u \mid ?)}[g(u)] $$",
        "c",
        "w",
    ),
    "a chance given one of its letters": (
        r"$$ s = P(u < v \mid u) = ? $$",
        r"1 - P(u \ge v \mid u)",
        r"P(u < v \mid u)^2",
    ),
    "another distribution function": (
        r"Let $\Phi$ be the ? cdf. Hence $$ \Phi(u) = 1 - \Phi(-u) $$",
        "normal",
        "empirical",
    ),
    "a bar that is no expectation": (
        r"Let $\bar{u}$ be the ? mean. $$ s = E[u - \bar{u}] = 0 $$",
        "true",
        "sample",
    ),
    "a bar that varies with an entry": (
        r"$$ s = \frac{\partial}{\partial u_k} (u_k - \bar{?})^2 = 2 (u_k - \bar{?}) $$",
        "v",
        "u",
    ),
    "a norm that varies with an entry": (
        r"$$ s = \frac{\partial}{\partial u_k} u_k \|?\| = \|?\| $$",
        "v",
        "u",
    ),
    "a letter that gives the variable": (r"Let $? = v / 2$. $$ s = \frac{d}{du} (v u) = v $$", "w", "u"),
    "a dependence after the display": (
        r"$$ s = \frac{d}{du} (u v) = v $$ where $v$ is a function of $?$.",
        "w",
        "u",
    ),
    "a complex letter after the display": (r"$$ s = |z|^2 = z^2 $$ for ? $z$.", "real", "complex"),
    "a letter that is called complex": (r"Let $z$ be a ? number. $$ s = |z|^2 = z^2 $$", "real", "complex"),
    "the engineers' imaginary unit": (r"$$ s = |1 + ? w|^2 = (1 + ? w)^2 $$", "c", "j"),
    "letters that need not commute": (
        r"Let $u$ and $v$ be ?. $$ s = u v u^{-1} = v $$",
        "positive",
        "elements of a group",
    ),
    "a letter before two brackets": (r"$$ s = c (u + h) - c (v + h) = ? $$", "(u - v) c", "c (u - v)"),
    "a function by custom": (
        r"$$ s = b + F (u + v) = b + ? $$",
        "F (v + u)",
        "2 F (u/2 + v/2)",
    ),
    "the distribution function of the law just named": (
        r"$Z$ is a ? variable and $\Phi$ is the corresponding CDF. $$ s = \Phi(u) + \Phi(-u) = 1 $$",
        "standard normal",
        "Poisson",
    ),
    "a bound after the display": (LAW + CDF + " for $u ? 0$.", ">", "<"),
    "an equation that picks out a point": (r"? $$ g(u) = u $$ Then $$ s = g(2) = 2 $$", "Define", "We solve"),
    "the density of another letter": (r"Let $$ p(u) = 2 u $$ So $$ s = p(?) = 2 ? $$", "u_0", "v"),
    "what a theorem claims in words": (
        "**Theorem:** ?\n\n**Proof:** $$ s = A - A^T = 0 $$",
        "Let $A$ be symmetric. Then it has real eigenvalues.",
        "Let $A$ be square. Then $A$ is symmetric.",
    ),
    "what a theorem claims without a then": (
        "**Theorem:** ? $E[U] = 0$.\n\n**Proof:** $$ s = E[U^2] = \\mathrm{Var}(U) $$",
        "Suppose",
        "The mean is",
    ),
    "a step that is not small": (r"For ? $h$, $$ s = 1 + h^3 = 1 + O(h^2) $$", "small", "large"),
    "a count of small steps": (r"Let $T = ? h$. $$ s = 1 + n h^2 = 1 + O(h^2) $$", "m", "n"),
    "a law and then any variable": (
        NORMAL + r"Now let $?$ be any random variable. " + SECOND_MOMENT,
        "V",
        "U",
    ),
    "a law and then every variable": (NORMAL + r"For every random variable $?$, " + SECOND_MOMENT, "V", "U"),
    "a law and then one in words": (NORMAL + r"If $U$ is ?, then " + SECOND_MOMENT, "normal", "exponential"),
    "a law and then a name for another": (
        NORMAL + r"For a ? variable $U$, " + SECOND_MOMENT,
        "Gaussian",
        "Poisson",
    ),
    "a law and then a new letter": (
        NORMAL + r"Let $U$ be ?. " + SECOND_MOMENT,
        "as above",
        "the count of heads",
    ),
    "a property and then any matrix": (SYMMETRIC + r"Let $?$ be any matrix. $$ C = A - A^T = 0 $$", "B", "A"),
    "a property and then another": (SYMMETRIC + r"Let $A$ be ?orthogonal. $$ C = A^2 = I $$", "also ", ""),
    "a property and then its denial": (
        SYMMETRIC + r"If $?$ is not symmetric, $$ C = A - A^T = 0 $$",
        "B",
        "A",
    ),
    "independence and then any two": (
        r"Let $U$ and $V$ be independent. $$ E[U V] = E[U] E[V] $$ "
        r"Let $?$ be any two. $$ s = Cov(U, V) = 0 $$",
        "X, Y",
        "U, V",
    ),
    "a value and then any": (r"Let $u = 3$. $$ v = 2 u = 6 $$ For any $?$, $$ s = u^2 = 9 $$", "w", "u"),
    "a definition and then any": (
        r"Let $$ v = 2 u $$ Let $?$ be any number. $$ s = v - 2 u = 0 $$",
        "w",
        "v",
    ),
    "an interval after an inline formula": (r"Let $g(u) = 2 u$ on $[0, 1]$. " + AREA, "1", "3"),
    "a bound after an inline formula": (r"Let $g(u) = 2 u$ for $0 < u < 1$. " + AREA, "1", "3"),
    "a bound before an inline formula": (r"For $0 < u < 1$, let $g(u) = 2 u$. " + AREA, "1", "3"),
    "an interval after a display": (r"Let $$ g(u) = 2 u $$ on the interval $(0, 1]$. " + AREA, "1", "3"),
    "an interval before a display": (r"On $[0, 2]$, we have $$ g(u) = 2 u $$ " + AREA, "2", "3"),
    "a member of an interval": (r"Let $$ g(u) = 2 u $$ for $u \in [0, 1]$. " + AREA, "1", "3"),
    "a half line": (r"Let $$ g(u) = 2 u $$ on $[0, \infty)$. " + VALUE, "3", "-3"),
    "an if after a display": (r"Let $$ g(u) = 2 u $$ if $u > 0$. " + VALUE, "3", "-3"),
    "a list of values": (r"Let $$ g(u) = 2 u $$ for $u = 1, 2, 3$. " + VALUE, "2", "6"),
    "a range in words": (r"Let $$ g(u) = 2 u $$ for ? $u$. $$ s = g(3) = 6 $$", "all", "even"),
    "a place in words": (r"Let $$ g(u) = 2 u $$ ?. $$ s = g(3) = 6 $$", "in this model", "near zero"),
    "a fixed value beside its variable": (
        r"Let $U \sim N(0, 1)$. ? $$ s = E[u] = 0 $$",
        "So",
        "For fixed $u$,",
    ),
    "an operator on a product": (
        r"Let $D$ be the ?. $$ s = D (u v) = (D u) v $$",
        "slope",
        "difference operator",
    ),
    "a letter that passes an operator": (r"With the lag ? $L$, $$ s = u L v = v L u $$", "of", "operator"),
    "a function that stands alone too": (
        r"Let $? : \mathbb{R} \to \mathbb{R}$. $$ s = g (u + h) - g = g u + g h - g $$",
        "f",
        "g",
    ),
    "an order of growth": (r"$$ s = \Theta(?) - \Theta(?) = 0 $$", "w", "n"),
    "strings": (r"Let $u$ and $v$ be ?. They are long. So $$ w = u v = v u $$", "lengths", "strings"),
    "members of a group": (r"Let $G$ be a ? and $u, v \in G$. $$ s = u v u^{-1} = v $$", "field", "group"),
    "sets": (r"Let $A$ and $B$ be ?. $$ C = A - (A - B) = B $$", "matrices", "finite sets"),
    "a complex letter further back": (
        r"Let $z$ be ?. It is small. So $$ s = |z|^2 = z^2 $$",
        "real",
        "complex",
    ),
    "a dependence further back": (
        r"Let $v$ depend on $?$. That matters. So $$ s = \frac{d}{du} (u v) = v $$",
        "w",
        "u",
    ),
    "a subscript that varies": (r"$$ s = \frac{d}{dt} (c_? t) = c_? $$", "w", "t"),
    "a subscript that is random": (r"$$ s = E[c_? u] = c_? E[u] $$", "w", "u"),
    "a mean over one of two letters": (
        r"Let $u \sim N(0, 1)$ and $v \sim N(0, 1)$. $$ s = E_u[u + ?] = 0 $$",
        "u",
        "v",
    ),
    "another base": (r"Logarithms are to base ?. So $$ s = \log(e^u) = u $$", "$e$", "2"),
    "a law and then a density": (NORMAL + r"Suppose $?$ has the density $g$. " + SECOND_MOMENT, "V", "U"),
    "a law and then another of its family": (
        NORMAL + r"If $?$ is normal with mean 3, " + SECOND_MOMENT,
        "V",
        "U",
    ),
    "a law of a family and then any sample": (
        r"Let $U_i \sim N(0, 1)$. $$ E[U_i] = 0 $$ "
        r"Let $?_1, \dots, ?_n$ be any sample. $$ s = E[U_i^2] = 1 $$",
        "V",
        "U",
    ),
    "a premise and then all matrices": (
        r"Suppose $A B = B A$. $$ (A B)^2 = A^2 B^2 $$ For ? matrices $A$ and $B$, $$ C = A B - B A = 0 $$",
        "these",
        "all",
    ),
    "the domain of a map": (r"Let $g : [0, 1] \to \mathbb{R}$ be $$ g(u) = 2 u $$ " + AREA, "1", "3"),
    "a bound after a comma": (r"Let $g(u) = 2 u$, $0 < u < 1$. " + AREA, "1", "3"),
    "a bound that is beyond reading": (r"Let $g(u) = 2 u$ for $|?| < 1$. $$ s = g(3) = 6 $$", "c", "u"),
    "a bound on an index": (r"Let $a_i = 2 i$ for $i \le 3$. $$ s = a_? = 2 (?) $$", "2", "5"),
    "a letter with an imaginary part": (r"Let $z = a + ? b$. $$ s = |z|^2 = z^2 $$", "c", "i"),
    "a bar that is no mean": (
        r"Let $\bar{u}$ be the ?. $$ s = \sum_{i=1}^n (u_i - \bar{u}) = 0 $$",
        "mean",
        "median",
    ),
}


def verdicts(page):
    return [str(step.verdict) for step in check_text(page, "page.md").steps]


@pytest.mark.parametrize(("page", "true", "false"), PAGES.values(), ids=PAGES)
def test_the_true_step_follows_and_its_neighbour_does_not(page, true, false):
    assert verdicts(page.replace("?", true))[-1] == "follows"
    assert verdicts(page.replace("?", false))[-1] != "follows"


@pytest.mark.parametrize(("density", "verdict"), [("c e^{-c u}", "follows"), ("2 c e^{-2 c u}", "unknown")])
def test_a_density_that_its_law_denies_is_no_premise(density, verdict):
    assert verdicts(f"{LAW}$$ f_U(u) = {density} $$") == [verdict]


@pytest.mark.parametrize(("words", "verdict"), [("Let $k$ be negative.", "unknown"), ("", "suspect")])
def test_a_negative_letter_is_not_taken_to_be_positive(words, verdict):
    assert verdicts(words + r" $$ s = \int_0^1 |k u| du = -\frac{k}{2} $$")[-1] == verdict


@pytest.mark.parametrize(("base", "verdict"), [("$e$", "proved"), ("2", "unknown")])
def test_a_logarithm_of_a_number_heeds_the_base_that_the_text_names(base, verdict):
    assert verdicts(f"Logarithms are to base {base}. " + r"$$ s = \log e = 1 $$")[-1] == verdict


def test_a_sentence_past_the_limit_still_says_what_stands_at_its_end():
    page = "Let $c$ be" + " very" * 400 + r" small, and let $A$ be ?. $$ B = A - A^T = 0 $$"
    assert verdicts(page.replace("?", "symmetric"))[-1] == "follows"
    assert verdicts(page.replace("?", "square"))[-1] != "follows"


def test_a_chance_of_more_events_than_the_limit_is_unknown():
    events = [f"A_{{{k}}}" for k in range(41)]
    union, total = r" \cup ".join(events), " + ".join(f"P({event})" for event in events)
    assert verdicts(f"$$ s = P({union}) = {total} $$")[-1] == "unknown"


def test_a_chance_in_the_middle_of_a_chain_is_worked_out_and_not_defined():
    page = r"So $$ P(M = 1) = P(|Y| \ge c) = P(|m + Z| \ge c) = P(m + Z \le -c) - P(m + Z \ge c) $$"
    assert verdicts(page) == ["stated", "unknown", "unknown"]


@pytest.mark.parametrize("left", [r"\max_{W} Q", r"\Pr\{A\} B", "w_k", "g(w)"])
def test_any_left_side_may_have_a_range_in_its_sentence(left):
    report = check_text(rf"For $k > 0$, $$ {left} = c $$ So $$ s = 2 (a + b) = 2 a + 2 b $$", "page.md")
    assert not report.warnings and str(report.steps[-1].verdict) == "follows"
