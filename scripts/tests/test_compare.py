import random

import pytest

import made_up
from layoutbench_tools.compare.main import main

PLANTED = {"shape": "uniform:1-31", "layout": "flattened", "recipe": "tuned", "workload": "scale"}


@pytest.fixture
def compare(saved, capsys):
    def run(old, new, *options):
        status = main([saved(old, "old.json"), saved(new, "new.json"), *options])
        return status, "".join(capsys.readouterr())

    return run


def lines_with(verdict, output):
    """The cells of the listed results that got this verdict."""
    rows = [[cell.strip() for cell in line.split(" | ")] for line in output.splitlines()]
    return [row for row in rows if len(row) == 9 and row[7] == verdict]


def planted(document, factor, fields=PLANTED):
    return made_up.retimed(document, lambda item: factor if fields.items() <= item.items() else 1)


def run_again(document, kernel_drift=0.01):
    """As a second run of the same build drifts."""
    rng = random.Random(2)

    def drift(item):
        if item["phase"] != "kernel":
            return rng.lognormvariate(0, 0.25)
        return 1 + rng.gauss(0, kernel_drift / 2) + rng.uniform(-5e-7, 5e-7) / item["median_s"]

    return made_up.retimed(document, drift)


def test_two_runs_of_one_build_show_no_regression(compare):
    old = made_up.default_suite()
    status, output = compare(old, run_again(old))
    assert status == 0
    assert lines_with("slower", output) == lines_with("faster", output) == []


def test_one_slowdown_of_ten_percent_stands_out_of_a_full_suite(compare):
    old = made_up.default_suite()
    status, output = compare(old, planted(run_again(old), 1.1))
    assert status == 1
    [row] = lines_with("slower", output)
    assert row[1:4] == ["flattened", "tuned", "scale"]


@pytest.mark.parametrize("backend", ["cuda", "cpu"])
def test_a_slowdown_of_every_kernel_is_not_taken_for_drift(compare, backend):
    old = made_up.report()
    old["context"]["backend"] = backend
    status, output = compare(old, planted(old, 1.1, {"phase": "kernel"}))
    assert (status, len(lines_with("slower", output))) == (1, 8)


def test_the_kernels_of_a_noisy_cpu_get_the_drift_that_they_show(compare):
    old = made_up.report(layouts=made_up.LAYOUTS, workloads=made_up.WORKLOADS)
    new = run_again(old, kernel_drift=0.2)
    assert compare(old, new)[0] == 1
    old["context"]["backend"] = new["context"]["backend"] = "cpu"
    assert compare(old, new)[0] == 0


@pytest.mark.parametrize(
    ("factor", "options", "verdict", "status"),
    [
        (1.001, [], "same", 0),
        (0.9, [], "faster", 0),
        (1.04, [], "slower", 0),
        (1.04, ["--threshold", "3"], "slower", 1),
        (1.1, ["--kernel-drift", "20%"], "unclear", 0),
    ],
)
def test_verdicts(compare, factor, options, verdict, status):
    old = made_up.report(layouts=["flattened"], recipes=["tuned"], workloads=["scale"])
    got, output = compare(old, planted(old, factor), "--all", *options)
    assert got == status
    assert "scale" in [row[3] for row in lines_with(verdict, output)]


@pytest.mark.parametrize(
    "doubt",
    [
        {"samples_s": [1.0], "median_s": 1.0},
        {"samples_s": [1e-5, 1.0, 2.0], "median_s": 1.0},
        {"device_busy": True},
        {"throttled_samples": 12},
        {"modelled_placement": True},
    ],
)
def test_a_doubtful_slowdown_is_listed_as_unclear(compare, doubt):
    old = made_up.report()
    new = planted(old, 2)
    made_up.find(new, **PLANTED).update(doubt)
    status, output = compare(old, new)
    assert (status, len(lines_with("unclear", output))) == (0, 1)


def test_a_tripled_upload_is_a_regression_even_with_samples_that_are_all_equal(compare):
    old, upload = made_up.report(), {"phase": "upload", "layout": "flattened", "recipe": "tuned"}
    made_up.find(old, **upload).update(samples_s=[0.01] * 3, median_s=0.01)
    assert compare(old, planted(old, 3, upload))[0] == 1


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [("ok", "failed", 1), ("skipped", "failed", 1), ("failed", "failed", 0), ("ok", "skipped", 0)],
)
def test_only_a_new_failure_fails(compare, before, after, status):
    old, new = made_up.report(), made_up.report()
    for document, outcome in [(old, before), (new, after)]:
        if outcome != "ok":
            made_up.spoil(made_up.find(document, **PLANTED), outcome, "a | b\n<c>")
    got, output = compare(old, new)
    assert got == status
    assert r"a \| b \<c\>" in output


def test_a_kernel_run_that_both_recipes_share_counts_once(compare):
    old = made_up.report()
    tuned = made_up.find(old, **PLANTED)
    made_up.find(old, **PLANTED | {"recipe": "textbook"}).update(tuned, recipe="textbook")
    _, output = compare(old, planted(old, 1.1, {"layout": "flattened", "workload": "scale"}))
    assert output.startswith("**1 regression past 5%.**")
    assert [row[1:4] for row in lines_with("slower", output)] == [["flattened", "both", "scale"]]


def test_a_subset_in_another_order_is_matched_by_its_fields(compare):
    old = made_up.report()
    new = planted(old, 1.1)
    new["results"] = [item for item in reversed(new["results"]) if item["layout"] == "flattened"]
    status, output = compare(old, new)
    assert status == 1
    assert "18 results in common, 18 only in the old report, 0 only in the new" in output


def test_other_devices_and_incomplete_runs_are_pointed_out(compare):
    _, output = compare(made_up.report(), made_up.report(device="Other") | {"complete": False})
    assert "The devices differ: Made-up GPU (cuda), then Other (cuda)." in output
    assert "The new report is incomplete." in output


def test_a_folder_stands_for_its_report(saved, tmp_path, capsys):
    assert main([str(tmp_path), saved(made_up.report())]) == 0
    assert "36 results in common" in capsys.readouterr().out


def test_one_name_at_two_sizes_is_not_compared(compare):
    status, output = compare(made_up.report(), made_up.report([made_up.shape(rows=1000)]))
    assert status == 2
    assert "no result in common" in output
    assert "size or seed differs: uniform:1-31" in output


def test_slower_uploads_within_the_drift_are_not_called_no_regression(compare):
    old = made_up.report()
    status, output = compare(old, planted(old, 1.45, {"phase": "upload"}))
    assert status == 0
    assert output.startswith("**Inconclusive: a slowdown past 5% is ruled out for 28 of 36 timings")
    assert "8 of upload (median +45%)" in output
    assert "No regression" not in output


def test_no_regression_is_claimed_only_for_what_was_timed_twice(compare):
    old, new = made_up.report(), made_up.report()
    assert compare(old, new)[1].startswith("**No regression past 5% in the 36 timings compared.**")
    made_up.spoil(made_up.find(new, **PLANTED), "skipped", "no memory")
    assert "ruled out for 35 of 36 timings" in compare(old, new)[1]


@pytest.mark.parametrize("kept", [0, 30])
def test_a_result_that_an_incomplete_report_lacks_fails(compare, kept):
    whole, cut = made_up.report(), made_up.report() | {"complete": False}
    del cut["results"][kept:]
    for old, new in [(whole, cut), (cut, whole)]:
        status, output = compare(old, new)
        assert status == 1
        assert output.startswith(f"**{36 - kept} missing from an incomplete report.**")
        assert "It lacks results of uniform:1-31." in output
    assert compare(whole, whole | {"complete": False})[0] == 0
