"""The page in headless Chromium: first paths, playback beside plain extendTraces, and dragging."""

import math
import statistics
import tempfile

from playwright.sync_api import sync_playwright

from descent_lab.tables.built_in import PIXELS
from tests.benchmarks.harness import report
from tests.browser.lab import Lab, launch, link
from tests.servers import serving

POINTS = 5_000
LONG_PATHS = {
    "start": [-2.6, -0.9],
    "max_points": POINTS + 1,
    "optimizers": [
        {"label": "Batch", "batch_size": "all", "learning_rate": 0.08, "steps": POINTS},
        {"label": "SGD", "batch_size": 1, "learning_rate": 0.08, "steps": POINTS},
    ],
}
LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 3, "is_mobile": True}


def scene(model=None, rules=("gradient", "adam"), **data):
    optimizers = [{"batch_size": 7, "steps": 3_000, "rule": {"kind": rule}} for rule in rules]
    return {"data": {"kind": "synthetic", **data}, "model": model or {}, "optimizers": optimizers}


DIGITS = {"kind": "table", "id": "digits", "x": PIXELS, "y": "digit"}
SIX = ("gradient", "momentum", "nesterov", "adagrad", "rmsprop", "adam")
SCENES = {
    "The opening scene": None,
    "Degree 9": scene({"kind": "linear", "degree": 9}, shape="wave"),
    "Logistic, degree 5": scene({"kind": "logistic", "degree": 5}, shape="moons"),
    "Network": scene({"kind": "network", "hidden": [8, 6]}, shape="spiral"),
    "Four layers": scene({"kind": "network", "hidden": [8, 8, 8, 8]}, shape="pinwheel"),
    "Three classes": scene({"kind": "softmax"}, shape="blobs"),
    "The digits": scene({"kind": "softmax"}, **DIGITS),
    "A network on the digits": scene({"kind": "network"}, **DIGITS),
    "Formula": scene({"kind": "formula", "expression": "t0*sin(t1*x)+t2"}, shape="wave"),
    "Surface": {"model": {"kind": "surface", "name": "himmelblau"}},
    "Six optimizers": scene(rules=SIX),
    "50 features": scene(features=50, rows=1_000),
    "200 features": scene(features=200, rows=1_000),
    "50,000 rows": scene(rows=50_000),
    "A million rows": scene(rows=1_000_000),
    "20 million rows, streamed": scene(rows=20_000_000),
    "Phone": scene(),
}

# The start's grip is shown by the same layer pass that first draws the paths on the contours.
NOTE_FIRST_PATHS = """new MutationObserver((_, observer) => {
  if (!document.querySelector(".start-handle:not([hidden])")) return;
  observer.disconnect();
  requestAnimationFrame(() => { window.firstPaths = performance.now(); });
}).observe(document, { subtree: true, childList: true, attributeFilter: ["hidden"] });"""

# Plays the run, or so many seconds of it, and counts the frames on which the slowest panel drew.
PLAYBACK = """(async (seconds) => {
  const shown = Object.values(panels).filter((panel) => panel.body.clientWidth);
  const paints = shown.map(() => 0);
  shown.forEach((panel, i) => panel.addLayer(() => paints[i]++));
  player.cue("start");
  if (seconds < Infinity) changeView({ speed: 4 });
  player.play();
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  while (player.isPlaying() && elapsed() < seconds) await new Promise(requestAnimationFrame);
  player.pause();
  return Math.min(...paints) / elapsed();
})"""

# The usual way has Plotly hold the paths. The page itself gives it only those of the cost.
GIVE_PATHS = """(async () => {
  const { project } = await import("./static/js/draw/plane.js");
  for (const { plot, figure, resting, heightOver } of [panels.surface, panels.contours]) {
    if (!resting) continue;
    const paths = state.run.paths.map((path) => {
      const thetas = path.trace.theta.slice(0, player.indexOf(path) + 1);
      const points = thetas.map((theta) => project(state.landscape.plane, theta));
      const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis]));
      const solid = heightOver && { type: "scatter3d", z: points.map(heightOver) };
      return { x, y, mode: "lines", ...solid };
    });
    await Plotly.react(plot, [...figure.traces, ...paths], plot.layout);
  }
})()"""

# The usual way: add a point to each of Plotly's own traces on each frame.
EXTEND_TRACES = """(async (seconds) => {
  const shown = [panels.surface, panels.contours, panels.cost].filter((panel) => panel.resting);
  const began = performance.now();
  let frames = 0;
  for (; performance.now() - began < 1000 * seconds; frames++) {
    for (const { plot, figure } of shown) {
      const traces = plot.data.slice(figure.traces.length);
      const axes = traces[0].z ? ["x", "y", "z"] : ["x", "y"];
      const next = axes.map((axis) => [axis, traces.map((trace) => [trace[axis][frames + 9]])]);
      const indices = traces.map((_, i) => i - traces.length);
      await Plotly.extendTraces(plot, Object.fromEntries(next), indices);
    }
    await new Promise(requestAnimationFrame);
  }
  return frames / ((performance.now() - began) / 1000);
})"""

# From an action to the end of the frame on which every visible panel shows the run it asked for.
REDRAW = """(async (act) => {
  const [began, before, drawn] = [performance.now(), state.run, new Map()];
  const all = Object.values(panels);
  const removers = all.map((panel) => panel.addLayer(({ run }) => drawn.set(panel, run)));
  const isShown = (panel) => !panel.body.clientWidth || drawn.get(panel) === state.run;
  act();
  while (state.run === before || state.landscape?.key !== state.run.key || !all.every(isShown)) {
    await new Promise(requestAnimationFrame);
  }
  await Promise.all(all.map((panel) => panel.refresh()));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const delay = performance.now() - began;
  for (const remove of removers) remove();
  return delay;
})"""
NEW_RATE = """() => changeExperiment(({ optimizers: [first] }) => {
  first.learning_rate = 0.9 * state.run.experiment.optimizers[0].learning_rate;
})"""

# The usual way: give Plotly new paths. The run itself is left out, so this flatters Plotly.
REACT = """(async () => {
  const began = performance.now();
  for (const { plot, figure, resting } of Object.values(panels)) {
    const anew = (trace, i) => (i < figure.traces.length ? trace : { ...trace, y: [...trace.y] });
    if (resting) await Plotly.react(plot, plot.data.map(anew), plot.layout);
  }
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - began;
})()"""

# From each move of the pointer to the end of the frame that shows the run it asked for.
NOTE_DRAG_DELAYS = """(() => {
  window.delays = [];
  let [moved, drawn] = [0, state.run];
  addEventListener("pointermove", (event) => { moved = event.timeStamp; }, true);
  panels.contours.addLayer(({ run }) => {
    if (run === drawn || !run.done) return;
    drawn = run;
    const note = () => { delays.push(performance.now() - moved); window.redrawn?.(); };
    requestAnimationFrame(() => setTimeout(note));
  });
})()"""


def drag_delays(lab, moves=120):
    lab.rest().read(NOTE_DRAG_DELAYS)
    x, y = lab.pixel("contours", -2.6, -0.9)
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    for move in range(1, moves + 1):
        lab.page.mouse.move(x + 2 * move, y - 60 + 50 * math.cos(move / 9))
        lab.read(f"delays.length >= {move} || new Promise((resolve) => (window.redrawn = resolve))")
    lab.page.mouse.up()
    return lab.read("delays")


def reruns(lab, count=200):
    """Lost WebGL contexts, and the megabytes gained over the second half of many new problems."""
    lab.rest().read(
        "addEventListener('webglcontextlost', () => window.lost++, (window.lost = 0, true))"
    )
    tools, sizes = lab.page.context.new_cdp_session(lab.page), []
    for seed in range(1, count + 1):
        lab.read(f"changeExperiment((draft) => {{ draft.data = {{ seed: {seed} }}; }})")
        lab.until("Object.values(panels).every((p) => !p.body.clientWidth || p.suits(state.run))")
        if seed % (count // 2) == 0:
            lab.rest()
            tools.send("HeapProfiler.collectGarbage")
            heap = tools.send("Runtime.getHeapUsage")
            sizes.append((heap["usedSize"] + heap["backingStorageSize"]) / 2**20)
    return lab.read("lost"), sizes


def time_scene(name, lab):
    def from_rest(expression):
        lab.rest().page.wait_for_timeout(700)  # In software, 3D is still being drawn.
        return lab.read(expression)

    delays = [from_rest(f"{REDRAW}({NEW_RATE})") for _ in range(3)]
    ours = from_rest(f"{PLAYBACK}(3)")
    lab.rest().read(GIVE_PATHS)
    plain_delay = from_rest(REACT)
    note = f"Plotly.react alone: {plain_delay:.0f}"
    delay = statistics.median(delays)
    report(f"{name}: from a new rate to its paths", delay, "ms", at_most=100, note=note)
    note = f"extendTraces: {from_rest(f'{EXTEND_TRACES}(2)'):.1f}"
    report(f"{name}: playback", ours, "frames/s", at_least=30, note=note)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(data_dir=folder) as server,
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)

        def fresh_tab(suffix="", motion="reduce", device=LAPTOP):
            for context in browser.contexts:
                context.close()
            context = browser.new_context(reduced_motion=motion, **device)
            context.add_init_script(NOTE_FIRST_PATHS)
            lab = Lab(context, server.url).open(suffix)
            lab.until("window.firstPaths")
            return lab

        fresh_tab().rest()  # Lets the server compile, as it has by the time a visitor comes.
        opens = [fresh_tab(motion="no-preference").read("firstPaths") / 1000 for _ in range(5)]
        note = "median of 5, with an empty browser cache"
        report("First paths on screen", statistics.median(opens), "s", at_most=2.5, note=note)

        delay = statistics.quantiles(drag_delays(fresh_tab()), n=20)[-1]
        report("From a drag to the redrawn paths, p95", delay, "ms", at_most=50)

        lab = fresh_tab(link({"experiment": LONG_PATHS})).rest()
        ours = lab.read(f"{PLAYBACK}(Infinity)")
        report("Playback, four panels, 5,000 points a path", ours, "frames/s", at_least=55)
        lab.read(f"player.seek({POINTS // 2})")
        lab.rest().read(GIVE_PATHS)
        plain = lab.read(f"{EXTEND_TRACES}(5)")
        note = f"extendTraces on three of the panels gave {plain:.1f} frames/s"
        report("Playback against plain extendTraces", ours / plain, "×", at_least=5, note=note)

        lost, (half, whole) = reruns(fresh_tab())
        report("200 reruns in one tab: lost WebGL contexts", lost, "", at_most=0)
        note = f"at {whole:.0f} MB"
        report("200 reruns in one tab: growth over the last 100", whole - half, "MB", None, 5, note)

        for name, experiment in SCENES.items():
            device = PHONE if name == "Phone" else LAPTOP
            suffix = link({"experiment": experiment}) if experiment else ""
            time_scene(name, fresh_tab(suffix, device=device))
