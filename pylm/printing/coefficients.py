"""Tables of coefficients and of analyses of variance, as R's ``printCoefmat`` prints them."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.floats import Floats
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
    eps_pvalue: float | None = None,
) -> str:
    """R's text for a table of estimates, test statistics and p-values.

    Parameters
    ----------
    table : DataFrame
        The numbers, with their row and column labels.
    digits : int, optional
        Significant digits for most numbers. Statistics get one decimal fewer than this, and
        p-values one digit fewer, but no more than five.
    signif_stars : bool, optional
        Whether to add significance codes, which appear only if a p-value is below 0.1.
    cs_ind, tst_ind : sequence of int, optional
        The columns, counted from 0, of estimates and standard errors, and of test statistics.
        Each set shares one format. By default, p-values aside, the last column is a statistic
        and the rest are estimates. A column in neither set is formatted by itself.
    zap_ind : sequence of int
        The columns in which a value that is tiny beside the largest prints as zero.
    has_pvalue : bool, optional
        Whether the last column holds p-values. By default it does if there are at least four
        columns and its name starts with "Pr(" or "p-v".
    na_print : str
        The text for a missing value.
    undefined : array_like of bool, optional
        Where a NaN is R's NaN, which prints as "NaN", and not a missing value. It is broadcast
        to the shape of the table.
    eps_pvalue : float, optional
        The p-value below which a bound is printed in its place.

    Returns
    -------
    str
        The table, and the legend if there are significance codes.
    """
    settings = current()
    digits = digits or max(3, settings.digits - 2)
    test_digits = min(max(digits - 1, 1), 5)
    names, values = label_texts(table.columns), table.to_numpy(dtype=float, copy=True).T
    if has_pvalue is None:
        has_pvalue = len(names) >= 4 and names[-1].startswith(("Pr(", "p-v"))
    columns = range(len(names) - has_pvalue)
    statistics = list(columns[-1:] if tst_ind is None else tst_ind)
    estimates = list(columns[: len(columns) - len(statistics)] if cs_ind is None else cs_ind)

    for column in zap_ind:
        values[column] = zapsmall(values[column], digits)
    cells = np.empty(values.shape, dtype=object)
    if estimates:
        cells[estimates] = format_estimates(values[estimates], digits)
    if statistics:
        cells[statistics] = _format_together(r_round(values[statistics], test_digits), digits)
    for column in set(columns).difference(estimates, statistics):
        cells[column] = format_numbers(values[column], digits)
    if has_pvalue:
        cells[-1] = format_pvalues(values[-1], test_digits, eps_pvalue)
    missing = np.isnan(values)
    cells[missing] = na_print
    if undefined is not None:
        cells.T[missing.T & np.asarray(undefined, dtype=bool)] = "NaN"

    texts, legend = cells.tolist(), ""
    wants_stars = settings.show_signif_stars if signif_stars is None else signif_stars
    if has_pvalue and wants_stars and (values[-1] < _STAR_BOUNDS[-1]).any():
        texts.append(pad_all(map(stars, values[-1].tolist())))
        names, legend = [*names, ""], stars_legend()
    return layout_columns(texts, [escape(row) for row in row_labels(table.index)], names) + legend


def format_estimates(estimates: Floats, digits: int) -> NDArray[np.object_]:
    """Round to the decimals that give the smallest its `digits` digits, but to at least one."""
    sizes = np.abs(estimates[np.isfinite(estimates)])
    if not sizes.size:
        return np.full(estimates.shape, "", dtype=object)
    smallest = min(filter(None, sizes.tolist()), default=1)
    decimals = digits - 1 - math.floor(math.log10(smallest))
    return _format_together(r_round(estimates, max(1, decimals)), digits)


def _format_together(values: Floats, digits: int) -> NDArray[np.object_]:
    return np.array(format_numbers(values, digits), dtype=object).reshape(values.shape)


def stars(pvalue: float) -> str:
    """R's significance code for a p-value, or nothing for a missing one."""
    return "" if math.isnan(pvalue) else _STARS[bisect_left(_STAR_BOUNDS, pvalue)]


def stars_legend() -> str:
    """The key to the significance codes, on as few lines as the width allows."""
    title, width = "Signif. codes:  ", current().width
    bounds = [format_number(bound, 1) for bound in (0, *_STAR_BOUNDS, 1)]
    key = " ‘{}’ ".join(bounds).format(*_STARS)
    if len(title + key) <= width:
        return join_lines(["---", title + key])
    return join_lines(["---", title, *([key] if len(key) <= width else _wrap_key(key, width))])


def _wrap_key(key: str, width: int) -> list[str]:
    """The key in indented lines. At widths below 23, R sets two short ones side by side.

    It does so if their bytes fit the width plus four, plus the bytes by which any one line
    exceeds its count of characters.
    """
    pieces = strwrap(key, width - 2, prefix="  ")
    room = width + 4 + max(len(piece.encode()) - len(piece) for piece in pieces)
    lines = [""]
    for piece in pieces:
        if len((lines[-1] + piece).encode()) > room:
            lines.append("")
        lines[-1] += piece
    return lines


def standard_errors_line(label: str) -> str:
    """The line by which a report names its covariance; none for the model-based one."""
    return f"Standard errors: {label}\n" if label else ""
