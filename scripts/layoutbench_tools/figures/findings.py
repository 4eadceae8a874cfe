"""The tables of docs/findings.md."""

from pathlib import Path

from .. import units
from ..report import Report, Result, Shape
from .algorithms import FIELDS, ways_to_append
from .common import (
    MISSING,
    Table,
    as_ranges,
    code,
    fastest,
    find,
    find_all,
    flat_result,
    gpu_by_gpu,
    layout_of,
    median,
    memory,
    of_limit,
    report_in,
    slower,
    time,
)

# Sparse matrices know the interleaved layouts by these names.
ELL_FORMATS = {"transposed": "ELL", "sliced": "SELL", "sorted_sliced": "Sorted SELL"}


def _result(report: Report, shape: Shape, layout: str, workload: str) -> Result | None:
    return find(report.results, shape=shape.name, layout=layout, workload=workload)


def _workloads(report: Report) -> list[str]:
    return list(dict.fromkeys(result.workload for result in report.results if result.workload))


@gpu_by_gpu
def plain_kernels(folder: Path) -> Table:
    table = [["Kernel", "Shape", "`flattened`", *map(code, ELL_FORMATS)]]
    for name in ("plain_floats", "plain_bytes"):
        report = report_in(folder, name)
        for workload in _workloads(report):
            for shape in report.shapes:
                flat, *others = (
                    _result(report, shape, layout, workload)
                    for layout in ("flattened", *ELL_FORMATS)
                )
                speeds = [slower(flat, other) for other in others]
                table.append([code(workload), code(shape.name), time(flat), *speeds])
    return table


@gpu_by_gpu
def tuned_kernels(folder: Path) -> Table:
    report = report_in(folder, "all_layouts")
    table = [["Workload", "Shape", "`flattened`", "The best other layout", "Its speed"]]
    for workload in _workloads(report):
        for shape in report.shapes:
            results = find_all(report.results, shape=shape.name, workload=workload)
            if flat := find(results, layout="flattened"):
                rival = fastest([each for each in results if each is not flat])
                cells = [time(flat), layout_of(rival), slower(flat, rival)]
                table.append([code(workload), code(shape.name), *cells])
    return table


@gpu_by_gpu
def soa(folder: Path) -> Table:
    records, entries = (report_in(folder, name).results for name in ("fields", "plain_spmv"))
    short, equal, loop = "uniform:1-31", "fixed:27", "sparse_product"
    jobs = {
        "Sum two members of eight (`pick`)": (records, short, "flattened", "pick"),
        "Change all eight (`scale`)": (records, short, "flattened", "scale"),
        "Read all eight of random structs (`gather`)": (records, short, "flattened", "gather"),
        "A plain loop that reads both of two": (entries, short, "flattened", loop),
        "The same loop on rows of 27": (entries, equal, "flattened", loop),
        "The same loop on rows of 27, in `sorted_sliced`": (entries, equal, "sorted_sliced", loop),
    }
    table = [["Kernel", *map(code, FIELDS)]]
    for job, (results, shape, layout, workload) in jobs.items():
        aos, *split = (
            find(results, shape=shape, layout=layout, workload=workload, fields=each)
            for each in FIELDS
        )
        table.append([job, time(aos), *(slower(aos, each) for each in split)])
    return table


@gpu_by_gpu
def ell(folder: Path) -> Table:
    table = [["Kernel", "Shape", "CSR", *ELL_FORMATS.values()]]
    kernels = {"A plain loop": ("plain_spmv", "aos"), "The library's": ("tuned_spmv", None)}
    for kernel, (name, fields) in kernels.items():
        report = report_in(folder, name)
        for shape in report.shapes:
            csr, *others = (
                find(report.results, shape=shape.name, layout=layout, fields=fields)
                for layout in ("flattened", *ELL_FORMATS)
            )
            table.append([kernel, code(shape.name), time(csr), *(slower(csr, x) for x in others)])
    for shape in report.shapes:
        peers = find_all(report.peers, shape=shape.name)
        sell = find(peers, name="cusparse_sliced_ell")
        theirs = fastest([peer for peer in peers if peer is not sell])
        cells = [time(theirs), MISSING, slower(theirs, sell), MISSING]
        table.append(["cuSPARSE's", code(shape.name), *cells])
    return table


@gpu_by_gpu
def cublas(folder: Path) -> Table:
    report = report_in(folder, "matrices")
    table = [["Side", "`matmul`", "cuBLAS takes", "`matvec`", "cuBLAS takes"]]
    for shape in report.shapes:
        row: list[str] = [shape.spec.removeprefix("matrices:").replace("-", " to ")]
        for workload in ("matmul", "matvec"):
            ours = flat_result(report, shape, workload)
            theirs = fastest(report.peers, shape=shape.name, workload=workload)
            row += [of_limit(ours), slower(theirs, ours)]
        table.append(row)
    return table


@gpu_by_gpu
def malloc(folder: Path) -> Table:
    return ways_to_append(folder, "append_few")


@gpu_by_gpu
def hops(folder: Path) -> Table:
    report = report_in(folder, "hops")
    loads = {"padded": 1, "flattened": 2, "pointer_structs": 2, "double_pointer": 3}
    table = [["Layout", "Loads to an element", "One dependent read", "Random reads", "`scale`"]]
    for layout, count in loads.items():
        chase, gather, scale = (
            find(report.results, layout=layout, workload=w) for w in ("chase", "gather", "scale")
        )
        chase_s, gather_s = (median(x) / ((x and x.reads) or 1) for x in (chase, gather))
        cells = [units.seconds(chase_s), units.frequency(1 / gather_s), time(scale)]
        table.append([code(layout), str(count), *cells])
    return table


@as_ranges
def allocations(folder: Path) -> Table:
    report = report_in(folder, "allocations_full")
    phases = ("allocate", "upload", "download", "free")
    table = [["Recipe", *map(str.capitalize, phases), "Memory", "`reduce`"]]
    for recipe in ("textbook", "tuned"):
        times = [time(find(report.results, recipe=recipe, phase=phase)) for phase in phases]
        kernel = find(report.results, recipe=recipe, workload="reduce")
        table.append([code(recipe), *times, memory(kernel, report.shapes[0]), time(kernel)])
    return table


def _against_padded(folder: Path, layout: str) -> Table:
    report = report_in(folder, "lengths")
    table = [["Row length", "Memory", "`reduce`", "`scale`"]]
    for shape in report.shapes:
        results = {w: _result(report, shape, layout, w) for w in ("reduce", "scale")}
        ratios = [slower(x, _result(report, shape, "padded", w)) for w, x in results.items()]
        table.append([f"{shape.max_length:,}", memory(results["reduce"], shape), *ratios])
    return table


@gpu_by_gpu
def pitched(folder: Path) -> Table:
    return _against_padded(folder, "pitched")


@gpu_by_gpu
def embedded(folder: Path) -> Table:
    return _against_padded(folder, "embedded")


@gpu_by_gpu
def pitches(folder: Path) -> Table:
    report = report_in(folder, "lengths")
    results = [_result(report, shape, "pitched", "reduce") for shape in report.shapes]
    return [
        ["Row, in bytes", *(f"{s.payload_bytes // s.rows:,}" for s in report.shapes)],
        ["Pitch", *(f"{each.pitch_bytes:,}" if each else MISSING for each in results)],
    ]
