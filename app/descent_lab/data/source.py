"""What every source of rows offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from descent_lab.engine.arrays import Floats
from descent_lab.engine.moments import Moments
from descent_lab.jobs import Job, complete


@dataclass(frozen=True)
class Feature:
    """Where a feature comes from. A text column gives several."""

    name: str
    column: str
    label: str | None = None  # It is 1 in the rows that have this label, and otherwise 0.
    baseline: str | None = None  # The column's label that has no feature.
    origin: str | None = None  # It counts days since this ISO date.


class Source(ABC):
    """Rows of finite numbers, features first and y last, cut into consecutive tiles.

    A tile is the least that can be read on its own. Data too large to hold is streamed in blocks
    of `TILES_PER_BLOCK` tiles, so a tile should have about `tile_rows(width)` rows.
    """

    rows: int
    tiles: int
    x_names: list[str]
    y_name: str
    classes: tuple[str, ...] | None = None  # The names of y = 0, 1, …, if y had labels.
    positive: str | None = None  # The label of class 1, if it has been singled out.
    numbers_are_classes = False  # y is known to name things, as a digit does, and not to measure.
    notes: Sequence[str] = ()  # What a user should know, such as rows that were left out.
    exact_moments = True
    held_cells: int | None = None  # The most numbers to hold, where that is not the usual limit.

    @property
    def features(self) -> list[Feature]:
        return [Feature(name, name) for name in self.x_names]

    @property
    def nbytes(self) -> int:
        """The memory that it holds between reads."""
        return 0

    def need_positive(self) -> None:
        """Refuse labels of which none is class 1. Only a model for several classes takes those."""
        return

    @abstractmethod
    def read(self, tiles: Sequence[int]) -> Floats:
        """The rows of these tiles, in this order, as a new C-ordered array. Thread-safe."""

    def moments(self) -> Moments:
        return complete(self.gather_moments())

    def gather_moments(self) -> Job[Moments]:
        """The moments of all rows. A source may know a quicker way than to read them."""
        return self.read_moments()

    def read_moments(self) -> Job[Moments]:
        """The moments, from a pass over every tile."""
        total: Moments | None = None
        for tile in range(self.tiles):
            if len(rows := self.read([tile])):
                part = yield from Moments.gather(rows)
                total = total.merge(part) if total else part
            yield None
        assert total
        return total


TILES_PER_BLOCK = 32


def numbered_names(features: int) -> list[str]:
    return ["x"] if features == 1 else [f"x{j + 1}" for j in range(features)]


def tile_rows(width: int) -> int:
    """Rows in a tile of `width` columns: a power of two, and fewer as the rows get wider."""
    return max(512, 1 << min(15, (98_304 // width).bit_length() - 1))
