"""Draws the map: a band of cells for each shape."""

import math
from collections.abc import Sequence

from . import style
from .charts import Cell, Map, MapRow
from .style import BOLD_LETTER, SMALL_LETTER, Sheet

TOP = 0.1
LINE = 0.72
GAP = 0.07
STRIPE = 0.06
INSET = 0.15
QUESTION_LETTER = 0.064
LEGEND_LINE = 0.2
LONGEST = 34  # letters of a user's name


def size(chart: Map) -> tuple[float, float]:
    cell_width = max(map(_cell_width, chart.data))
    height = sum(_height(row, chart) for row in chart.rows)
    height += LEGEND_LINE * (0.5 + math.ceil(len(chart.legend) / 2))
    return _names_width(chart) + chart.columns * cell_width, TOP + height


def draw(sheet: Sheet, width: float, chart: Map, _: Sequence[Map], colours: dict[str, str]) -> None:
    left, top = _names_width(chart), TOP
    step = (width - left) / max(chart.columns, 3)
    for row in chart.rows:
        sheet.box(0, top, width, 0.01, facecolor=style.RULE)
        sheet.text(0, top + 0.21, style.fit(row.shape, LONGEST), weight="bold", size=10)
        for index, text in enumerate(row.about):
            y = top + 0.41 + 0.16 * index
            sheet.text(0, y, style.fit(text, LONGEST), size=8, color=style.MUTED)
        for index, cell in enumerate(row.cells):
            line, column = divmod(index, chart.columns)
            if cell:
                corner = sheet.moved(left + step * column + GAP, top + LINE * line + GAP)
                _draw_cell(corner, step - GAP, cell, colours)
        top += _height(row, chart)
    sheet.box(0, top, width, 0.01, facecolor=style.RULE)
    for index, (layout, meaning) in enumerate(chart.legend.items()):
        line, column = divmod(index, 2)
        entry = sheet.moved(column * width / 2, top + LEGEND_LINE * (line + 1))
        entry.box(0, -0.07, 0.13, 0.13, facecolor=colours[layout])
        entry.text(0.2, 0, f"{layout}: {meaning}", size=8.5)


def _draw_cell(sheet: Sheet, width: float, cell: Cell, colours: dict[str, str]) -> None:
    """Only a lead over `flattened` gets a fill of colour, so the eye finds those first."""
    height = LINE - GAP
    if cell.winner:
        colour = colours[cell.winner.full_layout]
        fill = style.pale(colour) if cell.leads else style.WASH
        sheet.box(0, 0, width, height, facecolor=fill)
        sheet.box(0, 0, STRIPE, height, facecolor=colour)
    else:
        sheet.box(0, 0, width, height, fill=False, ec=style.MUTED, linewidth=0.8, linestyle=":")
    question, verdict, remark = _texts(cell)
    sheet.text(INSET, 0.13, question, size=8.5)
    sheet.text(INSET, 0.33, verdict, size=10, weight="bold", c=style.INK)
    look = {"size": 10, "weight": "bold"} if cell.leads else {"size": 8, "color": style.MUTED}
    sheet.text(INSET, 0.52, remark, **look)


def _texts(cell: Cell) -> tuple[str, str, str]:
    return (
        style.fit(" · ".join(filter(None, [cell.workload, cell.gloss])), LONGEST),
        style.fit(cell.verdict, LONGEST),
        cell.remark + style.signs(cell.caveats),
    )


def _cell_width(cell: Cell) -> float:
    question, verdict, remark = map(len, _texts(cell))
    remark_letter = BOLD_LETTER if cell.leads else SMALL_LETTER
    return (
        GAP + INSET + max(QUESTION_LETTER * question, BOLD_LETTER * verdict, remark_letter * remark)
    )


def _names_width(chart: Map) -> float:
    return max(
        letter * min(len(text), LONGEST) + 0.15
        for row in chart.rows
        for letter, text in [(BOLD_LETTER, row.shape), *((SMALL_LETTER, t) for t in row.about)]
    )


def _height(row: MapRow, chart: Map) -> float:
    return LINE * math.ceil(len(row.cells) / chart.columns) + GAP
