"""The order in which symbols get their values, so that each hypothesis is solved for one of them.

The plan is made backwards: the symbol for which all its hypotheses are easiest to solve comes last.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from random import Random
from typing import cast

from derive.terms import (
    Condition,
    Property,
    Relation,
    Term,
    build,
    map_fact,
    substitute,
    terms_of,
    variables_of,
)
from derive.witness import constructions, inequalities, newton, solving, truth
from derive.witness.draws import (
    GENERIC,
    POSITIVE,
    SINGULAR,
    SMALL,
    SPARSE,
    SYMMETRIC,
    UNIT_INTERVAL,
    may_clash,
)
from derive.witness.finding import OutOfRangeError, UndefinedError
from derive.witness.instance import Instance
from derive.witness.layout import Layout, Style
from derive.witness.matrices import is_trivial
from derive.witness.patterns import degree, has_op, is_hidden, symbols_of
from derive.witness.step import Step
from derive.witness.system import System

_RETRIES = (GENERIC, POSITIVE, UNIT_INTERVAL, SMALL, SINGULAR, SPARSE)
JOINT = -1
_CROWDED = 12  # hypotheses on one symbol, past which it is not worth asking how to solve them
_STRUCTURED = frozenset(("orthogonal", "diagonal"))


class Plan:
    """`seed` 0 gives the best plan, and any other a variation of it. `JOINT` solves many symbols at once."""

    def __init__(self, system: System, style: Style, seed: int = 0) -> None:
        self.system, self.layout = system, Layout(system, style)
        self.steps: list[Step] = []
        specs = [spec.fact for spec in system.randomness.specs]
        self.checks: list[Condition] = [] if style == "tabled" else [*specs]
        self._rng = Random(seed) if seed > 1 else None
        self._is_joint = seed == JOINT
        self._on: dict[Term, dict[Condition, None]] = {}
        self._unknowns: dict[Condition, list[Term]] = {}
        constraints = _substituted(system) if seed % 2 else system.constraints
        for fact in dict.fromkeys((*constraints, *specs * (style == "tabled"), *self._traits_of_laws())):
            symbols = self.layout.closure(v for v in variables_of(fact) if v.op == "symbol")
            self._unknowns[fact] = [symbol for symbol in symbols if symbol not in self.layout.laws]
            for symbol in self._unknowns[fact]:
                self._on.setdefault(symbol, {})[fact] = None
            if not self._unknowns[fact]:
                self.checks.append(fact)
        self._peel()
        self.steps.reverse()
        self.assigned = {step.unknowns[0] for step in self.steps if step.tries == 1}

    def _traits_of_laws(self) -> Iterator[Property]:
        for symbol in self.layout.laws:
            indices = [build.index(f"member {k}") for k in range(self.system.families.get(symbol, 0))]
            for quality in sorted(self.system.traits.get(symbol, ())):
                yield Property(build.apply(symbol, *indices) if indices else symbol, quality)  # type: ignore[arg-type]

    def _peel(self) -> None:
        queue: list[tuple[float, int, int, Step]] = []
        latest: dict[Term, Step | None] = {}
        position = {symbol: k for k, symbol in enumerate(self._on)}
        serial = 0
        stale = list(self._on)
        while stale or queue:
            for symbol in stale:
                latest[symbol] = None
                if self._on[symbol]:
                    cost, step = min(self._options(symbol), key=lambda option: option[0])
                    serial, latest[symbol] = serial + 1, step
                    heappush(queue, (cost, position[symbol], serial, step))
            stale = []
            if queue and latest[(step := heappop(queue)[3]).unknowns[0]] is step:
                facts = dict.fromkeys(fact for unknown in step.unknowns for fact in self._on[unknown])
                self.steps.append(step._replace(facts=tuple(facts)))
                for fact in facts:
                    for symbol in self._unknowns[fact]:
                        del self._on[symbol][fact]
                stale = list(dict.fromkeys(symbol for fact in facts for symbol in self._unknowns[fact]))

    def _options(self, symbol: Term) -> Iterator[tuple[float, Step]]:
        facts = self._on[symbol]
        if len(facts) > _CROWDED:
            yield 100 + len(facts), Step(solving.solve, (symbol,))
            return
        for cost, step in self._methods(symbol, list(facts)):
            if symbol not in self.layout.sources_of and any(
                self.layout.sources_in(terms_of(f)) for f in facts
            ):
                cost += 0 if symbol.is_scalar and step.method is inequalities.meet else 30
            yield cost + (self._rng.uniform(0, 14) if self._rng else 0), step

    def _methods(self, symbol: Term, facts: Sequence[Condition]) -> Iterator[tuple[float, Step]]:
        traits = self.system.traits.get(symbol, frozenset())
        equations = [fact for fact in facts if isinstance(fact, Relation) and fact.sign == "="]
        is_affine = all(self._is_affine(symbol, fact) for fact in equations or facts)
        if not equations:
            yield (2 if is_affine and "orthogonal" not in traits else 6), Step(inequalities.meet, (symbol,))
            return
        for cost, step in constructions.recognise(symbol, equations, self.system.traits):
            is_alone = all(set(self._equations(other)) <= set(equations) for other in step.unknowns[1:])
            if is_alone and self.layout.laws.keys().isdisjoint(step.unknowns):
                yield cost + (len(facts) > len(equations)), step
        needed = sum(_count(equation.lhs, equation.lhs in self.system.traits) for equation in equations)
        together = dict.fromkeys((symbol, *(other for fact in equations for other in self._unknowns[fact])))
        if self._is_joint or (
            symbol.is_scalar
            and len(equations) > 1
            and len(together) > 1
            and symbol not in self.system.families
            and not is_hidden(symbol)
        ):
            if self._is_joint:
                pending = list(together)
                for known in pending:
                    more = [
                        o
                        for fact in self._equations(known)
                        for o in self._unknowns[fact]
                        if o not in together
                    ]
                    pending += more
                    together.update(dict.fromkeys(more))
            yield (4 if self._is_joint else 10), Step(newton.solve_jointly, tuple(together), tries=2)
        shortage = 10 if _count(symbol, bool(traits & SYMMETRIC)) < needed / 2 else 0
        tight = 3 * (_count(symbol, False) <= needed) + (len(equations) - 1) / 2
        awkward = (
            40
            if "orthogonal" in traits
            else 2 * len(traits - {"symmetric", "nonzero"}) + 4 * bool(traits & _STRUCTURED)
        )
        yield (
            (8 if is_affine else 16) + shortage + tight + awkward,
            Step(
                solving.solve, (symbol,), is_affine=is_affine, tries=3 if is_hidden(symbol) or shortage else 6
            ),
        )

    def _equations(self, symbol: Term) -> list[Condition]:
        return [fact for fact in self._on.get(symbol, ()) if isinstance(fact, Relation) and fact.sign == "="]

    def _is_affine(self, symbol: Term, fact: Condition) -> bool:
        others = [other for other in symbols_of(terms_of(fact)) if other is not symbol]
        if symbol in self.layout.closure(others):
            return False

        def known(part: Term) -> float | None:
            return 1 if part is symbol else None if symbol in part.free else 0

        return all(degree(term, known) <= 1 for term in terms_of(fact))

    def build(self, instance: Instance) -> None:
        """Gives the symbols values that meet every hypothesis, or raises."""
        for step in self.steps:
            self._perform(instance, step)
        for symbol, traits in self.system.traits.items():
            if may_clash(traits) and symbol not in instance.store:
                instance.draw(symbol)
        if not all(truth.always_holds(instance, fact) for fact in self.checks):
            raise UndefinedError("no instance of the hypotheses was found")
        if not all(map(self.layout.has_law, self.system.randomness.normal_laws)):
            raise UndefinedError("no instance was found of a normal law of an expression")
        instance.is_approximate |= instance.guessed

    def _perform(self, instance: Instance, step: Step) -> None:
        drawer, flavour = instance.drawer, instance.drawer.flavour
        try:
            for attempt in range(step.tries):
                instance.guessed = False
                try:
                    step.method(instance, step, attempt)
                    if self._is_met(instance, step):
                        return
                except OutOfRangeError:
                    raise
                except UndefinedError:
                    pass
                for unknown in step.unknowns:
                    instance.store.pop(unknown, None)
                instance.refresh()
                drawer.flavour = _RETRIES[(attempt - 1) % len(_RETRIES)] if attempt else flavour
        finally:
            drawer.flavour = flavour
        raise UndefinedError("no instance of the hypotheses was found")

    def _is_met(self, instance: Instance, step: Step) -> bool:
        if not all(self._has_traits(instance, unknown) for unknown in step.unknowns):
            return False
        instance.guessed = False
        if not all(truth.always_holds(instance, fact) for fact in step.facts):
            return False
        instance.is_approximate |= instance.guessed or any(
            not (isinstance(fact, Relation) and fact.sign == "=")
            and any(source.is_normal for source in self.layout.sources_in(terms_of(fact)))
            for fact in step.facts
        )
        if step.method in (solving.solve, newton.solve_jointly):
            instance.is_approximate |= instance.is_extreme
            stored = (instance.store.get(unknown, {}) for unknown in step.unknowns if not unknown.is_scalar)
            instance.is_degenerate |= any(all(map(is_trivial, values.values())) for values in stored)
        return True

    def _has_traits(self, instance: Instance, symbol: Term) -> bool:
        values = instance.store.get(symbol, {}).values()
        traits = sorted(self.system.traits.get(symbol, ()))
        return all(truth.has_quality(instance, value, trait) for value in values for trait in traits)


def _substituted(system: System) -> list[Condition]:
    """With X = U D Vᵀ, the other hypotheses on X as ones on U, D and V."""
    facts = list(system.constraints)
    if len(facts) > _CROWDED or has_op(
        (t for f in facts for t in terms_of(f)), "derivative", "limit", "apply"
    ):
        return facts
    for position in range(len(facts)):
        fact = facts[position]
        if (
            isinstance(fact, Relation)
            and fact.sign == "="
            and not fact.where
            and not truth.has_free_index(fact)
        ):
            for symbol, body in ((fact.lhs, fact.rhs), (fact.rhs, fact.lhs)):
                if (
                    symbol.op == "symbol"
                    and symbol not in body.free
                    and symbol not in system.randomness.symbols
                ):
                    change = partial(substitute, values={symbol: body})
                    facts = [f if f is fact else cast(Condition, map_fact(f, change)) for f in facts]
                    break
    return facts


def _count(term: Term, is_symmetric: bool) -> float:
    """The number of entries, when every size is 3."""
    rows, cols = (side.value(dict.fromkeys(side.names, 3)) for side in term.shape)
    return rows * (cols + 1) / 2 if is_symmetric else rows * cols
