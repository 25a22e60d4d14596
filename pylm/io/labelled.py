"""Read the files of Stata and SPSS, whose value labels become factors."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd

from pylm.io.faults import ReadError
from pylm.io.names import row_index
from pylm.io.sources import Source, check_format, naming, read_bytes
from pylm.printing.labels import label_text
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.values.coercion import recode
from pylm.rlang.values.kinds import Factor


def read_dta(
    file: Source, encoding: str | None = None, *, convert_factors: bool = True
) -> pd.DataFrame:
    """Read a Stata file, as ``as_factor(read_dta(file))`` does in R's haven. Needs pyreadstat.

    Parameters
    ----------
    file : str, path or open file
        A ``.dta`` file.
    encoding : str, optional
        The encoding of its text, if the file gives a wrong one.
    convert_factors : bool
        Whether a column with value labels becomes an unordered factor. Its levels are in the
        order of their codes, and a code without a label stands for itself.

    Returns
    -------
    pandas.DataFrame
        Dates are datetimes, and every kind of missing value is NaN.

    Examples
    --------
    >>> from io import BytesIO
    >>> file = BytesIO()
    >>> ToothGrowth.to_stata(file, write_index=False)
    >>> rprint(levels(read_dta(BytesIO(file.getvalue()))["supp"]))
    [1] "OJ" "VC"
    """
    with naming(file):
        return labelled_frame(read_bytes(file), "Stata", encoding, convert_factors)


def read_sav(
    file: Source, encoding: str | None = None, *, convert_factors: bool = True
) -> pd.DataFrame:
    """Read an SPSS file, as ``as_factor(read_sav(file))`` does in R's haven. Needs pyreadstat.

    Parameters
    ----------
    file : str, path or open file
        A ``.sav`` or ``.zsav`` file.
    encoding : str, optional
        The encoding of its text, if the file gives a wrong one.
    convert_factors : bool
        Whether a column with value labels becomes an unordered factor. Its levels are in the
        order of their codes, and a code without a label stands for itself.

    Returns
    -------
    pandas.DataFrame
        Dates are datetimes, and the values that the file declares missing are NaN.

    Examples
    --------
    >>> import pyreadstat, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     labels = {"am": {0: "automatic", 1: "manual"}}
    ...     pyreadstat.write_sav(mtcars, f"{folder}/cars.sav", variable_value_labels=labels)
    ...     rprint(levels(read_sav(f"{folder}/cars.sav")["am"]))
    [1] "automatic" "manual"
    """
    with naming(file):
        return labelled_frame(read_bytes(file), "SPSS", encoding, convert_factors)


def labelled_frame(
    data: bytes, format: str, encoding: str | None = None, convert_factors: bool = True
) -> pd.DataFrame:
    """The frame in the bytes of a "Stata" or an "SPSS" file."""
    check_format(data, format)
    try:
        import pyreadstat
    except ImportError:
        raise ReadError(
            f"reading {format} files needs pyreadstat: pip install pyreadstat"
        ) from None
    read: Any = pyreadstat.read_dta if format == "Stata" else pyreadstat.read_sav
    try:
        frame, about = read(io.BytesIO(data), encoding=encoding, dates_as_pandas_datetime=True)
    except MemoryError:
        raise
    except Exception as error:  # pyreadstat's errors have no base, and not all are exported.
        raise ReadError(f"it cannot be read as {format}: {error}") from None
    columns = {}
    for name, column in frame.items():
        # As in R, every number is a double. Whole numbers with gaps arrive as objects.
        is_whole = pd.api.types.infer_dtype(column) in ("integer", "empty")
        column = column.astype(float) if is_whole else column
        labels = about.variable_value_labels.get(name) if convert_factors else None
        columns[name] = _as_factor(column, labels or {})
    return pd.DataFrame(columns, index=row_index(len(frame)), copy=False)


def _as_factor(column: "pd.Series[Any]", labels: Mapping[Any, str]) -> Any:
    # Among numbers, a code that is text labels one of Stata's kinds of missing value.
    is_text = column.dtype == "str"
    labels = {code: label for code, label in labels.items() if isinstance(code, str) == is_text}
    if not labels or column.dtype.kind == "M":
        return column.array
    values = pd.Index(sorted({*labels, *column.dropna().unique()}))
    names = tuple(labels[value] if value in labels else label_text(value) for value in values)
    levels = tuple(dict.fromkeys(names))
    return to_python(Factor(recode(values.get_indexer(pd.Index(column)), names, levels), levels))
