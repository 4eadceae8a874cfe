"""Follows --column and --level through Python's lists and dicts, as JSON gives them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from .column import hollow_lists
from .paths import NoSuchColumnError, check_level, split_path
from .printed import parse_list
from .request import Request

LISTS = {list, tuple}


def descend(pieces: Iterable[list[Any]], request: Request, parent: str = "") -> Iterator[Any]:
    """The values that the request names, as Arrow arrays. `parent` is the path to the pieces."""
    descent = _Descent(request, parent)
    for piece in pieces:
        yield from descent.through(piece)
    if descent.dead_end and not descent.arrived:
        raise descent.dead_end


def descend_printed(pieces: Iterable[list[str | None]], request: Request) -> Iterator[Any]:
    lists = ([parse_list(cell) for cell in piece] for piece in pieces)
    return descend(lists, replace(request, column=None))


class _Descent:
    """A key may first appear far into a file, so a path is wrong only if no piece has it."""

    def __init__(self, request: Request, parent: str) -> None:
        self._request, self._parent = request, parent
        self._keys: dict[str, dict[str, None]] = {}  # those seen so far, under each path
        self.arrived = False
        self.dead_end: NoSuchColumnError | None = None

    def through(self, values: list[Any]) -> Iterator[Any]:
        request = self._request
        wanted, depth = request.level or 1, 0
        values, parent, path = self._enter(values, self._parent, request.column, depth)
        rows = values
        while _types(values) & LISTS:
            depth += 1
            if depth <= wanted:
                _refuse_mixed(values)
            values = [item for value in values if type(value) in LISTS for item in value]
            values, parent, path = self._enter(values, parent, path, depth)
            if depth < wanted:
                rows = values
        self.arrived |= path is None
        types = _types(values)
        if path is not None:
            if types:
                self.dead_end = NoSuchColumnError([], path, parent)
            rows = rows if depth >= wanted else [None] * len(rows)
        elif request.level and depth == 0 and types == {str}:
            yield from descend_printed([values], request)
            return
        if types or depth >= wanted:
            check_level(request, depth, of_text=types == {str})
        yield _to_arrow(rows)

    def _enter(
        self, values: list[Any], parent: str, path: str | None, depth: int
    ) -> tuple[list[Any], str, str | None]:
        """Steps into dicts. Those within a list are its items, unless the path goes on."""
        while _types(values) == {dict} and (path is not None or depth == 0):
            keys = self._keys.setdefault(parent, {})
            keys.update((key, None) for value in values if value for key in value)
            try:
                key, path = split_path(keys, path, parent)
            except NoSuchColumnError as error:
                if path is None and keys:
                    raise
                self.dead_end = error
                return [None] * len(values), parent, path
            values = [None if value is None else value.get(key) for value in values]
            parent += f"{key}."
        return values, parent, path


def _types(values: list[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


def _refuse_mixed(values: list[Any]) -> None:
    types = _types(values)
    if not any(types <= kind for kind in (LISTS, {int, float}, {str})):
        found = " and ".join(sorted(each.__name__ for each in types))
        raise ValueError(f"needs numbers, lists or text, not values of type {found}")


def _to_arrow(values: list[Any]) -> Any:
    _refuse_mixed(values)
    types = _types(values)
    if not types:
        return pa.nulls(len(values))
    if types <= LISTS:
        return hollow_lists([len(each or ()) for each in values], [each is None for each in values])
    if types == {str}:
        return pa.array(values, pa.large_string())
    return pa.array(np.array(values, dtype=np.float64))
