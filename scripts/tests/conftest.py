import pytest

import made_up
from layoutbench_tools.report import load_report


@pytest.fixture
def saved(tmp_path):
    """Writes a made-up report and gives its path."""
    return lambda document, name="report.json": made_up.write(document, tmp_path / name)


@pytest.fixture
def loaded(saved, tmp_path):
    return lambda document: load_report(tmp_path / saved(document))
