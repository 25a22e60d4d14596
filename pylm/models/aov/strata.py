"""Analysis of variance in several error strata, for split plots and repeated measures.

The response and the columns of the design are projected on each stratum, and fitted there by least
squares.

References
----------
Chambers, J. M., Freeny, A. and Heiberger, R. M. (1992). Analysis of variance; designed
    experiments. Chapter 5 of Statistical Models in S. Wadsworth.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag
from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, warn
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit
from pylm.fits.request import Request
from pylm.fits.responses import numeric_arrays, numeric_response
from pylm.fits.storage.records import MODELS
from pylm.floats import Floats
from pylm.inference.dummy_coef import FullCoefficients, full_coefficients
from pylm.inference.tables.tidy import TidyOptions, led_by, stacked
from pylm.linalg.strata import Projection, project_on_strata
from pylm.linalg.triangle import (
    Triangle,
    column_norms,
    covariance_root,
    reveal_rank,
    upper_triangle,
)
from pylm.models.aov.error_terms import check_units, error_cells, error_width
from pylm.models.aov.grid_basis import strata_basis
from pylm.models.aov.summary import Split, VarianceSummary, summarise_aov, terms_text
from pylm.models.lm.model import checked_tolerance
from pylm.printing.lists import Style, format_value
from pylm.printing.named_list import NamedList
from pylm.printing.numbers import format_number

MEAN_STRATUM = "(Intercept)"


@dataclass(frozen=True, eq=False, repr=False)
class MultistratumAnalysis(Fit):
    """The result of `aov` with ``Error()``. Index it by a stratum's name, or by its position.

    Each of `triangles` has all the columns of `design`; those outside its stratum are zero.
    """

    function, stored_as = "aov", "aovlist"
    specials = ("Error",)
    dots = ("subset", "weights", "na_action", "singular_ok", "offset", "tol")
    field_names = "coefficients fitted_values residuals strata"
    stored = {"design": "design", "dimensions": "dimensions", "qr": "triangles"}
    frame: ModelFrame
    design: Design
    dimensions: dict[str, int]
    triangles: dict[str, Triangle]

    @classmethod
    def estimate(cls, request: Request) -> Self:
        if not checked_flag("singular_ok", request["singular_ok"]):
            raise ArgumentError("'singular_ok' must be True in an aov() fit with Error()")
        tol, frame = checked_tolerance(request["tol"]), request.frame()
        if frame.is_weighted:
            raise ArgumentError("'weights' are not supported in an aov() fit with Error()")
        check_units(frame)
        design = request.design(frame)
        dimensions, triangles = _fit_strata(frame, design, tol)
        if frame.size - dimensions.get("Within", 0) < error_width(frame):
            warn("Error() model is singular")
        return cls(request.origin(), frame, design, dimensions, triangles)

    def with_design(self, design: Design) -> Self:
        """The same model under other contrasts."""
        triangles = _fit_strata(self.frame, design, self.origin.arguments["tol"])[1]
        return replace(self, design=design, triangles=triangles)

    def refitted(self, request: Request) -> Self:
        # The new formula may have no Error().
        return cast(Self, MODELS[self.function].estimate(request))

    @property
    def description(self) -> str:
        return "a fit from aov() with Error() strata"

    @cached_property
    def strata(self) -> NamedList[Stratum]:
        strata: NamedList[Stratum] = NamedList()
        for name, triangle in self.triangles.items():
            estimates = triangle.coefficients()[column_norms(triangle.factor) > 0, 0]
            strata[name] = Stratum(self.origin, self.frame, estimates, self, name)
        return strata

    @property
    def error_strata(self) -> list[Stratum]:
        """The strata other than that of the grand mean."""
        return [stratum for name, stratum in self.strata.items() if name != MEAN_STRATUM]

    def __getitem__(self, stratum: str | int) -> Stratum:
        return self.strata[stratum]

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in vars(self).get("triangles", ()) else self._abbreviated(name)

    @property
    def coefficients(self) -> StratumCoefficients:
        return StratumCoefficients({k: v.coefficients.dropna() for k, v in self.strata.items()})

    @property
    def residuals(self) -> pd.Series[float]:
        """The residuals of the last stratum."""
        return self[-1].residuals

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.frame.by_row(numeric_response(self.frame) - self[-1].raw_residuals)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text = f"\nCall:\n{self.call_text()}\n"
        if MEAN_STRATUM in self.strata:
            text += f"\nGrand Mean: {format_number(self[MEAN_STRATUM].estimates[0], digits)}\n"
        for number, stratum in enumerate(self.error_strata, 1):
            text += f"\nStratum {number}: {stratum.name}\n{stratum.render(digits)}"
        return text

    def own_summary(
        self, intercept: bool = False, split: Split | None = None, expand_split: bool = True
    ) -> StrataSummary:
        return StrataSummary(
            (f"Error: {stratum.name}", stratum.own_summary(intercept, split, expand_split))
            for stratum in self.error_strata
        )

    def own_dummy_coef(self, use_na: bool) -> StratumFullCoefficients:
        return StratumFullCoefficients(
            (name, stratum.own_dummy_coef(use_na)) for name, stratum in self.strata.items()
        )

    def own_tidy(self, common: TidyOptions, intercept: bool = False) -> pd.DataFrame:
        return self.own_summary(intercept).own_tidy(common)

    own_grid_basis = strata_basis


@dataclass(frozen=True, eq=False, repr=False)
class Stratum(ParametricFit):
    """The fit in one stratum. It has a coefficient for each column that reaches the stratum."""

    function = "aov"
    field_names = "deviance rank residuals"
    shows_aliased = False
    has_simultaneous_t_tests = True
    frame: ModelFrame
    whole: MultistratumAnalysis
    name: str

    @property
    def description(self) -> str:
        return "one stratum of a fit from aov()"

    def refitted(self, request: Request) -> Self:
        raise self.refusal("update")

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self.whole, self.name)

    @property
    def design(self) -> Design:
        return self.whole.design

    @property
    def triangle(self) -> Triangle:
        return self.whole.triangles[self.name]

    @property
    def assign(self) -> Floats:
        return np.array(self.design.assign)

    @property
    def columns(self) -> list[int]:
        """The columns of the design that reach this stratum."""
        return np.flatnonzero(column_norms(self.triangle.factor)).tolist()

    @property
    def coefficient_names(self) -> Sequence[str]:
        return [self.design.column_names[column] for column in self.columns]

    @property
    def nobs(self) -> int:
        return self.whole.dimensions[self.name]

    @property
    def rank(self) -> int:
        return self.triangle.rank

    @property
    def deviance(self) -> float:
        return float(self.triangle.residual_norms[0]) ** 2

    @property
    def residual_scale(self) -> float:
        return math.sqrt(self.deviance / df) if (df := self.df_residual) else math.nan

    def covariance_root(self) -> Floats:
        return covariance_root(self.triangle)[self.columns]

    def projected(self, vectors: Floats) -> Floats:
        """The part of each vector (rows) that lies in this stratum."""
        parts = projections(self.frame, vectors)
        return next(part.vectors for name, part in parts if name == self.name)

    @property
    def raw_residuals(self) -> Floats:
        x, y = numeric_arrays(self.design, self.frame)
        return np.asarray(self.projected(y - self.triangle.coefficients(fill=0.0).T @ x.T)[0])

    @property
    def residuals(self) -> pd.Series[float]:
        return self.frame.by_row(self.raw_residuals)

    def omission_text(self) -> str:
        return ""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return terms_text(self, digits)

    own_summary = summarise_aov

    def own_dummy_coef(self, use_na: bool) -> FullCoefficients:
        """Only for the terms that reach the stratum."""
        every = full_coefficients(self.design, self.triangle.coefficients()[:, 0], use_na)
        labels = (MEAN_STRATUM, *self.terms.term_labels)
        present = (labels[self.design.assign[column]] for column in self.columns)
        return FullCoefficients({label: every[label] for label in present})

    def own_tidy(self, common: TidyOptions, intercept: bool = False) -> pd.DataFrame:
        return self.own_summary(intercept).own_tidy(common)


class StrataSummary(NamedList[VarianceSummary]):
    """The summary of each stratum, as in ``summary(fit)["Error: Within"][0]``."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return "".join(f"\n{name}\n{v.render(digits, signif_stars)}" for name, v in self.items())

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return stacked(
            led_by(summary.own_tidy(common), {"stratum": name.removeprefix("Error: ")})
            for name, summary in self.items()
        )


class StratumCoefficients(NamedList[pd.Series]):
    """The coefficients that each stratum can estimate."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return "".join(
            f"{name} :\n{format_value(values if len(values) else np.empty(0), Style(digits))}\n"
            for name, values in self.items()
        )


class StratumFullCoefficients(NamedList[FullCoefficients]):
    """The result of `dummy_coef` for each stratum."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        tables = {name: each.table_text(digits) for name, each in self.items() if each}
        return "".join(f"\n     Error: {name} \n{table}" for name, table in tables.items())


def projections(frame: ModelFrame, vectors: Floats) -> Iterator[tuple[str, Projection]]:
    """The name of each stratum that is not empty, and the part of each vector (rows) in it."""
    terms = error_cells(frame)
    parts = project_on_strata(list(terms.values()), vectors)
    return (pair for pair in zip((*terms, "Within"), parts, strict=True) if pair[1].dimension)


def _fit_strata(
    frame: ModelFrame, design: Design, tol: float
) -> tuple[dict[str, int], dict[str, Triangle]]:
    """The dimension of each stratum, and the least-squares fit in it."""
    x, y = numeric_arrays(design, frame)
    negligible, dimensions, triangles = _negligible_lengths(x), {}, {}
    for name, part in projections(frame, np.vstack([x.T, y])):
        dimensions[name], triangles[name] = part.dimension, _triangle(part, negligible, tol)
    return dimensions, triangles


def _negligible_lengths(x: Floats) -> Floats:
    """For each column, the length up to which its part in a stratum counts as none.

    R drops a part whose sum of squares is under 1e-5. That would lose a variable in small units
    and keep the rounding error of one in large units, so it is scaled for those.
    """
    lengths = column_norms(x)
    variances = np.maximum(lengths**2 / len(x) - x.mean(axis=0) ** 2, 0.0)
    scaled = np.sqrt(1e-5 * np.minimum(1.0, 100 * variances))
    return np.asarray(np.maximum(scaled, 1e-11 * lengths))


def _triangle(part: Projection, negligible: Floats, tol: float) -> Triangle:
    upper = upper_triangle(part.compact.T.copy(order="F"))
    lengths = column_norms(upper[:, :-1])
    upper[:, np.flatnonzero(lengths <= negligible)] = 0.0
    triangle = reveal_rank(upper, tol * lengths)
    if triangle.rank == part.dimension:
        # The stratum is saturated, so any residuals are rounding error.
        return triangle.with_response(triangle.effects, np.zeros(1))
    return triangle
