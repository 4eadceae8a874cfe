"""Comparisons as Markdown."""

import re
from collections import Counter

from .. import units
from ..report import Result, caveats
from .verdicts import Comparison, Verdict


def escape(text: str) -> str:
    # An underscore inside a word is no markup, and most layouts' names have one.
    return re.sub(r"[\\`*\[\]<>|$&~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def details(comparisons: list[Comparison]) -> str:
    """One line each, the worst first."""
    order = list(Verdict)
    ranked = sorted(comparisons, key=lambda c: (order.index(c.verdict), -abs(c.change or 0)))
    header = ["Shape", "Layout", "Recipe", "What", "Old", "New", "Change", "Verdict", "Notes"]
    return _table(header, [_line(comparison) for comparison in ranked])


def summary(comparisons: list[Comparison]) -> str:
    """How many of each verdict, by phase."""
    counts = Counter((c.pair.new.phase, c.verdict) for c in comparisons)
    phases = dict.fromkeys(phase for phase, _ in counts)
    verdicts = [verdict for verdict in Verdict if any(counts[phase, verdict] for phase in phases)]
    rows = [[phase, *(str(counts[phase, verdict]) for verdict in verdicts)] for phase in phases]
    return _table(["Phase", *verdicts], rows)


def _line(comparison: Comparison) -> list[str]:
    old, new = comparison.pair
    what = [new.job, new.schedule, "first call" if new.first_call else None]
    notes = ["regression" if comparison.regression else None, new.reason, *caveats(new)]
    notes += caveats(old) if old else []
    return [
        new.shape,
        new.layout,
        new.recipe,
        ", ".join(filter(None, what)),
        _time(old),
        _time(new),
        "" if comparison.change is None else f"{comparison.change:+.1%}",
        comparison.verdict,
        ", ".join(filter(None, dict.fromkeys(notes))),
    ]


def _time(result: Result | None) -> str:
    if result is None:
        return "absent"
    return result.status if result.median_s is None else units.seconds(result.median_s)


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [[escape(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
