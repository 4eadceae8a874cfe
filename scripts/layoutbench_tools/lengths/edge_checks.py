"""Signs that a file is not an edge list, or that its first two columns are not the ids."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import PLAIN_NUMBER
from .edge_lines import Lines

WHOLE_NUMBER = r"^[-+]?\d+(\.0*)?$"
MOST_COLUMNS = 4  # two ids, a weight and a time
SIGNATURES = {
    r"\A\s*%+\s*MatrixMarket": "is a Matrix Market file: give --format mtx",
    r"^p +[a-z]+ +\d+ +\d+ *$": "is a DIMACS graph, not an edge list",
    r"^\*(vertices|arcs|edges)\b": "is a Pajek network, not an edge list",
    r"\A\s*(<\?xml|<graphml|graph\s*\[|(strict )?(di)?graph\b[^\n,]*\{)": (
        "is a graph in GraphML, GML or DOT, not an edge list"
    ),
}
NOT_AN_ID = r"|unnamed: 0|index|(edge_?)?id|weight|time(stamp)?|date|label|type|relation"


def all_match(cells: Any, pattern: str) -> bool:
    # The first few cells nearly always settle it.
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (cells[:100], cells)
    )


def refuse_other_formats(text: str) -> None:
    for pattern, message in SIGNATURES.items():
        if re.search(pattern, text[:100_000], re.IGNORECASE | re.MULTILINE):
            raise ValueError(message)


def starts_with_sizes(lines: Lines) -> bool:
    """As METIS, a Matrix Market file without its banner, and many a graph from a textbook do."""
    first, rest = lines[0], lines.after(1)
    if not all(re.fullmatch(r"\d{1,18}", field) for field in first) or not len(rest):
        return False
    sizes = [int(field) for field in first]
    metis = sizes[0] == len(rest) and 2 * sizes[1] == rest.widths.sum()
    if not (metis or sizes[-1] == len(rest)):
        return False
    ids = pa.concat_arrays([rest.column(0), rest.column(1)])
    ids = ids.filter(pc.not_equal(ids, ""))
    bound = max(sizes[:2]) if len(sizes) > 2 else sizes[0]
    return all_match(ids, r"^\d{1,18}$") and pc.max(ids.cast(pa.int64())).as_py() <= bound


def doubt_about(lines: Lines, names: list[str] | None) -> str | None:
    """Why the first two columns may not be an edge's ends, if there is a reason."""
    first, second = lines.column(0), lines.column(1)
    if names and (not names[0] or len(names) > 2):
        for name in names[:2]:
            if re.fullmatch(NOT_AN_ID, name, re.IGNORECASE):
                return f"its column {name!r} looks like an index or an attribute, not like ids"
    if all_match(second, r"^(qid|\d+):[-+.\deE]+$") and all_match(first, r"^[-+.,\d]+$"):
        return "its lines hold a label and index:value pairs, as in a LIBSVM file"
    if all_match(first, r":$") or all_match(second, r"^[-=<>:]+$"):
        return "its ids are set apart by a colon or an arrow"
    numbered = all_match(first, PLAIN_NUMBER) and all_match(second, PLAIN_NUMBER)
    if numbered and _is_fractional(first, second) and not _overlap(first, second):
        return "its first columns hold fractions, like a matrix of values"
    if len(lines) > 2 and not numbered and _ends_in_a_note(first, second):
        return f"line {lines.numbers[-1]} looks like a note below the numbered edges"
    if np.max(lines.widths) > 2:
        return _doubt_about_more_columns(lines, names, numbered)
    return None


def _doubt_about_more_columns(lines: Lines, names: list[str] | None, numbered: bool) -> str | None:
    widest = int(np.max(lines.widths))
    if names and widest > len(names):
        return f"line {lines.numbers[np.argmax(lines.widths)]} has more fields than the header"
    if not names and widest > MOST_COLUMNS:
        return f"it has lines of {widest} fields, like a matrix or an adjacency list"
    if not names and all_match(lines.fields.flatten(), r"^\s*[01](\.0*)?\s*$"):
        return "it holds only zeros and ones, like an adjacency matrix"

    first, second = lines.column(0), lines.column(1)
    third = lines.column(2).filter(pa.array(lines.widths > 2))
    # Whether the third column could hold ids, and not just a weight or a label.
    id_like = all_match(third, WHOLE_NUMBER) if numbered else not all_match(third, PLAIN_NUMBER)
    if id_like and not names and np.min(lines.widths) < widest:
        return "its lines differ in length, like those of an adjacency list or a METIS graph"
    if numbered and not names and len(lines) == widest and _all_differ(first, second):
        return "it is square and no id occurs twice, like a matrix"
    if all_match(first, "^[ae]$") and all_match(second, WHOLE_NUMBER):
        return "its lines start with a keyword, as in a DIMACS graph"
    if numbered:
        listed = id_like and bool(np.all(np.diff(np.asarray(first.cast(pa.float64()))) == 1))
    elif not _overlap(second, first) and _overlap(third, first):
        return "its third column shares ids with the first, and its second does not"
    else:
        listed = _all_differ(first) and _overlap(third, first, second)
    if listed and len(lines) > 1:
        return "each line starts with a new id, like an index column or an adjacency list"
    return None


def _is_fractional(*columns: Any) -> bool:
    return any(np.any(np.asarray(each.cast(pa.float64())) % 1) for each in columns)


def _ends_in_a_note(first: Any, second: Any) -> bool:
    numbered_above = all_match(first[:-1], WHOLE_NUMBER) and all_match(second[:-1], WHOLE_NUMBER)
    return numbered_above and not all_match(first[-1:], r"\d")


def _all_differ(*columns: Any) -> bool:
    cells = pa.concat_arrays(columns)
    return len(pc.unique(cells)) == len(cells)


def _overlap(cells: Any, *others: Any) -> bool:
    return bool(pc.any(pc.is_in(cells, pc.unique(pa.concat_arrays(others)))).as_py())
