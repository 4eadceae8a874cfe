"""Each layout's and each peer's speed against the hardware's."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from ... import units
from ...report import Candidate, Measurement, Peer, Report, Result, Shape
from ..charts import PEER, Answer, Bars, Column, Datum, Scale, Topic
from .common import by_candidate, datum, measured, named, representative, setting, streaming_jobs

NEGLIGIBLE = 0.01  # of the limit: the data is so small that fixed costs are all that shows


def how_near_the_limit(report: Report, shape: Shape) -> Answer | None:
    jobs = streaming_jobs(report.results_of(shape))
    if not jobs:
        return None
    peers = [peer for peer in report.peers if peer.shape == shape.name]
    columns = {job: _column(job, results, peers) for job, results in jobs.items()}
    kernels = [job for job, results in jobs.items() if results[0].phase == "kernel"]
    caches = {result.cache for job in kernels for result in jobs[job]}
    return Answer(
        Topic("limit", "How near the hardware limit is each layout?", shape.name),
        _title({job: columns[job] for job in kernels or jobs}),
        ", ".join([setting(report, shape), *(f"{cache} cache" for cache in caches if cache)]),
        Bars(list(columns.values())),
    )


def _column(job: str, results: Sequence[Result], peers: Sequence[Peer]) -> Column:
    # Where the limit says nothing, as with a warm cache, the time itself is shown.
    has_limit = any((result.fraction_of_limit or 0) > NEGLIGIBLE for result in results)
    scale = Scale(f"{job}, of limit", units.percent) if has_limit else Scale(job, units.seconds)

    def bar(item: Measurement) -> Datum:
        return datum(item, item.fraction_of_limit if has_limit else item.median_s, scale.format)

    bars = {}
    for candidate, schedules in by_candidate(results).items():
        result = representative(schedules)
        bars[candidate] = shown = bar(result)
        if len(schedules) > 1 and shown.value:
            bars[candidate] = replace(shown, label=f"{shown.label} {result.schedule}")
    bars |= {Candidate(peer.name, PEER): bar(peer) for peer in peers if peer.job == job}
    return Column(scale, bars, limit=1 if has_limit else None)


def _title(columns: dict[str, Column]) -> str:
    """Names the job on which the choice of layout matters most."""
    ranked = {
        job: values
        for job, column in columns.items()
        if (values := [pair for pair in measured(column.bars) if pair[1].recipe != PEER])
    }
    if not ranked:
        return "Nothing could be measured"
    limited = [job for job in ranked if columns[job].limit]
    job = max(limited or ranked, key=lambda job: _spread([value for value, _ in ranked[job]]))
    column, ends = columns[job], [ranked[job][0], ranked[job][-1]]
    (best_value, best), (worst_value, worst) = reversed(ends) if column.limit else ends
    show, name = column.scale.format, named(best, column.bars[best])
    if column.limit:
        title = f"On {job}, {name} reaches {show(best_value)} of the limit"
    else:
        title = f"The limit is no guide here: on {job}, {name} takes {show(best_value)}"
    if worst == best:
        return title
    return f"{title} and {named(worst, column.bars[worst])} {show(worst_value)}"


def _spread(values: list[float]) -> float:
    return max(values) / median(values)
