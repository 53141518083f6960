"""Seeded random files: well-formed ones are read exactly, and broken ones never crash."""

import csv
import io
import random
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from app.errors import Refusal

SEEDS = range(4)


def random_file(rng):
    width, height = rng.randint(2, 5), rng.randint(3, 25)
    rows = [[round(rng.uniform(-9e4, 9e4), 2) for _ in range(width)] for _ in range(height)]
    marks = str.maketrans(",.", rng.choice([",.", ".,", " ,", "'."]))
    style = rng.choice(["{:.2f}", "{:,.2f}", "€{:,.2f}", " {:.2f} ", "{:.8e}"])
    names = [f"name {at}" for at in range(width)]
    remarks = ["", "fine", 'a "quote"', "one, two; three", "two\nlines", "é"]
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        lineterminator="\r\n",
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows([["A title"], []] * rng.randint(0, 1) + [[*names, "remark"]])
    for row in rows:
        writer.writerow([*(style.format(v).translate(marks) for v in row), rng.choice(remarks)])
        writer.writerows([[]] * (rng.random() < 0.1))
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), names, rows


@pytest.mark.parametrize("seed", SEEDS)
def test_any_dialect_is_read_exactly(read, seed):
    rng = random.Random(seed)
    for _ in range(25):
        content, names, rows = random_file(rng)
        assert read(content).rows(*names) == rows, content


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_file_is_read_or_refused(read, seed):
    rng = random.Random(seed)
    pq.write_table(pa.table({"x": [1.5, 2], "y": [3, 4], "z": ["a", "b"]}), file := io.BytesIO())
    for _ in range(60):
        content = bytearray(rng.choice([random_file(rng)[0][:200], file.getvalue()]))
        for _ in range(rng.randint(1, 8)):
            at = rng.randrange(len(content))
            content[at] = rng.choice([*b'",;\n\r\t\0 .-e#', rng.randrange(256)])
        with suppress(Refusal):
            table = read(bytes(content), header=rng.choice([None, None, True, False, 2]))
            rows = table.rows(*table.names[:2] * 2)
            assert all(abs(value) <= 1e50 for row in rows for value in row)
