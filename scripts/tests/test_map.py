"""What the map says, and where."""

import pytest

import made_up
from layoutbench_tools.plot.questions.choice import which_layout


def ranked(totals, winner=0, ties=(), lead=None):
    """A report of one case, whose layouts take these times."""
    document = made_up.report(layouts=totals, recipes=["tuned"], workloads=["scale"])
    [advice] = document["advice"]
    for entry in advice["ranking"]:
        name = "/".join(filter(None, [entry["layout"], entry["fields"]]))
        entry["total_s"] = totals[name]
    advice["ranking"].sort(key=lambda entry: entry["total_s"])
    choices = list(map(made_up.choice, advice["ranking"]))
    advice.update(choices[winner], ties=[choices[tie] for tie in ties], contenders=choices)
    advice["lead_over_flattened"] = lead or made_up.lead(advice["ranking"])
    return document


@pytest.mark.parametrize(
    ("document", "says"),
    [
        (ranked({"sliced": 1, "padded": 2, "flattened": 2.5}), "sliced: 2.5× as fast"),
        (
            ranked({"padded": 1, "flattened": 1.04}, ties=[1], lead=1),
            "padded: no lead over flattened",
        ),
        (ranked({"padded": 1, "flattened": 1.2}, lead=1), "padded: no lead over flattened"),
        (ranked({"flattened": 1, "padded": 1.03}, winner=1), "padded: no lead over flattened"),
        (ranked({"flattened": 1, "padded": 2}), "flattened: fastest"),
        (
            ranked({"padded": 1, "flattened": 1.04}, 1, [0], lead=1),
            "flattened: simplest of 2 in a tie",
        ),
        (ranked({"padded": 1, "flattened": 1.04}, 1, lead=1), "flattened: near the fastest"),
        (ranked({"flattened/soa": 1, "flattened/aos": 3}), "flattened/soa: 3× as fast"),
        (ranked({"padded": 1, "sliced": 2}), "padded: flattened not ranked"),
        (ranked({"flattened": 1}), "flattened: the only layout"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cell_gives_the_reports_winner_and_only_a_sure_lead(loaded, document, says):
    [cell] = which_layout(loaded(document)).chart.data
    assert f"{cell.verdict}: {cell.remark}" == says
    assert cell.leads == says.endswith("as fast")


@pytest.mark.parametrize(
    ("document", "lead"),
    [
        (ranked({"sliced": 1, "flattened": 2.5}), 2.5),
        (ranked({"padded": 1, "flattened": 1.04}, ties=[1]), 1),
        (ranked({"flattened": 1, "padded": 1.03}, winner=1), 1),
        (ranked({"padded": 1, "sliced": 2}), None),
    ],
)
def test_an_older_report_implies_its_lead_by_its_ties(loaded, document, lead):
    del document["advice"][0]["lead_over_flattened"]
    assert which_layout(loaded(document)).chart.data[0].lead == lead


def test_the_legend_explains_flattened_and_each_built_in_winner(loaded):
    for winner, explained in [("padded/soa", ["padded/soa"]), ("mine", [])]:
        legend = which_layout(loaded(ranked({winner: 1, "sliced": 2}))).chart.legend
        assert list(legend) == ["flattened", *explained]


def test_a_noisy_run_names_no_winner(loaded):
    document = ranked({"sliced": 1, "flattened": 2})
    made_up.withdraw(document["advice"][0])
    answer = which_layout(loaded(document))
    assert [(cell.verdict, cell.leads) for cell in answer.chart.data] == [("cannot tell", False)]
    assert answer.title == "too noisy to tell on scale"


def test_a_lead_keeps_the_caveats_of_both_its_times(loaded):
    document = ranked({"sliced": 1, "flattened": 2})
    document["advice"][0]["ranking"][1]["extrapolated"] = True
    answer = which_layout(loaded(document))
    assert answer.chart.data[0].caveats == ["extrapolated"]
    assert answer.title.startswith("sliced is 2× as fast as flattened (extrapolated), on scale")


def test_the_title_counts_the_cases_and_names_the_largest_lead(loaded):
    document = ranked({"flattened": 1, "sliced": 2})
    for workload, flattened in [("walk", 2), ("smooth", 3), ("sort", 9)]:
        [advice] = ranked({"sliced": 1, "flattened": flattened})["advice"]
        document["advice"].append(advice | {"workload": workload})
    made_up.withdraw(document["advice"][-1])
    assert which_layout(loaded(document)).title == (
        "sliced is the choice in 2 of 4 cases; sliced is up to 3× as fast as flattened, "
        "on smooth (thread per row, writes); too noisy to tell in 1"
    )
    document["advice"][1] = document["advice"][0] | {"workload": "walk"}
    assert which_layout(loaded(document)).title.startswith(
        "flattened wins or ties in 2 of 4 cases; sliced is 3× as fast, on smooth "
    )


@pytest.mark.parametrize(
    ("asked", "drawn", "columns"),
    [
        (["pqr", "pr", "qr"], ["pqr", "p-r", "-qr"], 3),
        (["pqrst", "u", "p"], ["pqrst", "u", "p"], 4),
        (["pqrstu"], ["pqrstu"], 4),
    ],
)
def test_a_full_grid_has_columns_and_a_sparse_one_is_packed(loaded, asked, drawn, columns):
    document = made_up.report(list(map(made_up.shape, asked)), workloads="pqrstu")
    document["advice"] = [each for each in document["advice"] if each["workload"] in each["shape"]]
    chart = which_layout(loaded(document)).chart
    assert ["".join(c.workload if c else "-" for c in row.cells) for row in chart.rows] == drawn
    assert chart.columns == columns


def test_a_kernel_file_is_not_described_as_the_built_in_of_its_name(loaded):
    document = made_up.report(workloads=["reduce", "scale"])
    made_up.find(document, workload="scale")["launch"] = {"threads_per_row": 1}
    cells = which_layout(loaded(document)).chart.data
    assert [cell.gloss for cell in cells] == ["sum each row", ""]
