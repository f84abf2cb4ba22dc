"""Steps that need earlier equations and what their densities mean: each true one beside its near miss."""

import pytest

from derive import typeset
from derive.document import check_text

SAMPLE = r"Let $d = \{d_1, \dots, d_m\}$, where $d_j \sim \mathrm{Exp}(c)$. "
PRODUCT = r"$$ s = p(d \mid c) = \prod_{j=1}^m p(d_j \mid c) $$"
PAGES = {
    "the mean of a function": (r"$$ s = E[g(U)] = \sum_u g(?) f_U(u) $$", "u", "2 u"),
    "a likelihood in the parameter of its law": (
        r"Let $k \sim \mathrm{Poiss}(c)$ and $$ p(k \mid c) = c^k e^{-c} / k! $$ "
        r"So $$ p(k \mid c) \propto c^k e^{?} $$",
        "-c",
        "-2 c",
    ),
    "a premise that always holds": (r"Assume that $$ p(x, z) = p(?) p(z) $$", r"x \mid z", "x"),
    "an unchecked row is not undone by the next": (
        r"$$ E[E[U \mid V]] = ? \sum_u u \Pr(U = u) = E[U] $$",
        "",
        "2",
    ),
    "means that are ordered are numbers": (r"$$ E(U) + 1 ? E(U) + 2 $$", r"\le", ">"),
    "what is compared is no event": (r"$$ t = P(U \cap B) $$ $$ s = P(U > 1) = ? $$", r"1 - P(U \le 1)", "0"),
    "an inclusion in words": (r"Suppose $C \subseteq D$, so $$ P(?) \le P(D) $$", "C", r"C^c"),
    "an inclusion as antecedent": (r"$$ ? \Rightarrow P(C) \le P(D) $$", r"C \subseteq D", r"D \subseteq C"),
    "an inclusion that is denied": (
        r"Suppose ? $C \subseteq D$, so $$ P(C) \le P(D) $$",
        "",
        "it is not so if",
    ),
    "two sums over values": (r"$$ s = E[U^2] = \sum_v \sum_u ? \Pr(U = u, V = v) $$", "u^2", "u v"),
    "the letters of a chance are no constants": (
        r"$$ s = P(U = u \mid V = v) = ? $$",
        "P(U = u, V = v) / P(V = v)",
        "P(U = u)",
    ),
    "chances summed over a condition": (
        r"$$ s = P(U = u) = \sum_v P(?) P(V = v) $$",
        r"U = u \mid V = v",
        r"V = v \mid U = u",
    ),
    "a complement shows events": (r"$$ s = P(A) = P(A \mid B) P(B) + P(A \mid B^c) P(?) $$", "B^c", "B"),
    "the parameter of a model": (r"$$ s = p_\theta(x, z) = p_\theta(x \mid z) p_?(z) $$", r"\theta", r"\phi"),
    "an entropy in bits": (
        r"Let $U \sim \mathrm{Bern}(1/2)$. $$ s = \log_2 4 + \mathrm{H}(U) = ? $$",
        "3",
        "2",
    ),
    "a formula under an integral": (
        r"Let $$ p(y \mid w) = w^2 y $$ and $$ p(w) = 3 w^2 $$ "
        r"Then $$ s = 5 \int_0^1 p(y \mid w) p(w) dw = ? y $$",
        "3",
        "4",
    ),
    "a formula that hides the variable of its integral": (
        r"Let $r = ? + 1$ and $$ p(y \mid w) = r w $$ Then $$ s = 2 \int_0^1 p(y \mid w) dw = r $$",
        "y",
        "w",
    ),
    "a letter that is defined by the variable of a mean": (
        r"Let $z = m + c ?$. $$ s = E_{q(u)}[c z] = c z $$",
        "a",
        "u",
    ),
    "a letter that is defined by the variable of a sum": (
        r"Let $g = ?^2$. $$ s = \sum_u g p(u) = g $$",
        "c",
        "u",
    ),
    "a slip and its undoing do not cancel": (
        r"$$ s = \mathcal{N}(y; m, v) = \frac{1}{\sqrt{2 \pi ?}} e^{-(y - m)^2 / (2 v)}"
        r" = (2 \pi v)^{-1/2} e^{-(y - m)^2 / (2 v)} $$",
        "v",
        "v^2",
    ),
    "independence of something else": (
        SAMPLE + "As the data are independent?, " + PRODUCT,
        "",
        " of the time",
    ),
    "a sample given what it causes": (
        r"The $d_j$ are independent, so $$ s = p(d_1, \dots, d_m \mid ?) = \prod_{j=1}^m p(d_j \mid ?) $$",
        r"\theta",
        "y",
    ),
    "a slip in the prior is no constant": (
        r"Let $$ p(w \mid y) = c w^y (1 - w)^a $$ So $$ p(w \mid y) \propto w^y (1 - w)^{?} $$",
        "a",
        "a - 1",
    ),
    "a sum over all values": (r"$$ s = \sum_z p(x \mid z) p(z) = p(?) $$", "x", r"x \mid z"),
    "a sum over some values": (r"$$ s = \sum_{z \in ?} p(x, z) = p(x) $$", r"\mathcal{Z}", "A"),
    "values of any sign": (r"$$ s = \sum_u ? \Pr(U = u) = E[|U|] $$", "|u|", "u"),
    "values that are no integers": (r"$$ s = \sum_u ? \Pr(U = u) \ge E[U] $$", "(u^2 + 1)", "u^2"),
    "an entropy as a sum": (r"$$ s = ? \sum_u p(u) \log p(u) = H(U) $$", "-", ""),
    "a mean of the letter that is summed over": (
        r"$$ s = \sum_z (z - ?)^2 p(z) = 0 $$",
        "z",
        "E[z]",
    ),
    "a primed variable": (
        r"$$ s = \sum_{z'} p(x \mid z') ? = p(x) $$",
        "p(z')",
        r"p(z' \mid z)",
    ),
    "a sum over the members of a set": (
        r"$$ s = \sum_{u_i \in G_j} c \, g(u_i, G_j) = ? \sum_{u_i \in G_j} g(u_i, G_j) $$",
        "c",
        "",
    ),
    "p of events": (r"$$ s = p(A \cup B) = p(A) + p(B) ? p(A \cap B) $$", "-", "+"),
    "an independent sample": (SAMPLE + "As the data are ?, " + PRODUCT, "independent", "not independent"),
    "a sample of which nothing is said": (SAMPLE + "? " + PRODUCT, "By independence,", "Then"),
    "a part of the sample": (SAMPLE + "By independence, " + PRODUCT.replace("^m", "^?"), "m", "k"),
    "a sample whose parameter is integrated out": (
        SAMPLE + r"Let $$ p(c) = e^{-c} $$ By independence, " + PRODUCT.replace("mid c", "mid ?"),
        "c",
        "a",
    ),
    "a formula up to a constant": (
        r"Let $$ p(w \mid a) = a w^2 $$ So $$ p(w \mid a) \propto w^? $$",
        "2",
        "3",
    ),
    "a letter that hides the variable": (
        r"Let $r = ? + 1$ and $$ p(w \mid a) = r w^2 $$ So $$ p(w \mid a) \propto w^2 $$",
        "a",
        "w",
    ),
    "u for U under a mean": (r"Let $U \sim N(m, v)$. $$ s = 2 E[(? - m)^2] = 2 v $$", "u", "w"),
    "Euler's number in an entropy": (r"$$ s = \log(2 \pi v) + ? = \log(2 \pi e v) $$", "1", "2"),
    "a product ends at a dot": (r"$$ s = \prod_{j=1}^m c \cdot a = c^m a? $$", "", "^2"),
    "a named density was given earlier": (
        r"Let $$ p(w) = \mathrm{Gam}(w; a, b) $$ "
        r"Then $$ s = 2 p(w) = 2 \frac{b^a}{\Gamma(a)} w^{?} e^{-b w} $$",
        "a - 1",
        "a",
    ),
    "a name for an integral of densities": (
        r"Define $$ Z = \int p(x \mid w) p(w) \, dw $$ Hence $$ Z \, p(w \mid x) = p(?) $$",
        "x, w",
        r"x \mid w",
    ),
    "p(u) is the density of U": (
        r"Let $U$ be a random variable. Then $$ s = E[U^2] = \int ? \, p(u) \, du $$",
        "u^2",
        "u",
    ),
    "what a mean is taken under is a density": (
        r"$$ s = \langle c + z \rangle_{q(z)} = ? + \int z q(z) \, dz $$",
        "c",
        "2 c",
    ),
    "a divergence of two functions": (
        r"$$ s = \int_\mathcal{T} u(t) \log \frac{u(t)}{v(t)} dt $$ Thus $$ s = \mathrm{KL}[?] $$",
        r"u \| v",
        r"v \| u",
    ),
    "the entropy of a density": (
        r"$$ s = \langle \log r(z) \rangle_{r(z)} = ? \mathrm{h}[r(z)] $$",
        "-",
        "",
    ),
    "the logarithm of a mean": (
        r"$$ \log \langle \frac{p(x, z)}{r(z)} \rangle_{r(z)} ? "
        r"\langle \log \frac{p(x, z)}{r(z)} \rangle_{r(z)} $$",
        r"\ge",
        r"\le",
    ),
    "a model does not take the variable out of a mean": (
        r"Let $y = c w + \epsilon$. $$ s = \langle (y - c w)^2 \rangle_{r(w)} = "
        r"\langle (y - c w)^2 \rangle_{?(w)} $$",
        "r",
        "u",
    ),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_step_follows_and_its_near_miss_does_not(name):
    page, true, false = PAGES[name]
    shown, missed = (check_text(page.replace("?", part), "page.md").steps[-1] for part in (true, false))
    assert shown.verdict in ("follows", "proved")
    assert missed.verdict not in ("follows", "proved", "tested")


def test_a_goal_with_a_proof_of_its_own_needs_no_unchecked_line():
    page = r"""**Theorem:** Let $U$ and $V$ be random variables. Then $$ E[U] = E[E[? \mid V]] $$
**Proof:** We have $$ E[E[? \mid V]] = \sum_{a \in A} g(a) = E[U] $$"""
    true, false = (check_text(page.replace("?", part), "page.md").steps[0] for part in ("U", "U V"))
    assert (true.verdict, true.outcome.cause) == ("follows", "proof")
    assert false.verdict == "unknown"


def test_a_goal_takes_no_later_case_in_any_reading():
    page = r"""**Theorem:** We have $$ p(x \mid y) = p(x) g(y) $$
**Proof:** Suppose that $$ p(x \mid y) = p(x) g(y) $$"""
    assert check_text(page, "page.md").steps[0].verdict == "unknown"


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (r"$$ s = E[U^2] = \sum_u u^2 \Pr(U = u) $$", "U has finitely many values"),
        (r"$$ s = \langle c + z \rangle_{q(z)} = c + \int z q(z) \, dz $$", "q is a density"),
        (r"Let $$ p(w \mid a; b) = a w^2 $$ So $$ p(w \mid a; b) \propto w^2 $$", "p(w | a; b) = aw²"),
    ],
)
def test_what_was_inferred_is_said_in_the_letters_of_the_page(page, said):
    outcome = check_text(page, "page.md").steps[-1].outcome
    assert list(map(typeset.hypothesis_text, outcome.uses)) == [said]
    assert not any("ξ" in typeset.text(condition) for condition in outcome.conditions)
