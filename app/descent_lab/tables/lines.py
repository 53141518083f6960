"""A file's bytes as lines of text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple, TextIO

import chardet
import numpy as np

from descent_lab import bounds
from descent_lab.bounds import limit
from descent_lab.engine.arrays import Ints
from descent_lab.errors import Refusal
from descent_lab.tables.description import codec
from descent_lab.tables.records import CELL_LINES
from descent_lab.tables.refusals import FORMATS

DETECTED_BYTES = 1 << 17
# España is as likely as Espańa to the detector, but far more files are Western.
PRIOR: dict[str | None, float] = {"Windows-1252": 2.5}
SAMPLE_LINES, SAMPLE_CHARACTERS = 200, 1 << 16
COMMENT_LINES = 2_000  # As many comments and blank lines as this do not count towards a sample.
TAIL_CHARACTERS = 1 << 16  # The last chunk is no shorter, so that it has all the rows of totals.


def detect_encoding(file: BinaryIO) -> str:
    file.seek(0)
    start = file.read(DETECTED_BYTES)
    # Numbers and plain letters would drown the few words that tell code pages apart.
    words = [] if start.isascii() else re.findall(rb"[@-\xff]{2,}", start)
    guesses = chardet.detect_all(
        start if b"\0" in start else b" ".join(word for word in words if not word.isascii()),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        ignore_threshold=True,
        empty_input_encoding="utf-8" if start.isascii() else "windows-1252",  # Signs such as £.
    )
    name = max(guesses, key=lambda g: g["confidence"] * PRIOR.get(g["encoding"], 1))["encoding"]
    if name is None:
        raise Refusal("file", f"This file is not a table. {FORMATS}")
    return name.lower()


class Chunk(NamedTuple):
    text: bytes  # Whole lines as UTF-8, which do not end inside a quoted cell.
    lines: Ints  # Their numbers.
    share: float


class Text(NamedTuple):
    file: BinaryIO
    encoding: str

    @property
    def size(self) -> int:
        return self.file.seek(0, io.SEEK_END)

    @contextmanager
    def opened(self, line: int = 1) -> Iterator[TextIO]:
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, codec(self.encoding), errors="replace")
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            for _ in range(line - 1):
                if not next_line(text):
                    break
            yield text
        except UnicodeError as error:
            raise Refusal("encoding", f"This file is not {self.encoding} text.") from error
        finally:
            if not self.file.closed:
                text.detach()

    def sample(self, line: int = 1, end: int | None = None) -> tuple[list[str], bool]:
        """The first lines from `line` on, and whether they are all that come before `end`."""
        lines: list[str] = []
        counted = characters = 0
        with self.opened(line) as text:
            while counted < 10 or (counted < SAMPLE_LINES and characters < SAMPLE_CHARACTERS):
                if line + len(lines) == end or not (found := next_line(text)):
                    return lines, True
                lines.append(found.removesuffix("\n"))
                if found[0] not in "#%\n" or len(lines) > COMMENT_LINES or len(found) > 1_000:
                    counted, characters = counted + 1, characters + len(found)
        return lines, False

    def chunks(self, characters: int, line: int, end: int | None = None) -> Iterator[Chunk]:
        size = self.size
        with self.opened(line) as text:
            ahead = text.read(TAIL_CHARACTERS)
            while ahead:
                start = "".join([ahead, text.read(characters), next_line(text)])
                parts = [start.encode(errors="replace")]
                quotes = _count(parts[0], '"') if '"' in start else 0
                while (
                    quotes % 2 and len(parts) < CELL_LINES and sum(map(len, parts[1:])) < bounds.MB
                ):
                    parts.append(next_line(text).encode(errors="replace"))
                    quotes += parts[-1].count(b'"')
                if len(ahead := text.read(TAIL_CHARACTERS)) < TAIL_CHARACTERS:
                    parts.append(ahead.encode(errors="replace"))
                    ahead = ""
                chunk = b"".join(filter(None, parts))
                chunk += b"" if chunk.endswith(b"\n") else b"\n"
                count = _count(chunk, "\n")
                if end and line + count >= end:
                    count, ahead = end - line, ""
                    chunk = b"\n".join([*chunk.split(b"\n")[:count], b""])
                share = min(self.file.tell() / size, 0.999) if ahead else 1
                yield Chunk(chunk, np.arange(line, line + count), share)
                line += count


def next_line(text: TextIO) -> str:
    line = text.readline(most := limit("LINE_LENGTH", -1))
    if len(line) == most:
        raise Refusal("file", f"This file is not a table: a line is over {most:,} characters.")
    return line if line.isascii() else line.encode(errors="replace").decode()  # No lone surrogates.


def lines_of(text: TextIO) -> Iterator[str]:
    return iter(lambda: next_line(text), "")


def _count(text: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`, and it lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))
