"""Reports that release 0.1.0 wrote on an H100, unchanged, still open whole."""

import csv
import html
import json
from dataclasses import asdict
from pathlib import Path

import pytest

import made_up
from layoutbench_tools.compare.main import main as compare
from layoutbench_tools.plot.main import main as plot
from layoutbench_tools.report import load_report

FOLDER = Path(__file__).parent / "reports_0.1.0"
PICTURES = {
    "records.json": {"map", "time", "passes", "limit", "memory", "hops"},
    "matvec.json": {"limit", "memory"},
}


@pytest.fixture(params=PICTURES)
def path(request):
    return FOLDER / request.param


def cut_to(old, new):
    """`new` without the keys that were added since."""
    if isinstance(old, dict):
        return {key: cut_to(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_every_value_is_loaded(path):
    document = json.loads(path.read_text())
    assert document["schema_version"] == 1
    assert cut_to(document, asdict(load_report(path))) == document


def test_it_plots_with_all_its_advice_and_results(path, tmp_path):
    document = json.loads(path.read_text())
    measurements = document["results"] + document["peers"]
    assert plot([str(path), "-o", str(tmp_path), "--csv", str(tmp_path / "all.csv")]) == 0
    assert {png.stem.split("-")[0] for png in tmp_path.glob("*.png")} == PICTURES[path.name]
    page = html.unescape((tmp_path / "index.html").read_text("utf-8"))
    for advice in document["advice"]:
        assert all(text in page for text in [*advice["lines"], advice["code"]])
    assert page.partition('id="all"')[2].count("<tr class=") == len(measurements)
    with (tmp_path / "all.csv").open(newline="") as stream:
        times = [float(row["median_s"] or 0) for row in csv.DictReader(stream)]
    assert times == [item["median_s"] or 0 for item in measurements]


def test_it_compares_with_a_report_of_today(path, saved, capsys):
    today = asdict(load_report(path)) | {"schema_version": 2}
    assert compare([str(path), saved(today)]) == 0
    assert f" {len(today['results'])} results in common, 0 only" in capsys.readouterr().out
    slower = made_up.retimed(today, lambda item: 2 if item["phase"] == "kernel" else 1)
    assert compare([str(path), saved(slower)]) == 1
    assert "slower" in capsys.readouterr().out
