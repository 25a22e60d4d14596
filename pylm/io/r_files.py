"""Read the files of R's ``saveRDS`` and ``save``.

The rdata package parses them into a tree, and this module makes pandas and NumPy objects of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import did_you_mean, warn
from pylm.io.faults import ReadError, Remedy
from pylm.io.names import row_index
from pylm.io.numbers import integers_with_gaps
from pylm.io.sources import Source, check_format, format_of, naming, read_bytes
from pylm.printing.labels import label_text, matrix_frame
from pylm.printing.times import SECONDS_IN
from pylm.rlang.functions.contrasts import CONTRASTS
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.values.kinds import Factor, Matrix
from pylm.syntax.names import column_names

_PERIOD_SECONDS = {"minute": 60, "hour": 3600, "day": 86400, "month": 2629800, "year": 31557600}
# rdata has no error of its own, so a damaged file can fail in any of these ways.
_DAMAGE = (
    ValueError,
    TypeError,
    AttributeError,
    LookupError,
    RuntimeError,
    AssertionError,
    EOFError,
    OverflowError,
)
_NO_INTEGER64 = np.iinfo(np.int64).min


def readRDS(file: Source) -> Any:
    """Read the object that R's ``saveRDS`` wrote.

    Parameters
    ----------
    file : str, path or open file
        An ``.rds`` file.

    Returns
    -------
    object
        A data frame or a tibble is a ``pandas.DataFrame``, whose factors keep their levels and
        contrasts, and whose dates are datetimes. A vector is an array, a Series if it has names, or
        a plain value if it has one element. A matrix is an array, or a DataFrame if it has names. A
        list is a dict if its elements have distinct names, and otherwise a list. Code, such as a
        function or a formula, is None.

    Examples
    --------
    >>> import rdata, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rdata.write_rds(f"{folder}/doses.rds", np.array([0.5, 1, 2]))
    ...     rprint(readRDS(f"{folder}/doses.rds"))
    [1] 0.5 1.0 2.0
    """
    with naming(file):
        return _read(read_bytes(file), "RDS")


def load(file: Source) -> dict[str, Any]:
    """Read the objects that R's ``save`` wrote. Unlike R's, it sets no variables.

    Parameters
    ----------
    file : str, path or open file
        An ``.RData`` or ``.rda`` file.

    Returns
    -------
    dict
        The objects by name, each as `readRDS` would give it.

    Examples
    --------
    >>> import rdata, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rdata.write_rda(f"{folder}/trial.RData", {"dose": 0.5, "drug": "aspirin"})
    ...     load(f"{folder}/trial.RData")
    {'dose': 0.5, 'drug': 'aspirin'}
    """
    with naming(file):
        return _read(read_bytes(file), "RData") or {}


def r_frame(data: bytes, name: int | str | None) -> pd.DataFrame:
    """The one data frame in either kind of file, or the one that has this name."""
    found = _read(data, format_of(data))
    objects = found if isinstance(found, dict) else {"unnamed": found}
    frames = {key: value for key, value in objects.items() if isinstance(value, pd.DataFrame)}
    if not frames:
        raise ReadError("it holds no data frame")
    if name in frames or (name is None and len(frames) == 1):
        return frames[name] if name in frames else frames.popitem()[1]
    cause = f"it holds the data frames {', '.join(map(repr, frames))}"
    if name is not None:
        raise ReadError(f"{cause}, and no {name!r}{did_you_mean(str(name), map(str, frames))}")
    raise ReadError(cause, Remedy("sheet", next(iter(frames)), "or another"))


def _read(data: bytes, format: str) -> Any:
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    check_format(data, format)
    # rdata's own versions of these two cut 5:1 short and spell numbers otherwise than R.
    compact = {b"compact_intseq": _integer_sequence, b"deferred_string": _deferred_strings}
    try:
        tree = parse_data(
            data,
            altrep_constructor_dict={**DEFAULT_ALTREP_MAP, **compact},
            extension=f".{format.lower()}",
        )
        return _Converter(tree.extra.encoding or "utf-8").convert(tree.object)
    except _DAMAGE as error:
        raise ReadError(
            f"it is damaged, or holds what cannot be read, such as a fitted glm ({error});"
            " in R, save the data alone"
        ) from None


def _integer_sequence(state: Any) -> tuple[Any, Any]:
    length, start, step = map(int, state.value)
    return replace(state.info, type=type(state.info.type).INT), start + step * np.arange(length)


def _deferred_strings(state: Any) -> tuple[Any, Any]:
    """The result of ``as.character`` on numbers, which R stores as the numbers."""
    numbers = state.value[0]
    texts = [None if pd.isna(each) else label_text(each) for each in numbers.value.tolist()]
    return replace(numbers.info, type=type(numbers.info.type).STR), texts


@dataclass(frozen=True)
class _Converter:
    """Turns rdata's nodes into Python objects. Unmarked text is in the writer's `encoding`."""

    encoding: str

    def convert(self, node: Any) -> Any:
        node = node.referenced_object or node
        kind = node.info.type.name
        if kind == "LIST":
            return {name: self.convert(item) for name, item in self._pairs(node)}
        if kind not in ("LGL", "INT", "REAL", "CPLX", "STR", "VEC"):
            return None
        attributes = dict(self._pairs(node.attributes))
        names = self._strings(attributes.get("names"))
        if "data.frame" in self._strings(attributes.get("class")):
            return self._frame(node, attributes)
        if kind == "VEC":
            items = [self.convert(item) for item in node.value]
            is_named = len(set(names) - {"", None}) == len(items) > 0
            return dict(zip(names, items, strict=True)) if is_named else items
        values = self._vector(node, attributes)
        if "dim" in attributes:
            shape = attributes["dim"].value
            labels = attributes["dimnames"].value if "dimnames" in attributes else ()
            labels = [self._strings(each) or None for each in labels]
            if len(shape) > 1:
                plain = pd.Series(values)
                plain = plain.astype(float) if plain.dtype in ("Int64", "boolean") else plain
                array = plain.to_numpy(copy=True).reshape(shape, order="F")
                return matrix_frame(array, *labels) if len(labels) == 2 else array
            names = (labels[0] or []) if labels else []
        if names:
            return pd.Series(values, names)
        is_single = len(values) == 1 and not isinstance(values, pd.Categorical)
        return pd.Series(values).tolist()[0] if is_single else values

    def _pairs(self, node: Any) -> Iterator[tuple[Any, Any]]:
        """The names and nodes of a pairlist."""
        while node is not None and node.info.type.name == "LIST":
            tag = node.tag and (node.tag.referenced_object or node.tag)
            yield tag and self._string(tag.value), node.value[0]
            node = node.value[1]

    def _string(self, node: Any) -> str | None:
        if node is None or isinstance(node, str):
            return node
        # The flags mark Latin-1 and UTF-8.
        encoding = "cp1252" if node.info.gp & 4 else "utf-8" if node.info.gp & 8 else self.encoding
        return None if node.value is None else str(node.value, encoding, "backslashreplace")

    def _strings(self, node: Any) -> list[Any]:
        is_text = node is not None and node.info.type.name == "STR"
        return list(map(self._string, node.value)) if is_text else []

    def _vector(self, node: Any, attributes: dict[str, Any]) -> Any:
        if node.info.type.name == "STR":
            return pd.array(self._strings(node), dtype="str")
        classes = self._strings(attributes.get("class"))
        values, gaps = np.array(node.value), np.ma.getmaskarray(node.value)
        if "factor" in classes:
            levels = tuple(
                "NA" if each is None else each for each in self._strings(attributes["levels"])
            )
            contrasts = self._contrasts(attributes.get("contrasts"), len(levels))
            places = np.where(gaps, 0, values) - 1
            return to_python(Factor(places, levels, "ordered" in classes, contrasts))
        if values.dtype.kind == "f" and "integer64" not in classes:
            # R's NA is a signalling NaN, of which NumPy would warn in arithmetic.
            values[np.isnan(values)] = np.nan
        if "haven_labelled_spss" in classes:
            low, high = attributes["na_range"].value if "na_range" in attributes else (1, 0)
            codes = attributes["na_values"].value if "na_values" in attributes else ()
            gaps = gaps | np.isin(values, codes) | ((low <= values) & (values <= high))
            values = np.where(gaps, np.nan, values)
        if "Period" in classes:
            values = values + sum(attributes[unit].value * n for unit, n in _PERIOD_SECONDS.items())
        if "Date" in classes or "POSIXct" in classes:
            seconds = values * float(SECONDS_IN["days"] if "Date" in classes else 1)
            seconds[gaps | ~np.isfinite(seconds)] = np.nan
            times = pd.DatetimeIndex(np.rint(seconds * 1e6).astype("datetime64[us]"))
            zone = next(iter(self._strings(attributes.get("tzone"))), None) or "UTC"
            return (times if "Date" in classes else times.tz_localize("UTC").tz_convert(zone)).array
        if "integer64" in classes:
            values = values.view(np.int64)
            gaps = values == _NO_INTEGER64  # As doubles, these would lose digits.
            return pd.arrays.IntegerArray(values, gaps) if gaps.any() else values
        if values.dtype.kind == "i":
            values = values.astype(np.int64)
            return integers_with_gaps(np.where(gaps, np.nan, values)) if gaps.any() else values
        if values.dtype.kind == "b":
            return pd.arrays.BooleanArray(values, gaps) if gaps.any() else values
        return values

    def _contrasts(self, node: Any, levels: int) -> str | Matrix | None:
        """A factor's contrasts: the name of a function, or a matrix with a row for each level."""
        if node is None:
            return None
        if (names := self._strings(node)) and names[0] in CONTRASTS:
            return str(names[0])
        attributes = dict(self._pairs(node.attributes))
        if not names and "dim" in attributes and attributes["dim"].value[0] == levels:
            values = np.ma.filled(node.value.astype(float), np.nan).reshape(levels, -1, order="F")
            labels = attributes["dimnames"].value[1] if "dimnames" in attributes else None
            return Matrix(values, tuple(each or "" for each in self._strings(labels)) or None)
        what = f"'{names[0]}'" if names else "which are no plain matrix with a row for each level,"
        warn(f"a factor's contrasts {what} are not read; set them with C()")
        return None

    def _frame(self, node: Any, attributes: dict[str, Any]) -> pd.DataFrame:
        rows = attributes["row.names"]
        if np.ma.is_masked(rows.value):  # R's short form for the rows 1 to n is (NA, -n).
            index = row_index(abs(int(rows.value[1])))
        else:
            labels = pd.Index(self._strings(rows) or rows.value).astype("str")
            index = row_index(len(labels), labels)
        columns: list[tuple[str, Any]] = []
        for name, item in zip(self._strings(attributes.get("names")), node.value, strict=True):
            value = self.convert(item)
            if isinstance(value, list | dict):
                value = [self.convert(each) for each in item.value]
                columns.append((name, np.fromiter(value, object, len(value))))
            elif np.ndim(value) < 2:
                columns.append((name, self._vector(item, dict(self._pairs(item.attributes)))))
            else:
                # A matrix, such as the result of scale(), is spread over columns as R prints it.
                inner = pd.DataFrame(value)
                for number, (label, column) in enumerate(inner.items(), 1):
                    suffix = f".{label if isinstance(label, str) else number}"
                    columns.append((name + suffix * (inner.shape[1] > 1), column.array))
        names = column_names([name or "" for name, _ in columns], check=False)
        arrays = {name: column for name, (_, column) in zip(names, columns, strict=True)}
        return pd.DataFrame(arrays, index=index, copy=False)
