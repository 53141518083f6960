"""The commands that put tables in the store: `import` and `census`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from descent_lab import bounds
from descent_lab.errors import Refusal, printable
from descent_lab.settings import Settings
from descent_lab.tables import TableStore
from descent_lab.tables.description import Options, counted
from descent_lab.tables.store import need_arrow, open_file


def add_commands(subparsers: Any) -> None:
    about = "store a file of any size, such as CSV, a workbook or Parquet, as a table"
    command = subparsers.add_parser("import", help=about, description=about)
    command.add_argument("file", type=Path)
    add_reading_options(command)
    command.set_defaults(handler=_import)

    about = "write a made-up table of ages and incomes (16 bytes a row)"
    command = subparsers.add_parser("census", help=about, description=about)
    command.add_argument("--rows", type=int, default=300_000_000, help="default: %(default)s")
    command.add_argument("--seed", type=int, default=0)
    command.set_defaults(handler=_census)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    for name, field in Options.model_fields.items():
        parser.add_argument(f"--{name}", help=field.description)


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in Options.model_fields}


def _import(args: argparse.Namespace) -> None:
    settings, options = Settings(), Options.given(reading_options(args))
    with open_file(args.file) as file, _progress_bar("Reading") as progress:
        store = TableStore(settings)
        id, _ = store.add(file, args.file.name, options, upload=False, progress=progress)
    _report(settings, id)


def _census(args: argparse.Namespace) -> None:
    need_arrow("")
    from descent_lab.tables.census import census_grid

    if not 1 <= args.rows <= bounds.ROW_NUMBERS:
        raise Refusal("rows", f"A table has from 1 to {bounds.ROW_NUMBERS:,} rows.")
    if args.seed < 0:
        raise Refusal("seed", "A seed cannot be negative.")
    settings, grid = Settings(), census_grid(args.rows, args.seed)
    with _progress_bar("Writing") as progress:
        id, _ = TableStore(settings).add_grid(
            grid, "Synthetic census", Options(), upload=False, progress=progress
        )
    _report(settings, id)


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    from descent_lab.api.progress import Progress

    with Progress() as bar:
        yield lambda share: bar.show(title, lambda: share)


def _report(settings: Settings, id: str) -> None:
    """The id goes to standard output, for scripts, and the rest to standard error."""
    table = TableStore(settings).describe(id)
    lines = [f"Stored {counted(table.rows, 'row')} in {settings.data_dir}.", *table.notes]
    for column in table.columns:
        missing = f", {column.missing:,} missing" if column.missing else ""
        lines += [f"  {column.name}: {column.type}{missing}", *(f"    {n}" for n in column.notes)]
        if column.ambiguity:
            lines.append(f"    {column.ambiguity}")
    lines.append(f"With the server running, open {settings.address}/?table={id}")
    for line in lines:
        print(printable(line), file=sys.stderr)
    print(id)
