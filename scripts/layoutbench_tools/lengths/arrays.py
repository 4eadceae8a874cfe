"""NumPy's files."""

import numpy as np

from .counts import from_numbers
from .paths import choose_column
from .request import Entries, Reading, Request


def read_npy(request: Request) -> Reading:
    with request.open_bytes() as stream:
        numbers = np.lib.format.read_array(stream)
    return from_numbers(numbers, request.meaning, request.missing)


def read_npz(request: Request) -> Reading | Entries:
    with request.file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
        if "format" in archive and request.column is None:
            from .matrices import read_sparse_npz  # SciPy is slow to load

            return read_sparse_npz(request)
        if request.by:
            raise ValueError("--by is for a sparse matrix, not for one array")
        numbers = archive[choose_column(archive.files, request.column)]
    return from_numbers(numbers, request.meaning, request.missing)
