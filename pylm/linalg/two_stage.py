"""Two-stage least squares, and the tests of its instruments.

Every regression among some columns can be run on their triangular factor in place of their rows.
The matrices here are columns of such a factor, so that the rows are read only once.

References
----------
Wooldridge, J. M. (2010). Econometric Analysis of Cross Section and Panel Data, 2nd edition,
    chapters 5 and 6. MIT Press.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pylm.distributions.chi_squared import pchisq, pf
from pylm.floats import Floats
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Layout
from pylm.linalg.reduction import reduce_rows
from pylm.linalg.triangle import Triangle, column_norms, regress

# The factor must keep what the callers' own tests of rank would.
_KEEP_ALL = 1e-13


def compressed(columns: Sequence[Floats] | Floats, weights: Floats | None) -> Floats:
    """A small triangular matrix with the same weighted cross-products as `columns`."""
    *earlier, last = columns
    block = Block(len(last), earlier, responses=[last], weights=weights)
    triangle = reduce_rows(Layout.of_columns(len(earlier)), block, _KEEP_ALL).unshifted()
    bottom = np.append(np.zeros(len(earlier)), triangle.residual_norms)
    return np.vstack([np.hstack([triangle.factor, triangle.effects]), bottom])


class Test(NamedTuple):
    """An F test, or a chi-squared test where `df2` is NaN."""

    statistic: float
    df1: int
    df2: float

    @property
    def p_value(self) -> float:
        if not (self.df1 > 0 and self.statistic >= 0):
            return np.nan
        if np.isnan(self.df2):
            return float(pchisq(self.statistic, self.df1, lower_tail=False))
        return float(pf(self.statistic, self.df1, self.df2, lower_tail=False))


class TwoStage(NamedTuple):
    """The regression of the column `y` on `x`, with instruments `z`, none of which is aliased.

    `first` regresses `x` on `z`, and `second` regresses `y` on the fitted values of that.
    """

    x: Floats
    z: Floats
    y: Floats
    first: Floats
    second: Triangle

    @classmethod
    def of(cls, x: Floats, z: Floats, y: Floats) -> TwoStage:
        first = regress(z, x).coefficients(fill=0.0)
        return cls(x, z, y, first, regress(z @ first, y, column_norms(x)))

    @property
    def projected(self) -> Floats:
        return self.z @ self.first

    @property
    def residuals(self) -> Floats:
        return np.asarray(self.y - self.x @ self.second.coefficients(fill=0.0))

    def weak_instruments(self, endogenous: Sequence[int], df: int) -> list[Test]:
        """Whether the instruments explain each endogenous column beyond the exogenous ones.

        Here and below, `df` is the number of observations less that of any absorbed effects.
        """
        exogenous = np.delete(self.x, endogenous, axis=1)
        return [_f_test(exogenous, self.z, self.x[:, [k]], df) for k in endogenous]

    def wu_hausman(self, endogenous: Sequence[int], df: int) -> Test:
        """Whether the first stage's fitted values explain `y` beyond `x` (Wu 1973)."""
        fitted = self.projected[:, endogenous]
        return _f_test(self.x, np.hstack([self.x, fitted]), self.y, df)

    def sargan(self, observations: int) -> Test:
        """Whether the instruments explain the residuals (Sargan 1958)."""
        residuals, df = self.residuals, self.z.shape[1] - self.x.shape[1]
        explained, total = (
            np.square(v).sum() for v in (regress(self.z, residuals).effects, residuals)
        )
        return Test(observations * explained / total if df and total else np.nan, df, np.nan)


def _f_test(smaller: Floats, larger: Floats, y: Floats, df: int) -> Test:
    before, after = regress(smaller, y), regress(larger, y)
    df1, df2 = after.rank - before.rank, df - after.rank
    with np.errstate(all="ignore"):
        ratio = np.square(before.residual_norms / after.residual_norms)[0]
    return Test(max(ratio - 1, 0) * df2 / df1 if df1 and df2 > 0 else np.nan, df1, df2)
