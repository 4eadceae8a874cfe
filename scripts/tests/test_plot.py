import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

import made_up
from layoutbench_tools.plot.main import main
from layoutbench_tools.plot.selection import choose_pictures
from layoutbench_tools.plot.style import LAYOUT_COLOURS, palette
from layoutbench_tools.report import Candidate

FLAT = Candidate("flattened", "tuned")
NAME = r"=<script>$\x$&" + "\x01"


@pytest.fixture
def answers(loaded):
    """A report's answers, by the name of their picture."""

    def ask(document, workloads=()):
        pictures = choose_pictures({"": loaded(document)}, workloads)
        return {picture.name: picture.answers[""] for picture in pictures}

    return ask


def text_of(svg):
    return " ".join(" ".join(ElementTree.parse(svg).getroot().itertext()).split())


def test_no_title_names_a_winner_where_the_advice_has_none(answers):
    document = made_up.report()
    made_up.withdraw(document["advice"][0])
    found = answers(document)
    for kind in ("time", "passes"):
        assert "too noisy to name a winner" in found[f"{kind}-uniform-1-31-scale"].title


def test_the_titles_quote_the_reports_own_advice(answers):
    document = made_up.report()
    rival = {"layout": "double_pointer", "recipe": "tuned", "passes": 1234}
    rival |= {"least_passes": 1100, "most_passes": 1400}
    document["advice"][0].update(vars(FLAT), predicted_s=0.05, break_even=rival)
    found = answers(document)
    assert found["time-uniform-1-31-scale"].title.startswith("flattened (tuned) takes 50 ms")
    assert "extrapolated, emulated allocations) takes" in found["time-uniform-1-31-scale"].title
    overtaking = found["passes-uniform-1-31-scale"]
    assert overtaking.title.endswith("overtakes flattened (tuned) after 1,100 to 1,400 passes")
    [entry] = [
        entry for entry in document["advice"][0]["ranking"] if vars(FLAT).items() < entry.items()
    ]
    one_pass = overtaking.chart.series[FLAT][1].value
    assert one_pass == pytest.approx(entry["total_s"] - 99 * entry["later_pass_s"])


def test_bars_far_behind_are_drawn_apart_but_never_a_contender(answers):
    document = made_up.report()
    advice = document["advice"][0]
    chart = answers(document)["time-uniform-1-31-scale"].chart
    assert [row.recipe for row in chart.near] == ["tuned"] * 2
    assert [row.recipe for row in chart.far] == ["textbook"] * 2
    advice["contenders"].append(made_up.choice(advice["ranking"][2]))
    assert len(answers(document)["time-uniform-1-31-scale"].chart.near) == 3


def test_the_parts_of_the_memory_add_up_to_its_bar(answers):
    for bar in answers(made_up.report())["memory-uniform-1-31"].chart.data:
        assert sum(bar.parts) == pytest.approx(bar.value)


def test_the_passes_have_few_lines_and_lack_none_that_is_ever_the_fastest(answers):
    document = made_up.report(layouts=made_up.LAYOUTS)
    advice = document["advice"][0]
    late = advice["ranking"][10]
    late["later_pass_s"], advice["break_even"] = 1e-9, None
    answer = answers(document)["passes-uniform-1-31-scale"]
    drawn, late = set(answer.chart.series), Candidate(**made_up.choice(late))
    assert {FLAT, late, Candidate(**made_up.choice(advice))} <= drawn
    assert len(drawn) <= 5
    assert len(drawn | set(answer.chart.absent)) == len(advice["ranking"]) == 20
    assert answer.title.startswith("No other layout is known to overtake")


def test_one_pass_keeps_its_transfers_when_the_advice_is_for_a_billion(answers):
    document = made_up.report(layouts=["flattened"], recipes=["tuned"])
    [advice] = document["advice"]
    [entry] = advice["ranking"]
    one_pass = entry["total_s"] - 99 * entry["later_pass_s"]
    advice["passes"] = 10**9
    entry["total_s"] = entry["kernels_s"] = 0.999999e9 * entry["later_pass_s"]  # as if rounded
    line = answers(document)["passes-uniform-1-31-scale"].chart.series[FLAT]
    assert line[1].value == pytest.approx(one_pass)


def test_each_shape_is_described_by_its_own_type(answers):
    document = made_up.report(list(map(made_up.shape, "ab")))
    for item in document["results"]:
        item["type"] = {"a": "f32", "b": "record:8"}[item["shape"]]
    assert answers(document)["memory-b"].setting.endswith("256 MiB of 8-field structs")


def test_data_on_the_device_is_converted_and_not_uploaded(answers):
    document = made_up.report(recipes=["tuned"])
    renamed = {"upload": "convert_in", "download": "convert_back"}
    for result in document["results"]:
        result.update(source="device", phase=renamed.get(result["phase"], result["phase"]))
    for entry in (entry for advice in document["advice"] for entry in advice["ranking"]):
        for old, new in renamed.items():
            entry.update({f"{new}_s": entry[f"{old}_s"], f"{old}_s": 0})
    found = answers(document)
    chart = found["time-uniform-1-31-scale"].chart
    assert chart.part_names == ("allocate", "convert in", "kernels", "convert back", "free")
    assert sum(chart.bars[FLAT].parts) == pytest.approx(chart.bars[FLAT].value)
    assert len(found["limit-uniform-1-31"].chart.columns) == len(["in", "scale", "back"])


def test_memory_and_hops_are_per_byte_and_per_read(answers):
    found = answers(made_up.report(layouts=["padded", "double_pointer"], recipes=["tuned"]))
    assert found["memory-uniform-1-31"].title == (
        "double_pointer (tuned) needs 1.25× the data's size; padded (tuned) needs 2×"
    )
    [column] = found["hops-uniform-1-31"].chart.columns
    assert [bar.value for bar in column.bars.values()] == pytest.approx([3e-7, 6e-7], rel=0.01)


def test_of_several_schedules_the_fastest_shows_unless_one_failed(answers):
    document = made_up.report()
    auto = made_up.find(document, workload="scale", **vars(FLAT))
    document["results"].append(
        auto | {"schedule": "warp", "median_s": 1e-6, "fraction_of_limit": 1}
    )

    def bar():
        return answers(document)["limit-uniform-1-31"].chart.columns[1].bars[FLAT]

    assert bar().label == "100% warp"
    made_up.spoil(auto, "failed", "wrong")
    assert bar().status == "failed"


def test_without_a_limit_times_are_shown(answers):
    document = made_up.report()
    for item in document["results"]:
        item["fraction_of_limit"] = None
    assert answers(document)["limit-uniform-1-31"].title.startswith("The limit is no guide here")


def test_recipes_that_agree_share_a_row_and_a_name(answers):
    found = answers(made_up.report())
    assert [row.name for row in found["memory-uniform-1-31"].chart.bars] == [
        "flattened",
        "double_pointer (tuned)",
        "double_pointer (textbook)",
    ]
    assert found["memory-uniform-1-31"].title.startswith("flattened needs")


def test_too_few_samples_for_an_interval_show_their_range(answers):
    document = made_up.report()
    upload = made_up.find(document, phase="upload", first_call=False, **vars(FLAT))
    upload.update(samples_s=[0.009, 0.011], median_s=0.01, noise=None)
    bar = answers(document)["limit-uniform-1-31"].chart.columns[0].bars[FLAT]
    assert bar.error == pytest.approx(0.1 * bar.value)


def test_the_limit_and_the_best_peer_are_named(answers):
    document = made_up.report(workloads=[])
    upload = document["results"][2]
    upload["fraction_of_limit"] = upload["bytes"] / upload["median_s"] / 5e10
    ours = {"name": "layouts_deep_copy", "fraction_of_limit": 0.9}
    document["peers"].append(document["peers"][0] | ours)
    answer = answers(document)["limit-uniform-1-31"]
    assert answer.chart.columns[0].limit == "50 GB/s"
    assert answer.title.endswith("the best peer is all threads flatten, at 40%")


def test_equal_reads_are_not_sold_as_a_hop(answers):
    found = answers(made_up.report(layouts=["padded", "pitched"]))
    assert found["hops-uniform-1-31"].title.endswith("ns in every layout measured")


def test_a_tie_is_no_change_of_leader(answers):
    document = made_up.sweeps(layouts=["flattened", "padded"], recipes=["tuned"])
    for shape, ahead in [("fixed:4", "padded"), ("fixed:1024", "flattened")]:
        for layout in ["flattened", "padded"]:
            item = made_up.find(document, shape=shape, layout=layout, workload="scale")
            item["median_s"] = 0.999e-5 if layout == ahead else 1e-5
    assert answers(document)["length-equal-rows-scale"].title.startswith(
        "flattened (tuned) ties with padded"
    )


def test_a_lone_layout_is_not_said_to_win(answers):
    found = answers(made_up.sweeps(layouts=["flattened"], recipes=["tuned"]))
    assert found["size-skewed-upload"].title.startswith("flattened (tuned) reaches")
    assert "has no rival" in found["passes-skewed-4194304-rows-scale"].title


def test_many_shapes_are_drawn_for_the_workload_that_ranks_them(answers):
    document = made_up.report(list(map(made_up.shape, "ab")), workloads=["scale", "reduce"])
    drawn = [name for name in answers(document) if name.startswith("time-")]
    assert drawn == ["time-a-reduce", "time-b-reduce"]


def test_a_sweep_is_one_line_for_each_candidate(answers):
    found = answers(made_up.sweeps())
    assert list(found["length-equal-rows-scale"].chart.series[FLAT]) == [4, 64, 1024]
    assert list(found["size-skewed-upload"].chart.series[FLAT]) == [2**12, 2**20, 2**28]


def test_a_sweep_draws_flattened_and_the_leaders_and_tabulates_the_rest(answers):
    document = made_up.sweeps(layouts=made_up.LAYOUTS)
    leaders = {"fixed:4": "embedded", "fixed:64": "sliced", "fixed:1024": "pitched"}
    for shape, layout in leaders.items():
        item = made_up.find(document, shape=shape, layout=layout, recipe="tuned", workload="scale")
        item["median_s"] /= 20
    chart = answers(document)["length-equal-rows-scale"].chart
    assert {row.layout for row in chart.drawn} == {"flattened", *leaders.values()}
    assert (len(chart.drawn), len(chart.rows)) == (4, 20)


def test_random_reads_are_sorted_and_titled_by_their_two_ends(answers):
    document = made_up.report(layouts=["double_pointer", "padded"], workloads=["gather"])
    answer = answers(document)["hops-uniform-1-31"]
    assert answer.chart.rows[0].layout == "padded"
    assert re.match(
        r"Random reads run at 33\.\d G/s in padded.* and 16\.\d G/s in do", answer.title
    )


@pytest.mark.parametrize(
    ("shapes", "asked", "drawn"),
    [
        ("a", [], ["a-scale", "a-walk"]),
        ("ab", [], ["a-scale", "b-scale"]),
        ("ab", ["walk"], ["a-walk", "b-walk"]),
        ("aA", ["all"], ["a-scale", "a-walk", "a-scale_", "a-walk_"]),
    ],
)
def test_which_workloads_are_drawn(answers, shapes, asked, drawn):
    document = made_up.report(list(map(made_up.shape, shapes)), workloads=["scale", "walk"])
    assert [name[5:] for name in answers(document, asked) if name.startswith("time-")] == drawn


def test_users_layouts_get_colours_of_their_own():
    colours = palette(["mine", "flattened", "yours"])
    assert LAYOUT_COLOURS.items() < colours.items()
    assert len(set(colours.values())) == len(LAYOUT_COLOURS) + 2


@pytest.mark.usefixtures("few_pictures")
def test_every_question_is_drawn_side_by_side_with_its_marks(saved, tmp_path):
    first, second = made_up.sweeps(layouts=["double_pointer", "padded"]), made_up.sweeps(device="B")
    made_up.spoil(
        made_up.find(first, shape="fixed:4", phase="upload", first_call=False), "failed", "wrong"
    )
    assert main([saved(first, "a.json"), saved(second, "b.json"), "-o", str(tmp_path)]) == 0
    texts = {svg.name.split("-")[0]: text_of(svg) for svg in tmp_path.glob("*.svg")}
    kinds = {png.stem.split("-")[0] for png in tmp_path.glob("*.png")}
    assert kinds == {"map", "time", "passes", "limit", "memory", "hops", "length", "size"}
    for expected in ["Made-up GPU (cuda) · a.json", "B (cuda) · b.json", "* extrapolated"]:
        assert expected in texts["time"]
    assert "textbook: plain cudaMalloc" in texts["time"]
    assert "skipped: needs more" in texts["time"]
    assert "failed" in texts["length"]
    with Image.open(tmp_path / "map.png") as image:
        assert (image.mode, image.convert("RGB").getpixel((0, 0))) == ("P", (255, 255, 255))


@pytest.mark.parametrize(
    ("keep", "kinds"),
    [
        (lambda item: item["phase"] == "kernel", {"limit", "memory", "hops"}),
        (lambda item: item["phase"] != "kernel", {"limit", "memory"}),
        (lambda item: False, set()),
    ],
)
def test_part_of_a_run_gets_the_pictures_that_it_can(saved, tmp_path, keep, kinds):
    document = made_up.report() | {"advice": [], "complete": False}
    document["results"] = list(filter(keep, document["results"]))
    assert main([saved(document), "-o", str(tmp_path)]) == 0
    assert {png.stem.split("-")[0] for png in tmp_path.glob("*.png")} == kinds
    assert "This run is incomplete" in (tmp_path / "index.html").read_text()


def test_a_run_in_which_everything_failed_says_so(saved, tmp_path):
    document = made_up.sweeps() | {"advice": []}
    for item in document["results"]:
        made_up.spoil(item, "failed", "out of memory")
    assert main([saved(document), "-o", str(tmp_path)]) == 0
    assert "Nothing could be measured" in text_of(next(tmp_path.glob("limit-*.svg")))


def test_a_users_text_stays_text_in_pictures_and_csv(saved, tmp_path):
    document = made_up.report([made_up.shape(NAME)], layouts=["$_^$"], recipes=["tuned"])
    assert main([saved(document), "-o", str(tmp_path), "--csv", str(tmp_path / "a.csv")]) == 0
    texts = [text_of(svg) for svg in tmp_path.glob("*.svg")]
    assert [NAME[:-1] in text and "$_^$" in text for text in texts] == [True] * 6
    with (tmp_path / "a.csv").open(newline="") as stream:
        *results, peer = csv.DictReader(stream)
    assert {row["shape"] for row in results} == {f"'{NAME}"}
    assert [float(row["median_s"]) for row in results] == [
        item["median_s"] for item in document["results"]
    ]
    assert (peer["peer"], peer["layout"]) == ("all threads flatten", "")


def test_bad_options_are_refused_before_anything_is_written(saved, tmp_path, capsys):
    path = saved(made_up.report())
    assert main([path, "--csv", path]) == 2
    assert main([path, "-o", str(tmp_path / "out"), "--workloads", "sort"]) == 2
    assert "choose from: chase, scale, all" in capsys.readouterr().err
    assert [file.read_text()[0] for file in tmp_path.iterdir()] == ["{"]


def test_a_report_comes_from_a_pipe_and_the_csv_goes_to_one(tmp_path, capsys, monkeypatch):
    document = made_up.report() | {"results": [], "advice": []}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(document).encode())))
    assert main(["-", "--csv", "-", "-o", "out"]) == 0
    [row] = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert row["peer"] == "all threads flatten"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_folder_stands_for_its_report_and_a_list_may_have_spaces(saved, tmp_path):
    path = saved(made_up.report())
    assert main([str(tmp_path), "--csv", str(tmp_path / "a"), "--workloads", "scale, chase,"]) == 0
    assert main([str(tmp_path), "--csv", path]) == 2


def test_plotting_needs_neither_pyarrow_nor_jsonschema():
    code = "import sys, layoutbench_tools.plot.main; print(*sys.modules)"
    scripts = Path(__file__).parents[1]
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=scripts, text=True).split()
    assert {"matplotlib", "pyarrow", "jsonschema"} & set(modules) == {"matplotlib"}


def with_kernel_files(names, shapes=None):
    layouts = ["flattened", "sorted_sliced", "borrowed", "my <own> layout"]
    document = made_up.report(shapes, layouts, ["tuned"], ["reduce", *map("_{}".format, names)])
    for item in document["results"] + document["advice"]:
        if (item["workload"] or "").startswith("_"):
            item.update(workload=item["workload"][1:], launch={"threads_per_row": 1})
    return document


def test_a_kernel_file_may_have_any_name(saved, tmp_path):
    names = ["k" * 250, "ядро", "<b>$x^$&", "Reduce"]
    assert main([saved(with_kernel_files(names)), "-o", str(tmp_path)]) == 0
    assert len(list(tmp_path.glob("time-*.png"))) == 1 + len(names)
    assert "<b>$x" not in (tmp_path / "index.html").read_text("utf-8")


def test_each_kernel_file_is_drawn_and_none_is_taken_for_a_phase_or_a_built_in(loaded):
    report = loaded(with_kernel_files(["upload", "chase"], [made_up.shape(), made_up.shape("b")]))
    pictures = {each.name: each.answers["r"] for each in choose_pictures({"r": report}, [])}
    assert {"time-b-upload", "time-b-chase"} <= set(pictures)
    assert "hops-b" not in pictures
    titles = [column.scale.title for column in pictures["limit-b"].chart.columns]
    assert titles == ["upload", "reduce", "upload kernel", "chase", "download"]
