"""Judge the models that are one term away from a fit, for `drop1`, `add1` and `step`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pylm.errors import DataError, warn
from pylm.inference.arguments import checked_number, chosen_test
from pylm.inference.comparison.comparable import SAME_ROWS_ADVICE
from pylm.inference.comparison.deviance_tests import Columns, chi_squared_test, f_test, is_perfect
from pylm.inference.comparison.scopes import Labelled, changed_formula
from pylm.inference.comparison.submodels import (
    GeneralisedSubmodels,
    LinearSubmodels,
    Submodel,
    Submodels,
)
from pylm.inference.likelihood import extractAIC, log_misfit
from pylm.linalg.blocks import Array
from pylm.models.fit import Fit
from pylm.models.glm.model import GeneralisedModel
from pylm.syntax.tree import Expr

NO_CHANGE = "<none>"
ROUNDING = 1e-10  # a change in deviance below this share of it is rounding error
_STATISTIC_NAMES = {"Chisq": ("LRT", "scaled dev."), "Rao": ("Rao score", "scaled Rao sc.")}


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A model, which comes first, and those with one term more (`adding`) or one term less."""

    models: Sequence[Submodel]
    size: int
    adding: bool

    @cached_property
    def ranks(self) -> Array:
        return np.array([model.rank for model in self.models], dtype=float)

    @cached_property
    def df(self) -> Array:
        return self.gain(-self.ranks)

    @cached_property
    def deviance(self) -> Array:
        """An aliased term changes nothing, so its row should show no rounding error."""
        deviance = np.array([model.deviance for model in self.models])
        same = np.abs(deviance - deviance[0]) <= ROUNDING * deviance[0]
        return np.where((self.df == 0) & same, deviance[0], deviance)

    def gain(self, values: Array) -> Array:
        """How far the larger model of each pair lies below the smaller."""
        with np.errstate(invalid="ignore"):
            gap = values[0] - values if self.adding else values - values[0]
        gap[0] = np.nan
        return np.asarray(gap)

    def f_columns(self, df_residual: int) -> Columns:
        """The larger model of each pair gives the error variance."""
        error_df = df_residual - self.df * self.adding
        with np.errstate(all="ignore"):
            variance = (self.deviance if self.adding else self.deviance[0]) / error_df
        statistic, p = f_test(
            np.maximum(self.gain(self.deviance), 0.0), self.df, variance, error_df
        )
        return {"F value": statistic, "Pr(>F)": p}

    def scores(self, model: GeneralisedSubmodels) -> Array:
        first, *others = self.models
        pairs = ((first, other) if self.adding else (other, first) for other in others)
        return np.array([np.nan, *(model.score(*pair) for pair in pairs)])


@dataclass(frozen=True)
class Criterion:
    """How neighbours are judged. Its tables have a first row for the model as it stands."""

    scale: float
    k: float
    test: str

    @classmethod
    def of(cls, fit: Fit, scale: float, k: float, test: str | None) -> Self:
        tests = ("F", "Chisq", "Rao") if isinstance(fit, GeneralisedModel) else ("F", "Chisq")
        return cls(checked_number("scale", scale), checked_number("k", k), chosen_test(test, tests))

    def name(self, model: Submodels) -> str:
        return "Cp" if self.scale and isinstance(model, LinearSubmodels) else "AIC"

    def value(self, model: Submodels) -> float:
        """What `extractAIC` gives for the whole `model`."""
        if isinstance(model, GeneralisedSubmodels):
            return float(extractAIC(model.fit, k=self.k)[1])
        misfit = log_misfit(model.whole.deviance, model.size, self.scale)
        return float(misfit + self.k * (model.size - model.df_residual))

    def deletions(self, model: Submodels, terms: Labelled) -> Columns:
        found = model.dropping_each([model.by_term[term] for term in terms])
        return self._columns(model, Neighbours(found, model.size, adding=False))

    def additions(
        self, model: Submodels, terms: Labelled, submodels_for: Callable[[Expr], Submodels]
    ) -> Columns:
        """As in R, the new terms are coded, and the rows chosen, with all of them in the model."""
        larger = submodels_for(changed_formula(model.terms, "+", terms))
        base = [*larger.intercept, *(c for term in model.by_term for c in larger.by_term[term])]
        found = larger.adding_each(base, [larger.by_term.get(term, []) for term in terms])
        if larger.size < model.size:
            if len(base) < len(model.columns):
                raise DataError(f"the terms in 'scope' have missing values: {SAME_ROWS_ADVICE}")
            warn(f"using the {larger.size}/{model.size} rows from a combined fit")
        elif found[0].rank != model.whole.rank:
            # A new term took columns from an old one, as x does from x:f, so each needs a design.
            each = (changed_formula(model.terms, "+", [term]) for term in terms)
            found = [model.whole, *(submodels_for(formula).whole for formula in each)]
        return self._columns(model, Neighbours(found, larger.size, adding=True))

    def _columns(self, model: Submodels, found: Neighbours) -> Columns:
        if isinstance(model, GeneralisedSubmodels):
            columns = self._deviance_columns(model, found)
        else:
            assert isinstance(model, LinearSubmodels)
            columns = self._squares_columns(model, found)
        return columns | found.f_columns(model.df_residual) if self.test == "F" else columns

    def _squares_columns(self, model: LinearSubmodels, found: Neighbours) -> Columns:
        if is_perfect(model.triangle):
            warn("attempting model selection on an essentially perfect fit is nonsense")
        misfit = log_misfit(found.deviance, found.size, self.scale)
        columns = {"Df": found.df, "Sum of Sq": found.gain(found.deviance), "RSS": found.deviance}
        columns[self.name(model)] = misfit + self.k * found.ranks
        if self.test == "Chisq":
            columns["Pr(>Chi)"] = chi_squared_test(np.maximum(found.gain(misfit), 0.0), found.df)
        return columns

    def _deviance_columns(self, model: GeneralisedSubmodels, found: Neighbours) -> Columns:
        family, dispersion = model.fit.family, self.scale or model.fit.dispersion
        if family.family == "gaussian":
            misfit = log_misfit(found.deviance, found.size, self.scale)
        else:
            misfit = found.deviance / dispersion
        columns = {"Df": found.df, "Deviance": found.deviance}
        if family.has_likelihood:
            aic = misfit + self.k * found.ranks
            columns["AIC"] = aic - aic[0] + self.value(model)
        if self.test == "F" and family.has_fixed_dispersion:
            warn(f"F test assumes 'quasi{family.family}' family")
        if self.test in _STATISTIC_NAMES:
            statistic = (
                found.scores(model) / dispersion if self.test == "Rao" else found.gain(misfit)
            )
            statistic = np.maximum(statistic, 0.0)
            columns[_STATISTIC_NAMES[self.test][dispersion != 1]] = statistic
            columns["Pr(>Chi)"] = chi_squared_test(statistic, found.df)
        return columns
