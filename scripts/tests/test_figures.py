import copy
import json
from pathlib import Path

import pytest

import made_up
from layoutbench_tools.figures import advice
from layoutbench_tools.figures.main import main

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "results" / "h100"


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
    assert "all_layouts.json" in capsys.readouterr().err
    assert page.read_text("utf-8") == committed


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
