"""Every browser test fails on a console error, or on a request to another origin."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import PATIENCE_MS, Lab, launch, link

expect.set_options(timeout=PATIENCE_MS)

NO_WEBGL = """const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  return kind.includes("webgl") ? null : getContext.call(this, kind, ...rest);
};"""


# Playwright keeps an event loop running in this thread, so it must not outlive a module's tests.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright, "chromium-headless-shell")  # The same engine, and a lighter tab.


@pytest.fixture
def visit(browser, server):
    """Opens a tab on a scene, or on an address's query and hash, and gives its `Lab`.

    Motion is reduced unless asked for, so that a scene opens on its finished picture. A tab
    without WebGL has no 3D panel, which makes it much quicker where that is drawn in software.
    """
    labs = []

    def open_tab(scene=None, *, url=None, suffix="", script=None, webgl=True, **options):
        defaults = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
        context = browser.new_context(**defaults | options)
        if not webgl:
            context.add_init_script(NO_WEBGL)
        if script:
            context.add_init_script(script)
        labs.append(Lab(context, url or server.url))
        return labs[-1].open(suffix + (link(scene) if scene else ""))

    yield open_tab
    faults = [fault for lab in labs for fault in lab.faults()]
    for lab in labs:
        lab.page.context.close()
    assert not faults
