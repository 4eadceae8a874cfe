"""The tables of docs/findings.md."""

from pathlib import Path

from .. import units
from ..report import Report, Result, Shape
from .common import MISSING, Table, code, find, find_all, median, report_in, slower, time


def _tuned(report: Report, shape: Shape, layout: str, workload: str) -> Result | None:
    return find(report.results, shape=shape.name, layout=layout, recipe="tuned", workload=workload)


def _memory(result: Result | None, shape: Shape) -> str:
    return (
        units.ratio(result.device_bytes / shape.payload_bytes)
        if result and result.device_bytes
        else MISSING
    )


def flatten(folder: Path) -> Table:
    report = report_in(folder, "all_layouts")
    table = [["Shape", "Workload", "Flat", "Fastest other layout", "It takes"]]
    for shape in report.shapes[:4]:
        flat = "padded" if shape.min_length == shape.max_length else "flattened"
        for workload in ("matvec" if shape.width else "reduce", "walk", "gather"):
            ours = _tuned(report, shape, flat, workload)
            results = find_all(report.results, shape=shape.name, recipe="tuned", workload=workload)
            rival = min((each for each in results if each.layout != flat), key=median)
            table.append(
                [
                    code(shape.name),
                    code(workload),
                    time(ours),
                    code(rival.layout),
                    slower(rival, ours),
                ]
            )
    return table


def hops(folder: Path) -> Table:
    report = report_in(folder, "all_layouts")
    shape = next(shape for shape in report.shapes if shape.width)
    table = [["Layout", "Loads to an element", "One dependent read", "Random reads", "`scale`"]]
    for layout, loads in (
        ("padded", 1),
        ("flattened", 2),
        ("pointer_structs", 2),
        ("double_pointer", 3),
    ):
        chase, gather, scale = (
            _tuned(report, shape, layout, w) for w in ("chase", "gather", "scale")
        )
        each_s = [median(x) / ((x and x.reads) or 1) for x in (chase, gather)]
        table.append(
            [
                code(layout),
                str(loads),
                units.seconds(each_s[0]),
                units.frequency(1 / each_s[1]),
                time(scale),
            ]
        )
    return table


def allocations(folder: Path) -> Table:
    report = report_in(folder, "records_full")
    phases = ("allocate", "upload", "download", "free")
    table = [["Recipe", *map(str.capitalize, phases), "First upload", "Memory", "`reduce`"]]
    for recipe in ("textbook", "tuned"):
        times = [time(find(report.results, recipe=recipe, phase=phase)) for phase in phases]
        times.append(time(find(report.results, recipe=recipe, phase="upload", first_call=True)))
        kernel = find(report.results, recipe=recipe, workload="reduce")
        table.append([code(recipe), *times, _memory(kernel, report.shapes[0]), time(kernel)])
    return table


def _against_padded(folder: Path, layout: str) -> Table:
    report = report_in(folder, "lengths")
    table = [["Row length", "Memory", "`reduce`", "`scale`"]]
    for shape in report.shapes:
        results = {w: _tuned(report, shape, layout, w) for w in ("reduce", "scale")}
        ratios = [slower(x, _tuned(report, shape, "padded", w)) for w, x in results.items()]
        table.append([f"{shape.max_length:,}", _memory(results["reduce"], shape), *ratios])
    return table


def pitched(folder: Path) -> Table:
    return _against_padded(folder, "pitched")


def embedded(folder: Path) -> Table:
    return _against_padded(folder, "embedded")


def pitches(folder: Path) -> Table:
    report = report_in(folder, "lengths")
    results = [_tuned(report, shape, "pitched", "reduce") for shape in report.shapes]
    return [
        ["Row, in bytes", *(f"{s.payload_bytes // s.rows:,}" for s in report.shapes)],
        ["Pitch", *(f"{each.pitch_bytes:,}" if each else MISSING for each in results)],
    ]
