import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[1] / "requirements.py"


@pytest.mark.parametrize(("version", "status"), [("3.5.1", 1), ("3.8.0", 0), ("3.10.0rc1", 0)])
def test_a_distributions_old_package_counts_as_missing(tmp_path, version, status):
    record = tmp_path / f"matplotlib-{version}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Name: matplotlib\nVersion: {version}\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    command = [sys.executable, CHECK, "numpy", "matplotlib"]
    assert subprocess.run(command, env=environment).returncode == status


def test_a_missing_module_is_noticed():
    assert subprocess.run([sys.executable, CHECK, "numpy", "no_such_module"]).returncode == 1
