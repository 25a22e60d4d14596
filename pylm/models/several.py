"""One call that gives several fits on the same rows: one for each response, or each quantile."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import pandas as pd

from pylm.errors import needs_memory
from pylm.models.fit import Fit
from pylm.printing.labels import matrix_frame


class _Member(Protocol):
    @property
    def coefficients(self) -> pd.Series[float]: ...
    @property
    def residuals(self) -> pd.Series[float]: ...
    @property
    def fitted_values(self) -> pd.Series[float]: ...
    @property
    def df_residual(self) -> int: ...


F = TypeVar("F", bound=_Member)


@dataclass(frozen=True, eq=False, repr=False)
class SeveralFits(Fit, Generic[F]):
    """Its fields have a column for each of `fits`, under `names`."""

    names: tuple[str, ...]
    fits: tuple[F, ...]

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.side_by_side([fit.coefficients for fit in self.fits])

    @property
    def residuals(self) -> pd.DataFrame:
        return self.side_by_side([fit.residuals for fit in self.fits])

    @property
    def fitted_values(self) -> pd.DataFrame:
        return self.side_by_side([fit.fitted_values for fit in self.fits])

    @property
    def df_residual(self) -> int:
        return self.fits[0].df_residual

    def side_by_side(self, columns: list[pd.Series[Any]]) -> pd.DataFrame:
        if not all(isinstance(column, pd.Series) for column in columns):
            raise needs_memory()
        return matrix_frame(np.column_stack(columns), columns[0].index, self.names)
