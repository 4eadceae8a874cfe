"""Comparisons as Markdown tables."""

from collections import Counter
from statistics import median

from .. import markdown, units
from ..report import Result, caveats
from .verdicts import Comparison, Verdict


def details(comparisons: list[Comparison]) -> str:
    """One line each, the worst first."""
    order = list(Verdict)
    ranked = sorted(comparisons, key=lambda c: (order.index(c.verdict), -abs(c.change or 0)))
    header = ["Shape", "Layout", "Recipe", "What", "Old", "New", "Change", "Verdict", "Notes"]
    return _table(header, [_line(comparison) for comparison in ranked])


def summary(comparisons: list[Comparison]) -> str:
    """How many of each verdict by phase, the typical change, and the drift it had to exceed."""
    counts = Counter((c.pair.new.phase, c.verdict) for c in comparisons)
    phases = dict.fromkeys(phase for phase, _ in counts)
    verdicts = [verdict for verdict in Verdict if any(counts[phase, verdict] for phase in phases)]
    rows = []
    for phase in phases:
        of_phase = [c for c in comparisons if c.pair.new.phase == phase]
        changes = [c.change for c in of_phase if c.change is not None]
        change = f"{median(changes):+.1%}" if changes else ""
        drifts = [c.drift for c in of_phase if c.drift is not None]
        drift = units.percent(median(drifts)) if drifts else ""
        rows.append([phase, *(str(counts[phase, verdict]) for verdict in verdicts), change, drift])
    names = [verdict.value for verdict in verdicts]
    return _table(["Phase", *names, "Median change", "Drift allowed"], rows)


def _line(comparison: Comparison) -> list[str]:
    old, new = comparison.pair
    schedule = None if new.schedule == "auto" else new.schedule
    what = [f"first {new.job}" if new.first_call else new.job, schedule]
    notes = ["regression" if comparison.regression else None, new.reason, *caveats(new)]
    if old and comparison.change is not None:
        notes += caveats(old)
        if comparison.verdict is Verdict.UNCLEAR:
            notes.append(f"samples: {len(old.samples_s)}, then {len(new.samples_s)}")
        if old.chosen_schedule != new.chosen_schedule and old.schedule and new.schedule:
            notes.append(f"schedule: {old.chosen_schedule}, then {new.chosen_schedule}")
    return [
        new.shape,
        new.full_layout,
        new.recipe,
        ", ".join(filter(None, what)),
        _time(old),
        _time(new),
        "" if comparison.change is None else f"{comparison.change:+.1%}",
        comparison.verdict.value,
        ", ".join(filter(None, dict.fromkeys(notes))),
    ]


def _time(result: Result | None) -> str:
    if result is None:
        return "absent"
    return result.status if result.median_s is None else units.seconds(result.median_s)


def _table(header: list[str], rows: list[list[str]]) -> str:
    cells = [[markdown.escape(cell) for cell in row] for row in [header, *rows]]
    return markdown.table(cells, aligned=True)
