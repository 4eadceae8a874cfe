"""The memory that each layout holds beyond the data."""

from ... import units
from ...report import Report, Result, Shape
from ..charts import Answer, Datum, Scale, Stacks, Topic
from .common import by_candidate, join_recipes, measured, representative, setting

FAR_BEHIND = 10  # times the leanest


def what_is_wasted(report: Report, shape: Shape) -> Answer | None:
    if shape.payload_bytes == 0:
        return None
    groups = by_candidate(report.results_of(shape))
    bars = {candidate: _bar(results, shape.payload_bytes) for candidate, results in groups.items()}
    bars = join_recipes(bars)
    ranked = measured(bars)
    if not ranked:
        return None
    (least, leanest), (most, largest) = ranked[0], ranked[-1]
    title = f"{leanest.name} {_needs(bars[leanest])} {units.ratio(least)} the data's size"
    if bars[largest].label != bars[leanest].label:
        title += f"; {largest.name} {_needs(bars[largest])} {units.ratio(most)}"
    elif largest != leanest:
        title = f"Every layout {_needs(bars[leanest])} {units.ratio(least)} the data's size"
    bars = {row: bars[row] for _, row in ranked} | bars
    scale = Scale("Memory ÷ data", units.ratio)
    return Answer(
        Topic("memory", "What does each layout waste in memory?", shape.name),
        title,
        setting(report, shape),
        Stacks(scale, ("data", "tables", "padding"), bars, FAR_BEHIND * least),
    )


def _needs(bar: Datum) -> str:
    return "would need" if bar.status == "skipped" else "needs"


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
        parts=(1, tables / payload, max(0, held - payload - tables) / payload),
    )
