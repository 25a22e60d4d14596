"""`feols`: least squares with absorbed effects, and with instruments."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.design.offsets import offset_of, offsets_in
from pylm.errors import ArgumentError, FitError, match_choice
from pylm.fits.front_end import fit_model
from pylm.fits.request import Request
from pylm.floats import Floats, as_floats
from pylm.inference.likelihood import LogLikelihood, minus_two_log_likelihood
from pylm.linalg.absorption import Absorption
from pylm.linalg.triangle import regress
from pylm.linalg.two_stage import Test, TwoStage
from pylm.matching import also_called
from pylm.models.fixest.columns import Columns
from pylm.models.fixest.model import AbsorbedFit
from pylm.models.fixest.problem import Problem, listed
from pylm.models.fixest.report import stage_heading, statistics_text, tests_text
from pylm.models.fixest.within import within
from pylm.printing.labels import named_vector
from pylm.printing.report import Report
from pylm.printing.text import pad_all
from pylm.syntax.formulas import Formula


@also_called(fml="formula")
def feols(
    formula: str | Formula,
    data: object = None,
    vcov: Any = None,
    weights: object = None,
    offset: object = None,
    subset: object = None,
    *,
    cluster: object = None,
    se: str | None = None,
    ssc: Mapping[str, Any] | None = None,
    fixef_rm: str = "perfect_fit",
    fixef_iter: int = 10_000,
    notes: bool = True,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> FixedEffectsOLS:
    """Fit least squares with fixed effects of very many levels, as R's fixest does.

    Parameters
    ----------
    formula : str or Formula
        ``y ~ regressors | effects | endogenous ~ instruments``, in which either of the last two
        parts may be left out. Among the effects, ``a^b`` has a level for each combination. Among
        the regressors, ``x^2`` is a square, and ``i(f, x, ref, keep)`` gives a dummy for each level
        of `f`, times `x` if that is given. It may be called `fml`.
    data : DataFrame, optional
        The variables. Those that it lacks are looked up where the function is called.
    vcov : str, Formula or callable, optional
        The standard errors: "iid", the default; "hetero", which is "HC1"; "HC0", "HC2" or "HC3";
        clusters, as in "~firm" or "~firm + year"; "cluster" or "twoway", for the first one or two
        of the effects; or a function of the fit.
    weights, offset, subset : str or array_like, optional
        An R expression, with or without a leading ``~``, or a value for each row.
    cluster : str, list of str, array_like or DataFrame, optional
        Another way to give clusters: a formula, the names of columns, or their values.
    se : str, optional
        An older name for `vcov`.
    ssc : dict, optional
        The small-sample corrections, from `ssc`.
    fixef_rm : {"perfect_fit", "singletons", "infinite_coef", "none"}
        Which levels to remove first: those with one row (singletons), those whose counts in
        `fepois` are all zero (infinite coefficients), both, or neither.
    fixef_iter : int, default 10000
        The most iterations for the effects. If they have not converged by then, that is an error.
    notes : bool, default True
        Whether to tell, on standard error, which rows and columns were removed. Rows go if they
        have missing or infinite values or a weight of zero, and columns if they are collinear.
    na_action : callable or str, optional
        `na_exclude` puts the rows that were removed back among the residuals, as NA.
    scope : dict, optional
        Where to look up variables, in place of the caller's.

    Returns
    -------
    FixedEffectsOLS
        It has the fields `coefficients`, `se`, `coeftable`, `residuals`, `fitted_values`, `sumFE`
        (each row's effects), `nobs`, `nparams`, `fixef_sizes`, `collin_var` (the columns removed),
        `notes` (a list of sentences on what was removed, whether or not they were shown) and `r2`
        (a Series with "r2", "ar2" and, within the effects, "wr2" and "war2").
        `summary`, `vcov`, `confint` and `tidy` take another `vcov`, `cluster` or `ssc`. `summary`
        also takes `se`; `n`, the most coefficients to print; and ``stage=1``, for the first stage
        of instruments (the option `stage`). `predict` gives NA for a level that was not fitted.
        `emmeans` averages over the levels of the effects, as it would over their dummies.

    References
    ----------
    Bergé, L. (2018). Efficient estimation of maximum likelihood models with multiple fixed-effects:
        the R package FENmlm. CREA Discussion Paper 2018-13.
    Correia, S. (2015). Singletons, cluster-robust standard errors and fixed effects: a bad mix.
        Technical note, Duke University.

    Examples
    --------
    >>> feols("weight ~ Time | Chick", data=ChickWeight, cluster="~Chick")
    OLS estimation, Dep. Var.: weight
    Observations: 578
    Fixed-effects: Chick: 50
    Standard-errors: Clustered (Chick)
         Estimate Std. Error t value  Pr(>|t|)
    Time  8.71519   0.527809  16.512 < 2.2e-16 ***
    ---
    Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1
    RMSE: 27.0     Adj. R2: 0.841646
                 Within R2: 0.823214
    """
    return fit_model(FixedEffectsOLS, feols, locals())


@dataclass(frozen=True, eq=False, repr=False)
class FixedEffectsOLS(AbsorbedFit):
    """The result of `feols`.

    The swept columns are the `regressors`, then the `instruments`, and last the response. `factor`
    is their triangular factor. `endogenous` and `exogenous` are positions among them; the second
    are all those that serve as instruments, whether or not they are regressors too.
    """

    function = "feols"
    title = "OLS estimation"
    has_simultaneous_t_tests = True
    stored = {
        "instruments": "instruments",
        "endogenous": "endogenous",
        "exogenous": "exogenous",
        "factor": "factor",
    }
    instruments: Columns
    endogenous: tuple[int, ...]
    exogenous: tuple[int, ...]
    factor: Floats

    @classmethod
    def estimate(cls, request: Request) -> Self:
        problem = Problem.of(request)
        frame, regressors, endogenous = problem.frame, problem.regressors, problem.endogenous
        every = regressors.then(problem.instruments)
        swept = _columns(frame, every, problem.response)
        factor, lengths = within(Absorption(problem.factors, frame.weights), swept)
        others = [k for k in range(len(every.names)) if k not in endogenous]
        found = regress(factor[:, others], factor[:, :0], lengths[others]).kept
        exogenous = tuple(others[k] for k in found)
        kept = tuple(sorted([*endogenous, *(k for k in exogenous if k < len(regressors.names))]))
        problem.note_collinear([*kept, *exogenous], every.names)
        x, y = factor[:, kept], factor[:, -1:]
        if endogenous:
            x = TwoStage.of(x, factor[:, exogenous], y).projected
        if (triangle := regress(x, y, lengths.take(kept))).rank < len(kept):
            raise _not_identified(problem, len(exogenous) - len(kept))
        estimates, root = triangle.coefficients()[:, 0], triangle.inverse
        shared = request.origin(), frame, estimates, regressors, kept, root
        fit = cls(*shared, problem.instruments, endogenous, exogenous, factor)
        return fit.completed(problem, swept=swept)

    @property
    def columns(self) -> Columns:
        return self.regressors.then(self.instruments)

    @cached_property
    def swept(self) -> Floats:
        values = _columns(self.frame, self.columns, self.response)
        within(Absorption(self.factors, self.frame.weights), values)
        return values

    @property
    def coefficient_names(self) -> Sequence[str]:
        return ["fit_" * (k in self.endogenous) + self.regressors.names[k] for k in self.kept]

    @property
    def collin_var(self) -> list[str]:
        used = {*self.kept, *self.exogenous}
        return [name for k, name in enumerate(self.columns.names) if k not in used]

    @cached_property
    def stages(self) -> TwoStage:
        factor = self.factor
        return TwoStage.of(factor[:, self.kept], factor[:, self.exogenous], factor[:, -1:])

    def _combined(self, positions: Sequence[int], multiples: Floats, response: float = 0) -> Floats:
        """A linear combination of the swept columns at `positions`, and of the response."""
        every = np.zeros(len(self.swept))
        every[list(positions)], every[-1] = multiples, response
        return np.asarray(np.einsum("i,ij->j", every, self.swept))

    @cached_property
    def residual_values(self) -> Floats:
        return self._combined(self.kept, -self.estimates, 1)

    @property
    def score_columns(self) -> Sequence[Floats]:
        columns = [self.swept[k] for k in self.kept]
        for place in map(self.kept.index, self.endogenous):
            columns[place] = self._combined(self.exogenous, self.stages.first[:, place])
        return columns

    @property
    def predictor(self) -> Floats:
        return self.response - self.residual_values

    @property
    def fitted_values(self) -> pd.Series[float]:
        """With instruments, fixest's are those of the second stage."""
        residuals = self.residual_values
        if self.endogenous:
            residuals = self._combined(self.exogenous, -self.stages.first @ self.estimates, 1)
        return self.frame.by_row(self.response - residuals)

    @property
    def deviance(self) -> float:
        residuals = self.factor[:, -1] - self.factor[:, self.kept] @ self.estimates
        return float(residuals @ residuals)

    @property
    def plain_scale(self) -> float:
        return math.sqrt(self.deviance / max(self.nobs - 1, 1))

    @property
    def _total_weight(self) -> float:
        return self.nobs if (weights := self.frame.weights) is None else float(weights.sum())

    @property
    def r2(self) -> pd.Series[float]:
        weights, offset = self.frame.weights, offset_of(self.frame, self.offset_labels)
        y = self.response if offset is None else self.response - offset
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        size, df, count = self.nobs, self.df_residual, len(self.estimates)
        has_constant = bool(self.effects) or self.frame.terms.intercept
        totals = [
            variance * self._total_weight if self.nparams > has_constant else np.nan,
            np.square(self.factor[:, -1]).sum() if self.effects and count else np.nan,
        ]
        left = self.stages.second.residual_norms[0] ** 2 if self.endogenous else self.deviance
        with np.errstate(all="ignore"):
            shares = np.divide(left, totals)
            adjusted = shares * [size - has_constant, df + count] / (df if df > 0 else np.nan)
        values = 1 - np.column_stack([shares, adjusted]).ravel()
        return named_vector(values, ("r2", "ar2", "wr2", "war2"))

    def first_stage_tests(self) -> list[Test]:
        """As in fixest, these count only the effects that the fit's standard errors do."""
        places = [*map(self.kept.index, self.endogenous)]
        return self.stages.weak_instruments(places, self.nobs - self.counted_levels)

    @property
    def footer(self) -> str:
        r2 = self.r2
        right = {"Adj. R2": r2["ar2"]}
        if self.effects and len(self.estimates):
            right["Within R2"] = r2["wr2"]
        text = statistics_text({"RMSE": math.sqrt(self.deviance / self._total_weight)}, right)
        if not self.endogenous:
            return text
        names = pad_all(self.regressors.names[k] for k in self.endogenous)
        labels = (f"F-test (1st stage), {name}" for name in names)
        tests = dict(zip(labels, self.first_stage_tests(), strict=True))
        places = [*map(self.kept.index, self.endogenous)]
        tests["Wu-Hausman"] = self.stages.wu_hausman(places, self.df_residual + len(self.kept))
        if len(self.exogenous) > len(self.kept):
            tests["Sargan"] = self.stages.sargan(self.nobs)
        return text + tests_text(tests)

    @property
    def heading(self) -> str:
        if self.endogenous:
            return stage_heading(self, "Second", self.frame.response_label)
        return super().heading

    def own_summary(
        self,
        vcov: Any = None,
        cluster: object = None,
        ssc: object = None,
        stage: object = 2,
        *,
        se: str | None = None,
        n: int = 1000,
        **options: Any,
    ) -> Any:
        if not (stages := as_floats("stage", stage).tolist()) or not {1, 2}.issuperset(stages):
            raise ArgumentError(f"'stage' must be 1, 2 or both, not {stage!r}")
        if 1 in stages and not self.endogenous:
            raise ArgumentError("the model has no instruments, and so no first stage")
        whole = super().own_summary(vcov, cluster, ssc, se=se, n=n, **options)
        summaries = Stages()
        for number in stages:
            if number == 2:
                summaries["Second stage"] = whole
                continue
            for k in self.endogenous:
                first = FirstStage.of(whole, k).own_summary(n=n)
                summaries[f"First stage: {self.regressors.names[k]}"] = first
        return summaries if len(summaries) > 1 else summaries.popitem()[1]

    def own_residuals(self, type: str = "response") -> pd.Series[float]:
        kind = match_choice("type", type, ("response", "deviance", "pearson", "working"))
        if kind in ("response", "working") or (weights := self.frame.weights) is None:
            return self.residuals
        return self.frame.by_row(self.residual_values * np.sqrt(weights))

    def own_logLik(self) -> LogLikelihood:
        """As in fixest, it takes no account of weights, and AIC does not count the variance."""
        size, squares = self.nobs, self.residual_values @ self.residual_values
        value = size * (1 + math.log(2 * math.pi)) + minus_two_log_likelihood(squares, size)
        return LogLikelihood(-float(value) / 2, self.nparams + 1, size, self.nparams)


@dataclass(frozen=True, eq=False, repr=False)
class FirstStage(FixedEffectsOLS):
    """The regression of the endogenous `column` of `whole` on all that is exogenous."""

    whole: FixedEffectsOLS
    column: int

    @classmethod
    def of(cls, whole: FixedEffectsOLS, column: int) -> Self:
        # The instruments take the place of the endogenous columns, after any intercept.
        before, after = whole.endogenous[0], whole.endogenous[-1] + 1
        width, end = len(whole.regressors.names), len(whole.columns.names)
        positions = [*range(before), *range(width, end), *range(after, width)]
        kept = tuple(k for k, position in enumerate(positions) if position in whole.exogenous)
        factor, regressors = whole.factor[:, [*positions, column]], whole.columns.picked(positions)
        triangle = regress(factor[:, kept], factor[:, -1:])
        estimates, root = triangle.coefficients()[:, 0], triangle.inverse
        shared = whole.origin, whole.frame, estimates, regressors, kept, root
        return cls(*shared, Columns(), (), kept, factor, whole, column).completed(
            whole,
            swept=whole.swept[[*positions, column]],
            response=whole.regressors.values(whole.frame)[column],
            offset_labels=[],
            covariance_arguments=whole.covariance_arguments,
        )

    @property
    def heading(self) -> str:
        return stage_heading(self, "First", self.whole.regressors.names[self.column])

    @property
    def footer(self) -> str:
        whole = self.whole._with(counted_levels=self.counted_levels)
        test = whole.first_stage_tests()[whole.endogenous.index(self.column)]
        return super().footer + tests_text({"F-test (1st stage)": test})


class Stages(Report, dict[str, Any]):
    """The summaries of several stages, by name."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return "\n".join(f"IV: {name}\n{fit.render()}" for name, fit in self.items())


def _columns(frame: ModelFrame, columns: Columns, response: Floats) -> Floats:
    """The columns to sweep, the last of which is the response less any offset."""
    values = columns.values(frame, spare=1)
    offset = offset_of(frame, offsets_in(frame.terms, frame))
    values[-1] = response if offset is None else response - offset
    return values


def _not_identified(problem: Problem, surplus: int) -> FitError:
    names = listed([f"'{problem.regressors.names[k]}'" for k in problem.endogenous])
    if surplus < 0:
        return FitError(
            f"too few instruments for {names}: each endogenous column needs one that is not"
            " collinear with the regressors and the effects"
        )
    return FitError(
        f"the model is not identified: {names} must vary beyond the other regressors and the"
        " effects, and the instruments must explain some of that"
    )
