"""Get at a source's bytes, and at its text as UTF-8."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

from pylm.errors import did_you_mean
from pylm.io.options import ReadError, ReadOptions, name_the_encoding

Source = str | os.PathLike[str] | IO[str] | IO[bytes]

_BLOCK_BYTES = 1 << 18
_DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    rb"\x1f\x8b": gzip.decompress,
    rb"BZh\d1AY": bz2.decompress,
    rb"\xfd7zXZ": lzma.decompress,
}
# Code pages cannot be told apart by the few accents in a table, so only the commonest is tried.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_OTHER_SCRIPT = re.compile(r"[^\x00-\x7f\xa0]{4}")
# R's write.table puts a backslash before a quote inside text, where CSV doubles it.
_ESCAPED_QUOTE = re.compile(rb'\\"\w')
_NAME_THE_ENCODING = name_the_encoding("cp1251")


@dataclass(frozen=True)
class Content:
    """A file's bytes: left on disk where they need no change, else held in memory."""

    data: Path | bytes

    def open(self) -> IO[bytes]:
        return self.data.open("rb") if isinstance(self.data, Path) else io.BytesIO(self.data)

    def for_arrow(self) -> Any:
        """An open file that Arrow's threads can read without calling into Python."""
        import pyarrow

        is_path = isinstance(self.data, Path)
        return pyarrow.OSFile(str(self.data)) if is_path else pyarrow.BufferReader(self.data)

    def read(self, size: int = -1) -> bytes:
        with self.open() as file:
            return file.read(size)

    def blocks(self) -> Iterator[bytes]:
        """The bytes in runs of whole lines."""
        with self.open() as file:
            while block := file.read(_BLOCK_BYTES):
                yield block + file.readline()

    @property
    def format(self) -> Literal["parquet", "workbook", "zip", "text"]:
        start = self.read(4)
        if start == b"PK\x03\x04":
            with self.open() as file, zipfile.ZipFile(file) as archive:
                is_workbook = {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
            return "workbook" if is_workbook else "zip"
        if start == b"\xd0\xcf\x11\xe0":
            return "workbook"
        return "parquet" if self.read(5) == b"PAR1\x15" else "text"


def open_source(source: Source) -> Content:
    """The content of a path, an open file or standard input ("-"), out of its compression."""
    content = _fetch(source)
    try:
        for signature, decompress in _DECOMPRESSORS.items():
            if re.match(signature, content.read(8)):
                return Content(decompress(content.read()))
        return _unzip(content) if content.format == "zip" else content
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise ReadError(f"the file cannot be opened or unpacked: {error}") from None


def _fetch(source: Source) -> Content:
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "read"):
            raise ReadError(f"a path or an open file is needed, not a {type(source).__name__}")
        data = source.read()
        return Content(data.encode() if isinstance(data, str) else data)
    if source == "-":
        return Content(sys.stdin.buffer.read())
    if re.match(r"\w[\w+]+://", os.fspath(source)):
        raise ReadError("only local files are read, not URLs; download it first")
    path = Path(os.path.expanduser(source)).absolute()
    try:
        # A pipe can be read only once.
        return Content(path if path.is_file() else path.read_bytes())
    except FileNotFoundError:
        neighbours = (other.name for other in path.parent.glob("*"))
        raise ReadError(f"there is no such file{did_you_mean(path.name, neighbours)}") from None
    except OSError as error:
        raise ReadError(f"it cannot be opened: {error.strerror}") from None


def _unzip(content: Content) -> Content:
    with content.open() as file, zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
        if len(names) != 1:
            raise ReadError(f"the archive holds {len(names)} files; unpack the one to read")
        if archive.getinfo(names[0]).flag_bits & 1:
            raise ReadError("the archive is locked with a password; unpack it first")
        return Content(archive.read(names[0]))


def as_utf8(content: Content, options: ReadOptions) -> Content:
    """The text in UTF-8. Skipped lines and comments are blanked, so lines keep their numbers."""
    encoding = options.fileEncoding or _detect_encoding(content)
    start = content.read(_BLOCK_BYTES // 8)
    escapes_quotes = _ESCAPED_QUOTE.search(start) is not None
    needs_edits = options.skip or options.comment_char or escapes_quotes
    if encoding in ("ascii", "utf-8") and not (needs_edits or re.search(rb"\r[^\n]|\0", start)):
        return content
    try:
        codec = re.sub("(?i)-bom$", "", encoding)
        text = io.TextIOWrapper(content.open(), codec)
        with text:
            decoded = text.read().removeprefix("\ufeff").replace("\0", "")
    except LookupError:
        raise ReadError(f"there is no encoding '{encoding}'") from None
    except UnicodeError:
        raise ReadError(f"the text is not in {encoding}", _NAME_THE_ENCODING) from None
    guessed_code_page = not options.fileEncoding and not encoding.startswith("utf")
    if guessed_code_page and _OTHER_SCRIPT.search(decoded):
        raise ReadError("the text is neither Unicode nor Western European", _NAME_THE_ENCODING)
    if escapes_quotes:
        decoded = decoded.replace('\\"', '""')
    if options.skip:
        decoded = "\n" * options.skip + "".join(decoded.split("\n", options.skip)[options.skip :])
    if options.comment_char:
        decoded = re.sub(rf'("[^"]*")|{re.escape(options.comment_char)}.*', r"\1", decoded)
    return Content(decoded.encode())


def _detect_encoding(content: Content) -> str:
    telling = next((part for part in content.blocks() if not part.isascii() or b"\0" in part), None)
    if telling is None:
        return "ascii"
    import chardet

    found = chardet.detect(telling, include_encodings=_ENCODINGS, max_bytes=len(telling))
    return (found["encoding"] or "utf-8").lower()
