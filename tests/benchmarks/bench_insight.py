"""Each overlay and export over REST, homework, the cloud beside NumPy, and then the page."""

import statistics
import tempfile
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from descent_lab.analysis.cloud import cloud
from descent_lab.engine.descent import thinned_steps
from descent_lab.experiment import loops
from descent_lab.experiment.spec import Experiment
from descent_lab.jobs import complete
from descent_lab.lab import Lab as Experiments
from descent_lab.settings import Settings
from descent_lab.tables import TableStore
from tests.benchmarks.bench_page import PLAYBACK
from tests.benchmarks.harness import report, seconds
from tests.browser.lab import Lab, launch, link
from tests.servers import serving

SEEDS, STEPS, FRAMES, RATE = 1_000, 600, 120, 0.08
SGD = {"label": "SGD", "batch_size": 1, "learning_rate": RATE, "steps": STEPS}
SCENE = {"start": [-2.6, -0.9], "optimizers": [SGD | {"label": "Batch", "batch_size": "all"}, SGD]}

ADAM = {"batch_size": 7, "rule": {"kind": "adam"}}
WIDE = {
    "200 rows": {"optimizers": [{"batch_size": 1}]},
    "1M rows": {"data": {"rows": 10**6}, "optimizers": [{"batch_size": 1}]},
    "50 features": {"data": {"rows": 2_000, "features": 50}, "optimizers": [{"batch_size": 3}]},
    "logistic, 200 features": {
        "data": {"rows": 5_000, "features": 200},
        "model": {"kind": "logistic"},
        "optimizers": [ADAM],
    },
    "a network": {"data": {"shape": "moons"}, "model": {"kind": "network"}, "optimizers": [ADAM]},
    "a formula": {"data": {"shape": "wave"}, "model": {"kind": "formula"}, "optimizers": [ADAM]},
    "a surface": {"model": {"kind": "surface", "name": "rosenbrock"}, "optimizers": [ADAM]},
}
# What the page asks besides the experiment. None is a route whose body is the experiment.
ROUTES = {
    "steps": {"first": 10, "count": 40},
    "uphill": {},
    "valley": {"step": 20, "size": 61},
    "fan": {},
    "field": {"size": 20},
    "curvature": {},
    "theory": {},
    "cloud": {"seeds": 200, "frames": 60},
    "sweep": {},
    "basins": {"size": 121},
    "runs?format=csv": None,
    "runs?format=python": None,
}

# From asking for the cloud to the end of the first frame that has it.
CLOUD_DELAY = """new Promise((resolve) => {
  const began = performance.now();
  const remove = panels.contours.addLayer(() => {
    if (!document.querySelector('[data-overlay="cloud"]')?.textContent.includes("1,000")) return;
    remove();
    setTimeout(() => resolve(performance.now() - began));
  }, 99);
  changeView({ overlays: { cloud: 1000 } });
})"""


def numpy_cloud(rows, start):
    """The same job, vectorized over seeds: shuffled epochs, frames, their mean and their band."""
    x, y = rows.T.copy()
    rng, kept = np.random.default_rng(0), set(thinned_steps(STEPS, FRAMES).tolist())
    a, b = np.full(SEEDS, start[0]), np.full(SEEDS, start[1])
    frames = [(a, b)]
    for step in range(STEPS):
        if step % len(x) == 0:
            order = rng.permuted(np.tile(np.arange(len(x)), (SEEDS, 1)), axis=1).T.copy()
        drawn = order[step % len(x)]
        xs = x[drawn]
        pull = RATE * (a + b * xs - y[drawn])
        a, b = a - pull, b - pull * xs
        if step + 1 in kept:
            frames.append((a, b))
    thetas = np.array(frames)
    a, b = thetas[:, 0], thetas[:, 1]
    fit = a * (a + 2 * b * x.mean() - 2 * y.mean()) + b * (b * (x @ x) - 2 * (x @ y)) / len(x)
    costs = np.sort((fit + y @ y / len(x)) / 2)
    return thetas.astype(np.float32), thetas.mean(axis=2), costs[:, [50, 500, 949]]


def against_numpy(folder):
    loops.eager = True  # As on the server.
    lab = Experiments(TableStore(Settings(data_dir=Path(folder))))
    setup = complete(lab.setup(Experiment(**SCENE)))
    jobs = (
        lambda: complete(cloud(setup, 1, SEEDS, FRAMES, None)),
        lambda: numpy_cloud(setup.problem.data.rows, setup.start),
    )
    # In turns, so that a busy moment slows both.
    ours, theirs = np.min([[seconds(job, 2) for job in jobs] for _ in range(15)], axis=0)
    note = f"{1000 * ours:.1f} ms against {1000 * theirs:.1f} ms"
    report("1,000 seeds × 600 steps, against NumPy", theirs / ours, "×", at_least=2, note=note)


def over_rest(url):
    with httpx.Client(base_url=f"{url}/api/", timeout=120) as client:

        def took(route, body, repeats=5):
            return 1000 * seconds(lambda: client.post(route, json=body).raise_for_status(), repeats)

        asked = {"experiment": SCENE, "optimizer": 1}
        report("A 30 × 8 sweep on 200 rows", took("sweep", asked), "ms", at_most=300)
        report("The theory, with its measurement", took("theory", SCENE), "ms")
        report("40 explained steps", took("steps", asked | {"count": 40}), "ms")
        long = {"experiment": {"optimizers": [SGD | {"steps": 10**8}]}}
        report("Explaining step 90,000,000", took("steps", long | {"first": 9 * 10**7}, 1), "ms")
        report("Then the step before it", took("steps", long | {"first": 9 * 10**7 - 1}, 1), "ms")

        for rows in (100, 100_000):
            experiment = {"optimizers": [SGD | {"steps": rows - 1}], "max_points": rows}
            path = client.post("runs", json=experiment).json()["paths"][0]["trace"]["theta"]
            work = {"experiment": experiment, "iterates": str([*path[:-1], [0, 0]])}
            report(f"Homework of {rows:,} rows, the last wrong", took("homework", work, 2), "ms")

        for name, experiment in WIDE.items():
            times = {}
            for route, more in ROUTES.items():
                body = experiment if more is None else {"experiment": experiment} | more
                mapped = route != "basins" or name in ("a formula", "a surface")
                if mapped and client.post(route, json=body).status_code != 422:
                    times[route.split("=")[-1]] = took(route, body, 1)
            note = ", ".join(f"{route} {time:.0f}" for route, time in times.items())
            report(f"The slowest overlay or export: {name}", max(times.values()), "ms", note=note)


def in_the_page(url):
    with sync_playwright() as playwright:
        size = {"width": 1280, "height": 720}
        context = launch(playwright).new_context(viewport=size, reduced_motion="reduce")
        lab, delays = Lab(context, url), []
        for _ in range(5):
            lab.open(link({"experiment": SCENE, "view": {"at": 10}})).rest()
            delays.append(lab.read(CLOUD_DELAY))
        delay = statistics.median(delays)
        report("1,000 seeds on screen", delay, "ms", at_most=300, note="median of 5")
        frames = lab.rest().read(f"{PLAYBACK}(Infinity)")
        report("Playback with 1,000 seeds", frames, "frames/s", at_least=55)
        lab.read("changeView({ overlays: undefined })")
        report(
            "Playback with each step explained",
            lab.rest().read(f"{PLAYBACK}(Infinity)"),
            "frames/s",
            at_least=55,
        )


def main():
    with tempfile.TemporaryDirectory() as folder, serving(data_dir=folder) as server:
        over_rest(server.url)
        against_numpy(folder)
        in_the_page(server.url)
