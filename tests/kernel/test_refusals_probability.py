"""The laws of probability, where a side condition fails."""

import instances
import pytest

from derive.kernel import LAWS, Refusal
from derive.kernel.algebra.moments import distribution, expect, has_law
from derive.kernel.calculus.atoms import infinity
from derive.kernel.probability import (
    bounds,
    closure,
    conditioning,
    identities,
    means,
    normals,
    rules,
    samples,
)
from derive.kernel.probability.conditioning import probe
from derive.kernel.replay import apply_law
from derive.kernel.statements import Statement
from derive.terms import Independent

PREMISES = [
    r"let a \in \mathbb{R}",
    r"let n \in \mathbb{N}",
    r"let x, y \in \mathbb{R} random",
    r"let k \in \mathbb{N}_0 random",
    r"let f_i \in \mathbb{R} random",
    r"assume f_i independent",
]


class World(instances.World):
    def __init__(self):
        super().__init__(PREMISES)
        self.x, self.y, self.a, self.n = map(self, "xyan")
        self.t, self.endless = self.ring.atom("symbol", 50).poly, infinity(self.ring)
        self.member = self.ring.atom("apply", self.declared.term("f_1").args[0], (self.i,)).poly
        (self.family,) = self.places_of(Independent)

    def law(self, family, *parameters):
        return distribution(family, *(self(str(parameter)) for parameter in parameters))

    def drawn(self, value, family, *parameters, given=()):
        return Statement("distributed", has_law(value, self.law(family, *parameters), given))

    def density(self, letter, point):
        return rules.density(self.scope.ring, [(letter, point)])

    def sample(self):
        return self.i, self.one, self.n


CASES = {
    means.stated_normal: lambda w: (0,),
    means.in_support: lambda w: (Statement("zero", w.x), 0),
    means.mean_under_law: lambda w: (w.drawn(w.x, "exponential", 1), w.t * w.y, w.t),
    means.at_each_outcome: lambda w: (Statement("zero", expect(w.t * w.y)), 1, w.t, w.x),
    conditioning.under_more_conditions: lambda w: (
        w.drawn(w.x, "exponential", 1),
        Statement("zero", expect(w.x, [w.y]) - expect(w.x)),
        w.y,
    ),
    conditioning.under_fewer_conditions: lambda w: (w.drawn(w.x, "exponential", "y", given=[w.y]),),
    conditioning.posterior: lambda w: (
        w.drawn(w.x, "gamma", 2, 1),
        w.drawn(w.y, "uniform", 0, "x", given=[w.x]),
        w.law("gamma", 1, 1),
        w.nothing,
    ),
    normals.jointly_normal: lambda w: (w.x + w.y, w.drawn(w.x, "normal", 0, 1), w.drawn(w.y, "normal", 0, 1)),
    normals.law_of_normal: lambda w: (Statement("zero", w.x),),
    normals.is_normal: lambda w: (w.drawn(w.x, "normal", "y", 1, given=[w.y]),),
    normals.normal_given: lambda w: (Statement("gaussian", w.x), w.x, w.zero, w.nothing, w.y),
    normals.quadratic_form: lambda w: (
        w.drawn(w.x, "normal", 0, 2),
        w.one,
        Statement("definite", w.one),
        w.nothing,
        w.nothing,
        Statement("definite", w.one * 2),
    ),
    normals.apart_from_form: lambda w: (
        Statement("gaussian", normals.stacked([w.x, w.y])),
        *(w.x, w.y, w.one, w.nothing, w.nothing),
    ),
    closure.law_of_affine_image: lambda w: (w.drawn(w.x, "exponential", 1), w.a, w.zero, True, w.nothing),
    closure.law_of_function: lambda w: (0, w.drawn(w.x, "normal", 0, "a")),
    closure.law_of_pair: lambda w: (0, w.drawn(w.x, "Poisson", 1), w.drawn(w.y, "Poisson", 1)),
    closure.law_of_entry: lambda w: (w.drawn(w.x, "Poisson", 1), w.one),
    closure.law_of_binary: lambda w: (w.x, Statement("zero", w.x * w.x - 1)),
    closure.share_of_count: lambda w: (w.drawn(w.x, "Poisson", 1), w.drawn(w.y, "Poisson", "x", given=[w.x])),
    samples.law_of_sum: lambda w: (w.family, 0, w.drawn(w.member + w.x, "Poisson", 1), *w.sample()),
    samples.law_of_extreme: lambda w: (w.family, 0, w.drawn(w.member, "exponential", 1), 1, *w.sample()),
    samples.mean_of_product: lambda w: (w.family, 0, w.member * w("f_1"), *w.sample()),
    samples.greatest_is_below: lambda w: (w.member, w.i, False, *w.sample()),
    identities.law_by_change_of_variable: lambda w: (
        w.drawn(w.x, "Laplace", 0, 1),
        *(w.law("exponential", 1), w.t, w.t * w.t, w.t, w.nothing),
    ),
    identities.density_of_image: lambda w: (w.drawn(w.x, "Poisson", 1), w.t, w.t, w.t, w.nothing),
    identities.law_by_compounding: lambda w: (
        w.drawn(w.x, "Poisson", "y", given=[w.y]),
        w.law("Poisson", 1),
        w.t,
    ),
    identities.law_by_generating_function: lambda w: (
        has_law(w.x, w.law("Poisson", 1)),
        *(w.t, w.scope.ring.atom("symbol", 51).poly, expect(w.x)),
    ),
    rules.signed_density: lambda w: (w.x,),
    rules.density_of_law: lambda w: (
        w.drawn(w.x, "Poisson", "y", given=[w.y]),
        *(w.density(w.x, w.a), w.law("Poisson", "y"), 0),
    ),
    rules.marginal_density: lambda w: (w.drawn(w.x, "Poisson", "y", given=[w.y]), w.x),
    rules.density_of_independent: lambda w: (w("p(x, y)"), 0, Statement("zero", expect(probe(w.x)))),
    rules.density_by_chances: lambda w: (w.density(w(r"\operatorname{sign}(x)"), w.a),),
    rules.law_of_density: lambda w: (w.density(w.x, w.a),),
    rules.sum_rule: lambda w: (w.one, w.density(w("k"), w.t), w.nothing, w.t, -w.endless, w.endless),
    rules.total_of_means: lambda w: (w.t, w.x, w.t, -w.endless, w.endless),
    rules.gibbs: lambda w: (
        Statement("definite", w.one),
        *(w.nothing, w.density(w.x, w.t), w.nothing, w.t, -w.endless, w.endless),
    ),
    rules.entropy_is_submodular: lambda w: (w.x, w.y),
    rules.entropy_is_signed: lambda w: (w("p(x)"), 0),
    bounds.markov: lambda w: (w.x, Statement("definite", w.a), False, 3, Statement("definite", w.y)),
    bounds.chernoff: lambda w: (w.x, w.a, False, Statement("invertible", w.a)),
}


@pytest.mark.parametrize("law", CASES, ids=lambda law: law.__name__)
def test_a_law_refuses_when_a_side_condition_fails(law):
    world = World()
    arguments = CASES[law](world)
    with pytest.raises(Refusal):
        apply_law(world.scope, law, arguments)


def test_each_law_of_these_modules_has_a_case():
    modules = {law.__module__ for law in CASES}
    assert {law for law in LAWS.values() if law.__module__ in modules} == set(CASES)
