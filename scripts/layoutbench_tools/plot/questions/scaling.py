"""Bandwidth along a sweep of row lengths or of sizes."""

from collections.abc import Iterator
from dataclasses import replace

from ... import units
from ...report import Candidate, Report, Shape
from ..charts import Answer, Datum, Lines, Scale, Topic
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

BY_LENGTH = Scale("Row length, in elements", units.number, log_base=2)
BY_SIZE = Scale("Size of the data", units.size, log_base=2)
BANDWIDTH = Scale("Useful bandwidth", units.bandwidth, log_base=10)
TIE = 0.99  # of the best: a smaller lead is no change of leader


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
        series = join_recipes(by_recipe)
        if title := _title(topic.kind, x, series):
            setting = ", ".join([data, *cache_state(r for r in report.results if r.job == job)])
            chart = Lines(series, x, BANDWIDTH)
            answers.append(Answer(replace(topic, job=job), title, setting, chart))
    return answers


def _front(data: dict[Candidate, Datum]) -> list[Candidate]:
    """The best, and those that tie with it."""
    ranked = measured(data)[::-1]
    return [row for value, row in ranked if value >= TIE * ranked[0][0]]


def _title(kind: str, x: Scale, series: dict[Candidate, dict[float, Datum]]) -> str:
    """Names the leader at each end; empty if nothing was measured."""
    timed = sorted({at for points in series.values() for at in points if points[at].value})
    positions = list(dict.fromkeys(timed[:1] + timed[-1:]))
    tables = [{row: line[at] for row, line in series.items() if at in line} for at in positions]
    fronts = [_front(data) for data in tables]
    always = [row for row in fronts[-1] if row in fronts[0]] if fronts else []
    ends: dict[str, list[str]] = {}
    for position, data, front in zip(positions, tables, fronts, strict=True):
        leader = (always or front)[0]
        figure = f"{data[leader].label} at {kind} {x.format(position)}"
        ends.setdefault(named(leader, data[leader]), []).append(figure)
    verb = "leads with" if len(series) > 1 else "reaches"
    if len(always) > 1:
        verb = f"ties with {always[1].name} for the lead, with"
    return "; ".join(f"{name} {verb} {' and '.join(figures)}" for name, figures in ends.items())
