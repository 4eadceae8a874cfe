"""The tables of docs/performance.md on transfers between the host and the GPU."""

from collections.abc import Iterator
from pathlib import Path

from .. import units
from ..report import Report, Result
from .algorithms import FIELDS
from .common import (
    Table,
    as_ranges,
    code,
    find,
    find_all,
    median,
    of_limit,
    percent,
    rate,
    report_in,
    slower,
)

WAYS = ("upload", "download")


@as_ranges
def link_rates(folder: Path) -> Table:
    report = report_in(folder, "transfers")
    layouts = ["`flattened`", "The slowest layout", "A first transfer"]
    table = [["Shape", "Way", *layouts, "The peer takes", "The textbook takes"]]
    for shape in report.shapes:
        for way in WAYS:
            here = {"shape": shape.name, "phase": way}
            tuned = find_all(report.results, recipe="tuned", **here)
            flat = find(tuned, layout="flattened")
            first = find(
                report.results, layout="flattened", recipe="tuned", first_call=True, **here
            )
            peer = find(report.peers, name="all_threads_flatten", **here)
            textbook = find(report.results, recipe="textbook", **here)
            rates = map(of_limit, (flat, max(tuned, key=median), first))
            table.append(
                [code(shape.name), way, *rates, slower(peer, flat), slower(textbook, flat)]
            )
    return table


@as_ranges
def sources(folder: Path) -> Table:
    table = [["Source", "Shape", "Size", "Upload", "Download"]]
    for name in ("source_shuffled", "source_flat", "source_pinned", "ten_times"):
        report = report_in(folder, name)
        for shape in report.shapes:
            rates = [of_limit(find(report.results, shape=shape.name, phase=way)) for way in WAYS]
            source = code(report.results[0].source or "")
            table.append([source, code(shape.name), units.size(shape.payload_bytes), *rates])
    return table


@as_ranges
def fields(folder: Path) -> Table:
    report = report_in(folder, "fields_transfers")
    table = [["Shape", "Way", *map(code, FIELDS[1:])]]
    for shape in report.shapes:
        for way in WAYS:
            aos, *split = (
                find(report.results, shape=shape.name, phase=way, fields=each) for each in FIELDS
            )
            table.append([code(shape.name), way, *(rate(each, aos) for each in split)])
    return table


@as_ranges
def deep_copy(folder: Path) -> Table:
    report = report_in(folder, "deep_copy")

    def cells(shape: str, way: str) -> list[str]:
        ours, theirs = find_all(report.results, shape=shape), find_all(report.peers, shape=shape)
        nested, deep, deeper = (
            find(theirs, name=f"layouts_{name}", phase=way)
            for name in ("nested", "deep_copy", "deep_copy_3_levels")
        )
        # deep_copy's upload allocates too.
        phases = ("allocate", way) if way == "upload" else (way,)
        structs_s = sum(median(find(ours, layout="pointer_structs", phase=p)) for p in phases)
        flat = find(ours, layout="flattened", phase=way)
        return [percent(structs_s / median(deep)), rate(deeper, deep), rate(nested, flat)]

    header = [
        "`deep_copy` ÷ `pointer_structs`",
        "`deep_copy`, three levels ÷ two",
        "`nested` ÷ `flattened`",
    ]
    return [["Innermost rows", "Way", *header]] + [
        [code(shape.name), way, *cells(shape.name, way)] for shape in report.shapes for way in WAYS
    ]


def _recipe_pairs(report: Report, shape: str) -> Iterator[tuple[Result, Result]]:
    for first_call in (False, True):
        results = find_all(report.results, shape=shape, first_call=first_call)
        for tuned in find_all(results, recipe="tuned", first_call=first_call):
            same = {"layout": tuned.layout, "phase": tuned.phase, "first_call": first_call}
            if textbook := find(results, recipe="textbook", **same):
                yield tuned, textbook


@as_ranges
def small(folder: Path) -> Table:
    reports = [report_in(folder, name) for name in ("small_transfers", "small_transfers_2_cores")]

    def worst(report: Report, shape: str) -> str:
        return slower(*max(_recipe_pairs(report, shape), key=lambda x: median(x[0]) / median(x[1])))

    return [["Size", *(f"{report.context.host_threads} cores" for report in reports)]] + [
        [units.size(shape.payload_bytes), *(worst(report, shape.name) for report in reports)]
        for shape in reports[0].shapes
    ]
