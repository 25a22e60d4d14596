"""Get at a source's bytes, their format and their text."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

import pyarrow as pa

from pylm.errors import did_you_mean
from pylm.io.faults import ReadError, Remedy

Source = str | os.PathLike[str] | IO[str] | IO[bytes]

START_BYTES, _START_LINES = 1 << 14, 32
_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "Parquet": rb"PAR1\x15",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "RDS": rb"X\n\0\0\0|B\n[\x02\x03]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n",
    "RData": rb"RD[XAB][23]\r?\n",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SPSS": rb"\$FL[23]",
}
_DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.decompress,
    "bzip2": bz2.decompress,
    "xz": lzma.decompress,
    "zstd": lambda data: pa.input_stream(pa.py_buffer(data), "zstd").read(),
}
# Almost any bytes are Windows-1252. This is how it shows another alphabet, Polish and UTF-8.
_GARBLED = re.compile("[À-ÿ]{4,12}|[a-z][³¹¿][a-z]{2,9}|Ã[¡-¼]")
_READERS = {"RDS": "readRDS", "RData": "load", "Stata": "read_dta", "SPSS": "read_sav"}


def format_of(data: bytes) -> str:
    """What a file's first bytes show it to be."""
    return next((name for name, start in _SIGNATURES.items() if re.match(start, data)), "text")


def check_format(data: bytes, format: str) -> None:
    if (found := format_of(data)) != format:
        reader = _READERS.get(found, "read_csv")
        raise ReadError(f"its format is {found}, not {format}; read it with {reader}()")


def file_start(source: Source) -> tuple[Path | None, bytes]:
    """The path and first lines of a file on disk, whose rest a parser can read by itself."""
    if isinstance(source, str | os.PathLike) and os.path.isfile(path := os.path.expanduser(source)):
        with open(path, "rb") as file:
            return Path(path), first_lines(file)
    return None, b""


def first_lines(file: IO[bytes]) -> bytes:
    return file.read(START_BYTES) + b"".join(islice(file, _START_LINES))


def as_bytes(content: Path | bytes) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Start the message of any fault in reading with the file's name."""
    label = os.fspath(source) if isinstance(source, str | os.PathLike) else "the file"
    label = "standard input" if label == "-" else label
    try:
        yield
    except ReadError as error:
        raise ReadError(f"{label}: {error.cause}", *error.remedies) from None
    except OSError as error:
        raise ReadError(f"{label}: it cannot be opened: {error.strerror or error}") from None


def read_bytes(source: Source) -> bytes:
    """The content of a path, an open file or standard input ("-"), out of its compression."""
    data = _fetch(source)
    try:
        if data.startswith(b"PK\x03\x04"):
            return _unzip(data)
        return _DECOMPRESSORS.get(format_of(data), bytes)(data)
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise ReadError(f"it cannot be unpacked: {error}") from None


def _fetch(source: Source) -> bytes:
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "read"):
            raise ReadError(f"a path or an open file is needed, not a {type(source).__name__}")
        try:
            data = source.read()
            return data.encode() if isinstance(data, str) else data
        except ValueError as error:  # It is closed, or was opened in another encoding.
            raise ReadError(f"it cannot be read: {error}") from None
    if source == "-":
        return sys.stdin.buffer.read()
    if re.match(r"\w[\w+]+://", os.fspath(source)):
        raise ReadError("only local files are read, not URLs; download it first")
    path = Path(os.path.expanduser(source))
    try:
        return path.read_bytes()
    except ValueError as error:
        raise ReadError(f"it cannot be opened: {error}") from None
    except FileNotFoundError:
        neighbours = (other.name for other in path.parent.glob("*"))
        raise ReadError(f"there is no such file{did_you_mean(path.name, neighbours)}") from None


def _unzip(data: bytes) -> bytes:
    """The one file in an archive. A workbook is an archive too, and stays as it is."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
        if "[Content_Types].xml" in names or "mimetype" in names:
            return data
        if len(names) != 1:
            raise ReadError(f"the archive holds {len(names)} files; unpack the one to read")
        if archive.getinfo(names[0]).flag_bits & 1:
            raise ReadError("the archive is locked with a password; unpack it first")
        return archive.read(names[0])


def read_text(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The `plain_text` in the bytes, and the encoding that it was in."""
    from charset_normalizer import from_bytes

    names = [re.sub("(?i)-(bom|sig)$", "", encoding)] if encoding else ["utf_8", "utf_16", "cp1252"]
    # A table has too little prose to score: scoring refuses some Windows text, and garbles some
    # UTF-8. So these settings take the first encoding that fits.
    match = from_bytes(
        data, steps=1, chunk_size=1, threshold=99, cp_isolation=names, preemptive_behaviour=False
    ).best()
    remedy = Remedy("fileEncoding", "cp1251", "or whichever encoding it has")
    if match is None:
        raise ReadError(f"it is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}", remedy)
    if not encoding and match.encoding == "cp1252" and (odd := _GARBLED.search(str(match))):
        raise ReadError(f"it is not UTF-8, and in Windows-1252 it would read '{odd[0]}'", remedy)
    return plain_text(str(match)), match.encoding


def plain_text(text: str) -> str:
    """The text with plain line ends and composed accents, and without NULs."""
    text = unicodedata.normalize("NFC", text).replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
