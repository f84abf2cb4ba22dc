"""Instances as NumPy arrays, and Monte-Carlo checks of claims about moments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from derive.terms import Claim, Context, Gaussian, Relation, Term, build, subterms, terms_of
from derive.witness import matrices, moments, scalars, truth
from derive.witness.finding import BeyondError
from derive.witness.floats import Array, Floats
from derive.witness.layout import Source
from derive.witness.matrices import Value
from derive.witness.patterns import MOMENTS, split_moment
from derive.witness.problem import partition
from derive.witness.sampling import exists, general_instances
from derive.witness.scope import Scope
from derive.witness.specs import moments_of

_BATCHES = 50
_ROUNDING = 1e-9


def _array(value: Value) -> Array:
    m = matrices.as_matrix(value)
    return np.array([scalars.to_float(x) for x in m.entries()]).reshape(m.nrows(), m.ncols())


def _with_indices(scope: Scope, floats: Floats, term: Term) -> Scope:
    if any(variable.op != "index" and variable in term.free for variable in floats.bound):
        raise BeyondError("NumPy cannot differentiate a moment or an unknown function")
    return scope.bind({v: fmpq(round(x.item())) for v, x in floats.bound.items() if v.op == "index"})


class Sample:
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
            self._scope = next(truth.cases(instance, together, is_claim=True), instance.root)
        self.sizes = dict(instance.sizes)
        self._floats = Floats(self.sizes, self._exact)

    def _exact(self, floats: Floats, term: Term) -> Array:
        return _array(_with_indices(self._scope, floats, term).value(term))

    def value(self, term: Term) -> Array:
        """A 2-D array, computed by NumPy from the values of the symbols."""
        self._scope.instance.work = 0
        with scalars.precision():
            return self._floats.value(self._problem.hidden.unfold(self._context.unfold(term)))


def sample(
    context: Context, terms: Sequence[Term], sizes: Mapping[str, int] | None = None, seed: int = 0
) -> Sample:
    """A seeded instance on which all the terms have values. Raises NoValueError if none is found."""
    return Sample(context, terms, sizes, seed)


@dataclass(frozen=True)
class Simulation:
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
) -> Simulation:
    """Estimates every moment from draws of one instance. Raises NoValueError if that cannot be done."""
    if not isinstance(claim, Gaussian) and (not isinstance(claim, Relation) or claim.sign not in "=<≤>≥"):
        raise BeyondError("only equations, inequalities of numbers and normal laws can be simulated")
    rng = np.random.RandomState(seed)  # unlike a Generator, it gives the same numbers in every NumPy
    batch = max(draws // _BATCHES, 2)
    with scalars.precision():
        problem, _ = partition(context).split([], [claim])
        instance = next(general_instances(problem, sizes, seed)).instance
        unfolded = problem.subjects[0]
        assert isinstance(unfolded, Gaussian | Relation)
        relations = moments_of(unfolded) if isinstance(unfolded, Gaussian) else (unfolded,)
        scope = next(truth.index_cases(instance.root, relations[0], is_claim=True), instance.root)
        terms = [side for relation in relations for side in terms_of(relation)]
        left, right = (_Draws(scope, terms, batch, rng).estimates(terms[k::2]) for k in (0, 1))
    error = np.hypot(left[1], right[1])
    gap = left[0] - right[0]
    gap = np.abs(gap) if relations[0].sign == "=" else gap if relations[0].sign in truth.ASCENDING else -gap
    floor = _ROUNDING * max(np.abs(left[0]).max(initial=1), np.abs(right[0]).max(initial=1))
    deviation = float(((gap - floor) / np.maximum(error, floor)).max(initial=0))
    return Simulation(batch * _BATCHES, dict(instance.sizes), left[0], right[0], error, deviation)


class _Draws:
    """Draws of the sources, on the axes (batch, draw). A side that is itself random is read at draw 0.

    That draw is the same outcome in every batch, and has no weight in any average.
    """

    def __init__(self, scope: Scope, terms: Sequence[Term], batch: int, rng: np.random.RandomState) -> None:
        self.scope, self.layout, self.chance = scope, scope.instance.layout, scope.instance.chance
        conditions = [split_moment(part)[1] for part in subterms(*terms) if part.op in MOMENTS]
        self.held = {
            self.layout.own[symbol]
            for symbol in (conditions[0] if conditions else ())
            if symbol in self.layout.randomness.gaussian and all(symbol in given for given in conditions)
        }
        self.draws: dict[Source, Array] = {}
        shape = (_BATCHES, batch + 1)
        for source in self.layout.sources_in(part for part in subterms(*terms) if part.op == "symbol"):
            if source.is_normal:
                self.draws[source] = rng.standard_normal((*shape, self.chance.width(source)))
                self.draws[source][:, : None if source in self.held else 1] = 1
            else:
                weights = [scalars.to_float(point.weight) for point in self.chance.points(source)]
                self.draws[source] = rng.choice(len(weights), shape, p=weights)
                self.draws[source][:, 0] = np.argmax(weights)
        self.weights = np.ones(shape)
        self.weights[:, 0] = 0
        self.is_pooled = False

    def estimates(self, terms: Sequence[Term]) -> tuple[Array, Array]:
        """The entries of the terms from all the draws, and their standard errors from the batches."""
        found = []
        for self.is_pooled in (True, False):
            floats = Floats(self.scope.instance.sizes, self._other)
            values = [floats.value(term) for term in terms]
            values = [np.broadcast_to(v, (*self.weights.shape, *v.shape[-2:]))[:, 0] for v in values]
            found.append(np.concatenate([value.reshape(_BATCHES, -1) for value in values], axis=1))
        return found[0][0], found[1].std(axis=0, ddof=1) / np.sqrt(_BATCHES)

    def _other(self, floats: Floats, term: Term) -> Array:
        self.scope.instance.work = 0
        if term.op not in MOMENTS:
            return self._drawn(_with_indices(self.scope, floats, term), term)
        operands, given = split_moment(term)
        groups = self._groups(floats, given)
        values = [floats.value(operand) for operand in operands]
        if term.op == "expect":
            return self._mean(values[0], groups)
        first, last = (
            (v - self._mean(v, groups)).reshape(*self.weights.shape, -1, 1) for v in (values[0], values[-1])
        )
        return self._mean(first @ last.swapaxes(-1, -2), groups)

    def _drawn(self, scope: Scope, term: Term) -> Array:
        """On each outcome of the finite sources, a random symbol is affine in the normal ones."""
        sources = self.layout.sources_in([term])
        if not sources:
            return _array(scope.value(term))
        finite, normal = ([s for s in sources if s.is_normal is kind] for kind in (False, True))
        if self.layout.normal_degree(term) > 1:
            raise BeyondError("a symbol that is not linear in normal variables cannot be simulated")
        outcome = np.zeros(self.weights.shape, dtype=int)
        for source in finite:
            outcome = outcome * len(self.chance.points(source)) + self.draws[source]
        noise = np.concatenate([np.ones((*outcome.shape, 1)), *(self.draws[s] for s in normal)], axis=-1)
        nodes = [row[1:] for row in matrices.identity(noise.shape[-1]).tolist()]
        table = np.array(
            [
                [_array(inner.bind(moments.normal_points(scope, normal, node)).value(term)) for node in nodes]
                for _, inner in moments.finite_outcomes(scope, finite)
            ]
        )
        table[:, 1:] -= table[:, :1]
        return np.einsum("bdk,bdkrc->bdrc", noise, table[outcome])

    def _groups(self, floats: Floats, given: Sequence[Term]) -> Array:
        """A label for each draw: those with the same label are averaged together."""
        labels = np.zeros(self.weights.shape, dtype=int)
        if not self.is_pooled:
            labels += np.arange(_BATCHES)[:, None]
        for term in given:
            sources = self.layout.sources_in([term])
            if any(source.is_normal and source not in self.held for source in sources):
                raise BeyondError(
                    "a condition on a normal variable can be simulated only if every moment has it"
                )
            if sources:
                cells = floats.value(term).reshape(labels.size, -1)
                summary = np.round(cells @ np.sqrt(np.arange(2, cells.shape[1] + 2) + np.pi), 7)
                kinds = np.unique(summary, return_inverse=True)[1].reshape(labels.shape)
                labels = labels * (kinds.max() + 1) + kinds
        return labels

    def _mean(self, value: Array, labels: Array) -> Array:
        if value.ndim == 2:
            return value
        columns = np.broadcast_to(value, (*labels.shape, *value.shape[-2:])).reshape(labels.size, -1).T
        flat, weights = labels.ravel(), self.weights.ravel()
        sums = np.array([np.bincount(flat, column * weights) for column in columns]).reshape(len(columns), -1)
        means = sums / np.maximum(np.bincount(flat, weights), 1)
        return means.T[flat].reshape(*labels.shape, *value.shape[-2:])
