"""Edge lists and sparse matrices."""

import io
import random
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path

import pytest
import scipy.sparse

from layoutbench_tools.lengths.main import main

MATRIX = "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 1.5e+3\n1 3 2\n2 3 -1.25e-2\n"


@pytest.mark.parametrize(
    ("options", "content", "expected"),
    [
        ("", "007 7\n007 07\n7 07\n", "2 0 1"),
        ("", f"{2**64} {2**64 + 1}\n{2**64 + 1} -1\n{2**64 + 1} 9\n", "0 0 1 2"),
        ("", "1.1 1.10\n1.10 1.1\n1.10 2\n", "1 2 0"),
        ("", "1,2.0\n2,1.0\n2,10.0\n", "1 2 0"),
        ("--no-header", "San Jose\tReno, NV\nSan Diego\tSan Jose\n", "0 1 1"),
        ("--no-header", '"San Jose" Reno\nReno "San Jose"\nReno Elko\n', "0 2 1"),
        ("--no-header", 'a\t"b\n"b\ta\na\tc\n', "1 2 0"),
        ("--no-header", "sp|P1|A sp|P2|B\nsp|P1|A sp|P3|C\n", "2 0 0"),
        ("", ",source,target\n0,5,6\n1,5,7\n", "2 0 0"),
        ("", "Graph\n\nWeight;Target;Source\n0,5;b;a\n1,5;c;a\n", "2 0 0"),
        ("", "Made on,Monday\nfrom,to\n5,6\n5,7\n", "2 0 0"),
        ("", "user,item,rating\n5,6,1\n5,7,3\n", "2 0 0"),
        ("--column v,u", ",u,v\n0,5,6\n1,5,7\n", "0 1 1"),
        ("--column 2,3", "0,5,6\n1,5,7\n", "2 0 0"),
        ("--column 1,2", "1 2 3\n1 3\n", "2 0 0"),
        ("--header", "3 3 2\n1 2\n1 3\n", "2 0 0"),
        ("--header", "3\n1 2\n1 3\n", "2 0 0"),
        ("--no-header", "3 2\n1 2\n1 3\n", "2 0 1"),
        ("", "5 6 {'weight': 1, 'kind': 'a'}\n5 7 {}\n", "2 0 0"),
        ("", "5 6\t1 1700000000\n5 7\t1 1700000001\n", "2 0 0"),
        ("", "5 6 0,5\n5 7 1,5\n", "2 0 0"),
        ("", "5,\t6\n6,\t5\n5,\t7\n", "2 1 0"),
        ("", "5 | 6\n5 | 7\n", "2 0 0"),
    ],
)
def test_reads_edges(lengths, options, content, expected):
    assert lengths(f"a.edges {options}", content).removeprefix("# lengths ") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",u,v\n0,5,6\n1,5,7\n", "looks like an index"),
        ("0,5,6\n1,5,7\n", "like an index column"),
        ('"u" "v"\n"a" 5 6\n"b" 5 7\n', "--header"),
        ("4 5\n2 3\n1 3 4\n1 2 4\n2 3\n", "METIS"),
        ("3 3\n2 3\n1 3\n1 2\n", "METIS"),
        ("3 3 2\n1 2 0.5\n3 1 1.5\n", "no banner"),
        ("0 1 2\n1 2\n2 0\n", "adjacency list"),
        ("0 1 2\n1 0 2\n2 0 1\n", "adjacency list"),
        ("a b c\nb c\nc a\n", "adjacency list"),
        ("1: 2\n2: 1\n", "colon"),
        ("1 -> 2\n2 -> 1\n", "arrow"),
        ("+1 3:0.5 9:1\n-1 2:1 4:2\n", "LIBSVM"),
        ("0 1 1\n1 0 0\n1 0 0\n", "adjacency matrix"),
        ("0.5 1.25\n2.5 3.75\n", "fractions"),
        ("4 9 12\n3 5 7\n8 1 6\n", "square"),
        ("5 3 8 1 9\n2 7 4 4 0\n", "5 fields"),
        ("ann knows bob\nbob knows cy\ncy likes ann\n", "third column"),
        ("c note\np edge 2 1\ne 1 2\n", "DIMACS"),
        (MATRIX, "--format mtx"),
        ("5,6\n5,NA\n", "edge 2 lacks an id"),
        ("5,6\n#N/A,5\n", "edge 2 lacks an id"),
        ("5\t6\t9\n5\t\t2\n", "edge 2 lacks an id"),
        ("5,6\n5,7\nTotal,2\n", "line 3 looks like a note"),
        ("from to\nann #cats\n#cats ann\n", "in quotes"),
    ],
)
def test_refuses_what_may_not_be_an_edge_list(lengths, content, message):
    assert message in lengths("a.edges", content)


@pytest.mark.parametrize("seed", range(30))
def test_an_edge_list_reads_the_same_however_it_was_saved(lengths, seed):
    rng = random.Random(seed)
    ids = [rng.randrange(10 ** rng.choice([3, 19, 25])) for _ in range(8)]
    edges = [rng.choices(ids, k=2) for _ in range(20)]
    weight = rng.choice([[], [3], [0.5]])
    header = rng.choice([[], [["u", "v", "w"][: 2 + len(weight)]], [["# a comment"]]])
    delimiter = rng.choice([" ", "  ", "\t", ",", ", ", ";", "|"])
    lines = [delimiter.join(map(str, row)) for row in header + [edge + weight for edge in edges]]
    degrees = Counter(source for source, _ in edges)
    expected = [degrees[node] for node in sorted({node for edge in edges for node in edge})]
    found = lengths("a.edges", rng.choice(["\n", "\r\n", "\r", " \n\n"]).join(lines))
    assert found.removeprefix("# lengths ") == " ".join(map(str, expected))


@pytest.mark.parametrize(
    ("options", "content", "expected"),
    [
        ("", MATRIX.lower(), "2 1"),
        ("", MATRIX.upper(), "2 1"),
        ("", "\n" + MATRIX[1:], "2 1"),
        ("--by column", MATRIX, "1 0 2"),
        ("--by column", "%%MatrixMarket matrix array real general\n2 1\n0\n5\n", "2"),
    ],
)
def test_reads_matrices(lengths, options, content, expected):
    assert lengths(f"a.mtx {options}", content) == expected


def test_a_matrix_past_the_limit_is_refused_at_once(lengths):
    assert "past the limit" in lengths("a.mtx", MATRIX.replace("2 3 3", f"{2**31} 3 3"))


def test_a_matrix_that_ends_anywhere_is_read_or_refused_and_never_crashes(tmp_path):
    endings = [MATRIX[:cut] for cut in range(len(MATRIX))]
    endings += [MATRIX[:-1] + end for end in (" ", "\t", " \n ", "\0\0")]
    endings += ["%%MatrixMarket matrix array real general\n0 2\n"]
    for index, text in enumerate(endings):
        (tmp_path / f"{index}.mtx").write_text(text)
    # In a process of its own, since the crashes were SciPy's segmentation faults.
    loop = f"import sys, {main.__module__} as m\nfor file in sys.argv[1:]: m.main([file])"
    command = [sys.executable, "-c", loop, *tmp_path.iterdir()]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (0, len(endings))
    assert done.stdout == "2\n1\n" * done.stderr.count("entries per row")
    assert done.stderr.count("entries per row") >= 4


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_a_sparse_npz_by_column(lengths, layout):
    scipy.sparse.save_npz("a.npz", scipy.sparse.coo_array([[1, 2, 0], [0, 4, 0]]).asformat(layout))
    assert lengths("a.npz --by column") == "1 2 0"


def archive(members, mode="w:gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def test_a_suitesparse_archive_gives_its_main_matrix(lengths):
    vector = "%%MatrixMarket matrix array real general\n3 1\n1\n2\n3\n"
    members = {"m/m_b.mtx": vector, "m/._m.mtx": "junk", "m/m.mtx": MATRIX}
    assert lengths("m.tar.gz", archive(members)) == "2 1"
    assert lengths("m.tar.gz --column m/m_b.mtx") == "1 1 1"
    assert lengths("M.TGZ --by column", archive(members)) == "1 0 2"
    assert lengths("m.tar.xz", archive({"x.mtx": MATRIX}, "w:xz")) == "2 1"
    assert "from: 'x.mtx', 'y.mtx'" in lengths("m.tar", archive({"x.mtx": "", "y.mtx": ""}, "w"))
    assert "no .mtx file" in lengths("m.tar.gz", archive({"m/m.rb": ""}))
    assert "(as tar)" in lengths("m.tar.gz", archive(members)[:-60])


@pytest.mark.parametrize(
    ("command", "content", "expected"),
    [
        ("a.mtx", MATRIX, "2 1 # column indices 0 2 2"),
        ("a.mtx --by column", MATRIX, "1 0 2 # column indices 0 0 1"),
        (
            "a.mtx",
            "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n3 1\n2 2\n",
            "1 1 1 # column indices 2 1 0",
        ),
        (
            "a.mtx",
            "%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n",
            "2 2 # column indices 0 1 0 1",
        ),
        ("a.edges", "10 30\n10 20\n30 30\n", "2 0 1 # column indices 1 2 2"),
        ("a.edges --undirected", "10 30\n10 20\n30 30\n", "2 1 2 # column indices 1 2 0 0 2"),
        ("a.csv", "w\nfour\nab\n", "4 2"),
    ],
)
def test_column_indices_follow_the_lengths(lengths, command, content, expected):
    assert lengths(f"{command} --indices", content) == expected
