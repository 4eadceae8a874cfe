"""What the user asked to have read."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow
from numpy.typing import NDArray

Lengths = NDArray[np.int64]
Reading = tuple[Lengths, str]  # and how they were found, in words


@dataclass(frozen=True)
class Request:
    file: Path
    column: str | None
    meaning: str | None
    undirected: bool
    header: bool | None
    encoding: str

    def text(self) -> str:
        """The file, decompressed if its name says so."""
        with io.TextIOWrapper(pyarrow.input_stream(self.file), self.encoding) as stream:
            return stream.read()
