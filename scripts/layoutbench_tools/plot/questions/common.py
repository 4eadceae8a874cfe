"""What several questions need from a report."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from ... import units
from ...report import Advice, Candidate, Measurement, Report, Result, Shape, caveats
from ..charts import PEER, Bars, Column, Datum

M = TypeVar("M", bound=Measurement)
T = TypeVar("T")


def element_type(report: Report, shapes: Iterable[Shape]) -> str:
    results = (result for shape in shapes for result in report.results_of(shape))
    types = "/".join(dict.fromkeys(result.type for result in results))
    return re.sub(r"\brecord:(\d+)", r"\1-field structs", types)


def row_count(shape: Shape) -> str:
    return units.count(shape.rows, *(("matrix", "matrices") if shape.height else ("row", "rows")))


def payload(report: Report, shape: Shape) -> str:
    return f"{units.size(shape.payload_bytes)} of {element_type(report, [shape])}"


def setting(report: Report, shape: Shape) -> str:
    return f"{row_count(shape)}, {payload(report, shape)}"


def passes(count: int) -> str:
    return units.count(count, "pass", "passes")


def after_uploads(advice: Advice) -> str:
    return f" after each of {advice.uploads:,} uploads" if advice.uploads > 1 else ""


def work(advice: Advice) -> str:
    return f"{passes(advice.passes)} of the kernel" + after_uploads(advice)


def cache_state(results: Iterable[Result]) -> list[str]:
    return sorted({f"{result.cache} cache" for result in results if result.cache})


def datum(item: Measurement, value: float | None, label: Callable[[float], str]) -> Datum:
    """A figure that was derived from the item's median."""
    if item.status != "ok" or value is None:
        return Datum(status=item.status)
    return Datum(value, label(value), value * (noise(item) or 0), caveats=caveats(item))


def noise(item: Measurement) -> float | None:
    """Too few samples for a confidence interval must not look like no noise."""
    if item.noise is None and len(item.samples_s) > 1 and item.median_s:
        least, most = min(item.samples_s), max(item.samples_s)
        return (most - least) / (most + least)
    return item.noise


def join_recipes(data: dict[Candidate, T]) -> dict[Candidate, T]:
    """Where the recipe makes no difference, a layout appears once and without one."""
    joined = {}
    for row, value in data.items():
        values = [data[other] for other in data if other.full_layout == row.full_layout]
        alike = len(values) > 1 and all(each == value for each in values)
        joined[Candidate(row.layout, "", fields=row.fields) if alike else row] = value
    return joined


def bar_table(columns: Sequence[Column]) -> Bars:
    """Recipes share a row if they agree in every column."""
    rows = join_recipes({row: [c.bars.get(row) for c in columns] for row in Bars(columns).rows})
    return Bars(
        [
            replace(column, bars={row: bar for row in rows if (bar := rows[row][index])})
            for index, column in enumerate(columns)
        ]
    )


def representative(items: Sequence[M]) -> M:
    """Of several schedules the fastest, unless one failed: a failure is never hidden."""
    order = ["failed", "ok", "skipped"]
    return min(items, key=lambda item: (order.index(item.status), item.median_s or 0))


def by_candidate(results: Iterable[Result]) -> dict[Candidate, list[Result]]:
    groups: dict[Candidate, list[Result]] = {}
    for result in results:
        groups.setdefault(result.candidate, []).append(result)
    return groups


def streaming_jobs(results: Iterable[Result]) -> dict[str, list[Result]]:
    """The results that have a bandwidth, by job in the order in which they run."""
    phases = ["upload", "convert_in", "kernel", "convert_back", "download"]
    steady = [result for result in results if result.phase in phases and not result.first_call]
    jobs: dict[str, list[Result]] = {}
    for result in sorted(steady, key=lambda result: phases.index(result.phase)):
        jobs.setdefault(result.job, []).append(result)
    return {job: group for job, group in jobs.items() if not is_random_access(group)}


def is_random_access(results: Sequence[Result]) -> bool:
    """Of one job's results. A user's kernel file may have the name of a built-in workload."""
    if any(result.launch for result in results):
        return False
    return any(result.reads or result.workload in ("gather", "chase") for result in results)


def measured(data: dict[Candidate, Datum]) -> list[tuple[float, Candidate]]:
    """The values that there are, smallest first."""
    found = [(each.value, row) for row, each in data.items() if each.value]
    return sorted(found, key=lambda pair: pair[0])


def named(row: Candidate, shown: Datum) -> str:
    """A title keeps the caveats of the figure that it quotes."""
    notes = ", ".join(filter(None, [row.recipe if row.recipe != PEER else "", *shown.caveats]))
    return f"{row.full_layout} ({notes})" if notes else row.full_layout
