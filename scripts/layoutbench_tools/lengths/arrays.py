"""Matrices and NumPy's files."""

import io
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

from .request import Reading, Request
from .values import choose_column, from_numbers


def read_matrix_market(request: Request) -> Reading:
    return _entries_per_row(scipy.io.mmread(io.BytesIO(request.text().encode())))


def read_npy(request: Request) -> Reading:
    with request.file.open("rb") as stream:
        return from_numbers(np.lib.format.read_array(stream), request.meaning)


def read_npz(request: Request) -> Reading:
    with request.file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
        if "format" in archive and request.column is None:
            return _entries_per_row(scipy.sparse.load_npz(request.file))
        return from_numbers(archive[choose_column(archive.files, request.column)], request.meaning)


def _entries_per_row(matrix: Any) -> Reading:
    if matrix.ndim != 2:
        raise ValueError(f"needs a matrix, not an array of shape {matrix.shape}")
    rows, columns = matrix.shape
    if isinstance(matrix, np.ndarray):
        return np.full(rows, columns), "rows of a dense matrix"
    # Coordinates keep the duplicates and explicit zeros, which take memory like any other entry.
    return np.bincount(matrix.tocoo().row, minlength=rows), "stored entries per row"
