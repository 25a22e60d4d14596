"""What the fits of `feols` and `fepois` share."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_level, checked_whole
from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.design.offsets import offset_of, offsets_in
from pylm.distributions.student import qt
from pylm.errors import ArgumentError, match_choice
from pylm.fits.covariance import Covariance
from pylm.fits.parametric import ParametricFit
from pylm.fits.responses import numeric_response
from pylm.floats import Floats
from pylm.inference.likelihood import AIC, BIC, logLik
from pylm.inference.tables.model_columns import INTERACTION_PART
from pylm.inference.tables.tidy import TidyOptions, tidy_estimates
from pylm.inference.uncertainty.confint import Parm, tails, wald_intervals
from pylm.inference.uncertainty.sandwich import labelled
from pylm.linalg.absorption import Absorption, Factors, Grouping
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Layout
from pylm.linalg.panels import multiply
from pylm.linalg.scores import Scores
from pylm.models.fixest.columns import Columns
from pylm.models.fixest.covariances import CovarianceArguments, covariance_of, refuse_both_names
from pylm.models.fixest.effects import SolvedEffects
from pylm.models.fixest.fixef import FixedEffects
from pylm.models.fixest.formula import Parts, grouped_variables, without_added_calls
from pylm.models.fixest.means import absorbed_basis, regressors_design
from pylm.models.fixest.problem import Problem, collinearity_note
from pylm.models.fixest.report import report_text
from pylm.models.fixest.sample import groupings_in
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.text import counted
from pylm.rlang.python_data.tables import as_data
from pylm.syntax.deparse import coefficient_label
from pylm.syntax.formulas import Formula
from pylm.syntax.tree import Expr

#: The covariance of a fit that is still being made.
UNSET = Covariance(np.empty((0, 0)), "", math.nan)


@dataclass(frozen=True, eq=False, repr=False)
class AbsorbedFit(ParametricFit):
    """A fit with absorbed effects. As in fixest, its summary is the same kind of object.

    `kept` are the positions of the `regressors` that are not collinear, which alone have estimates.
    `bread_root` is a root of their unscaled covariance, and `chosen` is the covariance in use.
    `counted_levels` is how many effects the covariance in the call counted as parameters.
    `most_shown` is how many coefficients are printed, where the user has chosen that.
    """

    field_names = (
        "coeftable collin_var deviance fitted_values fixef_sizes fixef_vars nobs notes nparams"
        " offset r2 residuals se sumFE weights"
    )
    stored = {
        "regressors": "regressors",
        "kept": "kept",
        "bread": "bread_root",
        "covariance": "chosen",
        "counted levels": "counted_levels",
        "shown": "most_shown",
    }
    #: The first words of the report.
    title: ClassVar[str]
    #: Whether the effects are on the log scale.
    is_exponential: ClassVar[bool] = False
    frame: ModelFrame
    regressors: Columns
    kept: tuple[int, ...]
    bread_root: Floats
    chosen: Covariance = field(default=UNSET, kw_only=True)
    counted_levels: int = field(default=0, kw_only=True)
    most_shown: int | None = field(default=None, kw_only=True)
    own_extractAIC = None

    # What each model supplies.

    @property
    def predictor(self) -> Floats:
        """The linear predictor of each row in use."""
        raise NotImplementedError

    @property
    def working_weights(self) -> Floats | None:
        """The weights under which the effects are swept out."""
        return self.frame.weights

    @property
    def score_columns(self) -> Sequence[Floats]:
        """The swept columns that multiply the weighted residuals in the estimating equations."""
        raise NotImplementedError

    @property
    def residual_values(self) -> Floats:
        raise NotImplementedError

    @property
    def deviance(self) -> float:
        raise NotImplementedError

    @property
    def plain_scale(self) -> float:
        """The root of the dispersion, before the correction for the number of parameters."""
        return 1.0

    @property
    def r2(self) -> pd.Series[float]:
        """fixest's measures of fit, by its names for them."""
        raise NotImplementedError

    @property
    def fitted_values(self) -> pd.Series[float]:
        raise NotImplementedError

    @property
    def heading(self) -> str:
        return f"{self.title}, Dep. Var.: {self.frame.response_label}\n"

    @property
    def footer(self) -> str:
        raise NotImplementedError

    def wald_df(self, df: float) -> float:
        """The degrees of freedom of the tests, given those of a t test."""
        return max(df, 0)

    # The parts of the model.

    def omission_text(self) -> str:
        removed = counted(self.frame.omitted, "observation")
        text = f"{removed} removed as missing, unusable or perfectly fitted"
        return text if self.frame.omitted else ""

    @cached_property
    def row_notes(self) -> list[str]:
        """Which rows were removed, and why. A pickled fit knows only how many."""
        return [f"{self.omission_text()}."] if self.frame.omitted else []

    @property
    def notes(self) -> list[str]:
        """A sentence for each kind of row or column that was removed."""
        removed = self.collin_var
        return [*self.row_notes, *([collinearity_note(removed)] if removed else [])]

    def completed(self, problem: Problem | AbsorbedFit, **known: object) -> Self:
        """The fit, with what is `known` of its cached properties, and the covariance asked for."""
        vars(self).update(known, effects=problem.effects, factors=problem.factors)
        vars(self)["row_notes"] = problem.row_notes
        asked, fit = self.covariance_arguments, self
        # A function may ask for the fit's plain covariance, and a matrix takes the df of that.
        if asked.is_custom:
            fit = self._with(chosen=covariance_of(self, CovarianceArguments())[0])
        chosen, levels = covariance_of(fit, asked)
        return fit._with(chosen=chosen, counted_levels=levels)

    def _with(self, **changes: Any) -> Self:
        other = replace(self, **changes)
        vars(other).update(vars(self) | changes)
        return other

    @cached_property
    def response(self) -> Floats:
        return numeric_response(self.frame)

    @cached_property
    def offset_labels(self) -> list[str]:
        return offsets_in(self.frame.terms, self.frame)

    def kept_values(self, frame: ModelFrame) -> Floats:
        """A row for each regressor that has a coefficient."""
        return self.regressors.values(frame)[list(self.kept)]

    @cached_property
    def parts(self) -> Parts:
        return Parts.of(self.frame.terms.formula)

    def updated_formula(self, change: Expr) -> Expr:
        return self.parts.updated(Parts.of(change)).formula

    @cached_property
    def effects(self) -> dict[str, Grouping]:
        return groupings_in(self.frame, grouped_variables(self.parts.effects))

    @cached_property
    def factors(self) -> Factors:
        return Factors([*self.effects.values()], int(self.origin.arguments["fixef_iter"]))

    @property
    def absorbed_effects(self) -> Mapping[str, int]:
        return {name: grouping.levels for name, grouping in self.effects.items()}

    fixef_sizes = absorbed_effects

    @property
    def fixef_vars(self) -> list[str]:
        return list(self.effects)

    @property
    def coefficient_names(self) -> Sequence[str]:
        return [self.regressors.names[k] for k in self.kept]

    def plain_name(self, name: str) -> str:
        """Without the "fit_" of an instrumented regressor, or the I() that fixest adds."""
        if (names := self.coefficient_names).count(name) == 1:
            name = self.regressors.names[self.kept[names.index(name)]]
        return INTERACTION_PART.sub(lambda part: without_added_calls(part[0]), name)

    @property
    def design_columns(self) -> Sequence[tuple[Design, int]]:
        """The design from which each coefficient's column comes, and its position there."""
        columns = [(design, column) for design, taken in self.regressors.runs for column in taken]
        return [columns[k] for k in self.kept]

    @property
    def collin_var(self) -> list[str]:
        return [name for k, name in enumerate(self.regressors.names) if k not in self.kept]

    @property
    def nparams(self) -> int:
        levels = [grouping.levels - 1 for grouping in self.effects.values()]
        return len(self.estimates) + sum(levels) + bool(levels)

    @property
    def df_residual(self) -> int:
        return self.nobs - self.nparams

    @property
    def weights(self) -> pd.Series[float] | None:
        weights = self.frame.weights
        return None if weights is None else self.frame.by_row(weights.copy())

    @property
    def offset(self) -> pd.Series[float] | None:
        offset = offset_of(self.frame, self.offset_labels)
        return None if offset is None else self.frame.by_row(offset.copy())

    @property
    def residuals(self) -> pd.Series[float]:
        return self.frame.by_row(self.residual_values.copy())

    def _without_effects(self, frame: ModelFrame) -> Floats:
        """X b plus any offset."""
        values = self.estimates @ self.kept_values(frame)
        return (
            values if (offset := offset_of(frame, self.offset_labels)) is None else values + offset
        )

    @property
    def sumFE(self) -> pd.Series[float]:
        return self.frame.by_row(self.predictor - self._without_effects(self.frame))

    @cached_property
    def fixed_effects(self) -> SolvedEffects:
        if not self.effects:
            raise ArgumentError("the model has no fixed effects; they follow a | in the formula")
        variables = grouped_variables(self.parts.effects)
        labels = {name: [*map(coefficient_label, each)] for name, each in variables.items()}
        total = self.predictor - self._without_effects(self.frame)
        return SolvedEffects(self.frame, self.effects, labels, self.factors, total)

    # The covariance.

    @cached_property
    def covariance_arguments(self) -> CovarianceArguments:
        """Those of the call, unless `summary` has put others in their place."""
        given = self.origin.arguments
        return CovarianceArguments(given["vcov"], given["cluster"], given["ssc"])

    def covariance(self) -> Floats:
        return self.chosen.matrix.copy()

    def covariance_root(self) -> Floats:
        return self.chosen.root(np.ones(len(self.estimates), bool))

    @property
    def standard_errors(self) -> Floats:
        return self.chosen.standard_errors

    @property
    def se(self) -> pd.Series[float]:
        return named_vector(self.standard_errors, self.coefficient_names)

    @property
    def coeftable(self) -> pd.DataFrame:
        return self.coefficient_table()

    @property
    def covariance_label(self) -> str:
        return self.chosen.label

    @property
    def test_df(self) -> float:
        return self.chosen.df

    @property
    def coeftest_df(self) -> float:
        return self.df_residual

    def covariance_of_kind(self, kind: str | Formula) -> Covariance:
        return self._asked(kind, None, None).chosen

    def scores_and_bread(self) -> Scores:
        return self.scores_of(self.score_columns, self.bread_root)

    def scores_of(self, columns: Sequence[Floats], root: Floats) -> Scores:
        """The `columns` times the weighted residuals, with the bread whose `root` is given."""
        multipliers = multiply(self.residual_values, self.frame.weights)
        block = Block(self.frame.size, columns)
        return Scores(Layout.of_columns(len(columns)), block, multipliers[None], root)

    def leverages(self) -> Floats:
        """The leverages of the model that has a dummy for each level."""
        weights = self.working_weights
        rotated = self.bread_root.T @ np.reshape(self.score_columns, (-1, self.frame.size))
        hat = np.square(rotated).sum(axis=0) * (1.0 if weights is None else weights)
        return np.asarray(hat + Absorption(self.factors, weights).leverages())

    # The verbs.

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return report_text(self)

    def own_summary(
        self,
        vcov: Any = None,
        cluster: object = None,
        ssc: object = None,
        *,
        se: str | None = None,
        n: int = 1000,
        **options: Any,
    ) -> Any:
        if se is not None:
            refuse_both_names(vcov)
        fit = self._asked(vcov if se is None else se, cluster, ssc, **options)
        return fit._with(most_shown=checked_whole("n", n, 1))

    def _asked(self, vcov: Any, cluster: object, ssc: object, **options: Any) -> Self:
        """The fit with another covariance. What is not given stays as it was."""
        if vcov is None and cluster is None and ssc is None and not options:
            return self
        before = self.covariance_arguments
        if vcov is None and cluster is None:
            vcov, cluster, options = before.vcov, before.cluster, {**before.options, **options}
        asked = CovarianceArguments(vcov, cluster, before.ssc if ssc is None else ssc, options)
        fit = self._with(chosen=covariance_of(self, asked)[0])
        vars(fit)["covariance_arguments"] = asked
        return fit

    def own_vcov(
        self, vcov: Any = None, cluster: object = None, ssc: object = None
    ) -> pd.DataFrame:
        return labelled(self, *self._asked(vcov, cluster, ssc).chosen)

    def own_confint(
        self, parm: Parm, level: float, cluster: object = None, ssc: object = None
    ) -> pd.DataFrame:
        fit = self._asked(None, cluster, ssc)
        return wald_intervals(fit.coeftable, fit.test_df, parm, level)

    def own_tidy(
        self, common: TidyOptions, vcov: Any = None, cluster: object = None, ssc: object = None
    ) -> pd.DataFrame:
        fit = self._asked(vcov, cluster, ssc)
        return tidy_estimates(fit.coeftable, lambda level: fit.own_confint(None, level), common)

    def own_glance(self) -> pd.DataFrame:
        r2, is_linear, likelihood = self.r2, not self.is_exponential, logLik(self)
        return pd.DataFrame([{
            "r.squared": r2.get("r2", np.nan),
            "adj.r.squared": r2.get("ar2", np.nan),
            "within.r.squared": r2.get("wr2", np.nan),
            "pseudo.r.squared": r2.get("pr2", np.nan),
            "sigma": self.own_sigma() if is_linear else np.nan,
            "nobs": self.nobs,
            "AIC": AIC(likelihood),
            "BIC": BIC(likelihood),
            "logLik": float(likelihood),
        }])  # fmt: skip

    own_grid_design = regressors_design
    own_grid_basis = absorbed_basis

    def own_sigma(self) -> float:
        return math.sqrt(self.deviance / self.df_residual) if self.df_residual > 0 else math.nan

    def own_fixef(self, notes: bool, by_name: bool) -> FixedEffects:
        return self.fixed_effects.report(notes, by_name, self.is_exponential)

    def own_hatvalues(self) -> pd.Series[float]:
        return self.frame.by_row(self.leverages())

    def own_model_matrix(self, data: object = None) -> pd.DataFrame:
        frame = self.frame if data is None else self._new_frame(data, self.regressors.labels)
        names = [self.regressors.names[k] for k in self.kept]
        return matrix_frame(self.kept_values(frame).T, frame.index, names)

    def _new_frame(self, newdata: object, labels: Sequence[str]) -> ModelFrame:
        return self.frame.on_new_rows(as_data(newdata, "newdata").in_memory(), labels)

    def own_predict(
        self,
        newdata: object,
        type: str = "response",
        se_fit: bool = False,
        interval: str = "none",
        level: float = 0.95,
        vcov: Any = None,
    ) -> pd.Series[float] | pd.DataFrame:
        is_mean = match_choice("type", type, ("response", "link")) == "response"
        is_exponential = is_mean and self.is_exponential
        interval = match_choice("interval", interval, ("none", "confidence", "prediction"))
        if checked_flag("se_fit", se_fit) or interval != "none":
            fit = self._asked(vcov, None, None)
            return fit._predictions_with_errors(newdata, is_exponential, interval, level)
        if newdata is None:
            return self.fitted_values if is_mean else self.frame.by_row(self.predictor.copy())
        values = self._without_effects(frame := self._rows_to_predict(newdata))
        if self.effects:
            values += self.fixed_effects.on_new_rows(frame)
        return frame.by_row(np.exp(values) if is_exponential else values)

    def _rows_to_predict(self, newdata: object) -> ModelFrame:
        effects = self.fixed_effects.labels.values() if self.effects else ()
        labels = [*self.regressors.labels, *self.offset_labels, *chain.from_iterable(effects)]
        return self._new_frame(newdata, labels)

    def _predictions_with_errors(
        self, newdata: object, is_exponential: bool, interval: str, level: float
    ) -> pd.DataFrame:
        if self.effects:
            raise ArgumentError(
                "predictions have no standard errors when fixed effects are absorbed; put the"
                " factors among the regressors"
            )
        if interval == "prediction" and self.is_exponential:
            raise ArgumentError('only feols() has interval="prediction"')
        frame = self.frame if newdata is None else self._rows_to_predict(newdata)
        values = self._without_effects(frame)
        errors = np.hypot.reduce(self.covariance_root().T @ self.kept_values(frame), axis=0)
        table = {"fit": values}
        if interval != "none":
            spread = np.hypot(errors, self.own_sigma()) if interval == "prediction" else errors
            low, high = values + np.outer(qt(tails(checked_level(level)), self.test_df), spread)
            table |= {"ci_low": low, "ci_high": high}
        if is_exponential:
            table = {name: np.exp(each) for name, each in table.items()}
            errors *= table["fit"]
        table = {"fit": table["fit"], "se.fit": errors} | table
        return pd.DataFrame(frame.by_row(np.column_stack([*table.values()]), list(table)))
