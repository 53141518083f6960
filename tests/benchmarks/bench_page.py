"""The page in headless Chromium: first paths, playback beside plain extendTraces, and dragging."""

import math
import statistics
import tempfile

from playwright.sync_api import sync_playwright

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

# The start's grip is shown by the same layer pass that first draws the paths on the contours.
NOTE_FIRST_PATHS = """new MutationObserver((_, observer) => {
  if (!document.querySelector(".start-handle:not([hidden])")) return;
  observer.disconnect();
  requestAnimationFrame(() => { window.firstPaths = performance.now(); });
}).observe(document, { subtree: true, attributeFilter: ["hidden"] });"""

# Plays the whole run, and counts the frames on which the slowest panel drew.
PLAYBACK = """new Promise((resolve) => {
  const paints = Object.values(panels).map(() => 0);
  Object.values(panels).forEach((panel, i) => panel.addLayer(() => paints[i]++));
  player.cue("start");
  player.play();
  const began = performance.now();
  on("playhead", () => {
    if (!player.isPlaying()) resolve(Math.min(...paints) / ((performance.now() - began) / 1000));
  });
})"""

# The usual way: add a point to each of Plotly's own traces on each frame, from the run's middle.
EXTEND_TRACES = """(async () => {
  const plots = [panels.surface, panels.contours, panels.cost].map(({ plot }) => plot);
  const began = performance.now();
  let frames = 0;
  for (; performance.now() - began < 5000; frames++) {
    for (const plot of plots) {
      const traces = plot.data.slice(-2);
      const axes = traces[0].z ? ["x", "y", "z"] : ["x", "y"];
      const next = axes.map((axis) => [axis, traces.map((trace) => [trace[axis][frames + 99]])]);
      await Plotly.extendTraces(plot, Object.fromEntries(next), [-2, -1]);
    }
    await new Promise(requestAnimationFrame);
  }
  return frames / ((performance.now() - began) / 1000);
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
        lab.until("Object.values(panels).every((panel) => panel.suits(state.run))")
        if seed % (count // 2) == 0:
            lab.rest()
            tools.send("HeapProfiler.collectGarbage")
            heap = tools.send("Runtime.getHeapUsage")
            sizes.append((heap["usedSize"] + heap["backingStorageSize"]) / 2**20)
    return lab.read("lost"), sizes


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(data_dir=folder) as server,
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)

        def fresh_tab(suffix="", motion="reduce"):
            for context in browser.contexts:
                context.close()
            size = {"width": 1280, "height": 720}
            context = browser.new_context(viewport=size, reduced_motion=motion)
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
        ours = lab.read(PLAYBACK)
        report("Playback, four panels, 5,000 points a path", ours, "frames/s", at_least=55)
        lab.read(f"player.seek({POINTS // 2})")
        plain = lab.rest().read(EXTEND_TRACES)
        note = f"extendTraces on three of the panels gave {plain:.1f} frames/s"
        report("Playback against plain extendTraces", ours / plain, "×", at_least=5, note=note)

        lost, (half, whole) = reruns(fresh_tab())
        report("200 reruns in one tab: lost WebGL contexts", lost, "", at_most=0)
        note = f"at {whole:.0f} MB"
        report("200 reruns in one tab: growth over the last 100", whole - half, "MB", None, 5, note)
