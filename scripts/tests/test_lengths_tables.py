"""CSV, TSV, JSON and plain lines, where text may stand for numbers or lists."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random

import numpy as np
import pytest

from layoutbench_tools.lengths.column import ROWS_PER_PIECE

STRAY_QUOTES = 'id\ttext\n1\t"It began\n2\tand then\n3\tsaid "no"\n4\tend\n'
QUOTED_OR_NOT = 'id\ttext\n1\t"one\n2\ttwo"\n3\tthree\n'
EVENTS = [
    {"event": {"hits": [1, 2, 3]}, "jets": [{"pt": 1, "tracks": [1, 2]}, {"pt": 2, "tracks": []}]},
    {"event": None, "jets": []},
    {"event": {"hits": [4]}, "jets": [{"pt": 3, "tracks": [5]}]},
]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("command", "content", "expected"),
    [
        ("a.csv", '"w"\n"four"\n\n"ab"\n\n', "4 0 2 0"),
        ("a.csv --missing skip", "w\nfour\n\nab\n\n", "4 2"),
        ("a.csv --column w", "w,,\nfour,,\n,,\nab,,\n", "4 0 2"),
        ("a.csv --column w", ",w\n0,four\n\n1,\n2,ab\n\n", "4 0 2"),
        ("a.csv --missing empty", "n\n5\n\nNA\n2\n", "5 0 0 2"),
        ("a.csv --missing skip", "n\n5\n\nNA\n2\n", "5 2"),
        ("a.csv --column w --missing empty", "id,w\n1,abc\n2\n", "3 0"),
        ("a.csv --column w --missing skip", "w,id\nabc,1\n(1 row)\n", "3"),
        ("a.tsv --column w", "w\na, b; c\nd\n", "7 1"),
        ("a.csv --column w", 'id, w\n1, abc\n2, "a, b"\n', "3 4"),
        ("a.csv --column w", "w\n\nid;w\n1;abc\n", "3"),
        ("a.csv", "w\n" + "x" * 200_000 + "\n", "200000"),
        ("a.csv", "log\n[INFO] up\n[WARN] down\n", "9 11"),
        ("a.tsv --column text", STRAY_QUOTES, "9 8 9 3"),
        ("a.tsv --column text --no-quotes", QUOTED_OR_NOT, "4 4 5"),
        ("a.tsv --column text --quotes", QUOTED_OR_NOT, "9 5"),
        ("a.tsv --column text", '"id"\t"text"\n"1"\t"a""b"\n', "3"),
        ("a.tsv --column n", 'n\ttext\n7\t"a"\n2\tb\n', "7 2"),
        ("a.csv --column w --no-quotes", 'id,w\n1,"abc\n2,d\n', "4 1"),
        ("a.json --as lengths", '["15", "200", "4"]', "15 200 4"),
        ("a.json --as bytes", '["15", "200", "4"]', "2 3 1"),
        ("a.json --level 1", '["[1, 2]", null, "[]"]', "2 0 0"),
        ("a.json --as ends", "[2, 2, 7]", "2 0 5"),
        ("a.json --missing skip", "[2, null, 1]", "2 1"),
        ("a.json --level 1", "[[[1], [2, 3]], null, [[]]]", "2 0 1"),
        ("a.json --level 2", "[[[1], [2, 3]], null, [[], null]]", "1 2 0 0"),
        ("a.json", '[["a", "bcd"], []]', "2 0"),
        ("a.json --level 2", '[["ab", "bcd"], []]', "2 3"),
        ("a.json --level 2 --as lengths", "[[4, 2], [], [7]]", "4 2 7"),
        ("a.json --column a.b", '[{"a.b": [1], "a": {"c": 1}}]', "1"),
        ("a.json --column run.events.event.hits", json.dumps({"run": {"events": EVENTS}}), "3 0 1"),
        ("a.txt --format lines", "one\r\n\r\nné \r\n", "3 0 4"),
        ("a.txt --format lines --as characters", "né\na\fb\u2028c", "2 5"),
        ("a.txt --format lines --as ends", "2\n2\n7\n", "2 0 5"),
        ("a.txt --format lines --level 1", "[1, 2]\n[3]\n", "2 1"),
    ],
    ids=lambda value: value[:50],
)
def test_reads(lengths, command, content, expected):
    assert lengths(command, content) == expected


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("a.csv", "n\n4\n\n12\n", "value 2 ('') is missing: give --missing"),
        ("a.csv --column n", "id,n\n1,40\n2,NA\n3,NA\n4,NA\n", "value 2 ('NA') is missing"),
        ("a.csv", "n\n40\n" + "unknown\n" * 9 + "7\n", "value 2 ('unknown')"),
        ("a.csv", "n\nNA\nNA\n", "is missing"),
        ("a.csv", "n\n1;2;3\n4;5\n", "--column"),
        ("a.csv --column n", "n\n1;2;3\n4;5\n", "not a plain whole number"),
        ("a.tsv", "w\na, b\n", "--column from: 'w'"),
        ("a.csv", "My words\n\nword\nabc\n", "may be a title"),
        ("a.csv", "[1 2]\n[3]\n", "has no header"),
        ("a.csv --column w", "id,w\n1,abc\nSource: us\n", "line 3 has 1 of 2 cells"),
        ("a.csv --column w", "id,w\n1,abc\nid,w\n2,d\n", "line 3 repeats the header"),
        ("a.csv --column w", "id,w,n\n1,abc,5\nTotal,,5\n", "last row is a total"),
        ("a.csv --column w", 'id,w\n1,a\n2,"bc\n3,d\n', "a quote in line 3"),
        ("a.csv --column x", ",w\n0,\"['a', 'b']\"\n", "from: '', 'w'"),
        ("a.tsv --column text", QUOTED_OR_NOT, "--quotes or --no-quotes"),
        ("a.tsv --column n", 'id\tn\n1\t"12"\n2\t"7"\n', "--quotes or --no-quotes"),
        ("a.json", '["15", "200", "4"]', "give --as lengths"),
        ("a.json", '["[1, 2]", "[3]"]', "give --level 1"),
        ("a.json", "[[[1], [2, 3]], []]", "--level 1"),
        ("a.json --level 3", "[[[1], [2, 3]], []]", "end at level 2"),
        ("a.json --level 1", "[1, 2]", "holds no lists"),
        ("a.json --level 2", "[[[1], 2]]", "int and list"),
        ("a.json --column jets.tracks", json.dumps(EVENTS), "lists of lists"),
        ("a.json --column event.hit", json.dumps(EVENTS), "from: 'event.hits'"),
        ("a.json --column jets.eta", json.dumps(EVENTS), "no column 'jets.eta'"),
        ("a.json --column event.hits.x", json.dumps(EVENTS), "no column 'event.hits.x'"),
        ("a.json", "[1]\n[2]\n", "--format jsonl"),
        ("a.json", "[" * 100_000, "recursion"),
        ("a.json", json.dumps(list(range(3, 90, 3))), "like running totals"),
        ("a.json --as ends", "[2, 7, 6]", "value 3 does"),
        ("a.txt --format lines", "12\n7\n", "give --as lengths"),
        ("a.txt --format lines", "one\n".encode("utf-16-le"), "--encoding"),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) else "bytes",
)
def test_refuses(lengths, command, content, message):
    assert message in lengths(command, content)


@pytest.mark.parametrize(
    ("cell", "length"),
    [
        (str(np.array(["a", "it's", "b c", "d,e"])), 4),
        (str(np.arange(100) * -1.5e10), 100),
        (str(np.array([True, False])), 2),
        ("[np.float64(1.5), np.int64(2), np.str_('a'), nan]", 4),
        ("array([1, 2, 3], dtype=int32)", 3),
        ("tensor([1., 2.])", 2),
        ("[{'pt': 1.5, 'q': -1}, {'pt': 2, 'q': 1}]", 2),
        ("['wait...', 'what']", 2),
        ("{1,2,NULL}", 3),
        ('{"a b","c"}', 2),
        ("{}", 0),
        ("(1, 2)", 2),
        ("c(1, 2, NA)", 3),
        ("nan", 0),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_printed_list_gives_its_items(lengths, cell, length):
    assert lengths("a.csv --column x", table([["x"], ["[7]"], [cell]])) == f"1 {length}"


@pytest.mark.parametrize(
    "cell",
    [str(np.arange(6).reshape(2, 3)), "{{1,2,3},{4,5,6}}", "[array([1, 2, 3]) array([4, 5, 6])]"],
)
def test_printed_lists_of_lists_need_a_level(lengths, cell):
    assert "--level 1" in lengths("a.csv --column x", table([["x"], [cell]]))
    assert lengths("a.csv --column x --level 1") == "2"
    assert lengths("a.csv --column x --level 2") == "3 3"


@pytest.mark.parametrize(
    "cell",
    [
        "[1, 2, ...]",
        "['a' ... 'z']",
        "[1, 2, 3...",
        "[1, 2",
        "[1,5 2,5]",
        "{a,b}",
        '{"a": 1}',
        "(1)",
    ],
)
def test_a_list_that_cannot_be_counted_is_not_measured_as_text(lengths, cell):
    message = lengths("a.csv --column x", table([["x"], [cell]]))
    assert "shortened" in message or "is not a list" in message


@pytest.mark.parametrize("seed", range(30))
def test_a_table_reads_the_same_however_it_was_saved(lengths, seed):
    rng = random.Random(seed)
    texts = ["w" + "".join(rng.choices("ab é,;|\t\"'\n", k=rng.randrange(9))) for _ in range(8)]
    texts[rng.randrange(1, 8)] = ""
    rows = [["id", "text"], *enumerate(texts)]
    title = rng.choice([[], [["Some title"]], [["Export", ""], []]])
    content = table(
        title + [row[:: 1 if seed % 2 else -1] for row in rows],
        delimiter=rng.choice(",;|\t"),
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    found = lengths("a.csv --column text", rng.choice(["", "\ufeff"]) + content)
    if "--quotes or --no-quotes" in found:
        found = lengths("a.csv --column text --quotes")
    assert found == " ".join(str(len(text.encode())) for text in texts)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("event.hits", "3 0 1"),
        ("event", "3 0 1"),
        ("jets", "2 0 1"),
        ("jets.pt", "2 0 1"),
        ("jets.tracks --level 2", "2 0 1"),
    ],
)
def test_a_path_into_json_lines(lengths, options, expected):
    assert lengths(f"a.ndjson --column {options}", "\n".join(map(json.dumps, EVENTS))) == expected


def test_what_first_appears_far_into_a_file_still_counts(lengths):
    rows = ROWS_PER_PIECE + 1
    assert lengths("a.jsonl --column x", '{"y": 1}\n' * rows + '{"x": [1]}').endswith(
        "0 " * rows + "1"
    )
    assert "--level" in lengths("a.jsonl", "[]\n" * rows + "[[1]]")
    assert "mixes lists and numbers" in lengths("a.jsonl", "[]\n" * ROWS_PER_PIECE + "1")
    assert "--as lengths" in lengths("a.csv --column n", "id,n\n" + "1,\n" * rows + "1,50\n")


@pytest.mark.parametrize(
    ("suffix", "module"), [("GZ", gzip), ("bz2", bz2), ("xz", lzma), ("XZ", lzma)]
)
def test_compressed_text(lengths, suffix, module):
    whole = module.compress(b"w\nabc\n") + module.compress(b"de\n")
    assert lengths(f"A.CSV.{suffix}", whole) == "3 2"
    assert "(as csv)" in lengths(f"A.CSV.{suffix}", whole[:-12])


@pytest.mark.parametrize(
    ("content", "as_units", "as_row"),
    [
        ("mass,w\nkg,\n1.5,four\n2,ab\n", "4 2", "0 4 2"),
        ("id,w\n-,\n1,four\n2,ab\n", "4 2", "0 4 2"),
        ("mass;w\nkg;text\n1,5;abc\nNA;ab\n", "3 2", "4 3 2"),
        ('t,w\n%,\n1,"[1, 2]"\n2,[]\n', "2 0", "0 2 0"),
        ("day,w\n(UTC),\nMonday,four\nFriday,a\n", "4 1", "0 4 1"),
    ],
)
def test_a_row_of_units_is_no_row_unless_the_user_says_so(lengths, content, as_units, as_row):
    assert "--units to leave it out" in lengths("a.csv --column w", content)
    assert lengths("a.csv --column w --units") == as_units
    assert lengths("a.csv --column w --no-units") == as_row


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,w\n1,\n2,ab\n3,a\n", "0 2 1"),
        ("name,score,w\nAnn,NA,\nBo,2,ab\nCy,3,a\n", "0 2 1"),
        ("score,w\n-,abc\n2,ab\n", "3 2"),
    ],
)
def test_missing_values_in_the_first_row_are_no_units(lengths, content, expected):
    assert lengths("a.csv --column w", content) == expected
