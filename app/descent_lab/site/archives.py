"""Python for the browser, in compressed archives, since plain file servers compress nothing.

An archive is gzip around one line of JSON, which gives each file's size by its name, and then the
files. `static/site/pyodide.js` opens it.
"""

import gzip
import io
import json
import tarfile
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

from descent_lab.page import STATIC
from descent_lab.site.downloads import node_tool, run
from descent_lab.tables.held_store import packed_built_ins

Files = dict[str, bytes]
PACKAGE = Path(__file__).parents[1]
PYODIDE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"]
STANDARD_LIBRARY = "python_stdlib.zip"
PACKAGES = "/lib/python3.14/site-packages/"
OURS = PACKAGES + "descent_lab/"
ZIPPED = "/lib/python314.zip/"
UNUSED_FOLDERS = {"tests", "__pycache__", "f2py", "include", "_pyinstaller", "_examples", "v1"}
UNUSED_MODULES = ("_pyrepl/", "http/", "multiprocessing/", "unittest/", "wsgiref/", "xmlrpc/")
OTHER_HOSTS = ("static/", "vendor/", "cli/", "server/", "notebook/", "pytorch/")
SERVER_LIMITS = ("server/__init__.py", "server/limits.py")  # A browser starts from these.
UNUSED_SUFFIXES = {".pyi", ".a", ".pxd", ".h", ".c"}


def pack(files: Files) -> bytes:
    sizes = json.dumps({name: len(content) for name, content in files.items()})
    return gzip.compress(b"".join([sizes.encode(), b"\n", *files.values()]), 6, mtime=0)


def runtime(downloads: list[Path]) -> Files:
    """Pyodide's own files, and the wheels' by their places in its file system."""
    files: Files = {}
    for path in downloads:
        if path.suffix == ".whl":
            wheel = unzipped(path.read_bytes())
            files |= {PACKAGES + name: wheel[name] for name in filter(_is_used, wheel)}
            continue
        with tarfile.open(path) as tar:
            for name in [*PYODIDE, STANDARD_LIBRARY]:
                member = tar.extractfile(f"package/{name}")
                assert member
                files[name] = member.read()
    return files


def library() -> Files:
    """This very package, and its built-in tables."""
    files: Files = {}
    for path in sorted(PACKAGE.rglob("*.*")):
        name = path.relative_to(PACKAGE).as_posix()
        is_needed = name in SERVER_LIMITS or not name.startswith(OTHER_HOSTS)
        if is_needed and path.is_file() and _is_used(name):
            files[OURS + name] = path.read_bytes()
    for name in ("unpack.js", "vendor/fflate.js"):  # For the HTML files that it exports.
        files[f"{OURS}static/{name}"] = (STATIC / name).read_bytes()
    return files | {OURS + name: table for name, table in packed_built_ins().items()}


def compiled(files: Files) -> Files:
    """The bytecode of the modules that the worker imports, by the paths of their sources."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            path = Path(folder, name.lstrip("/"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        script = Path(__file__).with_name("bytecode.mjs")
        run([node_tool("node"), str(script), folder], "Node.js could not run Pyodide.")
        bytecode = unzipped(Path(folder, "bytecode.zip").read_bytes())
    return {f"/{name}": code for name, code in bytecode.items()}


def with_bytecode(files: Files, bytecode: Files) -> Files:
    """Bytecode takes its source's place, except in the library, which reads its own source."""
    result: Files = {}
    for name, content in files.items():
        if name == STANDARD_LIBRARY:
            modules = unzipped(content).items()
            inside = {ZIPPED + n: text for n, text in modules if not n.startswith(UNUSED_MODULES)}
            result[name] = _stored(with_bytecode(inside, bytecode))
        elif name not in bytecode:
            result[name] = content
        elif name.startswith(OURS):
            folder, module = name.removesuffix(".py").rsplit("/", 1)
            result[name] = content
            result[f"{folder}/__pycache__/{module}.cpython-314.pyc"] = bytecode[name]
        else:
            result[f"{name}c"] = bytecode[name]
    return result


def unzipped(content: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _stored(files: Files) -> bytes:
    """The standard library's zip file, uncompressed, since the whole archive is compressed."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name.removeprefix(ZIPPED)), content)
    return buffer.getvalue()


def _is_used(name: str) -> bool:
    path = PurePosixPath(name)
    is_unused = UNUSED_FOLDERS.intersection(path.parts) or path.suffix in UNUSED_SUFFIXES
    return not (is_unused or name.endswith("/"))
