"""The tables of docs/performance.md that set the GPUs against each other."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from .. import units
from ..report import Report
from .advice import Question, named
from .common import (
    GPUS,
    MISSING,
    Table,
    code,
    fastest,
    find_all,
    flat_result,
    median,
    of_limit,
    ratio,
    reports_of,
    span,
)

NAMES = [gpu.upper() for gpu in GPUS]

# A job's report, its workload, and what its peers are.
JOBS = {
    "Change each element": ("kernels_f32", "scale", None),
    "Sum each row": ("kernels_f32", "reduce", "CUB, cuSPARSE, a plain loop"),
    "Find each row's minimum": ("side_by_side", "argmin", None),
    "Sparse matrix times vector": ("side_by_side", "spmv", "cuSPARSE"),
    "Scan each row": ("scans", "scan", "CUB"),
    "Softmax of each row": ("scans", "softmax", "built from CUB"),
    "Filter each row": ("scans", "filter", "built from CUB"),
    "Sort each row": ("sort", "sort", "CUB"),
}

# Those that time several layouts, or a layout and its peers, on the same job.
CONTESTS = (
    "all_layouts",
    "hops",
    "lengths",
    "plain_floats",
    "plain_bytes",
    "plain_spmv",
    "tuned_spmv",
    "fields",
    "kernels_f32",
    "side_by_side",
    "scans",
    "sort",
    "append",
    "append_few",
    "matrices",
)
MARGIN = 1.05  # as in the advice


def machines(results: Path) -> Table:
    table = [["GPU", "Read", "Copy", "Upload", "Download", "Commit"]]
    for gpu, report in zip(GPUS, reports_of(results, "suite"), strict=True):
        rates = [units.bandwidth(gbps * 1e9) for gbps in vars(report.ceilings).values()]
        context = report.context
        table.append([context.device or gpu, *rates, code((context.git_commit or MISSING)[:7])])
    return table


def _lead_over_peers(report: Report, workload: str) -> str:
    leads = [
        median(fastest(report.peers, shape=shape.name, workload=workload))
        / median(flat_result(report, shape, workload))
        for shape in report.shapes
    ]
    return f"{ratio(geometric_mean(leads))} ({span(map(ratio, leads))})"


def jobs(results: Path) -> Table:
    table = [
        ["Job", "Shapes", *(f"Of the {name}'s limit" for name in NAMES), "Peer"]
        + [f"Lead on the {name}" for name in NAMES]
    ]
    for job, (name, workload, peers) in JOBS.items():
        reports = reports_of(results, name)
        table.append(
            [f"{job} ({code(workload)})", str(len(reports[0].shapes))]
            + [
                span(of_limit(flat_result(each, s, workload)) for s in each.shapes)
                for each in reports
            ]
            + [peers or MISSING]
            + [_lead_over_peers(each, workload) if peers else MISSING for each in reports]
        )
    return table


def _kernel_times(report: Report) -> dict[Question, dict[str, float]]:
    times: dict[Question, dict[str, float]] = {}
    ours = [(each.full_layout, each) for each in find_all(report.results, phase="kernel")]
    for name, item in [*ours, *((peer.name, peer) for peer in find_all(report.peers))]:
        times.setdefault((item.shape, item.job), {})[name] = median(item)
    return times


def _disputed_kernels(reports: list[Report]) -> Iterator[list[str]]:
    """Where one GPU's fastest is more than the margin behind on the other."""
    one, other = map(_kernel_times, reports)
    for question, times in one.items():
        both = (times, other[question])
        winners = [min(each, key=each.__getitem__) for each in both]
        if any(winner not in each for winner in winners for each in both):
            continue  # it did not fit on one of them
        leads = [max(each[winner] for winner in winners) / min(each.values()) for each in both]
        if max(leads) > MARGIN:
            cells = [f"{code(w)}, by {ratio(lead)}" for w, lead in zip(winners, leads, strict=True)]
            yield ["Fastest kernel", *map(code, question), *cells]


def _disputed_advice(reports: list[Report]) -> Iterator[list[str]]:
    for answers in zip(*(report.advice for report in reports), strict=True):
        said = [code(named(each)) if each.winner else named(each) for each in answers]
        if len(set(said)) > 1:
            yield ["The suite's advice", code(answers[0].shape), code(answers[0].workload), *said]


def disagreements(results: Path) -> Table:
    return [
        ["What", "Shape", "Workload", *NAMES],
        *_disputed_advice(reports_of(results, "suite")),
        *(row for name in CONTESTS for row in _disputed_kernels(reports_of(results, name))),
    ]
