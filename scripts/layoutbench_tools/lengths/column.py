"""From a column of lists, text or numbers to lengths.

A column comes in pieces, as Arrow arrays, and only a number for each row is kept of them.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from .cells import Poll, to_numbers
from .counts import from_numbers
from .request import NUMBER_MEANINGS, Reading, Request

T = TypeVar("T")

ROWS_PER_PIECE = 1 << 14
TEXT_TYPES = (pa.string(), pa.large_string())
BYTES_TYPES = (pa.binary(), pa.large_binary())
LIST_TYPES = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def in_pieces(rows: Iterable[T], size: int = ROWS_PER_PIECE) -> Iterator[list[T]]:
    remaining = iter(rows)
    while piece := list(islice(remaining, size)):
        yield piece


def hollow_lists(lengths: ArrayLike, missing: ArrayLike | None = None) -> Any:
    """Lists of these lengths, whose items take no memory."""
    offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    items = pa.NullArray.from_buffers(pa.null(), int(offsets[-1]), [None])
    mask = None if missing is None else pa.array(missing, pa.bool_())
    return pa.LargeListArray.from_arrays(offsets, items, mask=mask)


def measure(pieces: Iterable[Any], request: Request, text_is_numbers: bool = False) -> Reading:
    text_is_numbers |= request.meaning in NUMBER_MEANINGS
    kinds, kept, poll = set(), [], Poll()
    for piece in pieces:
        kind = _kind_of(piece.type)
        if kind == "text" and request.meaning is None and not text_is_numbers:
            poll.add(piece)
        if kind == "lists":
            piece = pc.list_value_length(piece)
        elif kind == "bytes" or (kind == "text" and not text_is_numbers):
            count = pc.utf8_length if request.meaning == "characters" else pc.binary_length
            piece = count(piece) if kind == "text" else pc.binary_length(piece)
        kinds.add(kind)
        kept.append(piece)
    if len(kinds := kinds - {"missing"}) > 1:
        raise ValueError(f"mixes {' and '.join(sorted(kinds))}")
    kind = kinds.pop() if kinds else "numbers"

    if kind == "text" and text_is_numbers:
        numbers = to_numbers(_joined(kept, pa.large_string()), request.missing is not None)
        return from_numbers(numbers, request.meaning, request.missing)
    if kind == "numbers":
        return from_numbers(
            _joined(kept, pa.float64()).to_numpy(), request.meaning, request.missing
        )
    _check_meaning(kind, request.meaning, poll)
    lengths = _joined(kept, pa.int64())
    words = "lists" if kind == "lists" else f"strings in {request.meaning or 'bytes'}"
    if absent := lengths.null_count:
        skip = request.missing == "skip"
        words += f", {absent:,} of them missing and {'left out' if skip else 'taken as empty'}"
        lengths = lengths.drop_null() if skip else lengths.fill_null(0)
    return lengths.to_numpy(), f"lengths of {words}"


def _kind_of(type_: Any) -> str:
    if isinstance(type_, LIST_TYPES):
        return "lists"
    if type_ in TEXT_TYPES:
        return "text"
    if type_ in BYTES_TYPES or pa.types.is_fixed_size_binary(type_):
        return "bytes"
    if pa.types.is_integer(type_) or pa.types.is_floating(type_):
        return "numbers"
    if pa.types.is_null(type_):
        return "missing"
    raise ValueError(f"needs numbers, lists or text, not values of type {type_}")


def _joined(pieces: list[Any], type_: Any) -> Any:
    # An integer that a float would round is refused later, as too large.
    return pa.chunked_array([piece.cast(type_, safe=False) for piece in pieces], type_)


def _check_meaning(kind: str, meaning: str | None, poll: Poll) -> None:
    if kind == "lists" and meaning:
        raise ValueError(f"--as {meaning} does not suit lists; --level reaches what they hold")
    if kind == "bytes" and meaning not in (None, "bytes"):
        raise ValueError(f"--as {meaning} does not suit binary values")
    if (outcome := poll.outcome(text_wins_ties=True)) != "text":
        option = "--as lengths" if outcome == "numbers" else "--level 1"
        raise ValueError(
            f"holds {outcome} saved as text, such as {poll.examples.get(outcome, 'NA')!r:.40}: "
            f"give {option} to read them as {outcome}, or --as bytes to measure the text"
        )
