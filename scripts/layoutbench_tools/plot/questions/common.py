"""What several questions need from a report."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ... import units
from ...report import Candidate, Measurement, Report, Result, Shape, caveats
from ..charts import Datum

M = TypeVar("M", bound=Measurement)


def setting(report: Report, shape: Shape) -> str:
    rows = units.count(shape.rows, "row", "rows")
    types = "/".join(dict.fromkeys(result.type for result in report.results))
    return f"{rows}, {units.size(shape.payload_bytes)} of {types}"


def datum(item: Measurement, value: float | None, label: Callable[[float], str]) -> Datum:
    """A figure that was derived from the item's median."""
    if item.status != "ok" or value is None:
        return Datum(status=item.status)
    return Datum(value, label(value), value * (item.noise or 0), caveats=caveats(item))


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
    """The results that have a bandwidth, by job in the order of the data's life."""
    phases = ["upload", "kernel", "download"]
    steady = [result for result in results if result.phase in phases and not result.first_call]
    jobs: dict[str, list[Result]] = {}
    for result in sorted(steady, key=lambda result: phases.index(result.phase)):
        jobs.setdefault(result.job, []).append(result)
    return {job: group for job, group in jobs.items() if not is_random_access(group)}


def is_random_access(results: Sequence[Result]) -> bool:
    return any(result.reads or result.workload in ("gather", "chase") for result in results)


def measured(data: dict[Candidate, Datum]) -> list[tuple[float, Candidate]]:
    """The values that there are, smallest first."""
    found = [(each.value, row) for row, each in data.items() if each.value]
    return sorted(found, key=lambda pair: pair[0])


def named(row: Candidate, shown: Datum) -> str:
    """A title keeps the caveats of the figure that it quotes."""
    return f"{row.name} ({', '.join(shown.caveats)})" if shown.caveats else row.name
