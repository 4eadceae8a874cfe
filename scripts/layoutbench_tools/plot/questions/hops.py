"""Random reads, which pay for every pointer or offset on the way to an element."""

from ... import units
from ...report import Report, Result, Shape
from ..charts import Answer, Column, Scale, Topic
from .common import (
    bar_table,
    by_candidate,
    datum,
    is_random_access,
    join_recipes,
    measured,
    named,
    representative,
    setting,
)

STEP = 1.2  # a smaller difference between two layouts is not another trip to memory


def what_a_hop_costs(report: Report, shape: Shape) -> Answer | None:
    results = report.results_of(shape)
    jobs = {
        job: [r for r in results if r.job == job] for job in dict.fromkeys(r.job for r in results)
    }
    columns = {job: _column(job, group) for job, group in jobs.items() if is_random_access(group)}
    if not columns:
        return None
    job = "chase" if "chase" in columns else next(iter(columns))
    return Answer(
        Topic("hops", "What does a pointer hop cost?", shape.name),
        _title(job, columns[job]),
        setting(report, shape),
        bar_table(list(columns.values())),
    )


def _column(job: str, results: list[Result]) -> Column:
    # Dependent reads have a latency; independent ones overlap, and have only a rate.
    dependent = job == "chase"
    scale = (
        Scale(f"{job}: time of a dependent read", units.seconds)
        if dependent
        else Scale(f"{job}: independent reads per second", units.frequency)
    )
    bars = {}
    for candidate, schedules in by_candidate(results).items():
        result = representative(schedules)
        each = result.median_s / result.reads if result.median_s and result.reads else None
        bars[candidate] = datum(result, each if dependent else each and 1 / each, scale.format)
    fastest_first = measured(bars)[:: 1 if dependent else -1]
    return Column(scale, {row: bars[row] for _, row in fastest_first} | bars)


def _title(job: str, column: Column) -> str:
    """Of latencies it names the first layout of each step up, and of rates the two ends."""
    bars = join_recipes(column.bars)
    ranked = measured(bars)
    if not ranked:
        return "No random read could be measured"
    steps = ranked[:1]
    for value, row in ranked:
        if value > STEP * steps[-1][0]:
            steps.append((value, row))
    show, (low, first) = column.scale.format, steps[0]
    opening = "A dependent read takes" if job == "chase" else "Random reads run at"
    if len(steps) == 1 and len(ranked) > 1:
        return f"{opening} {units.span(low, ranked[-1][0], show)} in every layout measured"
    lowest = f"{show(low)} in {named(first, bars[first])}"
    if job != "chase" and len(steps) > 1:
        high, best = ranked[-1]
        return f"{opening} {show(high)} in {named(best, bars[best])} and {lowest}"
    title = f"{opening} {lowest}"
    more = [f"{show(value - low)} more in {named(row, bars[row])}" for value, row in steps[1:]]
    if len(more) > 1:
        title += f", {more[0]}"
    return f"{title} and {more[-1]}" if more else title
