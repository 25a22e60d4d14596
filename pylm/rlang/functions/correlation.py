"""Variances, covariances and correlations, of vectors and of the columns of matrices."""

from functools import partial

import numpy as np
import pandas as pd

from pylm.errors import DataError, match_choice, warn
from pylm.floats import Floats
from pylm.rlang.functions.summaries import variance
from pylm.rlang.registry import summary
from pylm.rlang.values.coercion import as_matrix
from pylm.rlang.values.kinds import Matrix, Value
from pylm.rlang.values.moments import deviations, mean_of, sum_of_products
from pylm.rlang.values.whole import Column

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")
_METHODS = ("pearson", "kendall", "spearman")
# Past this many products, extended precision gives way to a matrix product.
_MOST_EXACT_PRODUCTS = 200_000


@summary("var")
def var(
    x: Column, y: Column | None = None, /, na_rm: bool = False, use: str | None = None
) -> Value:
    if y is None and use is None and not isinstance(x.example, Matrix):
        return variance(x, na_rm)
    if use is None:
        use = "na.or.complete" if na_rm else "everything"
    return _associate(False, x, y if isinstance(x.example, Matrix) else y or x, use)


def _associate(
    scaled: bool,
    x: Column,
    y: Column | None = None,
    /,
    use: str = "everything",
    method: str = "pearson",
) -> Value:
    """Correlations if `scaled`, and covariances if not."""
    if y is None and not isinstance(x.example, Matrix):
        raise DataError("supply both 'x' and 'y' or a matrix-like 'x'")
    use = match_choice("use", use, _USES)
    table_of = partial(_table, method=match_choice("method", method, _METHODS), scaled=scaled)
    last = (y or x).example
    left = as_matrix(x.collect()).values.T
    right = left if y is None else as_matrix(y.collect()).values.T
    if left.shape[1] != right.shape[1]:
        raise DataError("incompatible dimensions")
    incomplete = np.isnan(left).any(axis=0) | np.isnan(right).any(axis=0)
    if use == "all.obs" and incomplete.any():
        raise DataError("missing observations in cov/cor")
    if use == "complete.obs" and incomplete.all():
        raise DataError("no complete element pairs")
    if use == "pairwise.complete.obs" and incomplete.any():
        table = np.array([[table_of(*_complete_pairs(a, b))[0, 0] for b in right] for a in left])
    else:
        if use != "everything" and incomplete.any():
            left, right = left[:, ~incomplete], right[:, ~incomplete]
        table = table_of(left, right)
        if y is None and scaled and left.shape[1] > 1:
            np.fill_diagonal(table, 1)
    if isinstance(last, Matrix):
        return Matrix(table, last.column_names)
    return Matrix(table) if isinstance(x.example, Matrix) else table[0]


summary("cov")(partial(_associate, False))
summary("cor")(partial(_associate, True))


def _complete_pairs(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    complete = ~(np.isnan(x) | np.isnan(y))
    return x[None, complete], y[None, complete]


def _table(left: Floats, right: Floats, method: str, scaled: bool) -> Floats:
    """The association of each row of `left` with each row of `right`."""
    freedom = left.shape[1] - 1
    if freedom < 1 or not left.size or not right.size:
        return np.full((len(left), len(right)), np.nan)
    if method == "kendall":
        from scipy.stats import kendalltau

        taus = np.array([[kendalltau(x, y).statistic for y in right] for x in left])
        if scaled:
            return taus
        # Tau divides the sum of the products of signs by this.
        divisors = np.sqrt(np.outer(_untied_pairs(left), _untied_pairs(right)))
        return np.where(divisors == 0, 0, np.round(taus * divisors))
    xs = _centred(left, method)
    ys = xs if right is left else _centred(right, method)
    if len(xs) * right.size <= _MOST_EXACT_PRODUCTS:
        products = np.array([[sum_of_products(x, y) for y in ys] for x in xs])
    else:
        block = np.array(xs, np.float64)
        products = block @ (block if ys is xs else np.array(ys, np.float64)).T
    covariances = np.asarray(products / freedom, np.float64)
    if not scaled:
        return covariances
    spreads = np.outer(_spreads(xs, freedom), _spreads(ys, freedom))
    if not spreads.all():
        warn("the standard deviation is zero")
    return np.asarray(np.clip(covariances / spreads, -1, 1))


def _untied_pairs(rows: Floats) -> list[float]:
    return [len(row) ** 2.0 - np.sum(np.unique_counts(row).counts ** 2) for row in rows]


def _centred(rows: Floats, method: str) -> list[np.ndarray]:
    if method == "spearman":
        rows = pd.DataFrame(rows.T).rank().to_numpy().T
    return [deviations(row, mean_of(row)) for row in rows]


def _spreads(centred: list[np.ndarray], freedom: int) -> list[float]:
    return [float(np.sqrt(sum_of_products(row, row) / freedom)) for row in centred]
