"""R's ``print``."""

from pylm.printing.lists import Style, format_value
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

    A Series is a named vector, a dict is a list, None is NULL and NaN is NA. A default index is
    numbered from 1. `quote` and `right` set how text shows; `row_names` applies to data frames.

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
    print(format_value(x, Style(digits, signif_stars, quote, right, row_names)), end="")
