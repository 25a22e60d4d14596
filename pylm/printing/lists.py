"""Printing any value: this picks the layout for its type, and lays out lists itself."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_scalar

from pylm.errors import ArgumentError
from pylm.printing.frames import format_frame
from pylm.printing.labels import label_text, printed_attributes
from pylm.printing.matrices import format_matrix
from pylm.printing.report import Report
from pylm.printing.tables import format_table, is_table
from pylm.printing.vectors import format_vector
from pylm.printing.words import name_text


@dataclasses.dataclass(frozen=True)
class Style:
    """The arguments of R's ``print``. They apply to every member of a list."""

    digits: int | None = None
    signif_stars: bool | None = None
    quote: bool = True
    right: bool | None = None
    row_names: bool = True


def format_list(members: Mapping[Any, Any], digits: int | None = None) -> str:
    """R's text for a named list: a ``$name`` block for each member. None is NULL."""
    return format_value(members, Style(digits))


def format_value(value: Any, style: Style, path: str = "") -> str:
    """R's text for a report or a value.

    For a member of a list, `path` is the heading that R prints above it, such as ``$a[[2]]``.
    """
    if value is None:
        return "NULL\n"
    if isinstance(value, Report):
        return value.render(style.digits, style.signif_stars)
    if isinstance(value, pd.DataFrame):
        if style.row_names and is_table(value):
            return format_table(value, style.digits)
        right = style.right is not False
        text = format_frame(value, style.digits, row_names=style.row_names, right=right)
        for name, attribute in printed_attributes(value).items():
            tag = f'attr(,"{name}")'
            text += f"{tag}\n{format_value(attribute, style, tag)}"
        return text
    if isinstance(value, Mapping):
        tags = (f"${name_text(label_text(name))}" for name in value)
        return _format_members(tags, value.values(), style, path)
    if isinstance(value, list | tuple) and not all(map(is_scalar, value)):
        tags = (f"[[{number}]]" for number in range(1, len(value) + 1))
        return _format_members(tags, value, style, path)
    if is_scalar(value):
        value = [value]
    elif isinstance(value, pd.Index):
        value = value.to_flat_index().array
    elif not isinstance(value, list | tuple | range | pd.Series | ExtensionArray):
        return _format_array(value, style, path)
    return format_vector(value, style.digits, quote=style.quote)


def _format_array(value: Any, style: Style, path: str) -> str:
    """R's text for a NumPy array, or for an object from a library such as Polars or Arrow."""
    if hasattr(value, "to_pandas"):
        converted = value.to_pandas()
        return format_value(converted.array if converted.ndim == 1 else converted, style, path)
    if not hasattr(value, "__array__"):
        raise ArgumentError(f"R has no way to print a {type(value).__name__}; use print()")
    array = np.atleast_1d(np.asarray(value))
    if array.dtype.names:
        return format_value(pd.DataFrame(array.ravel()), style, path)
    if np.ma.is_masked(value):
        array = np.where(value.mask, None, array)  # type: ignore[call-overload]
    if array.ndim == 1:
        return format_vector(array, style.digits, quote=style.quote)
    if array.ndim > 2:
        raise ArgumentError(f"cannot print an array of {array.ndim} dimensions; print its slices")
    return format_matrix(array, digits=style.digits, quote=style.quote, right=bool(style.right))


def _format_members(tags: Iterable[str], members: Iterable[Any], style: Style, path: str) -> str:
    headed = zip((path + tag for tag in tags), members, strict=True)
    blocks = (f"{heading}\n{format_value(member, style, heading)}\n" for heading, member in headed)
    return "".join(blocks) or "list()\n"
