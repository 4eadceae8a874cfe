"""The outcome in words, which claim no more than the comparisons showed."""

from collections.abc import Iterator
from statistics import median

from .. import units
from .verdicts import Comparison, Verdict


def headline(comparisons: list[Comparison], missing: int, threshold: float) -> str:
    past = f"past {100 * threshold:g}%"
    failures = sum(comparison.verdict is Verdict.FAILED for comparison in comparisons)
    slowdowns = sum(comparison.regression for comparison in comparisons) - failures
    faults = {
        f"{units.count(slowdowns, 'regression', 'regressions')} {past}": slowdowns,
        f"{failures:,} newly failed": failures,
        f"{missing:,} missing from an incomplete report": missing,
    }
    if any(faults.values()):
        return "; ".join(words for words, count in faults.items() if count)
    cleared = sum(comparison.cleared for comparison in comparisons)
    if undecided := len(_undecided(comparisons)):
        timings = units.count(cleared + undecided, "timing", "timings")
        return f"Inconclusive: a slowdown {past} is ruled out for {cleared:,} of {timings}"
    if not cleared:
        return "Inconclusive: nothing was timed in both reports"
    return f"No regression {past} in the {units.count(cleared, 'timing', 'timings')} compared"


def doubts(comparisons: list[Comparison], threshold: float) -> Iterator[str]:
    """The phases with timings that look like regressions, but are not proven to be."""
    slower: dict[str, list[float]] = {}
    for comparison in _undecided(comparisons):
        if comparison.change is not None and comparison.change > threshold:
            slower.setdefault(comparison.pair.new.phase, []).append(comparison.change)
    if slower:
        phases = [
            f"{len(by):,} of {phase} (median {median(by):+.0%})" for phase, by in slower.items()
        ]
        yield (
            f"Timings more than {100 * threshold:g}% slower, which noise or the drift allowed "
            f"could explain: {', '.join(phases)}."
        )


def _undecided(comparisons: list[Comparison]) -> list[Comparison]:
    """Those that the old report timed, and that are neither cleared nor regressions."""
    return [
        comparison
        for comparison in comparisons
        if (old := comparison.pair.old) and old.median_s
        if not (comparison.cleared or comparison.regression)
    ]
