"""`Recorder`: the path of a PyTorch module. PyTorch is imported only when one is made."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from descent_lab import bounds
from descent_lab.api.arguments import experiment_of
from descent_lab.api.calls import descend_all
from descent_lab.api.iterates import as_array
from descent_lab.api.progress import Progress
from descent_lab.api.result import Result
from descent_lab.api.watching import Watch
from descent_lab.errors import Refusal
from descent_lab.experiment import results
from descent_lab.notebook import in_notebook

PlaneName = Literal["principal", "random", "line"]


class RecordedResult(Result):
    """Its θ is a place on a plane through the module's weights."""

    @property
    def _landscape(self) -> Any:
        return self._setup.problem.watched

    @property
    def explained(self) -> float:
        """The share of the paths' motion that lies in the plane, from 0 to 1."""
        return self._landscape.explained

    def module_at(self, theta: Sequence[float]) -> Any:
        """A copy of the module, in eval mode, with the weights at this place on the plane."""
        place, size = as_array(theta, "theta").ravel(), self._landscape.model.size
        if len(place) != size or not np.isfinite(place).all():
            raise Refusal("theta", f"Give {'two finite numbers' if size > 1 else 'one number'}.")
        return self._landscape.found.module_at(place.tolist())


class Recorder:
    """Records the training of a PyTorch module, and never changes it. Make it before training.

    Args:
        module: A `torch.nn.Module`. Its weights now are the start of the path.
        cost: A function that is given a copy of the module, in eval mode, and returns its cost,
            as in `lambda m: criterion(m(X), y)`. It is called some hundreds of times for a picture.
        label: What the path is called.
        max_points: The most steps to keep. The first and the last are always among them.
        folder: Where weights go that do not fit in memory. Omitted, the temporary folder.

    Call `step()` after each `optimizer.step()`, and `result()` whenever you want to look.
    """

    def __init__(
        self,
        module: Any,
        cost: Callable[[Any], Any],
        *,
        label: str | None = None,
        max_points: int = 51,
        folder: str | PathLike[str] | None = None,
    ) -> None:
        if not find_spec("torch"):
            raise ModuleNotFoundError("A Recorder needs PyTorch: pip install torch", name="torch")
        from descent_lab.pytorch.history import History
        from descent_lab.pytorch.showing import first_cost

        if not isinstance(max_points, Integral) or max_points < 2:
            raise Refusal("max_points", "Give a whole number, 2 or more.")
        if folder is not None and not (folder := Path(folder).expanduser().resolve()).is_dir():
            raise Refusal("folder", f"There is no folder {folder}.")
        if label is not None and not (isinstance(label, str) and len(label) <= bounds.LABEL_LENGTH):
            raise Refusal("label", f"Give a text of up to {bounds.LABEL_LENGTH} characters.")
        self.cost = cost
        self.label: str = label or type(module).__name__[: bounds.LABEL_LENGTH]
        self._history: History = History(module, int(max_points), folder)
        self._start_cost = first_cost(module, cost)
        self._watch: Watch | None = None

    def __repr__(self) -> str:
        kept = len(self._history.steps)
        return f"<Recorder {self.label!r}: {self._history.step:,} steps, {kept:,} points kept>"

    def step(self) -> None:
        """Note the module's weights. It takes no cost, so it is quick."""
        self._history.note_step()
        if self._watch:
            self._watch.note_step()

    def result(
        self,
        *others: Recorder,
        plane: PlaneName = "principal",
        seed: int = 0,
        exact: bool = False,
        progress: bool = True,
    ) -> RecordedResult:
        """The path so far, on the cost's surface. Training may go on afterwards.

        Args:
            others: More recorders, of modules like this one, to race it on this one's cost.
            plane: "principal" holds the most of the motion. "random" has two filter-normalized
                directions. "line" joins the ends of two paths, or the start and the end of one.
            seed: Of the random directions.
            exact: Whether to evaluate every point of a surface, and interpolate none.
            progress: Whether to show a bar once the work has taken a second.
        """
        return view_recorders(
            [self, *others], plane=plane, seed=seed, exact=exact, progress=progress
        )

    def watch(self, *others: Recorder, plane: PlaneName = "principal", every: float = 1) -> Watch:
        """Show the lab below a notebook's cell now, and have `step` redraw it as training goes on.

        Use it as `with recorder.watch():` around the loop, so that the last picture has every step.

        Args:
            others: Recorders to show beside it.
            plane: "principal" or "random".
            every: The least seconds between two pictures. They take at most a fifth of the time.
        """
        if not isinstance(every, Real) or not every >= 0:
            raise Refusal("every", "Give a number of seconds, 0 or more.")
        if not in_notebook():
            raise Refusal("", "Watching needs a notebook. Elsewhere, call result().show().")
        if self._watch:
            self._watch.stop()
        self._watch = Watch(partial(self.result, *others, plane=plane, progress=False), every)
        return self._watch


def has_recorders(given: Any) -> bool:
    each = list(given.values()) if isinstance(given, Mapping) else given
    return isinstance(each[0] if isinstance(each, list | tuple) and each else each, Recorder)


def view_recorders(
    recorders: Any,
    cost: Any = None,
    *,
    plane: PlaneName = "principal",
    seed: int = 0,
    exact: bool = False,
    progress: bool = True,
    **unknown: Any,
) -> RecordedResult:
    """One recorder, a list of them, or a dict by label. Omitted, `cost` is the first one's."""
    import torch

    from descent_lab.pytorch import showing

    for name in unknown:
        raise Refusal(name, "Recorders take only plane, seed, exact and progress.")
    if plane not in get_args(PlaneName):
        raise Refusal("plane", f"The planes are {', '.join(get_args(PlaneName))}.")
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
        raise Refusal("seed", "Give a whole number, 0 or more.")
    named = _by_label(recorders)
    histories = {label: each._history for label, each in named.items()}
    start_costs = [each._start_cost for each in named.values()] if cost is None else []
    cost = next(iter(named.values())).cost if cost is None else cost
    with Progress(progress) as bar, torch.autocast("cpu", enabled=False):
        job = showing.experiment(histories, cost, start_costs, plane, int(seed), exact)
        result = descend_all(experiment_of(bar.follow(job, "Measuring")), bar, keep_stopped=False)
    return RecordedResult(result._setup, results.Result(**result.__getstate__()))


def _by_label(recorders: Any) -> dict[str, Recorder]:
    listed = list(recorders.values()) if isinstance(recorders, Mapping) else recorders
    listed = listed if isinstance(listed, list | tuple) else [listed]
    for each in listed:
        if not isinstance(each, Recorder):
            advice = f'Name the plane, as in plane="{each}"' if isinstance(each, str) else ""
            raise Refusal("recorders", f"{advice or 'Give only recorders, one after another'}.")
    if isinstance(recorders, Mapping):
        return {str(label): each for label, each in recorders.items()}
    labels = [each.label for each in listed]
    if len(set(labels)) < len(labels):
        labels = [f"{label[: bounds.LABEL_LENGTH - 4]} {n}" for n, label in enumerate(labels, 1)]
    return dict(zip(labels, listed, strict=True))
