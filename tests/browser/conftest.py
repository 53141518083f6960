"""Every browser test fails on a console error, or on a request to another origin."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import PATIENCE_MS, Lab, launch, link

expect.set_options(timeout=PATIENCE_MS)


# Playwright keeps an event loop running in this thread, so it must not outlive a module's tests.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, server):
    """Opens a tab on a scene, or on an address's query and hash, and gives its `Lab`.

    Motion is reduced unless asked for, so that a scene opens on its finished picture.
    """
    labs = []

    def open_tab(scene=None, *, url=None, suffix="", script=None, **options):
        defaults = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
        context = browser.new_context(**defaults | options)
        if script:
            context.add_init_script(script)
        labs.append(Lab(context, url or server.url))
        return labs[-1].open(suffix + (link(scene) if scene else ""))

    yield open_tab
    faults = [fault for lab in labs for fault in lab.faults()]
    for lab in labs:
        lab.page.context.close()
    assert not faults
