"""Reading what the printer wrote gives the term that it was given."""

import random
from fractions import Fraction

import pytest

from derive import typeset
from derive.elaborate.strings import Declarations
from derive.symbolic import to_sympy, to_term
from derive.terms import (
    SCALAR,
    UNIT,
    Definition,
    FunctionOf,
    Gaussian,
    Independent,
    Shape,
    Size,
    Term,
    build,
    map_fact,
    qualify,
    relate,
)
from tests.soundness.declaring import directives

N, P = Size.of("n"), Size.of("p")
SIDES = (UNIT, N, P)
NAMES = {
    SCALAR: ("a", r"\lambda", r"\hat{\sigma}", "c_1", r"\mathrm{rss}"),
    Shape(N, UNIT): ("y", r"\varepsilon", r"\bar{x}"),
    Shape(P, UNIT): (r"\beta", r"\hat{\beta}_{pc}", r"\mathbf{u}"),
    Shape(UNIT, N): ("r",),
    Shape(UNIT, P): ("s",),
    Shape(N, N): ("A", r"\Sigma", "H_0"),
    Shape(P, P): ("U", r"\mathbf{D}"),
    Shape(N, P): ("X", r"\tilde{Z}"),
    Shape(P, N): ("W",),
}
SYMBOLS = {shape: [build.symbol(name, shape) for name in names] for shape, names in NAMES.items()}
LETTERS = [build.size("n"), build.size("p"), *(symbol for group in SYMBOLS.values() for symbol in group)]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.indices = []

    def term(self, shape, depth):
        if not depth:
            return self.leaf(shape)
        makers = self.general(shape) + (self.scalar() if shape == SCALAR else self.matrix(shape))
        return self.random.choice(makers)(
            lambda wanted=shape: self.term(wanted, self.random.randrange(depth))
        )

    def leaf(self, shape):
        special = [build.number(2), build.number(Fraction(1, 4), "0.25"), build.PI, build.size("n")]
        if shape != SCALAR:
            special = [build.ones(shape), build.zeros(shape), *[build.identity(shape.rows)] * shape.is_square]
        return self.random.choice(special if self.random.random() < 0.2 else SYMBOLS[shape])

    def general(self, shape):
        side = self.random.choice(SIDES)
        return [
            lambda t: build.add(t(), t()),
            lambda t: build.add(t(), build.neg(t()), t()),
            lambda t: build.neg(t()),
            lambda t: build.mul(t(SCALAR), t()),
            lambda t: build.mul(t(), t(SCALAR), t(SCALAR)),
            lambda t: build.mul(t(Shape(shape.rows, side)), t(Shape(side, shape.cols))),
            lambda t: build.div(t(), t(SCALAR)),
            lambda t: build.transpose(t(shape.transposed)),
            lambda t: build.expect(t(), [t(Shape(N, P))] * self.random.randrange(2)),
            lambda t: build.derivative(t(), SYMBOLS[SCALAR][0]),
            self.summation,
        ]

    def summation(self, t):
        index = build.index("ijklqt"[len(self.indices)])
        self.indices.append(index)
        body = t()
        return build.summation(body, self.indices.pop(), build.ONE, build.size("n"))

    def scalar(self):
        pick = self.random.choice
        square, at = Shape(N, N), pick([build.ONE, build.size("n"), *self.indices])
        return [
            lambda t: build.power(t(), pick([build.TWO, t()])),
            lambda t: build.inverse(t()),
            lambda t: pick([build.trace, build.det, build.rank, build.cond])(t(square)),
            lambda t: build.eigenvalue(t(square), pick(["max", "min"])),
            lambda t: build.norm(t(Shape(N, UNIT)), pick(["euclidean", "1", "inf"])),
            lambda t: build.norm(t(Shape(N, P)), pick(["euclidean", "spectral"])),
            lambda t: build.function(
                pick([name for name, count in build.FUNCTIONS.items() if count == 1]), t()
            ),
            lambda t: build.function(pick(["cos", "sin"]), self.leaf(SCALAR)),
            lambda t: build.function(pick(["max", "min", "binomial"]), t(), t()),
            lambda t: build.entry(t(Shape(N, UNIT)), at),
            lambda t: build.entry(t(square), at, pick([build.ONE, at])),
            lambda t: build.limit(t(), SYMBOLS[SCALAR][1], pick([build.ZERO, build.INFINITY])),
            lambda t: build.cov(t(), t()),
        ]

    def matrix(self, shape):
        makers = [
            lambda t: build.hadamard(t(), t()),
            lambda t: build.derivative(t(SCALAR), SYMBOLS[shape][0]),
        ]
        if shape.is_square:
            column = Shape(shape.rows, UNIT)
            makers += [
                lambda t: build.inverse(t()),
                lambda t: build.power(t(), self.random.choice([build.TWO, build.HALF])),
                lambda t: build.var(t(column)),
                lambda t: build.diag(t(column)),
                lambda t: build.kron(t(column), t(column.transposed)),
            ]
        if shape.cols == UNIT:
            makers.append(lambda t: build.submatrix(t(Shape(shape.rows, P)), None, (build.ONE, build.ONE)))
        return makers


def spelling_aside(term):
    """Forgets what LaTeX cannot tell apart, such as the number 1/2 and the quotient of 1 and 2."""
    args = tuple(map(spelling_aside, term.args))
    if term.op == "group":
        return args[0]
    if term.op == "div" and args[0].op == args[1].op == "number" and args[1].data:
        return build.number(args[0].data / args[1].data)
    if term.op == "power" and args[1] is build.neg(build.ONE):
        return build.inverse(args[0])
    if term.op == "transpose" and args[0].op == "ones":
        return build.ones(term.shape)
    return Term(term.op, args, term.data, term.shape)


def read_back(term):
    return Declarations(LETTERS).term(typeset.latex(term))


@pytest.mark.parametrize("batch", range(6))
def test_a_generated_term_reads_back_as_itself(batch):
    for seed in range(100 * batch, 100 * batch + 100):
        generator = Generator(seed)
        term = generator.term(generator.random.choice(list(SYMBOLS)), 4)
        assert spelling_aside(read_back(term)) is spelling_aside(term), typeset.latex(term)


def test_a_generated_term_comes_back_from_sympy_as_itself():
    for seed in range(200):
        generator = Generator(seed)
        term = generator.term(generator.random.choice(list(SYMBOLS)), 3)
        assert spelling_aside(to_term(to_sympy(term))) is spelling_aside(term), typeset.latex(term)


A, X, U, y = (SYMBOLS[Shape(*shape)][0] for shape in ((N, N), (N, P), (P, P), (N, UNIT)))
a, beta = SYMBOLS[SCALAR][0], SYMBOLS[Shape(P, UNIT)][0]
i, j, m, n, p = build.index("i"), build.index("j"), build.size("m"), build.size("n"), build.size("p")
M = Size.of("m")


@pytest.mark.parametrize(
    "term",
    [
        build.submatrix(U, None, (build.ONE, m)),
        build.submatrix(U, (build.ONE, m), (build.add(m, build.ONE), p)),
        build.submatrix(y, (build.TWO, n), None),
        build.block([[build.identity(M), build.zeros(Shape(M, P.minus(M)))]]),
        build.block([[A, build.ZERO], [build.transpose(X), U]]),
        build.block([[build.ONE, build.neg(a)], [build.function("cos", a), build.ZERO]]),
        build.table(build.mul(build.entry(y, i), build.entry(beta, j)), i, j, Shape(N, P)),
        build.product(build.entry(y, i), i, build.ONE, n),
        build.summation(build.delta(i, build.ONE), i, build.ONE, n),
        build.derivative(build.derivative(build.norm(y), y), y),
        build.derivative(build.mul(A, y), y),
        build.derivative(build.norm(y), y, build.mul(X, beta)),
        build.limit(build.inverse(a), a, build.ZERO, "+"),
        build.vec(X),
        build.diagonal(A),
        build.power(build.EULER, a),
    ],
    ids=typeset.text,
)
def test_slices_blocks_and_calculus_read_back_as_themselves(term):
    read = Declarations([*LETTERS, m]).term(typeset.latex(term))
    assert spelling_aside(read) is spelling_aside(term)


def test_directives_read_back_as_the_facts_that_they_state():
    e, z, u = (build.symbol(name, Shape(N, UNIT)) for name in (r"\varepsilon", "z", "u"))
    column, other = (build.apply(u, at, style="subscript") for at in (i, j))
    facts = [
        qualify(A, "positive definite"),
        qualify(X, "random"),
        qualify(e, "random"),
        qualify(build.mul(build.transpose(X), X), "invertible"),
        relate(p, "≤", n),
        Gaussian(e, build.zeros(e.shape), A, (X,)),
        Independent((X, e)),
        FunctionOf(U, (X,)),
        Definition(z, build.add(build.mul(X, beta), e)),
        Definition(u, build.submatrix(A, None, (i, i)), (i,)),
        relate(build.mul(build.transpose(column), other), "=", build.ZERO, (relate(i, "≠", j),)),
    ]
    strings = Declarations()
    for line in directives(facts):
        strings.declare(line)
    read = {map_fact(hypothesis.fact, spelling_aside) for hypothesis in strings.hypotheses}
    assert read == {map_fact(fact, spelling_aside) for fact in facts}


ANALYSIS = [
    r"let a, t \in \mathbb{R}",
    r"let u, w \in \mathbb{R}^n",
    r"let x, y \in \mathbb{R} random",
    "let A, C events",
    "let q density",
]


@pytest.mark.parametrize(
    "written",
    [
        r"\int_0^\infty \int_0^s (r + s) e^{-s} \, dr \, ds",
        r"\left( \int_{\mathbb{R}^n} e^{-u^T u} \, du \right) a",
        r"\left[ t^2 \right]_{t=0}^a",
        r"\sum_{k=1}^\infty \frac{a^k}{k}",
        r"\begin{cases} t & 0 \le t \le 1 \\ a & t < 0 \text{ or } t > 2 \end{cases}",
        r"\max_{u : \lVert u \rVert \le a} w^T u + \min_{s > 0} s",
        r"\left( \arg\min_{t} (t - a)^2 \right) + t",
        r"\max_{i = 1, \dots, n} u_i",
        r"P(A^c \cap (A \cup C) \mid C) + P(x \le t \mid y) + \mathbb{E}[x \mid x > 0]",
        r"\int_{-\infty}^{\infty} p(x \mid y) f_{x, y}(t, a) \, dx",
        r"\mathbb{E}_{z \sim q}[\log \mathcal{N}(z; a, 1)] + \mathrm{KL}(q \,\|\, t_3)",
        r"H(x \mid y) - I(x; y) + B(a, t) \Phi(a) \phi(t) \psi'(a) \operatorname{erf}(t)",
    ],
)
def test_calculus_and_probability_are_printed_so_that_they_read_back(written):
    letters = Declarations(texts=[*ANALYSIS, written])
    for directive in ANALYSIS:
        letters.declare(directive)
    term = letters.term(written)
    assert letters.term(typeset.latex(term)) is term
    assert "\\" not in typeset.text(term)
