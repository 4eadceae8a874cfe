"""A column of a CSV or TSV file, where everything is text until we say otherwise."""

import ast
import contextlib
import csv
import io
import json
import re
from itertools import islice

import pandas as pd

from .request import Reading, Request
from .values import TEXT_UNITS, from_numbers, from_values, no_such_column

DELIMITERS = ",\t;|"
HEAD_LINES = 50  # how far below a title the header may stand
NUMBER_LIKE = r"[-+]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?"


def read_table(request: Request) -> Reading:
    text = request.text()
    if not text:
        raise ValueError("is empty")
    head = list(islice(io.StringIO(text), HEAD_LINES))
    column = request.column or _only_column(head)
    line, delimiter, position = _find_header(head, column)
    table = pd.read_csv(
        io.StringIO(text), sep=delimiter, skiprows=line, header=None, dtype=str, na_filter=False
    )[1:]
    if table.shape[1] > 1:
        table = table[(table != "").any(axis="columns")]  # a spreadsheet's empty rows
    lengths, words = _from_cells(table.iloc[:, position], request.meaning)
    if (
        len(lengths) > 1
        and lengths[-1] == lengths[:-1].sum()
        and _is_labelled_total(table.iloc[-1])
    ):
        raise ValueError("its last row is a total of the others: remove it")
    return lengths, f"column {column!r}, {words}"


def _is_labelled_total(row: "pd.Series[str]") -> bool:
    return bool(row.str.contains(r"\b(?:total|sum)\b", case=False).any())


def _fields(line: str, delimiter: str) -> list[str]:
    return [field.strip() for field in next(csv.reader([line], delimiter=delimiter))]


def _widest(head: list[str]) -> list[str]:
    return max((_fields(line, each) for line in head[:5] for each in DELIMITERS), key=len)


def _only_column(head: list[str]) -> str:
    names = _widest(head)
    if len(names) != 1:
        raise no_such_column(_widest(head[:1]), None)
    if pd.Series(names).str.fullmatch(NUMBER_LIKE).all():
        raise ValueError("has no header; `layoutbench --shape FILE` reads one number a line")
    return names[0]


def _find_header(head: list[str], column: str) -> tuple[int, str, int]:
    """The line, delimiter and position at which the column's name stands alone."""
    for number, line in enumerate(head):
        delimiter = max(
            DELIMITERS, key=lambda each: (column in _fields(line, each), line.count(each))
        )
        names = _fields(line, delimiter)
        if names.count(column) > 1:
            raise ValueError(f"has several columns named {column!r}")
        if column in names:
            return number, delimiter, names.index(column)
    raise no_such_column(_widest(head[:1]), column)


def _from_cells(cells: "pd.Series[str]", meaning: str | None) -> Reading:
    if meaning in TEXT_UNITS:
        return from_values(cells.tolist(), meaning)
    trimmed = cells.str.strip()
    filled = trimmed[trimmed != ""]
    if meaning or 2 * filled.str.fullmatch(NUMBER_LIKE).sum() >= len(filled):
        numbers = pd.to_numeric(trimmed, errors="coerce")
        _refuse_any(
            trimmed,
            numbers.isna(),
            "is not a plain whole number; if the column is text, give --as bytes",
        )
        _refuse_any(
            trimmed,
            _could_be_thousands(trimmed),
            "has a point that could mark decimals or thousands; save the numbers without it",
        )
        return from_numbers(numbers.to_numpy(), meaning)
    if 2 * filled.str.startswith("[").sum() >= len(filled):
        return from_values([_parse_list(cell) if cell else None for cell in trimmed], meaning)
    return from_values(cells.tolist(), meaning)


def _could_be_thousands(numbers: "pd.Series[str]") -> "pd.Series[bool]":
    """2.000 is two in some countries and two thousand in others, unless a 0.000 or 1.0 tells."""
    doubtful = numbers.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}")
    return doubtful & doubtful.equals(numbers.str.contains(".", regex=False))


def _refuse_any(cells: "pd.Series[str]", wrong: "pd.Series[bool]", cause: str) -> None:
    if wrong.any():
        first = int(wrong.argmax())
        raise ValueError(f"value {first + 1} ({cells.iloc[first]!r:.40}) {cause}")


def _parse_list(cell: str) -> object:
    """As JSON writes a list, or as Python or NumPy does."""
    if re.search(r"\d\.?,?\s+\.\.\.,?\s", cell):
        raise ValueError(f"{cell!r:.40} was shortened with '...' when it was saved")
    if re.fullmatch(r"\[[-+.\deEnaif\s]*\]", cell):
        return cell[1:-1].split()
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError):
            return parse(cell)
    raise ValueError(f"{cell!r:.40} is not a list; if the column is text, give --as bytes")
