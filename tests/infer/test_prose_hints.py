import pytest

from derive.infer.prose import read_prose
from derive.syntax import Prose, read_text, spell


def reading(text):
    (prose,) = (item for item in read_text(text, "page.md").items if isinstance(item, Prose))
    return read_prose(prose)


def said(text):
    return {
        " ".join([",".join(map(spell, hint.subjects)), hint.word, *map(spell, hint.values)])
        for hint in reading(text).hints
        if hint.word != "anew"
    }


@pytest.mark.parametrize(
    ("text", "hints"),
    [
        (r"Take a known $m \times k$ [loading matrix](/D/load) $L$.", {"L matrix m k"}),
        (r"Let $z$ be a $k$-dimensional vector.", {"z vector k"}),
        (r"Let $z$ be an $n$-vector.", {"z vector n"}),
        (r"Here $G$ is an $n$ by $q$ matrix.", {"G matrix n q"}),
        (r"For $A, B \in \mathbb{R}^{m \times k}$ we get", {"A matrix m k", "B matrix m k"}),
        (r"Fix vectors $u$ and $v$ in $\mathbb{R}^d$.", {"u vector d", "v vector d"}),
        (
            r"For a square matrix $A$ of size $n \times n$, a vector $u$",
            {"A matrix n n", "A square", "u vector"},
        ),
        (r"Let $r$ be a row vector of length $p$.", {"r row p"}),
        (r"Let $X$ be $n \times (p+1)$.", {"X matrix n (p+1)"}),
        (r"Denote by $Q$ the $n \times n$ orthogonal matrix.", {"Q matrix n n", "Q orthogonal"}),
        (r"We use $K$, a symmetric matrix.", {"K matrix", "K symmetric"}),
        (r"as $K$ is symmetric and positive definite", {"K symmetric", "K positive definite"}),
        (r"Let $A$ and $B$ be symmetric.", {"A symmetric", "B symmetric"}),
        (r"with $S$ symmetric, we get", {"S symmetric"}),
        (r"Let $D$ be a diagonal matrix with the weights on it.", {"D matrix", "D diagonal"}),
        (r"where $C$ is the covariance matrix", {"C matrix", "C symmetric", "C positive semidefinite"}),
        (r"Let $P$ be an orthogonal projection matrix.", {"P matrix", "P symmetric", "P idempotent"}),
        (r"Let $\mathbf{R}$ be invertible.", {r"\mathbf{R} invertible"}),
        (r"the vectors $x^{(1)}, \dots, x^{(n)}$", {"x^{(i)} vector"}),
        (r"the vectors $u_i$, $i = 1, \dots k$", {"u_i vector"}),
        (r"Let $U$ be a matrix with orthonormal columns.", {"U matrix", "U orthonormal columns"}),
        (r"Let $x$ and $y$ be independent.", {"x random", "y random", "x,y independent"}),
        (r"The noise $e$ is independent of $x$.", {"e random", "e,x independent"}),
        (
            r"Draw i.i.d. samples $x_1, \dots, x_n$.",
            {"x_i random", "x_i independent"},
        ),
        (
            r"Let $x$ be a random vector with mean $m$ and covariance $S$.",
            {"x vector", "x random", "x mean m", "x variance S"},
        ),
        (
            r"Let $h$ be a random variable of mean zero and variance one.",
            {"h random", "h zero mean", "h unit variance"},
        ),
        (r"for a constant vector $a$ and a scalar $c$", {"a vector", "a constant", "c scalar"}),
        (r"Take the vector $x$ and $A$ is symmetric.", {"x vector", "A symmetric"}),
    ],
)
def test_usual_phrases_give_hints(text, hints):
    assert said(text) == hints


@pytest.mark.parametrize(
    "text",
    [
        r"Note that $A$ is not symmetric.",
        r"Here $A$ is not necessarily invertible.",
        r"Show that $A$ is symmetric.",
        r"Is it true that $A$ is symmetric?",
        r"We ask whether $A$ is invertible.",
        r"The covariance of $x$ is diagonal.",
        r"The rows of $B$ are independent.",
        r"Suppose $u$ and $v$ are linearly independent.",
        r"Then $r$ is orthogonal to $x$.",
        r"Here $A$ is block diagonal.",
        r"Let $d$ be the diagonal element.",
        r"Call $x$ the independent variable.",
        r"So $z$ has an identity covariance matrix.",
        r"The claim holds for $k$ vectors.",
        r"For $n$ iid data points we get",
        r"The regressors in $X$ have mean zero.",
        r"Here $X$ and $y$ are the design matrix and the response.",
    ],
)
def test_near_misses_give_no_hint(text):
    assert said(text) == set()


def test_a_cross_covariance_is_not_symmetric():
    assert said("Let $C$ be the cross-covariance matrix.") == {"C matrix"}
    assert said("Let $C$ be the covariance matrix of $x$ and $y$.") == {"C matrix"}


def test_a_hint_knows_its_line():
    (hint,) = reading("First line,\nand then $A$ is symmetric.").hints
    assert hint.formula.place().line == 2


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("We define the residual as", "definition"),
        ("Assume the model", "premise"),
        ("Setting the gradient to zero, we obtain", "condition"),
        ("Show that we then have", "goal"),
        ("Assume this. Hence", "consequence"),
        ("Using the cyclic property of the trace", "lemma"),
        ("Using the cyclic property of the trace, we get", "consequence"),
        ("By the definition of the variance, we get", "consequence"),
        ("and", "same"),
        ("The weather is fine", ""),
    ],
)
def test_the_last_sentence_gives_the_role_of_the_next_display(text, cue):
    assert reading(text).cue == cue


def test_inline_relations_have_the_role_of_their_clause():
    found = reading("where $K = L L^T$. If $a = 0$, then $b = 1$.")
    assert found.looks_back
    assert [cue for _, cue in found.relations] == ["definition", "premise", "consequence"]
    assert not reading("Now let $K = L L^T$.").looks_back
