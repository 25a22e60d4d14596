"""The tests of an `ivreg` fit: weak instruments, Wu-Hausman, Sargan and Wald."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError
from pylm.fits.covariance import Covariance
from pylm.fits.linear import ScoredFit
from pylm.fits.responses import numeric_arrays
from pylm.floats import Floats
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Layout
from pylm.linalg.panels import multiply
from pylm.linalg.triangle import RANK_TOLERANCE, Triangle, column_norms, regress
from pylm.linalg.two_stage import Test, compressed
from pylm.printing.labels import matrix_frame
from pylm.rlang.values.kinds import Mask

if TYPE_CHECKING:
    from pylm.models.ivreg.model import InstrumentalModel

_DIAGNOSTIC_COLUMNS = ("df1", "df2", "statistic", "p-value")


def wald_test(estimates: Floats, covariance: Covariance, tested: Mask) -> Test:
    """The test that the `tested` coefficients are zero: chi-squared if `df` is infinite."""
    count = int(tested.sum())
    is_defined = count and covariance.df > 0
    statistic = covariance.wald_statistic(estimates, tested) if is_defined else math.nan
    if covariance.df == math.inf:
        return Test(statistic, count, math.nan)
    return Test(statistic / max(count, 1), count, covariance.df)


def instrument_tests(fit: InstrumentalModel, vcov: CovarianceChoice, options: Any) -> pd.DataFrame:
    stages, size = fit.stages, fit.nobs
    unexplained = column_norms(stages.x - stages.projected)
    is_endogenous = unexplained > RANK_TOLERANCE * column_norms(stages.x)
    if not (endogenous := np.flatnonzero(is_endogenous).tolist()):
        raise ArgumentError(
            "there are no diagnostics, as the instruments fit every regressor exactly"
        )
    tests = [*stages.weak_instruments(endogenous, size), stages.wu_hausman(endogenous, size)]
    if vcov is not None:
        kept = ~np.isnan(fit.estimates)
        (x, y), z = numeric_arrays(fit.design, fit.frame), fit.instrument_values()
        x, projected = x[:, kept], fit.projected()[:, kept][:, endogenous]
        jobs = [(x[:, ~is_endogenous], z, x[:, k]) for k in endogenous] + [(x, projected, y)]
        tests = [_Auxiliary.test(fit, *job, vcov, options) for job in jobs]
    tests.append(stages.sargan(size))
    names = [f"Weak instruments ({fit.kept_names[k]})" for k in endogenous]
    names = [*(names if len(names) > 1 else ["Weak instruments"]), "Wu-Hausman", "Sargan"]
    rows = [(test.df1, test.df2, test.statistic, test.p_value) for test in tests]
    return matrix_frame(np.array(rows), names, _DIAGNOSTIC_COLUMNS)


@dataclass(frozen=True, eq=False, repr=False)
class _Auxiliary(ScoredFit):
    """Least squares of `response` on `columns`, on a fit's rows, to which a `vcov` is applied."""

    function = "lm"
    cluster_type = "HC1"
    frame: ModelFrame
    columns: Floats
    response: Floats
    triangle: Triangle

    @classmethod
    def test(
        cls,
        fit: InstrumentalModel,
        base: Floats,
        added: Floats,
        y: Floats,
        vcov: CovarianceChoice,
        options: Any,
    ) -> Test:
        """Whether the `added` columns explain `y` beyond those of `base`."""
        columns = np.hstack([base, added])
        factor = compressed([*columns.T, y], fit.frame.weights)
        kept = regress(factor[:, :-1], factor[:, -1:]).kept
        triangle = regress(factor[:, kept], factor[:, -1:])
        estimates = triangle.coefficients()[:, 0]
        model = cls(fit.origin, fit.frame, estimates, fit.design, columns[:, kept], y, triangle)
        return wald_test(
            estimates, chosen_covariance(model, vcov, **options), kept >= base.shape[1]
        )

    @property
    def coefficient_names(self) -> Sequence[str]:
        return [f"x{k}" for k in range(len(self.estimates))]

    @property
    def residual_scale(self) -> float:
        return float(self.triangle.residual_norms[0] / math.sqrt(self.df_residual or math.nan))

    def covariance_root(self) -> Floats:
        return self.triangle.inverse

    def scores(self) -> Floats:
        return multiply(self.response - self.columns @ self.estimates, self.frame.weights)

    def score_rows(self) -> tuple[Layout, Block]:
        return Layout.of_columns(len(self.estimates)), Block(self.frame.size, list(self.columns.T))

    def leverages(self) -> Floats:
        unweighted: Floats = np.square(self.columns @ self.triangle.inverse).sum(axis=1)
        return multiply(unweighted, self.frame.weights)
