"""Moments that are exact for any choice of columns, even when values are missing.

Rows are grouped by which columns they lack. The rows that a choice of columns can use are then a
union of groups, and the groups' moments merge into theirs.
"""

from collections.abc import Sequence
from dataclasses import asdict
from functools import reduce
from typing import Any

import numpy as np

from app.engine.arrays import Floats
from app.engine.moments import Moments

MOST_COLUMNS = 62  # A pattern is the bits of one integer.
MOST_PATTERNS = 128


class Patterns:
    def __init__(self, columns: list[int], wanted: bool = True) -> None:
        self._columns = columns
        # None once there are too many to keep. Moments then cost one pass over the chosen columns.
        self._groups: dict[int, Moments] | None = (
            {} if wanted and len(columns) <= MOST_COLUMNS else None
        )

    def add(self, columns: list[Floats]) -> None:
        if self._groups is None:
            return
        rows = np.array(columns).T
        missing = np.isnan(rows)
        parts = {0: rows}
        if missing.any():
            patterns = missing @ (1 << np.arange(len(columns)))
            found = np.unique(patterns).tolist()
            if len({*found, *self._groups}) > MOST_PATTERNS:
                self._groups = None
                return
            rows[missing] = 0
            parts = {pattern: rows[patterns == pattern] for pattern in found}
        for pattern, part in parts.items():
            moments, before = Moments.of(part), self._groups.get(pattern)
            self._groups[pattern] = before.merge(moments) if before else moments

    def moments(self, columns: Sequence[int]) -> Moments | None:
        """The moments of the rows that have all these columns, if they are known."""
        places = [self._columns.index(column) for column in columns]
        needed = sum(1 << place for place in set(places))
        usable = [group for lacks, group in (self._groups or {}).items() if not lacks & needed]
        return reduce(Moments.merge, (group.select(places) for group in usable)) if usable else None

    def dump(self) -> dict[str, Any]:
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
