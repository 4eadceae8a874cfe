"""The tables of docs/performance.md on `reduce`, and on the schedules under it."""

from pathlib import Path

import pandas as pd

from ..report import Shape
from .common import (
    MISSING,
    Table,
    code,
    fastest,
    find,
    find_all,
    flat_result,
    gpu_by_gpu,
    mean_row,
    median,
    of_limit,
    percent,
    ratio,
    report_in,
    slower,
    time,
)

TYPES = ("f32", "f64", "u8")
POINTER_LAYOUTS = ("pointer_structs", "double_pointer")


@gpu_by_gpu
def limits(folder: Path) -> Table:
    reports = [report_in(folder, f"kernels_{name}") for name in TYPES]

    def in_layout(shape: Shape, layout: str) -> str:
        return of_limit(
            find(reports[0].results, shape=shape.name, layout=layout, workload="reduce")
        )

    return [["Shape", "Mean row", *map(code, TYPES + POINTER_LAYOUTS)]] + [
        [code(shape.name), mean_row(shape)]
        + [of_limit(flat_result(report, shape, "reduce")) for report in reports]
        + [in_layout(shape, layout) for layout in POINTER_LAYOUTS]
        for shape in reports[0].shapes
    ]


@gpu_by_gpu
def reduce_peers(folder: Path) -> Table:
    report = report_in(folder, "kernels_f32")
    rivals = (
        "cub_segmented_reduce",
        "cub_reduce_by_key",
        "cusparse_spmv",
        "plain_loop_on_pointers",
    )
    table = [
        ["Shape", "Ours", "CUB segmented", "CUB by key", "cuSPARSE", "A plain loop", "Its view"]
    ]
    for shape in report.shapes:
        ours = flat_result(report, shape, "reduce")
        peers = {peer.name: peer for peer in find_all(report.peers, shape=shape.name)}
        view = slower(peers.get("plain_loop_on_view"), peers.get("plain_loop_on_pointers"))
        table.append(
            [
                code(shape.name),
                time(ours),
                *(slower(peers.get(name), ours) for name in rivals),
                view,
            ]
        )
    return table


@gpu_by_gpu
def small(folder: Path) -> Table:
    report = report_in(folder, "small_kernels")
    cells: dict[str, list[str]] = {}
    for shape in report.shapes:
        ours, cub = find(report.results, shape=shape.name), find(report.peers, shape=shape.name)
        cells.setdefault(shape.spec, []).extend([time(ours), slower(cub, ours)])
    header = ["Shape", "64 KiB", "CUB takes", "4 MiB", "CUB takes"]
    return [header, *([code(spec), *row] for spec, row in cells.items())]


@gpu_by_gpu
def auto_schedule(folder: Path) -> Table:
    report = report_in(folder, "schedules")
    layouts = list(dict.fromkeys(result.layout for result in report.results))

    def loss(**case: str) -> str:
        auto = find(report.results, schedule="auto", **case)
        if auto is None:
            return MISSING
        return percent(median(auto) / median(fastest(report.results, **case)) - 1)

    return [["Shape", "Workload", *map(code, layouts)]] + [
        [code(shape.name), code(workload)]
        + [loss(shape=shape.name, layout=layout, workload=workload) for layout in layouts]
        for shape in report.shapes
        for workload in ("reduce", "scale")
    ]


@gpu_by_gpu
def counters(folder: Path) -> Table:
    report = report_in(folder, "all_layouts")
    metrics = pd.read_csv(folder / "counters.csv", thousands=",")
    table = [
        ["Layout", "Of the limit", "DRAM bytes over useful", "DRAM rate", "Our time over ncu's"]
    ]
    for result in find_all(report.results, workload="reduce"):
        case = f"{result.shape}/{result.layout}/tuned/f32/kernel/reduce/auto"
        rows = metrics[metrics["case"] == case]
        if rows.empty:
            continue
        value = dict(zip(rows["metric"], rows["value"], strict=True))
        moved = value["dram__bytes_read.sum"] + value["dram__bytes_write.sum"]
        nanoseconds = value["gpu__time_duration.sum"]
        busy = percent(moved / nanoseconds / (report.ceilings.device_read_gbps or 1))
        traffic = [ratio(moved / result.bytes), busy, ratio(median(result) * 1e9 / nanoseconds)]
        table.append([code(result.layout), of_limit(result), *traffic])
    return table
