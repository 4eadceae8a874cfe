"""The formats, and what each needs."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ..command import require_extra
from .request import COMPRESSIONS, Entries, Reading, Request

NUMBERS = ("--as", "--missing")
NESTED = ("--column", "--level", *NUMBERS)
EXTRAS = {"hdf5": ["h5py"], "root": ["uproot", "awkward"], "sequences": ["Bio"]}


class Format(NamedTuple):
    reader: str  # module.function, loaded when it is needed
    options: tuple[str, ...]
    suffixes: tuple[str, ...]
    compressible: bool = True

    def read(self, request: Request) -> Reading | Entries:
        module, function = self.reader.split(".")
        if module in EXTRAS:
            require_extra(module, EXTRAS[module])
        reader = getattr(import_module(f".{module}", __package__), function)
        found: Reading | Entries = reader(request)
        return found


# benchmarks/input/conversion.cpp has a copy of the suffixes, which a test holds to these.
FORMATS = {
    "mtx": Format("matrices.read_matrix_market", ("--by",), (".mtx",)),
    "tar": Format("matrices.read_archive", ("--by", "--column"), (".tar", ".tgz")),
    "npy": Format("arrays.read_npy", NUMBERS, (".npy",)),
    "npz": Format("arrays.read_npz", ("--by", "--column", *NUMBERS), (".npz",), False),
    "csv": Format("tables.read_csv", (*NESTED, "--quotes", "--units"), (".csv",)),
    "tsv": Format("tables.read_tsv", (*NESTED, "--quotes", "--units"), (".tsv", ".tab")),
    "parquet": Format("columnar.read_parquet", NESTED, (".parquet", ".pq"), False),
    "arrow": Format(
        "columnar.read_arrow", NESTED, (".arrow", ".arrows", ".feather", ".ipc"), False
    ),
    "json": Format("records.read_json", NESTED, (".json", ".geojson")),
    "jsonl": Format("records.read_json_lines", NESTED, (".jsonl", ".ndjson")),
    "lines": Format("records.read_lines", ("--level", *NUMBERS), ()),
    "edges": Format(
        "edges.read_edges", ("--column", "--undirected", "--header"), (".edges", ".edgelist")
    ),
    "hdf5": Format("hdf5.read_hdf5", ("--column", *NUMBERS), (".h5", ".hdf5", ".h5ad"), False),
    "root": Format("root.read_root", NESTED, (".root",), False),
    "fasta": Format("sequences.read_fasta", (), (".fasta", ".fa", ".faa", ".fna")),
    "fastq": Format("sequences.read_fastq", (), (".fastq", ".fq")),
}


def is_compressed(file: Path) -> bool:
    return file.suffix.lower() in COMPRESSIONS


def format_of(file: Path) -> str | None:
    suffix = (file.with_suffix("") if is_compressed(file) else file).suffix.lower()
    return next((name for name, each in FORMATS.items() if suffix in each.suffixes), None)
