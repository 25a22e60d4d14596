"""Read the wanted columns of a Parquet file."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from pylm.io.faults import ReadError
from pylm.io.names import choose_columns


def parquet_header(schema: Any) -> list[str]:
    """The names in an Arrow schema, less those that hold a pandas index."""
    # Labels are stored as text, whatever pandas had.
    return [str(name) for name in schema.empty_table().to_pandas().columns]


def read_parquet(
    source: Path | bytes, wanted: Collection[str] | None, keep_others: bool
) -> pd.DataFrame:
    """As `read_table`, from a path or from the file's bytes."""
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(source if isinstance(source, Path) else pa.BufferReader(source)) as file:
            header = parquet_header(file.schema_arrow)
            chosen = choose_columns(header, header, wanted, keep_others)
            fields = [header[at] for at in chosen.values()]
            table = file.read(list(dict.fromkeys(fields)), use_pandas_metadata=True)
    except (pa.ArrowException, OSError) as error:
        raise ReadError(f"it cannot be read as Parquet: {error}") from None
    frame: pd.DataFrame = table.to_pandas(date_as_object=False).rename(columns=str)
    frame = frame[fields].set_axis(list(chosen), axis="columns")
    frame.attrs = {"header": header}
    return frame
