"""Seeded random files: well-formed ones are read exactly, and broken ones never crash.

FUZZ_EXAMPLES sets how long it goes on.
"""

import csv
import io
import os
import random
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from app.data.tables import bulk, cells
from app.errors import Refusal

SEEDS = range(max(1, int(os.environ.get("FUZZ_EXAMPLES", 8)) // 2))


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


PIECES = [*"0011223456789..,,-+eE \t\"'$€%()−５/:", "000", "kg", "m²", "R$", "USD", "NA", "km/h"]


@pytest.mark.parametrize("seed", SEEDS)
def test_cells_read_in_bulk_are_the_cells_read_one_by_one(seed, monkeypatch):
    monkeypatch.setattr(bulk, "INTERPRETED_BYTES", seed % 2 * 10**9)
    rng = random.Random(seed)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 7))) for _ in range(5000)]
    # In a cell, `7,` is seven. To the layout, which reads one by one, it is an item of a list.
    texts = [text for text in texts if not re.search(r"\d,(\D|$)", text)]
    column = pa.array(texts)
    for read in bulk.read_columns([column, column.dictionary_encode(), column]):
        for row, text in enumerate(texts):
            number = cells.read_number(text)
            if number and abs(number.value) <= 1e50:
                unit = read.unit_names[read.units[row]]
                assert (read.values[row], unit) == (number.value, number.unit), text
                assert read.flags[row] == number.flags or "e" in text.lower(), text
            else:
                assert np.isnan(read.values[row]), text
                assert number or (read.flags[row] == 0) == cells.is_missing(text), text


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
