"""Draws from the multivariate normal distribution."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg

from pylm.arguments import one_number
from pylm.errors import ArgumentError
from pylm.floats import Floats, as_floats, numeric_argument
from pylm.printing.labels import matrix_frame, named_vector
from pylm.results.named import check_paired
from pylm.rng.generators import rnorm
from pylm.rng.vectors import as_count


def mvrnorm(
    n: float = 1,
    mu: ArrayLike | None = None,
    Sigma: ArrayLike | None = None,
    tol: float = 1e-6,
    empirical: bool = False,
) -> Any:
    """Draws from the multivariate normal distribution, as in MASS.

    Parameters
    ----------
    n : int, default 1
        The number of draws.
    mu : array_like
        The mean of each variable.
    Sigma : array_like
        Their covariance matrix, which may be singular.
    tol : float, default 1e-6
        How far `Sigma` may be from symmetric and positive semi-definite, relative to its size.
    empirical : bool, default False
        Whether `mu` and `Sigma` are to be exactly the mean and covariance of the sample.

    Returns
    -------
    ndarray, DataFrame or Series
        A row for each draw, or a vector if `n` is 1. The variables have the names of `mu` or else
        of the rows of `Sigma`; with no names, the result is an array.

    References
    ----------
    Ripley, B. D. (1987). Stochastic Simulation, page 98. Wiley.

    Examples
    --------
    >>> set_seed(4)
    >>> mvrnorm(2, c(1, 2), np.array([[2, 0.6], [0.6, 1]])).shape
    (2, 2)
    """
    if mu is None or Sigma is None:
        raise ArgumentError(f"mvrnorm() needs the argument '{'mu' if mu is None else 'Sigma'}'")
    count, means = as_count("n", n), as_floats("mu", mu)
    size = len(means)
    root = _covariance_root(numeric_argument("Sigma", Sigma), size, one_number("tol", tol))
    check_paired(mu=mu, Sigma=Sigma)
    if empirical and count <= size:
        raise ArgumentError(f"empirical=True needs 'n' to exceed the {size} variables")
    normals = np.reshape(rnorm(count * size), (count, size), order="F")
    draws = means + (_whitened(normals) if empirical else normals) @ root.T
    if (names := _names(mu) or _names(Sigma)) is None:
        return draws[0] if count == 1 else draws
    return named_vector(draws[0], names) if count == 1 else matrix_frame(draws, None, names)


def _covariance_root(covariance: Floats, size: int, tol: float) -> Floats:
    """The eigenvectors, largest first, each times its standard deviation."""
    covariance = np.atleast_2d(covariance)
    if not size or covariance.shape != (size, size):
        shape = " by ".join(map(str, covariance.shape))
        raise ArgumentError(f"incompatible arguments: 'mu' has {size} values; 'Sigma' is {shape}")
    if not np.isfinite(covariance).all():
        raise ArgumentError("infinite or missing values in 'Sigma'")
    if np.abs(covariance - covariance.T).max() > tol * np.abs(covariance).max():
        raise ArgumentError("'Sigma' is not symmetric")
    # The draws depend on the signs of the vectors, so this is the routine that R's `eigen` names.
    variances, vectors = linalg.eigh(covariance, driver="evr")
    if variances[0] < -tol * abs(variances[-1]):
        raise ArgumentError("'Sigma' is not positive definite")
    return np.asarray(vectors * np.sqrt(np.maximum(variances, 0)))[:, ::-1]


def _whitened(normals: Floats) -> Floats:
    """The principal components, each with a mean of 0 and a variance of 1."""
    components = np.linalg.svd(normals - normals.mean(axis=0), full_matrices=False).U
    return np.asarray(components * np.sqrt(len(normals) - 1))


def _names(value: object) -> list[str] | None:
    is_named = isinstance(value, pd.Series | pd.DataFrame) and value.index.inferred_type == "string"
    return list(value.index) if is_named else None  # type: ignore[attr-defined]
