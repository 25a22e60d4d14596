"""The files that a folder or a pattern stands for."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from pylm.io.faults import ReadError


def names_many(source: str) -> bool:
    """Whether `source` is a folder, or a pattern that is not itself the name of a file."""
    path = os.path.expanduser(source)
    is_pattern = glob.escape(path) != path and "://" not in path
    return os.path.isdir(path) or (is_pattern and not os.path.exists(path))


def list_parts(sources: Sequence[str]) -> list[str]:
    """The files that folders, patterns and names stand for, each once."""
    parts: list[str] = []
    for source in sources:
        path = os.path.expanduser(source)
        if not names_many(source):
            parts.append(path)
            continue
        matches = [path] if os.path.isdir(path) else glob.glob(path, recursive=True)
        if not (files := [file for match in matches for file in _data_files(Path(match))]):
            raise ReadError(f"{source}: there are no files with data there")
        parts += sorted(files, key=_in_natural_order)
    return list({os.path.realpath(part): part for part in parts}.values())


def _data_files(path: Path) -> list[str]:
    """Spark and Dask leave empty parts, and notes of their own such as ``_SUCCESS``."""
    if path.is_dir():
        inside = (each for each in path.iterdir() if not each.name.startswith("."))
        return [file for each in inside for file in _data_files(each)]
    is_note = path.name.startswith("_") and path.suffix in ("", ".json")
    return [] if is_note or not path.stat().st_size else [str(path)]


def _in_natural_order(path: str) -> list[str | int]:
    return [int(piece) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", path)]
