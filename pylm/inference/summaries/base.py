"""What the summary of any fit has."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from pylm.models.fit import Fit
from pylm.printing.record import Record
from pylm.syntax.formulas import Formula


@dataclass(frozen=True, eq=False, repr=False)
class FitSummary(Record):
    """A subclass narrows `fit`, and adds its own fields to `field_names`."""

    field_names: ClassVar[tuple[str, ...]] = ("call", "coefficients")
    fit: Fit
    coefficients: pd.DataFrame

    @property
    def call(self) -> Formula:
        return self.fit.call
