"""Draws a sweep: lines for the few candidates that matter, and a table of them all below."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes

from .. import units
from . import style
from .charts import Datum, Lines, Scale
from .style import LETTER, Sheet

TOP = 0.4
PLOT = 2.7
TICKS = 0.65
HEADING = 0.25
ROW = 0.21
GAP = 0.02
THINNEST, THICKER = 1.3, 0.7  # in points


def size(chart: Lines) -> tuple[float, float]:
    width = style.names_width(chart.rows) + len(chart.positions) * _cell_width(chart)
    return width, TOP + PLOT + TICKS + HEADING + ROW * (1 + len(chart.series))


def draw(
    sheet: Sheet, width: float, chart: Lines, fellows: Sequence[Lines], colours: dict[str, str]
) -> None:
    """`fellows` are all the charts of the picture, which share their scales."""
    left = max(style.names_width(each.rows) for each in fellows)
    axes = sheet.axes(left, TOP, width - left, PLOT)
    _set_scales(axes, chart, fellows)
    for place, row in enumerate(chart.drawn):
        # Each line is thinner than those under it, so that two with the same values both show.
        thickness = THINNEST + THICKER * (len(chart.drawn) - 1 - place)
        points = chart.series[row]
        values = [point.value or math.nan for point in points.values()]
        axes.plot(list(points), values, linewidth=thickness, **style.line(row, colours))
    names = [style.fit(row.name, 26) for row in chart.drawn]
    axes.legend(names, loc="lower left", bbox_to_anchor=(0, 1), ncols=len(names), frameon=False)
    for row in chart.drawn:
        _mark_points(axes, chart.series[row], colours[row.full_layout])
    _draw_table(sheet.moved(left, TOP + PLOT + TICKS), width - left, chart)


def _set_scales(axes: Axes, chart: Lines, fellows: Sequence[Lines]) -> None:
    axes.set_ylim(0, 1.08 * max(point.value or 0 for each in fellows for point in each.data))
    axes.set_ylabel("Bandwidth, counting only the data")
    style.set_ticks(axes.yaxis, Scale("", units.bandwidth), most=7)

    positions = sorted({x for each in fellows for x in each.positions})
    axes.set_xscale("log")
    axes.set_xlim(positions[0] / 1.3, positions[-1] * 1.3)
    axes.set_xlabel(chart.x.title)
    style.set_ticks(axes.xaxis, chart.x, most=8)
    axes.set_xticks(_spaced(positions))
    axes.grid()


def _spaced(positions: Sequence[float]) -> list[float]:
    """As many as have room for a label."""
    step = (positions[-1] / positions[0]) ** (1 / 10)
    kept = [positions[0]]
    for position in positions[1:]:
        if position >= step * kept[-1]:
            kept.append(position)
    return kept


def _mark_points(axes: Axes, points: dict[float, Datum], colour: str) -> None:
    for x, point in points.items():
        if point.value:
            fill = "white" if point.caveats else colour
            axes.plot(x, point.value, "o", color=colour, markerfacecolor=fill, markersize=4.5)
            if style.has_whisker(point):
                ends = [point.value - point.error, point.value + point.error]
                axes.plot([x, x], ends, color=colour, linewidth=1)


def _draw_table(sheet: Sheet, width: float, chart: Lines) -> None:
    """It also tells apart what is too close for the lines, or too small for their scale."""
    heading = "Every layout, in GB/s: the darker, the nearer to the fastest in its column"
    sheet.text(0, HEADING / 2, heading, weight="bold", size=8.5)
    tops = {row: HEADING + ROW * (1 + index) for index, row in enumerate(chart.series)}
    for row, top in tops.items():
        sheet.text(-0.1, top + ROW / 2, style.name(row), ha="right")
    step = width / len(chart.positions)
    for index, x in enumerate(chart.positions):
        left, middle = step * index, step * (index + 0.5)
        sheet.text(middle, HEADING + ROW / 2, chart.x.format(x), ha="center", size=8)
        column = chart.at(x)
        best = max(point.value or 0 for point in column.values())
        for row, point in column.items():
            look = style.STATUS_TEXT[point.status]
            if point.value:
                shade = style.shade(point.value / best)
                sheet.box(left, tops[row], step - GAP, ROW - GAP, facecolor=shade)
                look = {"weight": "bold" if point.value == best else "normal"}
            sheet.text(middle, tops[row] + ROW / 2, _text(point), ha="center", size=8, **look)


def _text(point: Datum) -> str:
    if point.value:
        return units.number(point.value / 1e9) + style.signs(point.caveats)
    return "" if point.status == "ok" else point.status


def _cell_width(chart: Lines) -> float:
    texts = [*map(_text, chart.data), *map(chart.x.format, chart.positions)]
    return 0.1 + LETTER * max(map(len, texts))
