"""`view`: paths that were made elsewhere, on their own cost."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from descent_lab.api.arguments import Optimizers, as_list, as_written, experiment_of
from descent_lab.api.calls import descend_all
from descent_lab.api.iterates import Iterates, for_flat_theta, iterates_in
from descent_lab.api.progress import Progress
from descent_lab.api.recorder import Recorder, has_recorders, view_recorders
from descent_lab.api.result import Result
from descent_lab.api.surfaces import ARGUMENT_NAMES, surface_of
from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal

FLAT = (
    "A flat list was read as one parameter's path, which the cost fails on. Give a row for each θ."
)


def view(
    cost: str | Callable[[Floats], Any] | Result | Sequence[Recorder] | Mapping[str, Recorder],
    paths: Mapping[str, Any] | ArrayLike | None = None,
    *,
    gradient: Callable[[Floats], ArrayLike] | None = None,
    optimizers: Optimizers | None = None,
    progress: bool = True,
    **fields: Any,
) -> Result:
    """See paths that were made elsewhere, such as by a loop of your own.

    Args:
        cost: A function of the array θ, a surface's name or a formula. Or the result of `fit`,
            and then each θ is in the data's own units, with the intercept first. Or some
            recorders, in a list or by label, which take the options of `Recorder.result`.
        paths: The iterates of each path by its label, or those of just one. They start with the
            start, as lists or as NumPy, JAX or PyTorch arrays. A dict in their place has
            `iterates` and any of `step_numbers`, `batch_size`, `true_costs` and `standardized`.
        gradient: The function's gradient, for `optimizers`. Omitted, central differences.
        optimizers: Any of ours to race, from the first path's start. Omitted, a result's own stay.
        progress: Whether to show a bar once the work has taken a second.
        fields: Any other field of an experiment. A path is thinned to `max_points`.

    >>> iterates = [[4.0, 2.0]]
    >>> for _ in range(3):
    ...     iterates.append([value / 2 for value in iterates[-1]])
    >>> result = dl.view(lambda theta: theta @ theta, paths={"Mine": iterates}, optimizers=["adam"])
    >>> [path.label for path in result.paths]
    ['Mine', 'Adam']
    >>> result["Mine"].trace.cost.tolist()
    [20.0, 5.0, 1.25, 0.3125]
    """
    if has_recorders(cost if paths is None else paths):
        unsuited = {"gradient": gradient, "optimizers": optimizers}
        fields |= {name: value for name, value in unsuited.items() if value is not None}
        subjects = (cost, None) if paths is None else (paths, cost)
        return view_recorders(*subjects, progress=progress, **fields)
    given = iterates_in(paths)
    try:
        with as_written(ARGUMENT_NAMES), Progress(progress) as bar:
            for name in fields.keys() & {"data", "model"}:
                raise Refusal(name, "To see paths on data, give the result of fit as the cost.")
            points = _points(cost, given, fields.get("max_points"))
            entries = [path.thinned(points) for path in given]
            experiment_of({"optimizers": entries[:1]})  # Its start is checked before it is used.
            if isinstance(cost, Result):
                if gradient is not None:
                    raise Refusal("gradient", "Only a function needs one.")
                base = dict(cost.experiment)
            else:
                base = _surface(cost, gradient, given[0], fields.pop("condition", None))
            ours = base.get("optimizers", []) if optimizers is None else as_list(optimizers)
            filled = {"max_points": points, "optimizers": [*entries, *ours]}
            races = optimizers is not None and "start" not in fields
            return descend_all(experiment_of(base | filled | fields), bar, from_first_path=races)
    except Refusal as refusal:
        raise refusal.copy(_field_as_written(refusal.field, given)) from None


def _points(cost: Any, given: list[Iterates], stated: Any) -> int:
    if stated is not None:
        return int(experiment_of({"max_points": stated}).max_points or 2)
    most = min(path.points for path in given)
    if isinstance(cost, Result):
        longest = max(len(path.table) for path in given)
        return max(cost.experiment.max_points or 2, min(longest, most))
    return most


def _surface(cost: Any, gradient: Any, first: Iterates, condition: Any) -> dict[str, Any]:
    start = first.table[0].tolist()
    try:
        model = surface_of(*for_flat_theta(first, cost, gradient), start, condition)
    except Refusal:
        raise
    except (IndexError, ValueError) as error:
        if first.shape:
            raise
        raise Refusal(f"paths.{first.label}", FLAT) from error
    return {"model": model, "start": start}


def _field_as_written(field: str, given: list[Iterates]) -> str:
    """The experiment lists the paths first among its optimizers, and the call has them apart."""
    if not (found := re.fullmatch(r"optimizers\.(\d+)(?:\.iterates)?(.*)", field)):
        return field
    n, rest = int(found[1]), found[2]
    if n < len(given):
        return f"paths.{given[n].label}{rest}"
    return field.replace(found[1], str(n - len(given)), 1)
