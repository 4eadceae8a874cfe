"""A branch of a ROOT file's TTree, or a field of its RNTuple."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import awkward
import pyarrow as pa
import uproot

from .column import measure
from .nested import Route
from .paths import split_path
from .request import Reading, Request

TABLE_CLASSES = ["TTree", "TNtuple", "TNtupleD", "ROOT::RNTuple"]
BYTES_PER_READ = "32 MB"


def read_root(request: Request) -> Reading:
    # Given a name, Uproot would take a colon in it for the start of an object's path.
    with request.file.open("rb") as stream:
        try:
            with uproot.open(stream, array_cache=None) as file:
                return measure(_pieces(file, request), request)
        except ValueError:
            raise
        except Exception as error:  # of many kinds, from Uproot and from its decompressors
            raise ValueError(f"Uproot cannot read it: {error}") from error


def _pieces(file: Any, request: Request) -> Iterator[Any]:
    branches = {
        f"{table}/{branch}": (table, branch)
        for table in file.keys(cycle=False, filter_classname=TABLE_CLASSES)
        for branch in file[table].keys()  # noqa: SIM118, as iterating gives no names
    }
    name, rest = split_path(branches, request.column and request.column.lstrip("/"))
    table, branch = file[branches[name][0]], branches[name][1]
    within = replace(request, column=name if rest is None else f"{name}.{rest}")
    step = max(1, table.num_entries_for(BYTES_PER_READ, filter_name=branch) or 1)
    for start in range(0, table.num_entries, step):
        values = table[branch].array(entry_start=start, entry_stop=start + step)
        batch = pa.record_batch([awkward.to_arrow(values, extensionarray=False)], names=[name])
        yield from Route(batch.schema, within).follow([batch])
