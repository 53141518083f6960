"""Weka's ARFF files, which are rewritten line for line as CSV."""

import re
from typing import BinaryIO

from descent_lab.errors import Refusal
from descent_lab.tables.description import DateOrder, Options
from descent_lab.tables.grid import Grid
from descent_lab.tables.lines import Text, lines_of
from descent_lab.tables.refusals import check_unpacked, check_width
from descent_lab.tables.stacked import Part
from descent_lab.tables.text import table_grid

_VALUE = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[^\s,{}]+""")
_NOT_CSV = re.compile(r"['%{\\\t ]")


def is_arff(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip()[:1] not in ("", "%")), "")
    return bool(re.match(r"(?i)\s*@(relation|attribute)\b", first))


def arff_grid(text: Text, out: BinaryIO) -> Grid:
    names: list[str] = []
    zeros: list[str] = []  # What a sparse row means by leaving a value out.
    orders: dict[int, DateOrder] = {}
    with text.opened() as opened:
        lines = lines_of(opened)
        for number, line in enumerate(lines, 1):  # noqa: B007
            keyword, *values = _values(line) or ['""']
            if keyword.lower() == '"@data"':
                break
            if keyword.lower() == '"@attribute"' and len(values) > 1:
                if order := _date_order(values[1:]):
                    orders[len(names)] = order
                names.append(values[0])
                zeros.append(values[1] if "{" in _VALUE.sub("", line) else "0")
                check_width(len(names))
            out.write(b"\n")
        else:
            raise Refusal("file", "This ARFF file has no @data line.")
        if not names:
            raise Refusal("file", "This ARFF file has no @attribute lines.")
        out.write(",".join(names).encode(errors="replace") + b"\n")
        for line in lines:
            if _NOT_CSV.search(line):
                values = _values(line)
                if line.lstrip().startswith("{"):
                    given = dict(zip(values[::2], values[1::2], strict=False))
                    values = [given.get(f'"{at}"', zero) for at, zero in enumerate(zeros)]
                    check_unpacked("sparse ARFF file", out.tell())
                line = (
                    ",".join(values[: len(names) if line.rstrip().endswith("}") else None]) + "\n"
                )
            out.write(line.encode(errors="replace"))
    grid = table_grid(Text(out, "utf-8"), Options(header=number), ",", [Part(1)], ".")
    grid.about["header_line"] = None
    grid.date_orders = orders
    return grid


def _date_order(type: list[str]) -> DateOrder | None:
    """What a type such as `date "dd/MM/yyyy"` puts first."""
    if len(type) < 2 or type[0].lower() != '"date"':
        return None
    if type[1].startswith('"d'):
        return "day_first"
    return "month_first" if type[1].startswith('"M') else None


def _values(line: str) -> list[str]:
    """The values of a line up to any comment, each quoted as in CSV."""
    found = [value for value in _VALUE.findall(line) if value[0] != "%"]
    bare = [re.sub(r"\\(.)", r"\1", v[1:-1]) if v[0] in "'\"" else v for v in found]
    return ['"' + value.replace('"', '""') + '"' for value in bare]
