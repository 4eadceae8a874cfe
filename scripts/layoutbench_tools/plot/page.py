"""One page that holds everything and needs no other file."""

from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from .. import units
from ..report import Advice, Report, Shape, caveats
from . import style, terms
from .questions.choice import which_layout
from .questions.common import noise, setting, work
from .questions.total_time import total_times
from .selection import Picture, leading_workload


@dataclass
class Case:
    """A shape and a workload: where a cell of the map leads."""

    anchor: str
    advice: dict[str, tuple[Shape, Advice]] = field(default_factory=dict)  # by report
    pictures: list[Picture] = field(default_factory=list)


def write_page(
    reports: dict[str, Report], pictures: list[Picture], colours: dict[str, str], folder: Path
) -> Path:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    cases = _cases(reports)
    subjects: dict[str, list[Picture]] = {}
    for picture in pictures:
        topic = picture.topic
        if topic.kind in ("time", "passes"):
            cases[topic.subject, topic.job].pictures.append(picture)
        elif topic.subject:
            subjects.setdefault(topic.subject, []).append(picture)
    page = environment.get_template("page.html").render(
        reports=reports,
        maps={name: which_layout(report) for name, report in reports.items()},
        cases=cases,
        opening_case=_opening_case(cases),
        subjects=subjects,
        svg=lambda picture: b64encode((folder / f"{picture.name}.svg").read_bytes()).decode(),
        colours=colours,
        units=units,
        caveats=caveats,
        setting=setting,
        noise=noise,
        work=work,
        total_times=total_times,
        terms=terms,
        layouts=terms.layouts(sorted({name for each in reports.values() for name in each.layouts})),
        style=style,
    )
    path = folder / "index.html"
    path.write_text(page, encoding="utf-8")
    return path


def _cases(reports: dict[str, Report]) -> dict[tuple[str, str], Case]:
    cases: dict[tuple[str, str], Case] = {}
    for name, report in reports.items():
        for shape in report.shapes:
            for advice in report.advice_on(shape):
                new = Case(f"case-{len(cases) + 1}")
                cases.setdefault((shape.name, advice.workload), new).advice[name] = shape, advice
    return cases


def _opening_case(cases: dict[tuple[str, str], Case]) -> Case | None:
    """The map of one shape is small, and leaves room for one case from the start."""
    if len({shape for shape, _ in cases}) != 1:
        return None
    by_workload = {workload: case for (_, workload), case in cases.items()}
    return by_workload[leading_workload(list(by_workload))]
