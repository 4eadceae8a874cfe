"""Reports that release 0.1.0 wrote on an H100, compressed but unchanged, still open whole."""

import csv
import html
import json
import lzma
import re
from dataclasses import asdict
from pathlib import Path

import pytest

import made_up
from layoutbench_tools.compare.main import main as compare
from layoutbench_tools.plot.main import main as plot
from layoutbench_tools.plot.selection import choose_pictures
from layoutbench_tools.report import load_report
from program import ROOT, measure, needs_program

PICTURES = {
    "suite": {"map", "time", "passes", "limit", "memory", "hops"},
    "matvec": {"limit", "memory"},
    "lengths": {"length", "limit", "memory"},
}
CASE = ("shape", "layout", "recipe", "phase", "workload", "first_call")


@pytest.fixture
def old(tmp_path):
    """Gives a report's path and its content."""

    def unpack(name):
        packed = Path(__file__).parent / f"reports_0.1.0/{name}.json.xz"
        (path := tmp_path / f"{name}.json").write_bytes(lzma.decompress(packed.read_bytes()))
        return path, json.loads(path.read_bytes())

    return unpack


def cut_to(old, new):
    """`new` without the keys that were added since."""
    if isinstance(old, dict):
        return {key: cut_to(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.mark.parametrize("name", PICTURES)
def test_every_value_is_loaded(old, name):
    path, document = old(name)
    assert document["schema_version"] == 1
    assert cut_to(document, asdict(load_report(path))) == document


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.usefixtures("few_pictures")
def test_it_plots_with_all_its_advice_and_results(old, name, tmp_path):
    path, document = old(name)
    measurements = document["results"] + document["peers"]
    assert plot([str(path), "-o", str(tmp_path), "--csv", str(tmp_path / "all.csv")]) == 0
    assert {png.stem.split("-")[0] for png in tmp_path.glob("*.png")} == PICTURES[name]
    page = html.unescape((tmp_path / "index.html").read_text("utf-8"))
    for advice in document["advice"]:
        assert all(text in page for text in [*advice["lines"], advice["code"]])
    assert len(re.findall(r'class="cell[" ]', page)) == len(document["advice"])
    assert page.partition('id="all"')[2].count("<tr class=") == len(measurements)
    with (tmp_path / "all.csv").open(newline="") as stream:
        times = [float(row["median_s"] or 0) for row in csv.DictReader(stream)]
    assert times == [item["median_s"] or 0 for item in measurements]


def test_the_map_of_the_suite_has_the_leads_that_its_rankings_give(old):
    report = load_report(old("suite")[0])
    assert (
        choose_pictures({"": report}, [])[0]
        .answers[""]
        .title.startswith(
            "flattened wins or ties in 25 of 32 cases; padded is up to 1.48× as fast, on chase"
        )
    )


def test_a_slowdown_since_then_is_found(old, saved, capsys):
    path, _ = old("records")
    today = asdict(load_report(path)) | {"schema_version": 2}
    assert compare([str(path), saved(today)]) == 0
    slower = made_up.retimed(today, lambda item: 2 if item["phase"] == "kernel" else 1)
    assert compare([str(path), saved(slower)]) == 1
    assert "slower" in capsys.readouterr().out


def test_its_suite_matches_todays_in_every_case_that_both_have(old, capsys):
    path, document = old("suite")
    today = ROOT / "results/h100/suite.json"
    then, now = (
        {tuple(item[key] for key in CASE) for item in each["results"]}
        for each in (document, json.loads(today.read_bytes()))
    )
    assert compare([str(path), str(today)]) in (0, 1)
    assert f" {len(then & now):,} results in common" in capsys.readouterr().out


@needs_program
@pytest.mark.usefixtures("few_pictures")
def test_its_command_measures_the_same_cases_today(old, tmp_path, capsys):
    path, document = old("records")
    options = re.search("--shape .*(?= --json)", document["context"]["command"])[0]
    today = measure(tmp_path, options)
    assert compare([str(path), str(today)]) in (0, 1)
    common = f" {len(document['results'])} results in common, 0 only in the old report, 0 only"
    assert common in capsys.readouterr().out
    assert plot([str(path), str(today), "-o", str(tmp_path)]) == 0
    assert "H100" in (svg := (tmp_path / "map.svg").read_text("utf-8"))
    assert "(cpu)" in svg
