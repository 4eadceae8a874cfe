"""Matrix Market files, SuiteSparse's archives of them, and SciPy's sparse matrices."""

import io
import re
import tarfile
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

from .paths import choose_column
from .request import Entries, Reading, Request

BANNER = re.compile(r"\s*%%?\s*MatrixMarket", re.IGNORECASE)
MAX_ROWS = 2**31 - 1  # layoutbench's limit


def read_matrix_market(request: Request) -> Reading | Entries:
    return _from_matrix_market(request.text(), request)


def read_archive(request: Request) -> Reading | Entries:
    with request.open_bytes() as stream, tarfile.open(fileobj=stream, mode="r|*") as archive:
        names = [member.name for member in archive if _is_matrix(member)]
    if not names:
        raise ValueError(
            "holds no .mtx file; of SuiteSparse's archives, take the Matrix Market one"
        )
    # SuiteSparse puts NAME/NAME.mtx beside its right-hand sides and coordinates.
    main = [name for name in names if (path := PurePosixPath(name)).stem == path.parent.name]
    name = choose_column(main if len(main) == 1 and not request.column else names, request.column)
    with request.open_bytes() as stream, tarfile.open(fileobj=stream, mode="r|*") as archive:
        member = archive.extractfile(next(each for each in archive if each.name == name))
        assert member
        text = io.TextIOWrapper(io.BytesIO(member.read()), request.encoding).read()
    return _from_matrix_market(text, request, f"{name}, ")


def _is_matrix(member: tarfile.TarInfo) -> bool:
    path = PurePosixPath(member.name)
    return member.isfile() and path.suffix.lower() == ".mtx" and not path.name.startswith(".")


def read_sparse_npz(request: Request) -> Reading | Entries:
    if request.meaning or request.missing:
        raise ValueError("holds a sparse matrix, so --as and --missing need a --column")
    matrix: Any = scipy.sparse.load_npz(request.file)
    if matrix.ndim != 2:
        raise ValueError(f"needs a matrix, not an array of shape {matrix.shape}")
    if matrix.format in ("csr", "csc", "bsr"):
        matrix.check_format()
    return _entries(matrix, request)


def _from_matrix_market(text: str, request: Request, member: str = "") -> Reading | Entries:
    if not (banner := BANNER.match(text)):
        raise ValueError(
            "does not start with a line like %%MatrixMarket matrix coordinate real general"
        )
    if "\0" in text:
        raise ValueError("holds zero bytes, so it is damaged or was cut short")
    # SciPy wants the banner in just this case, and crashes if the last line has no end.
    content = f"%%MatrixMarket{text[banner.end() :]}\n".encode()
    rows, columns, _, storage, _, _ = scipy.io.mminfo(io.BytesIO(content))
    if storage == "array" and rows * columns == 0:  # on which it divides by zero
        return _entries(np.empty((rows, columns)), request, member)
    return _entries(scipy.io.mmread(io.BytesIO(content)), request, member)


def _entries(matrix: Any, request: Request, member: str = "") -> Reading | Entries:
    by = request.by or "row"
    count, across = matrix.shape if by == "row" else matrix.shape[::-1]
    if count > MAX_ROWS:
        raise ValueError(f"its {count:,} {by}s are past the limit of {MAX_ROWS:,}")
    if isinstance(matrix, np.ndarray):
        words = f"{member}{by}s of a dense matrix"
        if not request.indices:
            return np.full(count, across), words
        rows, columns = np.indices((count, across)).reshape(2, -1)
        return Entries(rows, columns, (count, across), words)
    # Coordinates keep the duplicates and explicit zeros, which take memory like any other entry.
    stored = matrix.tocoo()
    rows, columns = (stored.row, stored.col) if by == "row" else (stored.col, stored.row)
    return Entries(rows, columns, (count, across), f"{member}stored entries per {by}")
