"""Driving the page in Chromium, for tests and benchmarks."""

import base64
import json
import os
import shutil
import zlib
from pathlib import Path
from urllib.parse import urlsplit

PATIENCE_MS = 90_000
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
# Each new window would spend a second of processor time on its address bar's hidden pop-ups. The
# flag replaces Playwright's own list, so the features that reach for the network are named again.
UNWANTED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
)
FLAGS = [
    f"--disable-features={UNWANTED}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--enable-unsafe-swiftshader",  # WebGL on a machine with no graphics card.
]
# Gives expressions the page's own lab.
EXPOSE = """async () => {
  window.lab = await (await import(new URL("static/js/main.js", document.baseURI))).mounted;
}"""
# JITTER=200 makes each reply up to 200 ms late, which brings out what depends on being quick.
JITTER_MS = int(os.environ.get("JITTER", 0))
JITTER = Path(__file__).with_name("jitter.js")
NAMES = "{ state, on, player, panels, setScene, changeExperiment, changeView }"


def launch(playwright, program="chromium"):
    """The Chromium of that name on PATH, or else Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which(program), args=FLAGS)


def link(scene):
    """A scene as the hash of an address, made without the page's help."""
    packed = zlib.compress(json.dumps(scene).encode())
    return "#v1." + base64.urlsafe_b64encode(packed).decode().rstrip("=")


class Lab:
    """One tab. It notes every console error and every request to another origin."""

    def __init__(self, context, url):
        self.url = url
        if JITTER_MS:
            context.add_init_script(JITTER.read_text().replace("JITTER_MS", str(JITTER_MS)))
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.expected_errors = []
        self._faults = []
        self.page.on("pageerror", lambda error: self._faults.append(f"{error}\n{error.stack}"))
        self.page.on("console", self._note_message)
        self.page.on("request", lambda request: self._note_address(request.url))
        self.page.on("websocket", lambda socket: self._note_address(socket.url))

    def _note_message(self, message):
        if message.type == "error":
            self._faults.append(f"{message.text} ({message.location['url']})")

    def _note_address(self, address):
        if urlsplit(address).netloc not in ("", urlsplit(self.url).netloc):
            self._faults.append(f"A request left the origin: {address}")

    def faults(self):
        """What went wrong, apart from errors that contain one of `expected_errors`."""
        return [f for f in self._faults if not any(text in f for text in self.expected_errors)]

    def open(self, suffix=""):
        """Loads the page and waits until it has paths on screen."""
        self.page.goto("about:blank")
        self.page.goto(self.url.rstrip("/") + "/" + suffix)
        self.page.evaluate(EXPOSE)
        self.until("state.run && Object.values(panels).some((panel) => panel.mapping)")
        return self

    def read(self, expression):
        """The value of JavaScript that may use state, player, panels, setScene and the like."""
        return self.page.evaluate(f"async () => {{ const {NAMES} = lab; return ({expression}); }}")

    def until(self, expression):
        self.read(f"""(async () => {{
          const deadline = performance.now() + {PATIENCE_MS};
          while (!({expression})) {{
            if (performance.now() > deadline) throw new Error({json.dumps("Never: " + expression)});
            await new Promise((resolve) => setTimeout(resolve, 20));
          }}
        }})()""")

    def rest(self):
        """Waits until the run is done and every visible panel shows it, in Plotly and in ink."""
        self.until("""!state.waiting && state.run.done && Object.values(panels).every(
            (panel) => !panel.body.clientWidth || (panel.resting && panel.suits(state.run)))""")
        self.read("Promise.all(Object.values(panels).map((panel) => panel.refresh()))")
        # Words change at once, but a canvas is repainted on the next frame.
        self.read("new Promise(requestAnimationFrame)")
        return self

    def hash(self):
        """The address's hash, once it has caught up with a scene that has been changed."""
        self.until("""!state.waiting && location.hash ===
            new URL(await lab.router.linkTo(lab.router.published(state.scene))).hash""")
        return self.read("location.hash")

    def pixel(self, panel, *point):
        """Where a point of a panel's plot is in the window."""
        x, y = self.read(f"panels.{panel}.mapping.toPixel(...{list(point)})")
        box = self.page.locator(f"#panel-{panel} .panel-body").bounding_box()
        return box["x"] + x, box["y"] + y

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def violations(self):
        """What axe-core finds wrong with the page as it stands."""
        self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run()")["violations"]
        return [(rule["id"], [node["html"] for node in rule["nodes"]]) for rule in found]
