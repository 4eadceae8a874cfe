"""The tables of docs/performance.md about records, and about arrays side by side."""

from pathlib import Path
from statistics import geometric_mean

from .. import units
from ..report import Report, Result
from .common import Table, code, find, find_all, median, of_limit, report_in, slower, time

FIELDS = ("aos", "soa", "tiled")
CSR_PEERS = ("cusparse_csr_alg1", "cusparse_csr_alg2")


def _flattened(report: Report, shape: str, **wanted: object) -> Result | None:
    return find(report.results, shape=shape, layout="flattened", **wanted)


def pick(folder: Path) -> Table:
    report = report_in(folder, "fields_8")
    return [["Shape", "Mean row", *map(code, FIELDS)]] + [
        [code(shape.name), units.number(shape.elements / shape.rows)]
        + [of_limit(_flattened(report, shape.name, workload="pick", fields=f)) for f in FIELDS]
        for shape in report.shapes
    ]


def scale(folder: Path) -> Table:
    """The range over each report's shapes."""

    def cell(report: Report, fields: str) -> str:
        found = find_all(report.results, layout="flattened", workload="scale", fields=fields)
        found.sort(key=lambda each: each.fraction_of_limit or 0)
        return " to ".join(dict.fromkeys(of_limit(each) for each in (found[0], found[-1])))

    table = [["Record", "Shapes", *map(code, FIELDS)]]
    for count in (3, 8, 16):
        report = report_in(folder, f"fields_{count}")
        cells = [cell(report, fields) for fields in FIELDS]
        table.append([f"{count} floats", str(len(report.shapes)), *cells])
    return table


def transfers(folder: Path) -> Table:
    report = report_in(folder, "fields_transfers")
    table = [["Shape", "Transfer", "`aos`", "`soa`, of that rate", "`tiled`, of that rate"]]
    for shape in report.shapes:
        for phase in ("upload", "download"):
            aos, *split = (_flattened(report, shape.name, phase=phase, fields=f) for f in FIELDS)
            shares = [f"{median(aos) / median(each):.0%}" for each in split]
            table.append([code(shape.name), phase, time(aos), *shares])
    return table


def side_by_side(folder: Path) -> Table:
    report = report_in(folder, "side_by_side")
    table = [
        [
            "Shape",
            "`argmin`",
            "`spmv`",
            "Of the limit",
            "cuSPARSE's CSR takes",
            "Our best layout",
            "Its sliced ELL takes",
        ]
    ]
    ratios = []
    for shape in report.shapes:
        ours = _flattened(report, shape.name, workload="spmv")
        best = min(find_all(report.results, shape=shape.name, workload="spmv"), key=median)
        peers = {peer.name: peer for peer in find_all(report.peers, shape=shape.name)}
        ratios.append(min(median(peers[name]) for name in CSR_PEERS) / median(ours))
        table.append(
            [
                code(shape.name),
                of_limit(_flattened(report, shape.name, workload="argmin")),
                time(ours),
                of_limit(ours),
                units.ratio(ratios[-1]),
                code(best.layout),
                slower(peers.get("cusparse_sliced_ell"), best),
            ]
        )
    return [*table, ["Geometric mean", "", "", "", units.ratio(geometric_mean(ratios)), "", ""]]
