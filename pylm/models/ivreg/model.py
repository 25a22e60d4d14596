"""Instrumental-variable regression by two-stage least squares, as in R's AER."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_number
from pylm.design.designs import Design, learn_design
from pylm.design.encodings import read_contrasts
from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, FitError, FormulaError, match_choice
from pylm.fits.front_end import fit_model
from pylm.fits.linear import ScoredFit
from pylm.fits.request import Request
from pylm.fits.responses import numeric_arrays, numeric_response
from pylm.fits.summaries import covariance_table
from pylm.floats import Floats
from pylm.inference.comparison.anova import VARIANCE_TITLE, check_kinds, comparison_table
from pylm.inference.comparison.deviance_tests import decreases
from pylm.inference.hypotheses.nested import waldtest
from pylm.inference.tables.tidy import TidyOptions, tidy_estimates
from pylm.inference.uncertainty.confint import Parm, confint_default
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Layout
from pylm.linalg.panels import design_matrix, multiply
from pylm.linalg.triangle import regress
from pylm.linalg.two_stage import TwoStage, compressed
from pylm.models.ivreg.diagnostics import instrument_tests
from pylm.models.ivreg.summary import InstrumentalSummary
from pylm.models.reports import with_call
from pylm.printing.anova_table import AnovaTable
from pylm.printing.labels import matrix_frame
from pylm.printing.report import report_digits
from pylm.rlang.python_data.tables import as_data
from pylm.syntax.calls import with_arguments
from pylm.syntax.formulas import Formula, formula_text, update_formula
from pylm.syntax.parser import parse
from pylm.syntax.terms import DOT, from_sides, sides, split_parts
from pylm.syntax.tree import Unary, join, walk


def ivreg(
    formula: str | Formula,
    instruments: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    weights: object = None,
    offset: object = None,
    contrasts: Mapping[str, object] | None = None,
    *,
    scope: Mapping[str, object] | None = None,
) -> InstrumentalModel:
    """Fit a linear model by two-stage least squares, as R's AER does.

    Parameters
    ----------
    formula : str or Formula
        ``y ~ regressors | instruments``. An exogenous regressor is listed on both sides of the
        ``|``. After it, ``.`` stands for the regressors, as in ``y ~ x + e | . - e + z``.
    instruments : str or Formula, optional
        Another way to give the instruments, as in "~ x + z".
    data, subset, na_action, weights, offset, contrasts, scope
        As for `lm`. Give `data` by name, since it is the third argument.

    Returns
    -------
    InstrumentalModel
        It has the fields `coefficients`, `residuals`, `fitted_values`, `sigma`, `cov_unscaled`,
        `rank` and `df_residual`. Its `summary` takes `vcov`; `df`, which gives z tests if it is
        infinite; and `diagnostics`, which adds the F test of weak instruments and the Wu-Hausman
        and Sargan tests. `glance` takes `diagnostics` too. `anova` makes a Wald test against
        `object2`, with the options `test` ("F" or "Chisq") and `vcov`. As in R, `confint` uses the
        normal distribution, and `model_matrix` gives the first stage's fitted values, unless its
        `component` is "regressors" or "instruments".

    References
    ----------
    Wooldridge, J. M. (2010). Econometric Analysis of Cross Section and Panel Data, 2nd edition,
        chapters 5 and 6. MIT Press.

    Examples
    --------
    >>> fit = ivreg("mpg ~ wt + hp | disp + drat + hp", data=mtcars)
    >>> rprint(summary(fit, diagnostics=True).diagnostics, digits=4)
                     df1 df2 statistic   p-value
    Weak instruments   2  28   26.3891 3.615e-07
    Wu-Hausman         1  28    0.2043 6.547e-01
    Sargan             1  NA    1.7646 1.840e-01
    """
    return fit_model(InstrumentalModel, ivreg, locals())


@dataclass(frozen=True, eq=False, repr=False)
class InstrumentalModel(ScoredFit):
    """The result of `ivreg`. `factor` is the triangular factor of the regressors, the instruments
    and the response, in that order."""

    function = "ivreg"
    specials = ("|",)
    field_names = "cov_unscaled deviance rank sigma"
    stored = {"instruments": "instruments", "factor": "factor"}
    frame: ModelFrame
    instruments: Design
    factor: Floats

    @classmethod
    def estimate(cls, request: Request) -> Self:
        _join_instruments(request)
        frame = request.frame()
        design, asked = request.design(frame), request["contrasts"]
        if not design.column_names:
            raise FormulaError("ivreg() needs a formula with at least one coefficient")
        instruments = design
        for _, part in frame.terms.parts:
            if not {part.labels[k] for k in part.offsets} <= {*design.offset_labels(frame)}:
                raise FormulaError("an offset belongs among the regressors, before the |")
            contrasts = read_contrasts(asked, frame.terms, frame) if asked else {}
            instruments = learn_design(part, frame, contrasts)
        (x, y), z = numeric_arrays(design, frame), _matrix(instruments, frame)
        factor = _factor(x, z, y, design.column_names, instruments.column_names, frame.weights)
        stages, kept = _stages(factor, x.shape[1])
        if stages.second.rank < len(kept):
            raise FitError(
                f"the model is not identified: its {len(kept)} coefficients have only"
                f" {stages.second.rank} instruments that explain them; list the exogenous"
                " regressors after the | too"
            )
        estimates = np.full(x.shape[1], np.nan)
        estimates[kept] = stages.second.coefficients()[:, 0]
        fit = cls(request.origin(), frame, estimates, design, instruments, factor)
        vars(fit)["stages"] = stages
        return fit

    @cached_property
    def stages(self) -> TwoStage:
        return _stages(self.factor, len(self.estimates))[0]

    @property
    def rank(self) -> int:
        return self.stages.second.rank

    @property
    def deviance(self) -> float:
        return float(np.square(self.stages.residuals).sum())

    @property
    def residual_scale(self) -> float:
        return math.sqrt(self.deviance / self.df_residual) if self.df_residual else math.nan

    sigma = residual_scale

    def own_sigma(self) -> float:
        return self.residual_scale

    def covariance_root(self) -> Floats:
        root = np.zeros((len(self.estimates), self.rank))
        root[~np.isnan(self.estimates)] = self.stages.second.inverse
        return root

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        root = self.stages.second.inverse
        return matrix_frame(root @ root.T, self.kept_names, self.kept_names)

    @cached_property
    def raw_residuals(self) -> Floats:
        return numeric_response(self.frame) - self.linear_predictor(self.frame)

    def scores(self) -> Floats:
        weights = self.frame.weights
        return multiply(self.raw_residuals, weights)

    @property
    def first_stage(self) -> Floats:
        """The coefficients of every regressor on every instrument."""
        width = len(self.estimates)
        return regress(self.factor[:, width:-1], self.factor[:, :width]).coefficients(fill=0.0)

    def instrument_values(self) -> Floats:
        return _matrix(self.instruments, self.frame)

    def projected(self) -> Floats:
        """The fitted values of the first stage, for every regressor."""
        return self.instrument_values() @ self.first_stage

    def own_model_matrix(self, data: object = None, component: str = "projected") -> pd.DataFrame:
        component = match_choice("component", component, ("projected", "regressors", "instruments"))
        design, frame = self.design if component == "regressors" else self.instruments, self.frame
        if data is not None:
            labels = [encoding.label for encoding in design.encodings]
            frame = frame.on_new_rows(as_data(data, "data").in_memory(), labels)
        values, names = _matrix(design, frame), design.column_names
        if component == "projected":
            values, names = values @ self.first_stage, self.design.column_names
        return matrix_frame(values, frame.index, names)

    def score_rows(self) -> tuple[Layout, Block]:
        columns = np.ascontiguousarray(self.projected().T)
        return Layout.of_columns(len(columns)), Block(self.frame.size, list(columns))

    def leverages(self) -> Floats:
        """The derivative of each fitted value by its own response."""
        root, weights = self.covariance_root(), self.frame.weights
        hat = np.vecdot(_matrix(self.design, self.frame) @ root, self.projected() @ root)
        return np.asarray(hat if weights is None else hat * weights)

    def own_hatvalues(self) -> pd.Series[float]:
        return self.frame.by_row(self.leverages())

    def call_text(self) -> str:
        """AER prints a long call on one line."""
        return super().call_text().replace("\n", "")

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return with_call(self, self.coefficients_text(report_digits(digits)))

    def own_confint(self, parm: Parm, level: float) -> pd.DataFrame:
        return confint_default(self, parm, level)

    def own_summary(
        self,
        vcov: CovarianceChoice = None,
        df: float | None = None,
        diagnostics: bool = False,
        **options: Any,
    ) -> InstrumentalSummary:
        covariance = chosen_covariance(self, vcov, **options)
        if df is not None:
            covariance = covariance._replace(df=_degrees_of_freedom(df))
        table = covariance_table(self, covariance)[~np.isnan(self.estimates)]
        tests = None
        if checked_flag("diagnostics", diagnostics):
            # A matrix is of this fit alone, and cannot serve the tests' own regressions.
            is_rule = callable(vcov) or isinstance(vcov, str | Formula)
            tests = instrument_tests(self, vcov if is_rule else None, options)
        return InstrumentalSummary(self, table, tests, covariance=covariance)

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return tidy_estimates(self.coefficient_table(), partial(self.own_confint, None), common)

    def own_glance(self, diagnostics: bool = False) -> pd.DataFrame:
        summary = self.own_summary(diagnostics=diagnostics)
        row = {
            "r.squared": summary.r_squared,
            "adj.r.squared": summary.adj_r_squared,
            "sigma": self.residual_scale,
            "statistic": summary.waldtest[0],
            "p.value": summary.waldtest[1],
            "df": self.rank,
            "df.residual": self.df_residual,
            "nobs": self.nobs,
        }
        if (tests := summary.diagnostics) is not None:
            for name, values in zip(("Sargan", "Wu.Hausman"), tests.to_numpy()[::-1], strict=False):
                row |= {f"statistic.{name}": values[2], f"p.value.{name}": values[3]}
        return pd.DataFrame([row])

    def own_anova(
        self, object2: Any = None, test: str = "F", vcov: CovarianceChoice = None
    ) -> AnovaTable:
        if object2 is None:
            raise ArgumentError("anova() of ivreg() fits needs two of them; for one, use Anova()")
        check_kinds(fits := (self, object2), InstrumentalModel)
        wald = waldtest(*fits, vcov=vcov, test=test)
        if vcov is not None:
            return wald
        squares = np.array([fit.deviance for fit in fits])
        df, change, *tests = ((str(name), values.to_numpy()) for name, values in wald.items())
        columns = dict([df, ("RSS", squares), change, ("Sum of Sq", decreases(squares)), *tests])
        return comparison_table(VARIANCE_TITLE, fits, columns)


def _join_instruments(request: Request) -> None:
    """Put `instruments` into the formula, and the regressors in place of a ``.`` among them."""
    response, right = sides(parse(formula_text(request["formula"])))
    regressors, *later = split_parts(right, ("|",))
    if (given := request["instruments"]) is not None:
        if not isinstance(given, str | Formula):
            raise ArgumentError("""'instruments' must be a formula, such as "~ z1 + z2\"""")
        later.append(sides(parse(formula_text(given)))[1])
    if len(later) > 1:
        raise FormulaError("ivreg() takes one list of instruments: y ~ regressors | instruments")
    if later and DOT in walk(later[0]):
        if DOT in walk(regressors):
            raise FormulaError("'.' may stand among the regressors or the instruments, not both")
        later = [sides(update_formula(Unary("~", regressors), Unary("~", later[0])))[1]]
    formula = from_sides(response, join("|", [regressors, *later]))
    request.arguments |= {"formula": Formula(formula).text, "instruments": None}
    if given is not None:
        changes = {"formula": formula, "instruments": None}
        request.call = with_arguments(request.call, changes, tuple(request.arguments))


def _matrix(design: Design, frame: ModelFrame) -> Floats:
    return design_matrix(design.layout, design.block(frame))


def _factor(
    x: Floats,
    z: Floats,
    y: Floats,
    x_names: Sequence[str],
    z_names: Sequence[str],
    weights: Floats | None,
) -> Floats:
    """The factor of `x`, `z` and `y`. A column that is in both is read once."""
    columns, places = list(x.T), []
    known = {name: k for k, name in enumerate(x_names)}
    for name, column in zip(z_names, z.T, strict=True):
        if name in known and np.array_equal(column, columns[known[name]]):
            places.append(known[name])
        else:
            places.append(len(columns))
            columns.append(column)
    return compressed([*columns, y], weights)[:, [*range(len(x_names)), *places, -1]]


def _stages(factor: Floats, width: int) -> tuple[TwoStage, list[int]]:
    """The two stages on the columns that are not aliased, and the positions of those regressors."""
    x, z, y = factor[:, :width], factor[:, width:-1], factor[:, -1:]
    kept = regress(x, y).kept.tolist()
    return TwoStage.of(x[:, kept], z[:, regress(z, y).kept], y), kept


def _degrees_of_freedom(df: float) -> float:
    return math.inf if df == math.inf else checked_number("df", df) or math.inf
