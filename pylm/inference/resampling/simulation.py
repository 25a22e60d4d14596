"""`simulate`: new responses from the distribution that a model has fitted."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import digamma, polygamma

from pylm.arguments import checked_whole
from pylm.errors import ArgumentError, DataError, FitError, warn
from pylm.fits.dispatch import dispatch
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.inference.comparison.submodels import Selectable, selectable
from pylm.printing.labels import matrix_frame
from pylm.printing.progress import with_progress
from pylm.rlang.python_data.levels import to_categorical
from pylm.rlang.values.kinds import Factor, Matrix, Text
from pylm.rng.counts import rbinom, rpois
from pylm.rng.generators import rgamma, rnorm
from pylm.rng.inverse_gaussian import inverse_gaussians
from pylm.rng.stream import current, set_seed

# The draws of a slow generator are made in parts of this size, for the progress bar.
_PART = 65_536


def simulate(fit: Fit, nsim: int = 1, seed: int | None = None) -> pd.DataFrame:
    """Draw new responses from a fitted model, at the values of its predictors.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov`, `glm`, `glm_nb` or `polr`. A quasi family has no distribution to
        draw from. Prior weights divide the variance, or are a binomial model's numbers of trials. A
        Poisson or negative binomial model ignores them, and `polr` refuses them.
    nsim : int, default 1
        The number of responses to draw for each row.
    seed : int, optional
        A seed for these draws alone. The stream is then left where it was.

    Returns
    -------
    pandas.DataFrame
        The columns "sim_1", "sim_2" and so on, with the index of the data. A binomial response
        keeps its form: a factor, a proportion, or under each name two columns of counts.

    References
    ----------
    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, 4th edition.
        Springer.

    Examples
    --------
    >>> rprint(simulate(lm("dist ~ speed", data=cars), nsim=2, seed=1).head(2))
           sim_1      sim_2
    1 -11.4840606   4.273244
    2   0.9748986 -11.262173
    """
    count = checked_whole("nsim", nsim, 1, 2**31 - 1)
    names = [f"sim_{number}" for number in range(1, count + 1)]
    with nullcontext() if seed is None else current().restored():
        if seed is not None:
            set_seed(seed)
        table: pd.DataFrame = dispatch("simulate", _from_family, fit, names)
    return table


def _from_family(fit: Fit, names: list[str]) -> pd.DataFrame:
    model, count = selectable("simulate", fit), len(names)
    family = vars(model)["family"].family if "family" in vars(model) else "gaussian"
    # A negative binomial family has its theta in brackets after its name.
    if (draw := _GENERATORS.get(family.partition("(")[0])) is None:
        raise ArgumentError(f"the {family} family has no distribution for simulate() to draw from")
    frame, fitted = model.frame.in_memory(), model.fitted_values
    # Under na_exclude the incomplete rows are NaN here, and R draws for them where it can.
    if (given := model.response_block().weights) is None:
        weights = np.ones(count * len(fitted))
    else:
        weights = np.tile(frame.by_row(given, fill=1).to_numpy(), count)
    rows = _Rows(model, np.tile(fitted.to_numpy(), count), weights)
    table = matrix_frame(draw(rows).reshape(count, -1).T, fitted.index, names)
    return _as_binomial_response(model, table, rows) if family == "binomial" else table


class _Rows(NamedTuple):
    """The mean and the prior weight of every draw."""

    fit: Any
    means: Floats
    weights: Floats

    def drawn(self, generator: Callable[..., Any], *parameters: Floats) -> Floats:
        """A draw for each row that has a mean, and NaN for the others."""
        known = ~np.isnan(self.means)
        if not known.all():
            parameters = tuple(each[known] for each in parameters)
        parts = []
        for start in with_progress("simulate", range(0, len(parameters[0]), _PART)):
            part = [each[start : start + _PART] for each in parameters]
            parts.append(np.atleast_1d(generator(len(part[0]), *part)))
        if known.all():
            return np.concatenate(parts)
        draws = np.full(len(known), np.nan)
        draws[known] = np.concatenate(parts)
        return draws


def _normal(rows: _Rows) -> Floats:
    if not rows.fit.df_residual:
        raise FitError("the model has no residual degrees of freedom, so its variance is unknown")
    variance = rows.fit.deviance / rows.fit.df_residual
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = np.sqrt(variance / rows.weights) if rows.fit.frame.is_weighted else variance**0.5
    draws: Floats = rows.means + rnorm(len(rows.means), sd=spread)
    return draws


def _binomial(rows: _Rows) -> Floats:
    if (rows.weights % 1 > 0).any():
        raise DataError("cannot simulate from non-integer prior weights")
    trials = np.ones_like(rows.weights) if _has_classes(rows.fit) else rows.weights
    return rows.drawn(rbinom, trials, rows.means)


def _poisson(rows: _Rows) -> Floats:
    if (np.abs(rows.weights - 1) > 0).any():
        warn("ignoring prior weights")
    return rows.drawn(rpois, rows.means)


def _negative_binomial(rows: _Rows) -> Floats:
    """As in MASS, all the gamma variates come before any of the counts."""
    if (theta := rows.fit.family.theta) == np.inf:
        return rows.drawn(rpois, rows.means)
    # An incomplete row takes its gamma variate too.
    shapes = np.full(len(rows.means), theta)
    mixing = rows._replace(means=shapes).drawn(rgamma, shapes)
    return rows.drawn(rpois, rows.means * mixing / theta)


def _gamma(rows: _Rows) -> Floats:
    shapes = _gamma_shape(rows.fit) * rows.weights
    return rows.drawn(rgamma, shapes, shapes / rows.means)


def _gamma_shape(fit: Selectable) -> float:
    """The maximum likelihood estimate, by Newton's method in its reciprocal."""
    given = fit.row_weights
    weights, counts = np.unique(1.0 if given is None else given[given > 0], return_counts=True)
    totals = weights * (fit.nobs if given is None else counts)
    if not fit.deviance > 0:
        raise FitError("the fit is perfect, so the shape of its gamma distribution is unknown")
    shape = fit.nobs / fit.deviance
    for _ in range(20):
        excess = totals @ (np.log(weights * shape) - digamma(weights * shape)) - fit.deviance / 2
        slope = shape * totals @ (weights * shape * polygamma(1, weights * shape) - 1)
        before, shape = shape, float(1 / (1 / shape - excess / slope))
        if abs(shape - before) < 1e-8 * shape:
            break
    return shape


def _inverse_gaussian(rows: _Rows) -> Floats:
    return rows.drawn(inverse_gaussians, rows.means, rows.weights / rows.fit.dispersion)


_GENERATORS = {
    "gaussian": _normal,
    "binomial": _binomial,
    "poisson": _poisson,
    "Negative Binomial": _negative_binomial,
    "Gamma": _gamma,
    "inverse.gaussian": _inverse_gaussian,
}


def _has_classes(fit: Fit) -> bool:
    return isinstance(fit.frame.variables[fit.frame.response_label].value, Factor | Text)


def _as_binomial_response(fit: Any, successes: pd.DataFrame, rows: _Rows) -> pd.DataFrame:
    label, trials = fit.frame.response_label, rows.weights[: len(successes), None]
    if _has_classes(fit):
        others = [level for level in fit.frame.levels(label).levels if level != fit.failure]
        if len(others) != 1:
            raise DataError(f"simulate() needs a response of two classes, which '{label}' is not")
        levels, codes = (fit.failure, *others), successes.fillna(-1).astype(int)
        classes = {name: to_categorical(Factor(codes[name].to_numpy(), levels)) for name in codes}
        return pd.DataFrame(classes, successes.index)
    response = fit.frame.variables[label].value
    if isinstance(response, Matrix) and response.values.shape[1] == 2:
        counts = np.stack([successes, trials - successes], axis=2).reshape(len(trials), -1)
        given = response.column_names or ("", "")
        names = [name or f"V{k}" for k, name in enumerate(given, 1)] if any(given) else ["1", "2"]
        columns = pd.MultiIndex.from_product([successes.columns, names])
        return pd.DataFrame(counts, successes.index, columns)
    return pd.DataFrame(successes / trials)
