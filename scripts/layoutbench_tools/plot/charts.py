"""What a picture shows, apart from how it is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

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
    parts: Sequence[float] = ()  # in the order of the column's part_names


@dataclass(frozen=True)
class Scale:
    title: str
    format: Callable[[float], str]
    log_base: int | None = None  # bars use it only if their lengths differ more than that


@dataclass(frozen=True)
class Column:
    scale: Scale
    bars: dict[Candidate, Datum]
    limit: str = ""  # what a value of 1 stands for, if the values are fractions of it
    part_names: Sequence[str] = ()


@dataclass(frozen=True)
class Bars:
    """A table of bars, with one row for each candidate."""

    columns: Sequence[Column]

    @property
    def rows(self) -> list[Candidate]:
        rows = dict.fromkeys(row for column in self.columns for row in column.bars)
        return sorted(rows, key=lambda row: row.recipe == PEER)

    @property
    def data(self) -> list[Datum]:
        return [bar for column in self.columns for bar in column.bars.values()]


@dataclass(frozen=True)
class Lines:
    x: Scale
    y: Scale
    series: dict[Candidate, dict[float, Datum]]
    baseline: Candidate | None = None  # what the lines are held against; else the highest at each x
    landmarks: Sequence[tuple[float, str]] = ()  # along x
    absent: dict[Candidate, Status] = field(default_factory=dict)  # those that have no line

    @property
    def data(self) -> list[Datum]:
        return [point for points in self.series.values() for point in points.values()]


@dataclass(frozen=True)
class Topic:
    """Answers on one topic share a picture."""

    kind: str
    question: str
    subject: str  # a shape or a sweep
    job: str = ""


@dataclass(frozen=True)
class Answer:
    topic: Topic
    title: str
    setting: str
    chart: Bars | Lines
