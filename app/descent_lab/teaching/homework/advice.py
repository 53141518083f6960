"""Why a path whose every step is right may still diverge or crawl."""

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.plan import Plan
from descent_lab.experiment.loops import numpy_step_time
from descent_lab.experiment.problem import BLOW_UP
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.teaching.homework.attempt import run_task

EFFORT = 2e8  # Nanoseconds for which the task is run, to see how it ends.
TIMID = 20  # A rate this many times below the automatic one is too small, if it does not arrive.
ARRIVED = 0.05  # Of the way from the start to the optimum.
RESCALE = "The features are far from unit size, so standardize them, which allows a larger α."


def advise(setup: Setup, plan: Plan, last: Floats) -> Job[str | None]:
    """`last` is the right path's θ at the student's last row."""
    problem, start = setup.problem, setup.start
    limit, rate = setup.budget(plan).stable_below, f"α = {plan.rate:g}"
    rescale = f" {RESCALE}" if problem.is_badly_scaled else ""
    if limit and plan.reads_everything and not plan.rate_changes and plan.rate > limit:
        return (
            f"The path diverges, because {rate} is above the limit {limit:.3g} for this data. "
            f"Use a smaller rate.{rescale}"
        )

    steps = min(plan.steps, int(EFFORT / numpy_step_time(problem.watched, plan)) + 1)
    descent = yield from run_task(setup, plan, steps)
    end, ended = descent.theta, not descent.running
    with np.errstate(all="ignore"):
        costs = problem.watched.costs(np.array([start, last, end]))
    if not costs[1:].max() <= costs[0] + BLOW_UP * max(abs(costs[0]), 1e-12):
        why = f"is above the limit {limit:.3g}" if limit and plan.rate > limit else "is too large"
        return (
            f"The path diverges, because {rate} {why} for this task. Use a smaller rate.{rescale}"
        )

    usual = setup.defaults.rate(plan.rule, plan.batch, plan.steps)
    far, left = problem.distance(start), problem.distance(end)
    if far is not None and left is not None:
        # If the task was cut short here, it is taken to go on at the same pace.
        if left <= ARRIVED ** (1 if ended else steps / plan.steps) * far:
            return None
        short = (
            f"After {steps:,} steps, {min(left / far, 1):.0%} of the way to the optimum is left."
        )
    elif ended and steps == plan.steps and 0.9 * costs[0] < costs[2] <= costs[0]:
        short = f"In {steps:,} steps the cost falls by less than a tenth."
    else:
        return None
    if plan.rate * TIMID < usual and not plan.rule.searches:
        return (
            f"The path crawls, because {rate} is too small. {short} Try about {usual:g}.{rescale}"
        )
    if rescale:
        return f"The path crawls along a narrow valley. {short}{rescale}"
    return None
