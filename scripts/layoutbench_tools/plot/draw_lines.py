"""Draws one line for each candidate."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .. import units
from ..report import Candidate
from . import style
from .charts import Datum, Lines, Scale
from .style import Sheet

LEFT = 1.05
LEGEND = 2.9
LEGEND_ROW = 0.19


def size(chart: Lines) -> tuple[float, float]:
    return 0, max(5.4, LEGEND_ROW * (len(chart.series) + 2))


def draw(
    sheet: Sheet, width: float, chart: Lines, fellows: Sequence[Lines], colours: dict[str, str]
) -> None:
    """`fellows` are all the charts of the picture, which share their scales."""
    plot_width, height = width - LEFT - LEGEND, size(chart)[1] - 0.8
    rivals = len(chart.series) > 1
    main = sheet.axes(LEFT, 0.25, plot_width, height * (0.58 if rivals else 1))
    values = [point.value for fellow in fellows for point in fellow.data if point.value]
    if max(values) > 10 * min(values):
        _set_y(main, chart.y, min(values) / 1.5, max(values) * 1.5)
    else:
        _set_y(main, replace(chart.y, log_base=None), 0, max(values) * 1.1)

    handles = []
    for place, (row, points) in enumerate(chart.series.items()):
        values = [point.value or math.nan for point in points.values()]
        handles += main.plot(list(points), values, **_look(row, chart, colours))
        _mark_points(main, points, colours[row.full_layout], place / len(chart.series))
    _draw_legend(main, handles, chart)

    plots = [main]
    if rivals:
        main.tick_params(labelbottom=False)
        plots.append(sheet.axes(LEFT, 0.25 + height * 0.64, plot_width, height * 0.36))
        _draw_ratios(plots[-1], chart, colours)
    plots[-1].set_xlabel(chart.x.title)
    positions = sorted({x for each in fellows for points in each.series.values() for x in points})
    for axes in plots:
        _set_x(axes, chart.x, positions)


def _draw_ratios(axes: Axes, chart: Lines, colours: dict[str, str]) -> None:
    """Lines that span decades hide the few percent that decide."""
    _set_y(axes, Scale("Against the leader", units.percent), 0, 1.05)
    lines = chart.series.values()
    best = {x: max(line[x].value or 0 for line in lines if x in line) for x in set().union(*lines)}
    for row, points in chart.series.items():
        ratios = [point.value / best[x] if point.value else math.nan for x, point in points.items()]
        axes.plot(list(points), ratios, marker=".", **_look(row, chart, colours))


def _set_y(axes: Axes, scale: Scale, low: float, high: float) -> None:
    axes.set_yscale("log" if scale.log_base else "linear")
    axes.set_ylim(low, high)
    axes.set_ylabel(scale.title)
    style.set_ticks(axes.yaxis, scale, most=8)


def _set_x(axes: Axes, scale: Scale, positions: Sequence[float]) -> None:
    axes.set_xscale("log")
    axes.set_xlim(positions[0] / 1.3, positions[-1] * 1.3)
    style.set_ticks(axes.xaxis, scale, most=8)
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


def _look(row: Candidate, chart: Lines, colours: dict[str, str]) -> dict[str, Any]:
    """Each line is thinner than those under it, so that two with the same values both show."""
    above = len(chart.series) - 1 - list(chart.series).index(row)
    return style.line(row, colours) | {"linewidth": 1.2 + above * min(1, 3 / len(chart.series))}


def _mark_points(axes: Axes, points: dict[float, Datum], colour: str, place: float) -> None:
    for x, point in points.items():
        if point.value:
            fill = "white" if point.caveats else colour
            axes.plot(x, point.value, "o", color=colour, markerfacecolor=fill, markersize=4.5)
            if point.error:
                ends = [point.value - point.error, point.value + point.error]
                axes.plot([x, x], ends, color=colour, linewidth=1)
        elif point.status != "ok":
            # Stacked above the axis, so that those of several layouts all show.
            marker = "X" if point.status == "failed" else "x"
            edge = style.FAILURE if point.status == "failed" else colour
            where = axes.get_xaxis_transform()
            axes.plot(x, 0.02 + 0.15 * place, marker, color=colour, mec=edge, transform=where)


def _caveats(points: dict[float, Datum]) -> list[str]:
    return [name for name in style.CAVEATS if any(name in p.caveats for p in points.values())]


def _draw_legend(axes: Axes, handles: list[Line2D], chart: Lines) -> None:
    names = [
        style.fit(row.name, 32) + style.signs(_caveats(points))
        for row, points in chart.series.items()
    ]
    for status, marker, colour in [("skipped", "x", style.MUTED), ("failed", "X", style.FAILURE)]:
        if any(point.status == status for point in chart.data):
            handles.append(Line2D([], [], linestyle="", marker=marker, color=colour))
            names.append(status)
    axes.legend(
        handles, names, loc="upper left", bbox_to_anchor=(1.03, 1.02), frameon=False, fontsize=8.5
    )
