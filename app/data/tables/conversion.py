"""From a file's cells to a stored table, with an account of everything left out.

The first batch suggests how to read each column, and the whole file then has the last word: if it
disagrees, the file is read once more. So a surprise on the last line counts like one on the first.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, islice, pairwise
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from app import limits
from app.data.tables.bulk import Cells, Flags, read_columns, spellings
from app.data.tables.cells import STATISTIC, SUBTOTAL, TOTAL
from app.data.tables.columns import ColumnReader, Evidence, Reading, decide
from app.data.tables.description import Description, Options, listed, shorten
from app.data.tables.grid import Batch, Grid, Omissions
from app.data.tables.layout import NO_TABLE
from app.data.tables.stored import Writer
from app.engine.arrays import Floats, Ints
from app.errors import Refusal

PREVIEW_ROWS = 8
SUMMARY_ROWS = 20
Mask = NDArray[np.bool_]


def convert(
    grid: Grid,
    sink: BinaryIO,
    name: str,
    options: Options,
    token_digest: str,
    watch: Callable[[float], object],
) -> None:
    def judge(evidence: list[Evidence]) -> list[tuple[Reading, str | None]]:
        return decide(evidence, options.decimal, semicolons=grid.delimiter == ";")

    rows = Rows(grid)
    batches = iter(rows)
    evidence = [Evidence() for _ in grid.names]
    for first in islice(batches, 1):
        for column, cells in zip(evidence, first[0], strict=True):
            column.add(cells)
        batches = chain([first], batches)
    readings = [reading for reading, _ in judge(evidence)]

    while True:  # Evidence does not depend on the readings, so the second round is the last.
        sink.seek(0)
        sink.truncate()
        readers = _readers(grid, readings)
        kept = [at for at, reading in enumerate(readings) if reading.kind in ("number", "labels")]
        with closing(Writer(sink, kept, grid.expected_bytes)) as writer:
            preview: list[list[float | str | None]] = []
            for columns, lines, share in batches:
                values = [r.read(cells, lines) for r, cells in zip(readers, columns, strict=True)]
                writer.write([column for column in values if column is not None])
                for row in range(min(len(lines), PREVIEW_ROWS - len(preview))):
                    preview.append([*map(_shown, readings, columns, values, [row] * len(values))])
                watch(share)
            verdicts = judge([reader.evidence for reader in readers])
            if readings == (readings := [reading for reading, _ in verdicts]):
                doubts = [doubt for _, doubt in verdicts]
                writer.finish(_describe(grid, name, rows, readers, doubts, preview), token_digest)
                return
        rows = Rows(grid)
        batches = iter(rows)


def _readers(grid: Grid, readings: list[Reading]) -> list[ColumnReader]:
    most_gaps = max(10, min(limits.LISTED_ROWS, 10 * limits.LISTED_ROWS // max(len(readings), 1)))
    pairs = zip(grid.column_names(), readings, strict=True)
    return [ColumnReader(name, reading, most_gaps) for name, reading in pairs]


def _shown(reading: Reading, cells: Cells, values: Floats | None, row: int) -> float | str | None:
    if values is not None and np.isnan(values[row]):
        return None
    if values is not None and reading.kind == "number":
        return float(values[row])
    return shorten(cells.text(row), 40) or None


class Rows:
    """A grid's batches without the rows that are not data: blanks, repeated names and totals."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._sums = np.zeros(len(grid.names))
        self.count = 0
        self.left_out = Omissions()
        self.short = Omissions()
        self.possible_totals = Omissions()

    def __iter__(self) -> Iterator[tuple[list[Cells], Ints, float]]:
        for batch, following in pairwise(chain(self._grid.batches(), [None])):
            assert batch
            self.left_out.extend(batch.left_out)
            self.short.extend(batch.short)
            columns, lines = read_columns(batch.columns), batch.lines
            if self._grid.delimiter:
                keep = self._data_rows(columns, lines, _is_last(following))
                if not keep.all():
                    columns, lines = [cells.keep(keep) for cells in columns], lines[keep]
            self.count += len(lines)
            if self.count > limits.ROWS:
                raise Refusal("file", f"A table can have at most {limits.ROWS:,} rows.", 413)
            if len(lines):
                yield columns, lines, batch.share

    def _data_rows(self, columns: list[Cells], lines: Ints, last: bool) -> Mask:
        def record(account: Omissions, rows: Ints, reason: str) -> None:
            shown = rows[: account.room].tolist()
            for row in shown:
                text = ", ".join(filter(None, (cells.text(row) for cells in columns[:20])))
                account.add(lines[row], reason, text)
            account.count += len(rows) - len(shown)

        keep = np.zeros(len(lines), bool)
        flags = np.zeros(len(lines), np.uint16)
        for cells in columns:
            flags |= cells.flags * ~keep  # A total's label comes before its numbers.
            keep |= ~np.isnan(cells.values)
        if len(bare := np.flatnonzero(~keep)):
            written = np.logical_or.reduce([cells.written(bare) for cells in columns])
            record(self.left_out, bare[written], "no numbers")

        totals = keep & (flags & SUBTOTAL > 0)
        if last:  # Higher up, “Total” may be a name.
            totals[_closing_summary(columns, flags, np.flatnonzero(keep & ~totals))] = True
        keep &= ~totals
        record(self.left_out, np.flatnonzero(totals), "a row of totals")
        record(self.possible_totals, np.flatnonzero(keep & (flags & TOTAL > 0)), "")

        self._sums += [cells.values.sum(where=keep & ~np.isnan(cells.values)) for cells in columns]
        if last and keep.sum() + self.count > 5:
            final = np.flatnonzero(keep)[-1:]
            if len(final) and self._sums_up(np.array([c.values[final[0]] for c in columns])):
                keep[final] = False
                record(self.left_out, final, "the sum of the rows above")
        return keep

    def _sums_up(self, row: Floats) -> bool:
        """Whether a last row, though it has no label, is the total of all the others."""
        filled = ~np.isnan(row) & (row != 0)
        matches = np.isclose(2 * row[filled], self._sums[filled], rtol=1e-9, atol=0)
        return bool(matches.all() and len(matches) >= 2)


def _closing_summary(columns: list[Cells], flags: Flags, rows: Ints) -> list[int]:
    """Those of these rows that end the table with labels such as Total, Mean and SD."""
    summary: list[int] = []
    for row in rows[::-1][:SUMMARY_ROWS].tolist():
        if not flags[row] & (TOTAL | STATISTIC):
            break
        labels = next(cells for cells in columns if cells.flags[row] & (TOTAL | STATISTIC))
        _, which = spellings(labels.raw)
        if np.count_nonzero(which == which[row]) > 1:  # A category, as in Good, Average, Poor.
            break
        summary.insert(0, row)
    # Above the totals, Min and Max are statistics, but Max alone is somebody's name.
    above = next((at for at, row in enumerate(summary) if flags[row] & TOTAL), len(summary))
    return summary[1:] if above == 1 else summary


def _is_last(following: Batch | None) -> bool:
    return following is None or (
        following.share == 1 and all(len(c) == c.null_count for c in following.columns)
    )


def _describe(
    grid: Grid,
    name: str,
    rows: Rows,
    readers: list[ColumnReader],
    doubts: list[str | None],
    preview: list[list[float | str | None]],
) -> Description:
    columns = [reader.describe(doubt) for reader, doubt in zip(readers, doubts, strict=True)]
    kinds = [column.type for column in columns]
    if "number" not in kinds or len(kinds) < 2:
        raise Refusal("file", NO_TABLE if rows.count else "The table has no rows of numbers.")
    # A separator at the end of each line makes no column.
    while columns[-1].type == "empty" and not grid.names[len(columns) - 1].strip():
        columns.pop()

    notes = list(grid.notes)
    left_out = sorted(rows.left_out.first, key=lambda row: row.line)
    if left_out:
        reasons = listed([f"line {r.line} ({r.reason})" for r in left_out], rows.left_out.count)
        notes.append(f"Left out {reasons}.")
    if rows.short.count:
        notes.append(f"Too few cells on {_lines(rows.short)}: the last columns count as missing.")
    if rows.possible_totals.count:
        notes.append(f"Kept {_lines(rows.possible_totals)} as data. Remove any that are totals.")
    return Description(
        name=shorten(name, 200),
        rows=rows.count,
        columns=columns,
        notes=notes,
        preview=[row[: len(columns)] for row in preview],
        left_out=left_out,
        left_out_count=rows.left_out.count,
        header_line=grid.header_line,
        encoding=grid.encoding,
        sheet=grid.sheet,
        sheets=grid.sheets,
    )


def _lines(rows: Omissions) -> str:
    numbers = listed([str(row.line) for row in rows.first], rows.count)
    return f"line {numbers}" if rows.count == 1 else f"lines {numbers}"
