"""Bandwidth along a sweep of row lengths or of sizes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ... import units
from ...report import Candidate, Report, Shape
from ..charts import Answer, Datum, Lines, Scale, Series, Topic
from .common import (
    by_candidate,
    cache_state,
    datum,
    element_type,
    join_recipes,
    measured,
    named,
    representative,
    streaming_jobs,
)

BY_LENGTH = Scale("Row length, in elements", units.number)
BY_SIZE = Scale("Size of the data", units.size)
TIE = 0.99  # of the best: a smaller lead is no change of leader
MOST_LINES = 4

Points = dict[Candidate, Datum]  # at one place of a sweep


def how_it_scales(report: Report) -> Iterator[list[Answer]]:
    """For each sweep, one answer for each job."""
    if shapes := {s.max_length: s for s in report.shapes if s.sweep == "length" and s.max_length}:
        question = "How does it scale with row length?"
        yield _sweep(report, Topic("length", question, "equal rows"), BY_LENGTH, shapes)
    sized = [shape for shape in report.shapes if shape.sweep == "size" and shape.payload_bytes]
    for spec in dict.fromkeys(shape.spec for shape in sized):
        shapes = {shape.payload_bytes: shape for shape in sized if shape.spec == spec}
        yield _sweep(report, Topic("size", "How does it scale with size?", spec), BY_SIZE, shapes)


def _sweep(report: Report, topic: Topic, x: Scale, shapes: dict[int, Shape]) -> list[Answer]:
    jobs: dict[str, dict[Candidate, dict[float, Datum]]] = {}
    for position in sorted(shapes):
        for job, results in streaming_jobs(report.results_of(shapes[position])).items():
            for candidate, schedules in by_candidate(results).items():
                result = representative(schedules)
                points = jobs.setdefault(job, {}).setdefault(candidate, {})
                points[position] = datum(result, result.bytes_per_second, units.bandwidth)
    data = element_type(report, shapes.values())
    if topic.kind == "length":
        sizes = [shape.payload_bytes for shape in shapes.values()]
        data = f"{units.span(min(sizes), max(sizes), units.size)} of {data}"
    answers = []
    for job, by_recipe in jobs.items():
        chart = _chart(Series(join_recipes(by_recipe)), x)
        if title := _title(topic.kind, chart):
            setting = ", ".join([data, *cache_state(r for r in report.results if r.job == job)])
            answers.append(Answer(replace(topic, job=job), title, setting, chart))
    return answers


def _chart(sweep: Series, x: Scale) -> Lines:
    """Lines go to `flattened`, to the leader at each end, and then to those that lead most."""
    columns = [column for column in map(sweep.at, sweep.positions) if measured(column)]
    shares = dict.fromkeys(sweep.rows, 0.0)
    for ranked in map(measured, columns):
        for value, row in ranked:
            shares[row] += value / ranked[-1][0]
    rows = sorted(sweep.rows, key=lambda row: -shares[row])
    wins = Counter(row for column in columns for row in _front(column))
    timed = [row for row in rows if shares[row]]
    plain = [row for row in timed if row.is_plain_flattened]
    leaders = _leaders(columns[0], columns[-1]) if columns else ()
    drawn = dict.fromkeys([*plain[:1], *leaders, *sorted(timed, key=lambda row: -wins[row])])
    return Lines({row: sweep.series[row] for row in rows}, x, list(drawn)[:MOST_LINES])


def _front(data: Points) -> list[Candidate]:
    """The best, and those that tie with it."""
    ranked = measured(data)[::-1]
    return [row for value, row in ranked if value >= TIE * ranked[0][0]]


def _always_in_front(first: Points, last: Points) -> list[Candidate]:
    return [row for row in _front(last) if row in _front(first)]


def _leaders(first: Points, last: Points) -> tuple[Candidate, Candidate]:
    """At the two ends of a sweep."""
    always = _always_in_front(first, last)
    return (always or _front(first))[0], (always or _front(last))[0]


def _title(kind: str, chart: Lines) -> str:
    """Names the leader at each end; empty if nothing was measured."""
    timed = [x for x in chart.positions if measured(chart.at(x))]
    if not timed:
        return ""
    first, last = chart.at(timed[0]), chart.at(timed[-1])
    ends: dict[str, list[str]] = {}
    for x, leader in dict(zip((timed[0], timed[-1]), _leaders(first, last), strict=True)).items():
        point = chart.series[leader][x]
        figure = f"{point.label} at {kind} {chart.x.format(x)}"
        ends.setdefault(named(leader, point), []).append(figure)
    verb = "leads with" if len(chart.series) > 1 else "reaches"
    if len(always := _always_in_front(first, last)) > 1:
        verb = f"ties with {always[1].name} for the lead, with"
    return "; ".join(f"{name} {verb} {' and '.join(figures)}" for name, figures in ends.items())
