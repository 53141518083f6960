"""Archives, ARFF and JSON."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from descent_lab.errors import Refusal, TooLarge
from descent_lab.server import limits

CSV, ROWS = b"x,y\n1,2.5\n3,4\n5,7\n", [[1, 2.5], [3, 4], [5, 7]]


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_file(read, compress):
    assert read(compress(CSV)).rows() == ROWS
    with pytest.raises(Refusal, match="cut short"):
        read(compress(CSV)[:-6])


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_the_member_of_an_archive_can_be_chosen(read, pack):
    files = {
        "set/README": b"About these data.\n" * 20,
        "set/test.csv": b"x,y\n8,9\n",
        "set/train.csv.gz": gzip.compress(CSV),
        "__MACOSX/set/._test.csv": bytes(999),
    }
    content, members = pack(files), [*files][:3]
    table = read(content)
    assert (table.rows(), table.about.member, table.about.members) == (ROWS, members[2], members)
    for member in ("set/test.csv", "test.csv", "2"):
        assert read(content, member=member).rows() == [[8, 9]]
    for member in ("README", "nope"):
        with pytest.raises(Refusal, match=r"“set/test\.csv”") as refusal:
            read(content, member=member)
        assert refusal.value.details["members"] == members


def test_a_workbook_in_an_archive(read):
    table = read(zipped({"a.ods": Path(__file__).with_name("houses.ods").read_bytes()}))
    assert (table.about.member, table.about.sheet) == ("a.ods", "Häuser")


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda text: zipped({"a": text}), lambda text: tarred({"a": text})]
)
def test_an_upload_may_unpack_to_only_so_much(read, store, monkeypatch, pack):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    content = pack(b"1,2\n3,5\n" * 150_000)
    with pytest.raises(Refusal, match="unpacks to more") as refusal:
        read(content)
    assert refusal.type is TooLarge
    assert store.describe(store.add(io.BytesIO(content), upload=False)[0]).rows == 300_000


def test_endless_layers_and_empty_archives_are_refused(read):
    content = CSV
    for _ in range(9):
        content = gzip.compress(content)
    with pytest.raises(Refusal, match="inside"):
        read(content)
    with pytest.raises(Refusal, match="from 1 to"):
        read(zipped({"folder/": b""}))


ARFF = """% 1. Title: cars, 1983
%    x, y, z
@RELATION 'some cars'

@ATTRIBUTE 'horse power'\tREAL [40, 230]
@attribute origin{ 'North, America', Europe}
@Attribute sold date "yyyy-MM-dd"
@attribute mpg numeric % per gallon

@DATA
%
130,'North, America',2024-03-01,18.125
?, Europe, "2024-03-02", 26 % guessed, 1
95\tEurope\t2024-03-03\t24.5, {2}
{0 70, 2 2024-03-04}
"""


def test_arff(read):
    table = read(ARFF)
    assert table.names == ["horse power", "origin", "sold", "mpg"]
    assert table.about.preview == [
        [130, "North, America", "2024-03-01", 18.125],
        [None, "Europe", "2024-03-02", 26],
        [95, "Europe", "2024-03-03", 24.5],
        [70, "North, America", "2024-03-04", 0],
    ]
    assert (table.about.columns[0].gaps[0].line, table.about.notes) == (13, [])
    with pytest.raises(Refusal, match="no @data"):
        read(ARFF.split("@DATA")[0])


def test_a_brace_in_a_comment_makes_no_attribute_nominal(read):
    names = "@attribute x numeric % {cm}\n@attribute y numeric\n"
    assert read(f"@relation r\n{names}@data\n{{0 2, 1 3}}\n{{1 4}}\n").rows() == [[2, 3], [0, 4]]


def test_arff_declares_the_order_of_each_date(read):
    table = read(
        "@relation r\n@attribute a date 'dd/MM/yyyy'\n@attribute b DATE MM/dd/yyyy\n"
        "@attribute y real\n@data\n01/02/2020,01/02/2020,1\n02/03/2020,02/03/2020,2\n"
    )
    assert table.about.preview[0] == ["2020-02-01", "2020-01-02", 1]
    assert table.rows() == [[0, 0, 1], [30, 32, 2]]


FRAME = pd.DataFrame({"x": [1, 3, 5, None], "y": [2.5, 4, 7, 9], "kind": list("abab")})
RECORDS = json.loads(FRAME.to_json(orient="records"))
JSON = {
    **{how: FRAME.to_json(orient=how) for how in ("records", "columns", "index", "split", "table")},
    "lines": FRAME.to_json(orient="records", lines=True),
    "lists": json.dumps(FRAME.to_dict("list")),
    "rows": json.dumps([[*FRAME], *FRAME.to_numpy().tolist()]),
    "wrapped": json.dumps({"count": 4, "result": {"records": RECORDS}}, indent=2).encode("utf-16"),
    "paged": json.dumps([{"page": 1}, RECORDS]),
    "as text": json.dumps([*RECORDS[:2], {"y": "7", "x": "$5", "kind": "\ud83d"}, {"y": 9}]),
}


@pytest.mark.parametrize("content", JSON.values(), ids=JSON)
def test_json(read, content):
    assert read(content).rows("x", "y") == ROWS


def test_json_records_within_records(read):
    table = read('[{"size": {"area": 5}, "tags": [1], "sold": true, "price": 1.234}]')
    assert (table.names, table.about.preview) == (
        ["size.area", "sold", "price"],
        [[5, "true", 1.234]],
    )
    assert "“tags”" in table.about.notes[0]


def test_json_values_beside_records_keep_their_column(read):
    table = read('[{"x": 1, "y": 2}, {"x": 2, "y": {"error": "lost"}}, {"x": 3, "y": 6}]')
    assert table.names == ["x", "y", "y.error"]
    assert table.rows("x", "y") == [[1, 2], [3, 6]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"x": 1},\n{"x": 2,]', "line 2"),
        ('{"rate": 0.1}', "no table"),
        ('{"x": [1, 2], "y": [3]}', "same length"),
        ("[" * 100_000, "too deeply"),
        (json.dumps([{f"k{at}": 1} for at in range(3000)]), "limit is 2,000"),
    ],
    ids=range(5),
)
def test_json_that_is_no_table(read, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)
