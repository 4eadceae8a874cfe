"""Draws a few candidates' times against the advised one's, as the passes grow."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from .. import units
from ..report import Candidate
from . import style
from .charts import Passes, Scale
from .style import Sheet

LEFT = 0.8
TOP = 0.35
PLOT = 3.4
TICKS = 0.8
NAMES = 2.6
THIN = 1.8  # in points
NAME_LINE = 0.05  # of the plot's height
NOTE_LINE = 0.16
NOTE_LETTERS = 155


def size(chart: Passes) -> tuple[float, float]:
    return 0, TOP + PLOT + TICKS + NOTE_LINE * len(_notes(chart))


def draw(
    sheet: Sheet, width: float, chart: Passes, fellows: Sequence[Passes], colours: dict[str, str]
) -> None:
    """`fellows` are all the charts of the picture, which share their scales."""
    axes = sheet.axes(LEFT, TOP, width - LEFT - NAMES, PLOT)
    _set_scales(axes, chart, fellows)
    lines = _ratios(chart)
    for row, line in lines.items():
        thickness = 3 if row == chart.baseline else THIN
        axes.plot(list(chart.series[row]), line, linewidth=thickness, **style.line(row, colours))
    _name_lines(axes, chart, {row: line[-1] for row, line in lines.items()}, colours)
    for index, (x, name) in enumerate(chart.landmarks):
        axes.axvline(x, color=style.INK, linewidth=0.8, linestyle=":")
        # The second lies above the first, since the two may be close.
        where = axes.get_xaxis_transform()
        axes.text(x, 1.01 + 0.05 * index, name, transform=where, size=8, c=style.MUTED, ha="center")
    for index, (text, status) in enumerate(_notes(chart)):
        look = {"color": style.MUTED} | style.STATUS_TEXT[status]
        sheet.text(0, TOP + PLOT + TICKS + NOTE_LINE * (index + 0.5), text, size=8, **look)


def _ratios(chart: Passes) -> dict[Candidate, list[float]]:
    baseline = chart.series[chart.baseline]
    return {
        row: [(point.value or np.nan) / (baseline[x].value or np.nan) for x, point in line.items()]
        for row, line in chart.series.items()
    }


def _set_scales(axes: Axes, chart: Passes, fellows: Sequence[Passes]) -> None:
    ratios = [1, *(r for each in fellows for line in _ratios(each).values() for r in line)]
    low, high = np.nanmin(ratios), np.nanmax(ratios)
    if high > 10 * low:
        axes.set_yscale("log")
        axes.set_ylim(low / 1.2, high * 1.2)
    else:
        margin = max(0.05, 0.06 * (high - low))
        axes.set_ylim(max(0, low - margin), high + margin)
    axes.set_ylabel(f"Total time ÷ that of {style.fit(chart.baseline.name, 24)}")
    style.set_ticks(axes.yaxis, Scale("", units.ratio), most=8)

    baseline = chart.series[chart.baseline]
    totals = [point.value or 0 for point in baseline.values()]

    def tick(passes: float) -> str:
        if passes > max(baseline):
            return units.number(passes)
        total = float(np.interp(passes, list(baseline), totals))
        return f"{units.number(passes)}\n{units.seconds(total)}"

    axes.set_xscale("log")
    axes.set_xlim(1, max(x for each in fellows for x in each.series[each.baseline]))
    style.set_ticks(axes.xaxis, Scale("", tick), most=8)
    axes.set_xlabel(f"Passes of the kernel, and the total time of {style.name(chart.baseline)}")
    axes.grid()


def _name_lines(
    axes: Axes, chart: Passes, ends: dict[Candidate, float], colours: dict[str, str]
) -> None:
    """Each name stands at its line's end, or as near to it as the other names allow."""
    rows = sorted(ends, key=lambda row: ends[row])
    to_axes = axes.transData + axes.transAxes.inverted()
    below = -NAME_LINE
    for index, row in enumerate(rows):
        last, point = list(chart.series[row].items())[-1]
        x, y = to_axes.transform((last, ends[row]))
        below = min(max(y, below + NAME_LINE), 1 - NAME_LINE * (len(rows) - 1 - index))
        pointer = [x + 0.006, 1.025, 1.05], [y, below, below]
        look = style.line(row, colours)
        axes.plot(*pointer, transform=axes.transAxes, linewidth=THIN, clip_on=False, **look)
        name = style.fit(row.name, 32) + style.signs(point.caveats)
        weight = "bold" if row == chart.baseline else "normal"
        axes.text(1.06, below, name, transform=axes.transAxes, va="center", weight=weight)


def _notes(chart: Passes) -> list[tuple[str, str]]:
    """Lines that name the candidates without a line, and the status in which to print each."""
    groups: dict[str, list[str]] = {}
    for row, status in chart.absent.items():
        groups.setdefault(status, []).append(style.name(row))
    openings = {"ok": "Not drawn, and never the fastest", "skipped": "Skipped", "failed": "Failed"}
    return [
        (line, status)
        for status, names in groups.items()
        for line in textwrap.wrap(f"{openings[status]}: {', '.join(names)}", NOTE_LETTERS)
    ]
