"""Finds the header of a CSV or TSV file, which also tells how the file is laid out."""

import csv
from typing import NamedTuple

from .cells import LIST_LIKE, NUMBER_LIKE
from .paths import NoSuchColumnError

DELIMITERS = ",\t;|"
HEAD_LINES = 50  # how far below a title the header may stand
TITLE_LINES = 5  # and how far it usually does


class Header(NamedTuple):
    line: int  # from 0
    delimiter: str
    names: list[str]
    position: int  # of the column that was asked for
    quoted: bool
    padded: bool  # with spaces around the delimiters

    @property
    def column(self) -> str:
        return self.names[self.position]

    @property
    def is_one_column(self) -> bool:
        return not any(self.names[1:])


def find_header(head: list[str], column: str | None, usual_delimiter: str) -> Header:
    """The first line in which the column's name stands alone between delimiters."""
    column = _only_column(head) if column is None else column
    headers = []
    for number, line in enumerate(head):
        delimiter = max(
            usual_delimiter + DELIMITERS,
            key=lambda each: (column in _names(line, each), len(_names(line, each))),
        )
        if column in (names := _names(line, delimiter)):
            quoted = line.startswith('"') or f'{delimiter}"' in line
            padded = len(names) > 1 and line.count(f"{delimiter} ") >= len(names) - 1
            headers.append(Header(number, delimiter, names, names.index(column), quoted, padded))
    if not headers:
        raise NoSuchColumnError(_likely_names(head), column)
    header = headers[0]
    if header.is_one_column:  # or it is a title that happens to be the column's name
        below = (each for each in headers if each.line < header.line + TITLE_LINES)
        header = next((each for each in below if not each.is_one_column), header)
    if header.names.count(column) > 1:
        raise ValueError(f"has several columns named {column!r}")
    return header


def _names(line: str, delimiter: str) -> list[str]:
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [field.strip() for field in fields]


def _likely_names(head: list[str]) -> list[str]:
    """Those of the first line with several, after that of a first line which may be a title."""
    lines = [
        max((_names(line, each) for each in DELIMITERS), key=len) for line in head[:TITLE_LINES]
    ]
    first = next(filter(any, lines), [])
    wide = next((names for names in lines if any(names[1:])), first)
    return first if wide is first else first[:1] + wide


def _only_column(head: list[str]) -> str:
    names = _likely_names(head)
    if len(names) != 1:
        raise NoSuchColumnError(names, None)
    if NUMBER_LIKE.fullmatch(names[0]):
        raise ValueError("has no header; for one number a line, give --format lines --as lengths")
    if names[0].startswith("[") and LIST_LIKE.fullmatch(names[0]):
        raise ValueError("has no header; for one list a line, give --format lines --level 1")
    return names[0]
