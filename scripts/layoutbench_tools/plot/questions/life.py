"""The whole life of the data: its parts, and its growth with the number of passes."""

import numpy as np

from ... import units
from ...report import Advice, Candidate, Life, Report, Shape, caveats
from ..charts import Answer, Bars, Column, Datum, Lines, Scale, Topic
from .common import by_candidate, join_recipes, named, representative, setting

PARTS = ("allocate", "upload", "kernels", "download", "free")
PARTS_ON_DEVICE = ("allocate", "convert in", "kernels", "convert back", "free")
CURVE_POINTS = 60


def where_time_goes(report: Report, shape: Shape, advice: Advice) -> Answer:
    bars = {life.candidate: _bar(life) for life in advice.ranking}
    bars |= _unranked(report, shape, advice)
    parts = _parts(advice.ranking[0])
    scale = Scale("Whole life", units.seconds, log_base=10)
    return Answer(
        Topic("time", "Where does the time go?", shape.name, advice.workload),
        _time_title(advice, bars, parts),
        f"{setting(report, shape)}, {_passes(advice.passes)}{_uploads(advice)}",
        Bars([Column(scale, bars, part_names=parts)]),
    )


def _time_title(advice: Advice, bars: dict[Candidate, Datum], parts: tuple[str, ...]) -> str:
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
    racing = units.count(len(advice.contenders), "candidate is", "candidates are")
    return f"The run was too noisy to name a winner; {racing} still in the race"


def when_overtaken(report: Report, shape: Shape, advice: Advice) -> Answer:
    landmarks = [(advice.passes, "advice")]
    winner = advice.winner
    if not winner:
        title = _cannot_tell(advice)
    elif rival := advice.break_even:
        least = f"{rival.least_passes:,} to " if rival.least_passes < rival.most_passes else ""
        title = f"{rival.name} overtakes {winner.name} after {least}{_passes(rival.most_passes)}"
        landmarks.append((rival.passes, "overtaken"))
    elif len(advice.ranking) == 1:
        later = units.seconds(advice.ranking[0].later_pass_s)
        title = f"{winner.name} has no rival in this report; each further pass adds {later}"
    else:
        title = f"From {_passes(advice.passes)} on, nothing beats {winner.name} by more than noise"
    last = max(10_000, *(30 * passes for passes, _ in landmarks))
    series = {
        life.candidate: {
            passes: Datum(_total_at(passes, life, advice), caveats=caveats(life))
            for passes in np.geomspace(1, last, CURVE_POINTS).tolist()
        }
        for life in advice.ranking
    }
    absent = {row: bar.status for row, bar in _unranked(report, shape, advice).items()}
    x, y = Scale("Kernel passes", units.number, 10), Scale("Whole life", units.seconds, 10)
    return Answer(
        Topic("passes", "When does another layout overtake?", shape.name, advice.workload),
        title,
        setting(report, shape) + (f", passes{_uploads(advice)}" if advice.uploads > 1 else ""),
        Lines(x, y, series, winner, landmarks, absent),
    )


def _unranked(report: Report, shape: Shape, advice: Advice) -> dict[Candidate, Datum]:
    """Why the other candidates have no whole life."""
    ranked = {life.candidate for life in advice.ranking}
    needed = (r for r in report.results_of(shape) if r.workload in (None, advice.workload))
    excuses = {}
    for candidate, results in by_candidate(needed).items():
        if candidate not in ranked and (lacking := [r for r in results if r.status != "ok"]):
            cause = representative(lacking)
            excuses[candidate] = Datum(status=cause.status, label=cause.reason or "")
    return join_recipes(excuses)


def _total_at(passes: float, life: Life, advice: Advice) -> float:
    # Far below the advice's passes, the report's rounding could take the difference under zero.
    total = life.total_s + (passes - advice.passes) * life.later_pass_s
    return max(total, passes * life.later_pass_s)


def _parts(life: Life) -> tuple[str, ...]:
    return PARTS if life.convert_in_s is None else PARTS_ON_DEVICE


def _bar(life: Life) -> Datum:
    parts = [getattr(life, f"{part.replace(' ', '_')}_s") or 0 for part in _parts(life)]
    return Datum(
        life.total_s, units.seconds(life.total_s), life.noise_s, "ok", caveats(life), parts
    )


def _uploads(advice: Advice) -> str:
    return f" after each of {advice.uploads:,} uploads" if advice.uploads > 1 else ""


def _passes(count: int) -> str:
    return units.count(count, "pass", "passes")
