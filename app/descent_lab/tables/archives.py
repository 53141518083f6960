"""Unpacking compressed files, and one member of a zip or tar archive."""

import bz2
import gzip
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from itertools import islice
from typing import IO, Any, BinaryIO

from descent_lab import bounds
from descent_lab.bounds import limit
from descent_lab.errors import Refusal, StorageFailure, printable
from descent_lab.notes import Note
from descent_lab.tables.description import listed, quoted, shorten
from descent_lab.tables.grid import Origin
from descent_lab.tables.refusals import too_large

ZIP = b"PK\x03\x04"
MANY = 100_000_000
NESTED = "This is an archive inside an archive. Unpack it first."
_COMPRESSED: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^./]|~\$)")
_NO_DATA = re.compile(
    r"(?i)readme|licen[cs]e|metadata|\.(names|md|pdf|html?|docx?|png|jpe?g|py|r|ipynb)$"
)
# How the libraries report damage, a password, and a method that they lack.
_FAULTS = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)


def start_of(file: BinaryIO) -> bytes:
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    return start


def is_packed(file: BinaryIO) -> bool:
    start = start_of(file)
    return start.startswith(ZIP) or _is_tar(start) or any(re.match(m, start) for m in _COMPRESSED)


def _is_tar(start: bytes) -> bool:
    return start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257]


def unpack(file: BinaryIO, out: BinaryIO, wanted: str | None, origin: Origin) -> None:
    """Takes off one layer."""
    start = start_of(file)
    most = limit("UNPACKED_BYTES", shutil.disk_usage(tempfile.gettempdir()).free // 2)
    try:
        if start.startswith(ZIP):
            with zipfile.ZipFile(file) as zip:
                files = ((f.filename, f.file_size, f) for f in zip.infolist() if not f.is_dir())
                _copy(zip.open(_choose(files, wanted, origin)), out, most)
        elif _is_tar(start):
            with tarfile.open(fileobj=file, mode="r:") as tar:
                first = islice(tar, 10 * limit("PARTS", MANY))
                entries = ((f.name, f.size, f) for f in first if f.isfile())
                member = tar.extractfile(_choose(entries, wanted, origin))
                assert member
                _copy(member, out, most)
        else:
            opener = next(_COMPRESSED[magic] for magic in _COMPRESSED if re.match(magic, start))
            _copy(opener(file), out, most)
    except Refusal:
        raise
    except (*_FAULTS, zipfile.BadZipFile, tarfile.TarError) as error:
        message = "This archive or workbook is damaged, cut short, or locked with a password."
        raise Refusal("file", message) from error


def _choose(found: Iterable[tuple[str, int, Any]], wanted: str | None, origin: Origin) -> Any:
    """The member that is asked for, by name or number, or else the largest that may be data."""
    most = limit("PARTS", MANY)
    files = [*islice((f for f in found if not _CLUTTER.search(f[0])), most + 1)]
    if not 0 < len(files) <= most:
        raise Refusal("file", f"An archive must hold from 1 to {most:,} files.")
    if "members" in origin.about:
        if len(files) == 1:
            return files[0][2]
        raise Refusal("file", NESTED)
    names = [shorten(printable(name.removeprefix("./")), 300) for name, _, _ in files]
    origin.about["members"] = names
    if wanted:
        numbers = [str(at + 1) for at in range(len(names))]
        spellings = (names, [name.rpartition("/")[2] for name in names], numbers)
        at = next((s.index(wanted) for s in spellings if s.count(wanted) == 1), None)
        if at is None:
            raise Refusal("member", f"There is no member {quoted(wanted)}.")
    else:
        at = max(range(len(names)), key=lambda at: (not _NO_DATA.search(names[at]), files[at][1]))
    origin.about["member"] = names[at]
    if len(names) > 1:
        words = f"Read {quoted(names[at])}, out of {listed([*map(quoted, names)])}."
        origin.notes.append(Note("member", words))
    return files[at][2]


def _copy(packed: IO[bytes], out: BinaryIO, most: int) -> None:
    """The size that an archive declares may be a lie, so the bytes are counted."""
    with packed:
        while part := packed.read(bounds.MB):
            if out.tell() + len(part) > most:
                raise too_large("file", most)
            try:
                out.write(part)
            except OSError as error:
                raise StorageFailure("file", f"It cannot be unpacked: {error.strerror}.") from error
