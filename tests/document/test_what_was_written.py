"""A verdict is about what the author wrote, however it was put.

In a table, a row that starts with a verdict is a display with a step of that verdict at its last sign.
A row that starts with `>` is a directive, and one with `|` is prose.
"""

import pytest

from derive.document import check_text

DEPENDENCE = r"""
> let x, y \in R
> assume x^2 + y^2 = 1
unknown  \frac{d}{dx}(xy) = y
unknown  \frac{d}{dx}(x^2 + y^2) = 0
proved   \frac{d}{dx} x^2 = 2x
---
> let X \in R^{n \times p}
> let y \in R^n
> let w \in R^p
> assume X^T X w = X^T y
proved   \nabla_w \|y - Xw\|^2 = 0
proved   \nabla_w \|y - Xw\|^2 = 2 X^T (Xw - y)
---
> let A \in R^{n \times n} symmetric
> let x, b \in R^n
> assume A x = b
proved   \nabla_x (x^T A x - 2 b^T x) = 0
unknown  \nabla_x (b^T x) = b
proved   \nabla_x (b^T x) = 2b
refuted  \nabla_x (b^T x) = 3b
---
> let X \in R^{n \times p}
> let b \in R^p
> let e \sim N(0, I_n)
> let y = Xb + e
unknown  \nabla_b \|y - Xb\|^2 = -2 X^T (y - Xb)
refuted  \nabla_b \|y - Xb\|^2 = -3 X^T (y - Xb)
---
> let X \in R^{n \times p}
> let w \in R^p
> let r \in R^n
> let y = Xw + r
unknown  \nabla_w (r^T r + w^T w) = 2w
unknown  \nabla_w r^T r = -2 X^T r
proved   \nabla_w y^T y = 2 X^T y
proved   \nabla_w w^T w = 2w
---
> let x, a \in R
> given
stated   a = 3x
> let f(x) = a x
proved   f(2) = 12
refuted  f(2) = 2a
proved   \lim_{x \to 0} a = 0
---
> let n \in \mathbb{N}
> let m = 2n
> let f(n) = m + n
proved   f(3) = 9
refuted  f(3) = 2n + 3
---
> let n, m, p \in \mathbb{N}
> assume m \ge n
> assume p \le n
unknown  \lim_{n \to \infty} \frac{m}{n} = 0
proved   \lim_{n \to \infty} \frac{p}{n} = 0
---
> let x_i, y_i, r_i \in R
> let w \in R
> assume r_i = y_i - w x_i
refuted  \frac{d}{dw} \sum_{i=1}^n (r_i^2 + w) = n
proved   \frac{d}{dw} \sum_{i=1}^n (r_i^2 + w) = n - 2 \sum_{i=1}^n r_i x_i
---
> let \theta \in R
> let x \in R random
> assume E[x] = \theta
> let g(\theta) = E[x] - \theta
unknown  g(0) = \theta
unknown  \frac{d}{d\theta} (E[x] \theta) = \theta
proved   \frac{d}{d\theta} (x - \theta)^2 = -2 (x - \theta)
---
> let x, y \in R random
> let g(x) = E[y \mid x]
unknown  g(0) = E[y]
proved   E[g(x)] = E[y]
---
> let t, r \in R
> assume r = t^2
> let p(t) = t r
refuted  p(t) \propto t
proved   p(t) \propto t^3
---
> let x \in R
> let v = 2x
> let L = \lim_{v \to 0} (v + x)
unknown  \lim_{v \to 0} \frac{v}{x} = 0
unknown  \lim_{v \to 0} \frac{\sin x}{v} = \frac{1}{2}
unknown  L = x
proved   \lim_{v \to 0} \frac{\sin v}{v} = 1
proved   \lim_{x \to 0} \frac{v}{x} = 2
---
> let x \in R^n
> let h = 1/n
> let S = \sum_{i=1}^n x_i
unknown  \lim_{h \to 0} n h = 0
unknown  \lim_{S \to 0} (S + x_1) = x_1
proved   \lim_{n \to \infty} n h = 1
proved   \lim_{S \to 0} (S + 1) = 1
> let p \in R
> assume n p = 1
unknown  \lim_{p \to 0} n p = 0
---
> let x, y \in R random
> let c \in R
> let f(c) = E[(x - c)^2]
unknown  f(x) = 0
unknown  f(E[x \mid y]) = E[Var(x \mid y)]
unknown  f'(y) = 2 (y - E[x])
proved   f(E[x]) = Var(x)
proved   f'(E[x]) = 0
> let g(x) = x - E[x]
> let V(x) = E[x^2] - (E[x])^2
unknown  g(0) = 0
proved   E[g(x)] = 0
proved   V(y) = Var(y)
"""
CONTENT = r"""
> let X \in R^{n \times p}
unknown  (X^T X)^{-1} X^T = X^T (X X^T)^{-1}
proved   (X^T X + I)^{-1} X^T = X^T (X X^T + I)^{-1}
> assume n = p
proved   (X^T X)^{-1} X^T = X^T (X X^T)^{-1}
---
> let u \in R^n
> let t \in R
refuted  u_1 = t
> let u_k \in R
> assume u_k = t
unknown  u_1 = t
---
> let c \in R constant
> let d, \mu \in R
> let x \in R random
> assume E[x] = \mu
proved   E[c] = c
proved   Var(c) = 0
proved   E[\mu] = \mu
unknown  E[d] = d
unknown  Cov(x, d) = 0
proved   Var(x + d) = Var(x)
proved   E[x + d] = E[x] + E[d]
---
> let x, y \in R
unknown  Cov(2x, x + y) = 2 Var(x)
proved   Var(3x) = 9 Var(x)
---
> let x_i \in R random
> assume Cov(x_i, x_j) = 0
unknown  Cov(x_1, 3 x_1 - x_2) = 0
---
> let u_i \in R^n
> assume u_i^T u_j = 0
unknown  \|u_1 + u_2\|^2 = \|u_1\|^2 - \|u_2\|^2
---
> let A \in R^{n \times n}
> assume A^T A = 0
proved   A = 0
---
> let a, b \in R
> assume a = 0
proved   (a + b)^2 = b^2
"""
READINGS = r"""
> let x \in R random
> let \mu = E[x]
> let s = E(x - \mu)^2
proved   s = Var(x)
unknown  s = 0
refuted  s = \mu
---
> let a, b \in R
proved   a/2b = \frac{a}{2b}
unknown  a/2b = \frac{ab}{2}
refuted  a/2b = ab
---
> let a, b \in R
proved   a/2b = \frac{ab}{2}
unknown  a/2b = \frac{a}{2b}
---
> let A \in R^{m \times n}
> let a, x \in R^n
proved     \frac{\partial A x}{\partial x} = A^T
proved     \frac{\partial a^T x}{\partial x} = a
ill-formed \frac{\partial a^T x}{\partial x} = a^T
ill-formed \frac{\partial 2 A x}{\partial x} = 2A
---
> let A \in R^{n \times n}
> let a, x \in R^n
proved   \frac{\partial a^T x}{\partial x} = a^T
proved   \frac{\partial A x}{\partial x} = A
refuted  \frac{\partial A x}{\partial x} = A^T
proved   \nabla_x x^T x = 2x
---
> let S \in R^{n \times n} positive definite
proved   \frac{\partial \log\det S}{\partial S} = S^{-1}
unknown  \frac{\partial \log\det S}{\partial S} = 2 S^{-1} - I \circ S^{-1}
"""
STATIONARY = r"""
> let v, x, y \in R^p
> assume y = \nabla_v (v^T v + x^T v)
refuted  x = 0
| Setting the gradient to zero,
unknown  y = 2 v + x = 0
---
> let X \in R^{n \times p}
> let y \in R^n
> let w \in R^p
> let \lambda \in R positive
> let L = \|y - Xw\|^2
stated   \nabla_w L = 2 X^T (Xw - y) = 0
proved   X^T X w = X^T y
proved   w = (X^T X)^{-1} X^T y
refuted  w = -(X^T X)^{-1} X^T y
refuted  \nabla_w L = 2 X^T (y - Xw)
proved   \nabla_w (L + \lambda w^T w) = 2 X^T (Xw - y) + 2 \lambda w
| Setting this to zero gives
proved   (X^T X + \lambda I) w = X^T y
refuted  w = (X^T X)^{-1} X^T y
---
> let x, a \in R
unknown  \frac{d}{dx} (x - a)^2 = 0
unknown  x = a
refuted  x = 2a
proved   \frac{d}{dx} (x - a)^2 = 2 (x - a) \overset{!}{=} 0 \Rightarrow x = a
refuted  \frac{d}{dx} (x - a)^2 = 2 (x - a) = 0 \Rightarrow x = -a
---
> let x, a \in R
| The first-order condition is
unknown  2 (x - a) = 0
unknown  x = a
refuted  (x - a)^2 = x^2 - a^2 + 1
---
> let x, a \in R
proved   \frac{d}{dx} (x - a)^2 = 0 = 2 (x - a)
refuted  \frac{d}{dx} (x - a)^2 = 0 = 2 (x + a)
stated   \frac{d}{dx} (x^2 - 2x) = 2x - 2 = 0
refuted  \frac{d}{dx} (x^2 - 2x) = 2x - 2 \equiv 0
refuted  \frac{d}{dx} (x^2 - 2x) = 2x - 2 = 0 \quad \text{for all } x
---
> let x, a \in R
proved   \frac{d}{dx} (x - a)^2 = 2 (x - a)
| Setting this to zero,
proved   x - a \overset{!}{=} 0
unknown  x + a \overset{!}{=} 0
---
> let x, a \in R
stated   \frac{d}{dx} (x - a)^2 = 2 (x - a) = 0
proved   2x = 2a
proved   \hat{x} = a
stated   \frac{d}{dx} (x + a)^2 = 2 (x + a) = 0
proved   2x = -2a
unknown  \tilde{x} = a
---
> let x, y, b, \lambda \in R
> let L = xy + \lambda (x + y - 1)
proved   \frac{\partial L}{\partial x} = y + \lambda
| Setting the derivative in $\lambda$ to zero gives
unknown  x + y = 1
| Setting $\partial L / \partial \lambda = 0$ gives
unknown  x = 1 - y
proved   \frac{d}{dx} (x - y)^2 = 2 (x - y)
| Setting the derivative of $(x - b)^2$ to zero gives
unknown  x = y
| Setting the derivative of $(x - y)^2$ with respect to $x$ to zero gives
proved   x = y
refuted  x = -y
"""
PREMISES = r"""
> let x, y \overset{iid}{\sim} N(0, 1)
> let u_i, v_i \overset{\text{i.i.d.}}{\sim} N(0, 1)
> let z_i \sim N(0, 1) iid
> given
stated   w_i \sim N(0, 1) \text{ i.i.d.}
proved   Cov(x, y) = 0
proved   Cov(u_1, v_2) + Cov(u_1, u_2) = 0
proved   Cov(z_1, z_2) + Cov(w_1, w_2) = 0
---
> let x_i \in R random, iid
unknown  E[x_1] = E[x_2]
> let \mu, \sigma \in R
> assume E[x_i] = \mu
> assume Var(x_i) = \sigma^2
proved   Var(\frac{1}{n} \sum_{i=1}^n x_i) = \frac{\sigma^2}{n}
refuted  Var(\frac{1}{n} \sum_{i=1}^n x_i) = \sigma^2
unknown  E[x_1^3] = E[x_2^3]
---
> let x \in R
stated   f(x) = x \quad \text{for all } x
proved   f(-1) = -1
> let g(x) = x for x > 0
unknown  g(-1) = -1
> let h(x) = \log x for x > 0
proved   h(1) = 0
> let a_i = i for i \le 3
proved   a_2 = 2
refuted  a_5 = 5
---
> let A, B \in R^{n \times n}
proved   AB = BA \Rightarrow (A + B)^2 = A^2 + 2AB + B^2
unknown  (AB)^T A = A^T B^T A \quad \text{since } (AB)^T = A^T B^T
refuted  A^\dagger = A
unknown  \operatorname{cof}(A) = A
> let x \in R^n
stated   x^+ = 2x
---
> let x, a \in R^n
> let A \in R^{n \times n}
proved   x_i \ge x_j \Rightarrow |x_i - x_j| = x_i - x_j
unknown  x_i \ge x_j \Rightarrow |x_i - x_j| = x_j - x_i
proved   A_{ij} = 0 \Rightarrow A_{ij}^2 = 0
unknown  A_{ij} = 0 \Rightarrow A_{ji}^2 = 0
proved   A_{ij} = 0 \text{ for all } i, j \Rightarrow A_{ji}^2 = 0
proved   A_{ij} = a_i a_j \Rightarrow A_{ij} = A_{ji}
proved   x_i > 0 \Rightarrow x_i \le \sum_j x_j
---
> let x, y \overset{iid}{\sim} N(0, 1)
proved   Var(x + y) = 2 \quad \text{since } Cov(x, y) = 0
refuted  Var(x + y) = 2 \quad \text{since } Cov(x, y) = 1
---
> let x, y, z \in R^n
> let m \in \mathbb{N}
> assume x_k \ge x_i for all i
> assume y_m \ge y_i for all i
> assume z_i \ge z_j for i \le j
unknown  x_1 \ge x_k
proved   x_1 + x_1 = 2 x_1
proved   y_m \ge y_1
refuted  y_1 \ge y_m
proved   z_1 \ge z_n
---
> let x \in R^n
proved   x_k \ge x_i \Rightarrow x_k - x_i \ge 0
unknown  x_k \ge x_i \Rightarrow x_k = x_i
---
> let a, b, x \in R
unknown  a x = b \iff x = b / a
unknown  x = b / a \iff a x = b
proved   a x = 1 \iff x = 1 / a
proved   e^x = a \iff x = \log a
> assume a \ne 0
proved   a x = b \iff x = b / a
---
> let x, y \in R
> given
stated   \begin{cases} x + y = 1 \\ x - y = 1 \end{cases}
proved   x = 1
refuted  y = 1
---
> let x, y \in R
unknown  \begin{aligned} x + y &= 1 \\ x - y &= 1 \\ \Rightarrow 2x &= 2 \end{aligned}
refuted  \begin{aligned} x + y &= 1 \\ x - y &= 1 \\ \Rightarrow 2x &= 3 \end{aligned}
unknown  \begin{aligned} x + y &= 1 \\ \Rightarrow x &= 1 - y \\ y &= 1 - x \end{aligned}
refuted  \begin{aligned} x + y &= 1 \\ \Rightarrow x &= 1 - y \\ y &= 1 + x \end{aligned}
proved   x^2 = 4 \text{ implies } x^4 = 16
refuted  x^2 = 4 \text{ implies } x = 2
---
> let x \in R^n
> let r \in R
proved   x_i > 0 \Rightarrow x_i^3 > 0
unknown  x_i > 0 \Rightarrow x_{i+1} > 0
unknown  x_i = r^i \Rightarrow x_{i+1} = r^{i+1}
proved   x_i > 0 \text{ for all } i \Rightarrow x_{i+1} > 0
---
> let x, x_0, a, b \in R
stated   f(x_0) = 0
proved   f(x_0) + 1 = 1
unknown  f(x) + 1 = 1
stated   g(a) = b
unknown  g(x) - b = 0
stated   h(x) = b
proved   h(a) - b = 0
unknown  x > 0 \Rightarrow u = x
unknown  u - x = 0
unknown  v \overset{d}{=} x
unknown  w \overset{?}{=} x
---
> let x \sim N(0, 1)
> let z \in R random
proved   w = 2z \text{ with } Var(w) = 4 Var(z)
unknown  v = 2z \text{ with } Var(v) = 2 Var(z)
proved   u = 2x \text{ with } Var(u) = 4
unknown  t = 2x \text{ with } Var(t) = 2
"""
NAMES = r"""
> let x_i \in R
> let S_n = \sum_{i=1}^n x_i
proved   S_{n+1} = S_n + x_{n+1}
refuted  S_{n+1} = S_n + x_n
proved   S_1 = x_1
---
> let x_i, y_1, y_2 \in R
> let x \in R^n
> let y \in R^2
> let A \in R^{n \times n}
> let A_{ij} \in R positive
proved   x^T x = \sum_{i=1}^n x_i^2
proved   y^T y = y_1^2 + y_2^2
proved   A_{11} > 0
refuted  A_{11} > 1
---
> let x \in R^n
> let x_i \overset{iid}{\sim} N(0, 1)
proved   Cov(x_1, x_2) = 0
---
> let x \in R^n
suspect  \mathrm{softmax}(x)^T = \mathrm{softmax}(x)
unknown  \mathrm{softmax}(x) x^T = x^T \mathrm{softmax}(x)
follows  x^T \mathrm{softmax}(x) = \mathrm{softmax}(x)^T x
---
> let A, B \in R^{n \times n}
unknown  \operatorname{tr}(\operatorname{cof}(A) B) = \operatorname{cof}(A) \operatorname{tr}(B)
follows  f(A) + \operatorname{tr}(AB) = \operatorname{tr}(BA) + f(A)
---
> let x, y \in R
unknown  \operatorname{Corr}(x, y) \le 1
---
> let x \in R
> let f(x) = x^3
proved   f''(x) = 6x
unknown  f^{(2)}(x) = 3x
unknown  f_x = 3x
unknown  \dot{f} = 3x
stated   f_1(x) = 3x
---
> let x \in R^n
unknown  x_{(1)} - x_1 = 0
---
> let x, t \in R
> let z \sim N(0, 1)
> let S_n = \sum_{i=1}^n 2^{-i}
refuted  M_z(t) = e^{t^2}
stated   g_z(t) = e^{t^2}
unknown  S_\infty = 2
unknown  2x = 4 \Rightarrow u = 3
stated   2x = 4 \Rightarrow v := 3
unknown  \frac{d}{dx} (x^3 - 3x) = 3x^2 - 3 = 0 \Rightarrow x_{1,2} = \pm 1
unknown  x / 2 \in \mathbb{Z}
unknown  2x \in R_+
stated   2x \in R
"""
LOGIC = r"""
> let a, x, y \in R
proved   |x| < 1 \iff -1 < x < 1
refuted  0 < x < 1 \iff x < 1
proved   x + y = 3, x - y = 1 \iff x = 2, y = 1
proved   -2 \le 2x \le 4 \Rightarrow -1 \le x \le 2
unknown  x = 2 \Rightarrow x^2 = 4 \iff x = 2
unknown  u = 2 \iff u^2 = 4
proved   x = 1 \Rightarrow x^2 = 1, \quad x = 2 \Rightarrow x^2 = 4
unknown  x^2 = x \Rightarrow x = 0, x = 1
refuted  \text{The square is given by} \quad (x + y)^2 = x^2 + y^2
unknown  x^2 \ge 0 \quad \text{with equality if } x = 0
refuted  v^2 \ge 0 \quad \text{where } v = (x + y)^2 = x^2 + y^2
unknown  2x = 6 \Rightarrow x_0 = 4
proved   2x = 6 \Rightarrow x_1 = 3
> given
stated   0 < x < 1
proved   x^2 < x
---
> let a \in R
> assume a < 0
> assume a > 0
unknown  \sqrt{a^2} = a
---
> let x \in R^n
unknown  \sum_{i : x_i > 0} x_i = \sum_{i=1}^n x_i
unknown  \sum_{x_i > 0} x_i \ge 0
unknown  (-1)^n = 1 \quad (n \text{ even})
---
> let x, y, q \in R
> assume q = x + y
unknown  Var(q) = 0
---
> let x \in R
> let f(x) = x
> let y = 2x
> let f(x) = y^2
proved   f(1) = 4
unknown  y' = 3x
---
> let x \in R
unknown  \frac{d}{dx} e^x = e^x = 0
stated   \frac{d}{dx} (x^2 - 2x) = 2x - 2 = 0
unknown  x^* = 2
unknown  (x + 1)^2 = x^2 + x + 2
"""
RANGES = r"""
> let n \in \mathbb{N}
refuted  \sum_{k=0}^n (-1)^k \binom{n}{k} = 0, \quad n = 0, 1, 2, \dots
proved   \sum_{k=0}^n (-1)^k \binom{n}{k} = 0, \quad n = 1, 2, \dots
proved   \sum_{k=1}^n k = \frac{n (n + 1)}{2} \quad \text{for all } n \in \mathbb{N}_0
unknown  n^2 = n \cdot |n| \quad \text{for all } n \in \mathbb{Z}
> assume n \ge 0
refuted  n \ge 1
---
> let k \in R nonnegative
refuted  \sum_{i=1}^k 1 \ge 1
proved   \sum_{i=1}^k 1 = k
---
> let x \in R
unknown  \frac{x}{x} = 1 \quad \text{for all } x
unknown  \sqrt{x}^2 = x \quad \forall x \in \mathbb{R}
proved   \log(1 + x^2) \ge 0 \quad \forall x \in \mathbb{R}
> assume x \ne 0
unknown  \log x^2 = 2 \log x
proved   \log x^2 = 2 \log |x|
"""

NOTATION = r"""
> let x \in R
> let f(x) = x^2
> let g(x) = 2x
proved   f\{x + 1\} = (x + 1)^2
refuted  f\{x + 1\} = x^2 (x + 1)
unknown  (f \circ g)(x) = 4x^2
unknown  (f \circ g)(x) = 2x^4
unknown  df = x \, dx
unknown  \Delta f = 3
---
> let x \in R
> let u = x^2
unknown  u(2) = 2x^2
unknown  u(2) = 4
proved   u(x + 1) = x^3 + x^2
---
> let X, Y \in R random
unknown  E_X[XY] = E[XY]
---
> let X \in R random
> let a \in R constant
proved   E_X[aX] = a E[X]
---
> let u_k \in R
stated   u_{k+1} = 2 u_k
unknown  u_3 = 3 u_1
---
> let u_k \in R
> let n \in \mathbb{N}
unknown  u_n = n \Rightarrow u_{n+1} = n + 1
---
> let X \sim N(0, 1)
proved   W = 2X \text{ where } W \sim N(0, 4)
unknown  V = 2X \text{ where } V \sim N(0, 2)
---
> let x, a \in R
stated   \frac{d}{dx} (x - a)^2 = 2(x - a) = 0
proved   x^2 - a^2 = 0
| \section{Next}
unknown  x^2 - a^2 = 0
| Setting the derivative to zero,
proved   x = a
---
> let x \in R
unknown  u = x \quad \text{(approximately)}
unknown  v = x \quad (\text{approximately})
stated   w = x \quad \text{(exactly)}
---
| Let $e$ be the error and let $\pi$ be a probability.
unknown  \log e = 1
unknown  \sin \pi = 0
---
| Let $e$ be the base of the logarithm.
proved   \log e = 1
---
| For a symmetric matrix $A$,
follows  (AB)^T = B^T A
follows  \operatorname{tr} (A^T C) / 2x = \operatorname{tr} (A C) / 2x
| For a general matrix $A$,
suspect  (AC)^T = C^T A
follows  (AC)^T = C^T A^T
---
| Let $a$ and $b$ be operators.
unknown  (a + b)(a - b) = a^2 - b^2
follows  (a + b)(a - b) = a^2 - ab + ba - b^2
"""


def document(table):
    """The text, and the verdict that each line of a display expects."""
    lines, expected = [], {}
    for number, row in enumerate(table.replace(r"\in R", r"\in \mathbb{R}").splitlines(), 1):
        word, rest = row.split(maxsplit=1)
        lines.append({">": f"% derive: {rest}", "|": rest}.get(word, rf"\[ {rest} \]"))
        if word not in ">|":
            expected[number] = word
    return "\n".join(lines), expected


def verdicts(text):
    report = check_text(text)
    return {step.line: str(step.verdict) for step in report.steps}, [
        error.place.line for error in report.errors
    ]


@pytest.mark.parametrize(
    "table",
    [
        table
        for tables in (DEPENDENCE, CONTENT, READINGS, STATIONARY, PREMISES, NAMES, LOGIC, RANGES, NOTATION)
        for table in tables.strip().split("\n---\n")
    ],
)
def test_each_display_gets_its_verdict(table, no_repairs):
    text, expected = document(table)
    assert verdicts(text) == (expected, [])


@pytest.mark.parametrize(
    "premise",
    [
        "% derive: let r = y - Xw\n",
        "% derive: assume r = y - Xw\n",
        "% derive: given\n\\[ r = y - Xw \\]\n",
        "",
    ],
)
@pytest.mark.parametrize(("slope", "verdict"), [("2w - 2 X^T r", "proved"), ("2w", "refuted")])
def test_every_way_to_state_an_equation_means_the_same(premise, slope, verdict):
    shapes, _ = document("> let X \\in R^{n \\times p}\n> let y, r \\in R^n\n> let w \\in R^p")
    remark = "" if premise else r"\quad \text{where } r = y - Xw"
    report = check_text(rf"{shapes}" + "\n" + rf"{premise}\[ \nabla_w (r^T r + w^T w) = {slope} {remark} \]")
    assert [step.verdict for step in report.steps if step.verdict != "stated"] == [verdict]


@pytest.mark.parametrize(("value", "verdict"), [("a", "proved"), ("2a", "unknown")])
def test_a_first_order_condition_is_checked_in_front_of_an_arrow(value, verdict):
    text, _ = document(rf"""> let x, a \in R
proved \frac{{d}}{{dx}} (x - a)^2 = 2 (x - a)
| Setting this to zero,
proved 2x = 2 \cdot {value} \Rightarrow x = {value}""")
    assert [step.verdict for step in check_text(text).steps] == ["proved", verdict, "proved"]


def test_a_faulty_directive_leaves_its_letters_unknown_until_they_are_declared_again():
    text, expected = document(r"""> let a, b \in R^{n \times n} symetric
> let C, D \in R^{n \times n}
unknown ab = ba
proved  (CD)^T = D^T C^T
unknown H = ab
unknown H = H^T
> let a \in R
proved  a + a = 2a
> let G = C^T
> asume C = D
unknown G^T = D
unknown G + G = 2G""")
    assert verdicts(text) == (expected, [1, 10])


@pytest.mark.parametrize(("nature", "verdict", "errors"), [("", "proved", []), ("random", "refuted", [])])
def test_a_random_number_of_terms_is_not_taken_for_a_fixed_one(nature, verdict, errors):
    text, expected = document(rf"""> let x_i \sim N(1, 1)
> let m \in \mathbb{{N}} {nature}
{verdict} E[\sum_{{i=1}}^m x_i] = m""")
    assert verdicts(text) == (expected, errors)


@pytest.mark.parametrize(
    ("directive", "verdict", "errors"),
    [
        (r"let x \sim N_1(0, 1)", "proved", []),
        (r"let x \sim N^+(0, 1)", "unknown", [1]),
        (r"let x \sim \mathcal{N}_{[0, 1]}(0, 1)", "unknown", [1]),
        (r"let x \sim N^{-1}(0, 1)", "unknown", [1]),
    ],
)
def test_a_law_with_a_mark_is_not_the_plain_one(directive, verdict, errors):
    text, expected = document(f"> {directive}\n{verdict} E[x] = 0")
    assert verdicts(text) == (expected, errors)


@pytest.mark.parametrize(
    ("letters", "verdict", "errors"), [("m, s", "proved", []), (r"m \in R, s", "unknown", [1])]
)
def test_a_property_after_several_declarations_is_not_guessed_at(letters, verdict, errors):
    text, expected = document(rf"> let {letters} \in R positive" + f"\n{verdict} |m| = m")
    assert verdicts(text) == (expected, errors)


@pytest.mark.parametrize(("sign", "verdict"), [("-", "proved"), ("+", "refuted")])
def test_what_follows_a_given_relation_is_no_further_premise(sign, verdict):
    text, _ = document(rf"""> let x, y \in R
> given
stated 2x + y = 5, \quad 2x = 5 {sign} y \Rightarrow 4x = 10 {sign} 2y""")
    assert [step.verdict for step in check_text(text).steps][:2] == ["stated", verdict]


def test_draws_from_a_law_with_a_random_parameter_are_independent_only_given_it():
    text, expected = document(r"""> let m \sim N(0, 1)
> let x_i \overset{iid}{\sim} N(m, 1)
refuted Cov(x_1, x_2) = 0
proved Cov(x_1, x_2) = 1""")
    assert verdicts(text) == (expected, [])


@pytest.mark.parametrize(("words", "verdict"), [("if", "proved"), ("iff", "unknown"), ("only if", "unknown")])
def test_a_condition_in_words_is_not_weakened(words, verdict):
    text, _ = document(r"> let x, y \in R" + "\n" + rf"proved x^2 + y^2 \ge 0 \text{{ {words} }} x = y")
    assert check_text(text).steps[0].verdict == verdict


@pytest.mark.parametrize("note", ["pairwise independent", "not iid", "approx", "identically"])
def test_only_a_note_of_independence_gives_it(note):
    text, expected = document(
        rf"> let x_i \overset{{\text{{{note}}}}}{{\sim}} N(0, 1)" + "\nunknown E[x_1 x_2 x_3] = 0"
    )
    assert verdicts(text) == (expected, [1])


def test_a_fault_in_derive_costs_one_step(monkeypatch):
    from derive.verify import memory

    def faulty(claim, context, verify=memory.verify):
        return 1 / 0 if "7" in claim.lhs.key else verify(claim, context)

    monkeypatch.setattr(memory, "verify", faulty)
    text, expected = document("> let a \\in R\nunknown 7a = a + 6a\nproved 2a = a + a")
    assert verdicts(text) == (expected, [2])


def test_a_derivative_is_not_decided_without_a_condition_that_could_not_be_read():
    def first(directive):
        head = r"% derive: let a, q \in \mathbb{R}^p" + "\n" + rf"% derive: {directive} y \in \mathbb{{R}}^p"
        display = r"\[ \nabla_a (q^T q + a^T a) = 2 a, \quad \text{where } q = a - y \]"
        return check_text(f"{head}\n{display}").steps[0].verdict

    assert (first("let"), first("le")) == ("refuted", "unknown")


def test_a_repair_puts_no_subscript_on_a_plain_letter():
    text, _ = document(r"""> let \mu, x_i \in R
refuted \sum_{i=1}^n (x_i - \mu) = \sum_{i=1}^n x_i - \sum_{i=1}^n x_i""")
    (step,) = check_text(text).steps
    assert step.outcome.repair.edit.text == r"-\sum_{i=1}^n \mu"


@pytest.mark.parametrize(
    ("verdict", "display"),
    [
        ("ill-formed", r"\sqrt{xy} = \sqrt{x} \sqrt{y} \quad \text{for } x, y < 0"),
        ("proved", r"\sqrt{xy} = \sqrt{x} \sqrt{y} \quad \text{for } x, y > 0"),
        ("unknown", r"\log(xy) = \log x + \log y \quad \text{for } x, y \ne 0"),
        ("proved", r"|xy| = xy \quad \text{for } x, y < 0"),
        ("refuted", r"|xy| = -xy \quad \text{for } x, y < 0"),
        ("unknown", r"|xy| = xy \quad \text{for all } x, y > 0"),
        ("unknown", r"|xy| = xy \quad \forall x, y > 0"),
        ("proved", r"xy < y \quad \text{for } 0 < x, y < 1"),
        ("refuted", r"xy > y \quad \text{for } 0 < x, y < 1"),
        ("refuted", r"xy < y \quad \text{for } 0 < x \text{ and } y < 1"),
        ("proved", r"xy < y \quad \text{where } 0 < x, y < 1"),
        ("proved", r"0 < x, y < 1 \Rightarrow xy < y"),
        ("refuted", r"0 < x, y < 1 \Rightarrow xy > y"),
        ("unknown", r"\log x^2 = 2 \log x \quad \text{for negative } x"),
        ("proved", r"\log x^2 = 2 \log x \quad \text{for positive } x"),
        ("unknown", r"E[|z|] = 0 \quad \text{if } z \ge 0"),
        ("proved", r"|z| = z \quad \text{if } z \ge 0"),
    ],
)
def test_a_step_is_checked_on_the_range_that_its_condition_gives(verdict, display):
    text, _ = document("> let x, y \\in R\n> let z \\sim N(0, 1)\n" + f"{verdict} {display}")
    assert [step.verdict for step in check_text(text).steps if step.verdict != "stated"] == [verdict]


@pytest.mark.parametrize(("sign", "verdict"), [("<", "proved"), (">", "refuted")])
def test_a_premise_that_is_known_already_keeps_the_one_beside_it(sign, verdict):
    text, expected = document(rf"""> let a \in R positive
> let y \in R
{verdict} a > 0, y < 1 \Rightarrow ay {sign} a""")
    assert verdicts(text) == (expected, [])


def test_a_declared_condition_holds_in_a_step_that_is_left_to_inference():
    def first(remark):
        display = rf"\[ (Z \operatorname{{logm}}(U))^T = \operatorname{{logm}}(U)^T Z {remark} \]"
        return check_text(r"% derive: let Z, U \in \mathbb{R}^{m \times m}" + f"\n{display}").steps[0].verdict

    assert first(r"\quad \text{where } Z^T = Z") == "follows"
    assert first("") != "follows"


def test_a_function_whose_directive_is_misspelt_is_not_defined_by_a_later_premise():
    def last(word):
        head = [r"let t, s \in \mathbb{R}", f"{word} R(b) = b^2", "given"]
        displays = r"\[ s = R(t) \]" + "\n" + r"\[ \frac{d}{dt} s = 2 t \]"
        return check_text("".join(f"% derive: {line}\n" for line in head) + displays).steps[-1].verdict

    assert (last("let"), last("lt")) == ("proved", "unknown")
