"""What all fitted models share."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.design.partitioned import on_new_data
from pylm.errors import ArgumentError, FitError, needs_memory, user_frame
from pylm.linalg.blocks import Array, Block, Rows
from pylm.linalg.panels import linear_predictor
from pylm.linalg.triangle import Triangle
from pylm.models.request import QUOTED, Origin, Request
from pylm.printing.labels import named_vector
from pylm.printing.numbers import format_numbers
from pylm.printing.report import Report
from pylm.printing.text import counted
from pylm.printing.vectors import layout_named_vector
from pylm.syntax.calls import capture_call
from pylm.syntax.deparse import deparse_lines
from pylm.syntax.formulas import Formula, update_formula
from pylm.syntax.terms import Terms
from pylm.syntax.tree import Expr


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Report):
    """A fitted model. `function` is the name of the public function that makes it.

    Only a model that `takes_partitions` is given a Dask frame. Such a fit is pickled without the
    rows, but with the cached properties that its reports need, which `reported` names.
    """

    function: ClassVar[str]
    takes_partitions: ClassVar[bool] = False
    reported: ClassVar[tuple[str, ...]] = ()
    origin: Origin
    frame: ModelFrame
    anova: pd.DataFrame | None = field(default=None, kw_only=True)
    """The path that `step` took to this fit."""

    @classmethod
    def estimate(cls, request: Request) -> Self:
        """Fit the model. This is all that a new model must supply, beside its `render`."""
        raise NotImplementedError

    def __copy__(self) -> Self:
        # A fit never changes, and copying through pickle would drop the data's other columns.
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def call(self) -> Formula:
        return Formula(self.origin.call)

    @property
    def terms(self) -> Terms:
        return self.frame.terms

    @property
    def formula(self) -> Formula:
        return Formula(self.terms.formula)

    @property
    def nobs(self) -> int:
        return self.frame.observations

    def updated_formula(self, change: Expr) -> Expr:
        """`change`, in which ``.`` stands for that side of this fit's formula."""
        return update_formula(self.formula.expr, change)

    def call_text(self) -> str:
        return "\n".join(deparse_lines(self.origin.call))

    def omission_text(self) -> str:
        """R's note on incomplete rows, or nothing when there were none."""
        omitted = self.frame.omitted
        return f"{counted(omitted, 'observation')} deleted due to missingness" if omitted else ""


@dataclass(frozen=True, eq=False, repr=False)
class LinearFit(Fit):
    """A model with a coefficient for each design column; `estimates` has NaN where aliased."""

    design: Design
    estimates: Array

    @property
    def coefficients(self) -> pd.Series[float]:
        return named_vector(self.estimates.copy(), self.design.column_names)

    @property
    def assign(self) -> Array:
        return np.array(self.design.assign)

    def block(self) -> Block:
        """The fitted rows, without the response."""
        return self.design.block(self.frame)

    def predictors(self) -> Rows:
        """As `block`, for rows that may be in partitions."""
        return self.frame.rows(self.design.block)

    def new_frame(self, newdata: object) -> ModelFrame:
        """The predictors on the rows of `newdata`, or on the fitted rows for None."""
        if newdata is None:
            return self.frame
        return on_new_data(self.frame, newdata, self.design.labels(self.frame))

    def linear_predictor(self, frame: ModelFrame) -> Array:
        """X b plus any offset, on the rows in use of this fit's frame or of a `new_frame`."""
        return linear_predictor(self.design.layout, self.design.block(frame), self.estimates)

    def coefficients_text(self, digits: int) -> str:
        cells = format_numbers(self.estimates, digits)
        return layout_named_vector(cells, self.design.column_names, gap=2)


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(LinearFit):
    """A fit that ends in a weighted least-squares problem, whose factor is `triangle`."""

    triangle: Triangle

    @property
    def rank(self) -> int:
        return self.triangle.rank

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def kept_names(self) -> tuple[str, ...]:
        """The names of the columns that are not aliased."""
        names = self.design.column_names
        return names if self.rank == len(names) else tuple(names[j] for j in self.triangle.kept)

    @property
    def scale(self) -> float:
        """The root of the dispersion, by which the unscaled standard errors are multiplied."""
        raise NotImplementedError

    @property
    def scale_df(self) -> float:
        """The degrees of freedom of `scale`; infinite where it is known."""
        return self.df_residual

    def check_rank(self, singular_ok: bool) -> None:
        if not singular_ok and self.rank < len(self.estimates):
            aliased = ", ".join(self.coefficients.index[np.isnan(self.estimates)])
            raise FitError(f"singular fit: the earlier columns already determine {aliased}")


F = TypeVar("F", bound=Fit)


def fit_model(model: type[F], function: Callable[..., F], arguments: Mapping[str, Any]) -> F:
    """Answer a user's call of `function`; `arguments` are its ``locals()`` on entry."""
    request = make_request(function, arguments)
    if request.is_partitioned and not model.takes_partitions:
        raise needs_memory()
    return model.estimate(request)


def make_request(function: Callable[..., object], arguments: Mapping[str, Any]) -> Request:
    signature, defaults = _parameters(function)
    given = {
        name: value
        for name, default in zip(signature, defaults, strict=True)
        if (value := arguments[name]) is not default
    }
    frame = user_frame()[0]
    call = capture_call(function.__name__, signature, given, quoted=QUOTED, frame=frame)
    kept = {name: arguments[name] for name in signature if name != "scope"}
    return Request(call, kept, checked_scope(arguments.get("scope"), frame))


def checked_scope(scope: object, caller: object) -> Any:
    if scope is not None and not isinstance(scope, Mapping):
        raise ArgumentError(f"'scope' must be a dict of variables, not {type(scope).__name__}")
    return caller if scope is None else scope


@cache
def _parameters(function: Callable[..., object]) -> tuple[tuple[str, ...], tuple[object, ...]]:
    parameters = inspect.signature(function).parameters
    return tuple(parameters), tuple(parameter.default for parameter in parameters.values())
