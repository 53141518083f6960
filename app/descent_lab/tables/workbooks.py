"""Workbooks, of which `sheet_to_text.py` reads one sheet in a process of its own."""

import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from descent_lab.bounds import limit
from descent_lab.errors import Refusal, TooLarge
from descent_lab.notes import Note
from descent_lab.tables.archives import ZIP, start_of
from descent_lab.tables.description import listed, quoted
from descent_lab.tables.grid import Origin
from descent_lab.tables.lines import Text
from descent_lab.tables.refusals import FORMATS, check_unpacked, too_large

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
UNREADABLE = f"This file is damaged, locked or not a workbook. {FORMATS}"
# Half of the machine's, in pages of 4 KB. One cell in the far corner can ask for more than it has.
MEMORY = 2_048 * os.sysconf("SC_PHYS_PAGES") if sys.platform == "linux" else 1 << 36


def is_workbook(file: BinaryIO) -> bool:
    names = {member.filename for member in _zipped(file)}
    return start_of(file).startswith(OLD_EXCEL) or bool(names & {"[Content_Types].xml", "mimetype"})


def _zipped(file: BinaryIO) -> list[zipfile.ZipInfo]:
    if start_of(file).startswith(ZIP):
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
            return zipfile.ZipFile(file).infolist()
    return []


def sheet_as_text(file: BinaryIO, out: BinaryIO, wanted: str | None, origin: Origin) -> Text:
    check_unpacked("workbook", sum(member.file_size for member in _zipped(file)), "WORKBOOK_BYTES")
    file.seek(0)
    convert = _convert_here if sys.platform == "emscripten" else _convert_apart
    convert(file, out, (wanted or "")[:200], origin)
    sheet, sheets = origin.about["sheet"], origin.about["sheets"]
    if not sheet:
        raise Refusal("sheet", f"There is no sheet {quoted(wanted or '')}.")
    if len(sheets) > 1:
        words = f"Read the sheet {quoted(sheet)}, out of {listed([*map(quoted, sheets)])}."
        origin.notes.append(Note("sheet", words))
    return Text(out, "utf-8")


def _convert_here(file: BinaryIO, out: BinaryIO, wanted: str, origin: Origin) -> None:
    """A browser starts no process. It bounds the memory itself, and its worker can start again."""
    from python_calamine import CalamineError

    from descent_lab.tables.sheet_to_text import convert

    try:
        convert(file, out, wanted, origin.about.update)
    except CalamineError as error:
        if "cell limit" in str(error):
            raise too_large("workbook", limit("WORKBOOK_BYTES", MEMORY)) from error
        raise Refusal("file", UNREADABLE) from error


def _convert_apart(file: BinaryIO, out: BinaryIO, wanted: str, origin: Origin) -> None:
    memory = limit("UNPACKED_BYTES", MEMORY)
    program = [sys.executable, "-P", str(Path(__file__).with_name("sheet_to_text.py"))]
    arguments = [str(memory), json.dumps(wanted)]
    try:
        done = subprocess.run(
            program + arguments,
            input=file.read(limit("WORKBOOK_BYTES", -1)),
            stdout=out,
            stderr=subprocess.PIPE,
            timeout=limit("WORKBOOK_SECONDS", None),
        )
    except subprocess.TimeoutExpired as error:
        _take_report(error.stderr or b"", origin)
        message = "This workbook takes too long to read. Save the sheet as CSV."
        raise TooLarge("file", message) from error
    _take_report(done.stderr, origin)
    if done.returncode and re.search(rb"(?im)^(?!\{).*(memory|cell limit)", done.stderr):
        raise too_large("workbook", memory)
    if done.returncode:
        raise Refusal("file", UNREADABLE)


def _take_report(errors: bytes, origin: Origin) -> None:
    for line in re.findall(rb'(?m)^\{"sheet.*\}', errors):
        origin.about |= json.loads(line)
