"""Which result of one report measures the same thing as which of another."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from ..report import Report, Result


class Pair(NamedTuple):
    old: Result | None
    new: Result


def pair_results(old: Report, new: Report) -> list[Pair]:
    """Every new result, with its counterpart if it has one."""
    counterparts = _by_case(old)
    return [Pair(counterparts.get(case), result) for case, result in _by_case(new).items()]


def missing_results(report: Report, other: Report) -> list[Result]:
    """The other report's results that an incomplete one never came to."""
    if report.complete:
        return []
    present = _by_case(report)
    return [result for case, result in _by_case(other).items() if case not in present]


def join_recipes(pairs: list[Pair]) -> list[Pair]:
    """Recipes that build the same layout share one run of a kernel, which must count once."""
    joined: dict[Hashable, Pair] = {}
    for index, (old, new) in enumerate(pairs):
        shared = new.phase == "kernel" and new.samples_s
        run = (new.shape, new.full_layout, new.workload, new.schedule, *new.samples_s)
        key = (*run, *old.samples_s) if old and shared else index
        joined[key] = Pair(old, replace(new, recipe="both") if key in joined else new)
    return list(joined.values())


def resized_shapes(old: Report, new: Report) -> list[str]:
    """The names that stand for other data in the two reports."""
    before = _extents(old)
    return [name for name, extent in _extents(new).items() if before.get(name, extent) != extent]


def _extents(report: Report) -> dict[str, tuple[int, int, int]]:
    return {shape.name: (shape.rows, shape.elements, shape.max_length) for shape in report.shapes}


def _by_case(report: Report) -> dict[Hashable, Result]:
    extents = _extents(report)
    return {
        (
            result.shape,
            extents[result.shape],
            result.type,
            result.candidate,
            result.phase,
            result.workload,
            result.schedule or "auto",  # the CPU has none
            result.first_call,
            result.source,
            result.cache,
        ): result
        for result in report.results
    }
