"""Tables in JSON: records in a list or one to a line, rows in a list, or columns by name."""

import json
import re
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import numpy as np

from descent_lab import bounds
from descent_lab.bounds import limit
from descent_lab.errors import Refusal, TooLarge
from descent_lab.notes import Note
from descent_lab.tables.arrow import pa
from descent_lab.tables.description import listed, quoted
from descent_lab.tables.grid import Batch, Batches, Grid, Plan
from descent_lab.tables.lines import Text
from descent_lab.tables.refusals import check_unpacked, check_width

BATCH_CELLS = 1 << 21
NO_RECORDS = 'This JSON holds no table. Use a list of records, such as [{"x": 1, "y": 2}, …].'
# Half of a pair, as in an emoji that was cut in two, is not text.
_SURROGATES = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")
Columns = list[tuple[str, list[Any]]]


def json_grid(text: Text) -> Grid:
    if text.size > (most := limit("JSON_BYTES")):
        raise TooLarge("file", f"JSON can have at most {most // bounds.MB} MB. Save it as CSV.")
    with text.opened() as opened:
        content = opened.read().encode(errors="replace").decode()
    notes: list[Note] = []
    try:
        columns = _flattened(_find_columns(_parse(content), notes))
    except Refusal:
        raise
    except json.JSONDecodeError as error:
        message = f"This JSON is broken at line {error.lineno}, column {error.colno}: {error.msg}."
        raise Refusal("file", message) from error
    except (RecursionError, ValueError) as error:
        raise Refusal(
            "file", "This JSON is nested too deeply, or has an endless number."
        ) from error
    if lists := [quoted(name) for name, cells in columns if list in set(map(type, cells))]:
        words = f"Left out columns that hold lists: {listed(lists)}."
        notes.append(Note("columns_left_out", words))
        columns = [(name, cells) for name, cells in columns if list not in set(map(type, cells))]
    if not columns:
        raise Refusal("file", NO_RECORDS)
    names = [name for name, _ in columns]
    table = pa.record_batch([_array(cells) for _, cells in columns], [""] * len(names))

    def batches(plan: Plan) -> Batches:
        for start in range(0, len(table), size := BATCH_CELLS // len(names)):
            end = min(start + size, len(table))
            yield Batch(table[start:end], np.arange(start, end) + 1, end / len(table))

    return Grid(names, batches, 0, notes=notes)


def _parse(content: str) -> Any:
    """Several values, one after another, are a list."""
    # It is faster, but knows no NaN, and a browser does not have it.
    with suppress(ImportError, json.JSONDecodeError):
        import orjson

        values = orjson.loads("[" + content.replace("}\n{", "},{") + "]")
        return values[0] if len(values) == 1 else values
    if "\\" in content:
        content = _SURROGATES.sub(lambda found: found[1] or "?", content)
    decoder, space, values, at = json.JSONDecoder(), re.compile(r"\s*"), [], 0
    while (match := space.match(content, at)) and match.end() < len(content):
        value, at = decoder.raw_decode(content, match.end())
        values.append(value)
    return values[0] if len(values) == 1 else values


def _find_columns(value: Any, notes: list[Note]) -> Columns:
    if isinstance(value, list):
        kinds = set(map(type, value))
        if kinds == {dict}:
            return _of_records(value)
        if kinds == {list}:
            named = all(isinstance(cell, str) for cell in value[0])
            return _of_rows(value[0], value[1:]) if named else _of_rows([], value)
        lists = [item for item in value if isinstance(item, list)]  # Details, then the records.
        return _find_columns(max(lists, key=len), notes) if lists else []
    names, data = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(data, list) and set(map(type, data)) == {list}:
        return _of_rows(names, data)
    tables = {
        k: v for k, v in value.items() if isinstance(v, list) and v and type(v[0]) in (dict, list)
    }
    if tables:
        key = max(tables, key=lambda key: len(tables[key]))
        if len(tables) > 1:
            notes.append(Note("longest_list", f"Read the longest list, {quoted(key)}."))
        return _find_columns(tables[key], notes)
    columns = {key: cells for key, cells in value.items() if isinstance(cells, list)}
    if len(columns) > 1:
        if len(set(map(len, columns.values()))) > 1:
            raise Refusal("file", "The columns of this JSON are not all of the same length.")
        return [*columns.items()]
    inner = [item for item in value.values() if isinstance(item, dict)]
    if len(inner) < len(value) or len(inner) == 1:
        return _find_columns(max(inner, key=len), notes) if inner else []
    if all(key.isdecimal() for item in inner for key in item):  # As pandas saves it: by row number.
        rows = dict.fromkeys(key for item in inner for key in item)
        _check_size(len(rows), len(value))
        return [(name, [cells.get(row) for row in rows]) for name, cells in value.items()]
    return _of_records(inner)


def _of_records(records: list[dict[str, Any]]) -> Columns:
    names = dict.fromkeys(chain.from_iterable(records))
    _check_size(len(records), len(names))
    return [(name, [*map(dict.get, records, repeat(name))]) for name in names]


def _of_rows(names: list[Any], rows: list[list[Any]]) -> Columns:
    width = len(names) or len(rows[0])
    if any(len(row) != width for row in rows):
        raise Refusal("file", "The rows of this JSON are not all of the same length.")
    return [(str(name), [row[at] for row in rows]) for at, name in enumerate(names or [""] * width)]


def _flattened(columns: Columns) -> Columns:
    """The fields of a record within a record become columns such as `size.area`."""
    flat: Columns = []
    for name, cells in columns:
        if dict in (kinds := set(map(type, cells))):
            if kinds - {dict, type(None)}:  # Plain values among the records keep their column.
                flat.append((name, [None if isinstance(cell, dict) else cell for cell in cells]))
            inner = _of_records([cell if isinstance(cell, dict) else {} for cell in cells])
            flat += [(f"{name}.{key}", field) for key, field in _flattened(inner)]
        else:
            flat.append((name, cells))
        _check_size(len(cells), len(flat))
    return flat


def _check_size(rows: int, columns: int) -> None:
    check_width(columns)
    check_unpacked("JSON", rows * columns * 8)


def _array(cells: list[Any]) -> pa.Array:
    if set(map(type, cells)) <= {int, float, type(None)}:
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(cells, pa.float64())
    with suppress(pa.ArrowException):
        return pa.array(cells, pa.string())
    return pa.array(map(_as_text, cells), pa.string())


def _as_text(cell: Any) -> str | None:
    if isinstance(cell, float):
        return f"{cell:.17e}"  # Never thousands.
    return cell if isinstance(cell, str | None) else json.dumps(cell)
