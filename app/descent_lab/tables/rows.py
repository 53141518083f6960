"""Telling a table's rows from those that are not data: blanks, repeated names and totals."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from descent_lab import bounds
from descent_lab.bounds import limit
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.errors import TooLarge
from descent_lab.tables.arrow import pa, pc
from descent_lab.tables.bulk import Cells, read_cells
from descent_lab.tables.cells import PADDING, WORD, label_key
from descent_lab.tables.grid import Batch, Grid, Omissions, Plan

SUMMARY_ROWS = 20
LABEL_CELLS = 3  # The label of a row of totals is among the first this many cells that it fills.
TOTAL = 1  # A word that heads a row of totals.
SUBTOTAL = 2  # One that cannot be anything else.
STATISTIC = 4  # One that may be something else unless it has company, such as Max or SD.
_REMARK = r" ?(:|\(.*\))?$"
_SUMMARIES = {
    TOTAL: r"(totals?( .*)?|sum|average|avg\.?|mean|summe|gesamt(summe)?|mittelwert|totale"
    r"|totaal|somme|moyenne|suma|soma|promedio|итого|всего|合计|合計)" + _REMARK,
    TOTAL | SUBTOTAL: r"(grand|sub)[- ]?totals?\b",
    STATISTIC: r"(median|mode|min(imum)?|max(imum)?|range|count|var(iance)?|sd|std"
    r"|(std?|standard)\.? ?(dev(iation)?|err(or)?))\.?" + _REMARK,
}
Mask = NDArray[np.bool_]


@dataclass
class Block:
    """The rows of a batch that are data."""

    batch: Batch
    rows: Ints  # Their places in the batch.
    values: Floats  # A row for each column.
    texts: dict[int, Cells]  # The columns that Arrow did not convert.

    def cell(self, row: int, column: int) -> str:
        return self.batch.cell(int(self.rows[row]), column)


class Rows:
    """One pass over a grid, with an account of the lines that it leaves out."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._sums = np.zeros(len(grid.names))
        self.count = 0
        self.interrupted = False  # Whether anything but data came between the rows.
        self.left_out = Omissions()
        self.short = Omissions()
        self.possible_totals = Omissions()
        self.left_out.extend(grid.above)

    def blocks(self, plan: Plan, thorough: set[int]) -> Generator[Block, None, None]:
        with closing(self._grid.batches(plan)) as batches:
            for batch in batches:
                block = self._block(batch, thorough)
                self.count += len(block.rows)
                if self.count > (most := limit("ROWS", bounds.ROW_NUMBERS)):
                    raise TooLarge("file", f"A table can have at most {most:,} rows.")
                if len(block.rows):
                    yield block

    def _block(self, batch: Batch, thorough: set[int]) -> Block:
        self.left_out.extend(batch.left_out)
        self.short.extend(batch.short)
        texts = {at: read_cells(raw, at in thorough) for at, raw in batch.others.items()}
        for at, cells in texts.items():
            if cells.values is not None:
                batch.values[at] = cells.values
        if not self._grid.sample or (keep := self._data_rows(batch, texts)).all():
            return Block(batch, np.arange(len(batch.lines)), batch.values, texts)
        rows = np.flatnonzero(keep)
        texts = {at: cells.take(rows) for at, cells in texts.items()}
        return Block(batch, rows, batch.values.take(rows, axis=1), texts)

    def _data_rows(self, batch: Batch, texts: dict[int, Cells]) -> Mask:
        def record(account: Omissions, rows: Iterable[int], reason: str) -> None:
            for row in rows:
                if text := batch.text(row):
                    account.add(batch.lines[row], reason, text)

        last, numbers = batch.share == 1, ~np.isnan(batch.values)
        keep: Mask = np.logical_or.reduce(numbers)
        if not keep.all():
            keep |= self._labelled(texts, len(keep))
        record(self.left_out, np.flatnonzero(~keep).tolist(), "no numbers")
        between = np.trim_zeros(keep, "b") if last else keep
        self.interrupted |= not between.all() or bool(batch.left_out.count)

        flags, columns = _summary_labels(batch, numbers, keep)
        totals = flags & SUBTOTAL > 0
        if last:  # Higher up, “Total” may be a name.
            totals[_closing_summary(batch, flags, columns, np.flatnonzero(keep & ~totals))] = True
        keep &= ~totals
        record(self.left_out, np.flatnonzero(totals), "a row of totals")
        record(self.possible_totals, np.flatnonzero(keep & (flags & TOTAL > 0)), "")

        counted = numbers & keep
        values = batch.values if counted.all() else np.where(counted, batch.values, 0)
        self._sums += values.sum(axis=1)
        if last and keep.any() and keep.sum() + self.count > 5:
            final = int(np.flatnonzero(keep)[-1])
            if self._sums_up(batch.values[:, final]):
                keep[final] = False
                record(self.left_out, [final], "the sum of the rows above")
        return keep

    def _labelled(self, texts: dict[int, Cells], rows: int) -> Mask:
        """Rows such as `female,,yes`, which lack their numbers but have labels or a date."""
        labels, (wordy, dated) = np.zeros(rows, np.int64), np.zeros((2, rows), bool)
        for at, cells in texts.items():
            filled = cells.raw.is_valid().to_numpy(zero_copy_only=False)
            if at not in self._grid.numeric:
                labels += filled
                if cells.days is not None:
                    dated |= ~np.isnan(cells.days).all(axis=0)
            else:
                wordy |= filled if cells.flags is None else cells.flags & WORD > 0
        enough = labels >= max(2, len(texts.keys() - self._grid.numeric) / 2)
        return ~wordy & (dated | enough)

    def _sums_up(self, row: Floats) -> bool:
        """Whether a last row, though it has no label, is the total of all the others."""
        given = ~np.isnan(row)
        # Terms that cancel leave a rounding error, and not quite the zero that the file has.
        matches = np.abs(2 * row - self._sums) <= 1e-9 * (np.abs(self._sums) + (row == 0))
        return bool(matches[given].all() and np.count_nonzero(row[given]) >= 2)


def _summary_labels(batch: Batch, numbers: Mask, keep: Mask) -> tuple[Ints, Ints]:
    """For each row, the kind of summary that a word before its numbers names, and its column."""
    flags, columns, filled = np.zeros((3, len(keep)), np.int64)
    waiting, passed = keep.copy(), 0
    for at, raw in batch.others.items():
        waiting &= ~numbers[passed : at + 1].any(axis=0) & (filled < LABEL_CELLS)
        passed = at
        if not len(rows := np.flatnonzero(waiting)):
            break
        texts = pc.utf8_trim(raw if len(rows) == len(raw) else raw.take(rows), PADDING)
        filled[rows] += texts.is_valid().to_numpy(zero_copy_only=False)
        if len(found := _starting(texts, "|".join(_SUMMARIES.values()))):
            columns[rows[found]] = at
            for flag, pattern in _SUMMARIES.items():
                flags[rows[found[_starting(texts.take(found), pattern)]]] |= flag
    return flags, columns


def _starting(texts: pa.Array, pattern: str) -> Ints:
    return pc.indices_nonzero(pc.match_substring_regex(texts, f"(?i)^({pattern})")).to_numpy()


def _closing_summary(batch: Batch, flags: Ints, columns: Ints, rows: Ints) -> list[int]:
    """Those of these rows that end the table with labels such as Total, Mean and SD."""
    summary: list[int] = []
    for row in rows[::-1][:SUMMARY_ROWS].tolist():
        if not flags[row]:
            break
        labels = batch.others[columns[row]]
        others = labels.filter(flags == flags[row]).drop_null().to_pylist()
        if [*map(label_key, others)].count(label_key(labels[row].as_py())) > 1:
            break  # A category, as in Good, Average, Poor.
        summary.insert(0, row)
    # Above the totals, Min and Max are statistics, but Max alone is somebody's name.
    above = next((at for at, row in enumerate(summary) if flags[row] & TOTAL), len(summary))
    return summary[1:] if above == 1 else summary
