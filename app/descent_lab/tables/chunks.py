"""Arrow's reading of a stretch of text. Lines that it cannot take are mended first."""

import re
from collections import Counter
from contextlib import suppress
from functools import cached_property

import numpy as np

from descent_lab.engine.arrays import Ints
from descent_lab.tables.arrow import csv, pa, pc
from descent_lab.tables.description import counted
from descent_lab.tables.grid import Batch, Omissions, Plan
from descent_lab.tables.layout import Layout
from descent_lab.tables.lines import Chunk
from descent_lab.tables.records import CELL_LINES, SPACES, records, split

# The commonest marks for a missing value. A column with any other is cleaned instead.
NULLS = ("", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "?", "-", ".", "..")
_NEWLINE, _QUOTE, _SPACE = b'\n" '


class TextBatch(Batch):
    def __init__(self, table: pa.RecordBatch, lines: Ints, text: bytes, delimiter: str) -> None:
        super().__init__(table, lines, 0)
        self._text, self._delimiter = text, delimiter
        self._quoted: dict[int, list[str]] = {}

    @cached_property
    def _rows(self) -> list[bytes]:
        return self._text.split(b"\n")

    def cell(self, row: int, column: int) -> str:
        line = self._rows[row].decode()
        if '"' not in line:
            cells = line.split(self._delimiter, column + 1)
        else:
            cells = self._quoted[row] = self._quoted.get(row) or split(line, self._delimiter)
        return cells[column] if column < len(cells) else ""

    def text(self, row: int) -> str:
        return self._rows[row].decode().strip(self._delimiter + ' \t"')


class Parser:
    """Turns chunks of whole lines into batches, from any thread."""

    def __init__(self, layout: Layout, plan: Plan) -> None:
        self._layout, self._mark = layout, plan.mark
        self._types = {str(at): type for at, type in enumerate(plan.types)}
        self._failures: Counter[str] = Counter()
        # Beside labels, only the likes of “# note” are comments: #1 may be somebody's rank.
        start = r" *[#%](?!N/A|NV|#|[A-Z/0]+[!?])" if 0 in layout.numeric else "# "
        self._comment = re.compile(rf'\n({start}[^\n"]*)(?=\n)'.encode())

    def __call__(self, chunk: Chunk) -> Batch:
        text, lines, share = chunk
        left_out, short = Omissions(), Omissions()
        if b"#" in text or b"%" in text:
            text = self._without_comments(text, lines, left_out)
        if self._layout.delimiter == SPACES:
            text = _single_spaced(text)
        table = self._read(text, len(lines))
        if table is None and b'"' in text and (unfolded := self._unfolded(text, lines)):
            text, lines = unfolded
            table = self._read(text, len(lines))
        if table is None:
            text, lines = self._mended(text, lines, left_out, short)
            table = self._read(text, len(lines))
        batch = TextBatch(table, lines, text, self._layout.delimiter)
        batch.share, batch.left_out, batch.short = share, left_out, short
        return batch

    def _read(self, text: bytes, count: int) -> pa.RecordBatch | None:
        """The cells, provided that each line is exactly one full row, or empty."""

        def read(types: dict[str, pa.DataType]) -> pa.RecordBatch | None:
            table = csv.read_csv(
                pa.BufferReader(text),
                csv.ReadOptions(column_names=[*types], use_threads=False, block_size=len(text) + 1),
                csv.ParseOptions(delimiter=self._layout.delimiter, ignore_empty_lines=False),
                csv.ConvertOptions(
                    column_types=types,
                    null_values=NULLS,
                    strings_can_be_null=True,
                    decimal_point=self._mark,
                    check_utf8=False,
                ),
            )
            return table.combine_chunks().to_batches()[0] if len(table) == count else None

        types = dict(self._types)
        if count * (len(types) - 1) > 2 * len(text) + 2 * len(types):
            return None  # Arrow would give each of a million empty lines a cell in every column.
        try:
            return read(types)
        except pa.ArrowInvalid:
            try:
                table = read(dict.fromkeys(types, pa.string()))
            except pa.ArrowInvalid:
                return None
        if table is None:
            return None
        columns = zip(types.items(), table.columns, strict=True)
        return pa.record_batch({name: self._converted(name, t, raw) for (name, t), raw in columns})

    def _converted(self, name: str, type: pa.DataType, raw: pa.Array) -> pa.Array:
        if type == pa.string():
            return raw
        with suppress(pa.ArrowInvalid):
            bare = pc.ascii_trim_whitespace(raw)
            if self._mark == ",":
                bare = pc.replace_substring(pc.replace_substring(bare, ".", "?"), ",", ".")
            return bare.cast(type)
        self._failures[name] += 1
        if self._failures[name] > 1:  # It would only have every chunk read twice.
            self._types[name] = pa.string()
        return raw

    def _without_comments(self, text: bytes, lines: Ints, left_out: Omissions) -> bytes:
        parts = self._comment.split(b"\n" + text)
        row = 0
        for before, comment in zip(parts[::2], parts[1::2], strict=False):
            row += before.count(b"\n") + 1
            left_out.add(lines[row - 1], "a comment", comment.decode())
        return b"\n".join(parts[::2])[1:]

    def _unfolded(self, text: bytes, lines: Ints) -> tuple[bytes, Ints] | None:
        """With spaces for the line breaks inside cells, provided that no quote is a stray one."""
        data = np.frombuffer(b"\n" + text, np.uint8).copy()
        quotes, ends = np.flatnonzero(data == _QUOTE), np.flatnonzero(data == _NEWLINE)
        beside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
        inside = np.searchsorted(quotes, ends) % 2 == 1
        starts = np.flatnonzero(~inside)
        if (
            len(quotes) % 2
            or not np.isin(beside, [_QUOTE, _NEWLINE, ord(self._layout.delimiter)]).all()
            or np.diff(starts).max() > CELL_LINES
        ):
            return None
        data[ends[inside]] = _SPACE
        return data[1:].tobytes(), lines[starts[:-1]]

    def _mended(
        self, text: bytes, lines: Ints, left_out: Omissions, short: Omissions
    ) -> tuple[bytes, Ints]:
        """Full rows, with one empty line for each stretch that is blank or left out."""
        delimiter, width = self._layout.delimiter, len(self._layout.names)
        # Between spaces, there is no telling which cell of a short row is the missing one.
        fewest = width if delimiter == SPACES else max(2, (width + 3) // 4)
        mended = [""] * len(lines)
        for row, cells, line, _ in records(text.decode().split("\n"), delimiter, 0):
            if len(cells) != width:
                if not "".join(cells).strip():
                    continue
                reason = f"{counted(len(cells), 'cell')} instead of {width}"
                if len(cells) < fewest or "".join(cells[width:]).strip():
                    left_out.add(lines[row], reason, line)
                    continue
                if len(cells) < width:
                    short.add(lines[row], reason, line)
                cells = (cells + [""] * width)[:width]
            if '"' in line:
                cells = ['"' + cell.replace('"', '""').replace("\n", " ") + '"' for cell in cells]
            mended[row] = delimiter.join(cells)
        kept = [row for row, line in enumerate(mended) if line or not row or mended[row - 1]]
        return "".join(mended[row] + "\n" for row in kept).encode(), lines[kept]


def _single_spaced(text: bytes) -> bytes:
    data = np.frombuffer(b"\n" + text.replace(b"\t", b" "), np.uint8)
    spaces = data == _SPACE
    # The last space of each run stays, unless it ends its line, or then starts it.
    data = data[~spaces | ~np.roll(spaces | (data == _NEWLINE), -1)]
    return data[(data != _SPACE) | (np.roll(data, 1) != _NEWLINE)][1:].tobytes()
