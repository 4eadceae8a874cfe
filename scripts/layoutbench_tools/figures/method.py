"""The tables of docs/performance.md on how far the benchmark's own figures hold."""

from pathlib import Path

from .. import units
from .advice import LARGE_BYTES, prediction_errors
from .common import (
    Figure,
    Table,
    as_ranges,
    code,
    find,
    report_in,
    reports_of,
    slower,
    span,
)


@as_ranges
def wall_times(folder: Path) -> Table:
    runs = {"The default suite": "suite", "One kernel file on one shape": "moving_average"}
    return [["Run", "Wall time"]] + [
        [run, Figure(report_in(folder, name).context.wall_s, "{:.0f} s".format)]
        for run, name in runs.items()
    ]


@as_ranges
def shortcuts(folder: Path) -> Table:
    quick, full = (report_in(folder, name).results for name in ("allocations", "allocations_full"))
    jobs = ("allocate", "upload", "download", "free", "reduce", "gather", "chase")
    return [["Job", "The real time over the shortcut's"]] + [
        [code(job), slower(*(find(each, recipe="textbook", job=job) for each in (full, quick)))]
        for job in jobs
    ]


def predictions(results: Path) -> Table:
    def errors(name: str, large: bool) -> str:
        return span(
            Figure(error, lambda share: f"{round(100 * share):+}%")
            for report in reports_of(results, name)
            for shape in report.shapes
            if (shape.payload_bytes >= LARGE_BYTES) == large
            for error in prediction_errors(report.advice_on(shape))
        )

    return [["Passes", "Up to 1 MiB", "From 16 MiB"]] + [
        [units.number(passes), errors(name, False), errors(name, True)]
        for passes, name in ((1, "passes_1"), (100, "suite"), (10000, "passes_10000"))
    ]
