"""A column of a CSV or TSV file, where everything is text until we say otherwise."""

import csv
import re
import sys
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from .cells import Poll
from .column import in_pieces, measure
from .counts import SETTLE_MISSING
from .request import Lengths, Reading, Request
from .table_header import HEAD_LINES, Header, find_header
from .units_row import holds_units
from .values import descend_printed

TOTAL = re.compile(r"\b(?:(?:grand )?total|sum)\b:?", re.IGNORECASE)


class MalformedError(ValueError):
    """The file is no table, if its quotes are what they were taken for."""


def read_csv(request: Request) -> Reading:
    return _read_table(request, ",")


def read_tsv(request: Request) -> Reading:
    return _read_table(request, "\t")


def _read_table(request: Request, usual_delimiter: str) -> Reading:
    csv.field_size_limit(sys.maxsize)
    with request.open_text() as lines:
        head = list(islice(lines, HEAD_LINES))
    if not any(map(str.strip, head)):
        raise ValueError("is empty")
    header = find_header(head, request.column, usual_delimiter)
    if request.units is None and holds_units(head[header.line + 1 :], header):
        raise ValueError(
            "the line below its header may give units: give --units to leave it out, "
            "or --no-units if it is a row"
        )
    if request.units:
        header = header._replace(line=header.line + 1)
    if request.quotes is not None:
        return _read_column(request, header, request.quotes)
    if header.delimiter == "\t" and not header.quoted and _has_quoted_cell(request):
        return _read_both_ways(request, header)
    return _read_column(request, header, quotes=True)


def _has_quoted_cell(request: Request) -> bool:
    with request.open_text() as lines:
        return any(line.startswith('"') or '\t"' in line for line in lines)


def _read_both_ways(request: Request, header: Header) -> Reading:
    """Some programs quote the cells of a TSV file, and to others a quote is just a letter."""
    readings, errors = [], []
    for quotes in (False, True):
        try:
            readings.append(_read_column(request, header, quotes))
        except ValueError as error:
            errors.append(error)
    refusals = [error for error in errors if not isinstance(error, MalformedError)]
    if not readings:
        raise (refusals or errors)[-1]
    if refusals or not np.array_equal(readings[0][0], readings[-1][0]):
        raise ValueError(
            "its quotes may enclose cells or be a part of the text: give --quotes or --no-quotes"
        )
    return readings[0]


def _read_column(request: Request, header: Header, quotes: bool) -> Reading:
    column = _Column(request, header, quotes)
    pieces = in_pieces(column)
    first = next(pieces, [])
    pieces = chain([first], pieces)
    poll = Poll()
    if request.meaning is None:
        poll.add(pa.array(first, pa.large_string()))
    kind = "lists" if request.level else poll.outcome(text_wins_ties=False)
    if request.column is None and kind == "text" and first[:1] == [None]:
        raise ValueError(f"{header.column!r} may be a title: name the column with --column")

    if kind == "lists":
        lengths, words = measure(descend_printed(pieces, request), request)
    else:
        cells = (pa.array(piece, pa.large_string()) for piece in pieces)
        lengths, words = measure(cells, request, text_is_numbers=kind == "numbers")
    if _is_total(column.last_row, header.position, lengths):
        raise ValueError("its last row is a total of the others: remove it")
    if column.empty_lines:
        words += f", empty lines left out ({column.empty_lines:,})"
    below = f" from line {header.line + 1}" if header.line else ""
    return lengths, f"column {header.column!r}{below}, {words}"


def _is_total(row: list[str], position: int, lengths: Lengths) -> bool:
    """Whether the last row has a label such as Total, and the column's sum or nothing."""
    if len(lengths) > 1 and lengths[-1] == lengths[:-1].sum() and any(map(TOTAL.search, row)):
        return True
    return len(row) > position and not row[position] and any(map(TOTAL.fullmatch, row[:2]))


class _Column:
    """The cells below the header. An empty one is None."""

    def __init__(self, request: Request, header: Header, quotes: bool) -> None:
        self._request, self._header, self._quotes = request, header, quotes
        self.last_row: list[str] = []
        self.empty_lines = 0

    def __iter__(self) -> Iterator[str | None]:
        header = self._header
        with self._request.open_text() as lines:
            rows = csv.reader(
                islice(lines, header.line + 1, None),
                delimiter=header.delimiter,
                quoting=csv.QUOTE_MINIMAL if self._quotes else csv.QUOTE_NONE,
                skipinitialspace=header.padded,
                strict=not header.padded,
            )
            lines_read = 0
            try:
                for cell in self._cells(rows):
                    yield (cell.strip() if header.padded else cell) or None
                    lines_read = rows.line_num
            except csv.Error as error:
                raise MalformedError(
                    f"a quote in line {header.line + lines_read + 2} does not close where its cell "
                    "ends; if quotes are a part of the text, give --no-quotes"
                ) from error
            except MalformedError as error:
                raise MalformedError(f"line {header.line + 1 + rows.line_num} {error}") from error

    def _cells(self, rows: Iterator[list[str]]) -> Iterator[str]:
        names, position = self._header.names, self._header.position
        width, one_column = len(names), self._header.is_one_column
        for row in rows:
            if len(row) > width:
                raise MalformedError(f"has {len(row)} cells, and the header only {width}")
            if not any(row) or (len(row) == 1 and row[0].isspace() and not one_column):
                # Alone in its line, a missing value is saved as an empty line.
                if one_column:
                    yield ""
                else:
                    self.empty_lines += 1
            elif one_column or len(row) > max(position, 1):
                if row == names and not one_column:
                    raise MalformedError("repeats the header: remove it")
                self.last_row = row
                yield row[position] if position < len(row) else ""
            elif self._request.missing is None:
                raise MalformedError(
                    f"has {len(row)} of {width} cells, like a note or a row that was cut short: "
                    + SETTLE_MISSING
                )
            elif self._request.missing == "empty":
                yield row[position] if position < len(row) else ""
