from pathlib import Path

import pytest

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
    assert "suite.json" in capsys.readouterr().err
    assert page.read_text("utf-8") == committed
