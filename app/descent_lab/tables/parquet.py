"""Parquet files, and tables that Arrow holds in memory."""

import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from descent_lab.errors import Refusal
from descent_lab.notes import Note
from descent_lab.tables.description import listed, quoted
from descent_lab.tables.grid import Batch, Batches, Grid, Plan, read_ahead
from descent_lab.tables.refusals import check_unpacked

BATCH_ROWS, BATCH_CELLS = 1 << 17, 1 << 20
Cast = Callable[[pa.Array], pa.Array]
# pandas counts periods from 1970: NumPy's unit for each, how many it lasts, and where 0 starts.
_PERIODS = {
    "[AY]-DEC": ("Y", 1, 0),
    "Q-DEC": ("M", 3, 0),
    "M": ("M", 1, 0),
    "W-SUN": ("D", 7, -10),
    "D": ("D", 1, 0),
    "[hH]": ("h", 1, 0),
    "min|T": ("m", 1, 0),
    "[sS]": ("s", 1, 0),
}


def _damaged() -> Refusal:
    return Refusal("file", "This Parquet file is damaged or cut short.")


def parquet_grid(file: BinaryIO) -> Grid:
    try:
        index = pq.read_metadata(file)
        fields = [*map(_stored_field, index.schema.to_arrow_schema())]
    except (pa.ArrowException, OSError, ValueError) as error:
        raise _damaged() from error
    if len({field.name for field in fields}) < len(fields):
        raise Refusal("file", "Two columns of this Parquet file have the same name.")
    casts = _casts(fields)
    groups = [index.row_group(at) for at in range(index.num_row_groups)]
    rows = sum(group.num_rows for group in groups)
    unpacked = max(rows * len(casts) * 8, sum(group.total_byte_size for group in groups))
    check_unpacked("Parquet file", unpacked)
    # Text stays a dictionary, so one long value on many rows is held once.
    texts = [name for name, cast in casts.items() if cast is _as_text]

    def parts() -> Iterator[tuple[int, pa.RecordBatch]]:
        size, done = min(BATCH_ROWS, BATCH_CELLS // max(len(casts), 1)), 0
        reader = pq.ParquetFile(
            file, metadata=index, read_dictionary=texts, pre_buffer=False, buffer_size=1 << 16
        )
        # One reader for the whole file would keep all that it had read.
        for group in range(len(groups) if casts else 0):
            for part in reader.iter_batches(size, [group], [*casts], use_threads=False):
                yield done, part
                done += len(part)

    def read(numbered: tuple[int, pa.RecordBatch]) -> Batch:
        numbered[1].validate(full=True)
        return _batch(*numbered, casts, rows)

    def batches(plan: Plan) -> Batches:
        try:
            yield from read_ahead(read, parts())
        except Refusal:
            raise
        except (pa.ArrowException, OSError, ValueError, KeyError) as error:
            raise _damaged() from error

    return Grid([*casts], batches, rows * 8 * (len(casts) - len(texts)), notes=_notes(fields))


def arrow_grid(table: pa.Table) -> Grid:
    """A table in memory, read as the same one in a Parquet file would be."""
    fields = [*map(_stored_field, table.schema)]
    casts = _casts(fields)

    def batches(plan: Plan) -> Batches:
        done = 0
        for part in table.to_batches(min(BATCH_ROWS, BATCH_CELLS // len(fields))):
            if len(part):
                yield _batch(done, part, casts, len(table))
                done += len(part)

    return Grid([*casts], batches, len(table) * 8 * len(casts), notes=_notes(fields))


def _casts(fields: list[pa.Field]) -> dict[str, Cast]:
    return {field.name: cast for field in fields if (cast := _cast_for(field))}


def _batch(done: int, part: pa.RecordBatch, casts: dict[str, Cast], rows: int) -> Batch:
    table = pa.record_batch({n: cast(_storage(part.column(n))) for n, cast in casts.items()})
    return Batch(table, np.arange(len(part)) + done + 1, (done + len(part)) / rows)


def _notes(fields: list[pa.Field]) -> list[Note]:
    notes, casts = [], _casts(fields)
    if others := [quoted(field.name) for field in fields if field.name not in casts]:
        words = f"Left out columns of a type that cannot be fitted: {listed(others)}."
        notes.append(Note("columns_left_out", words))
    if durations := [quoted(name) for name, cast in casts.items() if cast is _as_seconds]:
        notes.append(Note("unit", f"Durations are in seconds: {listed(durations)}."))
    return notes


def _stored_field(field: pa.Field) -> pa.Field:
    """As Arrow gives a type that it does not know, whatever libraries have been loaded."""
    if not isinstance(type := field.type, pa.BaseExtensionType):
        return field
    about = getattr(type, "__arrow_ext_serialize__", bytes)()
    named = {"ARROW:extension:name": type.extension_name, "ARROW:extension:metadata": about}
    return pa.field(field.name, type.storage_type, metadata=named)


def _storage(column: pa.Array) -> pa.Array:
    return column.storage if isinstance(column, pa.ExtensionArray) else column


def _cast_for(field: pa.Field) -> Cast | None:
    about = field.metadata or {}
    type = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    if (extension := about.get(b"ARROW:extension:name")) == b"pandas.period":
        return _period_cast(about.get(b"ARROW:extension:metadata", b"").decode(errors="replace"))
    if extension not in (None, b"arrow.bool8") or pa.types.is_nested(type):
        return None
    if pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_decimal(type):
        return lambda column: column.cast(pa.float64(), safe=False)
    if pa.types.is_date(type) or pa.types.is_timestamp(type):
        return lambda column: column.cast(type)
    return _as_seconds if pa.types.is_duration(type) else _as_text


def _period_cast(about: str) -> Cast | None:
    """A period is read as the date on which it starts."""
    found = [how for name, how in _PERIODS.items() if re.search(f'"({name})"', about)]

    def cast(column: pa.Array) -> pa.Array:
        unit, length, start = found[0]
        counts = column.cast(pa.int64()).fill_null(0).to_numpy() * length + start
        gaps = column.is_null().to_numpy(zero_copy_only=False)
        return pa.array(counts.astype(f"M8[{unit}]").astype("M8[s]"), mask=gaps)

    return cast if found else None


def _as_seconds(column: pa.Array) -> pa.Array:
    ticks = column.cast(pa.int64()).cast(pa.float64(), safe=False)
    return pc.divide(ticks, np.timedelta64(1, "s") / np.timedelta64(1, column.type.unit))


def _as_text(column: pa.Array) -> pa.Array:
    try:
        if pa.types.is_boolean(column.type):
            return pa.DictionaryArray.from_arrays(column.cast(pa.int32()), ["false", "true"])
        if pa.types.is_dictionary(column.type):
            return column.cast(pa.dictionary(pa.int32(), pa.string()))
        return column.cast(pa.string())
    except pa.ArrowException:  # Bytes that are not text.
        return pa.array(["(binary)"]).take(np.zeros(len(column), np.int32))
