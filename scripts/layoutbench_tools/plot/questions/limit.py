"""Each layout's and each peer's speed against the hardware's."""

from collections.abc import Sequence
from dataclasses import replace

from ... import units
from ...report import Candidate, Measurement, Peer, Report, Result, Shape
from ..charts import PEER, Answer, Column, Datum, Scale, Topic
from .common import (
    bar_table,
    by_candidate,
    cache_state,
    datum,
    join_recipes,
    measured,
    named,
    representative,
    setting,
    streaming_jobs,
)

NEGLIGIBLE = 0.01  # of the limit: the data is so small that fixed costs are all that shows
# Timed beside the peers, but written with the library, so no title holds them up as rivals.
OUR_OWN = ("plain_loop_on_view", "layouts_deep_copy", "layouts_deep_copy_3_levels")


def how_near_the_limit(report: Report, shape: Shape) -> Answer | None:
    jobs = streaming_jobs(report.results_of(shape))
    if not jobs:
        return None
    peers = [peer for peer in report.peers if peer.shape == shape.name]
    results = [result for group in jobs.values() for result in group]
    large = any((result.fraction_of_limit or 0) > NEGLIGIBLE for result in results)
    columns = {job: _column(job, group, peers, large) for job, group in jobs.items()}
    kernels = [job for job, group in jobs.items() if group[0].phase == "kernel"]
    return Answer(
        Topic("limit", "How near the hardware limit is each layout?", shape.name),
        _title({job: columns[job] for job in kernels or jobs}),
        ", ".join([setting(report, shape), *cache_state(results)]),
        bar_table(list(columns.values())),
    )


def _limit(results: Sequence[Result]) -> str:
    """The ceiling that the fractions refer to; empty if there is none, as with a warm cache."""
    for result in results:
        if result.bytes_per_second and result.fraction_of_limit:
            return units.bandwidth(result.bytes_per_second / result.fraction_of_limit)
    return ""


def _column(job: str, results: Sequence[Result], peers: Sequence[Peer], large: bool) -> Column:
    limit = _limit(results) if large else ""
    scale = Scale(job, units.percent) if limit else Scale(f"{job} time", units.seconds)

    def bar(item: Measurement) -> Datum:
        return datum(item, item.fraction_of_limit if limit else item.median_s, scale.format)

    bars = {}
    for candidate, schedules in by_candidate(results).items():
        result = representative(schedules)
        bars[candidate] = shown = bar(result)
        if len(schedules) > 1 and shown.value:
            bars[candidate] = replace(shown, label=f"{shown.label} {result.schedule}")
    bars |= {Candidate(peer.name, PEER): bar(peer) for peer in peers if peer.job == job}
    return Column(scale, bars, limit)


def _title(columns: dict[str, Column]) -> str:
    """Names a job that has peers, or else the one on which the choice of layout matters most."""
    ours = {job: found for job in columns if (found := _ranked(columns[job], peers=False))}
    if not ours:
        return "Nothing could be measured"
    peers = {job: _ranked(columns[job], peers=True) for job in ours}
    spread = {job: max(found)[0] / min(found)[0] for job, found in ours.items()}
    job = max(ours, key=lambda job: (bool(columns[job].limit), bool(peers[job]), spread[job]))

    show = columns[job].scale.format
    (best_value, best), (worst_value, worst) = ours[job][0], ours[job][-1]
    if columns[job].limit:
        title = f"On {job}, {best} reaches {show(best_value)} of the limit"
    else:
        title = f"The limit is no guide here: on {job}, {best} takes {show(best_value)}"
    if worst != best:
        title += f" and {worst} {show(worst_value)}"
    if peers[job]:
        value, peer = peers[job][0]
        title += f"; the best peer is {peer}, at {show(value)}"
    return title


def _ranked(column: Column, peers: bool) -> list[tuple[float, str]]:
    """The values and names of the peers, or of the layouts, fastest first."""
    bars = join_recipes({row: bar for row, bar in column.bars.items() if row.layout not in OUR_OWN})
    found = [
        (v, named(row, bars[row])) for v, row in measured(bars) if (row.recipe == PEER) == peers
    ]
    return found[::-1] if column.limit else found
