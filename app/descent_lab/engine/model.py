"""What a model is. Each kind is one file in `models/`, with a `Model` and a `ModelSpec`."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.losses import LOSSES, Loss, Slope, class_errors, one
from descent_lab.engine.moments import Moments
from descent_lab.fields import Strict
from descent_lab.jobs import Job

if TYPE_CHECKING:
    from descent_lab.engine.objective import MeanLoss
    from descent_lab.engine.optimum import Minimum, Twin

TOO_MANY_PARAMETERS = "This has {amount:,} parameters. The limit is {most:,}."


class ModelSpec(Strict):
    """The fields that choose a model in an experiment. A subclass's docstring is its formula."""

    kind: str
    title: ClassVar[str]
    about: ClassVar[str]
    place: ClassVar[int] = 50  # In the catalog.
    costs: ClassVar[tuple[str, ...]] = tuple(LOSSES)
    has_data: ClassVar[bool] = True
    can_standardize: ClassVar[bool] = True
    zero_and_one_are_classes: ClassVar[bool] = True  # A y with labels always is.
    # With so many classes or more, `for_classes` makes the model. None if it only takes two.
    softmax_from: ClassVar[int | None] = None

    @property
    def powers(self) -> int:
        """The highest degree of the features' products that it is given."""
        return 1

    def build(self, features: list[str]) -> Model:
        raise NotImplementedError

    def for_classes(self, features: list[str], classes: int) -> Model:
        """The model with an output for each class."""
        raise NotImplementedError


class Model:
    """A subclass needs only `predict` and `gradient`. The rest lets it know itself better."""

    is_linear = False  # h is `basis(x)` times θ, so J is one bowl and has an `optimum`.
    is_arbitrary = False  # A user wrote it, so J may have holes, and may curve in any way.
    has_few_minima = True
    outputs = 1  # If there are more, they are h's last axis, and each is a class's score.
    layers: tuple[int, ...] = ()  # If θ is layers of weights: the inputs, then each one's units.
    intercept = False  # θ0 is added to h.
    can_centre = True  # Shifting x changes nothing that θ cannot undo.
    stacks = False  # `gradient` also takes a row of θ, and a table of x, for each of many runs.
    usual_steps, usual_points = 100_000, 2_000  # The most, for batch descent and for a trace.
    least_distance = 0.0  # From the start to a good fit, whatever y is.
    # When `gradient` is compiled, these two are all that its `self` has.
    sizes: Ints = np.zeros(0, np.int64)
    numbers: Floats = np.zeros(0)
    # The nanoseconds that a gradient takes however small its batch is, compiled and in NumPy.
    overheads = (1_500, 30_000)

    def __init__(self, size: int, effort: float) -> None:
        self.size = size  # The number of parameters.
        self.penalized = np.ones(size)  # 0 for each that a penalty leaves alone.
        # Roughly the nanoseconds that one example's gradient takes. Default budgets come from it,
        # and links from them, so it stays as it is when a loop gets faster.
        self.effort = effort

    def predict(self, theta: Floats, x: Floats) -> Floats:
        """h for each row of x. If θ has a row for each of many, so has h."""
        raise NotImplementedError

    def gradient(self, theta: Floats, x: Floats, y: Floats, slope: Slope) -> Floats:
        """The mean over the examples of slope(h, y) · ∂h/∂θ, by the chain rule."""
        raise NotImplementedError

    def example_gradients(self, theta: Floats, x: Floats, y: Floats, slope: Slope) -> Floats:
        if self.stacks:
            return self.gradient(theta[None].repeat(len(y), 0), x[:, None], y[:, None], slope)
        return np.array([self.gradient(theta, x[[i]], y[[i]], slope) for i in range(len(y))])

    def hessian(self, theta: Floats, x: Floats, y: Floats, loss: Loss) -> Floats | None:
        """That of the mean loss, if there is a formula for it."""
        return None

    def basis(self, x: Floats) -> Floats | None:
        """The design matrix X, if h = Xθ."""
        return None

    def sensitivity(self, objective: MeanLoss, theta: Floats) -> tuple[Floats, float]:
        """An R for which RᵀR is the mean of ∇h ∇hᵀ, and the largest ‖∇h‖² of any example."""
        rows, probe = objective.rows[:256], one if self.outputs == 1 else own_lead
        slopes = self.example_gradients(theta, rows[:, :-1], rows[:, -1], probe)
        slopes = np.nan_to_num(slopes).clip(-1e100, 1e100)
        return slopes / np.sqrt(len(slopes)), (slopes**2).sum(axis=1).max()

    def optimum(self, objective: MeanLoss, twin: Twin | None = None) -> Job[Minimum | None]:
        """The exact minimum, where it can be found without descent."""
        yield None
        return None

    def names(self, features: list[str], classes: tuple[str, ...] = ()) -> list[str]:
        return [f"θ{j}" for j in range(self.size)]

    def usual_start(self, objective: MeanLoss) -> list[float] | Literal["random"]:
        """`objective` has a few of the rows, and the moments of all."""
        return [0.0] * self.size

    def random_start(self, noise: Floats) -> Floats:
        """A start made from `size` numbers between −1 and 1."""
        return noise

    def likely_distance(self, start: Floats, y_size: float | None) -> float:
        """A guess at how far there is to go, on the longest axis. Classes have no `y_size`."""
        return max(1.0, float(np.abs(start).max()))

    def is_zeroed(self, objective: MeanLoss, start: Floats, theta: Floats) -> bool:
        """Whether the penalty has taken so much of the weights that x no longer matters."""
        return self.is_linear and bool(objective.l1) and not (theta * self.penalized).any()

    def unscale(self, theta: Floats, centre: Floats, scale: Floats, raw: Moments) -> Floats:
        """The parameters that do for x what `theta` does for (x − centre) / scale."""
        return theta


def own_lead(h: Floats, y: Floats) -> Floats:
    """The slope that gives the gradient of the own class's lead over the others, at unit length."""
    return class_errors(0 * h, y) / np.sqrt(1 - 1 / h.shape[-1])
