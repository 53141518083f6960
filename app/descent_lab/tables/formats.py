"""Telling a file's format from its first bytes."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

from descent_lab.errors import Refusal
from descent_lab.notes import Note
from descent_lab.tables import archives
from descent_lab.tables.arff import arff_grid, is_arff
from descent_lab.tables.arrow import HAS_ARROW
from descent_lab.tables.description import Options
from descent_lab.tables.grid import Grid, Origin
from descent_lab.tables.json_records import json_grid
from descent_lab.tables.lines import Text, detect_encoding
from descent_lab.tables.records import SPACES
from descent_lab.tables.refusals import FORMATS, offering
from descent_lab.tables.text import text_grid
from descent_lab.tables.workbooks import is_workbook, sheet_as_text
from descent_lab.tables.wrapped import unwrap, wrapped_widths

LAYERS = 4  # Enough for a packed file in a packed archive.


@contextmanager
def open_grid(file: BinaryIO, options: Options) -> Iterator[Grid]:
    origin, grid = Origin(), None
    with ExitStack() as stack:

        def scratch() -> BinaryIO:
            return stack.enter_context(tempfile.TemporaryFile())

        try:
            layers = 0
            while archives.is_packed(file) and not is_workbook(file):
                if (layers := layers + 1) > LAYERS:
                    raise Refusal("file", archives.NESTED)
                archives.unpack(file, file := scratch(), options.member, origin)
            if is_workbook(file):
                text = sheet_as_text(file, scratch(), options.sheet, origin)
                grid = text_grid(text, options, ",")
            elif archives.start_of(file).startswith(b"PAR1"):
                grid = _parquet_grid(file)
            else:
                grid = _text_grid(file, scratch, options, origin)
            grid.origin = origin
            yield grid
        except Refusal as refusal:
            if grid and "tables" in grid.about:
                refusal = offering(refusal, "table", grid.about["tables"], None)
            for option in ("sheet", "member"):
                if choices := origin.about.get(f"{option}s"):
                    refusal = offering(refusal, option, choices, origin.about.get(option))
            raise refusal from None


def _parquet_grid(file: BinaryIO) -> Grid:
    if not HAS_ARROW:
        raise Refusal("file", "Parquet cannot be read in a browser. Save the table as CSV.")
    from descent_lab.tables.parquet import parquet_grid

    return parquet_grid(file)


def _text_grid(
    file: BinaryIO, scratch: Callable[[], BinaryIO], options: Options, origin: Origin
) -> Grid:
    text = Text(file, options.encoding or detect_encoding(file))
    origin.about["encoding"] = text.encoding
    if not options.encoding and not text.encoding.startswith(("utf", "ascii")):
        origin.notes.append(
            Note(
                "encoding",
                f"The file is not Unicode, and is read as {text.encoding}. "
                "If its words look wrong, set the encoding.",
            )
        )
    with text.opened() as opened:
        start = opened.read(1_000)
    if re.match(r'(\s|(//|#|```).*\n)*+(\{\s*"|\[\s*[{\[])', start):
        return json_grid(text)
    if re.match(r"(?i)\s*(<(!doctype|\?xml|html|table|svg)\b|%PDF)", start):
        raise Refusal("file", f"This file is a document, not a table. {FORMATS}")
    lines, _ = text.sample()
    if is_arff(lines):
        return arff_grid(text, scratch())
    if widths := wrapped_widths(lines):
        words = f"Each row is written on {len(widths)} lines, which are read as one."
        origin.notes.append(Note("wrapped", words))
        return text_grid(unwrap(text, widths, scratch()), options, SPACES)
    return text_grid(text, options)
