"""The tables of docs/performance.md on the algorithms other than `reduce`."""

from pathlib import Path

from .. import units
from ..report import Peer, Result
from .common import (
    MISSING,
    Table,
    code,
    fastest,
    find,
    find_all,
    gpu_by_gpu,
    mean_row,
    of_limit,
    report_in,
    slower,
    time,
)

FIELDS = ("aos", "soa", "tiled")


def _against_peers(folder: Path, name: str, peers: dict[str, str | None]) -> Table:
    """For each workload, its fraction of the limit and how long its fastest peer takes."""
    report = report_in(folder, name)
    table = [["Shape", "Mean row"]]
    table += [[code(shape.name), mean_row(shape)] for shape in report.shapes]
    for workload, library in peers.items():
        table[0] += [code(workload)] + [f"{library} takes"] * bool(library)
        for row, shape in zip(table[1:], report.shapes, strict=True):
            ours = find(report.results, shape=shape.name, workload=workload)
            theirs = fastest(report.peers, shape=shape.name, workload=workload)
            row += [of_limit(ours)] + [slower(theirs, ours)] * bool(library)
    return table


@gpu_by_gpu
def side_by_side(folder: Path) -> Table:
    return _against_peers(folder, "side_by_side", {"argmin": None, "spmv": "cuSPARSE"})


@gpu_by_gpu
def scans(folder: Path) -> Table:
    return _against_peers(
        folder, "scans", {"scan": "CUB", "softmax": "Its peer", "filter": "Its peer"}
    )


@gpu_by_gpu
def sort(folder: Path) -> Table:
    return _against_peers(folder, "sort", {"sort": "CUB"})


@gpu_by_gpu
def pick(folder: Path) -> Table:
    report = report_in(folder, "fields")
    return [["Shape", *map(code, FIELDS)]] + [
        [code(shape.name)]
        + [
            of_limit(find(report.results, shape=shape.name, workload="pick", fields=f))
            for f in FIELDS
        ]
        for shape in report.shapes
    ]


def ways_to_append(folder: Path, name: str) -> Table:
    report = report_in(folder, name)

    def row(way: str, item: Result | Peer) -> list[str]:
        beyond = item.device_bytes and units.size(
            item.device_bytes - report.shapes[0].payload_bytes
        )
        return [way, time(item), beyond or MISSING]

    table = [["Way", "Time", "Memory beyond the items"]]
    for ours in find_all(report.results):
        way = "count, then fill" if ours.layout == "flattened" else "spare capacity"
        table.append(row(f"{code(ours.layout)}, {way}", ours))
    return table + [row(f"by hand: {code(peer.name)}", peer) for peer in find_all(report.peers)]


@gpu_by_gpu
def append(folder: Path) -> Table:
    return ways_to_append(folder, "append")


@gpu_by_gpu
def mixed_matrices(folder: Path) -> Table:
    results = find_all(report_in(folder, "matrices").results, shape="matrices:2-32")
    workloads = ("matmul", "matvec")
    return [["Layout", *map(code, workloads)]] + [
        [code(layout), *(of_limit(find(results, layout=layout, workload=w)) for w in workloads)]
        for layout in dict.fromkeys(result.layout for result in results)
    ]
