"""From a sequence of numbers, lists or strings to lengths."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .request import Reading

MAX_OFFSET = 2**53  # past it, a float no longer holds every whole number
TEXT_UNITS = ("bytes", "characters")


def could_be_offsets(numbers: NDArray[Any]) -> bool:
    return bool(numbers[0] == 0 and np.all(numbers[1:] >= numbers[:-1]))


def from_numbers(numbers: NDArray[Any], meaning: str | None) -> Reading:
    if numbers.ndim != 1:
        raise ValueError(f"needs a one-dimensional array, not one of shape {numbers.shape}")
    if numbers.dtype.kind not in "iuf":
        raise ValueError(f"needs numbers, not values of type {numbers.dtype}")
    if meaning in TEXT_UNITS:
        raise ValueError(f"holds numbers, and --as {meaning} is for text")
    for cause, wrong in {
        "is missing": np.isnan(numbers),
        "is negative": numbers < 0,
        "is not a whole number": numbers != np.floor(numbers),
        "is too large": numbers > np.float64(MAX_OFFSET),
    }.items():
        if wrong.any():
            raise ValueError(f"value {wrong.argmax() + 1} ({numbers[wrong.argmax()]}) {cause}")

    whole = numbers.astype(np.int64)
    if meaning is None and whole.size > 1 and could_be_offsets(whole):
        raise ValueError("the numbers start at 0 and never fall: give --as lengths or --as offsets")
    if meaning != "offsets":
        return whole, "numbers as lengths"
    lengths = np.diff(whole)
    if (falls := lengths < 0).any():
        raise ValueError(f"offsets never fall, but value {falls.argmax() + 2} does")
    return lengths, f"numbers as offsets from {whole[0] if whole.size else 0}"


def from_values(values: Sequence[Any], meaning: str | None) -> Reading:
    """A missing list or string is an empty row."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float}:
        return from_numbers(np.array(values, dtype=np.float64), meaning)
    if kinds == {str} and meaning in (None, *TEXT_UNITS):
        if meaning != "characters":
            values = [text and text.encode() for text in values]
        words = f"lengths of strings in {meaning or 'bytes'}"
    elif kinds in ({list}, {bytes}) and meaning is None:
        words = "lengths of lists"
    else:
        found = " and ".join(sorted(kind.__name__ for kind in kinds))
        wanted = f"--as {meaning} does not suit" if meaning else "needs numbers, lists or text, not"
        raise ValueError(f"{wanted} values of type {found}")
    return np.array([len(value or ()) for value in values], dtype=np.int64), words


def choose_column(names: Sequence[str], asked: str | None) -> str:
    if asked is None and len(names) == 1:
        return names[0]
    if asked is None or asked not in names:
        raise no_such_column(names, asked)
    return asked


def no_such_column(names: Sequence[str], asked: str | None) -> ValueError:
    lack = "" if asked is None else f"has no column {asked!r}; "
    return ValueError(f"{lack}choose with --column from: {', '.join(map(repr, names))}")
