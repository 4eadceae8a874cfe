"""Each layout's and each peer's speed against the hardware's."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from ... import units
from ...report import Candidate, Measurement, Peer, Report, Result, Shape
from ..charts import PEER, Answer, Bars, Column, Datum, Scale, Topic
from .common import by_candidate, datum, measured, named, representative, setting, streaming_jobs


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
    # A warm cache has no ceiling, so the bandwidth itself is shown.
    has_limit = any(result.fraction_of_limit is not None for result in results)
    scale = (
        Scale(f"{job}, of limit", units.percent)
        if has_limit
        else Scale(f"{job}, GB/s", lambda rate: units.number(rate / 1e9))
    )

    def bar(item: Measurement) -> Datum:
        value = item.fraction_of_limit if has_limit else item.bytes_per_second
        return datum(item, value, scale.format)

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
    job = max(ranked, key=lambda job: ranked[job][-1][0] - fmean(v for v, _ in ranked[job]))
    column, (low, worst), (high, best) = columns[job], ranked[job][0], ranked[job][-1]
    reach = f"{units.percent(high)} of the limit" if column.limit else units.bandwidth(high)
    title = f"On {job}, {named(best, column.bars[best])} reaches {reach}"
    if worst == best:
        return title
    least = units.percent(low) if column.limit else units.bandwidth(low)
    return f"{title} and {named(worst, column.bars[worst])} {least}"
