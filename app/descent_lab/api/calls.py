"""`fit`, `minimize` and `run`. Each writes an experiment, and `descend_all` runs it.

`Run`, in experiment/run.py, moves each path along, and engine/descend.py makes every step.
"""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from descent_lab.api.arguments import Optimizers, as_written, experiment_of
from descent_lab.api.links import fields_in
from descent_lab.api.progress import Progress
from descent_lab.api.result import Result
from descent_lab.api.rows import READING_OPTIONS, rows_for, source_of, with_rows
from descent_lab.api.surfaces import ARGUMENT_NAMES, surface_of
from descent_lab.data.inline import Label
from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal
from descent_lab.experiment.defaults import settled
from descent_lab.experiment.given import first_theta
from descent_lab.experiment.run import Run
from descent_lab.experiment.setup import Setup, build_problem
from descent_lab.experiment.spec import Experiment, GivenPath
from descent_lab.experiment.tuning import tune


def fit(
    data: Any = None,
    y: Any = None,
    *,
    x: str | Sequence[str] | ArrayLike | None = None,
    positive: Label | None = None,
    model: str | Mapping[str, Any] | None = None,
    optimizers: Optimizers | None = None,
    progress: bool = True,
    **fields: Any,
) -> Result:
    """Fit a model to data, by default with batch descent and with SGD.

    Args:
        data: A number or a row of features for each example, as an array or a list. Or a
            pandas, polars or Arrow frame, or the path of a file.
        y: A number or a label for each example, or the name of a column.
        x: The columns to use as features. Omitted, all but y.
        positive: The label of class 1, unless the labels are a yes and a no.
        model: A kind, such as "logistic", or a dict with its settings. Omitted, it is linear
            for numbers, logistic for two labels and softmax for more.
        optimizers: An `Optimizer`, or a dict of the same, for each path.
        progress: Whether to show a bar once the work has taken a second.
        fields: Any other field of an experiment, such as `seed`, `start` or `holdout`, and any
            option for reading a file, such as `decimal` or `sheet`.

    >>> result = dl.fit([1, 2, 3, 4], [3, 5, 7, 9])
    >>> [path.label for path in result.paths]
    ['Batch', 'SGD']
    >>> result["Batch"].coefficients.round(6)
    array([1., 2.])

    >>> adam = dl.Optimizer(rule="adam", batch_size=2, learning_rate=0.1, epochs=100)
    >>> hours, passed = [1, 2, 3, 4, 5, 6], ["no", "no", "no", "yes", "yes", "yes"]
    >>> dl.fit(hours, passed, optimizers=[adam])["Adam"].accuracy
    1.0
    """
    options = {name: fields.pop(name) for name in READING_OPTIONS if name in fields}
    names = {"data.x": "x", "data.y": "y", "data.positive": "positive"}
    with as_written(names), Progress(progress) as bar:
        experiment = experiment_of(fields | {"model": model, "optimizers": optimizers})
        if not experiment.model.has_data:
            raise Refusal("model", "A surface has no data to fit. Use minimize.")
        source = source_of(data, x, y, positive, options, bar)
        return descend_all(with_rows(experiment, source), bar)


def minimize(
    cost: str | Callable[[Floats], Any],
    start: ArrayLike | str | None = None,
    *,
    gradient: Callable[[Floats], ArrayLike] | None = None,
    optimizers: Optimizers | None = None,
    progress: bool = True,
    **fields: Any,
) -> Result:
    """Descend a surface that has no data.

    Args:
        cost: A surface's name, a formula in t0, t1 and so on, or a function of the array θ.
        start: The first θ. A function needs one, since it tells how many parameters there are.
        gradient: The function's gradient. Omitted, it comes from central differences.
        optimizers: An `Optimizer`, or a dict of the same, for each path.
        progress: Whether to show a bar once the work has taken a second.
        fields: Any other field of an experiment, and `condition` for the bowl.

    >>> dl.minimize("rosenbrock", optimizers=[{"rule": "newton"}]).paths[0].theta.round(6)
    array([1., 1.])
    >>> dl.minimize("(t0 - 3)^2 + (t1 + 1)^2").paths[0].theta.round(6)
    array([ 3., -1.])
    >>> dl.minimize(lambda theta: ((theta - 5) ** 2).sum(), start=[2, 1]).paths[0].theta.round(6)
    array([5., 5.])
    """
    with as_written(ARGUMENT_NAMES), Progress(progress) as bar:
        for name in fields.keys() & {"data", "model", "holdout"}:
            raise Refusal(name, "A surface has no data and no other model. Use fit.")
        condition = fields.pop("condition", None)
        experiment = experiment_of(fields | {"start": start, "optimizers": optimizers})
        surface = surface_of(cost, gradient, experiment.start, condition)
        return descend_all(experiment_of(dict(experiment) | {"model": surface}), bar)


def run(
    experiment: Mapping[str, Any] | Experiment | Result | str | PathLike[str] | None = None,
    *,
    progress: bool = True,
    **fields: Any,
) -> Result:
    """Run an experiment, just as the page and the REST API do.

    Args:
        experiment: A dict, a result or its `experiment`, a link, or the path of a JSON file.
        progress: Whether to show a bar once the work has taken a second.
        fields: Fields that replace the experiment's own.

    >>> result = dl.run({"data": {"shape": "moons"}, "model": {"kind": "logistic"}})
    >>> result.rows
    200
    >>> dl.run(result.link(), seed=1).experiment.seed
    1
    """
    if isinstance(experiment, Result):
        experiment = experiment.experiment
    with Progress(progress) as bar:
        return descend_all(experiment_of(fields_in(experiment) | fields), bar)


def descend_all(
    experiment: Experiment, bar: Progress, keep_stopped: bool = True, from_first_path: bool = False
) -> Result:
    """Ctrl-C gives the paths so far, unless the problem is still being built.

    With `from_first_path`, the start is that of the given path which the optimizers begin with.
    """
    experiment = settled(experiment)
    problem = bar.follow(build_problem(experiment, rows_for(experiment)), "Preparing")
    if from_first_path:
        first, *_ = experiment.optimizers or []
        assert isinstance(first, GivenPath)
        start = first_theta(first, problem, "optimizers.0").tolist()
        experiment = experiment.model_copy(update={"start": start})
    setup = Setup(experiment, problem)
    running = Run(setup)
    try:
        bar.follow(tune(setup), "Trying rates")
        return Result(setup, bar.follow(running.result(), "Descending", running.share_done))
    except KeyboardInterrupt:
        if not keep_stopped:
            raise
        bar.say("Stopped. The result has the paths so far.")
        return Result(setup, running.so_far())
