"""A program that turns one sheet of the workbook on its input into CSV on its output.

It runs in a process of its own with limited memory, because a workbook of a few kilobytes can ask
for gigabytes, as when one cell is in the far corner. Its report is the JSON on its error stream.
"""

import csv
import json
import sys
from functools import partial
from itertools import islice

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)


def main(memory: int, wanted: str) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    book = CalamineWorkbook.from_filelike(sys.stdin.buffer)
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden = {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if wanted:
        chosen = wanted if wanted in names else by_number.get(wanted)
    elif len(names) == 1:
        chosen = names[0]
    else:
        numbers = {name: count_numbers(load(name)) for name in names}
        shown = [name for name in names if name not in hidden and numbers[name] > 3]
        chosen = max(shown or names, key=numbers.__getitem__)
    if chosen:
        write(load(chosen))
    json.dump({"sheet": chosen, "sheets": names}, sys.stderr)


def count_numbers(sheet: CalamineSheet) -> int:
    rows = islice(sheet.iter_rows(), 1000) if sheet.height else []
    return sum(any(c.isdigit() for c in str(cell)[:3]) for row in rows for cell in row)


def write(sheet: CalamineSheet) -> None:
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
        writer = csv.writer(out)
        for row in sheet.iter_rows(preserve_errors=True) if sheet.height else []:
            writer.writerow(map(as_text, row))


def as_text(cell: object) -> str:
    """A cell on one line, so that the lines of the text are the rows of the sheet."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "e0" if text[-4:-3] == "." and "e" not in text else text  # Not thousands.
    return " ".join((cell.value if isinstance(cell, CellError) else str(cell)).split())


if __name__ == "__main__":
    main(int(sys.argv[1]), json.loads(sys.argv[2]))
