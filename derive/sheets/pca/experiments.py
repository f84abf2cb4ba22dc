"""Simulations of the limits that the sheet cites and cannot prove."""

from collections.abc import Callable
from typing import Any

import numpy as np

from derive.sheets.estimators import least_squares

C = np.array([[1.0, 0.6], [0.6, 2.0]])
BETA = np.array([1.0, -0.5])
SIGMA = 0.5
SAMPLE, REPLICATIONS = 2000, 50


def _inputs(rng: np.random.RandomState) -> Any:
    return np.linalg.cholesky(C) @ rng.standard_normal((REPLICATIONS, len(C), SAMPLE))


def estimates(rng: np.random.RandomState) -> list[Any]:
    return [least_squares(X, X.T @ BETA + SIGMA * rng.standard_normal(SAMPLE)) for X in _inputs(rng)]


def scaled_variances(variance: Callable[..., Any], rng: np.random.RandomState) -> list[Any]:
    return [SAMPLE * variance(X, SIGMA) for X in _inputs(rng)]
