"""Some columns of a stored table, as a source of rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from descent_lab.bounds import limit
from descent_lab.data.source import Feature, Source
from descent_lab.engine.arrays import Floats
from descent_lab.engine.moments import Moments
from descent_lab.errors import Refusal
from descent_lab.jobs import Job
from descent_lab.notes import Note
from descent_lab.tables.cells import label_key
from descent_lab.tables.coding import (
    Classes,
    Coding,
    EveryClass,
    Indicators,
    Positive,
    feature_coding,
    no_positive,
    target_coding,
)
from descent_lab.tables.description import Column, counted, listed, quoted
from descent_lab.tables.table_file import Damaged
from descent_lab.tables.tiles import Table, Tiles, tile_of


def select(table: Table, x: Sequence[str], y: str, positive: Positive) -> Job["Selection"]:
    described = table.description
    places = [_find(described.columns, name, "data.x") for name in x]
    places.append(_find(described.columns, y, "data.y"))
    *inputs, target = chosen = [described.columns[at] for at in places]
    codings = [feature_coding(column, table) for column in inputs]
    codings.append(target_coding(target, table, positive))

    pages, stored_moments = table.pages(places), table.patterns.moments(places)
    rows = described.rows
    notes = [note for of in (described, *chosen) for note in map(Note, of.note_codes, of.notes)]
    if any(column.missing for column in chosen):
        if stored_moments and not any(isinstance(c, Indicators | EveryClass) for c in codings):
            rows = stored_moments.count
        else:
            rows, codings = yield from _count_complete(pages, codings)
        notes.append(_gaps_note(chosen, described.rows - rows))
    return Selection(pages, codings, rows, stored_moments, notes)


class Selection(Source):
    """It is kept with every problem on it, so it holds nothing of the table's other columns."""

    def __init__(
        self,
        pages: Tiles,
        codings: list[Coding],
        rows: int,
        stored_moments: Moments | None,
        notes: list[Note],
    ) -> None:
        self._pages, self._codings, self.rows = pages, codings, rows
        self.x_names = [feature.name for feature in self.features]
        self._check_width()
        target = codings[-1]
        self.y_name = target.name
        self.classes = target.classes if isinstance(target, Classes | EveryClass) else None
        self.positive = target.positive if isinstance(target, Classes) else None
        self.notes = list(dict.fromkeys([*notes, *(note for c in codings for note in c.notes)]))
        if any(feature.label is not None for feature in self.features):
            # Labels make rows wider than they are stored, and a block of them must stay small.
            self._pages = pages.cut(tile_of(len(self.x_names) + 1))
        self.tiles = self._pages.tiles
        self._moments = self._coded(stored_moments) if stored_moments else None

    @property
    def features(self) -> list[Feature]:
        return [feature for coding in self._codings[:-1] for feature in coding.features]

    @property
    def nbytes(self) -> int:
        moments = 2 * 8 * (len(self.x_names) + 64) ** 2
        words = 4 * sum(map(len, [*self.notes, *self.x_names]))
        return self._pages.nbytes + moments + words

    def need_positive(self) -> None:
        if isinstance(target := self._codings[-1], EveryClass):
            raise no_positive(target.name, list(target.labels.values()))

    def read(self, tiles: Sequence[int]) -> Floats:
        most = min(sum(map(self._pages.rows_in, tiles)), self.rows)
        rows, end = np.empty((most, len(self.x_names) + 1)), 0
        for columns in _complete_rows(self._pages, tiles, self.rows < self._pages.rows):
            part, at = rows[end : (end := end + len(columns[0]))], 0
            if end > most:  # Version 1 has no checksum that would have shown it.
                raise Damaged
            for coding, stored in zip(self._codings, columns, strict=True):
                coding.write(stored, part[:, at : (at := at + len(coding.features))])
        return rows[:end]

    def gather_moments(self) -> Job[Moments]:
        self._moments = self._moments or (yield from self.read_moments())
        return self._moments

    def _coded(self, stored: Moments) -> Moments | None:
        """The moments of the rows, where they follow from those of the stored columns."""
        scalings = [coding.scaling for coding in self._codings if coding.scaling]
        if len(scalings) < len(self._codings):
            return None
        moments = stored.rescale(*np.transpose(scalings))
        low, high = np.sort([moments.low, moments.high], axis=0)
        return replace(moments, low=low, high=high)

    def _check_width(self) -> None:
        if not self.x_names:
            name = quoted(self._codings[0].name)
            raise Refusal("data.x", f"{name} has the same label in every row that can be used.")
        if len(self.x_names) > (most := limit("FEATURES")):
            widths = Counter(feature.column for feature in self.features).most_common()
            counts = [f"{quoted(name)} gives {width}" for name, width in widths if width > 1]
            message = (
                f"These columns make {len(self.x_names):,} features, and the limit is "
                f"{most}. Text gives one for each label but the first: {listed(counts)}."
            )
            raise Refusal("data.x", message)


def _complete_rows(pages: Tiles, tiles: Sequence[int], has_gaps: bool) -> Iterator[list[Floats]]:
    """Each tile's stored columns, without the rows that have a gap."""
    for columns in pages.read(tiles):
        if has_gaps:
            # Values are bounded, so a sum is NaN only if a term is.
            whole = np.flatnonzero(~np.isnan(reduce(np.add, columns)))
            columns = [column[whole] for column in columns]
        yield columns


def _count_complete(pages: Tiles, codings: list[Coding]) -> Job[tuple[int, list[Coding]]]:
    """Count the rows without a gap, and drop the labels that none of them has."""
    texts = {at: c for at, c in enumerate(codings) if isinstance(c, Indicators | EveryClass)}
    rows, seen = 0, {at: set[float]() for at in texts}
    for tile in range(pages.tiles):
        (columns,) = _complete_rows(pages, [tile], True)  # The file is closed between slices.
        rows += len(columns[0])
        for at, codes in seen.items():
            if len(codes) < len(texts[at].labels):
                codes.update(np.unique(columns[at]).tolist())
        yield None
    if not rows:
        raise Refusal("data.x", "No row has a value in every one of the chosen columns.")
    return rows, [texts[at].only(seen[at]) if at in texts else c for at, c in enumerate(codings)]


def _find(columns: list[Column], name: str, field: str) -> int:
    names = [column.name for column in columns]
    if name in names:
        return names.index(name)
    alike = [at for at, other in enumerate(names) if label_key(other) == label_key(name)]
    if len(alike) == 1:
        return alike[0]
    message = f"There is no column {quoted(name)}. The table has {listed([*map(quoted, names)])}."
    raise Refusal(field, message)


def _gaps_note(columns: list[Column], count: int) -> Note:
    names = " or ".join(dict.fromkeys(quoted(column.name) for column in columns if column.missing))
    gaps = {gap.line: gap.text for column in columns for gap in column.gaps}
    lines = [f"{at} ({quoted(text)})" if text else str(at) for at, text in sorted(gaps.items())]
    return Note(
        "gaps",
        f"Left out {counted(count, 'row')} with no usable value for {names}: "
        f"{'line' if count == 1 else 'lines'} {listed(lines, count)}.",
    )
