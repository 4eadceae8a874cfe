"""The kernel tables of docs/performance.md."""

from pathlib import Path
from statistics import geometric_mean

import pandas as pd

from .. import units
from ..report import Report, Result, Shape
from .common import MISSING, Table, code, find, find_all, median, of_limit, report_in, slower, time

WORKLOADS = ("reduce", "scale")
TOOLKIT = ("cub_segmented_reduce", "cub_reduce_by_key", "cusparse_spmv")


def _plain(report: Report, shape: Shape, workload: str) -> Result | None:
    """What people mean by flattening."""
    layout = "padded" if shape.min_length == shape.max_length else "flattened"
    return find(report.results, shape=shape.name, layout=layout, workload=workload)


def kernel_limits(folder: Path) -> Table:
    types = ("f32", "i32", "f64", "u8")
    table = [["Shape", "Mean row", *(f"`{name}`" for name in types)]]
    for shape in report_in(folder, "kernels_f32").shapes:
        reports = [report_in(folder, f"kernels_{name}") for name in types]
        cells = [" / ".join(of_limit(_plain(r, shape, w)) for w in WORKLOADS) for r in reports]
        table.append([code(shape.name), units.number(shape.elements / shape.rows), *cells])
    return table


def pointer_limits(folder: Path) -> Table:
    report = report_in(folder, "kernels_f32")
    layouts = ("pointer_structs", "double_pointer")

    def cell(shape: Shape, layout: str, workload: str) -> str:
        result = find(report.results, shape=shape.name, layout=layout, workload=workload)
        credited = workload == "reduce" and shape.min_length != shape.max_length
        return of_limit(result, ((result and result.table_bytes) or 0) - credited * 4 * shape.rows)

    return [["Shape", *map(code, layouts)]] + [
        [code(shape.name)]
        + [" / ".join(cell(shape, layout, w) for w in WORKLOADS) for layout in layouts]
        for shape in report.shapes
    ]


def reduce_peers(folder: Path) -> Table:
    report = report_in(folder, "kernels_f32")
    table = [["Shape", "Ours", "CUB segmented", "CUB by key", "cuSPARSE", "View / raw pointers"]]
    ratios = []
    for shape in report.shapes:
        ours = _plain(report, shape, "reduce")
        peers = {p.name: p for p in find_all(report.peers, shape=shape.name)}
        ratios.append([median(peers[name]) / median(ours) for name in TOOLKIT])
        view = slower(peers.get("plain_loop_on_view"), peers.get("plain_loop_on_pointers"))
        table.append([code(shape.name), time(ours), *map(units.ratio, ratios[-1]), view])
    means = [units.ratio(geometric_mean(column)) for column in zip(*ratios, strict=True)]
    return [*table, ["Geometric mean", "", *means, ""]]


def matvec(folder: Path) -> Table:
    report = report_in(folder, "matvec")
    table = [["Shape", "Best layout", "Time", "Of the limit", "cuBLAS takes"]]
    for shape in report.shapes:
        best = min(find_all(report.results, shape=shape.name), key=median)
        cublas = slower(min(find_all(report.peers, shape=shape.name), key=median), best)
        table.append([code(shape.name), code(best.layout), time(best), of_limit(best), cublas])
    return table


def auto_schedule(folder: Path) -> Table:
    report = report_in(folder, "schedules")
    layouts = list(dict.fromkeys(result.layout for result in report.results))

    def cell(shape: Shape, layout: str, workload: str) -> str:
        rivals = find_all(report.results, shape=shape.name, layout=layout, workload=workload)
        auto = find(rivals, schedule="auto")
        if auto is None:
            return MISSING
        return f"{auto.chosen_schedule} +{median(auto) / min(map(median, rivals)) - 1:.0%}"

    return [["Shape", "Workload", *map(code, layouts)]] + [
        [code(shape.name), code(workload), *(cell(shape, name, workload) for name in layouts)]
        for shape in report.shapes
        for workload in WORKLOADS
    ]


def small_kernels(folder: Path) -> Table:
    report = report_in(folder, "small_kernels")
    cells: dict[str, list[str]] = {}
    for shape in report.shapes:
        ours, cub = find(report.results, shape=shape.name), find(report.peers, shape=shape.name)
        cells.setdefault(shape.spec, []).extend([time(ours), slower(cub, ours)])
    header = ["Shape", "64 KiB", "CUB takes", "4 MiB", "CUB takes"]
    return [header] + [[code(spec), *row] for spec, row in cells.items()]


def counters(folder: Path) -> Table:
    report = report_in(folder, "all_layouts")
    metrics = pd.read_csv(folder / "counters.csv", thousands=",")
    table = [
        ["Shape", "Layout", "Of the limit", "DRAM / useful bytes", "DRAM rate", "Our time / ncu's"]
    ]
    for result in find_all(report.results, workload="reduce", recipe="tuned"):
        case = f"{result.shape}/{result.layout}/tuned/f32/kernel/reduce/auto"
        rows = metrics[metrics["case"] == case]
        if rows.empty:
            continue
        value = dict(zip(rows["metric"], rows["value"], strict=True))
        moved = value["dram__bytes_read.sum"] + value["dram__bytes_write.sum"]
        seconds = value["gpu__time_duration.sum"] / 1e9
        rate = f"{moved / seconds / 1e9 / (report.ceilings.device_read_gbps or 1):.0%}"
        names = [code(result.shape), code(result.layout)]
        traffic = [units.ratio(moved / result.bytes), rate]
        table.append([*names, of_limit(result), *traffic, units.ratio(median(result) / seconds)])
    return table


def plain_loops(folder: Path) -> Table:
    report = report_in(folder, "plain_loops")
    table = [["Shape", "`smooth`", "`flattened` takes", "`sliced` takes", "Memory", "Upload rate"]]
    table[0].append("`walk` in the best layout")
    for shape in report.shapes:
        results = find_all(report.results, shape=shape.name)
        ours = find(results, layout="sorted_sliced", workload="smooth")
        upload, flat_upload = (
            find(results, layout=layout, phase="upload")
            for layout in ("sorted_sliced", "flattened")
        )
        walk = min(find_all(results, workload="walk"), key=median)
        table.append(
            [code(shape.name), time(ours)]
            + [
                slower(find(results, layout=layout, workload="smooth"), ours)
                for layout in ("flattened", "sliced")
            ]
            + [
                units.ratio(((upload and upload.device_bytes) or 0) / shape.payload_bytes),
                f"{median(flat_upload) / median(upload):.0%}",
                f"{of_limit(walk)} {code(walk.layout)}",
            ]
        )
    return table
