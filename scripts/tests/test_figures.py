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
