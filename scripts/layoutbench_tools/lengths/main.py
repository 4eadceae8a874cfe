"""Prints the row lengths of a data file, one a line, for `layoutbench --shape -`."""

import argparse
import csv
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from .. import units
from ..command import InputError, run_command
from .arrays import read_matrix_market, read_npy, read_npz
from .edges import read_edges
from .records import read_json, read_json_lines, read_parquet
from .request import Reading, Request
from .tables import read_table
from .values import TEXT_UNITS, could_be_offsets


class Format(NamedTuple):
    read: Callable[[Request], Reading]
    options: tuple[str, ...] = ("--column", "--as")


FORMATS = {
    "mtx": Format(read_matrix_market, options=()),
    "npy": Format(read_npy, options=("--as",)),
    "npz": Format(read_npz),
    "csv": Format(read_table),
    "tsv": Format(read_table),
    "parquet": Format(read_parquet),
    "json": Format(read_json),
    "jsonl": Format(read_json_lines),
    "edges": Format(read_edges, options=("--undirected", "--header")),
}
PICKLED = "holds pickled objects, which are unsafe to load: save [len(row) for row in rows] instead"
LINES_PER_WRITE = 1 << 16


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--format", choices=FORMATS, help="default: from the file's name")
    parser.add_argument("--column", metavar="NAME", help="a column, JSON key or array of an .npz")
    parser.add_argument(
        "--as",
        dest="meaning",
        choices=["lengths", "offsets", *TEXT_UNITS],
        help="what numbers mean, or what to count in text (default: UTF-8 bytes)",
    )
    parser.add_argument("--undirected", action="store_true", help="count an edge at both ends")
    parser.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether an edge list of named nodes starts with a header",
    )
    parser.add_argument("--encoding", default="utf-8-sig", help="of text (default: UTF-8)")
    options = vars(parser.parse_args(arguments))
    format_name = options.pop("format")
    return run_command(lambda: _print_lengths(Request(**options), format_name))


def _print_lengths(request: Request, format_name: str | None) -> int:
    if request.file == Path("-") or request.file.is_fifo():
        raise InputError(f"{request.file}: needs a file that it can seek in, not a pipe")
    request.file.stat()  # every library words a missing file differently
    format_name = format_name or _format_of(request.file)
    try:
        lengths, words = _read(request, format_name)
    except UnicodeError as error:
        raise InputError(f"{request.file}: {error}; name its encoding with --encoding") from error
    except (ValueError, LookupError, OverflowError, MemoryError, BadZipFile, csv.Error) as error:
        cause = PICKLED if "allow_pickle" in str(error) else error
        raise InputError(f"{request.file} (as {format_name}): {cause}") from error

    rows = units.count(len(lengths), "row", "rows")
    elements = units.count(int(lengths.sum()), "element", "elements")
    print(f"{request.file}: {words}: {rows}, {elements}", file=sys.stderr)
    if could_be_offsets(lengths):
        print("# lengths")  # or layoutbench would have to ask
    for start in range(0, len(lengths), LINES_PER_WRITE):
        print("\n".join(map(str, lengths[start : start + LINES_PER_WRITE].tolist())))
    return 0


def _format_of(file: Path) -> str:
    for suffix in reversed(file.suffixes[-2:]):  # the last may be a compression's
        if (name := suffix[1:].lower()) in FORMATS:
            return name
    raise InputError(
        f"{file}: give --format, one of {', '.join(FORMATS)}; "
        "a file of one number a line can go straight to `layoutbench --shape FILE`"
    )


def _read(request: Request, format_name: str) -> Reading:
    read, options = FORMATS[format_name]
    given = {
        "--column": request.column is not None,
        "--as": request.meaning is not None,
        "--undirected": request.undirected,
        "--header": request.header is not None,
    }
    for option in given:
        if given[option] and option not in options:
            raise ValueError(f"{option} does not apply to this format")
    lengths, words = read(request)
    if lengths.size == 0:
        raise ValueError("holds no rows")
    return lengths, words
