"""Turns reports into PNG and SVG pictures and index.html, a page that works offline."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .. import units
from ..command import STANDARD_STREAM, InputError, run_command
from ..report import load_report, report_path
from .figure import save_pictures
from .page import write_page
from .selection import choose_pictures
from .style import palette
from .table import write_csv


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "reports",
        type=report_path,
        nargs="+",
        metavar="REPORT",
        help="a file from layoutbench --json, a folder from scripts/run, or - for standard input; "
        "several are drawn side by side",
    )
    add("-o", "--output", type=Path, metavar="DIR", help="the folder for the pictures and the page")
    add("--csv", type=Path, metavar="FILE", help="export every result; - is standard output")
    add(
        "--workloads",
        type=lambda text: [name.strip() for name in text.split(",") if name.strip()],
        default=[],
        metavar="A,B|all",
        help="the workloads that get pictures of their own (default: all in a report of one shape; "
        "otherwise one for each shape, and your kernel files)",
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
    if csv == STANDARD_STREAM:
        write_csv(reports, sys.stdout)
    elif csv:
        if csv.exists() and any(path.exists() and csv.samefile(path) for path in paths):
            raise InputError(f"--csv {csv} would overwrite a report")
        csv.parent.mkdir(parents=True, exist_ok=True)
        with csv.open("w", newline="", encoding="utf-8") as stream:
            write_csv(reports, stream)
        print(f"Wrote {csv}")
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        colours = palette(layout for report in reports.values() for layout in report.layouts)
        save_pictures(pictures, reports, colours, folder)
        page = write_page(reports, pictures, colours, folder)
        note = f"Wrote {page} and {units.count(len(pictures), 'picture', 'pictures')}"
        print(note, file=sys.stderr if csv == STANDARD_STREAM else sys.stdout)
    return 0
