"""T tests of every pair of groups."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, DataError, match_choice
from pylm.floats import Floats
from pylm.htests.data_names import written
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import Samples, grouped, read_numbers, read_value
from pylm.htests.multiplicity import METHODS, adjusted_p_values
from pylm.htests.student import mean_difference, two_means
from pylm.htests.tails import read_alternative, t_p_value
from pylm.printing.labels import label_texts, matrix_frame
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_pvalues
from pylm.printing.record import Record
from pylm.results.named import check_paired
from pylm.rlang.values.coercion import as_factor
from pylm.settings import current


@shared_text
def pairwise_t_test(
    x: ArrayLike,
    g: ArrayLike,
    p_adjust_method: str = "holm",
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: str = "two.sided",
    *,
    var_equal: bool = False,
) -> PairwiseTests:
    """Compare the means of every pair of groups, with p-values adjusted for their number.

    Parameters
    ----------
    x, g : array_like
        The values and their groups. Missing values are dropped.
    p_adjust_method : str, default "holm"
        A method of `p_adjust`.
    pool_sd : bool, optional
        Whether all the groups share one standard deviation, as they do unless `paired`.
    paired : bool, default False
        Whether the groups' values pair, in the order of their rows.
    {alternative} It is about the later group less the earlier.
    var_equal : bool, default False
        Without `pool_sd`, whether each pair pools its own two variances.

    Returns
    -------
    PairwiseTests
        It has `p_value`, a lower triangle with the later groups as its rows, `p_adjust_method`,
        `method` and `data_name`.

    Examples
    --------
    >>> rprint(pairwise_t_test(PlantGrowth["weight"], PlantGrowth["group"]).p_value, digits=3)
          ctrl   trt1
    trt1 0.194     NA
    trt2 0.175 0.0134
    """
    adjustment = match_choice("p_adjust_method", p_adjust_method, METHODS)
    alternative = read_alternative(alternative)
    pooled = not paired if pool_sd is None else pool_sd
    if paired and pooled:
        raise ArgumentError("pooling of SD is incompatible with paired tests")
    check_paired(x=x, g=g)
    values = read_numbers("pairwise_t_test", x, "x")
    factor = as_factor(read_value("pairwise_t_test", g, "g"))
    groups = grouped(values, factor, " and ".join(written("pairwise_t_test", x=x, g=g)))
    later, earlier = np.tril_indices(len(groups.levels), -1)
    if pooled:
        method = "t tests with pooled SD"
        sizes, means, squares = groups.moments()
        if not (df := sizes.sum() - len(sizes)) or not squares.any():
            raise DataError("the values do not vary within any group")
        stderrs = np.sqrt(squares.sum() / df * (1 / sizes[later] + 1 / sizes[earlier]))
        tests = [(t, df) for t in (means[later] - means[earlier]) / stderrs]
    else:
        method = "paired t tests" if paired else "t tests with non-pooled SD"
        # Pairs keep their places only while the missing values are still there.
        codes = map(factor.levels.index, groups.levels)
        samples = [values[factor.codes == code] for code in codes] if paired else groups.split()
        for level, sample in zip(groups.levels, samples, strict=True):
            if len(sample) < 2 and not var_equal:
                raise DataError(f"not enough observations: the group '{level}' has only one")
        pairs = zip(later, earlier, strict=True)
        tests = [_t_and_df(samples[i], samples[j], paired, var_equal) for i, j in pairs]
    raw = np.array([t_p_value(alternative, *test) for test in tests])
    table = np.full((len(groups.levels) - 1,) * 2, np.nan)
    table[later - 1, earlier] = adjusted_p_values(raw, adjustment)
    p_values = matrix_frame(table, groups.levels[1:], groups.levels[:-1])
    return PairwiseTests(method, groups.name, p_values, adjustment)


def _t_and_df(x: Floats, y: Floats, paired: bool, var_equal: bool) -> tuple[float, float]:
    found = mean_difference(Samples(x, y, "")) if paired else two_means(x, y, var_equal)
    means, stderr, df = found
    return (means[0] - sum(means[1:])) / stderr, df


@dataclass(frozen=True, eq=False, repr=False)
class PairwiseTests(Record):
    """The result of `pairwise_t_test`: R's ``pairwise.htest``."""

    field_names = "data_name method p_adjust_method p_value"
    method: str
    data_name: str
    p_value: pd.DataFrame
    p_adjust_method: str

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.p_value.to_numpy()
        texts = np.reshape(
            format_pvalues(table, digits or max(1, current().digits - 5)), table.shape
        )
        cells = np.where(np.isnan(table), "-", texts)
        return (
            f"\n\tPairwise comparisons using {self.method} \n\ndata:  {self.data_name} \n\n"
            + layout_matrix(cells, *map(label_texts, self.p_value.axes))
            + f"\nP value adjustment method: {self.p_adjust_method} \n"
        )

    def own_tidy(self, common: object = None) -> pd.DataFrame:
        table = self.p_value
        rows, columns = table.notna().to_numpy().nonzero()
        groups = {"group1": table.index[rows].tolist(), "group2": table.columns[columns].tolist()}
        return pd.DataFrame({**groups, "p.value": table.to_numpy()[rows, columns]})
