"""The summary of a quantile regression: rank-score intervals, or standard errors of some kind.

References
----------
Koenker, R. (2005). Quantile Regression, chapter 3. Cambridge University Press.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_level
from pylm.distributions.normal import qnorm
from pylm.distributions.student import qt
from pylm.errors import ArgumentError, FieldError, match_choice
from pylm.fits.parametric import wald_table
from pylm.fits.summaries import FitSummary, of_the_fit
from pylm.floats import Floats
from pylm.linalg.rank_limits import rank_limits
from pylm.linalg.triangle import column_norms
from pylm.models.rq.bootstrap import bootstrap
from pylm.models.rq.standard_errors import check_inference, densities, inverse_root, sandwich
from pylm.printing.labels import matrix_frame
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_number, format_numbers, r_round
from pylm.printing.report import Report
from pylm.printing.vectors import layout_named_vector
from pylm.settings import current

if TYPE_CHECKING:
    from pylm.models.rq.model import QuantileModel

SE_KINDS = ("rank", "iid", "nid", "ker", "boot")
_MOST_ROWS_FOR_RANKS = 1000
_STEP_COLUMNS = ("coefficients", "lower bound", "Lower Bound", "upper bd", "Upper Bound")


def summarise_rq(
    fit: QuantileModel,
    se: str | None = None,
    covariance: bool = False,
    hs: bool = True,
    *,
    alpha: float | None = None,
    iid: bool | None = None,
    interp: bool | None = None,
    tcrit: bool | None = None,
    R: int | None = None,
    bsmethod: str | None = None,
    mofn: int | None = None,
) -> QuantileSummary:
    if se is None:
        se = "nid" if covariance or fit.frame.size > _MOST_ROWS_FOR_RANKS else "rank"
    se, hs = match_choice("se", se, SE_KINDS), checked_flag("hs", hs)
    ranking = _given("rank", se, alpha=alpha, iid=iid, interp=interp, tcrit=tcrit)
    resampling = _given("boot", se, R=R, bsmethod=bsmethod, mofn=mofn)
    if se == "rank":
        return QuantileSummary(fit, _rank_table(fit, **ranking), {})
    if se == "boot":
        return _bootstrap_summary(fit, bootstrap(fit, **resampling))
    return _sandwich_summary(fit, se, hs)


def _given(method: str, se: str, **options: object) -> dict[str, Any]:
    """Those of a method's options that were given, which they may be only if it is in use."""
    given = {name: value for name, value in options.items() if value is not None}
    if given and se != method:
        raise ArgumentError(f"""'{min(given)}' applies only to se="{method}", not to "{se}\"""")
    return given


def _rank_table(
    fit: QuantileModel,
    alpha: float = 0.1,
    iid: bool = True,
    interp: bool = True,
    tcrit: bool = True,
) -> pd.DataFrame:
    level, names = 1 - checked_level(alpha, "alpha") / 2, fit.coefficient_names
    if len(names) == 1:
        return matrix_frame(fit.estimates[:, None].copy(), names, ["coefficients"])
    check_inference(fit)
    x, y = fit.weighted_arrays()
    values = np.ones(len(y)) if checked_flag("iid", iid) else densities(fit, x, y, "nid", True)
    # Column j of X (XᵀFX)⁻¹ is a multiple of what is left of column j of X, after the others.
    inverse = inverse_root(fit, x, values)
    left = column_norms(x @ inverse @ inverse.T) / column_norms(inverse.T) ** 2
    quantile = qt(level, fit.df_residual) if checked_flag("tcrit", tcrit) else qnorm(level)
    critical = quantile * math.sqrt(fit.tau * (1 - fit.tau)) * left
    inside, outside, between = rank_limits(x, y, fit.tau, fit.estimates, critical)
    if checked_flag("interp", interp):
        table = np.column_stack([fit.estimates, *between])
        return matrix_frame(table, names, ("coefficients", "lower bd", "upper bd"))
    table = np.column_stack([fit.estimates, outside[0], *inside, outside[1]])
    return matrix_frame(table, names, _STEP_COLUMNS)


def _sandwich_summary(fit: QuantileModel, kind: str, hall_sheather: bool) -> QuantileSummary:
    parts = sandwich(fit, kind, hall_sheather)
    fields = {"scale": parts.density, "Hinv": parts.inverse_hessian, "J": parts.r.T @ parts.r}
    return _wald_summary(fit, parts.root, fields)


def _bootstrap_summary(fit: QuantileModel, replicates: Floats) -> QuantileSummary:
    root = (replicates - replicates.mean(axis=0)).T / math.sqrt(len(replicates) - 1)
    return _wald_summary(fit, root, {"B": replicates})


def _wald_summary(fit: QuantileModel, root: Floats, fields: dict[str, Any]) -> QuantileSummary:
    names = fit.coefficient_names
    table = wald_table(names, fit.estimates, column_norms(root.T), fit.df_residual).to_numpy()
    return QuantileSummary(
        fit,
        matrix_frame(table.copy(), names, ("Value", "Std. Error", "t value", "Pr(>|t|)")),
        {"cov": matrix_frame(root @ root.T, names, names), **fields},
    )


@dataclass(frozen=True, eq=False, repr=False)
class QuantileSummary(FitSummary):
    """quantreg's ``summary.rq``. `method_fields` are the fields that depend on ``se``."""

    field_names = "rdf residuals tau"
    fit: QuantileModel
    method_fields: dict[str, Any]

    tau = of_the_fit("tau", float)
    rdf = of_the_fit("df_residual", int)

    @property
    def residuals(self) -> pd.Series[float]:
        return self.fit.frame.by_row(self.fit.weighted_residuals())

    def __dir__(self) -> list[str]:
        return sorted([*super().__dir__(), *vars(self).get("method_fields", ())])

    def __getattr__(self, name: str) -> Any:
        if name in (fields := vars(self).get("method_fields", {})):
            return fields[name]
        if name == "cov":
            raise FieldError("""rank intervals have no covariance; ask for se="nid", say""")
        return self._abbreviated(name)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, table = digits or max(5, current().digits - 2), self.coefficients
        cells = np.reshape(format_numbers(r_round(table.to_numpy().ravel(), digits)), table.shape)
        text = layout_matrix(cells, list(table.index), list(table.columns))
        if table.size == 1:
            text = layout_named_vector(cells[0].tolist(), list(table.index))
        return (
            f"\nCall: {self.fit.call_text()}\n\n"
            f"tau: [1] {format_number(float(r_round(self.tau, digits)))}\n\nCoefficients:\n{text}"
        )


class QuantileSummaries(Report, list[QuantileSummary]):
    """A summary for each quantile."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return "".join(each.render(digits) for each in self)
