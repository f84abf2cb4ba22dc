"""Moments as weighted averages, computed by NumPy over outcomes of an instance's random symbols."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from derive.terms import MOMENTS, Term, split_moment, subterms
from derive.witness.evaluate import matrices, moments, scalars
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.float_operations import Array
from derive.witness.evaluate.floats import Floats
from derive.witness.evaluate.matrices import Value
from derive.witness.finding import BeyondError
from derive.witness.random.layout import NoiseSource


def to_array(value: Value) -> Array:
    m = matrices.as_matrix(value)
    return np.array([scalars.to_float(x) for x in m.entries()]).reshape(m.nrows(), m.ncols())


def with_indices(env: Environment, floats: Floats, term: Term) -> Environment:
    if any(variable.op != "index" and variable in term.free for variable in floats.bound):
        raise BeyondError("NumPy cannot differentiate a moment or an unknown function")
    return env.bind({v: fmpq(round(x.item())) for v, x in floats.bound.items() if v.op == "index"})


class Averages:
    """A subclass chooses the `draws` of each source and their `weights`, on the axes (batch, draw)."""

    def __init__(self, env: Environment, terms: Sequence[Term]) -> None:
        self.env, self.layout, self.joint = env, env.instance.layout, env.instance.joint
        self.sources = self.layout.sources_in(part for part in subterms(*terms) if part.op == "symbol")
        self.draws: dict[NoiseSource, Array] = {}
        self.weights: Array = np.ones((1, 1))
        self.held: set[NoiseSource] = set()  # the normal sources that every moment is conditioned on
        self.is_pooled = False

    def probabilities(self, source: NoiseSource) -> list[float]:
        return [scalars.to_float(point.weight) for point in self.joint.points(source)]

    def leaf(self, floats: Floats, term: Term) -> Array:
        self.env.instance.work = 0
        if term.op not in MOMENTS:
            return self._drawn(with_indices(self.env, floats, term), term)
        operands, given = split_moment(term)
        groups = self._groups(floats, given)
        values = [floats.value(operand) for operand in operands]
        if term.op == "expect":
            return self._mean(values[0], groups)
        first, last = (
            (v - self._mean(v, groups)).reshape(*self.weights.shape, -1, 1) for v in (values[0], values[-1])
        )
        return self._mean(first @ last.swapaxes(-1, -2), groups)

    def _drawn(self, env: Environment, term: Term) -> Array:
        """On each outcome of the finite sources, a random symbol is affine in the normal ones."""
        sources = self.layout.sources_in([term])
        if not sources:
            return to_array(env.value(term))
        finite, normal = ([s for s in sources if s.is_normal is kind] for kind in (False, True))
        if self.layout.normal_degree(term) > 1:
            raise BeyondError("a symbol that is not linear in normal variables cannot be simulated")
        outcome = np.zeros(self.weights.shape, dtype=int)
        for source in finite:
            outcome = outcome * len(self.joint.points(source)) + self.draws[source]
        noise = np.concatenate([np.ones((*outcome.shape, 1)), *(self.draws[s] for s in normal)], axis=-1)
        nodes = [row[1:] for row in matrices.identity(noise.shape[-1]).tolist()]
        rows = []
        for _, inner in moments.finite_outcomes(env, finite):
            points = (moments.normal_points(env, normal, node) for node in nodes)
            rows.append([to_array(inner.bind(point).value(term)) for point in points])
        table = np.array(rows)
        table[:, 1:] -= table[:, :1]
        return np.einsum("bdk,bdkrc->bdrc", noise, table[outcome])

    def _groups(self, floats: Floats, given: Sequence[Term]) -> Array:
        """A label for each draw: those with the same label are averaged together."""
        labels = np.zeros(self.weights.shape, dtype=int)
        if not self.is_pooled:
            labels += np.arange(len(labels))[:, None]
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
        means = sums / np.maximum(np.bincount(flat, weights), np.finfo(float).tiny)
        return means.T[flat].reshape(*labels.shape, *value.shape[-2:])
