"""The options that say how to read a file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from pylm.arguments import checked_whole
from pylm.errors import ArgumentError


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_csv`. None leaves a choice to the file."""

    header: bool | None = None
    sep: str | None = None
    quote: str = '"'
    dec: str | None = None
    fill: bool | None = None
    comment_char: str = ""
    row_names: int | str | Sequence[str] | None = None
    col_names: Sequence[str] | None = None
    as_is: bool | Sequence[bool | int | str] | int | str | None = None
    na_strings: str | Sequence[str] | None = None
    colClasses: str | Sequence[str | None] | Mapping[str, str] | None = None
    nrows: int | None = None
    skip: int | None = None
    check_names: bool = True
    strip_white: bool = True
    stringsAsFactors: bool = False
    fileEncoding: str | None = None
    dayfirst: bool | None = None
    sheet: int | str | None = None
    # With no R line to match, the command line also reads dates and grouped thousands.
    for_command_line: bool = False
    # Predictions are matched to their file by position, so there a row of empty cells must count.
    keeps_empty_rows: bool = False
    usual_dec: str | None = None  # a sister file's decimal mark, for where this one shows none

    def __post_init__(self) -> None:
        for name in ("sep", "comment_char"):
            mark = getattr(self, name)
            is_mark = isinstance(mark, str) and re.fullmatch(r"[\t -~]?", mark)
            if not (is_mark or (name == "sep" and mark is None)):
                raise ArgumentError(f"'{name}' must be one ASCII character, not {mark!r}")
        if not isinstance(self.quote, str) or not re.fullmatch("[!-~]*", self.quote):
            raise ArgumentError(f"'quote' must be a string of quote marks, not {self.quote!r}")
        if self.dec is not None and str(self.dec) not in (".", ","):
            raise ArgumentError(f"'dec' must be '.' or ',', not {self.dec!r}")
        if not isinstance(self.header, bool | np.bool_ | None):
            raise ArgumentError("'header' must be True or False; 'skip' passes over lines above it")
        for name in ("skip", "nrows"):
            if (count := getattr(self, name)) is not None:
                object.__setattr__(self, name, checked_whole(name, count, 0, 2**53))

    @property
    def missing(self) -> list[str]:
        """The spellings of NA."""
        return ["NA"] if self.na_strings is None else list(map(str, as_list(self.na_strings)))


def as_list(given: Any) -> list[Any]:
    """An argument that R takes as a vector, of which one value may stand alone."""
    return list(given) if is_list_like(given) else [given]
