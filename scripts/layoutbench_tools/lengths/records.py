"""JSON, and files with a JSON value or a string on each line."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .column import in_pieces, measure
from .paths import split_path
from .request import Reading, Request
from .values import descend

LINES_PER_PIECE = 1024  # each may be long


def read_json(request: Request) -> Reading:
    try:
        document = json.loads(request.text())
    except json.JSONDecodeError as error:
        hint = "; for a value on each line, give --format jsonl" if "Extra" in error.msg else ""
        raise ValueError(f"{error}{hint}") from error
    path, parent = request.column, ""
    while isinstance(document, dict):
        key, path = split_path(document, path, parent)
        document, parent = document[key], f"{parent}{key}."
    if not isinstance(document, list):
        raise ValueError(f"needs a JSON array, not a {type(document).__name__}")
    return measure(descend([document], replace(request, column=path), parent), request)


def read_json_lines(request: Request) -> Reading:
    return measure(descend(in_pieces(_json_lines(request), LINES_PER_PIECE), request), request)


def _json_lines(request: Request) -> Iterator[Any]:
    with request.open_text() as lines:
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    yield json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number} is not JSON: {error.msg}") from error


def read_lines(request: Request) -> Reading:
    with request.open_text() as lines:
        strings = (line.removesuffix("\n") or None for line in lines)
        return measure(descend(in_pieces(strings), request), request)
