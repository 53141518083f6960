"""From a file's cells to a stored table.

The first batch suggests how to read each column, and the whole file then has the last word: if it
disagrees, the file is read once more. So a surprise on the last line counts like one on the first.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple, Protocol

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.tables.bulk import Cells
from descent_lab.tables.cells import is_missing, tidy
from descent_lab.tables.columns import ColumnFormat, Evidence, Survey
from descent_lab.tables.dates import CENTURY, iso_text, moved
from descent_lab.tables.description import Description, Options, shorten
from descent_lab.tables.grid import Grid
from descent_lab.tables.report import describe
from descent_lab.tables.rows import Block, Rows
from descent_lab.tables.tally import Tally

PREVIEW_ROWS = 8


class Writer(Protocol):
    def write(self, columns: Floats) -> None: ...
    def finish(self, description: Description) -> None: ...
    def close(self) -> None: ...


# Starts a table afresh, given the columns that are kept and the bytes to expect.
OpenWriter = Callable[[list[int], int], Writer]


class PreviewRow(NamedTuple):
    block: Block
    place: int
    stored: dict[int, float]  # By column.


def convert(
    grid: Grid, open_writer: OpenWriter, name: str, options: Options
) -> Generator[float, None, None]:
    """Yields, after each block, the share of the file that has been read."""
    survey = Survey(grid, options)
    formats: list[ColumnFormat] = []
    while True:  # Each round can only add to the evidence, so there are few.
        rows = Rows(grid)
        with closing(rows.blocks(survey.plan, survey.thorough)) as blocks:
            first = [*map(survey.add, islice(blocks, 1))]
            formats = formats or survey.formats()
            kept = [at for at, format in enumerate(formats) if _is_kept(format, survey, at)]
            tally = Tally(kept, [formats[at].kind for at in kept], options.missing)
            top: list[PreviewRow] = []
            with closing(open_writer(kept, grid.expected_bytes)) as writer:
                for block in chain(first, map(survey.add, blocks)):
                    for at, cells in block.texts.items():
                        block.values[at] = _stored(cells, formats[at], survey.texts[at])
                    values = block.values if len(kept) == len(formats) else block.values[kept]
                    tally.add(values, block)
                    writer.write(values)
                    for row in range(min(len(block.rows), PREVIEW_ROWS - len(top))):
                        stored = dict(zip(kept, values[:, row].tolist(), strict=True))
                        top.append(PreviewRow(block, row, stored))
                    yield block.batch.share
                if rows.interrupted and (first_table := grid.first_table()):
                    grid, formats = replace(first_table, origin=grid.origin), []
                    survey = Survey(grid, options)
                    continue
                used, formats = formats, survey.formats()
                if not survey.revise(formats) and used == formats:
                    preview = [_shown(row, formats) for row in top]
                    about = describe(grid, options, rows, survey, formats, tally, preview)
                    about.name = shorten(name, 200)
                    return writer.finish(about)
        survey.restart()


def _is_kept(format: ColumnFormat, survey: Survey, at: int) -> bool:
    if format.kind == "text":
        return at not in survey.texts or survey.texts[at].labels is not None
    return format.kind != "empty"


def _stored(cells: Cells, format: ColumnFormat, evidence: Evidence) -> Floats | float:
    if format.kind == "text" and evidence.codes is not None:
        return evidence.codes
    if format.kind == "date" and cells.days is not None:
        days: Floats = cells.days[1 if format.month_first else 0]
        if format.century == CENTURY or cells.short_years is None:
            return days
        return moved(days, cells.short_years, format.century)
    if format.kind != "number" or cells.values is None or cells.flags is None:
        return np.nan
    values = cells.values
    if format.thousands:
        values = np.where(cells.flags & format.thousands, np.rint(values * 1000), values)
    usable = np.array([unit in format.units for unit in cells.unit_names])
    return np.where(
        usable[0 if cells.units is None else cells.units] | (values == 0), values, np.nan
    )


def _shown(row: PreviewRow, formats: list[ColumnFormat]) -> list[float | str | None]:
    """A row as it was read, but for the columns in doubt, whose values would be a guess."""

    def written(at: int) -> str | None:
        cell = row.block.cell(row.place, at)
        return shorten(tidy(cell), 40) or None

    def shown(at: int, format: ColumnFormat) -> float | str | None:
        if format.doubt:
            return None if is_missing(written(at) or "") else written(at)
        value = row.stored.get(at, 0.0)
        if value != value or format.kind == "empty":
            return None
        if format.kind == "text":
            return written(at)
        return iso_text(value) if format.kind == "date" else value

    return [shown(at, format) for at, format in enumerate(formats)]
