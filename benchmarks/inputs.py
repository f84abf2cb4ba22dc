"""Generated documents. No two steps are the same, so that no cache can answer for the prover."""

import json
import re
from string import Template

_DECLARATIONS = r"""% derive: let X \in \mathbb{R}^{n \times p}
% derive: let A, B \in \mathbb{R}^{p \times p}
% derive: let y \in \mathbb{R}^n
% derive: let b, u \in \mathbb{R}^p
% derive: let z \in \mathbb{R}^p random
% derive: let s, t \in \mathbb{R} positive
% derive: let H = X (X^T X)^{-1} X^T
"""
_STEPS = (
    r"(A + #k B)^T = A^T + #k B^T",
    r"\|y - #k X b\|^2 = y^T y - 2 \cdot #k b^T X^T y + #k^2 b^T X^T X b",
    r"(I - H)(y + #k X b) = y - H y",
    r"\operatorname{tr}(A B + #k u b^T) = \operatorname{tr}(B A) + #k b^T u",
    r"\operatorname{Var}(A z + #k b) = A \operatorname{Var}(z) A^T",
    r"\nabla_b (b^T A b + #k u^T b) = (A + A^T) b + #k u",
    r"\frac{s}{s + #k t} + \frac{#k t}{s + #k t} = 1",
    r"(X^T X + #k I)^{-1} X^T = X^T (X X^T + #k I)^{-1}",
)
_PROSE = "The residual $y - X b$ is \\emph{orthogonal} to the columns of $X$ where the loss is least.\n"
_PAGE = r"""# Shrinkage with weight #k

Let $X$ be an $n \times p$ matrix, let $y \in \mathbb{R}^n$ and let $b \in \mathbb{R}^p$. The loss is

$$ L = (y - X b)^T (y - X b) + #k b^T b . $$

Multiplying out,

$$
\begin{split}
L &= y^T y - y^T X b - b^T X^T y + b^T X^T X b + #k b^T b \\
  &= y^T y - 2 b^T X^T y + b^T (X^T X + #k I_p) b .
\end{split}
$$

With the symmetric matrix

$$ W = (X^T X + #k I_p)^{-1} $$

the fitted values have the smoother

$$
\begin{split}
S &= X W X^T \\
  &= X X^T (X X^T + #k I_n)^{-1} \\
  &= I_n - #k (X X^T + #k I_n)^{-1} ,
\end{split}
$$

whose trace is

$$ \mathrm{tr}(S) = \mathrm{tr}(W X^T X) = p - #k \, \mathrm{tr}(W) . $$

Let $z$ be an $n$-dimensional random vector with mean $m$ and covariance matrix $V$:

$$ \mathrm{E}(z) = m, \qquad \mathrm{Var}(z) = V . $$

Then

$$
\begin{split}
\mathrm{E}(z^T z + #k) &= \mathrm{tr}(\mathrm{E}(z z^T)) + #k \\
  &= \mathrm{tr}(V) + m^T m + #k .
\end{split}
$$

For one coordinate, completing the square gives

$$
\begin{split}
\sum_{i=1}^n (y_i - #k c)^2 &= \sum_{i=1}^n y_i^2 - 2 \cdot #k c \sum_{i=1}^n y_i + n (#k c)^2 \\
  &= \int_0^1 g(w) \, \mathrm{d}w .
\end{split}
$$
"""

# Steps that make the prover or the witness spend all of a budget, with their declarations.
_SQUARES = [r"let A, B, C \in \mathbb{R}^{n \times n}"]
_RATES = [r"let a, b \in \mathbb{R} positive"]
HARD_STEPS = (
    (r"(A + B)^{1000} = (B + A)^{999} (A + B)", _SQUARES),
    (r"(A + B + C)^{12} (A + B + C) = (A + B + C) (C + B + A)^{12}", _SQUARES),
    (r"A B^{40} = B^{40} C", [*_SQUARES, "assume A B A = B A B", "assume A^3 = C B C"]),
    (r"\det(A B + C) \det(B A + C) = \det(B A B + C)", [*_SQUARES, "assume A C A = B^3 + C^2"]),
    (r"\operatorname{tr}((A^T A)^4 (B^T B)^4) \ge \operatorname{tr}((A^T A B^T B)^4)", _SQUARES),
    (r"\sum_{i=1}^{1000000000} \frac{1}{i^2} \le 2", []),
    (r"10^{10^{10}} \ge 1", []),
    (r"\int_0^1 x^{-x} \, dx = \sum_{k=1}^\infty k^{-k}", []),
    (r"\int_0^\infty \frac{\sin(a x)}{x} \, dx = \frac{\pi}{2}", [r"let a \in \mathbb{R} positive"]),
    (r"\int_0^1 \int_0^1 \int_0^1 e^{a x y z} \, dx \, dy \, dz \ge 1", [r"let a \in \mathbb{R} positive"]),
    (r"\sum_{k=1}^\infty \frac{\sin(k a)}{k^2} \le 2", [r"let a \in \mathbb{R}"]),
    (r"E[\log(1 + x^2)] \le \log(1 + E[x^2])", [*_RATES, r"let x \sim \mathrm{Gamma}(a, b)"]),
    (
        r"\lambda \mid x \sim \mathrm{Gamma}(a + x, b)",
        [
            *_RATES,
            r"let \lambda \sim \mathrm{Gamma}(a, b)",
            r"let x \in \mathbb{R} random",
            r"assume x \mid \lambda \sim \mathrm{Poisson}(\lambda)",
        ],
    ),
    (
        " ".join(f"(a + {k} b + c)" for k in range(2, 42)) + r" \ge a^{40}",
        [r"let a, b, c \in \mathbb{R} positive"],
    ),
)


class _Numbered(Template):
    delimiter = "#"


# One paragraph for each subject, with no directive.
SUBJECTS = {
    "integrals": r"So $$ s_{#k} = \int_0^\infty #k x^2 e^{-x} dx = 2 \cdot #k $$",
    "series": r"So $$ s_{#k} = \sum_{j=0}^\infty \frac{#k t^j}{j!} = #k e^t $$",
    "laws": r"Let $X \sim \mathrm{Gamma}(a, #k b)$. Then $$ E[X] = \frac{a}{#k b} $$",
    "densities": r"So $$ #k p(x \mid y) = \frac{#k p(y \mid x) p(x)}{p(y)} $$",
    "optima": r"So $$ s_{#k} = \min_x ((x - a)^2 + #k) = #k $$",
    "derivatives": r"So $$ s_{#k} = \frac{d}{dx} (#k a x^2) = 2 \cdot #k a x $$",
    "slips": r"So $$ s_{#k} = (#k a + b_{#k})^2 = #k^2 a^2 - 2 \cdot #k a b_{#k} + b_{#k}^2 $$",
}


def _numbered(text, k):
    return _Numbered(text).safe_substitute(k=k)


def page(number):
    """A page of Markdown with no directives, and with definitions and an integral among its steps."""
    return _numbered(_PAGE, number + 2)


def steps(count, start=2):
    """A TeX document of `count` true steps."""
    displays = (f"\\[ {_numbered(_STEPS[at % len(_STEPS)], start + at)} \\]\n" for at in range(count))
    return _DECLARATIONS + "".join(displays)


def paragraphs(subject, count):
    """A page of Markdown with one section, which has `count` paragraphs on one of `SUBJECTS`."""
    return "\n\n".join(_numbered(SUBJECTS[subject], k + 2) for k in range(count))


def hypotheses(count):
    """A TeX document with `count` hypotheses that all share a symbol, and 20 steps that each need two."""
    lines = [r"% derive: let A \in \mathbb{R}^{n \times n} symmetric"]
    for k in range(1, count + 1):
        lines.append(rf"% derive: let u_{{{k}}}, v_{{{k}}} \in \mathbb{{R}}^n")
        lines.append(rf"% derive: assume A u_{{{k}}} = v_{{{k}}}")
    for step in range(20):
        i, j = 1 + step * count // 20, count - step
        lines.append(rf"\[ u_{{{i}}}^T v_{{{j}}} + {step} = v_{{{i}}}^T u_{{{j}}} + {step} \]")
    return "\n".join(lines) + "\n"


def book(chapters):
    """The files of a TeX book by their names: a root, and chapters that use its macros and directives."""
    files = {}
    for number in range(chapters):
        displays = steps(4, start=4 * number + 2).removeprefix(_DECLARATIONS).replace("^T", r"\T")
        own = rf"% derive: let w_{{{number + 1}}} \in \mathbb{{R}}^p"
        files[f"chapters/{number:04}.tex"] = f"\\section{{Part {number}}}\n{own}\n{_PROSE * 10}\n{displays}"
    body = "".join(f"\\input{{{name}}}\n" for name in files)
    preamble = "\\documentclass{book}\n\\newcommand{\\T}{^\\top}\n"
    return {**files, "main.tex": f"{preamble}\\begin{{document}}\n{_DECLARATIONS}{body}\\end{{document}}\n"}


def notebook(megabytes):
    """The pieces of a notebook that is one page of Markdown, and otherwise output: images and many lines."""

    def cell(kind, **fields):
        return json.dumps({"cell_type": kind, "metadata": {}, **fields}, indent=1, ensure_ascii=False)

    image = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "iVBORw0K" * 25_000}}
    log = {"output_type": "stream", "name": "stdout", "text": [f"{k} ✓ 🙂\n" for k in range(8000)]}
    output = cell("code", source=["fit()"], outputs=[image, log]) + ",\n"
    yield '{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [\n'
    yield from [output] * round(megabytes * 1e6 / len(output.encode()))
    yield cell("markdown", source=page(0).splitlines(keepends=True)) + "]}\n"


def without_headings(markdown):
    return re.sub(r"(?m)^#+ ", "", markdown)


def as_section(title, markdown):
    """A page under a heading, in the place of its front matter."""
    return f"# {title}\n\n" + re.sub(r"(?s)\A---\n.*?\n---\n", "", markdown)
