"""An edge list: one row for each distinct id, holding that node's edges."""

import io
import re

import numpy as np
import pandas as pd

from .request import Reading, Request


def read_edges(request: Request) -> Reading:
    text = re.sub(r"(?m)^[ \t]*[#%].*", "", request.text()).lstrip()
    first_line = text.partition("\n")[0]
    delimiter = next((each for each in ",;" if each in first_line), r"\s+")
    if len(re.split(delimiter, first_line.strip())) < 2:
        raise ValueError(f"needs two ids a line, not {first_line!r:.40}")

    def read(header: bool, rows: int | None = None) -> pd.DataFrame:
        table: pd.DataFrame = pd.read_csv(
            io.StringIO(text),
            sep=delimiter,
            header=None,
            usecols=[0, 1],
            skiprows=int(header),
            nrows=rows,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
        return table.dropna(how="all")

    header = request.header
    if header is None:
        header = not _numbered(read(header=False, rows=1))
    edges = read(header)
    if header and request.header is None and not _numbered(edges):
        raise ValueError("its first line may be an edge or a header: give --header or --no-header")
    if (lacking := edges.isna().to_numpy().any(axis=1)).any():
        raise ValueError(f"edge {lacking.argmax() + 1} lacks an id")

    ends = (edges if _numbered(edges) else edges.astype(str)).to_numpy()
    nodes, ids = pd.factorize(ends.ravel(), sort=True)
    sources, targets = nodes[0::2], nodes[1::2]
    if request.undirected:
        # A loop counts once, like the diagonal of a symmetric matrix.
        sources = np.concatenate([sources, targets[sources != targets]])
    words = "edges per node" if request.undirected else "outgoing edges per node"
    return np.bincount(sources, minlength=len(ids)), words


def _numbered(edges: pd.DataFrame) -> bool:
    return all(pd.api.types.is_numeric_dtype(dtype) for dtype in edges.dtypes)
