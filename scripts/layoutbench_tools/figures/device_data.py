"""The tables of docs/performance.md about rows that start on the device."""

from pathlib import Path

from ..report import Result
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


@gpu_by_gpu
def conversions(folder: Path) -> Table:
    report = report_in(folder, "conversions")

    def against_scale(copy: Result) -> str:
        scales = find_all(report.results, shape=copy.shape, workload="scale")
        both = [each for each in scales if each.layout in (copy.layout, "flattened")]
        return ratio(median(copy) / max(map(median, both)))

    layouts = dict.fromkeys(each.layout for each in find_all(report.results, phase="convert_in"))
    return [["Layout", "From `flattened`", "Back"]] + [
        [code(layout)]
        + [
            span(map(against_scale, find_all(report.results, layout=layout, phase=phase)))
            for phase in ("convert_in", "convert_back")
        ]
        for layout in layouts
    ]
