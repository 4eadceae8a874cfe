"""Looking results up in a folder of reports, and writing them as table cells."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

from .. import units
from ..report import Measurement, Report, load_report

Table = list[list[str]]
Item = TypeVar("Item", bound=Measurement)

MISSING = "-"


@cache
def report_in(folder: Path, name: str) -> Report:
    return load_report(folder / f"{name}.json")


def find_all(items: Sequence[Item], **fields: object) -> list[Item]:
    """Those that were measured and have these fields. Transfers are later calls unless asked."""
    fields = {"status": "ok", "first_call": False, **fields}
    return [x for x in items if all(getattr(x, k, v) == v for k, v in fields.items())]


def find(items: Sequence[Item], **fields: object) -> Item | None:
    return next(iter(find_all(items, **fields)), None)


def median(item: Measurement | None) -> float:
    if item is None or item.median_s is None:
        raise LookupError("a reference report lacks a result that the docs show")
    return item.median_s


def time(item: Measurement | None) -> str:
    if item is None:
        return MISSING
    return units.seconds(median(item)) + ("*" if getattr(item, "extrapolated", False) else "")


def of_limit(item: Measurement | None, extra_bytes: int = 0) -> str:
    if item is None or item.fraction_of_limit is None:
        return MISSING
    return f"{item.fraction_of_limit * (1 + extra_bytes / item.bytes):.0%}"


def slower(item: Measurement | None, than: Measurement | None) -> str:
    return MISSING if item is None or than is None else units.ratio(median(item) / median(than))


def code(name: str) -> str:
    return f"`{name.removesuffix('.txt')}`"
