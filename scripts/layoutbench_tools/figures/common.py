"""Looking results up in folders of reports, and writing them as table cells."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from .. import units
from ..report import Measurement, Report, Result, Shape, load_report

GPUS = ("h100", "h200")
MISSING = "-"


class Figure(str):
    """A cell that keeps its number, so that those of two machines can make a range."""

    value: float

    def __new__(cls, value: float, show: Callable[[float], str]) -> "Figure":
        figure = super().__new__(cls, show(value))
        figure.value = value
        return figure


Table = list[list[str]]
MakeTable = Callable[[Path], Table]
Item = TypeVar("Item", bound=Measurement)


def span(cells: Iterable[str]) -> str:
    known = [cell for cell in cells if cell != MISSING] or [MISSING]
    figures = sorted((cell for cell in known if isinstance(cell, Figure)), key=lambda x: x.value)
    if not figures:
        return " or ".join(dict.fromkeys(known))
    return " to ".join(dict.fromkeys([figures[0], figures[-1]]))


def _in_turn(cells: Iterable[str]) -> str:
    return " / ".join(dict.fromkeys(cells))


def _for_all_gpus(join: Callable[[Iterable[str]], str], table_of: MakeTable) -> MakeTable:
    def joined(results: Path) -> Table:
        tables = [table_of(results / gpu) for gpu in GPUS]
        return [list(map(join, zip(*rows, strict=True))) for rows in zip(*tables, strict=True)]

    return joined


# Each makes the table of one GPU's folder into that of all. A kernel's figures belong to its GPU.
# A transfer's belong to whichever host the GPU was in, so they only give a range.
gpu_by_gpu = partial(_for_all_gpus, _in_turn)
as_ranges = partial(_for_all_gpus, span)


@cache
def report_in(folder: Path, name: str) -> Report:
    return load_report(folder / f"{name}.json")


def reports_of(results: Path, name: str) -> list[Report]:
    """One for each GPU."""
    return [report_in(results / gpu, name) for gpu in GPUS]


def find_all(items: Sequence[Item], **fields: object) -> list[Item]:
    """Those that were measured and have these fields. Transfers are later ones unless asked."""
    fields = {"status": "ok", "first_call": False, **fields}
    return [x for x in items if all(getattr(x, k, v) == v for k, v in fields.items())]


def find(items: Sequence[Item], **fields: object) -> Item | None:
    return next(iter(find_all(items, **fields)), None)


def fastest(items: Sequence[Item], **fields: object) -> Item | None:
    return min(find_all(items, **fields), key=median, default=None)


def flat_result(report: Report, shape: Shape, workload: str) -> Result | None:
    """What people mean by flattening: `padded` where the rows are equal, if it was measured."""
    results = find_all(report.results, shape=shape.name, workload=workload)
    equal = shape.min_length == shape.max_length
    return (find(results, layout="padded") if equal else None) or find(results, layout="flattened")


def median(item: Measurement | None) -> float:
    if item is None or item.median_s is None:
        raise LookupError("a reference report lacks a result that the docs show")
    return item.median_s


def ratio(value: float) -> Figure:
    return Figure(value, units.ratio)


def percent(fraction: float) -> Figure:
    return Figure(fraction, "{:.0%}".format)


def time(item: Measurement | None) -> str:
    return MISSING if item is None else Figure(median(item), units.seconds)


def of_limit(item: Measurement | None) -> str:
    if item is None or item.fraction_of_limit is None:
        return MISSING
    return percent(item.fraction_of_limit)


def slower(item: Measurement | None, than: Measurement | None) -> str:
    return MISSING if item is None or than is None else ratio(median(item) / median(than))


def rate(item: Measurement | None, of: Measurement | None) -> str:
    return MISSING if item is None or of is None else percent(median(of) / median(item))


def memory(result: Result | None, shape: Shape) -> str:
    if result is None or not result.device_bytes:
        return MISSING
    return ratio(result.device_bytes / shape.payload_bytes)


def code(name: str) -> str:
    return f"`{name.removesuffix('.txt')}`"


def layout_of(result: Result | None) -> str:
    return MISSING if result is None else code(result.full_layout)


def mean_row(shape: Shape) -> str:
    return units.number(shape.elements / shape.rows)
