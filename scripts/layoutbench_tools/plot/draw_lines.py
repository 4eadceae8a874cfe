"""Draws one line for each candidate."""

import math
from collections.abc import Sequence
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
    main = sheet.axes(LEFT, 0.25, plot_width, height * 0.58)
    values = [point.value for fellow in fellows for point in fellow.data if point.value]
    low, high = math.log10(min(values)), math.log10(max(values))
    _set_y(main, chart.y, 10 ** math.floor(low), 10 ** (math.floor(high) + 1))
    main.tick_params(labelbottom=False)
    # Lines that span decades hide the few percent that decide, so a second plot shows ratios.
    relative = sheet.axes(LEFT, 0.25 + height * 0.64, plot_width, height * 0.36)
    if chart.baseline:
        _set_y(relative, Scale("Against the advised", units.ratio, log_base=2), 0.5, 2)
    else:
        _set_y(relative, Scale("Against the leader", units.percent), 0, 1.05)
    relative.set_xlabel(chart.x.title)

    positions = sorted({x for each in fellows for points in each.series.values() for x in points})
    for axes in (main, relative):
        _set_x(axes, chart, positions)
    for x, name in chart.landmarks:
        where = main.get_xaxis_transform()
        side = "right" if name == chart.landmarks[0][1] else "left"
        main.text(x, 1.01, f" {name} ", transform=where, ha=side, size=8, c=style.MUTED)

    handles, reference = [], _reference(chart)
    for place, (row, points) in enumerate(chart.series.items()):
        look = _look(row, chart, colours[row.layout])
        values = [point.value or math.nan for point in points.values()]
        handles += main.plot(list(points), values, **look)
        ratios = [value / reference[x] for x, value in zip(points, values, strict=True)]
        relative.plot(list(points), ratios, marker="" if chart.baseline else ".", **look)
        if not chart.baseline:
            _mark_points(main, points, colours[row.layout], place / len(chart.series))
    _draw_legend(main, handles, chart)


def _reference(chart: Lines) -> dict[float, float]:
    lines = [chart.series[chart.baseline]] if chart.baseline else list(chart.series.values())
    return {
        x: max(line[x].value or 0 for line in lines if x in line) or math.nan
        for x in set().union(*lines)
    }


def _set_y(axes: Axes, scale: Scale, low: float, high: float) -> None:
    axes.set_yscale("log" if scale.log_base else "linear")
    axes.set_ylim(low, high)
    axes.set_ylabel(scale.title)
    style.set_ticks(axes.yaxis, scale, most=9)


def _set_x(axes: Axes, chart: Lines, positions: Sequence[float]) -> None:
    margin = 1 if chart.baseline else 1.3
    axes.set_xscale("log")
    axes.set_xlim(positions[0] / margin, positions[-1] * margin)
    style.set_ticks(axes.xaxis, chart.x, most=8)
    if not chart.baseline:
        axes.set_xticks(positions[:: math.ceil(len(positions) / 9)])
    axes.grid()
    for x, _ in chart.landmarks:
        axes.axvline(x, color=style.INK, linewidth=0.8, linestyle=":")


def _look(row: Candidate, chart: Lines, colour: str) -> dict[str, Any]:
    extrapolated = chart.baseline and "extrapolated" in _caveats(chart.series[row])
    dashes = ":" if extrapolated else "--" if row.recipe == "textbook" else "-"
    return {"color": colour, "linestyle": dashes, "linewidth": 3 if row == chart.baseline else 1.4}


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
