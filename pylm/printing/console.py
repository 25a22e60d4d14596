"""R's ``print``."""

from pylm.printing.lists import Style, format_value
from pylm.printing.streams import printable
from pylm.settings import whole_number


def rprint(
    x: object,
    digits: int | None = None,
    signif_stars: bool | None = None,
    *,
    quote: bool = True,
    right: bool | None = None,
    row_names: bool = True,
) -> None:
    """Print a report or a value as R's ``print`` would.

    Parameters
    ----------
    x : object
        A fit, summary or other report; a number, string or list; or a NumPy or pandas object.
        A Series prints as a named vector, a dict as a list, None as NULL and NaN as NA. Rows
        that have no labels are numbered from 1. Numbers whose rows and columns both have a title,
        as from ``pd.crosstab``, print as R's ``table``, or with a MultiIndex as its ``ftable``.
    digits : int, optional
        Significant digits, from 1 to 22. The default follows ``options(digits=)``; as in R, most
        reports show a few fewer.
    signif_stars : bool, optional
        Whether a report marks its p-values with significance codes. The default follows
        ``options(show_signif_stars=)``.
    quote : bool, default True
        Whether strings in vectors and matrices stand in quotation marks.
    right : bool, optional
        Whether text is aligned to the right. By default it is in a data frame, and is not in
        a matrix.
    row_names : bool, default True
        Whether a data frame shows its row names.

    Returns
    -------
    None
        The text goes to standard output.

    Examples
    --------
    >>> rprint(np.array([1.5, 22.25, np.nan]))
    [1]  1.50 22.25    NA
    >>> rprint(cars.head(2))
      speed dist
    1     4    2
    2     4   10
    >>> rprint(np.pi, digits=3)
    [1] 3.14
    """
    if digits is not None:
        digits = whole_number("digits", digits)
    print(printable(format_value(x, Style(digits, signif_stars, quote, right, row_names))), end="")
