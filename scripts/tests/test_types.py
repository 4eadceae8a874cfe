"""The real program on records and sparse matrices, and on what it compiles on first use."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from layoutbench_tools.compare.main import main as compare
from layoutbench_tools.plot.main import main as plot
from program import PROGRAM, ROOT, needs_program
from schema import violations

ROWS = "--device cpu --quick --shape uniform:0-40 --rows 2000"
ALL_FIELDS = {"aos", "soa", "tiled"}

pytestmark = needs_program


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("it's a cache")


@pytest.fixture
def program(cache):
    def run(options, given=None, cache=cache):
        environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
        command = [PROGRAM, *options.split()]
        return subprocess.run(command, input=given, env=environment, capture_output=True, text=True)

    return run


@pytest.fixture
def report(program):
    def measure(options, given=None):
        done = program(f"{options} --json -", given)
        assert done.returncode == 0, done.stderr
        document = json.loads(done.stdout)
        assert violations(document) == []
        return document

    return measure


def measured(document, key, **wanted):
    found = (x for x in document["results"] if x["verified"] and wanted.items() <= x.items())
    return {each[key] for each in found}


@pytest.mark.usefixtures("few_pictures")
def test_records_rank_under_all_fields_and_the_scripts_tell_them_apart(report, tmp_path):
    document = report(f"{ROWS} --type record:8")
    assert {each["status"] for each in document["results"]} == {"ok"}
    for layout in ("flattened", "padded", "sorted_sliced"):
        for workload in ("pick", "scale", "gather"):
            assert measured(document, "fields", layout=layout, workload=workload) == ALL_FIELDS
    elements = document["shapes"][0]["elements"]
    assert measured(document, "bytes", workload="pick") == {8 * elements + 8 * 2000}
    assert measured(document, "bytes", workload="scale") == {64 * elements}
    for advice in filter(lambda each: each["layout"], document["advice"]):
        assert f"{advice['layout']}<layouts::{advice['fields']}<record<8>>" in advice["code"]

    path = tmp_path / "report.json"
    path.write_text(json.dumps(document))
    assert plot([str(path), "-o", str(tmp_path), "--csv", str(tmp_path / "results.csv")]) == 0
    assert "sorted_sliced/tiled" in (tmp_path / "index.html").read_text()
    assert set(pd.read_csv(tmp_path / "results.csv")["fields"]) == ALL_FIELDS
    assert compare([str(path), str(path)]) == 0


def test_fields_are_chosen_and_plain_numbers_have_none(report):
    document = report(f"{ROWS} --type record:8 --fields soa --layouts padded,pitched")
    assert measured(document, "fields") == {"soa"}
    assert {x["layout"] for x in document["results"] if x["status"] == "skipped"} == {"pitched"}
    assert measured(report(f"{ROWS} --fields soa --layouts padded"), "fields") == {None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--type record:65", "64"),
        ("--type record:1", "2"),
        ("--type record:x", "'x'"),
        ("--type record", "record:N"),
        ("--fields aosoa", "aos"),
        ("--type record:8 --source device", "no records"),
    ],
)
def test_what_is_past_a_limit_is_refused_before_any_compiler_runs(program, options, message):
    done = program(options)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert "Compiling" not in done.stderr


def test_a_record_of_any_size_is_compiled_once(program, report, cache):
    options = f"{ROWS} --type record:5 --phases kernels"
    assert "Compiling the layouts for record:5" in program(options).stderr
    assert {path.suffix for path in (cache / "layoutbench").iterdir()} == {".so"}
    assert "Compiling" not in program(options).stderr
    assert measured(report(options), "fields", workload="pick") == ALL_FIELDS


def test_a_narrow_type_has_its_own_bytes_and_every_workload(program, report):
    name, size = ("bf16", 2) if "bf16" in program("list").stdout else ("i64", 8)
    workloads = {"scale", "reduce", "walk", "smooth", "gather", "argmin"}
    document = report(f"{ROWS} --type {name} --phases kernels --workloads {','.join(workloads)}")
    assert document["shapes"][0]["payload_bytes"] == size * document["shapes"][0]["elements"]
    assert measured(document, "workload", layout="sliced") == workloads


def test_scan_softmax_and_filter_pass_their_checks(report):
    workloads = {"scan", "softmax", "filter"}
    document = report(f"{ROWS} --phases kernels --workloads {','.join(workloads)}")
    for layout in ("flattened", "sorted_sliced"):
        assert measured(document, "workload", layout=layout) == workloads


def test_a_workload_is_compiled_even_with_nowhere_to_keep_it(program):
    done = program(f"{ROWS} --type u8 --workloads argmin --layouts flattened", cache="/dev/null")
    assert (done.returncode, "XDG_CACHE_HOME" in done.stderr) == (0, True), done.stderr


def test_a_matrix_hands_its_columns_to_spmv(report, tmp_path):
    # All four entries lie in two columns, where bands would cover three.
    matrix = tmp_path / "a.mtx"
    matrix.write_text(
        "%%MatrixMarket matrix coordinate pattern general\n3 9 4\n1 1\n1 9\n2 9\n3 1\n"
    )
    command = [sys.executable, ROOT / "scripts/lengths.py", matrix, "--indices"]
    given = subprocess.check_output(command, text=True)
    for copies in (1, 50):
        options = f"--device cpu --quick --shape - --workloads spmv --rows {3 * copies}"
        document = report(options, given)
        assert "with column indices" in document["shapes"][0]["read_as"]
        assert measured(document, "bytes", workload="spmv") == {copies * (4 * 8 + 3 * 8 + 2 * 4)}
        assert len(measured(document, "layout", workload="spmv")) == 4
