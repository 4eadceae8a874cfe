import gzip

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import scipy.sparse

BANNER = "%%MatrixMarket matrix "
SYMMETRIC = BANNER + "coordinate real symmetric\n\n% note\n4 4 3\n1 1 1\n3 1 0\n3 1 2\n"


@pytest.mark.parametrize(
    ("command", "content", "expected"),
    [
        ("a.mtx", SYMMETRIC, "3 0 2 0"),
        ("a.MTX", "\ufeff" + SYMMETRIC.replace("\n", "\r"), "3 0 2 0"),
        ("a.mtx.gz", gzip.compress(SYMMETRIC.encode(), mtime=0), "3 0 2 0"),
        ("a.mtx", BANNER + "array real general\n2 1\n0\n5\n", "1 1"),
        ("a.mtx", BANNER + "coordinate real general\n2 2 0\n", "# lengths 0 0"),
        ("a.npy", np.array([3.0, 0.0]), "3 0"),
        ("a.npy --as offsets", np.array([0, 2, 2, 7], np.uint8), "2 0 5"),
        ("a.npy --as offsets", np.array([1, 5, 6]), "4 1"),
        ("a.npy --as lengths", np.array([0, 2, 2, 7]), "# lengths 0 2 2 7"),
        ("a.csv", "n\n4\n1.2e+01\n", "4 12"),
        ("a.csv --column n", "\ufeffid,n\r\na,4\r\n,\r\nb, 5.0\r\n", "4 5"),
        ("a.csv", "n\n4.000\n0.000\n", "4 0"),
        ("a.csv --column n", "My data\n\nid; n\na,b;4\n", "4"),
        ("a.tsv --column word", "id\tword\n1\tné\n2\t\n3\tNA\n", "3 0 2"),
        ("a.csv --as characters --encoding cp1252", "word\nné\n".encode("cp1252"), "2"),
        ("a.csv --as bytes", "zip\n01234\n", "5"),
        (
            "a.csv --column x --level 1",
            "id,x\n1,\"[1, [2, 3]]\"\n2,[]\n3,\"['a', 'b,c']\"\n",
            "2 0 2",
        ),
        ("a.json --level 1", '[[1, "a"], [], null, [[1, 2]]]', "2 0 0 1"),
        ("a.json --as offsets", "[0, 4, 5]", "4 1"),
        ("a.json --column x", '{"x": ["abc", ""], "y": 1}', "3 0"),
        ("a.json", '{"rows": [{"x": [1]}, {"x": []}]}', "1 0"),
        ("a.jsonl --column x", '{"x": [1, 2], "y": 1}\n\n{"y": 2}\n', "2 0"),
        ("a.txt --format edges", "# note\n% note\n7 100 0.5\n7\t9\n9 9\n", "2 1 0"),
        ("a.edges --undirected", "7 100\n7 9\n9 9\n", "2 2 1"),
        ("a.csv --format edges", "from,to\n2,1\n1,2\n1,3\n", "2 1 0"),
        ("a.csv", "x\n[0 1 2]\n[]\n[ 1.5e-3 -2.  nan]\n[7]\n", "3 0 3 1"),
        ("a.edges --no-header", "a b\na NA\nNA b\n", "1 2 0"),
    ],
)
def test_reads(lengths, command, content, expected):
    assert lengths(command, content) == expected


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("a.txt", "1 2\n", "give --format"),
        ("a.mtx", SYMMETRIC[:-6], "Truncated"),
        ("a.mtx --undirected", SYMMETRIC, "--undirected does not apply"),
        ("a.npy", np.array([0, 2, 7]), "--as lengths or --as offsets"),
        ("a.npy", np.array([1, -2]), "value 2 (-2) is negative"),
        ("a.npy", np.array([1.5]), "not a whole number"),
        ("a.npy", np.array([np.inf]), "too large"),
        ("a.npy", np.ones((2, 2)), "one-dimensional"),
        ("a.npy", np.array([[1], 2], dtype=object), "pickled objects"),
        ("a.npy", np.array([], dtype=int), "no rows"),
        ("a.npy", b"", "EOF"),
        ("a.npy --as offsets", np.array([0, 5, 4], np.uint8), "value 3 does"),
        ("a.npy --as offsets", np.array([], dtype=int), "no rows"),
        ("a.npz", b"junk", "not a zip file"),
        ("a.parquet", b"junk", "Parquet"),
        ("a.csv", "", "is empty"),
        ("a.csv", "4\n5\n", "no header"),
        ("a.csv", "id;n\n1;2\n", "--column from: 'id', 'n'"),
        ("a.csv --column m", "id,n\n1,2\n", "no column 'm'"),
        ("a.csv --column n", "n,n\n1,2\n", "several columns"),
        ("a.csv --column n", "id,n\n1,2\n2,\n", "value 2 ('')"),
        ("a.csv --column n", 'id,n\n1,"1,200"\n', "'1,200'"),
        ("a.csv --column n", "id;n\n1;950\n2;1.000\n", "value 2 ('1.000') has a point"),
        ("a.csv --column n", "n\n1\n1,200\n", "line 3"),
        ("a.csv --column n", "id,n\na,1\nb,2\nTotal,3\n", "last row is a total"),
        ("a.csv", "x\n[a b]\n", "is not a list"),
        ("a.csv", "x\n[0 1 2 ... 9998 9999]\n", "was shortened"),
        ("a.csv", 'x\n"[0, 1, ..., 9999]"\n', "was shortened"),
        ("a.csv", b"word\nn\xe9\n", "--encoding"),
        ("a.json", "[1, [2]]", "int and list"),
        ("a.json", "[1, null]", "value 2 (nan) is missing"),
        ("a.json", "7", "needs a JSON array"),
        ("a.jsonl", "[1]\n[2\n", "line 2"),
        ("a.edges", "a b\nb c\n", "--header or --no-header"),
        ("a.edges", "1 2\n3\n", "edge 2 lacks an id"),
        ("a.edges", "1\n2\n", "two ids a line"),
    ],
)
def test_refuses(lengths, command, content, message):
    assert message in lengths(command, content)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_a_sparse_npz_gives_rows_however_it_is_stored(lengths, layout):
    matrix = scipy.sparse.coo_array([[1, 2, 3], [0, 4, 0], [0, 0, 0]])
    scipy.sparse.save_npz("a.npz", matrix.asformat(layout))
    assert lengths("a.npz") == "3 1 0"


def test_a_plain_npz_needs_the_name_of_an_array(lengths):
    np.savez("a.npz", starts=[0, 3, 4], values=[1.5] * 4)
    assert "'starts', 'values'" in lengths("a.npz")
    assert lengths("a.npz --column starts --as offsets") == "3 1"


def test_parquet_columns(lengths):
    columns = {"list": [[1, 2], None, []], "text": ["12", "é", None], "n": [5, 0, 7]}
    pyarrow.parquet.write_table(pyarrow.table(columns), "a.parquet")
    found = [lengths(f"a.parquet --column {name}") for name in columns]
    assert found == ["2 0 0", "2 2 0", "5 0 7"]
