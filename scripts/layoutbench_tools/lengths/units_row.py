"""A row of units below a table's header, which would pass for a row of text or an empty row."""

import csv
import re

from .cells import MISSING, NUMBER_LIKE
from .table_header import Header

BRACKETED_WORD = re.compile(r"[(\[][^\W\d][^,'\"]*[)\]]")  # as in (s) and [GeV]


def holds_units(lines: list[str], header: Header) -> bool:
    """Whether the first of these lines has no number, and a unit above another column's values."""
    rows = [
        [cell.strip() for cell in row]
        for row in csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    ]
    if len(rows) < 2 or rows[0] == header.names or any(map(NUMBER_LIKE.fullmatch, rows[0])):
        return False
    first = dict(enumerate(rows[0]))
    own = first.pop(header.position, "")
    # A dash says "no unit", but beside a value of our own column it is just a missing number.
    no_unit = set(MISSING) - ({"-"} if own in ("", "-") else set())
    return any(
        _is_unit_of(cell, [row[position] for row in rows[1:] if position < len(row)])
        for position, cell in first.items()
        if cell.lower() not in no_unit
    )


def _is_unit_of(cell: str, below: list[str]) -> bool:
    values = [each for each in below if each.lower() not in MISSING]
    if values and all(map(NUMBER_LIKE.fullmatch, values)):
        return True
    return bool(BRACKETED_WORD.fullmatch(cell)) and not any(map(BRACKETED_WORD.fullmatch, values))
