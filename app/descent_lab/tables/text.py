"""Tables of text, such as CSV."""

from itertools import chain

from descent_lab import bounds
from descent_lab.errors import Refusal
from descent_lab.notes import Note
from descent_lab.tables.chunks import Parser
from descent_lab.tables.description import Decimal, Options, quoted
from descent_lab.tables.grid import THREADS, Batches, Grid, Omissions, Plan, read_ahead
from descent_lab.tables.layout import Layout, find_delimiter, find_layout
from descent_lab.tables.lines import Text, next_line
from descent_lab.tables.records import is_number, records
from descent_lab.tables.refusals import offering
from descent_lab.tables.stacked import Part, find_tables, unusual_records

# Spreadsheets save semicolons where the comma is the decimal mark.
_USUAL_MARKS: dict[str, Decimal] = {",": ".", ";": ","}


def text_grid(text: Text, options: Options, delimiter: str | None = None) -> Grid:
    named = options.header_line
    lines, whole = text.sample(named or 1)
    if named and not (lines and lines[0].strip(' \t,;|"')):
        raise Refusal("header", f"Line {named} is blank, or is past the end of the file.")
    if not any(map(str.strip, lines)):
        raise Refusal("file", "The file is empty.")
    separator = delimiter or find_delimiter(lines)
    mark = None if delimiter else _USUAL_MARKS.get(separator)

    def all_tables() -> list[Part]:
        chunks = text.chunks(bounds.MB, 1)
        rows = (unusual_records(c.text.decode(), int(c.lines[0]), separator) for c in chunks)
        return find_tables(chain.from_iterable(rows), separator, named)

    def first_table() -> Grid | None:
        tables = all_tables()
        return table_grid(text, options, separator, tables, mark) if len(tables) > 1 else None

    tables = find_tables(records(lines, separator), separator)
    if named or options.table is not None or (len(tables) > 1 and not whole):
        return table_grid(text, options, separator, all_tables(), mark)
    grid = table_grid(text, options, separator, tables, mark)
    if not whole:  # Only a file whose rows are interrupted is worth a search for more tables.
        grid.first_table = first_table
    return grid


def table_grid(
    text: Text, options: Options, delimiter: str, tables: list[Part], mark: Decimal | None
) -> Grid:
    named = options.header_line
    titles = [table.title() for table in tables]
    number, joined = options.table or 1, options.table == 0
    if named:  # The table is that of the first row below the names.
        number = 1 + sum(table.start <= named + 1 for table in tables[1:])
    try:
        if number > len(tables):
            raise Refusal("table", f"There is no table {number}.")
        start = named or tables[number - 1].start
        end = tables[number].start if number < len(tables) and not joined else None
        lines, _ = text.sample(start, end)
        layout = find_layout([*records(lines, delimiter, start)], options, delimiter)
    except Refusal as refusal:
        if len(tables) > 1 or refusal.field == "table":
            raise offering(refusal, "table", titles, None) from None
        raise
    width = len(layout.names)

    def batches(plan: Plan) -> Batches:
        # Arrow pays for each column of each chunk, so a wide table takes larger ones.
        characters = min(max(2 * bounds.MB, width << 14), 8 * bounds.MB, text.size // THREADS)
        yield from read_ahead(Parser(layout, plan), text.chunks(characters, layout.first_line, end))

    rows = text.size * len(lines) // max(len("\n".join(lines).encode(errors="replace")), 1)
    expected = min(rows * len(layout.numeric) * 8, text.size * 4)  # A number takes two characters.
    cells = [(row.cells + [""] * width)[:width] for row in layout.data]
    grid = Grid(layout.names, batches, expected if len(tables) == 1 else 0)
    grid.sample, grid.mark = [*map(list, zip(*cells, strict=True))], mark
    grid.numeric = set(layout.numeric)
    grid.above = _above(text, layout, tables[number - 1].start if number > 1 else 1)
    grid.about["header_line"] = layout.header_line
    if len(tables) > 1:
        grid.about |= {"table": 0 if joined else number, "tables": titles}
    if len(tables) > 1 and not joined:
        lines_read = f"lines {start} to {end - 1}" if end else f"from line {start}"
        words = f"The file has {len(tables)} tables. Read table {number}, "
        words += f"{quoted(titles[number - 1])} ({lines_read}). "
        words += "You can choose another table, or all as one (table 0)."
        grid.notes.append(Note("table", words))
    if options.header is None and any(map(is_number, layout.names)):
        grid.notes.append(
            Note(
                "header",
                f"Line {layout.header_line} is taken as column names, though it holds numbers. "
                "If it is data, set header to false.",
            )
        )
    return grid


def _above(text: Text, layout: Layout, start: int) -> Omissions:
    above, header = Omissions(), layout.header_line or layout.first_line
    with text.opened(start) as lines:
        for number in range(start, layout.first_line):
            line = next_line(lines).strip(layout.delimiter + ' \t\n"')
            if line and not header <= number <= header + "".join(layout.names).count("\n"):
                above.add(number, "above the table" if number < header else "no numbers", line)
    return above
