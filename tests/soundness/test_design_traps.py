"""The ways in which a prover of this kind is known to go wrong, each beside its sound neighbour."""

import pytest
from proving import proves, read

from derive.verify import verify

REGRESSION = r"let X \in R^{n \times p}; let y \in R^n"
SYMMETRIC = r"let A \in R^{n \times n} symmetric; let u, v \in R^n; let a, b \in R"
EIGENPAIRS = SYMMETRIC + "; assume A u = a u; assume A v = b v"
ORTHOGONAL = r"let U \in R^{n \times n} orthogonal"
PAIR = r"let x, y \in R random"

# A false claim, then a true one that differs in just what the trap is about.
TRAPS = {
    "n - 1 may be zero": (
        r"let x \in R; let n \in \mathbb{N}; assume (n - 1) x = 0 |- x = 0",
        r"let x \in R; let n \in \mathbb{N}; assume (n + 1) x = 0 |- x = 0",
    ),
    "n - p may be zero": (
        REGRESSION + r"; let s \in R; assume (n - p) s = 0 |- s = 0",
        REGRESSION + r"; let s \in R; assume (n - p) s = 0; assume p < n |- s = 0",
    ),
    "two eigenvalues may be equal": (
        EIGENPAIRS + " |- u^T v = 0",
        EIGENPAIRS + r"; assume a \ne b |- u^T v = 0",
    ),
    "an inverse in an unused definition need not exist": (
        REGRESSION + r"; let H = X (X^T X)^{-1} X^T; let b \in R^p; assume X b = 0 |- b = 0",
        REGRESSION + r"; assume X^T X invertible; let b \in R^p; assume X b = 0 |- b = 0",
    ),
    "a one-sided inverse is two-sided only if square": (
        r"let A \in R^{n \times m}; let B \in R^{m \times n}; assume A B = I |- B A = I",
        r"let A, B \in R^{n \times n}; assume A B = I |- B A = I",
    ),
    "two free indices may be equal": (
        ORTHOGONAL + " |- (U^T U)_{ij} = 0",
        ORTHOGONAL + r"; assume i \ne j |- (U^T U)_{ij} = 0",
    ),
    "a bound index may be captured": (
        r"let A \in R^{n \times n}; let r_j = \sum_{i=1}^n A_{ij} |- r_i = \operatorname{tr}(A)",
        r"let A \in R^{n \times n}; let r_j = \sum_{i=1}^n A_{ij} |- r_i = \sum_{k=1}^n A_{ki}",
    ),
    "a random factor cannot leave an expectation": (
        PAIR + " |- E[x y] = x E[y]",
        PAIR + r" |- E[x y \mid x] = x E[y \mid x]",
    ),
    "zero covariance does not factor higher moments": (
        PAIR + r"; assume \operatorname{Cov}(x, y) = 0 |- E[x^2 y] = E[x^2] E[y]",
        PAIR + "; assume x, y independent |- E[x^2 y] = E[x^2] E[y]",
    ),
    "uncorrelated normal variables need not be independent": (
        r"let x \sim N(0, 1); let y \sim N(0, 1); assume \operatorname{Cov}(x, y) = 0 |- E[x^2 y^2] = 1",
        r"let x \sim N(0, 1); let y \sim N(0, 1); assume x, y independent |- E[x^2 y^2] = 1",
    ),
    "an equation at one point says nothing of derivatives": (
        r"let x \in R; assume x^2 = x |- \frac{d}{dx} x^2 = \frac{d}{dx} x",
        r"let x \in R; let y = x^2 |- \frac{d}{dx} y = 2 x",
    ),
    "a size may be 1": (
        r"let n \in \mathbb{N} |- I_n \ne \mathbf{1}_n \mathbf{1}_n^T",
        r"let n \in \mathbb{N} |- \mathbf{1}_n^T \mathbf{1}_n = n",
    ),
    "sizes may differ": (
        REGRESSION + " |- X (X^T X)^{-1} X^T y = y",
        r"let X \in R^{n \times n}; let y \in R^n |- X (X^T X)^{-1} X^T y = y",
    ),
    "sizes may be equal": (
        REGRESSION + r" |- \operatorname{tr}(I - X (X^T X)^{-1} X^T) > 0",
        REGRESSION + r"; assume p < n |- \operatorname{tr}(I - X (X^T X)^{-1} X^T) > 0",
    ),
    "a determinant has either sign": (ORTHOGONAL + r" |- \det(U) = 1", ORTHOGONAL + r" |- \det(U)^2 = 1"),
    "a matrix may be singular": (
        r"let A \in R^{n \times n} |- A^T A \succ 0",
        r"let A \in R^{n \times n} invertible |- A^T A \succ 0",
    ),
}


def verdict(line):
    (claim,), context = read(line)
    return verify(claim, context).verdict


@pytest.mark.parametrize("trap", TRAPS)
def test_the_prover_alone_avoids_the_trap_and_the_witness_refutes_it(trap):
    false, _ = TRAPS[trap]
    assert not proves(false)
    assert verdict(false) == "refuted"


@pytest.mark.parametrize("trap", TRAPS)
def test_the_sound_neighbour_is_proved(trap):
    assert verdict(TRAPS[trap][1]) == "proved"


@pytest.mark.parametrize(
    "line",
    [
        r"let x \in R; assume x = 1; assume x = 2 |- x = 3",
        r"let x, y \in R; assume x = 1; assume x = 2 |- y = 3",
        r"let A \in R^{n \times n} invertible; assume A^2 = 0 |- A = I",
        r"let x \in R; assume x^2 + 1 = 0 |- x^4 = 1",
    ],
)
def test_hypotheses_without_an_instance_prove_nothing(line):
    assert verdict(line) == "unknown"


def test_a_counterexample_meets_hypotheses_that_share_no_symbol_with_the_claim():
    claim = r"let A \in R^{m \times n} |- \operatorname{tr}(I_m) \le n"
    assert verdict(claim) == "refuted"
    assert verdict(r"let U \in R^{n \times m}; assume U^T U = I; " + claim) != "refuted"
