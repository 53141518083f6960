"""The way in: from an experiment to its problem and its setup. Recent problems are kept."""

import hashlib
import threading
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache, cachedmethod

from app import limits
from app.data.inline import Inline
from app.data.source import Source
from app.data.synthetic import SHAPES, Synthetic
from app.data.tables import TableStore
from app.errors import Refusal
from app.experiments.problem import Problem
from app.experiments.setup import Setup
from app.experiments.spec import Experiment, InlineData, SyntheticData, TableData

PROBLEM_FIELDS = {"data", "model", "cost", "penalty", "standardize", "holdout"}


def fingerprint(experiment: Experiment, fields: set[str] | None = None) -> bytes:
    return hashlib.sha256(experiment.model_dump_json(include=fields).encode()).digest()


class Lab:
    def __init__(self, store: TableStore) -> None:
        self.store = store
        self._problems: LRUCache[Any, Problem] = LRUCache(limits.KEPT_BYTES, lambda p: p.nbytes)
        self._building = threading.Condition()  # Whoever asks second waits for the first.

    def setup(self, experiment: Experiment) -> Setup:
        experiment = settled(experiment)
        return Setup(experiment, self._problem(experiment, self._source(experiment)))

    def problem(self, experiment: Experiment) -> Problem:
        experiment = settled(experiment)
        return self._problem(experiment, self._source(experiment))

    @cachedmethod(
        lambda self: self._problems,
        key=lambda self, experiment, source: fingerprint(experiment, PROBLEM_FIELDS),
        condition=lambda self: self._building,
    )
    def _problem(self, experiment: Experiment, source: Callable[[], Source | None]) -> Problem:
        return Problem(experiment, source())

    def _source(self, experiment: Experiment) -> Callable[[], Source | None]:
        data = experiment.data
        if isinstance(data, TableData):
            # Looked up even when the problem is kept, so that a deleted table is gone at once.
            table = self.store.source(data.id, data.x, data.y, data.positive)
            return lambda: table
        if isinstance(data, InlineData):
            return lambda: Inline(data.x, data.y, data.positive, data.x_names, data.y_name)
        return lambda: Synthetic(**data.model_dump(exclude={"kind"})) if data else None


def settled(experiment: Experiment) -> Experiment:
    """The experiment with the defaults that decide its problem filled in."""
    kind, data, standardize = experiment.model.kind, experiment.data, experiment.standardize
    if kind in ("formula", "surface"):
        standardize = False
    elif standardize is None:
        if experiment.penalty:
            message = "A penalty acts on the coordinates that are optimized, so say true or false."
            raise Refusal("standardize", message)
        standardize = not any(
            o.learning_rate or o.rate_changes for o in experiment.optimizers or []
        )

    if kind == "surface":
        return experiment.model_copy(
            update={"data": None, "cost": None, "holdout": 0.0, "standardize": False}
        )
    if data is None or isinstance(data, SyntheticData):
        classes = kind == "logistic" or experiment.cost == "log_loss"
        data = settled_recipe(data or SyntheticData(), "classes" if classes else "line")
    return experiment.model_copy(update={"data": data, "standardize": standardize})


def settled_recipe(data: SyntheticData, usual_shape: str) -> SyntheticData:
    name = data.shape or usual_shape
    shape = SHAPES[name]
    if shape.features and data.features not in (None, shape.features):
        raise Refusal(
            "data.features", f"The shape “{name}” has {shape.features}, and no other number."
        )
    features = shape.features or data.features or 1
    noise = shape.noise if data.noise is None else data.noise
    return data.model_copy(update={"shape": name, "features": features, "noise": noise})
