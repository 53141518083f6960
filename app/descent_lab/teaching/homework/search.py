"""Finds the fewest slips, and the reading of the rows, that together give a student's path."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.plan import Plan
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.teaching.homework import data_slips, gradient_slips, knobs, update_slips
from descent_lab.teaching.homework.attempt import Attempt, Budget, Slip, Trial
from descent_lab.teaching.homework.knobs import Knob
from descent_lab.teaching.homework.readings import Reading, spaced
from descent_lab.teaching.homework.typos import typos

EFFORT = 1e9  # Nanoseconds for the whole search.
CONFIRMING_ROWS = 6  # A mistake must explain this many rows, from the first that differs,
FURTHER_ROWS = 40  # and one that explains this many, or all, ends the search.
# Digits of the student's moves that a slip must get right, besides those that were fitted. A
# thousand guesses would get three right by luck, but only if each landed somewhere else nearby.
EVIDENCE, EVIDENCE_PER_SLIP = 1.5, 1.5
LOOSE = 2.5  # A number that came from rounded rows passes their rounding on.
LATE = 4  # After this many right rows, two slips would have had to hide each other.
ROUNDS = 12

Slips = tuple[Slip, ...]


@dataclass(frozen=True)
class Explanation:
    slips: Slips
    reading: Reading


class Search:
    """`agreed` rows were right, in the best reading, so an explanation must get beyond them."""

    def __init__(self, setup: Setup, plan: Plan, ways: list[Reading], agreed: int) -> None:
        self.problem, self.plan, self.agreed = setup.problem, plan, agreed
        self.right, self.ways = Attempt.right(setup, plan), ways
        # One or two rows can confirm so little that a full search is not worth its time.
        self.budget = Budget(EFFORT / 4 if len(ways[0].steps) < 3 else EFFORT)
        self.apart = list(spaced(ways)) if agreed <= 2 else []
        self.partial: Explanation | None = None  # It explains the first rows, and not the rest.
        self._trials: dict[object, Trial] = {}

    def run(self) -> Job[Explanation | None]:
        telling = set()  # Rows that hardly move, or have few digits, could bear nothing out.
        for way in self.ways + self.apart:
            if self._evidence((), way, self.agreed + FURTHER_ROWS) >= EVIDENCE + EVIDENCE_PER_SLIP:
                telling.add(way)
            yield None
        for slips, knob, ways in self._candidates() if telling else ():
            if self.budget.left < EFFORT / 100:
                break
            self._trials.clear()
            for way in filter(telling.__contains__, ways):
                made = self._with_own_start(slips, way)
                if made is not None and knob:
                    made = yield from self._fitted(made, knob, way)
                elif made is not None and not (yield from self._explains(made, way)):
                    made = None
                if made is not None:
                    return Explanation(made, way)
                yield None
        return self.partial

    def _candidates(self) -> Iterator[tuple[Slips, Knob | None, list[Reading]]]:
        """The plainest first, since the first that fits is taken."""
        problem, plan = self.problem, self.plan
        lengths = [gradient_slips.scaled(f) for f in gradient_slips.factors(problem, plan)]
        starts = [*data_slips.start_slips(self.right.start), OWN_START]
        common = [
            *update_slips.sequential_slips(problem, plan),
            *data_slips.batch_slips(problem, plan),
            *gradient_slips.intercept_slips(problem),
            *gradient_slips.carried_slips(problem, plan),
        ]
        rare = [
            *data_slips.penalty_slips(problem, plan),
            *gradient_slips.formula_slips(problem, plan),
            *data_slips.row_slips(problem, plan),
            *data_slips.scaling_slips(problem),
            *update_slips.update_slips(problem, plan),
        ]
        penalties = [slip for slip in rare if slip.cause == "wrong_penalty"]
        usual = list(update_slips.conventions(problem, plan))
        rate = knobs.rate_knob(problem, plan)
        parts = [knobs.parts_knob(problem, plan)] if problem.model.size > 1 else []
        # A reading whose first row is the start, and is right, leaves no room for the others.
        start = self.right.start[None]
        begun = [w for w in self.ways if w.steps[0] == 0 and not w.cost and w.agreeing(start)]
        ways = begun if begun and len(begun[0].steps) > 1 else self.ways

        for slip in (*lengths, *common, *starts):
            yield (slip,), None, ways
        yield (), rate, ways
        for slip in rare:
            yield (slip,), None, ways
        yield (), None, self.apart
        for knob in (*parts, *knobs.other_knobs(problem, plan, self.right.start)):
            yield (), knob, ways
        # These are so many that one of them, with a fitted rate, would fit many another mistake.
        for slip in chain(typos(plan.rule), gradient_slips.one_line_slips(problem, plan)):
            yield (slip,), None, ways
        if self.agreed > LATE or len(ways[0].steps) < 3:
            return
        for slip in (*starts, *usual, *common, *rare):
            yield (slip,), rate, ways
        for slip in (*lengths[:4], *common):
            yield (slip,), None, [way for way in self.apart if way.steps[0] <= 1]
        firsts = (*starts, *usual, *common)
        pairs = [
            (first, second)
            for n, first in enumerate(firsts)
            for second in chain(firsts[n + 1 :], rare)
            if first.part != second.part
        ]
        for knob in parts:
            for slip in (*firsts, *penalties):
                yield (slip,), knob, ways
        for pair in pairs:
            yield pair, None, ways
        for pair in pairs:
            yield pair, rate, ways

    def _with_own_start(self, slips: Slips, way: Reading) -> Slips | None:
        if OWN_START not in slips:
            return slips
        first = way.values[0]
        if way.steps[0] or way.cost or way.lacks_intercept or not np.isfinite(first).all():
            return None
        if way.agreeing(self.right.start[None]):
            return None
        own = data_slips.other_start(first, fitted=len(first))
        return tuple(own if slip is OWN_START else slip for slip in slips)

    def _path(
        self, slips: Slips, way: Reading, rows: int, key: object = None
    ) -> Job[Floats | None]:
        key = key or slips
        if key not in self._trials:
            self._trials[key] = Trial(self.right.but(slips), self.budget)
        return self._trials[key].at(way.steps[:rows])

    def _explains(self, slips: Slips, way: Reading, loose: float = 1) -> Job[bool]:
        if any(slip.cause == "wrong_start" and slip.fitted for slip in slips):
            loose = LOOSE
        count = int(np.searchsorted(way.steps, self.plan.steps, "right"))
        enough, plenty = (min(count, self.agreed + n) for n in (CONFIRMING_ROWS, FURTHER_ROWS))
        if count <= self.agreed:
            return False
        explained = 0
        # A row or two rule most slips out, which spares following each of them all the way.
        for rows in sorted({min(_first_move(way), enough), min(3, enough), enough, plenty}):
            path = yield from self._path(slips, way, rows)
            if path is None:
                break
            if (explained := way.agreeing(path, loose)) < rows:
                break
        needed = EVIDENCE + EVIDENCE_PER_SLIP * len(slips)
        if (
            explained < min(enough, self.agreed + 3)
            or self._evidence(slips, way, explained) < needed
        ):
            return False
        if explained == plenty or path is None:
            return True
        plain = len(slips) == 1 and not slips[0].fitted
        if plain and explained >= enough and not self.partial:
            self.partial = Explanation(slips, way)
        return False

    @np.errstate(all="ignore")
    def _evidence(self, slips: Slips, way: Reading, rows: int) -> float:
        """How many digits of the moves between these rows have been foretold."""
        before = way.view(self.right.start[None])
        moves = np.abs(np.diff(way.values[:rows], axis=0, prepend=before))
        digits = np.log10(np.nan_to_num(moves / way.slack[:rows] / 2, posinf=0).clip(min=1))
        fitted = sum(slip.fitted for slip in slips)
        if any(slip.cause == "wrong_start" for slip in slips) and way.steps[0] == 0:
            digits, fitted = digits[1:], sum(s.fitted for s in slips if s.cause != "wrong_start")
        return float(np.sort(digits, axis=None)[::-1][fitted:].sum())

    def _fitted(self, slips: Slips, knob: Knob, way: Reading) -> Job[Slips | None]:
        """Fits the knob to the first move, and to more rows for as long as they can be matched."""
        finite = int(np.append(np.isfinite(way.values).all(axis=1), False).argmin())
        count = min(finite, int(np.searchsorted(way.steps, self.plan.steps, "right")))
        values: Floats | None = knob.right
        first = max(_first_move(way), self.agreed + 1)
        for rows in sorted({min(count, first + more) for more in (0, 2, 12)} - {0}):
            assert values is not None
            if (values := (yield from self._least_squares(slips, knob, way, rows, values))) is None:
                return None
        assert values is not None
        if slips and (yield from self._explains(slips, way)):
            return slips
        tries = list(knob.plainest(values))
        for loose in (1, LOOSE):
            for slip in tries:
                if (yield from self._explains((*slips, slip), way, loose if slip.fitted else 1)):
                    return (*slips, slip)
        return None

    def _least_squares(
        self, slips: Slips, knob: Knob, way: Reading, rows: int, values: Floats
    ) -> Job[Floats | None]:
        """Gauss–Newton, in units of each number's slack. Gives nothing if the rows stay apart."""

        def misses(at: Floats) -> Job[Floats | None]:
            key = slips, at.tobytes()
            path = yield from self._path((*slips, knob.slip(at)), way, rows, key)
            if path is None:
                return None
            with np.errstate(all="ignore"):
                gaps = ((way.view(path) - way.values[:rows]) / way.slack[:rows]).ravel()
            return gaps if (np.abs(gaps) < 1e100).all() else None

        if (gaps := (yield from misses(values))) is None:
            return None
        for _ in range(ROUNDS):
            slopes = []
            for nudge in np.diag(1e-6 * np.where(values, np.abs(values), 1)):
                if (nudged := (yield from misses(values + nudge))) is None:
                    return None
                slopes.append((nudged - gaps) / nudge.sum())
            jacobian = np.transpose(slopes)
            move = np.linalg.lstsq(jacobian, -gaps, rcond=None)[0]
            foreseen = np.linalg.norm(gaps + jacobian @ move)
            if not foreseen < 0.9 * np.linalg.norm(gaps):
                values = values + move if np.abs(gaps).max() <= LOOSE else values
                break
            if way.steps[rows - 1] == 1 and not way.cost and foreseen > LOOSE * len(gaps):
                return None  # One step is in proportion to its rate, so no round will mend this.
            for share in (1, 0.3, 0.1):
                after = yield from misses(values + share * move)
                if after is not None and after @ after < gaps @ gaps:
                    values, gaps = values + share * move, after
                    break
            else:
                break
        return values if np.abs(gaps).max() <= LOOSE else None


OWN_START = Slip("wrong_start", "", "start", lambda attempt: attempt)  # Stands for the first row.


def _first_move(way: Reading) -> int:
    """How many rows it takes to see one step."""
    return 2 if way.steps[0] == 0 else 1
