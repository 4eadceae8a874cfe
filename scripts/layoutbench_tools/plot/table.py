"""Results and peers as one flat table, for spreadsheets."""

import csv
from dataclasses import fields
from typing import TextIO

from ..report import Measurement, Peer, Report, Result

_FIELDS = [field.name for kind in (Measurement, Result, Peer) for field in fields(kind)]
_LEADING = ["report", "backend", "device", "shape", "layout", "recipe", "peer", "fields"]
_LEFT_OUT = ("samples_s", "launch", "race", "name")
COLUMNS = [name for name in dict.fromkeys(_LEADING + _FIELDS) if name not in _LEFT_OUT]


def write_csv(reports: dict[str, Report], stream: TextIO) -> None:
    writer = csv.DictWriter(
        stream, [*COLUMNS, "fraction_of_binding_limit", "samples"], extrasaction="ignore"
    )
    writer.writeheader()
    for name, report in reports.items():
        for item in report.results + report.peers:
            row = vars(report.context) | vars(item)
            row |= {"report": name, "peer": row.get("name"), "samples": len(item.samples_s)}
            if limit := row.get("binding_limit"):
                row |= {
                    "binding_limit": limit.name,
                    "fraction_of_binding_limit": limit.fraction,
                }
            writer.writerow({column: _inert(value) for column, value in row.items()})


def _inert(value: object) -> object:
    """Keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
