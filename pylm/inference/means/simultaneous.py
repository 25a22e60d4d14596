"""What `glht` returns, and its simultaneous tests and intervals."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.arguments import one_number
from pylm.errors import ArgumentError, FitError, match_choice
from pylm.floats import Floats
from pylm.htests.multiplicity import METHODS
from pylm.inference.means.adjustments import Family
from pylm.inference.means.mcp import ALTERNATIVES, Hypotheses
from pylm.inference.tables.tidy import TidyOptions
from pylm.printing.coefficients import format_coefficients
from pylm.printing.frame_report import FrameReport
from pylm.printing.frames import format_frame
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.lists import format_list
from pylm.printing.matrices import format_matrix, layout_matrix
from pylm.printing.numbers import format_numbers, number_text, r_round
from pylm.printing.record import Record
from pylm.printing.report import report_digits

_SIGNS = {"two.sided": 0, "greater": 1, "less": -1}
_RELATIONS = {alternative: relation for relation, alternative in ALTERNATIVES.items()}


@dataclass(frozen=True)
class Adjustment:
    type: str


def adjusted(type: str = "single-step") -> Adjustment:
    """Choose how `summary` adjusts the p-values of a `glht`.

    Parameters
    ----------
    type : str, default "single-step"
        "single-step" refers each statistic to the distribution of the largest, and "free" steps
        down through the largest of those that remain. The methods of `p_adjust` are taken too.

    Returns
    -------
    Adjustment
        The `test` of `summary`.

    Examples
    --------
    >>> tests = glht(aov("weight ~ group", data=PlantGrowth), mcp(group="Tukey"))
    >>> rprint(summary(tests, test=adjusted("holm")).test.pvalues, digits=3)
    trt1 - ctrl trt2 - ctrl trt2 - trt1
         0.1944      0.1754      0.0134
    """
    if str(type) in ("Shaffer", "Westfall"):
        raise ArgumentError(f'pylm\'s adjusted() lacks the type "{type}"; use "free" or "holm"')
    return Adjustment(match_choice("type", type, ("single-step", "free", *METHODS)))


class Estimated(NamedTuple):
    """The left sides of some hypotheses, as a fit estimates them."""

    hypotheses: Hypotheses
    coefficient_names: tuple[str, ...]
    estimates: Floats
    covariance: Floats
    df: float
    call: str

    @property
    def sign(self) -> int:
        return _SIGNS[str(self.hypotheses.alternative)]

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())

    def family(self, method: str, rows: Any = slice(None)) -> Family:
        covariance = self.covariance[rows][:, rows]
        if not np.isfinite(covariance).all():
            raise FitError("the fit has no standard errors for these hypotheses")
        return Family(method, len(covariance), not self.sign, lambda: covariance)

    def p_values(self, t: Floats, kind: str) -> Floats:
        evidence, df = self.sign * t if self.sign else np.abs(t), np.full(len(t), self.df)
        if kind != "free":
            return self.family("mvt" if kind == "single-step" else kind).p_values(evidence, df)
        order, p = np.argsort(-evidence), np.empty(len(t))
        for k, row in enumerate(order):
            p[row] = self.family("mvt", order[k:]).p_values(evidence[[row]], df[:1])[0]
        p[order] = np.maximum.accumulate(p[order])
        return p


@dataclass(frozen=True, eq=False, repr=False)
class SimultaneousTests(Record):
    field_names = "coefficients sigma tstat pvalues type"
    coefficients: pd.Series[float]
    sigma: pd.Series[float]
    tstat: pd.Series[float]
    pvalues: pd.Series[float]
    type: str

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_list({name: getattr(self, name) for name in self.field_names.split()}, digits)


class HypothesisTable(FrameReport):
    """The estimates of a `glht`, alone or with their tests or their intervals."""

    _metadata = ["_estimated", "_numbers", "_adjustment", "_level", "_is_family_wise", "calpha"]  # noqa: RUF012
    _estimated: Estimated
    # The fields and the verbs read these, since the user may edit the frame.
    _numbers: dict[str, Floats]
    _adjustment = ""
    _level: float | None = None
    _is_family_wise = False
    calpha: float | None = None

    @classmethod
    def of(cls, estimated: Estimated, columns: dict[str, Floats]) -> HypothesisTable:
        numbers = {"Estimate": estimated.estimates, **columns}
        values = np.column_stack([*numbers.values()])
        table = cls(matrix_frame(values, estimated.hypotheses.names, list(numbers)))
        table._estimated, table._numbers = estimated, numbers
        return table

    @property
    def linfct(self) -> pd.DataFrame:
        hypotheses, names = self._estimated.hypotheses, self._estimated.coefficient_names
        return matrix_frame(hypotheses.matrix.copy(), hypotheses.names, names)

    @property
    def rhs(self) -> Floats:
        return np.array(self._estimated.hypotheses.rhs)

    @property
    def df(self) -> float:
        return 0 if self._estimated.df == math.inf else self._estimated.df

    @property
    def alternative(self) -> str:
        return str(self._estimated.hypotheses.alternative)

    @property
    def type(self) -> str:
        return self._estimated.hypotheses.type

    @property
    def coefficients(self) -> pd.Series[float]:
        return named_vector(self._estimated.estimates.copy(), self._estimated.hypotheses.names)

    @property
    def test(self) -> SimultaneousTests:
        table = self if self._adjustment else self.own_summary()
        names = self._estimated.hypotheses.names
        estimates, sigma, t, p = (named_vector(v.copy(), names) for v in table._numbers.values())
        return SimultaneousTests(estimates, sigma, t, p, table._adjustment)

    def with_intervals(self) -> HypothesisTable:
        """This table if it has intervals, or else one that has them at 95%."""
        return self if self._level else self.own_confint(None, 0.95)

    def level_text(self) -> str:
        """How a table that has intervals describes their level."""
        scope = "family-wise " * self._is_family_wise
        return f"{number_text(100 * (self._level or 0))}% {scope}confidence level"

    @property
    def confint(self) -> pd.DataFrame:
        table = self.with_intervals()
        values = np.column_stack([*table._numbers.values()])
        return matrix_frame(values, self._estimated.hypotheses.names, list(table._numbers))

    def own_vcov(self) -> pd.DataFrame:
        names = self._estimated.hypotheses.names
        return matrix_frame(self._estimated.covariance.copy(), names, names)

    def own_summary(self, test: Adjustment | None = None) -> HypothesisTable:
        if not isinstance(test := adjusted() if test is None else test, Adjustment):
            raise ArgumentError(f"'test' must be like adjusted(\"holm\"), not {test!r}")
        estimated, letter = self._estimated, "t" if self.df else "z"
        with np.errstate(all="ignore"):
            t = (estimated.estimates - self.rhs) / estimated.standard_errors
        tail = {0: f">|{letter}|", 1: f">{letter}", -1: f"<{letter}"}[estimated.sign]
        columns = {"Std. Error": estimated.standard_errors, f"{letter} value": t}
        table = self.of(estimated, columns | {f"Pr({tail})": estimated.p_values(t, test.type)})
        table._adjustment = test.type
        return table

    def own_confint(self, parm: object, level: float, calpha: Any = None) -> HypothesisTable:
        if parm is not None:
            raise ArgumentError("confint() of a glht takes no 'parm'; name the 'level'")
        estimated, sign = self._estimated, self._estimated.sign
        if is_family_wise := calpha is None:
            calpha = estimated.family("mvt").critical_values(level, np.array([estimated.df]))[0]
            calpha = -calpha if sign > 0 else calpha
        calpha = one_number("calpha", calpha)
        # R gives the quantile of a lower limit alone its minus sign.
        half_width = (-calpha if sign > 0 else calpha) * estimated.standard_errors
        lower = estimated.estimates - (half_width if sign >= 0 else math.inf)
        upper = estimated.estimates + (half_width if sign <= 0 else math.inf)
        table = self.of(estimated, {"lwr": lower, "upr": upper})
        table._level, table._is_family_wise, table.calpha = level, is_family_wise, calpha
        return table

    def own_tidy(self, common: TidyOptions, test: Adjustment | None = None) -> pd.DataFrame:
        if common.exponentiate:
            raise ArgumentError("tidy() of a glht has no 'exponentiate'")
        names, focus = self._estimated.hypotheses.names, self._estimated.hypotheses.focus
        columns: dict[str, Any] = {"contrast": list(names)}
        if len(focus) > 1:
            terms, _, contrasts = zip(*(name.partition(": ") for name in names), strict=True)
            columns = {"term": list(terms), "contrast": list(contrasts)}
        elif focus:
            columns = {"term": next(iter(focus))} | columns
        if self._level:
            ends = zip(("estimate", "conf.low", "conf.high"), self._numbers.values(), strict=True)
            return pd.DataFrame(columns | dict(ends))
        table = self if self._adjustment and test is None else self.own_summary(test)
        estimates, errors, t, p = table._numbers.values()
        columns |= {"null.value": self.rhs, "estimate": estimates}
        if common.level:
            _, lower, upper = self.own_confint(None, common.level)._numbers.values()
            columns |= {"conf.low": lower, "conf.high": upper}
        else:
            columns["std.error"] = errors
        name = "p.value" if table._adjustment == "none" else "adj.p.value"
        return pd.DataFrame(columns | {"statistic": t, name: p})

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        estimated, digits = self._estimated, report_digits(digits)
        if [*self.index, *self.columns] != [*estimated.hypotheses.names, *self._numbers]:
            return format_frame(pd.DataFrame(self), digits)
        relation, values = _RELATIONS[self.alternative], self.to_numpy(float)
        rows = [
            f"{n} {relation} {number_text(m)}" for n, m in zip(self.index, self.rhs, strict=True)
        ]
        title, fit = "General Linear Hypotheses", f"Fit: {estimated.call}\n\n"
        if self._adjustment:
            title = f"Simultaneous Tests for {title}"
            table = matrix_frame(values, rows, self.columns)
            body = format_coefficients(table, digits, signif_stars, eps_pvalue=self._precision())
            body += f"(Adjusted p values reported -- {self._adjustment} method)\n"
        elif self._level:
            title = "Simultaneous Confidence Intervals"
            fit += f"Quantile = {number_text(float(r_round(self.calpha or 0, digits)))}\n"
            fit += f"{self.level_text()}\n \n\n"
            cells = np.reshape(format_numbers(values, digits, nsmall=digits), values.shape)
            body = layout_matrix(cells, rows, list(self.columns))
        else:
            fit, body = "", format_matrix(values, rows, list(self.columns), digits)
        kind = f"Multiple Comparisons of Means: {self.type} Contrasts\n\n\n" if self.type else ""
        return f"\n\t {title}\n\n{kind}{fit}Linear Hypotheses:\n{body}\n"

    def _precision(self) -> float | None:
        """The p-value below which R usually prints a bound, from the error of its integration."""
        if self._adjustment not in ("single-step", "free") or len(self) == 1:
            return None
        if len(self) == 2:
            return 1e-10 if self._adjustment == "single-step" else None
        return 1e-4 if len(self) <= 5 and self.type != "Tukey" else 1e-3
