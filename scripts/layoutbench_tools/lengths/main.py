"""Prints the row lengths of a data file, one a line, for `layoutbench --shape -`."""

import argparse
import csv
import sys
import zlib
from collections.abc import Sequence
from lzma import LZMAError
from pathlib import Path
from tarfile import TarError
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from .. import units
from ..command import STANDARD_STREAM, InputError, run_command
from .counts import could_be_offsets
from .formats import FORMATS, format_of, is_compressed
from .request import NUMBER_MEANINGS, TEXT_UNITS, Entries, Reading, Request

PICKLED = "holds pickled objects, which are unsafe to load: save [len(row) for row in rows] instead"
FOR_ANY_FORMAT = ("--file", "--encoding", "--indices")
# How the libraries say that a file is damaged, or more than they can take.
BAD_FILE = (
    *(ValueError, LookupError, OverflowError, MemoryError, RuntimeError, EOFError, OSError),
    *(BadZipFile, TarError, LZMAError, zlib.error, csv.Error, TokenError, pa.ArrowException),
)


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    format_name = options.pop("format")
    return run_command(lambda: _print_lengths(Request(**options), format_name))


def level(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add(
        "file", type=Path, metavar="FILE", help="a table, a matrix, a graph, an array or other data"
    )
    add("--format", choices=FORMATS, metavar="FORMAT", help="%(choices)s (default: by the suffix)")
    add(
        "--column",
        metavar="NAME",
        help="a column, or a path such as event.hits or tree/branch; for edges, two: from,to",
    )
    add(
        "--level",
        type=level,
        metavar="N",
        help="which of nested lists to measure; 1 is the outermost",
    )
    add(
        "--as",
        dest="meaning",
        choices=[*NUMBER_MEANINGS, *TEXT_UNITS],
        help="what numbers mean, or what to count in text (default: UTF-8 bytes)",
    )
    add("--missing", choices=["empty", "skip"], help="a missing value is an empty row, or no row")
    add("--by", choices=["row", "column"], help="which way to count a matrix (default: row)")
    add("--quotes", action=switch, help="whether quotes enclose a table's cells, or are text")
    add("--units", action=switch, help="whether a table has a row of units below its header")
    add("--undirected", action="store_true", default=None, help="count an edge at both ends")
    add("--header", action=switch, help="whether an edge list starts with a header")
    add(
        "--indices",
        action="store_true",
        default=None,
        help="also print the column indices of a matrix or an edge list, for spmv",
    )
    add("--encoding", default=Request.encoding, help="how text is encoded (default: UTF-8)")
    return parser


def _print_lengths(request: Request, format_name: str | None) -> int:
    if request.file == STANDARD_STREAM or request.file.is_fifo():
        raise InputError(f"{request.file}: needs a file that it can seek in, not a pipe")
    request.file.stat()  # every library words a missing file differently
    if not (format_name := format_name or format_of(request.file)):
        raise InputError(
            f"{request.file}: give --format, one of {', '.join(FORMATS)}; "
            "a file of one number a line can go straight to `layoutbench --shape FILE`"
        )
    try:
        found = _read(request, format_name)
        lengths, words = _checked(found.reading() if isinstance(found, Entries) else found)
    except UnicodeError as error:
        raise InputError(f"{request.file}: {error}; name its encoding with --encoding") from error
    except BAD_FILE as error:
        cause = PICKLED if "allow_pickle" in str(error) else str(error) or type(error).__name__
        raise InputError(f"{request.file} (as {format_name}): {cause}") from error

    rows = units.count(len(lengths), "row", "rows")
    elements = units.count(int(lengths.sum()), "element", "elements")
    if request.indices:
        elements += ", with" if isinstance(found, Entries) else ", and no"
        elements += " column indices"
    print(f"{request.file}: {words}: {rows}, {elements}", file=sys.stderr)
    _write("# lengths\n" if could_be_offsets(lengths) else "", lengths)  # or layoutbench would ask
    if request.indices and isinstance(found, Entries):
        _write("# column indices\n", found.column_indices())
    return 0


def _read(request: Request, format_name: str) -> Reading | Entries:
    chosen = FORMATS[format_name]
    for field, value in vars(request).items():
        option = "--as" if field == "meaning" else f"--{field}"
        if value is not None and option not in (*FOR_ANY_FORMAT, *chosen.options):
            raise ValueError(f"{option} does not apply to this format")
    if is_compressed(request.file) and not chosen.compressible:
        raise ValueError("decompress it first, as this format is not read from start to end")
    return chosen.read(request)


def _checked(reading: Reading) -> Reading:
    lengths, words = reading
    if lengths.size == 0:
        raise ValueError("holds no rows")
    if np.min(lengths) < 0:
        raise ValueError("is damaged: a row ends before it starts")
    return lengths, words


def _write(heading: str, numbers: NDArray[Any]) -> None:
    sys.stdout.buffer.write(heading.encode())
    options = pyarrow.csv.WriteOptions(include_header=False, batch_size=1 << 16)
    pyarrow.csv.write_csv(pa.table({"number": numbers}), sys.stdout.buffer, options)
    sys.stdout.flush()
