"""The tables of docs/performance.md about rows that start on the device."""

from pathlib import Path

from .. import units
from ..report import Result
from .common import MISSING, Table, code, find, find_all, median, of_limit, report_in, slower, time


def borrowing(folder: Path) -> Table:
    report = report_in(folder, "source_device")
    table = [["Shape", "Rows", "Borrow", "Make `flattened`", "`reduce`", "`scale`", "`normalize`"]]
    for shape in report.shapes:
        theirs, ours = (
            find_all(report.results, shape=shape.name, layout=layout)
            for layout in ("borrowed", "flattened")
        )
        table.append(
            [code(shape.name), f"{shape.rows:,}"]
            + [time(find(each, phase="allocate")) for each in (theirs, ours)]
            + [
                slower(find(theirs, workload=w), find(ours, workload=w))
                for w in ("reduce", "scale")
            ]
            + [of_limit(find(ours, workload="normalize"))]
        )
    return table


def conversions(folder: Path) -> Table:
    report = report_in(folder, "source_device")

    def against_scale(copy: Result) -> float:
        scales = find_all(report.results, shape=copy.shape, workload="scale")
        both = [each for each in scales if each.layout in (copy.layout, "flattened")]
        return median(copy) / max(map(median, both))

    def cells(layout: str, phase: str) -> list[str]:
        copies = sorted(find_all(report.results, layout=layout, phase=phase), key=against_scale)
        if not copies:
            return [MISSING, MISSING]
        typical, worst = copies[len(copies) // 2], copies[-1]
        return [
            units.ratio(against_scale(typical)),
            f"{units.ratio(against_scale(worst))} {code(worst.shape)}",
        ]

    layouts = dict.fromkeys(each.layout for each in find_all(report.results, phase="convert_in"))
    return [["Layout", "In, median", "In, worst", "Back, median", "Back, worst"]] + [
        [code(layout), *cells(layout, "convert_in"), *cells(layout, "convert_back")]
        for layout in layouts
    ]
