import copy
import json
import shutil
from pathlib import Path

import pytest

import made_up
from layoutbench_tools import units
from layoutbench_tools.figures import advice, gpus
from layoutbench_tools.figures.common import MISSING, Figure, as_ranges, gpu_by_gpu
from layoutbench_tools.figures.main import main

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "results"


@pytest.mark.parametrize("name", ["findings.md", "performance.md"])
def test_the_docs_show_the_reference_reports(name, tmp_path):
    committed = (ROOT / "docs" / name).read_text("utf-8")
    lines = committed.splitlines(keepends=True)
    opening = lines.index(next(line for line in lines if line.startswith("<!-- table")))
    lines.insert(opening + 1, "| a stale row |\n")
    page = tmp_path / name
    page.write_text("".join(lines), "utf-8")

    assert main([str(REFERENCE), str(page)]) == 0
    assert page.read_text("utf-8") == committed


def test_a_missing_report_is_named_and_the_page_is_kept(tmp_path, capsys):
    committed = (ROOT / "docs" / "findings.md").read_text("utf-8")
    page = tmp_path / "findings.md"
    page.write_text(committed, "utf-8")

    assert main([str(tmp_path), str(page)]) == 2
    assert "plain_floats.json" in capsys.readouterr().err
    assert page.read_text("utf-8") == committed


def test_the_reference_results_are_small_and_name_no_machines_folder():
    files = [path for gpu in gpus.GPUS for path in (REFERENCE / gpu).iterdir()]
    assert sum(path.stat().st_size for path in files) <= 6_000_000
    texts = [path for path in files if path.suffix != ".png"]
    assert [path.name for path in texts if " -I /" in path.read_text("utf-8")] == []


def test_a_cell_gives_each_gpu_in_turn_or_their_range():
    def table(folder):
        seconds = {"h100": 1e-3, "h200": 9e-4}[folder.name]
        only_one = Figure(1, str) if folder.name == "h200" else MISSING
        return [["same", Figure(seconds, units.seconds), only_one]]

    assert gpu_by_gpu(table)(REFERENCE) == [["same", "1 ms / 900 µs", "- / 1"]]
    assert as_ranges(table)(REFERENCE) == [["same", "900 µs to 1 ms", "1"]]


def test_finds_where_the_gpus_disagree_and_nowhere_else(tmp_path):
    for gpu in gpus.GPUS:
        shutil.copytree(REFERENCE / "h100", tmp_path / gpu)

    def change(name, edit):
        path = tmp_path / "h200" / f"{name}.json"
        report = json.loads(path.read_text("utf-8"))
        edit(report)
        path.write_text(json.dumps(report))

    def speed_up_pitched(report):
        chases = [each for each in report["results"] if each["workload"] == "chase"]
        pitched = next(each for each in chases if each["layout"] == "pitched")
        pitched["median_s"] = min(each["median_s"] for each in chases) / 2

    change("hops", speed_up_pitched)
    change("suite", lambda report: made_up.withdraw(report["advice"][0]))

    assert [(row[2], row[4]) for row in gpus.disagreements(tmp_path)[1:]] == [
        ("`scale`", "cannot tell"),
        ("`chase`", "`pitched`, by 2×"),
    ]


def test_counts_how_often_the_advice_repeats(tmp_path):
    first = made_up.report([made_up.shape(rows=1 << 20)], workloads=("scale", "reduce", "walk"))
    other = copy.deepcopy(first)
    loser = other["advice"][0]["ranking"][-1]
    other["advice"][0].update(layout=loser["layout"], recipe=loser["recipe"])
    made_up.withdraw(other["advice"][1])
    twins = made_up.report(
        layouts=("flattened", "twin1"), recipes=("tuned",), workloads=("scale", "reduce", "walk")
    )
    for each in twins["advice"]:
        each["layout"] = "flattened"
    twins["advice"][0]["ties"] = [twins["advice"][0]["contenders"][0] | {"layout": "twin1"}]
    made_up.withdraw(twins["advice"][1])
    reports = {"suite_1": first, "suite_2": other, "loaded": other, "twins": twins}
    for name, report in reports.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(report))

    measured = [row[1] for row in advice.summary(tmp_path)]
    assert measured[2] == "1 of 3"
    assert measured[4:6] == ["1, 1, 1", "1, 1, 1"]
    assert advice.questions(tmp_path)[2][2].endswith("(1), cannot tell (1)")
