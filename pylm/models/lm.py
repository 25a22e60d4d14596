"""Linear models by least squares."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Real
from typing import Self, cast

import numpy as np
import pandas as pd

from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, needs_memory
from pylm.linalg.blocks import Array
from pylm.linalg.effects import rotated_response
from pylm.linalg.least_squares import least_squares
from pylm.linalg.panels import linear_predictor
from pylm.models.fit import Fit, LeastSquaresFit, fit_model
from pylm.models.request import Request, check_numeric_response, numeric_block, numeric_response
from pylm.models.several import SeveralFits
from pylm.printing.labels import named_vector
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_numbers
from pylm.printing.report import report_digits
from pylm.rlang.evaluator import Evaluated
from pylm.rlang.partitioned.selection import Lookout
from pylm.rlang.values.kinds import Matrix
from pylm.syntax.calls import with_arguments
from pylm.syntax.formulas import Formula
from pylm.syntax.terms import Terms, from_sides, sides
from pylm.syntax.tree import Name

_QUARTILES = np.linspace(0, 1, 5)


def lm(
    formula: str | Formula | Terms | Fit,
    data: object = None,
    subset: object = None,
    weights: object = None,
    na_action: object = None,
    *,
    model: bool = True,
    x: bool = False,
    y: bool = False,
    singular_ok: bool = True,
    contrasts: Mapping[str, object] | None = None,
    offset: object = None,
    tol: float = 1e-7,
    scope: Mapping[str, object] | None = None,
) -> LinearModel:
    """Fit a linear model by least squares.

    `subset`, `weights` and `offset` are quoted R expressions or arrays. A column is aliased, and
    gets NA, when the earlier ones leave less than `tol` of its length. Variables that are not in
    `data` come from the caller, or from `scope` in the caller's place. `data` may be a Dask
    frame, and then values by row come as Dask's. The fields `model`, `x` and `y` are always
    there, whatever those arguments say.

    >>> lm("mpg ~ wt", data=mtcars)
    <BLANKLINE>
    Call:
    lm(formula = mpg ~ wt, data = mtcars)
    <BLANKLINE>
    Coefficients:
    (Intercept)           wt
         37.285       -5.344
    <BLANKLINE>
    """
    return fit_model(LinearModel, lm, locals())


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(LeastSquaresFit):
    """The result of `lm`. `kept_errors` are the raw residuals, if the engine found them."""

    function = "lm"
    takes_partitions = True
    reported = ("residual_quartiles",)
    kept_errors: Array | None

    @classmethod
    def estimate(cls, request: Request) -> Self:
        tol = request["tol"]
        if not (isinstance(tol, float | Real) and 0 <= float(tol) < 1):
            raise ArgumentError(f"'tol' must be a number from 0 up to 1, not {tol!r}")
        return request.fit(cls._estimate)

    @classmethod
    def _estimate(cls, request: Request, frame: ModelFrame) -> Self:
        check_numeric_response(frame)
        design = request.design(frame)
        rows = frame.rows(partial(numeric_block, design))
        lookout = Lookout(_QUARTILES)
        solution = least_squares(design.layout, rows, float(request["tol"]), watcher=lookout)
        triangle, responses = solution.triangle, solution.coefficients.shape[1]
        errors = [None] * responses if solution.residuals is None else list(solution.residuals)
        if triangle.rank == frame.observations:
            errors = [None if each is None else _of_exact_fit(frame, each) for each in errors]
            triangle = triangle.with_response(triangle.effects, np.zeros(responses))
        fits = [
            cls(request.origin(), frame, design, estimates, triangle.of_response(k), errors[k])
            for k, estimates in enumerate(solution.coefficients.T)
        ]
        if lookout.quantiles is not None:
            vars(fits[0])["residual_quartiles"] = lookout.quantiles
        fits[0].check_rank(request["singular_ok"])
        return fits[0] if len(fits) == 1 else cast(Self, MultipleResponses.of(fits))

    def errors_on(self, weighted: bool = False) -> Callable[[ModelFrame], Array]:
        """What gives a fresh array of the residuals of the fit's frame, or of a partition of it."""
        kept = self.errors if self.frame.in_memory else None
        design, estimates, is_exact = self.design, self.estimates, not self.df_residual

        def errors(part: ModelFrame) -> Array:
            found = _errors(design, estimates, is_exact, part) if kept is None else kept.copy()
            weights = part.weights if weighted else None
            return found if weights is None else found * np.sqrt(weights)

        return errors

    @cached_property
    def errors(self) -> Array:
        """The raw residuals of the rows in use."""
        if self.kept_errors is not None:
            return self.kept_errors
        return _errors(self.design, self.estimates, not self.df_residual, self.frame)

    @property
    def weighted_errors(self) -> Array:
        return self.errors_on(weighted=True)(self.frame) if self.frame.is_weighted else self.errors

    @property
    def residuals(self) -> pd.Series[float]:
        return self.frame.each_row(self.errors_on())

    @property
    def fitted_values(self) -> pd.Series[float]:
        errors = self.errors_on()
        return self.frame.each_row(lambda part: numeric_response(part) - errors(part))

    @property
    def effects(self) -> pd.Series[float]:
        """The response after the reflections of a QR decomposition; the first `rank` have names."""
        if not self.frame.in_memory:
            raise needs_memory()
        block = numeric_block(self.design, self.frame)
        effects = rotated_response(self.design.layout.select(self.triangle.kept.tolist()), block)
        return named_vector(effects, [*self.kept_names, *[""] * (len(effects) - self.rank)])

    @cached_property
    def residual_quartiles(self) -> Array:
        """The extremes and the quartiles of the weighted residuals."""
        errors = self.frame.column(self.errors_on(weighted=True))
        return errors.quantiles(_QUARTILES, self.frame.size)

    @property
    def deviance(self) -> float:
        return float(np.square(self.triangle.residual_norms[0]))

    @property
    def scale(self) -> float:
        df = self.df_residual
        return float(self.triangle.residual_norms[0]) / math.sqrt(df) if df else math.nan

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients_text(report_digits(digits)) if len(self.estimates) else ""
        return _with_call(self, table)


def _errors(design: Design, estimates: Array, is_exact: bool, part: ModelFrame) -> Array:
    errors = numeric_response(part) - linear_predictor(design.layout, design.block(part), estimates)
    return _of_exact_fit(part, errors) if is_exact else errors


def _of_exact_fit(frame: ModelFrame, errors: Array) -> Array:
    """Whatever is left in the rows that have some weight is rounding error."""
    return np.where(True if frame.weights is None else frame.weights > 0, 0.0, errors)


@dataclass(frozen=True, eq=False, repr=False)
class MultipleResponses(SeveralFits[LinearModel]):
    """The result of `lm` on ``cbind(...)``: a `LinearModel` for each response, in `fits`."""

    function = "lm"

    @classmethod
    def estimate(cls, request: Request) -> Self:
        return cast(Self, LinearModel.estimate(request))

    @classmethod
    def of(cls, fits: Sequence[LinearModel]) -> Self:
        origin, frame = fits[0].origin, fits[0].frame
        response = frame.variables[frame.response_label].value
        assert isinstance(response, Matrix)
        names = response.column_names or ("",) * len(fits)
        alone = []
        for k, (fit, name) in enumerate(zip(fits, names, strict=True)):
            formula = from_sides(Name(name or f"Y{k + 1}"), sides(frame.terms.formula)[1])
            call = with_arguments(origin.call, {"formula": formula}, tuple(origin.arguments))
            own_frame = frame.map(partial(_with_one_response, k))
            alone.append(replace(fit, origin=replace(origin, call=call), frame=own_frame))
        return cls(origin, frame, names, tuple(alone))

    @property
    def rank(self) -> int:
        return self.fits[0].rank

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients
        cells = format_numbers(table.to_numpy().ravel(), report_digits(digits))
        rows = np.reshape(np.array(cells, dtype=object), table.shape)
        header = self.names if any(self.names) else None
        text = layout_matrix(rows, list(table.index), header, gap=2) if len(table) else ""
        return _with_call(self, text)


def _with_one_response(column: int, frame: ModelFrame) -> ModelFrame:
    response, plan = frame.variables[frame.response_label]
    assert isinstance(response, Matrix)
    alone = {frame.response_label: Evaluated(response.values[:, column], plan)}
    return replace(frame, variables={**frame.variables, **alone})


def _with_call(fit: Fit, coefficients: str) -> str:
    body = f"Coefficients:\n{coefficients}" if coefficients else "No coefficients\n"
    return f"\nCall:\n{fit.call_text()}\n\n{body}\n"
