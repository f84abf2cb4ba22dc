"""Each law of integrals, series and special functions, where its side condition fails."""

import instances
import pytest

from derive.kernel import LAWS, Refusal
from derive.kernel.algebra.rebuild import substitute
from derive.kernel.calculus import atoms, convergence, integrals, normalisers, series, special
from derive.kernel.laws.cases import guard_of
from derive.kernel.replay import apply_law
from derive.kernel.statements import Statement

PREMISES = [
    r"let A \in \mathbb{R}^{n \times n}",
    r"let m \in \mathbb{N}",
    r"let a, b, x, y, k \in \mathbb{R}",
]


class World(instances.World):
    """Formulas in x, y and k stand for polynomials in numbered variables."""

    def __init__(self, claim=r"\int_0^\infty t \, dt = b"):
        super().__init__(PREMISES, claim)
        self.x, self.y = (self.ring.atom("symbol", at).poly for at in (50, 51))
        self.k, self.inf = self.i, atoms.infinity(self.ring)
        self.names = {instances.World.__call__(self, name).atom.id: getattr(self, name) for name in "xyk"}

    def __call__(self, formula):
        return substitute(super().__call__(formula), self.names)

    def said(self, kind, formula, where=None):
        """A statement, which holds only where `where` is positive."""
        return Statement(kind, self(formula), frozenset([guard_of("definite", self(where))] if where else []))

    def value(self, formula, lower, upper, where=None):
        """The statement that an integral is 0."""
        guards = frozenset([where] if where else [])
        return Statement("zero", atoms.integral(self(formula), self.x.atom, lower, upper), guards)


def supposed_to_vanish(w):
    total = w.value("x", w.zero, w.inf).poly
    return w.value("x", w.zero, w.inf, guard_of("zero", total))


CASES = [
    (integrals.integrated, lambda w: (w.said("zero", "|x| - x", "x"), w.x, -w.one, w.one)),
    (integrals.integrated, lambda w: (w.said("zero", "x", "x^2 - 1"), w.x, w.zero, w.inf)),
    (integrals.integrated, lambda w: (w.said("zero", "a"), w("a"), w.zero, w.one)),
    # That b ≥ 0 is known only if the range has a point
    (
        integrals.integrated,
        lambda w: (w.said("zero", "|x| - x", "x"), w.x, w.zero, w("b"), w.said("definite", "b", "x")),
    ),
    (integrals.signed_integral, lambda w: (w.said("definite", "x", "x"), w.nothing, w.x, w.zero, w.inf)),
    (
        integrals.signed_integral,
        lambda w: (w.said("definite", "x", "x"), supposed_to_vanish(w), w.x, w.zero, w.inf),
    ),
    (
        integrals.signed_integral,
        lambda w: (w.said("definite", "1"), w.value("1", w.one, w.zero), w.x, w.one, w.zero),
    ),
    (
        integrals.integral_cauchy_schwarz,
        lambda w: (*(w.said("semidefinite", c) for c in "110"), w.one, w.x, w.zero, w.inf, *[w.nothing] * 3),
    ),
    (integrals.split_integral, lambda w: (w.x, w.x, w.zero, w.inf * 2, w.one)),
    (integrals.empty_integral, lambda w: (w.said("zero", "a"), w.x, w.x, w.zero, w.one)),
    (integrals.fundamental_theorem, lambda w: (w("1/x"), w.x, -w.one, w.one)),
    (integrals.fundamental_theorem, lambda w: (w("1/x"), w.x, -w.one, w.one, w.said("definite", "x", "x"))),
    (integrals.fundamental_theorem, lambda w: (w(r"\mathbb{1}\{x > 0\}"), w.x, -w.one, w.one)),
    (integrals.value_at_end, lambda w: (w(r"\log x"), w.x, w.zero, w.one)),
    (integrals.value_at_end, lambda w: (w(r"\sin x"), w.x, w.inf, w.one)),
    (integrals.value_at_end, lambda w: (w(r"\arctan(1/x)"), w.x, w.zero, w("a"))),
    (integrals.value_at_end, lambda w: (w("e^x"), w.x, w.value("e^{-x}", w.zero, w.inf).poly, w.inf)),
    (integrals.substitution, lambda w: (w.nothing, w.one, w.zero, w.inf, w("2 x"), w.x, w.zero, w.inf)),
    (
        integrals.substitution,
        lambda w: (w.value("x", w.zero, w.one), w.x, w.zero, w.one, w("2 x"), w.x, w.zero, w.one),
    ),
    (integrals.substitution, lambda w: (w.nothing, w("1/x"), w.one, w.one, w("x^2"), w.x, -w.one, w.one)),
    (integrals.fubini, lambda w: (w("(x - y) / (x + y)^3"), w.x, w.y, w.zero, w.one, w.zero, w.one)),
    (integrals.fubini, lambda w: (w("x y"), w.x, w.y, w.zero, w.inf, w.zero, w.one)),
    (integrals.fubini, lambda w: (w("x y"), w.x, w.y, w.zero, w.one, w.zero, w("x^2"))),
    (
        integrals.tonelli,
        lambda w: (w.said("definite", "1"), w.nothing, w.nothing, w.x, w.y, w.zero, w.inf, w.x, w.inf),
    ),
    (integrals.same_limit, lambda w: (w.said("zero", "|x| - x", "x"), w("|x|"), w.x, w.zero, -w.one)),
    (integrals.leibniz, lambda w: (w(r"\sin(x y)"), w.y, w.x, w.zero, w.inf)),
    (integrals.leibniz, lambda w: (w("|x - y|"), w.y, w.x, -w.one, w.one)),
    (integrals.leibniz, lambda w: (w("1/x"), w.y, w.x, w.y, w.one)),
    (integrals.rate_nearby, lambda w: (w.said("zero", "|y| - y", "y"), w("|y|"), w.y, w.y)),
    (integrals.rate_nearby, lambda w: (w.said("zero", "|y| - y", "y"), w("|y|"), w.y)),
    (normalisers.euler_integral, lambda w: ("gamma", (0, 0), w.x, w.zero, w.zero, w.one, w.one)),
    (normalisers.euler_integral, lambda w: ("beta", (0, 0), w.x, -w.one, w.one, -w.one, w.one)),
    (normalisers.euler_integral, lambda w: ("beta prime", (0, 0), w.x, w.one, w.one, w.one, w.one)),
    (normalisers.gaussian_integral, lambda w: (w("e^{-a x^2}"), w.x, w.said("semidefinite", "2 a"))),
    (normalisers.gaussian_integral, lambda w: (w("e^{-x^2 - x^4}"), w.x)),
    (normalisers.gaussian_integral, lambda w: (w("|x| e^{-x^2}"), w.x)),
    (normalisers.gaussian_integral, lambda w: (w(r"\cos(x^2) e^{-x^2}"), w.x)),
    (series.termwise, lambda w: (Statement("zero", w("a"), frozenset([w("m") - w.k])), w.k, w.one)),
    (series.termwise, lambda w: (Statement("zero", w("a"), frozenset([w.k - 1])), w.k, w.zero)),
    (series.signed_series, lambda w: (w.said("definite", "1"), w.nothing, w.k, w.one)),
    (series.split_series, lambda w: (w.k, w.k, w.one, w.zero)),
    (series.shift_series, lambda w: (w.nothing, w.one, w.k, w.zero, w.one)),
    (series.telescoping_series, lambda w: (w.k, w.k, w.one)),
    (series.power_series, lambda w: ("geometric", 0, w.one, w.k, w.zero, w.one, w.one, w.zero)),
    (series.power_series, lambda w: ("exp", 0, w.one, w.k, w.zero, w.one, w.one, w.zero)),
    (series.reciprocal_powers, lambda w: (2, False, w.k, w.zero, w.zero)),
    (series.vandermonde, lambda w: (True, w("a"), w.one, w.k, w("m"))),
    (convergence.presupposed, lambda w: (0,)),
    (
        convergence.integrable,
        lambda w: (w("1/x"), w.x, w.one, w.inf, w.zero, w.one, w.said("definite", "x", "x")),
    ),
    (
        convergence.integrable,
        lambda w: (w("1/x"), w.x, w.one, w.inf, w.zero, w("2"), w.said("definite", "x", "x")),
    ),
    (convergence.integrable, lambda w: (w("1/x^2"), w.x, -w.one, w.one, w.zero, w.zero)),
    (convergence.summable, lambda w: (w("1/k"), w.k, w.one, w("2"))),
    (
        convergence.convergent_part,
        lambda w: (w.value("x", w.zero, w.one), w.x, w.x, w.zero, w.zero, w.inf, w.one),
    ),
    (convergence.limit_of_parts, lambda w: (w.nothing, w.one, w.x, w.zero, w.y, w.y)),
    (convergence.finite, lambda w: (w.value("x", w.zero, w.inf),)),
    (special.digamma_step, lambda w: (w.said("invertible", "a"), 0)),
    (special.digamma_value, lambda w: (2, False)),
    (special.digamma_value, lambda w: (-1, True)),
    (special.positive_trigamma, lambda w: (w.said("semidefinite", "a"),)),
    (special.gamma_of_double, lambda w: (w.said("semidefinite", "a"),)),
    (special.gamma_reflected, lambda w: (w.said("definite", "a"), w.said("definite", "2 - a"))),
    (special.whole_turns, lambda w: (True, w("a"))),
    (special.erf_below_one, lambda w: (w("A"),)),
    (special.odd_increasing, lambda w: (w.said("invertible", "a"), True, w.zero)),
    (special.erf_tail, lambda w: (w.said("invertible", "a"), "upper")),
]


@pytest.mark.parametrize(("law", "arguments"), CASES, ids=[law.__name__ for law, _ in CASES])
def test_a_law_of_calculus_refuses_when_its_side_condition_fails(law, arguments):
    world = World()
    given = arguments(world)
    with pytest.raises(Refusal):
        apply_law(world.scope, law, given)


def test_every_law_of_calculus_has_a_case():
    laws = {law for law in LAWS.values() if law.__module__.startswith("derive.kernel.calculus")}
    assert laws == {law for law, _ in CASES}


def test_an_antiderivative_is_accepted_on_one_side_of_its_pole():
    w = World()
    arguments = w("1/x"), w.x, w.one, w.inf, w.said("definite", "x", "x")
    assert not apply_law(w.scope, integrals.fundamental_theorem, arguments)[0].guards
