"""From numbers, which are lengths or running totals, to lengths."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .request import TEXT_UNITS, Reading

MAX_OFFSET = 2**53  # past it, a float no longer holds every whole number
LONG_RISE = 20  # fewer lengths than this may well be in order by chance
SETTLE_MISSING = "give --missing empty or --missing skip"


def could_be_offsets(numbers: NDArray[Any]) -> bool:
    return bool(numbers[0] == 0 and np.all(numbers[1:] >= numbers[:-1]))


def from_numbers(numbers: NDArray[Any], meaning: str | None, missing: str | None) -> Reading:
    """NaN is a missing number."""
    if numbers.ndim != 1:
        raise ValueError(f"needs a one-dimensional array, not one of shape {numbers.shape}")
    if numbers.dtype.kind not in "iuf":
        raise ValueError(f"needs numbers, not values of type {numbers.dtype}")
    if meaning in TEXT_UNITS:
        raise ValueError(f"holds numbers, and --as {meaning} is for text")
    whole = _whole(numbers, missing)
    if meaning is None:
        _refuse_to_guess(whole)
    if meaning in (None, "lengths") or whole.size == 0:
        return whole, "numbers as lengths"
    if (falls := whole[1:] < whole[:-1]).any():
        raise ValueError(f"{meaning} never fall, but value {np.argmax(falls) + 2} does")
    if meaning == "ends":
        return np.diff(whole, prepend=0), "numbers as the rows' ends"
    return np.diff(whole), f"numbers as offsets from {whole[0]}"


def _whole(numbers: NDArray[Any], missing: str | None) -> NDArray[np.int64]:
    def refuse_any(wrong: NDArray[np.bool_], cause: str) -> None:
        if wrong.any():
            first = np.argmax(wrong)
            raise ValueError(f"value {first + 1} ({numbers[first]}) {cause}")

    refuse_any(numbers < 0, "is negative")
    refuse_any(numbers > np.float64(MAX_OFFSET), "is too large")
    if numbers.dtype.kind == "f":
        refuse_any(numbers > np.floor(numbers), "is not a whole number")
        absent = np.isnan(numbers)
        if missing is None:
            refuse_any(absent, f"is missing: {SETTLE_MISSING}")
        numbers = numbers[~absent] if missing == "skip" else np.where(absent, 0, numbers)
    return numbers.astype(np.int64, copy=False)


def _refuse_to_guess(numbers: NDArray[np.int64]) -> None:
    if numbers.size > 1 and could_be_offsets(numbers):
        raise ValueError(
            "the numbers start at 0 and never fall: give --as lengths or --as offsets, "
            "or --as ends for running totals whose first row is empty"
        )
    # Sorted lengths repeat a lot, and running totals only after an empty row.
    later, earlier = numbers[1:], numbers[:-1]
    if numbers.size >= LONG_RISE and np.all(later >= earlier) and np.mean(later > earlier) > 0.5:
        raise ValueError(
            "the numbers keep rising, like running totals: give --as ends, --as offsets or "
            "--as lengths"
        )
