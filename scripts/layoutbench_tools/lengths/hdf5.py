"""A data set of an HDF5 file."""

from collections.abc import Iterator
from typing import Any

import h5py
import pyarrow as pa

from .column import hollow_lists, measure
from .counts import from_numbers
from .paths import choose_column, split_path
from .request import Reading, Request

ROWS_PER_READ = 1024  # each may be long


def read_hdf5(request: Request) -> Reading:
    with h5py.File(request.file, "r", locking=False) as file:
        name, field = _choose(file, request.column and request.column.lstrip("/"))
        dataset = file[name]
        if dataset.ndim != 1:
            raise ValueError(f"needs a one-dimensional data set, and {name!r} is {dataset.shape}")
        dtype = dataset.dtype
        if dtype.names or field:
            field = choose_column(dtype.names or [], field, parent=f"{name}.")
            dataset, dtype = dataset.fields(field), dtype[field]
        if h5py.check_string_dtype(dtype) or h5py.check_vlen_dtype(dtype):
            lengths, words = measure(_pieces(dataset, dtype, request), request)
        else:
            lengths, words = from_numbers(dataset[:], request.meaning, request.missing)
    return lengths, f"data set {name!r}, {words}"


def _choose(file: Any, path: str | None) -> tuple[str, str | None]:
    """A data set's name, and that of a field of its records."""
    if path and isinstance(file.get(path), h5py.Dataset):  # perhaps by a link, which no visit finds
        return path, None
    names: list[str] = []
    file.visit(names.append)
    return split_path([name for name in names if isinstance(file[name], h5py.Dataset)], path)


def _pieces(dataset: Any, dtype: Any, request: Request) -> Iterator[Any]:
    for start in range(0, len(dataset), ROWS_PER_READ):
        rows = dataset[start : start + ROWS_PER_READ]
        if h5py.check_string_dtype(dtype):
            yield pa.array([row.decode(request.encoding) for row in rows], pa.large_string())
        else:
            yield hollow_lists([len(row) for row in rows])
