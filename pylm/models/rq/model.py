"""Quantile regression, and least absolute deviations at the median."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast, overload

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, FitError, match_choice, warn
from pylm.fits.dispatch import dispatch
from pylm.fits.front_end import fit_model
from pylm.fits.linear import LinearFit
from pylm.fits.request import Request
from pylm.fits.responses import numeric_arrays, numeric_response
from pylm.fits.several import SeveralFits
from pylm.floats import Floats, as_floats
from pylm.inference.likelihood import LogLikelihood
from pylm.inference.predict import predict_linear, predict_several
from pylm.inference.tables.augment import AugmentOptions, augmented, prediction_columns
from pylm.inference.tables.glance import criteria
from pylm.inference.tables.tidy import TidyOptions, stacked, tidy_estimates
from pylm.inference.uncertainty.confint import wald_intervals
from pylm.linalg.quantile import solve_quantile
from pylm.linalg.triangle import triangle_of
from pylm.models.rq.anova import anova_of_rq
from pylm.models.rq.standard_errors import sandwich
from pylm.models.rq.summary import SE_KINDS, QuantileSummaries, summarise_rq
from pylm.printing.matrices import format_matrix
from pylm.printing.numbers import format_numbers, r_round
from pylm.printing.vectors import format_vector
from pylm.syntax.formulas import Formula

_METHODS = ("br", "fn", "pfn", "sfn")


@overload
def rq(
    formula: str | Formula,
    tau: float = ...,
    data: object = ...,
    subset: object = ...,
    weights: object = ...,
    na_action: object = ...,
    method: str = ...,
    model: bool = ...,
    contrasts: Mapping[str, object] | None = ...,
    *,
    scope: Mapping[str, object] | None = ...,
) -> QuantileModel: ...
@overload
def rq(
    formula: str | Formula,
    tau: Sequence[float] | Floats,
    data: object = ...,
    subset: object = ...,
    weights: object = ...,
    na_action: object = ...,
    method: str = ...,
    model: bool = ...,
    contrasts: Mapping[str, object] | None = ...,
    *,
    scope: Mapping[str, object] | None = ...,
) -> MultipleQuantiles: ...
def rq(
    formula: str | Formula,
    tau: float | Sequence[float] | Floats = 0.5,
    data: object = None,
    subset: object = None,
    weights: object = None,
    na_action: object = None,
    method: str = "br",
    model: bool = True,
    contrasts: Mapping[str, object] | None = None,
    *,
    scope: Mapping[str, object] | None = None,
) -> QuantileModel | MultipleQuantiles:
    """Fit a quantile regression. At the median, this is least absolute deviations.

    Parameters
    ----------
    formula : str or Formula
        The model, as for `lm`. No column of its design matrix may be aliased.
    tau : float or sequence of float, default 0.5
        The quantile of the response, from 0 to 1, or several quantiles.
    data : DataFrame or dict, optional
        The variables. Those that are not here are taken from the caller.
    subset : str or array_like, optional
        The rows to use, as for `lm`.
    weights : str or array_like, optional
        Weights, which multiply the absolute residuals.
    na_action : function or str, optional
        What to do with incomplete rows, as for `lm`.
    method : str, default "br"
        One of quantreg's names "br", "fn", "pfn" and "sfn". All give the same exact solution.
    model : bool
        This has no effect, because the field of that name is always there.
    contrasts : dict, optional
        The contrasts of some factors, by name, as in ``{"group": contr_sum}``.
    scope : dict, optional
        Variables to use in place of the caller's.

    Returns
    -------
    QuantileModel
        coefficients
            The estimates, by name.
        residuals, fitted_values
            A value for each row, with the index of the data.
        tau, rho
            The quantile, and the unweighted sum of the check function of the residuals.
        df_residual
            The number of rows less the number of coefficients.
        model, x, y, weights, offset, assign, contrasts, xlevels, call, formula, terms, na_action
            As for `lm`.

        With several quantiles, `coefficients`, `residuals` and `fitted_values` have a column for
        each, and `fits` holds a `QuantileModel` for each.

    Notes
    -----
    The option `se` of `summary` and `predict`, which `tidy` calls `se_type`, is one of these:

    - "rank" inverts the rank-score test, and is the default of `summary` for up to 1,000 rows.
      ``alpha=0.1`` is one less the level of its intervals; ``iid=False`` allows each row its own
      density; ``tcrit=False`` takes a normal quantile; and ``interp=False`` gives the steps of the
      test on each side of each limit.
    - "nid", "ker" and "iid" are standard errors, with the fields `cov`, `scale`, `Hinv` and `J`.
      ``covariance=True`` makes "nid" the default, and ``hs=False`` takes Bofinger's bandwidth.
    - "boot" has the fields `cov` and `B`, from ``R=200`` replicates. ``bsmethod="xy"`` resamples
      the rows, or `mofn` of them, and "wxy" gives them exponential weights.

    `anova` tests nested fits at one quantile, with ``test="Wald"`` and `se`, or with "rank" and
    ``score="tau"``. For one model at several quantiles it tests that the slopes are equal, all
    together or, with ``joint=False``, one at a time.

    References
    ----------
    Koenker, R. and Bassett, G. (1978). Regression quantiles. Econometrica 46, 33-50.

    Koenker, R. (2005). Quantile Regression. Cambridge University Press.

    Examples
    --------
    >>> rq("mpg ~ wt", tau=0.25, data=mtcars)
    Call:
    rq(formula = mpg ~ wt, tau = 0.25, data = mtcars)
    <BLANKLINE>
    Coefficients:
    (Intercept)          wt
      36.913333   -6.083333
    <BLANKLINE>
    Degrees of freedom: 32 total; 30 residual
    """
    return fit_model(QuantileModel, rq, locals())


@dataclass(frozen=True, eq=False, repr=False)
class QuantileModel(LinearFit):
    """The result of `rq`. `raw_residuals` is exactly zero in the rows that the fit interpolates."""

    function = "rq"
    field_names = "rho tau"
    stored = {"tau": "tau", "residuals": "raw_residuals"}
    frame: ModelFrame
    tau: float
    raw_residuals: Floats

    @classmethod
    def estimate(cls, request: Request) -> Self:
        taus = _read_quantiles(request["tau"])
        match_choice("method", request["method"], _METHODS)
        frame = request.frame()
        design = request.design(frame)
        x, y = numeric_arrays(design, frame)
        weighted_x, weighted_y = _weighted(x, y, frame.weights)
        _check_rank(weighted_x, design.column_names)
        fits = []
        for tau in taus:
            solution = solve_quantile(weighted_x, weighted_y, tau)
            if solution.may_be_nonunique:
                warn("Solution may be nonunique")
            raw = y - x @ solution.coefficients
            raw[solution.rows] = 0.0
            fits.append(cls(request.origin(), frame, solution.coefficients, design, tau, raw))
        return fits[0] if len(fits) == 1 else cast(Self, MultipleQuantiles.of(fits))

    def weighted_arrays(self) -> tuple[Floats, Floats]:
        """The design matrix and the response, each row multiplied by its weight."""
        return _weighted(*numeric_arrays(self.design, self.frame), self.frame.weights)

    def weighted_residuals(self) -> Floats:
        weights = self.frame.weights
        return self.raw_residuals * (1.0 if weights is None else weights)

    @property
    def residuals(self) -> pd.Series[float]:
        return self.frame.by_row(self.raw_residuals.copy())

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.frame.by_row(numeric_response(self.frame) - self.raw_residuals)

    @property
    def df_residual(self) -> int:
        """As in quantreg, this counts rows of weight zero too."""
        return self.frame.size - len(self.estimates)

    @property
    def rho(self) -> float:
        """The sum of the check function of the residuals. As in quantreg, it is not weighted."""
        return float(self.raw_residuals @ (self.tau - (self.raw_residuals < 0)))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return _with_call(self, format_vector(self.coefficients, digits))

    def covariance_root(self) -> Floats:
        return sandwich(self).root

    own_summary = summarise_rq
    own_anova = anova_of_rq

    def own_logLik(self) -> LogLikelihood:
        """The log-likelihood for errors that have an asymmetric Laplace distribution."""
        n = self.frame.size
        with np.errstate(all="ignore"):
            value = n * (np.log(np.divide(self.tau * (1 - self.tau) * n, self.rho)) - 1)
        return LogLikelihood(value, len(self.estimates), n)

    def own_predict(
        self, newdata: object, interval: str = "none", level: float = 0.95, se: str = "nid"
    ) -> pd.Series[float] | pd.DataFrame:
        se = match_choice("se", se, ("nid", "iid", "ker", "boot"))
        kind = match_choice("interval", interval, ("none", "confidence"))
        vcov = None if se == "nid" or kind == "none" else summarise_rq(self, se).cov
        found: pd.DataFrame = predict_linear(self, newdata, interval=kind, level=level, vcov=vcov)
        return found if kind == "none" else found.set_axis(["fit", "lower", "higher"], axis=1)

    def own_tidy(
        self, common: TidyOptions, se_type: str = "nid", R: int | None = None
    ) -> pd.DataFrame:
        if match_choice("se_type", se_type, SE_KINDS) == "rank":
            common = common._replace(level=(level := common.level or 0.95))
            table = summarise_rq(self, "rank", alpha=1 - level, R=R).coefficients
            limits = table.reindex(columns=["lower bd", "upper bd"])
            return tidy_estimates(table.iloc[:, :1], lambda _: limits, common).assign(tau=self.tau)
        # The standard errors cost two more fits, so the intervals reuse them.
        table = summarise_rq(self, se_type, R=R).coefficients
        intervals = partial(wald_intervals, table, self.test_df, None)
        return tidy_estimates(table, intervals, common).assign(tau=self.tau)

    def own_glance(self) -> pd.DataFrame:
        return pd.DataFrame([{"tau": self.tau, **criteria(self), "df.residual": self.df_residual}])

    def own_augment(self, common: AugmentOptions) -> pd.DataFrame:
        def columns_of(fit: QuantileModel) -> dict[str, Floats]:
            columns = prediction_columns(fit, common)
            tau = {".tau": np.full(len(columns[".fitted"]), fit.tau)}
            residuals = {".resid": fit.raw_residuals} if common.newdata is None else {}
            # broom puts .tau before an interval, and otherwise last.
            return residuals | (tau | columns if ".lower" in columns else columns | tau)

        return augmented(self, common, columns_of)


@dataclass(frozen=True, eq=False, repr=False)
class MultipleQuantiles(SeveralFits[QuantileModel]):
    """The result of `rq` with several `tau`: a `QuantileModel` for each, in `fits`."""

    function = "rq"
    field_names = "rho tau"
    own_predict = predict_several
    own_anova = anova_of_rq

    @classmethod
    def of(cls, fits: Sequence[QuantileModel]) -> Self:
        taus = format_numbers(r_round([fit.tau for fit in fits], 3))
        return cls(fits[0].origin, fits[0].frame, tuple(f"tau= {t}" for t in taus), tuple(fits))

    @property
    def tau(self) -> Floats:
        return np.array([fit.tau for fit in self.fits])

    @property
    def rho(self) -> Floats:
        return np.array([fit.rho for fit in self.fits])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients
        text = format_matrix(table.to_numpy(), list(table.index), list(table.columns), digits)
        return _with_call(self, text)

    def own_summary(self, *arguments: Any, **options: Any) -> QuantileSummaries:
        return QuantileSummaries(
            dispatch("summary", None, fit, *arguments, **options) for fit in self.fits
        )

    def own_tidy(
        self, common: TidyOptions, se_type: str = "nid", R: int | None = None
    ) -> pd.DataFrame:
        return stacked(fit.own_tidy(common, se_type, R) for fit in self.fits)

    def own_glance(self) -> pd.DataFrame:
        return stacked(fit.own_glance() for fit in self.fits)

    def own_augment(self, common: AugmentOptions) -> pd.DataFrame:
        """Each row of the data is repeated for each quantile, with ``.tau`` before the results."""
        table = pd.concat([fit.own_augment(common) for fit in self.fits])
        table = table.iloc[np.arange(len(table)).reshape(len(self.fits), -1).T.ravel()]
        first = int(table.columns.isin([".resid", ".fitted", ".tau"]).argmax())
        table.insert(first, ".tau", table.pop(".tau").to_numpy())
        return table


def _with_call(fit: QuantileModel | MultipleQuantiles, coefficients: str) -> str:
    return (
        f"Call:\n{fit.call_text()}\n\nCoefficients:\n{coefficients}\n"
        f"Degrees of freedom: {fit.frame.size} total; {fit.df_residual} residual\n"
    )


def _read_quantiles(tau: object) -> list[float]:
    """The distinct quantiles, in order."""
    taus = as_floats("tau", tau)
    if not (taus.size and np.all((taus >= 0) & (taus <= 1))):
        raise ArgumentError(f"'tau' must be one or more numbers from 0 to 1, not {tau}")
    return [float(value) for value in np.unique(taus)]


def _weighted(x: Floats, y: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    return (x, y) if weights is None else (x * weights[:, None], y * weights)


def _check_rank(x: Floats, names: Sequence[str]) -> None:
    if not names:
        raise FitError("rq() needs an intercept or a predictor")
    kept = triangle_of(x.copy(order="F")).kept
    if len(kept) < len(names):
        aliased = ", ".join(np.delete(names, kept))
        raise FitError(f"singular design matrix: the earlier columns already determine {aliased}")
