"""`descent-lab run`: an experiment, or a table to fit, from a file."""

import argparse
import codecs
import sys
from functools import partial
from pathlib import Path
from typing import Any

from descent_lab.cli.tables import add_reading_options, reading_options
from descent_lab.errors import Refusal

TABLE_OPTIONS = ("x", "y", "positive", "experiment")


def add_command(subparsers: Any) -> None:
    about = "run an experiment, or fit a table, and print the result"
    command = subparsers.add_parser("run", help=about, description=about)
    command.add_argument("file", help="an experiment as JSON (- for standard input), or a table")
    command.add_argument("--x", nargs="+", action="extend", metavar="COLUMN", help="the features")
    command.add_argument("--y", metavar="COLUMN", help="the column to predict")
    command.add_argument("--positive", metavar="LABEL", help="class 1, unless y is yes and no")
    command.add_argument("--model", choices=["linear", "logistic", "softmax", "network"])
    command.add_argument("--experiment", metavar="FILE", help="an experiment to run on the table")
    command.add_argument(
        "--format",
        choices=["json", "csv", "python"],
        help="print the result (the default), the traces, or a NumPy script that repeats the run",
    )
    command.add_argument("--plot", metavar="FILE", help="also write a recording to this HTML file")
    add_reading_options(command)
    command.set_defaults(handler=_run)


def _run(args: argparse.Namespace) -> None:
    from descent_lab.api.calls import descend_all
    from descent_lab.api.files import file_source
    from descent_lab.api.progress import Progress
    from descent_lab.api.rows import with_rows
    from descent_lab.experiment import loops
    from descent_lab.experiment.spec import Experiment, TableData
    from descent_lab.experiment.validation import validate

    loops.eager = True  # So that it gives the server's very digits.
    is_table = args.file != "-" and bool(args.x or args.y or _is_table(args.file))
    experiment = validate(Experiment, _fields(args, is_table))
    with Progress(sys.stderr.isatty()) as bar:
        if is_table:
            choose, options = partial(_choose_columns, args), reading_options(args)
            source = file_source(args.file, choose, args.positive, options, bar)
            experiment = with_rows(experiment, source)
        result = descend_all(experiment, bar, keep_stopped=False)
    if is_table:  # The result names the columns, as the server's does, and holds no rows.
        positive = args.positive or source.positive
        named = {"id": Path(args.file).name, "x": args.x, "y": args.y, "positive": positive}
        data = TableData.model_construct(**named)
        result.experiment = result.experiment.model_copy(update={"data": data})
    sys.stdout.buffer.write(result.export(args.format or "json"))
    if args.plot:
        try:
            Path(args.plot).write_bytes(result.export("html"))
        except OSError as error:
            raise Refusal("", f"{args.plot} cannot be written: {error.strerror}.") from None


def _fields(args: argparse.Namespace, is_table: bool) -> dict[str, Any]:
    for option in () if is_table else (*TABLE_OPTIONS, *reading_options(args)):
        if getattr(args, option):
            raise Refusal("", f"--{option} goes with a table, and this file is an experiment.")
    name = args.experiment if is_table else args.file
    fields = _read_experiment(name) if name else {}
    if is_table:
        fields.pop("data", None)
    if args.model and "model" in fields:
        raise Refusal("", "The experiment names a model already, so leave --model out.")
    return fields | {"model": {"kind": args.model}} if args.model else fields


def _is_table(name: str) -> bool:
    if not Path(name).is_file():  # A look at the start of a pipe would use that up.
        return False
    start = _read(name, 100).removeprefix(codecs.BOM_UTF8).lstrip()
    return start.startswith(b"[") or not (name.lower().endswith(".json") or start.startswith(b"{"))


def _read(name: str, size: int = -1) -> bytes:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise Refusal("", f"{name} cannot be read: {error.strerror}.") from None


def _read_experiment(name: str) -> dict[str, Any]:
    from descent_lab.experiment.validation import read_json

    experiment = read_json(_read(name))
    if not isinstance(experiment, dict):
        raise Refusal("", f"{name} should hold one JSON object.")
    return experiment


def _choose_columns(args: argparse.Namespace, names: list[str]) -> tuple[list[str], str]:
    """Settles `args.x` and `args.y`, given the table's columns."""
    if not (args.x or args.y) and len(names) == 2:
        args.x, args.y = names[:1], names[1]
    if not (args.x and args.y):
        raise Refusal("", f"Choose columns with --x and --y. The table has: {', '.join(names)}.")
    args.x = [part for name in args.x for part in ([name] if name in names else name.split(","))]
    return args.x, args.y
