"""Draws bars made of parts. Those far behind get a second scale, so both scales can be linear."""

from collections.abc import Sequence
from itertools import islice

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from .. import units
from ..report import Candidate
from . import style
from .charts import Datum, Stacks
from .style import LETTER, SMALL_LETTER, Sheet

ROW = 0.27
HEADING = 0.35
TICKS = 0.3
THICKNESS = 0.76  # of a row
LEAST_BARS = 4


def size(chart: Stacks) -> tuple[float, float]:
    height = sum(_height(bars) for bars in (chart.near, _apart(chart)) if bars)
    width = style.names_width(chart.rows) + LEAST_BARS + _labels_width([chart])
    return width, height + ROW * len(chart.absent)


def draw(
    sheet: Sheet, width: float, chart: Stacks, fellows: Sequence[Stacks], _: dict[str, str]
) -> None:
    """`fellows` are all the charts of the picture, which share their scales."""
    left = max(style.names_width(each.rows) for each in fellows)
    room = width - left - _labels_width(fellows)
    near_end = _end([each.near for each in fellows])
    far_end = _end([each.far for each in fellows])
    _draw_key(sheet.moved(width, HEADING / 2), chart.part_names)
    far_heading = "Far behind, on a scale of their own"
    top = 0.0
    for heading, bars, end in [
        (chart.scale.title, chart.near, near_end),
        (far_heading, _apart(chart), far_end),
    ]:
        if not bars:
            continue
        sheet.text(left, top + HEADING / 2, heading, weight="bold", size=8.5)
        axes = sheet.rows(left, top + HEADING, room, ROW, len(bars))
        axes.set_xlim(0, end)
        axes.grid(axis="x")
        style.set_ticks(axes.xaxis, chart.scale, most=8)
        for index, (row, bar) in enumerate(bars.items()):
            y = top + HEADING + ROW * (index + 0.5)
            weight = "bold" if row == chart.advised else "normal"
            sheet.text(left - 0.1, y, style.name(row), ha="right", weight=weight)
            _draw_stack(axes, index, bar, chart.part_names, room / end)
            look = style.STATUS_TEXT[bar.status] | {"bbox": style.OVER_GRID}
            sheet.text(left + 0.07 + room * _reach(bar) / end, y, style.label(bar), size=8, **look)
        style.draw_whiskers(axes, list(bars.values()))
        top += _height(bars)
    for index, (row, bar) in enumerate(chart.absent.items()):
        y = top + ROW * (index + 0.5)
        sheet.text(left - 0.1, y, style.name(row), ha="right")
        excuse = style.fit(": ".join(filter(None, [bar.status, bar.label])), 110)
        sheet.text(left, y, excuse, size=8, **style.STATUS_TEXT[bar.status])


def _apart(chart: Stacks) -> dict[Candidate, Datum]:
    """The shortest bar comes again above those far behind, to show how the scale has changed."""
    return dict(islice(chart.near.items(), 1)) | chart.far if chart.far else {}


def _draw_stack(axes: Axes, row: int, bar: Datum, names: Sequence[str], inches: float) -> None:
    """`inches` is the length on paper of a value of 1."""
    start = 0.0
    for name, amount, colour in zip(names, bar.parts, style.PART_COLOURS, strict=False):
        fill = colour if bar.status == "ok" else style.pale(colour)
        hatch = style.CAVEATS[bar.caveats[0]].hatch[:2] if bar.caveats else None
        corner = start, row - THICKNESS / 2
        axes.add_artist(
            Rectangle(corner, amount, THICKNESS, fc=fill, ec="white", lw=0, hatch=hatch)
        )
        text = f"{name} {units.percent(amount / (sum(bar.parts) or 1))}"
        if SMALL_LETTER * len(text) < inches * amount:
            ground = {"facecolor": fill, "linewidth": 0, "pad": 1}
            axes.text(start + amount / 2, row, text, size=7, ha="center", va="center", bbox=ground)
        start += amount


def _draw_key(sheet: Sheet, names: Sequence[str]) -> None:
    """It ends at the sheet's corner."""
    widths = [0.32 + SMALL_LETTER * len(name) for name in names]
    x = -sum(widths)
    for name, width, colour in zip(names, widths, style.PART_COLOURS, strict=False):
        sheet.box(x, -0.07, 0.13, 0.13, facecolor=colour)
        sheet.text(x + 0.17, 0, name, size=8)
        x += width


def _labels_width(charts: Sequence[Stacks]) -> float:
    return LETTER * max(len(style.label(bar)) for chart in charts for bar in chart.data)


def _reach(bar: Datum) -> float:
    return (bar.value or 0) + bar.error


def _end(groups: Sequence[dict[Candidate, Datum]]) -> float:
    return max((_reach(bar) for bars in groups for bar in bars.values()), default=0) or 1


def _height(bars: dict[Candidate, Datum]) -> float:
    return HEADING + ROW * len(bars) + TICKS
