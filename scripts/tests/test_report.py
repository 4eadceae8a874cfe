import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

import made_up
from layoutbench_tools import units
from layoutbench_tools.command import InputError
from layoutbench_tools.report import load_report
from schema import violations

GOOD = json.dumps(made_up.report())


def test_the_schema_and_the_loader_know_the_same_fields(loaded):
    document = made_up.sweeps(layouts=["padded", "flattened/soa", "sliced"], recipes=["tuned"])
    document["advice"][0]["ties"] = [{"layout": "padded", "fields": None, "recipe": "tuned"}]
    made_up.withdraw(document["advice"][1])
    assert violations(document) == []
    assert asdict(loaded(document)) == document


@pytest.mark.parametrize(
    "change",
    [
        {"median_s": None},
        {"status": "skipped", "reason": "too large"},
        {"workload": "scale"},
        {"reason": ""},
        {"surprise": 1},
        {"fields": "aosoa"},
    ],
)
def test_the_schema_rejects_a_malformed_result(change):
    document = made_up.report()
    document["results"][0].update(change)
    assert violations(document)[0].startswith("$.results[0]")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD[:500], "truncated"),
        ("", "truncated"),
        ('{"context": {}, "benchmarks": []}', "not a layoutbench report"),
        ("[1]", "not a layoutbench report"),
        ('{"schema_version": 3}', "schema version 3"),
        ('{"schema_version": 1}', r"\$.complete is missing"),
        (GOOD.replace('"wall_s": 60.0', '"wall_s": NaN'), "context.wall_s cannot be nan"),
        (GOOD.replace('"ok"', '"fine"'), r"results\[0\].status cannot be 'fine'"),
        (GOOD.replace('"name": "uniform', '"name": "other'), "shapes lacks 'uniform:1-31'"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_report(tmp_path / "bad.json")


def test_a_report_of_version_1_opens_whole(loaded):
    document = made_up.report()
    advice = document["advice"][0]
    advice["ties"] = [made_up.choice(advice["ranking"][1])]
    advice["contenders"] += advice["ties"]
    advice["break_even"] = advice["ties"][0] | {"passes": 7, "least_passes": 7, "most_passes": 7}
    advice["lead_over_flattened"] = 1
    old = json.loads(json.dumps(document)) | {"schema_version": 1}
    for added in ("contenders", "uploads", "lead_over_flattened"):
        del old["advice"][0][added]
    old["advice"][0]["break_even"] = advice["ties"][0] | {"passes": 7}
    assert asdict(loaded(old)) == document | {"schema_version": 1}


def test_an_added_key_is_ignored(loaded):
    assert loaded(made_up.report() | {"later": 1}) == loaded(made_up.report())


@pytest.mark.parametrize("command", ["plot.py a -o out", "compare.py a b", "lengths.py a"])
def test_the_scripts_run_from_anywhere_and_refuse_in_one_line(tmp_path, command):
    script, *arguments = command.split()
    line = [sys.executable, Path(__file__).parents[1] / script, *arguments]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"{script}: a: No such file or directory\n"


@pytest.mark.parametrize(
    ("show", "value", "text"),
    [
        (units.seconds, 1.254e-3, "1.25 ms"),
        (units.seconds, 999.9e-6, "1 ms"),
        (units.seconds, 4000, "4,000 s"),
        (units.size, 256 << 20, "256 MiB"),
        (units.size, 0, "0 B"),
        (units.bandwidth, 47.12e9, "47.1 GB/s"),
        (units.percent, 0.0001, "<0.1%"),
    ],
)
def test_units(show, value, text):
    assert show(value) == text
