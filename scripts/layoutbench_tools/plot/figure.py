"""Puts a picture together: one panel for each report, side by side."""

import multiprocessing
import os
import re
import textwrap
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from ..report import Report
from . import draw_bars, draw_lines, draw_map, draw_race, draw_stacks, style
from .charts import Answer, Bars, Datum, Lines, Map, Race, Stacks
from .selection import Picture
from .style import Sheet

MARGIN = 0.3
PANEL_WIDTH = 10
TITLE_LETTERS = 92
TITLE_LINE = 0.23
SOURCE_LETTERS = 145
SOURCE_LINE = 0.15
FOOTER = 0.35
PNG_DPI = 110
MAX_WORKERS = 8
DRAWERS = {Bars: draw_bars, Stacks: draw_stacks, Lines: draw_lines, Race: draw_race, Map: draw_map}


def save_pictures(
    pictures: list[Picture], reports: dict[str, Report], colours: dict[str, str], folder: Path
) -> None:
    origins = {
        name: _origin(report, name if len(reports) > 1 else "") for name, report in reports.items()
    }
    save = partial(_save, origins=origins, colours=colours, folder=folder)
    # A forked worker need not import matplotlib again.
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        list(pool.map(save, pictures))


def _origin(report: Report, name: str) -> str:
    failures = f"{report.failures:,} failed" if report.failures else ""
    parts = [report.context.machine, name, "" if report.complete else "incomplete run", failures]
    return " · ".join(filter(None, parts))


def _save(picture: Picture, origins: dict[str, str], colours: dict[str, str], folder: Path) -> None:
    with matplotlib.style.context(["default", style.SETTINGS]), warnings.catch_warnings():
        # The SVG and the page still show a name in a script that the bundled font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|.* does not support .* natively")
        figure = _compose(picture, origins, colours)
        figure.savefig(folder / f"{picture.name}.png", dpi=PNG_DPI)
        figure.savefig(folder / f"{picture.name}.svg", metadata={"Date": None})


def _compose(picture: Picture, origins: dict[str, str], colours: dict[str, str]) -> Figure:
    answers = picture.answers
    charts = [answer.chart for answer in answers.values()]
    drawer = DRAWERS[type(charts[0])]
    widths, heights = zip(*map(drawer.size, charts), strict=True)
    titles = {name: _wrap(answer.title) for name, answer in answers.items()}
    sources = {
        name: textwrap.wrap(style.fit(f"{answer.setting} · {origins[name]}", 300), SOURCE_LETTERS)
        for name, answer in answers.items()
    }
    title_height = TITLE_LINE * max(map(len, titles.values()))
    header = 0.45 + title_height + SOURCE_LINE * max(map(len, sources.values()))
    width, height = max(PANEL_WIDTH, *widths), header + max(heights) + FOOTER
    figure = Figure(figsize=((width + 2 * MARGIN) * len(answers), height + MARGIN))

    topic = picture.topic
    subject = ", ".join(filter(None, [style.fit(topic.subject, 70), style.fit(topic.job, 30)]))
    heading = " · ".join(filter(None, [topic.question, subject]))
    for index, (name, answer) in enumerate(answers.items()):
        sheet = Sheet(figure, MARGIN + index * (width + 2 * MARGIN), MARGIN)
        sheet.text(0, 0, heading, color=style.MUTED, size=10)
        sheet.text(0, 0.17, "\n".join(titles[name]), va="top", size=12, weight="bold")
        source = "\n".join(sources[name])
        sheet.text(0, 0.3 + title_height, source, va="top", color=style.MUTED)
        sheet.text(0, height - FOOTER / 2, _key(answer), color=style.MUTED, size=8)
        drawer.draw(sheet.moved(0, header - 0.1), width, answer.chart, charts, colours)
    return figure


def _wrap(title: str) -> list[str]:
    """A long title breaks between its clauses where they fit a line each."""
    title = style.fit(title, 3 * TITLE_LETTERS)
    lines = [""]
    for clause in re.split(r"(?<=;) | (?=and )", title):
        joined = f"{lines[-1]} {clause}".strip()
        if len(joined) <= TITLE_LETTERS:
            lines[-1] = joined
        else:
            lines += textwrap.wrap(clause, TITLE_LETTERS)
    return list(filter(None, lines))


def _key(answer: Answer) -> str:
    """Explains the marks that this panel uses."""
    data = answer.chart.data
    notes = style.key(data)
    if any(isinstance(each, Datum) and each.error for each in data):
        notes.insert(0, "Whiskers: noise")
    return " · ".join(notes)
