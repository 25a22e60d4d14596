"""Tests of nested quantile regressions, and of equal slopes at several quantiles.

References
----------
Koenker, R. (2005). Quantile Regression, sections 3.3 and 3.5. Cambridge University Press.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag
from pylm.distributions.chi_squared import pf
from pylm.errors import ArgumentError, match_choice
from pylm.floats import Floats
from pylm.inference.comparison.anova import check_kinds
from pylm.inference.comparison.comparable import check_comparable
from pylm.inference.comparison.deviance_tests import anova_table
from pylm.linalg.quantile import rank_scores
from pylm.models.rq.standard_errors import check_inference, sandwich
from pylm.printing.anova_table import AnovaTable
from pylm.printing.numbers import number_text

if TYPE_CHECKING:
    from pylm.models.rq.model import MultipleQuantiles, QuantileModel


def anova_of_rq(
    fit: QuantileModel | MultipleQuantiles,
    *others: Any,
    test: str = "Wald",
    joint: bool = True,
    score: str = "tau",
    se: str = "nid",
) -> AnovaTable:
    test = match_choice("test", test, ("Wald", "rank"))
    se, joint = match_choice("se", se, ("nid", "ker", "iid")), checked_flag("joint", joint)
    match_choice("score", score, ("tau",))
    fits: list[Any] = [each for one in (fit, *others) for each in getattr(one, "members", [one])]
    check_kinds(fits, type(fits[0]))
    if len(fits) < 2:
        raise ArgumentError("anova() of rq needs several quantiles, or several nested fits")
    check_comparable(fits, in_order=True)
    taus = {each.tau for each in fits}
    if len(taus) == 1:
        return _nested(sorted(fits, key=lambda each: -len(each.estimates)), test, se)
    if len(taus) < len(fits) or len({tuple(each.coefficient_names) for each in fits}) > 1:
        raise ArgumentError(
            "the fits must have the same tau, or else the same terms and different taus"
        )
    if test != "Wald" or se == "iid":
        raise ArgumentError("""equal slopes have only test="Wald", with se="nid" or "ker\"""")
    return _equal_slopes(fits, joint, se)


def _nested(fits: Sequence[QuantileModel], test: str, se: str) -> AnovaTable:
    """A test of each smaller fit against the first."""
    largest, names = fits[0], fits[0].coefficient_names
    check_inference(largest)
    root = sandwich(largest, se).root if test == "Wald" else None
    statistics, counts = [], []
    for fit in fits[1:]:
        if not set(fit.coefficient_names) < set(names):
            raise ArgumentError(f"models aren't nested: {fit.formula} and {largest.formula}")
        _check_columns(fit, largest)
        dropped = ~np.isin(names, fit.coefficient_names)
        counts.append(len(names) - len(fit.estimates))
        if root is None:
            statistics.append(_rank_statistic(largest, dropped))
        else:
            statistics.append(_wald(largest.estimates[dropped], root[dropped] @ root[dropped].T))
    models = (f"Model {number}: {fit.formula.text}" for number, fit in enumerate(fits, 1))
    return _table(statistics, counts, largest.df_residual, "\n".join(models))


def _check_columns(fit: QuantileModel, largest: QuantileModel) -> None:
    """The tests match columns by their names, so those and any offsets must be the same."""
    if fit.frame is largest.frame:
        return
    (x, y), (their_x, their_y) = fit.weighted_arrays(), largest.weighted_arrays()
    if _differ(y, their_y):
        raise ArgumentError("the fits have different offsets")
    theirs = dict(zip(largest.coefficient_names, their_x.T, strict=True))
    for name, column in zip(fit.coefficient_names, x.T, strict=True):
        if _differ(column, theirs[name]):
            raise ArgumentError(f"the fits have different values in their column '{name}'")


def _differ(first: Floats, second: Floats) -> bool:
    return bool(np.abs(first - second).max() > 1e-10 * np.abs(first).max())


def _rank_statistic(fit: QuantileModel, dropped: Any) -> float:
    x, y = fit.weighted_arrays()
    kept, tested = x[:, ~dropped], x[:, dropped]
    tested = tested - kept @ np.linalg.lstsq(kept, tested)[0]
    sums = rank_scores(kept, y, fit.tau) @ tested
    return _wald(sums, fit.tau * (1 - fit.tau) * tested.T @ tested)


def _equal_slopes(fits: Sequence[QuantileModel], joint: bool, se: str) -> AnovaTable:
    first, count = fits[0], len(fits)
    slopes = slice(int(first.terms.intercept), None)
    if not (names := first.coefficient_names[slopes]):
        raise ArgumentError("the model has no slopes to compare")
    for fit in fits[1:]:
        _check_columns(fit, first)
    taus = np.array([fit.tau for fit in fits])
    roots = np.array([sandwich(fit, se).unscaled_root[slopes] for fit in fits])
    bridge = np.minimum.outer(taus, taus) - np.outer(taus, taus)
    # The axes of the covariance are a quantile, a slope, a quantile and a slope.
    covariance = np.einsum("st,sik,tjk->sitj", bridge, roots, roots)
    covariance = np.diff(np.diff(covariance, axis=0), axis=2)
    changes = np.diff([fit.estimates[slopes] for fit in fits], axis=0)
    title = "Joint Test of Equality of Slopes" if joint else "Tests of Equality of Distinct Slopes"
    note = (
        f"Model: {first.formula.text}\n{title}: tau in {{  {' '.join(map(number_text, taus))}  }}\n"
    )
    df = changes.size if joint else count - 1
    if joint:
        statistics = [_wald(changes.ravel(), covariance.reshape(df, df))]
    else:
        statistics = [_wald(changes[:, k], covariance[:, k, :, k]) for k in range(len(names))]
    residual_df = count * first.frame.size - df
    return _table(statistics, [df] * len(statistics), residual_df, note, None if joint else names)


def _wald(estimates: Floats, covariance: Floats) -> float:
    return float(estimates @ np.linalg.solve(covariance, estimates))


def _table(
    chi_squares: Sequence[float],
    df: Sequence[int],
    residual_df: int,
    note: str,
    rows: Sequence[str] | None = None,
) -> QuantileTests:
    f = np.divide(chi_squares, df)
    p = pf(f, df, residual_df, lower_tail=False)
    columns = {"Df": df, "Resid Df": np.full(len(f), residual_df), "F value": f, "Pr(>F)": p}
    table = anova_table(columns, rows or [str(k + 1) for k in range(len(f))], ())
    return QuantileTests(table, heading=("Quantile Regression Analysis of Deviance Table\n", note))


class QuantileTests(AnovaTable):
    """The result of `anova` for `rq`."""

    @property
    def table(self) -> pd.DataFrame:
        """The tests, under quantreg's names."""
        return pd.DataFrame(self).set_axis(["ndf", "ddf", "Tn", "pvalue"], axis="columns")
