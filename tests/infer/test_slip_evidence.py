"""For each reason not to flag a step: a page that needs it, beside a slip that is still found."""

import pytest

from derive.document import check_text
from derive.report.summary import summary

RULES = {
    "only repeats": (
        r"\begin{align} w^T x + b &= 1 \\ w^T x + b &= -1 \end{align}",
        r"\begin{align} 2 (w + b) &= c \\ 2 w - 2 b &= c \end{align}",
    ),
    "changes the subject": (
        r"Let $r = (a + b)^2$. So $$ r = 2 (a^2 + 2 a b + b^2) $$",
        r"Let $r = (a + b)^2$. So $$ r = a^2 + a b + b^2 $$",
    ),
    "drops a part": (
        r"So $$ (a + b)^2 = a^2 + b^2 + 2 a b + a $$",
        r"So $$ (a + b)^2 = a^2 + b^2 + 4 a b $$",
    ),
    "cancels itself": (
        r"$$ s = Var(U) + Var(V) + 2 Cov(U, V) = 2 Var(U) + 2 Cov(U, V) $$",
        r"$$ s = c (u - v) + u v = v u + c u + c v $$",
    ),
    "substitutes a letter": (
        r"$$ s = \frac{a}{n} + \frac{a}{m} = b \left( \frac{1}{n} + \frac{1}{m} \right) $$",
        r"$$ s = c (a b + a) + b = b + c (a b + b) $$",
    ),
    "changes an index": (
        r"$$ \sum_{i=1}^3 x_i = 1 $$ \begin{align} x_1 &= \frac{1}{2} x_1 + \frac{1}{2} x_2 \\ "
        r"x_2 &= \frac{1}{2} x_1 + \frac{1}{2} x_3 \end{align}",
        r"$$ s = \sum_{i=1}^n (x_i + c) + m = m + n c + \sum_{i=1}^m x_i $$",
    ),
    "an asterisk may be a convolution": (
        r"$$ \begin{pmatrix} 1 & 2 \end{pmatrix} * \begin{pmatrix} 1 & 0 & 1 \end{pmatrix} "
        r"= \begin{pmatrix} 1 & 2 \end{pmatrix} $$",
        r"$$ s = a * (b + c) = a * b - a * c $$",
    ),
    "a superscript may be a label": (
        r"Let $X$ be an $n \times k$ matrix and $v$ an $n \times 1$ vector. So $$ v + v = X^2 v $$",
        r"Let $X$ be a $3 \times 2$ matrix and $v$ a $3 \times 1$ vector. So $$ v + v = X v $$",
    ),
    "a miscopy may be a shift of the index": (
        r"$$ s = \sum_{k=2}^\infty (k^2 - k) g(k) = q \sum_{k=1}^\infty (k^2 + k) g(k) $$",
        r"$$ s = \sum_{k=1}^\infty (k^2 - k) g(k) = q \sum_{k=1}^\infty (k^2 + k) g(k) $$",
    ),
    "a member of a family may be a projection": (
        r"Let $P_j$ be an $n \times n$ matrix, $j \le m$. $$ s = u^T P_j P_j (v + w) = (u^T P_j) (w + v) $$",
        r"Let $P_j$ be an $n \times n$ matrix, $j \le m$. $$ s = u^T P_j (2 v + w) = (u^T P_j) (w + v) $$",
    ),
    "may be chance": (r"So $$ \sqrt{x} \sqrt{x} = -x $$", r"So $$ \sqrt{x} \sqrt{x} y = -x y $$"),
    "explains a letter away": (
        r"So $$ c (a + b)^2 = a^2 + 2 a b + b^2 $$",
        r"So $$ c (a + b)^2 = c a^2 + 2 a b + c b^2 $$",
    ),
    "leaves nothing": (
        r"$$ r = u - \frac{v^T u}{v^T v} v = c v - v c $$",
        r"$$ r = (u^T v)^2 = u^T u v^T v $$",
    ),
    "a term may vanish": (
        r"$$ s = (u + v)^2 + u v = u^2 + v^2 + 2 u v  $$",
        r"$$ s = (u + v)^2 + u = u^2 + v^2 + 2 u v - u $$",
    ),
    "a call may be read as a product": (
        r"$$ s = a h[2] + b h[1] = h[1] (a + b) $$",
        r"$$ s = a (2 h) + b h = h (a + b) $$",
    ),
    "i may be imaginary": (
        r"$$ s = (a + i b)(a - i b) = a^2 + i^2 b^2 $$",
        r"$$ s = (a + c b)(a - c b) = a^2 + c^2 b^2 $$",
    ),
    "log and ln differ": (
        r"$$ s = \log x + \log y = \frac{1}{2} \ln (x y) $$",
        r"$$ s = \ln x + \ln y = \frac{1}{2} \ln (x y) $$",
    ),
    "a miscopy may be a symmetry": (
        r"$$ s = \rho(k h - 1) = \rho(k h + 1) $$",
        r"$$ s = P(A) \rho(k h - 1) = q \, \rho(k h + 1) $$",
    ),
    "a miscopy may be a change of variable": (
        r"$$ s = \sum_{k \in Z} f(k) g(m n + k) = \sum_{k \in Y} f(-k) g(m n - k) $$",
        r"$$ s = \sum_{k \in Z} f(k) g(m n + k) = \sum_{k \in Y} f(k) g(m n - k) $$",
    ),
    "a sum may become its conjugate below the line": (
        r"$$ s = \frac{a b + c}{p} = \frac{q r}{a b - c} $$",
        r"$$ s = \frac{a b + c}{p} = \frac{a b - c}{q r} $$",
    ),
    "a hyperbolic identity is no copy": (
        r"$$ a^x - 1 = (a^x + 1) \tanh(b x) = 3 q $$",
        r"$$ (a^x - 1) \tanh(c) = (a^x + 1) \tanh(b x) = 3 q $$",
    ),
    "a short term may agree by chance": (
        r"$$ s = P(A) - 2 g(u) v + x y = P(B) - x y $$",
        r"$$ s = P(A) - 2 g(u) v + w x y z = P(B) - w x y z $$",
    ),
    "a short sum needs the next row": (
        r"$$ s = q (a - b) = 2 r (a + b) = 2 t $$",
        r"$$ s = q (a - b) = 2 r (a + b) = 2 t (a - b) $$",
    ),
    "a mark that the next row keeps needs more": (
        r"$$ 2 p (a b - c) = 2 q (a b - c) = 2 r (a b + c) = 2 t (a b + c) $$",
        r"$$ 2 p (a b c d - u v w x) = 2 q (a b c d - u v w x) = 2 r (a b c d + u v w x) "
        r"= 2 t (a b c d + u v w x) $$",
    ),
    "a mark agrees with more as it stands": (
        r"$$ s = p (a b + c) + q (a b - c) = 2 r (a b + c) $$",
        r"$$ s = p (a b + d) + q (a b - c) = 2 r (a b + c) $$",
    ),
    "a sum shows that it is zero": (
        r"$$ s = a b c \, u + a b c \, v = (a b c - a b c) \, u $$",
        r"$$ s = a b c \, u + a b d \, u + v = (a b c - a b d) \, u + w $$",
    ),
    "a variance is a square already": (
        r"$$ s = q \, E[(a b + c d)^2] = r \, \mathbb{V}(a b + c d) $$",
        r"$$ s = q \, E[(a b + c d)^2] = r \, E(a b + c d) $$",
    ),
    "a derivative takes a square away": (
        r"$$ s = q \nabla_w (a w + c d)^2 = 2 r (a w + c d) $$",
        r"$$ s = 2 q (a w + c d)^2 = 2 r (a w + c d) $$",
    ),
    "a projection is its own square": (
        r"$$ s = q \, u^T (I - A B)^2 u = r \, u^T (I - A B) u $$",
        r"$$ s = q \, u^T (C - A B)^2 u = r \, u^T (C - A B) u $$",
    ),
    "a constant has any sign": (
        r"$$ s = p(x) a b + \text{const} = q(x) a b - \text{const} $$",
        r"$$ s = p(x) a b + m n = q(x) a b - m n $$",
    ),
    "dots have any sign": (
        r"$$ s = 1 - (1 - \frac{1}{2!} + \frac{1}{3!} - \cdots (-1)^{n+1} \frac{1}{n!}) "
        r"= 1 - 1 + \frac{1}{2!} - \frac{1}{3!} + \cdots (-1)^n \frac{1}{n!} $$",
        r"$$ s = p(x) a b + (-1)^n \frac{1}{n!} = q(x) a b - (-1)^n \frac{1}{n!} $$",
    ),
    "a term that is copied is right": (
        r"$$ s = P(A) + C \sum_{i=1}^N z_i^2 - \sum_{i=1}^N (a_i + m_i) z_i "
        r"= P(A) + C \sum_{i=1}^N z_i^2 - \sum_{i=1}^N (2 C z_i) z_i $$",
        r"$$ s = w + C \sum_i z_i^2 - \sum_i (a_i + m_i) z_i = w - C \sum_i z_i^2 - \sum_i b_i z_i $$",
    ),
    "a derivative may double a term": (
        r"$$ \frac{\partial f(x)}{\partial x} = \frac{\partial f(u)}{\partial x} "
        r"+ \frac{\partial \nabla f(u)^T (x - u)}{\partial x} "
        r"+ \frac{1}{2} \frac{\partial (x - u)^T \nabla^2 f(u) (x - u)}{\partial x} "
        r"= 0 + \nabla f(u) + \frac{1}{2} (\nabla^2 f(u) + \nabla^2 f(u)^T) (x - u) $$",
        r"$$ s = \frac{\partial f(x)}{\partial x} + \frac{1}{2} a b c d = g(u) + \frac{1}{4} a b c d $$",
    ),
    "a name may hide a sign": (
        r"$$ s = a b + \sum_i p_i \log p_i = a b - H $$",
        r"$$ s = a b + \sum_i p_i q_i = a b - H $$",
    ),
    "a value may bring a sign": (
        r"$$ s = a b + c v = a b - u w^{2} v $$",
        r"$$ s = a b + u w^{2} v = a b - c v $$",
    ),
    "a first step may be the second case": (
        r"$$ r = x - t u $$ $$ q = m (x - t u) $$ $$ k l = 2 n (x + t u) = 2 z $$",
        r"$$ r = x - t u $$ $$ q = m (x - t u) $$ $$ k l = 2 z = 2 n (x + t u) $$",
    ),
    "a short sum must be written twice to be a model": (
        r"$$ q = m (x - t u) $$ $$ k l = 2 z = 2 n (x + t u) $$",
        r"$$ r = x - t u $$ $$ q = m (x - t u) $$ $$ k l = 2 z = 2 n (x + t u) $$",
    ),
    "a long sum is a model in any order": (
        r"$$ q = m (x y - t u v) $$ $$ r = m (x y + t u v) $$ $$ k l = 2 z = 2 n (x y + t u v) $$",
        r"$$ q = m (y x - v t u) $$ $$ k l = 2 z = 2 n (x y + t u v) $$",
    ),
    "an offset goes either way": (
        r"$$ r = g(n - 1) $$ $$ q = m (n - 1) $$ $$ k l = 2 z = 2 w (n + 1) $$",
        r"$$ r = g(1 - p) $$ $$ q = m (1 - p) $$ $$ k l = 2 z = 2 w (1 + p) $$",
    ),
    "a sum beside its twin may be a conjugate": (
        r"$$ q = m (u - v) $$ $$ k l = 2 z = n (u - v) (u + v) $$",
        r"$$ q = m (u - v w x) $$ $$ k l = 2 z = n (u - v w x) (u + v w x) $$",
    ),
    "like terms are about to be collected": (
        r"$$ r = g(u v - w x) $$ $$ k l = 2 z = n (u v - 2 w x + w x) $$",
        r"$$ r = g(u v - 2 w x - w y) $$ $$ k l = 2 z = n (u v - 2 w x + w y) $$",
    ),
    "terms may change places": (
        r"$$ s = 2 (a q(u) + a g(v)) = 2 (a g(u, v) - a q(u, w, t)) $$",
        r"$$ s = 2 (a q(u) + a g(v)) = 2 (a q(u, w, t) - a g(u, v)) $$",
    ),
    "a value that the next row turns back brought no sign": (
        r"$$ s = a b + c v = a b - u w^{2} v = a p - q v $$",
        r"$$ s = a b + c v = a b - u w^{2} v = a p + q v $$",
    ),
    "a bracket may give up a sign": (
        r"$$ s = a b + c \, g(u) (v - w) = a b - c \, g(k, u) (w - v) $$",
        r"$$ s = a b + c \, g(u) (v - w) = a b - c \, g(k, u) (v - w) $$",
    ),
    "integrals over other ranges are other terms": (
        r"$$ s = \int_a^0 g(u) h(u) du + \int_0^b g(u) h(u) du "
        r"= \int_a^0 g(u) h(u) du - \int_b^c g(u) h(u) du $$",
        r"$$ s = p + \int_0^b g(u) h(u) du = p - \int_0^b g(u) h(u) du $$",
    ),
    "j may be imaginary": (
        r"$$ s = (a + j b)(a - j b) = a^2 + j^2 b^2 $$",
        r"$$ s = (a + c b)(a - c b) = a^2 + c^2 b^2 $$",
    ),
    "a name may drop the word below it": (
        r"$$ s = (a + b) (c + d) (e + x_{\text{max}}) + 1 = 1 + (a c + a d + b c + b d) (e + x) $$",
        r"$$ s = (a + b) (c + d) (e + x_0) + 1 = 1 + (a c + a d + b c + b d) (e + x) $$",
    ),
    "an end term may vanish": (
        r"$$ s = c + \sum_{k=1}^3 g(3 - k) h(k) = c + g(2) h(1) + g(1) h(2) $$",
        r"$$ s = c + \sum_{k=1}^3 k u v = c + u v + 2 u v $$",
    ),
    "a limit may be a guess": (
        r"$$ s = \sum_{k \geq 0} k w_k = c \sum_{k \geq 1} w_{k-1} = c \sum_{l \geq 0} w_l $$",
        r"$$ s = c \sum_{k=1}^n w_{k-1} = c \sum_{m=0}^n w_m $$",
    ),
    "two letters may be equal at one point": (
        r"The peak is at $t = m$. Then $$ 3 c \, e^{-a (t - m)^2} + c = 3 c $$",
        r"The peak is at $t = m$. Then $$ 3 c \, e^{-a (t - t)^2} + c = 3 c $$",
    ),
    "a bracket that is written twice is meant": (
        r"$$ s = c (X v - a)^T (X v - a) = c (a^T a - v^T X^T X v) $$",
        r"$$ s = c (X v - a)^T (X v + a) = c (a^T a - 2 a^T X v + v^T X^T X v) $$",
    ),
    "the step before bears the left side out": (
        r"$$ s = u^2 + 2 u v + v^2 + w = (u + v)^2 + w = u^2 + w + 4 u v + 4 v^2 $$",
        r"$$ s = (u + v)^2 + w = u^2 + w + 4 u v + 4 v^2 $$",
    ),
    "a product of matrices may be a projection": (
        r"$$ s = R^T A R R^T A R = R^T A R $$",
        r"$$ s = r a b r a b = r^2 a^2 b $$",
    ),
    "the reason may follow the display": (
        r"$$ s = c (u + v)^2 = c u^2 + 4 c u v + c v^2 $$ since $u v = w$.",
        r"$$ s = c (u + v)^2 = c u^2 + 4 c u v + c v^2 $$ since $u z = w$.",
    ),
    "a pair may be an inner product": (
        r"$$ q = 2 (u, u) - 2 (u - v, u - v) + w = 4 (u, v) - 2 (v, v) + w $$",
        r"$$ q = 2 (u - v)^T (u - v) - 2 u^T u = 2 v^T v + 4 u^T v $$",
    ),
    "a function may have a subscript": (
        r"$$ s = w f_e(a b) u f_e(a b) = w u f_e(a b)^2 $$",
        r"$$ s = w k_e (a b) u k_e (a b) = w u k_e (a b)^2 $$",
    ),
    "a chain may end at another value of its first function": (
        r"$$ V(a x - b y z) = p + q = V(a x + b y z) $$",
        r"$$ V(a x - b y z) = p + q = 2 W(a x + b y z) $$",
    ),
    "a short sum is no copy of a later one": (
        r"$$ k l = 2 z = n (x + t u) $$ $$ r = x - t u $$ $$ q = m (x - t u) $$ $$ q r = r $$",
        r"$$ r = x - t u $$ $$ q = m (x - t u) $$ $$ k l = 2 z = n (x + t u) $$",
    ),
    "a mark that puts more factors at odds mends nothing": (
        r"$$ s = (2 \pi)^{-2/2} \, p / (2 \pi)^{-1/2} = (2 \pi)^{-\frac{1}{2}} q $$",
        r"$$ s = p \, (2 \pi u v)^{-\frac{1}{2}} = (2 \pi u v)^{-\frac{1}{4}} q $$",
    ),
    "a half may stand under a logarithm": (
        r"$$ s = a \ln \frac{1}{2} (1 - p) + b \ln \frac{1}{2} (1 - q) "
        r"= a \ln (1 - p) + b \ln (1 - q) - n \ln 2 $$",
        r"$$ s = \frac{1}{2} a \ln (1 - p) + b \ln (1 - q) + m "
        r"= a \ln (1 - p) + b \ln (1 - q) - n \ln 2 + k $$",
    ),
    "cross terms may vanish": (
        r"$$ s = G_d[a b c d - u h v - v h u] = G_d[a b c d] $$",
        r"$$ s = G_d[a b c d - u h v] + p = G_d[a b c d + v h u] + q $$",
    ),
    "a letter may have a negative value": (
        r"$$ s = \frac{1}{k (V_a - V_b)} = \frac{1}{k (-V_c - V_b)} $$",
        r"$$ s = \frac{1}{k (V_a u w - V_b)} = \frac{1}{k (-V_c - V_b)} $$",
    ),
    "a matrix may follow a quotient": (
        r"$$ s = a (a A^T A + b I)^{-1} = (A^T A + b / a I)^{-1} $$",
        r"$$ s = a (a A^T A + b I)^{-1} = (A^T A - \frac{b}{a} I)^{-1} $$",
    ),
    "an empty range mends nothing": (
        r"$$ s = -\int_{-1}^1 x (x^2 - (a x + b)) dx = 0 $$",
        r"$$ s = \int_{-1}^1 x (x^2 + a x + b) dx = \frac{4 a}{3} $$",
    ),
    "a superscript 0 may be a label": (
        r"$$ s = c Y + w = w + c D Y^1 + c (1 - D) Y^0 $$",
        r"$$ s = c Y + w = w + c D Y + c (1 - D) Y^2 $$",
    ),
    "an order may swallow a factor": (
        r"$$ s = (1 + t)^2 + O(t) = 1 + t + t^2 + O(t) $$",
        r"$$ s = (1 + h)^2 + O(h^3) = 1 - 2 h + h^2 + O(h^3) $$",
    ),
    "a member may be a label": (
        r"$$ s = \|y_i z\|^2 + c = z^T z + c $$",
        r"$$ s = c (a - 1) + a (1 - c) a = a - c $$",
    ),
    "a divisor may run on": (
        r"$$ s = \frac{a c}{b d} + e = a \cdot c / b \cdot d + e $$",
        r"$$ s = \frac{a c}{b d} + e = a \cdot c \cdot d / b + e $$",
    ),
    "the other terms must be related": (
        r"$$ s = x y + u w^2 v = a b - c v $$",
        r"$$ s = a y + u w^2 v = a b - c v $$",
    ),
    "a member may be called": (
        r"$$ s = a q_t[2] + b q_t[1] = q_t[1] (a + b) $$",
        r"$$ s = a (2 q_t) + b q_t = q_t (a + b) $$",
    ),
    "a mean may lack its brackets": (
        r"$$ s = E_t c (a + b)^2 = E_t c (a^2 + b^2 + a b) $$",
        r"$$ s = G_t c (a + b)^2 = G_t c (a^2 + b^2 + a b) $$",
    ),
    "indices may be antisymmetric": (
        r"$$ s = c \, a_{ij} + e_{ijk} n = c \, a_{ji} - e_{jik} n $$",
        r"$$ s = c \, a_{ij} + e_{ijk} n = c \, a_{ji} - e_{ijk} n $$",
    ),
    "a side may be 0 at a solution": (
        r"Let $x = 2 c$ and $y = 3$. $$ s = 2 c + y - x = 0 $$",
        r"Let $x = 2 c$. $$ s = 2 c + x = 0 $$",
    ),
    "a square may be 1": (
        r"$$ s = c - 2 n_i n_j - 2 n_j n_i + 4 n_i n_j (n_k n_k) = c $$",
        r"$$ s = a + 4 a b (u v) + u = a + 4 a b v / u + u $$",
    ),
    "a factor may be 0 at a solution": (
        r"Let $u = 0$. \begin{gather} s = u + v m + m^2 = 0 \end{gather}",
        r"Let $u = v m$. \begin{gather} s = u + v m = 0 \end{gather}",
    ),
    "an old value ends when the letter is solved for again": (
        r"So $c = 3$. Next $$ c (k + 1) + c (1 - k) = 2 c = -6 $$ and so $c = -3$.",
        r"So $c = 3$. Next $$ c (k + 1) + c (1 - k) = 2 c = -6 $$ and so on.",
    ),
    "a trace shows that a letter is no number": (
        r"$$ s = c \operatorname{tr}(v \frac{v^{-1}}{n - d}) = c \frac{d}{n - d} $$",
        r"$$ s = c (v \frac{v^{-1}}{n - d}) = c \frac{d}{n - d} $$",
    ),
    "a square may be inside the mean": (
        r"Let $Y = c X$, with $m = \mathbb E X$. $$ s = \mathbb E(c (X - m))^2 = \mathbb E(c^2 (X - m)^2) "
        r"= c^2 \mathbb E(X - m)^2 $$ $$ 1 + m = c $$ Hence $$ u + v = c t + z $$",
        r"$$ s = E[(c (X - m))^2] = E[c^2 (X + m)^2] $$",
    ),
    "a list may stand either way": (
        r"Let $v$ be a $2 \times 1$ vector. Then $$ v + v = \begin{pmatrix} a + b & a - b \end{pmatrix} $$",
        r"Let $v$ be a $2 \times 1$ vector and $w$ a $1 \times 2$ vector. Then $$ v + v = w + w $$",
    ),
    "a name is no factor of its own value": (
        r"Show that $$ K = \frac{1}{2} \int_{-\infty}^\infty e^{-|x|} dx $$",
        r"Show that $$ c (a + b) = a + b c $$",
    ),
    "a quadratic form has its bracket twice": (
        r"$$ s = g \sum_i (u_i - m_i)^2 c_i = h \sum_i (u_i - m_i) c_i (u_j - m_j) $$",
        r"$$ s = g \sum_i (u_i - m_i)^2 c_i = h \sum_i (u_i - m_i) c_i $$",
    ),
    "a bracket that is carried over has lost no square": (
        r"$$ s = \int (F(x)^2 - G(x)^2 - 2 (F(x) - G(x)) H(x)) dx "
        r"= \int (F(x)^2 - G(x)^2 - 2 (F(x) - G(x)) G(x)) dx $$",
        r"$$ s = \int (q (u - v)^2 + w) dx = \int (q (u - v) + z) dx $$",
    ),
    "the next equation of a model is no multiple of the last": (
        r"Let $w = c u + v$. Also $$ w - m = c (u - m) + v $$",
        r"Let $w = c u + v$. Also $$ s = w - m = c (u - m) + v $$",
    ),
    "a word may be a unit": (
        r"$$ s = 27 \, \text{bits} / (3 \, \text{bits}) = 9 \, \text{bits} $$",
        r"$$ s = 27 b^2 / (3 b) + b = 9 + b $$",
    ),
    "a matrix that is never transposed may be symmetric": (
        r"We write $$ S U + U S = F $$ or as one equation "
        r"$$ (S \otimes I + I \otimes S) \operatorname{vec}(U) = \operatorname{vec}(F) $$",
        r"Let $S$ be $n \times p$ and $u$ be $n \times 1$. So $$ s = (u^T S)^T = S u $$",
    ),
    "a starred matrix may commute with its letter": (
        r"Let $P$ and $P^*$ be $n \times n$ matrices. So $$ S = (P + I) P^* P = P P P^* + P^* P $$",
        r"Let $P$, $Q$ and $R$ be $n \times n$ matrices. $$ S = (R P + Q)^T = R^T P^T + Q^T $$",
    ),
    "a variation is no factor": (
        r"$$ A x = b $$ Hence $$ \delta A \, x + A \, \delta x = \delta b $$",
        r"$$ A x = b $$ Hence $$ c A x + A c x = c b $$",
    ),
    "a letter that is always applied is a function": (
        r"$$ s = 1 - 2 \sigma(-2 a) = 1 - 2 (1 - \sigma(2 a)) $$",
        r"$$ s = 1 - 2 \sigma \cdot (-2 a) = 1 - 2 (1 - 2 \sigma a) $$",
    ),
    "a dot may be an inner product": (
        r"So $$ x \cdot y = y^T x $$",
        r"So $$ s = (x + y)^T y = y^T x - y^T y $$",
    ),
    "a function may be applied to every row": (
        r"Let $X$ be an $n \times p$ matrix and $x$ a $p \times 1$ vector. The model is $y = f(x) + e$. "
        r"Define $$ w = X^T f(X) $$ So $$ X^T f(X) = X^T X x f(x) $$",
        r"Let $X$ be an $n \times p$ matrix and $z$ a $p \times 1$ vector. So $$ 2 X z = X z + X^T z $$",
    ),
    "a definition does not show all that is said of a matrix": (
        r"Let $H = A B$ be a symmetric matrix. So $$ s = H^T (x + y) = A B x + A B y $$",
        r"Let $H = U (U^T U)^{-1} U^T$ be the hat matrix. So "
        r"$$ s = \|(I - H) X\|_F^2 = \operatorname{tr}(X^T (I + H) X) $$",
    ),
    "a goal may say that two things commute": (
        r"Let $A$ and $B$ be $n \times n$ matrices. Show that $$ A^{-1} B A^T B = B A^{-1} A^T B $$",
        r"Let $A$ and $B$ be $n \times n$ matrices. Show that $$ (A^{-1} B)^T A = A^{-T} B^T A $$",
    ),
    "an inverse may only narrow where the step is defined": (
        r"Let $P$ be an $n \times n$ projection matrix, $X$ an $n \times n$ matrix and $z = P^T y$. "
        r"So $$ s = X (X^T X)^{-1} X^T y = P y $$",
        r"Let $b = (X^T X)^{-1} X^T y$. $$ s = X b = X (X^T X) X^T y $$",
    ),
    "an equal letter is no better than the one that may be meant": (
        r"Given $V[Y] = V[X]$, $$ s = \exp(V[Y_i] c^2 / (1 - b c))^m = \exp(m V[Y] c^2 / (1 - b c)) $$",
        r"Given $V[Y] = V[X]$, $$ s = \exp(V[Y] c^2 / (1 - b c))^m = \exp(m V[Y] c^2 / (1 + b c)) $$",
    ),
    "a reciprocal turns the sign of an exponent": (
        r"$$ s = \frac{1}{v^2} f(q) (1 / v)^{n/2 - 1} = g(r) h(u) v^{-n/2 - 1} $$",
        r"$$ s = f(q) v^{a n/2 + b c - 1} = g(r) h(u) v^{a n/2 - b c - 1} $$",
    ),
    "a derivative may reach past a plus": (
        r"$$ s = \frac{\partial}{\partial b} (b - a)^2 + c b = 2 (b - a) + c $$",
        r"$$ s = \frac{\partial}{\partial b} [(b - a)^2 + c b] = 2 (b + a) + c $$",
    ),
    "a derivative that is worked out takes its half away": (
        r"$$ s = \nabla_w [c + \frac{1}{2} \sum_j \sum_k w_j w_k g(j, k)] = q + \sum_j w_j g(j, k) $$",
        r"$$ s = q [g(u) + \frac{1}{2} h(u) (\Delta x)^2] = r [g(u) + h(u) (\Delta x)^2] $$",
    ),
    "a d before one letter is a differential": (
        r"So $$ (I \otimes X + X^T \otimes I) \operatorname{vec}(dX) = \operatorname{vec}(X dX + dX X) $$",
        r"So $$ s = X Y X + Y X X = (X Y - Y X) X $$",
    ),
    "two brackets of a double sum make a square": (
        r"$$ s = \sum_{i, j} E[(w_i + e_i (y_i - m_i)) (w_j + e_j (y_j - m_j))] "
        r"= \sum_i (w_i^2 + e_i^2 E[(y_i - m_i)^2]) $$",
        r"$$ s = \sum_i g(w_i) e_i^2 E[(y_i - m_i)] = \sum_i v_i e_i^2 E[(y_i - m_i)^2] $$",
    ),
    "two classes have a difference of squares": (
        r"$$ s = f(c) + g(u) = q + (m_0 - m_1)^T S (m_0 + m_1) $$",
        r"$$ s = f(c) + g(u) = q + (y - X b)^T S (y + X b) $$",
    ),
    "an offset may change with the step": (
        r"$$ s = f(q) + \operatorname{cov}(x_t, x_{t-2}) = g(r) + \operatorname{cov}(x_{t+2}, x_t) $$",
        r"$$ s = f(q) + c \operatorname{cov}(x_{t-12}, x_{t-2}) "
        r"= g(r) + c \operatorname{cov}(x_{t-12}, x_{t+2}) $$",
    ),
    "a vector may have length 1": (
        r"$$ s = \sum_{j=1}^k \mathbf{u}_j \frac{\mathbf{u}_j^T \mathbf{y}}{\mathbf{u}_j^T \mathbf{u}_j} "
        r"c_j / c_j = \sum_{j=1}^k \mathbf{u}_j \mathbf{u}_j^T \mathbf{y} $$",
        r"$$ s = \mathbf{u} \frac{\mathbf{u}^T \mathbf{y}}{\mathbf{u}^T \mathbf{u}} "
        r"= -\mathbf{u} \mathbf{u}^T \mathbf{y} / (\mathbf{u}^T \mathbf{u}) $$",
    ),
    "a circled cross may be an outer product": (
        r"Let $u$, $v$ and $w$ be $n \times 1$ vectors. So $$ (u \otimes v) w = (v^T w) u $$",
        r"Let $u$, $v$ and $w$ be $n \times 1$ vectors. So $$ (u v) w = (v^T w) u $$",
    ),
    "a shape that no step bears out may be stale": (
        r"Let $V$ be $n \times n$ and $D$ be $m \times n$. Using the thin form, "
        r"\begin{align} A &= V D W + B = B + V D W \\ C &= 2 V D + B = B + 2 V D \end{align}",
        r"Let $V$ be $n \times n$ and $D$ be $m \times n$. So "
        r"\begin{align} A &= V D^T W + B = B + V D W \\ C &= 2 V D^T + F \end{align}",
    ),
    "an indicator is its own square": (
        r"$$ s = a b c + a \, \mathbb{1}\{x \in B\}^2 u v = a (b c + \mathbb{1}\{x \in B\} u v) $$",
        r"$$ s = a b c + a x^2 u v = a (b c + x u v) $$",
    ),
    "like terms may have been collected": (
        r"$$ s = E(XY) - E(X) m_2 - m_1 E(Y) + m_1 m_2 = E(XY) - m_1 m_2 $$",
        r"$$ s = E(XY) + E(X) m_2 + m_1 m_2 c^2 u = E(XY) + k - m_1 m_2 c^2 u $$",
    ),
    "a fraction under a power may be split": (
        r"$$ p = \sum_{i + j = n} g(i, j) \left(\frac{1}{6}\right)^{2 n m} = "
        r"\left(\frac{1}{2}\right)^{2 n m} \sum_{i + j = n} h(i, j) \left(\frac{1}{3}\right)^{2 n m} $$",
        r"$$ s = p \, e^{-(x - m)^2 / 2} = q \exp(-\frac14 (x - m)^2) $$",
    ),
    "a matrix may be symmetric in its entries": (
        r"Let $n$ and $m$ be integers. $$ s = (H_{nm} + \frac{H_{mn} H_{mm}}{1 - H_{mm}}) y + c u v + a b "
        r"= b a + c v u + \frac{H_{mn}}{1 - H_{mm}} y $$",
        r"Let $n$ and $m$ be integers. $$ s = (H_{nn} + \frac{H_{mn} H_{mm}}{1 - H_{mm}}) y + c u v + a b "
        r"= b a + c v u + \frac{H_{mn}}{1 - H_{mm}} y $$",
    ),
    "two values in one breath are examples": (
        r"If $r = 0.9$ it falls, and if $r = 0.5$ it halves. Then $$ 1 - r^2 = 0.25 $$",
        r"If $r = 0.5$ it halves. Then $$ 1 - r^2 = 0.25 $$",
    ),
    "words may give a letter another value": (
        r"We have $m = a t$ and $q = a (a + 1) t^2$, so $$ a = \frac{m^2}{q - m^2} $$ Now assume "
        r"a Pareto law so that $m = t / (a - 1)$. Algebra shows $$ a = 1 + \frac{q}{q - m^2} $$",
        r"We have $m = a t$ and $q = a (a + 1) t^2$, so $$ a = \frac{m^2}{q - m^2} $$ "
        r"Algebra shows $$ a = 1 + \frac{q}{q - m^2} $$",
    ),
    "a cross product turns its sign": (
        r"$$ s = (a + b) \times c + u v = v u - c \times (a + b) $$",
        r"$$ s = (a + b) c + u v = v u - c (a + b) $$",
    ),
    "the chain goes on to the value that makes it true": (
        r"$$ s = p (p + q) + q (p + q) = p + q = 1 $$",
        r"$$ s = p (p + q) + q (p + q) = p + q = 2 $$",
    ),
    "a sum is written to show that it is 0": (
        r"$$ s = w^T x_1 - w^T x_2 = -w_0 - (-w_0) $$",
        r"$$ s = b + h^T \sum_i a_i h_i = b - h^T w $$",
    ),
    "only a long step outweighs unusual notation": (
        r"$$ s = (A B^\dagger)^T = A^T (B^\dagger)^T $$",
        r"$$ s = u^T (A B^\dagger)^T (v + w) + c \, u^T v = c \, v^T u + u^T A^T (B^\dagger)^T (w + v) $$",
    ),
    "a factor may turn one condition into another": (
        r"\begin{align} a + b m &= 3 \\ a m + b m^2 &= 3 \end{align}",
        r"\begin{align} a + b m &= c u \\ a m + b m^2 &= c u \end{align}",
    ),
}


def verdicts(page):
    return [str(step.verdict) for step in check_text(page, "page.md").steps]


@pytest.mark.parametrize("rule", RULES)
def test_a_doubt_keeps_one_page_quiet_and_not_its_neighbour(rule):
    quiet, slip = RULES[rule]
    assert verdicts(quiet)[-1] == "unknown" and "suspect" not in verdicts(quiet)
    assert "suspect" in verdicts(slip)


@pytest.mark.parametrize(
    "step",
    [
        r"\pi(3) = 2 \pi(1)",
        "1_{10} = 1_1",
        r"\mathrm{Var}[I] + E[I]^2 = 8",
        r"\sum_{j=1}^{I_t} 1 = 3",
        r"e^{-1} \approx .367",
    ],
)
def test_without_directives_only_false_arithmetic_fails_a_run(step):
    assert verdicts(f"$$ {step} $$")[0] not in ("refuted", "ill-formed")
    assert verdicts(r"$$ e^{-1} \approx .467 $$") == ["refuted"]


def test_a_long_repair_quotes_the_authors_own_text():
    side = r"\sum_i w_i \left( \frac{x_i - \mu}{\sigma} \right)^2 \left( \frac{y_i - \nu}{\tau} \right)^2"
    (_, step) = check_text(rf"$$ s = {side} = 2 {side} $$", "page.md").steps
    assert step.outcome.repair.advice.startswith(r"with `\sum_i w_i") and step.edit.text == ""


def test_a_step_that_follows_lists_what_was_inferred_with_its_line():
    page = "Let $A$ be an $m \\times n$ matrix.\n\nSet $B = A^T A$.\n$$ (B x)^T = x^T A^T A $$"
    (step,) = check_text(page, "page.md").steps
    assert step.verdict == "follows"
    assert {letter.name: place.line for letter, place in step.outcome.inferred_letters} == {
        "A": 1,
        "B": 3,
        "x": 4,
    }
    assert [hypothesis.place.line for hypothesis in step.outcome.uses] == [3]


def test_the_summary_counts_apart_what_rests_on_an_unchecked_line():
    def counted(lead):
        return summary([check_text(f"{lead} $$ u v = w $$ and so $$ 2 u v + 1 = 2 w + 1 $$", "page.md")])

    assert "1 proof resting on an unchecked line" in counted("Given $$ w > 0 $$ $$ w^2 = u $$ Hence")
    assert "resting" not in counted("Suppose that")


@pytest.mark.parametrize(
    "page", [r"\eta(x) = 0 \iff p(x) = 0.5", r"v = \sum_{s \in S} p(s) \sum_{s'} q(s', s)"]
)
def test_a_premise_on_a_new_name_and_a_primed_index_do_not_crash(page):
    report = check_text(f"$$ {page} $$", "page.md")
    assert report.steps and not report.errors and not report.warnings


def test_a_term_that_cancels_itself_shows_the_mistyped_letter():
    start = r"Let $d = \log(p / q)$. So $$ d = \log p -"
    assert verdicts(rf"{start} \log p $$") == ["suspect"]
    assert verdicts(rf"{start} \log q $$") == ["follows"]


@pytest.mark.parametrize(
    ("left", "right", "wrong", "said"),
    [
        (r"p \, e^{-\frac{1}{2} (x - m)^2}", r"q \exp(-? (x - m)^2)", (r"\frac12", r"\frac14"), "too small"),
        (r"p \log \frac{a b}{c d}", r"q (\log a + \log b ? \log (c d))", ("-", "+"), "wrong sign"),
        (r"\int (x - m)^2 f(x) \, dx + k", r"\int (x^2 ? 2 m x + m^2) f(x) \, dx + l", ("-", "+"), "sign"),
        (r"p \|y - X w\|^2", r"2 q (y - X w)? + r", ("^2", ""), "lost its square"),
        (r"\Pr(u + r z > c) + k", r"\Pr(r z > c ? u) + l", ("-", "+"), "wrong sign"),
    ],
)
def test_a_miscopy_is_found_among_letters_that_nothing_explains(left, right, wrong, said):
    true, false = (f"$$ s = {left} = {right.replace('?', mark)} $$" for mark in wrong)
    assert verdicts(true)[-1] == "unknown"
    outcome = check_text(false, "page.md").steps[-1].outcome
    assert outcome.cause == "miscopy" and said in outcome.message


def test_a_term_does_not_vanish_while_its_like_stays():
    page = r"$$ s = (u - c v)^2 = u^2 - c u v ? c u v + c^2 v^2 $$"
    assert verdicts(page.replace("?", "+"))[-1] == "suspect"
    assert verdicts(page.replace("?", "-"))[-1] == "follows"


def test_a_case_is_not_put_into_a_step_that_keeps_its_letter():
    start = r"When $t = 0$ nothing is shrunk. $$ b - t (a + t) b - b ="
    assert verdicts(rf"{start} - t (a - t) b $$") != ["follows"]
    assert verdicts(rf"{start} 0 $$") == ["follows"]


@pytest.mark.parametrize(("written", "meant"), [("+", "-"), ("-", "+")])
def test_a_sign_at_the_end_of_a_line_is_replaced(written, meant):
    long = r"\alpha \beta \gamma \delta \epsilon \zeta \eta \kappa \lambda \mu \nu \xi \rho"
    page = f"$$ s = {long} (a {meant} b) = a {long} {written}\n   b {long} $$"
    edit = check_text(page, "page.md").steps[-1].edit
    assert edit.text[0] == meant and edit.extent.line == 1 and written not in edit.text


@pytest.mark.parametrize(
    ("page", "quiet", "wrong"),
    [
        (r"m = \frac{1}{T} \sum_{t=1}^T y_?", "t", "i"),
        (r"m_? = \frac{1}{T} \sum_{t=1}^T y_i", "i", "0"),
        (r"m = \sum_{t=1}^T y_i ?", r"\quad \text{for } i = 1, \dots, n", ""),
        (r"m = \sum_{?=1}^n \left( c + \sum_{t=1}^T y_i \right)", "i", "j"),
        (r"m = \sum_{t=1}^? y_n", "n", "T"),
        (r"m = x_? \sum_{t=1}^T y_i", "i", "0"),
        (r"m = \sum_{k=1}^N E_{?}", "out", "t"),
        (r"m = \sum_x q(x) + \sum_y r(y) - \sum_? p(y)", "y", "x"),
    ],
)
def test_a_sum_whose_term_has_another_index_is_a_suspect(page, quiet, wrong):
    causes = [
        check_text(f"$$ {page.replace('?', x)} $$", "page.md").steps[0].outcome.cause for x in (quiet, wrong)
    ]
    assert causes[0] != "wrong-index" and causes[1] == "wrong-index"


def test_a_wrong_index_leaves_a_declared_step_alone():
    page = "<!-- derive: let y \\in \\mathbb{R}^n -->\n$$ \\sum_{t=1}^n y_i = n y_i $$"
    assert verdicts(page) == ["proved"]


@pytest.mark.parametrize(
    ("page", "advice"),
    [
        (r"$$ \sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 + n \bar{x} $$", r"- n \bar{x}^2"),
        (r"$$ s = -\sum_i p_i \log \frac{q_i}{p_i} = \sum_i p_i \frac{p_i}{q_i} $$", r"with `\log"),
        (r"$$ s = u^T (A + B) u = u^T A u + u^T B u u $$", "with `u^T B u` in place of"),
    ],
)
def test_two_marks_a_lost_logarithm_and_a_stray_factor_are_mended(page, advice):
    assert advice in check_text(page, "page.md").steps[-1].outcome.repair.advice


def test_a_half_is_mended_in_the_denominator_that_is_there():
    page = r"$$ s = \frac{m}{2} \log(\sqrt{c}) + u v = v u + \frac{m}{2} \log(c) $$"
    advice = check_text(page, "page.md").steps[-1].outcome.repair.advice
    assert r"\frac{\frac" not in advice and "4" in advice


def test_the_row_before_a_slip_is_no_ground_for_another_flag():
    page = r"""$$ p(t | m, s^2) = \prod_{j=1}^k p(t_j | m, s^2) = \prod_{j=1}^k \mathcal{N}(t_j; m, s^2)
        = \prod_{j=1}^k \frac{1}{\sqrt{2 \pi s}} \exp[-\frac{(t_j - m)^2}{2 s^2}]
        = \frac{1}{\sqrt{(2 \pi s^2)^k}} \exp[-\frac{1}{2 s^2} \sum_{j=1}^k (t_j - m)^2] $$
        So $$ L = \log p(t | m, s^2)
        = -\frac{k}{2} \log(2 \pi) - \frac{k}{2} \log(s^2) - \frac{1}{2 s^2} \sum_{j=1}^k (t_j - m)^2 $$"""
    assert verdicts(page).count("suspect") == 1 and verdicts(page)[-1] != "suspect"


def test_a_sum_that_only_the_next_row_turns_blames_the_next_row():
    page = r"$$ s = E_q[g(x, z)] = E_q[g(x) + g(z, u) - h(z, x)] = E_q[g(z, u) - h(z, x)] - E_q[g(x)] $$"
    assert verdicts(page)[1:] == ["unknown", "suspect"]


def test_a_turned_sign_is_followed_into_a_sum_within_a_sum():
    page = r"$$ L = V(Y) - c (E_a(Y) - K) = \sum_i V(X_i) - c (E_a(X) ? K) $$"
    assert [verdicts(page.replace("?", sign))[-1] for sign in "-+"] == ["unknown", "suspect"]


def test_an_edit_that_changes_no_value_is_no_evidence():
    kept = r"\log \frac{s}{t} - \frac{1}{2 t^2} \mathbb{E}_g[(u - n)^2]"
    parted = rf"{kept} + \frac{{1}}{{2 s^2}} \mathbb{{E}}_g[(u - m)^2]"
    whole = r"\log \frac{s}{t} + \mathbb{E}_g[-\frac{(u - n)^2}{2 t^2} + \frac{(u - m)^2}{2 s^2}]"
    rows = f"K = {whole} = {parted}", r"\mathbb{E}_g[(u - m)^2] = s^2", rf"K = {parted} = {kept} + \frac12"
    last = r"H(h, g) = -\int h(x) \log g(x) dx = -\mathbb{E}_h[\log g(x)]"
    assert "suspect" not in verdicts(" ".join(f"$$ {row} $$" for row in (*rows, last)))


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        ("0.7781 - 0.2151 = 0.5730", "with `0.5630` in place of `0.5730` this step is proved"),
        ("0.913^{30} = 0.076", None),
        ("0.913^{30} + 1 = 0.2 + 0.076", None),
        (
            r"\sum_k e^{z_k} = \log(e^c \sum_k e^{z_k - c}) = c + \log \sum_k e^{z_k - c}",
            r"with `\log\left( \sum_{k} e^{z_k} \right)` in place of `\sum_{k} e^{z_k}` this step is proved",
        ),
        (
            r"\sum_{i=1}^n (r_{i1} + c) c = n c^2 - c \sum_{i=1}^n r_{i1}",
            r"with `+ c \sum_{i=1}^n r_{i1}` in place of `- c \sum_{i=1}^n r_{i1}` this step is proved",
        ),
    ],
)
def test_a_repair_is_written_as_its_author_would_or_not_at_all(step, advice):
    found = check_text(f"So $$ {step} $$", "page.md").steps[0]
    assert str(found.verdict) in ("suspect", "refuted")
    assert (found.outcome.repair and found.outcome.repair.advice) == advice
