"""The real program, for the tests that run it."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("LAYOUTBENCH", ROOT / "build/layoutbench"))

needs_program = pytest.mark.skipif(
    "LAYOUTBENCH" not in os.environ and not PROGRAM.exists(),
    reason=f"needs {PROGRAM}: build it, or set LAYOUTBENCH",
)


def measure(folder, options, *more, given=None):
    path = folder / "report.json"
    command = [PROGRAM, "--device", "cpu", "--quick", "--json", path, *options.split(), *more]
    subprocess.run(command, input=given, check=True)
    return path
