"""Putting into words what was found in a file, what was left out, and what is still in doubt."""

from typing import Any

import numpy as np

from descent_lab.errors import Refusal
from descent_lab.notes import Note
from descent_lab.tables import cells as flag
from descent_lab.tables.cells import read_number
from descent_lab.tables.columns import ColumnFormat, Doubt, Evidence, Survey
from descent_lab.tables.dates import in_century, iso_text
from descent_lab.tables.description import DECIMALS, Column, Description, Options, listed, quoted
from descent_lab.tables.grid import Grid, Omissions
from descent_lab.tables.refusals import NO_TABLE
from descent_lab.tables.rows import Rows
from descent_lab.tables.tally import Tally

Preview = list[list[float | str | None]]


def describe(
    grid: Grid,
    options: Options,
    rows: Rows,
    survey: Survey,
    formats: list[ColumnFormat],
    tally: Tally,
    preview: Preview,
) -> Description:
    kinds = [format.kind for format in formats]
    labelled = sum(len(column.labels or ()) > 1 for column in survey.texts.values())
    if len(kinds) < 2 or not ({"number", "date"} & set(kinds) or labelled > 1):
        raise Refusal("file", NO_TABLE if rows.count else "The table has no rows of numbers.")
    columns = _columns(grid.column_names(), options, survey, formats, tally)
    for column, written in zip(columns, grid.names, strict=True):
        column.named = bool(written.strip())
    # A separator at the end of each line makes no column.
    while columns[-1].type == "empty" and not columns[-1].named:
        columns.pop()

    notes = grid.origin.notes + grid.notes
    left_out = sorted(rows.left_out.first, key=lambda row: row.line)
    if left_out:
        reasons = listed([f"line {r.line} ({r.reason})" for r in left_out], rows.left_out.count)
        notes.append(Note("lines_left_out", f"Left out {reasons}."))
    if rows.short.count:
        words = f"Too few cells on {_lines(rows.short)}: the last columns count as missing."
        notes.append(Note("short_rows", words))
    if rows.possible_totals.count:
        words = f"Kept {_lines(rows.possible_totals)} as data. Remove any that are totals."
        notes.append(Note("totals", words))
    return Description(
        rows=rows.count,
        columns=columns,
        notes=[*notes],
        preview=[row[: len(columns)] for row in preview],
        left_out=left_out,
        left_out_count=rows.left_out.count,
        **grid.origin.about | grid.about,
    )


def _lines(rows: Omissions) -> str:
    numbers = listed([str(row.line) for row in rows.first], rows.count)
    return f"line {numbers}" if rows.count == 1 else f"lines {numbers}"


def _columns(
    names: list[str], options: Options, survey: Survey, formats: list[ColumnFormat], tally: Tally
) -> list[Column]:
    places = {column: at for at, column in enumerate(tally.kept)}
    missing, far = tally.missing.tolist(), tally.far_codes()
    columns = []
    for number, (name, format) in enumerate(zip(names, formats, strict=True)):
        evidence, at = survey.texts.get(number), places.get(number)
        # Pydantic would copy the defaults, which takes a wide table longer than its numbers.
        about: dict[str, Any] = {"gaps": [], "notes": [], "choices": DECIMALS}
        if format.kind == "text" and evidence and evidence.labels is None:
            about["distinct"] = evidence.distinct
        elif at is not None:
            about |= {"missing": missing[at], "gaps": tally.gaps[at]}
            if format.kind == "number":
                about["labels"] = sorted(tally.few.get(at, ())) or None
                if evidence:
                    about["notes"] = _notes(quoted(name), format, evidence, survey.flags[number])
            elif format.kind == "date":
                about["earliest"] = iso_text(float(tally.low[at]))
                if evidence and evidence.short_years:
                    about["notes"] = [_note_of_years(quoted(name), format, evidence)]
            elif evidence and evidence.labels:
                about["labels"] = list(evidence.labels.values())
            if format.doubt and evidence:
                about |= _question(quoted(name), format.doubt, evidence)
            elif at in far:
                found = f"{quoted(name)} has {' and '.join(f'{code:g}' for code in far[at])}"
                found += f", far from its other values ({tally.low[at]:g} to {tally.high[at]:g})."
                if options.missing is None:
                    about |= _question_of_codes(found, far)
                else:
                    about["notes"].append(Note("far_values", f"{found} That is used as written."))
        columns.append(Column(name=name, type=format.kind, **about))
    return columns


def _notes(name: str, format: ColumnFormat, evidence: Evidence, flags: int) -> list[Note]:
    notes = []
    if unit := format.units[-1]:
        words = f"{name} is in {unit}: its numbers are used as written, without the unit."
        notes.append(Note("unit", words))
    for either, example in evidence.two_way.items():
        if format.thousands & either:
            words = f"In {name}, the mark in {quoted(example)} separates thousands."
            notes.append(Note("thousands", words))
    if flags & flag.POINT and flags & flag.COMMA:
        words = f"{name} mixes decimal points and decimal commas. Both are read."
        notes.append(Note("decimals", words))
    return notes


def _note_of_years(name: str, format: ColumnFormat, evidence: Evidence) -> str:
    years = in_century(np.array([*evidence.short_years]), format.century)
    span = f"{years.min()} to {years.max()}" if len(years) > 1 else years[0]
    return Note("years", f"The two-digit years of {name} are read as {span}.")


def _ambiguity(cause: str, setting: str) -> dict[str, Any]:
    return {"cause": cause, "ambiguity": f"{cause} Read the file again with {setting}."}


def _question(name: str, doubt: Doubt, evidence: Evidence) -> dict[str, Any]:
    if doubt.option == "decimal":
        small = read_number(doubt.example)
        assert small
        cause = (
            f"{name} can be read two ways: {quoted(doubt.example)} is {small.value:g} "
            f"if its mark is the decimal mark, or {small.value * 1000:.0f} if it marks thousands."
        )
        return _ambiguity(cause, "decimal set to “.” or “,”")
    cause = f"can be read two ways: {quoted(doubt.example)} may have its day or its month first."
    if evidence.only:
        day_first, month_first = (quoted(evidence.only[order]) for order in (False, True))
        cause = f"has the day first in {day_first}, but the month first in {month_first}."
    return {
        **_ambiguity(f"{name} {cause}", "dates set to day_first or month_first"),
        "option": "dates",
        "choices": ["day_first", "month_first"],
    }


def _question_of_codes(found: str, far: dict[int, list[float]]) -> dict[str, Any]:
    """One answer settles the whole file, so it names the codes of every column."""
    codes = ", ".join(f"{code:g}" for code in sorted({c for codes in far.values() for c in codes}))
    setting = f"missing set to “{codes}” if that means no value, or to “none” if it is a real one"
    return {**_ambiguity(found, setting), "option": "missing", "choices": [codes, "none"]}
