"""What the names in a report mean, for a reader who has not met them."""

from collections.abc import Iterable

from ..report import Report

WORDS = {
    "shape": "the lengths of the rows",
    "workload": "the kernel that is timed",
    "pass": "one run of the kernel over all the data",
    "total time": "allocating, uploading, all the passes, downloading and freeing",
    "recipe": "how a layout is allocated and copied",
    "textbook": "plain cudaMalloc and cudaMemcpy, as written by hand",
    "tuned": "the library's way to allocate and copy",
    "tie": "a difference that is known to be small, so the simplest layout is advised",
    "limit": "what a plain read or copy reached in this run",
    "peer": "another library or hand-written code that does the same job",
    "schedule": "which threads take which elements",
    "noise": "how far a time may be off, judged from its samples",
}

LAYOUTS = {
    "flattened": "rows back to back, found by offsets (CSR)",
    "padded": "every row as long as the longest",
    "pitched": "rows padded by cudaMallocPitch",
    "embedded": "a struct for each row, with a fixed array in it",
    "transposed": "padded, with the rows interleaved (ELL)",
    "sliced": "each 32 rows padded and interleaved (SELL)",
    "sorted_sliced": "rows sorted by length, each 32 interleaved (SELL-C-σ)",
    "pointer_structs": "a struct for each row, with a length and a pointer",
    "double_pointer": "a table of pointers to the rows (T**)",
    "borrowed": "values and offsets used where they already are",
}

FIELDS = {
    "aos": "an array of structs",
    "soa": "an array for each field",
    "tiled": "an array for each field of 32 structs (AoSoA)",
}

# Short enough for a cell of the map.
WORKLOADS = {
    "scale": "update each element",
    "normalize": "divide each row",
    "reduce": "sum each row",
    "argmin": "each row's minimum",
    "scan": "running totals",
    "softmax": "within each row",
    "sort": "within each row",
    "filter": "keep half of each row",
    "walk": "thread per row, reads",
    "smooth": "thread per row, writes",
    "gather": "random reads",
    "chase": "dependent reads",
    "spmv": "sparse matrix × vector",
    "matvec": "matrix × vector",
    "matmul": "matrix × matrix",
    "append": "grow the rows",
    "pick": "read two fields",
}


def explain(*words: str) -> list[str]:
    return [f"{word}: {WORDS[word]}" for word in words]


def layouts(names: Iterable[str]) -> dict[str, str]:
    """The built-in ones among these. Where a name has fields, they are what sets it apart."""
    meanings = {}
    for name in names:
        layout, _, fields = name.partition("/")
        if layout in LAYOUTS:
            meanings[name] = (
                f"{layout}, as {FIELDS[fields]}" if fields in FIELDS else LAYOUTS[layout]
            )
    return meanings


def workloads(report: Report) -> dict[str, str]:
    """A user's kernel file may have the name of a built-in workload."""
    return {name: text for name, text in WORKLOADS.items() if name not in report.kernel_files}
