"""The memory that each layout holds beyond the data."""

from ... import units
from ...report import Report, Result, Shape
from ..charts import Answer, Bars, Column, Datum, Scale, Topic
from .common import by_candidate, measured, representative, setting


def what_is_wasted(report: Report, shape: Shape) -> Answer | None:
    if shape.payload_bytes == 0:
        return None
    groups = by_candidate(report.results_of(shape))
    bars = {candidate: _bar(results, shape.payload_bytes) for candidate, results in groups.items()}
    ranked = measured(bars)
    if not ranked:
        return None
    (least, leanest), (most, largest) = ranked[0], ranked[-1]
    title = f"{leanest.name} needs {units.ratio(least)} the data's size"
    if largest != leanest:
        title += f" and {largest.name} {units.ratio(most)}"
    bars = {row: bars[row] for _, row in ranked} | bars
    scale = Scale("Memory over data", units.ratio, log_base=10)
    return Answer(
        Topic("memory", "What does each layout waste in memory?", shape.name),
        title,
        setting(report, shape),
        Bars([Column(scale, bars, part_names=("data", "tables", "padding"))]),
    )


def _bar(results: list[Result], payload: int) -> Datum:
    sized = [result for result in results if result.device_bytes]
    result = representative(sized or results)
    if not result.device_bytes:
        return Datum(status=result.status, label=result.reason or "")
    # A layout that was skipped for its size still says what it would have needed.
    held, tables = result.device_bytes, result.table_bytes or 0
    return Datum(
        held / payload,
        f"{units.ratio(held / payload)}, {units.size(held)}",
        status=result.status,
        parts=(payload, tables, max(0, held - payload - tables)),
    )
