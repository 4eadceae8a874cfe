"""Says what became faster or slower between two reports, in Markdown.

Exits with 1 on a regression, a newly failed result or one that is missing from an incomplete
report, and with 2 on bad input.
"""

import argparse
import math
from collections.abc import Iterator, Sequence

from .. import markdown, units
from ..command import InputError, run_command
from ..report import Report, load_report, report_path
from . import tables
from .matching import join_recipes, missing_results, pair_results, resized_shapes
from .outcome import doubts, headline
from .verdicts import Tolerance, judge


def percentage(text: str) -> float:
    value = float(text.removesuffix("%"))
    if not 0 <= value < math.inf:
        raise ValueError(text)
    return value / 100


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "old",
        type=report_path,
        metavar="OLD",
        help="a report from layoutbench --json, or a folder from scripts/run",
    )
    parser.add_argument(
        "new", type=report_path, metavar="NEW", help="the same, or - for standard input"
    )
    parser.add_argument("--all", action="store_true", help="list the unchanged results too")
    for option, default, meaning in [
        ("--threshold", Tolerance.threshold, "a slowdown past this is a regression"),
        (
            "--kernel-drift",
            Tolerance.kernel_drift,
            "how far a kernel may move between two runs",
        ),
        ("--host-drift", Tolerance.host_drift, "the same for allocations and transfers"),
    ]:
        words = f"{meaning} (default: {100 * default:g})"
        parser.add_argument(option, type=percentage, default=default, metavar="PERCENT", help=words)
    options = parser.parse_args(arguments)
    tolerance = Tolerance(options.threshold, options.kernel_drift, options.host_drift)
    return run_command(
        lambda: _compare(load_report(options.old), load_report(options.new), tolerance, options.all)
    )


def _compare(old: Report, new: Report, tolerance: Tolerance, list_all: bool) -> int:
    pairs = pair_results(old, new)
    matched = sum(pair.old is not None for pair in pairs)
    notes = list(_notes(old, new))
    missing = len(missing_results(old, new) + missing_results(new, old))
    if matched == 0 and not missing:
        hint = "Shape, size, type, source and cache must agree."
        raise InputError(" ".join(["the reports have no result in common.", hint, *notes]))
    on_host = "cpu" in (old.context.backend, new.context.backend)
    comparisons = judge(join_recipes(pairs), tolerance, kernels_on_host=on_host)

    blocks = [
        f"**{headline(comparisons, missing, tolerance.threshold)}.** "
        f"{units.count(matched, 'result', 'results')} in common, "
        f"{len(old.results) - matched:,} only in the old report, "
        f"{len(pairs) - matched:,} only in the new.",
        *map(markdown.escape, [*doubts(comparisons, tolerance.threshold), *notes]),
    ]
    if comparisons:
        blocks.append(tables.summary(comparisons))
    if listed := [comparison for comparison in comparisons if list_all or comparison.notable]:
        blocks.append(tables.details(listed))
    print("\n\n".join(blocks))
    return 1 if missing or any(comparison.regression for comparison in comparisons) else 0


def _notes(old: Report, new: Report) -> Iterator[str]:
    """What the reader should know before trusting a verdict."""
    for what, before, after in [
        ("devices", old.context.machine, new.context.machine),
        ("host CPUs", old.context.host_cpu, new.context.host_cpu),
        ("numbers of host threads", old.context.host_threads, new.context.host_threads),
    ]:
        if before != after:
            yield f"The {what} differ: {before}, then {after}."
    for age, report, other in [("old", old, new), ("new", new, old)]:
        if not report.complete:
            shapes = dict.fromkeys(result.shape for result in missing_results(report, other))
            lacks = f" It lacks results of {', '.join(shapes)}." if shapes else ""
            yield f"The {age} report is incomplete.{lacks}"
    if resized := resized_shapes(old, new):
        yield f"Not compared, because their size or seed differs: {', '.join(resized)}."
