"""Read many files as one Dask frame: a partition for each text file, or each Parquet row group."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import pyarrow

from pylm.errors import DataError
from pylm.io.columns import class_of
from pylm.io.faults import ReadError
from pylm.io.names import choose_columns
from pylm.io.parquet import parquet_header
from pylm.io.sources import file_start, format_of, naming
from pylm.io.tables import read_table


class Partitions(NamedTuple):
    """A Dask `frame`, and an empty pandas frame `like` it, for `read_table`."""

    frame: Any
    like: pd.DataFrame


def read_partitions(
    files: Sequence[str], wanted: Collection[str], keep_others: bool, **options: Any
) -> Partitions:
    """As `read_table`, lazily. Each column must be in every file, and of one class."""
    try:
        import dask.dataframe
    except ImportError:
        raise DataError('reading many files needs Dask: pip install "dask[dataframe]"') from None

    are_parquet = list(map(_is_parquet, files))
    if any(are_parquet) and not all(are_parquet):
        one, other = (files[are_parquet.index(each)] for each in (True, False))
        raise ReadError(f"{one} is Parquet but {other} is not; pick one kind with a pattern")
    if options.get("nrows") is not None:
        raise ReadError("a number of rows can be set for one file only, not for many")
    if all(are_parquet):
        read, pieces, like = _row_groups(files, wanted, keep_others)
    else:
        read, pieces, like = _text_files(files, wanted=wanted, keep_others=keep_others, **options)
    from_map: Any = dask.dataframe.from_map
    return Partitions(from_map(read, pieces, meta=like.copy(), enforce_metadata=False), like)


def _is_parquet(file: str) -> bool:
    with naming(file):
        return format_of(file_start(file)[1]) == "Parquet"


Plan = tuple[Callable[[Any], pd.DataFrame], Sequence[Any], pd.DataFrame]


def _text_files(files: Sequence[str], /, **options: Any) -> Plan:
    """The first file with a value in a column decides its class."""
    read = partial(_read_part, **options)
    first = read(files[0])
    like = first.iloc[:0].reset_index(drop=True).copy()
    unsettled = [name for name in first if first[name].isna().all()]
    for file in files[1:]:
        if not unsettled:
            break
        later = read(file)
        for name in [name for name in unsettled if name in later and later[name].notna().any()]:
            like[name] = later[name].array[:0]
            unsettled.remove(name)
    for name, column in like.items():
        if class_of(column) == "factor":
            raise ReadError(f"no one file has all the levels of '{name}'; write factor({name})")
    return partial(_read_like, read, like, files[0]), files, like


def _read_part(file: str, /, **options: Any) -> pd.DataFrame:
    try:
        return read_table(file, **options)
    except ReadError as error:
        raise error.without("nrows") from None


def _read_like(
    read: Callable[..., pd.DataFrame], like: pd.DataFrame, first: str, file: str
) -> pd.DataFrame:
    frame = read(file, like=like)
    _check_columns(first, like.columns, file, frame.columns)
    frame.attrs = {}
    return frame[like.columns].reset_index(drop=True)


def _check_columns(
    first: str, expected: Collection[str], file: str, found: Collection[str]
) -> None:
    for name in sorted(set(expected) ^ set(found)):
        having, lacking = (first, file) if name in expected else (file, first)
        raise ReadError(f"{having} has a column '{name}', but {lacking} has none")


def _row_groups(files: Sequence[str], wanted: Collection[str], keep_others: bool) -> Plan:
    import pyarrow.dataset

    try:
        # Folders such as year=2024 hold the values of further columns.
        root = os.path.commonpath([os.path.dirname(os.path.abspath(file)) for file in files])
        paths = [os.path.abspath(file) for file in files]
        dataset = pyarrow.dataset.dataset(paths, partitioning="hive", partition_base_dir=root)
        header = parquet_header(dataset.schema)
        chosen = choose_columns(header, header, wanted, keep_others)
        fields = {name: header[at] for name, at in chosen.items()}
        schema = _shared_schema(dataset, files, list(dict.fromkeys(fields.values())))
        groups = [group for part in dataset.get_fragments() for group in part.split_by_row_group()]
    except (pyarrow.ArrowException, OSError) as error:
        raise ReadError(f"the files cannot be read as Parquet: {error}") from None
    if not (groups := [group for group in groups if group.row_groups[0].num_rows]):
        raise ReadError("the files have no rows")
    read = partial(_read_row_group, schema, fields)
    # A factor's levels are stored with the rows, not in the schema.
    like = _as_frame(groups[0].scanner(schema=schema).head(1), fields).iloc[:0]
    like.attrs = {"header": header}
    return read, groups, like


def _shared_schema(dataset: Any, files: Sequence[str], names: list[str]) -> Any:
    """The types that hold every file's values, such as doubles where only some have integers."""
    fields = {name: dataset.schema.field(name) for name in names}
    parts = list(dataset.get_fragments())
    stored = [name for name in names if name in parts[0].physical_schema.names]
    for file, part in zip(files, parts, strict=True):
        own = part.physical_schema
        _check_columns(files[0], stored, file, set(names) & set(own.names))
        for name in stored:
            both = [pyarrow.schema([each]) for each in (fields[name], own.field(name))]
            try:
                fields[name] = pyarrow.unify_schemas(both, promote_options="permissive")[0]
            except pyarrow.ArrowException:
                raise ReadError(
                    f"column '{name}' is {own.field(name).type} in {file}, but"
                    f" {fields[name].type} in the files before it"
                ) from None
    return pyarrow.schema(fields.values())


def _read_row_group(schema: Any, fields: dict[str, str], group: Any) -> pd.DataFrame:
    try:
        # Dask's own threads keep the cores busy.
        return _as_frame(group.to_table(schema=schema, use_threads=False), fields)
    except (pyarrow.ArrowException, OSError) as error:
        raise ReadError(f"{group.path}: it cannot be read as Parquet: {error}") from None


def _as_frame(table: Any, fields: dict[str, str]) -> pd.DataFrame:
    logical = {pyarrow.bool_(): pd.BooleanDtype()}
    named = table.select(list(fields.values())).rename_columns(list(fields))
    frame: pd.DataFrame = named.to_pandas(
        date_as_object=False, split_blocks=True, types_mapper=logical.get
    )
    return frame
