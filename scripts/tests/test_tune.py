import numpy as np
import pandas as pd
import pytest

from layoutbench_tools.tune.fit import KERNELS, Model, fit, slowdowns
from layoutbench_tools.tune.main import main

TERMS = ["serial_0", "latency_0", "issue_0", "memory_0"]


def made_up_times(shapes):
    """Each shape has four candidates, whose times follow from costs that the fit is not told."""
    random = np.random.default_rng(1)
    lines = 4 * shapes
    times = pd.DataFrame(random.lognormal(3, 0.7, (lines, len(TERMS))), columns=TERMS).assign(
        architecture=89,
        shape=np.arange(lines) // 4,
        case=np.arange(lines) // 4,
        mib=256,
        element_bytes=4,
        layout="flattened",
        workload="reduce",
        kernel=random.integers(KERNELS, size=lines),
        schedule=["thread", "subwarp", "warp", "block"] * shapes,
        expected_us=1.0,
    )
    costs = random.uniform(0.6, 3, (KERNELS, len(TERMS)))
    return times.assign(us=Model(times).microseconds(costs))


def test_the_fit_chooses_well_on_shapes_that_it_has_not_seen():
    times = made_up_times(600)
    unseen = times[times["shape"] >= 400]
    costs = fit(times[times["shape"] < 400], steps=60)
    assert (slowdowns(unseen, unseen["expected_us"].to_numpy()) <= 1.05).mean() < 0.5
    assert (slowdowns(unseen, Model(unseen).microseconds(costs)) <= 1.05).mean() > 0.95


def test_the_header_has_a_line_of_costs_for_each_kernel(tmp_path, capsys):
    made_up_times(150).to_csv(tmp_path / "times.csv")
    assert main([str(tmp_path / "times.csv"), "--steps", "3", "-o", str(tmp_path / "out.hpp")]) == 0
    header = (tmp_path / "out.hpp").read_text()
    assert "tuning tuning_sm_89{89," in header
    assert header.count(" rows\n") == KERNELS
    assert "of 50 cases" in capsys.readouterr().out


@pytest.mark.parametrize("text", ["", "a,b\n1,2\n", made_up_times(2).to_csv()])
def test_other_files_and_too_few_times_are_refused(text, tmp_path):
    (tmp_path / "times.csv").write_text(text)
    assert main([str(tmp_path / "times.csv"), "-o", str(tmp_path / "out.hpp")]) == 2
    assert not (tmp_path / "out.hpp").exists()
