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
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..report import Report
from . import draw_bars, draw_lines, draw_map, draw_passes, draw_stacks, style, terms
from .charts import PEER, Answer, Bars, Lines, Map, Passes, Stacks
from .selection import Picture
from .style import Sheet

MARGIN = 0.3
PANEL_WIDTH = 10
TITLE_LETTERS = 92
TITLE_LINE = 0.23
SOURCE_LETTERS = 145
SOURCE_LINE = 0.15
KEY_LETTERS = 165
KEY_LINE = 0.16
PNG_DPI = 110
MAX_WORKERS = 8
DRAWERS = {
    Bars: draw_bars,
    Stacks: draw_stacks,
    Lines: draw_lines,
    Passes: draw_passes,
    Map: draw_map,
}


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
        _save_png(figure, folder / f"{picture.name}.png")
        figure.savefig(folder / f"{picture.name}.svg", metadata={"Date": None})


def _save_png(figure: Figure, path: Path) -> None:
    """With a palette, it looks the same and takes a third of the space."""
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image.quantize().save(path)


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
    keys = {name: _lines(_key(answer), KEY_LETTERS, " · ") for name, answer in answers.items()}
    width, footer = max(PANEL_WIDTH, *widths), header + max(heights)
    height = footer + KEY_LINE * max(map(len, keys.values())) + 0.15
    figure = Figure(((width + 2 * MARGIN) * len(answers), height + MARGIN), PNG_DPI)

    topic = picture.topic
    subject = ", ".join(filter(None, [style.fit(topic.subject, 70), style.fit(topic.job, 30)]))
    heading = " · ".join(filter(None, [topic.question, subject]))
    for index, (name, answer) in enumerate(answers.items()):
        sheet = Sheet(figure, MARGIN + index * (width + 2 * MARGIN), MARGIN)
        sheet.text(0, 0, heading, color=style.MUTED, size=10)
        sheet.text(0, 0.17, "\n".join(titles[name]), va="top", size=12, weight="bold")
        source = "\n".join(sources[name])
        sheet.text(0, 0.3 + title_height, source, va="top", color=style.MUTED)
        sheet.text(
            0, footer, "\n".join(keys[name]), va="top", c=style.MUTED, size=8, linespacing=1.4
        )
        drawer.draw(sheet.moved(0, header - 0.1), width, answer.chart, charts, colours)
    return figure


def _wrap(title: str) -> list[str]:
    clauses = re.split(r"(?<=;) | (?=and )", style.fit(title, 3 * TITLE_LETTERS))
    return _lines(clauses, TITLE_LETTERS, " ")


def _lines(clauses: list[str], letters: int, separator: str) -> list[str]:
    """They break between the clauses, where those fit a line each."""
    lines: list[str] = []
    for clause in clauses:
        if lines and len(joined := lines[-1] + separator + clause) <= letters:
            lines[-1] = joined
        else:
            lines += textwrap.wrap(clause, letters)
    return lines


def _key(answer: Answer) -> list[str]:
    """Explains the words and marks that this panel uses."""
    chart = answer.chart
    if isinstance(chart, Map):
        return style.key(chart.data)
    recipes = {row.recipe for row in chart.rows}
    words = [word for word in ("tuned", "textbook", PEER) if word in recipes]
    if isinstance(chart, Bars) and any(column.limit for column in chart.columns):
        words.append("limit")
    whiskers = ["whiskers: noise"] if any(map(style.has_whisker, chart.data)) else []
    return terms.explain(*words) + style.key(chart.data) + whiskers
