"""The real program's output, held to the schema and given to the tools that read it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from layoutbench_tools.compare.main import main as compare
from layoutbench_tools.plot.main import main as plot
from schema import violations

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("LAYOUTBENCH", ROOT / "build/layoutbench"))
GOOGLE_COMPARE = Path(os.environ.get("BENCHMARK_COMPARE", "/usr/share/benchmark/compare.py"))
SMALL = "--shape uniform:1-31 --size 1MiB"

pytestmark = pytest.mark.skipif(
    "LAYOUTBENCH" not in os.environ and not PROGRAM.exists(),
    reason=f"needs {PROGRAM}: build it, or set LAYOUTBENCH",
)


def measure(folder, options, *more, given=None):
    path = folder / "report.json"
    command = [PROGRAM, "--device", "cpu", "--quick", "--json", path, *options.split(), *more]
    subprocess.run(command, input=given, check=True)
    return path


@pytest.mark.parametrize(
    "options",
    [
        f"{SMALL} --peers",
        "--shape matrices:4x4 --rows 5 --cache warm --type f64 --layouts double_pointer,padded",
        f"{SMALL} --sweep-length 4,2048 --layouts embedded,flattened --workloads reduce",
        "--shape giant --sweep-size 64KiB,1MiB --layouts flattened --workloads scale",
    ],
)
def test_a_report_fits_the_schema_and_the_scripts(tmp_path, options):
    path = measure(tmp_path, options)
    assert violations(json.loads(path.read_text())) == []
    assert plot([str(path), "-o", str(tmp_path)]) == 0
    assert list(tmp_path.glob("time-*.png"))
    assert compare([str(path), str(path)]) == 0


def test_lengths_that_look_like_offsets_pass_through_a_pipe(tmp_path):
    (tmp_path / "rows.json").write_text("[[], [1], [1, 2]]")
    command = [sys.executable, ROOT / "scripts/lengths.py", tmp_path / "rows.json"]
    path = measure(
        tmp_path, "--shape - --layouts flattened", given=subprocess.check_output(command)
    )
    [shape] = json.loads(path.read_text())["shapes"]
    assert (shape["rows"], shape["elements"]) == (3, 3)


@pytest.mark.skipif(
    not GOOGLE_COMPARE.exists(),
    reason="needs Google Benchmark's compare.py: apt-get install libbenchmark-tools",
)
def test_google_benchmarks_own_tool_accepts_benchmark_out(tmp_path):
    out, diff = tmp_path / "google.json", tmp_path / "diff.json"
    measure(tmp_path, f"{SMALL} --layouts flattened", f"--benchmark_out={out}")
    command = [sys.executable, GOOGLE_COMPARE, "--dump_to_json", diff, "benchmarks", out, out]
    subprocess.run(command, check=True)
    names = {run["name"] for run in json.loads(out.read_text())["benchmarks"]}
    assert names
    assert names <= {line["name"] for line in json.loads(diff.read_text())}
