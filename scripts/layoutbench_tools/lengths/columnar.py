"""Parquet and Arrow files, read a batch at a time so that they may be larger than memory."""

import mmap
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

from .column import ROWS_PER_PIECE, measure
from .nested import Route
from .request import Reading, Request

VALUES_PER_BATCH = 1 << 21
BYTES_PER_BATCH = 1 << 24
READ_BUFFER_BYTES = 1 << 20
STREAM_MARKER = b"\xff" * 4


def read_parquet(request: Request) -> Reading:
    """A folder is a data set, whose files are read in the order of their names."""
    files = pq.ParquetDataset(request.file).files if request.file.is_dir() else [request.file]
    return measure((piece for file in files for piece in _parquet_pieces(file, request)), request)


def _parquet_pieces(path: Path, request: Request) -> Iterator[Any]:
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=READ_BUFFER_BYTES) as file:
        route = Route(file.schema_arrow, request)
        yield from route.follow(_parquet_batches(file, route))


def _parquet_batches(file: Any, route: Route) -> Iterator[Any]:
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        # Every field of a list of records has the list's lengths, so the smallest will do.
        sizes = {
            leaf: group.column(leaf).total_uncompressed_size
            for leaf in range(route.first_leaf, route.first_leaf + route.leaves)
        }
        leaf = min(sizes, key=sizes.__getitem__)
        values = group.column(leaf).num_values
        batches = max(1, values / VALUES_PER_BATCH, sizes[leaf] / BYTES_PER_BATCH)
        rows = max(1, min(ROWS_PER_PIECE, int(group.num_rows / batches)))
        yield from file.reader.iter_batches(rows, [index], [leaf], use_threads=False)


def read_arrow(request: Request) -> Reading:
    return measure(_arrow_pieces(request), request)


def _arrow_pieces(request: Request) -> Iterator[Any]:
    # Mapped, the values of an uncompressed file are never even read.
    with request.file.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    content = pa.py_buffer(mapped)
    schema, _ = _open_arrow(content)
    route = Route(schema, request)
    _, batches = _open_arrow(content, [schema.names.index(route.column)])
    for piece in route.follow(map(_validated, batches)):
        yield piece
        mapped.madvise(mmap.MADV_DONTNEED)


def _open_arrow(content: Any, fields: list[int] | None = None) -> tuple[Any, Iterable[Any]]:
    """The schema and the batches. Three formats go by the names Arrow and Feather."""
    start, options = content[:12].to_pybytes(), pa.ipc.IpcReadOptions(included_fields=fields)
    if start.startswith(b"FEA1"):
        table = pyarrow.feather.read_table(pa.BufferReader(content), columns=fields)
        return table.schema, table.to_batches()
    if not start.startswith(b"ARROW1"):
        stream = pa.ipc.open_stream(content, options=options)
        return stream.schema, stream
    file = pa.ipc.open_file(content, options=options)
    if start.endswith(STREAM_MARKER):
        # Most files wrap a stream, whose reader picks a column without copying its values.
        stream = pa.ipc.open_stream(content[8:], options=options)
        return file.schema, islice(stream, file.num_record_batches)
    return file.schema, map(file.get_batch, range(file.num_record_batches))


def _validated(batch: Any) -> Any:
    batch.validate()
    return batch
