"""What FILE and NEW stand for: a file, standard input, many files or a bundled data set."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pylm import datasets
from pylm.cli.arguments import UsageError
from pylm.errors import did_you_mean
from pylm.io.faults import ReadError
from pylm.io.folders import list_parts, names_many
from pylm.io.names import keep_columns
from pylm.io.tables import read_table

_EXTENSIONS = re.compile(r"(?i)(?<=.)(\.[a-z]\w*)?(\.(gz|bz2|xz|zip))?$")
# These describe one file's layout, or were settled by reading it.
_NOT_FOR_NEW_ROWS = ("skip", "nrows", "sheet", "colClasses")
_SECONDS_BEFORE_PROGRESS = 0.5


class Input(NamedTuple):
    """`data` is a pandas or Dask frame, `like` a pandas one, and `name` is for the Call line."""

    data: Any
    like: pd.DataFrame
    name: str

    def in_memory(self) -> pd.DataFrame:
        if isinstance(self.data, pd.DataFrame):
            return self.data
        whole: pd.DataFrame = self.data.compute()
        return whole.reset_index(drop=True)

    def progress(self) -> AbstractContextManager[Any]:
        """Shows how far each pass over many files has come, if someone is watching."""
        if isinstance(self.data, pd.DataFrame) or not sys.stderr.isatty():
            return nullcontext()
        from dask.diagnostics.progress import ProgressBar

        return ProgressBar(_SECONDS_BEFORE_PROGRESS, out=sys.stderr)  # type: ignore[no-untyped-call]


def load(sources: Sequence[str], names: Collection[str], options: Mapping[str, Any]) -> Input:
    """The columns that `names` mean, or all of them if one is the dot."""
    if not sources and sys.stdin.isatty():
        raise UsageError("FILE is missing: give a file, or a data set such as mtcars")
    source, wanted, keep_others = next(iter(sources), "-"), set(names) - {"."}, "." in names
    if len(sources) > 1 or names_many(source):
        for missing in (s for s in sources[1:] if not (names_many(s) or os.path.exists(s))):
            raise UsageError(f"there is no file '{missing}'; a formula with spaces needs quotes")
        from pylm.partitions.files import read_partitions

        files = list_parts(sources)
        folder = os.path.commonpath([Path(file).absolute().parent for file in files])
        return Input(*read_partitions(files, wanted, keep_others, **options), Path(folder).name)
    frame = _read(source, wanted, keep_others, options)
    name = "stdin" if source == "-" else _EXTENSIONS.sub("", Path(source).name, count=1)
    return Input(frame, frame, name)


def load_new_rows(
    source: str, names: Collection[str], fitted: Input, options: Mapping[str, Any]
) -> pd.DataFrame:
    """Rows to predict, whose columns mean what they did in the `fitted` data."""
    shared = {name: value for name, value in options.items() if name not in _NOT_FOR_NEW_ROWS}
    shared |= {"like": fitted.like, "keeps_empty_rows": True}
    files = list_parts([source])
    try:
        frames = [_read(file, names, False, shared) for file in files]
    except ReadError as error:
        raise error.without(*_NOT_FOR_NEW_ROWS) from None
    for file, frame in zip(files, frames, strict=True):
        for name in sorted(set(names).intersection(fitted.like).difference(frame)):
            hint = did_you_mean(name, frame.attrs["header"])
            raise ReadError(f"{file}: there is no column '{name}' to predict from{hint}")
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def _read(
    source: str, wanted: Collection[str], keep_others: bool, options: Mapping[str, Any]
) -> pd.DataFrame:
    if not os.path.exists(source):
        if source in dir(datasets):
            if options and "like" not in options:
                raise UsageError(f"{source} is a bundled data set, so it takes no reading options")
            return keep_columns(getattr(datasets, source), wanted, keep_others)
        if source.isidentifier() and (
            hint := did_you_mean(source, [*dir(datasets), *os.listdir()])
        ):
            raise ReadError(f"there is no file or data set '{source}'{hint}")
    return read_table(source, wanted=wanted, keep_others=keep_others, **options)
