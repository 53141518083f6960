"""Finds the first step at which a student's path leaves the right one, and why."""

from dataclasses import dataclass, field, replace

import numpy as np

from descent_lab.analysis.shared import seen_by
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import Plan
from descent_lab.errors import Refusal
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job, paced
from descent_lab.notes import Note
from descent_lab.teaching.homework import shuffle
from descent_lab.teaching.homework.attempt import Attempt, Budget, Slip, Trial, right_path
from descent_lab.teaching.homework.gradient_slips import factors, scaled
from descent_lab.teaching.homework.pasted import read_list, read_text
from descent_lab.teaching.homework.readings import Reading, readings
from descent_lab.teaching.homework.search import EFFORT, EVIDENCE, LATE, Search
from descent_lab.teaching.homework.update_slips import conventions, corrects_bias
from descent_lab.teaching.homework.verdict import Finding, Marked, verdict

Iterates = str | list[list[float | None]]

OWN_SHUFFLE = Note("own_shuffle", "You shuffle in your own way, so your order was followed.")
OWN_DRAWS = Note("own_shuffle", "You draw rows at random, so your own draws were followed.")
NEVER_MOVES = (
    "Your θ never moves. Look for an integer division, such as 1/m in Java or C, an array of "
    "integers, or an update whose result is not stored."
)
SAME_ROWS = (
    "Every row is the same. Either you keep one array and change it in place, so append "
    "theta.copy(), or each step begins again from the same θ."
)


def check_homework(setup: Setup, optimizer: int | str, iterates: Iterates) -> Job[Marked]:
    return paced(_check(*seen_by(setup, setup.index_of(optimizer)), iterates))


def _check(setup: Setup, plan: Plan, iterates: Iterates) -> Job[Marked]:
    size = setup.problem.model.size
    table, left_out = yield from (
        read_text(iterates, size) if isinstance(iterates, str) else read_list(iterates)
    )
    ways = []
    for way in readings(table, setup.problem, plan):
        ways.append(way)
        yield None
    finding = yield from Marker(setup, plan, ways).find()
    compared = finding.reading.steps[: len(finding.expected)]
    if not len(compared) or (finding.is_right and not compared.any()):
        message = f"There is no step to check here. Give θ after some of steps 1 to {plan.steps:,}."
        raise Refusal("iterates", message)
    return (yield from verdict(setup, plan, replace(finding, notes=[*left_out, *finding.notes])))


@dataclass
class Marker:
    """Looks for a way in which the work is right, and only then for what is wrong with it."""

    setup: Setup
    plan: Plan
    ways: list[Reading]
    budget: Budget = field(default_factory=lambda: Budget(EFFORT))

    def find(self) -> Job[Finding]:
        best = yield from self._beside_task(self.ways)
        if best.is_right or self.plan.rule.probes:  # No slip reaches into a rule's own looks at J.
            return best
        for other in (self._by_convention, self._by_own_order):
            found = yield from other(best)
            if found and (found.is_right or found.slips):
                return found
            best = found or best
        if stuck := _never_moves(best) or _divides_by_zero(best, self.plan):
            return replace(best, slips=(stuck,))
        # Rows that are right for a while show how they are to be read.
        settled = best.agreed > LATE or (best.agreed > 0 and best.reading.cost)
        ways = [w for w in self.ways if w.cost is best.reading.cost] if settled else self.ways
        explained = yield from Search(self.setup, self.plan, ways, best.agreed).run()
        if not explained:
            return best
        found = yield from self._beside_task([explained.reading])
        return replace(found, slips=explained.slips) if not found.is_right else found

    def _beside_task(self, ways: list[Reading]) -> Job[Finding]:
        """The reading that follows the task's own path for longest."""
        asked = yield from _steps_of(ways)
        path = yield from right_path(self.setup, self.plan, asked[asked <= self.plan.steps])
        findings = []
        for way in ways:
            expected = way.beside(*path)
            findings.append(Finding(way, expected, way.agreeing(expected)))
            yield None
        short = any(way.lacks_intercept for way in ways)

        def merit(finding: Finding) -> tuple[int, ...]:
            way = finding.reading
            counts_as_theta = short and way.counter is None and len(way.columns) > 1
            # A reading that puts every row but the start past the end of the task shows nothing.
            telling = finding.agreed == len(way.steps) or bool(way.steps[: finding.agreed].any())
            return (
                finding.is_right and telling,
                finding.agreed,
                len(finding.expected) > 0,
                not counts_as_theta,
                bool(way.cost) and not (way.values < 0).any(),
            )

        return max(findings, key=merit)

    def _by_convention(self, best: Finding) -> Job[Finding | None]:
        """A convention that follows the rows for longer than the task's own does."""
        right, found = Attempt.right(self.setup, self.plan), None
        for convention in conventions(self.setup.problem, self.plan):
            trial = Trial(convention.apply(right), self.budget)
            for way in self.ways:
                steps, lead = way.steps[way.steps <= self.plan.steps], (found or best).agreed
                if len(steps) <= lead:
                    continue
                first = yield from trial.at(steps[: lead + 1])
                if first is None or way.agreeing(first) <= lead:
                    continue
                rows = len(steps)
                while (expected := (yield from trial.at(steps[:rows]))) is None and rows > lead + 1:
                    rows = max(rows // 2, lead + 1)
                expected = first if expected is None else expected
                finding = Finding(
                    way,
                    expected,
                    way.agreeing(expected),
                    notes=[convention.note],
                    in_own_units=bool(trial.attempt.shown),
                )
                if finding.is_right:
                    return finding
                if finding.agreed >= lead + 3:
                    found = finding
        return found

    def _by_own_order(self, best: Finding) -> Job[Finding | None]:
        plan, right = self.plan, Attempt.right(self.setup, self.plan)
        ways = [way for way in self.ways if shuffle.can_follow(right, way)]
        unlikely = best.agreed > plan.steps_per_epoch + 1 or len(best.reading.steps) < 3
        if unlikely and not plan.order.is_random:
            return None
        if not ways:
            return None
        spare = Budget(EFFORT / 10)  # For a shuffle that comes with a mistake.
        lengths = [(scaled(factor),) for factor in factors(self.setup.problem, plan)]
        found = None
        for slips in [(), *lengths]:
            for replacing in sorted((False, True), reverse=plan.order == Order.with_replacement):
                for way in ways:
                    budget = self.budget if plan.order.is_random and not slips else spare
                    path = yield from shuffle.follow(right.but(slips), way, replacing, budget)
                    if not path.batches:
                        continue
                    whole = path.wanted is None
                    if len(path.thetas) <= (found or best).agreed or not (whole or not slips):
                        continue
                    wrong = (*slips, *self._wrong_order(path.batches))
                    if path.evidence < EVIDENCE * (2 if wrong or not whole else 0):
                        continue
                    if wrong and len(path.batches) > 2 and _is_in_turn(path.batches):
                        return None  # There is no shuffle here, so the search can name it all.
                    if wrong and whole:
                        task = yield from self._beside_task([way])
                        return replace(task, slips=wrong)
                    if not wrong:
                        expected = path.expected
                        notes = [OWN_DRAWS if replacing else OWN_SHUFFLE]
                        found = Finding(
                            way, expected, len(path.thetas), notes=notes, own_order=True
                        )
                        if whole:
                            return found
        return found

    def _wrong_order(self, batches: list[Ints]) -> tuple[Slip, ...]:
        if not self.plan.order.is_random:
            words = "You read the rows in an order of your own, and this optimizer's is fixed."
        elif len(batches) > 5 and _is_in_turn(batches):
            words = "You read the rows as they are given, but this optimizer shuffles."
        elif len(batches) > 5 and len({batch.tobytes() for batch in batches}) == 1:
            words = "Every step reads the same rows. Choose them anew inside the loop."
        else:
            return ()
        return (Slip("wrong_order", words, "batch", lambda attempt: attempt),)


def _is_in_turn(batches: list[Ints]) -> bool:
    """Whether these are the rows as given, pass after pass."""
    read = np.concatenate(batches)
    return bool(read.max() > 0 and (read == np.arange(len(read)) % (read.max() + 1)).all())


def _never_moves(finding: Finding) -> Slip | None:
    values: Floats = finding.reading.values
    if len(values) < 3 or not np.isfinite(values).all() or (values[1:] != values[-1]).any():
        return None
    if finding.reading.steps[-1] - finding.reading.steps[-2] > 1 and (values[0] != values[1]).any():
        return None  # It may have come to rest between two rows.
    at_start = finding.agreed > 0 and finding.reading.steps[0] == 0
    words = NEVER_MOVES if at_start and (values[0] == values[1]).all() else SAME_ROWS
    return Slip("never_moves", words, "rule", lambda attempt: attempt)


def _divides_by_zero(finding: Finding, plan: Plan) -> Slip | None:
    reading, row = finding.reading, finding.agreed
    if not corrects_bias(plan.rule) or row >= len(finding.expected):
        return None
    if reading.steps[row] > 1 or np.isfinite(reading.values[row]).any():
        return None
    words = "Your first step is no number, as when t starts at 0 and 1 − βᵗ is 0. Count from 1."
    return Slip("no_bias_correction", words, "rule", lambda attempt: attempt)


def _steps_of(ways: list[Reading]) -> Job[Ints]:
    """The start, and every step that one of these readings has."""
    steps = np.zeros(1, np.int64)
    for way in ways:
        steps = np.sort(np.r_[steps, way.steps], kind="stable")
        steps = steps[np.r_[True, np.diff(steps) > 0]]
        yield None
    return steps
