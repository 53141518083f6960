"""Telling a file's format from its first bytes, and opening workbooks and Parquet."""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from app import limits
from app.data.tables.description import Options, listed, quoted
from app.data.tables.grid import Batch, Grid
from app.data.tables.text import FORMATS, text_grid
from app.errors import Refusal

ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
BATCH_ROWS, BATCH_CELLS = 1 << 17, 1 << 21


@contextmanager
def open_grid(file: BinaryIO, options: Options, upload: bool) -> Iterator[Grid]:
    file.seek(0)
    start = file.read(4)
    if start in (ZIP, OLD_EXCEL):
        with tempfile.TemporaryFile() as text:
            yield _workbook_grid(file, text, options, zipped=start == ZIP)
    elif start == PARQUET:
        try:
            yield _parquet_grid(file, upload)
        except pa.ArrowException as error:
            raise _damaged_parquet() from error
    else:
        yield text_grid(file, options)


def _too_large(what: str, limit: int) -> Refusal:
    message = f"This {what} unpacks to more than {limit // limits.MB:,} MB, which is the limit."
    return Refusal("file", message, 413)


def _workbook_grid(file: BinaryIO, text: BinaryIO, options: Options, zipped: bool) -> Grid:
    unreadable = Refusal("file", f"This file is damaged, locked or not a workbook. {FORMATS}")
    if zipped:
        try:
            with zipfile.ZipFile(file) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise unreadable from error
        if unpacked > limits.WORKBOOK_BYTES:
            raise _too_large("workbook", limits.WORKBOOK_BYTES)
    program = [sys.executable, "-P", str(Path(__file__).with_name("sheet_to_text.py"))]
    arguments = [str(limits.UNPACKED_BYTES), json.dumps((options.sheet or "")[:200])]
    file.seek(0)
    try:
        done = subprocess.run(
            program + arguments,
            input=file.read(limits.WORKBOOK_BYTES),
            stdout=text,
            stderr=subprocess.PIPE,
            timeout=limits.WORKBOOK_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        message = "This workbook takes too long to read. Save the sheet as CSV."
        raise Refusal("file", message, 413) from error
    if done.returncode:
        out_of_memory = re.search(rb"(?i)memory|cell limit", done.stderr)
        raise _too_large("workbook", limits.UNPACKED_BYTES) if out_of_memory else unreadable
    report = json.loads(done.stderr.splitlines()[-1])
    sheets = listed([quoted(name) for name in report["sheets"]])
    if not report["sheet"]:
        message = f"There is no sheet {quoted(options.sheet or '')}. The workbook has {sheets}."
        raise Refusal("sheet", message, choices=report["sheets"])
    grid = text_grid(text, options.model_copy(update={"encoding": "utf-8"}), ",")
    grid.encoding = None
    grid.sheet, grid.sheets = report["sheet"], report["sheets"]
    if len(grid.sheets) > 1:
        grid.notes.append(f"Read the sheet {quoted(report['sheet'])}, out of {sheets}.")
    return grid


def _damaged_parquet() -> Refusal:
    return Refusal("file", "This Parquet file is damaged or cut short.")


def _parquet_grid(file: BinaryIO, upload: bool) -> Grid:
    try:
        index = pq.read_metadata(file)
        schema = index.schema.to_arrow_schema()
    except (OSError, ValueError) as error:
        raise _damaged_parquet() from error
    flat = [field for field in schema if not pa.types.is_nested(field.type)]
    names = [field.name for field in flat]
    if len(set(names)) < len(names):
        raise Refusal("file", "Two columns of this Parquet file have the same name.")
    groups = [index.row_group(at) for at in range(index.num_row_groups)]
    rows = sum(group.num_rows for group in groups)
    unpacked = max(rows * len(flat) * 8, sum(group.total_byte_size for group in groups))
    if upload and unpacked > limits.UNPACKED_BYTES:
        raise _too_large("Parquet file", limits.UNPACKED_BYTES)

    def batches() -> Iterator[Batch]:
        # Text stays a dictionary, so one long value on many rows is held once.
        texts = [field.name for field in flat if not _is_number(field.type)]
        size, line = min(BATCH_ROWS, BATCH_CELLS // max(len(flat), 1)), 1
        try:
            reader = pq.ParquetFile(
                file, metadata=index, read_dictionary=texts, pre_buffer=False, buffer_size=1 << 16
            )
            # One reader for the whole file would keep all that it had read.
            for group in range(len(groups)):
                for batch in reader.iter_batches(size, [group], names, use_threads=False):
                    batch.validate(full=True)
                    lines = np.arange(line, line + len(batch))
                    line += len(batch)
                    yield Batch(lines, [*map(_cells, batch.columns)], (line - 1) / rows)
        except (OSError, ValueError, KeyError) as error:
            raise _damaged_parquet() from error

    grid = Grid(names, batches, rows * 8 * sum(_is_number(field.type) for field in flat))
    if nested := [quoted(field.name) for field in schema if pa.types.is_nested(field.type)]:
        grid.notes.append(f"Left out columns that hold lists or records: {listed(nested)}.")
    return grid


def _is_number(type: pa.DataType) -> bool:
    return pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_decimal(type)


def _cells(column: pa.Array) -> pa.Array:
    if _is_number(column.type):
        return column.cast(pa.float64(), safe=False)
    if pa.types.is_timestamp(column.type) and len(column[:100].unique()) > limits.LABELS + 1:
        # Times are slow to write out, and of free text only the first rows are ever shown.
        shown = np.arange(len(column), dtype=np.int32).clip(max=99)
        column = pa.DictionaryArray.from_arrays(shown, column[:100])
    try:
        if pa.types.is_dictionary(column.type):
            return column.cast(pa.dictionary(pa.int32(), pa.string()))
        return column.cast(pa.string())
    except pa.ArrowException:  # Bytes that are not text.
        return pa.array(["(binary)"]).take(np.zeros(len(column), np.int32))
