"""Steps that need earlier equations and what their densities mean: each true one beside its near miss."""

import pytest

from derive.document import check_text

PAGES = {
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
        r"Let $y = c w + v$. $$ s = \langle (y - c w)^2 \rangle_{r(w)} = "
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
