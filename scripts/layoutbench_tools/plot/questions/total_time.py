"""The total time: its parts, and its growth with the number of passes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ... import units
from ...report import Advice, Candidate, Report, Shape, Status, TotalTime, caveats
from ..charts import Answer, Datum, Passes, Scale, Stacks, Topic
from .common import (
    after_uploads,
    by_candidate,
    join_recipes,
    named,
    passes,
    representative,
    setting,
    work,
)

PARTS = ("allocate", "upload", "kernels", "download", "free")
PARTS_ON_DEVICE = ("allocate", "convert in", "kernels", "convert back", "free")
FAR_BEHIND = 5  # times the fastest
LEAST_REACH = 10_000  # passes
CURVE_POINTS = 60
MOST_LINES = 4  # unless more are the fastest somewhere


def where_time_goes(report: Report, shape: Shape, advice: Advice) -> Answer:
    chart = total_times(report, shape, advice)
    return Answer(
        Topic("time", "Where does the time go?", shape.name, advice.workload),
        _time_title(advice, chart.bars, chart.part_names),
        f"{setting(report, shape)}, {work(advice)}",
        chart,
    )


def total_times(report: Report, shape: Shape, advice: Advice) -> Stacks:
    bars = {entry.candidate: _bar(entry, _reference(advice)) for entry in advice.ranking}
    bars |= _unranked(report, shape, advice)
    contenders = [advice.total_time_of(each).total_s for each in advice.contenders]
    cut = max(FAR_BEHIND * advice.ranking[0].total_s, *contenders)
    scale = Scale("Total time", units.seconds)
    return Stacks(scale, _parts(advice.ranking[0]), bars, cut, advice.winner)


def _reference(advice: Advice) -> TotalTime:
    return advice.total_time_of(advice.winner) if advice.winner else advice.ranking[0]


def _time_title(advice: Advice, bars: dict[Candidate, Datum], parts: Sequence[str]) -> str:
    if not advice.winner or not advice.predicted_s:
        return _cannot_tell(advice)
    best, worst = bars[advice.winner], advice.ranking[-1]
    largest, part = max(zip(best.parts, parts, strict=True))
    verb = "ties for fastest at" if advice.ties else "takes"
    title = (
        f"{named(advice.winner, best)} {verb} {units.seconds(advice.predicted_s)}, "
        f"{units.percent(largest / advice.predicted_s)} of it in {part}"
    )
    if worst.candidate not in advice.contenders:
        times = units.ratio(worst.total_s / advice.predicted_s)
        title += f"; {named(worst, bars[worst.candidate])} takes {times} as long"
    return title


def _cannot_tell(advice: Advice) -> str:
    return f"The run was too noisy to name a winner; {len(advice.contenders)} could still win"


def when_overtaken(report: Report, shape: Shape, advice: Advice) -> Answer:
    landmarks = [(advice.passes, "the advice is for this many")]
    winner = advice.winner
    if not winner:
        title = _cannot_tell(advice)
    elif rival := advice.break_even:
        least = f"{rival.least_passes:,} to " if rival.least_passes < rival.most_passes else ""
        title = f"{rival.name} overtakes {winner.name} after {least}{passes(rival.most_passes)}"
        landmarks.append((rival.passes, "overtaken"))
    elif len(advice.ranking) == 1:
        later = units.seconds(advice.ranking[0].later_pass_s)
        title = f"{winner.name} has no rival in this report; each further pass adds {later}"
    else:
        title = f"No other layout is known to overtake {winner.name} with more passes"
    last = max(LEAST_REACH, *(30 * count for count, _ in landmarks))
    counts = sorted({*np.geomspace(1, last, CURVE_POINTS).tolist(), *(n for n, _ in landmarks)})
    drawn = _worth_a_line(advice, counts)
    series = {
        entry.candidate: {
            n: Datum(_total_at(n, entry, advice), caveats=caveats(entry)) for n in counts
        }
        for entry in drawn
    }
    absent: dict[Candidate, Status] = {
        entry.candidate: "ok" for entry in advice.ranking if entry not in drawn
    }
    absent |= {row: bar.status for row, bar in _unranked(report, shape, advice).items()}
    return Answer(
        Topic("passes", "When does another layout overtake?", shape.name, advice.workload),
        title,
        setting(report, shape) + (f", passes{after_uploads(advice)}" if advice.uploads > 1 else ""),
        Passes(series, _reference(advice).candidate, landmarks, absent),
    )


def _worth_a_line(advice: Advice, counts: Sequence[float]) -> list[TotalTime]:
    """Those that the advice names, `flattened`, each that is ever the fastest, then the next."""
    fastest = [min(advice.ranking, key=partial(_total_at, n, advice=advice)) for n in counts]
    overtaker = advice.break_even and advice.break_even.candidate
    rivals = [entry for entry in advice.ranking if entry.candidate == overtaker]
    needed = filter(None, [_reference(advice), *rivals, advice.plain_flattened, *fastest])
    drawn = dict.fromkeys(needed)
    for entry in advice.ranking:
        if len(drawn) < MOST_LINES and entry.total_s < FAR_BEHIND * advice.ranking[0].total_s:
            drawn[entry] = None
    return list(drawn)


def _unranked(report: Report, shape: Shape, advice: Advice) -> dict[Candidate, Datum]:
    """Why the other candidates have no total time."""
    ranked = {entry.candidate for entry in advice.ranking}
    needed = (r for r in report.results_of(shape) if r.workload in (None, advice.workload))
    excuses = {}
    for candidate, results in by_candidate(needed).items():
        if candidate not in ranked and (lacking := [r for r in results if r.status != "ok"]):
            cause = representative(lacking)
            excuses[candidate] = Datum(status=cause.status, label=cause.reason or "")
    return join_recipes(excuses)


def _total_at(count: float, entry: TotalTime, advice: Advice) -> float:
    kernels = entry.kernels_s + (count - advice.passes) * entry.later_pass_s
    # Far below the advice's passes, the report's rounding could take that difference under zero.
    rest = sum(_seconds(entry, part) for part in _parts(entry) if part != "kernels")
    return rest + max(kernels, count * entry.later_pass_s)


def _seconds(entry: TotalTime, part: str) -> float:
    return getattr(entry, f"{part.replace(' ', '_')}_s") or 0


def _parts(entry: TotalTime) -> tuple[str, ...]:
    return PARTS if entry.convert_in_s is None else PARTS_ON_DEVICE


def _bar(entry: TotalTime, reference: TotalTime) -> Datum:
    parts = [_seconds(entry, part) for part in _parts(entry)]
    label = units.seconds(entry.total_s)
    if entry != reference and reference.total_s:
        label += f", {units.ratio(entry.total_s / reference.total_s)}"
    return Datum(entry.total_s, label, entry.noise_s, "ok", caveats(entry), parts)
