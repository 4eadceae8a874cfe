"""The tables of docs/performance.md about rows that start on the device."""

from pathlib import Path

from ..report import Report, Result
from .common import (
    Table,
    code,
    find,
    find_all,
    gpu_by_gpu,
    median,
    of_limit,
    ratio,
    report_in,
    reports_of,
    slower,
    span,
    time,
)


@gpu_by_gpu
def borrowing(folder: Path) -> Table:
    report = report_in(folder, "borrowed")
    table = [["Shape", "Rows", "Borrow", "Make `flattened`", "`reduce`", "`normalize`"]]
    for shape in report.shapes:
        theirs, ours = (
            find_all(report.results, shape=shape.name, layout=layout)
            for layout in ("borrowed", "flattened")
        )
        table.append(
            [
                code(shape.name),
                f"{shape.rows:,}",
                *(time(find(each, phase="allocate")) for each in (theirs, ours)),
                slower(find(theirs, workload="reduce"), find(ours, workload="reduce")),
                of_limit(find(ours, workload="normalize")),
            ]
        )
    return table


def conversions(results: Path) -> Table:
    """Each range is over the shapes and the GPUs."""
    reports = reports_of(results, "conversions")

    def against_scale(report: Report, copy: Result) -> str:
        scales = find_all(report.results, shape=copy.shape, workload="scale")
        both = [each for each in scales if each.layout in (copy.layout, "flattened")]
        return ratio(median(copy) / max(map(median, both)))

    def cell(layout: str, phase: str) -> str:
        return span(
            against_scale(report, copy)
            for report in reports
            for copy in find_all(report.results, layout=layout, phase=phase)
        )

    layouts = dict.fromkeys(x.layout for x in find_all(reports[0].results, phase="convert_in"))
    return [["Layout", "From `flattened`", "Back"]] + [
        [code(layout), cell(layout, "convert_in"), cell(layout, "convert_back")]
        for layout in layouts
    ]
