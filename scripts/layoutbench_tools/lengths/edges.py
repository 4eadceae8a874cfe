"""An edge list: one row for each distinct id, holding that node's edges."""

import re
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import PLAIN_NUMBER, is_missing
from .edge_checks import (
    WHOLE_NUMBER,
    all_match,
    doubt_about,
    refuse_other_formats,
    starts_with_sizes,
)
from .edge_lines import Lines, split_lines
from .paths import NoSuchColumnError
from .request import Entries, Request

TITLE_LINES = 20
FIRST_TWO = [0, 1]
END_NAMES = [
    re.compile(rf"({words})[ _]?(node)?[ _]?(id)?", re.IGNORECASE)
    for words in ("source|src|from", "target|tgt|dst|dest|destination|to")
]


class Table(NamedTuple):
    edges: Lines
    names: list[str] | None
    ends: list[int] | None  # the columns of the two ids, if the user or the header says


def read_edges(request: Request) -> Entries:
    text = request.text()
    refuse_other_formats(text)
    edges, names, ends = _find_table(split_lines(text), request)
    ids = pa.concat_arrays([edges.column(position) for position in ends or FIRST_TWO])
    nodes, count = _number_nodes(ids, edges, text)
    if not ends and (doubt := doubt_about(edges, names)):
        raise ValueError(
            f"{doubt}; if each line is one edge, give the columns of its ids as --column A,B, "
            "by name or counting from 1"
        )
    sources, targets = nodes.reshape(2, -1)
    if request.undirected:
        # A loop counts once, like the diagonal of a symmetric matrix.
        back = sources != targets
        sources, targets = np.append(sources, targets[back]), np.append(targets, sources[back])
    words = "edges per node" if request.undirected else "outgoing edges per node"
    if names:
        words = f"below the header {' '.join(names).strip()!r:.60}, {words}"
    return Entries(sources, targets, (count, count), words)


def _find_table(lines: Lines, request: Request) -> Table:
    if not len(lines):
        raise ValueError("holds no edges")
    if np.max(lines.widths) < 2:
        raise ValueError(f"needs two ids a line, not {lines[0][0]!r:.40}")
    asked, ends = _asked_ends(request.column)
    if request.header is False and not asked:
        return Table(lines, None, ends)
    table = _below_named_header(lines, asked, request) or _below_other_header(lines, ends, request)
    if not len(table.edges):
        raise ValueError("holds no edges")
    return table._replace(ends=ends or table.ends)


def _asked_ends(column: str | None) -> tuple[list[str] | None, list[int] | None]:
    """The names of the two columns, or else their positions."""
    if column is None:
        return None, None
    asked = [name.strip() for name in column.split(",")]
    if len(asked) != 2 or asked[0] == asked[1]:
        raise ValueError("--column takes two names or numbers from 1, as in source,target or 1,2")
    if all(re.fullmatch(r"[1-9]\d{0,8}", each) for each in asked):
        return None, [int(each) - 1 for each in asked]
    return asked, None


def _below_named_header(lines: Lines, asked: list[str] | None, request: Request) -> Table | None:
    """A header that has the names asked for, or the usual ones."""
    patterns = [re.compile(re.escape(name)) for name in asked] if asked else END_NAMES
    for index in range(0 if request.header is False else min(TITLE_LINES, len(lines))):
        names, edges = lines[index], lines.after(index + 1)
        found = [[i for i, name in enumerate(names) if end.fullmatch(name)] for end in patterns]
        if any(len(places) != 1 for places in found):
            continue
        ends = [places[0] for places in found]
        # Among edges between words, "from to" is just one more.
        if asked or request.header or index == _title_lines(lines) or _numbered(edges, ends):
            return Table(edges, names, ends)
    if asked:
        raise NoSuchColumnError(lines[_title_lines(lines)], request.column)
    return None


def _below_other_header(lines: Lines, ends: list[int] | None, request: Request) -> Table:
    title, positions = _title_lines(lines), ends or FIRST_TWO
    if _numbered(lines.between(title, title + 1), positions):
        if request.header:
            return Table(lines.after(title or 1), None, None)
        if not ends and starts_with_sizes(lines):
            raise ValueError(
                "its first line may give sizes, as in a METIS graph or a matrix with no banner; "
                "if each line below it is an edge, give --header, or --no-header if it is one too"
            )
    elif request.header or _numbered(lines.after(title + 1), positions):
        return Table(lines.after(title + 1), lines[title], None)
    elif ends or not doubt_about(lines, None):  # which would be the better message
        raise ValueError("its first line may be an edge or a header: give --header or --no-header")
    return Table(lines, None, None)


def _title_lines(lines: Lines) -> int:
    """How many lines at the top have one field, and so can be neither an edge nor the header."""
    return int(np.argmax(lines.widths[:TITLE_LINES] > 1))


def _numbered(lines: Lines, ends: list[int]) -> bool:
    return len(lines) > 0 and all(all_match(lines.column(end), PLAIN_NUMBER) for end in ends)


def _number_nodes(ids: Any, edges: Lines, text: str) -> tuple[NDArray[Any], int]:
    """Each id's place in the order of all ids, which are names: 007 is not 7."""
    coded = ids.dictionary_encode()
    names, codes = coded.dictionary, np.asarray(coded.indices)

    # Among numbers, NA is a missing id. Among names it is one more name.
    absent = is_missing(names)
    numbered = all_match(names.filter(pc.invert(absent)), PLAIN_NUMBER)
    lacking = np.asarray(absent if numbered else pc.equal(names, ""))[codes].reshape(2, -1).any(0)
    if lacking.any():
        edge = np.argmax(lacking)
        line = f"line {edges.numbers[edge]} ({' '.join(edges[int(edge)])!r:.40})"
        raise ValueError(f"edge {edge + 1} lacks an id, in {line}")
    if not all_match(names, r"^[^#%]") and re.search(r"(?m)^[#%]\w", text):
        raise ValueError("has ids that start with # or %, like its comments: put those in quotes")

    if numbered and all_match(names, WHOLE_NUMBER):
        # A table library saves a column as 1.0, 2.0 once it has had a gap.
        coded = pc.replace_substring_regex(names, r"\.0*$", "").dictionary_encode()
        names, codes = coded.dictionary, np.asarray(coded.indices)[codes]
    places = np.empty(len(names), np.int64)
    places[_order(names, numbered)] = np.arange(len(names))
    return places[codes], len(names)


def _order(names: Any, numbered: bool) -> Any:
    if not numbered:
        return np.asarray(pc.sort_indices(names))
    if all_match(names, r"^\d{1,18}$"):
        keys = pa.table({"number": names.cast(pa.int64()), "name": names})
        return np.asarray(pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names]))
    exact = [(Decimal(name), name) for name in names.to_pylist()]
    return sorted(range(len(exact)), key=exact.__getitem__)
