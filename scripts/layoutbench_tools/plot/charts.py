"""What a picture shows, apart from how it is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..report import Candidate, Status

PEER = "peer"  # the recipe of a row that is someone else's code; its layout is the peer's name


@dataclass(frozen=True)
class Datum:
    """One bar, or one point of a line."""

    value: float | None = None
    label: str = ""
    error: float = 0
    status: Status = "ok"
    caveats: Sequence[str] = ()
    parts: Sequence[float] = ()  # of its value, in the order of the chart's part_names


@dataclass(frozen=True)
class Scale:
    title: str
    format: Callable[[float], str]


@dataclass(frozen=True)
class Column:
    scale: Scale
    bars: dict[Candidate, Datum]
    limit: str = ""  # what a value of 1 stands for, if the values are fractions of it


@dataclass(frozen=True)
class Bars:
    """A table of bars, with one row for each candidate."""

    columns: Sequence[Column]

    @property
    def rows(self) -> list[Candidate]:
        rows = dict.fromkeys(row for column in self.columns for row in column.bars)
        return sorted(rows, key=lambda row: (row.recipe == PEER, row.recipe == "textbook"))

    @property
    def data(self) -> list[Datum]:
        return [bar for column in self.columns for bar in column.bars.values()]


@dataclass(frozen=True)
class Stacks:
    """One bar of parts for each candidate."""

    scale: Scale
    part_names: Sequence[str]
    bars: dict[Candidate, Datum]  # shortest first
    cut: float  # a longer bar would squeeze those that matter, and is drawn apart
    advised: Candidate | None = None

    @property
    def near(self) -> dict[Candidate, Datum]:
        return {row: bar for row, bar in self.bars.items() if bar.value and bar.value <= self.cut}

    @property
    def far(self) -> dict[Candidate, Datum]:
        return {row: bar for row, bar in self.bars.items() if bar.value and bar.value > self.cut}

    @property
    def absent(self) -> dict[Candidate, Datum]:
        return {row: bar for row, bar in self.bars.items() if not bar.value}

    @property
    def rows(self) -> list[Candidate]:
        return list(self.bars)

    @property
    def data(self) -> list[Datum]:
        return list(self.bars.values())


@dataclass(frozen=True)
class Series:
    series: dict[Candidate, dict[float, Datum]]

    @property
    def rows(self) -> list[Candidate]:
        return list(self.series)

    @property
    def positions(self) -> list[float]:
        return sorted({x for points in self.series.values() for x in points})

    def at(self, x: float) -> dict[Candidate, Datum]:
        return {row: points[x] for row, points in self.series.items() if x in points}

    @property
    def data(self) -> list[Datum]:
        return [point for points in self.series.values() for point in points.values()]


@dataclass(frozen=True)
class Lines(Series):
    """Bandwidths along a sweep, the best candidate first."""

    x: Scale
    drawn: Sequence[Candidate]  # those that get a line


@dataclass(frozen=True)
class Passes(Series):
    """Total times by the number of passes."""

    baseline: Candidate  # what the others are held against
    landmarks: Sequence[tuple[float, str]]  # numbers of passes
    absent: dict[Candidate, Status]  # those that have no line


@dataclass(frozen=True)
class Cell:
    """The advice on one shape and workload."""

    shape: str
    workload: str
    gloss: str  # what the workload does
    winner: Candidate | None
    remark: str
    lead: float | None = None  # over `flattened`; exactly 1 where there is none to be sure of
    caveats: Sequence[str] = ()

    @property
    def verdict(self) -> str:
        return self.winner.short_name if self.winner else "cannot tell"

    @property
    def leads(self) -> bool:
        return (self.lead or 1) > 1


@dataclass(frozen=True)
class MapRow:
    shape: str
    about: Sequence[str]
    cells: Sequence[Cell | None]  # a gap keeps the others in their columns


@dataclass(frozen=True)
class Map:
    rows: Sequence[MapRow]
    columns: int  # a longer row wraps
    legend: dict[str, str]  # what the layouts that it names are

    @property
    def data(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.cells if cell]


@dataclass(frozen=True)
class Topic:
    """Answers on one topic share a picture."""

    kind: str
    question: str
    subject: str  # a shape or a sweep; the map has none
    job: str = ""


@dataclass(frozen=True)
class Answer:
    topic: Topic
    title: str
    setting: str
    chart: Bars | Stacks | Lines | Passes | Map
