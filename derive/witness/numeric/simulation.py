"""Instances as NumPy arrays, and Monte-Carlo checks of claims about moments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from derive.terms import (
    MOMENTS,
    Claim,
    Context,
    Gaussian,
    Relation,
    Term,
    build,
    split_moment,
    subterms,
    terms_of,
)
from derive.witness.construct.instance import Instance
from derive.witness.construct.problem import partition
from derive.witness.evaluate import scalars, truth
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.float_operations import Array
from derive.witness.evaluate.floats import Floats
from derive.witness.finding import BeyondError
from derive.witness.laws import conclusions, sampling
from derive.witness.laws.grounding import grounded
from derive.witness.laws.joint_laws import peeled
from derive.witness.laws.network import Law
from derive.witness.numeric.averages import Averages, to_array, with_indices
from derive.witness.random.hypotheses import moments_of
from derive.witness.search.samples import exists, general_instances

_BATCHES = 50
_ROUNDING = 1e-9
_DOMINANT = 0.25  # the share of the variance that one draw may make up


class FloatInstance:
    """One instance, at one value of each free index and one outcome. A moment has its exact value."""

    def __init__(
        self, context: Context, terms: Sequence[Term], sizes: Mapping[str, int] | None, seed: int
    ) -> None:
        self._context = context
        with scalars.precision():
            self._problem, _ = partition(context).split(map(exists, terms))
            instance = next(general_instances(self._problem, sizes, seed)).instance
            every = [side for claim in self._problem.claims for side in terms_of(claim)]
            together = exists(build.add(*map(build.norm, every)))
            self._env = next(truth.cases(instance, together, is_claim=True), instance.root)
        self.sizes = dict(instance.sizes)
        self._floats = Floats(self.sizes, self._exact)

    def _exact(self, floats: Floats, term: Term) -> Array:
        return to_array(with_indices(self._env, floats, term).value(term))

    def value(self, term: Term) -> Array:
        """A 2-D array, computed by NumPy from the values of the symbols."""
        self._env.instance.work = 0
        with scalars.precision():
            return self._floats.value(self._problem.hidden.unfold(self._context.unfold(term)))


def sample(
    context: Context, terms: Sequence[Term], sizes: Mapping[str, int] | None = None, seed: int = 0
) -> FloatInstance:
    """A seeded instance on which all the terms have values. Raises NoValueError if none is found."""
    return FloatInstance(context, terms, sizes, seed)


@dataclass(frozen=True)
class SimulationResult:
    """The entries of the two sides, each estimated from its own draws, and the standard error of each gap."""

    draws: int
    sizes: dict[str, int]
    left: Array
    right: Array
    error: Array
    deviation: float  # the largest gap against the claim, in standard errors


def simulate(
    claim: Claim,
    context: Context,
    draws: int = 100_000,
    sizes: Mapping[str, int] | None = None,
    seed: int = 0,
) -> SimulationResult:
    """Estimates every moment from draws of one instance. Raises NoValueError if that cannot be done."""
    if not isinstance(claim, Law) and (not isinstance(claim, Relation) or claim.sign not in "=<≤>≥"):
        raise BeyondError("only equations, inequalities of numbers and laws can be simulated")
    rng = np.random.RandomState(seed)  # unlike a Generator, it gives the same numbers in every NumPy
    batch = max(draws // _BATCHES, 2)
    with scalars.precision():
        problem, _ = partition(context).split([], [claim])
        instance = next(general_instances(problem, sizes, seed)).instance
        unfolded = problem.subjects[0]
        assert isinstance(unfolded, Law | Relation)
        relations = _relations(unfolded, instance)
        env = next(truth.index_cases(instance.root, relations[0], is_claim=True), instance.root)
        terms = [side for relation in relations for side in terms_of(relation)]
        env = next(iter(instance.outcomes(env, terms, is_claim=True)))
        if any(term.contains("average") for term in terms) or instance.plan.network.laws:
            left, right = (_under_laws(env, terms[k::2], batch, rng) for k in (0, 1))
        else:
            left, right = (_Draws(env, terms, batch, rng).estimates(terms[k::2]) for k in (0, 1))
    error = np.hypot(left[1], right[1])
    gap = left[0] - right[0]
    gap = np.abs(gap) if relations[0].sign == "=" else gap if relations[0].sign in truth.ASCENDING else -gap
    floor = _ROUNDING * max(np.abs(left[0]).max(initial=1), np.abs(right[0]).max(initial=1))
    deviation = float(((gap - floor) / np.maximum(error, floor)).max(initial=0))
    return SimulationResult(batch * _BATCHES, dict(instance.sizes), left[0], right[0], error, deviation)


def _relations(claim: Law | Relation, instance: Instance) -> Sequence[Relation]:
    """A law is compared by its moments if it is normal, and otherwise by some of its probabilities."""
    if isinstance(claim, Relation):
        return (claim,)
    return moments_of(claim) if isinstance(claim, Gaussian) else conclusions.chances(claim, instance)


class _Means(Floats):
    draws_means = True


def _under_laws(
    env: Environment, terms: Sequence[Term], batch: int, rng: np.random.RandomState
) -> tuple[Array, Array]:
    """The entries of the terms, and their standard errors. A mean is of all draws, then of each batch."""

    def leaf(floats: Floats, term: Term) -> Array:
        inner = with_indices(env, floats, term)
        inner.instance.work = 0
        if term.op != "average":
            return to_array(inner.value(term))
        body, draws = peeled(term)
        sample = sampling.Draws(inner, _BATCHES * batch, rng)
        sample.add(draws)
        values = sample.floats.value(body)
        squares = (values - values.mean(axis=0)) ** 2
        if not np.all(squares.max(axis=0) <= _DOMINANT * squares.sum(axis=0)):
            raise BeyondError("its tails are too heavy, or its event too rare, for a standard error")
        means = values.reshape(_BATCHES, batch, *values.shape[-2:]).mean(axis=1)
        return np.concatenate([means.mean(axis=0, keepdims=True), means])

    floats = _Means(env.instance.sizes, leaf)
    with np.errstate(all="ignore"):
        values = [floats.value(grounded(env, term)) for term in terms]
    rows = (np.broadcast_to(v, (_BATCHES + 1, *v.shape[-2:])).reshape(_BATCHES + 1, -1) for v in values)
    table = np.concatenate(list(rows), axis=1)
    return table[0], table[1:].std(axis=0, ddof=1) / np.sqrt(_BATCHES)


class _Draws(Averages):
    """Draws of the sources, on the axes (batch, draw). A side that is itself random is read at draw 0.

    That draw is the same outcome in every batch, and has no weight in any average.
    """

    def __init__(
        self, env: Environment, terms: Sequence[Term], batch: int, rng: np.random.RandomState
    ) -> None:
        super().__init__(env, terms)
        conditions = [split_moment(part)[1] for part in subterms(*terms) if part.op in MOMENTS]
        normal = self.layout.randomness.gaussian
        self.held = {self.layout.own[x] for x in normal if conditions and all(x in own for own in conditions)}
        shape = (_BATCHES, batch + 1)
        for source in self.sources:
            if source.is_normal:
                self.draws[source] = rng.standard_normal((*shape, self.joint.width(source)))
                self.draws[source][:, : None if source in self.held else 1] = 1
            else:
                weights = self.probabilities(source)
                self.draws[source] = rng.choice(len(weights), shape, p=weights)
                self.draws[source][:, 0] = np.argmax(weights)
        self.weights = np.ones(shape)
        self.weights[:, 0] = 0

    def estimates(self, terms: Sequence[Term]) -> tuple[Array, Array]:
        """The entries of the terms from all the draws, and their standard errors from the batches."""
        found = []
        for self.is_pooled in (True, False):
            floats = Floats(self.env.instance.sizes, self.leaf)
            values = [floats.value(term) for term in terms]
            values = [np.broadcast_to(v, (*self.weights.shape, *v.shape[-2:]))[:, 0] for v in values]
            found.append(np.concatenate([value.reshape(_BATCHES, -1) for value in values], axis=1))
        return found[0][0], found[1].std(axis=0, ddof=1) / np.sqrt(_BATCHES)
