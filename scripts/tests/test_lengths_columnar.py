"""Parquet, Arrow, and the formats of the optional extras."""

import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

from layoutbench_tools.lengths.column import ROWS_PER_PIECE

ROWS = [[1, 2, 3], None, [], [4]]
JETS = [[{"pt": 1.0, "tracks": [1, 2]}, {"pt": 2.0, "tracks": None}], None, [{"tracks": [3]}], []]
TABLE = pa.table(
    {
        "map": pa.array([[("a", 1), ("b", 2)], None, [], []], pa.map_(pa.string(), pa.int8())),
        "jets": JETS,
        "event": [{"id": 1, "hits": [1, 2]}, None, {"id": 3, "hits": None}, {"id": 4, "hits": [1]}],
        "event.raw": pa.array(ROWS, pa.large_list(pa.int8())),
        "fixed": pa.array([[1, 2]] * 4, pa.list_(pa.int8(), 2)),
        "words": [["ab", "é"], [], None, ["xyz"]],
        "label": pa.array(["abc", None, "é", "abc"]).dictionary_encode(),
        "blob": [b"\xff\0", b"", None, b"a"],
        "numerals": ["12", "300", "7", "12"],
        "printed": ["[1, 2]", "[]", None, "['a' 'b' 'c']"],
        "gaps": [5, None, 2, 9],
        "flag": [True] * 4,
    }
)


def write_stream(table, name, rows):
    with pa.ipc.new_stream(name, table.schema) as writer:
        writer.write_table(table, rows)


WRITERS = {
    "a.parquet": lambda table, name, rows: pyarrow.parquet.write_table(table, name, rows),
    "a.feather": lambda table, name, rows: pyarrow.feather.write_feather(
        table, name, chunksize=rows
    ),
    "A.ARROW": lambda table, name, rows: pyarrow.feather.write_feather(
        table, name, "uncompressed", chunksize=rows
    ),
    "stream.arrow": write_stream,
}


@pytest.mark.parametrize("name", WRITERS)
def test_nested_columns(lengths, name):
    WRITERS[name](TABLE, name, 3)
    for options, expected in {
        "map": "2 0 0 0",
        "jets": "2 0 1 0",
        "jets.pt": "2 0 1 0",
        "jets.tracks --level 1": "2 0 1 0",
        "jets.tracks --level 2": "2 0 1",
        "event.hits": "2 0 0 1",
        "event.hits --missing skip": "2 1",
        "event.raw": "3 0 0 1",
        "fixed": "2 2 2 2",
        "words": "2 0 0 1",
        "words --level 2 --as characters": "2 1 3",
        "label": "3 0 2 3",
        "blob": "2 0 0 1",
        "numerals --as lengths": "12 300 7 12",
        "numerals --as bytes": "2 3 1 2",
        "printed --level 1": "2 0 0 3",
        "gaps --missing empty": "5 0 2 9",
    }.items():
        assert lengths(f"{name} --column {options}") == expected, options
    for options, message in {
        "jets.tracks": "lists of lists",
        "jets.tracks --level 3": "end at level 2",
        "jets.eta": "from: 'jets.pt', 'jets.tracks'",
        "event": "'event.hits'",
        "gaps.x": "no column 'gaps.x'",
        "gaps": "value 2 (nan) is missing",
        "numerals": "give --as lengths",
        "printed": "give --level 1",
        "words --as bytes": "--level",
        "flag": "type bool",
    }.items():
        assert message in lengths(f"{name} --column {options}"), options


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_of_many_pieces_keeps_its_order_and_is_refused_if_cut(lengths, name):
    counts = np.random.default_rng(1).integers(0, 4, 2 * ROWS_PER_PIECE + 5)
    offsets = np.concatenate([[0], counts.cumsum()])
    rows = pa.LargeListArray.from_arrays(offsets, np.zeros(offsets[-1], np.int8))
    WRITERS[name](pa.table({"x": rows}), name, ROWS_PER_PIECE + 9)
    assert lengths(name) == " ".join(map(str, counts))
    assert "(as " in lengths(name, Path(name).read_bytes()[:-50])


def test_arrows_views(lengths):
    words = pa.array([["abc", "de"], None, ["f"]], pa.list_view(pa.string_view()))
    write_stream(pa.table({"x": words}), "a.arrows", 2)
    assert (lengths("a.arrows"), lengths("a.arrows --level 2")) == ("2 0 1", "3 2 1")
    labels = pa.DictionaryArray.from_arrays([1, 0, 1], pa.array(["a", "bcd"], pa.string_view()))
    write_stream(pa.table({"x": labels}), "a.arrows", 2)
    assert lengths("a.arrows") == "3 1 3"


@pytest.mark.filterwarnings("ignore:.*Feather")
def test_the_first_version_of_feather(lengths):
    pyarrow.feather.write_feather(pa.table({"a": [1, 1], "n": [4, 2]}), "a.feather", version=1)
    assert lengths("a.feather --column n") == "4 2"


def test_a_folder_of_parquet_files(lengths):
    Path("a.parquet").mkdir()
    for part in (1, 0):
        pyarrow.parquet.write_table(pa.table({"x": [ROWS[3 * part]]}), f"a.parquet/{part}.parquet")
    Path("a.parquet/_SUCCESS").touch()
    assert lengths("a.parquet") == "3 1"


@pytest.mark.parametrize("name", WRITERS)
def test_memory_does_not_grow_with_the_values(tmp_path, name):
    def peak_bytes(row_length):
        rows = 2048
        offsets = np.arange(rows + 1) * row_length
        table = pa.table({"x": pa.LargeListArray.from_arrays(offsets, np.zeros(offsets[-1]))})
        # Only a compressed batch has to be held whole.
        WRITERS[name](table, str(tmp_path / name), 64 if name == "a.feather" else rows)
        program = (
            "import sys; from layoutbench_tools.lengths.main import main;"
            "assert main(sys.argv[1:]) == 0;"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        command = [sys.executable, "-c", program, tmp_path / name]
        *found, peak = subprocess.check_output(command, cwd=Path(__file__).parents[1]).split()
        assert found == [b"%d" % row_length] * rows
        (tmp_path / name).unlink()
        return 1024 * int(peak)

    assert peak_bytes(16384) - peak_bytes(2048) < 100e6  # of 235 MB more values


def test_hdf5(lengths):
    h5py = pytest.importorskip("h5py")
    with h5py.File("a.h5", "w") as file:
        file["matrix/indptr"] = [0, 3, 3, 4]
        file["image"] = np.ones((2, 2))
        file["names"] = ["abc", "", "é"]
        file["events"] = np.array([(1.5, 4), (2.5, 2)], [("energy", "f4"), ("hits", "u1")])
        ragged = file.create_dataset("ragged", (3,), h5py.vlen_dtype(np.int32))
        ragged[0], ragged[2] = [1, 2], [3]
    assert lengths("a.h5 --column /matrix/indptr --as offsets") == "3 0 1"
    assert lengths("a.h5 --column names") == "3 0 2"
    assert lengths("a.h5 --column events.hits") == "4 2"
    assert lengths("a.h5 --column ragged") == "2 0 1"
    assert "'matrix/indptr'" in lengths("a.h5")
    assert "'events.hits'" in lengths("a.h5 --column events")
    assert "one-dimensional" in lengths("a.h5 --column image")
    assert "(as hdf5)" in lengths("a.h5", Path("a.h5").read_bytes()[:1000])


def test_root(lengths):
    uproot, awkward = pytest.importorskip("uproot"), pytest.importorskip("awkward")
    pt = awkward.Array([[1.5, 2.5], [], [3.5]])
    with Path("a:b.root").open("w+b") as stream, uproot.recreate(stream) as file:
        tree = file.mktree("run/events", {"pt": pt.type.content})
        tree.extend({"pt": pt})
        tree.extend({"pt": pt[:1]})
        file.mkrntuple(
            "tuple",
            {"hits": awkward.Array([[[1, 2], []], [[3]]]), "jets": awkward.zip({"pt": pt[:2]})},
        )
    assert lengths("a:b.root --column run/events/pt") == "2 0 1 2"
    assert lengths("a:b.root --column run/events/npt") == "2 0 1 2"
    assert lengths("a:b.root --column tuple/hits --level 2") == "2 0 1"
    assert lengths("a:b.root --column tuple/jets") == "2 0"
    assert lengths("a:b.root --column tuple/jets.pt") == "2 0"
    assert "lists of lists" in lengths("a:b.root --column tuple/hits")
    assert "'run/events/pt'" in lengths("a:b.root")
    assert "(as root)" in lengths("a.root", Path("a:b.root").read_bytes()[:500])


def test_fasta_and_fastq(lengths):
    pytest.importorskip("Bio")
    fastq = "@a\nACGT\n+\n@III\n@b\nAC\nG\n+b\n>I\nI\n"
    assert lengths("a.fa", ";note\r\n>a\r\nACG\r\n;note\r\nT\r\n\r\n>b\r\n>c\r\nAC") == "4 0 2"
    assert lengths("a.FQ.gz", gzip.compress(fastq.encode())) == "4 3"
    assert "must start with '>'" in lengths("a.fasta", fastq)
    assert "differs" in lengths("a.fastq", fastq[:-2])


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("a.h5", "h5py", "hdf5"), ("a.root", "uproot", "root"), ("a.fasta", "Bio", "sequences")],
)
def test_a_missing_extra_is_named(lengths, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install '.[{extra}]'" in lengths(name, "")
    assert f"\n{extra} = [" in (Path(__file__).parents[2] / "pyproject.toml").read_text()
