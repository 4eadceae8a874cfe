"""JSON and Parquet, whose values know their types."""

import json
from typing import Any

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from .request import Reading, Request
from .values import choose_column, from_values


def read_json(request: Request) -> Reading:
    document = json.loads(request.text())
    if isinstance(document, dict):
        return _from_array(document[choose_column(list(document), request.column)], None, request)
    return _from_array(document, request.column, request)


def read_json_lines(request: Request) -> Reading:
    items = []
    for number, line in enumerate(request.text().split("\n"), start=1):
        try:
            items += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not JSON: {error.msg}") from error
    return _from_array(items, request.column, request)


def _from_array(items: Any, column: str | None, request: Request) -> Reading:
    if not isinstance(items, list):
        raise ValueError(f"needs a JSON array, not a {type(items).__name__}")
    if items and all(isinstance(item, dict) for item in items):
        key = choose_column(list({key: None for item in items for key in item}), column)
        items = [item.get(key) for item in items]
    elif column is not None:
        raise ValueError("--column needs an array of objects")
    return from_values(items, request.meaning)


def read_parquet(request: Request) -> Reading:
    dataset = pyarrow.parquet.ParquetDataset(request.file)
    column = dataset.read([choose_column(dataset.schema.names, request.column)]).column(0)
    if isinstance(column.type, pyarrow.ListType | pyarrow.LargeListType) and not request.meaning:
        # Spares making a Python object of every element.
        return pyarrow.compute.list_value_length(column).fill_null(0).to_numpy(), "lengths of lists"
    return from_values(column.to_pylist(), request.meaning)
