"""Builds an instance: takes the steps of a plan in turn, and checks every hypothesis."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from math import inf
from random import Random
from typing import cast

from derive.terms import (
    Condition,
    Property,
    Quality,
    Relation,
    Term,
    build,
    is_equation,
    map_fact,
    substitute,
    terms_of,
)
from derive.witness.construct import linear_equations, newton
from derive.witness.construct.instance import Instance
from derive.witness.construct.plan_step import NONLINEAR, PlanStep
from derive.witness.construct.planner import CROWDED, InstancePlanner
from derive.witness.construct.system import System
from derive.witness.evaluate import truth
from derive.witness.evaluate.matrices import is_trivial
from derive.witness.finding import OutOfRangeError, UndefinedError
from derive.witness.laws import conclusions
from derive.witness.patterns import has_op
from derive.witness.random import draws
from derive.witness.random.dependence import special_dependence
from derive.witness.random.draws import may_clash
from derive.witness.random.layout import Layout, Style

JOINT = -1
_ALGEBRAIC = ("=", "≠", "nonzero", "invertible")
_DOUBTFUL_COST = 12
_RETRIES = (draws.GENERIC, draws.POSITIVE, draws.UNIT_INTERVAL, draws.SMALL, draws.SINGULAR, draws.SPARSE)


class InstancePlan:
    """`seed` 0 gives the best plan, and any other a variation of it. `JOINT` solves many symbols at once."""

    def __init__(
        self, system: System, style: Style, seed: int = 0, is_tabled: bool = False, network: int = 0
    ) -> None:
        self.network = system.laws.networks[network]
        self.groundings: dict[tuple[Term, tuple[int, ...]], tuple[Term, int]] = {}  # with their work
        self.system, self.layout = system, Layout(system, style, is_tabled)
        prescribed: list[Condition] = [spec.fact for spec in self.layout.specs]
        more: list[Condition] = [*self._unmet_traits(), *self.network.needs]
        more += [spec.fact for spec in system.randomness.specs if spec.fact not in prescribed]

        def planned(facts: list[Condition]) -> InstancePlanner:
            rng = Random(seed) if seed > 0 else None
            return InstancePlanner(self.layout, dict.fromkeys(facts + more), rng, seed == JOINT)

        planner = planned(system.constraints)
        if planner.worst > _DOUBTFUL_COST:
            planner = min(planner, planned(_substituted(system)), key=lambda each: each.worst)
        self.steps, self.checks = planner.steps, prescribed + planner.unsolved + system.laws.checks
        self.assigned = {step.unknowns[0] for step in self.steps if step.is_assignment}

    def _unmet_traits(self) -> Iterator[Property]:
        """The properties of the symbols that are built from their moments, and so are not drawn."""
        for symbol in self.layout.distributions:
            indices = [build.index(f"member {k}") for k in range(self.system.families.get(symbol, 0))]
            for quality in sorted(self.system.traits.get(symbol, ())):
                yield Property(build.apply(symbol, *indices) if indices else symbol, cast(Quality, quality))

    def build(self, instance: Instance) -> None:
        """Gives the symbols values that meet every hypothesis, or raises."""
        for step in self.steps:
            self._perform(instance, step)
        for symbol, traits in self.system.traits.items():
            if may_clash(traits) and symbol not in instance.store:
                instance.draw(symbol)
        if not all(truth.always_holds(instance, fact) for fact in self.checks):
            raise UndefinedError("no instance of the hypotheses was found")
        if not all(map(self.layout.meets, self.system.randomness.normal_facts)):
            raise UndefinedError("no instance was found of a normal distribution of an expression")
        for law in self.system.laws.further:
            conclusions.require(law, instance)
        instance.is_approximate |= instance.guessed or self._is_only_sampled or self.system.laws.is_sampled

    @cached_property
    def _is_only_sampled(self) -> bool:
        """A few draws of a normal variable show whether a polynomial vanishes, and nothing else."""
        prescribed = {spec.fact for spec in self.layout.specs}
        for fact in (*self.checks, *(fact for step in self.steps for fact in step.facts)):
            degree = max(map(self.layout.normal_degree, terms_of(fact))) if self.layout.sources else 0
            kind = fact.sign if isinstance(fact, Relation) else fact.quality
            if degree and fact not in prescribed and (degree == inf or kind not in _ALGEBRAIC):
                return True
        return False

    @cached_property
    def special(self) -> frozenset[str]:
        """How the dependence in every instance of this plan is special."""
        return frozenset((*special_dependence(self.layout), *self.system.laws.special))

    def _perform(self, instance: Instance, step: PlanStep) -> None:
        sampler, flavour = instance.sampler, instance.sampler.flavour
        # A pattern meets a nonlinear equation by luck or not at all: solving would fill it in.
        is_pattern = flavour is draws.PATTERN
        # A retry also draws the moments that no earlier step has read: a large Var(y) leaves no a
        # with Var(ax + y) = 1.
        moments = (distribution.free_moments for distribution in self.layout.distributions.values())
        unread = [symbol for symbol in moments if symbol not in instance.store]
        try:
            for attempt in range(1 if is_pattern else step.tries):
                instance.guessed = False
                try:
                    if not is_pattern or step.is_affine or step.is_assignment:
                        step.method(instance, step, attempt)
                    if self._is_met(instance, step):
                        if step.is_special:
                            instance.special.add(NONLINEAR)
                        return
                except OutOfRangeError:
                    raise
                except UndefinedError:
                    pass
                for unknown in (*step.unknowns, *unread):
                    instance.store.pop(unknown, None)
                instance.refresh()
                sampler.flavour = _RETRIES[(attempt - 1) % len(_RETRIES)] if attempt else flavour
        finally:
            sampler.flavour = flavour
        raise UndefinedError("no instance of the hypotheses was found")

    def _is_met(self, instance: Instance, step: PlanStep) -> bool:
        values = ((unknown, x) for unknown in step.unknowns for x in instance.store.get(unknown, {}).values())
        if not all(instance.is_allowed(unknown, x) for unknown, x in values):
            return False
        instance.guessed = False
        if not all(truth.always_holds(instance, fact) for fact in step.facts):
            return False
        instance.is_approximate |= instance.guessed
        if step.method in (linear_equations.solve, newton.solve_jointly):
            instance.is_approximate |= instance.is_extreme
            stored = (instance.store.get(unknown, {}) for unknown in step.unknowns if not unknown.is_scalar)
            instance.is_degenerate |= any(all(map(is_trivial, values.values())) for values in stored)
        return True


def _substituted(system: System) -> list[Condition]:
    """With X = U D Vᵀ, the other hypotheses on X as ones on U, D and V."""
    facts = list(system.constraints)
    terms = [term for fact in facts for term in terms_of(fact)]
    if len(facts) > CROWDED or has_op(terms, "derivative", "limit", "apply"):
        return facts
    for position in range(len(facts)):
        if values := _as_assignment(facts[position], system):
            change = partial(substitute, values=values)
            facts = [
                f if k == position else cast(Condition, map_fact(f, change)) for k, f in enumerate(facts)
            ]
    return facts


def _as_assignment(fact: Condition, system: System) -> dict[Term, Term]:
    if is_equation(fact) and not fact.where and not truth.has_free_index(fact):
        for symbol, body in ((fact.lhs, fact.rhs), (fact.rhs, fact.lhs)):
            if symbol.op == "symbol" and symbol not in body.free and symbol not in system.randomness.symbols:
                return {symbol: body}
    return {}
