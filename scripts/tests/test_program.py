"""The real program's output, held to the schema and given to the tools that read it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from layoutbench_tools.compare.main import main as compare
from layoutbench_tools.lengths.formats import FORMATS
from layoutbench_tools.lengths.request import COMPRESSIONS
from layoutbench_tools.plot.main import main as plot
from program import PROGRAM, ROOT, measure, needs_program
from schema import violations

GOOGLE_COMPARE = Path(os.environ.get("BENCHMARK_COMPARE", "/usr/share/benchmark/compare.py"))
SMALL = "--shape uniform:1-31 --size 256KiB"

pytestmark = needs_program


@pytest.mark.parametrize(
    "options",
    [
        f"{SMALL} --peers",
        "--shape matrices:4x4 --rows 5 --cache warm --type f64 --layouts double_pointer,padded",
        f"{SMALL} --sweep-length 4,2048 --layouts embedded,flattened --workloads reduce",
        "--shape giant --sweep-size 64KiB,1MiB --layouts flattened --workloads scale",
    ],
)
@pytest.mark.usefixtures("few_pictures")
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


def describe(folder, *arguments):
    command = [PROGRAM.resolve(), "describe", "--device", "cpu", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")


@pytest.mark.parametrize(
    ("prefix", "name", "content"),
    [
        ("", "it's $(my) rows.JSON", "[[1, 2, 3], [], [4, 5]]"),
        ("offsets:", "-a.json", "[0, 3, 3, 5]"),
        ("", "graph.txt", "# from to\n1 2\n1 2\n1 3\n3 1\n3 2\n"),
        ("", "words", "abc\n\nde\n"),
    ],
)
def test_the_command_that_the_program_prints_reads_the_file(tmp_path, prefix, name, content):
    (tmp_path / name).write_text(content)
    refused = describe(tmp_path, f"--shape={prefix}{name}")
    assert refused.returncode == 2
    command = refused.stderr.splitlines()[-1]
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", command], cwd=tmp_path, env=os.environ | path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "3 rows, 5 elements" in done.stderr
    assert "3 lengths" in done.stdout


def test_the_program_knows_the_converters_suffixes_and_a_typo_from_a_format(tmp_path):
    suffixes = [suffix for each in FORMATS.values() for suffix in each.suffixes]
    for suffix in [*suffixes, *COMPRESSIONS]:
        (tmp_path / f"a{suffix}").write_bytes(b"\0")
        assert f"lengths.py a{suffix} | " in describe(tmp_path, "--shape", f"a{suffix}").stderr
    (tmp_path / "typo.txt").write_text("n\n3\n4 5\n")
    assert "To convert" not in describe(tmp_path, "--shape", "typo.txt").stderr


@pytest.fixture
def run(tmp_path):
    """scripts/run in a checkout of its own, whose program is built already."""
    scripts = shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    with (scripts / "setup.sh").open("a") as setup:
        setup.write(f"build() {{ :; }}\nneed_python() {{ python='{sys.executable}'; }}\n")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/layoutbench").symlink_to(PROGRAM.resolve())
    table = pa.table({"list": [[1, 2], [3]], "jets": [[1], [2, 3, 4]]})
    pyarrow.parquet.write_table(table, tmp_path / "my events.parquet")
    np.save(tmp_path / "starts.npy", [0, 2, 9])
    (tmp_path / "plain.csv").write_text("5\n\n6\n")
    return lambda *arguments: subprocess.run(
        [scripts / "run", *arguments], cwd=tmp_path, capture_output=True, text=True
    )


def test_run_converts_each_file_with_the_options_that_follow_it(tmp_path, run):
    done = run(
        *["--shape", "my events.parquet", "--column", "jets", "--quick", "--device", "cpu"],
        *["--shape=my events.parquet", "--column", "list", "--layouts", "flattened"],
        *["--shape", "offsets:starts.npy", "plain.csv", "--workloads", "reduce"],
        *["--phases", "kernels"],
    )
    assert done.returncode == 0, done.stderr
    [folder] = (tmp_path / "results/local").iterdir()
    shapes = json.loads((folder / "report.json").read_text())["shapes"]
    assert {shape["name"]: shape["elements"] for shape in shapes} == {
        "my events.parquet-jets.txt": 4,
        "my events.parquet-list.txt": 3,
        "starts.npy.txt": 9,
        "plain.csv": 11,
    }
    assert all((tmp_path / shape["spec"]).exists() for shape in shapes)
    assert (folder / "index.html").exists()


@pytest.mark.parametrize("workloads", ["reduce", "reduce,spmv"])
def test_run_keeps_a_graphs_columns_only_for_spmv(tmp_path, run, workloads):
    (tmp_path / "g.edges").write_text("1 2\n1 3\n3 1\n")
    done = run("describe", "--shape", "g.edges", f"--workloads={workloads}")
    assert done.returncode == 0, done.stderr
    assert ("3 lengths with column indices" in done.stdout) == ("spmv" in workloads)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--shape", "my events.parquet"], "--column from: 'list', 'jets'"),
        (["--column", "jets"], "needs --shape FILE"),
        (["--shape", "offsets:starts.npy", "--json", "starts.npy"], "would replace the input"),
    ],
)
def test_run_refuses(tmp_path, run, arguments, message):
    done = run(*arguments)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.glob("results/local/*"))


@pytest.mark.parametrize(
    ("arguments", "added"),
    [
        ("--kernel a.cu b.cu --workloads list --quick", "--json"),
        ("some-subcommand --kernel a.cu", None),
        ("--kernel a.cu describe", None),
        ("--quick --json -", None),
    ],
)
def test_run_passes_the_programs_arguments_on(tmp_path, run, arguments, added):
    program = tmp_path / "build/layoutbench"
    program.unlink()
    program.write_text('#!/bin/sh\necho "$@"\n')
    program.chmod(0o755)
    given, passed = arguments.split(), run(*arguments.split()).stdout.split()
    assert passed[: len(given) + 1] == given + ([added] if added else [])
