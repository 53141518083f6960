"""The `descent-lab` command. Each subcommand imports what it needs, so that the rest start fast."""

import argparse
import atexit
import gc
import os
import sys


def main() -> None:
    # The server shares the cores out itself, and its matrices are too small to gain from more.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the libraries' objects for garbage, as they load and at exit, is a third of a run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    from pydantic import ValidationError

    from descent_lab.cli import run as run_command
    from descent_lab.cli import site as site_command
    from descent_lab.cli import tables as table_commands
    from descent_lab.errors import Refusal, printable

    parser = argparse.ArgumentParser("descent-lab", description="See how gradient descent works.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    command = commands.add_parser("serve", help="serve the page and the API")
    command.add_argument("--host", help="default: 127.0.0.1. Use 0.0.0.0 to let other devices in")
    command.add_argument("--port", type=int, help="default: 8000")
    command.set_defaults(handler=_serve)
    run_command.add_command(commands)
    site_command.add_command(commands)
    table_commands.add_commands(commands)

    args = parser.parse_args()
    try:
        args.handler(args)
        sys.stdout.flush()
    except Refusal as refusal:
        sys.exit("descent-lab: " + printable(str(refusal)))
    except ValidationError as error:
        first = error.errors()[0]
        sys.exit(f"descent-lab: the setting {first['loc'][0]} is wrong: {first['msg']}.")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # The reader has left, as `head` does. Python flushes again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def _serve(args: argparse.Namespace) -> None:
    from descent_lab.server.server import serve
    from descent_lab.settings import Settings

    given = {name: getattr(args, name) for name in ("host", "port")}
    serve(Settings(**{name: value for name, value in given.items() if value is not None}))
