"""What the user asked to have read."""

import io
import lzma
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Lengths = NDArray[np.int64]
Reading = tuple[Lengths, str]  # and how they were found, in words

NUMBER_MEANINGS = ("lengths", "offsets", "ends")
TEXT_UNITS = ("bytes", "characters")
ARROW_CODECS = {".gz": "gzip", ".bgz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
COMPRESSIONS = (*ARROW_CODECS, ".xz")


class Entries(NamedTuple):
    """What a sparse matrix or a graph gives in place of a Reading: where each entry is."""

    rows: NDArray[Any]
    columns: NDArray[Any]
    shape: tuple[int, int]
    words: str

    def reading(self) -> Reading:
        return np.bincount(self.rows, minlength=self.shape[0]), self.words

    def column_indices(self) -> NDArray[Any]:
        """Row by row, and rising within each, as in CSR."""
        return self.columns[np.lexsort((self.columns, self.rows))]


@dataclass(frozen=True)
class Request:
    """An option that was not given is None."""

    file: Path
    column: str | None = None
    level: int | None = None
    meaning: str | None = None
    missing: str | None = None
    by: str | None = None
    quotes: bool | None = None
    units: bool | None = None
    undirected: bool | None = None
    header: bool | None = None
    indices: bool | None = None
    encoding: str = "utf-8-sig"

    def open_bytes(self) -> IO[bytes]:
        """The file, decompressed if its name says so."""
        suffix = self.file.suffix.lower()
        if suffix == ".xz":
            return lzma.open(self.file)
        stream: Any = pa.input_stream(self.file.open("rb"), ARROW_CODECS.get(suffix))
        return io.BufferedReader(stream)

    def open_text(self) -> IO[str]:
        with io.TextIOWrapper(self.open_bytes(), self.encoding) as stream:
            if "\0" in stream.read(io.DEFAULT_BUFFER_SIZE):
                raise UnicodeError("holds zero bytes, like binary data or UTF-16")
        return io.TextIOWrapper(self.open_bytes(), self.encoding)

    def text(self) -> str:
        with self.open_text() as stream:
            return stream.read()
