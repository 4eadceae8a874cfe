"""Random reads, which pay for every pointer or offset on the way to an element."""

from ... import units
from ...report import Report, Result, Shape
from ..charts import Answer, Bars, Column, Scale, Topic
from .common import by_candidate, datum, is_random_access, measured, named, representative, setting


def what_a_hop_costs(report: Report, shape: Shape) -> Answer | None:
    results = report.results_of(shape)
    workloads = dict.fromkeys(result.job for result in results if is_random_access([result]))
    columns = {job: _column(job, [r for r in results if r.job == job]) for job in workloads}
    if not columns:
        return None
    job = "chase" if "chase" in columns else next(iter(columns))
    return Answer(
        Topic("hops", "What does a pointer hop cost?", shape.name),
        _title(job, columns[job]),
        setting(report, shape),
        Bars(list(columns.values())),
    )


def _column(job: str, results: list[Result]) -> Column:
    # Dependent reads have a latency; independent ones overlap, and have only a rate.
    dependent = job == "chase"
    scale = (
        Scale(f"{job}: time of a dependent read", units.seconds)
        if dependent
        else Scale(f"{job}: independent reads", units.frequency)
    )
    bars = {}
    for candidate, schedules in by_candidate(results).items():
        result = representative(schedules)
        each = result.median_s / result.reads if result.median_s and result.reads else None
        bars[candidate] = datum(result, each if dependent else each and 1 / each, scale.format)
    return Column(scale, bars)


def _title(job: str, column: Column) -> str:
    ranked = measured(column.bars)
    if not ranked:
        return "No random read could be measured"
    (low, first), (high, last) = ranked[0], ranked[-1]
    show = column.scale.format
    opening = "A dependent read takes" if job == "chase" else "Random reads run at"
    title = f"{opening} {show(low)} in {named(first, column.bars[first])}"
    if last == first:
        return title
    return f"{title} and {show(high - low)} more in {named(last, column.bars[last])}"
