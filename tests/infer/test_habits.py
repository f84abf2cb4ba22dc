"""What undeclared documents take for granted. Each page has a `?` for a true step and for its near miss."""

import pytest

from derive.document import check_text

STATE = (
    r"Let $\mathbf{x} = \begin{bmatrix} y & s \end{bmatrix}^T$."
    r" $$ f(\mathbf{x}) = \begin{bmatrix} v \cos s \\ y \end{bmatrix} $$ Then "
)
JACOBIAN = r"\begin{bmatrix} 0 & ? \sin s \\ 1 & 0 \end{bmatrix} $$"
NOTATION = [
    # The slope of a function that is never given, and a gradient that does not name its variable.
    (r"Let $h(x) = f(2 x)$. Then $$ h'(x) = ? f'(2 x) $$", "2", ""),
    (r"$$ \frac{d}{dx} f(x^2) = 2 x f'(?) $$", "x^2", "x"),
    (r"Let $h(x) = f(g(x))$. Then $$ h'(x) = f'(?) g'(x) $$", "g(x)", "x"),
    (r"Let $J(\mathbf{w}) = c$. $$ 2 \nabla (\mathbf{w}^T \mathbf{a}) = 2 \mathbf{?} $$", "a", "w"),
    # A quadratic form is a number, whatever its name looks like.
    (r"$$ \mathbf{J} = \mathbf{u}^T \mathbf{u} $$ Thus"
     r" $$ \frac{\partial \mathbf{J}}{\partial \mathbf{u}} = ? \mathbf{u} $$", "2", "3"),
    # A remark after a bar, and a basis of eigenvectors.
    (r"$$ (a + b)^2 = a^2 + ? a b + b^2 \quad \big| \; \text{expand} $$", "2", "3"),
    (r"Here $Q$ is ?. $$ Q Q^T + A = I + A $$", "an orthonormal basis of eigenvectors", "a basis"),
    # A derivative with a slash.
    (r"$$ \partial (\mathbf{x}^T A \mathbf{x}) / \partial \mathbf{x} = (A + ?) \mathbf{x} $$", "A^T", "A"),
    # A script on the left is part of the name.
    (r"$$ 2 \prescript{G}{}{x} = \prescript{G}{}{x} + \prescript{?}{}{x} $$", "G", "R"),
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

SVD = r"Take the SVD of the data. We have $X = U D V^T$. "
CONTEXT = [
    # Entries, columns and rows that are named after their matrix.
    (r"$$ \mathrm{tr}(B) = \sum_{j=1}^n b_{?} $$", "jj", "j1"),
    (r"$$ \mathrm{tr}(W^T S W) = \sum_{i=1}^k \mathbf{w}_i^T S ? $$", r"\mathbf{w}_i", r"\mathbf{w}_1"),
    (r"$$ X^T X \mathbf{b} = \sum_{i=1}^n \mathbf{?}_i \mathbf{?}_i^T \mathbf{b} $$", "x", "z"),
    (r"Let $U$ be square?. $$ U U^T y = \sum_{i=1}^n u_i u_i^T y $$", "", " with rows $u_i$"),
    (r"$$ \mathrm{tr}(?) = \sum_{i=1}^n \lambda_i + \sum_{i=1}^n 0 \sigma_i $$", r"\Lambda", r"\Sigma"),
    (SVD + r"$$ \mathrm{tr}(D^2) = \sum_{j=1}^p d_j^? $$", "2", "3"),
    # Decompositions that an earlier sentence names.
    (r"Take the ? of the data. We have $$ X = U D V^T $$ Then $$ X^T X = V D^2 V^T $$", "SVD", "mean"),
    (r"Take the QR decomposition $X = Q R$. Then $$ ? $$", "X^T X = R^T R", "X X^T = R R^T"),
    (r"Let $D = \mathrm{diag}(s_1, \dots, s_k)$. $$ (U D V^T)^T = V D ? $$", "U^T", "U"),
    # Moments and symmetry that a formula states.
    (r"$$ y = X b + e, \quad E[e] = 0, \quad \mathrm{Var}(e) = c I $$ Thus $$ E[e e^T] = ? I $$", "c", "c^2"),
    (r"Let $E[e] = 1$. Now let $E[e] = 0$ and $\mathrm{Var}(e) = 1$. Thus $$ E[e^2] = ? $$", "1", "2"),
    (r"由于 $S = ?$ $$ (S + S^T) w = 2 S w $$", "S^T", "S"),
    (r"Let $M$ be random. $$ E[\nabla_a g(a, ?)^T M] = \nabla_a g(a, ?)^T E[M] $$", "b", "M"),
    # Rows whose model has no instance at hand.
    (
        r"Let $x = N y$. \begin{align} y &= C x + d \\ 0 &= A x \\ y &= C N y ? d \end{align}", "+", "-"
    ),
    (
        r"\begin{align} \sum_{j=1}^m g_{ji} (\mathbf{x}_j - \mathbf{m}_i) &= 0 \\"
        r" \sum_{j=1}^m g_{ji} \mathbf{x}_j &= ? \sum_{j=1}^m g_{ji} \mathbf{m}_i \end{align}",
        "",
        "-",
    ),
    # A shape that the text has replaced serves again only if it is the more general one.
    (
        r"Let $Q$ be $n \times k$ and let $R$ be $k \times k$. In the full form $Q$ is $n \times n$."
        r" $$ (Q R)^T Q R = R^T Q^T Q ? $$",
        "R",
        "R^T",
    ),
    (r"Let $X$ be $n \times n$. Now let $X$ be $n \times ?$. $$ (X^T X)^{-1} = X^{-1} X^{-T} $$", "n", "p"),
    # A parameter is not the letter that has a value.
    (r"Let $f(x) = x^2$. Let $x = a + b$. Then $$ 2 f(?) = 2 (a + b)^2 $$", "x", "y"),
    # An assumption in a formula lasts until the text leaves it.
    (r"Suppose $E[x] = 0$. ? $$ \mathrm{Var}(x) = E[x^2] $$", "Then", "In general,"),
    (r"Let $E[x] = 0$. $$ Var(x) = E[x^2] $$ ? $$ 2 Var(x) = 2 E[x^2] $$", "So", "Otherwise"),
    (r"We ? $E[x] = 0$. $$ \mathrm{Var}(x) = E[x^2] $$", "know that", "test whether"),
    (r"Let $E[x] = 0$. Now let $? = z + 1$. $$ \mathrm{Var}(x) = E[x^2] $$", "y", "x"),
    (r"Let $A = A^T$. Now let $? \ne A^T$. $$ x^T A y = y^T A x $$", "B", "A"),
    (r"? $A = A^T$, all is easy. $$ x^T A y = y^T A x $$", "Since", "If"),
    (r"? $\sum_i x_i = 0$, all is easy. $$ a + 2 \sum_i x_i = a - 2 \sum_i x_i $$", "Since", "If"),
    (r"Let $X$ be $n \times ?$. $$ X^T X = \sum_{i=1}^n \mathbf{x}_i \mathbf{x}_i^T $$", "p", "n"),
    # Taylor expansions.
    (r"$$ (a + h)^3 = a^3 + 3 a^2 h + O(h^?) $$", "2", "3"),
    (r"$$ (A + \epsilon B)^{-1} = A^{-1} - \epsilon ? + O(\epsilon^2) $$", "A^{-1} B A^{-1}", "A^{-2} B"),
    (r"$$ \sqrt{z + h u + O(?)} = \sqrt{z} + \frac{h u}{2 \sqrt{z}} + O(h^2) $$", "h^2", "h"),
    (r"$$ a + h^{?} = a + O(h^2) $$", "3", "3/2"),
    (r"$$ ?^3 + a = a + O(?^2) $$", "h", "n"),
    # Derivatives in an entry or a member, and a limit in a square.
    (r"$$ \frac{\partial}{\partial w_i} \mathbf{w}^T \mathbf{w} = ? w_i $$", "2", "3"),
    (
        r"Let $c = \mathbf{m}_i^T \mathbf{a}$. $$ \frac{\partial}{\partial \mathbf{m}_i}"
        r" (\mathbf{m}_i^T \mathbf{m}_i + ?) = 2 \mathbf{m}_i $$",
        "b",
        "c",
    ),
    (r"$$ u = s_0 $$ $$ \lim_{s_0^2 \to \infty} \frac{s_0^2}{s_0^2 + ?} = 1 $$", "c", "s_0^2"),
    # A density at a member, a bar for an expectation, and the first of a family.
    (r"Let $p(x; c) = c x$. $$ \prod_{i=1}^n p(?_i; c) = \prod_{i=1}^n c ?_i $$", "x", "y"),
    (r"$$ v = E[(x - \bar{x})^2] $$ Thus $$ E[2 x] = ? \bar{x} $$", "2", "3"),
    (r"$$ m_0 c_0 + m_1 c_1 = \sum_{i=0}^? m_i c_i $$", "1", "2"),
    (r"Let $\mathbf{x}_i \in \mathbb{R}^d$. $$ \|\mathbf{x}_i\|^2 = \sum_{j=1}^d x_{?}^2 $$", "ij", "ji"),
    # What is to be shown, and what only leads to it.
    (r"? $$ u = a + b $$ Then $$ 2 u = 2 a + 2 b $$", "To prove it, we write", "Prove that"),
    (r"Show that $$ u = a + b $$ ? $$ 2 u = 2 a + 2 b $$", "is even.", "is true."),
    # The parameter of a new function may be square, and a number may not.
    (
        r"Let $W, H \in \mathbb{R}^{n \times m}$. Take $? = u^T W^{-1} v$."
        r" $$ (W + H) W^{-1} = I + H W^{-1} $$",
        "J(W)",
        "J",
    ),
    # "Square" changes the vectors too, and a function of the old matrix is over.
    (
        r"Let $W, H \in \mathbb{R}^{n \times m}$, $v \in \mathbb{R}^m$ and $J(W) = u^T W v$."
        r" Take $J(W) = u^T W^{-1} v$. Then $$ J(W + H) = u^T (W + H)^{?} v $$",
        "-1",
        "1",
    ),
    # A Jacobian in a vector of letters.
    (STATE + r"$$ \frac{\partial f(\mathbf{x})}{\partial \mathbf{x}} = " + JACOBIAN, "-v", "v"),
    ("? " + STATE + r"$$ \frac{\partial f(\mathbf{x})}{\partial \mathbf{x}} = " + JACOBIAN.replace("?", "-v"),
     "", "Let $v = 2 s$."),
    # The moments of the noise, in the display after its model.
    (r"$$ y = a + ? $$ $$ E[e] = 0, \quad Var(e) = c $$ Then $$ E[e^2] = c $$", "e", "u"),
    # A bar stays a mean when it is called a constant, and a mean does not vary.
    (r"$$ s = \sum_{i=1}^n x_i $$ Since $\bar{x}$ is ?, $$ 2 s = 2 n \bar{x} $$", "a constant", "the limit"),
    (r"$$ m = ? = \int_{-\infty}^\infty x p(x) dx $$ Then"
     r" $$ E[x - m] = \int_{-\infty}^\infty (x - m) p(x) dx $$", "E[x]", "2 x"),
    # Two moments with no name of a law.
    (r"Let $e \sim (m, c)$. Then $$ E[e^2] = c + ? $$", "m^2", "m"),
    (r"Let $e \sim (0, c)$. ? Then $$ E[e^2] = c $$", "", r"Now let $e \sim (1, c)$."),
    (r"Let $e \sim (0, c)$. ? Then $$ E[2 e^2] = 2 c $$", "", r"Now let $e \sim N(1, c)$."),
    # What was worked out from a law ends with it.
    (r"Let $X \sim N(c, 1)$. Then $$ E[X^2] = c^2 + 1 $$ ? $$ 2 E[X^2] = 2 c^2 + 2 $$",
     "", r"Now let $X \sim N(0, 1)$."),
    # Definitions from an earlier section.
    (r"\section{A} Let $b_{ij} = z_i z_j$. \section{B} $$ 2 b_{ii} = ? z_i^2 $$", "2", "3"),
    (r"\section{A} $$ s = (a + b)^2 - b^2 = a^2 + 2 a b $$ \section{B} $$ s = a (a + ? b) $$", "2", "3"),
    (r"\section{A} " + SVD + r"\section{B} $$ X^T X = V D^? V^T $$", "2", "3"),
    (r"\section{A} Let $K = S$. Let $S = A + B$. \section{B} $$ 2 K x = ? (A + B) x $$", "2", "3"),
    (r"\begin{?} Let $W := A + B$. \end{?} \section{B} $$ 2 W x = 2 (A + B) x $$", "lemma", "exercise"),
]  # fmt: skip


def last_verdict(page):
    report = check_text(page, "page.tex")
    assert not report.errors and not report.warnings
    return str(report.steps[-1].verdict)


@pytest.mark.parametrize(("form", "true", "false"), [*NOTATION, *CONTEXT])
def test_the_true_step_follows_and_its_near_miss_does_not(form, true, false):
    assert last_verdict(form.replace("?", true)) == "follows"
    assert last_verdict(form.replace("?", false)) in ("unknown", "suspect", "stated")
