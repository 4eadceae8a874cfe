"""Follows --column and --level through Arrow's lists and structs."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .column import LIST_TYPES, ROWS_PER_PIECE, TEXT_TYPES
from .paths import NoSuchColumnError, check_level, split_path
from .request import Request
from .values import descend_printed

VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


class Route:
    """The way from a table's schema to the values that the request names."""

    def __init__(self, schema: Any, request: Request) -> None:
        self._request = request
        self._steps: list[str | None] = []  # a struct's field, or None for a list's items
        self.first_leaf = 0  # of those under the route, as Parquet numbers its columns
        type_, path, parent = pa.struct(schema), request.column, ""
        while True:
            type_ = _plain_type(type_)
            if pa.types.is_struct(type_) and (path is not None or None not in self._steps):
                names = [field.name for field in type_]
                name, path = split_path(names, path, parent)
                fields = list(type_)[: names.index(name)]
                self.first_leaf += sum(_leaves(field.type) for field in fields)
                self._steps.append(name)
                type_, parent = type_[name].type, f"{parent}{name}."
            elif isinstance(type_, LIST_TYPES):
                self._steps.append(None)
                type_ = type_.value_type
            else:
                break
        if path is not None:
            raise NoSuchColumnError([], path, parent)
        self.column = str(self._steps[0])
        self.leaves = _leaves(type_)
        depth = self._steps.count(None)
        check_level(request, depth, of_text=type_ in TEXT_TYPES)
        self._to_printed_lists = bool(request.level and depth == 0 and type_ in TEXT_TYPES)

    def follow(self, batches: Iterable[Any]) -> Iterator[Any]:
        pieces = (
            self._descend(batch.column(self.column).slice(start, ROWS_PER_PIECE))
            for batch in batches
            for start in range(0, batch.num_rows, ROWS_PER_PIECE)
        )
        if self._to_printed_lists:
            return descend_printed((piece.to_pylist() for piece in pieces), self._request)
        return pieces

    def _descend(self, array: Any) -> Any:
        levels_left = (self._request.level or 1) - 1
        for step in self._steps[1:]:
            array = _plain(array)
            if step is not None:
                array = pc.struct_field(array, [array.type.get_field_index(step)])
            elif levels_left:
                array, levels_left = array.flatten(), levels_left - 1
            else:
                break
        return _plain(array)


def _plain_type(type_: Any) -> Any:
    """Arrow has several encodings of a list and of a string, and we need only their lengths."""
    if isinstance(type_, pa.BaseExtensionType):
        return _plain_type(type_.storage_type)
    if isinstance(type_, pa.DictionaryType):
        return _plain_type(type_.value_type)
    if isinstance(type_, pa.MapType):
        return pa.list_(pa.struct([type_.key_field, type_.item_field]))
    if isinstance(type_, pa.ListViewType | pa.LargeListViewType):
        return pa.large_list(type_.value_field)
    return VIEWS.get(type_, type_) if type_.num_fields == 0 else type_


def _plain(array: Any) -> Any:
    if isinstance(array, pa.ExtensionArray):
        return _plain(array.storage)
    if isinstance(array, pa.DictionaryArray):
        return _plain(array.dictionary).take(array.indices)
    if isinstance(array, pa.ListViewArray | pa.LargeListViewArray):
        ends = pc.cumulative_sum(array.value_lengths().fill_null(0).cast(pa.int64()))
        offsets = pa.concat_arrays([pa.array([0]), ends])
        return pa.LargeListArray.from_arrays(offsets, array.flatten(), mask=array.is_null())
    plain = _plain_type(array.type)
    return array if plain == array.type else array.cast(plain)


def _leaves(type_: Any) -> int:
    type_ = _plain_type(type_)
    return sum(_leaves(type_.field(i).type) for i in range(type_.num_fields)) or 1
