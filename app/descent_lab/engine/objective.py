"""The cost J(θ) and its derivatives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats, largest_eigenvalue
from descent_lab.engine.losses import Loss, half_square
from descent_lab.engine.model import Model
from descent_lab.engine.moments import Moments
from descent_lab.jobs import SLICE, Job


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    """A height over θ, plus a penalty. `thetas` has a row for each θ, and `theta` may."""

    model: Model
    l2: float = field(default=0, kw_only=True)
    l1: float = field(default=0, kw_only=True)
    is_least_squares = False
    has_kinks = has_straight_sides = False  # As its loss has, whatever its penalty.

    @abstractmethod
    def heights(self, thetas: Floats) -> Floats:
        """J without the penalty."""

    @abstractmethod
    def slope(self, theta: Floats, rows: Any) -> Floats:
        """The gradient of that, on these rows or, with None, on all."""

    @property
    def penalized(self) -> Floats:
        return self.model.penalized

    @property
    def at_once(self) -> int:
        """How many examples to work on together, so that they stay in the processor's cache."""
        return max(1, min(1 << 15, int(2e6 / self.model.effort)))

    @np.errstate(all="ignore")
    def costs(self, thetas: Floats) -> Floats:
        return self.heights(thetas) + self.penalties(thetas)

    def cost(self, theta: Floats) -> float:
        return float(self.costs(theta[None])[0])

    def penalties(self, thetas: Floats) -> Any:
        if not (self.l1 or self.l2):
            return 0.0
        weights = np.abs(thetas) * self.penalized
        return (weights * (self.l1 + self.l2 / 2 * weights)).sum(axis=-1)

    def gradient(self, theta: Floats, rows: Floats | None = None) -> Floats:
        """∇J, with an L2 penalty but not an L1 one, which has kinks."""
        slope = self.slope(theta, rows)
        return slope + self.l2 * self.penalized * theta if self.l2 else slope

    def subgradient(self, theta: Floats) -> Floats:
        """∇J with an L1 penalty's slope too, which counts as zero at a kink."""
        return self.gradient(theta) + self.l1 * self.penalized * np.sign(theta)

    @np.errstate(all="ignore")
    def hessian(self, theta: Floats, rows: Floats | None = None) -> Floats:
        """The curvature of J, from the gradients nearby."""
        size, lengths = theta.shape[-1], 1e-5 * np.maximum(np.abs(theta), 0.1)[..., None]
        around = theta[..., None, :] + np.stack([lengths * np.eye(size), -lengths * np.eye(size)])
        ahead, behind = self.gradient(around.reshape(-1, size), rows).reshape(around.shape)
        columns = (ahead - behind) / (2 * lengths)
        return (columns + columns.swapaxes(-1, -2)) / 2

    def curvature(self, theta: Floats) -> tuple[float, float, float]:
        """Bounds on the Hessian's largest eigenvalue, on its trace, and on any one example's."""
        return self.l2, 0, self.l2


@dataclass(frozen=True, eq=False)
class MeanLoss(Objective):
    """The mean loss of a model over `rows`. Least squares needs only the rows' `moments`."""

    loss: Loss
    rows: Floats = field(repr=False)
    moments: Moments | None = None
    # If `rows` is a sample: a plane, a + b·θ, that makes up the difference at the optimum.
    correction: tuple[float, Floats] | None = None

    @property
    def is_least_squares(self) -> bool:  # type: ignore[override]
        return self.model.is_linear and self.loss.value is half_square

    @property
    def has_kinks(self) -> bool:  # type: ignore[override]
        return self.loss.has_kinks

    @property
    def has_straight_sides(self) -> bool:  # type: ignore[override]
        return self.loss.has_straight_sides

    @cached_property
    def squares(self) -> tuple[Floats, Floats]:
        """A small A and b for which a linear model's mean (h − y)² is ‖Aθ − b‖²."""
        assert self.moments
        table = np.vstack([self.moments.mean, self.moments.factor / np.sqrt(self.moments.count)])
        ones = np.eye(len(table), int(self.model.intercept))
        return np.hstack([ones, table[:, :-1]]), table[:, -1].copy()

    @np.errstate(all="ignore")
    def outputs(self, rows: Floats, theta: Floats) -> Floats:
        """h(x) for each row."""
        return self.model.predict(theta, rows[:, :-1])

    @np.errstate(all="ignore")
    def heights(self, thetas: Floats) -> Floats:
        if self.moments and self.is_least_squares:
            a, b = self.squares
            # One small product for each θ, so that it is rounded the same whatever comes with it.
            errors = (a @ thetas[:, :, None])[:, :, 0] - b
            return self.loss.weight / 2 * np.einsum("ti,ti->t", errors, errors)
        totals = np.zeros(len(thetas))
        # A linear model is so quick that the page faults of larger arrays would double its time.
        pairs = min(self.at_once, 1 << 13) if self.model.is_linear else self.at_once
        for rows, some in self._pieces(len(thetas), pairs):
            h = self.model.predict(thetas[some], rows[:, :-1])
            totals[some] += self.loss.value(h, rows[:, -1].copy()).sum(axis=1)
        means = self.loss.weight * totals / len(self.rows)
        if self.correction:
            return means + self.correction[0] + (thetas * self.correction[1]).sum(axis=1)
        return means

    def slope(self, theta: Floats, rows: Floats | None) -> Floats:
        model, loss = self.model, self.loss
        if rows is None:
            return self._slope_on_all(theta.reshape(-1, model.size)).reshape(theta.shape)
        if theta.ndim > 1 and not model.stacks:
            return np.array([self.slope(one, rows) for one in theta])
        g = model.gradient(theta, rows[..., :-1], rows[..., -1], loss.slope)
        return g if loss.weight == 1 else loss.weight * g

    @np.errstate(all="ignore")
    def _slope_on_all(self, thetas: Floats) -> Floats:
        if self.moments and self.is_least_squares:
            a, b = self.squares
            return self.loss.weight * (thetas @ a.T - b) @ a
        total = np.zeros(thetas.shape)
        for rows, some in self._pieces(len(thetas), self.at_once):
            total[some] += len(rows) * self.slope(thetas[some], rows)
        return total / len(self.rows) + (self.correction[1] if self.correction else 0)

    def _pieces(self, thetas: int, pairs: int) -> Iterator[tuple[Floats, slice]]:
        """Every row with every θ. As many θ go together as make about this many pairs."""
        rows, together = self.rows, max(1, pairs // len(self.rows))
        for first in range(0, len(rows), self.at_once):
            for at in range(0, thetas, together):
                yield rows[first : first + self.at_once], slice(at, at + together)

    @np.errstate(all="ignore")
    def example_gradients(self, rows: Floats, theta: Floats) -> Floats:
        """The gradient of each row's own loss, without the penalty."""
        each = self.model.example_gradients(theta, rows[:, :-1], rows[:, -1], self.loss.slope)
        return self.loss.weight * each

    def hessian(self, theta: Floats, rows: Floats | None = None) -> Floats:
        if self.moments and self.is_least_squares:  # The moments stand for every row.
            exact: Floats | None = self.squares[0].T @ self.squares[0]
        else:
            table = self.rows if rows is None else rows
            exact = self.model.hessian(theta, table[:, :-1], table[:, -1], self.loss)
        if exact is None:
            return super().hessian(theta, rows)
        return self.loss.weight * exact + np.diag(self.l2 * self.penalized)

    @np.errstate(all="ignore")
    def curvature(self, theta: Floats) -> tuple[float, float, float]:
        root, largest = self.model.sensitivity(self, theta)
        gram = root.T @ root if root.shape[1] <= root.shape[0] else root @ root.T
        most = self.loss.weight * self.loss.sharpest
        steepest = most * largest_eigenvalue(gram) + self.l2
        return steepest, most * gram.trace(), most * largest + self.l2

    def over(self, rows: Floats) -> "MeanLoss":
        """The cost that these rows alone would have."""
        return replace(self, rows=rows, moments=None, correction=None)


def in_blocks(rows: Floats, effort: float) -> Iterator[Floats]:
    """Views of the rows that each take part of a slice, if one row takes these nanoseconds."""
    size = int(SLICE / 4 / (50 + effort)) + 1
    return (rows[at : at + size] for at in range(0, len(rows), size))


def mean_over(blocks: Iterable[Floats], mean: Callable[[Floats], Any]) -> Job[Any]:
    """The mean over all rows of something whose `mean` over one block is known."""
    total, count = 0, 0
    for rows in blocks:
        if len(rows):
            with np.errstate(all="ignore"):
                total, count = total + len(rows) * mean(rows), count + len(rows)
        yield None
    return total / count
