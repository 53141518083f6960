"""What a browser must refuse. It takes all that a server takes, unless that is too large."""

from descent_lab.data import sizes
from descent_lab.errors import Refusal
from descent_lab.experiment.loops import numpy_work
from descent_lab.experiment.setup import Setup
from descent_lab.experiment.spec import Experiment, Optimizer, SyntheticData
from descent_lab.jobs import Job
from descent_lab.lab import Lab
from descent_lab.server import limits as server

LIMITS = {name: value for name, value in vars(server).items() if name.isupper()}
TABLE_MB = 10  # A file is read by plain Python, and is held whole.
LIMITS |= dict.fromkeys(["UNPACKED_BYTES", "JSON_BYTES"], TABLE_MB * server.MB)
LIMITS |= {"WORKBOOK_BYTES": 5 * TABLE_MB * server.MB}
NUMPY_WORK = 30e9  # Nanoseconds on a laptop. WebAssembly takes about twice as long.
ELSEWHERE = "or install Descent Lab and run it with “descent-lab serve”."


class BrowserLab(Lab):
    """It refuses before the rows are made, and before any automatic rate is tried."""

    def _setup(self, experiment: Experiment, to_run: bool) -> Job[Setup]:
        if isinstance(data := experiment.data, SyntheticData):
            _check_rows(data.rows, data.features)
        return super()._setup(experiment, to_run)

    def admit(self, setup: Setup) -> None:
        # A path that was given makes no steps.
        ours = [n for n, asked in enumerate(setup.optimizers) if isinstance(asked, Optimizer)]
        works = {n: numpy_work(setup.problem.watched, setup.plans[n]) for n in ours}
        if (times := sum(works.values()) / NUMPY_WORK) > 1:
            n = max(works, key=works.__getitem__)
            stop = setup.budget_field(n)
            decimals = 1 if times < 10 else 0
            size = f"This is {times:,.{decimals}f} times the work that a browser may do."
            raise Refusal(f"optimizers.{n}.{stop}", f"{size} Ask for fewer {stop}, {ELSEWHERE}")


def _check_rows(rows: int, features: int | None) -> None:
    """More would be streamed, which takes threads."""
    if rows > (most := sizes.HELD_CELLS // ((features or 2) + 1)):
        size = f"A browser holds up to {most:,} of these rows."
        raise Refusal("data.rows", f"{size} Ask for fewer, {ELSEWHERE}")
