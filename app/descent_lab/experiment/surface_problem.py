"""A landscape to descend, with no data: a named surface, a typed one, or a user's function."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.models.formula import Formula
from descent_lab.engine.named_surfaces import SURFACES
from descent_lab.engine.objective import Objective
from descent_lab.engine.surfaces import FormulaSurface
from descent_lab.engine.typed_formula import parse
from descent_lab.experiment.problem import BLOW_UP, Problem, strengths
from descent_lab.experiment.results import Description, Optimum
from descent_lab.experiment.sliced import SlicedSurface
from descent_lab.experiment.spec import Experiment, SurfaceModel


def least_size(experiment: Experiment) -> int:
    """The fewest parameters: a formula in t0 alone has one, unless its start has two numbers."""
    model, start = experiment.model, experiment.start
    is_typed = isinstance(model, SurfaceModel) and not model.name
    return 2 if is_typed and isinstance(start, list) and len(start) == 2 else 1


class SurfaceProblem(Problem):
    task = "surface"

    def __init__(self, experiment: Experiment, own: Objective | None = None) -> None:
        """The experiment names or types the surface, unless the user has their `own`."""
        super().__init__()
        spec = experiment.model
        assert isinstance(spec, SurfaceModel)
        self.named = named = SURFACES[spec.name] if spec.name and not own else None
        self.has_floor = bool(named)
        if not own:
            text = named.expression.replace("κ", repr(spec.condition)) if named else spec.expression
            own = FormulaSurface(Formula(*parse(text or ""), least_size(experiment)))
        self.whole = self.watched = replace(own, **strengths(experiment))

        self.minima = list(named.minima) if named else []
        if (self.whole.l1 or self.whole.l2) and self.minima != [(0, 0)]:
            self.minima = []  # A penalty moves all but one at the origin.
        if self.minima:
            theta = np.array(self.minima[0], np.float64)
            self.optimum = Optimum(theta, theta, self.whole.cost(theta), False)
        window = named.window if named else None
        self.description = Description(
            self.model.names([]), self.task, window, self.minima, own_names=self.has_own_names
        )
        if isinstance(own, SlicedSurface):
            its = self.description
            self.description = replace(its, window=own.window, notes=own.notes, sliced=True)

    def usual_start(self) -> Sequence[float]:
        if self.named:
            return [float(value) for value in self.named.start]
        # At zero many formulas have no slope, or no value.
        pairs = [(2, 1.5), *product((1, 0.5, 0.1, 4, 10, -0.5, -2, -10), repeat=2)]
        tries = np.array([np.resize(pair, self.model.size) for pair in pairs], np.float64)
        return tries[np.isfinite(self.watched.costs(tries)).argmax()].tolist()

    def ceiling(self, start_cost: float) -> float:
        return start_cost + BLOW_UP * max(abs(start_cost), 1)  # Its costs have no natural zero.

    def distance(self, theta: Floats) -> float | None:
        if not self.minima:
            return None
        return float(np.linalg.norm(theta - np.array(self.minima), axis=1).min())
