"""One page that holds everything and needs no other file."""

from base64 import b64encode
from pathlib import Path

import jinja2

from .. import units
from ..report import Report, caveats
from .questions.common import noise, setting
from .selection import Picture, leading_workload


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
    subjects: dict[str, list[tuple[Picture, str]]] = {}
    for picture in pictures:
        svg = b64encode((folder / f"{picture.name}.svg").read_bytes()).decode()
        subjects.setdefault(picture.topic.subject, []).append((picture, svg))
    page = environment.get_template("page.html").render(
        reports=reports,
        subjects=subjects,
        colours=colours,
        units=units,
        caveats=caveats,
        setting=setting,
        noise=noise,
        leading_workload=leading_workload,
    )
    path = folder / "index.html"
    path.write_text(page, encoding="utf-8")
    return path
