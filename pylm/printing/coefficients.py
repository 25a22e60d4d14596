"""The one printer of coefficient and ANOVA tables: R's ``printCoefmat``."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.printing.labels import label_texts, row_labels
from pylm.printing.matrices import layout_columns
from pylm.printing.numbers import format_number, format_numbers, format_pvalues, r_round, zapsmall
from pylm.printing.text import escape, join_lines, pad_all, strwrap
from pylm.settings import current

_STAR_BOUNDS = (0.001, 0.01, 0.05, 0.1)
_STARS = ("***", "**", "*", ".", " ")


def format_coefficients(
    table: pd.DataFrame,
    digits: int | None = None,
    signif_stars: bool | None = None,
    *,
    cs_ind: Sequence[int] | None = None,
    tst_ind: Sequence[int] | None = None,
    zap_ind: Sequence[int] = (),
    has_pvalue: bool | None = None,
    na_print: str = "NA",
    undefined: ArrayLike | None = None,
) -> str:
    """R's text for a table of estimates, test statistics and p-values.

    The arguments are those of ``printCoefmat``, but columns count from 0: `cs_ind` are estimates
    and standard errors, `tst_ind` statistics, and `zap_ind` columns whose tiny values are noise.
    A NaN prints as `na_print`, except that it prints as "NaN" where the mask `undefined`
    (broadcast to the table's shape) is true.
    """
    settings = current()
    digits = digits or max(3, settings.digits - 2)
    dig_tst = max(1, min(5, digits - 1))
    names = label_texts(table.columns)
    if has_pvalue is None:
        has_pvalue = len(names) >= 4 and names[-1].startswith(("Pr(", "p-v"))
    values = table.to_numpy(dtype=float, na_value=np.nan, copy=True).T
    count = len(names) - has_pvalue
    tst_ind = [count - 1] if tst_ind is None else tst_ind
    cs_ind = range(count - len(tst_ind)) if cs_ind is None else cs_ind
    for column in zap_ind:
        values[column] = zapsmall(values[column], digits)

    cells = np.empty(values.shape, dtype=object)
    cells[:count] = _format_columns(values[:count], list(cs_ind), list(tst_ind), digits, dig_tst)
    if has_pvalue:
        cells[-1] = format_pvalues(values[-1], dig_tst)
    missing = np.isnan(values)
    cells[missing] = na_print
    if undefined is not None:
        mask = np.broadcast_to(np.asarray(undefined, dtype=bool), table.shape)
        cells[missing & mask.T] = "NaN"

    columns, legend = cells.tolist(), ""
    signif_stars = settings.show_signif_stars if signif_stars is None else signif_stars
    if has_pvalue and signif_stars and (values[-1] < _STAR_BOUNDS[-1]).any():
        columns.append(pad_all(map(stars, values[-1].tolist())))
        names.append("")
        legend = stars_legend()
    rows = [escape(row) for row in row_labels(table.index)]
    return layout_columns(columns, rows, names) + legend


def _format_columns(
    values: NDArray[np.float64],
    estimates: list[int],
    statistics: list[int],
    digits: int,
    statistic_decimals: int,
) -> NDArray[np.object_]:
    cells = np.empty(values.shape, dtype=object)
    for group, decimals in (
        (estimates, _estimate_decimals(values[estimates], digits)),
        (statistics, statistic_decimals),
    ):
        if group:
            texts = format_numbers(r_round(values[group], decimals), digits)
            cells[group] = np.array(texts, dtype=object).reshape(len(group), -1)
    for column in set(range(len(values))).difference(estimates, statistics):
        cells[column] = format_numbers(values[column], digits)

    # Only a statistic may be rounded to zero.
    lost = np.isfinite(values) & (values != 0)
    lost[statistics] = False
    lost[lost] = [float(text) == 0 for text in cells[lost]]
    if lost.any():
        cells[lost] = format_numbers(values[lost], max(1, digits - 1))
    return cells


def _estimate_decimals(estimates: NDArray[np.float64], digits: int) -> int:
    """The decimals that give the smallest estimate or standard error its `digits` digits."""
    sizes = np.abs(estimates[np.isfinite(estimates) & (estimates != 0)])
    power = math.floor(math.log10(sizes.min())) if sizes.size else 0
    return max(1, digits - 1 - power)


def stars(pvalue: float) -> str:
    """R's significance code for a p-value."""
    return "" if math.isnan(pvalue) else _STARS[bisect_left(_STAR_BOUNDS, pvalue)]


def stars_legend() -> str:
    """The key to the significance codes, wrapped at the width."""
    width = current().width
    ends = zip(_STARS, (*_STAR_BOUNDS, 1), strict=True)
    legend = format_number(0) + "".join(f" ‘{code}’ {format_number(end)}" for code, end in ends)
    pieces = [legend] if width >= len(legend) else strwrap(legend, width - 2, prefix="  ")
    # R fills these lines by bytes, with an allowance for the curly quotes.
    room = width + 4 + max(len(piece.encode()) - len(piece) for piece in pieces)
    lines = ["---\nSignif. codes:  "]
    for piece in pieces:
        if len((lines[-1] + piece).encode()) > room:
            lines.append("")
        lines[-1] += piece
    return join_lines(lines)
