"""The tables of docs/performance.md on matrices of any sizes, and on three levels."""

from pathlib import Path

from .common import Table, code, find, find_all, median, of_limit, report_in, slower, time


def products(folder: Path) -> Table:
    table = [["Workload", "Shape", "Best layout", "Time", "Of the limit", "cuBLAS's best takes"]]
    report = report_in(folder, "matrices")
    for workload in ("matmul", "matvec"):
        for shape in (each.name for each in report.shapes):
            ours = find_all(report.results, shape=shape, workload=workload)
            if not ours:
                continue
            best = min(ours, key=median)
            peers = find_all(report.peers, shape=shape, workload=workload)
            cublas = slower(min(peers, key=median, default=None), best)
            cells = [code(best.layout), time(best), of_limit(best), cublas]
            table.append([code(workload), code(shape), *cells])
    return table


def layouts(folder: Path) -> Table:
    report = report_in(folder, "matrices")
    columns = [("matmul", "matrices:2-32"), ("matvec", "matrices:2-32"), ("matvec", "matrices:64")]
    return [["Layout", *(f"{code(workload)} on {code(shape)}" for workload, shape in columns)]] + [
        [code(layout)]
        + [of_limit(find(report.results, layout=layout, workload=w, shape=s)) for w, s in columns]
        for layout in dict.fromkeys(result.layout for result in report.results)
    ]


def three_levels(folder: Path) -> Table:
    arrays = report_in(folder, "three_levels")
    structs = report_in(folder, "deep_copy")

    def cells(shape: str, phase: str) -> list[str]:
        same = {"shape": shape, "phase": phase}
        pairs = (
            (
                find(arrays.results, layout="flattened", **same),
                find(arrays.peers, name="layouts_nested", **same),
            ),
            (
                find(structs.peers, name="layouts_deep_copy", **same),
                find(structs.peers, name="layouts_deep_copy_3_levels", **same),
            ),
        )
        return [f"{median(two) / median(three):.0%}" for two, three in pairs]

    return [["Innermost rows", "Transfer", "`nested`", "`deep_copy`"]] + [
        [code(shape.name), phase, *cells(shape.name, phase)]
        for shape in arrays.shapes
        for phase in ("upload", "download")
    ]
