"""Prints each figure beside its target, and remembers the misses."""

import time

missed = []


def report(name, figure, unit, at_least=None, at_most=None, note=""):
    target = ""
    if at_least is not None or at_most is not None:
        met = figure >= at_least if at_most is None else figure <= at_most
        bound = f"≥ {at_least:g}" if at_most is None else f"≤ {at_most:g}"
        target = f"{bound} {'met' if met else 'MISSED'}"
        if not met:
            missed.append(name)
    print(f"  {name:<62} {figure:>9.4g} {unit:<6} {target:<14} {note}".rstrip(), flush=True)


def seconds(work, repeats=3):
    """The best of a few timings, which is the one least disturbed by the rest of the machine."""
    best = float("inf")
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - began)
    return best
