"""The protocol of a fit that has coefficients, their covariance and degrees of freedom."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from pylm.design.designs import Design
from pylm.distributions.student import two_sided_tail
from pylm.fits.covariance import Covariance
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.linalg.scores import Scores
from pylm.linalg.triangle import column_norms
from pylm.printing.labels import matrix_frame, named_vector
from pylm.syntax.formulas import Formula

_T_COLUMNS = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")
_Z_COLUMNS = ("Estimate", "Std. Error", "z value", "Pr(>|z|)")


@dataclass(frozen=True, eq=False, repr=False)
class ParametricFit(Fit):
    """It gets `vcov`, `confint`, `coeftest`, `summary`, `tidy`, `glance` and `model_table`.

    `estimates` is flat, with NaN for an aliased coefficient. It need not have one entry for each
    column of a design, and `coefficients` may lay it out as a matrix.
    """

    field_names = "coefficients df_residual"
    stored = {"coefficients": "estimates"}
    #: Whether `coef`, `vcov` and `confint` keep a place for aliased coefficients.
    shows_aliased: ClassVar[bool] = True
    #: The small-sample correction that `vcovCL` makes by default.
    cluster_type: ClassVar[str] = "HC0"
    #: Whether `glht` takes t tests. As in multcomp, most get z tests whatever `summary` does.
    has_simultaneous_t_tests: ClassVar[bool] = False
    estimates: Floats

    @property
    def coefficient_names(self) -> Sequence[str]:
        raise NotImplementedError

    @property
    def coefficients(self) -> pd.Series[float]:
        return named_vector(self.estimates.copy(), self.coefficient_names)

    def plain_name(self, name: str) -> str:
        """A coefficient or a term as `lm` would name it, so that a table can join their rows."""
        return name

    @property
    def kept_names(self) -> Sequence[str]:
        """The names of the coefficients that are not aliased."""
        aliased = np.isnan(self.estimates).tolist()
        return [
            name for name, gone in zip(self.coefficient_names, aliased, strict=True) if not gone
        ]

    @property
    def design_columns(self) -> Sequence[tuple[Design, int]]:
        """For a fit that has no one `design`: the design and the column of each coefficient."""
        return ()

    @property
    def df_residual(self) -> int:
        return self.nobs - len(self.kept_names)

    @property
    def test_df(self) -> float:
        """The degrees of freedom of Wald tests; infinite for z tests."""
        return self.df_residual

    @property
    def coeftest_df(self) -> float:
        """The same for `coeftest`, which for some models takes z tests where `summary` does not."""
        return self.test_df

    @property
    def default_wald_test(self) -> str:
        """What a test of several coefficients reports unless asked: "F" or "Chisq"."""
        return "Chisq"

    @property
    def residual_scale(self) -> float:
        """The root of the dispersion."""
        return 1.0

    def covariance_root(self) -> Floats:
        """A matrix L for which scale² LLᵀ is the covariance. An aliased coefficient has zeros."""
        raise self.refusal("vcov")

    def covariance(self) -> Floats:
        root = np.where(np.isnan(self.estimates)[:, None], np.nan, self.covariance_root())
        root *= self.residual_scale
        return root @ root.T

    def kept_part(self, matrix: Floats) -> pd.DataFrame:
        """A matrix such as a covariance, labelled, and without the aliased coefficients."""
        if not (kept := ~np.isnan(self.estimates)).all():
            matrix = matrix[np.ix_(kept, kept)]
        return matrix_frame(matrix, self.kept_names, self.kept_names)

    @property
    def covariance_label(self) -> str:
        """The kind of `covariance`, where the fit was asked for other than the model-based one."""
        return ""

    def covariance_of_kind(self, kind: str | Formula) -> Covariance | None:
        """The model's own reading of a type such as "HC1", or of a formula of clusters."""
        return None

    def scores_and_bread(self) -> Scores | None:
        """A model that has these gets `sandwich`, `vcovCL` and `NeweyWest`."""
        return None

    def leverages(self) -> Floats | None:
        """The hat values of the rows in use, for `vcovHC`. A `LeastSquaresFit` need not say."""
        return None

    @property
    def fixed_values(self) -> Mapping[str, float]:
        """The parameters that were held at given values, and so are not among the `estimates`."""
        return {}

    @property
    def absorbed_effects(self) -> Mapping[str, int]:
        """The factors that are fitted but have no coefficients, with their numbers of levels."""
        return {}

    @property
    def standard_errors(self) -> Floats:
        lengths = column_norms(self.covariance_root().T) * self.residual_scale
        return np.where(np.isnan(self.estimates), np.nan, lengths)

    def coefficient_table(self) -> pd.DataFrame:
        """The Wald test of each coefficient; an aliased one has a row of NaN."""
        return wald_table(
            self.coefficient_names, self.estimates, self.standard_errors, self.test_df
        )


def wald_table(
    names: Sequence[str], estimates: Floats, standard_errors: Floats, df: float
) -> pd.DataFrame:
    """Two-sided tests against zero: t tests, or z tests where `df` is infinite."""
    table = np.empty((4, len(names)))
    table[0], table[1] = estimates, standard_errors
    with np.errstate(all="ignore"):
        np.divide(estimates, standard_errors, out=table[2])
        table[3] = two_sided_tail(table[2], df) if df else np.nan
    return matrix_frame(table.T, names, _Z_COLUMNS if df == math.inf else _T_COLUMNS)
