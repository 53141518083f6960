"""The usual ways to get the update wrong, and the conventions that are as right as the task's."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.plan import Plan
from descent_lab.engine.rule import Rule
from descent_lab.engine.rules import RULES
from descent_lab.engine.schedules import SCHEDULES
from descent_lab.experiment.problem import Problem
from descent_lab.teaching.homework.attempt import Attempt, Cause, Slip, planning, setting

FEW_PARAMETERS = 10
OTHER_RULES = ("gradient", "momentum", "nesterov", "adagrad", "rmsprop", "adam")


def _rule(cause: Cause | None, words: str, function: Callable[..., Any]) -> Slip:
    return Slip(cause, words, "rule", planning(rule=Rule(function, "", "")))


def _given(rule: Rule, **changes: Callable[[Any], Any]) -> Callable[[Attempt], Attempt]:
    """The engine's rule, with some of its arguments changed on their way in."""

    @wraps(rule.function)
    def function(**given: Any) -> Any:
        return rule.function(**given | {name: do(given[name]) for name, do in changes.items()})

    return planning(rule=replace(rule, function=function))


def _counting(plan: Plan, count: Callable[[float], float]) -> Callable[[Attempt], Attempt]:
    """The schedule, with its steps counted in another way."""
    original = plan.schedule.function

    @wraps(original)
    def function(t: float, *rest: Any, **settings: Any) -> Any:
        return original(count(t), *rest, **settings)

    return planning(schedule=replace(plan.schedule, function=function))


def sequential_slips(problem: Problem, plan: Plan) -> Iterator[Slip]:
    size = problem.model.size
    if size == 1 or plan.rule.extras:
        return
    first, rest = [0], list(range(1, size))
    orders = [("θ0", "θ1", [first, rest]), ("θ1", "θ0", [rest, first])]
    if 2 < size <= FEW_PARAMETERS:
        orders.append(("θ0", "θ1", [[j] for j in range(size)]))
    for early, late, groups in orders:
        words = (
            f"You update {early} before computing {late}'s gradient. Work out every gradient from "
            "the old θ, and then update all the parameters simultaneously."
        )
        yield Slip("sequential_update", words, "turns", setting(turns=lambda t, g=groups: g))
    if size <= FEW_PARAMETERS:
        words = (
            "From step 2 on you update θ0 before computing θ1's gradient. After theta = temp they "
            "are one array, so use temp.copy()."
        )
        aliased = setting(turns=lambda t: [[j] for j in range(size)] if t > 1 else [first + rest])
        yield Slip("sequential_update", words, "turns", aliased)


def update_slips(problem: Problem, plan: Plan) -> Iterator[Slip]:
    yield from (
        _wrong_plain_steps(plan)
        if plan.rule.is_plain
        else _wrong_rules(plan.rule, problem.model.size)
    )
    if not plan.schedule.is_constant:
        words = "Your rate stays the same, and this optimizer has a schedule."
        yield Slip("wrong_schedule", words, "schedule", planning(schedule=SCHEDULES["constant"]))
        words = "Your schedule counts passes, and this one counts steps."
        by_pass = _counting(plan, lambda t: t // plan.steps_per_epoch)
        yield Slip("wrong_schedule", words, "schedule", by_pass)
    else:
        for power, formula in ((1, "α / t"), (0.5, "α / √t")):
            words = f"Your rate falls as {formula}, and this optimizer's is constant."
            falling = replace(SCHEDULES["inverse_scaling"], chosen=(("power", power),))
            yield Slip("wrong_schedule", words, "schedule", planning(schedule=falling))
    for name, usual in (("clip", "clips the gradient"), ("warmup", "warms its rate up")):
        if getattr(plan, name):
            words = f"This optimizer {usual}, and your code does not."
            yield Slip("wrong_update", words, name, planning(**{name: 0}))


def _wrong_plain_steps(plan: Plan) -> Iterator[Slip]:
    m = plan.batch
    updates: dict[str, Callable[..., Floats]] = {
        "You replace θ by the step.": lambda theta, g, rate: -rate * g,
        "You replace θ by α·gradient.": lambda theta, g, rate: rate * g,
        "You subtract θ from the step.": lambda theta, g, rate: rate * g - theta,
        "You add the new θ to the old.": lambda theta, g, rate: 2 * theta - rate * g,
        "α multiplies θ too.": lambda theta, g, rate: rate * (theta - g),
        "A bracket is misplaced: you have (θ − α)·gradient.": (
            lambda theta, g, rate: (theta - rate) * g
        ),
        "Every parameter is updated from θ0.": lambda theta, g, rate: theta[0] - rate * g,
        "Every parameter is updated from the last one.": (
            lambda theta, g, rate: theta[-1] - rate * g
        ),
    }
    if m > 1:
        updates["You divide θ by m too."] = lambda theta, g, rate: theta / m - rate * g
    for words, update in updates.items():
        yield _rule("wrong_update", f"{words} The update is θ ← θ − α·gradient.", update)
    words = "θ is an array of integers, so each update loses its fraction. Start from floats."
    yield _rule("rounding", words, lambda theta, g, rate: np.trunc(theta - rate * g))
    words = "The gradient is cut to a whole number, by integer division or an array of integers."
    for cut in (np.trunc, np.floor):
        yield _rule("rounding", words, lambda theta, g, rate, cut=cut: theta - rate * cut(g))
    for digits in (1, 2, 3, 4):
        words = f"You round θ itself to {digits} decimals at each step. Round only what you print."
        yield _rule("rounding", words, lambda theta, g, rate, n=digits: (theta - rate * g).round(n))
    words = "Your steps have momentum, and this optimizer is plain descent."
    yield Slip("wrong_rule", words, "rule", planning(rule=RULES["momentum"]))


def corrects_bias(rule: Rule) -> bool:
    """As Adam and its kin do."""
    return "t" in rule.given and "beta2" in rule.values


def _wrong_rules(rule: Rule, size: int) -> Iterator[Slip]:
    if corrects_bias(rule):
        fix = "Divide m by 1 − β₁ᵗ and v by 1 − β₂ᵗ, with t counted from 1."
        for words, count in (
            ("The bias correction is missing.", lambda t: np.inf),
            ("The bias correction's t stays at 1.", lambda t: 1),
            ("The bias correction's t is one too high.", lambda t: t + 1),
            ("t grows once for each parameter.", lambda t: 2 * t - np.array([1, 0])),
            ("t grows once for each parameter.", lambda t: 2 * t - np.array([0, 1])),
        )[: 5 if size == 2 else 3]:
            yield Slip("no_bias_correction", f"{words} {fix}", "rule", _given(rule, t=count))
    if rule.kind == "adam":
        yield from _wrong_adams(**rule.values)
    for names in dict.fromkeys([tuple(rule.memory), *((name,) for name in rule.memory)]):
        if names and not rule.extras:
            words = (
                f"You lose {' and '.join(names)} after each step. Keep the memory between steps."
            )
            forgetful = _given(rule, **dict.fromkeys(names, np.zeros_like))
            yield Slip("wrong_update", words, "rule", forgetful)
    if rule.kind == "momentum":

        def late(theta: Floats, g: Floats, rate: float, v: Floats) -> Any:
            return theta - rate * v, rule.values["beta"] * v + g

        yield _rule("wrong_update", "You move θ by the old velocity. Update v first.", late)
    if betas := {name: 1 - value for name, value in rule.values.items() if "beta" in name}:
        words = "β and 1 − β have changed places. β multiplies the old value."
        backwards = replace(rule, chosen=tuple((rule.values | betas).items()))
        yield Slip("wrong_update", words, "rule", planning(rule=backwards))
    for other in (RULES[kind] for kind in OTHER_RULES if kind != rule.kind):
        words = f"Your steps are those of {other.title}, and this optimizer is {rule.title}."
        shared = tuple((name, v) for name, v in rule.values.items() if name in other.values)
        yield Slip("wrong_rule", words, "rule", planning(rule=replace(other, chosen=shared)))


def _wrong_adams(beta1: float, beta2: float, epsilon: float) -> Iterator[Slip]:
    def storing(*stored: str) -> Any:
        def step(theta: Floats, g: Floats, rate: float, t: int, m: Floats, v: Floats) -> Any:
            m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g**2
            m_hat, v_hat = m / (1 - beta1**t), v / (1 - beta2**t)
            theta = theta - rate * m_hat / (np.sqrt(v_hat) + epsilon)
            return theta, m_hat if "m" in stored else m, v_hat if "v" in stored else v

        return step

    for names in (("m", "v"), ("m",), ("v",)):
        words = f"You correct {' and '.join(names)} in place, so the corrections pile up."
        yield _rule("wrong_update", f"{words} Keep m̂ and v̂ apart from m and v.", storing(*names))


def conventions(problem: Problem, plan: Plan) -> Iterator[Slip]:
    """What other books and libraries do under the same name."""
    rule, values = plan.rule, plan.rule.values
    if rule.kind in ("momentum", "nesterov"):
        yield from _momentum_conventions(rule.kind == "nesterov", values["beta"])
    if rule.kind in ("adagrad", "rmsprop", "adam"):
        yield from _epsilon_conventions(rule)
    if not plan.schedule.is_constant:
        words = "Your schedule counts steps from 1, and this one from 0."
        yield Slip(None, words, "schedule", _counting(plan, lambda t: t + 1))
    if (short := plan.epoch_rows % plan.batch) and not plan.order.is_random:
        words = "You leave out the short batch at the end of each pass."
        yield Slip(None, words, "batch", planning(epoch_rows=plan.epoch_rows - short))
    if problem.standardized:
        words = "You gave θ in the data's own units, and descend on the standardized x."
        yield Slip(None, words, "shown", setting(shown=problem.coefficients))


def _momentum_conventions(ahead: bool, beta: float) -> Iterator[Slip]:
    def with_rate(theta: Floats, g: Floats, rate: float, v: Floats) -> Any:
        v = beta * v - rate * g
        return theta + v, v

    def with_rate_ahead(theta: Floats, g: Floats, rate: float, v: Floats) -> Any:
        v = beta * v - rate * g
        return theta + beta * v - rate * g, v

    def averaged(theta: Floats, g: Floats, rate: float, v: Floats) -> Any:
        v = beta * v + (1 - beta) * g
        return theta - rate * v, v

    words = "Your velocity includes the rate: v ← βv − αg."
    inside = _rule(None, words, with_rate_ahead if ahead else with_rate)
    yield inside
    if ahead:
        words = (
            "You take the gradient at the look-ahead point θ + βv, as the textbook does. The lab's "
            "path is that of those points."
        )
        plain = planning(rule=Rule(with_rate, "", ""))
        looking = setting(where=lambda step: step.theta + beta * step.state.memory["v"])
        yield Slip(None, words, "rule", lambda attempt: looking(plain(attempt)))
    else:
        words = "Your velocity is an average, v ← βv + (1 − β)g, so your steps are 1 − β as long."
        yield _rule(None, words, averaged)


def _epsilon_conventions(rule: Rule) -> Iterator[Slip]:
    values = rule.values

    def inside(epsilon: float) -> Any:
        def step(theta: Floats, g: Floats, rate: float, t: int, m: Floats, v: Floats) -> Any:
            # With a tiny ε the rule divides by √v alone, from which √(v + ε) follows.
            memory = {name: {"m": m, "v": v}[name] for name in rule.memory}
            after, memory = bare.step(theta, g, rate, t, memory, {})
            v_hat = memory["v"] / (1 - values["beta2"] ** t) if "beta2" in values else memory["v"]
            share = np.sqrt(v_hat / (v_hat + epsilon))
            return theta + (after - theta) * share, memory.get("m", m), memory["v"]

        return step

    bare = replace(rule, chosen=tuple((values | {"epsilon": 1e-300}).items()))
    yield _rule(None, "You add ε inside the square root.", inside(values["epsilon"]))
    if rule.kind == "adam":

        def folded(theta: Floats, g: Floats, rate: float, t: int, m: Floats, v: Floats) -> Any:
            epsilon = values["epsilon"] / np.sqrt(1 - values["beta2"] ** t)
            return rule.function(theta, g, rate, t, m, v, **values | {"epsilon": epsilon})

        yield _rule(None, "You fold the bias correction into the rate.", folded)
