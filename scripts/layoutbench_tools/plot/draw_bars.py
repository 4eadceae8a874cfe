"""Draws a table of bars."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from .. import units
from ..report import Candidate
from . import style
from .charts import PEER, Bars, Column, Datum
from .style import Sheet

ROW = 0.235
HEADING = 0.35
TICKS = 0.35
NAMES = 2.1
LETTER = 0.07
SMALL_LETTER = 0.06
BOLD_LETTER = 0.085
SHARES = 3.6
# Greys, since colours belong to the layouts; neighbours differ most.
PART_COLOURS = ("#39424e", "#aab4c0", "#e6e9ed", "#75808e", "#11151a")
DARK_PARTS = (0, 3, 4)
OVER_GRID = {"facecolor": "white", "linewidth": 0, "pad": 1}
LEAST_WHISKER = 0.01  # of its bar: a shorter one is only a speck


def size(chart: Bars) -> tuple[float, float]:
    width = _names_width(chart) + sum(_labels_width(column) + 0.8 for column in chart.columns)
    return width, HEADING + ROW * len(chart.rows) + TICKS


def draw(
    sheet: Sheet, width: float, chart: Bars, fellows: Sequence[Bars], colours: dict[str, str]
) -> None:
    """`fellows` are all the charts of the picture, which share their scales."""
    rows = chart.rows
    left = _names_width(chart)
    for index, row in enumerate(rows):
        sheet.text(left - 0.1, _middle(index), _name(row), ha="right")

    height = ROW * len(rows)
    room = width - left - sum(_labels_width(c) + SHARES * bool(c.part_names) for c in chart.columns)
    bar_width = room / len(chart.columns)
    for column in chart.columns:
        bars = [column.bars.get(row, Datum()) for row in rows]
        axes = _row_axes(sheet, left, bar_width, height, len(rows))
        alike = [
            c for fellow in fellows for c in fellow.columns if c.scale.title == column.scale.title
        ]
        _set_scale(axes, column, alike, ticks=min(7, max(2, int(bar_width / 0.55))))
        heading = _heading(column, axes, bar_width + _labels_width(column))
        sheet.text(left, HEADING / 2, heading, weight="bold", size=8.5)
        _draw_bars(axes, rows, bars, colours)
        for index, bar in enumerate(bars):
            # Where there is no bar, its place tells why.
            text = _label(bar) if bar.value else _excuse(bar, bool(column.part_names))
            x = left + 0.06 + (bar_width if bar.value else 0)
            look = style.STATUS_TEXT[bar.status] | ({} if bar.value else {"bbox": OVER_GRID})
            sheet.text(x, _middle(index), text, size=8, **look)
        left += bar_width + _labels_width(column)
        if column.part_names:
            _draw_shares(_row_axes(sheet, left, SHARES, height, len(rows)), column, bars)
            left += SHARES


def _middle(row: int) -> float:
    return HEADING + ROW * (row + 0.5)


def _heading(column: Column, axes: Axes, width: float) -> str:
    """In two lines at most, so that a long name stays off its neighbour's."""
    letters = max(1, int(width / BOLD_LETTER))
    text = style.fit(column.scale.title, 40) + " (log scale)" * (axes.get_xscale() == "log")
    first, *rest = textwrap.wrap(text, letters) or [""]
    return f"{first}\n{style.fit(' '.join(rest), letters)}" if rest else first


def _name(row: Candidate) -> str:
    return style.fit(f"peer: {row.layout}" if row.recipe == PEER else row.name, 44)


def _names_width(chart: Bars) -> float:
    return max(NAMES, LETTER * max(len(_name(row)) for row in chart.rows) + 0.1)


def _labels_width(column: Column) -> float:
    return 0.25 + LETTER * max(len(_label(bar)) for bar in column.bars.values())


def _label(bar: Datum) -> str:
    if not bar.value:
        return ""
    return bar.label + style.signs(bar.caveats) + ("" if bar.status == "ok" else f", {bar.status}")


def _excuse(bar: Datum, roomy: bool) -> str:
    if bar.status == "ok":
        return ""
    return style.fit(f"{bar.status}: {bar.label}", 110) if roomy and bar.label else bar.status


def _row_axes(sheet: Sheet, left: float, width: float, height: float, rows: int) -> Axes:
    axes = sheet.axes(left, HEADING, width, height)
    axes.set_ylim(rows - 0.5, -0.5)
    axes.yaxis.set_visible(False)
    return axes


def _set_scale(axes: Axes, column: Column, alike: Sequence[Column], ticks: int) -> None:
    values = [bar.value for each in alike for bar in each.bars.values() if bar.value] or [1]

    if column.scale.log_base and max(values) > column.scale.log_base * min(values):
        axes.set_xscale("log")
        axes.set_xlim(min(values) / 2, 1.2 * max(values))  # so that the smallest bar shows
    else:
        axes.set_xlim(0, 1.05 * max(*values, 1 if column.limit else 0))
    style.set_ticks(axes.xaxis, column.scale, ticks)
    if column.limit:
        axes.set_xticks([0, 1], ["0", f"limit\n{column.limit}"])
        axes.axvline(1, color=style.INK, linewidth=0.8, linestyle=":")
    axes.grid(axis="x")


def _box(row: int, start: float, end: float) -> list[tuple[float, float]]:
    return [(start, row - 0.36), (end, row - 0.36), (end, row + 0.36), (start, row + 0.36)]


def _draw_bars(
    axes: Axes, rows: Sequence[Candidate], bars: Sequence[Datum], colours: dict[str, str]
) -> None:
    start = axes.get_xlim()[0]
    whiskers = []
    for index, (row, bar) in enumerate(zip(rows, bars, strict=True)):
        if not bar.value:
            continue
        colour = style.PEER_COLOUR if row.recipe == PEER else colours[row.full_layout]
        hatch = style.CAVEATS[bar.caveats[0]].hatch if bar.caveats else None
        solid = bar.status == "ok" and not hatch
        box = PolyCollection(
            [_box(index, start, bar.value)],
            facecolors=colour if solid else "white",
            edgecolors=colour,
            linestyles="-" if bar.status == "ok" else ":",
            hatch=hatch,
        )
        axes.add_collection(box, autolim=False)
        if bar.error > LEAST_WHISKER * bar.value:
            whiskers.append((index, max(start, bar.value - bar.error), bar.value + bar.error))
    if whiskers:
        # The white rim shows them on dark bars.
        for colour, width in [("white", 2.4), (style.INK, 1.1)]:
            axes.hlines(*zip(*whiskers, strict=True), color=colour, linewidth=width)


def _draw_shares(axes: Axes, column: Column, bars: Sequence[Datum]) -> None:
    """Parts as shares of their own bar, which stay readable however much the totals differ."""
    boxes, fills = [], []
    for index, bar in enumerate(bars):
        start = 0.0
        for part, amount in enumerate(bar.parts):
            share = amount / sum(bar.parts)
            boxes.append(_box(index, start, start + share))
            fills.append(PART_COLOURS[part])
            if share > 0.1:
                text = f"{column.part_names[part]} {units.percent(share)}"
                if SMALL_LETTER * len(text) > SHARES * share:
                    text = units.percent(share)
                ink = "white" if part in DARK_PARTS else style.INK
                axes.text(start + share / 2, index, text, size=7, c=ink, ha="center", va="center")
            start += share
    axes.add_collection(PolyCollection(boxes, facecolors=fills, linewidths=0), autolim=False)
    axes.set_xlim(0, 1)
    axes.set_axis_off()
    axes.legend(
        [Patch(color=colour) for colour in PART_COLOURS[: len(column.part_names)]],
        column.part_names,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=len(column.part_names),
        frameon=False,
        fontsize=8,
        borderpad=0,
        borderaxespad=0.8,
        handlelength=0.8,
        handletextpad=0.4,
        columnspacing=0.9,
    )
