"""Draws a table of bars."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ..report import Candidate
from . import style
from .charts import PEER, Bars, Column, Datum
from .style import BOLD_LETTER, LETTER, Sheet

ROW = 0.235
HEADING = 0.35
TICKS = 0.35


def size(chart: Bars) -> tuple[float, float]:
    width = style.names_width(chart.rows) + sum(
        _labels_width(column) + 0.8 for column in chart.columns
    )
    return width, HEADING + ROW * len(chart.rows) + TICKS


def draw(
    sheet: Sheet, width: float, chart: Bars, fellows: Sequence[Bars], colours: dict[str, str]
) -> None:
    """`fellows` are all the charts of the picture, which share their scales."""
    rows = chart.rows
    left = style.names_width(chart.rows)
    for index, row in enumerate(rows):
        sheet.text(left - 0.1, _middle(index), style.name(row), ha="right")

    room = width - left - sum(map(_labels_width, chart.columns))
    bar_width = room / len(chart.columns)
    for column in chart.columns:
        bars = [column.bars.get(row, Datum()) for row in rows]
        axes = sheet.rows(left, HEADING, bar_width, ROW, len(rows))
        alike = [
            c for fellow in fellows for c in fellow.columns if c.scale.title == column.scale.title
        ]
        _set_scale(axes, column, alike, ticks=min(7, max(2, int(bar_width / 0.55))))
        heading = _heading(column, bar_width + _labels_width(column))
        sheet.text(left, HEADING / 2, heading, weight="bold", size=8.5)
        _draw_bars(axes, rows, bars, colours)
        for index, bar in enumerate(bars):
            # Where there is no bar, its place tells why.
            text = style.label(bar) if bar.value or bar.status == "ok" else bar.status
            end = min(1, ((bar.value or 0) + bar.error) / axes.get_xlim()[1])
            x = left + 0.06 + bar_width * end
            look = style.STATUS_TEXT[bar.status] | {"bbox": style.OVER_GRID}
            sheet.text(x, _middle(index), text, size=8, **look)
        left += bar_width + _labels_width(column)


def _middle(row: int) -> float:
    return HEADING + ROW * (row + 0.5)


def _heading(column: Column, width: float) -> str:
    """In two lines at most, so that a long name stays off its neighbour's."""
    letters = max(1, int(width / BOLD_LETTER))
    text = style.fit(column.scale.title, 40)
    first, *rest = textwrap.wrap(text, letters) or [""]
    return f"{first}\n{style.fit(' '.join(rest), letters)}" if rest else first


def _labels_width(column: Column) -> float:
    return 0.25 + LETTER * max(len(style.label(bar)) for bar in column.bars.values())


def _set_scale(axes: Axes, column: Column, alike: Sequence[Column], ticks: int) -> None:
    values = [bar.value for each in alike for bar in each.bars.values() if bar.value] or [1]
    axes.set_xlim(0, 1.05 * max(*values, 1 if column.limit else 0))
    style.set_ticks(axes.xaxis, column.scale, ticks)
    if column.limit:
        axes.set_xticks([0, 1], ["0", f"limit\n{column.limit}"])
        axes.axvline(1, color=style.INK, linewidth=0.8, linestyle=":")
    axes.grid(axis="x")


def _box(row: int, end: float) -> list[tuple[float, float]]:
    return [(0, row - 0.36), (end, row - 0.36), (end, row + 0.36), (0, row + 0.36)]


def _draw_bars(
    axes: Axes, rows: Sequence[Candidate], bars: Sequence[Datum], colours: dict[str, str]
) -> None:
    for index, (row, bar) in enumerate(zip(rows, bars, strict=True)):
        if not bar.value:
            continue
        colour = style.PEER_COLOUR if row.recipe == PEER else colours[row.full_layout]
        hatch = style.CAVEATS[bar.caveats[0]].hatch if bar.caveats else None
        solid = bar.status == "ok" and not hatch
        box = PolyCollection(
            [_box(index, bar.value)],
            facecolors=colour if solid else "white",
            edgecolors=colour,
            linestyles="-" if bar.status == "ok" else ":",
            hatch=hatch,
        )
        axes.add_collection(box, autolim=False)
    style.draw_whiskers(axes, bars)
