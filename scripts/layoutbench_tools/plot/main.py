"""Turns reports into PNG and SVG pictures and index.html, a page that works offline."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from .. import units
from ..command import InputError, run_command
from ..report import load_report
from .figure import save_pictures
from .page import write_page
from .selection import choose_pictures
from .style import palette
from .table import write_csv


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reports", type=Path, nargs="+", metavar="REPORT", help="several are drawn side by side"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="for pictures and page")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="export the results")
    parser.add_argument(
        "--workloads",
        type=lambda text: text.split(","),
        default=[],
        metavar="A,B|all",
        help="those with pictures of their own (default: all for one shape, else the leading one)",
    )
    options = parser.parse_args(arguments)
    if not (options.output or options.csv):
        parser.error("give -o DIR, --csv FILE or both")
    return run_command(
        lambda: _plot(options.reports, options.output, options.csv, options.workloads)
    )


def _plot(paths: list[Path], folder: Path | None, csv: Path | None, workloads: list[str]) -> int:
    short_names = len({path.name for path in paths}) == len(paths)
    reports = {path.name if short_names else str(path): load_report(path) for path in paths}
    pictures = choose_pictures(reports, workloads)
    if csv:
        if csv.exists() and any(csv.samefile(path) for path in paths):
            raise InputError(f"--csv {csv} would overwrite a report")
        csv.parent.mkdir(parents=True, exist_ok=True)
        write_csv(reports, csv)
        print(f"Wrote {csv}")
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        colours = palette(layout for report in reports.values() for layout in report.layouts)
        save_pictures(pictures, reports, colours, folder)
        page = write_page(reports, pictures, colours, folder)
        print(f"Wrote {page} and {units.count(len(pictures), 'picture', 'pictures')}")
    return 0
