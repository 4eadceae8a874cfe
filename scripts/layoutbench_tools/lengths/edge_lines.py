"""An edge list's lines, split into fields."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

HEAD_LINES = 200  # that decide the delimiter
NOT_AN_EDGE = r'^\s*([#%]|"[#%] |// |[\s,;|]*$)'
SPREADSHEET_ERROR = r"^#(N/A|DIV/0!|NAME\?|NUM!|REF!|VALUE!)"  # no comment, but a missing id
# NetworkX writes an edge's attributes as a dict.
TRAILER = r"^\s*([^\s,;|]+ [^\s,;|]+) +(\{.*\}\s*|# .*)$"
# What most lines look like under each delimiter, where the others may be a part of a name.
DELIMITERS = {
    "\t": r".*[^,;|]\t.*",
    ";": r'([^,"]|"[^"]*")*;.*|[^;]*;[^;]*;.*',
    ",": r".*,.*",
    "|": r"[^|]+\|[^|]+|[^|\s]*(\s*\|\s*[^|\s]*)+",
}


@dataclass(frozen=True)
class Lines:
    fields: Any  # an Arrow array with a list of strings for each line
    numbers: NDArray[Any]  # of the lines in the file

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int) -> list[str]:
        return [field.strip() for field in self.fields[index].as_py()]

    def after(self, count: int) -> "Lines":
        return self.between(count, len(self))

    def between(self, start: int, stop: int) -> "Lines":
        return Lines(self.fields[start:stop], self.numbers[start:stop])

    @cached_property
    def widths(self) -> NDArray[Any]:
        return np.asarray(self.fields.value_lengths())

    def column(self, position: int) -> Any:
        """Empty in the lines that end before it."""
        starts = np.asarray(self.fields.offsets)[:-1]
        cells = self.fields.values.take(pa.array(starts + position, mask=self.widths <= position))
        return pc.utf8_trim_whitespace(cells.fill_null(""))


def split_lines(text: str) -> Lines:
    """Without comments and empty lines."""
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    kept = pc.invert(pc.match_substring_regex(lines, NOT_AN_EDGE))
    kept = pc.or_(kept, pc.match_substring_regex(lines, SPREADSHEET_ERROR))
    lines = lines.filter(kept)
    if " {" in text or " # " in text:
        lines = pc.replace_substring_regex(lines, TRAILER, r"\1")
    delimiter = _delimiter([line.rstrip() for line in lines[:HEAD_LINES].to_pylist()])
    lines = pc.ascii_rtrim(lines, f" \t{delimiter}")
    if delimiter == " ":
        lines = pc.replace_substring(pc.ascii_ltrim(lines, " \t"), "\t", " ")
    if '"' in text and pc.any(pc.match_substring(lines, '"')).as_py():
        fields = [_split_quoted(line, delimiter) for line in lines.to_pylist()]
        split = pa.array(fields, pa.list_(pa.large_string()))
    else:
        split = (
            pc.ascii_split_whitespace(lines)
            if delimiter == " "
            else pc.split_pattern(lines, delimiter)
        )
    return Lines(split, np.flatnonzero(np.asarray(kept)) + 1)


def _delimiter(head: list[str]) -> str:
    """A space stands for any run of spaces and tabs."""

    def most(pattern: str) -> bool:
        return 2 * sum(bool(re.fullmatch(pattern, line)) for line in head) > len(head)

    # Numbered nodes with spaces between them: a tab or comma further on belongs to the weight.
    if most(r"\s*\d+\s+\d+(\s.*)?") and any(re.match(r"\s*\d+\s* \s*\d", line) for line in head):
        return " "
    return next((each for each, pattern in DELIMITERS.items() if most(pattern)), " ")


def _split_quoted(line: str, delimiter: str) -> list[str]:
    """Line by line, so that a stray quote is a part of a name and swallows nothing."""
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return line.split(None if delimiter == " " else delimiter)
