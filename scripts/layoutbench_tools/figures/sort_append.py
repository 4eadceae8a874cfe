"""The tables of docs/performance.md about sorting and appending."""

from pathlib import Path
from statistics import geometric_mean

from .. import units
from ..report import Peer, Result, Shape
from .common import MISSING, Table, code, find, find_all, median, of_limit, report_in, slower, time


def sorting(folder: Path) -> Table:
    table = [["Shape", "`sort_rows`", "Of the copy limit", "CUB", "CUB takes"]]
    for name in ("sort", "sort_others"):
        report = report_in(folder, name)
        ratios = []
        for shape in report.shapes:
            ours = find(report.results, shape=shape.name, layout="flattened")
            cub = find(report.peers, shape=shape.name)
            ratios.append(median(cub) / median(ours))
            table.append(
                [code(shape.name), time(ours), of_limit(ours), time(cub), slower(cub, ours)]
            )
        if name == "sort":
            table.append(["Geometric mean", "", "", "", units.ratio(geometric_mean(ratios))])
    return table


def appending(folder: Path) -> Table:
    def cells(item: Result | Peer, shape: Shape) -> list[str]:
        beyond = item.device_bytes and units.size(item.device_bytes - shape.payload_bytes)
        return [time(item), beyond or MISSING]

    table = [["Rows", "Way", "Time", "Memory beyond the items"]]
    for name in ("append", "append_few"):
        report = report_in(folder, name)
        shape = report.shapes[0]
        for ours in find_all(report.results):
            way = "count, then fill" if ours.layout == "flattened" else "spare capacity"
            table.append([f"{shape.rows:,}", f"{code(ours.layout)}, {way}", *cells(ours, shape)])
        table += [
            [f"{shape.rows:,}", f"by hand: {code(theirs.name)}", *cells(theirs, shape)]
            for theirs in find_all(report.peers)
        ]
    return table
