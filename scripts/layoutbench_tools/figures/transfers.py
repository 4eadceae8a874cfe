"""The tables of docs/performance.md on transfers and on the method."""

from collections.abc import Iterator
from pathlib import Path

from .. import units
from ..report import Report, Result
from .common import MISSING, Table, code, find, find_all, median, of_limit, report_in, slower, time

WAYS = ("upload", "download")


def link_rates(folder: Path) -> Table:
    report = report_in(folder, "transfers")
    table = [
        [
            "Shape",
            "Way",
            "`flattened`",
            "Slowest layout",
            "First call",
            "Peer takes",
            "Peer packs",
            "Textbook takes",
        ]
    ]
    for shape in report.shapes:
        for way in WAYS:
            here = {"shape": shape.name, "phase": way}
            tuned = find_all(report.results, recipe="tuned", **here)
            flat, worst = find(tuned, layout="flattened"), max(tuned, key=median)
            first = find(
                report.results, layout="flattened", recipe="tuned", first_call=True, **here
            )
            peer = find(report.peers, name="all_threads_flatten", **here)
            packs = units.bandwidth(peer.pack_gbps * 1e9) if peer and peer.pack_gbps else MISSING
            textbook = find(report.results, recipe="textbook", **here)
            rates = [of_limit(flat), f"{of_limit(worst)} {code(worst.layout)}", of_limit(first)]
            table.append(
                [code(shape.name), way, *rates, slower(peer, flat), packs, slower(textbook, flat)]
            )
    return table


def sources(folder: Path) -> Table:
    table = [["Source", "Shape", "Size", "Upload", "Download"]]
    for name in ("source_shuffled", "source_flat", "source_pinned", "ten_times"):
        report = report_in(folder, name)
        for shape in report.shapes:
            rates = [of_limit(find(report.results, shape=shape.name, phase=way)) for way in WAYS]
            source = code(report.results[0].source or "")
            table.append([source, code(shape.name), units.size(shape.payload_bytes), *rates])
    return table


def deep_copy(folder: Path) -> Table:
    def cell(report: Report, shape: str, *phases: str) -> str:
        fields = {"shape": shape, "layout": "pointer_structs"}
        ours = sum(median(find(report.results, phase=phase, **fields)) for phase in phases)
        deep = find(report.peers, shape=shape, name="layouts_deep_copy", phase=phases[-1])
        return f"{ours / median(deep):.0%}"

    table = [["Heap", "Shape", "Allocate and upload", "Download"]]
    for heap, name in (("in order", "deep_copy"), ("shuffled", "deep_copy_shuffled")):
        report = report_in(folder, name)
        for shape in (each.name for each in report.shapes):
            up, down = cell(report, shape, "allocate", "upload"), cell(report, shape, "download")
            table.append([heap, code(shape), up, down])
    return table


def _recipe_pairs(report: Report, shape: str) -> Iterator[tuple[Result, Result]]:
    for first_call in (False, True):
        results = find_all(report.results, shape=shape, first_call=first_call)
        for tuned in find_all(results, recipe="tuned", first_call=first_call):
            same = {"layout": tuned.layout, "phase": tuned.phase, "first_call": first_call}
            if textbook := find(results, recipe="textbook", **same):
                yield tuned, textbook


def small_transfers(folder: Path) -> Table:
    table = [["Cores", "Size", "Tuned's worst case", "Tuned", "Textbook"]]
    for name in ("small_transfers", "small_transfers_2_cores"):
        report = report_in(folder, name)
        for shape in report.shapes:
            tuned, textbook = max(
                _recipe_pairs(report, shape.name),
                key=lambda pair: median(pair[0]) / median(pair[1]),
            )
            case = f"{code(tuned.layout)}, {'first' if tuned.first_call else 'later'} {tuned.phase}"
            size = [str(report.context.host_threads), units.size(shape.payload_bytes)]
            table.append([*size, case, time(tuned), time(textbook)])
    return table


def short_cuts(folder: Path) -> Table:
    reports = [report_in(folder, name) for name in ("records", "records_full")]
    table = [["Job", "With the short cuts", "`--full`"]]
    for job in ("allocate", *WAYS, "free", "reduce", "gather", "chase"):
        times = [time(find(report.results, recipe="textbook", job=job)) for report in reports]
        table.append([job, *times])
    return table


def predictions(folder: Path) -> Table:
    cells: dict[tuple[str, str], list[str]] = {}
    all_passes = (1, 100, 10000)
    for passes in all_passes:
        for advice in report_in(folder, f"life_{passes}").advice:
            error = (
                f"{advice.predicted_s / advice.measured_s - 1:+.0%}"
                if advice.measured_s and advice.predicted_s
                else MISSING
            )
            cells.setdefault((advice.shape, advice.workload), []).append(error)
    header = ["Shape", "Workload", *(units.count(n, "pass", "passes") for n in all_passes)]
    return [header] + [[*map(code, case), *row] for case, row in cells.items()]
