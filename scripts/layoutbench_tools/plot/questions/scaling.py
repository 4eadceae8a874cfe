"""Bandwidth along a sweep of row lengths or of sizes."""

from collections.abc import Iterator

from ... import units
from ...report import Candidate, Report, Shape
from ..charts import Answer, Datum, Lines, Scale, Topic
from .common import by_candidate, datum, measured, named, representative, streaming_jobs

BY_LENGTH = Scale("Row length, in elements", units.number, log_base=2)
BY_SIZE = Scale("Size of the data", units.size, log_base=2)
BANDWIDTH = Scale("Useful bandwidth", units.bandwidth, log_base=10)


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
    extent = " to ".join(dict.fromkeys([x.format(min(shapes)), x.format(max(shapes))]))
    return [
        Answer(
            Topic(topic.kind, topic.question, topic.subject, job),
            title,
            f"{topic.kind} {extent}",
            Lines(x, BANDWIDTH, series),
        )
        for job, series in jobs.items()
        if (title := _title(topic.kind, x, series))
    ]


def _title(kind: str, x: Scale, series: dict[Candidate, dict[float, Datum]]) -> str:
    """Names the leader at each end; empty if nothing was measured."""
    timed = sorted({at for points in series.values() for at in points if points[at].value})
    ends = []
    for position in dict.fromkeys(timed[:1] + timed[-1:]):
        data = {row: points[position] for row, points in series.items() if position in points}
        _, leader = measured(data)[-1]
        where = f"{kind} {x.format(position)}"
        ends.append(f"{named(leader, data[leader])} leads at {where} with {data[leader].label}")
    return "; ".join(ends)
