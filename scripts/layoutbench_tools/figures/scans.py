"""The table of scan, softmax and filter in docs/performance.md."""

from pathlib import Path
from statistics import geometric_mean

from .. import units
from .common import Table, code, find, median, of_limit, report_in, time

WORKLOADS = ("scan", "softmax", "filter")


def against_cub(folder: Path) -> Table:
    report = report_in(folder, "scans")
    table = [["Shape", "Mean row", "Longest"]]
    table[0] += [title for name in WORKLOADS for title in (code(name), "CUB takes")]
    ratios: dict[str, list[float]] = {name: [] for name in WORKLOADS}
    for shape in report.shapes:
        row = [code(shape.name), units.number(shape.elements / shape.rows), f"{shape.max_length:,}"]
        for name in WORKLOADS:
            ours = find(report.results, shape=shape.name, layout="flattened", workload=name)
            theirs = find(report.peers, shape=shape.name, workload=name)
            ratios[name].append(median(theirs) / median(ours))
            row += [f"{time(ours)}, {of_limit(ours)}", units.ratio(ratios[name][-1])]
        table.append(row)
    means = [cell for name in WORKLOADS for cell in ("", units.ratio(geometric_mean(ratios[name])))]
    return [*table, ["Geometric mean", "", "", *means]]
