"""Moments that are exact for any choice of columns, even when values are missing.

Rows are grouped by which columns they lack. The rows that a choice of columns can use are then a
union of groups, and the groups' moments merge into theirs.
"""

from collections.abc import Sequence
from dataclasses import asdict
from functools import reduce
from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.moments import Moments

MOST_COLUMNS = 62  # A pattern is the bits of one integer.
MOST_PATTERNS = 128
FEWEST_ROWS = 512  # The moments of fewer cost as much.


class Patterns:
    def __init__(self, columns: list[int], wanted: bool = True) -> None:
        self._columns = columns
        # None once there are too many to keep. Moments then cost one pass over the chosen columns.
        self._groups: dict[int, Moments] | None = (
            {} if wanted and len(columns) <= MOST_COLUMNS else None
        )
        self._waiting: dict[int, list[Floats]] = {}  # Rows by pattern, until enough have come.

    def add(self, columns: Floats) -> None:
        if self._groups is None:
            return
        rows = columns.copy().T
        missing = np.isnan(rows)
        parts = {0: rows}
        if missing.any():
            patterns = missing @ (1 << np.arange(len(columns)))
            order = np.argsort(patterns, kind="stable")
            starts = np.flatnonzero(np.diff(patterns[order], prepend=-1))
            found = patterns[order[starts]].tolist()
            if len({*found, *self._waiting}) > MOST_PATTERNS:
                self._groups, self._waiting = None, {}
                return
            rows[missing] = 0
            parts = {p: rows[at] for p, at in zip(found, np.split(order, starts[1:]), strict=True)}
        for pattern, part in parts.items():
            self._waiting.setdefault(pattern, []).append(part)
        self._merge(FEWEST_ROWS)

    def _merge(self, fewest: int) -> None:
        for pattern, parts in self._waiting.items():
            if self._groups is not None and sum(map(len, parts)) >= fewest:
                moments = Moments.of(parts[0] if len(parts) == 1 else np.concatenate(parts))
                before = self._groups.get(pattern)
                self._groups[pattern] = before.merge(moments) if before else moments
                parts.clear()

    def moments(self, columns: Sequence[int]) -> Moments | None:
        """The moments of the rows that have all these columns, if they are known."""
        places = [self._columns.index(column) for column in columns]
        needed = sum(1 << place for place in set(places))
        usable = [group for lacks, group in (self._groups or {}).items() if not lacks & needed]
        return reduce(Moments.merge, (group.select(places) for group in usable)) if usable else None

    def dump(self) -> dict[str, Any]:
        self._merge(1)
        groups = {
            str(pattern): {key: np.asarray(value).tolist() for key, value in asdict(group).items()}
            for pattern, group in (self._groups or {}).items()
        }
        return {"columns": self._columns, "groups": groups}

    @staticmethod
    def load(dumped: dict[str, Any]) -> "Patterns":
        patterns = Patterns(dumped["columns"])
        patterns._groups = {
            int(pattern): Moments(
                group["count"], *(np.array(group[key]) for key in ("mean", "factor", "low", "high"))
            )
            for pattern, group in dumped["groups"].items()
        }
        return patterns
