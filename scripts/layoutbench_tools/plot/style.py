"""The look that all pictures and the page share. Lengths are in inches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ..report import Candidate
from .charts import PEER, Cell, Datum, Scale

LETTER = 0.07
SMALL_LETTER = 0.06
BOLD_LETTER = 0.092
LEAST_WHISKER = 0.01  # of its bar: a shorter one is only a speck

INK = "#1b1f24"
MUTED = "#656d76"
RULE = "#e2e5e9"
WASH = "#f5f6f8"
FAILURE = "#c40000"
PEER_COLOUR = "#9aa0a6"
OVER_GRID = {"facecolor": "white", "linewidth": 0, "pad": 1}
STATUS_TEXT: dict[str, dict[str, Any]] = {
    "ok": {},
    "skipped": {"color": MUTED, "style": "italic"},
    "failed": {"color": FAILURE, "weight": "bold"},
}

SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a user's $x$ is text
    "svg.fonttype": "none",
    "svg.hashsalt": "layoutbench",  # the same report gives the same files
    "font.size": 9,
    "text.color": INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,  # spares measuring every label to place a title
    "grid.color": RULE,
    "hatch.linewidth": 0.8,
}

# Paul Tol's colour-blind-safe "muted" scheme; users' layouts go on into his "vibrant" one.
LAYOUT_COLOURS = {
    "pointer_structs": "#cc6677",
    "double_pointer": "#882255",
    "pitched": "#ddcc77",
    "flattened": "#332288",
    "embedded": "#999933",
    "padded": "#88ccee",
    "transposed": "#44aa99",
    "sliced": "#117733",
    "sorted_sliced": "#aa4499",
    "borrowed": "#555555",
}
SPARE_COLOURS = ("#ee7733", "#0077bb", "#ee3377", "#000000")
WHITE_IN_FIELDS = {"aos": 0.0, "soa": 0.3, "tiled": 0.6}  # tints of their layout's colour
# The parts of a bar, from his "light" scheme, on which black text can be read.
PART_COLOURS = ("#eedd88", "#77aadd", "#ee8866", "#44bb99", "#dddddd")


class Caveat(NamedTuple):
    sign: str
    hatch: str
    meaning: str


CAVEATS = {
    "extrapolated": Caveat("*", "////", "timed on some of the rows and scaled up"),
    "emulated allocations": Caveat(
        "†", "||||", "one allocation stands in for a cudaMalloc per row"
    ),
    "disturbed": Caveat("‡", "xxxx", "the device was busy or throttled"),
}


def palette(layouts: Iterable[str]) -> dict[str, str]:
    colours = dict(LAYOUT_COLOURS)
    spare = cycle(SPARE_COLOURS)
    for full in sorted(set(layouts) - set(colours)):
        layout, _, fields = full.partition("/")
        if layout in LAYOUT_COLOURS and fields in WHITE_IN_FIELDS:
            colours[full] = _tint(LAYOUT_COLOURS[layout], WHITE_IN_FIELDS[fields])
        else:
            colours[full] = next(spare)
    return colours


def _tint(colour: str, white: float) -> str:
    red, green, blue = (part + (1 - part) * white for part in to_rgb(colour))
    return to_hex((red, green, blue))


def pale(colour: str) -> str:
    """As a ground for text."""
    return _tint(colour, 0.6)


def shade(share: float) -> str:
    """A ground for text. It darkens fastest near 1, where the contest is."""
    return _tint(PART_COLOURS[1], 0.96 * (1 - share**3))


def line(row: Candidate, colours: dict[str, str]) -> dict[str, Any]:
    return {
        "color": colours[row.full_layout],
        "linestyle": "--" if row.recipe == "textbook" else "-",
    }


def name(row: Candidate) -> str:
    return fit(f"peer: {row.layout}" if row.recipe == PEER else row.name, 44)


def names_width(rows: Iterable[Candidate]) -> float:
    return max(2.1, LETTER * max(len(name(row)) for row in rows) + 0.1)


def label(bar: Datum) -> str:
    if not bar.value:
        return ""
    return bar.label + signs(bar.caveats) + ("" if bar.status == "ok" else f", {bar.status}")


def has_whisker(bar: Datum) -> bool:
    return bool(bar.value and bar.error > LEAST_WHISKER * bar.value)


def draw_whiskers(axes: Axes, bars: Sequence[Datum]) -> None:
    whiskers = [
        (row, max(0, bar.value - bar.error), bar.value + bar.error)
        for row, bar in enumerate(bars)
        if bar.value and has_whisker(bar)
    ]
    if whiskers:
        # The white rim shows them on dark bars.
        for colour, width in [("white", 2.4), (INK, 1.1)]:
            axes.hlines(*zip(*whiskers, strict=True), color=colour, linewidth=width)


def signs(caveats: Sequence[str]) -> str:
    return "".join(CAVEATS[caveat].sign for caveat in caveats)


def key(data: Iterable[Datum | Cell]) -> list[str]:
    """Explains the signs that these use."""
    used = {caveat for each in data for caveat in each.caveats}
    return [f"{each.sign} {word}: {each.meaning}" for word, each in CAVEATS.items() if word in used]


def fit(text: str, length: int) -> str:
    """One line of at most this length, with nothing that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= length else f"{text[: length - 1]}…"


def set_ticks(axis: Axis, scale: Scale, most: int) -> None:
    if axis.get_scale() == "log":
        low, high = axis.get_view_interval()
        steps = [1, 3] if high < 150 * low else [1]
        axis.set_major_locator(LogLocator(10, steps, numticks=most))
    else:
        axis.set_major_locator(MaxNLocator(most - 1, steps=[1, 2, 5, 10]))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: scale.format(value) if value else "0"))


@dataclass(frozen=True)
class Sheet:
    """A part of a figure, measured right and down from its corner.

    Placing things by hand takes a fraction of the time of matplotlib's layout engines.
    """

    figure: Figure
    left: float
    top: float

    def moved(self, x: float, y: float) -> "Sheet":
        return Sheet(self.figure, self.left + x, self.top + y)

    def point(self, x: float, y: float) -> tuple[float, float]:
        width, height = self.figure.get_size_inches()
        return (self.left + x) / width, 1 - (self.top + y) / height

    def text(self, x: float, y: float, text: str, **style: Any) -> Text:
        style.setdefault("va", "center")
        return self.figure.text(*self.point(x, y), text, **style)

    def box(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        left, bottom, across, up = self._bounds(x, y, width, height)
        style.setdefault("linewidth", 0)
        self.figure.add_artist(Rectangle((left, bottom), across, up, **style))

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        return self.figure.add_axes(self._bounds(x, y, width, height))

    def rows(self, x: float, y: float, width: float, row_height: float, count: int) -> Axes:
        """Axes for horizontal bars, with row 0 on top."""
        axes = self.axes(x, y, width, row_height * count)
        axes.set_ylim(count - 0.5, -0.5)
        axes.yaxis.set_visible(False)
        return axes

    def _bounds(
        self, x: float, y: float, width: float, height: float
    ) -> tuple[float, float, float, float]:
        (left, top), (right, bottom) = self.point(x, y), self.point(x + width, y + height)
        return left, bottom, right - left, top - bottom
