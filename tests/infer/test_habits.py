"""What undeclared documents take for granted. Each page has a `?` for a true step and for its near miss."""

import pytest

from derive.document import check_text

NOTATION = [
    # Unit vectors, with dot and cross products.
    (r"$$ \hat{i} \times \hat{j} = ? \hat{k} $$", "", "-"),
    (r"$$ \hat{k} \times (\hat{\imath} + b \hat{\jmath}) = \hat{\jmath} ? b \hat{\imath} $$", "-", "+"),
    (r"$$ (a \hat{i} + b \hat{j}) \cdot (\hat{i} - \hat{j}) = a ? b $$", "-", "+"),
    (r"$$ 2 \hat{i} + \hat{j} = \langle 2, ?, 0 \rangle $$", "1", "2"),
    (r"? $$ \hat{i} \cdot \hat{j} = 0 $$", "", r"Let $\hat{i} = \langle 1, 1, 0 \rangle$."),
    (r"$$ \mathbf{u} \cdot \mathbf{v} + c = c + \mathbf{v} \cdot \mathbf{?} $$", "u", "v"),
    # Capitals below a line are numbers.
    (r"$$ s w = -\frac{K}{J R} w + V $$ Hence $$ (s ? \frac{K}{J R}) w = V $$", "+", "-"),
    (r"$$ \frac{A B}{?} = \frac{B A}{?} $$", "C D", "N T"),
    (r"$$ V = I R + \frac{w}{?} $$ Then $$ \frac{V - I R}{w} = \frac{1}{?} $$", "R", "R} + \\frac{1}{R"),
    # Words as subscripts, names of blocks, and an entry of an inverse.
    (r"$$ \sum_{i=1}^n x_i b_{?} = b_{?} \sum_{i=1}^n x_i $$", "Ridge", "ik"),
    (r"$$ u = c_{v,lin} a $$ Then $$ ? u = 2 c_{v,lin} a $$", "2", "3"),
    (r"$$ u = s^2 (x) $$ Then $$ a s^2 ? b s^2 = s^2 (a + b) $$", "+", "-"),
    (r"Let $J^{00} = A$. $$ J^{10} - J^{?} = 0 $$", "10", "01"),
    (r"$$ J^{01} + J^{00} = ? + J^{00} $$", "J^{01}", "2 J - J"),
    (r"$$ (X^T X)^{-1}_{22} = ? $$", "[(X^T X)^{-1}]_{22}", r"\frac{1}{(X^T X)_{22}}"),
    (r"$$ cost_{ij}^2 = a_i + b_j $$ Then $$ 2 cost_{ij}^2 = 2 a_i + ? b_j $$", "2", "3"),
    # Sums over vectors.
    (r"$$ \sum_{i=1}^k p(\mathbf{m}_i | c) / \sum_{l=1}^k p(\mathbf{m}_l | c) = ? $$", "1", "2"),
    (
        r"$$ (\sum_{\mathbf{x} \in S} \mathbf{x}^T \mathbf{x}_1) + \|\mathbf{x}\| "
        r"= \|\mathbf{x}\| + \mathbf{x}_? ^T \sum_{\mathbf{x} \in S} \mathbf{x} $$",
        "1",
        "2",
    ),
    # Remarks between rows and under braces.
    (
        r"\begin{align} z &= L (x - \hat{\mathbf{x}}) "
        r"\intertext{Let $e = x ? \hat{\mathbf{x}}$.} z &= L e \end{align}",
        "-",
        "+",
    ),
    (r"$$ A + \underbrace{E[\mathbf{u} \mathbf{v}^T]}_{\mathbf{0}} = ? A $$", "", "2"),
]  # fmt: skip


def last_verdict(page):
    report = check_text(page, "page.tex")
    assert not report.errors and not report.warnings
    return str(report.steps[-1].verdict)


@pytest.mark.parametrize(("form", "true", "false"), NOTATION)
def test_the_true_step_follows_and_its_near_miss_does_not(form, true, false):
    assert last_verdict(form.replace("?", true)) == "follows"
    assert last_verdict(form.replace("?", false)) in ("unknown", "suspect", "stated")
