"""Which pictures a set of reports gets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from ..command import InputError
from ..report import Phase, Report, job_of
from .charts import Answer, Topic
from .questions.choice import which_layout
from .questions.hops import what_a_hop_costs
from .questions.limit import how_near_the_limit
from .questions.memory import what_is_wasted
from .questions.scaling import how_it_scales
from .questions.total_time import when_overtaken, where_time_goes


@dataclass(frozen=True)
class Picture:
    name: str  # of its files
    topic: Topic
    answers: dict[str, Answer]  # by the name of the report


def choose_pictures(reports: dict[str, Report], workloads: Sequence[str]) -> list[Picture]:
    known = {result.workload for report in reports.values() for result in report.results}
    if unknown := set(workloads) - known - {"all"}:
        choices = ", ".join([*sorted(filter(None, known)), "all"])
        raise InputError(f"no report has the workload {min(unknown)!r}; choose from: {choices}")

    topics: dict[Topic, dict[str, Answer]] = {}
    for name, report in reports.items():
        for answer in filter(None, _answers(report, workloads)):
            topics.setdefault(answer.topic, {})[name] = answer
    pictures: dict[str, Picture] = {}
    for topic, answers in topics.items():
        words = re.findall(
            r"[a-z0-9]+", f"{topic.kind} {topic.subject[-60:]} {topic.job[:60]}".lower()
        )
        name = "-".join(words)
        while name in pictures:
            name += "_"
        pictures[name] = Picture(name, topic, answers)
    return list(pictures.values())


def leading_workload(available: Sequence[str]) -> str:
    """The one by which the program's own table ranks a shape."""
    return next((name for name in ("matvec", "reduce", *available) if name in available), "")


def _answers(report: Report, workloads: Sequence[str]) -> Iterator[Answer | None]:
    one_shape = len({shape.spec for shape in report.shapes if shape.sweep != "length"}) <= 1
    users_own = set(map(job_of, report.kernel_files))

    def wanted(jobs: list[str]) -> list[str]:
        if "all" in workloads or (one_shape and not workloads):
            return jobs
        chosen = [*map(job_of, workloads)] or [leading_workload(jobs), *users_own]
        return [job for job in jobs if job in chosen]

    yield which_layout(report)
    # A sweep's shapes are points of its lines; only a run of nothing else shows one in full.
    for shape in [shape for shape in report.shapes if not shape.sweep] or report.shapes[-1:]:
        advice = {job_of(each.workload): each for each in report.advice_on(shape)}
        for job in wanted(list(advice)):
            yield where_time_goes(report, shape, advice[job])
            yield when_overtaken(report, shape, advice[job])
        yield how_near_the_limit(report, shape)
        yield what_is_wasted(report, shape)
        yield what_a_hop_costs(report, shape)
    for answers in how_it_scales(report):
        jobs = [answer.topic.job for answer in answers]
        kernels = [job for job in jobs if job not in get_args(Phase)]
        shown = ["upload", "convert_in", *wanted(kernels)]
        yield from (a for a in answers if a.topic.job in shown or "all" in workloads)
